"""Lab 11's searches, against the libraries and against trying every subset."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from tests.labs import solved


@pytest.fixture(scope="module")
def lab():
    return solved(11)


def test_the_labs_stump_is_the_best_subset(lab):
    levels, error = lab.best_subset(lab.cities, lab.prices)
    assert set(levels) == set(lab.cities[lab.stump_predictions < lab.prices.mean()])
    assert error == pytest.approx(np.mean((lab.prices - lab.stump_predictions) ** 2))


@pytest.mark.parametrize("seed", range(8))
def test_best_subset_matches_every_subset_and_both_libraries(lab, seed):
    rng = np.random.default_rng(seed)
    x = rng.choice(list("abcdefg"), 80, p=rng.dirichlet([2] * 7))
    y = rng.lognormal(size=80)
    levels, error = lab.best_subset(x, y)
    assert error == pytest.approx(lab.try_every_subset(x, y))
    X = pd.DataFrame({"x": x}, dtype="category")
    for model in (
        DecisionTreeRegressor(max_depth=1, categorical_features=["x"]),
        XGBRegressor(
            n_estimators=1, max_depth=1, reg_lambda=0, enable_categorical=True
        ),
    ):
        predictions = model.fit(X, y).predict(X)
        assert set(levels) == set(x[predictions == predictions.min()])


@pytest.mark.parametrize("seed", range(8))
def test_default_direction_matches_scikit_learn(lab, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=100)
    y = 4 * (x > 0) + rng.normal(size=100)
    x[:15] = np.nan
    tree = DecisionTreeRegressor(max_depth=1).fit(x[:, None], y)
    side, error = lab.choose_direction(x, y, tree.tree_.threshold[0])
    assert (side == "left") == tree.tree_.missing_go_to_left[0]
    assert error == pytest.approx(np.mean((y - tree.predict(x[:, None])) ** 2))


def test_encoders_treat_an_unknown_level_as_the_lab_says():
    X, y = [["a"], ["a"], ["b"]], [0.5, 1.5, 7]
    assert TargetEncoder().fit(X, y).transform([["c"]]).item() == 3
    for encoder in OrdinalEncoder(), OneHotEncoder():
        with pytest.raises(ValueError, match="unknown categories"):
            encoder.fit(X).transform([["c"]])
