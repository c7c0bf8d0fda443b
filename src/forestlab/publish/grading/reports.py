"""Writes the table of grades, the class report and each student's feedback page."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from forestlab.publish.grading.gradebook import Roster
from forestlab.publish.grading.output_directory import OutputDirectory
from forestlab.publish.grading.results import (
    StudentResult,
    format_points,
    sum_possible_points,
)
from forestlab.publish.grading.rubric import Rubric
from forestlab.publish.grading.spreadsheet import (
    escape_formula,
    escape_name,
    serialize_rows,
)
from forestlab.publish.source.page import Exercise

_MAX_LISTED_MISTAKES = 5


@dataclass(frozen=True)
class ExerciseSummary:
    exercise: Exercise
    status_counts: Counter[str]
    mistakes: list[tuple[str, int]]  # the most frequent first


def write_reports(
    output: OutputDirectory,
    course_title: str,
    rubrics: list[Rubric],
    results: list[StudentResult],
    roster: Roster | None,
) -> None:
    """Write every file. `results` gains the roster's students who submitted nothing."""
    exercises = [e for rubric in rubrics for e in rubric.page.exercises.values()]
    possible = sum_possible_points(exercises)
    files = {}
    matches = roster.match_results(results) if roster else {}
    if roster:
        totals = {
            lms_id: result.sum_points(exercises)
            for lms_id, result in matches.items()
            if not result.is_pending
        }
        files["gradebook.csv"] = roster.format_gradebook(totals, possible)
    results.sort(key=lambda result: result.student.casefold())
    files["grades.csv"] = serialize_rows(_list_grade_rows(exercises, results))

    environment = _create_environment()
    environment.globals.update(
        course_title=course_title,
        rubrics=rubrics,
        exercises=exercises,
        possible=possible,
        optional_possible=sum_possible_points(exercises, optional=True),
    )
    students = list(zip(results, _list_page_names(results), strict=True))
    pages = {
        name: environment.get_template("feedback.html").render(result=result)
        for result, name in students
    }
    pages["report.html"] = environment.get_template("report.html").render(
        students=students,
        summaries={r.page.stem: _summarize_lab(r, results) for r in rubrics},
        graded_totals=sorted(r.sum_points(exercises) for r in results if r.labs),
    )
    files |= {name: page.encode(errors="replace") for name, page in pages.items()}
    output.replace_files(files)


def _list_grade_rows(
    exercises: list[Exercise], results: list[StudentResult]
) -> Iterator[list[str]]:
    labels = [exercise.label for exercise in exercises]
    yield ["student", *labels, "total", "optional_total", "status"]
    for result in results:
        yield [
            escape_name(result.student),
            *(format_points(result.get_points(e)) * e.is_checked for e in exercises),
            format_points(result.sum_points(exercises)),
            format_points(result.sum_points(exercises, optional=True)),
            escape_formula(result.status),
        ]


def _list_page_names(results: list[StudentResult]) -> Iterator[str]:
    """The names are distinct even on a file system that ignores case."""
    counts: Counter[str] = Counter()
    for result in results:
        stem = re.sub(r"[^\w@-]+", "-", result.student).strip("-")[:60] or "student"
        counts[stem.casefold()] += 1
        number = counts[stem.casefold()]
        yield f"feedback/{stem}{f'.{number}' if number > 1 else ''}.html"


def _summarize_lab(
    rubric: Rubric, results: list[StudentResult]
) -> list[ExerciseSummary]:
    labs = [r.labs[rubric.page.stem] for r in results if rubric.page.stem in r.labs]
    summaries = []
    for exercise in rubric.checked_exercises:
        label = exercise.label
        mistakes: Counter[str] = Counter()
        for lab in labs:
            if not (private := lab.private_verdicts.get(label, lab.verdicts[label])):
                is_private = label in lab.private_verdicts
                name = private.mistake or ("no named mistake" if is_private else "")
                mistakes[f"Private check: {name}" if is_private else name] += 1
        del mistakes[""]
        statuses = Counter(lab.get_status(label) for lab in labs)
        summaries.append(
            ExerciseSummary(
                exercise, statuses, mistakes.most_common(_MAX_LISTED_MISTAKES)
            )
        )
    return summaries


def _create_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__.rpartition(".")[0]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(points=format_points, inline_code=_format_inline_code)
    return environment


def _format_inline_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))
