"""Converts a fitted tree, or a list of segments, to nested rectangular regions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

type FloatArray = NDArray[np.float64]
type Segment = Sequence[float]

_LIMIT_PADDING = 0.06


@dataclass
class Split:
    """`endpoints` is [[x, y], [xend, yend]]. `axis` is 0 for a split on x."""

    number: int
    axis: int
    threshold: float
    endpoints: FloatArray
    children: tuple["Region", "Region"]


@dataclass
class Region:
    """A node. `bounds` is [[xmin, ymin], [xmax, ymax]]; `labels` has its cases' y."""

    bounds: FloatArray
    labels: pd.Series
    prediction: object
    split: Split | None = None

    def iterate_nodes(self, depth: int = 0) -> Iterator[tuple["Region", int]]:
        """Yield each node with its depth, in preorder."""
        yield self, depth
        for child in self.split.children if self.split else ():
            yield from child.iterate_nodes(depth + 1)

    def compute_max_depth(self) -> int:
        return max(depth for _, depth in self.iterate_nodes())

    def list_leaves(self) -> list["Region"]:
        return [node for node, _ in self.iterate_nodes() if node.split is None]


def convert_tree(tree: DecisionTreeClassifier, X: pd.DataFrame, y: pd.Series) -> Region:
    """Return the root region of `tree`, with splits numbered in order of node id."""
    nodes = tree.tree_
    names = list(getattr(tree, "feature_names_in_", X.columns))
    if tree.n_features_in_ != 2 or set(names) != set(X.columns):
        raise ValueError(
            f"tree must be fitted to the two columns of X, {list(X.columns)}."
        )
    split_ids: list[int] = np.flatnonzero(nodes.children_left >= 0).tolist()
    axes = [list(X.columns).index(names[i]) for i in nodes.feature[split_ids]]
    regions = {0: _make_root(X, y, axes, nodes.threshold[split_ids])}
    for number, (node_id, axis) in enumerate(zip(split_ids, axes, strict=True), 1):
        region, threshold = regions[node_id], nodes.threshold[node_id]
        endpoints = region.bounds.copy()
        endpoints[:, axis] = threshold
        # scikit-learn compares float32 inputs with float64 thresholds.
        is_left = X.iloc[:, axis].astype("float32").astype(float) <= threshold
        left, right = _divide_region(region, number, axis, endpoints, is_left)
        regions[nodes.children_left[node_id]] = left
        regions[nodes.children_right[node_id]] = right
    for node_id, region in regions.items():
        region.prediction = tree.classes_[nodes.value[node_id, 0].argmax()]
    return regions[0]


def convert_segments(
    segments: Sequence[Segment], X: pd.DataFrame, y: pd.Series
) -> Region:
    """Return the root region, where each segment splits the leaf at its midpoint."""
    parsed = [_parse_segment(segment) for segment in segments]
    axes = [axis for axis, _ in parsed]
    root = _make_root(X, y, axes, np.array([ends[0, axis] for axis, ends in parsed]))
    for number, (axis, endpoints) in enumerate(parsed, 1):
        endpoints = endpoints.clip(*root.bounds)
        region, midpoint = root, endpoints.mean(axis=0)
        while split := region.split:
            region = split.children[int(midpoint[split.axis] >= split.threshold)]
        is_left = X.iloc[:, axis] < endpoints[0, axis]
        _divide_region(region, number, axis, endpoints, is_left)
    return root


def _parse_segment(segment: Segment) -> tuple[int, FloatArray]:
    """Return the axis that `segment` splits, and its endpoints."""
    try:
        endpoints = np.array(segment, dtype=float).reshape(2, 2)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"A segment must be four numbers (x, y, xend, yend); got {segment!r}."
        ) from error
    is_constant = np.isclose(endpoints[0], endpoints[1], atol=0, rtol=1e-9)
    if is_constant.sum() != 1 or np.isnan(endpoints).any():
        raise ValueError(
            "A segment (x, y, xend, yend) must be vertical (x == xend) or horizontal "
            f"(y == yend); got {tuple(endpoints.ravel().tolist())}."
        )
    return int(is_constant.argmax()), endpoints


def _make_root(
    X: pd.DataFrame, y: pd.Series, axes: list[int], thresholds: FloatArray
) -> Region:
    """Return a region that contains every case and every threshold."""
    bounds = np.array([X.min(), X.max()], dtype=float)
    for axis, threshold in zip(axes, thresholds, strict=True):
        values = [*bounds[:, axis], threshold]
        bounds[:, axis] = min(values), max(values)
    extent = np.ptp(bounds, axis=0)
    padding = _LIMIT_PADDING * np.where(extent > 0, extent, 1)
    return Region(bounds + np.array([-padding, padding]), y, y.mode().iloc[0])


def _divide_region(
    region: Region, number: int, axis: int, endpoints: FloatArray, is_left: pd.Series
) -> tuple[Region, Region]:
    """Attach a split to `region`, and return its children."""
    threshold = float(endpoints[0, axis])
    children = []
    for corner, is_member in [(1, is_left), (0, ~is_left)]:
        bounds = region.bounds.copy()
        bounds[corner, axis] = threshold
        labels = region.labels[is_member[region.labels.index]]
        prediction = labels.mode().iloc[0] if len(labels) else region.prediction
        children.append(Region(bounds, labels, prediction))
    region.split = Split(number, axis, threshold, endpoints, (children[0], children[1]))
    return region.split.children
