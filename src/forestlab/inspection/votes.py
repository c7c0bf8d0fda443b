"""Out-of-bag votes."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier

from forestlab.inspection.bootstrap import iterate_bagged_trees, require_oob_rows
from forestlab.inspection.forests import encode_training_features, prepare_forest_input


def oob_votes(forest: BaseEstimator, X: object) -> pd.DataFrame:
    """For each training row, the share of its out-of-bag trees voting for each class.

    Each tree casts one vote, as in R's randomForest; `oob_decision_function_`
    averages probabilities instead.

    Parameters
    ----------
    forest : estimator
        A fitted forest classifier, or a pipeline or search object that ends in one.
    X : table
        The training rows, in their training order.

    Returns
    -------
    DataFrame
        A column per class, with the index of `X`. A row that was never out of bag
        is NaN.
    """
    data = prepare_forest_input(forest, X)
    if not is_classifier(data.forest):
        raise TypeError(
            "oob_votes needs a classifier. For regression, fit forest with "
            "oob_score=True and read its oob_prediction_."
        )
    require_oob_rows(data.forest, len(data.index))
    features = encode_training_features(data)
    counts = np.zeros((len(features), len(data.forest.classes_)))
    for tree in iterate_bagged_trees(data.forest, features):
        class_codes = tree.predict_leaves(tree.oob_leaves).astype(np.intp)
        counts[tree.oob_rows, class_codes] += 1
    with np.errstate(invalid="ignore"):
        shares = counts / counts.sum(axis=1, keepdims=True)
    return pd.DataFrame(shares, index=data.index, columns=data.forest.classes_)
