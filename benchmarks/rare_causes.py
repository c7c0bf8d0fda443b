"""Compare Lab 9's models on held-out weeks, spatial blocks, months and random folds.

usage: python -m benchmarks.rare_causes [--repeats N]

Every corrected model chooses its power inside each training fold, with the lab's own
code. The output is Markdown.
"""

import argparse
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from types import SimpleNamespace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import VotingClassifier
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import BaseCrossValidator, GroupKFold
from xgboost import XGBClassifier

from tests.labs import solved

type Scheme = tuple[list[BaseCrossValidator], NDArray[np.int64]]
# One table of held-out probabilities for each repeat, by model name.
type Predictions = dict[str, list[pd.DataFrame]]

SECONDARY_REPEAT_COUNT = 3
MODEL_PAIRS = [
    ("blend", "booster"),
    ("blend", "Lab 6 booster"),
    ("blend", "logistic"),
    ("booster", "logistic"),
    ("booster", "booster, uncorrected"),
]


def make_schemes(lab: SimpleNamespace, repeat_count: int) -> dict[str, Scheme]:
    """Make the splitters and groups of each validation scheme."""
    # StratifiedGroupKFold shuffles only ties, so its repeats are almost identical.
    splitters = [
        GroupKFold(5, shuffle=True, random_state=seed) for seed in range(repeat_count)
    ]
    month_splitter, months = lab.schemes["months"]
    single_fires = np.random.default_rng(0).permutation(len(lab.y))
    return {
        "Weeks": (splitters, lab.weeks),
        "Spatial blocks": (splitters[:SECONDARY_REPEAT_COUNT], lab.blocks),
        "Months": ([month_splitter], months),
        "Random folds": (splitters[:SECONDARY_REPEAT_COUNT], single_fires),
    }


def predict_uncorrected(
    model: BaseEstimator,
    X_train: NDArray[np.float64],
    codes: NDArray[np.int64],
    groups: NDArray[np.int64],
    X_test: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Predict without the prior correction. `groups` is unused: nothing is tuned."""
    return np.asarray(clone(model).fit(X_train, codes).predict_proba(X_test))


def predict_scheme(lab: SimpleNamespace, scheme: Scheme) -> Predictions:
    """Cross-validate every model with each splitter of `scheme`."""
    splitters, groups = scheme
    lab6_booster = XGBClassifier(n_estimators=15, tree_method="exact", base_score=0.5)
    models = lab.make_models()
    models["Lab 6 booster"] = VotingClassifier([("xgb", lab6_booster)], voting="soft")
    methods = {name: (lab.predict_tuned, model) for name, model in models.items()}
    methods["booster, uncorrected"] = (predict_uncorrected, models["booster"])
    return {
        name: [lab.predict_by_fold(*method, splitter, groups) for splitter in splitters]
        for name, method in methods.items()
    }


def summarise_weeks(lab: SimpleNamespace, tables: list[pd.DataFrame]) -> dict[str, str]:
    """Pool one model's repeats into accuracy, and recall and precision by cause."""
    causes = pd.concat([lab.y] * len(tables)).to_numpy()
    predicted = pd.concat(tables).idxmax(axis=1).to_numpy()
    precision, recall, _, _ = precision_recall_fscore_support(
        causes, predicted, average=None, zero_division=np.nan
    )
    return {"Accuracy": f"{np.mean(causes == predicted):.2f}"} | {
        f"{cause} ({count})": f"{recall[index]:.2f} / {precision[index]:.2f}"
        for index, (cause, count) in enumerate(lab.counts.items())
    }


def compute_mean_recalls(lab: SimpleNamespace, tables: list[pd.DataFrame]) -> pd.Series:
    """Compute the mean recall of each repeat."""
    return pd.Series([lab.compute_scores(table)["mean_recall"] for table in tables])


def format_mean_recall(recalls: pd.Series) -> str:
    """Format the mean over repeats, with their minimum and maximum."""
    extremes = f" ({recalls.min():.2f} to {recalls.max():.2f})"
    return f"{recalls.mean():.2f}{extremes if len(recalls) > 1 else ''}"


def compare_models(
    lab: SimpleNamespace, first: list[pd.DataFrame], second: list[pd.DataFrame]
) -> dict[str, str]:
    """Summarise the mean recall of `first` minus that of `second`, paired by repeat."""
    differences = compute_mean_recalls(lab, first) - compute_mean_recalls(lab, second)
    pairs = zip(first, second, strict=True)
    low, high = np.mean([lab.bootstrap_difference(*pair) for pair in pairs], axis=0)
    return {
        "Difference": f"{differences.mean():+.2f}",
        "Repeats ahead": f"{(differences > 0).sum()} of {len(differences)}",
        "Bootstrap range": f"{low:+.2f} to {high:+.2f}",
    }


def print_table(caption: str, rows: dict[str, dict[str, str]]) -> None:
    """Print `rows`, which map a row label to its cells, as a Markdown table."""

    def format_row(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    columns = list(next(iter(rows.values())))
    lines = [format_row(["Model", *columns]), "|---|" + "--:|" * len(columns)]
    lines += [format_row([label, *cells.values()]) for label, cells in rows.items()]
    print(caption, "", *lines, "", sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--repeats", type=int, default=10, help="random assignments of weeks to folds"
    )
    repeat_count = parser.parse_args().repeats
    if repeat_count < 1:
        parser.error(f"--repeats must be at least 1, got {repeat_count}.")
    with redirect_stdout(sys.stderr):  # progress lines are not part of the Markdown
        lab = solved(9)
    predictions = {
        name: predict_scheme(lab, scheme)
        for name, scheme in make_schemes(lab, repeat_count).items()
    }
    weeks = predictions["Weeks"]
    print_table(
        "Mean recall by held-out unit: the mean over repeats, with the lowest and "
        "highest. The power of the prior correction is chosen inside each training "
        "fold.",
        {
            model: {
                scheme: format_mean_recall(compute_mean_recalls(lab, tables[model]))
                for scheme, tables in predictions.items()
            }
            for model in weeks
        },
    )
    print_table(
        "On held-out weeks: accuracy, and recall / precision for each cause.",
        {model: summarise_weeks(lab, tables) for model, tables in weeks.items()},
    )
    print_table(
        "Differences in mean recall on held-out weeks. The range is the middle 95% of "
        "bootstrap samples of weeks, averaged over repeats. It omits refitting, so it "
        "is not a confidence interval.",
        {
            f"{first} − {second}": compare_models(lab, weeks[first], weeks[second])
            for first, second in MODEL_PAIRS
        },
    )


if __name__ == "__main__":
    main()
