import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict

from tests.labs import right, wrong


def corrected_interval(lab):
    def make_variant(ratio=lambda k: 1 / (k - 1), ddof=1, sign=1):
        def compute_interval(first, second, n_splits, t):
            d = sign * (first - second)
            half = t * d.std(ddof=ddof) * (1 / len(d) + ratio(n_splits)) ** 0.5
            return d.mean() + np.array([-half, half])

        return {"corrected_interval": compute_interval}

    def compute_with_series(first, second, n_splits, t):
        d = pd.Series(first) - pd.Series(second)
        half = t * d.sem() * np.sqrt(1 + len(d) / (n_splits - 1))
        return [d.mean() - half, d.mean() + half]

    yield right(**make_variant())
    yield right(corrected_interval=compute_with_series)
    yield wrong("usual interval", **make_variant(ratio=lambda k: 0))
    yield wrong("over all cases", **make_variant(ratio=lambda k: 1 / k))
    yield wrong("fixed at 1/4", **make_variant(ratio=lambda k: 0.25))
    yield wrong("ddof=1", **make_variant(ddof=0))
    yield wrong("`second` minus `first`", **make_variant(sign=-1))


def rebalanced_forests(lab):
    forests = lab.rebalanced
    yield right(rebalanced=dict(reversed(forests.items())))
    yield wrong("plain forest", rebalanced=forests | {"weighted": lab.plain})
    yield wrong(
        "oversampled settings",
        rebalanced=forests | {"undersampled": forests["oversampled"]},
    )
    yield wrong("held-out", rebalanced=forests | {"weighted": lab.make_forest()})


def divide_by_prior(lab):
    def normalise_rows(ratios):
        return (ratios.T / ratios.sum(axis=1)).T

    def divide_in_place(p, prior, power):
        p /= prior**power
        return normalise_rows(p)

    yield right(divide_by_prior=lambda p, s, a: normalise_rows(p * s**-a))
    yield right(
        divide_by_prior=lambda p, s, a: normalise_rows(pd.DataFrame(p @ np.diag(s**-a)))
    )
    yield wrong("sum to 1", divide_by_prior=lambda p, s, a: p / s**a)
    yield wrong("multiplied", divide_by_prior=lambda p, s, a: normalise_rows(p * s**a))
    yield wrong("not raised", divide_by_prior=lambda p, s, a: normalise_rows(p / s))
    yield wrong(
        "prior alone", divide_by_prior=lambda p, s, a: normalise_rows((p / s) ** a)
    )
    yield wrong(
        "keepdims", divide_by_prior=lambda p, s, a: p / s**a / (p / s**a).sum(axis=1)
    )
    yield wrong("in place", divide_by_prior=divide_in_place)


def recall_trade(lab):
    def make_trade(aggregate):
        """Aggregate each power's scores over the folds, instead of pooling them."""
        rows = []
        for power in lab.POWERS:
            is_right = lab.corrected(power).idxmax(axis=1) == lab.y
            folds = [is_right.iloc[test] for _, test in lab.week_folds]
            scores = [
                (fold.groupby(lab.y).mean().mean(), fold.mean()) for fold in folds
            ]
            rows.append(aggregate(np.array(scores)))
        return pd.DataFrame(rows, lab.POWERS, ["mean_recall", "accuracy"])

    yield right(trade=lab.trade[["accuracy", "mean_recall"]])
    yield right(trade=lab.trade.round(3).iloc[::-1])
    yield right(trade=lab.trade.reset_index(names="power"))
    swap = {"accuracy": "mean_recall", "mean_recall": "accuracy"}
    yield wrong("swapped", trade=lab.trade.rename(columns=swap))
    yield wrong("no correction", trade=lab.trade * 0 + lab.trade.iloc[0])
    yield wrong("a row for each", trade=lab.trade.T)
    yield wrong("POWERS", trade=lab.trade.reset_index())
    yield wrong("all the fires", trade=make_trade(lambda scores: scores[0]))
    yield wrong("all the fires", trade=make_trade(lambda s: np.median(s, axis=0)))
    yield wrong("is not `plain` corrected", corrected=lambda a: lab.corrected(-a))


def cost_threshold(lab):
    def make_variant(compare=np.greater_equal, weigh=lambda cost: [1, cost], total=sum):
        def compute_cost(probability, is_positive, threshold, miss_cost):
            is_error = compare(probability, threshold) != is_positive
            return total(is_error * np.take(weigh(miss_cost), is_positive.astype(int)))

        return {"compute_cost": compute_cost}

    yield right(**make_variant())
    yield right(compute_threshold=lambda cost: 1 - cost / (cost + 1))
    yield wrong("lower the threshold", compute_threshold=lambda c: c / (1 + c))
    yield wrong("1 - p", compute_threshold=lambda cost: 1 / cost)
    yield wrong("at or above", **make_variant(compare=np.greater))
    yield wrong("swapped", **make_variant(weigh=lambda cost: [cost, 1]))
    yield wrong("the mean cost", **make_variant(total=np.mean))


def reliability_table(lab):
    yield right(plain_bins=lab.plain_bins.iloc[::-1].reset_index(drop=True))
    yield right(plain_bins=lab.plain_bins.round(2))
    yield wrong("equals `plain_bins`", corrected_bins=lab.plain_bins)
    yield wrong("`corrected_bins`", corrected_bins=lab.reliability(lab.corrected(0.5)))
    yield wrong("mean of `by_people`", plain_bins=lab.plain_bins.round({"observed": 0}))
    flipped = lab.plain.assign(lightning=1 - lab.plain["lightning"])
    yield wrong("`plain_bins`", plain_bins=lab.reliability(flipped))


def choose_power(lab):
    def make_variant(select_index):
        def select_power(probabilities, codes, powers, floor):
            predictions = [
                (probabilities / np.bincount(codes) ** a).argmax(axis=1) for a in powers
            ]
            recall = np.array([lab.mean_recall(codes, a) for a in predictions])
            accuracy = np.mean(predictions == codes, axis=1)
            return powers[select_index(recall, accuracy, floor)]

        return {"choose_power": select_power}

    yield right(**make_variant(lambda r, a, floor: np.argmax(r * (a >= floor))))
    yield right(**make_variant(lambda r, a, floor: np.where(a < floor, 9, -r).argmin()))
    yield wrong("maximised accuracy", **make_variant(lambda r, a, floor: a.argmax()))
    yield wrong("floor is ignored", **make_variant(lambda r, a, floor: r.argmax()))
    yield wrong(
        "equal to", **make_variant(lambda r, a, floor: np.argmax(r * (a > floor)))
    )
    yield wrong(
        "tie",
        **make_variant(lambda r, a, floor: -1 - np.argmax((r * (a >= floor))[::-1])),
    )


def prior_corrected(lab):
    def make_variant(**methods):
        return {"PriorCorrected": type("Variant", (lab.PriorCorrected,), methods)}

    def make_fit_variant(
        copy=clone, count=lambda y: pd.Series(y).value_counts().sort_index()
    ):
        def fit(self, X, y):
            self.model_ = copy(self.model).fit(X, y)
            self.classes_, self.prior_ = self.model_.classes_, count(y)
            return self

        return make_variant(fit=fit)

    def predict_by_name(self, X):
        return pd.DataFrame(self.predict_proba(X), columns=self.classes_).idxmax(axis=1)

    yield right(**make_fit_variant())
    yield right(**make_variant(predict=predict_by_name))
    yield wrong("clone", **make_fit_variant(copy=lambda model: model))
    yield wrong(
        "sorted order", **make_fit_variant(count=lambda y: pd.Series(y).value_counts())
    )
    yield wrong("given arrays", **make_fit_variant(count=lambda y: y.value_counts()))
    yield wrong("skips", **make_variant(predict=lambda self, X: self.model_.predict(X)))
    yield wrong(
        "column numbers",
        **make_variant(predict=lambda self, X: self.predict_proba(X).argmax(axis=1)),
    )


def rare_cause_model(lab):
    def make_variant(predict_inner=None, floor=0.82, fit_rows=slice(None), scale=1):
        def predict_tuned(model, X_train, codes, groups, X_test):
            inner = (predict_inner or predict_by_group)(model, X_train, codes, groups)
            power = lab.choose_power(inner, codes, lab.POWERS, floor)
            model.fit(X_train[fit_rows], codes[fit_rows])
            raw = model.predict_proba(X_test)
            return lab.divide_by_prior(raw, np.bincount(codes), scale * power)

        return {"predict_tuned": predict_tuned}

    def predict_by_group(model, X, codes, groups):
        probabilities = np.zeros((len(X), 2))
        for train, test in GroupKFold(3).split(X, codes, groups):
            fitted = clone(model).fit(X[train], codes[train])
            probabilities[test] = fitted.predict_proba(X[test])
        return probabilities

    def predict_ungrouped(model, X, codes, groups):
        return cross_val_predict(model, X, codes, cv=KFold(3), method="predict_proba")

    def predict_in_sample(model, X, codes, groups):
        return clone(model).fit(X, codes).predict_proba(X)

    yield right(**make_variant())
    yield right(predict_tuned=lambda *args: pd.DataFrame(lab.predict_tuned(*args)))
    yield wrong("both sides", **make_variant(predict_ungrouped))
    yield wrong("fitted to", **make_variant(predict_in_sample))
    yield wrong("floor is ignored", **make_variant(floor=0))
    yield wrong("all the training cases", **make_variant(fit_rows=slice(30)))
    yield wrong("not corrected", **make_variant(scale=0))


def compare_rare_models(lab):
    results, key = lab.results, ("weeks", "logistic")
    yield right(results=dict(reversed(results.items())))
    yield wrong("equals", results=results | {key: results["blocks", "booster"]})
    yield wrong("too accurate", results=results | {key: pd.get_dummies(lab.y) * 1.0})
    yield wrong("first fold", results=results | {key: lab.plain})
    yield wrong("missing", results={key: results[key]})
