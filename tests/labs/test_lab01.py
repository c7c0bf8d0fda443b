"""Lab 1's measures, against scipy, scikit-learn and the rules that they must obey."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from forestlab import check
from tests.labs import solved


def generate_counts(n_classes):
    return st.lists(st.integers(0, 50), min_size=n_classes, max_size=n_classes).filter(
        any
    )


nodes = st.integers(1, 6).flatmap(generate_counts)
splits = st.integers(2, 6).flatmap(
    lambda k: st.tuples(generate_counts(k), generate_counts(k))
)


@pytest.fixture(scope="module")
def lab():
    return solved(1)


def compute_proportions(node):
    return np.divide(node, np.sum(node))


def list_measures(lab):
    return lab.gini, lab.entropy, lab.misclassification


@given(nodes)
def test_entropy_matches_scipy(lab, node):
    assert lab.entropy(compute_proportions(node)) == pytest.approx(
        stats.entropy(node, base=2)
    )


@given(nodes)
def test_measures_run_from_zero_when_pure_to_their_ceilings_when_even(lab, node):
    for measure, ceiling in zip(
        list_measures(lab), lab.ceilings(len(node)), strict=True
    ):
        impurity = measure(compute_proportions(node))
        assert 0 <= impurity <= ceiling + 1e-12
        assert (impurity == 0) == (np.count_nonzero(node) == 1)
        assert (abs(impurity - ceiling) < 1e-12) == (len(set(node)) == 1)


@given(splits)
def test_a_split_never_raises_impurity(lab, split):
    parent = compute_proportions(np.add(*split))
    for measure in list_measures(lab):
        assert lab.split_impurity(*split, measure) <= measure(parent) + 1e-12


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@given(split=splits)
def test_split_impurity_matches_scikit_learn(lab, criterion, split):
    side = np.repeat([0, 1], np.sum(split, axis=1))
    classes = np.concatenate([np.repeat(range(len(child)), child) for child in split])
    stump = DecisionTreeClassifier(criterion=criterion).fit(side[:, None], classes)
    expected = stump.tree_.impurity[stump.apply(side[:, None])].mean()
    got = lab.split_impurity(*split, getattr(lab, criterion))
    assert got == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("first", [(15, 5), (10, 10), (0, 1), (20, 0), (7, 13)])
def test_tie_check_accepts_exactly_the_splits_that_answer_the_question(lab, first):
    def compute_impurity(left, measure):
        return round(lab.split_impurity(left, 20 - np.array(left), measure), 12)

    for second in set(product(range(21), repeat=2)) - {(0, 0), (20, 20)}:
        error_ties, gini_ties = (
            compute_impurity(first, measure) == compute_impurity(second, measure)
            for measure in (lab.misclassification, lab.gini)
        )
        answer = {"left_of_first": first, "left_of_second": second}
        assert bool(check("tied_splits", answer)) == (error_ties and not gini_ties)
