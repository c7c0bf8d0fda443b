"""Lab 13's by-hand parts, against scikit-learn, numpy and the coverage guarantee."""

import numpy as np
import pytest
from sklearn.inspection import partial_dependence
from sklearn.metrics import mean_pinball_loss

from tests.labs import solved


@pytest.fixture(scope="module")
def lab():
    return solved(13)


@pytest.mark.parametrize("q", [0.05, 0.5, 0.7])
def test_pinball_loss_matches_scikit_learn(lab, q):
    truth, predicted = np.random.default_rng(0).normal(size=(2, 50))
    expected = mean_pinball_loss(truth, predicted, alpha=q)
    assert lab.pinball_loss(truth, predicted, q) == pytest.approx(expected)


@pytest.mark.parametrize("count", [3, 9, 20, 57])
@pytest.mark.parametrize("coverage", [0.5, 0.75, 0.9])
def test_margin_matches_numpy_and_covers_held_out_errors(lab, count, coverage):
    errors = np.random.default_rng(count).exponential(size=count + 1)
    margins = [
        lab.conformal_margin(np.delete(errors, index), coverage)
        for index in range(count + 1)
    ]
    assert coverage <= np.mean(errors <= margins) < coverage + 1 / (count + 1)
    padded = [*errors[1:], np.inf]
    assert margins[0] == np.quantile(padded, coverage, method="inverted_cdf")


def test_interval_error_is_the_smallest_correction_that_covers(lab):
    truth, low, high = np.random.default_rng(0).normal(size=(3, 200))
    for correction in [-0.5, 0, 0.8]:
        is_covered = (low - correction <= truth) & (truth <= high + correction)
        assert (
            is_covered == (lab.interval_errors(truth, low, high) <= correction)
        ).all()


def test_ice_curves_match_scikit_learn(lab):
    table = lab.test.head(3)[lab.predictors]
    expected = partial_dependence(
        lab.booster,
        table,
        ["carat"],
        custom_values={"carat": lab.carats},
        kind="individual",
    )["individual"][0]
    np.testing.assert_allclose(lab.compute_ice(lab.booster, table).T, expected)
