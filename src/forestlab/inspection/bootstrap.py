"""Each tree's bootstrap sample, verified against the data that the caller passed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_classifier

from forestlab.inspection.forests import FeatureMatrix

type Indices = NDArray[np.intp]
# Positions in `classes_` for a classifier, values for a regressor.
type Target = NDArray[np.intp] | NDArray[np.float64]

# Trees are verified until they have drawn the average row this often. Two swapped
# rows in different leaves then go unnoticed with a probability below 1e-5.
_VERIFIED_DRAWS_PER_ROW = 20


@dataclass(frozen=True)
class BaggedTree:
    """One tree of a forest, with its out-of-bag rows."""

    estimator: BaseEstimator
    # The columns of X that the tree reads, or None for all.
    columns: Indices | None
    oob_rows: Indices
    oob_leaves: Indices

    def predict_leaves(self, leaves: Indices) -> Target:
        """Return the tree's prediction in each of `leaves`."""
        node_values = self.estimator.tree_.value[:, 0]
        node_predictions: Target = (
            node_values.argmax(axis=1)
            if hasattr(self.estimator, "classes_")
            else node_values[:, 0]
        )
        return node_predictions[leaves]


def select_columns(features: FeatureMatrix, columns: Indices | None) -> FeatureMatrix:
    """Return the `columns` of `features` that one tree reads."""
    return features if columns is None else features.take(columns, axis=1)


def iterate_bagged_trees(
    forest: BaseEstimator, features: FeatureMatrix, target: Target | None = None
) -> Iterator[BaggedTree]:
    """Yield each tree of `forest`, verifying that the data is its training data.

    A forest stores row positions and no row labels, so the training order cannot be
    restored. It can be verified: other rows would fill the leaves differently.

    Raises
    ------
    ValueError
        If `features` or `target` is not what a tree was fitted on.
    """
    row_count = len(features)
    samples = _get_samples(forest)
    # imbalanced-learn copies a repeated row; scikit-learn gives it a weight.
    copies_rows = hasattr(forest, "samplers_")
    if not copies_rows and forest.max_samples is None and len(samples[0]) != row_count:
        raise _make_features_error(
            forest,
            f"X has {row_count:,} rows, but forest was fitted on {len(samples[0]):,}.",
        )
    column_subsets = getattr(forest, "estimators_features_", [None] * len(samples))
    verified_count = math.ceil(_VERIFIED_DRAWS_PER_ROW * row_count / len(samples[0]))
    for tree_index, (estimator, columns, sample) in enumerate(
        zip(forest.estimators_, column_subsets, samples, strict=True)
    ):
        draw_counts = np.bincount(sample, minlength=row_count)
        if len(draw_counts) > row_count:
            raise _make_features_error(
                forest, f"X has {row_count:,} rows, but forest was fitted on more."
            )
        tree_features = select_columns(features, columns)
        # Only a warm start fits later trees on other data than earlier ones.
        is_last = tree_index == len(samples) - 1
        if tree_index < verified_count or is_last or forest.warm_start:
            rows = sample if copies_rows else np.flatnonzero(draw_counts)
            weights = np.ones(len(rows)) if copies_rows else draw_counts[rows]
            leaves = estimator.tree_.apply(tree_features.take(rows, axis=0))
            if not _matches_leaf_sizes(estimator, leaves):
                raise _make_features_error(
                    forest, "X is not the data that forest was fitted on."
                )
            if target is not None and not _matches_leaf_values(
                estimator, leaves, target[rows], weights
            ):
                raise ValueError(
                    "y is not the target that forest was fitted on. Pass the training "
                    "y, unchanged. It must be in the row order of X, unless both have "
                    "an index."
                )
        oob_rows = np.flatnonzero(draw_counts == 0)
        oob_leaves = estimator.tree_.apply(tree_features.take(oob_rows, axis=0))
        yield BaggedTree(estimator, columns, oob_rows, oob_leaves)


def require_oob_rows(forest: BaseEstimator, row_count: int) -> None:
    """Raise an error if `forest` fits every tree on every row."""
    if forest.bootstrap or hasattr(forest, "samplers_"):
        return
    # Bagging can also draw a subset without replacement.
    if all(len(sample) == row_count for sample in forest.estimators_samples_):
        raise ValueError(
            "forest has bootstrap=False, so no row is out of bag. Fit it again with "
            "bootstrap=True."
        )


def _get_samples(forest: BaseEstimator) -> list[Indices]:
    if hasattr(forest, "samplers_"):
        if forest.bootstrap:
            raise ValueError(
                f"With bootstrap=True, {type(forest).__name__} does not record the "
                "rows of each tree. Fit it again with bootstrap=False and "
                "replacement=True."
            )
        return [sampler.sample_indices_ for sampler in forest.samplers_]
    samples: list[Indices] = forest.estimators_samples_
    if len(samples) != len(forest.estimators_):
        raise ValueError(
            f"After a warm start, {type(forest).__name__} does not record the rows of "
            "its earlier trees. Fit it again with warm_start=False."
        )
    return samples


def _make_features_error(forest: BaseEstimator, cause: str) -> ValueError:
    if forest.warm_start:
        cause += (
            " If its warm starts used different rows, fit it again with "
            "warm_start=False."
        )
    return ValueError(
        f"{cause} Out-of-bag results need the training rows, unchanged and in their "
        "training order: pass the X that was passed to fit. If forest is the last "
        "step of a pipeline, pass the whole pipeline. If a step resamples or "
        "cross-fits, as SMOTE and TargetEncoder do, fit the forest on that step's "
        "output and pass that output as X."
    )


def _matches_leaf_sizes(estimator: BaseEstimator, leaves: Indices) -> bool:
    """Return whether the in-bag rows fill the tree's leaves as they did during fit."""
    tree = estimator.tree_
    leaf_sizes = np.bincount(leaves, minlength=tree.node_count)
    return bool((leaf_sizes == tree.n_node_samples)[tree.children_left < 0].all())


def _matches_leaf_values(
    estimator: BaseEstimator,
    leaves: Indices,
    target: Target,
    weights: NDArray[np.intp] | NDArray[np.float64],
) -> bool:
    """Return whether the in-bag `target` reproduces the values in the tree's leaves."""
    if estimator.monotonic_cst is not None or estimator.criterion == "absolute_error":
        return True  # These leaves do not hold means.
    tree = estimator.tree_
    is_leaf = tree.children_left < 0
    expected = tree.value[:, 0][is_leaf]
    leaf_weights = np.bincount(leaves, weights, tree.node_count)[is_leaf]
    if is_classifier(estimator):
        class_count = expected.shape[1]
        cells = leaves * class_count + target.astype(np.intp)
        totals = np.bincount(cells, weights, tree.node_count * class_count)
        totals = totals.reshape(-1, class_count)[is_leaf]
        if (leaf_weights != tree.weighted_n_node_samples[is_leaf]).any():
            # Class weights change a leaf's shares, but not which classes it holds.
            return bool(((totals > 0) == (expected > 0)).all())
    else:
        totals = np.bincount(leaves, weights * target, tree.node_count)[is_leaf, None]
    difference = np.abs(totals / leaf_weights[:, None] - expected).max()
    return bool(difference <= 1e-6 * np.abs(expected).max(initial=np.abs(target).max()))
