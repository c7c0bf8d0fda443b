import numpy as np
import pandas as pd

from tests.labs import right, wrong


def block_labels(lab):
    def make_variant(
        to_cell=np.floor, combine=lambda column, row: 10_000 * column + row
    ):
        def compute_labels(lon, lat, size):
            return combine(to_cell(lon / size), to_cell(lat / size)).astype(int)

        return {"block_labels": compute_labels}

    def label_by_groups(lon, lat, size):
        return pd.Series(lon).groupby([lon // size, lat // size]).ngroup()

    yield right(**make_variant())
    yield right(block_labels=label_by_groups)
    yield right(block_labels=lambda x, y, s: (x // s * 100_000 + y // s).astype(int))
    yield wrong("round down", **make_variant(to_cell=np.round))
    yield wrong("towards zero", **make_variant(to_cell=np.trunc))
    yield wrong("not unique", **make_variant(combine=np.add))
    yield wrong(
        "same label", **make_variant(combine=lambda column, row: 10 * column + row)
    )
    yield wrong(
        "float64", block_labels=lambda x, y, size: 1e4 * (x // size) + y // size
    )
    yield wrong(
        "Use `size`", block_labels=lambda x, y, size: label_by_groups(x, y, 0.5)
    )


def spatial_folds(lab):
    yield right(blocks=pd.Series(lab.blocks + 7), block_folds=4 - lab.block_folds)
    yield wrong("split between folds", block_folds=lab.random_folds)
    yield wrong("random folds", block_answers=lab.random_answers)
    yield wrong("training data", block_answers=pd.concat([lab.y] * 3, axis=1))
    yield wrong("0.5", blocks=lab.block_labels(lab.fires["lon"], lab.fires["lat"], 1))


def shuffle_together(lab):
    def make_variant(shuffle, copy=np.copy):
        def shuffle_columns(values, columns, rng):
            result = copy(values)
            result[:, columns] = shuffle(values[:, columns], rng)
            return result

        return {"shuffle_together": shuffle_columns}

    def shuffle_rows(family, rng):
        return rng.permutation(family)

    yield right(**make_variant(shuffle_rows))
    yield right(**make_variant(lambda v, rng: v[rng.random(len(v)).argsort()]))
    yield wrong("one order", **make_variant(lambda v, rng: rng.permuted(v, axis=0)))
    yield wrong("each row once", **make_variant(lambda v, rng: rng.choice(v, len(v))))
    yield wrong("from `rng`", **make_variant(lambda v, rng: v[::-1]))
    yield wrong("a copy", **make_variant(shuffle_rows, copy=np.asarray))
    yield wrong(
        "only the columns", shuffle_together=lambda v, _, rng: shuffle_rows(v, rng)
    )


def family_importance(lab):
    def make_variant(shuffle=lab.shuffle_together, count=10, aggregate=np.mean, seed=5):
        def damage(columns):
            rng, values = np.random.default_rng(seed), lab.X_test.to_numpy()
            tables = [shuffle(values, columns, rng) for _ in range(count)]
            losses = np.array([lab.loss_on_test(table) for table in tables])
            return aggregate(losses - lab.loss_on_test(values))

        return damage

    def shuffle_independently(values, columns, rng):
        for column in columns:
            values = lab.shuffle_together(values, [column], rng)
        return values

    def repeat_shuffle(values, columns, rng):
        return lab.shuffle_together(values, columns, np.random.default_rng(0))

    table, damage = lab.importance, make_variant()
    reseeded = table.copy()
    for name in ("rain", "road"):
        columns = lab.families[name]
        reseeded.loc[name] = damage(columns), max(damage([c]) for c in columns)
    yield right(importance=table.sort_values("together").round(2))
    yield right(importance=reseeded, damage=damage)
    yield wrong("one shared order", damage=make_variant(shuffle_independently))
    yield wrong("it uses 1.", damage=make_variant(repeat_shuffle))
    yield wrong("it uses 1.", damage=make_variant(count=1))
    yield wrong("the sum", damage=make_variant(aggregate=np.sum))
    yield wrong("sign is reversed", damage=lambda columns: -damage(columns))
    yield wrong("at once", importance=table.assign(together=table["best_alone"]))
    yield wrong("largest", importance=table.assign(best_alone=table["together"]))


def dependence_curve(lab):
    def make_variant(summarise):
        def compute_curve(predict, values, column, grid):
            chosen = np.arange(values.shape[1]) == column
            return [summarise(predict, np.where(chosen, v, values)) for v in grid]

        return {"dependence_curve": compute_curve}

    def compute_in_place(predict, values, column, grid):
        curve = lab.dependence_curve(predict, values, column, grid)
        values[:, column] = grid[-1]
        return curve

    yield right(**make_variant(lambda f, v: f(v).mean()))
    yield right(**make_variant(lambda f, v: sum(f(row[None])[0] for row in v) / len(v)))
    yield wrong(
        "before predicting", **make_variant(lambda f, v: f([v.mean(axis=0)])[0])
    )
    yield wrong("the sum", **make_variant(lambda f, v: f(v).sum()))
    yield wrong("each case's curve", **make_variant(lambda f, v: f(v)))
    yield wrong("a copy", dependence_curve=compute_in_place)


def shap_reasons(lab):
    yield right(rebuilt=pd.DataFrame(lab.rebuilt), reasons=lab.reasons.sort_values())
    yield wrong("logits, not", rebuilt=lab.contributions.sum(axis=2))
    exponentials = np.exp(lab.contributions[..., :-1].sum(axis=2))
    yield wrong(
        "baseline", rebuilt=exponentials / exponentials.sum(axis=1, keepdims=True)
    )
    yield wrong("signs", reasons=lab.reasons.abs())
    other_fire = lab.contributions[lab.suspect - 1, 1, :-1]
    yield wrong("another fire", reasons=pd.Series(other_fire, lab.X.columns))
    accident = lab.contributions[lab.suspect, 0, :-1]
    yield wrong("accident", reasons=pd.Series(accident, lab.X.columns))


def audit_seasons(lab):
    yield right(by_month=lab.by_month.round(1).iloc[::-1])
    months = lab.fires["time"].dt.month
    yield wrong("amaxt180", by_month=lab.fires["maxt"].groupby(months).mean())
    yield wrong("numbers", by_month=lab.by_month.rename(str))


def audit_rainfall(lab):
    yield right(impossible=pd.Series(lab.impossible))
    yield right(count_impossible=lambda short, long: sum(short - long > 0.01))
    yield wrong("no tolerance", count_impossible=lambda short, long: sum(long < short))
    exact = (lab.totals[14] < lab.totals[7]).sum()
    yield wrong("rounding", impossible=lab.impossible | {14: exact})
    next_window = lab.count_impossible(lab.totals[90], 120 * lab.fires["arf180"])
    yield wrong("unusual window", impossible_at_120=next_window)
    yield wrong("old number of days", impossible_at_120=lab.impossible[90])


def audit_window_start(lab):
    def make_variant(list_offsets):
        def predict_window(fire_days, start, length):
            offsets = list_offsets(start, length)
            return [lab.compute_sunshine(day + offsets).mean() for day in fire_days]

        return {"predict_window": predict_window}

    yield right(**make_variant(lambda start, n: np.arange(-start, n - start)))
    yield right(window_start=np.int64(724))
    yield wrong("after the fire", **make_variant(lambda s, n: s + np.arange(n)))
    yield wrong("Average over", **make_variant(lambda s, n: -s - np.arange(n)))
    yield wrong("longest window", window_start=360)
    yield wrong("all three curves", window_start=180)
