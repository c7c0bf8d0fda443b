import numpy as np
import pandas as pd
import plotnine as p9
from sklearn.covariance import EmpiricalCovariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from forestlab import simplex_coordinates
from tests.labs import right, wrong


def penguin_confusion(lab):
    table = confusion_matrix(lab.y_train, lab.predicted)
    yield right(confusion=table, class_error=1 - np.diag(table) / table.sum(axis=1))
    yield right(confusion=lab.confusion.iloc[::-1], class_error=lab.class_error[::-1])
    yield right(
        confusion=pd.DataFrame(table), class_error=pd.Series(list(lab.class_error))
    )
    yield right(class_error=dict(lab.class_error.round(3)))
    yield wrong("percentage", oob_error=100 * lab.oob_error)
    yield wrong("in the rows", confusion=lab.confusion.T)
    yield wrong("training data", confusion=pd.crosstab(lab.y_train, lab.y_train))
    yield wrong("number predicted", class_error=1 - np.diag(table) / table.sum(axis=0))
    yield wrong("unweighted", oob_error=lab.class_error.mean())
    yield wrong("accuracy", oob_error=lab.forest.oob_score_)


def count_votes(lab):
    def count_by_loop(proportions):
        choices = [list(row).index(max(row)) for row in proportions]
        return [choices.count(k) / len(choices) for k in range(proportions.shape[1])]

    yield right(count_votes=count_by_loop)
    yield right(count_votes=lambda p: np.eye(p.shape[1])[p.argmax(axis=1)].mean(axis=0))
    mistakes = {
        "averaging": lambda p: p.mean(axis=0),
        "no vote": lambda p: np.bincount(p.argmax(axis=1)) / len(p),
        "both classes": lambda p: (p == p.max(axis=1, keepdims=True)).mean(axis=0),
        "Do not round": lambda p: np.round(count_by_loop(p), 2),
        "counts": lambda p: np.bincount(p.argmax(axis=1), minlength=p.shape[1]),
    }
    for message, function in mistakes.items():
        yield wrong(message, count_votes=function)


def penguin_ternary(lab):
    yield right(ternary=lab.ternary.sort_values("x1"))
    yield right(ternary=lab.ternary.reset_index())
    yield wrong("true species", ternary=lab.ternary.assign(species=lab.predicted))
    in_bag = simplex_coordinates(lab.forest.predict_proba(lab.X_train))
    yield wrong("the OOB votes", ternary=in_bag.assign(species=list(lab.y_train)))
    plain = lab.triangle + p9.geom_point(p9.aes(color="species"), data=lab.ternary)
    yield wrong("`shape`", ternary_plot=plain)
    by_species = p9.aes(color="species", shape="species")
    yield wrong(
        "cannot be drawn", ternary_plot=lab.triangle + p9.geom_point(by_species)
    )
    first_rows = p9.geom_point(by_species, data=lab.ternary.head())
    yield wrong("every row", ternary_plot=lab.triangle + first_rows)
    misaligned = simplex_coordinates(lab.votes.to_numpy()).assign(species=lab.y_train)
    yield wrong("not the row ids", ternary=misaligned)


def gentoo_brushing(lab):
    yield right(confused_row=[250])
    yield right(confused_row=np.int64(250))
    yield wrong("a single penguin", confused_row=[189, 250])
    yield wrong("gets row 189 right", confused_row=[189])
    yield wrong("not a position", confused_row=3)


def gentoo_suspects(lab):
    gentoos = lab.gentoos
    squared = EmpiricalCovariance().fit(gentoos).mahalanobis(gentoos)
    squared = pd.Series(squared, index=gentoos.index)
    yield right(confused_row=250, distances=squared**0.5, outlying_row=189)
    yield right(confused_row=[250], distances=lab.distances.sort_values().round(3))
    yield wrong("gets row 189 right", confused_row=189)
    yield wrong("not a position", confused_row=3)
    yield wrong("squared", distances=squared)
    yield wrong("squared", distances=lab.distances**2)
    standardised = (gentoos - gentoos.mean()) / gentoos.std()
    yield wrong("covariance", distances=(standardised**2).sum(axis=1) ** 0.5)
    yield wrong("`argmax`", outlying_row=lab.distances.argmax())


def penguin_new_cases(lab):
    predicted = pd.Series(lab.test_predicted, index=lab.test.index)
    yield right(
        test_predicted=predicted.sort_values(), test_error=round(lab.test_error, 3)
    )
    yield right(new_probabilities=pd.DataFrame(lab.new_probabilities))
    yield wrong("forest's prediction", test_predicted=lab.test["species"])
    yield wrong("115 penguins", test_predicted=lab.predicted)
    yield wrong("accuracy", test_error=1 - lab.test_error)
    yield wrong("the OOB error", test_error=lab.oob_error)
    by_position = lab.forest.predict_proba(
        lab.new_penguins.set_axis(lab.features, axis=1)
    )
    yield wrong("by name", new_probabilities=by_position)


def penguin_oob_trees(lab):
    def make_finder(keep_tree, locate=lab.X_train.index.get_loc):
        return lambda row: [
            tree for tree, bag in lab.trees_and_bags if keep_tree(locate(row), bag)
        ]

    yield right(find_oob_trees=make_finder(lambda i, bag: (bag != i).all()))
    yield right(find_oob_trees=lambda row: reversed(lab.find_oob_trees(row)))
    mistakes = {
        "They hold positions": make_finder(lambda i, bag: i not in bag, locate=int),
        "in their bag": make_finder(lambda i, bag: i in bag),
        "a list of trees": lambda row: len(lab.find_oob_trees(row)),
    }
    for message, function in mistakes.items():
        yield wrong(message, find_oob_trees=function)


def penguin_tree_votes(lab):
    names = lab.forest.classes_

    def predict_codes(trees, penguin):
        return np.concatenate([tree.predict(penguin) for tree in trees]).astype(int)

    yield right(predict_species=lambda *args: names[predict_codes(*args)])
    yield right(predict_species=lambda *args: [names[c] for c in predict_codes(*args)])
    mistakes = {
        "not codes": predict_codes,
        "for each tree": lambda _, x: names[predict_codes(lab.forest.estimators_, x)],
        "own prediction": lambda t, _: names[predict_codes(t, lab.first_penguin)],
        "in order": lambda *args: np.sort(names[predict_codes(*args)]),
    }
    for message, function in mistakes.items():
        yield wrong(message, predict_species=function)


def gentoo_what_if(lab):
    def make_share(keep_tree, gentoo_code=2, locate=lab.X_train.index.get_loc):
        def gentoo_share(row, **changes):
            penguin = [list((dict(lab.X_train.loc[row]) | changes).values())]
            position = locate(row)
            trees = [t for t, bag in lab.trees_and_bags if keep_tree(position, bag)]
            return sum(t.predict(penguin)[0] == gentoo_code for t in trees) / len(trees)

        return gentoo_share

    yield right(gentoo_share=make_share(lambda i, bag: (bag != i).all()))
    yield right(gentoo_share=lambda row, **new: np.r_[lab.gentoo_share(row, **new)])
    mistakes = {
        "`return` missing": lambda row, **new: None,
        "row id": make_share(lambda i, bag: i not in bag, locate=int),
        "in their bag": make_share(lambda i, bag: i in bag),
        "0, 1 or 2": make_share(lambda i, bag: i not in bag, "Gentoo"),
        "ignoring": lambda row, **_: lab.votes.loc[row, "Gentoo"],
        "OOB trees of `row`": lambda row, **new: lab.gentoo_share(250, **new),
    }
    for message, function in mistakes.items():
        yield wrong(message, gentoo_share=function)


def penguin_margins(lab):
    ranked = pd.DataFrame(np.sort(lab.votes), index=lab.votes.index)
    yield right(margins=lab.margins.sort_values().round(3))
    yield wrong("is not right", margins=lab.margins.round(1))
    yield wrong("both other shares", margins=2 * lab.true_share - 1)
    yield wrong("sign wrong", margins=-lab.margins)
    yield wrong("winner's share", margins=ranked[2] - ranked[1])
    yield wrong("including the true class", margins=lab.true_share - ranked[2])
    yield wrong("a Series", margins=lab.margins.to_numpy())


def penguin_neighbours(lab):
    def rank_proximities(table, row):
        return table.loc[row].sort_values(ascending=False, kind="stable")

    yield right(
        neighbours=lambda p, row, k=10: rank_proximities(p, row).drop(row).head(k)
    )
    yield right(neighbours=lambda p, row, k=10: p.loc[p.index != row, row].nlargest(k))
    mistakes = {
        "its own neighbour": lambda p, row, k=10: p[row].nlargest(k),
        "lowest proximities": lambda p, row, k=10: p[row].nsmallest(k),
        "by its id": lambda p, row, k=10: rank_proximities(p, row).iloc[1 : k + 1],
        "return 10": lambda p, row, k=5: lab.neighbours(p, row, k),
        "a Series": lambda p, row, k=10: list(lab.neighbours(p, row, k).index),
    }
    for message, function in mistakes.items():
        yield wrong(message, neighbours=function)


def penguin_lda(lab):
    def predict_held_out(X, cv):
        lda = LinearDiscriminantAnalysis()
        return cross_val_predict(lda, X, lab.y_train, cv=cv, method="predict_proba")

    table = pd.DataFrame(lab.lda_probabilities, lab.y_train.index, lab.forest.classes_)
    table = table.sort_values("Adelie").round(3)
    yield right(lda_probabilities=table, lda_predicted=table.idxmax(axis=1))
    in_sample = LinearDiscriminantAnalysis().fit(lab.X_train, lab.y_train)
    yield wrong("training data", lda_probabilities=in_sample.predict_proba(lab.X_train))
    yield wrong("five folds", lda_probabilities=predict_held_out(lab.X_train, 5))
    from_bills = predict_held_out(lab.X_train[["bl", "bd"]], LeaveOneOut())
    yield wrong("all four predictors", lda_probabilities=from_bills)
    yield wrong("predict_proba", lda_probabilities=lab.lda_predicted)
    relabelled = lab.y_train.copy()
    relabelled[[129, 296, 306, 330]] = "Gentoo"
    yield wrong("most probable", lda_predicted=relabelled)
    yield wrong("names", lda_predicted=lab.lda_predicted == lab.y_train)
