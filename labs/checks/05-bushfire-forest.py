"""Checks for the bushfire forest lab."""

from __future__ import annotations

import copy
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from forestlab.checks.expect import (
    Case,
    Mistake,
    call,
    expect,
    expect_cases,
    require,
    values_equal,
)

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike
    from plotnine import ggplot
    from sklearn.ensemble import RandomForestClassifier

_CAUSES = ["accident", "arson", "burning_off", "lightning"]
_WEIGHTINGS = ["none", "balanced", "balanced_subsample"]
_RAIN_COLUMNS = ["rf", *(f"arf{days}" for days in [7, 14, 28, 60, 90, 180, 360, 720])]
# Accepts a result that is rounded to two decimals.
_ROUNDING_TOLERANCE = 0.00501


def check_fire_recall(
    lazy_accuracy: float,
    recall: pd.Series,
    y_train: pd.Series,
    oob_predicted: pd.Series,
) -> str:
    mistakes = {
        "that is a percentage. Give a share, from 0 to 1.": 82.484,
        "that is the error rate.": 0.17516,
        "that is how often the forest predicts lightning.": np.mean(
            oob_predicted == "lightning"
        ),
    }
    expect(
        "lazy_accuracy", lazy_accuracy, 0.82484, mistakes, tolerance=_ROUNDING_TOLERANCE
    )
    advice = "Make it a Series, with the true causes as its index."
    _require_keys("recall", recall, ["accident", "lightning"], advice)
    values = np.array([recall.get(cause, 0) for cause in _CAUSES], dtype=float)
    require(
        not np.isnan(values).any(),
        "`recall` has a NaN. If the forest finds no fire of a cause, the recall of "
        "that cause is 0.",
    )
    require(values.max() <= 1, "Each recall should be a share, from 0 to 1.")
    class_sizes, predicted_counts = (
        np.array([np.sum(labels == cause) for cause in _CAUSES])
        for labels in (y_train, oob_predicted)
    )
    correct_count = np.sum(oob_predicted == y_train)

    def is_consistent(shares: np.ndarray, totals: np.ndarray) -> bool:
        """Whether `shares` of `totals` are whole fires that sum to `correct_count`."""
        counts, margins = shares * totals, _ROUNDING_TOLERANCE * totals
        return bool(
            abs(counts.sum() - correct_count) <= margins.sum()
            and (abs(counts - counts.round()) <= margins).all()
            and (counts <= predicted_counts + margins).all()
        )

    if not is_consistent(values, class_sizes):
        require(
            not is_consistent(values, predicted_counts),
            "You grouped by the predicted cause, which gives a score called "
            "precision. Group by the true cause.",
        )
        require(
            not is_consistent(1 - values, class_sizes),
            "Those are the class errors, one minus recall.",
        )
        raise Mistake(
            "`recall` does not agree with `oob_predicted`. Use those predictions, and "
            "keep each recall beside its own cause, with at least two decimals."
        )
    _require_keys("recall", recall, _CAUSES, advice)
    return "Now compare the recalls of the rare causes with the accuracy."


def check_helmert_votes(to_simplex: Callable[..., ArrayLike]) -> str:
    def make_case(
        shares: ArrayLike,
        expected: ArrayLike,
        mistakes: Mapping[str, object] | None = None,
    ) -> Case:
        hint = "Give a row for each case, and one column fewer than there are classes."
        return Case((np.array(shares, float),), expected, mistakes or {}, hint=hint)

    first_vertex = {
        "the divisor is missing.": [[1]],
        "the divisor needs a square root.": [[0.5]],
        "the sign is flipped: subtract the later share.": [[-0.707107]],
    }
    no_factor = {"the share v_{j+1} needs its factor j.": [[0, -0.408248]]}
    no_sum = {"add up all of the first j shares.": [[0.707107, 0]]}
    no_axis = {
        "the sum runs over every case. Sum each row, with axis=1.": [[0.707107], [0]]
    }
    cases = [
        make_case([[1, 0]], [[0.707107]], first_vertex),
        make_case([[1, 0], [0, 1]], [[0.707107], [-0.707107]], no_axis),
        make_case([[0, 0, 1]], [[0, -0.816497]], no_factor),
        make_case([[1, 0, 0]], [[0.707107, 0.408248]], no_sum),
        make_case([[0.1234, 0.8766]], [[-0.532593]]),
        make_case(
            [[0.25, 0.25, 0.25, 0.25], [0.1, 0.2, 0.3, 0.4]],
            [[0.0, 0.0, 0.0], [-0.070711, -0.122474, -0.173205]],
        ),
        make_case([[0, 0.5, 0, 0, 0.5]], [[-0.353553, 0.204124, 0.144338, -0.335410]]),
    ]
    expect_cases(to_simplex, cases, tolerance=1e-5)
    require(
        "simplex_coordinates" not in _trace_package_calls(to_simplex, np.eye(3)),
        "`to_simplex` calls `simplex_coordinates`. Compute the formula yourself.",
    )
    return "It projects the votes for two to five classes."


def check_weighted_forests(held_out: pd.DataFrame, y_train: pd.Series) -> str:
    _require_keys("held_out", held_out, _WEIGHTINGS, "Give it a column for each.")
    truth = np.asarray(y_train)
    rare_counts = {}
    for name in _WEIGHTINGS:
        predicted = np.asarray(held_out[name])
        require(
            predicted.shape == truth.shape and set(predicted) <= set(truth),
            f"`held_out[{name!r}]` needs one predicted cause for each training fire.",
        )
        accuracy = np.mean(predicted == truth)
        require(
            accuracy < 0.905,
            f"`held_out[{name!r}]` is too accurate for held-out predictions.\n"
            "Likely mistake: predicting the training data. Use `cross_val_predict`.",
        )
        require(
            accuracy > 0.79,
            f"The accuracy of `held_out[{name!r}]` is too low.\n"
            "Keep the fires in their order, and pass `cv=folds`.",
        )
        rare_counts[name] = np.sum(predicted != "lightning")
    unweighted, balanced, subsample = rare_counts.values()
    require(
        min(balanced, subsample) > 1.15 * unweighted and balanced != subsample,
        "The columns do not come from the three weightings that they name.\n"
        "Check that each value of `WEIGHTINGS` is passed on to the forest.",
    )
    require(
        balanced > subsample,
        "The columns `balanced` and `balanced_subsample` appear to be swapped.",
    )
    return "Now run `held_out.apply(score_causes)`."


def check_never_out_of_bag(
    balanced_forest: RandomForestClassifier, never_out: pd.Series, X_train: pd.DataFrame
) -> str:
    _require_forest("balanced_forest", balanced_forest, 200, len(X_train))
    require(
        balanced_forest.class_weight == "balanced",
        '`balanced_forest` needs `class_weight="balanced"`.',
    )
    advice = "Find the rows of NaN in the OOB votes, and count them by true cause."
    _require_keys("never_out", never_out, ["arson"], advice)
    counts = [never_out.get(cause, 0) for cause in _CAUSES]
    arson_count = counts.pop(1)
    require(
        not values_equal(counts, [arson_count] * 3) or arson_count == 0,
        "Every cause has the same count, as it does down each column of votes. "
        "Group the fires by their true cause.",
    )
    mistakes = {
        "you counted NaN cells. Count each row once.": [0, 20, 0],
        "those are the fires that do have votes.": [105, 0, 631],
        "those are shares. Give counts.": [0, 1, 0],
    }
    name = "`never_out` for accident, burning off and lightning"
    expect(name, counts, [0, 5, 0], mistakes, hint=advice)
    # The count for arson depends on the seed.
    require(
        arson_count in range(15, 25), f"`never_out['arson']` is not right. {advice}"
    )
    return "Which causes would an OOB score of this forest leave out?"


def check_leader_swarms(
    medians: pd.DataFrame, swarms: ggplot, leaders: pd.DataFrame
) -> str:
    _require_keys(
        "medians",
        medians,
        ["feature", "cause", "value"],
        "They must be columns: `reset_index()` moves them out of the index.",
    )
    groups = leaders.groupby(["feature", "cause"])["value"]
    table = medians.set_index(["feature", "cause"])["value"]
    require(
        sorted(table.index) == sorted(key for key, _ in groups),
        "`medians` needs one row for each pair of predictor and cause in `leaders`.",
    )
    for key, values in groups:
        errors = values - table[key]
        is_median = (
            np.mean(errors >= -_ROUNDING_TOLERANCE) >= 0.5
            and np.mean(errors <= _ROUNDING_TOLERANCE) >= 0.5
        )
        require(
            is_median or not values_equal(errors.mean(), 0),
            f"The value for {key} is the mean, not the median.",
        )
        require(
            is_median,
            f"The value for {key} does not have half of those fires on each side.",
        )
    _require_swarm_plot(swarms, medians)
    return "Which cause differs most, and how much do the swarms overlap?"


def check_decoy_importance(
    decoy_forest: RandomForestClassifier,
    decoy_ranks: pd.DataFrame,
    importance: pd.DataFrame,
    X_decoy: pd.DataFrame,
) -> str:
    require(
        not hasattr(decoy_forest, "estimators_")
        or decoy_forest.n_features_in_ == X_decoy.shape[1],
        "Fit `decoy_forest` to `X_decoy`.",
    )
    _require_forest("decoy_forest", decoy_forest, 300, len(X_decoy))
    measures = ["permutation", "impurity"]
    _require_keys("decoy_ranks", decoy_ranks, measures, "They are its columns.")
    require(
        sorted(decoy_ranks.index) == sorted(X_decoy),
        "Index `decoy_ranks` by the names of all 52 predictors.",
    )
    ranks = decoy_ranks.loc[list(X_decoy)]
    for measure in measures:
        require(
            ranks.loc["log_dist_road", measure] != len(ranks),
            f"The `{measure}` ranks run backwards. Pass `ascending=False`.",
        )
        require(
            ranks[measure].min() == 1 and 45 < ranks[measure].max() <= len(ranks),
            f"Give ranks from 1 to 52 in the `{measure}` column.",
        )

    def ranks_impurity(measure: str) -> bool:
        ordered = decoy_forest.feature_importances_[np.argsort(ranks[measure])]
        return bool((np.diff(ordered) <= 0).all())

    require(
        ranks_impurity("impurity") or not ranks_impurity("permutation"),
        "The two columns of `decoy_ranks` are swapped.",
    )
    require(
        ranks_impurity("impurity"),
        "The `impurity` column should rank `decoy_forest.feature_importances_`.",
    )
    require(
        not ranks_impurity("permutation")
        and ranks["permutation"].corr(importance["permutation"].rank()) < -0.8
        and ranks.loc[["noise", "coin"], "permutation"].min() >= 43,
        "The `permutation` column should rank the result of `oob_importance`.",
    )
    return "Now look up `noise` and `coin`."


def check_recent_rain(compute_recent_rain: Callable[..., ArrayLike]) -> str:
    mistakes = {
        "the two means cannot be subtracted directly. Convert them to totals.": [2],
        "that is the total for 360 days. Give the mean for one day.": [2520],
        "the total is divided by 720 days, but it covers 360.": [3.5],
        "the two arguments are swapped.": [1],
    }
    earlier_means = np.array([2.375, 0.8125, 1.25, 3.1416])
    overall_means = np.array([1.1875, 2.0625, 1.25, 2.7183])
    cases = [
        Case((np.array([3.0]), np.array([5.0])), [7], mistakes),
        Case((earlier_means, overall_means), [0, 3.3125, 1.25, 2.295]),
    ]
    expect_cases(compute_recent_rain, cases)
    return "It gives the mean daily rain of the latest 360 days."


def check_rainfall_feature(
    X_extended: pd.DataFrame, seed_scores: pd.DataFrame, X_train: pd.DataFrame
) -> str:
    require(
        set(X_train) <= set(getattr(X_extended, "columns", []))
        and X_train.equals(X_extended[list(X_train)]),
        "`X_extended` should be a DataFrame that keeps every column of `X_train`, "
        "unchanged.",
    )
    added = [name for name in X_extended if name not in X_train]
    require(
        len(added) == 1,
        f"`X_extended` should have one column that `X_train` lacks, not {len(added)}. "
        "If you changed `X_train` itself, run the cell that makes it again.",
    )
    _require_rain_predictor(X_extended[added[0]].astype(float), X_train)
    columns = ["original", "extended"]
    _require_keys("seed_scores", seed_scores, columns, "They are its columns.")
    original, extended = (np.asarray(seed_scores[name]) for name in columns)
    for name, scores in zip(columns, [original, extended], strict=True):
        require(
            len(scores) >= 3
            and 0.3 < scores.min() < scores.max() < 0.45
            and not values_equal(scores, scores.round(1)),
            f"`{name}` should hold the OOB mean recall for each seed. "
            "Use `scores_over_seeds`.",
        )
    require(
        not values_equal(extended, original),
        "The two columns are the same. Score `X_train` for one, and `X_extended` for "
        "the other.",
    )
    return (
        f"Your two columns differ by {extended.mean() - original.mean():+.3f} on "
        f"average. The seed alone gives a range of {np.ptp(original):.3f}."
    )


def _require_rain_predictor(predictor: pd.Series, X_train: pd.DataFrame) -> None:
    name = predictor.name
    require(
        not np.isinf(predictor).any(),
        f"`{name}` has infinite values.\n"
        "Likely mistake: dividing by a window with no rain.",
    )
    require(
        predictor.notna().all(),
        f"`{name}` has missing values. Check its index, and check for 0 divided by 0.",
    )
    # Fires near one weather station on one day have equal rain, but not equal causes.
    groups = predictor.groupby([X_train[column] for column in _RAIN_COLUMNS])
    require(
        np.allclose(groups.min(), groups.max()),
        f"`{name}` differs between fires that have the same rain. Compute it from the "
        "rain columns only, and never from the cause.",
    )
    require(predictor.nunique() > 1, f"`{name}` has the same value for every fire.")
    for column in _RAIN_COLUMNS:
        steps = np.diff(predictor.to_numpy()[np.argsort(X_train[column].to_numpy())])
        require(
            steps.min() < -1e-9 and steps.max() > 1e-9,
            f"`{name}` keeps the fires in the order of `{column}`, so it gives a tree "
            "no new split. Combine two or more rain columns.",
        )


def _require_swarm_plot(swarms: ggplot, medians: pd.DataFrame) -> None:
    require(hasattr(swarms, "layers"), "`swarms` should be a plotnine plot.")
    mappings = [swarms.mapping, *(layer.geom.mapping for layer in swarms.layers)]
    require(
        {"cause", "value"} <= {str(m.get(axis)) for m in mappings for axis in "xy"},
        "Put `cause` on one axis of `swarms`, and `value` on the other.",
    )
    require(len(swarms.layers) >= 2, "Draw two layers: the fires, and their medians.")
    require(
        any(
            np.shape(layer.geom.data)[:1] == (len(medians),)
            or type(layer.stat).__name__ in ("stat_summary", "stat_boxplot")
            for layer in swarms.layers
        ),
        "No layer of `swarms` draws the medians. Pass `data=medians` to one.",
    )
    try:
        figure = copy.deepcopy(swarms).draw()
    except Exception as error:
        raise Mistake(f"`swarms` cannot be drawn: {error}") from None
    require(
        len(figure.axes) == medians["feature"].nunique(),
        "The predictors have different units. Give each a panel, with `facet_wrap`.",
    )


def _trace_package_calls(function: Callable[..., object], *args: object) -> set[str]:
    """Return the names of the forestlab functions that `function` calls."""
    frames = []
    previous_profiler = sys.getprofile()
    sys.setprofile(lambda frame, *_: frames.append(frame))
    try:
        call(function, *args)
    finally:
        sys.setprofile(previous_profiler)
    return {
        frame.f_code.co_name
        for frame in frames
        if frame.f_globals.get("__name__", "").startswith("forestlab.")
    }


def _require_keys(
    name: str, table: pd.Series | pd.DataFrame, keys: Sequence[str], advice: str
) -> None:
    missing = [key for key in keys if not hasattr(table, "keys") or key not in table]
    require(not missing, f"`{name}` needs the labels {missing}. {advice}")


def _require_forest(
    name: str, forest: RandomForestClassifier, tree_count: int, row_count: int
) -> None:
    require(hasattr(forest, "estimators_"), f"`{name}` is not a fitted forest yet.")
    require(
        len(forest.estimators_) == tree_count,
        f"`{name}` has {len(forest.estimators_)} trees, and needs {tree_count}.",
    )
    require(
        len(forest.estimators_samples_[0]) == row_count,
        f"Fit `{name}` to the {row_count} training fires.",
    )
