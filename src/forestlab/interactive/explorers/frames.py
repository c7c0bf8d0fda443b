"""Steps through precomputed tables of lines, bands and points."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from forestlab.alignment import to_frame
from forestlab.interactive.axes import HEIGHT, Axes
from forestlab.interactive.classes import Style, require_class_count
from forestlab.interactive.explorers.stepper import (
    MAX_ROWS,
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
)
from forestlab.interactive.validation import require_row_count, to_numeric_series
from forestlab.plotting.palette import SERIES

MAX_FRAMES = 60
_BAND_OPACITY = 0.25


def explore_frames(
    frames: Mapping[str, object],
    *,
    xlabel: str = "x",
    ylabel: str = "y",
    title: str = "",
    slider_label: str = "Frame",
    points: Collection[str] = (),
    markers: Sequence[float] | None = None,
    scores: Sequence[float] | None = None,
    score_label: str = "Score",
    score_limits: Sequence[float] = (),
    initial_frame: int = 0,
    alt: str | None = None,
) -> Figure:
    """Step through tables of lines, bands and points, on fixed axes.

    Parameters
    ----------
    frames : mapping of str to table
        From each frame's caption to its rows: 2 to 60 frames of at most 2,000 rows.
        `series` names a row's legend entry, of at most 6. A row has `x`, and `y` for
        a line, or `low` and `high` for a band. `group` divides a series into lines.
    xlabel, ylabel, title, slider_label : str, optional
        The titles of the axes, the plot and the slider.
    points : collection of str, optional
        The series to draw as points instead of lines.
    markers : sequence of float, optional
        For each frame, the x of a vertical line that the reader can drag.
    scores : sequence of float, optional
        One value for each frame. A second plot shows them against `markers`, or
        against the frame number.
    score_label : str, optional
        The title of that plot and its y axis.
    score_limits : sequence of float, optional
        Values that its y axis must include, so that two figures can share a scale.
    initial_frame : int, default=0
        The index of the frame that is shown first, and in the static image.
    alt : str, optional
        Replaces the description for screen readers.

    Returns
    -------
    Figure
        Displayed when it is the last expression of a cell.
    """
    if not isinstance(frames, Mapping) or not 2 <= len(frames) <= MAX_FRAMES:
        raise ValueError(
            f"frames must be a dict of 2 to {MAX_FRAMES} captions, each with a table."
        )
    if initial_frame not in range(len(frames)):
        raise ValueError(f"initial_frame must be from 0 to {len(frames) - 1}.")
    tables = [_prepare_table(v, f"frames[{k!r}]") for k, v in frames.items()]
    rows = pd.concat(tables)
    names = list(rows["series"].unique())
    require_class_count(len(names), len(SERIES), "series", "explore_frames")
    if unknown := set(points) - set(names):
        raise ValueError(f"points has {sorted(unknown)}, but the series are {names}.")
    marker_values = _to_frame_values(markers, "markers", len(frames))
    score_values = _to_frame_values(scores, "scores", len(frames))

    axes = Axes([*rows["x"], *marker_values], rows[["y", "low", "high"]])
    layers, legend = [axes.draw_guides(xlabel, ylabel)], {}
    for index, name in enumerate(names):
        parts = [table[table["series"] == name] for table in tables]
        layer, legend[name] = _draw_series(parts, axes, Style(index), name in points)
        layers.append(layer)
    cursor_positions = [None if markers is None else axes.x(marker_values)]
    if markers is not None:
        layers.append(draw_cursor(axes.x(marker_values)))
    description = f"{ylabel} against {xlabel}, for {', '.join(names)}."
    plots = [Plot(title or ylabel, description, HEIGHT, make_group(*layers))]
    if scores is not None:
        positions = np.arange(len(frames)) + 1.0 if markers is None else marker_values
        plot, xs = _plot_scores(
            positions, score_values, score_limits, slider_label, score_label
        )
        plots.append(plot)
        cursor_positions.append(xs)
    return build_explorer(
        plots,
        legend=legend,
        slider_label=slider_label,
        readouts=list(map(str, frames)),
        initial_step=initial_frame,
        cursor_positions=cursor_positions,
        alt=alt,
    )


def _prepare_table(data: object, name: str) -> pd.DataFrame:
    """Return the rows with every column, and with NaN for each unused value."""
    table = to_frame(data, name).reset_index(drop=True)
    require_row_count(len(table), name, MAX_ROWS, "Use fewer lines or x values.")
    columns = set(table)
    if not (
        {"series", "x"} <= columns and ("y" in columns or {"low", "high"} <= columns)
    ):
        raise ValueError(
            f"{name} has the columns {list(table)}. It needs series, x, and either y "
            "or both low and high."
        )
    prepared = table.reindex(columns=["series", "group"]).map(str)
    for column in ("x", "y", "low", "high"):
        is_used = column in columns and (column == "x" or table[column].notna().any())
        prepared[column] = to_numeric_series(table[column], name) if is_used else np.nan
    return prepared.dropna(subset="x")


def _to_frame_values(values: object, name: str, frame_count: int) -> FloatArray:
    array = np.asarray([] if values is None else values, dtype=float)
    is_valid = array.shape == (frame_count,) and np.isfinite(array).all()
    if values is not None and not is_valid:
        raise ValueError(f"{name} must have {frame_count} finite numbers, one a frame.")
    return array


def _draw_series(
    parts: list[pd.DataFrame], axes: Axes, style: Style, is_points: bool
) -> tuple[Element, Element]:
    """Return one series, given its rows in each frame, and its legend symbol."""
    if is_points:
        complete = [part.dropna(subset="y") for part in parts]
        drawn = [
            style.draw_points(axes.x(p["x"]), axes.y(p["y"]), 2.4) for p in complete
        ]
        paths = Steps(str(element.attributes["d"]) for element in drawn)
        layer = make_element("path", d=paths, style=style.css, opacity=0.6)
        return layer, style.draw_marker(4)
    groups = [
        [g.sort_values("x", kind="stable") for _, g in p.groupby("group")]
        for p in parts
    ]
    lines = Steps(
        "".join(build_polyline_path(axes.x(g["x"]), axes.y(g["y"])) for g in frame)
        for frame in groups
    )
    bands = Steps("".join(_build_band_path(g, axes) for g in frame) for frame in groups)
    width = 1 if max(map(len, groups)) > 1 else 2
    layer = make_group(
        make_element("path", d=bands, opacity=_BAND_OPACITY),
        make_line(lines, width, stroke_linejoin="round"),
        style=style.css,
    )
    symbol = make_group(
        make_rect(-11, -6, 19, 12, opacity=_BAND_OPACITY * any(bands.values)),
        make_line("M-11 0H8", width * any(lines.values)),
        style=style.css,
    )
    return layer, symbol


def _build_band_path(rows: pd.DataFrame, axes: Axes) -> str:
    xs, lows, highs = rows[["x", "low", "high"]].dropna().to_numpy().T
    return build_polyline_path(axes.x([*xs, *xs[::-1]]), axes.y([*lows, *highs[::-1]]))


def _plot_scores(
    positions: FloatArray,
    scores: FloatArray,
    limits: Sequence[float],
    xlabel: str,
    ylabel: str,
) -> tuple[Plot, FloatArray]:
    """Return the plot of `scores`, and the x coordinate of each frame in it."""
    axes = Axes(positions, [*scores, *limits], integer_x=not (positions % 1).any())
    xs, ys = axes.x(positions), axes.y(scores)
    drawing = make_group(
        axes.draw_guides(xlabel, ylabel),
        make_line(build_polyline_path(xs, ys), 2, stroke_linejoin="round"),
        draw_cursor(xs),
        draw_curve_marker(xs, ys),
    )
    return Plot(ylabel, f"{ylabel} against {xlabel}.", HEIGHT, drawing), xs
