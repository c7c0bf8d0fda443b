"""The grand tour: its scaling, first projection, axes and wire frame."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from forestlab.alignment import to_frame
from forestlab.interactive.figure import Plot
from forestlab.interactive.panel import Panel, prepare_panel_input
from forestlab.interactive.svg import (
    HALO,
    WIDTH,
    Element,
    FloatArray,
    build_polyline_path,
    estimate_text_width,
    make_element,
    make_group,
    make_line,
    make_text,
    select_disjoint_boxes,
    truncate_text,
)
from forestlab.interactive.validation import (
    require_complete,
    require_row_count,
    to_numeric_frame,
)

MAX_COLUMNS = 100
MAX_VERTICES = 100
MAX_DRAWN_AXES = 8
HEIGHT = 310
CENTRE = np.array([WIDTH, HEIGHT]) / 2
_MAX_POINT_RADIUS = 146
_MAX_VERTEX_RADIUS = 134
# The bulk is the 95% of the points nearest the centre of a projection.
_BULK_QUANTILE = 0.95
_MIN_BULK_RADIUS = 70
_AUTOSCALE_BULK_RADIUS = 122
_SAMPLE_FRAME_COUNT = 64

type Edges = Literal["all"] | Iterable[tuple[Hashable, Hashable]]


def tour(
    data: object,
    labels: object = None,
    *,
    vertices: pd.DataFrame | None = None,
    edges: Edges | None = None,
    scale: bool = True,
    title: str | None = None,
    alt: str | None = None,
) -> Panel:
    """Show a grand tour: a smooth path through two-dimensional projections.

    Parameters
    ----------
    data : table
        3 to 100 numeric columns, in at most 50,000 rows.
    labels : vector, optional
        The class of each row.
    vertices : DataFrame, optional
        Reference points with the columns of `data`, indexed by name.
    edges : "all" or pairs of vertex names, optional
        The vertices to join with lines.
    scale : bool
        Whether to standardise each column. Pass False for a simplex.
    title, alt : str, optional
        The title, and the description for screen readers.

    Returns
    -------
    Panel
        Displayed alone, or with other panels through `link`.
    """
    table, classes = prepare_panel_input(data, "data", labels)
    values = to_numeric_frame(table, "data")
    vertex_table = _validate_vertices(vertices, values)
    vertex_pairs = _validate_edges(edges, list(vertex_table.index))
    is_complete = values.notna().all(axis=1).to_numpy()
    stacked = np.vstack([values[is_complete], vertex_table])
    is_varying = np.ptp(stacked, axis=0) > 0
    constant_names = ", ".join(map(str, values.columns[~is_varying]))
    _require_column_count(int(is_varying.sum()), constant_names)
    # Sorted by name, so that the tour does not depend on the column order.
    columns = sorted(np.flatnonzero(is_varying), key=lambda j: str(values.columns[j]))
    names = [str(values.columns[j]) for j in columns]

    points, corners = np.split(stacked[:, columns], [is_complete.sum()])
    centre = (corners if len(corners) > 1 else points).mean(axis=0)
    spread = np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), 1) if scale else 1
    points, corners = (points - centre) / spread, (corners - centre) / spread
    noise = np.random.default_rng(0).normal(size=(_SAMPLE_FRAME_COUNT, len(names), 2))
    sample_frames = list(np.linalg.qr(noise)[0])
    frame = _choose_first_frame(points, corners, sample_frames)
    points, corners, autoscale = _fit_to_plot(points, corners, frame, sample_frames)

    coordinates = np.full((len(values), len(names)), np.nan)
    coordinates[is_complete] = points
    handles = _make_axis_handles(names, in_corner=len(corners) > 0) + [
        _Handle(str(name), CENTRE, vector, font_size=13, is_vertex=True)
        for name, vector in zip(vertex_table.index, corners, strict=True)
    ]
    handle_pairs = [[len(names) + a, len(names) + b] for a, b in vertex_pairs]
    description = f"Tour of {len(points):,} rows in {len(names)} dimensions"
    description += f": {', '.join(names)}." if len(names) <= 12 else "."
    if len(corners):
        description += f" Its vertices are {', '.join(map(str, vertex_table.index))}."
    max_norm = np.linalg.norm(points, axis=1).max()
    return Panel(
        Plot(title or "Tour", alt or description, HEIGHT, make_group()),
        positions=CENTRE + coordinates @ frame,
        values=table,
        labels=classes,
        tour_coordinates=coordinates,
        tour_data={
            "frame": (frame.T.round(4) + 0.0).tolist(),
            "handles": [handle.serialize() for handle in handles],
            "edges": handle_pairs,
            "maxAxes": MAX_DRAWN_AXES,
            "autoscale": autoscale,
            # Far enough to show every point, even after autoscaling enlarges a view.
            "minZoom": float(f"{_MAX_POINT_RADIUS / max(max_norm, 1) / 4:.2g}")
            if autoscale
            else 0.5,
        },
        static_guides=tuple(_draw_static_guides(handles, handle_pairs, frame)),
        note=constant_names and f"Constant columns are left out: {constant_names}.",
    )


def _require_column_count(column_count: int, constant_names: str) -> None:
    if column_count < 3:
        detail = constant_names and f" (constant: {constant_names})"
        raise ValueError(
            f"data has {column_count} columns that vary{detail}; tour needs at least "
            "3. For two columns, use scatter_view."
        )
    if column_count > MAX_COLUMNS:
        raise ValueError(
            f"data has {column_count:,} columns that vary; tour supports at most "
            f"{MAX_COLUMNS}. Pass PCA(10).fit_transform(data), with scale=False."
        )


def _choose_first_frame(
    points: FloatArray, vertices: FloatArray, sample_frames: list[FloatArray]
) -> FloatArray:
    """Return the frame that best separates the vertices, or principal components."""
    if len(vertices) > 1:
        return max(sample_frames, key=lambda frame: pdist(vertices @ frame).min())
    components = np.linalg.eigh(points.T @ points)[1][:, [-1, -2]]
    signs = np.sign(components[np.abs(components).argmax(axis=0), [0, 1]])
    return np.asarray(components * signs * [1, -1])  # In SVG, y points down.


def _fit_to_plot(
    points: FloatArray,
    vertices: FloatArray,
    first_frame: FloatArray,
    sample_frames: list[FloatArray],
) -> tuple[FloatArray, FloatArray, bool]:
    """Return points and vertices in plot units, and whether to scale each projection.

    One scale that fits every point in every projection is best, because distances
    stay comparable. With outliers, or many correlated columns, that scale shrinks
    most projections to a dot. Then each projection is scaled to fit its bulk.
    """
    radii = np.array([np.hypot(*(points @ f).T) for f in [first_frame, *sample_frames]])
    max_vertex_norm = np.linalg.norm(vertices, axis=1).max(initial=0)
    factor = 1 / max(
        radii.max() / _MAX_POINT_RADIUS, max_vertex_norm / _MAX_VERTEX_RADIUS
    )
    bulk_radius = factor * np.median(np.quantile(radii, _BULK_QUANTILE, axis=1))
    if not len(vertices) and bulk_radius < _MIN_BULK_RADIUS:
        # Outliers shift the mean, so centre on the bulk.
        is_bulk = radii[0] <= np.quantile(radii[0], _BULK_QUANTILE)
        centred = points - points[is_bulk].mean(axis=0)
        first_radius = np.quantile(np.hypot(*(centred @ first_frame).T), _BULK_QUANTILE)
        # If the bulk is a single point, the outliers are all there is to see.
        if first_radius > 1e-9 * radii.max():
            return centred * _AUTOSCALE_BULK_RADIUS / first_radius, vertices, True
    return points * factor, vertices * factor, False


@dataclass(frozen=True, eq=False)
class _Handle:
    """A labelled point that rotates with the data: an axis tip or a vertex."""

    name: str
    origin: FloatArray
    vector: FloatArray
    font_size: int
    is_vertex: bool = False

    @property
    def label(self) -> str:
        return truncate_text(self.name, 160, self.font_size)

    def serialize(self) -> dict[str, object]:
        return {
            "label": self.label,
            "fontSize": self.font_size,
            "origin": self.origin.tolist(),
            # An integer 0 is shorter in JSON, and an axis has many.
            "vector": [value or 0 for value in self.vector.round(1).tolist()],
            "isVertex": self.is_vertex,
        }


def _make_axis_handles(names: list[str], in_corner: bool) -> list[_Handle]:
    """Return the axes, which shrink into a corner if a wire frame fills the centre."""
    # In more dimensions an axis projects shorter, so it is drawn longer.
    length = 24 if in_corner else 128 * max(len(names) / 8, 1) ** 0.3
    origin = np.array([38.0, HEIGHT - 38]) if in_corner else CENTRE
    return [
        _Handle(name, origin, length * direction, font_size=10 if in_corner else 12)
        for name, direction in zip(names, np.eye(len(names)), strict=True)
    ]


def _draw_static_guides(
    handles: list[_Handle], handle_pairs: list[list[int]], frame: FloatArray
) -> Iterable[Element]:
    """Draw the first projection's axes and edges, omitting labels that overlap."""
    tips = {handle: handle.origin + handle.vector @ frame for handle in handles}
    axes = [handle for handle in handles if not handle.is_vertex]
    axes.sort(key=lambda handle: -np.hypot(*(handle.vector @ frame)))
    axes = axes[:MAX_DRAWN_AXES]
    segments = [(axis.origin, tips[axis]) for axis in axes]
    segments += [(tips[handles[a]], tips[handles[b]]) for a, b in handle_pairs]
    paths = (build_polyline_path(*np.transpose(segment)) for segment in segments)
    yield make_line("".join(paths), opacity=0.42)

    drawn = [handle for handle in handles if handle.is_vertex] + axes
    boxes = []
    for handle in drawn:
        (x, y), width = (
            tips[handle],
            estimate_text_width(handle.label, handle.font_size),
        )
        yield make_element("circle", cx=x, cy=y, r=1.5 if handle.font_size < 12 else 3)
        y = np.clip(y + (11 if y > handle.origin[1] else -11), 8, HEIGHT - 8)
        boxes.append((np.clip(x, width / 2, WIDTH - width / 2), y, width + 5, 15))
    for handle, box, is_shown in zip(
        drawn, boxes, select_disjoint_boxes(boxes), strict=True
    ):
        if is_shown:
            yield make_text(
                handle.label, box[0], box[1], font_size=handle.font_size, style=HALO
            )


def _validate_vertices(vertices: object, values: pd.DataFrame) -> pd.DataFrame:
    if vertices is None:
        return values.iloc[:0]
    table = to_frame(vertices, "vertices")
    require_row_count(len(table), "vertices", MAX_VERTICES, "Pass fewer vertices.")
    table = to_numeric_frame(table, "vertices")
    require_complete(vertices=table)
    if set(table.columns) != set(values.columns):
        raise ValueError(
            f"vertices has the columns {list(table.columns)}. Give it the columns of "
            f"data, {list(values.columns)}."
        )
    return table[values.columns]


def _validate_edges(
    edges: Edges | None, names: list[Hashable]
) -> list[tuple[int, int]]:
    if edges is None:
        return []
    if not names:
        raise ValueError("edges joins vertices, but vertices is None. Pass vertices.")
    if isinstance(edges, str) and edges == "all":
        return list(combinations(range(len(names)), 2))
    pairs = [tuple(edge) for edge in edges]
    if any(len(pair) != 2 or not set(pair) <= set(names) for pair in pairs):
        raise ValueError(f'edges must be "all", or pairs of these names: {names}.')
    return [(names.index(a), names.index(b)) for a, b in pairs]
