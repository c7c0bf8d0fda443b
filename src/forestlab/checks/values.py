"""Compares and formats values, whatever container holds them."""

import inspect
import math
import traceback
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from pathlib import Path
from typing import Any, TypeIs

import numpy as np

_MAX_FORMATTED_LENGTH = 240


def values_equal(actual: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    """Compare two values, ignoring the types of their containers and numbers.

    Parameters
    ----------
    actual : object
        The student's value.
    expected : object
        A value, or the exception class that `actual` must be an instance of.
    tolerance : float, default=1e-6
        The largest absolute difference between equal numbers.

    Returns
    -------
    bool
        Whether the values are equal. NaN equals NaN.
    """
    if _is_exception_class(expected):
        return isinstance(actual, expected)
    if isinstance(expected, Mapping):
        return (
            hasattr(actual, "keys")
            and set(actual.keys()) == set(expected)
            and all(values_equal(actual[k], expected[k], tolerance) for k in expected)
        )
    actual, expected = _convert_to_builtin(actual), _convert_to_builtin(expected)
    if isinstance(expected, list):
        return (
            isinstance(actual, list)
            and len(actual) == len(expected)
            and all(
                values_equal(*pair, tolerance)
                for pair in zip(actual, expected, strict=True)
            )
        )
    if isinstance(expected, Real):
        return isinstance(actual, Real | Decimal) and (
            math.isclose(actual, expected, abs_tol=tolerance)
            or (math.isnan(actual) and math.isnan(expected))
        )
    return type(actual) is type(expected) and bool(actual == expected)


def format_value(value: object) -> str:
    """Format `value` as a student would type it, in at most 240 characters."""
    if _is_exception_class(value):
        return f"a {value.__name__}"
    if isinstance(value, BaseException):
        return describe_error(value)
    if isinstance(value, Mapping):
        items = (f"{format_value(k)}: {format_value(v)}" for k, v in value.items())
        text = f"{{{', '.join(items)}}}"
    elif isinstance(builtin := _convert_to_builtin(value), list):
        text = ", ".join(map(format_value, builtin[:_MAX_FORMATTED_LENGTH]))
        text = f"({text})" if isinstance(value, tuple) else f"[{text}]"
    else:
        text = f"{builtin:.7g}" if isinstance(builtin, float) else repr(builtin)
    if len(text) > _MAX_FORMATTED_LENGTH:
        return f"{text[:_MAX_FORMATTED_LENGTH]} …"
    return text


def describe_error(error: BaseException) -> str:
    """Format `error` with the student's line that raised it."""
    text = f"{type(error).__name__}: {error}"
    # Notebook cells and the page's editor have no file on disk; libraries do.
    student_frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.line and not Path(frame.filename).exists()
    ]
    if not student_frames:
        return text
    return f"{text}\n  at line {student_frames[-1].lineno}: {student_frames[-1].line}"


def _is_exception_class(value: object) -> TypeIs[type[BaseException]]:
    return inspect.isclass(value) and issubclass(value, BaseException)


def _convert_to_builtin(value: object) -> object:
    """Convert arrays, Series, DataFrames, tuples and numpy scalars."""
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    return list(value) if isinstance(value, tuple | range) else value
