"""Lab 3's solutions, against scikit-learn and the R reference."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor

from tests.labs import R, solved


@pytest.fixture(scope="module", autouse=True)
def run_lab():
    """Run the lab first, so that it is not timed as a Hypothesis example."""
    solved(3)


@st.composite
def generate_forests(draw):
    """Truths, each tree's predictions, and a mask with something out of bag."""
    trees, cases = draw(st.integers(1, 6)), draw(st.integers(1, 6))
    numbers = st.floats(-100, 100)
    return (
        draw(arrays(float, cases, elements=numbers)),
        draw(arrays(float, (trees, cases), elements=numbers)),
        draw(arrays(bool, (trees, cases)).filter(np.any)),
    )


@given(st.lists(st.integers(0, 9), min_size=1))
def test_mask_marks_exactly_the_cases_not_drawn(bag):
    mask = solved(3).oob_mask(np.array(bag), 10)
    assert set(np.flatnonzero(mask)) == set(range(10)) - set(bag)


@given(generate_forests())
def test_mse_ignores_in_bag_predictions_and_cases_never_left_out(forest):
    y, predictions, oob = forest
    oob_mse = solved(3).oob_mse
    extra_case = ((0, 0), (0, 1))
    corrupted = np.pad(np.where(oob, predictions, 1e6), extra_case)
    assert oob_mse(
        np.append(y, 7), corrupted, np.pad(oob, extra_case)
    ) == pytest.approx(oob_mse(y, predictions, oob))


@given(generate_forests())
def test_forest_error_is_tree_error_minus_tree_variance(forest):
    y, predictions, oob = forest
    tree_error = np.ma.array((y - predictions) ** 2, mask=~oob).mean(axis=0).mean()
    variance = np.ma.array(predictions, mask=~oob).var(axis=0).mean()
    expected = pytest.approx(tree_error - variance, abs=1e-6)
    assert solved(3).oob_mse(y, predictions, oob) == expected


@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB scores")
@pytest.mark.parametrize("n_trees", [3, 40])
def test_mse_matches_scikit_learn_on_other_data(n_trees):
    lab = solved(3)
    X, y = load_diabetes(return_X_y=True)
    forest = RandomForestRegressor(n_trees, oob_score=True, random_state=1).fit(X, y)
    predictions = np.array([tree.predict(X) for tree in forest.estimators_])
    oob = np.array([lab.oob_mask(bag, len(y)) for bag in forest.estimators_samples_])
    # scikit-learn predicts 0 for a case never left out, and no true value is near 0.
    scored = forest.oob_prediction_ != 0
    assert scored.all() == (n_trees == 40)
    expected = np.mean((y - forest.oob_prediction_)[scored] ** 2)
    assert lab.oob_mse(y, predictions, oob) == pytest.approx(expected)


def test_iris_forest_misses_the_flowers_that_r_misses():
    lab, reference = solved(3), R["iris_forest"]
    assert lab.forest.n_estimators == reference["ntree"]
    assert lab.forest.max_features == reference["mtry"]
    # R's forest was fitted to all 150 flowers.
    forest = clone(lab.forest).fit(lab.flowers, lab.species)
    predicted = forest.classes_[forest.oob_decision_function_.argmax(axis=1)]
    missed = set(np.flatnonzero(predicted != lab.species))
    times = {int(row): n for row, n in reference["times_wrong_by_0based_row"].items()}
    assert {row for row, n in times.items() if n == 30} <= missed <= set(times)
    limits = reference["oob_error"]
    assert limits["min"] <= len(missed) / 150 <= limits["max"]


@pytest.mark.parametrize("scale", [True, False])
def test_pls_matches_r_up_to_sign(scale):
    lab, reference = solved(3), R["iris_pls"][f"scale_{scale}".lower()]
    pls = clone(lab.pls).set_params(n_components=4, scale=scale)
    pls.fit(lab.flowers, pd.get_dummies(lab.species))
    weights = np.array(reference["loading_weights"])
    signs = np.sign((pls.x_weights_ * weights).sum(axis=0))
    np.testing.assert_allclose(pls.x_weights_ * signs, weights, atol=1e-4)
    scores = pls.transform(lab.flowers[:5]) * signs
    np.testing.assert_allclose(scores, reference["first_5_scores"], atol=2e-4)


def test_pipeline_step_gives_the_scores_of_r():
    lab = solved(3)
    scores = lab.PLSComponents().fit_transform(lab.flowers, lab.species)[:5]
    expected = np.array(R["iris_pls"]["scale_true"]["first_5_scores"])[:, :2]
    signs = np.sign(scores[0] * expected[0])
    np.testing.assert_allclose(scores * signs, expected, atol=2e-4)


def test_pipeline_learns_its_components_from_the_training_flowers_alone():
    lab = solved(3)
    np.testing.assert_allclose(lab.pls_forest[0].pls_.x_scores_, lab.pls_scores)
