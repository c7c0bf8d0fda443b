"""Breiman's out-of-bag permutation importance."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import check_array

from forestlab.alignment import align_rows, to_series
from forestlab.inspection.bootstrap import (
    BaggedTree,
    Indices,
    Target,
    iterate_bagged_trees,
    require_oob_rows,
    select_columns,
)
from forestlab.inspection.estimators import get_feature_names
from forestlab.inspection.forests import (
    FeatureMatrix,
    ForestInput,
    encode_training_features,
    get_categorical_mask,
    prepare_forest_input,
)

# A class that is out of bag this much less often than the average row has almost no
# effect on the out-of-bag error.
MIN_RELATIVE_OOB_RATE = 0.1


def oob_importance(
    forest: BaseEstimator,
    X: object,
    y: object,
    random_state: int | np.random.Generator | None = None,
) -> pd.Series:
    """How much a tree's out-of-bag error rises when a feature is shuffled, on average.

    The error is the share misclassified, or for regression the mean squared error.

    Parameters
    ----------
    forest : estimator
        A fitted forest, or a pipeline or search object that ends in one.
    X : table
        The training rows, in their training order.
    y : vector
        The training target. It is matched to `X` by index if both have one.
    random_state : int or Generator, optional
        The seed of the permutations.

    Returns
    -------
    Series
        The importance of each feature that the forest itself receives.
    """
    data = prepare_forest_input(forest, X)
    require_oob_rows(data.forest, len(data.index))
    features = encode_training_features(data)
    target = _encode_target(data, y)
    is_classification = is_classifier(data.forest)
    # A threshold does not say where a category or a missing value goes.
    is_unordered = get_categorical_mask(data.forest) | np.isnan(features).any(axis=0)
    generator = np.random.default_rng(random_state)

    def compute_loss(predicted: Target, truth: Target) -> NDArray[np.float64]:
        loss = predicted != truth if is_classification else (predicted - truth) ** 2
        return np.asarray(loss, dtype=np.float64)

    increases = []
    row_count, column_count = features.shape
    oob_counts = np.zeros(row_count)
    for tree in iterate_bagged_trees(data.forest, features, target):
        if not len(tree.oob_rows):
            continue
        oob_counts[tree.oob_rows] += 1
        # Features are shuffled one at a time, so one permutation serves them all.
        donor_rows = generator.permutation(tree.oob_rows)
        # Sorted by leaf, consecutive rows share a path, which is faster to follow.
        order = np.argsort(tree.oob_leaves)
        original = features.take(tree.oob_rows[order], axis=0)
        permuted = features.take(donor_rows[order], axis=0)
        truth, leaves = target[tree.oob_rows[order]], tree.oob_leaves[order]
        cells = _find_rerouted_cells(tree, original, permuted, is_unordered)
        rows = cells // column_count
        columns = cells - rows * column_count
        modified = original.take(rows, axis=0)
        modified.put(
            np.arange(len(rows)) * column_count + columns, permuted.take(cells)
        )
        new_leaves = tree.estimator.tree_.apply(select_columns(modified, tree.columns))
        loss_before = compute_loss(tree.predict_leaves(leaves), truth)[rows]
        loss_after = compute_loss(tree.predict_leaves(new_leaves), truth[rows])
        increase = np.bincount(columns, loss_after - loss_before, column_count)
        increases.append(increase / len(original))
    if not increases:
        raise ValueError(
            "No row of X was ever out of bag. Fit forest with a larger n_estimators "
            "or a smaller max_samples."
        )
    if is_classification:
        _require_oob_classes(data.forest, target, oob_counts)
    names = get_feature_names(forest, X)
    importance = pd.Series(np.mean(increases, axis=0), index=names, name="importance")
    return importance.rename_axis("feature")


def _find_rerouted_cells(
    tree: BaggedTree,
    original: FeatureMatrix,
    permuted: FeatureMatrix,
    is_unordered: NDArray[np.bool_],
) -> Indices:
    """Find the flat indices where the permuted value can change the row's leaf.

    That needs a split on the row's path whose threshold separates the two values.
    Few cells have one, and only those are predicted again.
    """
    nodes = tree.estimator.tree_
    row_count, column_count = original.shape
    is_split = nodes.children_left >= 0
    node_columns = np.where(is_split, nodes.feature, 0)
    if tree.columns is not None:
        node_columns = tree.columns[node_columns]
    paths = nodes.decision_path(select_columns(original, tree.columns))
    path_nodes = paths.indices.astype(np.intp)
    cells = np.repeat(np.arange(row_count) * column_count, np.diff(paths.indptr))
    cells += node_columns.take(path_nodes)
    thresholds = np.where(is_split, nodes.threshold, np.inf).take(path_nodes)
    is_rerouted = (original.take(cells) <= thresholds) != (
        permuted.take(cells) <= thresholds
    )
    if is_unordered.any():
        is_rerouted |= (is_split & is_unordered[node_columns]).take(path_nodes)
    rerouted_cells = np.sort(cells.compress(is_rerouted))
    # A path can test one column several times. `np.unique` is slower.
    unique_cells: Indices = rerouted_cells[np.diff(rerouted_cells, prepend=-1) > 0]
    return unique_cells


def _encode_target(data: ForestInput, y: object) -> Target:
    rows = pd.DataFrame(index=data.index)
    labels = align_rows({"X": rows, "y": to_series(y, "y")})["y"]
    if not is_classifier(data.forest):
        values = check_array(labels, ensure_2d=False, dtype=np.float64, input_name="y")
        return np.asarray(values)
    # A dict, unlike an Index, finds True among the classes 0.0 and 1.0, which
    # scikit-learn makes of a nullable boolean.
    codes = {label: code for code, label in enumerate(data.forest.classes_.tolist())}
    positions, unique_labels = pd.factorize(labels, use_na_sentinel=False)
    try:
        unique_codes = [codes[label] for label in unique_labels.tolist()]
    except KeyError as error:
        raise ValueError(
            f"y contains {error}, but the classes of forest are {list(codes)}. Pass "
            "the y that was passed to fit."
        ) from None
    target: Indices = np.array(unique_codes, dtype=np.intp).take(positions)
    return target


def _require_oob_classes(
    forest: BaseEstimator, target: Target, oob_counts: NDArray[np.float64]
) -> None:
    class_rates = pd.Series(oob_counts).groupby(target).mean()
    is_omitted = class_rates < MIN_RELATIVE_OOB_RATE * oob_counts.mean()
    if is_omitted.any():
        classes = forest.classes_[class_rates.index[is_omitted]].tolist()
        raise ValueError(
            f"The rows of the classes {classes} are almost never out of bag, so the "
            "importance would ignore them. If forest has class or sample weights, fit "
            "it with class_weight='balanced_subsample' or None instead. Otherwise "
            "increase n_estimators."
        )
