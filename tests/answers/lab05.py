from copy import copy

import numpy as np
import pandas as pd
import plotnine as p9
from scipy.linalg import helmert
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from tests.labs import right, wrong


def fire_recall(lab):
    hits = lab.oob_predicted == lab.y_train
    yield right(recall=lab.recall.round(2)[::-1], lazy_accuracy=631 / 765)
    yield right(recall=lab.recall.to_dict())
    yield wrong("has a NaN", recall=lab.recall.where(lab.recall > 0))
    yield wrong("percentage", lazy_accuracy=82.48366)
    yield wrong("precision", recall=hits.groupby(lab.oob_predicted).mean())
    yield wrong("class error", recall=1 - lab.recall)
    yield wrong("needs the labels", recall=lab.recall.to_numpy())
    yield wrong("its own cause", recall=lab.recall.set_axis(lab.recall.index[::-1]))
    yield wrong("two decimals", recall=lab.recall.round(1))
    yield wrong("from 0 to 1", recall=hits.groupby(lab.y_train).sum())
    yield wrong("needs the labels", recall=lab.recall.drop("burning_off"))
    in_sample_hits = lab.forest.predict(lab.X_train) == lab.y_train
    yield wrong("`oob_predicted`", recall=in_sample_hits.groupby(lab.y_train).mean())


def helmert_votes(lab):
    def make_variant(factor=lambda j: j, divisor=lambda j: np.sqrt(j * (j + 1))):
        def to_simplex(v):
            j = np.arange(1, v.shape[1])
            return (v.cumsum(axis=1)[:, :-1] - factor(j) * v[:, 1:]) / divisor(j)

        return to_simplex

    def sum_over_cases(v):
        j = np.arange(1, v.shape[1])
        return (v.sum(axis=0).cumsum()[:-1] - j * v[:, 1:]) / np.sqrt(j * (j + 1))

    yield right(to_simplex=make_variant())
    yield right(to_simplex=lambda v: v @ helmert(v.shape[1]).T)
    project = lab.simplex_coordinates
    yield wrong("yourself", to_simplex=project)
    yield wrong("yourself", to_simplex=lambda v: np.asarray(project(v)))
    yield wrong("expected", to_simplex=lambda v: lab.to_simplex(v.round(2)))
    yield wrong("divisor is missing", to_simplex=make_variant(divisor=lambda j: 1))
    yield wrong("square root", to_simplex=make_variant(divisor=lambda j: j * (j + 1)))
    yield wrong("factor j", to_simplex=make_variant(factor=lambda j: 1))
    yield wrong("axis=1", to_simplex=sum_over_cases)
    yield wrong("sign", to_simplex=lambda v: -lab.to_simplex(v))
    yield wrong("a row for each case", to_simplex=lambda v: lab.to_simplex(v).T)


def never_out_of_bag(lab):
    yield right(never_out=lab.y_train[lab.has_no_votes].value_counts())
    yield wrong("NaN cells", never_out=4 * lab.never_out)
    unvoted = lab.oob_votes(lab.balanced_forest, lab.X_train).isna()
    yield wrong("down each column", never_out=unvoted.sum())
    yield wrong(
        "do have votes", never_out=(~lab.has_no_votes).groupby(lab.y_train).sum()
    )
    yield wrong("shares", never_out=lab.has_no_votes.groupby(lab.y_train).mean())
    yield wrong("needs 200", balanced_forest=lab.forest)
    unweighted = copy(lab.balanced_forest).set_params(class_weight=None)
    yield wrong("class_weight", balanced_forest=unweighted)
    yield wrong("not a fitted", balanced_forest=lab.make_forest(200))


def weighted_forests(lab):
    unweighted = lab.held_out["none"]
    folds = StratifiedKFold(5, shuffle=True, random_state=7)
    model = lab.make_forest(100, random_state=7, class_weight="balanced")
    reseeded = cross_val_predict(model, lab.X_train, lab.y_train, cv=folds)
    yield right(held_out=lab.held_out.assign(balanced=reseeded))
    swapped = ["none", "balanced_subsample", "balanced"]
    yield wrong("swapped", held_out=lab.held_out.set_axis(swapped, axis=1))
    yield right(held_out={name: list(lab.held_out[name]) for name in lab.WEIGHTINGS})
    for name, forest in [("none", lab.forest), ("balanced", lab.balanced_forest)]:
        in_sample = {name: forest.predict(lab.X_train)}
        yield wrong("training data", held_out=lab.held_out.assign(**in_sample))
    yield wrong("passed on", held_out=lab.held_out.assign(balanced=unweighted))
    yield wrong("one predicted cause", held_out=lab.held_out.head(5))
    yield wrong("too low", held_out=lab.held_out[::-1])


def decoy_importance(lab):
    ranks = lab.decoy_ranks
    yield right(decoy_ranks=ranks.sort_values("impurity").astype(float))
    yield wrong("backwards", decoy_ranks=lab.decoy_importance.rank())
    yield wrong("Give ranks", decoy_ranks=lab.decoy_importance)
    yield wrong("swapped", decoy_ranks=ranks.set_axis(ranks.columns[::-1], axis=1))
    yield wrong("oob_importance", decoy_ranks=ranks.assign(permutation=ranks.impurity))
    yield wrong("X_decoy", decoy_forest=lab.forest)


def leader_swarms(lab):
    points = p9.ggplot(lab.leaders) + p9.geom_jitter(p9.aes("value", "cause"))
    panels = points + p9.facet_grid("feature")
    bars = p9.geom_point(p9.aes("value", "cause"), lab.medians, shape="|")
    means = lab.leaders.groupby(["cause", "feature"]).mean().reset_index()
    yield right(swarms=panels + bars, medians=lab.medians[::-1].round(2))
    yield wrong("the mean", medians=means)
    yield right(swarms=lab.swarm_plot + p9.geom_boxplot())
    yield wrong("half of", medians=lab.medians.round(1))
    yield wrong("one row for each", medians=lab.medians.head(4))
    yield wrong("draws the medians", swarms=lab.swarm_plot + p9.geom_point())
    yield wrong("cannot be drawn", swarms=lab.swarms + p9.aes(alpha="no_such_column"))
    yield wrong("reset_index", medians=lab.medians.set_index(["feature", "cause"]))
    yield wrong("a panel", swarms=points + bars)
    yield wrong("two layers", swarms=panels)
    yield wrong("one axis", swarms=p9.ggplot(lab.leaders, p9.aes("feature", "value")))


def recent_rain(lab):
    yield right(compute_recent_rain=lambda a, b: (720 * b - 360 * a) / 360)
    yield right(compute_recent_rain=lambda a, b: list(b + (b - a)))
    yield wrong("directly", compute_recent_rain=lambda a, b: b - a)
    yield wrong("the total for", compute_recent_rain=lambda a, b: 720 * b - 360 * a)
    yield wrong("covers 360", compute_recent_rain=lambda a, b: b - a / 2)
    yield wrong("swapped", compute_recent_rain=lambda a, b: 2 * a - b)
    yield wrong("expected", compute_recent_rain=lambda a, b: (2 * b - a).round(2))


def rainfall_feature(lab):
    X, original = lab.X_train, lab.seed_scores["original"]
    yield right(X_extended=X.assign(gap=X["arf28"] - X["arf360"]))
    yield right(X_extended=X.assign(dry=X["arf28"] < X["arf360"]))
    yield right(X_extended=X.assign(ratio=X["arf60"] / X["arf720"]))
    for cause in ["lightning", "arson"]:
        leaked = X["arf60"] * (lab.y_train == cause)
        yield wrong("never from the cause", X_extended=X.assign(leaked=leaked))
    yield wrong("same value", X_extended=X.assign(ratio=X["arf720"] / X["arf720"]))
    yield wrong("no new split", X_extended=X.assign(logged=np.log(X["arf360"])))
    yield wrong("no rain", X_extended=X.assign(ratio=X["arf360"] / X["arf7"]))
    yield wrong("one column", X_extended=X)
    yield wrong("keeps every column", X_extended=X["arf28"] - X["arf360"])
    yield wrong("are the same", seed_scores=lab.seed_scores.assign(extended=original))
    accuracies = pd.DataFrame({"original": [0.87] * 5, "extended": [0.88] * 5})
    yield wrong("OOB mean recall", seed_scores=accuracies)
