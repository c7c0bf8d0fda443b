"""SVG elements whose attributes and text can differ between an explorer's steps."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import compress, groupby
from math import isnan

import numpy as np
from numpy.typing import NDArray

WIDTH = 340
FONT_SIZE = 13
BACKGROUND = "var(--fl-background,#fff)"
# A style that keeps text legible over points and lines.
HALO = f"stroke:{BACKGROUND};stroke-width:3;paint-order:stroke;stroke-linejoin:round"
# The mean width of a character, as a fraction of the font size.
CHARACTER_WIDTH = 0.56
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.intp]
type BoolArray = NDArray[np.bool_]
type Scalar = str | float
type AttributeValue = Scalar | Steps
# Each item is a value for one step, or [value, step count].
type Runs = list[Scalar | list[Scalar]]
# For each animated element, its attributes by step.
type Tracks = list[dict[str, Runs]]
# Centre x, centre y, width and height.
type BoundingBox = tuple[float, float, float, float]


class Steps:
    """An attribute's value at each step of an explorer."""

    def __init__(self, values: Iterable[Scalar]) -> None:
        self.values = [_round_scalar(value) for value in values]

    def encode_runs(self) -> Runs:
        """Return the run-length encoding. The last value holds for all later steps."""
        runs = [(value, len(list(group))) for value, group in groupby(self.values)]
        encoded: Runs = [v if count == 1 else [v, count] for v, count in runs[:-1]]
        return [*encoded, runs[-1][0]]


@dataclass
class Element:
    """An SVG element. The attribute `text` is its text content."""

    tag: str
    children: tuple["Element", ...]
    attributes: dict[str, AttributeValue]

    def render(self, step: int, tracks: Tracks) -> str:
        """Return the markup at `step`, and append what changes to `tracks`."""
        current, track = {}, {}
        for name, value in self.attributes.items():
            if isinstance(value, Steps):
                if len(runs := value.encode_runs()) > 1:
                    track[name] = runs
                value = value.values[step]
            current[name] = _round_scalar(value)
        if track:
            current["data-track"] = len(tracks)
            tracks.append(track)
        content = escape_text(current.pop("text", ""))
        content += "".join(child.render(step, tracks) for child in self.children)
        start = self.tag + "".join(
            f" {name}='{escape_text(value)}'" for name, value in current.items()
        )
        return f"<{start}>{content}</{self.tag}>" if content else f"<{start}/>"


def make_element(
    tag: str, /, *children: Element, **attributes: AttributeValue
) -> Element:
    """Create an element. Write `class_` for class and `font_size` for font-size."""
    renamed = {k.rstrip("_").replace("_", "-"): v for k, v in attributes.items()}
    return Element(tag, children, renamed)


def make_group(*children: Element, **attributes: AttributeValue) -> Element:
    """Create a `g` element."""
    return make_element("g", *children, **attributes)


def make_text(
    text: str | Steps,
    x: float | Steps,
    y: float,
    anchor: str = "middle",
    **attributes: AttributeValue,
) -> Element:
    """Create text that is vertically centred on `y`."""
    return make_element(
        "text", text=text, x=x, y=y, dy=".35em", text_anchor=anchor, **attributes
    )


def make_line(
    path: str | Steps, width: float | Steps = 1, **attributes: AttributeValue
) -> Element:
    """Create a stroked, unfilled path."""
    return make_element(
        "path",
        d=path,
        fill="none",
        stroke="currentColor",
        stroke_width=width,
        **attributes,
    )


def make_rect(
    x: float,
    y: float,
    width: float | Steps,
    height: float,
    **attributes: AttributeValue,
) -> Element:
    """Create a `rect` element."""
    return make_element("rect", x=x, y=y, width=width, height=height, **attributes)


def build_polyline_path(xs: Iterable[float], ys: Iterable[float]) -> str:
    """Return the path through the points, with a gap where `ys` is NaN."""
    path, command = "", "M"
    for x, y in zip(xs, ys, strict=True):
        path += "" if isnan(y) else f"{command}{x:.1f} {y:.1f}"
        command = "M" if isnan(y) else "L"
    return path


def format_translation(x: float, y: float) -> str:
    """Return the `transform` that moves the origin to (`x`, `y`)."""
    return f"translate({_round_scalar(x)} {_round_scalar(y)})"


def make_display_steps(is_visible: Iterable[object]) -> Steps:
    """Return a `display` that shows an element at the steps where `is_visible`."""
    return Steps("inline" if value else "none" for value in is_visible)


def estimate_text_width(text: str, font_size: float = FONT_SIZE) -> float:
    """Estimate the width of `text`, whose font only the browser knows."""
    return len(text) * font_size * CHARACTER_WIDTH


def truncate_text(text: object, max_width: float, font_size: float = FONT_SIZE) -> str:
    """Shorten `text` with an ellipsis, to fit `max_width`."""
    max_length, full = max(int(max_width / (font_size * CHARACTER_WIDTH)), 2), str(text)
    return full if len(full) <= max_length else full[: max_length - 1] + "…"


def boxes_overlap(a: BoundingBox, b: BoundingBox) -> bool:
    """Return whether two boxes overlap."""
    return 2 * abs(a[0] - b[0]) < a[2] + b[2] and 2 * abs(a[1] - b[1]) < a[3] + b[3]


def select_disjoint_boxes(boxes: Sequence[BoundingBox]) -> list[bool]:
    """Return, for each box, whether it overlaps no earlier box that was selected."""
    is_selected: list[bool] = []
    for box in boxes:
        selected = compress(boxes, is_selected)
        is_selected.append(not any(boxes_overlap(box, other) for other in selected))
    return is_selected


def escape_text(value: object) -> str:
    """Return `value` as text that is safe in HTML and XML."""
    return escape(_CONTROL_CHARACTERS.sub(" ", str(value)))


def _round_scalar(value: Scalar) -> Scalar:
    if isinstance(value, str):
        return value
    rounded = round(float(value), 2)
    return int(rounded) if rounded.is_integer() else rounded
