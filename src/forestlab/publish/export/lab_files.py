"""Finds the course's files that a notebook's code needs, and no others."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from nbformat import NotebookNode

from forestlab.checks.discovery import CHECKS_DIRECTORY
from forestlab.publish.execute.dependencies import find_named_files
from forestlab.publish.export.course_files import is_excluded
from forestlab.publish.source.code import parse_code
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page, get_info

# The package reads these by itself, so every class repository has them.
PACKAGE_DATA = ["data/splits_bushfires.csv", "data/splits_penguins.csv"]
_PRIVATE_DIRECTORIES = (
    "_build/",
    "src/forestlab/",
    "tests/",
    f"{CHECKS_DIRECTORY.as_posix()}/",
)
_PAGE_SUFFIXES = (".md", ".ipynb", ".rst")


def is_publishable(course: Course, path: str) -> bool:
    """Tell whether a class may get this file. Sources and tests hold solutions."""
    return not (
        any(map(is_excluded, path.split("/")))
        or f"{path}/".startswith(_PRIVATE_DIRECTORIES)
        or path.endswith(_PAGE_SUFFIXES)
        or any(path == page.path for page in course.pages.values())
    )


def find_working_directory(course: Course, page: Page) -> str:
    """Return where the lab's paths start, or an empty string if it uses no file."""
    cells = page.select_cells("code", "starter")
    # If only starter code names a file, execution has not had to choose between these.
    directories = [page.working_directory or ".", "."]
    return next((d for d in directories if find_code_files(course, page, cells, d)), "")


def find_code_files(
    course: Course, page: Page, cells: list[NotebookNode], working_directory: str
) -> set[str]:
    """Find what `cells` read when they ran, and what they or the lab's checks name."""
    root, directory = course.root, course.root / working_directory
    sources = [cell.source for cell in cells]
    if page.check_file:
        sources.append(page.check_file.read_text(encoding="utf-8-sig"))
    read_paths = {path for cell in cells for path in get_info(cell).files}
    files = {root / path for path in read_paths - {*PACKAGE_DATA}}
    prefixes = _list_path_prefixes(course, directory)
    for source in sources:
        # Parsing every source would take most of a rebuild's time.
        if any(prefix in source for prefix in prefixes):
            files |= find_named_files(source, directory)
            files |= {*_find_imported_files(source, directory, directory)}
    files = _select_publishable(course, files)
    # A module that a solution imports first is not read again for a later cell.
    pending = list(files)
    while pending:
        if (module := pending.pop()).suffix == ".py":
            source = module.read_text(encoding="utf-8-sig", errors="replace")
            imported = _find_imported_files(source, directory, module.parent)
            pending += (new_files := _select_publishable(course, imported) - files)
            files |= new_files
    return {file.relative_to(root).as_posix() for file in files}


def _list_path_prefixes(course: Course, directory: Path) -> list[str]:
    """List strings of which any code that names a file from `directory` has one."""
    prefixes = ["../"]
    relative_directory = directory.relative_to(course.root)
    for entry in directory.iterdir():
        if is_publishable(course, (relative_directory / entry.name).as_posix()):
            is_data_directory = entry.is_dir() and not any(entry.glob("*.py"))
            name = entry.name.removesuffix(".py")
            prefixes.append(f"{name}/" if is_data_directory else name)
    return prefixes


def _select_publishable(course: Course, files: Iterable[Path]) -> set[Path]:
    return {
        file
        for file in files
        if file.is_relative_to(course.root)
        and is_publishable(course, file.relative_to(course.root).as_posix())
        and file.is_file()
    }


def _find_imported_files(source: str, directory: Path, package: Path) -> Iterator[Path]:
    """Yield each file that an import may read. Relative imports start at `package`."""
    for node in ast.walk(parse_code(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start, prefix = directory, ""
            if isinstance(node, ast.ImportFrom):
                start = [directory, package, *package.parents][node.level]
                prefix = f"{node.module}." if node.module else ""
            for alias in node.names:
                path = start
                for name in f"{prefix}{alias.name}".split("."):
                    yield path / f"{name}.py"
                    if not (path := path / name).is_dir():
                        break
                    yield path / "__init__.py"
