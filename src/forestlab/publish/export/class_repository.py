"""What a class is given: notebooks and all that they need, but no lab's source."""

import json
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from string import Template

from forestlab.checks.discovery import CHECKS_DIRECTORY
from forestlab.paths import COURSE, PACKAGE
from forestlab.publish.errors import CourseError
from forestlab.publish.export.course_files import list_files, list_package_files
from forestlab.publish.export.lab_files import PACKAGE_DATA
from forestlab.publish.export.layout import get_notebook_path
from forestlab.publish.export.merging import serialize_notebook
from forestlab.publish.export.notebooks import export_lab
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page

TEMPLATE_DIRECTORY = "class_template"
_COPIED_ENTRIES = [".binder", ".gitattributes", "LICENSE", "requirements-labs.txt"]
# Under their own names, git and Python's tools would apply these to the course itself.
_TEMPLATE_NAMES = {"gitignore": ".gitignore", "pyproject.template": "pyproject.toml"}


def build_class_files(
    course: Course,
    pages: Mapping[str, Page],
    read_previous: Callable[[str], str] = lambda path: "",
) -> dict[str, bytes]:
    """Return every file of the class repository, by path.

    Parameters
    ----------
    course : Course
        Its release setting decides which labs have a solved notebook.
    pages : mapping of str to Page
        The executed pages by name, with all their solutions.
    read_previous : callable
        Returns the text last published at a notebook's path, or an empty string.
    """
    _require_distinct_stems(course)
    files = _build_support_files(course)
    for lab in course.labs:
        for solved in (False, True) if course.releases[lab.name].is_open else (False,):
            exported = export_lab(course, pages, lab.name, solved=solved)
            for path in sorted(exported.files - {*files}):
                files[path] = (course.root / path).read_bytes()
            directory = exported.working_directory
            is_present = any(path.startswith(f"{directory}/") for path in files)
            if directory not in ("", ".") and not is_present:
                # A path such as ../data/x.csv needs it, and git has no empty directory.
                files[f"{directory}/.gitkeep"] = b""
            path = get_notebook_path(lab, solved=solved)
            text = serialize_notebook(exported.notebook, read_previous(path))
            files[path] = text.encode()
    return files


def _require_distinct_stems(course: Course) -> None:
    paths: dict[str, str] = {}
    for lab in course.labs:
        if (other := paths.setdefault(lab.stem.lower(), lab.path)) != lab.path:
            raise CourseError(
                f"{other} and {lab.path} would both be {lab.stem}.ipynb. Rename one."
            )


def _build_support_files(course: Course) -> dict[str, bytes]:
    """The package lies beside the notebooks, so a hub needs only the libraries."""
    own_package = course.root / "src/forestlab"
    package = list_package_files(
        own_package if own_package.is_dir() else PACKAGE, "publish"
    )
    sources = {f"forestlab/{name}": file for name, file in package.items()}
    checks = {
        f"{CHECKS_DIRECTORY.as_posix()}/{lab.check_file.name}": lab.check_file
        for lab in course.labs
        if lab.check_file
    }
    for entry in [*_COPIED_ENTRIES, *PACKAGE_DATA]:
        sources |= _list_entry(course, entry)
    files = {path: file.read_bytes() for path, file in (sources | checks).items()}
    for path, content in files.items():
        # Binder cannot start a script that was saved with CRLF.
        if path.startswith(".binder/"):
            files[path] = content.replace(b"\r\n", b"\n")
    return files | _render_templates(course, [*PACKAGE_DATA, *checks])


def _list_entry(course: Course, entry: str) -> dict[str, Path]:
    """List the course's own file or directory, or else the installed one."""
    root = course.root if (course.root / entry).exists() else COURSE
    return {
        file.relative_to(root).as_posix(): file for file in list_files(root / entry)
    }


def _render_templates(course: Course, packaged_paths: list[str]) -> dict[str, bytes]:
    project_file = _list_entry(course, "pyproject.toml")["pyproject.toml"]
    project = tomllib.loads(project_file.read_text(encoding="utf-8-sig"))
    try:
        values = {
            "title": course.settings.title,
            "version": project["project"]["version"],
            "dependencies": json.dumps(project["dependency-groups"]["labs"], indent=4),
            "course_files": "\n".join(
                f"{json.dumps(path)} = {json.dumps(f'forestlab/course/{path}')}"
                for path in packaged_paths
            ),
        }
    except KeyError:
        raise CourseError(
            f"{project_file} needs a project.version, and the students' libraries as "
            "`labs` under [dependency-groups]. Copy both from Forestlab's own."
        ) from None
    files = {}
    for path, file in _list_entry(course, TEMPLATE_DIRECTORY).items():
        name, content = path.removeprefix(f"{TEMPLATE_DIRECTORY}/"), file.read_bytes()
        if name in ("README.md", "pyproject.template"):
            template = Template(file.read_text(encoding="utf-8-sig"))
            content = template.safe_substitute(values).encode()
        files[_TEMPLATE_NAMES.get(name, name)] = content
    return files
