"""CPU time of the forest diagnostics and their alternatives, at 1 and 10 x lab size."""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance

import forestlab
from benchmarks.timing import measure_cpu_seconds, measure_peak_megabytes

MIN_IMPORTANCE_SPEEDUP = 5


def replicate_rows(fires, factor):
    """Return X and y with `factor` copies of each fire, made distinct by noise."""
    copies = pd.concat([fires] * factor, ignore_index=True)
    X = copies[forestlab.BUSHFIRE_PREDICTORS].astype(float)
    if factor > 1:
        X += np.random.default_rng(0).normal(size=X.shape) * X.std().to_numpy() / 4
    return X, copies["cause"]


def compute_reference_votes(forest, X):
    counts = np.zeros((len(X), len(forest.classes_)))
    values = X.to_numpy()
    for tree, bag in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        rows = np.setdiff1d(np.arange(len(X)), bag)
        counts[rows, tree.predict(values[rows]).astype(int)] += 1
    return counts


def compute_reference_proximity(forest, X):
    shared = np.zeros((len(X), len(X)), dtype=np.uint16)
    for leaves in forest.apply(X).T.astype(np.uint16, order="C"):
        shared += leaves[:, None] == leaves
    return shared / np.float32(len(forest.estimators_))


def compare_functions(function, baseline, row_count, repeats):
    """Print the time and memory of `function`, and return its speedup."""
    # Alternating exposes both to the same changes in processor speed.
    durations = [
        [measure_cpu_seconds(each, repeats=1) for each in (function, baseline)]
        for _ in range(repeats)
    ]
    duration, baseline_duration = np.median(durations, axis=0)
    speedup = baseline_duration / duration
    print(
        f"{function.func.__name__:15}{row_count:6} rows {duration:6.2f} s "
        f"{measure_peak_megabytes(function):5.0f} MB {speedup:5.1f}x "
        f"as fast as {baseline.func.__name__}"
    )
    return speedup


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trees", type=int, default=100)
    tree_count = parser.parse_args().trees
    fires = forestlab.load_bushfires()
    importance_speedups = []
    for factor in (1, 10):
        X, y = replicate_rows(fires[fires["split"] == "train"], factor)
        X_test, y_test = replicate_rows(fires[fires["split"] == "test"], factor)
        forest = RandomForestClassifier(
            tree_count, max_features=5, min_samples_split=11, random_state=0
        ).fit(X, y)
        speedup = compare_functions(
            partial(forestlab.oob_importance, forest, X, y),
            partial(permutation_importance, forest, X_test, y_test, n_repeats=1),
            len(X),
            repeats=5,
        )
        importance_speedups.append(speedup)
        for function, baseline in [
            (forestlab.oob_votes, compute_reference_votes),
            (forestlab.proximity, compute_reference_proximity),
        ]:
            compare_functions(
                partial(function, forest, X),
                partial(baseline, forest, X),
                len(X),
                repeats=5 if factor == 1 else 1,
            )
    if min(importance_speedups) < MIN_IMPORTANCE_SPEEDUP:
        raise SystemExit(f"oob_importance is below {MIN_IMPORTANCE_SPEEDUP}x.")


if __name__ == "__main__":
    main()
