"""The final estimator of a pipeline or search, and X as that estimator receives it."""

import narwhals as nw
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from forestlab.alignment import to_frame


def unwrap_estimator(
    model: BaseEstimator, X: object = None
) -> tuple[BaseEstimator, object]:
    """Return the final estimator of `model`, and the input that it receives for `X`.

    Parameters
    ----------
    model : estimator
        A fitted estimator, `Pipeline`, search object or `FrozenEstimator`.
    X : table, optional
        Input for `model`. Named columns are matched by name, others by position.

    Returns
    -------
    estimator : estimator
        The fitted final step.
    transformed : table or None
        `X` after the earlier steps, in its row order. It may be sparse.
    """
    *transformers, estimator = _list_steps(model)
    if X is None:
        return estimator, None
    for transformer in transformers:
        X = transformer.transform(_select_columns(transformer, X))
    return estimator, _select_columns(estimator, X)


def get_feature_names(model: BaseEstimator, X: object) -> list[object] | None:
    """Return the names of the final estimator's features, or None if it has none."""
    *transformers, estimator = _list_steps(model)
    if hasattr(estimator, "feature_names_in_"):
        return list(estimator.feature_names_in_)
    names = get_column_names(X)
    if names is not None and transformers:
        names = [str(name) for name in names]
    for transformer in transformers:
        if not hasattr(transformer, "get_feature_names_out"):
            return None
        input_names = getattr(transformer, "feature_names_in_", names)
        names = list(transformer.get_feature_names_out(input_names))
    return names


def get_column_names(X: object) -> list[object] | None:
    """Return the column names of a data frame, or None for any other input."""
    if isinstance(X, pd.DataFrame):
        return list(X.columns)
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.DataFrame | nw.LazyFrame):
        return list(frame.collect_schema().names())
    return None


def _list_steps(model: BaseEstimator) -> list[BaseEstimator]:
    """List the fitted steps that `model.predict` runs, in order."""
    if isinstance(model, FrozenEstimator):
        return _list_steps(model.estimator)
    if isinstance(model, Pipeline):
        # imbalanced-learn's samplers run only during fit.
        return [
            inner_step
            for _, step in model.steps
            if step not in (None, "passthrough") and not hasattr(step, "fit_resample")
            for inner_step in _list_steps(step)
        ]
    if hasattr(model, "best_estimator_"):
        return _list_steps(model.best_estimator_)
    if hasattr(model, "cv_results_") and getattr(model, "refit", True) is False:
        raise ValueError(
            f"This {type(model).__name__} has refit=False, so it holds no fitted "
            "model. Fit it again with refit=True."
        )
    if not hasattr(model, "transform"):
        check_is_fitted(model)
    return [model]


def _select_columns(step: BaseEstimator, X: object) -> object:
    """Return the columns of `X` that `step` was fitted on, in the fitted order."""
    expected = list(getattr(step, "feature_names_in_", []))
    actual = get_column_names(X)
    if not expected or sparse.issparse(X):
        return X
    if actual is None:
        X = table = to_frame(X, "X")
        actual = list(table.columns)
    if not any(isinstance(name, str) for name in actual):
        table = to_frame(X, "X")
        if table.shape[1] != len(expected):
            raise ValueError(
                f"X has {table.shape[1]} columns, but the model was fitted on "
                f"{len(expected)}. Pass the columns {expected}, in that order."
            )
        return table.set_axis(expected, axis=1).infer_objects()
    if missing := [name for name in expected if name not in actual]:
        raise ValueError(
            f"X lacks the columns {missing}, which the model was fitted on. Pass a "
            "table that has them. If the model is the last step of a pipeline, pass "
            "the whole pipeline."
        )
    if isinstance(X, pd.DataFrame):
        return X[expected]
    return nw.from_native(X).lazy().select(expected).collect().to_native()  # type: ignore[call-overload]
