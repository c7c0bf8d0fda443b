import numpy as np
from sklearn.base import clone
from sklearn.metrics import mean_pinball_loss

from tests.answers.lab07 import make_editor
from tests.labs import right, wrong


def conformal_margin(lab):
    edit = make_editor(13, lab, "conformal_margin")
    yield right(**edit("np.sort(errors)", "sorted(errors)"))
    yield right(**edit("np.sort(errors)", "np.partition(errors, rank - 1)"))
    yield wrong("one too low", **edit("(len(errors) + 1)", "len(errors)"))
    yield wrong("start at 0", **edit("[rank - 1]", "[rank]"))
    yield wrong("not sorted", **edit("np.sort(errors)", "errors"))
    yield wrong("Keep tied errors", **edit("np.sort", "np.unique"))


def fixed_intervals(lab):
    center, half = lab.test_predictions, lab.margin / 2
    yield right(fixed_low=list(lab.fixed_low))
    yield wrong("conformal margin", margin=lab.calibration_errors.mean())
    yield wrong("below", fixed_low=lab.fixed_high, fixed_high=lab.fixed_low)
    yield wrong("at the centre", fixed_low=center)
    yield wrong("one whole", fixed_low=center - half, fixed_high=center + half)


def pinball_loss(lab):
    edit = make_editor(13, lab, "pinball_loss")
    yield right(pinball_loss=lambda y, p, q: mean_pinball_loss(y, p, alpha=q))
    yield right(**edit("residuals > 0", "residuals >= 0"))
    yield wrong("exchanged", **edit("truth - predicted", "predicted - truth"))
    yield wrong("negative", **edit("(q - 1)", "(1 - q)"))
    yield wrong("the sum", **edit("np.mean", "np.sum"))


def conformal_quantiles(lab):
    edit = make_editor(13, lab, "conformal_quantiles")
    yield right(interval_errors=lambda y, a, b: abs(y - (a + b) / 2) - (b - a) / 2)
    yield right(interval_errors=lambda y, a, b: -np.fmin(y - a, b - y))
    yield wrong("farther end", **edit("np.maximum", "np.minimum"))
    yield wrong("negative error", **edit("truth - high)", "truth - high).clip(0)"))
    yield wrong("one maximum", **edit("truth - high)", "truth - high).max()"))


def group_margins(lab):
    edit = make_editor(13, lab, "group_margins")
    selection = "errors[groups == group]"
    yield right(**edit(selection, "errors[np.isin(groups, [group])]"))
    yield right(**edit(selection, "np.extract(groups == group, errors)"))
    yield wrong("one group's errors", **edit(selection, "errors"))
    yield wrong("one group's errors", **edit("== group", "!= group"))
    yield wrong("`coverage`", **edit("], coverage)", "], 0.9)"))


def monotone_booster(lab):
    def fit_booster(directions, table=lab.train):
        model = lab.make_booster(monotonic_cst=directions)
        return {"monotone_booster": model.fit(table[lab.predictors], table["price"])}

    yield right(**fit_booster([lab.directions[name] for name in lab.predictors]))
    yield wrong("not fitted", monotone_booster=clone(lab.monotone_booster))
    yield wrong("`monotonic_cst`", monotone_booster=lab.booster)
    yield wrong("no constraint", **fit_booster({"carat": 1}))
    yield wrong("`color` has the wrong", **fit_booster(lab.directions | {"color": 1}))
    yield wrong("`X_train`", **fit_booster(lab.directions, lab.calibration))
