"""Each error names its cause, and following its advice gives the correct result."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder

from forestlab import oob_importance, oob_votes, proximity
from tests.inspection.reference import (
    assert_diagnostics_match,
    compute_proximity,
    make_data,
)

X, y = make_data()


def make_forest(**options):
    return RandomForestClassifier(6, random_state=0, **options)


def assert_oob_error(message, model, table=X, target=y):
    with pytest.raises(ValueError, match=message):
        oob_votes(model, table)
    with pytest.raises(ValueError, match=message):
        oob_importance(model, table, target)


def test_unfitted_model():
    for model in (
        make_forest(),
        make_pipeline(StandardScaler(), make_forest()),
        GridSearchCV(make_forest(), {}),
    ):
        with pytest.raises(NotFittedError, match="Call 'fit'"):
            oob_votes(model, X)
        assert oob_votes(model.fit(X, y), X).shape == (60, 3)


@pytest.mark.parametrize(
    "model",
    [
        AdaBoostClassifier(n_estimators=2),
        GradientBoostingClassifier(n_estimators=2),
        BaggingClassifier(KNeighborsClassifier(), 2),
        KNeighborsClassifier(),
    ],
)
def test_unsupported_model(model):
    with pytest.raises(TypeError, match=f"this {type(model).__name__} is not"):
        proximity(model.fit(X, y), X)


@pytest.mark.parametrize(
    ("model", "advice"),
    [
        (make_forest(bootstrap=False), {"bootstrap": True}),
        (BaggingClassifier(bootstrap=False, random_state=0), {"bootstrap": True}),
        (GridSearchCV(make_forest(), {}, cv=2, refit=False), {"refit": True}),
    ],
)
def test_parameter_that_prevents_oob_results(model, advice):
    message = " and ".join(f"{name}={value}" for name, value in advice.items())
    assert_oob_error(f"Fit it again with {message}", model.fit(X, y))
    model.set_params(**advice).fit(X, y)
    assert_diagnostics_match(model, X, y, getattr(model, "best_estimator_", None))


@pytest.mark.parametrize("model_class", [RandomForestClassifier, BaggingClassifier])
def test_warm_start_on_other_rows(model_class):
    model = model_class(n_estimators=5, warm_start=True, random_state=0).fit(X, y)
    model.set_params(n_estimators=6).fit(*make_data(seed=1))
    assert_oob_error("again with warm_start=False", model)
    assert_diagnostics_match(model.set_params(warm_start=False).fit(X, y), X, y)


def test_one_warm_start_on_other_rows_in_a_large_forest():
    forest = RandomForestClassifier(30, warm_start=True, random_state=0).fit(X, y)
    forest.set_params(n_estimators=31).fit(*make_data(seed=1))
    forest.set_params(n_estimators=33).fit(X, y)
    assert_oob_error("again with warm_start=False", forest)


def test_two_swapped_rows_are_detected():
    forest = RandomForestClassifier(40, random_state=0).fit(X, y)
    assert_diagnostics_match(forest, X, y)
    for row in np.flatnonzero(y != y.iloc[0])[:10]:
        order = np.arange(len(X))
        order[[0, row]] = row, 0
        assert_oob_error("training order", forest, X.iloc[order])


def test_warm_start_on_the_same_rows_is_accepted():
    forest = make_forest(warm_start=True).fit(X, y)
    assert_diagnostics_match(forest.set_params(n_estimators=8).fit(X, y), X, y)


@pytest.mark.parametrize("max_samples", [None, 40])
def test_rows_other_than_the_training_rows(max_samples):
    forest = make_forest(max_samples=max_samples).fit(X, y)
    assert_oob_error("X has 50 rows", forest, X[:50], y[:50])
    assert_oob_error("pass the X that was passed to fit", forest, X.sort_index())
    assert_oob_error("pass the X that was passed to fit", forest, X * 2)
    assert_diagnostics_match(forest, X, y)


def test_wrong_columns():
    forest = make_forest().fit(X, y)
    assert_oob_error(r"X lacks the columns \['d'\]", forest, X[list("abc")])
    assert_oob_error("X has 3 columns", forest, X.to_numpy()[:, :3])
    forest.fit(X.to_numpy(), y)
    assert_oob_error(r"X has shape \(60, 3\)", forest, X.to_numpy()[:, :3])


def test_last_step_of_a_pipeline_with_untransformed_input():
    pipeline = make_pipeline(StandardScaler(), make_forest()).fit(X * 100, y)
    assert_oob_error("pass the whole pipeline", pipeline[-1], X * 100)
    with pytest.raises(ValueError, match="pass the whole pipeline"):
        proximity(pipeline[-1], X * 100)
    scaled = pipeline[0].transform(X * 100)
    assert_diagnostics_match(pipeline, X * 100, y, pipeline[-1], scaled)


def test_column_names_that_the_forest_lacks():
    forest = make_forest().fit(X.to_numpy(), y)
    assert_diagnostics_match(forest, X, y)
    reordered = X[list("dcba")]
    with pytest.raises(ValueError, match=r"pass X\.to_numpy\(\)"):
        proximity(forest, reordered)
    assert_diagnostics_match(forest, reordered[list("abcd")].to_numpy(), y)


def test_pipeline_that_cross_fits():
    table, encoder, forest = X.round(), TargetEncoder(), make_forest()
    pipeline = make_pipeline(encoder, forest).fit(table, y)
    assert_oob_error("fit the forest on that step's output", pipeline, table)
    encoded = encoder.fit_transform(table, y)
    assert_diagnostics_match(forest.fit(encoded, y), encoded, y)


@pytest.mark.parametrize("class_weight", [None, "balanced_subsample"])
def test_wrong_target(class_weight):
    forest = make_forest(class_weight=class_weight).fit(X, y)
    for target, message in [
        (y.to_numpy()[:10], "y has 10 rows, but X has 60"),
        (y.replace("x", "w"), "y contains 'w'"),
        (y.sort_index().to_numpy(), "y is not the target"),
        (y.reset_index(drop=True), "y is not the target"),
    ]:
        with pytest.raises(ValueError, match=message):
            oob_importance(forest, X, target)
    assert_diagnostics_match(forest, X, y)


def test_regression():
    forest = RandomForestRegressor(30, random_state=0).fit(X, X["a"])
    with pytest.raises(ValueError, match="y is not the target"):
        oob_importance(forest, X, X["b"])
    with pytest.raises(TypeError, match="oob_score=True"):
        oob_votes(forest, X)
    forest.set_params(oob_score=True).fit(X, X["a"])
    assert np.corrcoef(forest.oob_prediction_, X["a"])[0, 1] > 0.9


def test_several_targets():
    forest = make_forest().fit(X, np.column_stack([y, y]))
    assert_oob_error("single column of y", forest)
    assert_diagnostics_match(forest.fit(X, y), X, y)


@pytest.mark.parametrize("rare_count", [5, 20])
def test_class_that_is_almost_never_out_of_bag(rare_count):
    table, _ = make_data(row_count=300)
    is_rare = table["a"].rank() <= rare_count
    target = is_rare.map({True: "rare", False: "common"})
    forest = make_forest(class_weight="balanced").fit(table, target)
    with pytest.raises(ValueError, match=r"\['rare'\].*'balanced_subsample' or None"):
        oob_importance(forest, table, target)
    for class_weight in ("balanced_subsample", None):
        forest.set_params(class_weight=class_weight).fit(table, target)
        assert oob_importance(forest, table, target, 0).idxmax() == "a"


def test_no_row_out_of_bag():
    forest = make_forest(max_samples=2000).fit(X, y)
    with pytest.raises(ValueError, match="smaller max_samples"):
        oob_importance(forest, X, y)
    assert_diagnostics_match(forest.set_params(max_samples=60).fit(X, y), X, y)


def test_sparse_size_limit(monkeypatch):
    monkeypatch.setattr("forestlab.inspection.forests.MAX_DENSE_VALUES", 60 * 80)
    encoder, forest = OneHotEncoder(), make_forest()
    pipeline = make_pipeline(encoder, forest).fit(X, y)
    assert_oob_error("max_categories=20", pipeline)
    pipeline.set_params(onehotencoder__max_categories=20).fit(X, y)
    assert_diagnostics_match(pipeline, X, y, forest, encoder.transform(X).toarray())


def test_proximity_size_limit(monkeypatch):
    forest = make_forest().fit(X, y)
    with pytest.raises(ValueError, match=r"at most 10,000 rows.*X\.sample\(10000\)"):
        proximity(forest, pd.concat([X] * 167))
    monkeypatch.setattr("forestlab.inspection.proximity.MAX_PROXIMITY_ROWS", 20)
    subset = X.sample(20, random_state=0)
    expected = compute_proximity(forest, subset)
    np.testing.assert_allclose(proximity(forest, subset), expected, atol=1e-6)
