"""`forestlab mutate`: runs the mutants of each solution, and reports the survivors."""

import ast
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from forestlab.publish.errors import CourseError
from forestlab.publish.execute.executor import run_jobs
from forestlab.publish.execute.job import Job, Step
from forestlab.publish.execute.pages import get_cache_directory
from forestlab.publish.execute.plan import DISABLE_DISPLAY, plan_job
from forestlab.publish.source.code import parse_code
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Exercise, Page, Role, get_info

MIN_OVERALL_RATE = 0.95
MIN_EXERCISE_RATE = 0.85
_SESSION = "__import__('importlib').import_module('forestlab.publish.mutation.session')"


@dataclass(frozen=True)
class Score:
    exercise: Exercise
    rejected_count: int
    survivors: list[str]

    @property
    def mutant_count(self) -> int:
        """Of those that run, and behave differently from the solution."""
        return self.rejected_count + len(self.survivors)


def score_checks(
    course: Course, pages: list[Page], labels: list[str], sample_size: int | None
) -> list[Score]:
    """Score the checks in `pages`, or only those with `labels`."""
    plans = []
    for page in pages:
        exercises = [
            exercise
            for exercise in page.exercises.values()
            if exercise.is_checked and (not labels or exercise.label in labels)
        ]
        if exercises and (job := plan_job(course, page)):
            plans.append(
                (_add_mutation_steps(job, page, exercises, sample_size), exercises)
            )
    if not plans:
        raise CourseError(
            "no exercise with a check matches. Name a lab, or a label in it."
        )
    jobs = [job for job, _ in plans]
    results = run_jobs(jobs, course.root, get_cache_directory(course))
    scores = []
    for job, exercises in plans:
        reports = results[job.name].steps[-len(exercises) :]
        for exercise, report in zip(exercises, reports, strict=True):
            outcomes = json.loads(
                "".join(o.text for o in report.outputs if o.get("name") == "stdout")
            )
            if outcomes is None or any(kind == "error" for kind, _ in outcomes):
                reason = outcomes[0][1] if outcomes else "it does not run by itself"
                raise CourseError(
                    f"{job.path}: cannot mutate {exercise.label}: {reason}"
                )
            rejected_count = sum(kind == "rejected" for kind, _ in outcomes)
            survivors = [text for kind, text in outcomes if kind == "survived"]
            scores.append(Score(exercise, rejected_count, survivors))
    return scores


def report_scores(scores: list[Score]) -> None:
    """Print the scores, and raise `CourseError` if one is under its target."""
    weak = []
    for score in scores:
        name = f"{score.exercise.number} {score.exercise.label}"
        print(f"{name}: {score.rejected_count} of {score.mutant_count} rejected")
        for survivor in score.survivors:
            print(f"    survived: {survivor}")
        if score.rejected_count < MIN_EXERCISE_RATE * score.mutant_count:
            weak.append(score.exercise.label)
    rejected = sum(score.rejected_count for score in scores)
    total = sum(score.mutant_count for score in scores)
    print(f"Overall: {rejected} of {total} rejected ({rejected / max(total, 1):.1%}).")
    if weak or rejected < MIN_OVERALL_RATE * total:
        raise CourseError(
            f"checks must reject {MIN_OVERALL_RATE:.0%} overall and "
            f"{MIN_EXERCISE_RATE:.0%} for each exercise. Add cases for the survivors"
            f"{' in ' if weak else ''}{', '.join(weak)}."
        )


def _add_mutation_steps(
    job: Job, page: Page, exercises: list[Exercise], sample_size: int | None
) -> Job:
    steps = [
        DISABLE_DISPLAY,
        Step(f"_session = {_SESSION}.Session(globals(), {str(page.check_file)!r})"),
        *_plan_recording(page, exercises),
        *(
            Step(f"_session.report_mutants({e.check_label!r}, {sample_size})", e.line)
            for e in exercises
        ),
    ]
    return replace(job, name=f"{page.name} (mutants)", steps=steps, timeout=-1)


def _plan_recording(page: Page, exercises: list[Exercise]) -> Iterator[Step]:
    by_label = {exercise.label: exercise for exercise in exercises}
    for index, cell in enumerate(page.cells):
        info = get_info(cell)
        label = by_label[info.label].check_label if info.label in by_label else ""
        if info.role == "code":
            code = cell.source
            if label and info.in_solution:
                # A function may be called in the cell that defines it.
                watch = f"_session.watch_functions({label!r})"
                code = "".join(
                    f"{ast.unparse(s)}\n{watch}\n" for s in parse_code(code).body
                )
            yield Step(code, info.content_line, cell_index=index)
        elif label and info.role == "solution_start":
            solution = _join_code(page, info.label, "code", in_solution=True)
            starter = _join_code(page, info.label, "starter", in_solution=False)
            yield Step(f"_session.start_solution{(label, solution, starter)!r}")
        elif label and info.role == "solution_end":
            yield Step(f"_session.run_check({label!r})")


def _join_code(page: Page, label: str, role: Role, *, in_solution: bool) -> str:
    return "\n".join(
        ast.unparse(parse_code(cell.source))
        for cell in page.select_cells(role)
        if (get_info(cell).label, get_info(cell).in_solution) == (label, in_solution)
    )
