"""Validation of the `forest` and `X` arguments of the forest diagnostics."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OrdinalEncoder
from sklearn.utils import check_array

from forestlab.alignment import make_position_index, to_frame
from forestlab.inspection.estimators import unwrap_estimator

type FeatureMatrix = NDArray[np.float32]

# 400 MB as float32.
MAX_DENSE_VALUES = 100_000_000


@dataclass(frozen=True)
class ForestInput:
    """A fitted forest, `X` as that forest receives it, and the row index of `X`."""

    forest: BaseEstimator
    features: object
    index: pd.Index


def prepare_forest_input(model: BaseEstimator, X: object) -> ForestInput:
    """Unwrap `model`, and check that it is a supported forest whose columns `X` has."""
    forest, _ = unwrap_estimator(model)
    _validate_forest(forest)
    _, features = unwrap_estimator(model, X)
    shape = np.shape(features)  # type: ignore[call-overload]
    if len(shape) != 2 or shape[1] != forest.n_features_in_:
        raise ValueError(
            f"X has shape {shape}, but forest was fitted on {forest.n_features_in_} "
            "columns. Pass a table with those columns. If forest is the last step of "
            "a pipeline, pass the whole pipeline."
        )
    index = X.index if isinstance(X, pd.DataFrame) else make_position_index(shape[0])
    return ForestInput(forest, features, index)


def get_categorical_mask(forest: BaseEstimator) -> NDArray[np.bool_]:
    """Return whether `forest` treats each feature as categorical."""
    mask = getattr(forest, "is_categorical_", None)
    return np.zeros(forest.n_features_in_, dtype=bool) if mask is None else mask


def encode_training_features(data: ForestInput) -> FeatureMatrix:
    """Return the training features as the dense matrix that the trees read."""
    features = data.features
    if sparse.issparse(features):
        row_count, column_count = len(data.index), data.forest.n_features_in_
        if row_count * column_count > MAX_DENSE_VALUES:
            raise ValueError(
                f"X gives a sparse matrix of {row_count:,} by {column_count:,}; "
                f"out-of-bag results support at most {MAX_DENSE_VALUES:,} values. Fit "
                "on fewer columns, as with OneHotEncoder(max_categories=20)."
            )
        features = sparse.csr_array(features, dtype=np.float32).toarray()
    categorical_columns = np.flatnonzero(get_categorical_mask(data.forest))
    if len(categorical_columns):
        # The forest's encoder is private. Fitted on the same rows, this one equals it.
        encoder = make_column_transformer((OrdinalEncoder(), categorical_columns))
        codes = encoder.set_output(transform="default").fit_transform(features)
        features = table = to_frame(features, "X").copy()
        table.isetitem(categorical_columns.tolist(), codes)
    matrix: FeatureMatrix = check_array(
        features,
        dtype=np.float32,
        order="C",
        ensure_all_finite="allow-nan",
        input_name="X",
    )
    return matrix


def _validate_forest(forest: BaseEstimator) -> None:
    trees = getattr(forest, "estimators_", [])
    is_bagged = hasattr(type(forest), "estimators_samples_")
    if not (is_bagged and trees and all(hasattr(tree, "tree_") for tree in trees)):
        raise TypeError(
            "forest must be a random forest, extra-trees model or bagging of decision "
            f"trees, but this {type(forest).__name__} is not. Fit one, such as "
            "RandomForestClassifier, and pass it or its pipeline."
        )
    if trees[0].n_outputs_ != 1:
        raise ValueError(
            f"forest predicts {trees[0].n_outputs_} targets, but must predict one. "
            "Fit it to a single column of y."
        )
