"""What the Forestlab labs need beyond pandas, scikit-learn, xgboost and plotnine."""

from importlib import import_module
from typing import Any

# Names load on first use, so that `check` runs where numpy is all there is.
_MODULE_EXPORTS = {
    "checks": ["check"],
    "datasets.bushfires": ["BUSHFIRE_PREDICTORS", "load_bushfires"],
    "datasets.penguins": ["load_penguins"],
    "datasets.simulation": ["simulate_bushfires"],
    "datasets.tables": ["load_table"],
    "inspection.importance": ["oob_importance"],
    "inspection.metrics": ["macro_balanced_accuracy", "mean_recall"],
    "inspection.proximity": ["proximity"],
    "inspection.simplex": ["simplex_coordinates", "simplex_vertices"],
    "inspection.votes": ["oob_votes"],
    "interactive.explorers.bagging": ["explore_bagging"],
    "interactive.explorers.boosting": ["explore_boosting"],
    "interactive.explorers.frames": ["explore_frames"],
    "interactive.explorers.growth": ["explore_growth"],
    "interactive.explorers.impurity": ["explore_impurity"],
    "interactive.explorers.split": ["explore_split"],
    "interactive.linked_views": ["link"],
    "interactive.tour": ["tour"],
    "interactive.views": ["confusion_view", "scatter_view", "ternary_view"],
    "plotting.palette": ["COLOURS", "SERIES"],
    "plotting.partition": ["plot_partition"],
    "plotting.style": ["class_scales", "use_book_style"],
}
_MODULE_BY_NAME = {
    name: module for module, names in _MODULE_EXPORTS.items() for name in names
}
__all__ = sorted(_MODULE_BY_NAME)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module 'forestlab' has no attribute {name!r}")
    return getattr(import_module(f"forestlab.{_MODULE_BY_NAME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
