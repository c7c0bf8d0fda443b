import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier

from tests.labs import right, wrong


def make_other_platform_predictions(lab):
    """Predictions in which the course's booster misses a burning off fire more."""
    course = lab.predictions["course"]
    found = (course == lab.y_test) & (course == "burning_off")
    return lab.predictions.assign(
        course=course.mask(course.index == found.idxmax(), "lightning")
    )


def boost_one_round(lab):
    def boost_with_tree(y, predicted, left, rate):
        stump = DecisionTreeRegressor().fit(left[:, None], y - predicted)
        return predicted + rate * stump.predict(left[:, None])

    def boost_in_place(y, predicted, left, rate):
        for side in (left, ~left):
            predicted[side] += rate * np.mean(y[side] - predicted[side])
        return list(predicted)

    step = lab.boost_round
    yield right(boost_round=boost_with_tree)
    yield right(boost_round=boost_in_place)
    yield wrong("learning rate", boost_round=lambda y, p, s, r: step(y, p, s, 1))
    yield wrong("backwards", boost_round=lambda y, p, s, r: step(y, p, s, -r))
    yield wrong("step alone", boost_round=lambda y, p, s, r: step(y, p, s, r) - p)
    yield wrong("fitted to y", boost_round=lambda y, p, s, r: step(y + p, p, s, r))
    yield wrong("expected", boost_round=lambda y, p, s, r: step(y, p, s, r).round(2))
    yield wrong("own residual", boost_round=lambda y, p, s, r: p + r * (y - p))


def fit_boosters(lab):
    def fit_booster(**settings):
        return XGBClassifier(**settings).fit(lab.X_train, lab.codes_train)

    course = {"n_estimators": 15, "tree_method": "exact", "base_score": 0.5}
    codes = lab.course_booster.predict(lab.X_test)
    yield right(course_booster=fit_booster(**course, learning_rate=0.3, max_depth=6))
    own_codes = {"lightning": 0, "accident": 1, "arson": 2, "burning_off": 3}
    recoded = XGBClassifier(**course).fit(lab.X_train, lab.y_train.map(own_codes))
    recoded_causes = np.array(list(own_codes))[recoded.predict(lab.X_test)]
    yield right(
        course_booster=recoded,
        predictions=lab.predictions.assign(course=recoded_causes),
    )
    yield wrong("max_depth=1", course_booster=fit_booster(**course, max_depth=1))
    yield wrong("max_depth=1", default_booster=fit_booster(max_depth=1))
    yield wrong("learning_rate=0.1", course_booster=fit_booster(**course, eta=0.1))
    yield wrong("codes", predictions=lab.predictions.assign(course=codes))
    stale = lab.predictions.assign(course=lab.predictions["default"])
    yield wrong("predict again", predictions=stale)
    unaligned = pd.Series(list(lab.predictions["course"]))
    yield wrong("fires' ids", predictions=lab.predictions.assign(course=unaligned))
    yield wrong(
        "needs tree_method='exact'", course_booster=fit_booster(n_estimators=15)
    )
    from_shares = fit_booster(n_estimators=15, tree_method="exact")
    yield wrong("needs base_score=0.5", course_booster=from_shares)
    yield wrong("number of rounds", course_booster=lab.default_booster)
    yield wrong("not a fitted", default_booster=XGBClassifier())
    yield wrong("the columns", predictions=lab.baselines)
    test_fitted = XGBClassifier().fit(lab.X_test, lab.encoder.transform(lab.y_test))
    yield wrong("fitted to the test", default_booster=test_fitted)


def two_balanced_accuracies(lab):
    def score_from_labels(table):
        pairs = np.repeat(np.argwhere(table >= 0), table.ravel(), axis=0).T
        return [lab.mean_recall(*pairs), lab.macro_balanced_accuracy(*pairs)]

    def score_by_deleting(table):
        recalls, halves = [], []
        for k, row in enumerate(table):
            others = np.delete(table, k, axis=0)
            recalls.append(row[k] / row.sum())
            halves += [recalls[-1], np.delete(others, k, axis=1).sum() / others.sum()]
        return np.mean(recalls), np.mean(halves)

    def score_specificity(table):
        recall, macro = scores(table)
        return recall, 2 * macro - recall

    scores = lab.balanced_scores
    yield right(balanced_scores=score_from_labels)
    yield right(balanced_scores=score_by_deleting)
    yield wrong("precision", balanced_scores=lambda t: scores(t.T))
    yield wrong("wrong order", balanced_scores=lambda t: scores(t)[::-1])
    yield wrong("halved", balanced_scores=lambda t: np.multiply(scores(t), [1, 2]))
    yield wrong("specificity alone", balanced_scores=score_specificity)


def boosting_scoreboard(lab):
    board = lab.scoreboard
    yield right(scoreboard=board.round(2).iloc[::-1, ::-1])
    other = make_other_platform_predictions(lab)
    yield right(predictions=other, scoreboard=other.apply(lab.score_predictions).T)
    yield wrong("not right", scoreboard=board.round(1))
    yield wrong("`.T`", scoreboard=board.T)
    yield wrong(
        "scikit-learn's", scoreboard=board.assign(macro_balanced=board.mean_recall)
    )
    swapped = [lab.mean_recall(lab.predictions[m], lab.y_test) for m in board.index]
    yield wrong("truth first", scoreboard=board.assign(mean_recall=swapped))
    misnamed = board.rename({"forest": "default", "default": "forest"})
    yield wrong("right name", scoreboard=misnamed)


def repeated_fold_scores(lab):
    def make_variant(X=lab.X_all, y=lab.codes_all, **options):
        options = {"cv": lab.repeated_folds, "scoring": "balanced_accuracy"} | options
        return lambda model: cross_val_score(model, X, y, **options)

    def score_with_loop(model):
        X, y = lab.X_all.to_numpy(), lab.codes_all
        return [
            lab.mean_recall(
                y[held_out], model.fit(X[rows], y[rows]).predict(X[held_out])
            )
            for rows, held_out in lab.repeated_folds.split(X, y)
        ]

    def score_training_rows(model):
        X, y = lab.X_all.to_numpy(), lab.codes_all
        return [
            lab.mean_recall(y[rows], model.fit(X[rows], y[rows]).predict(X[rows]))
            for rows, _ in lab.repeated_folds.split(X, y)
        ]

    scores = lab.fold_scores
    yield right(score_folds=make_variant(scoring="recall_macro", n_jobs=2))
    yield right(score_folds=score_with_loop, fold_scores=scores.round(2).iloc[:, ::-1])
    yield wrong("accuracy", score_folds=make_variant(scoring=None))
    yield wrong("return mean recall", score_folds=make_variant(scoring="f1_macro"))
    yield wrong("cv=repeated_folds", score_folds=make_variant(cv=3))
    yield wrong("X_all", score_folds=make_variant(lab.X_train, lab.codes_train))
    yield wrong("held-out", score_folds=score_training_rows)
    yield wrong("9 scores", score_folds=lambda model: lab.score_folds(model).mean())
    yield wrong("a row for each fold", fold_scores=scores.T)
    yield wrong("that it names", fold_scores=scores.assign(forest=scores["course"]))
    yield wrong("that it names", fold_scores=scores.assign(default=scores["course"]))


def paired_recall_interval(lab):
    def make_variant(seed=1, ends=(2.5, 97.5), paired=True, combine=np.mean):
        def paired_interval(truth, first, second, n_draws=2000):
            rng, gaps = np.random.default_rng(seed), []
            for label in set(truth):
                rows = np.flatnonzero(truth == label)
                one, other = rng.choice(rows, (2, n_draws, len(rows)))
                recalls = first[one] == label, second[one if paired else other] == label
                gaps.append(recalls[0].mean(axis=1) - recalls[1].mean(axis=1))
            return tuple(np.percentile(combine(gaps, axis=0), ends))

        return paired_interval

    def return_series(*labels):
        return pd.Series(lab.paired_interval(*labels, n_draws=1000), ["low", "high"])

    def compare_accuracy(truth, first, second):
        return [np.mean(first == truth) - np.mean(second == truth)] * 2

    def resample_across_classes(truth, first, second):
        gaps = (first == truth) * 1 - (second == truth)
        samples = np.random.default_rng(0).choice(gaps, (2000, len(gaps)))
        return np.quantile(samples.mean(axis=1), [0.025, 0.975])

    for seed in range(1, 6):
        yield right(paired_interval=make_variant(seed))
    yield right(paired_interval=return_series)
    yield wrong("different samples", paired_interval=make_variant(paired=False))
    yield wrong("summed", paired_interval=make_variant(combine=np.sum))
    yield wrong("0.025 and 0.975", paired_interval=make_variant(ends=(5, 95)))
    yield wrong("expected", paired_interval=make_variant(combine=np.median))
    for seed in range(5):
        yield wrong("0.025 and", paired_interval=make_variant(seed, ends=(5, 97.5)))
        yield wrong("0.025 and", paired_interval=make_variant(seed, ends=(2.5, 95)))
    yield wrong("np.percentile", paired_interval=make_variant(ends=(0.025, 0.975)))
    yield wrong("within each class", paired_interval=resample_across_classes)
    yield wrong("difference in accuracy", paired_interval=compare_accuracy)
    yield wrong("second minus", paired_interval=lambda t, a, b: make_variant()(t, b, a))


def boosting_gaps(lab):
    yield right(course_over_forest=tuple(lab.course_over_forest.round(2)))
    other = make_other_platform_predictions(lab)
    yield right(
        predictions=other,
        course_over_forest=lab.paired_interval(lab.y_test, other.course, other.forest),
        default_over_course=lab.paired_interval(
            lab.y_test, other.default, other.course
        ),
    )
    yield wrong("two decimals", course_over_forest=lab.course_over_forest.round(1))
    yield wrong("two ends", course_over_forest=lab.course_over_forest.mean())
    yield wrong("low end first", course_over_forest=lab.course_over_forest[::-1])
    yield wrong("wrong order", course_over_forest=-lab.course_over_forest[::-1])
    yield wrong("name mentions", default_over_course=lab.course_over_forest)
    columns = lab.predictions["default"], lab.predictions["forest"]
    other_pair = lab.paired_interval(lab.y_test, *columns)
    yield wrong("name mentions", course_over_forest=other_pair)


def stop_early(lab):
    def fit_with_stopping(data, *eval_set, stopping_rounds=20):
        model = XGBClassifier(
            n_estimators=500, eta=0.1, early_stopping_rounds=stopping_rounds
        )
        return model.fit(*data, eval_set=list(eval_set), verbose=False)

    def fit_final(X, codes):
        model = XGBClassifier(n_estimators=lab.best_rounds, learning_rate=0.1)
        return model.fit(X, codes)

    fit, valid = (lab.X_fit, lab.codes_fit), (lab.X_valid, lab.codes_valid)
    test = lab.X_test, lab.encoder.transform(lab.y_test)
    train = lab.X_train, lab.codes_train
    yield right(stopped_booster=fit_with_stopping(fit, fit, valid))
    yield wrong("counts from 0", best_rounds=lab.best_rounds - 1)
    yield wrong("after the lowest", best_rounds=lab.best_rounds + 20)
    yield wrong("test fires out", stopped_booster=fit_with_stopping(fit, test))
    yield wrong(
        "includes the validation", stopped_booster=fit_with_stopping(train, valid)
    )
    yield wrong("early_stopping_rounds", stopped_booster=lab.booster)
    yield wrong("has not seen", final_booster=fit_final(*fit))
    yield wrong("test fires", final_booster=fit_final(lab.X_all, lab.codes_all))
    stopped_after_one = fit_with_stopping(fit, valid, stopping_rounds=1)
    yield wrong("after 20 rounds", stopped_booster=stopped_after_one)
