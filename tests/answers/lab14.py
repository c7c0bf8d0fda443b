import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeRegressor

from tests.answers.lab07 import make_editor
from tests.labs import right, wrong


def project_question(lab):
    yield right(target="class", predictors=["displ", "hwy"])
    yield wrong("Remove the target", predictors=["displ", "hwy"])
    yield wrong("['weight']", predictors=["weight"])
    yield wrong("a copy", table=lab.table.assign(displ=lab.table["hwy"]))
    yield wrong("at least 50", table=lab.table.head(20))


def project_audit(lab):
    cases = lab.cases
    yield right(cases=lab.table.reset_index())
    yield wrong("repeated rows", cases=lab.table)
    yield wrong("target is missing", cases=cases.assign(hwy=cases["hwy"].iloc[1:]))
    yield wrong("filled", table=cases.assign(displ=cases["displ"].iloc[1:]))
    yield wrong("as text", cases=cases.astype({"displ": str}))
    yield wrong("identifies", cases=cases.assign(fl=[f"car {i}" for i in cases.index]))


def project_split(lab):
    train, test = lab.train, lab.test
    random_folds = list(KFold(shuffle=True, random_state=0).split(train))
    yield right(train=train.reset_index(drop=True), test=test.reset_index(drop=True))
    yield right(group_column=None, folds=random_folds)
    yield wrong("in both", train=lab.cases)
    yield wrong("sides of the split", group_column="year")
    yield wrong("sides of fold 1", folds=random_folds)
    yield wrong("later than", time_column="year")
    yield wrong("not in `cases`", train=train.assign(displ=train["displ"] / 7))
    yield wrong(
        "within `train`", folds=list(KFold().split(lab.cases)), group_column=None
    )


def project_baseline(lab):
    yield wrong("best constant", baseline=DummyRegressor())
    yield wrong("sign", baseline_score=-lab.baseline_score)
    yield wrong("your `folds`", baseline_score=lab.model_score)


def project_model(lab):
    def fit_model(table, **settings):
        model = clone(lab.model).set_params(randomforestregressor__n_estimators=3)
        return model.set_params(**settings).fit(table[lab.predictors], table["hwy"])

    encoded = lab.model[0].transform(lab.X_train)
    yield right(model=fit_model(lab.train))
    yield wrong("not fitted", model=clone(lab.model))
    yield wrong("`train` alone", model=fit_model(lab.cases))
    yield wrong(
        "in a pipeline", model=DecisionTreeRegressor().fit(encoded, lab.y_train)
    )
    yield wrong(
        "drops", model=fit_model(lab.train, columntransformer__remainder="drop")
    )
    strict_encoder = {
        "columntransformer__ordinalencoder__handle_unknown": "error",
        "columntransformer__ordinalencoder__unknown_value": None,
    }
    yield wrong("unseen level", model=fit_model(lab.train, **strict_encoder))


def project_diagnosis(lab):
    score = lab.metric(lab.y_train, lab.model.predict(lab.X_train))
    yield wrong("training set", test_scores=lab.test_scores | {"model": score})
    yield wrong('"baseline"', test_scores={"model": lab.test_scores["model"]})


def project_uncertainty(lab):
    def repeat_rows(groups, rng):
        distinct, codes = np.unique(groups, return_inverse=True)
        counts = rng.multinomial(len(distinct), [1 / len(distinct)] * len(distinct))
        return np.repeat(np.arange(len(groups)), counts[codes])

    edit = make_editor(14, lab, "project_uncertainty")
    yield right(resample_groups=repeat_rows)
    yield right(**edit("np.unique(groups)", "sorted(set(groups))"))
    yield wrong("with replacement", **edit("len(distinct)", "len(distinct), False"))
    yield wrong("it took", **edit("len(distinct)", "len(groups)"))
    yield wrong("it took", **edit("in drawn", "in set(drawn)"))
    yield wrong("equally often", resample_groups=lambda g, r: r.choice(len(g), len(g)))
