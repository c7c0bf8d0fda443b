"""What the explorers share: two plots, a slider through their steps, and a readout."""

from collections.abc import Mapping, Sequence

import numpy as np

from forestlab.interactive.axes import BOTTOM, HEIGHT, TOP
from forestlab.interactive.figure import (
    STATIC_NOTICE,
    Figure,
    Plot,
    render_controls,
    render_legend,
    render_note,
    render_row,
)
from forestlab.interactive.svg import (
    BACKGROUND,
    WIDTH,
    Element,
    FloatArray,
    Steps,
    Tracks,
    escape_text,
    format_translation,
    make_display_steps,
    make_element,
    make_group,
    make_line,
)

MAX_ROWS = 2000
# Stacked plots shrink, down to 260px, so that the figure fits the viewport's height.
# The legend, titles, controls, readout and a page header take the other 280px.
_PANEL_STYLE = (
    f"max-width:min(420px,max(50%,260px,(100svh - 280px)*{WIDTH / (2 * HEIGHT):.2f}))"
)


def build_explorer(
    plots: Sequence[Plot],
    *,
    legend: Mapping[str, Element],
    slider_label: str,
    readouts: Sequence[str],
    initial_step: int,
    alt: str | None,
    cursor_positions: Sequence[FloatArray | None] = (None, None),
    note: str = "",
) -> Figure:
    """Build the figure. `cursor_positions` has each step's x in a draggable plot."""
    tracks: Tracks = []
    panels = [plot.render(initial_step, tracks, style=_PANEL_STYLE) for plot in plots]
    body = (
        f"{render_legend(legend)}{render_row(*panels)}"
        f"{render_controls(render_note(STATIC_NOTICE))}"
        '<div class="fl-readout" style="min-height:40px;text-align:center">'
        f"{escape_text(readouts[initial_step])}</div>{render_note(note)}"
    )
    data = {
        "sliderLabel": slider_label,
        "initialStep": initial_step,
        "readouts": list(readouts),
        "cursorPositions": [
            None if xs is None else xs.tolist() for xs in cursor_positions
        ],
        "tracks": tracks,
    }
    return Figure(alt or " ".join(plot.description for plot in plots), body, data)


def draw_cursor(xs: FloatArray) -> Element:
    """Draw a vertical line with a drag handle, at one x for each step."""
    return make_group(
        make_line(f"M0 {TOP}V{BOTTOM}", 1.5),
        make_element("path", d=f"M-6 {TOP - 7}h12v5l-6 6-6-6z"),
        transform=Steps(format_translation(x, 0) for x in xs),
    )


def draw_curve_marker(xs: FloatArray, ys: FloatArray) -> Element:
    """Draw a point that follows a curve, and is hidden where `ys` is NaN."""
    return make_element(
        "circle",
        cx=Steps(xs),
        cy=Steps(np.nan_to_num(ys)),
        r=5,
        stroke_width=1.5,
        style=f"stroke:{BACKGROUND}",
        display=make_display_steps(np.isfinite(ys)),
    )
