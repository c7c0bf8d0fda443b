"""Writes a notebook so that git can merge it with the copy that a student has saved.

nbgitpuller merges by line, and keeps the student's lines in a conflict. So the text has
Jupyter's own layout, and a cell keeps the id that it was published under.

That is not enough for a new cell. git may pair its `"cell_type"` or `"outputs"` line
with another cell's, and then apply half of the change, which leaves invalid JSON or an
answer in the wrong cell. Trailing spaces make such lines unique, so that the cell
arrives whole or not at all. JSON ignores them.
"""

import hashlib
import json
import re
from difflib import SequenceMatcher

from nbformat import NotebookNode, v4

_CELL = re.compile(r"^  \{ *\n.*?^  \},? *$", re.MULTILINE | re.DOTALL)
_CELL_ID = re.compile(r'^   "id": "([\w-]+)"', re.MULTILINE)
_MIN_SIMILARITY = 0.5


def serialize_notebook(notebook: NotebookNode, previous_text: str = "") -> str:
    """Write `notebook` as an update to `previous_text`, the version last published."""
    previous_cells = _parse_cells(previous_text)
    if not previous_cells:
        return f"{v4.writes(notebook)}\n"
    previous_lines = {
        match[1]: cell_text.split("\n")
        for cell_text in _CELL.findall(previous_text)
        if (match := _CELL_ID.search(cell_text))
    }
    # Release 1.0.0 numbered the cells, and wrote each source on one line. Saving
    # changed all those lines, so every cell of such a notebook is replaced at once.
    is_legacy = "cell-0" in previous_lines
    cells = notebook.cells
    if not is_legacy:
        cells = _inherit_ids(cells, previous_cells, previous_text)
    ids = {cell.id for cell in cells}
    removed_lines = {
        line.rstrip(" ,")
        for identifier, lines in previous_lines.items()
        if identifier not in ids
        for line in lines
    }
    # Longer than any earlier padding, which may be in a removed cell.
    padding = max(re.findall(r" *$", previous_text, re.MULTILINE), key=len) + " "
    remaining_ids = (cell.id for cell in cells)

    def pad_cell(match: re.Match[str]) -> str:
        lines = match[0].split("\n")
        if earlier_lines := previous_lines.get(next(remaining_ids)):
            padded = {line.rstrip(" "): line for line in earlier_lines}
            return "\n".join(padded.get(line, line) for line in lines)
        # A student who missed an update also has cells that were removed before now.
        header_end = 0 if is_legacy else lines.index('   "source": [')
        return "\n".join(
            line + padding
            if 0 < index <= header_end or line.rstrip(",") in removed_lines
            else line
            for index, line in enumerate(lines)
        )

    return f"{_CELL.sub(pad_cell, v4.writes(NotebookNode(notebook, cells=cells)))}\n"


def _parse_cells(text: str) -> list[NotebookNode]:
    try:
        return [
            NotebookNode(cell, id=cell["id"], source="".join(cell["source"]))
            for cell in json.loads(text)["cells"]
        ]
    except KeyError, TypeError, ValueError:
        return []


def _inherit_ids(
    cells: list[NotebookNode], previous_cells: list[NotebookNode], previous_text: str
) -> list[NotebookNode]:
    """Copy `cells`, each with its previous id, or else an id that was never in use."""
    ids = _match_cells(cells, previous_cells)
    # A student may have kept a cell that has since been moved, or dropped and restored.
    suffix = hashlib.sha256(previous_text.encode()).hexdigest()[:4]
    return [
        NotebookNode(cell, id=ids.get(index, f"{cell.id}-{suffix}"))
        for index, cell in enumerate(cells)
    ]


def _match_cells(
    cells: list[NotebookNode], previous_cells: list[NotebookNode]
) -> dict[int, str]:
    """Map the index of each cell that is unchanged, or edited, to its previous id."""
    matcher = SequenceMatcher(
        None, [*map(_get_key, previous_cells)], [*map(_get_key, cells)], autojunk=False
    )
    ids = {}
    for operation, old_start, old_end, start, end in matcher.get_opcodes():
        for index in range(start, end):
            for old_index in range(old_start, old_end):
                previous = previous_cells[old_index]
                if operation == "equal" or _is_edit_of(cells[index], previous):
                    ids[index], old_start = previous.id, old_index + 1
                    break
    return ids


def _get_key(cell: NotebookNode) -> tuple[str, str]:
    info = cell.metadata.get("forestlab")
    return cell.cell_type, json.dumps(info, sort_keys=True) if info else cell.source


def _is_edit_of(cell: NotebookNode, previous: NotebookNode) -> bool:
    if cell.cell_type != previous.cell_type or any(
        "forestlab" in each.metadata for each in (cell, previous)
    ):
        return False
    words, previous_words = (re.findall(r"\w+", c.source) for c in (cell, previous))
    return SequenceMatcher(None, words, previous_words).ratio() >= _MIN_SIMILARITY
