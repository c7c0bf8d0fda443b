"""Steps through a tree's splits, beside the partition that they make."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier

from forestlab.alignment import to_frame
from forestlab.inspection.estimators import get_feature_names, unwrap_estimator
from forestlab.interactive.axes import BOTTOM, HEIGHT, TOP, Axes
from forestlab.interactive.classes import Style, assign_styles, draw_class_points
from forestlab.interactive.explorers.stepper import MAX_ROWS, build_explorer
from forestlab.interactive.explorers.tree_diagram import Node, draw_tree_diagram
from forestlab.interactive.figure import Figure, Plot, draw_class_symbols
from forestlab.interactive.formatting import format_count, format_number
from forestlab.interactive.svg import (
    Element,
    FloatArray,
    IntArray,
    Steps,
    make_display_steps,
    make_group,
    make_line,
    make_rect,
)
from forestlab.interactive.validation import (
    align_labels,
    match_model_classes,
    require_complete,
    require_row_count,
    to_numeric_frame,
)

MAX_SPLITS = 40


def explore_growth(
    tree: BaseEstimator,
    X: object,
    y: object,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    alt: str | None = None,
) -> Figure:
    """Step through the first 40 splits of a classification tree, level by level.

    Parameters
    ----------
    tree : estimator
        A `DecisionTreeClassifier` fitted on two numeric features, or a pipeline or
        search object that ends in one.
    X : table
        At most 2,000 rows. Of the tree's features, the first in `X` is horizontal.
    y : vector
        The class of each row.
    xlabel, ylabel : str, optional
        The axis titles. The defaults are the feature names.
    alt : str, optional
        Replaces the description for screen readers.

    Returns
    -------
    Figure
        Displayed when it is the last expression of a cell.
    """
    estimator = _validate_tree(tree)
    table, target = align_labels(to_frame(X, "X"), "X", y, "y")
    require_row_count(len(table), "X", MAX_ROWS)
    features = _transform_features(tree, X)
    require_complete(X=features, y=target)
    class_names, labels = match_model_classes(
        estimator.classes_.tolist(), target, "tree"
    )
    # The axes follow the column order of X, which xlabel and ylabel describe.
    input_names = [name for name in table.columns if name in features.columns]
    is_swapped = input_names == list(features.columns[::-1])
    plotted = features.iloc[:, ::-1] if is_swapped else features
    xs, ys = plotted.to_numpy().T
    axes = Axes(xs, ys)
    nodes = _collect_nodes(estimator, features, labels, class_names, axes, is_swapped)
    splits = [node for node in nodes if node.children]
    steps = np.arange(len(splits) + 1)
    styles = assign_styles([*labels.cat.categories, *class_names])
    xlabel, ylabel = (
        xlabel or str(plotted.columns[0]),
        ylabel or str(plotted.columns[1]),
    )

    notes = []
    if (split_count := estimator.get_n_leaves() - 1) > MAX_SPLITS:
        notes.append(
            f"These are the first {MAX_SPLITS} of the tree's {split_count:,} splits."
        )
    input_columns = [column.tolist() for _, column in table.items()]
    if any(values.tolist() not in input_columns for values in (xs, ys)):
        notes.append(
            "The axes and rules show values after the pipeline's transformers."
        )
    return build_explorer(
        [
            Plot(
                "The partition",
                f"Scatterplot of {ylabel} against {xlabel}, cut into the tree's boxes, "
                "each shaded by the class that it predicts.",
                HEIGHT,
                make_group(
                    axes.draw_guides(xlabel, ylabel),
                    *(_draw_region(node, styles, steps) for node in nodes),
                    draw_class_points(axes.x(xs), axes.y(ys), labels, styles),
                    *(_draw_boundary(node, steps) for node in splits),
                ),
            ),
            Plot(
                "The tree: yes goes left",
                f"The tree as it grows to {format_count(len(splits), 'split')}, with "
                "a bar for the mix of classes in each node.",
                HEIGHT,
                draw_tree_diagram(nodes, styles, steps),
            ),
        ],
        legend=draw_class_symbols(styles),
        slider_label="Splits",
        readouts=[_format_readout(nodes[0], splits, step) for step in steps.tolist()],
        initial_step=min(1, len(splits)),
        note=" ".join(notes),
        alt=alt,
    )


def _validate_tree(model: BaseEstimator) -> BaseEstimator:
    """Return the final estimator of `model`, if it is a tree that can be drawn."""
    tree, _ = unwrap_estimator(model)
    if not hasattr(tree, "tree_") or not is_classifier(tree) or tree.n_outputs_ != 1:
        raise TypeError(
            f"tree must be a classification tree with one target, but this "
            f"{type(tree).__name__} is not. Fit a DecisionTreeClassifier to one "
            "column of y."
        )
    if tree.n_features_in_ != 2:
        raise ValueError(
            f"tree was fitted on {tree.n_features_in_} features; explore_growth needs "
            "2. Fit it again on two columns of X."
        )
    if np.any(getattr(tree, "is_categorical_", None)):
        raise ValueError(
            "tree has categorical features; explore_growth needs numeric thresholds. "
            "Fit it again on two numeric columns, with categorical_features=None."
        )
    return tree


def _transform_features(model: BaseEstimator, X: object) -> pd.DataFrame:
    """Return the two columns that the tree receives, in its fitted order."""
    features = to_frame(unwrap_estimator(model, X)[1], "X")
    if features.shape[1] != 2:
        raise ValueError(
            f"X has {features.shape[1]} columns, but tree was fitted on 2. Pass those "
            "two columns, in their fitted order."
        )
    names = get_feature_names(model, X) or ["x0", "x1"]
    return to_numeric_frame(features.set_axis(names, axis=1), "X")


def _collect_nodes(
    estimator: BaseEstimator,
    features: pd.DataFrame,
    labels: pd.Series,
    class_names: list[str],
    axes: Axes,
    is_swapped: bool,
) -> list[Node]:
    """Return the nodes of the first `MAX_SPLITS` splits, breadth first."""
    tree = estimator.tree_
    paths = tree.decision_path(features.to_numpy(dtype=np.float32)).tocsc()

    def make_node(node_id: int, depth: int, region: FloatArray, step: int) -> Node:
        counts = labels.iloc[paths[:, [node_id]].indices].value_counts(sort=False)
        prediction = class_names[tree.value[node_id, 0].argmax()]
        return Node(node_id, depth, region, counts, prediction, step)

    bounds = np.array([[axes.x.start, axes.x.end], [BOTTOM, TOP]], dtype=float)
    nodes = [make_node(0, 0, bounds, 0)]
    for parent in nodes:
        node_id, step = parent.node_id, len(nodes) // 2 + 1
        if tree.children_left[node_id] < 0 or step > MAX_SPLITS:
            continue
        feature, threshold = tree.feature[node_id], tree.threshold[node_id]
        axis = 1 - feature if is_swapped else feature
        lower, upper = parent.region.copy(), parent.region.copy()
        position = np.clip([axes.x, axes.y][axis](threshold), *sorted(bounds[axis]))
        lower[axis, 1] = upper[axis, 0] = position
        parent.split_step, parent.split_axis = step, axis
        parent.rule = f"{features.columns[feature]} ≤ {format_number(threshold)}"
        parent.children = (
            make_node(tree.children_left[node_id], parent.depth + 1, lower, step),
            make_node(tree.children_right[node_id], parent.depth + 1, upper, step),
        )
        nodes.extend(parent.children)
    return nodes


def _format_readout(root: Node, splits: list[Node], step: int) -> str:
    def format_counts(node: Node) -> str:
        counts = node.class_counts.items()
        return ", ".join(f"{n} {name}" for name, n in counts if n) or "no cases"

    total = root.class_counts.sum()
    leaves = root.get_leaves(step)
    errors = total - sum(leaf.class_counts.get(leaf.prediction, 0) for leaf in leaves)
    score = f"Misclassified: {errors} of {total} ({errors / total:.1%})."
    if step == 0:
        counts = format_counts(root)
        return f"No split yet: {counts}, all predicted {root.prediction}. {score}"
    split = splits[step - 1]
    left, right = map(format_counts, split.children)
    return f"Split {step}: is {split.rule}? Yes: {left}. No: {right}. {score}"


def _draw_region(node: Node, styles: dict[str, Style], steps: IntArray) -> Element:
    (left, right), (bottom, top) = node.region
    is_leaf = (node.creation_step <= steps) & (steps < node.split_step)
    return make_rect(
        *(left, top, right - left, bottom - top),
        style=styles[node.prediction].css,
        opacity=Steps(0.16 * is_leaf),
        class_="fl-animated",
    )


def _draw_boundary(node: Node, steps: IntArray) -> Element:
    (left, right), (bottom, top) = node.children[0].region
    start = f"M{right} {bottom}" if node.split_axis == 0 else f"M{left} {top}"
    return make_line(
        f"{start}L{right} {top}",
        Steps(np.where(steps == node.split_step, 2.5, 1)),
        display=make_display_steps(steps >= node.split_step),
    )
