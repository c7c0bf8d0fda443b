import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from tests.labs import right, wrong


def mygini(lab):
    yield right(mygini=lambda p: 1 - p**2 - (1 - p) ** 2)
    yield right(mygini=lambda p: 0.5 - 2 * (p - 0.5) ** 2)
    yield wrong("factor 2", mygini=lambda p: p * (1 - p))
    yield wrong("other class", mygini=lambda p: 1 - p**2)
    yield wrong("misclassification", mygini=lambda p: min(p, 1 - p))
    yield wrong("0.6123", mygini=lambda p: round(2 * p * (1 - p), 3))


def mysplit(lab):
    def make_answer(below=np.less, too_small=np.less, weighted=True, counted=None):
        def mysplit(x, spl, cl, minsplit=5):
            x, cl = np.asarray(x), np.asarray(cl)
            sides = [below(x, spl), ~below(x, spl)]
            sizes = np.sum(sides, axis=1)
            if too_small(sizes, minsplit).any():
                return np.nan
            scores = [lab.mygini(np.mean(cl[s] == (counted or cl[-1]))) for s in sides]
            return np.average(scores, weights=sizes if weighted else None)

        return mysplit

    def split_by_crosstab(x, spl, cl, minsplit=5):
        x, cl = np.asarray(x), np.asarray(cl)
        table = pd.crosstab(x < spl, cl)
        sizes = table.sum(axis=1)
        if len(sizes) < 2 or sizes.min() < minsplit:
            return float("nan")
        return 1 - ((table**2).sum(axis=1) / sizes).sum() / len(x)

    yield right(mysplit=make_answer())
    yield right(mysplit=split_by_crosstab)
    yield wrong("unweighted mean", mysplit=make_answer(weighted=False))
    yield wrong("off by one", mysplit=make_answer(too_small=np.less_equal))
    yield wrong("`<=` for `<`", mysplit=make_answer(below=np.less_equal))
    yield wrong("class name", mysplit=make_answer(counted="Adelie"))
    yield wrong("Test both", mysplit=make_answer(too_small=lambda n, m: n[:1] < m))
    yield wrong(
        "fractional",
        mysplit=lambda x, *args, **kwargs: lab.mysplit(np.round(x, 2), *args, **kwargs),
    )
    yield wrong("factor 2", mysplit=lambda *a, **k: lab.mysplit(*a, **k) / 2)


def edge_split(lab):
    yield right(lowest_with_minsplit_1=0, lowest_with_minsplit_5=0.08)
    yield wrong("Weight it", lowest_with_minsplit_5=0.32)
    yield wrong("off by one", lowest_with_minsplit_5=0.083)
    yield wrong("before any split", lowest_with_minsplit_1=0.095)


def best_split(lab):
    def make_answer(distinct=np.unique, key=lambda pair: (round(pair[1], 10), pair[0])):
        def best_split(x, cl, minsplit=5):
            values = distinct(np.asarray(x))
            cuts = values[:-1] + np.diff(values) / 2
            pairs = [(cut, lab.mysplit(x, cut, cl, minsplit)) for cut in cuts]
            return min((p for p in pairs if p[1] >= 0), key=key, default=None)

        return best_split

    def search_with_loop(x, cl, minsplit=5):
        values, best = sorted(set(np.asarray(x))), [None, np.inf]
        for cut in np.convolve(values, [0.5, 0.5])[1:-1]:
            if (score := lab.mysplit(x, cut, cl, minsplit)) < best[1] - 1e-12:
                best = [cut, score]
        return None if best[0] is None else best

    yield right(best_split=make_answer())
    yield right(best_split=search_with_loop)
    yield wrong("unsorted midpoints", best_split=make_answer(distinct=pd.unique))
    yield wrong("Take the lowest", best_split=make_answer(key=lambda p: (p[1], -p[0])))
    yield wrong("within 1e-12", best_split=make_answer(key=lambda p: p[1]))
    yield wrong("highest", best_split=make_answer(key=lambda p: -round(p[1], 10)))
    yield wrong("passed on", best_split=lambda x, c, minsplit: lab.best_split(x, c, 1))
    yield wrong(
        "close here", best_split=make_answer(key=lambda p: (round(p[1], 3), p[0]))
    )


def threshold_curves(lab):
    def make_table(values, minsplit=1):
        cuts = (values[:-1] + values[1:]) / 2
        scores = [lab.mysplit(lab.bl, cut, lab.species, minsplit) for cut in cuts]
        return pd.DataFrame({"threshold": cuts, "impurity": scores})

    yield right(bl_scores=lab.bl_scores.sort_values("impurity"))
    yield wrong("minsplit=1", bl_scores=make_table(np.unique(lab.bl), minsplit=5))
    yield wrong("sorted values", bl_scores=make_table(pd.unique(lab.bl)))
    yield wrong("repeated values", bl_scores=make_table(np.sort(lab.bl)))
    yield wrong("this predictor's", bm_scores=lab.bl_scores)


def two_steps(lab):
    yield right(mass_segment=[60, 3975, 43.35, 3975])
    yield wrong("unsorted midpoints", mass_cut=3912.5)
    yield wrong("whole training set", mass_cut=3187.5)
    yield wrong("just the threshold", bill_cut=(46.05, 0.091))
    yield wrong("right child only", mass_segment=(lab.LEFT, 3975, lab.RIGHT, 3975))
    yield wrong("vertical", root_segment=(43.35, 43.35, lab.BOTTOM, lab.TOP))


def confirm_tree(lab):
    def refit_tree(**settings):
        return clone(lab.tree).set_params(**settings).fit(lab.X_train, lab.y_train)

    yield right(tree=refit_tree(random_state=7), test_accuracy=0.93)
    yield wrong(
        "min_samples_leaf", tree=refit_tree(min_samples_leaf=1, min_samples_split=5)
    )
    yield wrong("both children", tree=refit_tree(max_leaf_nodes=None, max_depth=2))
    yield wrong("percentage", test_accuracy=100 * lab.test_accuracy)
    yield wrong("call `fit`", tree=clone(lab.tree))
    yield wrong("training data", test_accuracy=lab.tree.score(lab.X_train, lab.y_train))


def standardised_tree(lab):
    pipeline = make_pipeline(StandardScaler(), clone(lab.tree))
    pipeline.fit(lab.X_train, lab.y_train)
    by_hand = (lab.X_train - lab.X_train.mean()) / lab.X_train.std()
    leaky = StandardScaler().fit(lab.penguins[["bl", "bm"]]).transform(lab.X_train)
    predict = lab.scaled_tree.predict
    yield right(scaled_tree=pipeline, scaled_predictions=pipeline.predict(lab.X_test))
    yield right(scaled_tree=clone(lab.tree).fit(by_hand, lab.y_train))
    yield wrong("raw predictors", scaled_tree=lab.tree)
    yield wrong("seen the test", scaled_tree=clone(lab.tree).fit(leaky, lab.y_train))
    yield wrong("not standardised", scaled_predictions=predict(lab.X_test.to_numpy()))
    yield wrong("same order", scaled_predictions=lab.scaled_predictions[::-1])
    yield wrong("own scaler", scaled_predictions=predict(scale(lab.X_test)))
