import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import balanced_accuracy_score, confusion_matrix
from xgboost import XGBClassifier

from forestlab import macro_balanced_accuracy, mean_recall
from tests.labs import R, solved

RANGER, XGBOOST = R["bushfire_forest"]["test"], R["bushfire_xgboost"]["test"]
seeds = st.integers(0, 1000)


@pytest.fixture(scope="module")
def lab(fires):
    return solved(6)


def make_noisy_labels(seed, classes=3):
    """The truth, with every class present, and two imperfect predictions of it."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(classes), rng.integers(10, 60, classes))
    guesses = rng.integers(classes, size=(2, len(truth)))
    return truth, *np.where(rng.random(guesses.shape) < 0.6, truth, guesses)


@given(seed=seeds, rate=st.floats(0.05, 1))
def test_rounds_by_hand_match_scikit_learn(lab, seed, rate):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(20, 1)), rng.normal(size=20)
    model = GradientBoostingRegressor(n_estimators=3, learning_rate=rate, max_depth=1)
    predicted = np.full(20, y.mean())
    for (stump,) in model.fit(x, y).estimators_:
        predicted = lab.boost_round(y, predicted, stump.apply(x) == 1, rate)
    np.testing.assert_allclose(predicted, model.predict(x), atol=1e-9)


@pytest.mark.parametrize("result", [RANGER, XGBOOST, R["always_lightning"]])
def test_both_scores_match_r(lab, result):
    scores = lab.balanced_scores(result["confusion_rows_true"])
    expected = result["mean_recall"], result["yardstick_bal_accuracy"]
    assert scores == pytest.approx(expected)


@given(seed=seeds, classes=st.integers(2, 5))
def test_both_scores_match_the_libraries(lab, seed, classes):
    truth, predicted, _ = make_noisy_labels(seed, classes)
    recall, macro = lab.balanced_scores(confusion_matrix(truth, predicted))
    assert recall == pytest.approx(balanced_accuracy_score(truth, predicted))
    assert macro == pytest.approx(macro_balanced_accuracy(truth, predicted))
    assert classes > 2 or macro == pytest.approx(recall)


@given(seed=seeds)
def test_interval_holds_the_gap_and_mirrors_when_the_models_swap(lab, seed):
    truth, first, second = make_noisy_labels(seed)
    interval = lab.paired_interval
    low, high = interval(truth, first, second, 300)
    assert low < mean_recall(truth, first) - mean_recall(truth, second) < high
    assert interval(truth, second, first, 300) == pytest.approx([-high, -low])


def test_interval_matches_scipys_bootstrap(lab):
    truth, first, second = make_noisy_labels(0)
    gaps = (first == truth) * 1 - (second == truth)
    expected = stats.bootstrap(
        [gaps[truth == label] for label in range(3)],
        lambda *classes, axis: np.mean([c.mean(axis=axis) for c in classes], axis=0),
        method="percentile",
        rng=0,
    ).confidence_interval
    interval = lab.paired_interval(truth, first, second)
    assert interval == pytest.approx(expected, abs=0.015)


def test_course_booster_gives_rs_confusion_table(lab):
    table = lab.confusion(lab.predictions["course"])
    assert table.to_numpy().tolist() == XGBOOST["confusion_rows_true"]


def test_scoreboard_matches_r(lab):
    names = ["accuracy", "mean_recall", "yardstick_bal_accuracy"]
    results = {"always lightning": R["always_lightning"], "course": XGBOOST}
    for model, result in results.items():
        expected = pd.Series(result)[names].tolist()
        assert lab.scoreboard.loc[model].tolist() == pytest.approx(expected)
    forest = lab.scoreboard.loc["forest", "mean_recall"]
    assert forest == pytest.approx(RANGER["mean_recall"], abs=0.04)


def test_quoted_confusion_table_is_rangers(lab):
    assert lab.R_FOREST_TABLE.tolist() == RANGER["confusion_rows_true"]


def test_repeated_folds_use_the_models_of_the_single_split(lab):
    assert lab.models["course"].get_params() == XGBClassifier(
        **lab.course_settings
    ).get_params() | {"missing": lab.models["course"].missing}
    forest_settings = lab.models["forest"].get_params() | {"n_estimators": 250}
    assert forest_settings == lab.forest.get_params()


def test_every_repeated_fold_has_every_cause(lab):
    for _, held_out in lab.repeated_folds.split(lab.X_all, lab.codes_all):
        assert np.bincount(lab.codes_all[held_out], minlength=4).min() >= 3
