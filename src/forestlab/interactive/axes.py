"""Scales, grid lines and axis titles for a rectangular plot."""

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from forestlab.interactive.svg import (
    WIDTH,
    Element,
    FloatArray,
    make_group,
    make_line,
    make_text,
    truncate_text,
)

# Two plots of this height fit on a phone screen with an explorer's controls.
HEIGHT = 240
_BOTTOM_MARGIN = 44
LEFT, RIGHT, TOP, BOTTOM = 54, WIDTH - 10, 8, HEIGHT - _BOTTOM_MARGIN


class Scale:
    """Maps the range of `values`, with a margin, to plot coordinates."""

    def __init__(
        self, values: ArrayLike, start: float, end: float, integer_ticks: bool = False
    ) -> None:
        array = np.asarray(values, dtype=float)
        low, high = float(np.nanmin(array)), float(np.nanmax(array))
        margin = 0.04 * (high - low) or 0.04 * abs(high) or 1
        self.low, self.high = low - margin, high + margin
        self.start, self.end, self.integer_ticks = start, end, integer_ticks

    def __call__(self, values: ArrayLike) -> FloatArray:
        fraction = (np.asarray(values, dtype=float) - self.low) / (self.high - self.low)
        positions: FloatArray = self.start + fraction * (self.end - self.start)
        return positions.round(1)

    def compute_ticks(self) -> list[tuple[float, str]]:
        """Return the position and text of each tick."""
        locator = MaxNLocator(6, steps=[1, 2, 2.5, 5, 10], integer=self.integer_ticks)
        values = np.asarray(locator.tick_values(self.low, self.high))
        values = values[(self.low <= values) & (values <= self.high)]
        values[np.abs(values) < 1e-9 * (self.high - self.low)] = 0
        texts = [f"{value:.9g}".replace("-", "−") for value in values]
        return list(zip(self(values), texts, strict=True))


class Axes:
    """The x and y scales of a plot."""

    def __init__(
        self,
        xs: ArrayLike,
        ys: ArrayLike,
        integer_x: bool = False,
        height: int = HEIGHT,
    ) -> None:
        self.y = Scale(ys, height - _BOTTOM_MARGIN, TOP)
        max_length = max(len(text) for _, text in self.y.compute_ticks())
        self.x = Scale(xs, max(LEFT, 26 + 7 * max_length), RIGHT, integer_x)

    def draw_guides(self, xlabel: object, ylabel: object) -> Element:
        """Draw the grid lines, ticks and titles of both axes."""
        left, bottom, ticks = self.x.start, self.y.start, self.y.compute_ticks()
        return make_group(
            draw_x_guides(self.x, xlabel, bottom),
            make_line("".join(f"M{left} {y}H{RIGHT}" for y, _ in ticks), opacity=0.12),
            *(_draw_tick(text, left - 5, y, "end") for y, text in ticks),
            draw_y_title(ylabel, (TOP + bottom) / 2),
        )


def draw_x_guides(scale: Scale, title: object, bottom: float = BOTTOM) -> Element:
    """Draw the grid lines, ticks and title of an x axis."""
    ticks = scale.compute_ticks()
    if sum(7 * len(text) + 8 for _, text in ticks) > scale.end - scale.start:
        ticks = ticks[::2]
    centre = (scale.start + scale.end) / 2
    return make_group(
        make_line("".join(f"M{x} {TOP}V{bottom}" for x, _ in ticks), opacity=0.12),
        *(_draw_tick(text, x, bottom + 12, "middle") for x, text in ticks),
        make_text(truncate_text(title, 2 * (WIDTH - centre)), centre, bottom + 33),
    )


def draw_y_title(title: object, centre: float) -> Element:
    """Draw a rotated title at the left edge."""
    text = truncate_text(title, 2 * centre + 20)
    return make_text(text, -centre, 8, transform="rotate(-90)")


def _draw_tick(text: str, x: float, y: float, anchor: str) -> Element:
    return make_text(text, x, y, anchor, font_size=12, opacity=0.78)
