"""Assigns a page's cells to its exercises and their solutions.

In the result each exercise runs from an `exercise_start` cell to an `exercise_end`
cell, and each solution from `solution_start` to `solution_end`, whichever of
sphinx-exercise's forms the author wrote.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import NoReturn, cast

from nbformat import NotebookNode

from forestlab.publish.source.blocks import Block
from forestlab.publish.source.page import (
    Exercise,
    Role,
    copy_cell,
    get_info,
    get_tags,
    make_source_error,
)

_ORDER = "The order is {exercise-start}, {solution-start}, {solution-end}."


def group_exercises(
    path: str, blocks: Iterable[Block], lab_number: int | None
) -> tuple[list[NotebookNode], dict[str, Exercise]]:
    """Return the cells, each with its exercise's label, and the exercises by label."""
    grouper = _Grouper(path, lab_number)
    for block in blocks:
        grouper.add_block(block)
    if grouper.open_block:
        ending = "{solution-end}" if grouper.in_solution else "{solution-start}"
        message = f"`{grouper.label}` never ends: {ending} is missing. {_ORDER}"
        grouper.reject(grouper.open_block, message)
    return grouper.cells, {
        label: exercise
        for label, exercise in grouper.exercises.items()
        if label not in grouper.hidden_labels
    }


@dataclass
class _Grouper:
    path: str
    lab_number: int | None
    cells: list[NotebookNode] = field(default_factory=list)
    exercises: dict[str, Exercise] = field(default_factory=dict)
    hidden_labels: set[str] = field(default_factory=set)
    open_block: Block | None = None  # the start of the current exercise or solution
    label: str = ""
    in_solution: bool = False

    def add_block(self, block: Block) -> None:
        role = get_info(block.cell).role
        if role == "exercise_start" and not self.open_block:
            self._start_exercise(block)
        elif role == "solution_start" and not self.in_solution:
            self._start_solution(block)
        elif role == ("solution_end" if self.in_solution else "exercise_end"):
            if not self.open_block:
                self.reject(block, f"no exercise is open here. {_ORDER}")
            self._append_cell(block, role)
            self.open_block, self.label, self.in_solution = None, "", False
        elif role.startswith(("exercise", "solution")):
            self.reject(block, f"this directive is out of order. {_ORDER}")
        elif self.open_block and block.heading_line:
            message = f"no heading may come before the end of `{self.label}`. {_ORDER}"
            raise make_source_error(self.path, block.heading_line, message)
        else:
            self._append_cell(block, "starter" if self._is_starter(block) else role)

    def reject(self, block: Block, message: str) -> NoReturn:
        raise make_source_error(self.path, get_info(block.cell).line, message)

    def _is_starter(self, block: Block) -> bool:
        return (
            get_info(block.cell).role == "code"
            and self.lab_number is not None
            and self.open_block is not None
            and not self.in_solution
            and not {"given", "remove-cell", "remove-input"} & {*get_tags(block.cell)}
        )

    def _start_exercise(self, block: Block) -> None:
        options = block.options
        stem = PurePosixPath(self.path).stem
        label = str(options.get("label", f"{stem}-exercise-{len(self.exercises) + 1}"))
        if label in self.exercises:
            self.reject(block, f"the label `{label}` is already in use. Change one.")
        if "label" in options and not re.fullmatch(r"[\w:.-]+", label):
            self.reject(block, f"the label `{label}` must be one word, like `my_gini`.")
        points = cast(float, options.get("points", 1))
        if not 0 <= points < float("inf"):
            self.reject(block, f":points: is {points}. It must be 0 or more.")
        count = 1 + sum(bool(other.number) for other in self.exercises.values())
        number = f"{self.lab_number}.{count}" if self.lab_number else str(count)
        editor_variables = tuple(re.findall(r"\w+", str(options.get("editor", ""))))
        self.exercises[label] = Exercise(
            label,
            "" if options.keys() & {"nonumber", "hidden"} else number,
            block.argument,
            get_info(block.cell).line,
            minutes=cast(int, options.get("minutes", 0)),
            points=points,
            is_optional="optional" in options,
            change_notice=str(options.get("changed", "")),
            editor_variables=editor_variables if "editor" in options else None,
        )
        if "hidden" in options:
            self.hidden_labels.add(label)
        self.open_block, self.label = block, label
        self._append_cell(block, "exercise_start")

    def _start_solution(self, block: Block) -> None:
        if self.open_block:
            self._append_cell(block, "exercise_end")
        label = block.argument or next(reversed(self.exercises), "")
        if label not in self.exercises or self.label not in ("", label):
            self.reject(
                block,
                f"this solution follows no exercise `{label}`. Put it after its "
                f"exercise, on the same page. {_ORDER}",
            )
        self.open_block, self.label, self.in_solution = block, label, True
        self._append_cell(block, "solution_start")

    def _append_cell(self, block: Block, role: Role) -> None:
        is_hidden = self.open_block and "hidden" in self.open_block.options
        if is_hidden or self.label in self.hidden_labels:
            return
        info = replace(
            get_info(block.cell),
            role=role,
            label=self.label,
            in_solution=self.in_solution,
        )
        self.cells.append(copy_cell(block.cell, info))
