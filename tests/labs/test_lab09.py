"""Lab 9's solutions against scipy, scikit-learn and the properties that define them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from sklearn.datasets import load_wine
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

from tests.labs import solved

positive = st.floats(0.01, 1)


@pytest.fixture(scope="module")
def lab(fires):
    return solved(9)


@given(st.integers(0, 999), st.integers(2, 10), st.integers(1, 5))
def test_interval_is_the_paired_t_interval_widened(lab, seed, splits, repeats):
    first, second = np.random.default_rng(seed).random((2, splits * repeats))
    usual = np.array(stats.ttest_rel(first, second).confidence_interval())
    t = stats.t.ppf(0.975, len(first) - 1)
    interval = np.array(lab.corrected_interval(first, second, splits, t))
    assert interval.mean() == pytest.approx(usual.mean())
    widening = np.sqrt(1 + len(first) / (splits - 1))
    assert np.diff(interval) == pytest.approx(widening * np.diff(usual))


@given(arrays(float, (5, 3), elements=positive), arrays(float, 3, elements=positive))
def test_correction_lifts_the_rarest_class_and_can_be_undone(lab, scores, prior):
    probabilities = scores / scores.sum(axis=1, keepdims=True)
    corrected = lab.divide_by_prior(probabilities, prior, 0.7)
    assert (corrected - probabilities)[:, prior.argmin()].min() > -1e-12
    assert lab.divide_by_prior(corrected, prior, -0.7) == pytest.approx(probabilities)


def test_full_correction_is_bayes_rule_with_equal_priors(lab):
    X, y = load_wine(return_X_y=True)
    corrected = lab.PriorCorrected(GaussianNB(), 1).fit(X, y)
    equal = GaussianNB(priors=[1 / 3] * 3).fit(X, y)
    assert corrected.predict_proba(X) == pytest.approx(equal.predict_proba(X))


def test_prior_comes_from_the_training_labels_alone(lab):
    model = lab.PriorCorrected(DummyClassifier(), 1)
    for labels in ("aaab", "abbb"):
        model.fit(np.zeros((4, 1)), list(labels))
        assert model.predict_proba([[0]])[0] == pytest.approx([0.5, 0.5])


def test_power_can_be_tuned_by_grid_search(lab):
    search = GridSearchCV(lab.PriorCorrected(GaussianNB(), 0), {"power": [0, 500]})
    assert search.fit(*load_wine(return_X_y=True)).best_params_ == {"power": 0}


def test_scores_match_scikit_learn(lab):
    predicted = lab.corrected(0.5).idxmax(axis=1)
    expected = [f(lab.y, predicted) for f in (balanced_accuracy_score, accuracy_score)]
    assert lab.compute_scores(lab.corrected(0.5)).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("scheme", ["weeks", "blocks", "months"])
def test_outer_loop_predicts_each_fire_without_its_group(lab, scheme):
    splitter, groups = lab.schemes[scheme]
    group_by_row = dict(zip(map(tuple, lab.X.to_numpy()), groups, strict=True))

    def predict(model, X_train, codes, train_groups, X_test):
        test_groups = {group_by_row[tuple(row)] for row in X_test}
        assert [group_by_row[tuple(row)] for row in X_train] == list(train_groups)
        assert test_groups.isdisjoint(train_groups)
        return X_test[:, -4:]

    table = lab.predict_by_fold(predict, None, splitter, groups)
    np.testing.assert_array_equal(table, lab.X.iloc[:, -4:])


@pytest.mark.parametrize("miss_cost", [0.25, 3, 19])
def test_threshold_minimises_the_cost_of_calibrated_probabilities(lab, miss_cost):
    # Of the 100 cases with probability k / 100, exactly k are positive.
    percent, case = np.divmod(np.arange(10_000), 100)
    arguments = percent / 100, case < percent
    costs = [lab.compute_cost(*arguments, k / 100, miss_cost) for k in range(101)]
    threshold = lab.compute_threshold(miss_cost)
    assert lab.compute_cost(*arguments, threshold, miss_cost) == min(costs)


def test_bootstrap_range_is_exact_for_a_constant_difference(lab):
    perfect = pd.get_dummies(lab.y).astype(float)
    always_lightning = perfect.assign(lightning=2.0)
    assert lab.bootstrap_difference(perfect, always_lightning).tolist() == [0.75, 0.75]
    assert lab.bootstrap_difference(lab.plain, lab.plain).tolist() == [0, 0]


def test_bootstrap_resamples_weeks_not_fires(lab):
    # With errors in one week only, about a third of the samples have no error.
    perfect = pd.get_dummies(lab.y).astype(float)
    flawed = perfect.copy()
    flawed.loc[lab.weeks == 51] = [0, 0, 0, 1]
    low, high = lab.bootstrap_difference(perfect, flawed)
    assert low == 0 < high
