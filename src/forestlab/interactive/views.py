"""Panels whose points do not move: scatterplot, ternary plot and confusion table."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from forestlab.alignment import align_rows, to_series
from forestlab.interactive.axes import Axes, draw_y_title
from forestlab.interactive.classes import require_class_count, sample_jitter, to_classes
from forestlab.interactive.figure import Plot
from forestlab.interactive.formatting import format_count
from forestlab.interactive.panel import (
    MAX_ROWS,
    Panel,
    fill_missing_labels,
    prepare_panel_input,
)
from forestlab.interactive.svg import (
    CHARACTER_WIDTH,
    WIDTH,
    Element,
    FloatArray,
    IntArray,
    build_polyline_path,
    make_group,
    make_line,
    make_rect,
    make_text,
    truncate_text,
)
from forestlab.interactive.validation import require_row_count, to_numeric_frame

MAX_CONFUSION_CLASSES = 12
_SCATTER_HEIGHT = 280
_TERNARY_HEIGHT = 292
_CONFUSION_HEIGHT = 320
_TRIANGLE_VERTICES = np.array([[170, 24], [32, 263], [308, 263]])


def scatter_view(
    data: object,
    x: Hashable,
    y: Hashable,
    labels: object = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    title: str | None = None,
    alt: str | None = None,
) -> Panel:
    """Show a scatterplot whose points can be selected.

    Parameters
    ----------
    data : table
        At most 50,000 rows.
    x, y : column names
        Two numeric columns of `data`.
    labels : vector, optional
        The class of each row.
    xlabel, ylabel : str, optional
        The axis titles. The defaults are `x` and `y`.
    title, alt : str, optional
        The title, and the description for screen readers.

    Returns
    -------
    Panel
        Displayed alone, or with other panels through `link`.
    """
    table, classes = prepare_panel_input(data, "data", labels)
    for argument, name in {"x": x, "y": y}.items():
        if not np.isscalar(name) or list(table.columns).count(name) != 1:
            raise ValueError(
                f"{argument} must name one column of data: {list(table.columns)}."
            )
    xs, ys = to_numeric_frame(table[[x, y]], "data").to_numpy().T
    axes = Axes(xs, ys, height=_SCATTER_HEIGHT)
    xlabel, ylabel = xlabel or str(x), ylabel or str(y)
    description = f"Scatterplot of {ylabel} against {xlabel}, for {len(xs):,} rows."
    guides = axes.draw_guides(xlabel, ylabel)
    return Panel(
        Plot(title or "Scatterplot", alt or description, _SCATTER_HEIGHT, guides),
        positions=np.column_stack([axes.x(xs), axes.y(ys)]),
        values=table[[x, y]],
        labels=classes,
    )


def ternary_view(
    votes: object,
    labels: object = None,
    *,
    title: str | None = None,
    alt: str | None = None,
) -> Panel:
    """Show votes for three classes in a triangle. A vertex is a unanimous vote.

    Parameters
    ----------
    votes : table
        Shares or counts, in three columns: the top, left and right vertex.
    labels : vector, optional
        The class of each row.
    title, alt : str, optional
        The title, and the description for screen readers.

    Returns
    -------
    Panel
        Displayed alone, or with other panels through `link`.
    """
    table, classes = prepare_panel_input(votes, "votes", labels)
    values = to_numeric_frame(table, "votes")
    if values.shape[1] != 3:
        raise ValueError(
            f"votes has {values.shape[1]} columns; ternary_view needs 3. For more, use "
            "tour(simplex_coordinates(votes), scale=False). For 2, use scatter_view."
        )
    if (values < 0).to_numpy().any():
        raise ValueError("votes has negative values. Pass shares or counts.")
    shares = values.div(values.sum(axis=1, skipna=False), axis=0)
    top, left, right = map(str, values.columns)
    centre = _TRIANGLE_VERTICES.mean(axis=0)
    midpoints = (_TRIANGLE_VERTICES + np.roll(_TRIANGLE_VERTICES, 1, axis=0)) / 2
    boundaries = (build_polyline_path(*np.transpose([centre, m])) for m in midpoints)
    drawing = make_group(
        make_line(build_polyline_path(*_TRIANGLE_VERTICES.T) + "z", opacity=0.45),
        make_line("".join(boundaries), opacity=0.45, stroke_dasharray="4 4"),
        make_text(truncate_text(top, WIDTH), 170, 10),
        make_text(truncate_text(left, 160), 8, 280, "start"),
        make_text(truncate_text(right, 160), WIDTH - 8, 280, "end"),
    )
    description = (
        f"Ternary plot of the votes for {top}, {left} and {right}, for "
        f"{len(values):,} rows. Dashed lines mark where the winner changes."
    )
    return Panel(
        Plot(title or "Votes", alt or description, _TERNARY_HEIGHT, drawing),
        positions=shares.to_numpy() @ _TRIANGLE_VERTICES,
        values=table,
        labels=classes,
    )


def confusion_view(
    truth: object,
    predicted: object,
    *,
    title: str | None = None,
    alt: str | None = None,
) -> Panel:
    """Show a confusion table with a jittered point for each row.

    Parameters
    ----------
    truth, predicted : vector
        The true and the predicted class of each row, with at most 12 classes.
    title, alt : str, optional
        The title, and the description for screen readers.

    Returns
    -------
    Panel
        Displayed alone, or with other panels through `link`.
    """
    arguments = {"truth": truth, "predicted": predicted}
    aligned = align_rows({k: to_series(v, k) for k, v in arguments.items()})
    require_row_count(len(aligned["truth"]), "truth", MAX_ROWS)
    true_classes = to_classes(aligned["truth"])
    predicted_classes = to_classes(aligned["predicted"], reference=aligned["truth"])
    names = _merge_classes(
        true_classes.cat.categories, predicted_classes.cat.categories
    )
    values = pd.DataFrame({"truth": true_classes, "predicted": predicted_classes})
    rows, columns = (
        names.get_indexer(true_classes),
        names.get_indexer(predicted_classes),
    )
    is_complete = (rows >= 0) & (columns >= 0)
    counts = np.zeros((len(names), len(names)), dtype=np.intp)
    np.add.at(counts, (rows[is_complete], columns[is_complete]), 1)

    origin = np.array([26 + 6.6 * min(max(map(len, names)), 11), 42])
    cell_size = (np.array([WIDTH, _CONFUSION_HEIGHT]) - 2 - origin) / len(names)
    # The jitter grows with the cell's count, and leaves the top of the cell clear.
    spread = np.minimum(np.sqrt(counts[rows, columns] - 1.0 * is_complete) / 3, 1)
    jitter = (2 * sample_jitter(values, 2) - 1) * spread[:, None]
    offsets = [0.5, 0.58] + jitter * [0.39, 0.31]
    positions = origin + (np.column_stack([columns, rows]) + offsets) * cell_size
    positions[~is_complete] = np.nan

    errors = [
        f"{counts[i, j]} {names[i]} as {names[j]}"
        for i, j in zip(*np.nonzero(counts), strict=True)
        if i != j
    ]
    description = (
        f"Confusion table of {format_count(int(counts.sum()), 'row')}, with "
        f"{counts.trace():,} predicted correctly. "
        f"Errors: {', '.join(errors) or 'none'}."
    )
    drawing = _draw_confusion_grid(list(names), counts, origin, cell_size)
    return Panel(
        Plot(
            title or "Confusion table", alt or description, _CONFUSION_HEIGHT, drawing
        ),
        positions=positions,
        values=values,
        labels=fill_missing_labels(true_classes),
        always_listed=True,
    )


def _merge_classes(true_names: pd.Index, predicted_names: pd.Index) -> pd.Index:
    if not true_names.isin(predicted_names).any():
        raise ValueError(
            f"truth has classes such as {list(true_names[:3])}, but predicted has "
            f"{list(predicted_names[:3])}. Use the same labels in both, as with "
            "encoder.inverse_transform(predicted)."
        )
    names = true_names.union(predicted_names, sort=False)
    name = (
        "truth" if len(true_names) > MAX_CONFUSION_CLASSES else "truth with predicted"
    )
    require_class_count(len(names), MAX_CONFUSION_CLASSES, name, "confusion_view")
    return names


def _draw_confusion_grid(
    names: list[str], counts: IntArray, origin: FloatArray, cell_size: FloatArray
) -> Element:
    width, height = cell_size
    centre = origin + cell_size * len(names) / 2
    fitting_size = width / (CHARACTER_WIDTH * max(1, *map(len, names))) - 0.01
    font_size = float(np.clip(fitting_size, 9.5, 12))
    elements = [make_text("Predicted", centre[0], 12), draw_y_title("Truth", centre[1])]
    for i, name in enumerate(names):
        x, y = origin + (i + 0.5) * cell_size
        elements += [
            make_text(
                truncate_text(name, width, font_size), x, 32, font_size=font_size
            ),
            make_text(
                truncate_text(name, 75, 12),
                origin[0] - 4,
                y,
                "end",
                font_size=font_size,
            ),
        ]
    for (i, j), count in np.ndenumerate(counts):
        x, y = origin + np.array([j, i]) * cell_size
        elements += [
            make_rect(
                *(x + 1, y + 1, width - 2, height - 2),
                rx=4,
                fill_opacity=0.09 if i == j else 0.035,
                class_="fl-cell",
                data_truth=names[i],
                data_predicted=names[j],
            ),
            make_text(
                *(f"{count:,}", x + width - 5, y + min(10, height / 5), "end"),
                font_size=min(12, height / 3),
                font_weight=600 if count else 400,
                opacity=1 if count else 0.6,
                class_="fl-cell-count",
            ),
        ]
    return make_group(*elements)
