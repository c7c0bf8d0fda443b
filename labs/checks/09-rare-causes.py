"""Checks for the lab on rare causes."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from forestlab.checks.expect import (
    Case,
    StudentFunction,
    call,
    expect,
    expect_cases,
    require,
    values_equal,
)

# Accepts a table that was rounded to three decimals.
_ROUNDING_TOLERANCE = 6e-4


def check_divide_by_prior(divide_by_prior: StudentFunction) -> str:
    even, prior = np.array([[0.5, 0.5]]), np.array([0.8, 0.2])
    three_classes = np.array([[0.5, 0.5, 0], [0.5, 0.3, 0.2]])
    expect_cases(
        divide_by_prior,
        [
            Case(
                (even, prior, 1),
                [[0.2, 0.8]],
                {
                    "the rows are not rescaled to sum to 1.": [[0.625, 2.5]],
                    "you multiplied by the prior. Divide.": [[0.8, 0.2]],
                    "you rescaled the columns, not the rows.": [[1, 1]],
                },
            ),
            Case(
                (even, prior, 0.5),
                [[1 / 3, 2 / 3]],
                {"the prior is not raised to `power`.": [[0.2, 0.8]]},
            ),
            Case(
                (np.array([[0.9, 0.1]]), prior, 0),
                [[0.9, 0.1]],
                {"the power belongs on the prior alone.": [[0.5, 0.5]]},
            ),
            Case(
                (np.array([[0.5, 0.5], [0.8, 0.2]]), prior, 1),
                [[0.2, 0.8], [0.5, 0.5]],
                hint="Divide each row by its own sum, with `keepdims=True`.",
            ),
            Case(
                (three_classes, np.array([0.5, 0.3, 0.2]), 1),
                [[3 / 8, 5 / 8, 0], [1 / 3, 1 / 3, 1 / 3]],
            ),
            Case(
                (np.array([[1 / 126, 125 / 126]]), np.array([1, 625]) / 626, 0.75),
                [[0.5, 0.5]],
            ),
            Case((even, np.array([1, 16]) / 17, 1.25), [[32 / 33, 1 / 33]]),
        ],
    )
    divide_by_prior(even, prior, 1)
    require(
        values_equal(even, [[0.5, 0.5]]),
        "Your function changes `probabilities`. Use `/`, since `/=` works in place.",
    )
    return "Rare classes get more weight, and each row sums to 1."


def check_recall_trade(
    trade: Any,
    corrected: StudentFunction,
    plain: Any,
    prior: Any,
    compute_scores: StudentFunction,
) -> str:
    require(
        not (hasattr(trade, "columns") and "mean_recall" in list(trade.index)),
        "`trade` has a column for each power. It needs a row for each: use `.T`.",
    )
    require(
        {"mean_recall", "accuracy"} <= set(getattr(trade, "columns", [])),
        "`trade` should be a DataFrame with the columns `mean_recall` and `accuracy`.",
    )
    trade = (trade.set_index("power") if "power" in trade else trade).sort_index()
    expect(
        "The index of `trade`",
        trade.index,
        np.arange(13) / 10,
        hint="Pass `index=POWERS` to `pd.DataFrame`.",
    )
    uncorrected = compute_scores(plain)[["mean_recall", "accuracy"]]
    for power, row in trade.iterrows():
        table = call(corrected, power)
        # Multiplying by the prior again must give rows proportional to `plain`.
        restored = np.asarray(table, dtype=float) * np.asarray(prior) ** power
        require(
            np.allclose(restored, np.asarray(plain) * restored.sum(axis=1)[:, None]),
            f"`corrected({power:g})` is not `plain` corrected with `prior` and that "
            "power.",
        )
        expected = compute_scores(table)[["mean_recall", "accuracy"]]
        expect(
            f"The row of `trade` for a power of {power:g}",
            row[["mean_recall", "accuracy"]],
            expected,
            {
                "the two columns are swapped.": expected.iloc[::-1],
                "these are the scores with no correction.": uncorrected,
            },
            hint="Compute the scores once, on all the fires of `corrected(power)`.",
            tolerance=_ROUNDING_TOLERANCE,
        )
    return "Each row has the scores for its power. Now plot them."


def check_rebalanced_forests(rebalanced: Any, plain: Any, y: Any) -> str:
    # The mean probability of lightning identifies the settings, whatever the seed.
    lightning_shares = {"weighted": 0.73, "oversampled": 0.62, "undersampled": 0.48}
    require(
        set(rebalanced) == set(lightning_shares),
        '`rebalanced` needs the keys "weighted", "oversampled" and "undersampled".',
    )
    for name, expected in lightning_shares.items():
        what, table = f'`rebalanced["{name}"]`', rebalanced[name]
        _require_held_out_table(what, table, plain, y)
        require(
            not np.allclose(table, plain),
            f"{what} is the plain forest. Set `class_weight`.",
        )
        expect(
            f"The mean probability of lightning in {what}",
            table["lightning"].mean(),
            expected,
            {f"these are the {k} settings.": v for k, v in lightning_shares.items()},
            hint="Compare your settings with those in the task.",
            tolerance=0.03,
        )
    return "Each table fits its settings. Now compare them with `report`."


class _FixedModel:
    """A classifier whose probability of the first class is the first column of X."""

    def __repr__(self) -> str:
        return "model"

    def __sklearn_clone__(self) -> "_FixedModel":
        return _FixedModel()

    def fit(self, X: NDArray[np.float64], y: NDArray[np.str_]) -> Self:
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X: NDArray[np.float64]) -> NDArray[np.float64]:
        require(hasattr(self, "classes_"), "Predict with the copy that you fitted.")
        return np.column_stack([X[:, 0], 1 - X[:, 0]])

    def predict(self, X: NDArray[np.float64]) -> NDArray[np.str_]:
        return np.where(self.predict_proba(X)[:, 0] >= 0.5, *self.classes_)


def check_prior_corrected(PriorCorrected: StudentFunction) -> str:
    X, y = np.full((5, 1), 0.5), np.array(["usual"] * 4 + ["rare"])
    inner_model = _FixedModel()
    model = PriorCorrected(inner_model, 0.5)
    try:
        fitted = model.fit(X, y)
    except AttributeError as error:
        require(
            "numpy.ndarray" not in str(error),
            f"{error}. `fit` can be given arrays, as it is here. Count the classes "
            "with `np.unique`, or make a Series of `y` first.",
        )
        raise
    require(fitted is model, "`fit` should return `self`.")
    require(
        not hasattr(inner_model, "classes_"),
        "`fit` changed the model that was passed in. Fit `clone(self.model)`.",
    )
    X_test = np.array([[0.4], [0.2], [1 / 7]])
    setting = (
        "With a power of 0.5, one 'rare' label to four 'usual', and a model that "
        "gives 'rare' the probabilities 0.4, 0.2 and 1/7,"
    )
    expect(
        f"{setting} predict_proba",
        model.predict_proba(X_test),
        _add_complement([4 / 7, 1 / 3, 1 / 4]),
        {
            "the probabilities are not corrected.": _add_complement(X_test[:, 0]),
            "`self.power` is not used.": _add_complement([8 / 11, 0.5, 0.4]),
            "the prior is not in sorted order.": _add_complement(
                [1 / 4, 1 / 9, 1 / 13]
            ),
        },
        reveal=True,
    )
    expect(
        f"{setting} predict",
        model.predict(X_test),
        ["rare", "usual", "usual"],
        {
            "those are column numbers, not labels.": [0, 1, 1],
            "`predict` skips the correction.": ["usual"] * 3,
        },
        reveal=True,
    )
    model = PriorCorrected(_FixedModel(), 1).fit(X[:3], np.array(["b", "a", "a"]))
    expect(
        "With a power of 1, the labels ['b', 'a', 'a'], and a model that gives 'a' "
        "the probability 0.5, predict_proba",
        model.predict_proba(X[:1]),
        [[1 / 3, 2 / 3]],
        hint="Use `self.power`, and the prior of the labels given to `fit`.",
        reveal=True,
    )
    return "It learns its own prior, and predicts labels."


def check_cost_threshold(
    compute_threshold: StudentFunction, compute_cost: StudentFunction
) -> str:
    expect_cases(
        compute_threshold,
        [
            Case(
                (3,),
                0.25,
                {
                    "a costly miss should lower the threshold.": 0.75,
                    "a visit is a false alarm only with probability 1 - p.": 1 / 3,
                },
            ),
            Case((1,), 0.5),
            Case((0.5,), 2 / 3),
            Case((249,), 0.004),
        ],
    )
    probability = np.array([0.9, 0.1, 0.6, 0.3, 0.7, 0.2, 0.05])
    is_positive = np.array([True, True, False, False, False, False, False])
    expect_cases(
        compute_cost,
        [
            Case(
                (probability, is_positive, 0.5, 10),
                12,
                {
                    "the two costs are swapped.": 21,
                    "`miss_cost` is not used.": 3,
                    "that is the mean cost, not the total.": 12 / 7,
                    "a visit that is right costs nothing.": 13,
                },
            ),
            Case(
                (probability, is_positive, 0.3, 10),
                13,
                hint="Visit each case at or above `threshold`.",
            ),
            Case((probability, is_positive, 0.95, 2.125), 4.25),
            Case((np.array([0.1664, 0.1668]), np.array([True, False]), 1 / 6, 5), 6),
        ],
    )
    return "Both functions pass. Now compare your threshold with 0.5."


def check_reliability_table(
    plain_bins: Any,
    corrected_bins: Any,
    plain: Any,
    corrected: StudentFunction,
    by_people: Any,
) -> str:
    require(
        not values_equal(corrected_bins, np.asarray(plain_bins).tolist()),
        "`corrected_bins` equals `plain_bins`. Make it from `corrected(1)`.",
    )
    for name, table, probabilities in [
        ("plain_bins", plain_bins, plain),
        ("corrected_bins", corrected_bins, corrected(1)),
    ]:
        require(
            {"predicted", "observed"} <= set(getattr(table, "columns", [])),
            f"`{name}` should be a DataFrame with the columns `predicted` and "
            "`observed`.",
        )
        table = table.dropna().sort_values("predicted")
        probability = 1 - np.asarray(probabilities["lightning"])
        bin_counts = np.bincount(np.searchsorted([0.2, 0.4, 0.6, 0.8], probability))
        bin_counts = bin_counts[bin_counts > 0]
        require(
            len(table) == len(bin_counts),
            f"`{name}` should have a row for each bin that holds a fire.",
        )
        # Bin means, weighted by bin counts, must average to the mean of all cases.
        for column, values, hint in [
            ("predicted", probability, "the probability that people started the fire"),
            ("observed", by_people, "`by_people`"),
        ]:
            require(
                abs(np.average(table[column], weights=bin_counts) - values.mean())
                < 0.005,
                f"`{column}` in `{name}` is not each bin's mean of {hint}.",
            )
    return "Both tables agree with the totals. Now plot them against the diagonal."


def check_choose_power(choose_power: StudentFunction) -> str:
    rare = np.array([0.1, 0.1, 0.1, 0.1, 0.3, 0.3, 0.4, 0.3])
    cases = np.column_stack([1 - rare, rare]), np.array([0, 0, 0, 0, 0, 0, 1, 1])
    powers = np.array([0, 0.5, 1])
    # Here mean recall and mean precision choose different powers.
    rare = np.array([0.3, 0.1, 0.45, 0.3, 0.3, 0.1, 0.3, 0.3])
    shuffled_cases = _add_complement(rare), np.array([1, 1, 0, 0, 1, 1, 0, 1])
    three_classes = (
        np.array([[0.55, 0.4, 0.05], [0.55, 0.3, 0.15], [0.6, 0.1, 0.3], [1, 0, 0]]),
        np.array([1, 0, 2, 0]),
    )
    expect_cases(
        choose_power,
        [
            Case(
                (*cases, powers, 0),
                1,
                {
                    "you maximised accuracy, not mean recall.": 0.5,
                    "that is the index of the power, not the power.": 2,
                },
            ),
            Case((*cases, powers, 0.8), 0.5, {"the floor is ignored.": 1}),
            Case(
                (*cases, powers, 0.875),
                0.5,
                {"an accuracy equal to the floor is allowed.": 0},
            ),
            Case(
                (*cases, np.array([0, 0.5, 0.6]), 0.8),
                0.5,
                {"on a tie, keep the first power.": 0.6},
            ),
            Case(
                (*cases, np.array([0, 1, 3]), 0),
                1,
                {"the largest power allowed need not have the best mean recall.": 3},
            ),
            Case(
                (*cases, np.array([0.125, 0.5]), 0.876),
                0.125,
                hint="When no power reaches the floor, return the first.",
            ),
            Case((*shuffled_cases, np.array([0, 1.25, 2.125]), 0.5), 2.125),
            Case((*three_classes, np.array([0, 0.625, 1.25]), 0.7), 1.25),
        ],
    )
    return "It maximises mean recall, subject to the floor."


def check_rare_cause_model(predict_tuned: StudentFunction) -> str:
    # Each case lists the probabilities of class 1 for its common and rare rows.
    for common, rare, test_probability, expected, mistakes in [
        (
            [0.14] * 10 + [0.01] * 26,
            [0.27, 0.27, 0.13, 0.13],
            [0.25, 0.1],
            [0.5, 0.25],
            {"the accuracy floor is ignored.": [0.706592, 0.445289]},
        ),
        ([0.01] * 32, [0.213] * 8, [0.2, 1 / 9], [0.5, 1 / 3], {}),
    ]:
        order = np.random.default_rng(0).permutation(40)
        codes = np.repeat([0, 1], [len(common), len(rare)])[order]
        groups = (np.arange(40) % 8)[order]
        X_train = np.column_stack([np.arange(40), np.array(common + rare)[order]])
        X_test = np.column_stack([[40, 41], test_probability])
        predictions: list[tuple[set[int], set[int]]] = []
        model = _make_recording_model(predictions.append)
        result = predict_tuned(model, X_train, codes, groups, X_test)
        _require_nested_predictions(predictions, groups)
        expect(
            "On a small example, the result of `predict_tuned`",
            result,
            _add_complement(expected)[:, ::-1],
            {
                mistake: _add_complement(values)[:, ::-1]
                for mistake, values in (
                    mistakes | {"the result is not corrected.": test_probability}
                ).items()
            },
            hint="Choose the power from the inner probabilities, with `POWERS` and "
            "`ACCURACY_FLOOR`. Correct with the shares of the training classes.",
            tolerance=1e-5,
        )
    return "The power comes from held-out groups of the training cases alone."


def _make_recording_model(
    record: Callable[[tuple[set[int], set[int]]], None],
) -> object:
    """Make a classifier that records its training ids and its predicted ids.

    Column 0 of X is the row id, and column 1 is the probability of class 1.
    """
    from sklearn.base import BaseEstimator, ClassifierMixin

    class RecordingModel(ClassifierMixin, BaseEstimator):
        def fit(self, X: NDArray[np.float64], y: NDArray[np.int64]) -> Self:
            self.classes_ = np.unique(y)
            self.training_ids_ = set(np.asarray(X)[:, 0].astype(int))
            return self

        def predict_proba(self, X: NDArray[np.float64]) -> NDArray[np.float64]:
            require(hasattr(self, "classes_"), "Predict with the copy that you fitted.")
            row_ids, probability = np.asarray(X).T
            record((self.training_ids_, set(row_ids.astype(int))))
            return np.column_stack([1 - probability, probability])

        def predict(self, X: NDArray[np.float64]) -> None:
            require(False, "Predict probabilities, not classes: use `predict_proba`.")

    return RecordingModel()


def _require_nested_predictions(
    predictions: list[tuple[set[int], set[int]]], groups: NDArray[np.int64]
) -> None:
    """Verify the (training ids, predicted ids) of each call of `predict_proba`."""
    all_training_ids = set(range(len(groups)))
    inner = [pair for pair in predictions if pair[1] <= all_training_ids]
    outer = [pair for pair in predictions if pair not in inner]
    for training_ids, predicted_ids in inner:
        require(
            not training_ids & predicted_ids,
            "A model predicts the cases that it was fitted to. Use held-out "
            "probabilities to choose the power, and `X_test` for the result.",
        )
        require(
            not set(groups[list(training_ids)]) & set(groups[list(predicted_ids)]),
            "A group is on both sides of an inner fold. Use `GroupKFold` and `groups`.",
        )
    require(
        len(inner) == 3
        and set().union(*(predicted for _, predicted in inner)) == all_training_ids,
        "Predict every training case, from three inner folds.",
    )
    require(
        outer and all(training_ids == all_training_ids for training_ids, _ in outer),
        "Predict `X_test` with a model fitted to all the training cases.",
    )


def check_compare_rare_models(
    results: Any,
    predict_tuned: StudentFunction,
    make_models: StudentFunction,
    schemes: Any,
    plain: Any,
    X: Any,
    y: Any,
) -> str:
    keys = [(scheme, "booster") for scheme in schemes]
    keys += [("weeks", "logistic"), ("weeks", "blend")]
    for index, key in enumerate(keys):
        what = f"`results[{key}]`"
        require(key in results, f"{what} is missing.")
        _require_held_out_table(what, results[key], plain, y)
        for other_key in keys[:index]:
            require(
                not np.allclose(results[key], results[other_key]),
                f"{what} equals `results[{other_key}]`. Use the loop's `name` and "
                "`scheme`.",
            )
    # One fold of the fastest model shows which function and folds made the tables.
    values, codes = X.to_numpy(), plain.columns.get_indexer(y)
    splitter, groups = schemes["weeks"]
    train, test = next(splitter.split(values, codes, groups))
    model = make_models()["logistic"]
    first_fold = predict_tuned(
        model, values[train], codes[train], groups[train], values[test]
    )
    require(
        np.allclose(results["weeks", "logistic"].iloc[test], first_fold, atol=1e-4),
        "`predict_tuned` does not give the probabilities that `results` has for the "
        "first fold of weeks. Pass it to `predict_by_fold`, and run the loop again.",
    )
    return "Each model and scheme has its own table. Now compare them."


def _require_held_out_table(what: str, table: Any, plain: Any, y: Any) -> None:
    require(
        getattr(table, "shape", None) == plain.shape and hasattr(table, "idxmax"),
        f"{what} should be a table of held-out probabilities, like `plain`.",
    )
    causes = np.asarray(y.loc[table.index.get_level_values(-1)])
    require(
        np.mean(causes == np.asarray(table.idxmax(axis=1))) < 0.95,
        f"{what} is too accurate for held-out fires. Was the model fitted to them?",
    )


def check_corrected_interval(corrected_interval: StudentFunction) -> str:
    first, second = np.array([3.0, 5.0, 10.0]), np.array([1.0, 1.0, 4.0])
    mistakes = {
        "that is the usual interval, with no term for the overlap.": (2.8453, 5.1547),
        "that is `second` minus `first`.": (-5.5275, -2.4725),
        "the ends are swapped. Return (low, high).": (5.5275, 2.4725),
        "the variance divides by J. Pass `ddof=1`.": (2.7528, 5.2472),
        "r is test cases over training cases, not over all cases.": (2.5395, 5.4605),
        "the square root is missing.": (1.6667, 6.3333),
    }
    expect_cases(
        corrected_interval,
        [
            Case(
                (first, second, 5, 1),
                (2.4725, 5.5275),
                mistakes,
                hint="Take the variance of the differences, to keep the pairing.",
            ),
            Case(
                (first, second, 5, 2),
                (0.9449, 7.0551),
                {"`t` is not used.": (2.4725, 5.5275)},
            ),
            Case(
                (np.array([1.0, 1, 1, 5]), np.zeros(4), 2, 1),
                (-0.2361, 4.2361),
                {"r is fixed at 1/4. Compute it from `n_splits`.": (0.5858, 3.4142)},
            ),
            Case(
                (np.array([0.712, 0.604]), np.array([0.655, 0.791]), 4, 2.262),
                (-0.42127, 0.29127),
            ),
        ],
        tolerance=2e-4,
    )
    return "It pairs the folds, and widens the interval for their overlap."


def _add_complement(probability: Any) -> NDArray[np.float64]:
    """Make two-class probabilities from those of the first class."""
    return np.column_stack([probability, 1 - np.asarray(probability)])
