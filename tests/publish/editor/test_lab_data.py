"""What the build exports for the editors, with no browser and no kernel."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from nbformat import from_dict

from forestlab.publish.editor import kernel_export
from forestlab.publish.editor.lab_data import serialize_lab
from forestlab.publish.errors import CourseError
from forestlab.publish.execute.plan import plan_steps
from forestlab.publish.source.course import load_course
from tests.publish.editor.sample_lab import (
    CHECKS,
    LAB,
    SECRET,
    STARTER,
    make_exercise,
    write_sample_course,
)
from tests.support import make_cell


def export_lab(directory, lab, solutions="withheld"):
    course = load_course(write_sample_course(directory, solutions, lab))
    (page,) = course.labs
    namespace = {}
    with pytest.MonkeyPatch.context() as patch:
        published = []
        patch.setattr(kernel_export, "_records", [])
        patch.setattr(kernel_export, "publish_display_data", published.append)
        for step in plan_steps(page, with_checks=False):
            exec(step.code, namespace)
            if published:
                outputs = from_dict([{"data": published.pop()}])
                page.cells[step.cell_index].outputs = outputs
    return serialize_lab(course, page)


def make_lab(setup, solution="pass", following="pass", option=":editor:"):
    return "".join(
        [
            "# Doubling\n",
            make_cell(setup),
            make_exercise(
                "double", option, [STARTER], [f"double = {SECRET}", solution]
            ),
            make_cell(following),
            make_exercise("quadruple", ":editor:", ["quadruple = ..."], ["pass"]),
        ]
    )


def test_only_the_labs_own_checks_and_a_released_solution_are_exported(tmp_path):
    assert SECRET not in export_lab(tmp_path, LAB)
    data = json.loads(export_lab(tmp_path, LAB, "open"))
    assert data["files"]["lab_checks.py"] == CHECKS
    solution = data["exercises"][0]["solution"]
    assert solution == f"def double(x):\n    return x + x  # {SECRET}"
    assert json.dumps(data).count(SECRET) == 1


@pytest.mark.parametrize(
    ("setup", "solution", "following"),
    [
        ("a = 1", "a = double", "b = a"),
        ("a = 1", "a += double", "a += 0"),
        ("a = {}", "a['k'] = double", "b = a['k']\nc = [b]"),
        ("a = [[]]", "a[0].append(double)", "b = [x for x in a]"),
        ("a = 1", "for a in [double]: pass", "b = {}\nb['k'] = a"),
        ("a = 1\ndef f(): return a\ndef g(): return f()", "a = double", "b = g()"),
        ("def f(): return 1", "def f(): return double", "b = f()"),
    ],
)
def test_no_value_from_a_solution_is_exported(tmp_path, setup, solution, following):
    text = export_lab(tmp_path, make_lab(setup, solution, following))
    assert SECRET not in text
    assert "is computed from the answer" in text


def test_name_that_the_page_defines_again_after_a_solution_is_exported(tmp_path):
    text = export_lab(tmp_path, make_lab("a = 1", "a = double", "a = 2\nb = a + 1"))
    definitions = json.loads(text)["exercises"][1]["definitions"]
    assert [definition["code"] for definition in definitions] == ["a = 2", "b = 3"]


@pytest.mark.parametrize(
    ("setup", "expected"),
    [("b = 1", "is not defined above it"), ("a = object()", "cannot be copied")],
)
def test_unavailable_variable_in_the_option_is_an_error(tmp_path, setup, expected):
    with pytest.raises(CourseError, match=rf"01-doubling.md:\d+: .*`a`.*{expected}"):
        export_lab(tmp_path, make_lab(setup, option=":editor: a"))


@given(
    arrays(
        st.sampled_from(["float64", "float32", "int64", "int8", "bool", "U3"]),
        array_shapes(min_dims=0, min_side=0, max_side=3),
    )
)
def test_array_survives_the_export(array):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernel_export, "_records", records := [])
        kernel_export.record_variables({"a": array}, ["a"], [])
    namespace = {"np": np}
    exec(records[0]["a"]["code"], namespace)
    np.testing.assert_array_equal(namespace["a"], array, strict=True)
