"""Loads a whole course, which is the input of every command."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from markdown_it import MarkdownIt

from forestlab.checks.discovery import CHECKS_DIRECTORY, list_labels
from forestlab.publish.errors import CourseError
from forestlab.publish.source.blocks import split_cell
from forestlab.publish.source.contents import Entry, read_contents
from forestlab.publish.source.exercises import group_exercises
from forestlab.publish.source.markdown import create_block_parser
from forestlab.publish.source.page import Page, get_info, make_source_error
from forestlab.publish.source.quiz import parse_quiz
from forestlab.publish.source.reader import read_notebook
from forestlab.publish.source.references import LAB_PREFIX, collect_references
from forestlab.publish.source.release import Release, resolve_releases
from forestlab.publish.source.settings import Settings, load_settings
from forestlab.publish.source.validation import (
    find_solution_uses,
    require_stated_numbers,
)


@dataclass(frozen=True)
class Course:
    root: Path
    settings: Settings
    contents: list[Entry]
    pages: dict[str, Page]  # by name, in reading order, with every solution
    releases: dict[str, Release]

    @property
    def labs(self) -> list[Page]:
        return [page for page in self.pages.values() if page.is_lab]

    def withhold_solutions(self, page: Page) -> Page:
        """Return what may be published of `page`."""
        return page if self.releases[page.name].is_open else page.remove_solutions()

    def find_page(self, path: Path) -> Page:
        """Find the page that a user names on the command line."""
        for page in self.pages.values():
            if self.root / page.path in (path.resolve(), self.root / path):
                return page
        raise CourseError(f"{path} is not a page in {self.settings.toc_path}.")


def load_course(root: Path, settings: Settings | None = None) -> Course:
    """Read and validate every page of the course in `root`. Nothing is executed."""
    root = root.resolve()
    if not (root / "_config.yml").is_file():
        raise CourseError(
            f"{root} has no _config.yml. Run this in the course's directory, or name "
            "that with --course. `forestlab new DIR` makes one."
        )
    settings = settings or load_settings(root)
    contents = read_contents(root, settings)
    parser = create_block_parser(settings.markdown)
    lab_numbers = count(1)
    pages = []
    for entry in contents:
        # Sphinx reads reStructuredText by itself.
        if not entry.path.endswith(".rst"):
            is_lab = entry.is_listed and entry.name.startswith("labs/")
            lab_number = next(lab_numbers) if is_lab else None
            pages.append(_read_page(root, entry, lab_number, settings, parser))
    _require_unique_labels(pages)

    references = collect_references(root, pages)
    # The release table may still name a lab that has been dropped from the contents.
    dropped = {path.removesuffix(".md"): None for path in references.dropped_titles}
    releases = resolve_releases(
        settings.solutions, dropped | {page.name: page.lab_number for page in pages}
    )
    for page in pages:
        if not releases[page.name].is_open:
            for line, message in find_solution_uses(page):
                raise make_source_error(page.path, line, message)
    by_name = {page.name: references.rewrite_page(page) for page in pages}
    return Course(root, settings, contents, by_name, releases)


def _read_page(
    root: Path,
    entry: Entry,
    lab_number: int | None,
    settings: Settings,
    parser: MarkdownIt,
) -> Page:
    path = entry.path
    notebook = read_notebook(root, path, settings)
    blocks = [b for cell in notebook.cells for b in split_cell(path, cell, parser)]
    notebook.cells, exercises = group_exercises(path, blocks, lab_number)
    page = Page(path, entry.name, notebook, lab_number, exercises)
    for cell in page.select_cells("quiz"):
        parse_quiz(path, cell)
    require_stated_numbers(page)
    if not page.is_lab:
        return page
    for cell in page.select_cells("title")[:1]:
        cell.source = f"# Lab {lab_number}: {LAB_PREFIX.sub('', page.title)}".strip(
            ": "
        )
    return _attach_checks(page, root / CHECKS_DIRECTORY / f"{page.stem}.py")


def _attach_checks(page: Page, check_file: Path) -> Page:
    defined = list_labels(check_file) if check_file.is_file() else []
    for label, definition_count in Counter(defined).items():
        if definition_count > 1:
            path = f"{CHECKS_DIRECTORY.as_posix()}/{check_file.name}"
            raise CourseError(f"{path}: check_{label} is defined twice. Keep one.")
    with_starter = {get_info(cell).label for cell in page.select_cells("starter")}
    exercises = {}
    for label, exercise in page.exercises.items():
        is_checked = label in with_starter and exercise.check_label in defined
        if exercise.editor_variables is not None and not is_checked:
            raise make_source_error(
                page.path,
                exercise.line,
                f":editor: needs starter code, and check_{exercise.check_label} in "
                f"{CHECKS_DIRECTORY.as_posix()}/{check_file.name}.",
            )
        exercises[label] = replace(exercise, is_checked=is_checked)
    return replace(
        page, exercises=exercises, check_file=check_file if defined else None
    )


def _require_unique_labels(pages: list[Page]) -> None:
    paths: dict[str, str] = {}
    for page in pages:
        for exercise in page.exercises.values():
            if other := paths.get(exercise.check_label):
                message = f"the label `{exercise.label}` is in {other} too. Change one."
                raise make_source_error(page.path, exercise.line, message)
            paths[exercise.check_label] = page.path
