import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forestlab.publish.grading import documents
from forestlab.publish.grading.documents import DocumentError, read_document
from forestlab.publish.grading.rubric import create_rubric
from forestlab.publish.grading.schedule import (
    CheckStep,
    find_written_answers,
    schedule_steps,
)
from forestlab.publish.grading.submissions import SubmittedFile
from forestlab.publish.source.course import load_course
from tests.publish.grading.support import (
    ANSWERS,
    fill_notebook,
    insert_cell,
    remove_metadata,
)


@pytest.fixture(scope="module")
def rubrics(course):
    loaded = load_course(course)
    return {lab.stem: create_rubric(loaded, lab) for lab in loaded.labs}


def read_json(document, rubrics):
    content = json.dumps(document, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    return read_document(SubmittedFile("a.ipynb", lambda: io.BytesIO(content)), rubrics)


def list_steps(notebook, rubrics):
    """List the steps from the first answer on, as labels and code."""
    steps = schedule_steps(read_json(notebook, rubrics)["01-one"], rubrics["01-one"])
    names = [s.label if isinstance(s, CheckStep) else s.code for s in steps]
    return names[names.index(ANSWERS["double"]) :]


def convert_to_colab(notebook):
    cells = [
        {
            "cell_type": cell.cell_type,
            "metadata": {"id": cell.id},
            "source": cell.source.splitlines(keepends=True),
        }
        for cell in notebook.cells
    ]
    return {
        "nbformat": 4,
        "nbformat_minor": 0,
        "metadata": {"colab": {}},
        "cells": cells,
    }


@pytest.mark.parametrize("convert", [dict, remove_metadata, convert_to_colab])
@pytest.mark.parametrize("has_check_cells", [True, False])
def test_each_check_follows_its_answer(notebooks, rubrics, convert, has_check_cells):
    notebook = fill_notebook(notebooks[0], ANSWERS | {"explain": "Because."})
    if not has_check_cells:
        notebook.cells = [c for c in notebook.cells if not c.id.startswith("check-")]
    notebook = convert(notebook)
    assert list_steps(notebook, rubrics) == [
        *[ANSWERS["double"], "double", ANSWERS["mean_value"], "mean_value"],
        *[
            "value = 0",
            ANSWERS["quadruple"],
            "quadruple",
            ANSWERS["largest"],
            "largest",
        ],
    ]
    cells = read_json(notebook, rubrics)["01-one"]
    assert find_written_answers(cells, rubrics["01-one"]) == {"explain": "Because."}


def test_cell_added_below_an_answer_runs_before_its_check(notebooks, rubrics):
    notebook = fill_notebook(notebooks[0], ANSWERS)
    steps = list_steps(insert_cell(notebook, "value += 1", "check-mean_value"), rubrics)
    # The cell may also answer an earlier exercise, whose check is then tried again.
    assert steps[3:7] == ["value += 1", "double", "mean_value", "value = 0"]


def test_lab_is_identified_without_metadata(notebooks, rubrics):
    labs = [list(read_json(remove_metadata(n), rubrics)) for n in notebooks]
    assert labs == [["01-one"], ["02-two"]]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"cells": []}, "matches no lab"),
        ({"format": "forestlab-progress", "version": 2}, "later release"),
        ({"format": "forestlab-progress", "version": 1, "code": {}}, "has no code"),
        ({"cells": [{"cell_type": "code", "source": ""}] * 2001}, "2,000 cells"),
    ],
)
def test_unusable_document_gives_a_reason(rubrics, document, message):
    with pytest.raises(DocumentError, match=message):
        read_json(document, rubrics)


def test_file_over_the_limit_is_refused(notebooks, rubrics, monkeypatch):
    monkeypatch.setattr(documents, "MAX_FILE_BYTES", 100)
    with pytest.raises(DocumentError, match="over the limit"):
        read_json(notebooks[0], rubrics)


KEYS = st.sampled_from(["forestlab", "lab", "role", "label", "id", "tags"])
JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from(["01-one", "three = 3"]),
    lambda values: st.lists(values) | st.dictionaries(KEYS, values),
    max_leaves=5,
)


@given(source=JSON_VALUES, metadata=JSON_VALUES)
def test_any_json_is_read_or_rejected_with_a_reason(rubrics, source, metadata):
    cell = {"cell_type": "code", "source": source, "metadata": metadata}
    try:
        labs = read_json({"cells": [cell], "metadata": metadata}, rubrics)
    except DocumentError as error:
        assert str(error).startswith(("is not a notebook", "matches no lab"))
    else:
        assert len(labs.keys() & rubrics.keys()) == 1
