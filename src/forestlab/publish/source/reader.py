"""Reads a source file as a notebook, with MyST-NB, and records each cell's lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import yaml
from myst_nb.core.read import create_nb_reader, read_myst_markdown_notebook
from nbformat import NotebookNode, from_dict

from forestlab.publish.errors import CourseError
from forestlab.publish.source.files import read_text
from forestlab.publish.source.markdown import disable_inline_phase
from forestlab.publish.source.page import (
    LINES_PER_CELL,
    CellInfo,
    Role,
    copy_cell,
    get_tags,
    make_source_error,
)
from forestlab.publish.source.settings import Settings

_ROLES: dict[str, Role] = {"markdown": "text", "code": "code", "raw": "raw"}
# Alt text is a sentence, and may hold characters that YAML gives a meaning.
_OPTION = r"(?m)^(?P<before>[`~]{{3,}}\{{code-cell\}}.*\n(?::.*\n)*?:{}:)(?P<text>.*)"


def read_notebook(root: Path, path: str, settings: Settings) -> NotebookNode:
    """Read `root / path`. Every cell gets a `CellInfo`."""
    text = read_text(root, path)
    if path.endswith(".md"):
        text = re.sub(_OPTION.format("alt"), _quote_alt_text, text)
        text = re.sub(_OPTION.format("tags"), _quote_tags, text)
    try:
        notebook = _parse_notebook(root / path, text, settings)
    except Exception as error:  # the readers have no common exception class
        raise _make_read_error(path, error) from None
    source_map = notebook.metadata.pop("source_map", None)
    notebook.cells = list(_locate_cells(path, notebook, source_map, text.split("\n")))
    return notebook


def _parse_notebook(file: Path, text: str, settings: Settings) -> NotebookNode:
    config = disable_inline_phase(settings.markdown)
    reader = create_nb_reader(str(file), config, settings.notebook, text)
    notebook: NotebookNode
    if reader:
        notebook = reader.read(text)
    elif text.strip():
        # Unlike stock Jupyter Book, {code-cell} needs no jupytext front matter.
        notebook = read_myst_markdown_notebook(
            text, config, add_source_map=True, path=file
        )
    else:
        notebook = from_dict({"metadata": {}, "cells": []})
    return notebook


def _quote_alt_text(match: re.Match[str]) -> str:
    text = match["text"].strip().strip('"')
    return f"{match['before']} {json.dumps(text, ensure_ascii=False)}"


def _quote_tags(match: re.Match[str]) -> str:
    tags = dict.fromkeys(re.findall(r"[^\s,'\"\[\]]+", match["text"]))
    return f"{match['before']} {json.dumps(list(tags))}"


def _make_read_error(path: str, error: Exception) -> CourseError:
    position = re.search(r"\bline (\d+)", f"{error} {error.__cause__}")
    line = int(position[1]) if position else 1
    reason = str(error.__cause__ or error).partition("\n")[0][:200]
    if path.endswith(".ipynb"):
        message = f"not a valid notebook ({reason}). Save it again from Jupyter."
        return make_source_error(path, line, message)
    # YAML counts from the line after the front matter's opening `---`.
    line += isinstance(error.__context__, yaml.YAMLError)
    return make_source_error(path, line, f"cannot be read as a MyST page: {reason}")


def _locate_cells(
    path: str, notebook: NotebookNode, source_map: list[int] | None, lines: list[str]
) -> Iterator[NotebookNode]:
    for index, cell in enumerate(notebook.cells):
        role = _ROLES[cell.cell_type]
        if source_map is None:
            line = content_line = (index + 1) * LINES_PER_CELL + 1
        else:
            start = source_map[index]
            first_line = cell.source.partition("\n")[0]
            matches = (i for i in range(start, len(lines)) if lines[i] == first_line)
            content_line = next(matches, start) + 1
            line = content_line if role == "text" else start
        if role == "code" and "claim" in get_tags(cell):
            role = "claim"
        yield copy_cell(cell, CellInfo(role, line, content_line))
