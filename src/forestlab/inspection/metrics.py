"""The two scores that both go by the name "balanced accuracy"."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix

from forestlab.alignment import align_rows, to_series


def mean_recall(truth: object, predicted: object) -> float:
    """scikit-learn's balanced accuracy: recall, averaged over the true classes.

    Parameters
    ----------
    truth, predicted : vector
        Class labels, matched by index if both have one, and otherwise by position.

    Returns
    -------
    float
    """
    correct_counts, true_counts, _ = _count_classes(truth, predicted)
    return float(np.mean(correct_counts / true_counts))


def macro_balanced_accuracy(truth: object, predicted: object) -> float:
    """yardstick's: (recall + specificity) / 2, averaged over the true classes.

    Parameters
    ----------
    truth, predicted : vector
        Class labels, matched by index if both have one, and otherwise by position.

    Returns
    -------
    float
    """
    correct_counts, true_counts, predicted_counts = _count_classes(truth, predicted)
    if len(true_counts) < 2:
        raise ValueError(
            "Specificity needs at least two classes in truth. For one class, use "
            "mean_recall."
        )
    negative_counts = true_counts.sum() - true_counts
    specificity = 1 - (predicted_counts - correct_counts) / negative_counts
    return float(np.mean((correct_counts / true_counts + specificity) / 2))


def _count_classes(truth: object, predicted: object) -> NDArray[np.int64]:
    """Count the correct, true and predicted rows of each class in `truth`."""
    inputs = {"truth": truth, "predicted": predicted}
    aligned = align_rows({name: to_series(data, name) for name, data in inputs.items()})
    for name, labels in aligned.items():
        if missing_count := labels.isna().sum():
            raise ValueError(
                f"{name} is missing in {missing_count:,} of {len(labels):,} rows. "
                "Drop those rows from both truth and predicted."
            )
    # Lists give scikit-learn the labels' own type, whatever the pandas dtype.
    table = confusion_matrix(*(labels.tolist() for labels in aligned.values()))
    counts = np.array([table.diagonal(), table.sum(axis=1), table.sum(axis=0)])
    return counts[:, counts[1] > 0]
