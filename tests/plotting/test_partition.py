"""The regions and text that plot_partition draws."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from forestlab import load_penguins, plot_partition
from forestlab.plotting.regions import convert_segments, convert_tree

ROOT_SEGMENT = (43.35, 2500, 43.35, 5200)
MASS_SEGMENT = (43.35, 3975, 60, 3975)


@pytest.fixture(scope="module")
def data():
    train = load_penguins(two_species=True).query("split == 'train'")
    return train[["bl", "bm"]], train["species"]


def get_texts(axes):
    return {text.get_text() for text in axes.texts}


def test_segments_are_numbered_and_leaves_are_counted(data):
    figure = plot_partition([ROOT_SEGMENT, MASS_SEGMENT], *data)
    data_axes, tree_axes = figure.axes
    assert get_texts(data_axes) == {"1", "2", "43.35", "3975"}
    assert get_texts(tree_axes) >= {
        "bl < 43.35",
        "bm < 3975",
        "Adelie\n97 of 99",
        "Chinstrap\n32 of 32",
        "Chinstrap\n11 of 14",
    }
    assert len(data_axes.patches) == 3
    assert not plt.fignum_exists(figure.number)


def test_columns_and_rows_are_matched_by_label(data):
    X, y = data
    tree = DecisionTreeClassifier(max_leaf_nodes=3, min_samples_leaf=5)
    tree.fit(X[["bm", "bl"]], y)
    figure = plot_partition(tree, X, y.sample(frac=1, random_state=0))
    assert get_texts(figure.axes[1]) >= {"bl ≤ 46.05", "Chinstrap\n7 of 10"}


def test_arrays_and_unknown_classes_are_accepted():
    X, y = np.array([[0, 0], [1, 1], [2, 0], [3, 1]]), [7, 7, 3, 3]
    figure = plot_partition(DecisionTreeClassifier().fit(X, y), X, y)
    assert get_texts(figure.axes[1]) >= {"7\n2 of 2", "3\n2 of 2"}


@pytest.mark.parametrize("seed", range(8))
def test_regions_agree_with_the_fitted_tree(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(60, 2)).round(1), columns=["a", "b"])
    y = pd.Series(rng.choice(list("ABC"), 60))
    tree = DecisionTreeClassifier(
        max_leaf_nodes=6, class_weight={"A": 3, "B": 1, "C": 1}, random_state=seed
    ).fit(X, y)
    root = convert_tree(tree, X, y)
    leaves = root.list_leaves()
    assert sorted(i for leaf in leaves for i in leaf.labels.index) == list(range(60))
    for leaf in leaves:
        cases = X.loc[leaf.labels.index]
        assert set(tree.predict(cases)) == {leaf.prediction}
        assert ((leaf.bounds[0] <= cases) & (cases <= leaf.bounds[1])).all(axis=None)
    areas = [np.ptp(node.bounds, axis=0).prod() for node in [root, *leaves]]
    assert sum(areas[1:]) == pytest.approx(areas[0])


def test_a_case_on_a_segment_goes_right():
    X, y = pd.DataFrame({"a": [1, 2, 3], "b": [0, 1, 0]}), pd.Series(list("ABB"))
    root = convert_segments([(2, -np.inf, 2, np.inf)], X, y)
    assert [list(leaf.labels) for leaf in root.list_leaves()] == [["A"], ["B", "B"]]


@pytest.mark.parametrize(
    ("segments", "message"),
    [
        ([(..., ..., ..., ...)], "four numbers"),
        (ROOT_SEGMENT, "four numbers"),
        ([(43.35, 43.35, 2500, 5200)], "vertical"),
        ([(x, 2500, x, 5200) for x in range(40, 46)], "at most 6"),
    ],
)
def test_invalid_segments_are_rejected(data, segments, message):
    with pytest.raises(ValueError, match=message):
        plot_partition(segments, *data)


def test_invalid_data_and_trees_are_rejected(data):
    X, y = data
    with pytest.raises(ValueError, match="missing"):
        plot_partition([], X.mask(X > 4500), y)
    with pytest.raises(ValueError, match="shape"):
        plot_partition([], X[["bl"]], y)
    with pytest.raises(TypeError, match="fitted"):
        plot_partition(DecisionTreeClassifier(), X, y)
    tree = DecisionTreeClassifier(max_depth=1).fit(X, y)
    with pytest.raises(ValueError, match="two columns"):
        plot_partition(tree, X.rename(columns={"bm": "fl"}), y)
