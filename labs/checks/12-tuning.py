"""Checks for tuning and forecasting."""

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


def check_random_search(
    search: Any, distributions: Any, X_train: Any, y_train: Any
) -> str:
    require(
        hasattr(search, "param_distributions"),
        "`search` should be a RandomizedSearchCV.",
    )
    require(hasattr(search, "cv_results_"), "`search` is not fitted. Call `fit`.")
    candidates = search.cv_results_["params"]
    require(len(candidates) == 12, f"Try 12 candidates, not {len(candidates)}.")
    require(set(candidates[0]) == set(distributions), "Search all of `distributions`.")
    require(
        getattr(search.estimator, "max_iter", None) == 30,
        "Search the model from `make_booster()`.",
    )
    require(
        search.n_splits_ == 2 and getattr(search.cv, "shuffle", False),
        "Pass `random_folds` as `cv`.",
    )
    require(
        search.scoring == "neg_mean_absolute_error",
        "Pass `SCORING` as `scoring`. The default score is R², not the MAE.",
    )
    # Boosting for squared error keeps the mean of its training targets.
    require(
        not search.refit
        or (
            search.n_features_in_ == X_train.shape[1]
            and values_equal(search.predict(X_train).mean(), y_train.mean(), 0.01)
        ),
        "Fit the search to `X_train` and `y_train`.",
    )
    return "The search cross-validated 12 candidates by their MAE."


def check_successive_halving(run_halving: StudentFunction) -> str:
    # Each row has the candidates, the first budget, the factor and the budgets used.
    cases: list[tuple[list[float], int, int, list[int]]] = [
        ([0.3, 0.1, 0.2], 5, 3, [5] * 3),
        ([0.4, 0.2, 0.1, 0.3], 5, 2, [5] * 4 + [10] * 2),
        ([7, 3, 9, 1, 5, 8, 2, 6, 4, 10], 2, 3, [2] * 10 + [6] * 4 + [18] * 2),
    ]
    for candidates, budget, factor, expected_budgets in cases:
        budgets: list[float] = []

        def compute_error(
            candidate: float, budget: float, budgets: list[float] = budgets
        ) -> float:
            budgets.append(budget)
            require(len(budgets) < 100, "The list of candidates does not shrink.")
            return candidate

        actual = call(run_halving, compute_error, candidates, budget, factor)
        what = f"{format_value(candidates)}, budget={budget} and factor={factor}"
        expect(
            f"The budgets passed to compute_error, for {what}",
            budgets,
            expected_budgets,
            hint="Round the number to keep up, and multiply the budget by `factor`.",
            reveal=True,
        )
        expect(
            f"The result, when each candidate is its own error, for {what}",
            actual,
            min(candidates),
            {"it keeps the highest errors.": max(candidates)},
            reveal=True,
        )
    errors = {"a": [4, 0], "b": [1, 3], "c": [3, 0], "d": [2, 1]}
    actual = call(run_halving, lambda c, n: errors[c][n - 1], list(errors), 1, 2)
    require(actual == "d", "Rank the remaining candidates again at each budget.")
    return "Each stage keeps the best candidates, and gives them a larger budget."


def check_nested_validation(nested_error: StudentFunction) -> str:
    cases = [
        Case(
            (np.array([[1.0, 6], [4, 2]]),),
            5,
            {
                "the held-out fold takes part in the choice.": 3,
                "it chooses the highest error, or by the held-out fold.": 1.5,
                "that is the sum. Return the mean.": 10,
            },
        ),
        Case(
            (np.array([[0.0, 0, 9, 1], [2, 2, 2, 2], [5, 4, 6, 7]]),),
            3.75,
            hint="Take a mean for each candidate, and a mean of the held-out errors.",
        ),
        Case((np.array([[0.31, 0.12, 0.23], [0.14, 0.25, 0.2]]),), 0.76 / 3),
    ]
    expect_cases(nested_error, cases)
    return "No fold helps to choose the candidate that it measures."


def check_paper_forecast(
    line_forecast: Any, stump_forecast: Any, tree_forecast: Any
) -> str:
    mistakes = {"that is the line's value in 2012.": 140}
    hint = "How much does the price rise each year?"
    expect("line_forecast", line_forecast, 170, mistakes, hint=hint)
    hint = "Follow 2015 to its leaf, and take the mean of the training cases there."
    mistakes = {
        "that is the mean of all four years, with no split.": 115,
        "that is the leaf of the earlier years.": 105,
        "the best split leaves more than one year on each side.": 130,
    }
    expect("stump_forecast", stump_forecast, 125, mistakes, hint=hint)
    mistakes = {"that continues the trend. What does a leaf hold?": 170}
    expect("tree_forecast", tree_forecast, 130, mistakes, hint=hint)
    return "All three forecasts are right."


def check_time_folds(split_by_time: StudentFunction) -> str:
    cases = [
        Case(
            (np.array([1, 2, 3]), 1, 1),
            [([0, 1], [2])],
            {"the validation time is in the training rows.": [([0, 1, 2], [2])]},
        ),
        Case(
            (np.array([1, 2, 3, 4]), 2, 1),
            [([0, 1], [2]), ([0, 1, 2], [3])],
            {
                "a fold trains on later times.": [([0, 1, 3], [2]), ([0, 1, 2], [3])],
                "a block runs to the last time.": [([0, 1], [2, 3]), ([0, 1, 2], [3])],
            },
        ),
        Case(
            (np.array([2003, 2001, 2002, 2003, 2001]), 2, 1),
            [([1, 4], [2]), ([1, 2, 4], [0, 3])],
            hint="Count distinct times, not rows. The rows may be in any order.",
        ),
        Case(
            (np.array([0.5, -3, 0.25, 9, 0.1, 40, 0.25, 0.75, 12]), 2, 3),
            [([1, 4], [0, 2, 6, 7]), ([0, 1, 2, 4, 6, 7], [3, 5, 8])],
            hint="A block is `block_size` distinct times, however far apart they are.",
        ),
    ]
    expect_cases(split_by_time, cases)
    return "Every fold validates on times after those that it trains on."


def check_growth_forecast(forecast_growth: StudentFunction) -> str:
    import pandas as pd
    from sklearn.dummy import DummyRegressor
    from sklearn.tree import DecisionTreeRegressor

    columns = ["city", "month", "last_year", "price"]
    past_rows = [[0, 1, 100.0, 112.5], [1, 1, 50.4, 37.8], [1, 2, 20.0, 30.0]]
    past = pd.DataFrame(past_rows, index=[7, 2, 5], columns=columns)
    future_rows = [[1, 2, 200.5, np.nan], [0, 1, 80.25, np.nan]]
    future = pd.DataFrame(future_rows, index=[9, 2], columns=columns)
    expect(
        "The forecast for last year's prices of 200.5 and 80.25, when their growth "
        "factors were 1.5 and 1.125",
        call(forecast_growth, DecisionTreeRegressor(), past, future),
        [300.75, 90.28125],
        {
            "those are growth factors. Turn them into prices.": [1.5, 1.125],
            "it uses the future's `price`, which is unknown.": [np.nan, np.nan],
            "the growth factor is inverted.": [200.5 / 1.5, 80.25 / 1.125],
            "it models the difference, not the ratio.": [210.5, 92.75],
        },
        reveal=True,
    )
    expect(
        "The same forecast from a model that always predicts the mean, 1.125",
        call(forecast_growth, DummyRegressor(), past, future),
        [225.5625, 90.28125],
        hint="Use the `model` that is passed in.",
        reveal=True,
    )
    return "It predicts a growth factor, and applies it to last year's price."
