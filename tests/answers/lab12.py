from copy import copy

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import TimeSeriesSplit

from tests.answers.lab07 import make_editor
from tests.labs import right, wrong


def random_search(lab):
    yield wrong("RandomizedSearchCV", search=lab.make_booster())
    yield wrong("not fitted", search=clone(lab.search))
    yield wrong("`SCORING`", search=copy(lab.search).set_params(scoring=None))
    yield wrong("`random_folds`", search=copy(lab.search).set_params(cv=3))


def successive_halving(lab):
    edit = make_editor(12, lab, "successive_halving")
    count = "int(np.ceil(len(candidates) / factor))"
    yield right(**edit(count, "-(-len(candidates) // factor)"))
    yield right(**edit("np.argsort(errors)", "np.argpartition(errors, keep_count)"))
    yield wrong("number to keep up", **edit("np.ceil", "np.floor"))
    yield wrong("multiply the budget", **edit("budget * factor", "budget + factor"))
    yield wrong("highest errors", **edit("argsort(errors)", "argsort(errors)[::-1]"))
    yield wrong("does not shrink", **edit("[:keep_count]", ""))


def nested_validation(lab):
    edit = make_editor(12, lab, "nested_validation")
    means = "other_folds.mean(axis=1)"
    yield right(**edit(means, "other_folds.sum(axis=1)"))
    yield right(**edit(means, "errors.sum(axis=1) - errors[:, fold]"))
    yield wrong("takes part", **edit(means, "errors.mean(axis=1)"))
    yield wrong("highest error", **edit("argmin", "argmax"))
    yield wrong("the sum", **edit("np.mean(held", "np.sum(held"))
    yield wrong("a mean", **edit("np.mean(held", "np.median(held"))


def paper_forecast(lab):
    yield wrong("in 2012", line_forecast=140)
    yield wrong("no split", stump_forecast=115)
    yield wrong("continues the trend", tree_forecast=170)


def time_folds(lab):
    def split_distinct_times(times, fold_count, block_size):
        codes = np.unique(times, return_inverse=True)[1]
        # TimeSeriesSplit needs at least two folds.
        splitter = TimeSeriesSplit(fold_count + 1, test_size=block_size)
        padded = np.arange(codes.max() + 1 + block_size)
        return [
            [np.flatnonzero(np.isin(codes, part)) for part in fold]
            for fold in splitter.split(padded)
        ][:-1]

    edit = make_editor(12, lab, "time_folds")
    past = "times < block[0]"
    block = "np.isin(times, block)"
    span = "~is_training & (times < distinct[start] + block_size)"
    yield right(split_by_time=split_distinct_times)
    yield right(**edit(past, "np.isin(times, distinct[:start])"))
    yield wrong("in the training rows", **edit(past, "times <= distinct[start]"))
    yield wrong("later times", **edit(past, f"~{block}"))
    yield wrong("to the last time", **edit(block, "~is_training"))
    yield wrong("however far apart", **edit(block, span))


def growth_forecast(lab):
    edit = make_editor(12, lab, "growth_forecast")
    ratio = 'past["price"] / past["last_year"]'
    yield right(**edit(ratio, 'past.eval("price / last_year")'))
    yield right(**edit('future["last_year"]', 'future["last_year"].to_numpy()'))
    yield wrong("Turn them into prices", **edit(' * future["last_year"]', ""))
    yield wrong("unknown", **edit('future["last_year"]', 'future["price"]'))
    yield wrong("inverted", **edit(ratio, f"1 / ({ratio})"))
