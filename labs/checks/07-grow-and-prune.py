"""Checks for growing and pruning a tree."""

import copy
import sys
import tracemalloc
import warnings
from collections.abc import Mapping
from dataclasses import replace
from types import FrameType
from typing import Any

import numpy as np

from forestlab.checks.expect import (
    Case,
    StudentFunction,
    call,
    expect,
    expect_cases,
    format_value,
    require,
    values_equal,
)

type Node = dict[str, Any]

_MINSPLIT_1 = {"minsplit": 1}
_EQUAL_VALUES = "it splits between two equal values, which no threshold can do."
_OFF_BY_ONE = "a side with exactly `minsplit` cases is refused."
_ON_THRESHOLD = "a case on the threshold goes left. The test is x < threshold."
_SWAPPED = "left and right are swapped."
_GAP_HINT = "Each array needs one entry for each gap, in the sorted order of x."
# A sweep needs about 100 bytes for each case, and an n by n array at least n.
_MAX_BYTES_PER_CASE = 1_000

# Unsorted, with fractional, negative and tied values.
_MIXED_X = (np.arange(60) * 37 % 23 - 15) * 0.013
_MIXED_CLASSES = (np.arange(60) ** 2 % 7 + (_MIXED_X > -0.05) * 3) % 5


def _expect_splits(function: StudentFunction, cases: list[Case]) -> None:
    """None is a possible result here, so it does not imply a missing `return`."""
    no_split = {"it returns None, although a split is allowed.": None}
    expect_cases(
        function,
        [replace(case, mistakes={**case.mistakes, **no_split}) for case in cases],
    )


def check_best_gap(best_gap: StudentFunction) -> str:
    def make_case(
        x: list[float],
        impurity: list[float],
        minsplit: int,
        expected: object,
        mistakes: Mapping[str, object],
    ) -> Case:
        args = np.array(x), np.array(impurity), minsplit
        hint = "Compare neighbours exactly. Join the two sides' tests with `&`."
        return Case(args, expected, mistakes, hint=hint)

    x = [1.0, 2, 3, 4, 5, 6]
    cases = [
        make_case(x, [0.4, 0.3, 0.1, 0.2, 0.5], 1, (3.5, 0.1), {}),
        make_case(
            x,
            [0.1, 0.2, 0.4, 0.3, 0.5],
            2,
            (2.5, 0.2),
            {
                "the left side has fewer than `minsplit` cases.": (1.5, 0.1),
                _OFF_BY_ONE: (3.5, 0.4),
            },
        ),
        make_case(
            x,
            [0.5, 0.3, 0.4, 0.2, 0.1],
            2,
            (4.5, 0.2),
            {"the right side has fewer than `minsplit` cases.": (5.5, 0.1)},
        ),
        make_case(
            [1, 2, 2, 3], [0.4, 0.1, 0.3], 1, (2.5, 0.3), {_EQUAL_VALUES: (2, 0.1)}
        ),
        make_case(x, [0.1, 0.1, 0.1, 0.1, 0.1], 4, None, {}),
        make_case([7, 7], [0], 1, None, {_EQUAL_VALUES: (7, 0)}),
        make_case([-2, -1, 1], [0.3, 0], 1, (0, 0), {}),
        make_case([1, 2, 3], [2e-8, 1e-8], 1, (2.5, 1e-8), {}),
        make_case(
            [-0.75, -0.7312, -0.7311, -0.7311],
            [0.12346, 0.12345, 0.1],
            1,
            (-0.73115, 0.12345),
            {
                "values that differ only a little count as equal.": None,
                "values that differ only in late digits count as equal.": (
                    -0.7406,
                    0.12346,
                ),
            },
        ),
        make_case([1, 1 + 2e-9, 2], [0.1, 0.2], 1, (1, 0.1), {}),
        make_case([1, 2, 3], [0.1 + 0.2, 0.3], 1, (1.5, 0.3), {}),
    ]
    _expect_splits(best_gap, cases)
    adjacent_floats = np.array([1, np.nextafter(1, 2)])
    split = call(best_gap, adjacent_floats, np.zeros(1), 1)
    require(
        split and split[0] > 1,
        "Any two different values need a threshold above the lower one, however close.",
    )
    return "It skips equal values and small sides, and takes the best other gap."


def _make_gini_cases() -> list[Case]:
    return [
        Case(
            ([1, 2, 3, 4, 5, 6, 7], list("aababbb")),
            (4.5, 3 / 14),
            {
                "only the left side adds to the purity.": (6.5, 4 / 7),
                "only the right side adds to the purity.": (2.5, 18 / 35),
                "the counts are not squared.": (1.5, 5 / 7),
                "each side's counts are divided by its size twice.": (2.5, 0.76),
                "the right side's counts include the left side's.": (6.5, -3),
            },
            _MINSPLIT_1,
            _GAP_HINT,
        ),
        Case(([1, 2], ["a", "b"]), (1.5, 0), kwargs=_MINSPLIT_1, hint=_GAP_HINT),
        Case(
            ([3, 1, 4, 2], list("baba")),
            (2.5, 0),
            kwargs=_MINSPLIT_1,
            hint="Sort x, and put the classes in that same order.",
        ),
        Case(([1, 1], ["a", "b"]), None, {_EQUAL_VALUES: (1, 0)}, _MINSPLIT_1),
        Case(
            ([1, 2, 3], list("aba")),
            (1.5, 1 / 3),
            {"on a tie, it takes the highest threshold.": (2.5, 1 / 3)},
            _MINSPLIT_1,
        ),
        Case(([1, 2, 3], list("abb")), None, kwargs={"minsplit": 2}),
        Case(
            ([1, 2, 3, 4], list("abbb")),
            (2.5, 0.25),
            {"`minsplit` is ignored.": (1.5, 0)},
            {"minsplit": 2},
        ),
        Case(
            ([45, 38, 50, 45, 40, 48], list("CAGGAG")),
            (42.5, 0.25),
            {_EQUAL_VALUES: (45, 2 / 9)},
            _MINSPLIT_1,
            "These are the six penguins of the table. All three classes count.",
        ),
        Case(
            ([0.3, 0.1, 0.4, 0.2], list("bbba")),
            (0.25, 0.25),
            {"values that differ by less than 1 count as equal.": None},
            _MINSPLIT_1,
        ),
        Case(
            (list(range(10)), list("aabbbbbbbb")),
            (4.5, 0.24),
            hint="`minsplit` is 5 unless it is given.",
        ),
        Case((_MIXED_X, _MIXED_CLASSES), (-0.0195, 0.7337963), kwargs={"minsplit": 3}),
    ]


def _measure_work(sweep: StudentFunction, *args: object) -> tuple[int, int]:
    """Count one call's executed lines in the student's code, and its peak bytes.

    Unlike a time, neither depends on the speed of the machine.
    """
    student_globals, line_count = getattr(sweep, "__globals__", None), 0

    def trace_lines(frame: FrameType, event: str, _: object) -> Any:
        nonlocal line_count
        line_count += event == "line"
        # The task allows a sort key, and a loop in `best_gap`.
        is_exempt = any(n in frame.f_code.co_qualname for n in ("<lambda>", "best_gap"))
        is_counted = frame.f_globals is student_globals and not is_exempt
        return trace_lines if is_counted else None

    previous_trace, was_tracing = sys.gettrace(), tracemalloc.is_tracing()
    tracemalloc.start()
    tracemalloc.reset_peak()
    initial_bytes, _ = tracemalloc.get_traced_memory()
    sys.settrace(trace_lines)
    try:
        call(sweep, *args)
        return line_count, tracemalloc.get_traced_memory()[1] - initial_bytes
    finally:
        sys.settrace(previous_trace)
        if not was_tracing:
            tracemalloc.stop()


def _expect_large_sweeps(sweep: StudentFunction) -> None:
    """Test counts whose squares overflow int32, after ruling out a quadratic sweep."""
    case_count = 2_000
    x = np.arange(case_count) * 7919 % case_count / case_count
    line_count, peak_bytes = _measure_work(sweep, x, (x > 0.5).astype(int))
    require(
        line_count < case_count / 2,
        "The results are right so far, but it has a loop over the cases or gaps.\n"
        "Sort and count with numpy functions, which work on a whole array at once.",
    )
    require(
        peak_bytes < _MAX_BYTES_PER_CASE * case_count,
        "The results are right so far, but it needs too much memory for a large "
        "input.\nKeep a running count, instead of comparing every pair of cases.",
    )
    for case_count in 2_000, 50_000:
        # The last 4% of the cases have the larger x, and half of those are class 1.
        rank = np.arange(case_count) * 7919 % case_count / case_count
        x, classes = np.where(rank < 0.96, -0.25, 0.75), (rank >= 0.98).astype(int)
        expect(
            f"A sweep of {case_count:,} cases",
            call(sweep, x, classes),
            (0.25, 0.02),
            hint="Small inputs work, so a count may be overflowing. Count in floats.",
            reveal=True,
        )


def check_sweep_split(sweep_split: StudentFunction) -> str:
    _expect_splits(sweep_split, _make_gini_cases())
    _expect_large_sweeps(sweep_split)
    return "It finds the best split for up to five classes and 50,000 cases."


def check_sweep_split_fast(sweep_split_fast: StudentFunction) -> str:
    cases = [
        replace(case, args=tuple(map(np.array, case.args)), mistakes={})
        for case in _make_gini_cases()
    ]
    _expect_splits(sweep_split_fast, cases)
    _expect_large_sweeps(sweep_split_fast)
    return "It finds the right splits. Time it, to compare it with `sweep_split`."


def check_sweep_timing(
    sizes: Any, sweep_seconds: Any, stump_seconds: Any, sweep_slope: Any
) -> str:
    # A busy computer can give any times, so only the calculation is checked.
    for name, times in ("sweep", sweep_seconds), ("stump", stump_seconds):
        require(
            np.shape(times) == np.shape(sizes) and np.min(times) > 0,
            f"`{name}_seconds` should hold one positive time for each of the sizes.",
        )
    require(
        not np.array_equal(sweep_seconds, stump_seconds),
        "The two lists are the same. Time `fit_stump` for the second.",
    )

    def compute_slope(x: Any, y: Any) -> float:
        return float(np.cov(x, y)[0, 1] / np.var(x, ddof=1))

    log_n, log_time = np.log(sizes), np.log(sweep_seconds)
    expected = compute_slope(log_n, log_time)
    mistakes = {
        "no logs are taken.": compute_slope(sizes, sweep_seconds),
        "the two axes are swapped.": compute_slope(log_time, log_n),
        "that is the stump's slope.": compute_slope(log_n, np.log(stump_seconds)),
    }
    hint = "Give one number, with logs to the same base on both axes."
    expect("sweep_slope", sweep_slope, expected, mistakes, hint=hint, tolerance=0.006)
    return (
        f"By your timings, ten times the cases take {10**expected:.0f} times as long."
    )


def _make_leaf(n: int, impurity: float, prediction: object) -> Node:
    return {"n": n, "impurity": impurity, "prediction": prediction}


def _make_split(
    node: Node, feature: int, threshold: float, left: Node, right: Node
) -> Node:
    return node | {
        "feature": feature,
        "threshold": threshold,
        "left": left,
        "right": right,
    }


def _format_tree(node: Any) -> str:
    """Format a tree on one line."""
    require(
        isinstance(node, dict) and "prediction" in node,
        f"Each node should be a dictionary.\nOne is {format_value(node)}.",
    )
    if "feature" not in node:
        value = node["prediction"]
        text = value if isinstance(value, str) else format_value(value)
        return f"{text} (n={node['n']})"
    left, right = _format_tree(node["left"]), _format_tree(node["right"])
    return f"[if x{node['feature']} < {node['threshold']:g}: {left}, else {right}]"


def _expect_tree(
    what: str, actual: Any, expected: Node, mistakes: Mapping[str, Node], hint: str
) -> None:
    texts = {mistake: _format_tree(tree) for mistake, tree in mistakes.items()}
    actual_text, expected_text = _format_tree(actual), _format_tree(expected)
    expect(what, actual_text, expected_text, texts, hint=hint, reveal=True)
    hint = "The splits are right, but a node's keys or values are not."
    expect(what, actual, expected, hint=hint, reveal=True)


def check_best_feature(
    class_leaf: StudentFunction, best_feature: StudentFunction
) -> str:
    leaf_cases = [
        Case(
            (np.array(list("babb")),),
            _make_leaf(4, 0.375, "b"),
            {
                "the sum is not subtracted from 1.": _make_leaf(4, 0.625, "b"),
                "it squares the counts, not the shares.": _make_leaf(4, -9, "b"),
            },
        ),
        Case((np.array(["a"]),), _make_leaf(1, 0, "a")),
        Case(
            (np.array([5, 2, 9, 2, 5, 2, 2]),),
            _make_leaf(7, 4 / 7, 2),
            hint="The formula must work for any number of classes.",
        ),
    ]
    expect_cases(class_leaf, leaf_cases)

    def read_split(x: Any, y: Any, minsplit: int) -> tuple[float, float] | None:
        """Read a result from the column, and shift it to show the other arguments."""
        return None if x[0] == 0 else (x[0] + y[0] + minsplit, x[1])

    for impurities, first_row, expected in [
        ([0.4, 0.2, 0.3], [1.25, 2.25, 3.25], (1, 15.75)),
        ([0.1, 0.20002, 0.20001], [0, 2.25, -3.125], (2, 10.375)),
        ([0.1 + 0.2, 0.3, 0.5], [1.25, 2.25, 3.25], (0, 14.75)),
        ([0.5, 0, 0], [1.25, 2.25, 3.25], (1, 15.75)),
        ([0.1, 0.2, 0.3], [0, 0, 0], None),
    ]:
        X, y = np.array([first_row, impurities]), np.array([10.5, 20])
        expect(
            "`best_feature`, with a test function as `find_split`,",
            call(best_feature, X, y, 3, read_split),
            expected,
            hint="Call `find_split` itself, with one column, `y` and `minsplit`.",
        )
    return "It describes a node, and chooses the predictor with the lowest impurity."


def check_grow_tree(grow_tree: StudentFunction) -> str:
    def expect_growth(
        X: list[list[float]],
        y: str,
        limits: tuple[int, int],
        expected: Node,
        mistakes: Mapping[str, Node] | None = None,
        hint: str = "Each side grows from its own rows, with `*settings`.",
    ) -> None:
        actual = call(grow_tree, np.array(X, dtype=float), np.array(list(y)), *limits)
        arguments = f"{format_value(X)}, {format_value(list(y))}"
        what = f"grow_tree({arguments}, max_depth={limits[0]}, minsplit={limits[1]})"
        _expect_tree(what, actual, expected, mistakes or {}, hint)

    a, b, pair = _make_leaf(1, 0, "a"), _make_leaf(1, 0, "b"), _make_leaf(2, 0.5, "a")
    two_a, two_b = _make_leaf(2, 0, "a"), _make_leaf(2, 0, "b")
    stump = _make_split(pair, 0, 1.5, a, b)
    mistakes = {
        "it stops, with a level still to grow.": pair,
        _SWAPPED: _make_split(pair, 0, 1.5, b, a),
    }
    expect_growth([[1], [2]], "ab", (1, 1), stump, mistakes)
    expect_growth([[1], [2]], "ab", (0, 1), pair, {"it splits at max_depth 0.": stump})
    mistakes = {"it splits a node that is pure.": _make_split(two_a, 0, 1.5, a, a)}
    expect_growth([[1], [2]], "aa", (1, 1), two_a, mistakes)
    expect_growth([[1], [1]], "ab", (1, 1), pair)
    expect_growth([[1], [2]], "ab", (2, 1), stump)
    expected = _make_split(pair, 1, -0.0025, b, a)
    expect_growth([[7, -0.002], [7, -0.003]], "ab", (1, 1), expected)

    # One case differs, in each position, and then among many.
    for labels in "aaab", "aaba", "abaa", "baaa", "a" * 150 + "b" + "a" * 149:
        count = len(labels)
        root = _make_leaf(count, 2 * (count - 1) / count**2, "a")
        expect_growth(
            [[int(label == "b")] for label in labels],
            labels,
            (1, 1),
            _make_split(root, 0, 0.5, _make_leaf(count - 1, 0, "a"), b),
            {"it stops at a node that is not pure. Test every case.": root},
        )

    # No single split lowers the impurity here, but two levels separate the classes.
    square: list[list[float]] = [[1, 1], [1, 2], [2, 1], [2, 2]]
    root = _make_leaf(4, 0.5, "a")
    shallow = _make_split(root, 0, 1.5, pair, pair)
    sides = _make_split(pair, 1, 1.5, a, b), _make_split(pair, 1, 1.5, b, a)
    deep = _make_split(root, 0, 1.5, *sides)
    mistakes = {
        "the two sides do not get `max_depth - 1`.": deep,
        "it refuses a split that lowers no impurity.": root,
    }
    expect_growth(square, "abba", (1, 1), shallow, mistakes)
    expect_growth(square, "abba", (2, 1), deep)
    expect_growth(square, "abba", (2, 2), shallow)
    expected = _make_split(root, 0, 2.5, two_a, two_b)
    expect_growth([[4], [1], [3], [2]], "baba", (5, 1), expected)
    tree = call(grow_tree, np.arange(10.0)[:, None], np.array(list("aabbbbbbbb")), 1)
    require(tree.get("threshold") == 4.5, "`minsplit` should be 5 unless it is given.")

    def split_at_median(x: Any, y: Any, minsplit: int) -> tuple[float, float]:
        return float(np.sort(x)[len(x) // 2]), 1.0

    def make_sum_leaf(y: Any) -> Node:
        return _make_leaf(len(y), 1e-9, int(np.sum(y)))

    def make_sum_tree(threshold: int, *sides: list[int]) -> Node:
        leaves = map(make_sum_leaf, sides)
        return _make_split(make_sum_leaf(np.concatenate(sides)), 0, threshold, *leaves)

    X, y = np.arange(8.0)[:, None], np.arange(8)
    what = "With a `find_split` that splits at a case, and a `make_leaf` that sums y:"
    _expect_tree(
        what,
        call(grow_tree, X, y, 1, 1, split_at_median, make_sum_leaf),
        make_sum_tree(4, [0, 1, 2, 3], [4, 5, 6, 7]),
        {_ON_THRESHOLD: make_sum_tree(4, [0, 1, 2, 3, 4], [5, 6, 7])},
        "Use `find_split` and `make_leaf`, and stop only if all y are equal.",
    )
    sides = make_sum_tree(2, [0, 1], [2, 3]), make_sum_tree(6, [4, 5], [6, 7])
    _expect_tree(
        what,
        call(grow_tree, X, y, 2, 1, split_at_median, make_sum_leaf),
        _make_split(make_sum_leaf(y), 0, 4, *sides),
        {},
        "Pass `find_split` and `make_leaf` to both sides.",
    )
    return "It grows the right trees, and stops at pure nodes and at both limits."


def check_predict_tree(predict_tree: StudentFunction) -> str:
    a, b, c = (_make_leaf(1, 0, label) for label in "abc")
    stump = _make_split(_make_leaf(2, 0.5, "d"), 0, 5, a, b)
    deep = _make_split(_make_leaf(3, 2 / 3, "e"), 1, 2, c, stump)
    low, high = _make_leaf(1, 0, -0.1234), _make_leaf(1, 0, 2.5678)
    regression = _make_split(_make_leaf(2, 1, 1.2), 0, -0.3141, low, high)
    cases: list[tuple[Node, list[list[float]], object, dict[str, object]]] = [
        (a, [[1]], ["a"], {"it returns the leaf, not its prediction.": [a]}),
        (
            stump,
            [[4], [6]],
            ["a", "b"],
            {
                _SWAPPED: ["b", "a"],
                "it returns the root's prediction, not the leaf's.": ["d", "d"],
            },
        ),
        (stump, [[5]], ["b"], {_ON_THRESHOLD: ["a"]}),
        (
            deep,
            [[9, 1], [1, 9], [9, 9]],
            ["c", "a", "b"],
            {
                "it always reads the first column.": ["b", "c", "b"],
                "it stops after one split.": ["c", "d", "d"],
            },
        ),
        (regression, [[-0.314], [-0.3142]], [2.5678, -0.1234], {}),
    ]
    for tree, X, expected, mistakes in cases:
        actual = call(predict_tree, tree, np.array(X, dtype=float))
        what = f"The tree {_format_tree(tree)}, on X = {X}"
        expect(what, actual, expected, mistakes, reveal=True)
    return "Each test case reaches its leaf, including one on a threshold."


def _list_nodes(node: Node) -> list[Node]:
    """List the nodes in scikit-learn's order."""
    if "feature" not in node:
        return [node]
    return [node, *_list_nodes(node["left"]), *_list_nodes(node["right"])]


def check_match_library_tree(
    my_tree: Any,
    library_tree: Any,
    my_predictions: Any,
    library_predictions: Any,
    X_train: Any,
    y_train: Any,
    X_test: Any,
) -> str:
    require(hasattr(library_tree, "tree_"), "Fit `library_tree` to the training set.")
    require(
        library_tree.min_samples_leaf == 5,
        "`library_tree` needs at least 5 cases in each leaf: set `min_samples_leaf`.",
    )
    require(library_tree.max_depth == 3, "`library_tree` needs a `max_depth` of 3.")
    _format_tree(my_tree)
    library_nodes = library_tree.tree_
    counts = {"my": my_tree["n"], "library": library_nodes.n_node_samples[0]}
    for name, count in counts.items():
        require(count == len(y_train), f"Fit `{name}_tree` to `X_train` and `y_train`.")
    thresholds = [n["threshold"] for n in _list_nodes(my_tree) if "feature" in n]
    require(
        values_equal(
            thresholds, library_nodes.threshold[library_nodes.feature >= 0], 1e-4
        ),
        "The two trees have different splits. Give both the same data and limits.",
    )
    for name, actual in ("my", my_predictions), ("library", library_predictions):
        require(
            np.shape(actual) == (len(X_test),),
            f"`{name}_predictions` should have one species for each row of `X_test`.",
        )
    with warnings.catch_warnings():
        # The tree may have been fitted to a data frame, and `X_test` is an array.
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        library_expected = library_tree.predict(X_test)
        # Thresholds are at least 0.05 from any value that is not on one.
        my_expected = library_tree.predict(X_test + 0.001)
        training_accuracy = library_tree.score(X_train, y_train)
    require(training_accuracy > 0.9, "Fit both trees to `X_train` and `y_train`.")
    hint = "Give `library_tree` the array `X_test`."
    expect("library_predictions", library_predictions, library_expected, hint=hint)
    mistakes = {"these are the same as scikit-learn's predictions.": library_expected}
    hint = "Give `predict_tree` your own tree and `X_test`."
    expect("my_predictions", my_predictions, my_expected, mistakes, hint=hint)
    return "The splits match. Now explain the penguin on which the trees differ."


def check_sweep_regression(
    sweep_regression: StudentFunction, grow_regression: StudentFunction
) -> str:
    hint = "Square each side's sum, then divide it by that side's size."
    cases = [
        Case(
            ([1, 2, 3], [0, 2, 10]),
            (2.5, 2 / 3),
            {
                "that is the sum of squared errors. Divide it by n.": (2.5, 2),
                "only the left side's sum is used.": (2.5, 38 / 3),
                "the two sides are not weighted by their sizes.": (2.5, 0.5),
            },
            _MINSPLIT_1,
            hint,
        ),
        Case(([1, 2], [0, 2]), (1.5, 0), kwargs=_MINSPLIT_1, hint=hint),
        Case(
            ([3, 1, 2], [6, 0, 0]),
            (2.5, 0),
            {"the running sums are not in the order of x.": (1.5, 0)},
            _MINSPLIT_1,
        ),
        Case(([1, 1], [0, 2]), None, {_EQUAL_VALUES: (1, 0)}, _MINSPLIT_1),
        Case(
            ([1, 2, 3, 4], [8, 0, 0, 0]),
            (2.5, 8),
            {"`minsplit` is ignored.": (1.5, 0)},
            {"minsplit": 2},
        ),
        Case(
            (list(range(10)), [5] + [0] * 9),
            (4.5, 2),
            hint="`minsplit` is 5 unless it is given.",
        ),
        Case(
            (_MIXED_X, _MIXED_CLASSES * -0.371),
            (-0.1365, 0.3170324),
            kwargs={"minsplit": 3},
        ),
        Case(
            ([1, 2, 3], [1e9, 1e9 + 2, 1e9 + 10]),
            (2.5, 2 / 3),
            kwargs=_MINSPLIT_1,
            hint="Subtract the mean of y first, to reduce rounding error.",
        ),
    ]
    _expect_splits(sweep_regression, cases)
    X, y = np.arange(10.0)[:, None], np.array([4.125, *[0] * 9])
    root, left = _make_leaf(10, 1.5314063, 0.4125), _make_leaf(5, 2.7225, 0.825)
    _expect_tree(
        f"grow_regression({format_value(X)}, {format_value(y)}, max_depth=2)",
        call(grow_regression, X, y, 2),
        _make_split(root, 0, 4.5, left, _make_leaf(5, 0, 0)),
        {},
        "The sweep is right. Keep the two given functions, and finish `grow_tree`.",
    )
    return "It finds the split with the lowest mean squared error, and grows a tree."


# Parts of the regression tree for y = 0, 0, 0, 8, 10, 10, 14, 14.
_LEFT, _RIGHT, _ROOT = _make_leaf(4, 12, 2), _make_leaf(4, 4, 12), _make_leaf(8, 33, 7)
_LOW = _make_split(_LEFT, 0, 2.5, _make_leaf(2, 0, 0), _make_leaf(2, 16, 4))
_HIGH = _make_split(_RIGHT, 0, 6.5, _make_leaf(2, 0, 10), _make_leaf(2, 0, 14))
_LOWEST = _make_split(_LOW["right"], 0, 3.5, _make_leaf(1, 0, 0), _make_leaf(1, 0, 8))
_DEPTH_1 = _make_split(_ROOT, 0, 4.5, _LEFT, _RIGHT)
_DEPTH_2 = _make_split(_ROOT, 0, 4.5, _LOW, _HIGH)
_DEPTH_3 = _DEPTH_2 | {"left": _LOW | {"right": _LOWEST}}
_UNEVEN = _make_split(
    _make_leaf(7, 24 / 49, "a"), 0, 0.5, _make_leaf(5, 0.32, "a"), _make_leaf(2, 0, "b")
)


def check_prune_tree(
    link_strength: StudentFunction, prune_tree: StudentFunction
) -> str:
    strengths: list[tuple[Node, int, float, dict[str, float]]] = [
        (
            _HIGH,
            10,
            1.6,
            {
                "it divides by the number of leaves, instead of one fewer.": 0.8,
                "the costs are not divided by `n_total`.": 16,
                "the subtraction is reversed.": -1.6,
                "the costs are not weighted by the share of all `n_total` cases.": 4,
            },
        ),
        (_LOW, 8, 2, {"the leaves are not weighted by their shares.": -10}),
        (_DEPTH_2, 8, 29 / 3, {"the saving is not divided among the leaves.": 29}),
        (_UNEVEN, 11, 64 / 385, {}),
    ]
    for node, n_total, strength, wrong_strengths in strengths:
        expect(
            f"link_strength({format_value(node)}, n_total={n_total})",
            call(link_strength, node, n_total),
            strength,
            wrong_strengths,
            hint="A cost is a node's impurity times its share of all the cases.",
            reveal=True,
        )

    prunings: list[tuple[Node, float, int, Node, dict[str, Node]]] = [
        (_HIGH, 1, 8, _HIGH, {"it prunes a branch stronger than alpha.": _RIGHT}),
        (_HIGH, 3, 8, _RIGHT, {"it keeps a branch weaker than alpha.": _HIGH}),
        (
            _HIGH,
            2,
            8,
            _RIGHT,
            {"it keeps a branch whose strength equals alpha.": _HIGH},
        ),
        (_DEPTH_2, 3, 8, _DEPTH_1, {}),
        (_DEPTH_2, 20, 8, _DEPTH_1, {"the children are not pruned first.": _ROOT}),
        (_DEPTH_2, 25, 8, _ROOT, {}),
        (_DEPTH_3, 2.5, 8, _DEPTH_3 | {"right": _RIGHT}, {}),
        (_DEPTH_3, 3.5, 8, _DEPTH_1, {}),
        (_DEPTH_2, 1.5, 16, _DEPTH_1, {}),
        (_DEPTH_2, 1.999, 8, _DEPTH_2, {}),
        (_UNEVEN, 0.1662, 11, _UNEVEN, {}),
        (_UNEVEN, 0.1663, 11, _make_leaf(7, 24 / 49, "a"), {}),
    ]
    for tree, alpha, n_total, expected, wrong_trees in prunings:
        what = f"prune_tree({_format_tree(tree)}, alpha={alpha}, n_total={n_total})"
        hint = "Prune each child with the same `alpha` and `n_total`."
        actual = call(prune_tree, tree, alpha, n_total)
        _expect_tree(what, actual, expected, wrong_trees, hint)
    original = copy.deepcopy(_DEPTH_2)
    prune_tree(original, 3, 8)
    require(original == _DEPTH_2, "`prune_tree` changed its argument. Copy the node.")
    return "It prunes the weak branches, children first, and keeps the original tree."


def check_pruning_path(pruning_path: StudentFunction) -> str:
    cases: list[tuple[Node, list[float], dict[str, list[float]]]] = [
        (_ROOT, [0], {}),
        (_UNEVEN, [0, 64 / 245], {}),
        (
            _DEPTH_3,
            [0, 2, 3, 25],
            {
                "the tree is not replaced by the pruned tree.": [0, 2, 2, 2, 2],
                "it takes the strongest branch.": [0, 8.25, 25],
            },
        ),
        (_DEPTH_2, [0, 2, 25], {}),
    ]
    for tree, expected, mistakes in cases:
        what = f"pruning_path({_format_tree(tree)})"
        hint = "Use the lowest strength, and the same `n_total` in every step."
        actual = call(pruning_path, tree)
        expect(what, actual, expected, mistakes, hint=hint, reveal=True)
    return "It lists each penalty at which the tree gets smaller."


def _find_alpha(name: str, alpha: object, alphas: Any) -> int:
    """Return the index of `alpha`, which may be rounded to a whole number."""
    indices = [i for i, value in enumerate(alphas) if values_equal(alpha, value, 0.9)]
    require(indices, f"`{name}` should be one of the `alphas`, and not its index.")
    return indices[0]


def check_choose_ccp_alpha(
    alphas: Any, fold_errors: Any, best_alpha: Any, simple_alpha: Any
) -> str:
    errors, alphas = np.asarray(fold_errors, dtype=float), np.asarray(alphas)
    require(
        errors.shape == (17, 10),
        "`fold_errors` needs a row for each alpha and a column for each fold.",
    )
    require(
        values_equal(np.log10(alphas), np.linspace(1, 5, 17)),
        "Keep the given `alphas`.",
    )
    means = errors.mean(axis=1)
    require(
        np.abs(means).max() > 10_000,
        "These are too small for squared grams. Use the mean squared error.",
    )
    require(errors.min() >= 0, "An error cannot be negative. Change the sign.")
    require(
        means[0] > 50_000,
        "The error at the first alpha is as low as a training error. Use the folds.",
    )
    require(np.ptp(means) > 0, "Every row is the same. Pass each alpha as `ccp_alpha`.")
    # The last alpha leaves one split, which does not depend on the tree's seed.
    expect(
        "The mean error at the last alpha",
        means[-1],
        258_890,
        hint="Use `X_mass`, `y_mass` and `cv=folds`.",
        tolerance=50,
    )
    require(
        means[0] > 175_000,
        "The error at the first alpha is too low. Set no limit but `ccp_alpha`.",
    )
    best_index = _find_alpha("best_alpha", best_alpha, alphas)
    require(
        (means >= means[best_index]).all(),
        "Another alpha has a lower mean error than `best_alpha`.\n"
        "Give the alpha itself, not its index.",
    )
    simple_index = _find_alpha("simple_alpha", simple_alpha, alphas)
    # These bounds accept a standard deviation with either `ddof`.
    excess = (means - means[best_index]) / errors[best_index].std()
    require(
        excess[simple_index] <= 1 / 3,
        "The mean error at `simple_alpha` is above the limit.\n"
        "Use the folds' standard deviation at `best_alpha`, and divide it by √10.",
    )
    require(
        (excess[simple_index + 1 :] > 10**-0.5).all(),
        "An alpha that is larger than `simple_alpha` is also within the limit.",
    )
    return "Now refit with `simple_alpha`, and `report` on the tree."


def check_root_stability(
    flipper_root_count: Any, resampled_trees: Any, features: Any
) -> str:
    # The root is the only node that holds all of a sample.
    counts = sum(
        np.eye(len(features))[tree.tree_.feature[tree.tree_.n_node_samples.argmax()]]
        for tree in resampled_trees
    )
    by_name = dict(zip(features, np.asarray(counts), strict=True))
    mistakes = {
        "that is the count for bill length.": by_name["bl"],
        "that is a share, not a count.": by_name["fl"] / len(resampled_trees),
    }
    expect("flipper_root_count", flipper_root_count, by_name["fl"], mistakes)
    return "Was it close to your prediction?"
