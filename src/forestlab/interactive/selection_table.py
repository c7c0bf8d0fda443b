"""The columns that a linked figure lists for its selected rows."""

from collections.abc import Iterator

import pandas as pd

from forestlab.interactive.formatting import format_column
from forestlab.interactive.panel import MISSING_LABEL, Panel

MAX_DEFAULT_COLUMNS = 12


def collect_columns(
    panels: list[Panel], table: pd.DataFrame | None
) -> list[dict[str, object]]:
    """Return the name and texts of each column, with true and predicted class first."""
    columns: list[tuple[str, list[str]]] = []

    def add_column(label: object, texts: list[str], source_name: str) -> None:
        name = str(label).strip() or "(unnamed)"
        if (name, texts) not in columns:
            is_taken = any(name == other_name for other_name, _ in columns)
            columns.append((f"{name} ({source_name})" if is_taken else name, texts))

    for panel in panels:
        if panel.always_listed:
            for label, column in panel.values.items():
                add_column(label, format_column(column), panel.plot.title)
    class_texts = [texts for _, texts in columns]
    sources = _iterate_default_sources(panels) if table is None else [("table", table)]
    for source_name, values in sources:
        for label, column in values.items():
            texts = format_column(column)
            # A text column that repeats the true or predicted class adds nothing.
            is_repeat = ["" if t == MISSING_LABEL else t for t in texts] in class_texts
            if not is_repeat or pd.api.types.is_numeric_dtype(column):
                add_column(label, texts, source_name)
    return [{"name": name, "texts": texts} for name, texts in columns]


def _iterate_default_sources(panels: list[Panel]) -> Iterator[tuple[str, pd.DataFrame]]:
    other_panels = [panel for panel in panels if not panel.always_listed]
    for panel in other_panels:
        if panel.labels is not None:
            yield panel.plot.title, panel.labels.to_frame(panel.labels.name or "class")
    for panel in other_panels:
        yield panel.plot.title, panel.values.iloc[:, :MAX_DEFAULT_COLUMNS]
