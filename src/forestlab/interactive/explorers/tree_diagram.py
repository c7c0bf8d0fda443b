"""The diagram of a tree as it grows, one split at a step."""

from dataclasses import dataclass
from math import inf

import numpy as np
import pandas as pd

from forestlab.interactive.axes import HEIGHT
from forestlab.interactive.classes import Style
from forestlab.interactive.svg import (
    BACKGROUND,
    HALO,
    WIDTH,
    BoolArray,
    BoundingBox,
    Element,
    FloatArray,
    IntArray,
    Steps,
    boxes_overlap,
    estimate_text_width,
    format_translation,
    make_display_steps,
    make_group,
    make_line,
    make_rect,
    make_text,
    select_disjoint_boxes,
    truncate_text,
)

_FONT_SIZE = 12
_BAR_WIDTH, _BAR_HEIGHT = 48, 12
_RULE_OFFSET, _COUNT_OFFSET = -15, 15
# Wider than a space, so that adjacent counts do not read as one number.
_LABEL_GAP = 7


@dataclass(eq=False)
class Node:
    """A node of a fitted tree, with the steps at which it appears and splits."""

    node_id: int
    depth: int
    # In the partition plot: [[left, right], [bottom, top]].
    region: FloatArray
    class_counts: pd.Series
    prediction: str
    creation_step: int
    split_step: float = inf
    split_axis: int = 0
    rule: str = ""
    children: tuple["Node", ...] = ()

    def get_leaves(self, step: int) -> list["Node"]:
        """Return the leaves under this node at `step`, from left to right."""
        if step < self.split_step:
            return [self]
        return [leaf for child in self.children for leaf in child.get_leaves(step)]


def draw_tree_diagram(
    nodes: list[Node], styles: dict[str, Style], steps: IntArray
) -> Element:
    """Draw `nodes`, which are in breadth-first order, at each of `steps`."""
    leaf_spacing = (WIDTH - 20) / np.maximum(steps + 1, 2)
    xs, ys = _compute_positions(nodes, steps, leaf_spacing)
    bar_widths = _compute_bar_widths(nodes, steps, xs, leaf_spacing)
    texts = [truncate_text(node.rule, 200, _FONT_SIZE) for node in nodes]
    half_widths = np.array([[estimate_text_width(t, _FONT_SIZE) / 2] for t in texts])
    rule_xs = np.clip(xs, half_widths, WIDTH - half_widths).round()
    has_label = _select_labels(nodes, steps, xs, ys, rule_xs, bar_widths, texts)

    branches, node_groups = [], []
    for i, node in enumerate(nodes):
        for child in node.children:
            j = nodes.index(child)
            # Before the child is created, its branch has no length.
            start = np.where(
                steps < child.creation_step, [xs[j], ys[j]], [xs[i], ys[i]]
            )
            ends = zip(*start, xs[j], ys[j], strict=True)
            path = Steps("M{:g} {:g}H{:g}V{:g}".format(*end) for end in ends)
            branches.append(make_line(path, 1.5, class_="fl-animated"))
        is_leaf = steps < node.split_step
        rule = make_group(
            # Hides the branch behind the rule.
            make_rect(-2, -23, 4, 17, style=f"fill:{BACKGROUND}"),
            make_text(texts[i], Steps(rule_xs[i] - xs[i]), _RULE_OFFSET, style=HALO),
            font_weight=Steps(np.where(steps == node.split_step, 700, 400)),
            display=make_display_steps(has_label[i] & ~is_leaf),
        )
        node_groups.append(
            make_group(
                _draw_class_bar(node, styles, bar_widths[i]),
                *([rule] if node.children else []),
                make_text(
                    *(str(node.class_counts.sum()), 0, _COUNT_OFFSET),
                    display=make_display_steps(has_label[i] & is_leaf),
                ),
                transform=Steps(map(format_translation, xs[i], ys[i])),
                opacity=Steps(steps >= node.creation_step),
                class_="fl-animated",
            )
        )
    return make_group(
        make_group(*branches, opacity=0.35), *node_groups, font_size=_FONT_SIZE
    )


def _compute_positions(
    nodes: list[Node], steps: IntArray, leaf_spacing: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return x and y, as nodes by steps. Each step's tree fills the plot."""
    xs, ys = np.zeros((2, len(nodes), len(steps)))
    indices = {node: i for i, node in enumerate(nodes)}
    for step in steps.tolist():
        leaves, existing = nodes[0].get_leaves(step), nodes[: 2 * step + 1]
        level_spacing = min(84, (HEIGHT - 52) / max(existing[-1].depth, 1))
        for i, node in reversed(list(enumerate(existing))):
            ys[i, step] = 28 + level_spacing * node.depth
            if node in leaves:
                offset = leaves.index(node) - step / 2
                xs[i, step] = WIDTH / 2 + leaf_spacing[step] * offset
            else:
                xs[i, step] = np.mean([xs[indices[c], step] for c in node.children])
    # Before it is created, a node has its parent's position, and animates from there.
    for i, node in enumerate(nodes):
        for child in node.children:
            j, step = indices[child], child.creation_step
            xs[j, :step], ys[j, :step] = xs[i, step - 1], ys[i, step - 1]
    return xs.round(), ys.round()


def _compute_bar_widths(
    nodes: list[Node], steps: IntArray, xs: FloatArray, leaf_spacing: FloatArray
) -> FloatArray:
    """Return nodes by steps: the widest bars that touch no neighbour."""
    widths = np.empty_like(xs)
    for i, node in enumerate(nodes):
        distances = [
            np.where(steps >= other.creation_step, np.abs(xs[j] - xs[i]), WIDTH)
            for j, other in enumerate(nodes)
            if other.depth == node.depth and j != i
        ]
        split_width = np.min([2.5 * leaf_spacing, *distances], axis=0) - 4
        widths[i] = np.where(steps < node.split_step, leaf_spacing - 3, split_width)
        widths[i, : node.creation_step] = widths[i, node.creation_step]
    return widths.clip(2.4, _BAR_WIDTH)


def _select_labels(
    nodes: list[Node],
    steps: IntArray,
    xs: FloatArray,
    ys: FloatArray,
    rule_xs: FloatArray,
    bar_widths: FloatArray,
    rules: list[str],
) -> BoolArray:
    """Return nodes by steps: whether a node's rule or count has space to be shown."""
    has_label = np.zeros(xs.shape, dtype=bool)
    for step in steps.tolist():
        indices = range(2 * step + 1)
        bars = [
            (xs[i, step], ys[i, step], bar_widths[i, step], _BAR_HEIGHT)
            for i in indices
        ]
        candidates: dict[int, BoundingBox] = {}
        # The newest rule has priority, and then the labels nearest the root.
        for i in sorted(indices, key=lambda i: nodes[i].split_step != step):
            if step < nodes[i].split_step:
                text, x, offset = (
                    str(nodes[i].class_counts.sum()),
                    xs[i, step],
                    _COUNT_OFFSET,
                )
            else:
                text, x, offset = rules[i], rule_xs[i, step], _RULE_OFFSET
            width = estimate_text_width(text, _FONT_SIZE) + _LABEL_GAP
            box = (x, ys[i, step] + offset, width, _FONT_SIZE + 2)
            if nodes[i].split_step == step or not any(
                boxes_overlap(box, bar) for bar in bars
            ):
                candidates[i] = box
        has_label[list(candidates), step] = select_disjoint_boxes(
            list(candidates.values())
        )
    return has_label


def _draw_class_bar(
    node: Node, styles: dict[str, Style], widths: FloatArray
) -> Element:
    counts = node.class_counts[node.class_counts > 0]
    lengths = _BAR_WIDTH * counts / max(counts.sum(), 1)
    starts = lengths.cumsum() - lengths - _BAR_WIDTH / 2
    return make_group(
        *(
            make_rect(
                starts[name],
                -_BAR_HEIGHT / 2,
                length,
                _BAR_HEIGHT,
                style=styles[name].css,
            )
            for name, length in lengths.items()
        ),
        transform=Steps(f"scale({width / _BAR_WIDTH:.2f} 1)" for width in widths),
    )
