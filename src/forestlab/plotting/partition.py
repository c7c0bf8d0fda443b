"""Draws a small tree's partition of two predictors, with the tree's diagram."""

from collections.abc import Mapping, Sequence
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike
from sklearn.tree import DecisionTreeClassifier

from forestlab.alignment import align_rows, to_frame, to_series
from forestlab.plotting.palette import COLOURS, MARKERS, SERIES
from forestlab.plotting.regions import (
    FloatArray,
    Region,
    Segment,
    Split,
    convert_segments,
    convert_tree,
)
from forestlab.plotting.style import FONT_POINTS, TEXT_COLOUR

MAX_LEAF_COUNT = 6
# With more leaves, the diagram goes below the scatterplot to keep its text legible.
_MAX_LEAF_COUNT_BESIDE = 3
# A split's number and threshold together, as fractions of the scatterplot, by axis.
_LABEL_SIZES = np.array([[0.3, 0.12], [0.17, 0.21]])


def plot_partition(
    tree: DecisionTreeClassifier | Sequence[Segment],
    X: pd.DataFrame | ArrayLike,
    y: pd.Series | ArrayLike,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    title: str | None = None,
) -> Figure:
    """Draw a tree's shaded leaves and numbered splits on the data, with its diagram.

    Parameters
    ----------
    tree : DecisionTreeClassifier or list of (x, y, xend, yend)
        A fitted tree with at most 6 leaves, or its splits as vertical and horizontal
        segments, parents first. A segment splits the leaf that contains its midpoint,
        and cases below its threshold go to the left child.
    X : DataFrame or array of shape (n_cases, 2)
        The horizontal and the vertical predictor, with no missing values.
    y : Series or array of shape (n_cases,)
        The class of each case. There may be at most 6 classes.
    xlabel, ylabel : str, optional
        The axis titles. The defaults are the column names.
    title : str, optional
        The figure's title.

    Returns
    -------
    matplotlib.figure.Figure
        Each leaf of the diagram gives its predicted class, and how many of the cases
        in that leaf have that class.
    """
    predictors, labels = _validate_data(X, y)
    if isinstance(tree, Sequence):
        root, operator = convert_segments(tree, predictors, labels), "<"
    elif isinstance(tree, DecisionTreeClassifier) and hasattr(tree, "tree_"):
        root, operator = convert_tree(tree, predictors, labels), "≤"
    else:
        raise TypeError(
            "tree must be a fitted DecisionTreeClassifier or a list of segments."
        )
    leaves = root.list_leaves()
    if len(leaves) > MAX_LEAF_COUNT:
        raise ValueError(
            f"tree has {len(leaves)} leaves; plot_partition supports at most "
            f"{MAX_LEAF_COUNT}. Set max_leaf_nodes, or use explore_growth."
        )
    style_indices = _assign_style_indices({*labels, *(n.prediction for n in leaves)})

    layout = ConstrainedLayoutEngine(w_pad=0.09, h_pad=0.06, wspace=0)
    if len(leaves) <= _MAX_LEAF_COUNT_BESIDE:
        figure = plt.figure(figsize=(6.9, 4.1), layout=layout)
        data_axes, tree_axes = figure.subplots(1, 2, width_ratios=[1.3, 1])
    else:
        heights = [3.6, 0.6 + 0.8 * root.compute_max_depth()]
        figure = plt.figure(figsize=(5.8, sum(heights) + 0.5), layout=layout)
        data_axes, tree_axes = figure.subplots(2, 1, height_ratios=heights)
    # Otherwise a notebook shows both the open figure and the returned one.
    plt.close(figure)
    _draw_cases(data_axes, root, predictors, style_indices)
    _draw_splits(data_axes, root, predictors.to_numpy(dtype=float))
    questions = [f"{name} {operator}" for name in predictors.columns]
    _draw_diagram(tree_axes, root, questions, style_indices)
    data_axes.set_xlabel(xlabel or str(predictors.columns[0]))
    data_axes.set_ylabel(ylabel or str(predictors.columns[1]))
    if title:
        figure.suptitle(title, x=0.01, ha="left", size=FONT_POINTS + 1, weight="bold")
    return figure


def _validate_data(
    X: pd.DataFrame | ArrayLike, y: pd.Series | ArrayLike
) -> tuple[pd.DataFrame, pd.Series]:
    """Return the aligned X and y, indexed by position."""
    aligned = align_rows({"X": to_frame(X, "X"), "y": to_series(y, "y")})
    predictors, labels = (aligned[name].reset_index(drop=True) for name in ("X", "y"))
    if predictors.shape[1] != 2 or predictors.empty:
        raise ValueError(f"X must have shape (n_cases, 2); got {predictors.shape}.")
    predictors = predictors.astype(float)
    if not np.isfinite(predictors).all(axis=None) or labels.isna().any():
        raise ValueError("X or y has missing or infinite values. Drop those rows.")
    return predictors, labels


def _assign_style_indices(classes: set[object]) -> dict[object, int]:
    """Map each class to an index into SERIES and MARKERS."""
    if len(classes) > len(SERIES):
        raise ValueError(
            f"y has {len(classes)} classes; plot_partition supports at most "
            f"{len(SERIES)}."
        )
    names = sorted(classes, key=str)
    indices = [SERIES.index(COLOURS[str(name)]) for name in names if name in COLOURS]
    if len(set(indices)) < len(names):
        indices = list(range(len(names)))
    return dict(zip(names, indices, strict=True))


def _compute_tint(style_index: int) -> tuple[float, float, float]:
    red, green, blue = 1 - 0.17 * (1 - np.array(to_rgb(SERIES[style_index])))
    return red, green, blue


def _draw_cases(
    axes: Axes, root: Region, X: pd.DataFrame, style_indices: Mapping[object, int]
) -> None:
    for leaf in root.list_leaves():
        (left, bottom), (width, height) = leaf.bounds[0], np.ptp(leaf.bounds, axis=0)
        tint = _compute_tint(style_indices[leaf.prediction])
        axes.add_patch(Rectangle((left, bottom), width, height, color=tint, zorder=0))
    for name, index in style_indices.items():
        x, y = X[root.labels == name].to_numpy().T
        axes.scatter(
            x,
            y,
            s=48 if MARKERS[index] in "^v" else 34,
            color=SERIES[index],
            marker=MARKERS[index],
            edgecolors="white",
            linewidths=0.4,
            label=str(name),
            zorder=3,
        )
    axes.set(xlim=root.bounds[:, 0], ylim=root.bounds[:, 1])
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    axes.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=3,
        frameon=False,
        borderaxespad=0,
        columnspacing=0.6,
        handletextpad=0,
        markerscale=1.4,
    )


def _draw_splits(axes: Axes, root: Region, points: FloatArray) -> None:
    origin, extent = root.bounds[0], np.ptp(root.bounds, axis=0)
    scaled_points = (points - origin) / extent
    label_centres = np.empty((0, 2))
    splits = [node.split for node, _ in root.iterate_nodes() if node.split]
    # Another split's segment should not pass through a label either.
    segments = [(split.endpoints - origin) / extent for split in splits]
    samples = [np.linspace(segment[0], segment[1], 60) for segment in segments]
    for index, split in enumerate(splits):
        axes.plot(*split.endpoints.T, color=TEXT_COLOUR, lw=2.8, solid_capstyle="butt")
        obstacles = np.vstack([scaled_points, *samples[:index], *samples[index + 1 :]])
        anchor, direction, centre = _choose_label_position(
            split.axis, samples[index], obstacles, label_centres
        )
        label_centres = np.vstack([label_centres, centre])
        x, y = origin + anchor * extent
        _draw_split_number(axes, split, x, y)
        axes.annotate(
            f"{split.threshold:.5g}",
            (x, y),
            xytext=tuple(14 * direction),
            textcoords="offset points",
            ha=("right", "center", "left")[int(direction[0]) + 1],
            va=("top", "center_baseline", "bottom")[int(direction[1]) + 1],
            weight="bold",
            bbox={"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none"},
            zorder=4,
        )


def _choose_label_position(
    axis: int, samples: FloatArray, obstacles: FloatArray, label_centres: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the anchor, direction and centre of the label that hides the least.

    The anchor is one of `samples`, and the direction is a unit vector along `axis`.
    Coordinates are fractions of the axes.
    """
    size, candidates = _LABEL_SIZES[axis], []
    for anchor, sign in product(samples[3:-3], (1, -1)):
        direction = sign * np.eye(2)[axis]
        centre = anchor + 0.3 * size * direction
        distances = (np.abs(obstacles - centre) / (size / 2)).max(axis=1)
        cost = (
            (np.abs(centre - 0.5) > 0.5 - size / 2).any(),
            (np.abs(label_centres - centre) < size).all(axis=1).sum(),
            (distances < 1).sum(),
            -distances.min(),
        )
        candidates.append((cost, (anchor, direction, centre)))
    return min(candidates, key=lambda candidate: candidate[0])[1]


def _draw_split_number(axes: Axes, split: Split, x: float, y: float) -> None:
    axes.plot(x, y, "o", color=TEXT_COLOUR, markersize=20, zorder=5, clip_on=False)
    axes.text(
        x,
        y,
        str(split.number),
        color="white",
        weight="bold",
        ha="center",
        va="center_baseline",
        zorder=6,
    )


def _draw_diagram(
    axes: Axes, root: Region, questions: list[str], style_indices: Mapping[object, int]
) -> None:
    """Draw the tree, with one unit of x per leaf and one unit of y per level."""
    leaf_ids = [id(leaf) for leaf in root.list_leaves()]

    def compute_x(node: Region) -> float:
        if node.split is None:
            return leaf_ids.index(id(node))
        return sum(map(compute_x, node.split.children)) / 2

    for node, depth in root.iterate_nodes():
        x = compute_x(node)
        if node.split is None:
            index = style_indices[node.prediction]
            match_count = (node.labels == node.prediction).sum()
            axes.text(
                x,
                depth,
                f"{node.prediction}\n{match_count} of {len(node.labels)}",
                ha="center",
                va="center",
                size=FONT_POINTS - 1,
                bbox={
                    "boxstyle": "round,pad=0.25",
                    "fc": _compute_tint(index),
                    "ec": SERIES[index],
                    "lw": 1.5,
                },
            )
            continue
        _draw_split_number(axes, node.split, x, depth)
        axes.annotate(
            f"{questions[node.split.axis]} {node.split.threshold:.5g}",
            (x, depth),
            xytext=(0, 14),
            textcoords="offset points",
            ha="center",
            va="bottom",
            weight="bold",
            bbox={"boxstyle": "square,pad=0.1", "fc": "white", "ec": "none"},
        )
        for child, answer in zip(node.split.children, ("yes", "no"), strict=True):
            child_x = compute_x(child)
            xs, ys = [x, child_x, child_x], [depth, depth, depth + 1]
            axes.plot(xs, ys, color=TEXT_COLOUR, lw=1.3, zorder=1)
            axes.annotate(
                answer,
                (child_x, depth),
                xytext=(4 if answer == "yes" else -4, -10),
                textcoords="offset points",
                ha="left" if answer == "yes" else "right",
                va="top",
                size=FONT_POINTS - 1,
            )
    axes.set_xlim(-0.45, len(leaf_ids) - 0.55)
    axes.set_ylim(root.compute_max_depth() + 0.3, -0.3)
    axes.set_axis_off()
