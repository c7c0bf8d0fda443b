"""Lab 10's solutions against scikit-learn and the properties that define them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_diabetes
from sklearn.inspection import partial_dependence
from sklearn.tree import DecisionTreeRegressor

from forestlab import mean_recall
from tests.labs import solved

eighths = st.integers(-40, 40)


@pytest.fixture(scope="module")
def lab(fires):
    return solved(10)


@given(st.lists(st.tuples(eighths, eighths), min_size=1), st.integers(1, 16))
def test_labels_are_equal_exactly_within_a_block(lab, points, size):
    lon, lat = np.transpose(points) / 8
    labels = lab.block_labels(lon, lat, size / 8).tolist()
    squares = [(x // size, y // size) for x, y in points]
    pairs = set(zip(labels, squares, strict=True))
    assert len(pairs) == len(set(labels)) == len(set(squares))


@given(st.sets(st.integers(0, 4), min_size=1), st.integers(0, 999))
def test_shuffle_keeps_a_family_whole_and_other_columns_unchanged(lab, family, seed):
    rng = np.random.default_rng(seed)
    values, columns = rng.random((20, 5)), list(family)
    shuffled = lab.shuffle_together(values, columns, rng)
    assert sorted(shuffled[:, columns].tolist()) == sorted(values[:, columns].tolist())
    assert set(np.flatnonzero((shuffled != values).any(axis=0))) == family


@pytest.mark.parametrize("column", [2, 8])
def test_dependence_curve_matches_scikit_learn(lab, column):
    X, y = load_diabetes(return_X_y=True)
    tree = DecisionTreeRegressor(max_depth=5, random_state=0).fit(X, y)
    expected = partial_dependence(tree, X, [column], method="brute", grid_resolution=9)
    curve = lab.dependence_curve(tree.predict, X, column, expected["grid_values"][0])
    assert curve == pytest.approx(expected["average"][0])


def test_every_predictor_is_in_exactly_one_family(lab):
    members = [column for family in lab.families.values() for column in family]
    assert sorted(members) == list(range(lab.X.shape[1]))


def test_report_matches_mean_recall(lab):
    predictions = lab.block_answers
    expected = np.mean([mean_recall(lab.y, predictions[i]) for i in predictions])
    reported = lab.report(blocks=predictions).loc["mean recall", "blocks"]
    assert reported == pytest.approx(expected, abs=5e-4)


def test_road_curve_is_evaluated_at_the_distances_in_the_text(lab):
    # scikit-learn's default grid depends on its version's definition of a quantile.
    expected = lab.dependence_curve(
        lambda values: lab.booster.predict_proba(values)[:, -1],
        lab.X_test,
        lab.X_test.columns.get_loc("log_dist_road"),
        np.log([30, 3000]),
    )
    assert lab.average["value"].iloc[[0, -1]].tolist() == pytest.approx(
        expected, abs=1e-5
    )


def test_documented_window_ends_on_the_day_before_the_fire(lab):
    for length in (28, 60, 180):
        days = np.array([-80, 0, 95])
        expected = [
            np.mean([lab.compute_sunshine(day - back) for back in range(1, length + 1)])
            for day in days
        ]
        assert lab.predict_window(days, length, length) == pytest.approx(expected)
