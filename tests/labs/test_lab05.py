import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.metrics import accuracy_score

from forestlab import BUSHFIRE_PREDICTORS, macro_balanced_accuracy, mean_recall
from tests.labs import R, solved

RANGER = R["bushfire_forest"]


@pytest.fixture(scope="module")
def lab(fires):
    return solved(5)


def test_vertices_are_those_of_r(lab):
    vertices = lab.to_simplex(np.eye(4))
    np.testing.assert_allclose(vertices, R["simplex_vertices_4_classes"], atol=1e-12)


@given(class_count=st.integers(2, 8), seed=st.integers(0, 1000))
def test_projection_keeps_every_distance(lab, class_count, seed):
    shares = np.random.default_rng(seed).dirichlet(np.ones(class_count), 6)
    points = lab.to_simplex(shares)
    assert points.shape == (6, class_count - 1)
    np.testing.assert_allclose(pdist(points), pdist(shares))


def test_forest_has_rangers_data_and_settings(lab):
    assert list(lab.forest.feature_names_in_) == R["bushfires"]["predictors"]
    assert lab.y_train.value_counts().to_dict() == R["bushfires"]["train_counts"]
    assert len(lab.forest.estimators_) == RANGER["trees"]
    assert lab.forest.max_features == RANGER["mtry"]
    assert lab.forest.min_samples_split == RANGER["min_node_size"] + 1


def list_scores_outside_rangers_range(forest, fires):
    test = fires[fires["split"] == "test"]
    predicted = forest.predict(test[BUSHFIRE_PREDICTORS])
    metrics = {
        "accuracy": accuracy_score,
        "mean_recall": mean_recall,
        "yardstick_bal_accuracy": macro_balanced_accuracy,
    }
    outside = []
    for name, metric in metrics.items():
        limits = RANGER["range_over_20_seeds"][name]
        minimum, score, maximum = np.round(
            [limits["min"], metric(test["cause"], predicted), limits["max"]], 12
        )
        if not minimum <= score <= maximum:
            outside.append(name)
    return outside


def test_forest_scores_within_rangers_range_over_seeds(lab, fires):
    assert list_scores_outside_rangers_range(lab.forest, fires) == []


def test_rangers_range_excludes_a_forest_with_other_settings(lab, fires):
    outside = list_scores_outside_rangers_range(lab.balanced_forest, fires)
    assert "mean_recall" in outside


@given(seed=st.integers(0, 1000))
def test_recent_rain_is_the_mean_of_the_latest_360_days(lab, seed):
    daily_rain = np.random.default_rng(seed).exponential(2, (5, 720))
    means = daily_rain[:, :360].mean(axis=1), daily_rain.mean(axis=1)
    expected = daily_rain[:, 360:].mean(axis=1)
    np.testing.assert_allclose(lab.compute_recent_rain(*means), expected)


def test_importance_agrees_with_ranger(lab):
    ranger = pd.DataFrame(RANGER["permutation_importance_over_20_seeds"])
    ranger = ranger.set_index("variable")
    actual = lab.importance["permutation"]
    assert actual.corr(ranger["median"]) > 0.98
    assert (actual - ranger["median"]).abs().max() < 0.004
    assert list(actual.index[:2]) == list(ranger["median"].nlargest(2).index)


def test_oob_score_counts_a_fire_without_votes_as_the_first_class(lab):
    forest = lab.make_forest(30, class_weight="balanced").set_params(oob_score=True)
    with pytest.warns(UserWarning, match="do not have OOB scores"):
        forest.fit(lab.X_train, lab.y_train)
    shares = forest.oob_decision_function_
    assert not shares[lab.y_train == "burning_off"].any()
    predicted = forest.classes_[shares.argmax(axis=1)]
    assert forest.oob_score_ == pytest.approx(np.mean(predicted == lab.y_train))


@pytest.mark.parametrize(
    ("class_weight", "weighted"), [("balanced", False), ("balanced_subsample", True)]
)
def test_only_balanced_subsample_weights_the_draws(lab, class_weight, weighted):
    forest = lab.make_forest(1, class_weight=class_weight).fit(lab.X_train, lab.y_train)
    drawn = lab.y_train.iloc[forest.estimators_samples_[0]].value_counts(normalize=True)
    root = forest.estimators_[0].tree_.value[0, 0]
    np.testing.assert_allclose(root, 0.25 if weighted else drawn.sort_index())
