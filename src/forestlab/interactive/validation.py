"""Validation of the figures' arguments. `forestlab.alignment` matches their rows."""

import numpy as np
import pandas as pd

from forestlab.alignment import align_rows, to_series
from forestlab.interactive.classes import format_classes_like, to_classes


def require_row_count(
    row_count: int, name: str, max_rows: int, remediation: str | None = None
) -> None:
    """Raise an error unless the argument `name` has 1 to `max_rows` rows."""
    if not row_count:
        raise ValueError(f"{name} has no rows. Pass at least one.")
    if row_count > max_rows:
        remediation = remediation or (
            f"Take a sample, as with .sample({max_rows}), and pass the same rows in "
            "every argument."
        )
        raise ValueError(
            f"{name} has {row_count:,} rows; this figure supports at most "
            f"{max_rows:,}. {remediation}"
        )


def align_labels(
    data: pd.DataFrame, name: str, labels: object, labels_name: str
) -> tuple[pd.DataFrame, pd.Series]:
    """Match `labels` to the rows of `data`. A labelled `labels` may have more rows."""
    if isinstance(labels, str):
        raise TypeError(
            f"{labels_name} must have one value for each row, not be a column name. "
            f"Pass the column itself, as in table[{labels!r}]."
        )
    aligned = align_rows(
        {name: data, labels_name: to_series(labels, labels_name)},
        allow_extra_rows=[labels_name],
    )
    return aligned[name], aligned[labels_name]


def to_numeric_frame(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Convert to floats, with NaN for each missing or infinite value."""
    table = table.convert_dtypes() if (table.dtypes == "object").any() else table
    non_numeric = list(table.select_dtypes(exclude=["number", "bool"]).columns)
    if non_numeric:
        raise ValueError(
            f"{name} must be numeric, but its columns {non_numeric} are not. Drop "
            "them, or convert them with pd.to_numeric."
        )
    values = table.to_numpy(dtype=float, na_value=np.nan)
    values = np.where(np.isfinite(values), values, np.nan)
    if np.isnan(values).any(axis=1).all():
        raise ValueError(
            f"Every row of {name} has a missing value. Fill them with .fillna, or "
            "drop the empty columns."
        )
    return pd.DataFrame(values, index=table.index, columns=table.columns)


def to_numeric_series(values: object, name: str) -> pd.Series:
    """Convert one variable to floats. If it is unnamed, it takes `name`."""
    column = to_numeric_frame(to_series(values, name).to_frame(), name).iloc[:, 0]
    return column if isinstance(column.name, str) else column.rename(name)


def require_complete(**arguments: pd.Series | pd.DataFrame) -> None:
    """Raise an error if any of `arguments` has a missing value."""
    for name, data in arguments.items():
        if data.isna().to_numpy().any():
            raise ValueError(
                f"{name} has missing or infinite values. Drop those rows from every "
                "argument, as with .dropna()."
            )


def match_model_classes(
    model_classes: list[object], y: pd.Series, model_name: str
) -> tuple[list[str], pd.Series]:
    """Return the names of a classifier's classes, and `y` as categories of them."""
    names, labels = format_classes_like(model_classes, y), to_classes(y)
    if unknown := [name for name in labels.cat.categories if name not in names]:
        raise ValueError(
            f"y has the class {unknown[0]!r}, but {model_name} was fitted on {names}. "
            "Pass the y that was passed to fit."
        )
    return names, labels
