"""Lab 8's ensembles, against the libraries, on data that the lab does not use."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, make_classification, make_friedman2
from sklearn.ensemble import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
)
from xgboost import XGBClassifier, XGBRegressor

from forestlab import oob_votes
from tests.labs import solved


@pytest.fixture(scope="module")
def lab():
    return solved(8)


@pytest.fixture(scope="module")
def three_classes():
    return make_classification(300, 8, n_informative=5, n_classes=3, random_state=0)


def test_oob_error_is_within_seed_noise_of_scikit_learn(lab, three_classes):
    X, y = three_classes
    actual, expected = [], []
    for seed in range(8):
        votes = lab.count_oob_votes(*lab.grow_forest(X, y, 50, 2, seed), X, range(3))
        actual.append(np.mean(votes.argmax(axis=1) != y))
        forest = RandomForestClassifier(
            50, max_features=2, oob_score=True, random_state=seed
        )
        expected.append(1 - forest.fit(X, y).oob_score_)
    standard_error = np.sqrt((np.var(actual, ddof=1) + np.var(expected, ddof=1)) / 8)
    assert abs(np.mean(actual) - np.mean(expected)) < 3 * standard_error < 0.03


def test_votes_on_a_library_forest_are_its_oob_votes(lab, three_classes):
    X, y = three_classes
    forest = RandomForestClassifier(30, random_state=0).fit(X, y)
    votes = lab.count_oob_votes(forest, forest.estimators_samples_, X, range(3))
    np.testing.assert_allclose(votes / votes.sum(axis=1)[:, None], oob_votes(forest, X))


@pytest.mark.parametrize("rho", [0, 0.3, 0.8])
def test_a_known_correlation_is_recovered(lab, rho):
    rng = np.random.default_rng(0)
    shared, own = rng.normal(size=(100, 1, 100)), rng.normal(size=(100, 5, 100))
    predictions = rho**0.5 * shared + (1 - rho) ** 0.5 * own + np.arange(100)
    assert lab.tree_correlation(predictions) == pytest.approx(rho, abs=0.02)


@pytest.mark.parametrize(("eta", "depth"), [(0.1, 3), (0.5, 1), (1, 2)])
def test_booster_matches_scikit_learn_in_every_round(lab, eta, depth):
    X, y = make_friedman2(300, noise=50, random_state=0)
    library = GradientBoostingRegressor(
        n_estimators=30, learning_rate=eta, max_depth=depth, random_state=0
    ).fit(X, y)
    # Tied splits agree on the training cases, but may differ on new ones.
    actual = lab.staged_scores(*lab.boost_squared(X, y, 30, eta, depth), eta, X)
    np.testing.assert_allclose(actual, list(library.staged_predict(X)), atol=1e-6)


def test_stumps_match_scikit_learn_on_new_cases(lab):
    X, y = make_friedman2(600, noise=50, random_state=1)
    library = GradientBoostingRegressor(max_depth=1).fit(X[:300], y[:300])
    start, trees = lab.boost_squared(X[:300], y[:300], 100, 0.1, 1)
    actual = lab.staged_scores(start, trees, 0.1, X[300:])[-1]
    np.testing.assert_allclose(actual, library.predict(X[300:]))


def test_log_loss_tree_with_leaf_weights_is_scikit_learns(lab):
    X, y = make_classification(400, 6, weights=[0.7], flip_y=0.2, random_state=0)
    start, (tree,) = lab.boost_log_loss(X, y, 1, 0.1, 2)
    p, leaves = np.full(len(y), lab.sigmoid(start)), tree.apply(X)
    g, h = p - y, p * (1 - p)
    steps = [lab.leaf_weight(g[leaves == t], h[leaves == t], 0) for t in leaves]
    library = GradientBoostingClassifier(n_estimators=1, max_depth=2).fit(X, y)
    expected = library.decision_function(X)
    np.testing.assert_allclose(start + 0.1 * np.array(steps), expected)


@pytest.mark.parametrize("model", [XGBClassifier, XGBRegressor])
@pytest.mark.parametrize(("lam", "base"), [(0, 0.5), (1, 0.5), (7, 0.2)])
def test_leaf_weights_and_gains_match_xgboosts_first_tree(lab, model, lam, base):
    X, y = load_breast_cancer(return_X_y=True)
    X = X.astype(np.float32)
    settings = {"n_estimators": 1, "max_depth": 3, "tree_method": "exact"}
    fitted = model(learning_rate=0.4, reg_lambda=lam, base_score=base, **settings)
    nodes = fitted.fit(X, y).get_booster().trees_to_dataframe().set_index("ID")
    g = base - y
    h = np.full(len(y), base * (1 - base) if model is XGBClassifier else 1)
    node_masks = {"0-0": np.ones(len(y), dtype=bool)}
    assert len(nodes) > 7
    for name, node in nodes.iterrows():
        in_node = node_masks[name]
        if node["Feature"] == "Leaf":
            actual = 0.4 * lab.leaf_weight(g[in_node], h[in_node], lam)
        else:
            left = X[:, int(node["Feature"][1:])] < node["Split"]
            node_masks |= {node["Yes"]: in_node & left, node["No"]: in_node & ~left}
            actual = 2 * lab.split_gain(g[in_node], h[in_node], left[in_node], lam)
        assert actual == pytest.approx(node["Gain"], rel=1e-4, abs=1e-4)


def test_gamma_is_compared_with_the_doubled_gain(lab):
    x, y = np.arange(20), np.arange(20) // 10
    gain = lab.split_gain(0.5 - y, np.full(20, 0.25), x < 10, 1)
    for factor, n_nodes in (1.9, 3), (2.1, 1):
        model = XGBClassifier(n_estimators=1, gamma=factor * gain, tree_method="exact")
        nodes = model.fit(x[:, None], y).get_booster().trees_to_dataframe()
        assert len(nodes) == n_nodes


@given(
    st.lists(st.tuples(st.floats(-1, 1), st.floats(0.01, 1)), min_size=1, max_size=20),
    st.floats(0, 10),
    st.floats(-50, 50),
)
def test_no_weight_beats_the_leaf_weight(lab, cases, lam, other):
    g, h = np.transpose(cases)

    def compute_loss_change(w):
        return w * g.sum() + w**2 * (h.sum() + lam) / 2

    lowest = compute_loss_change(lab.leaf_weight(g, h, lam))
    assert lowest <= compute_loss_change(other) + 1e-9
    assert lab.loss_drop(g, h, lam) == pytest.approx(-lowest)
