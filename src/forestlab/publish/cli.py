"""The `forestlab` command."""

import argparse
import sys
from pathlib import Path

from forestlab.publish.errors import CourseError


def main(arguments: list[str] | None = None) -> None:
    options = _create_parser().parse_args(arguments)
    try:
        options.run(options)
    except (CourseError, OSError) as error:
        sys.exit(f"Forestlab: {error}")
    except KeyboardInterrupt:
        sys.exit("Forestlab: interrupted.")


# Each command imports what it needs, so that `--help` is quick.


def _run_new(options: argparse.Namespace) -> None:
    from forestlab.publish.export.course_copy import create_course

    create_course(options.output_directory)


def _run_upgrade(options: argparse.Namespace) -> None:
    from forestlab.publish.export.course_copy import upgrade_course

    upgrade_course(options.course, options.base)


def _run_notebooks(options: argparse.Namespace) -> None:
    from forestlab.publish.export.commands import export_notebooks

    export_notebooks(options.course, options.output_directory)


def _run_sweep(options: argparse.Namespace) -> None:
    from forestlab.publish.source.course import load_course
    from forestlab.publish.sweep import sweep_pages

    course = load_course(options.course)
    pages = list(
        map(course.find_page, options.pages) if options.pages else course.pages.values()
    )
    sweep_pages(course, pages, range(options.start, options.runs + 1))


def _run_mutate(options: argparse.Namespace) -> None:
    from forestlab.publish.mutation.benchmark import report_scores, score_checks
    from forestlab.publish.source.course import load_course

    course = load_course(options.course)
    pages = list(map(course.find_page, options.pages)) or course.labs
    report_scores(score_checks(course, pages, options.exercise, options.sample))


def _run_grade(options: argparse.Namespace) -> None:
    from forestlab.publish.grading.command import GradeOptions, grade_class

    grade_class(GradeOptions(**{k: v for k, v in vars(options).items() if k != "run"}))


def _create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="forestlab", description="Teach Forestlab.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    in_course = argparse.ArgumentParser(add_help=False)
    in_course.add_argument(
        "--course",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the directory with _config.yml (default: the current one)",
    )

    def add_command(
        name: str, summary: str, *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, parents=parents
        )

    new = add_command("new", "write a copy of the course, to change and build")
    new.set_defaults(run=_run_new)
    new.add_argument(
        "output_directory", type=Path, metavar="DIR", help="a new or empty directory"
    )

    upgrade = add_command(
        "upgrade", "merge this release into a copy that `new` wrote", in_course
    )
    upgrade.set_defaults(run=_run_upgrade)
    upgrade.add_argument(
        "--base",
        default="",
        metavar="COMMIT",
        help="a commit that holds an unchanged release (default: the last import)",
    )

    notebooks = add_command(
        "notebooks",
        "write the students' notebooks, and solved ones for the released labs",
        in_course,
    )
    notebooks.set_defaults(run=_run_notebooks)
    notebooks.add_argument(
        "output_directory",
        type=Path,
        metavar="OUT",
        help="becomes a repository ready for Binder; changed files are left alone",
    )

    grade = add_command("grade", "mark a class's notebooks", in_course)
    grade.set_defaults(run=_run_grade)
    grade.add_argument(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="a directory with a subdirectory for each student, or Moodle's or "
        "Canvas's zip",
    )
    grade.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="DIR",
        help="gets grades.csv, report.html and feedback/",
    )
    grade.add_argument(
        "--lab",
        dest="labs",
        action="append",
        default=[],
        metavar="LAB",
        help="a lab's number or file name; may be repeated (default: all submitted)",
    )
    grade.add_argument(
        "--timeout",
        type=float,
        default=60,
        metavar="SECONDS",
        help="for each cell; a notebook gets 20 times as long (default: 60)",
    )
    grade.add_argument(
        "--memory",
        type=int,
        default=2048,
        metavar="MB",
        help="for each notebook (default: 2048)",
    )
    grade.add_argument(
        "--roster",
        type=Path,
        metavar="CSV",
        help="Moodle's grading worksheet or Canvas's gradebook, to write gradebook.csv",
    )
    grade.add_argument(
        "--assignment", default="", metavar="NAME", help="the Canvas column to fill"
    )
    grade.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run the students' code with all of your permissions",
    )

    sweep = add_command(
        "sweep", "test the claims under other seeds and column orders", in_course
    )
    sweep.set_defaults(run=_run_sweep)
    sweep.add_argument(
        "pages", type=Path, nargs="*", metavar="PAGE", help="default: all"
    )
    sweep.add_argument("--runs", type=int, default=10, help="default: 10")
    sweep.add_argument(
        "--start", type=int, default=1, help="the first run (default: 1)"
    )

    mutate = add_command(
        "mutate", "measure how many altered solutions the checks reject", in_course
    )
    mutate.set_defaults(run=_run_mutate)
    mutate.add_argument(
        "pages", type=Path, nargs="*", metavar="LAB", help="default: all"
    )
    mutate.add_argument(
        "--exercise", nargs="+", default=[], metavar="LABEL", help="default: all"
    )
    mutate.add_argument(
        "--sample", type=int, metavar="N", help="try at most N mutants of each solution"
    )
    return parser


if __name__ == "__main__":
    main()
