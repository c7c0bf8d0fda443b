"""Lab 4's forest and solutions, against the R reference."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import mahalanobis
from sklearn.ensemble import RandomForestClassifier

from forestlab import oob_votes
from tests.labs import R, solved

REFERENCE = R["penguin_forest"]
leaf_counts = arrays(
    int, st.tuples(st.integers(1, 8), st.integers(2, 5)), elements=st.integers(1, 9)
)


@pytest.fixture(scope="module", autouse=True)
def run_lab():
    """Run the lab first, so that it is not timed as a Hypothesis example."""
    solved(4)


def test_forest_misses_the_penguins_that_r_misses():
    lab = solved(4)
    assert lab.forest.n_estimators == REFERENCE["trees"]
    assert lab.forest.max_features == REFERENCE["mtry"]
    times = {int(row): n for row, n in REFERENCE["times_wrong_in_30_seeds"].items()}
    missed = set(lab.mistakes.index)
    assert {row for row, n in times.items() if n == 30} <= missed <= set(times)
    limits = REFERENCE["oob_errors_over_30_seeds"]
    assert limits["min"] <= len(missed) <= limits["max"]
    assert lab.oob_error == pytest.approx(1 - lab.forest.oob_score_)


def test_confusion_table_matches_r_except_for_the_species_of_one_adelie_error():
    lab = solved(4)
    actual, expected = lab.confusion.to_numpy(), np.array(REFERENCE["oob_confusion"])
    np.testing.assert_array_equal(actual[1:], expected[1:])
    assert actual[0, 0] == expected[0, 0]
    assert actual[0].sum() == expected[0].sum()
    # R predicts Gentoo for one Adelie. Here exactly one Adelie is within 0.1 of that.
    adelie_votes = lab.votes[lab.y_train == "Adelie"]
    gentoo_deficit = adelie_votes.max(axis=1) - adelie_votes["Gentoo"]
    assert (gentoo_deficit < 0.1).sum() == expected[0, 2]


def test_test_penguins_are_new_to_the_forest():
    lab = solved(4)
    assert lab.test.index.intersection(lab.X_train.index).empty
    assert len(lab.forest.estimators_samples_[0]) + len(lab.test) == len(lab.penguins)
    accuracy = lab.forest.score(lab.test[lab.features], lab.test["species"])
    assert lab.test_error == pytest.approx(1 - accuracy)


def test_margins_are_negative_exactly_for_misclassified_penguins():
    lab = solved(4)
    pd.testing.assert_series_equal(lab.margins < 0, lab.is_wrong, check_names=False)


def test_suspects_are_those_of_r():
    lab = solved(4)
    assert (lab.confused_row, lab.outlying_row) == (250, 189)
    assert lab.predicted[250] == "Chinstrap"
    # R measured from all the Gentoos, where the lab keeps to the training set.
    gentoos = lab.penguins.query("species == 'Gentoo'")[lab.features]
    inverse = np.linalg.inv(gentoos.cov())
    for penguin in R["gentoo_distances"]:
        distance = mahalanobis(gentoos.loc[penguin["row"]], gentoos.mean(), inverse)
        assert distance == pytest.approx(penguin["maha_own"])
        assert (penguin["rank_own"] == 1) == (penguin["row"] == lab.outlying_row)


@given(leaf_counts)
def test_vote_shares_are_whole_votes_that_add_up_to_one(counts):
    shares = solved(4).count_votes(counts / counts.sum(axis=1, keepdims=True))
    assert shares.shape == counts.shape[1:]
    assert shares.sum() == pytest.approx(1)
    np.testing.assert_allclose(shares * len(counts), (shares * len(counts)).round())


def test_counted_votes_are_oob_votes_when_leaves_are_mixed():
    lab = solved(4)
    forest = RandomForestClassifier(40, min_samples_leaf=10, random_state=0)
    forest.fit(lab.X_train, lab.y_train)
    X = lab.X_train.to_numpy()
    proportions = np.array([tree.predict_proba(X) for tree in forest.estimators_])
    oob = np.array([~np.isin(range(len(X)), bag) for bag in forest.estimators_samples_])
    counted = [lab.count_votes(proportions[oob[:, i], i]) for i in range(len(X))]
    np.testing.assert_allclose(counted, oob_votes(forest, lab.X_train))
    averaged = [proportions[oob[:, i], i].mean(axis=0) for i in range(len(X))]
    assert not np.allclose(counted, averaged, atol=0.05)


@pytest.mark.parametrize("row", [0, 129, 189, 340])
def test_an_unchanged_penguin_gets_its_oob_votes(row):
    lab = solved(4)
    assert lab.gentoo_share(row) == pytest.approx(lab.votes.loc[row, "Gentoo"])


def test_neighbours_have_the_highest_proximities():
    lab = solved(4)
    for row in lab.X_train.index:
        found = lab.neighbours(lab.proximities, row)
        assert len(found) == 10 and row not in found.index
        assert lab.proximities[row].drop([row, *found.index]).max() <= found.min()
