"""The forest diagnostics equal their definitions, for every supported input."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    BaggingClassifier,
    BaggingRegressor,
    ExtraTreesClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from forestlab import load_penguins, mean_recall, oob_importance, oob_votes, proximity
from tests.inspection.reference import (
    assert_diagnostics_match,
    compute_proximity,
    make_data,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(scope="module")
def fitted():
    X, y = make_data()
    return RandomForestClassifier(6, random_state=0).fit(X, y), X, y


@settings(max_examples=30)
@given(
    st.integers(0, 99),
    st.sampled_from([0, 0.15]),
    st.builds(
        lambda forest_class, **options: forest_class(
            5, bootstrap=True, random_state=0, **options
        ),
        st.sampled_from([RandomForestClassifier, ExtraTreesClassifier]),
        max_samples=st.sampled_from([None, 0.5, 20]),
        min_samples_leaf=st.sampled_from([1, 4]),
        ccp_alpha=st.sampled_from([0, 0.05]),
        class_weight=st.sampled_from([None, "balanced", "balanced_subsample"]),
    ),
    st.booleans(),
)
def test_forests_match_the_definitions(seed, missing_rate, forest, use_arrays):
    X, y = make_data(seed, missing_rate=missing_rate)
    if use_arrays:
        X, y = X.to_numpy(), y.to_numpy()
    assert_diagnostics_match(forest.fit(X, y), X, y)


@pytest.mark.parametrize(
    "forest",
    [
        BaggingClassifier(),
        BaggingClassifier(max_features=3, bootstrap_features=True),
        BaggingClassifier(max_features=2, bootstrap=False, max_samples=0.5),
        RandomForestClassifier(min_impurity_decrease=1),
    ],
    ids=repr,
)
def test_other_classifiers_match_the_definitions(forest):
    X, y = make_data()
    forest.set_params(n_estimators=6, random_state=0).fit(X, y)
    assert_diagnostics_match(forest, X, y)


@pytest.mark.parametrize(
    "forest",
    [
        RandomForestRegressor(),
        RandomForestRegressor(criterion="absolute_error", max_depth=2),
        RandomForestRegressor(criterion="poisson"),
        RandomForestRegressor(monotonic_cst=[1, 0, -1, 0]),
        BaggingRegressor(),
    ],
    ids=repr,
)
def test_regressors_match_the_definitions(forest):
    X, _ = make_data()
    y = np.exp(X["c"])
    forest.set_params(n_estimators=6, random_state=0)
    forest.fit(X, y, sample_weight=np.linspace(1, 2, len(X)))
    assert_diagnostics_match(forest, X, y)


@settings(max_examples=15)
@given(st.permutations(list("abcd")), st.permutations(range(60)))
def test_column_order_and_target_order_do_not_matter(fitted, columns, order):
    forest, X, y = fitted
    reordered = X.assign(unused="text")[["unused", *columns]]
    assert_diagnostics_match(forest, reordered, y.iloc[order], features=X, target=y)
    polars_table = pl.DataFrame(reordered.to_dict("list"))
    assert_diagnostics_match(forest, polars_table, pl.Series(y.tolist()), features=X)


@settings(max_examples=15)
@given(st.permutations(range(60)))
def test_row_order_gives_the_same_result_or_an_error(fitted, order):
    forest, X, _ = fitted
    reordered = X.iloc[order]
    pd.testing.assert_frame_equal(
        proximity(forest, reordered).loc[X.index, X.index], proximity(forest, X)
    )
    try:
        votes = oob_votes(forest, reordered)
    except ValueError as error:
        assert "training order" in str(error)
    else:
        pd.testing.assert_frame_equal(votes.loc[X.index], oob_votes(forest, X))


def test_arrays_lists_and_dicts_are_accepted_by_a_forest_with_names(fitted):
    forest, X, y = fitted
    for table in (X.to_numpy(), X.to_numpy().tolist(), X[list("dcba")].to_dict("list")):
        assert_diagnostics_match(forest, table, y, features=X)


def test_nullable_dtypes():
    X, y = make_data(missing_rate=0.1)
    nullable_X, nullable_y = X.convert_dtypes(), (y == "x").astype("boolean")
    forest = RandomForestClassifier(6, random_state=0).fit(nullable_X, nullable_y)
    assert_diagnostics_match(forest, nullable_X, nullable_y, None, X, y == "x")


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_categorical_features(library):
    X, _ = make_data(row_count=120)
    codes = np.random.default_rng(1).integers(0, 5, len(X))
    colours = np.array(["blue", "green", "red", "white", None])[codes].tolist()
    y = np.isin(codes, [0, 2]) ^ (X["a"] > 1).to_numpy()
    encoded = X.assign(b=np.where(codes < 4, codes, np.nan))
    if library == "pandas":
        order = ["white", "red", "unused", "blue", "green"]
        table = X.assign(b=pd.Categorical(colours, categories=order))
    else:
        # scikit-learn encodes polars' null as a category of its own.
        encoded = X.assign(b=codes)
        column = pl.Series(colours, dtype=pl.Categorical)
        table = pl.DataFrame(X.to_dict("list")).with_columns(b=column)
    forest = RandomForestClassifier(
        6, categorical_features="from_dtype", random_state=0
    )
    # scikit-learn 1.10.0 warns about its own encoded copy of the table.
    with warnings.catch_warnings(action="ignore"):
        forest.fit(table, y)
    assert_diagnostics_match(forest, table, y, features=encoded)
    leaves = forest.apply(table[:7])
    expected = (leaves[:, None] == leaves).mean(axis=2)
    np.testing.assert_allclose(proximity(forest, table[:7]), expected, atol=1e-6)


def test_pipelines_and_searches():
    X, y = make_data()
    forest = RandomForestClassifier(6, random_state=0)
    pipeline = make_pipeline("passthrough", StandardScaler(), forest).fit(X, y)
    grid = {"randomforestclassifier__max_depth": [None]}
    search = GridSearchCV(make_pipeline(StandardScaler(), forest), grid, cv=2).fit(X, y)
    scaled = StandardScaler().fit_transform(X)
    reordered = X[list("dcba")]
    for model in (pipeline, search, FrozenEstimator(search)):
        assert_diagnostics_match(model, reordered, y, forest, scaled)
        assert oob_votes(model, reordered).index.equals(X.index)
        assert list(oob_importance(model, reordered, y).index) == list("abcd")


def test_sparse_one_hot_pipeline():
    X, y = make_data()
    X["group"] = (X["a"] * 5).round().astype(str)
    encoder = make_column_transformer((OneHotEncoder(), ["group"]))
    forest = RandomForestClassifier(6, random_state=0)
    pipeline = make_pipeline(encoder, forest).fit(X, y)
    encoded = encoder.transform(X)
    assert_diagnostics_match(pipeline, X, y, forest, encoded.toarray())
    assert_diagnostics_match(forest, encoded, y, features=encoded.toarray())
    names = oob_importance(pipeline, X, y).index
    assert list(names) == list(encoder.get_feature_names_out())


def test_pipeline_without_feature_names_numbers_its_features():
    X, y = make_data()
    reverse = FunctionTransformer(lambda table: table.to_numpy()[:, ::-1])
    pipeline = make_pipeline(reverse, RandomForestClassifier(6, random_state=0))
    assert list(oob_importance(pipeline.fit(X, y), X, y).index) == [0, 1, 2, 3]


def test_votes_for_an_array_are_matched_by_position():
    penguins = load_penguins().reset_index(drop=True).sort_values("bl")
    X, y = penguins[["bl", "bd", "fl", "bm"]].to_numpy(), penguins["species"]
    forest = RandomForestClassifier(30, random_state=0).fit(X, y)
    predicted = oob_votes(forest, X).idxmax(axis=1)
    assert mean_recall(y, predicted) == mean_recall(list(y), list(predicted)) > 0.95


def test_results_have_the_labels_of_the_input(fitted):
    forest, X, y = fitted
    votes = oob_votes(forest, X)
    assert votes.index.equals(X.index)
    assert list(votes.columns) == ["x", "y", "z"]
    assert proximity(forest, X).columns.equals(X.index)
    assert list(oob_importance(forest, X, y).index) == list("abcd")


def test_proximity_of_new_rows_with_more_than_255_trees_and_nodes():
    X, y = make_data(row_count=400)
    forest = RandomForestClassifier(260, random_state=0)
    forest.fit(X, np.random.default_rng(0).permutation(y))
    new_X, _ = make_data(seed=1)
    expected = compute_proximity(forest, new_X)
    np.testing.assert_allclose(proximity(forest, new_X), expected, atol=1e-6)
