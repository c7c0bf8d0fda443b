"""One view of a table's rows, which `link` can combine with others."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from forestlab.alignment import to_frame
from forestlab.interactive.classes import MAX_CLASSES, require_class_count, to_classes
from forestlab.interactive.figure import Plot
from forestlab.interactive.svg import Element, FloatArray, IntArray
from forestlab.interactive.validation import align_labels, require_row_count

MAX_ROWS = 50_000
MISSING_LABEL = "(no label)"


@dataclass(frozen=True, repr=False, eq=False)
class Panel:
    """One view of some rows. A notebook displays it alone, or through `link`."""

    plot: Plot
    # The x and y of each row in the plot, or NaN for a row that is not drawn.
    positions: FloatArray
    # The values to list for selected rows. Its index holds the row ids.
    values: pd.DataFrame
    labels: pd.Series | None
    # Whether `values` is listed even when `link` receives a table.
    always_listed: bool = False
    # For a tour: the coordinates that it projects, and the TourData of tour.js.
    tour_coordinates: FloatArray | None = None
    tour_data: Mapping[str, object] | None = None
    # Drawn only in the static image, because the script redraws them as they move.
    static_guides: tuple[Element, ...] = ()
    note: str = ""

    def __repr__(self) -> str:
        return f"Interactive figure: {self.plot.description}"

    def _repr_html_(self) -> str:
        from forestlab.interactive.linked_views import link  # It imports this module.

        return link(self)._repr_html_()

    def take_rows(self, rows: IntArray, index: pd.Index) -> "Panel":
        """Return the panel with the rows at positions `rows`, labelled by `index`."""
        labels, coordinates = self.labels, self.tour_coordinates
        return replace(
            self,
            positions=self.positions[rows],
            values=self.values.iloc[rows].set_axis(index),
            labels=None if labels is None else labels.iloc[rows].set_axis(index),
            tour_coordinates=None if coordinates is None else coordinates[rows],
        )


def prepare_panel_input(
    data: object, name: str, labels: object
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Return the argument `name` as a table, and the class of each of its rows."""
    table = to_frame(data, name)
    require_row_count(len(table), name, MAX_ROWS)
    if labels is None:
        return table, None
    table, aligned_labels = align_labels(table, name, labels, "labels")
    classes = fill_missing_labels(to_classes(aligned_labels))
    require_class_count(len(classes.cat.categories), MAX_CLASSES, "labels", "a figure")
    return table, classes


def fill_missing_labels(classes: pd.Series) -> pd.Series:
    """Put the rows that have no class in a class of their own."""
    if not classes.isna().any():
        return classes
    return classes.cat.add_categories(MISSING_LABEL).fillna(MISSING_LABEL)
