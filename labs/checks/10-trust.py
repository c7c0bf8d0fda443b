"""Checks for the lab on validation, explanation and data audits."""

from typing import Any
from unittest.mock import patch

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

# Two points as longitudes and latitudes, a size, whether they share a block, a hint.
_POINT_PAIRS = [
    ([0.1, 0.4], [0.1, 0.4], 0.5, True, "Divide by `size`, and round down."),
    ([0.1, 0.6], [0.1, 0.1], 0.5, False, "Use the longitude, divided by `size`."),
    ([0.1, 0.1], [0.1, 0.6], 0.5, False, "Use the latitude, divided by `size`."),
    ([0.1, 0.6], [0.6, 0.1], 0.5, False, "A sum of column and row is not unique."),
    ([0.1, 0.1], [-0.1, 0.1], 0.5, False, "Round down, not towards zero."),
    ([-0.1, 0.1], [0.1, 0.1], 0.5, False, "Round down, not towards zero."),
    ([0.4, 0.6], [0.1, 0.1], 0.5, False, "Start the grid at 0, not at the data."),
    ([0.5, 0.6], [0.5, 0.6], 0.5, True, "A line belongs to the block that it starts."),
    ([0.1, 1.9], [0.1, 1.9], 2, True, "Use `size`."),
    ([145.1, 145.1249], [-37.1, -37.0001], 0.125, True, "Use `size` unrounded."),
    ([145.1249, 145.1251], [-37.1, -37.1], 0.125, False, "Use `lon` unrounded."),
    ([145.1, 145.1], [-37.1251, -37.1249], 0.125, False, "Use `lat` unrounded."),
]


def check_block_labels(block_labels: StudentFunction) -> str:
    for lon, lat, size, is_same_block, hint in _POINT_PAIRS:
        labels = np.asarray(call(block_labels, np.array(lon), np.array(lat), size))
        what = f"block_labels({lon}, {lat}, {size}) gave {format_value(labels)}."
        require(labels.shape == (2,), f"{what} Return one integer for each point.")
        require(
            labels.dtype.kind in "iu",
            f"{what} Their type is {labels.dtype}, and they should be integers.",
        )
        require(
            (labels[0] == labels[1]) == is_same_block,
            f"{what} These points are in "
            f"{'the same block' if is_same_block else 'different blocks'}. {hint}",
        )
    grid = np.meshgrid(np.arange(140.25, 150, 0.5), np.arange(-89.75, 90, 0.5))
    grid_lon, grid_lat = (axis.ravel() for axis in grid)
    expect(
        f"The number of labels for {grid_lon.size} points, each in its own block",
        len(np.unique(call(block_labels, grid_lon, grid_lat, 0.5))),
        grid_lon.size,
        hint="Different pairs of column and row are getting the same label.",
        reveal=True,
    )
    return "Each square of the grid has its own label."


def check_spatial_folds(
    blocks: Any, block_folds: Any, block_answers: Any, fires: Any, random_answers: Any
) -> str:
    labels = np.asarray(blocks)
    require(labels.shape == (len(fires),), "`blocks` needs one label for each fire.")
    expect(
        "The number of blocks",
        len(np.unique(labels)),
        95,
        hint="Pass the longitudes, the latitudes and a size of 0.5.",
    )
    for name, table in [("block_folds", block_folds), ("block_answers", block_answers)]:
        require(
            np.shape(table) == random_answers.shape,
            f"`{name}` needs a row for each fire and a column for each repeat.",
        )
    folds, predicted = np.asarray(block_folds), np.asarray(block_answers)
    require(
        not any(np.ptp(folds[labels == label], axis=0).any() for label in set(labels)),
        "Some blocks are split between folds. Use `StratifiedGroupKFold`, and pass "
        "`blocks` as the groups.",
    )
    require(
        (predicted != np.asarray(random_answers)).any(),
        "These are the predictions for the random folds. Pass `block_folds`.",
    )
    accuracy = np.mean(predicted == np.asarray(fires["cause"])[:, None])
    require(
        accuracy < 0.93,
        "`block_answers` is too accurate for held-out fires. Is it from training data?",
    )
    require(accuracy > 0.83, "`block_answers` should be `held_out`'s result for `X`.")
    return "No block is split between folds. Now compare the scores."


def check_shuffle_together(shuffle_together: StudentFunction) -> str:
    values = np.arange(12)[:, None] / 7 + [0, -100, 200, 300]
    for columns in ([1, 3], [2], [3, 0, 1]):
        what = f"With 12 rows, 4 columns and columns={columns},"
        other_columns = np.setdiff1d(range(4), columns)
        orders = set()
        for seed in range(3):
            rng = np.random.default_rng(seed)
            result = np.asarray(call(shuffle_together, values, columns, rng))
            expect(f"{what} the shape", result.shape, values.shape, reveal=True)
            require(
                values_equal(result[:, other_columns], values[:, other_columns]),
                f"{what} another column changed. Move only the columns named.",
            )
            require(
                values_equal(np.sort(result, axis=0), values),
                f"{what} some values were lost. Use each row once, in the same column.",
            )
            row_offsets = (result - values)[:, columns]
            require(
                np.allclose(row_offsets, row_offsets[:, :1]),
                f"{what} those columns no longer match. Use one order for them all.",
            )
            require(row_offsets.any(), f"{what} nothing moved.")
            orders.add(tuple(row_offsets[:, 0]))
        require(len(orders) > 1, "Every shuffle is the same. Draw it from `rng`.")
    argument = values.copy()
    shuffle_together(argument, [1, 3], np.random.default_rng(0))
    require(
        values_equal(argument, values), "Your function changes `values`. Use a copy."
    )
    return "The family moves together, and the other columns do not move."


def check_family_importance(
    importance: Any,
    damage: StudentFunction,
    families: dict[str, list[int]],
    booster: Any,
    loss_on_test: StudentFunction,
    X_test: Any,
) -> str:
    values, rain_columns = X_test.to_numpy(), families["rain"]
    with patch.object(booster, "predict_proba", wraps=booster.predict_proba) as spy:
        rain_damage = call(damage, rain_columns)
    inputs = [np.asarray(record.args[0]) for record in spy.call_args_list]
    shuffles = [table for table in inputs if not np.array_equal(table, values)]
    require(shuffles, "`damage` should pass shuffled test fires to `loss_on_test`.")
    for table in shuffles:
        _require_shared_shuffle(table, values, rain_columns)
    shuffle_count = len({table.tobytes() for table in shuffles})
    require(
        shuffle_count == 10,
        f"`damage` should use ten different shuffles, and it uses {shuffle_count}.",
    )
    mean_loss = float(np.mean([loss_on_test(table) for table in shuffles]))
    rise = mean_loss - float(loss_on_test(values))
    expect(
        "`damage` for the rain columns",
        rain_damage,
        rise,
        {
            "the loss with nothing shuffled is not subtracted.": mean_loss,
            "the sign is reversed. Take the shuffled loss minus the original.": -rise,
            "that is the sum over shuffles, not the mean.": 10 * rise,
        },
        hint="Take the mean of the losses, minus the loss with nothing shuffled.",
        tolerance=1e-5,
    )
    require(
        {"together", "best_alone"} <= set(getattr(importance, "columns", []))
        and set(importance.index) == set(families),
        "`importance` should be a DataFrame indexed by the names in `families`, with "
        "the columns `together` and `best_alone`.",
    )
    # Allow rounding to two decimals, and sampling error if `damage` has no seed.
    tolerance = 0.0051 if damage(rain_columns) == rain_damage else 0.05
    member_damages = [damage([column]) for column in rain_columns]
    for family, column, expected, hint in [
        ("rain", "together", rain_damage, "Pass all of a family's columns at once."),
        ("rain", "best_alone", max(member_damages), "Take the largest member's rise."),
        ("road", "together", damage(families["road"]), "Use each family's columns."),
    ]:
        expect(
            f"`{column}` for {family}",
            importance.loc[family, column],
            expected,
            hint=hint,
            tolerance=tolerance,
        )
    return "`damage` averages ten shared shuffles. Now compare the two columns."


def _require_shared_shuffle(
    table: NDArray[np.float64], values: NDArray[np.float64], columns: list[int]
) -> None:
    require(
        np.array_equal(np.delete(table, columns, 1), np.delete(values, columns, 1)),
        "`damage` should use `X_test`, and change only `columns`.",
    )
    require(
        sorted(table[:, columns].tolist()) == sorted(values[:, columns].tolist()),
        "`damage` does not keep each row of the family whole. Shuffle the columns "
        "with one shared order.",
    )


class _SquareOfSum:
    """A model whose mean prediction differs from its prediction for the mean case."""

    def __repr__(self) -> str:
        return "lambda values: values.sum(axis=1) ** 2"

    def __call__(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.square(np.sum(values, axis=1))


def check_dependence_curve(dependence_curve: StudentFunction) -> str:
    predict, values = _SquareOfSum(), np.array([[1.0, 0], [1, 0], [4, 6]])
    expect_cases(
        dependence_curve,
        [
            Case(
                (predict, values, 0, [0, 1]),
                [12, 17],
                {
                    "you averaged the cases before predicting.": [4, 9],
                    "that is the sum over cases, not the mean.": [36, 51],
                    "that is the median over cases, not the mean.": [0, 1],
                    "the column is never set to the grid's value.": [34, 34],
                    "each case's curve is still there.": [[0, 0, 36], [1, 1, 49]],
                },
            ),
            Case((predict, values, 1, [2]), [18], {"`column` is not used.": [24]}),
            Case(
                (predict, np.array([[1, 1]]), 0, [0.5]),
                [2.25],
                {"an array of integers truncated 0.5 to 0. Use floats.": [1]},
            ),
            Case(
                (predict, np.array([[0.125, -2, 9], [-0.375, 1, 7]]), 2, [1.125, -3]),
                [1.8125, 14.703125],
            ),
        ],
    )
    argument = values.copy()
    dependence_curve(predict, argument, 0, [9])
    require(
        values_equal(argument, values), "Your function changes `values`. Use a copy."
    )
    return "It sets the predictor for every case, predicts, and then averages."


def check_shap_reasons(
    rebuilt: Any,
    reasons: Any,
    contributions: NDArray[np.float32],
    suspect: int,
    booster: Any,
    X_test: Any,
    CAUSES: list[str],
) -> str:
    probabilities = booster.predict_proba(X_test)
    logits = booster.predict(X_test, output_margin=True)
    require(
        np.shape(rebuilt) == probabilities.shape,
        "`rebuilt` needs a row for each test fire and a column for each cause.",
    )
    worst_row = np.abs(np.asarray(rebuilt) - probabilities).sum(axis=1).argmax()
    expect(
        f"Row {worst_row} of `rebuilt`",
        np.asarray(rebuilt)[worst_row],
        probabilities[worst_row],
        {
            "those are logits, not probabilities.": logits[worst_row],
            "each row still has to be divided by its sum.": np.exp(logits[worst_row]),
        },
        hint="Sum all the values and the baseline, then apply softmax.",
        tolerance=1e-3,
    )
    require(
        hasattr(reasons, "loc") and sorted(reasons.index) == sorted(X_test.columns),
        "`reasons` should be a Series indexed by the predictors, with no baseline.",
    )
    # Search for the fire and cause that the values belong to, to name the mistake.
    values = np.asarray(reasons[X_test.columns], dtype=float)
    is_match = np.isclose(np.delete(contributions, -1, 2), values, atol=1e-3).all(2)
    require(
        is_match.any(),
        "`reasons` is not a row of `contributions`. Keep the values and their signs, "
        "and name them in the order of `X.columns`.",
    )
    require(is_match[suspect].any(), "`reasons` is for another fire. Use `suspect`.")
    cause = CAUSES[is_match[suspect].argmax()]
    require(cause == "arson", f"`reasons` is for {cause}. Select arson.")
    return "The values add up. Now sort `reasons` to find the largest."


def check_audit_seasons(by_month: Any, fires: Any) -> str:
    require(
        hasattr(by_month, "loc") and set(by_month.index) == {1, 2, 3, 10, 11, 12},
        "`by_month` should be a Series indexed by the numbers of the fires' months.",
    )
    # The tolerance accepts means that were rounded to one decimal.
    require(
        values_equal(by_month.loc[[10, 3]], [27.34, 15.16], 0.06)
        and values_equal(
            by_month.loc[fires["time"].dt.month].mean(), fires["amaxt180"].mean(), 0.05
        ),
        "`by_month` should hold each month's mean of `amaxt180`, over all the fires.",
    )
    return "Is that what you predicted?"


def check_audit_rainfall(
    count_impossible: StudentFunction, impossible: Any, impossible_at_120: Any
) -> str:
    short_total = np.array([5.0, 5.0, 5.0, 5.0, 5.0, 0.0, 812.5])
    long_total = np.array([4.995, 4.985, 5.0, 5.005, 9.0, 0.0, 640.25])
    expect_cases(
        count_impossible,
        [
            Case(
                (short_total, long_total),
                2,
                {"there is no tolerance for rounding.": 3},
                hint="Count where `long_total` is more than 0.01 below `short_total`.",
            )
        ],
    )
    counts = dict(impossible)
    require(
        sorted(counts) == [14, 28, 60, 90, 180, 360, 720],
        "The keys of `impossible` should be the longer window of each pair.",
    )
    require(
        sorted(counts.values()) == [0] * 6 + [116] and counts[90],
        "The counts in `impossible` are not right. Compare each window's total with "
        "the previous window's, allowing for rounding, over all the fires.",
    )
    expect(
        "`impossible_at_120`",
        impossible_at_120,
        0,
        {"the mean is still multiplied by its old number of days.": 116},
        hint="Multiply the mean of the unusual window by 120, and compare that total "
        "with the previous window's.",
    )
    return "One window is different. What does that prove?"


def check_audit_window_start(predict_window: StudentFunction, window_start: Any) -> str:
    expect_cases(
        predict_window,
        [
            Case(
                (np.array([100, -30]), 100, 1),
                [1, -0.617467],
                {"the window starts after the fire.": [-0.955663, 0.358468]},
            ),
            Case(
                (np.array([100, -30, 7]), 60, 30),
                [0.585241, 0.265703, 0.779872],
                hint="Average over the days `-start`, `-start + 1`, and so on, "
                "relative to each fire.",
            ),
        ],
        tolerance=1e-5,
    )
    require(
        not any(values_equal(window_start, start, 15) for start in (0, 360)),
        "That start fits the seasons. But when would the longest window end?",
    )
    require(
        values_equal(window_start, 722, 13),
        "`window_start` should be a number of days at which all three curves peak.",
    )
    return "That start fits the seasons, and every window ends by the day of the fire."
