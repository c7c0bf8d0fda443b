"""Lab 2's split functions, against R, exact arithmetic and varied containers."""

from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from forestlab import load_penguins
from tests.labs import R, solved

cases = st.lists(st.tuples(st.integers(-6, 6), st.sampled_from("AB")), max_size=30)
X, CLASSES = [5, 1, 4, 2, 3], list("BAAAB")


@pytest.fixture(scope="module")
def lab():
    return solved(2)


@pytest.fixture(scope="module")
def train():
    return load_penguins(two_species=True).query("split == 'train'")


def compute_exact_best(rows, minsplit):
    """The best split in fractions, where a tie is exactly a tie."""
    allowed = []
    for low, high in pairwise(sorted({x for x, _ in rows})):
        sides = [[c for x, c in rows if (x <= low) == left] for left in (True, False)]
        if min(map(len, sides)) >= minsplit:
            total = sum(
                Fraction(2 * s.count("A") * s.count("B"), len(s)) for s in sides
            )
            allowed.append((total / len(rows), (low + high) / 2))
    return pytest.approx([*map(float, min(allowed))][::-1]) if allowed else None


@pytest.mark.parametrize("predictor", ["bl", "bm"])
@pytest.mark.parametrize("minsplit", [1, 5])
def test_every_candidate_matches_r(lab, train, predictor, minsplit):
    reference = pd.DataFrame(R["mysplit_two_species_train"][predictor])
    got = [
        lab.mysplit(train[predictor], spl, train["species"], minsplit)
        for spl in reference["split"]
    ]
    np.testing.assert_allclose(got, reference[f"minsplit_{minsplit}"], atol=1e-12)


@pytest.mark.parametrize("name", R["best_split_minsplit_5"])
def test_best_splits_match_r(lab, train, name):
    node, predictor = name.split("_")
    rows = train.query({"root": "bl > 0", "left": "bl < 43.35"}.get(node, "bl > 43.35"))
    expected = R["best_split_minsplit_5"][name]
    got = lab.best_split(rows[predictor], rows["species"])
    assert got == pytest.approx((expected["split"], expected["impurity"]))


def test_the_fitted_tree_matches_rpart():
    lab, rpart = solved(2), R["rpart_depth_2_minbucket_5"]
    nodes = {node["node"]: node for node in rpart["nodes"]}
    fitted = lab.tree.tree_
    assert list(fitted.n_node_samples) == [nodes[i]["n"] for i in (1, 2, 3, 6, 7)]
    assert fitted.threshold[[0, 2]] == pytest.approx(
        [nodes[1]["threshold"], nodes[3]["threshold"]]
    )
    assert (lab.tree.predict(lab.X_test) != lab.y_test).sum() == rpart["test_errors"]


@given(cases, st.integers(1, 6), st.randoms())
def test_best_split_is_exact_in_any_row_order(lab, rows, minsplit, random):
    expected = compute_exact_best(rows, minsplit)
    random.shuffle(rows)
    x, classes = [x for x, _ in rows], [c for _, c in rows]
    assert lab.best_split(x, classes, minsplit) == expected


def test_rounding_never_breaks_a_tie(lab):
    for classes in product("AB", repeat=8):
        expected = compute_exact_best(list(enumerate(classes)), 1)
        assert lab.best_split(range(8), classes, 1) == expected


@pytest.mark.parametrize("seed", range(5))
def test_best_split_matches_a_scikit_learn_stump(lab, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=80)
    classes = x + rng.normal(size=80) > 0
    stump = DecisionTreeClassifier(max_depth=1, min_samples_leaf=5)
    expected = stump.fit(x[:, None], classes).tree_.threshold[0]
    assert lab.best_split(x, classes)[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "x",
    [
        X,
        tuple(X),
        np.array(X, dtype=np.uint8),
        pd.Series(X, index=[9, 9, 3, 0, 1]),
        pd.Series(X, index=list("vwxyz"), dtype="Float64"),
    ],
)
@pytest.mark.parametrize(
    "classes",
    [
        CLASSES,
        np.array(CLASSES),
        np.array(CLASSES) == "A",
        [7, 3, 3, 3, 7],
        ["None", "nan", "nan", "nan", "None"],
        pd.Series(CLASSES, index=[4, 3, 2, 1, 0], dtype="string"),
        pd.Categorical(CLASSES, categories=["C", "B", "A"]),
        pd.Series(CLASSES, index=range(10, 15), dtype="category"),
    ],
)
def test_any_container_and_any_labels(lab, x, classes):
    assert lab.mysplit(x, 2.5, classes, minsplit=1) == pytest.approx(4 / 15)
    assert lab.best_split(x, classes, minsplit=1) == pytest.approx((2.5, 4 / 15))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("minsplit", [1, 5])
def test_a_constant_column_has_no_split(lab, minsplit):
    assert lab.best_split([3] * 12, list("AB") * 6, minsplit) is None
    assert np.isnan(lab.mysplit([3] * 12, 3, list("AB") * 6, minsplit))


@given(st.floats(0, 1))
def test_mygini_is_the_probability_that_two_draws_differ(lab, p):
    assert lab.mygini(p) == pytest.approx(1 - p**2 - (1 - p) ** 2, abs=1e-12)
