"""Checks for prediction intervals and monotone constraints."""

from typing import Any

import numpy as np

from forestlab.checks.expect import (
    Case,
    StudentFunction,
    call,
    expect,
    expect_cases,
    require,
    values_equal,
)


def check_conformal_margin(conformal_margin: StudentFunction) -> str:
    cases = [
        Case(
            (np.array([10.0, 20, 30, 40]), 0.5),
            30,
            {
                "the rank is one too low. Use n + 1, and round up.": 20,
                "the rank is used as an index, but indices start at 0.": 40,
                "it interpolates. Return one of the errors.": 25,
            },
        ),
        Case(
            (np.array([0.57, 0.12, 0.93, 0.34]), 0.5),
            0.57,
            {"the errors are not sorted.": 0.93},
        ),
        Case((np.array([7.0, 2, 5]), 0.75), 7, {"the rank is too high.": np.inf}),
        Case((np.array([7.0, 2, 5]), 0.8), np.inf, hint="Round the rank up."),
        Case(
            (np.array([-1.5, 4, -8, -1.5, -8, -0.25, -8]), 0.5),
            -1.5,
            hint="Keep tied errors, and keep their signs.",
        ),
        Case((np.arange(100.0, 0, -1), 0.9), 91),
    ]
    expect_cases(conformal_margin, cases)
    return "It returns the error with the conformal rank."


def check_fixed_intervals(
    margin: Any,
    fixed_low: Any,
    fixed_high: Any,
    calibration_errors: Any,
    test_predictions: Any,
) -> str:
    require(np.ndim(margin) == 0, "`margin` should be one number.")
    smaller_count = np.sum(calibration_errors < margin)
    covered_count = np.sum(calibration_errors <= margin)
    require(
        smaller_count < 0.9 * (len(calibration_errors) + 1) <= covered_count,
        "`margin` should be the conformal margin of `calibration_errors`, for a "
        "coverage of 0.9.",
    )
    require(
        np.shape(fixed_low) == np.shape(fixed_high) == np.shape(test_predictions),
        "`fixed_low` and `fixed_high` need one value for each of `test_predictions`.",
    )
    low, high = np.asarray(fixed_low), np.asarray(fixed_high)
    require(np.all(low < high), "`fixed_low` should be below `fixed_high`.")
    require(
        values_equal((low + high) / 2, test_predictions, 1e-6),
        "Each interval should have its test prediction at the centre.",
    )
    require(
        values_equal(high - low, np.full(len(low), 2 * margin), 1e-6),
        "Each end should be one whole `margin` from the prediction.",
    )
    return "Each test prediction has an interval with the conformal margin."


def check_pinball_loss(pinball_loss: StudentFunction) -> str:
    cases = [
        Case(
            (np.array([10.0]), np.array([6.0]), 0.9),
            3.6,
            {"the two costs are exchanged.": 0.4, "`q` is not used.": 4},
        ),
        Case(
            (np.array([6.0]), np.array([10.0]), 0.9),
            0.4,
            {"a cost is negative.": -0.4, "both directions cost `q`.": 3.6},
        ),
        Case(
            (np.array([1.0, 5, 12]), np.array([3.0, 5, 2]), 0.25),
            4 / 3,
            {"that is the sum. Return the mean.": 4},
        ),
        Case(
            (np.array([0.31, -2.4, 7.2]), np.array([0.1, -2.15, 7.9]), 0.05), 0.913 / 3
        ),
    ]
    expect_cases(pinball_loss, cases)
    return "It gives each direction of error its own cost."


def check_conformal_quantiles(interval_errors: StudentFunction) -> str:
    cases = [
        Case(
            (np.array([7.0, 12, 25]), np.full(3, 10.0), np.full(3, 20.0)),
            [3, -2, 5],
            {
                "a truth inside its interval needs a negative error.": [3, 0, 5],
                "it drops the sign.": [3, 2, 5],
                "the signs are reversed.": [-3, 2, -5],
                "it measures from the farther end.": [-13, -8, -15],
                "it returns one maximum for all the cases.": 5,
            },
        ),
        Case(
            (
                np.array([0.93, -4.5, 2.25, 6]),
                np.array([0.12, -3.26, 2.25, 1]),
                np.array([1.07, -1, 8, 5.55]),
            ),
            [-0.14, 1.24, 0, 0.45],
        ),
    ]
    expect_cases(interval_errors, cases)
    return "The error is positive outside the interval, and negative inside it."


def check_group_margins(margins_by_group: StudentFunction) -> str:
    errors = np.array([0.25, 30, 0.75, 10, 0.55, 20, 4])
    groups = np.array(["b", "a", "b", "a", "b", "a", "c"])
    for coverage, expected in [(0.5, [20, 0.55, 4]), (0.75, [30, 0.75, np.inf])]:
        margins = call(margins_by_group, errors, groups, coverage)
        require(isinstance(margins, dict), "Return a dict from group to margin.")
        expect(
            f"The margins of a, b and c, for errors {errors.tolist()}, groups "
            f"{groups.tolist()} and coverage {coverage}",
            [margins.get(group) for group in "abc"],
            expected,
            hint="Pass one group's errors and `coverage` to `conformal_margin`.",
            reveal=True,
        )
    return "Each group's margin comes from its own errors."


def check_monotone_booster(monotone_booster: Any, X_train: Any, y_train: Any) -> str:
    from sklearn.base import clone

    require(
        getattr(monotone_booster, "max_iter", None) == 40,
        "Make `monotone_booster` with `make_booster`.",
    )
    require(hasattr(monotone_booster, "n_iter_"), "It is not fitted. Call `fit`.")
    directions = monotone_booster.monotonic_cst
    require(directions is not None, "Pass the directions as `monotonic_cst`.")
    if not isinstance(directions, dict):
        directions = dict(zip(X_train, directions, strict=True))
    # The model's own training data show which way each predictor moves the price.
    design = np.column_stack([X_train, np.ones(len(X_train))])
    slopes = np.linalg.lstsq(design, y_train)[0]
    for name, slope in zip(X_train, slopes, strict=False):
        require(directions.get(name), f"`{name}` has no constraint.")
        require(
            directions[name] == np.sign(slope),
            f"`{name}` has the wrong direction. Is a higher value better or worse?",
        )
    refitted = clone(monotone_booster).fit(X_train, y_train)
    require(
        values_equal(
            monotone_booster.predict(X_train), refitted.predict(X_train), 0.01
        ),
        "Fit it to `X_train` and `y_train`.",
    )
    return "Neither more weight nor a better grade can lower its price."
