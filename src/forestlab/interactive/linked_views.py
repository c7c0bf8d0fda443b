"""Panels that share their rows, so that a selection shows in all of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forestlab.alignment import align_rows, is_labelled, to_frame
from forestlab.interactive.classes import (
    Style,
    assign_styles,
    compute_point_radius,
    format_points,
    split_by_class,
    to_classes,
)
from forestlab.interactive.figure import (
    STATIC_NOTICE,
    Figure,
    draw_class_symbols,
    render_controls,
    render_legend,
    render_note,
    render_row,
)
from forestlab.interactive.formatting import format_count, format_row_id
from forestlab.interactive.panel import Panel
from forestlab.interactive.selection_table import collect_columns
from forestlab.interactive.svg import Element, make_element, make_group

MAX_STATIC_POINTS_PER_CLASS = 1000


def link(*panels: Panel, table: object = None, alt: str | None = None) -> Figure:
    """Show panels together, with one selection of rows and a table that lists it.

    Parameters
    ----------
    *panels : Panel
        Results of `tour`, `confusion_view`, `ternary_view` or `scatter_view`, for
        the same rows. Rows match by index, or by position if there is none.
    table : table, optional
        The values to list for selected rows, after the true and predicted class of
        a confusion view. The default is the values that the panels draw.
    alt : str, optional
        Replaces the description for screen readers.

    Returns
    -------
    Figure
        Displayed when it is the last expression of a cell.
    """
    if not panels or not all(isinstance(panel, Panel) for panel in panels):
        raise TypeError(
            "link takes panels from tour, confusion_view, ternary_view or "
            "scatter_view, as separate arguments: link(first, second) or link(*panels)."
        )
    aligned, aligned_table = _align_panels(panels, table)
    index = aligned[0].values.index
    given_labels = [panel.labels for panel in aligned if panel.labels is not None]
    default_labels = (given_labels or [to_classes(pd.Series("", index=index))])[0]
    labelled_panels = [
        (panel, default_labels if panel.labels is None else panel.labels)
        for panel in aligned
    ]
    styles = assign_styles(
        name for _, labels in labelled_panels for name in labels.cat.categories
    )
    radius = compute_point_radius(len(index))
    legend = render_legend(draw_class_symbols(styles)) if given_labels else ""
    body = legend + render_row(
        *(_render_panel(*pair, styles, radius) for pair in labelled_panels),
        '<div class="fl-selection" style="flex:1 1 290px;min-width:0;height:250px;'
        f'margin:auto 0">{render_note(STATIC_NOTICE)}</div>',
    )
    data = {
        "ids": [format_row_id(row_id) for row_id in index.tolist()],
        "idName": str(index.name or "row") if is_labelled(default_labels) else "row",
        "columns": collect_columns(aligned, aligned_table),
        "radius": radius,
        "styles": [
            [style.css, style.build_outline(radius)] for style in styles.values()
        ],
        "panels": [_serialize_panel(*pair, styles) for pair in labelled_panels],
    }
    return Figure(
        alt or " ".join(panel.plot.description for panel in panels), body, data
    )


def _align_panels(
    panels: tuple[Panel, ...], table: object
) -> tuple[list[Panel], pd.DataFrame | None]:
    row_count = len(panels[0].values)
    row_positions = {}
    for number, panel in enumerate(panels, 1):
        if len(panel.values) != row_count:
            raise ValueError(
                f"Panel {number} has {len(panel.values):,} rows, but panel 1 has "
                f"{row_count:,}. Make every panel from the same rows."
            )
        row_positions[f"panel_{number}_data"] = pd.Series(
            np.arange(row_count), panel.values.index
        )
    frame = None if table is None else to_frame(table, "table")
    aligned = align_rows(row_positions | {"table": frame}, allow_extra_rows=["table"])
    return [
        panel.take_rows(aligned[name].to_numpy(), aligned[name].index)
        for name, panel in zip(row_positions, panels, strict=True)
    ], aligned.get("table")


def _render_panel(
    panel: Panel, labels: pd.Series, styles: dict[str, Style], radius: float
) -> str:
    is_drawn = ~np.isnan(panel.positions).any(axis=1)
    points = [
        _draw_static_points(
            format_points(*panel.positions[mask & is_drawn].T), styles[name], radius
        )
        for name, mask in split_by_class(labels)
    ]
    static = make_group(*points, *panel.static_guides, class_="fl-static")
    plot = replace(panel.plot, drawing=make_group(static, panel.plot.drawing))
    note = panel.note
    if missing_count := int((~is_drawn).sum()):
        note += f" Not drawn, for missing values: {format_count(missing_count, 'row')}."
    controls = "" if panel.tour_data is None else render_controls()
    return plot.render(0, [], controls + render_note(note.strip()))


def _draw_static_points(points: list[str], style: Style, radius: float) -> Element:
    """Draw points as the markers of a polyline, which takes the fewest bytes."""
    stride = -(-len(points) // MAX_STATIC_POINTS_PER_CLASS) or 1
    url = f"url(#m{style.index})"
    return make_group(
        make_element(
            "marker",
            style.draw_marker(radius),
            id=f"m{style.index}",
            overflow="visible",
        ),
        make_element(
            "polyline",
            # The first and last vertices get no marker.
            points=" ".join(["0 0", *points[::stride], "0 0"]),
            fill="none",
            marker_mid=url,
            opacity=0.85,
        ),
    )


def _serialize_panel(
    panel: Panel, labels: pd.Series, styles: dict[str, Style]
) -> dict[str, object]:
    """Return the PanelData of linked-views.js."""
    is_tour = panel.tour_coordinates is not None
    coordinates = (
        panel.positions if panel.tour_coordinates is None else panel.tour_coordinates
    )
    rounded = (coordinates.T.round(1) + 0.0).astype(object)
    rounded[np.isnan(coordinates.T)] = None
    return {
        "classes": pd.Index(list(styles)).get_indexer(labels).tolist(),
        "coordinates": rounded.tolist(),
    } | ({"tour": panel.tour_data} if is_tour else {})
