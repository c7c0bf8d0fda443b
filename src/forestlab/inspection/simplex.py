"""Votes for K classes as points in a regular simplex of K - 1 dimensions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.linalg import helmert

from forestlab.alignment import to_frame


def simplex_vertices(classes: Iterable[object]) -> pd.DataFrame:
    """The vertex of each class: the coordinates of a unanimous vote for it.

    Parameters
    ----------
    classes : iterable
        Two or more distinct labels. Vertices are assigned in sorted order, so a
        class has the same vertex however `classes` is ordered.

    Returns
    -------
    DataFrame
        Helmert coordinates `x1`, `x2`, ..., with a row per class.
    """
    labels = pd.Index(list(classes))
    if len(labels) < 2 or not labels.is_unique:
        raise ValueError(
            f"A simplex needs at least two classes, each once, not {labels.tolist()}."
        )
    ranks, _ = pd.factorize(labels, sort=True, use_na_sentinel=False)
    axes = [f"x{axis}" for axis in range(1, len(labels))]
    return pd.DataFrame(helmert(len(labels)).T[ranks], index=labels, columns=axes)


def simplex_coordinates(votes: object) -> pd.DataFrame:
    """The point of each row of votes in the simplex of `simplex_vertices`.

    Parameters
    ----------
    votes : table
        Vote shares or counts, with a column per class.

    Returns
    -------
    DataFrame
        Helmert coordinates `x1`, `x2`, ..., with the index of `votes`. A row with
        missing votes, or none at all, is NaN.
    """
    table = to_frame(votes, "votes")
    non_numeric_columns = table.select_dtypes(exclude=["number", "bool"]).columns
    if len(non_numeric_columns):
        raise ValueError(
            "votes needs one numeric column per class. Drop the columns "
            f"{list(non_numeric_columns)}."
        )
    counts = table.to_numpy(dtype=float, na_value=np.nan)
    if (counts < 0).any() or np.isinf(counts).any():
        raise ValueError("votes must be shares or counts: finite and not negative.")
    vertices = simplex_vertices(table.columns)
    with np.errstate(invalid="ignore"):
        shares = counts / counts.sum(axis=1, keepdims=True)
    return pd.DataFrame(
        shares @ vertices.to_numpy(), index=table.index, columns=vertices.columns
    )
