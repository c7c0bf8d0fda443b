"""Breiman's proximities."""

from collections import deque

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from forestlab.inspection.bootstrap import iterate_bagged_trees
from forestlab.inspection.estimators import get_column_names
from forestlab.inspection.forests import (
    ForestInput,
    encode_training_features,
    prepare_forest_input,
)

# 400 MB as float32, which fits in a Binder session of 1 GB.
MAX_PROXIMITY_ROWS = 10_000
_UINT8_MAX = 255


def proximity(forest: BaseEstimator, X: object) -> pd.DataFrame:
    """For each pair of rows, the share of trees that put both in the same leaf.

    Parameters
    ----------
    forest : estimator
        A fitted forest, or a pipeline or search object that ends in one.
    X : table
        At most 10,000 rows, which need not be training rows.

    Returns
    -------
    DataFrame
        A square float32 matrix, with the index of `X` on both axes.
    """
    data = prepare_forest_input(forest, X)
    row_count = len(data.index)
    if row_count > MAX_PROXIMITY_ROWS:
        raise ValueError(
            f"X has {row_count:,} rows, whose proximities take "
            f"{4 * row_count**2 / 1e6:,.0f} MB. Pass at most {MAX_PROXIMITY_ROWS:,} "
            f"rows, such as X.sample({MAX_PROXIMITY_ROWS})."
        )
    names = get_column_names(X) or []
    has_fitted_names = any(
        hasattr(model, "feature_names_in_") for model in (forest, data.forest)
    )
    if names != list(range(len(names))) and not has_fitted_names:
        _require_training_data(data)
    leaves = _compute_leaves(data)
    shared = np.zeros((row_count, row_count), dtype=np.float32)
    # Small integers let numpy compare and count many pairs in one instruction.
    for start in range(0, len(leaves), _UINT8_MAX):
        batch = leaves[start : start + _UINT8_MAX]
        for row in range(row_count):
            is_same_leaf = (batch[:, row:] == batch[:, row, None]).view(np.uint8)
            shared[row, row:] += is_same_leaf.sum(axis=0, dtype=np.uint8)
    for row in range(row_count):
        shared[row:, row] = shared[row, row:]
    shared /= len(leaves)
    return pd.DataFrame(shared, index=data.index, columns=data.index, copy=False)


def _compute_leaves(data: ForestInput) -> NDArray[np.unsignedinteger]:
    """Return each row's leaf in each tree, as trees by rows in the smallest dtype."""
    forest, features = data.forest, data.features
    if get_column_names(features) and not hasattr(forest, "feature_names_in_"):
        features = np.asarray(features)
    if hasattr(forest, "estimators_features_"):
        matrix = check_array(features, accept_sparse="csr", ensure_all_finite=False)
        subsets = zip(forest.estimators_, forest.estimators_features_, strict=True)
        leaves = np.array([tree.apply(matrix[:, columns]) for tree, columns in subsets])
    else:
        leaves = forest.apply(features).T
    return leaves.astype(np.min_scalar_type(leaves.max()), order="C")


def _require_training_data(data: ForestInput) -> None:
    """Verify the column order of `X` from the leaves, which needs the training rows."""
    try:
        trees = iterate_bagged_trees(data.forest, encode_training_features(data))
        deque(trees, maxlen=0)
    except ValueError:
        raise ValueError(
            "X has column names, but forest was fitted without them, so the columns "
            "cannot be matched. If forest is the last step of a pipeline, pass the "
            "whole pipeline. Otherwise pass X.to_numpy(), with the columns in their "
            "training order."
        ) from None
