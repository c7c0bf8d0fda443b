"""The page model: a notebook whose cells record their role in the lab."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Literal, Self

from nbformat import NotebookNode, from_dict

from forestlab.publish.errors import CourseError

type Role = Literal[
    "title",
    "text",
    "raw",
    "hint",
    "quiz",
    "code",
    "claim",
    "starter",
    "exercise_start",
    "exercise_end",
    "solution_start",
    "solution_end",
]

# MyST-NB numbers the lines of an .ipynb file as cell number * 10000 + line in cell.
LINES_PER_CELL = 10_000


@dataclass(frozen=True)
class CellInfo:
    """What Forestlab knows of a cell. It is stored in `cell.metadata.forestlab`."""

    role: Role
    line: int  # of the cell's opening fence, if it has one
    content_line: int  # of the first line of `cell.source`
    label: str = ""  # of the exercise that the cell, or its solution, belongs to
    in_solution: bool = False
    # Set by execution: the course's files that the cell read, relative to its root.
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exercise:
    label: str
    number: str  # "2.1", or empty with :nonumber:
    title: str
    line: int
    minutes: int = 0
    points: float = 1
    is_optional: bool = False
    change_notice: str = ""
    # The variables that `:editor:` names, or None for an exercise with no editor.
    editor_variables: tuple[str, ...] | None = None
    is_checked: bool = False

    @property
    def name(self) -> str:
        return f"Exercise {self.number}".strip()

    @property
    def heading(self) -> str:
        return f"{self.name}: {self.title}" if self.title else self.name

    @property
    def check_label(self) -> str:
        """The argument of `check`, which is part of a function's name."""
        return re.sub(r"\W", "_", self.label)


@dataclass(frozen=True)
class Page:
    path: str  # relative to the course's root: "labs/02-splits.md"
    name: str  # `path` without its suffix, which is Sphinx's document name
    notebook: NotebookNode
    lab_number: int | None = None
    exercises: dict[str, Exercise] = field(default_factory=dict)
    check_file: Path | None = None
    # Set by execution: where the code ran, relative to the course's root.
    working_directory: str = ""

    @property
    def cells(self) -> list[NotebookNode]:
        return list(self.notebook.cells)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).name

    @property
    def is_lab(self) -> bool:
        return self.lab_number is not None

    @property
    def title(self) -> str:
        titles = (cell.source.removeprefix("# ") for cell in self.select_cells("title"))
        return next(titles, self.stem)

    @property
    def uses_bushfires(self) -> bool:
        return any("load_bushfires" in c.source for c in self.select_cells("code"))

    def select_cells(self, *roles: Role) -> list[NotebookNode]:
        return [cell for cell in self.cells if get_info(cell).role in roles]

    def replace_cells(self, cells: list[NotebookNode]) -> Self:
        return replace(self, notebook=NotebookNode(self.notebook, cells=cells))

    def remove_solutions(self) -> Self:
        """Copy the page without any cell of a solution, or its outputs."""
        cells = [cell for cell in self.cells if not get_info(cell).in_solution]
        return self.replace_cells(cells)

    def remove_optional_exercises(self) -> Self:
        """Copy the page with its core route alone."""
        core = {k: v for k, v in self.exercises.items() if not v.is_optional}
        cells = [cell for cell in self.cells if get_info(cell).label in {"", *core}]
        return replace(self.replace_cells(cells), exercises=core)


def get_info(cell: NotebookNode) -> CellInfo:
    return CellInfo(**cell.metadata.forestlab)


def get_tags(cell: NotebookNode) -> list[str]:
    return list(cell.metadata.get("tags", []))


def copy_cell(cell: NotebookNode, info: CellInfo, **fields: object) -> NotebookNode:
    """Copy `cell` with another `info`, and other values for `fields`."""
    metadata = NotebookNode(cell.metadata, forestlab=vars(info))
    return NotebookNode(cell, metadata=metadata, **fields)


def make_markdown_cell(source: str, info: CellInfo) -> NotebookNode:
    cell = from_dict({"cell_type": "markdown", "metadata": {}, "source": source})
    return copy_cell(cell, info)


def format_location(path: str, line: int) -> str:
    if path.endswith(".ipynb") and line >= LINES_PER_CELL:
        cell_number, cell_line = divmod(line, LINES_PER_CELL)
        return f"{path}: cell {cell_number}, line {max(cell_line, 1)}"
    return f"{path}:{line}"


def make_source_error(path: str, line: int, message: str) -> CourseError:
    return CourseError(f"{format_location(path, line)}: {message}")
