import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier

from tests.answers.lab07 import make_editor
from tests.labs import right, wrong


def grow_forest(lab):
    def grow_with_weights(X, y, n_trees, m, seed=0):
        rng = np.random.RandomState(seed)
        samples = rng.choice(len(y), (n_trees, len(y)))
        trees = [
            DecisionTreeClassifier(max_features=m, random_state=rng).fit(
                X, y, sample_weight=np.bincount(rows, minlength=len(y))
            )
            for rows in samples
        ]
        return trees, samples

    edit = make_editor(8, lab, "grow_forest")
    draw = "rng.integers(len(y), size=len(y))"
    yield right(grow_forest=grow_with_weights)
    yield right(**edit(draw, "sorted(rng.choice(len(X), len(X)))"))
    yield wrong("with replacement", **edit(draw, "rng.permutation(len(y))"))
    yield wrong("as many draws", **edit(draw, f"np.unique({draw})"))
    yield wrong("every row index", **edit(draw, "rng.integers(1, len(y), len(y))"))
    yield wrong("outside its sample", **edit("X[rows], y[rows]", "X, y"))
    yield wrong("every column", **edit("X[rows], y", "X[rows, :m], y"))
    yield wrong("max_features", **edit("max_features=m, ", ""))
    yield wrong("max_features", **edit("max_features=m", "max_features=1"))
    yield wrong("no limit", **edit("max_features=m,", "max_features=m, max_depth=20,"))
    yield wrong("in full", **edit("max_features=m,", "max_features=m, ccp_alpha=0.1,"))
    yield wrong("its own seed", **edit("random_state=tree_seed", "random_state=0"))
    yield wrong("same seed gave", **edit(", random_state=tree_seed", ""))
    yield wrong("classifier", **edit("TreeClassifier", "TreeRegressor"))


def count_oob_votes(lab):
    def count_by_case(trees, samples, X, classes):
        votes = np.zeros((len(X), len(classes)))
        for tree, rows in zip(trees, samples, strict=True):
            for i in set(range(len(X))) - set(rows):
                votes[i, list(classes).index(tree.predict(X[[i]])[0])] += 1
        return votes

    edit = make_editor(8, lab, "count_oob_votes")
    mask = "np.isin(np.arange(len(X)), rows)"
    yield right(count_oob_votes=count_by_case)
    yield right(**edit(mask, "np.bincount(rows, minlength=len(X)) > 0"))
    yield wrong("only the cases in the bag", **edit("~in_bag", "in_bag"))
    yield wrong("in the bag or not", **edit("~in_bag & ", ""))
    yield wrong("one entry for each case", **edit(mask, "np.isin(X, rows)"))
    yield wrong("not added up", **edit("column] +=", "column] ="))
    yield wrong("Both must hold", **edit("in_bag &", "in_bag |"))


def tree_correlation(lab):
    def estimate_from_covariances(predictions):
        covariance = np.mean([np.cov(case) for case in predictions.T], axis=0)
        pairs = ~np.eye(len(covariance), dtype=bool)
        return covariance[pairs].mean() / covariance.diagonal().mean()

    edit = make_editor(8, lab, "tree_correlation")
    formula = "(n_trees * forest_variance / tree_variance - 1) / (n_trees - 1)"
    yield right(tree_correlation=estimate_from_covariances)
    yield right(**edit(".var(axis=0)", ".var(axis=0, ddof=1)"))
    yield wrong("approaches", **edit(formula, "forest_variance / tree_variance"))
    yield wrong("standard deviations", **edit(".var(", ".std("))
    yield wrong("each case's variance", **edit(".var(axis=0).mean()", ".var()"))
    yield wrong("axis 0", **edit("predictions.var(axis=0)", "predictions.var(axis=1)"))


def boost_squared(lab):
    def boost_with_library(X, y, n_rounds, eta, max_depth):
        booster = GradientBoostingRegressor(
            n_estimators=n_rounds, learning_rate=eta, max_depth=max_depth
        )
        return y.mean(), booster.fit(X, y).estimators_[:, 0]

    edit = make_editor(8, lab, "boost_squared")
    update = "raw += eta * tree.predict(X)"
    yield right(boost_squared=boost_with_library)
    yield right(**edit(update, "raw = staged_scores(start, trees, eta, X)[-1]"))
    yield wrong("from the mean", **edit("start = np.mean(y)", "start = 0"))
    yield wrong("from the mean", **edit("np.mean(y)", "np.mean(y).round(2)"))
    yield wrong("not to the residuals", **edit("y - raw", "y"))
    yield wrong("wrong sign", **edit("y - raw", "raw - y"))
    yield wrong("never updated", **edit("y - raw", "y - start"))
    yield wrong("learning rate", **edit(update, "raw += tree.predict(X)"))
    yield wrong("adds the residuals", **edit(update, "raw += eta * residuals"))
    yield wrong("earlier ones", **edit("raw += eta", "raw = start + eta"))


def boost_log_loss(lab):
    edit = make_editor(8, lab, "boost_log_loss")
    start, residual = "np.log(np.mean(y) / (1 - np.mean(y)))", "y - sigmoid(raw)"
    yield right(**edit(start, "np.log(sum(y == 1) / sum(y == 0))"))
    yield right(**edit(residual, "y - 0.5 - np.tanh(raw / 2) / 2"))
    yield wrong("that is the probability", **edit(start, "np.mean(y)"))
    yield wrong("share of ones", **edit(start, "sigmoid(np.mean(y))"))
    yield wrong("Take their log", **edit(start, start.removeprefix("np.log")))
    yield wrong("Fit its negative", **edit(residual, "sigmoid(raw) - y"))
    yield wrong("into a probability", **edit(residual, "y - raw"))
    yield wrong("never updated", **edit(residual, "y - sigmoid(start)"))
    yield wrong("learning rate", **edit("eta * tree", "tree"))
    yield wrong("earlier ones", **edit("raw += eta", "raw = start + eta"))
    yield wrong("tree's prediction", **edit("tree.predict(X)", "negative_gradients"))


def leaf_weight(lab):
    yield right(leaf_weight=lambda g, h, lam: sum(-g) / (lam + sum(h)))
    yield right(leaf_weight=lambda g, h, lam: -g.mean() / (h.mean() + lam / len(h)))
    yield wrong("minus sign", leaf_weight=lambda g, h, lam: g.sum() / (h.sum() + lam))
    yield wrong("an array", leaf_weight=lambda g, h, lam: -g / (h + lam))
    yield wrong("omitted", leaf_weight=lambda g, h, lam: -g.sum() / h.sum())
    yield wrong("each case", leaf_weight=lambda g, h, lam: -g.sum() / sum(h + lam))
    yield wrong("case by case", leaf_weight=lambda g, h, lam: -sum(g / (h + lam)))
    yield wrong("", leaf_weight=lambda *args: round(lab.leaf_weight(*args), 1))


def xgboost_gain(lab):
    def compute_gain(g, h, goes_left, lam):
        parts = goes_left, ~goes_left, slice(None)
        terms = [g[part].sum() ** 2 / (h[part].sum() + lam) for part in parts]
        return np.dot(terms, [0.5, 0.5, -0.5])

    edit = make_editor(8, lab, "xgboost_gain")
    yield right(split_gain=compute_gain)
    yield right(loss_drop=lambda g, h, lam: -lab.leaf_weight(g, h, lam) * g.sum() / 2)
    yield wrong("half is missing", **edit("0.5 * np.sum(g)", "np.sum(g)"))
    yield wrong("squares before adding", **edit("np.sum(g) ** 2", "np.sum(g**2)"))
    yield wrong("an array", loss_drop=lambda g, h, lam: g**2 / (h + lam) / 2)
    yield wrong("not subtracted", **edit(" - loss_drop(g, h, lam)", ""))
    yield wrong("averaged", **edit("left + right", "(left + right) / 2"))
    yield wrong("both sides use", **edit("~goes_left", "goes_left"))
    yield wrong("its sign", split_gain=lambda *args: max(compute_gain(*args), 0))


def xgboost_first_tree(lab):
    weights = {leaf: value / 0.3 for leaf, value in lab.leaf_values.items()}
    yield right(gradients=list(lab.gradients), hessians=list(lab.hessians))
    yield wrong("the residual", gradients=-lab.gradients)
    yield wrong("squared error", hessians=np.ones(len(lab.is_male)))
    yield wrong("learning rate", leaf_values=weights)
    yield wrong("with the keys", leaf_values=list(weights.values()))
    yield wrong("xgboost's number", root_gain=2 * lab.root_gain)
