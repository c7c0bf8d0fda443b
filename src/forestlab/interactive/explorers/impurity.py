"""Moves a class proportion along the impurity curves."""

import numpy as np
import pandas as pd

from forestlab.alignment import to_frame
from forestlab.interactive.axes import HEIGHT, Axes
from forestlab.interactive.classes import Style
from forestlab.interactive.explorers.stepper import (
    build_explorer,
    draw_cursor,
    draw_curve_marker,
)
from forestlab.interactive.figure import Figure, Plot
from forestlab.interactive.svg import (
    Element,
    FloatArray,
    Steps,
    build_polyline_path,
    make_element,
    make_group,
    make_line,
    make_rect,
    make_text,
    truncate_text,
)
from forestlab.interactive.validation import (
    require_complete,
    require_row_count,
    to_numeric_frame,
)

MAX_POINTS = 100_000
_DASH_PATTERNS = ["none", "7 4", "2 3", "9 3 2 3"]
_BARS_TOP = 120


def explore_impurity(curves: object, *, alt: str | None = None) -> Figure:
    """Show two-class impurity measures as the class proportion p changes.

    Parameters
    ----------
    curves : table
        A column for each measure, at most 4. The index, or a column named "p",
        holds proportions from 0 to 1.
    alt : str, optional
        Replaces the description for screen readers.

    Returns
    -------
    Figure
        Displayed when it is the last expression of a cell.
    """
    table = _validate_curves(curves)
    grid = table.index.to_numpy(dtype=float)
    rows = np.unique([np.abs(grid - p).argmin() for p in np.linspace(0, 1, 101)])
    # Adding 0.0 turns -0.0 into 0.0.
    table, proportions = table.iloc[rows].rename(columns=str) + 0.0, grid[rows]

    axes = Axes([0, 1], [0, *table.min(), *table.max()])
    xs = axes.x(proportions)
    lines, legend = [], {}
    for index, (name, values) in enumerate(table.items()):
        ys, css, dashes = axes.y(values), Style(index).css, _DASH_PATTERNS[index]
        curve = make_line(build_polyline_path(xs, ys), 2.5, stroke_dasharray=dashes)
        lines.append(make_group(curve, draw_curve_marker(xs, ys), style=css))
        legend[name] = make_line("M-11 0H8", 2.5, stroke_dasharray=dashes, style=css)
    guides = axes.draw_guides("Proportion in the first class, p", "Impurity")
    names = ", ".join(table.columns)
    return build_explorer(
        [
            Plot(
                "Drag p along the curves",
                f"Curves of {names} against the proportion p in the first class.",
                HEIGHT,
                make_group(guides, draw_cursor(xs), *lines),
            ),
            Plot(
                "A node with that mix",
                "A node of 100 cases mixed in the proportion p, with a bar for each "
                "measure of its impurity.",
                HEIGHT,
                make_group(_draw_node(proportions), _draw_bars(table)),
            ),
        ],
        legend=legend,
        slider_label="Proportion p",
        readouts=[
            f"At p = {p:.3g}: "
            + ", ".join(f"{name} {value:.3f}" for name, value in row.items())
            + "."
            for p, row in table.iterrows()
        ],
        initial_step=int(np.abs(proportions - 0.2).argmin()),
        cursor_positions=[xs, None],
        alt=alt,
    )


def _validate_curves(curves: object) -> pd.DataFrame:
    table = to_frame(curves, "curves")
    require_row_count(len(table), "curves", MAX_POINTS)
    table = to_numeric_frame(table, "curves")
    require_complete(curves=table)
    table = table.set_index("p") if "p" in table.columns else table
    is_numeric = pd.api.types.is_numeric_dtype(table.index)
    if not is_numeric or not table.index.to_series().between(0, 1).all():
        raise ValueError(
            "curves has no proportions from 0 to 1. Put them in its index, or in a "
            'column named "p".'
        )
    if not 1 <= table.shape[1] <= len(_DASH_PATTERNS):
        raise ValueError(
            f"curves has {table.shape[1]} measures; explore_impurity supports 1 to "
            f"{len(_DASH_PATTERNS)}. Pass that many columns."
        )
    return table.sort_index()


def _draw_node(proportions: FloatArray) -> Element:
    """Draw 100 cases, filled if they are in the first class."""
    first_counts = np.round(100 * proportions).astype(int)
    cases = [
        make_element(
            "circle",
            cx=27.5 + 15 * (index // 5),
            cy=35 + 14 * (index % 5),
            r=5,
            fill_opacity=Steps(index < first_counts),
        )
        for index in range(100)
    ]
    return make_group(
        make_text(
            Steps(f"{n} in the first class" for n in first_counts), 22, 15, "start"
        ),
        make_text(
            Steps(f"{100 - n} in the second" for n in first_counts), 318, 15, "end"
        ),
        make_group(*cases, stroke="currentColor", opacity=0.7),
    )


def _draw_bars(table: pd.DataFrame) -> Element:
    unit_width = 296 / (table.to_numpy().max() or 1)
    spacing = min(42, (HEIGHT - _BARS_TOP + 8) / table.shape[1])
    elements = []
    for index, (name, values) in enumerate(table.items()):
        y = _BARS_TOP + spacing * index
        widths = Steps((unit_width * values.clip(lower=0)).round(1))
        texts = Steps(f"{value:.3f}" for value in values)
        elements += [
            make_text(truncate_text(name, 240), 22, y, "start"),
            make_text(texts, 318, y, "end", font_weight=600),
            make_rect(
                22, y + 10, unit_width * max(values.max(), 0), 11, rx=3, opacity=0.1
            ),
            make_rect(22, y + 10, widths, 11, rx=3, style=Style(index).css),
        ]
    return make_group(*elements)
