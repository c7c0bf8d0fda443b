import pandas as pd
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, TargetEncoder

from tests.answers.lab07 import make_editor
from tests.labs import right, wrong


def level_means(lab):
    def group_with_pandas(x, y):
        means = pd.Series(y).groupby(x).mean()
        return means.index, means

    edit = make_editor(11, lab, "level_means")
    mean = "np.mean(y[x == level])"
    yield right(level_means=group_with_pandas)
    yield right(**edit(mean, "np.average(y, weights=x == level)"))
    yield wrong("sums", **edit("np.mean", "np.sum"))
    yield wrong("medians", **edit("np.mean", "np.median"))
    yield wrong("overall mean", **edit(mean, "np.mean(y)"))
    yield wrong("not rounded", **edit(mean, f"{mean}.round(2)"))


def best_subset(lab):
    edit = make_editor(11, lab, "best_subset")
    order = "levels[np.argsort(means)]"
    yield right(**edit(order, "[level for _, level in sorted(zip(means, levels))]"))
    yield right(**edit("return subsets[best]", "return set(subsets[best])"))
    yield wrong("Sort the levels", **edit(order, "levels"))
    yield wrong("higher means", **edit("argsort(means)", "argsort(-means)"))
    yield wrong("", **edit("range(1,", "range(2,"))
    yield wrong("", **edit("y, np.isin(x, subset)", "means, np.isin(levels, subset)"))
    yield wrong("a pair", best_subset=lambda x, y: lab.best_subset(x, y)[1])


def compare_encodings(lab):
    edit = make_editor(11, lab, "compare_encodings")
    native = 'make_tree(depth, categorical_features=["city"])'
    yield right(**edit("one_hot_encoder", "OneHotEncoder()"))
    yield right(**edit('["city"]', "[0]"))
    yield wrong("no TargetEncoder", **edit("target_encoder", "one_hot_encoder"))
    yield wrong("date too", **edit("encode_city(target", "make_pipeline(target"))
    yield wrong("which column", **edit(native, "make_tree(depth)"))
    yield wrong("only the city", **edit('["city"]', '["city", "date"]'))
    yield wrong("depth of 3", **edit("make_tree(depth, c", "make_tree(1, c"))


def encoding_leak(lab):
    tree = lab.make_tree(3)
    yield right(safe_model=make_pipeline(TargetEncoder(), tree))
    yield wrong("target encoding itself", safe_model=tree)
    yield wrong("encoding itself", safe_model=make_pipeline(OrdinalEncoder(), tree))
    yield wrong("no column", safe_model=lab.encode_city(TargetEncoder(), tree))


def xgboost_subset(lab):
    def fit_stump(**settings):
        return clone(lab.xgb_stump).set_params(**settings).fit(lab.X_city, lab.prices)

    yield right(xgb_stump=fit_stump(base_score=0))
    yield wrong("fitted", xgb_stump=clone(lab.xgb_stump))
    yield wrong("one tree", xgb_stump=fit_stump(n_estimators=2))
    yield wrong("one split", xgb_stump=fit_stump(max_depth=2))
    yield wrong("shrink", xgb_stump=fit_stump(reg_lambda=1))


def default_direction(lab):
    edit = make_editor(11, lab, "default_direction")
    mask = "(x < threshold) | np.isnan(x)"
    yield right(**edit(mask, "~(x >= threshold)"))
    yield right(**edit(mask, "np.nan_to_num(x, nan=-np.inf) < threshold"))
    yield wrong("np.isnan", **edit("np.isnan(x)", "(x == np.nan)"))
    yield wrong("equal errors", **edit("left_error < right", "left_error <= right"))
    yield wrong("on the threshold", **edit("x < threshold", "x <= threshold"))


def missing_strategies(lab):
    def fit_imputed(**settings):
        pipeline = make_pipeline(SimpleImputer(**settings), lab.make_tree(8))
        return pipeline.fit(lab.X_masked, lab.prices)

    yield right(imputed=fit_imputed(strategy="median"))
    yield wrong("median", imputed=fit_imputed())
    yield wrong("complete rows", dropped=lab.native)
    yield wrong("every row", native=lab.dropped)
    yield wrong("no imputer", native=lab.imputed)
    yield wrong("not fitted", native=lab.make_tree(8))
