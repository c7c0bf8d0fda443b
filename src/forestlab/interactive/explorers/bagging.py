"""Adds bootstrap trees one at a time, and shows the out-of-bag predictions."""

from itertools import islice

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier

from forestlab.inspection.bootstrap import iterate_bagged_trees, require_oob_rows
from forestlab.inspection.forests import (
    ForestInput,
    encode_training_features,
    prepare_forest_input,
)
from forestlab.interactive.axes import HEIGHT, Axes
from forestlab.interactive.classes import Style, assign_styles, require_class_count
from forestlab.interactive.explorers.stepper import (
    build_explorer,
    draw_cursor,
    draw_curve_marker,
)
from forestlab.interactive.figure import Figure, Plot, draw_class_symbols
from forestlab.interactive.formatting import format_count
from forestlab.interactive.svg import (
    WIDTH,
    BoolArray,
    Element,
    FloatArray,
    IntArray,
    Steps,
    build_polyline_path,
    format_translation,
    make_element,
    make_group,
    make_line,
    make_rect,
    make_text,
    truncate_text,
)
from forestlab.interactive.validation import (
    align_labels,
    match_model_classes,
    require_complete,
    require_row_count,
)

MAX_TREES = 50
MAX_ROWS = 1000
MAX_CLASSES = 8
_HEADING_HEIGHT = 18
_NO_VOTE = -1
_NO_VOTE_OUTLINE = "m-1-1h2v2h-2z"
_OUT_OF_BAG_OPACITY = 0.16


def explore_bagging(
    forest: BaseEstimator, X: object, y: object, *, alt: str | None = None
) -> Figure:
    """Step through the out-of-bag votes of a forest's first 50 trees.

    Each tree casts one vote, and a tie goes to the first class.

    Parameters
    ----------
    forest : estimator
        A fitted forest classifier, or a pipeline or search object that ends in one.
    X : table
        The training rows, at most 1,000, in their training order.
    y : vector
        Their classes, at most 8.
    alt : str, optional
        Replaces the description for screen readers.

    Returns
    -------
    Figure
        Displayed when it is the last expression of a cell.
    """
    data = prepare_forest_input(forest, X)
    if not is_classifier(data.forest):
        raise TypeError(
            f"forest must be a classifier, not a {type(data.forest).__name__}. Fit a "
            "RandomForestClassifier."
        )
    require_row_count(
        len(data.index),
        "X",
        MAX_ROWS,
        f"Take a sample, as with .sample({MAX_ROWS}), fit forest again on that "
        "sample, and pass its X and y.",
    )
    _, target = align_labels(pd.DataFrame(index=data.index), "X", y, "y")
    require_complete(y=target)
    names, labels = match_model_classes(data.forest.classes_.tolist(), target, "forest")
    require_class_count(len(names), MAX_CLASSES, "y", "explore_bagging")
    styles = assign_styles([*labels.cat.categories, *names])

    true_codes = pd.Index(names).get_indexer(labels)
    votes = _compute_tree_votes(data, true_codes)
    is_out_of_bag, vote_counts = votes.any(axis=2), votes.cumsum(axis=0)
    has_vote = vote_counts.any(axis=2)
    predictions = np.where(has_vote, vote_counts.argmax(axis=2), _NO_VOTE)
    is_wrong = has_vote & (predictions != true_codes)
    with np.errstate(invalid="ignore"):
        error_percent = 100 * is_wrong.sum(axis=1) / has_vote.sum(axis=1)
    tree_counts = np.arange(1, len(votes) + 1)
    axes = Axes([0, len(votes)], [0, 1, *error_percent], integer_x=True)
    xs, ys = axes.x(tree_counts), axes.y(error_percent)

    tile_size, centres, headings = _lay_out_tiles(labels)
    class_styles = [styles[name] for name in names]
    tiles = [
        make_group(
            make_element("title", text=f"row {row_id}"),
            _draw_tile(
                tile_size,
                Steps(is_out_of_bag[:, i] * _OUT_OF_BAG_OPACITY),
                Steps(is_wrong[:, i]),
            ),
            _draw_prediction(predictions[:, i], class_styles, 0.27 * tile_size),
            transform=format_translation(*centres[i]),
        )
        for i, row_id in enumerate(labels.index)
    ]
    partial_curves = Steps(build_polyline_path(xs[:n], ys[:n]) for n in tree_counts)
    curve = make_group(
        axes.draw_guides("Number of trees", "Out-of-bag error (%)"),
        make_line(build_polyline_path(xs, ys), 2, stroke_linejoin="round", opacity=0.2),
        make_line(partial_curves, 2, stroke_linejoin="round"),
        draw_cursor(xs),
        draw_curve_marker(xs, ys),
    )
    grey = "color:#888"
    return build_explorer(
        [
            Plot(
                "Each case's out-of-bag prediction",
                f"A tile for each of {len(labels):,} training cases, grouped by true "
                "class, showing its out-of-bag prediction so far.",
                HEIGHT,
                make_group(*headings, *tiles),
            ),
            Plot(
                "The error so far",
                "Out-of-bag error as a forest grows to "
                f"{format_count(len(votes), 'tree')}.",
                HEIGHT,
                curve,
            ),
        ],
        legend=draw_class_symbols(styles)
        | {
            "no vote yet": make_element(
                "path", d=f"M0 0{_NO_VOTE_OUTLINE}", style=grey
            ),
            "left out by this tree": make_group(_draw_tile(16, 0.4, 0), style=grey),
            "wrong": make_group(_draw_tile(15, 0, 1), style=grey),
        },
        slider_label="Trees",
        readouts=[
            _format_readout(n, *masks)
            for n, masks in enumerate(
                zip(is_out_of_bag, has_vote, is_wrong, strict=True), 1
            )
        ],
        initial_step=0,
        cursor_positions=[None, xs],
        alt=alt,
    )


def _compute_tree_votes(data: ForestInput, true_codes: IntArray) -> BoolArray:
    """Return trees by rows by classes: where a tree casts an out-of-bag vote."""
    require_oob_rows(data.forest, len(true_codes))
    features = encode_training_features(data)
    trees = list(
        islice(iterate_bagged_trees(data.forest, features, true_codes), MAX_TREES)
    )
    votes = np.zeros((len(trees), len(features), len(data.forest.classes_)), dtype=bool)
    for index, tree in enumerate(trees):
        class_codes = tree.predict_leaves(tree.oob_leaves).astype(int)
        votes[index, tree.oob_rows, class_codes] = True
    return votes


def _format_readout(
    tree_count: int, is_out_of_bag: BoolArray, has_vote: BoolArray, is_wrong: BoolArray
) -> str:
    oob_count, row_count = is_out_of_bag.sum(), len(has_vote)
    text = f"Tree {tree_count} leaves out {oob_count} of the {row_count} cases."
    if not has_vote.any():
        return f"{text} None has a vote yet."
    subject = "All" if has_vote.all() else f"So far {has_vote.sum()}"
    return (
        f"{text} {subject} have a vote, with {is_wrong.sum()} wrong: an out-of-bag "
        f"error of {is_wrong.sum() / has_vote.sum():.1%}."
    )


def _lay_out_tiles(labels: pd.Series) -> tuple[float, FloatArray, list[Element]]:
    """Return the largest tile size that fits, the tile centres, and class headings."""
    class_sizes = labels.value_counts(sort=False)
    max_height = HEIGHT - 4 - _HEADING_HEIGHT * len(class_sizes)
    column_count = 10
    while (
        np.ceil(class_sizes / column_count).sum() * (WIDTH - 8) / column_count
        > max_height
    ):
        column_count += 1
    size = (WIDTH - 8) / column_count
    centres, headings, top = np.zeros((len(labels), 2)), [], 0.0
    for name, count in class_sizes.items():
        text = f"True class: {truncate_text(name, 250)}"
        headings.append(make_text(text, 5, top + 10, "start", font_size=12))
        rows, columns = np.divmod(np.arange(count), column_count)
        offsets = (np.column_stack([columns, rows]) + 0.5) * size
        centres[(labels == name).to_numpy()] = offsets + np.array(
            [4, top + _HEADING_HEIGHT]
        )
        top += _HEADING_HEIGHT + (rows[-1] + 1) * size
    return size, centres.round(1), headings


def _draw_tile(
    size: float, fill_opacity: float | Steps, stroke_opacity: float | Steps
) -> Element:
    side = round(0.88 * size, 1)
    return make_rect(
        *(-side / 2, -side / 2, side, side),
        rx=side / 5,
        fill_opacity=fill_opacity,
        stroke="currentColor",
        stroke_width=min(1.5, size / 9),
        stroke_opacity=stroke_opacity,
    )


def _draw_prediction(
    predictions: IntArray, styles: list[Style], radius: float
) -> Element:
    # _NO_VOTE indexes the last item of each list.
    outlines = [*(style.build_outline(radius) for style in styles), _NO_VOTE_OUTLINE]
    css = [*(style.css for style in styles), "opacity:.5"]
    return make_element(
        "path",
        d=Steps(outlines[code] for code in predictions),
        style=Steps(css[code] for code in predictions),
    )
