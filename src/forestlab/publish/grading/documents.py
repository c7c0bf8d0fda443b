"""Reads a submitted notebook or progress file as cells, by the lab they belong to."""

import json
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any
from zipfile import BadZipFile

from forestlab.publish.export.setup_cell import replace_myst_imports
from forestlab.publish.grading.rubric import Rubric
from forestlab.publish.grading.submissions import SubmittedFile
from forestlab.publish.source.code import find_names, parse_code
from forestlab.publish.source.page import get_info, get_tags

MAX_FILE_BYTES = 50 * 10**6
MAX_CELL_COUNT = 2000
MAX_CODE_LENGTH = 10**6
_PROGRESS_VERSION = 1
_SUFFIXES = (".ipynb", ".json", ".txt", "")
_CELL_ID = re.compile(r"(answer|written_answer)-(.+)")
_CHECK_CALL = re.compile(r"""\bcheck\(\s*["'](\w+)["']""")
# The editor gives the student arrays, where the lab's own cells expect the originals.
_CONVERT_TO_ARRAYS = """import numpy as np
_originals = {{n: globals()[n] for n in {names} if n in globals()}}
globals().update({{n: np.array(value) for n, value in _originals.items()}})"""
_RESTORE_ORIGINALS = "globals().update(_originals)"


class DocumentError(Exception):
    """The file cannot be graded. The message completes a sentence about the file."""


@dataclass(frozen=True)
class Cell:
    source: str
    is_code: bool = True
    role: str = ""  # as in an exported notebook, or "given"
    label: str = ""
    bound_names: frozenset[str] = frozenset()


def read_document(
    file: SubmittedFile, rubrics: Mapping[str, Rubric]
) -> dict[str, list[Cell]]:
    """Return the cells of each lab that `file` answers, by the lab's stem."""
    if PurePosixPath(file.name).suffix.lower() not in _SUFFIXES:
        raise DocumentError("is not a notebook or a progress file")
    try:
        with file.open() as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise DocumentError(f"is over the limit of {MAX_FILE_BYTES // 10**6} MB")
        document = json.loads(content)
        if document.get("format") == "forestlab-progress":
            return _convert_progress(document, rubrics)
        return _convert_notebook(document, rubrics)
    except (OSError, EOFError, RuntimeError, BadZipFile, zlib.error) as error:
        raise DocumentError(f"cannot be read ({type(error).__name__})") from None
    except ValueError:
        raise DocumentError("is corrupt (not valid JSON)") from None
    except AttributeError, KeyError, TypeError:
        raise DocumentError("is not a notebook or a progress file") from None
    finally:
        parse_code.cache_clear()  # or it would keep every student's syntax trees


def _convert_notebook(
    notebook: dict[str, Any], rubrics: Mapping[str, Rubric]
) -> dict[str, list[Cell]]:
    """Outputs are never read, so a notebook need not be valid in other respects."""
    entries = notebook["cells"]
    code = [entry for entry in entries if entry["cell_type"] == "code"]
    _require_size(len(entries), sum(len("".join(entry["source"])) for entry in code))
    cells = []
    for entry in entries:
        metadata = entry.get("metadata") or {}
        info = metadata.get("forestlab") or {}
        role, label = info.get("role", ""), info.get("label", "")
        # Colab moves a cell's id into its metadata.
        match = _CELL_ID.fullmatch(str(entry.get("id") or metadata.get("id")))
        if match and not role:
            role, label = match.groups()
        if "skip-execution" not in metadata.get("tags", []):
            source, is_code = "".join(entry["source"]), entry["cell_type"] == "code"
            cells.append(_make_cell(source, is_code, str(role), str(label)))
    stem = (notebook.get("metadata") or {}).get("forestlab", {}).get("lab")
    return {stem if stem in rubrics else _identify_lab(cells, rubrics): cells}


def _identify_lab(cells: list[Cell], rubrics: Mapping[str, Rubric]) -> str:
    """Find the lab with the most exercises whose label or variables are in `cells`."""
    labels = {cell.label for cell in cells}
    labels.update(label for c in cells for label in _CHECK_CALL.findall(c.source))
    names = {name for cell in cells for name in cell.bound_names}
    scores = {
        stem: sum(
            bool({label, exercise.check_label} & labels)
            + (set() < rubric.answer_names.get(label, set()) <= names)
            for label, exercise in rubric.page.exercises.items()
        )
        for stem, rubric in rubrics.items()
    }
    best_score = max(scores.values(), default=0)
    stems = [stem for stem, score in scores.items() if score == best_score]
    if not best_score:
        raise DocumentError("matches no lab of this course")
    if len(stems) > 1:
        raise DocumentError(f"could be {' or '.join(stems)}")
    return stems[0]


def _convert_progress(
    progress: dict[str, Any], rubrics: Mapping[str, Rubric]
) -> dict[str, list[Cell]]:
    if progress["version"] > _PROGRESS_VERSION:
        raise DocumentError("is from a later release of Forestlab")
    code = {
        label: record["code"]
        for label, record in progress["code"].items()
        if isinstance(record, dict)
        and isinstance(record.get("code"), str)
        and record["code"] != record.get("starter")
    }
    _require_size(len(code), sum(map(len, code.values())))
    labs = {
        stem: list(_insert_answers(rubric, code))
        for stem, rubric in rubrics.items()
        if code.keys() & rubric.answer_names.keys()
    }
    if not labs:
        raise DocumentError("has no code for this course")
    return labs


def _insert_answers(rubric: Rubric, code: Mapping[str, str]) -> Iterator[Cell]:
    """Yield the lab's given cells and the student's code, up to the last answer."""
    exercises = rubric.page.exercises
    names = sorted({n for e in exercises.values() for n in e.editor_variables or ()})
    pending = code.keys() & rubric.answer_names.keys()
    for cell in rubric.page.cells:
        info = get_info(cell)
        if info.role == "code" and "skip-execution" not in get_tags(cell):
            source = replace_myst_imports(cell.source)
            yield _make_cell(source, True, "given", info.label)
        elif info.role == "starter" and info.label in pending:
            pending.remove(info.label)
            yield Cell(_CONVERT_TO_ARRAYS.format(names=names), role="given")
            yield _make_cell(code[info.label], True, "answer", info.label)
            yield Cell(_RESTORE_ORIGINALS, role="given")
        elif info.role == "exercise_end" and not pending:
            return


def _require_size(cell_count: int, code_length: int) -> None:
    if cell_count > MAX_CELL_COUNT or code_length > MAX_CODE_LENGTH:
        raise DocumentError(
            f"is over the limit of {MAX_CELL_COUNT:,} cells or {MAX_CODE_LENGTH:,} "
            "characters of code"
        )


def _make_cell(source: str, is_code: bool, role: str, label: str) -> Cell:
    source = source.encode(errors="replace").decode().replace("\r\n", "\n").strip("\n")
    try:
        names = find_names(source)[0] if is_code else set()
    except RecursionError, MemoryError:  # nested too deeply; running it fails too
        names = set()
    return Cell(source, is_code, role, label, frozenset(names))
