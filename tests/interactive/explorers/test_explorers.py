"""The explorers' numbers, against scikit-learn, for each kind of input."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import forestlab as fl
from tests.interactive.support import BILLS, PENGUINS, X, Y, parse_plots, parse_readouts

TREE = DecisionTreeClassifier(max_depth=2, random_state=0).fit(BILLS, Y)
FOREST = RandomForestClassifier(3, random_state=0).fit(X, Y)
TABLE = PENGUINS[[*X, "species"]].assign(stage=X["fl"] / 12)


def count_left_gentoos(x, spl, cl, minsplit):
    return float((cl[x < spl] == "Gentoo").sum())


def read_every_explorer(select, training_rows):
    """Return all readouts, taking each argument from `select(columns)`."""
    figures = [
        fl.explore_split(select("fl"), select("species"), count_left_gentoos),
        fl.explore_growth(TREE, select(["bl", "bd"]), select("species")),
        fl.explore_bagging(FOREST, training_rows, select("species")),
        fl.explore_boosting(select("fl"), select("bd"), [select("stage")]),
    ]
    return [parse_readouts(figure) for figure in figures]


@pytest.fixture(scope="module")
def expected_readouts():
    return read_every_explorer(lambda columns: TABLE[columns], X)


@settings(max_examples=4)
@given(st.integers(0, 1000))
def test_row_and_column_order_is_irrelevant(expected_readouts, seed):
    generator = np.random.default_rng(seed)
    actual = read_every_explorer(
        lambda columns: TABLE[columns].sample(frac=1, random_state=generator),
        X.sample(frac=1, axis=1, random_state=generator),
    )
    assert actual == expected_readouts


@pytest.mark.parametrize(
    "table",
    [TABLE.convert_dtypes(), pl.DataFrame(TABLE.to_dict("list"))],
    ids=["nullable", "polars"],
)
def test_other_table_types_give_the_same_readouts(expected_readouts, table):
    actual = read_every_explorer(lambda columns: table[columns], table[list(X)[::-1]])
    assert actual == expected_readouts


def test_nullable_boolean_target_keeps_its_class_names():
    y = (Y == "Gentoo").astype("boolean")
    tree = DecisionTreeClassifier(max_depth=1).fit(BILLS, y)
    assert "219 False, 123 True" in parse_readouts(fl.explore_growth(tree, BILLS, y))[0]
    forest = RandomForestClassifier(25, oob_score=True, random_state=0).fit(X, y)
    readout = parse_readouts(fl.explore_bagging(forest, X, y))[-1]
    assert readout.endswith(f"{1 - forest.oob_score_:.1%}.")


def test_impurity_readouts_come_from_the_given_curves():
    p = np.linspace(1, 0, 1001)
    readouts = parse_readouts(fl.explore_impurity(pd.DataFrame({"Cube": p**3}, p)))
    assert len(readouts) == 101
    assert readouts[50] == "At p = 0.5: Cube 0.125."
    table = pl.DataFrame({"Cube": p**3, "p": p})
    assert parse_readouts(fl.explore_impurity(table)) == readouts


def test_split_readouts_come_from_mysplit():
    def mysplit(x, spl, cl, minsplit=5):
        x.sort()
        return np.nan if spl > 5 else abs(spl - 3) + minsplit

    x = np.array([4.0, 1, 2, 2, 8])
    assert parse_readouts(fl.explore_split(x, list("babab"), mysplit)) == [
        "x < 1.5. Left: 1 a, 0 b. Right: 1 a, 3 b. Impurity 2.5000.",
        "x < 3. Left: 2 a, 1 b. Right: 0 a, 2 b. Impurity 1.0000, the lowest of all.",
        "x < 6. Left: 2 a, 2 b. Right: 0 a, 1 b.",
    ]
    assert x[0] == 4


@pytest.mark.parametrize(
    ("mysplit", "message"),
    [
        (lambda *_, minsplit: ..., "does not return a number yet"),
        (lambda *_, minsplit: 1 / 0, "raised ZeroDivisionError"),
        (lambda *_, minsplit: (1, 2), "returned a tuple"),
        (lambda *_, minsplit: np.nan, "no finite number"),
    ],
)
def test_unfinished_mysplit_still_shows_counts(mysplit, message):
    figure = fl.explore_split([1, 2], ["a", "b"], mysplit)
    assert message in figure._repr_html_()
    assert "Left: 1 a, 0 b" in parse_readouts(figure)[0]


@pytest.mark.parametrize("depth", [1, 2, 4, None])
def test_growth_ends_at_the_trees_training_error(depth):
    tree = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(BILLS, Y)
    readouts = parse_readouts(fl.explore_growth(tree, BILLS, Y))
    assert len(readouts) == tree.get_n_leaves()
    assert f"Misclassified: {(tree.predict(BILLS) != Y).sum()} of" in readouts[-1]


def test_growth_handles_no_split_and_too_many():
    root = DecisionTreeClassifier(min_samples_split=999).fit(BILLS, Y)
    assert len(parse_readouts(fl.explore_growth(root, BILLS, Y))) == 1
    noise = np.random.default_rng(0).permutation(Y)
    tree = DecisionTreeClassifier(random_state=0).fit(BILLS, noise)
    assert "These are the first" in fl.explore_growth(tree, BILLS, noise)._repr_html_()


def test_growth_axes_follow_the_column_order_of_x():
    swapped = BILLS[["bd", "bl"]]
    refitted = DecisionTreeClassifier(max_depth=2, random_state=0).fit(swapped, Y)
    figures = [fl.explore_growth(tree, swapped, Y) for tree in (TREE, refitted)]
    actual, expected = ([e.attrib for e in parse_plots(f)[0].iter()] for f in figures)
    assert actual == expected
    assert parse_readouts(figures[0]) == parse_readouts(
        fl.explore_growth(TREE, BILLS, Y)
    )


def test_growth_unwraps_a_search_over_a_pipeline_and_states_its_units():
    pipeline = make_pipeline(StandardScaler(), DecisionTreeClassifier(random_state=0))
    grid = {"decisiontreeclassifier__max_depth": [2]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(BILLS, Y)
    figure = fl.explore_growth(search, BILLS, Y)
    error_count = (search.predict(BILLS) != Y).sum()
    assert f"Misclassified: {error_count} of" in parse_readouts(figure)[-1]
    assert "is bl ≤ -0." in parse_readouts(figure)[1]
    assert "transformers" in figure.body
    assert "transformers" not in fl.explore_growth(TREE, BILLS, Y).body


def test_bagging_matches_scikit_learns_out_of_bag_error():
    def fit_pipeline(tree_count):
        forest = RandomForestClassifier(tree_count, oob_score=True, random_state=0)
        return make_pipeline(StandardScaler(), forest).fit(X, Y)

    readouts = parse_readouts(fl.explore_bagging(fit_pipeline(60), X, Y))
    assert len(readouts) == 50
    for tree_count in (30, 50):
        expected = 1 - fit_pipeline(tree_count)[-1].oob_score_
        assert readouts[tree_count - 1].endswith(f"{expected:.1%}.")


def test_boosting_matches_scikit_learns_training_loss():
    model = GradientBoostingRegressor(n_estimators=200).fit(X[["fl"]], X["bd"])
    figure = fl.explore_boosting(X["fl"], X["bd"], model.staged_predict(X[["fl"]]))
    numbers = [re.findall(r"\d[\d.]*\d|\d", text) for text in parse_readouts(figure)]
    losses = [X["bd"].var(ddof=0), *model.train_score_]
    assert numbers[-1][0] == "200"
    for round_number, _, loss in numbers:
        assert float(loss) == pytest.approx(losses[int(round_number)], abs=0.005)
