"""Checks for building a forest and a booster."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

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


def check_grow_forest(grow_forest: StudentFunction) -> str:
    # Every case is its own class, so a full tree predicts only its own sample rightly.
    case_count, tree_count = 20, 12
    X = np.random.default_rng(0).normal(scale=0.01, size=(case_count, 4))
    y = np.arange(case_count)
    trees, samples = call(grow_forest, X, y, tree_count, 1, 0)
    require(
        len(trees) == len(samples) == tree_count,
        "Return `n_trees` trees, and one sample for each.",
    )
    require(
        all(np.shape(rows) == (case_count,) for rows in samples),
        "A bootstrap sample has as many draws as there are cases.",
    )
    require(
        all(len(set(rows)) < case_count for rows in samples),
        "A sample has no repeated rows. Draw with replacement.",
    )
    require(
        len({tuple(rows) for rows in samples}) == tree_count,
        "Trees share a sample. Draw a new one from `rng` for each.",
    )
    require(
        values_equal(np.unique(samples), y),
        "The samples should draw from every row index, from 0 to n - 1.",
    )
    for tree, rows in zip(trees, samples, strict=True):
        require(hasattr(tree, "classes_"), "Each tree should be a fitted classifier.")
        require(
            tree.n_features_in_ == X.shape[1],
            "Give each tree every column. It draws the predictors at each split.",
        )
        require(tree.max_features_ == 1, "Pass `m` to each tree as `max_features`.")
        require(
            tree.max_depth is None and tree.max_leaf_nodes is None,
            "Grow each tree with no limit on its size.",
        )
        fitted_rows = set(y[tree.predict(X) == y])
        require(
            fitted_rows <= set(rows),
            "A tree was fitted to cases outside its sample. Use X[rows] and y[rows].",
        )
        require(
            fitted_rows == set(rows),
            "A tree misclassifies cases of its sample. Grow it in full on those rows.",
        )
    require(
        len({tree.tree_.feature[0] for tree in trees}) > 1,
        "With m = 1, every root has the same predictor. Give each tree its own seed.",
    )

    def list_thresholds(forest: Sequence[Any]) -> list[list[float]]:
        return [tree.tree_.threshold.tolist() for tree in forest]

    repeated, reseeded, default = (
        call(grow_forest, X, y, tree_count, 1, *seed)[0] for seed in ([0], [1], [])
    )
    require(
        list_thresholds(repeated) == list_thresholds(trees),
        "The same seed gave another forest. Use `rng` for the rows and `random_state`.",
    )
    require(
        list_thresholds(reseeded) != list_thresholds(trees),
        "Another seed gave the same forest.",
    )
    require(
        list_thresholds(default) == list_thresholds(trees),
        "`seed` should be 0 unless it is given.",
    )
    trees, samples = call(grow_forest, X[:7], y[:7], 1, 3, 0)
    require(trees[0].max_features_ == 3, "Pass `m` to each tree as `max_features`.")
    require(len(samples[0]) == 7, "A sample has as many draws as there are cases.")
    return "Each tree has its own sample and its own draws of predictors."


@dataclass
class _StubTree:
    """A tree with fixed predictions, for cases whose predictor is 0.5 minus the row."""

    labels: str

    def predict(self, X: Any) -> NDArray[np.str_]:
        rows: NDArray[np.int_] = (0.5 - np.asarray(X)[:, 0]).astype(int)
        return np.array([self.labels[row] for row in rows], dtype=str)

    def __repr__(self) -> str:
        return f"<tree predicting {', '.join(self.labels)}>"


def check_count_oob_votes(count_oob_votes: StudentFunction) -> str:
    def make_args(
        labels: list[str], samples: list[list[int]], classes: str
    ) -> tuple[object, ...]:
        X = 0.5 - np.arange(len(labels[0]))[:, None]
        trees = list(map(_StubTree, labels))
        return trees, list(map(np.array, samples)), X, np.array(list(classes))

    cases = [
        Case(
            make_args(["ab"], [[0, 0]], "ab"),
            [[0, 0], [0, 1]],
            {
                "only the cases in the bag get votes.": [[1, 0], [0, 0]],
                "every case gets a vote, in the bag or not.": [[1, 0], [0, 1]],
                "a vote goes to every class.": [[0, 0], [1, 1]],
                "one condition is enough for a vote. Both must hold.": [[1, 0], [1, 1]],
            },
            hint="`in_bag` and the added votes each need one entry for each case.",
        ),
        Case(
            make_args(["ab", "ab"], [[0, 0], [0, 0]], "ab"),
            [[0, 0], [0, 2]],
            {"the votes are not added up over the trees.": [[0, 0], [0, 1]]},
        ),
        Case(
            make_args(["abc", "cca", "cab"], [[1, 1, 1], [2, 1, 2], [2, 2, 2]], "abc"),
            [[1, 0, 2], [1, 0, 0], [0, 0, 1]],
            hint="Each tree has its own out-of-bag cases.",
        ),
        Case(
            make_args(["bbaab", "abaaa"], [[4, 1, 4, 1, 1], [3, 2, 2, 3, 1]], "cba"),
            [[0, 1, 1], [0, 0, 0], [0, 0, 1], [0, 0, 1], [0, 0, 1]],
            hint="The columns follow the order of `classes`.",
        ),
    ]
    expect_cases(count_oob_votes, cases)
    return "Only the trees whose samples omit a case vote on it."


def check_tree_correlation(tree_correlation: StudentFunction) -> str:
    # Three uncorrelated patterns over four training sets, each with variance 1.
    a, b, c = np.array([[1.0, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])

    def make_args(*cases: list[NDArray[np.float64]]) -> tuple[object]:
        return (np.transpose(cases),)

    hint = "Take both variances over axis 0, with the same `ddof`."
    cases = [
        Case(make_args([a, a]), 1, hint=f"These two trees are the same. {hint}"),
        Case(
            make_args([a, b]),
            0,
            {
                "that is V / σ², which only approaches ρ as trees are added.": 0.5,
                "those are standard deviations, not variances.": 2**0.5 - 1,
            },
            hint=f"These two trees are uncorrelated. {hint}",
        ),
        Case(make_args([a + b, a + c, b + c]), 0.5, hint=hint),
        Case(
            make_args([a, b], [a + 10, a + 10]),
            0.5,
            hint="Take each case's variance over the training sets, then average.",
        ),
        Case(
            make_args(
                [0.013 * a, -0.013 * a, 0.013 * b],
                [0.026 * a - 3, 0.013 * a - 3, 0.013 * c - 3],
                [0.013 * a, 0.013 * b, 0.013 * c],
            ),
            1 / 12,
            hint="Average the variances over the cases before you divide.",
        ),
    ]
    expect_cases(tree_correlation, cases)
    return "It recovers the known correlations of the test trees."


@dataclass
class _BoostRun:
    """One call of a booster, on the predictor x = -0.002, -0.001, 0, ..."""

    boost: StudentFunction
    y: list[float]
    round_count: int
    eta: float
    max_depth: int

    def __post_init__(self) -> None:
        self.X = (np.arange(len(self.y))[:, None] - 2) / 1000
        settings = self.round_count, self.eta, self.max_depth
        self.start, self.trees = call(self.boost, self.X, np.array(self.y), *settings)
        require(len(self.trees) == self.round_count, "Return one tree for each round.")
        self.description = (
            f"for y = {format_value(self.y)} in the order of x, "
            f"eta={self.eta} and max_depth={self.max_depth}"
        )

    def expect_start(
        self, expected: float, mistakes: Mapping[str, object], hint: str
    ) -> None:
        what = f"The start, {self.description}"
        expect(what, self.start, expected, mistakes, hint=hint, reveal=True)

    def expect_tree(
        self,
        number: int,
        expected: object,
        mistakes: Mapping[str, object] | None = None,
        hint: str = "",
    ) -> None:
        what = f"The predictions of tree {number}, {self.description}"
        actual = self.trees[number - 1].predict(self.X)
        expect(what, actual, expected, mistakes, hint=hint, reveal=True)


_SETTINGS_HINT = "Use the `eta` and `max_depth` that are passed in."
_ACCUMULATE_HINT = "Each update adds to all the earlier ones."


def check_boost_squared(boost_squared: StudentFunction) -> str:
    run = _BoostRun(boost_squared, [0, 0, 12], 3, 0.25, 1)
    start_hint = "Start from the mean of y."
    run.expect_start(4, {}, start_hint)
    mistakes: dict[str, object] = {
        "the tree is fitted to y, not to the residuals.": [0, 0, 12],
        "the residuals have the wrong sign.": [4, 4, -8],
        "the tree's target is multiplied by eta.": [-1, -1, 2],
    }
    run.expect_tree(1, [-4, -4, 8], mistakes)
    mistakes = {
        "the update omits the learning rate.": [0, 0, 0],
        "the residuals are never updated.": [-4, -4, 8],
        "the update is subtracted. Add it.": [-5, -5, 10],
    }
    run.expect_tree(2, [-3, -3, 6], mistakes)
    run.expect_tree(3, [-2.25, -2.25, 4.5], hint=_ACCUMULATE_HINT)

    run = _BoostRun(boost_squared, [0, 2, 7], 2, 0.5, 1)
    run.expect_tree(1, [-2, -2, 4], hint=_SETTINGS_HINT)
    mistakes = {
        "the update adds the residuals, not the tree's predictions.": [-1, -1, 2]
    }
    run.expect_tree(2, [-2, 1, 1], mistakes, _SETTINGS_HINT)

    run = _BoostRun(boost_squared, [-0.3123, -0.1123, 0.3877], 2, 0.123, 2)
    run.expect_start(-0.0123, {}, start_hint)
    run.expect_tree(2, [-0.2631, -0.0877, 0.3508], hint=_SETTINGS_HINT)
    return "Each tree fits the residuals that the earlier trees left."


def check_boost_log_loss(boost_log_loss: StudentFunction) -> str:
    run = _BoostRun(boost_log_loss, [0, 1, 1, 1], 3, 0.5, 1)
    mistakes: dict[str, object] = {
        "that is the probability. Start from its log-odds.": 0.75,
        "those are the odds. Take their log.": 3,
        "that is the log-odds of class 0.": -np.log(3),
        "that is the log of the probability, not of the odds.": np.log(0.75),
    }
    start_hint = "Start from the log-odds of the share of ones."
    run.expect_start(np.log(3), mistakes, start_hint)
    first = np.array([-0.75, 0.25, 0.25, 0.25])
    mistakes = {
        "that is the gradient. Fit its negative.": -first,
        "it subtracts the log-odds. Turn that into a probability.": np.subtract(
            run.y, np.log(3)
        ),
        "the tree is fitted to y itself.": run.y,
    }
    run.expect_tree(1, first, mistakes)
    mistakes = {
        "the update omits the learning rate.": [-0.586281, *[0.2060973] * 3],
        "the probabilities are never updated.": first,
    }
    hint = "Add eta times the tree's prediction to the log-odds."
    run.expect_tree(2, [-0.673402, *[0.2273014] * 3], mistakes, hint)
    run.expect_tree(3, [-0.5955389, *[0.2079605] * 3], hint=_ACCUMULATE_HINT)

    run = _BoostRun(boost_log_loss, [0, 1, 1, 0], 2, 1, 2)
    run.expect_tree(2, np.array([-1, 1, 1, -1]) * 0.3775407, hint=_SETTINGS_HINT)

    run = _BoostRun(boost_log_loss, [1, 1, 0, 0, 1, 0, 0], 2, 0.123, 1)
    run.expect_start(np.log(0.75), {}, start_hint)
    run.expect_tree(2, [0.554136] * 2 + [-0.2217005] * 5, hint=hint)
    return "Each tree fits the negative gradient of the log loss."


def _make_arrays(*columns: Sequence[float]) -> tuple[NDArray[Any], ...]:
    return tuple(map(np.array, columns))


_FRACTIONAL_G, _FRACTIONAL_H = [0.313, -0.871, -0.064], [0.215, 0.112, 0.061]


def check_leaf_weight(leaf_weight: StudentFunction) -> str:
    cases = [
        Case(
            (*_make_arrays([7.0], [2.0]), 0),
            -3.5,
            {
                "the minus sign is missing. Step against the gradient.": 3.5,
                "that is twice the weight. The half cancels in the derivative.": -7,
                "that is half the weight. The half cancels in the derivative.": -1.75,
                "that is an array. Sum g and h, to give one weight.": [-3.5],
            },
        ),
        Case((*_make_arrays([6.0], [2.0]), 1), -2, {"`lam` is omitted.": -3}),
        Case(
            (*_make_arrays([-2.0, -4], [1.0, 3]), 2),
            1,
            {
                "`lam` counts once for each case. Add it once, to the sum of h.": 0.75,
                "it divides case by case. Sum g and h first.": 2 / 3 + 4 / 5,
            },
        ),
        Case((*_make_arrays(_FRACTIONAL_G, _FRACTIONAL_H), 0.125), 622 / 513),
        Case((*_make_arrays([0.003], [0.01]), 70), -3 / 70010),
    ]
    expect_cases(leaf_weight, cases)
    return "That is the lowest point of the parabola."


def check_xgboost_gain(loss_drop: StudentFunction, split_gain: StudentFunction) -> str:
    drop_cases = [
        Case(
            (*_make_arrays([6.0], [2.0]), 0),
            9,
            {
                "the half is missing.": 18,
                "that is Δ. The drop is its negative.": -9,
                "the sum of g is not squared.": 1.5,
                "that is an array. Sum g and h, to give one number.": [9],
            },
        ),
        Case((*_make_arrays([6.0], [2.0]), 1), 6, {"`lam` is omitted.": 9}),
        Case(
            (*_make_arrays([-2.0, -4], [1.0, 3]), 2),
            3,
            {
                "it squares before adding. Sum g, then square.": 5 / 3,
                "`lam` is added for each case, not once.": 2.25,
            },
        ),
        Case((*_make_arrays(_FRACTIONAL_G, _FRACTIONAL_H), 0.125), 0.3770799),
    ]
    expect_cases(loss_drop, drop_cases)
    gain_cases = [
        Case(
            (*_make_arrays([6.0, -2], [1.0, 1], [True, False]), 0),
            16,
            {
                "the drop with one leaf is not subtracted.": 20,
                "the subtraction is reversed.": -16,
                "the two sides are averaged. Add them.": 6,
                "both sides use the left cases.": 32,
            },
        ),
        Case(
            (*_make_arrays([6.0, 6], [1.0, 1], [False, True]), 1),
            -6,
            hint="Pass `lam` to all three drops, and return the gain with its sign.",
        ),
        Case(
            (*_make_arrays(_FRACTIONAL_G, _FRACTIONAL_H, [True, False, True]), 0.125),
            1.3007365,
        ),
    ]
    expect_cases(split_gain, gain_cases)
    return "The gain is the drop with two leaves, minus the drop with one."


def check_xgboost_first_tree(
    gradients: Any,
    hessians: Any,
    leaf_values: Any,
    root_gain: Any,
    is_male: Any,
    first_tree: Any,
) -> str:
    for name, values in ("gradients", gradients), ("hessians", hessians):
        require(
            np.shape(values) == np.shape(is_male),
            f"`{name}` should have one value for each penguin in `is_male`.",
        )
    hint = "Before the first tree, every penguin has p = 0.5."
    for sex, label, expected in ("male", 1, -0.5), ("female", 0, 0.5):
        actual = np.unique(np.asarray(gradients)[is_male == label])
        mistakes = {"that is the residual, which is -g.": [-expected]}
        expect(f"The gradient of a {sex}", actual, [expected], mistakes, hint=hint)
    mistakes = {"that is h for squared error.": [1]}
    expect("The hessian", np.unique(hessians), [0.25], mistakes, hint=hint)

    leaves = first_tree[first_tree["Feature"] == "Leaf"]
    require(
        hasattr(leaf_values, "keys")
        and values_equal(sorted(leaf_values.keys()), sorted(leaves.index)),
        f"`leaf_values` should be a dictionary with the keys {leaves.index.tolist()}.",
    )
    for leaf, value, cover in leaves[["Gain", "Cover"]].itertuples():
        wrong_values = {
            "that is the leaf weight, without the learning rate.": value / 0.3,
            "that uses λ = 0.": value * (cover + 1) / cover,
        }
        what = f"leaf_values[{leaf}]"
        expect(what, leaf_values[leaf], value, wrong_values, tolerance=1e-4)
    gain = first_tree["Gain"][0]
    wrong_values = {"that is xgboost's number. Use your own `split_gain`.": gain}
    hint = "Use every penguin, `root_left` and xgboost's λ, with no learning rate."
    expect("root_gain", root_gain, gain / 2, wrong_values, hint=hint, tolerance=1e-4)
    return "Your leaf values equal xgboost's. Now compare the two gains."
