"""Moves a threshold, and shows the class counts and the student's own impurity."""

from collections.abc import Callable
from numbers import Real

import numpy as np
import pandas as pd

from forestlab.alignment import to_series
from forestlab.interactive.axes import (
    BOTTOM,
    HEIGHT,
    RIGHT,
    TOP,
    Axes,
    Scale,
    draw_x_guides,
)
from forestlab.interactive.classes import (
    Style,
    assign_styles,
    draw_class_points,
    require_class_count,
    sample_jitter,
    to_classes,
)
from forestlab.interactive.explorers.stepper import (
    MAX_ROWS,
    build_explorer,
    draw_cursor,
    draw_curve_marker,
)
from forestlab.interactive.figure import Figure, Plot, draw_class_symbols
from forestlab.interactive.formatting import format_number
from forestlab.interactive.svg import (
    HALO,
    Element,
    FloatArray,
    IntArray,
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
    align_labels,
    require_complete,
    require_row_count,
    to_numeric_series,
)

MAX_CLASSES = 6
_MARGIN = 10


def explore_split(
    x: object,
    cl: object,
    mysplit: Callable[..., object],
    *,
    xlabel: str | None = None,
    alt: str | None = None,
) -> Figure:
    """Show the class counts and impurity at each threshold of one variable.

    Parameters
    ----------
    x : vector
        A numeric variable, in at most 2,000 rows.
    cl : vector
        The class of each row, with at most 6 classes.
    mysplit : callable
        Called as `mysplit(x, spl, cl, minsplit=1)` at each midpoint `spl`. If it is
        unfinished or raises, the figure shows the counts and the reason.
    xlabel : str, optional
        The axis title. The default is the name of `x`.
    alt : str, optional
        Replaces the description for screen readers.

    Returns
    -------
    Figure
        Displayed when it is the last expression of a cell.
    """
    table, labels = align_labels(to_series(x, "x").to_frame(), "x", cl, "cl")
    require_row_count(len(table), "x", MAX_ROWS)
    values = to_numeric_series(table, "x")
    require_complete(x=values, cl=labels)
    classes = to_classes(labels)
    require_class_count(len(classes.cat.categories), MAX_CLASSES, "cl", "explore_split")
    distinct = np.unique(values)
    if len(distinct) < 2:
        raise ValueError(
            "x is constant, so it has no threshold. Pass another variable."
        )
    thresholds = (distinct[:-1] + distinct[1:]) / 2
    impurity, error_message = _evaluate_impurity(
        mysplit,
        values if isinstance(x, pd.Series) else values.to_numpy(),
        labels if isinstance(cl, pd.Series) else labels.to_numpy(),
        thresholds,
    )

    styles = assign_styles(classes.cat.categories)
    class_sizes = classes.value_counts()
    left_counts = {
        name: np.searchsorted(np.sort(values[np.asarray(classes == name)]), thresholds)
        for name in styles
    }
    readouts = [
        f"{values.name} < {format_number(threshold)}. Left: "
        + ", ".join(f"{left_counts[name][step]} {name}" for name in styles)
        + ". Right: "
        + ", ".join(f"{class_sizes[c] - left_counts[c][step]} {c}" for c in styles)
        + "."
        + _format_impurity(impurity, step)
        for step, threshold in enumerate(thresholds)
    ]
    xlabel = xlabel or str(values.name)
    scale = Scale(values, _MARGIN, RIGHT)
    axes = Axes(values, [0, 0.5] if error_message else [0, *impurity])
    strips = _draw_strips(
        values, classes, styles, left_counts, scale, scale(thresholds)
    )
    return build_explorer(
        [
            Plot(
                "Drag the threshold",
                f"The values of {xlabel} in a strip for each class, with the counts "
                "on either side of a threshold.",
                HEIGHT,
                make_group(draw_x_guides(scale, xlabel), strips),
            ),
            Plot(
                "Impurity of the split",
                error_message
                or f"The impurity of the split at each threshold of {xlabel}.",
                HEIGHT,
                make_group(
                    axes.draw_guides(xlabel, "Impurity"),
                    _draw_curve(axes, thresholds, impurity),
                ),
            ),
        ],
        legend=draw_class_symbols(styles),
        slider_label="Threshold",
        readouts=readouts,
        initial_step=len(thresholds) // 4,
        cursor_positions=[scale(thresholds), axes.x(thresholds)],
        note=error_message,
        alt=alt,
    )


def _evaluate_impurity(
    mysplit: Callable[..., object],
    x: pd.Series | FloatArray,
    cl: pd.Series | np.ndarray,
    thresholds: FloatArray,
) -> tuple[FloatArray, str]:
    """Return the impurity at each threshold, or all NaN and an error message."""
    missing = np.full(len(thresholds), np.nan)
    remediation = "The counts work already. Finish mysplit, then run this cell again."
    results = []
    for threshold in thresholds.tolist():
        prefix = f"At the threshold {format_number(threshold)}, mysplit"
        try:
            # Copies, in case mysplit modifies its arguments.
            result = mysplit(x.copy(), threshold, cl.copy(), minsplit=1)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            return missing, f"{prefix} raised {cause}. {remediation}"
        if result is None or result is ...:
            return missing, f"mysplit does not return a number yet. {remediation}"
        if not isinstance(result, Real):
            type_name = type(result).__name__
            return (
                missing,
                f"{prefix} returned a {type_name}, not one number. {remediation}",
            )
        results.append(float(result))
    if not np.isfinite(results).any():
        return missing, f"mysplit gave no finite number at any threshold. {remediation}"
    return np.where(np.isfinite(results), results, np.nan), ""


def _format_impurity(impurity: FloatArray, step: int) -> str:
    if np.isnan(impurity[step]):
        return ""
    is_minimum = impurity[step] == np.nanmin(impurity)
    return (
        f" Impurity {impurity[step]:.4f}{', the lowest of all' if is_minimum else ''}."
    )


def _draw_strips(
    values: pd.Series,
    classes: pd.Series,
    styles: dict[str, Style],
    left_counts: dict[str, IntArray],
    scale: Scale,
    cursor_xs: FloatArray,
) -> Element:
    strip_height = (BOTTOM - TOP) / len(styles)
    # The top of each strip is reserved for its counts.
    offsets = 23 + (strip_height - 28) * sample_jitter(values.to_frame(), 1)[:, 0]
    ys = TOP + strip_height * classes.cat.codes.to_numpy() + offsets
    count_labels = []
    for index, name in enumerate(styles):
        y, left = TOP + strip_height * index + 12, left_counts[name]
        right, short_name = (classes == name).sum() - left, truncate_text(name, 100)
        count_labels += [
            make_text(
                Steps(f"{n} {short_name}" for n in left), _MARGIN + 5, y, "start"
            ),
            make_text(Steps(f"{n} {short_name}" for n in right), RIGHT - 5, y, "end"),
        ]
    return make_group(
        make_rect(_MARGIN, TOP, Steps(cursor_xs - _MARGIN), BOTTOM - TOP, opacity=0.06),
        draw_class_points(scale(values), ys, classes, styles),
        draw_cursor(cursor_xs),
        make_group(*count_labels, font_weight=600, style=HALO),
    )


def _draw_curve(axes: Axes, thresholds: FloatArray, impurity: FloatArray) -> Element:
    xs, ys = axes.x(thresholds), axes.y(impurity)
    if np.isnan(impurity).all():
        centre = (axes.x.start + RIGHT) / 2, (TOP + BOTTOM) / 2
        return make_text("Your mysplit will draw a curve here.", *centre, style=HALO)
    best = np.nanargmin(impurity)
    return make_group(
        make_line(
            build_polyline_path(xs, ys), 2, stroke_linejoin="round", opacity=0.75
        ),
        make_element("circle", cx=xs[best], cy=ys[best], r=9, opacity=0.16),
        draw_cursor(xs),
        draw_curve_marker(xs, ys),
    )
