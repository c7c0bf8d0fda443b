"""Each error names its cause, and its remediation leads to a correct figure."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import forestlab as fl
from tests.interactive.support import BILLS, PENGUINS, X, Y, parse_readouts

LARGE = PENGUINS.sample(1200, replace=True, random_state=0, ignore_index=True)
SAMPLE = LARGE.sample(1000, random_state=0)
TALL = pd.DataFrame(np.random.default_rng(0).normal(size=(50_001, 3)))
WIDE = np.random.default_rng(0).normal(size=(20, 101))
CURVES = pd.DataFrame({"q": [0, 0.5, 1], **{name: [0, 1, 0] for name in "abcde"}})
ENCODER = LabelEncoder().fit(Y)
INCOMPLETE = pd.DataFrame({"x": [1, 2, None], "cl": list("abb")})
ISLANDS = pd.DataFrame({"bl": X["bl"], "island": PENGUINS["island"].astype("category")})
FLIPPERS = X[["fl"]]


def fit_stump(data=BILLS, **parameters):
    return DecisionTreeClassifier(max_depth=1, **parameters).fit(data, Y)


def fit_forest(data=X, y=Y, **parameters):
    return RandomForestClassifier(3, random_state=0, **parameters).fit(data, y)


def fit_booster():
    booster = GradientBoostingRegressor(n_estimators=2)
    return make_pipeline(StandardScaler(), booster).fit(FLIPPERS, X["bd"])


def explore_bagging_of(table, y=None):
    y = table["species"] if y is None else y
    return fl.explore_bagging(fit_forest(table[list(X)], y), table[list(X)], y)


def explore_boosting_of(table):
    model = fit_booster()
    stages = model[-1].staged_predict(model[:-1].transform(table[["fl"]]))
    return fl.explore_boosting(table["fl"], table["bd"], stages)


def explore_split_of(x, cl):
    return fl.explore_split(x, cl, lambda *_, minsplit: 0)


FULL_TOUR = "Tour of 342 rows in 4 dimensions"
STUMP_ERROR = f"Misclassified: {(fit_stump().predict(BILLS) != Y).sum()} of 342"
# The invalid call, its message, the call that follows the advice, and its result.
CASES = [
    (
        lambda: fl.tour(BILLS.assign(flat=0)),
        r"\(constant: flat\).*use scatter_view",
        lambda: fl.scatter_view(BILLS, "bl", "bd"),
        "bd against bl, for 342 rows",
    ),
    (
        lambda: fl.tour(WIDE),
        r"101 columns.*PCA\(10\)",
        lambda: fl.tour(PCA(10).fit_transform(WIDE), scale=False),
        "20 rows in 10 dimensions",
    ),
    (lambda: fl.tour(X.join(Y)), "'species'.*Drop", lambda: fl.tour(X), FULL_TOUR),
    (
        lambda: fl.tour(X.astype(str)),
        "pd.to_numeric",
        lambda: fl.tour(X.astype(str).apply(pd.to_numeric)),
        FULL_TOUR,
    ),
    (
        lambda: fl.scatter_view(X[:0], "bl", "bd"),
        "data has no rows",
        lambda: fl.scatter_view(X[:1], "bl", "bd"),
        "for 1 rows",
    ),
    (
        lambda: fl.tour(X.assign(gap=np.nan)),
        "Every row of data.*fillna",
        lambda: fl.tour(X.assign(gap=np.nan).fillna(0)),
        FULL_TOUR,
    ),
    (
        lambda: fl.tour(TALL),
        r"\.sample\(50000\)",
        lambda: fl.tour(TALL.sample(50000)),
        "50,000 rows",
    ),
    (
        lambda: fl.tour(X, Y.to_numpy()[:5]),
        "labels has 5 rows.*same rows",
        lambda: fl.tour(X, Y.to_numpy()),
        FULL_TOUR,
    ),
    (
        lambda: fl.tour(X, "species"),
        r"table\['species'\]",
        lambda: fl.tour(X, PENGUINS["species"]),
        FULL_TOUR,
    ),
    (
        lambda: fl.tour(X, Y.reset_index(drop=True)),
        r"labels\.to_numpy\(\)",
        lambda: fl.tour(X, Y.reset_index(drop=True).to_numpy()),
        FULL_TOUR,
    ),
    (
        lambda: fl.tour(X, X["bm"]),
        "labels has 94 classes.*pd.qcut",
        lambda: fl.tour(X, pd.qcut(X["bm"], 4)),
        FULL_TOUR,
    ),
    (
        lambda: fl.tour(X, edges="all"),
        "Pass vertices",
        lambda: fl.tour(X, vertices=X[:2], edges="all"),
        "vertices are 0, 1",
    ),
    (
        lambda: fl.tour(X, vertices=BILLS[:2]),
        "columns of data",
        lambda: fl.tour(X, vertices=X[:2]),
        "vertices are 0, 1",
    ),
    (
        lambda: fl.tour(X, vertices=X),
        "fewer vertices",
        lambda: fl.tour(X, vertices=X[:3]),
        "vertices are 0, 1, 2",
    ),
    (
        lambda: fl.tour(X, vertices=X[:2], edges=[(0, 7)]),
        r"names: \[0, 1\]",
        lambda: fl.tour(X, vertices=X[:2], edges=[(0, 1)]),
        FULL_TOUR,
    ),
    (
        lambda: fl.ternary_view(X),
        r"4 columns.*simplex_coordinates",
        lambda: fl.tour(fl.simplex_coordinates(X), scale=False),
        "342 rows in 3 dimensions",
    ),
    (
        lambda: fl.ternary_view([[1, -1, 1]]),
        "negative.*shares or counts",
        lambda: fl.ternary_view([[1, 0, 1], [2, 2, 2]]),
        "for 2 rows",
    ),
    (
        lambda: fl.scatter_view(X, "bl", "beak"),
        "y must name.*'fl'",
        lambda: fl.scatter_view(X, "bl", "fl"),
        "fl against bl",
    ),
    (
        lambda: fl.confusion_view(Y, ENCODER.transform(Y)),
        "inverse_transform",
        lambda: fl.confusion_view(Y, ENCODER.inverse_transform(ENCODER.transform(Y))),
        "342 predicted correctly",
    ),
    (
        lambda: fl.confusion_view(X["bm"], X["bm"]),
        "truth has 94 classes",
        lambda: fl.confusion_view(*[pd.qcut(X["bm"], 4)] * 2),
        "342 predicted correctly",
    ),
    (
        lambda: fl.confusion_view(Y, Y[:9]),
        r"truth\.loc\[predicted\.index\]",
        lambda: fl.confusion_view(Y.loc[Y[:9].index], Y[:9]),
        "9 predicted correctly",
    ),
    (
        lambda: fl.link(fl.tour(X), fl.tour(X[:9])),
        "Panel 2 has 9 rows",
        lambda: fl.link(fl.tour(X), fl.tour(X)),
        FULL_TOUR,
    ),
    (
        lambda: fl.link(fl.tour(X), fl.tour(X.reset_index(drop=True))),
        r"panel_2_data\.to_numpy",
        lambda: fl.link(fl.tour(X), fl.tour(X.reset_index(drop=True).to_numpy())),
        FULL_TOUR,
    ),
    (
        lambda: fl.link([fl.tour(X)]),
        "separate arguments",
        lambda: fl.link(fl.tour(X)),
        FULL_TOUR,
    ),
    (
        lambda: fl.link(fl.tour(X), table=X[1:]),
        r"panel_1_data\.loc\[table\.index\]",
        lambda: fl.link(fl.tour(X.loc[X[1:].index]), table=X[1:]),
        "341 rows",
    ),
    (
        lambda: fl.explore_impurity(CURVES[["q", "a"]]),
        'column named "p"',
        lambda: fl.explore_impurity(CURVES[["q", "a"]].rename(columns={"q": "p"})),
        "At p = 0.5: a 1.000",
    ),
    (
        lambda: fl.explore_impurity(CURVES.set_index("q")),
        "5 measures.*1 to 4",
        lambda: fl.explore_impurity(CURVES.set_index("q").iloc[:, :4]),
        "d 1.000",
    ),
    (
        lambda: explore_split_of([1, 1], ["a", "b"]),
        "x is constant",
        lambda: explore_split_of([1, 2], ["a", "b"]),
        "Left: 1 a, 0 b",
    ),
    (
        lambda: explore_split_of(INCOMPLETE["x"], INCOMPLETE["cl"]),
        "x has missing.*dropna",
        lambda: explore_split_of(INCOMPLETE["x"].dropna(), INCOMPLETE["cl"]),
        "Right: 0 a, 1 b",
    ),
    (
        lambda: explore_split_of(range(7), list("abcdefg")),
        "cl has 7 classes.*Merge",
        lambda: explore_split_of(range(7), list("aabbbbb")),
        "Left: 2 a, 0 b",
    ),
    (
        lambda: fl.explore_growth(DecisionTreeClassifier(), BILLS, Y),
        "Call 'fit'",
        lambda: fl.explore_growth(fit_stump(), BILLS, Y),
        STUMP_ERROR,
    ),
    (
        lambda: fl.explore_growth(
            DecisionTreeRegressor().fit(BILLS, X["fl"]), BILLS, Y
        ),
        "Fit a DecisionTreeClassifier",
        lambda: fl.explore_growth(fit_stump(), BILLS, Y),
        STUMP_ERROR,
    ),
    (
        lambda: fl.explore_growth(fit_stump(X), X, Y),
        "4 features.*two columns",
        lambda: fl.explore_growth(fit_stump(), X, Y),
        STUMP_ERROR,
    ),
    (
        lambda: fl.explore_growth(fit_stump(BILLS.to_numpy()), X, Y),
        "X has 4 columns",
        lambda: fl.explore_growth(fit_stump(BILLS.to_numpy()), BILLS, Y),
        STUMP_ERROR,
    ),
    (
        lambda: fl.explore_growth(
            DecisionTreeClassifier(categorical_features=["island"]).fit(
                ISLANDS, Y == "Gentoo"
            ),
            ISLANDS,
            Y,
        ),
        "categorical_features=None",
        lambda: fl.explore_growth(fit_stump(categorical_features=None), BILLS, Y),
        STUMP_ERROR,
    ),
    (
        lambda: fl.explore_growth(fit_stump(), BILLS, Y.str.lower()),
        "'adelie'.*passed to fit",
        lambda: fl.explore_growth(fit_stump(), BILLS, Y),
        STUMP_ERROR,
    ),
    (
        lambda: fl.explore_bagging(fit_stump(), BILLS, Y),
        "RandomForestClassifier",
        lambda: explore_bagging_of(PENGUINS),
        "of the 342 cases",
    ),
    (
        lambda: fl.explore_bagging(RandomForestRegressor(2).fit(X, X["bl"]), X, Y),
        "Fit a RandomForestClassifier",
        lambda: explore_bagging_of(PENGUINS),
        "of the 342 cases",
    ),
    (
        lambda: explore_bagging_of(LARGE),
        r"\.sample\(1000\), fit forest again",
        lambda: explore_bagging_of(SAMPLE),
        "of the 1000 cases",
    ),
    (
        lambda: explore_bagging_of(PENGUINS, X["fl"]),
        "y has 55 classes",
        lambda: explore_bagging_of(PENGUINS, pd.qcut(X["fl"], 4, labels=False)),
        "of the 342 cases",
    ),
    (
        lambda: fl.explore_bagging(fit_forest(), X[::-1], Y),
        "training order",
        lambda: fl.explore_bagging(fit_forest(), X, Y),
        "of the 342 cases",
    ),
    (
        lambda: fl.explore_bagging(fit_forest(), X, Y.to_numpy()[::-1]),
        "Pass the training y",
        lambda: fl.explore_bagging(fit_forest(), X, Y),
        "of the 342 cases",
    ),
    (
        lambda: explore_boosting_of(LARGE),
        r"\.sample\(1000\)",
        lambda: explore_boosting_of(SAMPLE),
        "Round 2 of 2",
    ),
    (
        lambda: fl.explore_boosting(X["fl"], X["bd"], fit_booster()),
        r"pipeline\[-1\]\.staged_predict",
        lambda: explore_boosting_of(X),
        f"is {fit_booster()[-1].train_score_[-1]:.2f}",
    ),
    (
        lambda: fl.explore_boosting(X["fl"], X["bd"], iter([])),
        "staged_predict again",
        lambda: explore_boosting_of(X),
        "Round 2 of 2",
    ),
    (
        lambda: fl.explore_boosting([1, 2], [1, 2], [[1]]),
        r"stages\[0\] has 1 rows",
        lambda: fl.explore_boosting([1, 2], [1, 2], [[1, 1]]),
        "is 0.500",
    ),
    (
        lambda: fl.explore_boosting([1, 2], [1, 2], [[1, None]]),
        r"stages\[0\] has missing",
        lambda: fl.explore_boosting([1, 2], [1, 2], [[1, 1]]),
        "is 0.500",
    ),
]


@pytest.mark.parametrize(
    ("invalid_call", "message", "corrected_call", "expected"),
    CASES,
    ids=[re.sub(r"\W+", "_", case[1]) for case in CASES],
)
def test_remediation_gives_a_correct_figure(
    invalid_call, message, corrected_call, expected
):
    with pytest.raises((ValueError, TypeError), match=message):
        invalid_call()
    figure = corrected_call()
    is_explorer = "readouts" in getattr(figure, "data", {})
    assert expected in (
        " ".join(parse_readouts(figure)) if is_explorer else repr(figure)
    )
