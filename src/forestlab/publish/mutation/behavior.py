"""Decides whether two answers behave differently, without asking the check."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

type Arguments = dict[str, Any]

_TOLERANCE = 1e-4
_MAX_PREDICTED_ROWS = 300


def summarize_value(value: Any, variables: Mapping[str, object]) -> object:
    """Reduce `value` to nested lists, arrays and strings that show how it behaves."""

    def summarize(item: object) -> object:
        return summarize_value(item, variables)

    if isinstance(value, pd.DataFrame):
        return [
            summarize(value.index),
            [[str(k), summarize(v.array)] for k, v in value.items()],
        ]
    if isinstance(value, pd.Series):
        return [summarize(value.index), summarize(value.array)]
    if isinstance(value, list | tuple) and all(isinstance(v, Real) for v in value):
        value = np.array(value)  # equal numbers are one answer in any container
    if isinstance(value, Real) or hasattr(value, "__array__"):
        array = np.asarray(value)
        return (
            array.astype(float) if array.dtype.kind in "biuf" else str(array.tolist())
        )
    if isinstance(value, Mapping):
        return [[str(key), summarize(value[key])] for key in sorted(value, key=str)]
    if isinstance(value, list | tuple):
        return list(map(summarize, value))
    if hasattr(value, "get_params") and not inspect.isclass(value):
        return summarize(_describe_estimator(value, variables))
    if hasattr(value, "mapping") and hasattr(value, "layers"):  # a ggplot
        layers = [[layer.geom.data, str(layer.geom.mapping)] for layer in value.layers]
        return summarize([value.data, str(value.mapping), layers])
    if is_dataclass(value) and not inspect.isclass(value):
        return [summarize(getattr(value, field.name)) for field in fields(value)]
    return "callable" if callable(value) else repr(value).partition(" at 0x")[0]


def _describe_estimator(model: Any, variables: Mapping[str, object]) -> object:
    """A fitted model is described by its predictions, and another by its settings."""
    width = getattr(model, "n_features_in_", None)
    for table in variables.values():
        if isinstance(table, pd.DataFrame | np.ndarray) and table.shape[1:] == (width,):
            for method in ("predict_proba", "predict", "transform"):
                try:
                    return getattr(model, method)(table[:_MAX_PREDICTED_ROWS])
                except Exception:
                    continue  # not a method of this model, or not its table
    with np.printoptions(legacy="1.25"):  # so that np.int64(3) reads as 3
        return repr(model)


def summaries_equal(first: object, second: object) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(
            summaries_equal(*pair) for pair in zip(first, second, strict=True)
        )
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return first.shape == second.shape and np.allclose(
            first, second, rtol=_TOLERANCE, atol=_TOLERANCE, equal_nan=True
        )
    return type(first) is type(second) and first == second


def call_function(function: Callable[..., object], arguments: Arguments) -> object:
    """Call with copies, so that every answer gets the same inputs and generators."""
    return function(**copy.deepcopy(arguments))


def vary_arguments(
    arguments: Arguments, rng: np.random.Generator
) -> Iterator[Arguments]:
    """Yield a recorded call with its rows resampled, then also with its numbers moved.

    Resampling makes ties and an unsorted index. A scalar that lies within a column's
    range, as a threshold does, is also set to values of that column.
    """
    lengths = {len(value) for value in arguments.values() if _is_column(value)}
    rows = {length: rng.integers(length, size=length) for length in lengths if length}
    resampled = {name: _resample(value, rows) for name, value in arguments.items()}
    moved = {name: _move_numbers(value, rng) for name, value in resampled.items()}
    yield from (resampled, moved)
    for column_name, column in arguments.items():
        if _is_column(column) and _is_float(column):
            for name, value in arguments.items():
                if isinstance(value, float) and np.min(column) < value < np.max(column):
                    for varied in (resampled, moved):
                        values = np.asarray(varied[column_name]).ravel()
                        yield varied | {name: float(rng.choice(values))}


def _is_column(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and all(np.isscalar(item) for item in value)
    return isinstance(value, pd.Series | pd.DataFrame | np.ndarray) and value.ndim > 0


def _is_float(value: object) -> bool:
    array = np.asarray(value)
    return array.dtype.kind == "f" and array.size > 0


def _resample(value: Any, rows: dict[int, np.ndarray]) -> object:
    if not _is_column(value) or len(value) not in rows:
        return value
    selected = rows[len(value)]
    is_distinct_names = isinstance(value, list) and len({*map(str, value)}) == len(
        value
    )
    if is_distinct_names or (_is_float(value) and np.isclose(np.nansum(value), 1)):
        return value  # column names, or proportions, which must still add up to 1
    if isinstance(value, pd.Series | pd.DataFrame):
        return value.iloc[selected].set_axis(
            value.index[np.argsort(selected, stable=True)]
        )
    return [value[i] for i in selected] if isinstance(value, list) else value[selected]


def _move_numbers(value: Any, rng: np.random.Generator) -> object:
    """Rescale measurements. Values that may be probabilities or labels are kept."""
    if not (_is_column(value) and _is_float(value)) or np.nanmax(np.abs(value)) <= 1:
        return value
    factor = rng.uniform(0.1, 0.9)
    return (
        [item * factor for item in value] if isinstance(value, list) else value * factor
    )
