import numpy as np
import pandas as pd
import plotnine as p9
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelBinarizer, MinMaxScaler, StandardScaler

from forestlab import oob_votes
from tests.labs import right, wrong


def oob_mask(lab):
    yield right(oob_mask=lambda bag, n: ~np.isin(np.arange(n), bag))
    yield right(oob_mask=lambda bag, n: [i not in bag for i in range(n)])
    yield wrong("in the bag", oob_mask=lambda bag, n: np.isin(np.arange(n), bag))
    yield wrong("positions", oob_mask=lambda bag, n: np.setdiff1d(range(n), bag))
    yield wrong("length n", oob_mask=lambda bag, n: np.bincount(bag) == 0)
    yield wrong("exactly once", oob_mask=lambda bag, n: np.bincount(bag) != 1)
    yield wrong("True and False", oob_mask=lambda bag, n: 1 - np.isin(range(n), bag))


def oob_by_hand(lab):
    yield right(mse_three_trees=2, mse_four_trees=7 / 4)
    yield wrong("never out of bag", mse_three_trees=1.5)
    yield wrong("training data", mse_three_trees=0.167)
    yield wrong("squaring before averaging", mse_four_trees=1.83)
    yield wrong("counts once", mse_four_trees=1.5)
    yield wrong("which trees", mse_four_trees=9)


def oob_mse(lab):
    def compute_by_loop(y, predictions, oob, centre=np.mean):
        errors = [
            (truth - centre(column[left_out])) ** 2
            for truth, column, left_out in zip(y, predictions.T, oob.T, strict=True)
            if left_out.any()
        ]
        return sum(errors) / len(errors)

    def compute_by_mask(y, predictions, oob):
        return ((np.ma.array(predictions, mask=~oob).mean(axis=0) - y) ** 2).mean()

    def compute_averages(predictions, oob):
        return (predictions * oob).sum(axis=0) / oob.sum(axis=0)

    def compute_weighted(y, p, oob):
        return (
            np.nansum((y - compute_averages(p, oob)) ** 2 * oob.sum(axis=0)) / oob.sum()
        )

    yield right(oob_mse=compute_by_loop)
    yield right(oob_mse=compute_by_mask)
    yield right(
        oob_mse=lambda y, p, oob: np.nanmean((y - compute_averages(p, oob)) ** 2)
    )
    mistakes = {
        "squaring before": lambda y, p, oob: ((y - p) ** 2)[oob].mean(),
        "training data": lambda y, p, oob: np.mean((y - p.mean(axis=0)) ** 2),
        "0 by 0": lambda y, p, oob: np.mean((y - compute_averages(p, oob)) ** 2),
        "predicting 0": lambda y, p, oob: np.mean(
            (y - np.nan_to_num(compute_averages(p, oob))) ** 2
        ),
        "all the cases": lambda y, p, oob: (
            np.nansum((y - compute_averages(p, oob)) ** 2) / len(y)
        ),
        "square root": lambda y, p, oob: compute_by_loop(y, p, oob) ** 0.5,
        "weighting": compute_weighted,
        "can be 0": lambda y, p, oob: compute_by_loop(y, p, oob & (p != 0)),
        "do not round": lambda y, p, oob: round(compute_by_loop(y, p, oob), 3),
        "median": lambda y, p, oob: compute_by_loop(y, p, oob, np.median),
    }
    for message, function in mistakes.items():
        yield wrong(message, oob_mse=function)


def oob_match_sklearn(lab):
    yield right(tree_oob=list(lab.tree_oob))
    yield wrong("in the columns", tree_predictions=lab.tree_predictions.T)
    yield wrong("that tree's bag", tree_oob=~lab.tree_oob)
    whole_forest = np.tile(lab.regressor.predict(lab.X_others), (60, 1))
    yield wrong("one tree's", tree_predictions=whole_forest)
    yield wrong("R²", my_mse=lab.regressor.oob_score_)


def iris_forest_errors(lab):
    def refit(X, y, **parameters):
        return clone(lab.forest).set_params(**parameters).fit(X, y)

    yield right(test_error=(lab.forest.predict(lab.X_test) != lab.y_test).mean())
    reseeded = refit(lab.X_train, lab.y_train, random_state=7)
    yield right(
        forest=reseeded,
        oob_error=1 - reseeded.oob_score_,
        test_error=1 - reseeded.score(lab.X_test, lab.y_test),
    )
    yield wrong("accuracy", oob_error=lab.forest.oob_score_)
    yield wrong("the training error", oob_error=0.0)
    yield wrong("the OOB error", test_error=lab.oob_error)
    yield wrong("percentage", test_error=100 * lab.test_error)
    yield wrong("500 trees", forest=lab.small_forest)
    yield wrong("test set included", forest=refit(lab.flowers, lab.species))


def oob_error_by_trees(lab):
    def replace_errors(compute_error, n_trees=1):
        curve = lab.curve.copy()
        for row in curve.index[curve["n_trees"] == n_trees]:
            model = RandomForestClassifier(n_trees, random_state=curve.loc[row, "seed"])
            model.fit(lab.X_train, lab.y_train)
            curve.loc[row, "error"] = compute_error(
                model, oob_votes(model, lab.X_train)
            )
        return curve

    def count_missing_as_setosa(model, votes):
        return (votes.fillna(0).idxmax(axis=1) != lab.y_train).mean()

    def divide_by_all_flowers(model, votes):
        winners = votes.dropna().idxmax(axis=1)
        return (winners != lab.y_train[winners.index]).sum() / len(votes)

    def compute_test_error(model, votes):
        return 1 - model.score(lab.X_test, lab.y_test)

    def compute_lost_share(model, votes):
        return 1 - votes.where(pd.get_dummies(lab.y_train)).max(axis=1).mean()

    coloured = p9.aes("n_trees", "error", color="factor(seed)")
    linear = p9.ggplot(lab.curve) + p9.geom_line(coloured)
    logged = p9.aes("np.log10(n_trees)", "error", group="seed")
    yield right(curve=lab.curve.round(3), curve_plot=linear + p9.scale_x_log10())
    yield right(curve_plot=linear + p9.scale_x_continuous(trans="log2"))
    yield right(curve_plot=linear + p9.coord_trans(x="log10"))
    yield right(curve_plot=p9.ggplot(lab.curve, logged) + p9.geom_line())
    yield wrong("scale_x_log10", curve_plot=linear)
    yield wrong("scale_x_log10", curve_plot=linear + p9.scale_y_log10())
    yield wrong("have OOB votes", curve=replace_errors(count_missing_as_setosa))
    yield wrong("dividing by all", curve=replace_errors(divide_by_all_flowers))
    yield wrong("have OOB votes", curve=replace_errors(compute_test_error))
    yield wrong("not a share", curve=replace_errors(compute_lost_share, n_trees=5))
    yield wrong("have OOB votes", curve=lab.curve.assign(error=0.0))
    yield wrong("accuracy", curve=lab.curve.assign(error=1 - lab.curve["error"]))
    ungrouped = p9.ggplot(lab.curve, p9.aes("n_trees", "error")) + p9.scale_x_log10()
    yield wrong("each seed", curve_plot=ungrouped + p9.geom_line())
    without_data = p9.ggplot() + p9.geom_line(coloured) + p9.scale_x_log10()
    yield wrong("cannot be drawn", curve_plot=without_data)


def iris_scaled_pipeline(lab):
    forest = clone(lab.small_forest).set_params(random_state=3)
    pipeline = make_pipeline(StandardScaler(), forest).fit(lab.X_train, lab.y_train)
    error = np.mean(pipeline.predict(lab.X_test) != lab.y_test)
    yield right(scaled_forest=pipeline, scaled_test_error=error)
    yield wrong("a pipeline", scaled_forest=lab.small_forest)
    yield wrong("Fit the forest", scaled_forest=clone(pipeline))
    yield wrong("test set", scaled_forest=clone(pipeline).fit(lab.X_test, lab.y_test))
    rescaled = make_pipeline(MinMaxScaler(), clone(forest))
    yield wrong("standardise", scaled_forest=rescaled.fit(lab.X_train, lab.y_train))
    yield wrong("the training error", scaled_test_error=0.0)


def iris_pca_scores(lab):
    yield right(pca_scores=pd.DataFrame(lab.pca_scores).round(3))
    yield wrong("a pipeline", pca=PCA(2).fit(lab.X_train))
    yield wrong("fit the pipeline", pca=clone(lab.pca))
    yield wrong("training flowers only", pca=clone(lab.pca).fit(lab.flowers))
    all_components = make_pipeline(StandardScaler(), PCA()).fit(lab.X_train)
    yield wrong("two components", pca=all_components)
    yield wrong("from `transform`", pca_scores=lab.pca.transform(lab.X_test))


def iris_pls_scores(lab):
    X, y = lab.X_train, lab.y_train
    reordered = PLSRegression(2).fit(X, lab.one_hot.iloc[:, ::-1])
    yield right(pls=reordered, pls_scores=pd.DataFrame(reordered.x_scores_))
    yield wrong("0, 1, 2", pls=PLSRegression(2).fit(X, y.factorize()[0]))
    everything = PLSRegression(2).fit(lab.flowers, pd.get_dummies(lab.species))
    yield wrong("test set included", pls=everything)
    yield wrong("two components", pls=PLSRegression(3).fit(X, lab.one_hot))
    yield wrong("standardising", pls=PLSRegression(scale=False).fit(X, lab.one_hot))
    yield wrong("a pair", pls_scores=lab.pls.transform(X, lab.one_hot.to_numpy(float)))
    yield wrong("from `transform`", pls_scores=lab.pca_scores)


def make_transformer(encode, apply=PLSRegression.transform):
    class Transformer(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            self.model_ = PLSRegression(2).fit(X, encode(y))
            return self

        def transform(self, X):
            return apply(self.model_, X)

    return Transformer


def iris_pls_transformer(lab):
    class ReusesFittedModel(lab.PLSComponents):
        def fit(self, X, y):
            self.pls_ = lab.pls
            return self

    yield right(PLSComponents=make_transformer(LabelBinarizer().fit_transform))
    yield right(
        PLSComponents=make_transformer(lambda y: np.asarray(y)[:, None] == np.unique(y))
    )
    mistakes = [
        ("0, 1, 2", make_transformer(lambda y: y.factorize(sort=True)[0])),
        ("could not convert", make_transformer(lambda y: y)),
        ("`transform`", make_transformer(pd.get_dummies, PLSRegression.predict)),
        ("its own `X`", ReusesFittedModel),
        ("its own `X`", make_transformer(lambda y: lab.one_hot)),
    ]
    for message, transformer in mistakes:
        yield wrong(message, PLSComponents=transformer)


def iris_pls_pipeline(lab):
    transformer = make_transformer(LabelBinarizer().fit_transform)
    pipeline = make_pipeline(transformer(), clone(lab.pls_forest[-1]))
    error = 1 - pipeline.fit(lab.X_train, lab.y_train).score(lab.X_test, lab.y_test)
    yield right(pls_forest=pipeline, pls_test_error=error)
    yield wrong("a pipeline", pls_forest=lab.forest)
    yield wrong("test set", pls_forest=clone(pipeline).fit(lab.X_test, lab.y_test))
    yield wrong("accuracy", pls_test_error=1 - lab.pls_test_error)
    yield wrong("the training error", pls_test_error=0.0)


def iris_pls_noise(lab):
    predicted = lab.noise_forest.predict(lab.noise_test)
    yield right(noise_test_error=np.mean(predicted != lab.y_test))
    yield wrong("`noise_train`", noise_forest=lab.pls_forest)
    yield wrong("accuracy", noise_oob_error=1 - lab.noise_oob_error)
    yield wrong("the OOB error", noise_test_error=lab.noise_oob_error)
