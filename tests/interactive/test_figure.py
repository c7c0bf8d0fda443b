"""A figure's HTML, script bundle, styles and number formats."""

import gzip
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import forestlab as fl
from forestlab.interactive.bundle import BROWSER_DIRECTORY, script
from forestlab.interactive.classes import MAX_CLASSES, assign_styles
from forestlab.interactive.formatting import format_column, format_number
from forestlab.interactive.svg import Steps
from tests.interactive.support import X, Y, parse_data, parse_plots


def test_script_is_within_budget_and_its_modules_share_no_name():
    assert len(gzip.compress(script().encode())) <= 16_000
    assert "</script" not in script()
    code = "\n".join(
        f.read_text(encoding="utf-8") for f in BROWSER_DIRECTORY.glob("*.js")
    )
    declaration = r"^(?:export )?(?:async )?(?:function|const) (\w+)"
    names = Counter(re.findall(declaration, code, re.M))
    assert max(names.values()) == 1, names.most_common(3)


def test_figure_is_deterministic_small_and_has_the_script_once():
    def make_figure():
        return fl.link(fl.tour(X, Y), fl.confusion_view(Y, Y.shift(3)))

    markup = make_figure()._repr_html_()
    assert markup == make_figure()._repr_html_()
    assert markup.count(f"<script data-forestlab-library>{script()}</script>") == 1
    assert len(gzip.compress(markup.replace(script(), "").encode())) < 15_000
    assert repr(make_figure()).startswith("Interactive figure: Tour of 342 rows")
    assert repr(fl.tour(X, alt="My own words")).endswith("My own words")


@given(st.text(min_size=1, max_size=12))
def test_text_is_escaped(text):
    name = f"</script><b>{text}"
    data = pd.DataFrame({name: [1, 2], "y": [3, 5]}, index=[name, "other"])
    figure = fl.scatter_view(data, name, "y", [name, "other"], title=name)
    assert "<b>" not in figure._repr_html_()
    assert len(parse_plots(figure)) == 1
    assert parse_data(figure)["ids"] == [repr(name), "'other'"]


@given(st.lists(st.integers(0, 2), min_size=1))
def test_run_length_encoding_is_lossless(values):
    runs = [r if isinstance(r, list) else [r, 1] for r in Steps(values).encode_runs()]
    decoded = [value for value, count in runs for _ in range(count)]
    assert decoded + decoded[-1:] * (len(values) - len(decoded)) == values


def test_course_classes_keep_their_styles_and_no_style_repeats():
    assert fl.COLOURS["Gentoo"] in assign_styles(["Gentoo"])["Gentoo"].css
    names = ["mine", "Adelie", "setosa", *map(str, range(MAX_CLASSES - 3))]
    styles = {(s.css, s.build_outline(3)) for s in assign_styles(names).values()}
    assert len(styles) == MAX_CLASSES


@given(st.floats(-1e300, 1e300))
def test_numbers_keep_six_significant_digits(value):
    assert float(format_number(value)) == pytest.approx(value, rel=5.1e-6, abs=0)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series([0.25, 0.4, 3.7, 1500]), ["0.25", "0.4", "3.7", "1500"]),
        (pd.Series([1e-9, 1234567.89, 0.1 + 0.2]), ["1e-09", "1234567.89", "0.3"]),
        (pd.Series([np.inf, np.nan, 1 / 3]), ["inf", "", "0.333333"]),
        (pd.Series([0.1, 1234.567], dtype="float32"), ["0.1", "1234.567"]),
        (pd.Series([2**60 + 1, None], dtype="Int64"), [str(2**60 + 1), ""]),
        (pd.Series([True, None], dtype="boolean"), ["True", ""]),
    ],
)
def test_listed_values_are_the_true_ones(column, expected):
    assert format_column(column) == expected
