import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forestlab import macro_balanced_accuracy, mean_recall
from tests.labs import R


@pytest.mark.parametrize(
    "result",
    [
        R["bushfire_forest"]["test"],
        R["bushfire_xgboost"]["test"],
        R["always_lightning"],
    ],
)
def test_both_balanced_accuracies_match_r(result):
    counts = np.ravel(result["confusion_rows_true"])
    truth = np.repeat(list("aaaabbbbccccdddd"), counts)
    predicted = np.repeat(list("abcd" * 4), counts)
    assert mean_recall(truth, predicted) == pytest.approx(result["mean_recall"])
    assert macro_balanced_accuracy(truth, predicted) == pytest.approx(
        result["yardstick_bal_accuracy"]
    )


def test_a_class_that_is_only_predicted_is_not_averaged():
    assert mean_recall(list("aabb"), list("acbb")) == 0.75
    assert macro_balanced_accuracy(list("aabb"), list("acbb")) == 0.875
    with pytest.raises(ValueError, match="two classes"):
        macro_balanced_accuracy(list("aa"), list("ab"))


@given(st.permutations(range(6)), st.permutations(range(6)))
def test_row_order_does_not_matter(truth_order, predicted_order):
    truth, predicted = pd.Series(list("aaabbc")), pd.Series(list("aabbcc"))
    for score in (mean_recall, macro_balanced_accuracy):
        expected = score(list(truth), list(predicted))
        actual = score(truth.iloc[truth_order], predicted.iloc[predicted_order])
        assert actual == expected


@pytest.mark.parametrize("dtype", ["boolean", "Int64", "category", "object"])
def test_label_dtype_does_not_matter(dtype):
    truth = pd.Series([True, True, False, False], dtype=dtype)
    assert mean_recall(truth, [1.0, 0.0, 0.0, 0.0]) == 0.75
    assert mean_recall(truth, pl.Series([True, False, False, False])) == 0.75


def test_missing_predictions_must_be_dropped():
    truth, predicted = pd.Series(list("aabb")), pd.Series(["a", None, "a", "b"])
    with pytest.raises(ValueError, match="predicted is missing in 1 of 4 rows"):
        mean_recall(truth, predicted)
    assert mean_recall(truth[predicted.notna()], predicted.dropna()) == 0.75
