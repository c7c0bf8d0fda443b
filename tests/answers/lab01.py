import math
from fractions import Fraction

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.model_selection import train_test_split

from tests.labs import right, wrong


def gini_peak(lab):
    yield right(p_domain=[0.0, 1.0], p_at_half_peak=0.146)
    yield right(p_at_peak=Fraction(1, 2), gini_at_peak=Fraction(1, 2))
    yield wrong("three decimal", p_at_half_peak=0.15)
    yield wrong("factor 2", gini_at_peak=0.25)
    yield wrong("range of G", p_domain=(0, 0.5))
    yield wrong("straight line", p_at_half_peak=0.25)
    yield wrong("larger root", p_at_half_peak=0.8536)


def gini_and_error(lab):
    yield right(gini=lambda p: 1 - sum(share**2 for share in p))
    yield right(gini=lambda p: np.outer(p, p).sum() - np.dot(p, p))
    yield right(misclassification=lambda p: sum(sorted(p)[:-1]))
    yield right(misclassification=lambda p: (1 - np.array(p)).min())
    yield wrong("factor 2", gini=lambda p: p[0] * (1 - p[0]))
    yield wrong("match", gini=lambda p: np.dot(p, p))
    yield wrong("two classes only", gini=lambda p: 2 * p[0] * (1 - p[0]))
    yield wrong("two classes only", misclassification=lambda p: min(p))
    yield wrong("you are right", misclassification=lambda p: max(p))
    yield wrong("most common", misclassification=lambda p: 1 - p[-1])


def node_entropy(lab):
    yield right(entropy=lambda p: stats.entropy(p, base=2))
    yield right(entropy=lambda p: -sum(q * math.log2(q) for q in p if q))
    yield wrong("natural log", entropy=lambda p: stats.entropy(p))
    yield wrong("minus sign", entropy=lambda p: -lab.entropy(p))
    yield wrong("absent", entropy=lambda p: -np.sum(p * np.log2(p)))
    yield wrong("plain mean", entropy=lambda p: -np.mean(np.log2(p)))


def impurity_curves(lab):
    curves, p = lab.curves, lab.p_grid.to_numpy()
    yield right(curves=curves[["Error", "Gini", "Entropy"]].round(4))
    yield right(curves=curves.round(3))
    yield wrong("do not round", curves=curves.round(2))
    yield wrong("only p", curves=curves.assign(Gini=p * (1 - p)))
    yield wrong("only p", curves=curves.assign(Gini=1 - p**2))
    yield wrong("that is Error", curves=curves.assign(Gini=curves["Error"]))
    yield wrong("symmetric", curves=curves.assign(Error=p))
    yield wrong("index=p_grid", curves=curves.reset_index())


def impurity_ceilings(lab):
    measures = (lab.gini, lab.entropy, lab.misclassification)
    yield right(ceilings=lambda k: [measure([1 / k] * k) for measure in measures])
    yield right(ceilings=lambda k: ((k - 1) / k, math.log(k, 2), (k - 1) / k))
    yield wrong("two classes only", ceilings=lambda k: (0.5, 1, 0.5))
    yield wrong("natural log", ceilings=lambda k: (1 - 1 / k, np.log(k), 1 - 1 / k))
    yield wrong("guess is right", ceilings=lambda k: (1 - 1 / k, np.log2(k), 1 / k))


def split_impurity(lab):
    def make_answer(combine, scale=lambda counts: np.divide(counts, sum(counts))):
        return lambda left, right, measure: combine(
            [measure(scale(left)), measure(scale(right))], [sum(left), sum(right)]
        )

    def compute_weighted_mean(scores, sizes):
        return np.average(scores, weights=sizes)

    yield right(split_impurity=make_answer(compute_weighted_mean))
    yield right(split_impurity=make_answer(lambda s, n: np.dot(s, n) / sum(n)))
    yield wrong("unweighted", split_impurity=make_answer(lambda s, n: np.mean(s)))
    yield wrong(
        "swapped",
        split_impurity=make_answer(lambda s, n: compute_weighted_mean(s, n[::-1])),
    )
    yield wrong("not divided", split_impurity=make_answer(np.dot))
    yield wrong(
        "given counts", split_impurity=make_answer(compute_weighted_mean, np.asarray)
    )
    yield wrong(
        "Gini was used",
        split_impurity=lambda a, b, _: lab.split_impurity(a, b, lab.gini),
    )


def question_gains(lab):
    gains = pd.Series(lab.gains)
    yield right(gains=gains.sort_values().round(3))
    yield wrong("entropy left", gains=lab.entropy(lab.root_proportions) - gains)
    yield wrong("wrong way round", gains=dict(-gains))
    yield wrong("four keys", gains=list(gains))


def tied_splits(lab):
    yield right(left_of_first=(20, 19), left_of_second=np.array([10, 11]))
    yield right(left_of_first=[0, 8], left_of_second=[14, 6])
    yield wrong("does not tie", left_of_second=[12, 0])
    yield wrong("so does Gini", left_of_second=[5, 15])
    yield wrong("so does Gini", left_of_first=[3, 3], left_of_second=[10, 10])
    yield wrong("empty", left_of_first=[20, 20])
    yield wrong("whole numbers", left_of_first=[0.75, 0.25])


def stratified_split(lab):
    def make_answer(column="species", **overrides):
        def split_by_species(table, seed):
            options = {"test_size": 1 / 3, "random_state": seed} | overrides
            return train_test_split(table, stratify=table.get(column), **options)

        return split_by_species

    def sample_groups(table, seed):
        test_rows = table.groupby("species").sample(frac=1 / 3, random_state=seed)
        return table.drop(test_rows.index), test_rows

    def overlap_sets(table, seed):
        return table, sample_groups(table, seed)[1]

    yield right(split_by_species=make_answer(test_size=0.33))
    yield right(split_by_species=sample_groups)
    yield wrong("not stratified", split_by_species=make_answer(column=None))
    yield wrong("not stratified", split_by_species=make_answer(column="island"))
    yield wrong("the default", split_by_species=make_answer(test_size=None))
    yield wrong("swapped", split_by_species=make_answer(test_size=2 / 3))
    yield wrong("same `seed`", split_by_species=make_answer(random_state=None))
    yield wrong("Different seeds", split_by_species=make_answer(random_state=0))
    yield wrong("exactly one", split_by_species=overlap_sets)
    yield wrong("unchanged", split_by_species=lambda t, s: sample_groups(t.round(), s))
