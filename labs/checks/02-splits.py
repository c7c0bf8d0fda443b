"""Checks for the lab on splits."""

import math
from typing import Any

import numpy as np

from forestlab.checks.expect import (
    Case,
    StudentFunction,
    expect,
    expect_cases,
    require,
    values_equal,
)

_MINSPLIT_1 = {"minsplit": 1}
_MISSING_2 = "a missing factor 2. Two draws can differ in either order."
_UNWEIGHTED = "an unweighted mean. Weight each child by its share of the cases."
_UNSORTED = "unsorted midpoints. Sort the distinct values first."
_WRONG_PAIR_ITEM = "that is the impurity. The threshold comes first in the pair."
_ROOT_CUT, _MASS_CUT, _BILL_CUT = 43.35, 3975, 46.05
# Positions in the test set of the cases that go right at the root.
_RIGHT_TEST_POSITIONS = [17, 40, *range(51, 58), 59, *range(61, 71), 72, 73]


def check_mygini(mygini: StudentFunction) -> str:
    mistakes = {
        _MISSING_2: 0.16,
        "that is the chance that two draws match.": 0.68,
        "1 − p² leaves out the other class.": 0.96,
        "that is the misclassification error.": 0.2,
    }
    expect_cases(
        mygini,
        [
            Case((0.2,), 0.32, mistakes),
            Case((0,), 0),
            Case((1,), 0),
            Case((0.9,), 0.18),
            Case((0.6123,), 0.47477742),
        ],
    )
    return "It is 0 for a pure node of either class."


def check_mysplit(mysplit: StudentFunction) -> str:
    five, ten = [1, 2, 3, 4, 5], list(range(1, 11))
    mixed, labels = list("AABAB"), list("AAAABBBBAB")
    off_by_one = "`minsplit` off by one. A child of exactly that size is allowed."
    too_small = "A child is smaller than `minsplit`. Test both of them."
    any_names = "It must work whatever the two classes are called."
    cases = [
        Case(
            (five, 2.5, mixed),
            4 / 15,
            {
                _UNWEIGHTED: 2 / 9,
                _MISSING_2: 2 / 15,
                "the children's impurities were added, with no weights.": 4 / 9,
                "the weights are swapped.": 8 / 45,
                "the weighted sum was not divided by the number of cases.": 4 / 3,
                "a class name is built in. Count `cl[0]` instead.": 0,
                "this split is allowed. Look at your test of `minsplit`.": math.nan,
            },
            _MINSPLIT_1,
        ),
        Case(
            (five, 3, mixed),
            4 / 15,
            {"`<=` for `<`. A case on the threshold goes right.": 7 / 15},
            _MINSPLIT_1,
        ),
        Case((five, 2.5, mixed), 4 / 15, {off_by_one: math.nan}, {"minsplit": 2}),
        Case((five, 3.5, mixed), 7 / 15, {off_by_one: math.nan}, {"minsplit": 2}),
        Case((five, 2.5, mixed), math.nan, kwargs={"minsplit": 3}, hint=too_small),
        Case((five, 3.5, mixed), math.nan, kwargs={"minsplit": 3}, hint=too_small),
        Case(
            (five, 0, mixed),
            math.nan,
            kwargs=_MINSPLIT_1,
            hint="The left child is empty.",
        ),
        Case(
            ([5, 1, 4, 2, 3], 2.5, list("BAAAB")),
            4 / 15,
            kwargs=_MINSPLIT_1,
            hint="The rows can come in any order.",
        ),
        Case((five, 2.5, [7, 7, 3, 7, 3]), 4 / 15, kwargs=_MINSPLIT_1, hint=any_names),
        Case(
            (five, 2.5, list("AAAAA")), 0, kwargs=_MINSPLIT_1, hint="The node is pure."
        ),
        Case((ten, 5.5, labels), 0.32, hint="`minsplit` should default to 5."),
        Case((ten, 4.5, labels), math.nan, hint="`minsplit` should default to 5."),
        Case(
            (
                [-0.31, 2.75, -1.5, 0.4203, 0.4201, -0.3, 0.4203],
                0.4202,
                list("BBABAAA"),
            ),
            17 / 42,
            kwargs=_MINSPLIT_1,
            hint="Values can be negative, fractional or repeated.",
        ),
        Case(
            (np.arange(600), 299.5, (np.arange(600) < 200) | (np.arange(600) % 3 == 0)),
            (233 * 67 + 100 * 200) / 90_000,
        ),
    ]
    expect_cases(mysplit, cases)
    return "It weights the children by size, and rejects small ones."


def check_edge_split(
    lowest_with_minsplit_1: object, lowest_with_minsplit_5: object
) -> str:
    unsplit = {"that is the node's impurity before any split.": 0.095}
    expect(
        "lowest_with_minsplit_1",
        lowest_with_minsplit_1,
        0,
        unsplit,
        hint="What if the Chinstrap is cut off alone?",
        tolerance=1e-3,
    )
    expect(
        "lowest_with_minsplit_5",
        lowest_with_minsplit_5,
        0.08,
        {
            **unsplit,
            "that is the small child's Gini. Weight it by its size.": 0.32,
            _UNWEIGHTED: 0.16,
            _MISSING_2: 0.04,
            "`minsplit` off by one. A child of exactly 5 is allowed.": 1 / 12,
        },
        tolerance=1e-3,
    )
    return "Without `minsplit`, one unusual case can give an impurity of 0."


def check_best_split(best_split: StudentFunction) -> str:
    four, six = [1, 2, 3, 4], [1, 2, 3, 4, 5, 6]
    eight, ten = list(range(1, 9)), list(range(1, 11))
    distinct = "Use the midpoints of the sorted, distinct values."
    nothing = "No split is allowed here, so return None."
    cases = [
        Case(
            (four, list("AABB")),
            (2.5, 0),
            {
                "the pair is the wrong way round.": (0, 2.5),
                "the threshold is a value of x. Use the midpoint.": (3, 0),
                "that is the highest impurity.": (1.5, 1 / 3),
                "that is the threshold alone. Return its impurity too.": 2.5,
            },
            _MINSPLIT_1,
            "Do you pass `minsplit` on to `mysplit`?",
        ),
        Case(([1, 4, 2, 8], list("ABAB")), (3, 0), {_UNSORTED: (2.5, 0)}, _MINSPLIT_1),
        Case(([2, 3, 1, 2], list("BBAB")), (1.5, 0), kwargs=_MINSPLIT_1, hint=distinct),
        Case(
            (four, list("ABBA")),
            (1.5, 1 / 3),
            {"the last of the tied thresholds. Take the lowest.": (3.5, 1 / 3)},
            _MINSPLIT_1,
        ),
        Case(
            (six, list("ABBBBB")),
            (2.5, 1 / 6),
            {
                "`minsplit` was not passed on to `mysplit`.": (1.5, 0),
                "a nan was taken as the minimum. Use `np.nanmin`.": (1.5, math.nan),
            },
            {"minsplit": 2},
            "Some of the scores here are nan.",
        ),
        Case((four, list("AABB")), None, kwargs={"minsplit": 3}, hint=nothing),
        Case(([2, 2, 2], list("ABA")), None, kwargs=_MINSPLIT_1, hint=nothing),
        Case((ten, list("AAAABBBBBB")), (5.5, 0.16), hint="`minsplit` defaults to 5."),
    ]
    # Exact ties that rounding breaks, each for some ways of writing `mysplit`.
    near_tie = "Thresholds tie here. Take the lowest within 1e-12 of the minimum."
    cases += [
        Case(
            (eight, list("ABABABAB")), (1.5, 3 / 7), kwargs=_MINSPLIT_1, hint=near_tie
        ),
        Case(
            (eight, list("BABABABA")), (1.5, 3 / 7), kwargs=_MINSPLIT_1, hint=near_tie
        ),
        Case((ten, list("AABAABABAB")), (2.5, 0.4), kwargs=_MINSPLIT_1, hint=near_tie),
    ]
    cases += [
        Case(
            ([0.013, -0.002, 0.011, 0.0125, -0.002], list("BAABA")),
            (0.01175, 0),
            kwargs=_MINSPLIT_1,
            hint="Values can be negative, fractional or repeated.",
        ),
        Case(
            (list(range(1, 22)), list("AABAAAAABABBABAABAABB")),
            (19.5, 52 / 133),
            kwargs=_MINSPLIT_1,
            hint="Two thresholds are close here, but differ by more than 1e-12.",
        ),
    ]
    expect_cases(best_split, cases)
    return "It handles unsorted values, ties, and nodes with no allowed split."


def check_threshold_curves(bl_scores: Any, bm_scores: Any) -> str:
    # The number of rows; the first, lowest and mean (threshold, impurity).
    _expect_curve(
        "bl_scores",
        bl_scores,
        98,
        [(32.6, 0.426724), (_ROOT_CUT, 0.06571), (42.843367, 0.275711)],
    )
    _expect_curve(
        "bm_scores",
        bm_scores,
        53,
        [(2875, 0.425368), (3187.5, 0.40076), (3755.896226, 0.420631)],
    )
    return "Now plot them. Are they like your sketches?"


def _expect_curve(
    name: str, table: Any, row_count: int, summaries: list[tuple[float, float]]
) -> None:
    require(
        {"threshold", "impurity"} <= set(getattr(table, "columns", [])),
        f"`{name}` should be a DataFrame with the columns threshold and impurity.",
    )
    points = np.asarray(table[["threshold", "impurity"]], dtype=float)
    points = points[points[:, 0].argsort()]
    first, lowest, mean = summaries
    expect(
        f"The number of rows in `{name}`",
        len(points),
        row_count,
        {
            "repeated values were kept. Use the distinct ones.": 144,
            "those are the values themselves. Use their midpoints.": row_count + 1,
        },
        hint="Use the midpoints of this predictor's distinct values in `train`.",
    )
    hint = "Each threshold is halfway between two neighbouring sorted values."
    expect(f"The first threshold in `{name}`", points[0, 0], first[0], hint=hint)
    expect(f"The mean threshold in `{name}`", points[:, 0].mean(), mean[0], hint=hint)
    require(
        not np.isnan(points).any(),
        f"`{name}` has nan impurities. Pass `minsplit=1` to `mysplit`.",
    )
    for description, actual, expected in [
        ("first", points[0], first),
        ("lowest", points[points[:, 1].argmin()], lowest),
        ("mean", points.mean(axis=0), mean),
    ]:
        expect(
            f"The {description} (threshold, impurity) of `{name}`",
            actual,
            expected,
            hint="Call `mysplit` on the whole training column and its species.",
            tolerance=1e-4,
        )


def check_two_steps(
    root_cut: Any,
    mass_cut: Any,
    bill_cut: Any,
    root_segment: Any,
    mass_segment: Any,
    bill_segment: Any,
) -> str:
    whole = "the whole training set was searched. Search the right child alone."
    left = "that is for the left child. The right child has the longer bills."
    for name, cut, expected, mistakes in [
        (
            "root_cut",
            root_cut,
            _ROOT_CUT,
            {_UNSORTED: 44.25, _WRONG_PAIR_ITEM: 0.06571},
        ),
        (
            "mass_cut",
            mass_cut,
            _MASS_CUT,
            {_UNSORTED: 3912.5, whole: 3187.5, left: 3375},
        ),
        (
            "bill_cut",
            bill_cut,
            _BILL_CUT,
            {_UNSORTED: 46.2, whole: _ROOT_CUT, left: 40.8},
        ),
    ]:
        require(
            np.ndim(cut) == 0,
            f"`{name}` should be one number. Keep just the threshold from the pair "
            "that `best_split` returns.",
        )
        hint = "Check which predictor and which rows you gave to `best_split`."
        expect(name, cut, expected, mistakes, hint=hint, tolerance=1e-4)
    for name, segment, cut in [
        ("root_segment", root_segment, _ROOT_CUT),
        ("bill_segment", bill_segment, _BILL_CUT),
    ]:
        x, y, xend, yend = segment
        require(
            values_equal([x, xend], [cut, cut], 1e-4),
            f"`{name}` should be vertical, with `x` and `xend` both at its threshold. "
            "The order is (x, y, xend, yend).",
        )
        require(
            min(y, yend) <= 2850 and max(y, yend) >= 4775,
            f"`{name}` should run from BOTTOM to TOP: its node holds every body mass.",
        )
    x, y, xend, yend = mass_segment
    require(
        values_equal([y, yend], [_MASS_CUT, _MASS_CUT]),
        "`mass_segment` should be horizontal, with `y` and `yend` both at `mass_cut`.",
    )
    require(
        values_equal(min(x, xend), _ROOT_CUT, 1e-4) and max(x, xend) >= 58,
        "`mass_segment` should cross the right child only: from `root_cut` to RIGHT.",
    )
    return "Each second split stays inside its parent. Now draw both trees."


def check_confirm_tree(tree: Any, test_accuracy: Any) -> str:
    _require_two_splits("tree", tree)
    expect(
        "The pair of thresholds of `tree`",
        tree.tree_.threshold[[0, 2]],
        [_ROOT_CUT, _BILL_CUT],
        hint="Fit it to `X_train` and `y_train`, with the default criterion.",
        tolerance=1e-3,
    )
    expect(
        "test_accuracy",
        test_accuracy,
        69 / 74,
        {
            "scoring on training data. Use `X_test` and `y_test`.": 140 / 145,
            "that is the error rate.": 5 / 74,
            "that is a count. Accuracy is a proportion.": 69,
            "that is a percentage. Accuracy is a proportion.": 6900 / 74,
        },
        tolerance=3e-3,
    )
    return "Now print its rules, and compare them with your trees."


def check_standardised_tree(scaled_tree: Any, scaled_predictions: Any) -> str:
    # A pipeline of a scaler and a tree is right too.
    tree = scaled_tree[-1] if hasattr(scaled_tree, "steps") else scaled_tree
    _require_two_splits("scaled_tree", tree)
    expect(
        "The first threshold of `scaled_tree`",
        tree.tree_.threshold[0],
        0.24,
        {
            "it was fitted to the raw predictors. Transform them first.": _ROOT_CUT,
            "the scaler has seen the test set. Fit it to `X_train` alone.": 0.263,
        },
        tolerance=3e-3,
    )
    predictions = np.asarray(scaled_predictions)
    expect(
        "The number of `scaled_predictions`",
        len(predictions),
        74,
        {"those are for the training set. Predict the test set.": 145},
    )
    expect(
        "The number of penguins predicted to be Chinstraps",
        np.sum(predictions == "Chinstrap"),
        22,
        {
            "the test predictors were not standardised.": 74,
            "the test set had its own scaler. Use the training set's.": 23,
        },
    )
    require(
        np.flatnonzero(predictions == "Chinstrap").tolist() == _RIGHT_TEST_POSITIONS,
        "`scaled_predictions` should have the prediction for each row of `X_test`, "
        "in the same order.",
    )
    return "Now compare them with the predictions of `tree`."


def _require_two_splits(name: str, tree: Any) -> None:
    require(
        hasattr(tree, "tree_") and hasattr(tree, "classes_"),
        f"`{name}` should be a fitted DecisionTreeClassifier. Did you call `fit`?",
    )
    expect(
        f"The number of cases that `{name}` was fitted to",
        tree.tree_.n_node_samples[0],
        145,
        {"that is the test set.": 74, "the test set was included.": 219},
    )
    expect(
        f"The number of predictors that `{name}` was fitted to",
        tree.n_features_in_,
        2,
        hint="Use bill length and body mass, as in `X_train`.",
    )
    expect(
        f"The number of leaves in `{name}`",
        tree.get_n_leaves(),
        3,
        {
            "that is only one split.": 2,
            "that is three splits. A depth of 2 can split both children.": 4,
        },
        hint="Each split adds one leaf. Limit the number of leaves.",
    )
    expect(
        f"`min_samples_leaf` of `{name}`",
        tree.min_samples_leaf,
        5,
        hint="Your `minsplit` limits each child, not the parent.",
    )
