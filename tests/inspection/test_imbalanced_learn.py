import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from forestlab import oob_votes, proximity
from tests.inspection.reference import (
    assert_diagnostics_match,
    compute_proximity,
    make_data,
)

# Releases that predate the installed scikit-learn fail on import.
imblearn = pytest.importorskip("imblearn", exc_type=ImportError)
X, y = make_data()


def test_balanced_forest_uses_the_rows_of_its_samplers():
    forest = imblearn.ensemble.BalancedRandomForestClassifier(6, random_state=0)
    assert_diagnostics_match(forest.fit(X, y), X, y)
    with pytest.raises(ValueError, match="not the data that forest was fitted on"):
        oob_votes(forest, X.sort_index())


def test_balanced_forest_with_a_second_bootstrap():
    forest = imblearn.ensemble.BalancedRandomForestClassifier(6, random_state=0)
    with pytest.raises(ValueError, match="bootstrap=False and replacement=True"):
        oob_votes(forest.set_params(bootstrap=True).fit(X, y), X)
    forest.set_params(bootstrap=False, replacement=True)
    assert_diagnostics_match(forest.fit(X, y), X, y)


def test_pipeline_that_resamples():
    sampler = imblearn.over_sampling.SMOTE(random_state=0)
    forest = RandomForestClassifier(6, random_state=0)
    pipeline = imblearn.pipeline.make_pipeline(sampler, forest).fit(X, y)
    expected = compute_proximity(forest, X)
    np.testing.assert_allclose(proximity(pipeline, X), expected, atol=1e-6)
    with pytest.raises(ValueError, match="fit the forest on that step's output"):
        oob_votes(pipeline, X)
    resampled = sampler.fit_resample(X, y)
    assert_diagnostics_match(forest.fit(*resampled), *resampled)
