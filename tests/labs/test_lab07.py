"""Lab 7's tree, against an exhaustive search and scikit-learn, on other data."""

import itertools
import sys
import time
import tracemalloc
from types import FunctionType

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification, make_friedman2
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from forestlab import check
from tests.answers.lab07 import compute_gini, make_editor, make_exhaustive_search
from tests.labs import solved

minsplits = st.integers(0, 6)


@pytest.fixture(scope="module")
def lab():
    return solved(7)


def generate_columns(labels):
    """An x with many ties, and a column of `labels`."""
    x = st.integers(-8, 8).map(lambda value: value / 10)
    rows = st.lists(st.tuples(x, labels), min_size=1, max_size=40)
    return rows.map(lambda rows: ([x for x, _ in rows], [y for _, y in rows]))


def assert_same_split(actual, expected):
    assert actual == (expected and pytest.approx(expected, abs=1e-9))


@pytest.mark.parametrize("name", ["sweep_split", "sweep_split_fast"])
@given(generate_columns(st.integers(0, 4)), minsplits)
def test_sweep_matches_an_exhaustive_search(lab, name, data, minsplit):
    actual = getattr(lab, name)(*map(np.array, data), minsplit)
    assert_same_split(actual, make_exhaustive_search(compute_gini)(*data, minsplit))


@given(generate_columns(st.integers(-3, 3)), minsplits, st.sampled_from([1e-9, 1, 1e9]))
def test_regression_sweep_matches_a_full_search_in_any_unit(lab, data, minsplit, unit):
    x, y = data
    actual = lab.sweep_regression(x, np.multiply(y, unit), minsplit)
    expected = make_exhaustive_search(np.var)(x, y, minsplit)
    assert_same_split(actual and (actual[0], actual[1] / unit**2), expected)


@given(st.lists(st.integers(0, 2), min_size=2, max_size=60))
def test_mirror_image_ties_go_to_the_lowest_threshold(lab, half):
    cl = half + half[::-1]
    assert lab.sweep_split(range(len(cl)), cl, 1)[0] < len(half)


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_sweep_ignores_the_index_and_the_label_type(lab, dtype):
    index = [9, 3, 3, 0, 7]
    x = pd.Series([5, 1, 4, 2, 3], index=index, dtype="Int64")
    cl = pd.Series(["None", "nan", "None", "nan", "None"], index[::-1], dtype=dtype)
    assert lab.sweep_split(x, cl, 1) == (2.5, 0)
    assert lab.sweep_split(tuple(x), cl.to_numpy() == "nan", 1) == (2.5, 0)


def test_sweep_does_not_overflow_with_32_bit_default_integers(lab):
    class Numpy32:
        def __getattr__(self, name):
            return getattr(np, name)

        def arange(self, *args):
            return self.narrow_integers(np.arange(*args))

        def cumsum(self, values):
            return self.narrow_integers(np.cumsum(values))

        def narrow_integers(self, values):
            return values.astype(np.int32) if values.dtype.kind == "i" else values

    edit = make_editor(7, type(lab)(**vars(lab) | {"np": Numpy32()}), "sweep_split")
    assert check("sweep_split", edit("purity", "purity"))
    assert "overflowing" in check("sweep_split", edit(".astype(float)", "")).message


def test_check_stops_a_quadratic_sweep_before_the_largest_input(lab):
    case_counts = []

    def record_sweep(x, cl, minsplit=5):
        case_counts.append(len(x))
        distinct_x = [value for index, value in enumerate(x) if value not in x[:index]]
        return lab.sweep_split(x, cl, minsplit) if len(distinct_x) > 1 else None

    assert "a loop" in check("sweep_split", {"sweep_split": record_sweep}).message
    assert max(case_counts) == 2_000


@pytest.mark.parametrize("name", ["sweep_split", "sweep_split_fast"])
def test_right_sweep_passes_on_a_slow_machine(lab, name, monkeypatch):
    for clock in "process_time", "perf_counter":
        monkeypatch.setattr(time, clock, itertools.count(step=60).__next__)
    previous_trace = sys.gettrace()
    assert check(name, vars(lab))
    assert sys.gettrace() is previous_trace and not tracemalloc.is_tracing()


def test_check_allows_a_loop_in_best_gap(lab):
    variables = make_editor(7, lab, "best_gap")(
        "x_sorted[:-1] < x_sorted[1:]",
        "np.array([a < b for a, b in zip(x_sorted, x_sorted[1:])])",
    )["best_gap"].__globals__
    variables["sweep_split"] = FunctionType(
        lab.sweep_split.__code__, variables, argdefs=lab.sweep_split.__defaults__
    )
    assert check("sweep_split", variables)


def test_pruning_path_ends_when_prune_tree_keeps_ties(lab):
    strict_pruning = make_editor(7, lab, "prune_tree")("<= alpha", "< alpha")
    edit = make_editor(7, type(lab)(**vars(lab) | strict_pruning), "pruning_path")
    path = edit("alpha", "alpha")["pruning_path"](lab.my_tree)
    assert len(path) == len(lab.list_leaves(lab.my_tree))


def test_neighbouring_floats_are_separated(lab):
    X = np.array([[1.0], [np.nextafter(1, 2)]])
    tree = lab.grow_tree(X, np.array(["a", "b"]), 5, 1)
    assert list(lab.predict_tree(tree, X)) == ["a", "b"]


def round_to_float32(X):
    """scikit-learn rounds features to float32, so start both trees from those."""
    return X.astype(np.float32).astype(float)


def assert_same_trees(lab, lab_tree, library, X, y, X_new):
    def assert_same_predictions(tree, alpha):
        expected = library.set_params(ccp_alpha=alpha).fit(X, y).predict(X_new)
        assert lab.predict_tree(tree, X_new) == pytest.approx(expected)
        assert len(lab.list_leaves(tree)) == library.get_n_leaves()

    path = library.cost_complexity_pruning_path(X, y).ccp_alphas
    assert len(path) > 5
    assert lab.pruning_path(lab_tree) == pytest.approx(path)
    assert_same_predictions(lab_tree, 0)
    for alpha in (path[:-1] + path[1:]) / 2:
        assert_same_predictions(lab.prune_tree(lab_tree, alpha, len(y)), alpha)


@pytest.mark.parametrize("seed", range(3))
def test_classification_tree_and_pruning_match_scikit_learn(lab, seed):
    X, y = make_classification(
        1500, 6, n_informative=4, n_classes=4, flip_y=0.3, random_state=seed
    )
    X_new, X, y = X[1000:], round_to_float32(X[:1000]), y[:1000]
    lab_tree = lab.grow_tree(X, y, 4, 25)
    library = DecisionTreeClassifier(max_depth=4, min_samples_leaf=25, random_state=0)
    assert_same_trees(lab, lab_tree, library, X, y, X_new)


@pytest.mark.parametrize("seed", range(3))
def test_regression_tree_and_pruning_match_scikit_learn(lab, seed):
    X, y = make_friedman2(800, noise=100, random_state=seed)
    X_new, X, y = X[400:], round_to_float32(X[:400]), y[:400]
    lab_tree = lab.grow_regression(X, y, 20, 12)
    library = DecisionTreeRegressor(min_samples_leaf=12, random_state=0)
    assert_same_trees(lab, lab_tree, library, X, y, X_new)
