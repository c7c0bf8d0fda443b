"""`forestlab notebooks`: writes a class repository, or brings it up to date."""

import glob
from functools import partial
from pathlib import Path

from forestlab.publish.errors import CourseError
from forestlab.publish.execute.pages import execute_pages, needs_preview
from forestlab.publish.export.class_repository import build_class_files
from forestlab.publish.export.course_files import COURSE_ENTRIES
from forestlab.publish.export.git import GitError, run_git
from forestlab.publish.export.layout import SOLUTIONS_DIRECTORY, list_notebook_paths
from forestlab.publish.export.sync import sync_directory
from forestlab.publish.source.course import Course, load_course
from forestlab.publish.source.page import Page

MAX_FILE_MEBIBYTES = 100  # GitHub refuses a push with a larger file


def export_notebooks(course_root: Path, output_directory: Path) -> None:
    """Write the class repository. In the course's own root, write only notebooks."""
    course = load_course(course_root)
    directory = output_directory.resolve()
    _require_complete_contents(course)
    if directory != course.root:
        _require_separate_directory(course.root, directory)
    read_previous = partial(_read_published_notebook, directory)
    files = build_class_files(course, _execute_labs(course), read_previous)
    if directory == course.root:
        files = {path: files[path] for path in list_notebook_paths(course)}
    _require_pushable_sizes(files)
    changes = sync_directory(directory, files)

    withheld = [lab for lab in course.labs if not course.releases[lab.name].is_open]
    print(
        f"{directory} has {len(course.labs)} labs, {len(course.labs) - len(withheld)} "
        f"with solutions. Files written: {len(changes.written)}, "
        f"removed: {len(changes.removed)}."
    )
    for path in changes.removed:
        if path.endswith(".ipynb"):
            print(f"Removed {path}.")
    for path in changes.kept:
        print(f"Kept {path}, which was changed. To renew it, move it and run again.")
    _require_no_leak(directory, withheld, changes.kept, list(files))


def _require_complete_contents(course: Course) -> None:
    """A lab that the contents omit by mistake would have its notebook removed."""
    toc = course.settings.toc_path
    if not course.labs:
        raise CourseError(
            f"{toc} lists no page in labs/, so nothing was written or removed. List "
            "each lab, as in `- file: labs/01-impurity`."
        )


def _execute_labs(course: Course) -> dict[str, Page]:
    """Execute the labs, and each page that one of them takes a glued value from."""
    text = "\n".join(cell.source for lab in course.labs for cell in lab.cells)
    glue_lines = [line for line in text.split("\n") if "::" in line or ":doc:" in line]
    pages = [
        page
        for page in course.pages.values()
        if page.is_lab or any(page.stem in line for line in glue_lines)
    ]
    if needs_preview(pages):
        raise CourseError(
            "the notebooks quote numbers from the bushfire file, so none was written."
        )
    return execute_pages(course, pages)


def _read_published_notebook(directory: Path, path: str) -> str:
    """Students have the last commit. Without one, assume that they have the file."""
    try:
        return run_git(directory, "show", f"HEAD:./{path}")
    except GitError:
        file = directory / path
        return file.read_text("utf-8-sig", "replace") if file.is_file() else ""


def _require_separate_directory(root: Path, directory: Path) -> None:
    sources = [root / entry for entry in ("src", *COURSE_ENTRIES)]
    if (
        all((directory / name).is_file() for name in ("_config.yml", "_toc.yml"))
        or root.is_relative_to(directory)
        or any(map(directory.is_relative_to, sources))
    ):
        raise CourseError(
            f"{directory} would mix the notebooks with a course's sources. "
            "Name a directory of their own, such as ../class."
        )


def _require_pushable_sizes(files: dict[str, bytes]) -> None:
    for path, content in files.items():
        if len(content) > MAX_FILE_MEBIBYTES * 2**20:
            raise CourseError(
                f"{path} is over the limit of {MAX_FILE_MEBIBYTES} MiB. "
                "Make it smaller, or have the lab download it."
            )


def _require_no_leak(
    directory: Path,
    withheld: list[Page],
    kept_paths: list[str],
    expected_paths: list[str],
) -> None:
    """Fail if a solved notebook is not released, yet was not ours to delete."""
    solutions = directory / SOLUTIONS_DIRECTORY
    kept_files = (directory / path for path in kept_paths)
    leaks = {file for file in kept_files if file.is_relative_to(solutions)}
    for lab in withheld:
        # Jupyter's checkpoints and copies add to the name.
        leaks.update(solutions.rglob(f"{glob.escape(lab.stem)}*"))
    if leaks := leaks - {directory / path for path in expected_paths}:
        raise CourseError(
            "do not publish this directory yet. These files hold solutions that are "
            "not released, and may hold someone's work. Move or delete them:\n"
            + "\n".join(map(str, sorted(leaks)))
        )
