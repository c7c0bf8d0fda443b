"""The name, colour and marker of each class in a figure."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forestlab.interactive.svg import (
    AttributeValue,
    BoolArray,
    Element,
    FloatArray,
    make_element,
    make_group,
)
from forestlab.plotting.palette import COLOURS, MARKERS, SERIES

MAX_CLASSES = len(SERIES) * len(MARKERS)
# Relative paths of about equal area, with a {} for each length.
_OUTLINES: dict[str, tuple[str, list[float]]] = {
    "o": ("m{} 0a{} {} 0 1 0 {} 0a{} {} 0 1 0 {} 0z", [-1, 1, 1, 2, 1, 1, -2]),
    "^": ("m0 {}l{} {}h{}z", [-1.3, 1.25, 2.2, -2.5]),
    "s": ("m{} {}h{}v{}h{}z", [-0.9, -0.9, 1.8, 1.8, -1.8]),
    "D": ("m0 {}l{} {} {} {} {} {}z", [-1.3, 1.3, 1.3, -1.3, 1.3, -1.3, -1.3]),
    "v": ("m0 {}l{} {}h{}z", [1.3, 1.25, -2.2, -2.5]),
    "P": (
        "m{} {}h{}v{}h{}v{}h{}v{}h{}v{}h{}v{}h{}z",
        [-0.4, -1.2, 0.8, 0.8, 0.8, 0.8, -0.8, 0.8, -0.8, -0.8, -0.8, -0.8, 0.8],
    ),
}


@dataclass(frozen=True)
class Style:
    """One of the pairings of a colour with a marker."""

    index: int

    @property
    def css(self) -> str:
        """A `style` that sets the current colour, which a dark theme lightens."""
        colour = SERIES[self.index % len(SERIES)]
        return f"color:color-mix(in srgb,{colour},#fff var(--fl-lighten,0%))"

    def build_outline(self, radius: float) -> str:
        """Return the marker as a relative path."""
        cycle = self.index // len(SERIES)
        path, lengths = _OUTLINES[MARKERS[(self.index + cycle) % len(MARKERS)]]
        return path.format(*(f"{round(radius, 1) * length:.3g}" for length in lengths))

    def draw_marker(self, radius: float) -> Element:
        """Draw the marker at the origin."""
        return make_element(
            "path", d="M0 0" + self.build_outline(radius), style=self.css
        )

    def draw_points(
        self,
        xs: FloatArray,
        ys: FloatArray,
        radius: float,
        **attributes: AttributeValue,
    ) -> Element:
        """Draw the marker at each point, as one path."""
        outline = self.build_outline(radius)
        path = "".join(f"M{point}{outline}" for point in format_points(xs, ys))
        return make_element("path", d=path, **{"style": self.css} | attributes)


def format_points(xs: FloatArray, ys: FloatArray) -> list[str]:
    """Return the distinct points as "x y", rounded to integers and sorted."""
    return sorted({f"{x:.0f} {y:.0f}" for x, y in zip(xs, ys, strict=True)})


def assign_styles(names: Iterable[str]) -> dict[str, Style]:
    """Give the course's classes their fixed styles, and others the unused ones."""
    classes = list(dict.fromkeys(names))
    require_class_count(len(classes), MAX_CLASSES, "labels", "a figure")
    reserved = {SERIES.index(COLOURS[c]): c for c in classes[::-1] if c in COLOURS}
    indices = {name: index for index, name in reserved.items()}
    unused = (index for index in range(MAX_CLASSES) if index not in reserved)
    return {c: Style(indices[c] if c in indices else next(unused)) for c in classes}


def require_class_count(
    count: int, max_count: int, name: str, figure_name: str
) -> None:
    """Raise an error if the argument `name` has more than `max_count` classes."""
    if count > max_count:
        raise ValueError(
            f"{name} has {count:,} classes; {figure_name} supports at most "
            f"{max_count}. Merge the rare classes, or bin a numeric variable with "
            "pd.qcut."
        )


def format_class(value: object) -> str:
    """Return a class as text. 1.0 is "1", since a missing value makes ints floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def format_classes_like(values: Iterable[object], reference: pd.Series) -> list[str]:
    """Name each class as `reference` does, so that a model's 1.0 matches True."""
    names = {
        value: format_class(value) for value in reference.dropna().unique().tolist()
    }
    return [names.get(value, format_class(value)) for value in values]


def to_classes(labels: pd.Series, reference: pd.Series | None = None) -> pd.Series:
    """Convert to text categories: the course's in its order, any others sorted."""
    categorical = labels.astype("category").cat.remove_unused_categories()
    values = categorical.cat.categories.tolist()
    names = format_classes_like(values, labels if reference is None else reference)
    categories = list(dict.fromkeys(names))
    if all(name in COLOURS for name in categories):
        categories.sort(key=list(COLOURS).index)
    # The code of a missing label, -1, selects the last item.
    codes = np.array([*pd.Index(categories).get_indexer(names), -1])[
        categorical.cat.codes
    ]
    return pd.Series(
        pd.Categorical.from_codes(codes, categories), labels.index, name=labels.name
    )


def compute_point_radius(row_count: int) -> float:
    """Return a marker radius that shrinks as `row_count` grows."""
    return float(np.clip(round(14 / row_count**0.25, 1), 1.2, 3.6))


def split_by_class(labels: pd.Series) -> list[tuple[str, BoolArray]]:
    """Return each class with its row mask, in drawing order: the rarest last."""
    masks = {name: (labels == name).to_numpy() for name in labels.cat.categories}
    return sorted(masks.items(), key=lambda item: -item[1].sum())


def draw_class_points(
    xs: FloatArray, ys: FloatArray, labels: pd.Series, styles: dict[str, Style]
) -> Element:
    """Draw the marker of each row's class."""
    radius = compute_point_radius(len(labels))
    return make_group(
        *(
            styles[name].draw_points(xs[mask], ys[mask], radius)
            for name, mask in split_by_class(labels)
        ),
        opacity=0.85,
    )


def sample_jitter(keys: pd.DataFrame, dimension_count: int) -> FloatArray:
    """Return seeded uniform noise in [0, 1) per row, independent of the row order."""
    hashes = pd.util.hash_pandas_object(keys).to_numpy()
    noise = np.empty((len(keys), dimension_count))
    noise[np.argsort(hashes, kind="stable")] = np.random.default_rng(0).random(
        noise.shape
    )
    return noise
