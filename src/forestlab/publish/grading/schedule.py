"""Finds the answers in a notebook, and decides where each check runs.

A later cell may reuse an answer's variable, so the end of the notebook will not do.
The student's own `check` cells are never used to decide.
"""

import re
from dataclasses import dataclass

from forestlab.publish.export.notebooks import WRITTEN_ANSWER_PROMPT
from forestlab.publish.grading.documents import Cell
from forestlab.publish.grading.rubric import Rubric
from forestlab.publish.source.page import Exercise

MAX_WRITTEN_LENGTH = 10_000
_CHECK_CELL = re.compile(r"""check\(["']\w+["']\)""")


@dataclass(frozen=True)
class CellStep:
    code: str
    number: int  # among the notebook's cells, from 1
    label: str  # of the exercise whose answer it is part of, if any


@dataclass(frozen=True)
class CheckStep:
    label: str


type Step = CellStep | CheckStep


def schedule_steps(cells: list[Cell], rubric: Rubric) -> list[Step]:
    """List the code cells in order, with each exercise's check after its answer."""
    answers = {
        label: indices
        for label in rubric.answer_names
        if (indices := _find_answer_cells(cells, label, rubric))
    }
    owners = {index: label for label, indices in answers.items() for index in indices}
    given = {
        index: rubric.given_cells.get(cell.source.strip(), cell.label)
        for index, cell in enumerate(cells)
        if cell.role == "given" or cell.source.strip() in rubric.given_cells
    }
    code_indices = {
        index
        for index, cell in enumerate(cells)
        if cell.is_code
        and cell.source.strip()
        and not _CHECK_CELL.fullmatch(cell.source.strip())
    }
    boundaries = {*owners, *given, len(cells)}
    boundaries |= {i for i, c in enumerate(cells) if not c.is_code and not _is_hint(c)}
    last_added = max(code_indices - boundaries, default=-1)

    checks: dict[int, list[str]] = {}  # by the index of the cell that they precede
    for label in rubric.answer_names:
        end = len(cells)
        if indices := answers.get(label, []):
            last = max(indices + [i for i, owner in given.items() if owner == label])
            end = min(index for index in boundaries if index > last)
            owners |= dict.fromkeys({*range(indices[-1], end)} - {*owners}, label)
        checks.setdefault(end, []).append(label)
        # The student may have put the answer in a cell of their own, further down.
        if last_added >= end:
            checks.setdefault(last_added + 1, []).append(label)

    steps: list[Step] = []
    for index in range(len(cells) + 1):
        steps += map(CheckStep, checks.get(index, []))
        if index in code_indices:
            steps.append(
                CellStep(cells[index].source, index + 1, owners.get(index, ""))
            )
    return steps


def find_written_answers(cells: list[Cell], rubric: Rubric) -> dict[str, str]:
    """Find the text and code that answer each exercise that has no check."""
    starters = {cell.source.strip() for cell in rubric.page.select_cells("starter")}
    answers = {}
    for label, exercise in rubric.page.exercises.items():
        if exercise.is_checked:
            continue
        roles = ("answer", "written_answer")
        found = [cell for cell in cells if cell.label == label and cell.role in roles]
        texts = (
            cell.source.replace(WRITTEN_ANSWER_PROMPT, "").strip()
            for cell in found or _find_unmarked_text(cells, exercise)
        )
        if text := "\n\n".join(t for t in texts if t and t not in starters):
            is_cut = len(text) > MAX_WRITTEN_LENGTH
            answers[label] = text[:MAX_WRITTEN_LENGTH] + " […]" * is_cut
    return answers


def _find_answer_cells(cells: list[Cell], label: str, rubric: Rubric) -> list[int]:
    """Without metadata, take the first cell whose names are most like the starter's."""
    code = [(index, cell) for index, cell in enumerate(cells) if cell.is_code]
    if marked := [i for i, c in code if c.role == "answer" and c.label == label]:
        return marked
    answer_names, starter_names = (
        rubric.answer_names[label],
        rubric.starter_names[label],
    )
    scores = {
        index: (len(names & answer_names), len(names & starter_names))
        for index, cell in code
        if (names := cell.bound_names) & answer_names
        and cell.role not in ("answer", "given")
        and cell.source.strip() not in rubric.given_cells
    }
    return [max(scores, key=scores.__getitem__)] if scores else []


def _find_unmarked_text(cells: list[Cell], exercise: Exercise) -> list[Cell]:
    """Without metadata, the answer follows the heading, the question and the hints."""
    texts = [cell for cell in cells if not cell.is_code and not _is_hint(cell)]
    for heading, answer in zip(texts, texts[2:], strict=False):
        line = heading.source.partition("\n")[0]
        if line.startswith("### ") and line.endswith(exercise.title or exercise.name):
            return [] if answer.source.startswith("#") else [answer]
    return []


def _is_hint(cell: Cell) -> bool:
    return "<details" in cell.source and "Hint" in cell.source
