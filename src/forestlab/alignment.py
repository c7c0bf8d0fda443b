"""The rule that matches the rows of several arguments.

A pandas object is labelled, and matches by index. Any other input is unlabelled, and
matches by position. An ambiguous match raises an error that names the argument.
"""

from collections.abc import Collection, Mapping

import narwhals as nw
import numpy as np
import pandas as pd
from scipy import sparse

type PandasData = pd.Series | pd.DataFrame

# Marks an index of row positions. pandas keeps the name through `idxmax`, `dropna`
# and so on, so a result for unlabelled input is never matched as if it had labels.
POSITION_INDEX_NAME = "row_position"


def make_position_index(row_count: int) -> pd.Index:
    """Return the index for `row_count` unlabelled rows."""
    return pd.RangeIndex(row_count, name=POSITION_INDEX_NAME)


def is_labelled(data: object) -> bool:
    """Return whether `data` is a pandas object whose index holds row labels."""
    return (
        isinstance(data, pd.Series | pd.DataFrame)
        and data.index.name != POSITION_INDEX_NAME
    )


def to_frame(data: object, name: str) -> pd.DataFrame:
    """Convert the argument `name` to a DataFrame. A vector becomes one column."""
    return pd.DataFrame(_to_pandas(data, name))


def to_series(data: object, name: str) -> pd.Series:
    """Convert the argument `name`, a vector or a one-column table, to a Series."""
    converted = _to_pandas(data, name)
    if isinstance(converted, pd.Series):
        return converted
    if converted.shape[1] != 1:
        raise ValueError(
            f"{name} has {converted.shape[1]} columns, but must have one value for "
            "each row. Pass a single column."
        )
    return converted.iloc[:, 0]


def align_rows(
    inputs: Mapping[str, object], *, allow_extra_rows: Collection[str] = ()
) -> dict[str, PandasData]:
    """Match the rows of several arguments.

    Parameters
    ----------
    inputs : mapping of str to table, vector or None
        The arguments, by the names that error messages use. None is skipped.
    allow_extra_rows : collection of str
        Names of labelled lookup arguments, whose other rows are dropped.

    Returns
    -------
    dict of str to Series or DataFrame
        The arguments in the row order of the first labelled one, with its index.
        If none is labelled, the index is a position index.

    Raises
    ------
    ValueError
        If the rows cannot be matched in exactly one way.
    """
    converted = {
        name: _to_pandas(data, name)
        for name, data in inputs.items()
        if data is not None
    }
    labelled = {name: data for name, data in converted.items() if is_labelled(data)}
    reference_name = next(iter(labelled or converted))
    index = converted[reference_name].index
    aligned = {
        name: _match_by_index(
            data, name, index, reference_name, name in allow_extra_rows
        )
        for name, data in labelled.items()
    }
    reordered = [name for name in labelled if not labelled[name].index.equals(index)]
    for name, data in converted.items():
        if name in labelled:
            continue
        aligned[name] = _match_by_position(data, name, index, reference_name)
        if conflicts := [each for each in reordered if each not in allow_extra_rows]:
            raise ValueError(
                f"{name} has no index, and {reference_name} and {conflicts[0]} have "
                f"different row orders, so the order of {name} is ambiguous. Give "
                f"{name} the index of the rows that it was computed from, as in "
                "pd.Series(values, index=X.index)."
            )
    return {name: aligned[name] for name in converted}


def _match_by_index(
    data: PandasData,
    name: str,
    index: pd.Index,
    reference_name: str,
    allow_extra_rows: bool,
) -> PandasData:
    if data.index.equals(index):
        return data
    if not data.index.is_unique or not (index.is_unique or allow_extra_rows):
        duplicate_name = reference_name if data.index.is_unique else name
        raise ValueError(
            f"{duplicate_name} has duplicate index labels, and the indexes of "
            f"{reference_name} and {name} differ, so their rows cannot be matched. "
            "Call .reset_index(drop=True) on the source table, before selecting or "
            "reordering rows."
        )
    positions = data.index.get_indexer(index)
    if (positions < 0).any():
        remediation = (
            f"Pass {reference_name}.loc[{name}.index] to use only the rows of {name}."
            if data.index.isin(index).all() and len(data) < len(index)
            else f"If both have the same row order, pass {name}.to_numpy()."
        )
        raise ValueError(
            f"{name} has no row with the index label "
            f"{index[positions < 0].tolist()[0]!r}, which {reference_name} has. Rows "
            f"are matched by index. {remediation}"
        )
    if len(data) > len(index) and not allow_extra_rows:
        raise ValueError(
            f"{name} has {len(data):,} rows, but {reference_name} has {len(index):,}. "
            f"Pass {name}.loc[{reference_name}.index] to use only the rows of "
            f"{reference_name}."
        )
    return data.iloc[positions].set_axis(index)


def _match_by_position(
    data: PandasData, name: str, index: pd.Index, reference_name: str
) -> PandasData:
    if len(data) != len(index):
        raise ValueError(
            f"{name} has {len(data):,} rows, but {reference_name} has {len(index):,}. "
            "Inputs without an index are matched by position: pass the same rows in "
            "both."
        )
    position_indexes = {name: data.index}
    if index.name == POSITION_INDEX_NAME:
        if data.index.equals(index):
            return data
        position_indexes[reference_name] = index
    for argument_name, positions in position_indexes.items():
        if not positions.is_monotonic_increasing:
            raise ValueError(
                f"{argument_name} was computed from rows without an index and then "
                "reordered, so its rows cannot be matched. Pass "
                f"{argument_name}.sort_index(), and the other arguments in their "
                "original order."
            )
    last_position = len(index) - 1
    if len(position_indexes) == 2 and min(index[-1], data.index[-1]) > last_position:
        raise ValueError(
            f"{reference_name} and {name} are different subsets of rows without an "
            "index. Select the same rows from both."
        )
    return data.set_axis(index)


def _to_pandas(data: object, name: str) -> PandasData:
    """Convert to pandas. Unlabelled input gets a position index."""
    if isinstance(data, pd.Series | pd.DataFrame):
        return data
    if isinstance(data, Mapping) and data:
        columns = align_rows({key: to_series(data[key], key) for key in data})
        return pd.DataFrame(columns)
    wrapped = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, nw.DataFrame):
        converted = pd.DataFrame(
            {column.name: _convert_column(column) for column in wrapped.iter_columns()}
        )
    elif isinstance(wrapped, nw.Series):
        converted = _convert_column(wrapped)
    elif sparse.issparse(data):
        converted = pd.DataFrame(sparse.csr_array(data).toarray())
    else:
        converted = _convert_sequence(data, name)
    return converted.set_axis(make_position_index(len(converted)))


def _convert_column(column: nw.Series) -> pd.Series:  # type: ignore[type-arg]
    # `Series.to_pandas` would need pyarrow.
    values = column.to_numpy()
    if isinstance(column.dtype, nw.Enum):
        values = pd.Categorical(values, categories=column.dtype.categories)
    return pd.Series(values, name=column.name or None)


def _convert_sequence(data: object, name: str) -> PandasData:
    if isinstance(data, list | tuple) and data and isinstance(data[0], Mapping):
        return pd.DataFrame(data)
    array = data if isinstance(data, np.ndarray) else np.asarray(data, dtype=object)
    dimension_count = array.ndim
    if dimension_count not in (1, 2):
        raise ValueError(
            f"{name} must be a table or a vector, but this {type(data).__name__} has "
            f"{dimension_count} dimensions. Pass a DataFrame, Series, array or list."
        )
    return pd.Series(data) if dimension_count == 1 else pd.DataFrame(data)
