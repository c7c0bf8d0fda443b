"""The `forestlab grade` command."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from forestlab.publish.errors import CourseError
from forestlab.publish.grading.batch import Task, plan_tasks, run_tasks
from forestlab.publish.grading.gradebook import read_roster
from forestlab.publish.grading.output_directory import OutputDirectory
from forestlab.publish.grading.reports import write_reports
from forestlab.publish.grading.results import StudentResult
from forestlab.publish.grading.rubric import (
    Rubric,
    attach_files,
    create_rubric,
    require_known_private_files,
)
from forestlab.publish.grading.runner import Limits, Runner
from forestlab.publish.grading.sandbox import (
    create_launcher,
    create_sandbox,
    find_bubblewrap,
)
from forestlab.publish.grading.submissions import open_submissions
from forestlab.publish.source.course import Course, load_course

_MAX_PRINTED_PROBLEMS = 20


@dataclass(frozen=True)
class GradeOptions:
    """The command line's options, which docs/grading.md describes."""

    submissions: Path
    output: Path
    course: Path = Path()
    labs: list[str] = field(default_factory=list)
    timeout: float = 60
    memory: int = 2048
    roster: Path | None = None
    assignment: str = ""
    no_sandbox: bool = False


def grade_class(options: GradeOptions) -> None:
    """Grade the submissions that have no stored result, then write every report."""
    _validate_options(options)
    course = load_course(options.course)
    require_known_private_files(course)
    roster = read_roster(options.roster, options.assignment) if options.roster else None
    all_rubrics = {lab.stem: create_rubric(course, lab) for lab in course.labs}
    stems = {_find_lab(course, name) for name in options.labs}
    with open_submissions(options.submissions) as submissions:
        results, tasks, stems = plan_tasks(submissions, all_rubrics, stems)
        rubrics = [rubric for stem, rubric in all_rubrics.items() if stem in stems]
        if roster and len(rubrics) > 1 and not options.labs:
            raise CourseError(
                f"The submissions hold {', '.join(sorted(stems))}. A gradebook has one "
                "mark: name each lab that counts towards it with --lab."
            )
        output = OutputDirectory(options.output)
        if tasks:
            _run_submissions(options, course, rubrics, tasks, output)
    write_reports(output, course.settings.title, rubrics, results, roster)
    _print_summary(options.output, results, has_gradebook=bool(roster))


def _validate_options(options: GradeOptions) -> None:
    if not options.timeout > 0 or options.memory < 100:
        raise CourseError(
            f"--timeout is {options.timeout:g} and --memory is {options.memory}. They "
            "must be above 0 seconds and at least 100 MB."
        )
    if options.assignment and not options.roster:
        raise CourseError("--assignment names a column of --roster. Pass that too.")
    if options.output.resolve().is_relative_to(options.submissions.resolve()):
        raise CourseError(
            f"--output {options.output} is inside {options.submissions}, so it would "
            "be taken for a student. Name a directory outside it."
        )
    if not options.no_sandbox:
        find_bubblewrap()


def _find_lab(course: Course, name: str) -> str:
    for lab in course.labs:
        is_number = name.isdecimal() and int(name) == lab.lab_number
        if is_number or lab.stem in (name, Path(name).stem):
            return lab.stem
    stems = ", ".join(lab.stem for lab in course.labs)
    raise CourseError(f"--lab {name} is not a lab. Use a number, or one of {stems}.")


def _run_submissions(
    options: GradeOptions,
    course: Course,
    rubrics: list[Rubric],
    tasks: list[Task],
    output: OutputDirectory,
) -> None:
    bushfire_file = None
    if any(rubric.page.uses_bushfires for rubric in rubrics):
        from forestlab.datasets.bushfires import fetch_bushfires

        bushfire_file = fetch_bushfires()
    with TemporaryDirectory(prefix="forestlab-") as name:
        directory, sandbox = Path(name).resolve(), None
        if not options.no_sandbox:
            private_paths = [course.root, options.submissions, options.output]
            private_paths += filter(None, [options.roster])
            sandbox = create_sandbox(directory, private_paths, bushfire_file)
        rubrics = attach_files(course, rubrics)
        launcher = create_launcher(rubrics, directory, sandbox)
        limits = Limits(options.timeout, options.memory)
        runner = Runner(launcher, directory, limits, is_sandboxed=bool(sandbox))
        try:
            run_tasks(tasks, {r.page.stem: r for r in rubrics}, runner, output)
        except KeyboardInterrupt:
            print("Run the same command again to resume.", file=sys.stderr)
            raise


def _print_summary(
    directory: Path, results: list[StudentResult], *, has_gradebook: bool
) -> None:
    flagged = [result for result in results if result.status != "ok"]
    for result in flagged[:_MAX_PRINTED_PROBLEMS]:
        # A file's name must not reach the terminal as an escape sequence.
        print(re.sub(r"[\0-\x1f\x7f-\x9f]", "?", f"{result.student}: {result.status}"))
    names = "grades.csv, gradebook.csv" if has_gradebook else "grades.csv"
    print(
        f"Students: {len(results)}, of whom {len(flagged)} need your attention. "
        f"Wrote {names}, report.html and feedback/ in {directory}."
    )
