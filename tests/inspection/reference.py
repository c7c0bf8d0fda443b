"""Sample data, and the diagnostics computed directly from their definitions."""

import numpy as np
import pandas as pd

from forestlab import oob_importance, oob_votes, proximity


def make_data(seed=0, row_count=60, missing_rate=0.0):
    """Return X and y whose index is a permutation of 0..n, as after a sort."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        rng.normal(size=(row_count, 4)),
        columns=list("abcd"),
        index=rng.permutation(row_count),
    )
    y = pd.cut(X["a"] + X["b"] / 3, [-9, -0.5, 0.5, 9], labels=["x", "y", "z"])
    return X.mask(rng.random(X.shape) < missing_rate), y.astype(str)


def iterate_trees(forest, row_count):
    if hasattr(forest, "samplers_"):
        samples = [sampler.sample_indices_ for sampler in forest.samplers_]
    else:
        samples = forest.estimators_samples_
    subsets = getattr(forest, "estimators_features_", [slice(None)] * len(samples))
    for tree, sample, columns in zip(forest.estimators_, samples, subsets, strict=True):
        yield tree, np.setdiff1d(np.arange(row_count), sample), columns


def predict_tree(tree, X):
    return tree.predict(np.ascontiguousarray(X, dtype=np.float32), check_input=False)


def compute_votes(forest, X):
    X = np.asarray(X)
    counts = np.zeros((len(X), len(forest.classes_)))
    for tree, rows, columns in iterate_trees(forest, len(X)):
        counts[rows, predict_tree(tree, X[rows][:, columns]).astype(int)] += 1
    return pd.DataFrame(counts).div(counts.sum(axis=1), axis=0)


def compute_importance(forest, X, y, seed):
    X, y, rng = np.asarray(X), np.asarray(y), np.random.default_rng(seed)
    is_classifier = hasattr(forest, "classes_")
    target = np.searchsorted(forest.classes_, y) if is_classifier else y

    def compute_error(tree, values, truth):
        difference = predict_tree(tree, values) - truth
        return np.mean(difference != 0 if is_classifier else difference**2)

    increases = []
    for tree, rows, columns in iterate_trees(forest, len(X)):
        order = rng.permutation(len(rows))
        baseline = compute_error(tree, X[rows][:, columns], target[rows])
        for feature in range(X.shape[1]):
            shuffled = X[rows]
            shuffled[:, feature] = shuffled[order, feature]
            error = compute_error(tree, shuffled[:, columns], target[rows])
            increases.append(error - baseline)
    return np.reshape(increases, (-1, X.shape[1])).mean(axis=0)


def compute_proximity(forest, X):
    X = np.asarray(X, dtype=np.float32)
    subsets = getattr(forest, "estimators_features_", None)
    leaves = np.array(
        [
            tree.tree_.apply(X if subsets is None else X[:, subsets[index]])
            for index, tree in enumerate(forest.estimators_)
        ]
    )
    return (leaves[:, :, None] == leaves[:, None]).mean(axis=0)


def assert_diagnostics_match(model, X, y, forest=None, features=None, target=None):
    """Compare the results for `model` and `X` with those of the inner `forest`."""
    forest = model if forest is None else forest
    features = X if features is None else features
    target = y if target is None else target
    if hasattr(forest, "classes_"):
        np.testing.assert_allclose(oob_votes(model, X), compute_votes(forest, features))
    np.testing.assert_allclose(
        oob_importance(model, X, y, 1),
        compute_importance(forest, features, target, 1),
        atol=1e-12,
    )
    np.testing.assert_allclose(
        proximity(model, X), compute_proximity(forest, features), atol=1e-6
    )
