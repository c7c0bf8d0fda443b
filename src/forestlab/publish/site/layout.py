"""Lays out an executed page as the notebook that MyST-NB renders.

Exercises, hints, solutions and quizzes become raw HTML cells around the author's own
cells. They use `<details>`, which needs no script. Every cell keeps its source line.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape

from nbformat import NotebookNode

from forestlab.publish.site.lab_header import render_lab_header
from forestlab.publish.site.outputs import OutputCompactor
from forestlab.publish.site.plots import Plot
from forestlab.publish.site.progress.markup import QUIZ_SCORE, render_checkbox
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import (
    CellInfo,
    Exercise,
    Page,
    get_info,
    make_markdown_cell,
)
from forestlab.publish.source.quiz import parse_quiz

_PREVIEW_BANNER = """\
<div class="preview-banner" role="note"><p><strong>Preview on simulated data.</strong>
The bushfire file could not be fetched for this build. Every table, figure and number
about fires on this page comes from a simulation. The conclusions in words are about the
real fires, and may not match what you see here.</p></div>"""


@dataclass(frozen=True)
class SitePage:
    notebook_json: str
    plots: list[Plot]
    has_interactive_figure: bool


def lay_out_page(course: Course, page: Page, *, simulated: bool) -> SitePage:
    """Withhold what is not released of the executed `page`, and lay out the rest."""
    layout = _Layout(course, course.withhold_solutions(page), simulated)
    cells = list(layout.generate_cells())
    metadata = dict(page.notebook.metadata)
    # MyST-NB adds 2 to these. It would also execute a page that has its own mode.
    metadata["source_map"] = [get_info(cell).content_line - 2 for cell in cells]
    metadata["mystnb"] = metadata.get("mystnb", {}) | {"execution_mode": "off"}
    if "kernelspec" not in metadata:
        metadata["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": metadata,
        "cells": [_clean_cell(cell, index) for index, cell in enumerate(cells)],
    }
    compactor = layout.compactor
    return SitePage(
        json.dumps(notebook, default=str),
        compactor.plots,
        compactor.has_interactive_figure,
    )


def _clean_cell(cell: NotebookNode, index: int) -> dict[str, object]:
    metadata = {
        key: value for key, value in cell.metadata.items() if key != "forestlab"
    }
    return {**cell, "id": f"cell-{index}", "metadata": metadata}


class _Layout:
    def __init__(self, course: Course, page: Page, simulated: bool) -> None:
        self.course, self.page, self.simulated = course, page, simulated
        self.compactor = OutputCompactor("../" * page.name.count("/"))
        self.heading_level = 0  # of the latest heading that the author wrote
        self.quiz_count = 0
        self.has_title = False
        self.is_solution_separate = False  # from the box of its exercise

    def generate_cells(self) -> Iterator[NotebookNode]:
        cells = self.page.cells
        infos = [None, *map(get_info, cells), None]
        for index, cell in enumerate(cells):
            for part in self._render_cell(cell, infos[index], infos[index + 2]):
                yield (
                    _make_html_cell(part, get_info(cell))
                    if isinstance(part, str)
                    else part
                )

    def _render_cell(
        self, cell: NotebookNode, previous: CellInfo | None, following: CellInfo | None
    ) -> Iterator[NotebookNode | str]:
        """Yield cells, and strings of HTML."""
        info = get_info(cell)
        match info.role:
            case "title":
                yield from self._render_title(cell)
            case "text":
                prose = re.sub(r"(?ms)^(`{3,}|~{3,}).*?^\1", "", cell.source)
                for marker in re.findall(r"(?m)^(#{1,6}) ", prose):
                    self.heading_level = len(marker)
                yield cell
            case "raw":
                yield cell
            case "code" | "claim":
                yield self.compactor.compact_cell(cell)
            case "starter":
                yield from self._render_starter(cell)
            case "hint":
                yield from (_open_details("hint", "Hint"), cell, "</details>")
            case "quiz":
                yield from self._render_quiz(cell)
            case "exercise_start":
                yield from self._open_exercise(self.page.exercises[info.label], info)
            case "exercise_end":
                if not _is_same_exercise(info, following, "solution_start"):
                    yield self._close_exercise(self.page.exercises[info.label])
            case "solution_start":
                if _is_same_exercise(info, previous, "exercise_end"):
                    yield _open_details("solution", "Solution")
                else:
                    name = self.page.exercises[info.label].name
                    yield '<div class="exercise separate">'
                    yield _open_details("solution", f"Solution to {name}")
                    self.is_solution_separate = True
            case "solution_end":
                yield "</details>"
                is_separate, self.is_solution_separate = (
                    self.is_solution_separate,
                    False,
                )
                exercise = self.page.exercises[info.label]
                yield "</div>" if is_separate else self._close_exercise(exercise)

    def _render_title(self, cell: NotebookNode) -> Iterator[NotebookNode | str]:
        yield cell
        if not self.has_title:
            if self.page.is_lab:
                yield render_lab_header(self.course, self.page)
            if self.simulated:
                yield _PREVIEW_BANNER
        self.has_title, self.heading_level = True, 1

    def _open_exercise(
        self, exercise: Exercise, info: CellInfo
    ) -> Iterator[NotebookNode | str]:
        level = min(self.heading_level + 1, 6)
        heading = f"({exercise.label})=\n{'#' * level} {exercise.heading}"
        yield make_markdown_cell(heading, replace(info, content_line=info.line - 1))
        attributes = {
            "data-exercise": exercise.label,
            "data-number": exercise.number,
            "data-title": exercise.title,
        }
        flags = (
            " data-optional" * exercise.is_optional
            + " data-checked" * exercise.is_checked
        )
        yield f'<div class="exercise" {_format_attributes(attributes)}{flags}>'
        duration = f"about {exercise.minutes} min" if exercise.minutes else ""
        if exercise.is_optional:
            yield _open_details(
                "optional", ", ".join(filter(None, ["Optional", duration]))
            )
        elif duration:
            yield f'<p class="minutes">{duration.capitalize()}</p>'
        if exercise.change_notice:
            notice = f"**This task has changed.** {exercise.change_notice}"
            yield from (
                '<div class="changed">',
                make_markdown_cell(notice, info),
                "</div>",
            )

    def _close_exercise(self, exercise: Exercise) -> str:
        release = self.course.releases[self.page.name]
        notice = f'<p class="withheld">{release.notice}</p>' * (not release.is_open)
        # A search result opens here for the text that follows the exercise.
        anchor = f'<span id="after-{escape(exercise.label)}"></span>'
        footer = notice + render_checkbox(exercise)
        return f"{footer}{'</details>' * exercise.is_optional}</div>{anchor}"

    def _render_starter(self, cell: NotebookNode) -> Iterator[NotebookNode | str]:
        info = get_info(cell)
        attributes = {}
        if self.page.exercises[info.label].editor_variables is not None:
            attributes = {"data-editor": info.label}
        yield f'<div class="starter" {_format_attributes(attributes)}>'
        yield make_markdown_cell(f"````````ipython3\n{cell.source}\n````````", info)
        yield "</div>"

    def _render_quiz(self, cell: NotebookNode) -> Iterator[NotebookNode | str]:
        """Each option unfolds into a verdict and its reason."""
        quiz, info = parse_quiz(self.page.path, cell), get_info(cell)
        self.quiz_count += 1
        attributes = {"data-quiz": quiz.identifier, "id": f"quiz-{quiz.identifier}"}
        yield f'<div class="quiz" {_format_attributes(attributes)}>'
        yield make_markdown_cell(
            f"**Question {self.quiz_count}.** {quiz.question}", info
        )
        for option in quiz.options:
            kind, verdict = (
                ("right", "✓ Yes.") if option.is_right else ("wrong", "✗ No.")
            )
            option_info = replace(info, content_line=option.line)
            yield f'<details class="{kind}"><summary>'
            yield make_markdown_cell(f"**{option.letter}.** {option.text}", option_info)
            yield "</summary>"
            yield make_markdown_cell(f"**{verdict}** {option.reason}", option_info)
            yield "</details>"
        yield "</div>"
        if self.quiz_count == len(self.page.select_cells("quiz")):
            yield QUIZ_SCORE


def _is_same_exercise(info: CellInfo, other: CellInfo | None, role: str) -> bool:
    return other is not None and (other.role, other.label) == (role, info.label)


def _open_details(kind: str, summary: str) -> str:
    return f'<details class="{kind}"><summary>{summary}</summary>'


def _format_attributes(attributes: dict[str, str]) -> str:
    return " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())


def _make_html_cell(html: str, info: CellInfo) -> NotebookNode:
    """MyST-NB would wrap a raw cell in an element, so it could not open another."""
    return make_markdown_cell(f"````````{{raw}} html\n{html}\n````````", info)
