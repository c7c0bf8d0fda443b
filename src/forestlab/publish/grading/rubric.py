"""What the grader knows of a lab: its exercises, checks, given code and files."""

import ast
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

import forestlab
from forestlab.checks.discovery import CHECKS_DIRECTORY, list_labels
from forestlab.paths import PACKAGE
from forestlab.publish.errors import CourseError
from forestlab.publish.execute.dependencies import hash_path, hash_values
from forestlab.publish.execute.pages import execute_pages
from forestlab.publish.export.lab_files import find_code_files, find_working_directory
from forestlab.publish.source.code import find_imports, find_names, parse_code
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Exercise, Page, get_info

PRIVATE_CHECKS_DIRECTORY = CHECKS_DIRECTORY / "private"
_LIBRARIES = ("numpy", "pandas", "scikit-learn", "scipy")


@dataclass(frozen=True)
class Rubric:
    page: Page  # without its solutions
    check_source: str
    private_source: str
    private_labels: list[str]
    # By exercise label: the names that its starter code binds, and those of them that
    # its check reads.
    starter_names: dict[str, set[str]]
    answer_names: dict[str, set[str]]
    # From the source of each given code cell to the label of its exercise, if any.
    given_cells: dict[str, str]
    modules: set[str]  # that the lab imports
    package_names: set[str]  # that it imports from `forestlab`
    # Set by `attach_files`.
    files: dict[str, Path] = field(default_factory=dict)
    working_directory: str = "."
    fingerprint: str = ""  # changes with anything of the course that affects a verdict

    @property
    def checked_exercises(self) -> list[Exercise]:
        return [e for e in self.page.exercises.values() if e.is_checked]


def create_rubric(course: Course, lab: Page) -> Rubric:
    page = lab.remove_solutions()
    check_source = _read_checks(lab.check_file)
    parameters = {
        node.name: {argument.arg for argument in node.args.args}
        for node in parse_code(check_source).body
        if isinstance(node, ast.FunctionDef)
    }
    starter_names: dict[str, set[str]] = {label: set() for label in page.exercises}
    for cell in page.select_cells("starter"):
        names = starter_names.setdefault(get_info(cell).label, set())
        names |= find_names(cell.source)[0]
    answer_names = {}
    for label, exercise in page.exercises.items():
        if exercise.is_checked:
            names = parameters.get(f"check_{exercise.check_label}", set())
            answer_names[label] = names & starter_names[label] or names
    private_file = course.root / PRIVATE_CHECKS_DIRECTORY / f"{lab.stem}.py"
    sources = [cell.source for cell in lab.select_cells("code", "starter")]
    return Rubric(
        page,
        check_source,
        _read_checks(private_file),
        _list_private_labels(private_file, page),
        starter_names,
        answer_names,
        {c.source.strip(): get_info(c).label for c in page.select_cells("code")},
        {module for source in sources for module in find_imports(source)},
        {
            alias.name
            for source in sources
            for node in parse_code(source).body
            if isinstance(node, ast.ImportFrom) and node.module == "forestlab"
            for alias in node.names
            if alias.name in forestlab.__all__
        },
    )


def attach_files(course: Course, rubrics: list[Rubric]) -> list[Rubric]:
    """Add the files that the class was given. The build's run of a lab lists them."""
    pages = execute_pages(course, [course.pages[r.page.name] for r in rubrics])
    package_hashes = [
        hash_path(file)
        for file in sorted(PACKAGE.rglob("*.py"))
        if not file.is_relative_to(PACKAGE / "publish") or file.parent.name == "grading"
    ]
    completed = []
    for rubric in rubrics:
        page = pages[rubric.page.name]
        directory = find_working_directory(course, page) or "."
        cells = page.remove_solutions().select_cells("code", "starter")
        names = sorted(find_code_files(course, page, cells, directory))
        files = {name: course.root / name for name in names}
        fingerprint = hash_values(
            [
                *[rubric.check_source, rubric.private_source, directory],
                {name: hash_path(file) for name, file in files.items()},
                *[package_hashes, list(map(version, _LIBRARIES))],
            ]
        )
        completed.append(
            replace(
                rubric,
                files=files,
                working_directory=directory,
                fingerprint=fingerprint,
            )
        )
    return completed


def require_known_private_files(course: Course) -> None:
    """Reject a private check file that no lab uses, since its checks would not run."""
    stems = [lab.stem for lab in course.labs]
    for file in (course.root / PRIVATE_CHECKS_DIRECTORY).glob("[!._]*.py"):
        if file.stem not in stems and not any(course.root.glob(f"labs/{file.stem}.*")):
            raise CourseError(
                f"{file} is not named after a lab. Use one of {', '.join(stems)}."
            )


def _read_checks(file: Path | None) -> str:
    if not file or not file.is_file():
        return ""
    source = file.read_text(encoding="utf-8-sig")
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise CourseError(f"{file}:{error.lineno}: {error.msg}") from None
    return source


def _list_private_labels(file: Path, page: Page) -> list[str]:
    labels = {e.check_label: e.label for e in page.exercises.values() if e.is_checked}
    defined = list_labels(file) if file.is_file() else []
    for name in defined:
        if name not in labels:
            raise CourseError(
                f"{file}: check_{name} matches no checked exercise of {page.path}. "
                f"The labels are {', '.join(labels)}."
            )
    return [labels[name] for name in defined]
