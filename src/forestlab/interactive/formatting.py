"""Numbers, counts and row ids as text."""

import numpy as np
import pandas as pd

_MAX_EXACT_LENGTH = 12


def format_number(value: float) -> str:
    """Format a short decimal exactly, and any other to 6 or more significant digits."""
    exact = f"{value + 0.0:.15g}"
    if len(exact) <= _MAX_EXACT_LENGTH:
        return exact
    if 1e4 <= abs(value) < 1e15:
        return f"{value:.2f}".rstrip("0").rstrip(".")
    return f"{value:.6g}"


def format_column(column: pd.Series) -> list[str]:
    """Format each value of `column`. A missing value becomes an empty string."""
    # float32 goes through str, so that 0.1 does not become 0.100000001.
    values = column.array if column.dtype in ("float32", "Float32") else column.tolist()
    return [
        "" if is_missing else _format_value(value)
        for value, is_missing in zip(values, column.isna().tolist(), strict=True)
    ]


def format_count(count: int, noun: str) -> str:
    """Return, for example, "1 row" or "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_row_id(row_id: object) -> str:
    """Return `row_id` as a Python literal that `.loc` accepts."""
    if isinstance(row_id, tuple):
        return f"({', '.join(map(format_row_id, row_id))})"
    is_number = isinstance(row_id, int | float | np.number)
    return str(row_id) if is_number else repr(str(row_id))


def _format_value(value: object) -> str:
    if isinstance(value, np.float32):
        value = float(str(value))
    return format_number(value) if isinstance(value, float) else str(value)
