"""Lab 12's by-hand parts, against scikit-learn."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.tree import DecisionTreeRegressor

from tests.labs import solved


@pytest.fixture(scope="module")
def lab():
    return solved(12)


def test_paper_forecasts_match_fitted_models(lab):
    def forecast_price(model):
        model.fit([[2008], [2009], [2010], [2011]], [100, 110, 120, 130])
        return model.predict([[2015]]).item()

    assert forecast_price(LinearRegression()) == pytest.approx(lab.line_forecast)
    assert forecast_price(DecisionTreeRegressor(max_depth=1)) == lab.stump_forecast
    assert forecast_price(DecisionTreeRegressor()) == lab.tree_forecast
    assert forecast_price(RandomForestRegressor(20, random_state=0)) < lab.tree_forecast


@pytest.mark.parametrize(("fold_count", "block_size"), [(2, 1), (3, 4), (5, 2)])
def test_folds_are_time_series_splits_of_the_dates(lab, fold_count, block_size):
    times = np.random.default_rng(0).integers(20, size=200) ** 2 / 12
    distinct = np.unique(times)
    expected = TimeSeriesSplit(fold_count, test_size=block_size).split(distinct)
    actual = lab.split_by_time(times, fold_count, block_size)
    for actual_fold, expected_fold in zip(actual, expected, strict=True):
        for rows, indices in zip(actual_fold, expected_fold, strict=True):
            assert set(rows) == set(np.flatnonzero(np.isin(times, distinct[indices])))


@pytest.mark.parametrize(("count", "factor"), [(7, 2), (10, 3)])
def test_halving_matches_scikit_learn(lab, count, factor):
    errors = np.random.default_rng(0).random((count, 10))
    search = HalvingGridSearchCV(
        DecisionTreeRegressor(),
        {"random_state": range(count)},
        factor=factor,
        resource="max_depth",
        min_resources=1,
        max_resources=9,
        cv=2,
        scoring=lambda tree, X, y: -errors[tree.random_state, tree.max_depth],
    ).fit(np.eye(4), np.arange(4))
    actual = lab.run_halving(lambda *index: errors[index], range(count), 1, factor)
    assert actual == search.best_params_["random_state"]


def test_nested_error_matches_a_cross_validated_search(lab):
    # A constant model does not depend on its training folds.
    y, constants = np.random.default_rng(0).normal(size=20), np.linspace(-1, 1, 7)
    errors = ((y.reshape(5, 4) - constants[:, None, None]) ** 2).mean(axis=2)
    model, scoring = DummyRegressor(strategy="constant"), "neg_mean_squared_error"
    search = GridSearchCV(model, {"constant": constants}, cv=4, scoring=scoring)
    expected = -cross_val_score(search, y[:, None], y, cv=5, scoring=scoring).mean()
    assert lab.nested_error(errors) == pytest.approx(expected)
