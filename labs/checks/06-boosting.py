"""Checks for the boosting lab."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Self

import numpy as np

from forestlab.checks.expect import (
    Case,
    call,
    expect,
    expect_cases,
    format_value,
    require,
    values_equal,
)

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike
    from sklearn.model_selection import RepeatedStratifiedKFold
    from xgboost import XGBClassifier

type Metric = Callable[[pd.Series, pd.Series], float]
type Mistakes = Mapping[str, object]

_DEFAULT_TREE_SETTINGS = {
    "learning_rate": 0.3,
    "max_depth": 6,
    "min_child_weight": 1,
    "gamma": 0,
    "reg_alpha": 0,
    "reg_lambda": 1,
    "subsample": 1,
    "colsample_bytree": 1,
}
# These boosters are above this accuracy on the fires that they were fitted to, and
# below it on any others.
_FITTED_ACCURACY = 0.955


def check_boost_one_round(boost_round: Callable[..., ArrayLike]) -> str:
    def make_case(
        y: ArrayLike,
        predicted: ArrayLike,
        left: ArrayLike,
        learning_rate: float,
        expected: ArrayLike,
        mistakes: Mistakes | None = None,
    ) -> Case:
        arrays = np.array(y, float), np.array(predicted, float), np.array(left, bool)
        return Case((*arrays, learning_rate), expected, mistakes or {})

    two_cases = {
        "the learning rate is not used.": [2, 10],
        "the residual is backwards, or the two sides are swapped.": [8, 4],
        "that is the step alone. Add it to the predictions.": [-2, 2],
        "the stump is fitted to y, not to the residuals.": [7, 11],
        "each side needs its own mean residual.": [6, 6],
    }
    shared_leaf = {
        "each case moves by its own residual, not its leaf's mean.": [1, 3, 8],
        "a leaf predicts the mean of its residuals, not their sum.": [0, 0, 8],
    }
    cases = [
        make_case([2, 10], [6, 6], [1, 0], 0.5, [4, 8], two_cases),
        make_case([1, 3, 8], [4, 4, 4], [1, 1, 0], 1.0, [2, 2, 8], shared_leaf),
        make_case([5, 0, 9, 13], [1, 2, 3, 2], [1, 0, 1, 1], 0.1, [1.7, 1.8, 3.7, 2.7]),
        make_case(
            [-1.375, 1000.125, 0.625, -7.0625, 0.625],
            [0.125, -0.375, 0.125, 2.4375, -0.875],
            [0, 1, 0, 1, 0],
            0.375,
            [0.1875, 185.4375, 0.1875, 188.25, -0.8125],
        ),
    ]
    expect_cases(boost_round, cases)
    return "Each side moves by the learning rate times its mean residual."


def check_fit_boosters(
    course_booster: XGBClassifier,
    default_booster: XGBClassifier,
    predictions: pd.DataFrame,
    X_train: pd.DataFrame,
    y_train: pd.Series,
    X_test: pd.DataFrame,
    y_test: pd.Series,
) -> str:
    _require_settings("course_booster", course_booster, round_count=15)
    _require_settings("default_booster", default_booster, round_count=100)
    for setting, value in [("tree_method", "exact"), ("base_score", 0.5)]:
        require(
            values_equal(getattr(course_booster, setting), value),
            f"`course_booster` needs {setting}={value!r}, as in the table of settings.",
        )
    require(
        default_booster.tree_method in (None, "auto", "hist")
        and not values_equal(default_booster.base_score, 0.5),
        "`default_booster` should keep the default `tree_method` and `base_score`.",
    )
    names = ["always lightning", "forest", "course", "default"]
    require(
        set(names) <= set(getattr(predictions, "columns", [])),
        f"`predictions` should be a DataFrame with the columns {names}.",
    )
    for name, booster in [("course", course_booster), ("default", default_booster)]:
        column = predictions[name]
        require(
            not any(value is ... for value in column),
            f"Replace the `...` in `predictions[{name!r}]`.",
        )
        _require_training_fires(
            f"{name}_booster", booster, (X_train, y_train), (X_test, y_test)
        )
        cause_by_code = _infer_causes(booster.predict(X_train), y_train)
        require(
            column.notna().all(),
            f"`predictions[{name!r}]` has missing values. Assign the array as it is: "
            "a new Series does not have the fires' ids.",
        )
        require(
            set(column) <= set(y_train),
            f"`predictions[{name!r}]` should hold the names of causes, but it begins "
            f"{format_value(list(column)[:3])}. Convert the codes to names.",
        )
        require(
            values_equal(column, cause_by_code[booster.predict(X_test)]),
            f"`predictions[{name!r}]` should be `{name}_booster`'s predictions for "
            "`X_test`, in its order. If you refitted the booster, predict again.",
        )
    return "Now pass each new column to `confusion`."


def check_two_balanced_accuracies(balanced_scores: Callable[..., ArrayLike]) -> str:
    def make_case(table: ArrayLike, expected: ArrayLike, mistakes: Mistakes) -> Case:
        hint = "Specificity is a share of the cases outside the class."
        return Case((np.array(table),), expected, mistakes, hint=hint)

    two_classes = {
        "that is precision. The true classes are in the rows.": (2 / 3, 2 / 3),
        "that is accuracy. Average the classes' recalls.": (0.6, 0.6),
        "recall plus specificity must be halved.": (0.75, 1.5),
        "that uses the share of false alarms. Subtract it from 1.": (0.75, 0.5),
    }
    # Recalls 1/2, 1 and 3/5; specificities 5/6, 6/7 and 2/3.
    three_classes = {
        "the two scores are in the wrong order.": (0.742857, 0.7),
        "the second is specificity alone. Average it with recall.": (0.7, 0.785714),
    }
    never_predicted = [[2, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]]
    cases = [
        make_case([[1, 0], [2, 2]], (0.75, 0.75), two_classes),
        make_case([[1, 0, 1], [0, 1, 0], [1, 1, 3]], (0.7, 0.742857), three_classes),
        make_case(never_predicted, (0.5, 2 / 3), {}),
        make_case([[60_000, 10_000], [2, 1]], (25 / 42, 25 / 42), {}),
    ]
    expect_cases(balanced_scores, cases, tolerance=1e-5)
    return "It gives scikit-learn's score, then yardstick's."


def check_boosting_scoreboard(
    scoreboard: pd.DataFrame,
    predictions: pd.DataFrame,
    y_test: pd.Series,
    mean_recall: Metric,
    macro_balanced_accuracy: Metric,
) -> str:
    columns = ["accuracy", "mean_recall", "macro_balanced"]
    require(
        not set(columns) <= set(getattr(scoreboard, "index", [])),
        "The scores are in the rows of `scoreboard`. Transpose it with `.T`.",
    )
    require(
        set(columns) <= set(getattr(scoreboard, "columns", [])),
        f"`scoreboard` should be a DataFrame with the columns {columns}.",
    )
    require(
        set(scoreboard.index) == set(predictions),
        f"`scoreboard` needs the rows {list(predictions)}.",
    )
    # Boosters differ between platforms, so compare with the student's own predictions.
    for model, predicted in predictions.items():
        recall = mean_recall(y_test, predicted)
        macro = macro_balanced_accuracy(y_test, predicted)
        for column, expected, mistakes in [
            ("accuracy", np.mean(predicted == y_test), {}),
            ("mean_recall", recall, {"that is macro balanced accuracy.": macro}),
            ("macro_balanced", macro, {"that is scikit-learn's mean recall.": recall}),
        ]:
            expect(
                f"scoreboard.loc[{model!r}, {column!r}]",
                scoreboard.loc[model, column],
                expected,
                mistakes,
                hint="Pass the truth first, then the predictions. Does each row have "
                "the right name?",
                tolerance=0.00501,
            )
    return "Compare the range of each column."


def check_repeated_fold_scores(
    score_folds: Callable[..., ArrayLike],
    fold_scores: pd.DataFrame,
    repeated_folds: RepeatedStratifiedKFold,
    X_all: pd.DataFrame,
    codes_all: np.ndarray,
) -> str:
    from joblib import parallel_config
    from sklearn.base import BaseEstimator, ClassifierMixin

    fitted_targets, predicted_sizes = [], []

    class SpyClassifier(ClassifierMixin, BaseEstimator):
        """Records its inputs, and always predicts the most common class."""

        def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
            fitted_targets.append(np.asarray(y).tolist())
            self.classes_, counts = np.unique(y, return_counts=True)
            self.majority_class_ = self.classes_[counts.argmax()]
            return self

        def predict(self, X: pd.DataFrame) -> np.ndarray:
            predicted_sizes.append(len(X))
            return np.full(len(X), self.majority_class_)

    # With threads, the lists are shared even if the answer sets n_jobs.
    with parallel_config(backend="threading"):
        scores = call(score_folds, SpyClassifier())
    splits = list(repeated_folds.split(X_all, codes_all))
    require(
        sorted(fitted_targets)
        == sorted(codes_all[rows].tolist() for rows, _ in splits),
        "`score_folds` should fit its `model` once for each of `repeated_folds`. Pass "
        "`X_all`, `codes_all` and `cv=repeated_folds`.",
    )
    require(
        {len(rows) for _, rows in splits} <= set(predicted_sizes),
        "`score_folds` should score each model on its held-out fold.",
    )
    require(
        np.shape(scores) == (len(splits),),
        f"`score_folds` should return {len(splits)} scores, one for each fold.",
    )
    require(
        not values_equal(np.mean(scores), 0.8198, tolerance=0.001),
        "`score_folds` returns accuracy. Choose mean recall with `scoring`.",
    )
    require(
        np.allclose(scores, 1 / len(np.unique(codes_all))),
        "`score_folds` should return mean recall.",
    )
    names = ["forest", "course", "default"]
    require(
        set(names) == set(getattr(fold_scores, "columns", []))
        and len(fold_scores) == len(splits),
        f"`fold_scores` should have the columns {names}, and a row for each fold.",
    )
    means = fold_scores.mean()
    require(
        0.3 < means["forest"] < 0.5 < means[["course", "default"]].min()
        and means.max() < 0.78
        and not values_equal(fold_scores["course"], fold_scores["default"])
        and not values_equal(fold_scores, fold_scores.round(1)),
        "Each column of `fold_scores` should be `score_folds` of the model that it "
        "names. If you changed the function, compute the table again.",
    )
    return "Now run `plot_fold_scores(fold_scores)`."


def check_paired_recall_interval(paired_interval: Callable[..., np.ndarray]) -> str:
    def make_case(
        truth: str, first: str, second: str, expected: ArrayLike, mistakes: Mistakes
    ) -> Case:
        labels = tuple(np.array(list(text)) for text in (truth, first, second))
        hint = (
            "Draw within each class, score both models on the same sample, and then "
            "average the classes' differences."
        )
        return Case(labels, expected, mistakes, hint=hint)

    first_wins = {
        "that is second minus first.": (-1, -1),
        "the classes' differences are summed, not averaged.": (2, 2),
    }
    unpaired = {"the models are scored on different samples.": (-0.75, 0.75)}
    pooled = {
        "that is the difference in accuracy. Each class counts equally.": (0.25, 0.25)
    }
    unsigned = {"a case that only `second` gets right counts as -1.": (1, 1)}
    cases = [
        make_case("ab", "ab", "ba", (1, 1), first_wins),
        make_case("ab", "ba", "ab", (-1, -1), unsigned),
        make_case("aabb", "abab", "abab", (0, 0), unpaired),
        make_case("aaab", "aaab", "aaaa", (0.5, 0.5), pooled),
        make_case("cabac", "cabac", "caaac", (1 / 3, 1 / 3), {}),
    ]
    expect_cases(paired_interval, cases)

    # Only class a differs, so the difference is half of a binomial share:
    # 0.25 ± 1.96 × 0.0125. Each end has a Monte Carlo error of about 0.0008.
    truth = np.repeat(["a", "b"], [400, 4])
    second = np.repeat(["b", "a", "b"], [200, 200, 4])
    interval = call(paired_interval, truth, truth, second)
    require(
        values_equal(interval, (0.2255, 0.2745), tolerance=0.0035)
        and 0.044 < np.ptp([*interval]) < 0.054,
        "When `first` is always right, and `second` misses 200 of the 400 cases in one "
        "of two classes:\n  expected: about (0.226, 0.274)\n"
        f"  got:      {format_value(interval)}\n"
        "Take the 0.025 and 0.975 quantiles of one mean difference for each sample. "
        "(`np.percentile` takes 2.5 and 97.5.)",
    )
    if "n_draws" in inspect.signature(paired_interval).parameters:
        # A difference of 0 has probability 1/27, so it is inside a 95% interval and
        # outside a 90% one. With this many draws, the seed does not matter.
        truth, missed = np.array(list("aaab")), np.array(list("abbb"))
        options, hint = {"n_draws": 20_000}, "Take the 0.025 and 0.975 quantiles."
        cases = [
            Case((truth, truth, missed), (0, 0.5), kwargs=options, hint=hint),
            Case((truth, missed, truth), (-0.5, 0), kwargs=options, hint=hint),
        ]
        expect_cases(paired_interval, cases)
    return "It pairs the models, and gives each class the same weight."


def check_boosting_gaps(
    course_over_forest: np.ndarray,
    default_over_course: np.ndarray,
    predictions: pd.DataFrame,
    y_test: pd.Series,
) -> str:
    is_correct = predictions.eq(y_test, axis=0).astype(float)
    for first, second, interval in [
        ("course", "forest", course_over_forest),
        ("default", "course", default_over_course),
    ]:
        name = f"`{first}_over_{second}`"
        require(
            np.shape(interval) == (2,),
            f"{name} should be the two ends of an interval, not "
            f"{format_value(interval)}.",
        )
        low, high = interval
        require(low <= high, f"{name} should have its low end first.")
        # A bootstrap interval with any seed is close to the normal approximation.
        by_cause = (is_correct[first] - is_correct[second]).groupby(y_test)
        gap = by_cause.mean().mean()
        variances = by_cause.var(ddof=0) / by_cause.size()
        margin = 1.96 * np.sqrt(variances.sum()) / len(variances)
        expect(
            name,
            (low, high),
            (gap - margin, gap + margin),
            {"the two models are in the wrong order.": (-gap - margin, margin - gap)},
            hint="Pass the truth, then the two models that the name mentions.",
            tolerance=0.005 + 0.3 * margin,
        )
        require(
            not values_equal((low, high), np.round((low, high), 1))
            or values_equal((low, high), (gap - margin, gap + margin), 0.02),
            f"{name} is rounded too much. Keep at least two decimals.",
        )
    return "Does either interval include zero?"


def check_stop_early(
    stopped_booster: XGBClassifier,
    best_rounds: int,
    final_booster: XGBClassifier,
    X_valid: pd.DataFrame,
    codes_valid: np.ndarray,
    X_train: pd.DataFrame,
    y_train: pd.Series,
    X_test: pd.DataFrame,
    y_test: pd.Series,
) -> str:
    require(
        hasattr(stopped_booster, "best_iteration"),
        "Fit `stopped_booster` with `early_stopping_rounds` and an `eval_set`.",
    )
    best_iteration = stopped_booster.best_iteration
    round_count = stopped_booster.get_booster().num_boosted_rounds()
    _require_settings("stopped_booster", stopped_booster, round_count, 0.1)
    probabilities = stopped_booster.predict_proba(X_valid)
    loss = -np.log(probabilities[np.arange(len(X_valid)), codes_valid]).mean()
    require(
        values_equal(stopped_booster.best_score, float(loss), tolerance=1e-4),
        "`stopped_booster` did not stop on the validation log loss. Put "
        "(X_valid, codes_valid) last in `eval_set`, and keep the test fires out of it.",
    )
    require(
        loss > 0.15,
        "The validation loss is too low for fires that the booster has not seen.\n"
        "Likely mistake: `X_train` includes the validation fires. Fit to `X_fit`.",
    )
    require(
        round_count == best_iteration + 21,
        "`stopped_booster` should stop after 20 rounds without improvement. Check "
        "`early_stopping_rounds` and `n_estimators`.",
    )
    mistakes = {
        "`best_iteration` counts from 0.": best_iteration,
        "that includes the rounds after the lowest loss.": round_count,
    }
    expect("best_rounds", best_rounds, best_iteration + 1, mistakes)
    _require_settings("final_booster", final_booster, best_rounds, 0.1)
    _require_training_fires(
        "final_booster", final_booster, (X_train, y_train), (X_test, y_test)
    )
    require(
        _compute_accuracy(final_booster, X_valid, y_train.loc[X_valid.index])
        > _FITTED_ACCURACY,
        "`final_booster` has not seen the validation fires. Fit it to `X_train`.",
    )
    return "The validation fires chose the number of rounds. Now score the test set."


def _require_settings(
    name: str, booster: XGBClassifier, round_count: int, learning_rate: float = 0.3
) -> None:
    require(hasattr(booster, "n_classes_"), f"`{name}` is not a fitted booster yet.")
    model = booster.get_booster()
    require(
        model.num_boosted_rounds() == round_count,
        f"The number of rounds in `{name}` is {model.num_boosted_rounds()}, and should "
        f"be {round_count}.",
    )
    config = json.loads(model.save_config())["learner"]["gradient_booster"]
    expected_settings = _DEFAULT_TREE_SETTINGS | {"learning_rate": learning_rate}
    for setting, expected in expected_settings.items():
        actual = float(config["tree_train_param"][setting])
        require(
            values_equal(actual, expected),
            f"`{name}` has {setting}={actual:g}, and needs {expected}.",
        )


def _require_training_fires(
    name: str,
    booster: XGBClassifier,
    training_set: tuple[pd.DataFrame, pd.Series],
    test_set: tuple[pd.DataFrame, pd.Series],
) -> None:
    require(
        _compute_accuracy(booster, *test_set) < _FITTED_ACCURACY,
        f"`{name}` is too accurate on the test set.\n"
        "Likely mistake: it was fitted to the test fires. Fit it to `X_train` only.",
    )
    require(
        _compute_accuracy(booster, *training_set) > _FITTED_ACCURACY,
        f"`{name}` has not seen all the training fires. Fit it to `X_train`.",
    )


def _compute_accuracy(booster: XGBClassifier, X: pd.DataFrame, y: pd.Series) -> float:
    codes = booster.predict(X)
    return float(np.mean(_infer_causes(codes, y)[codes].to_numpy() == y))


def _infer_causes(codes: np.ndarray, y: pd.Series) -> pd.Series:
    """Map each code to its most common cause, since students may choose the codes."""
    return y.groupby(codes).agg(lambda causes: causes.mode()[0])
