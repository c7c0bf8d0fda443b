"""Checks of a project's method. They hold for any table, and demand no score."""

from typing import Any

import numpy as np

from forestlab.checks.expect import StudentFunction, call, expect, require, values_equal

MIN_ROW_COUNT = 50


def _require_table(name: str, table: Any, columns: list[Any]) -> None:
    require(hasattr(table, "iloc") and table.ndim == 2, f"`{name}` is not a DataFrame.")
    absent = [column for column in columns if column not in table.columns]
    require(not absent, f"`{name}` does not have the columns {absent}.")


def _list_text_columns(table: Any) -> list[Any]:
    return [
        name
        for name, dtype in table.dtypes.items()
        if dtype.kind in "OU" and dtype.name != "category"
    ]


def check_project_question(table: Any, target: Any, predictors: Any) -> str:
    require(np.isscalar(target), "`target` should be the name of one column.")
    require(
        np.ndim(predictors) == 1 and len(predictors) > 0,
        "`predictors` should be a list of column names.",
    )
    _require_table("table", table, [target, *predictors])
    require(
        len(table) >= MIN_ROW_COUNT,
        f"`table` has {len(table)} rows. The project needs at least {MIN_ROW_COUNT}.",
    )
    require(len(set(predictors)) == len(predictors), "`predictors` repeats a name.")
    require(table[target].nunique() > 1, f"The target `{target}` does not vary.")
    require(target not in list(predictors), "Remove the target from `predictors`.")
    for name in predictors:
        require(
            not table[name].equals(table[target]),
            f"`{name}` is a copy of the target. Remove it from `predictors`.",
        )
    return "The target is not a predictor. Only you can tell if each is known in time."


def check_project_audit(table: Any, cases: Any, target: Any, predictors: Any) -> str:
    columns = [target, *predictors]
    _require_table("cases", cases, columns)
    require(
        len(cases) >= MIN_ROW_COUNT,
        f"`cases` has {len(cases)} rows. The project needs at least {MIN_ROW_COUNT}.",
    )
    require(cases[target].notna().all(), "Remove the rows whose target is missing.")
    require(
        not cases.duplicated().any(),
        f"`cases` has {cases.duplicated().sum()} repeated rows. Remove them. If they "
        "are different cases, add a column that tells them apart.",
    )
    for name in table.columns.intersection(columns):
        require(
            cases[name].count() <= table[name].count(),
            f"Missing values of `{name}` have been filled. Leave that to the pipeline. "
            "If a blank has a known meaning, such as zero, set it in `table`.",
        )
    for name in _list_text_columns(cases[columns]):
        values = cases[name].dropna().astype(str)
        require(len(values), f"`{name}` is empty. Remove it from `predictors`.")
        require(
            values.str.fullmatch(r"\W*\d[\d.,\s]*\W*").mean() < 0.8,
            f"`{name}` holds numbers as text. Convert it with `pd.to_numeric`. If they "
            'are codes, use `astype("category")`.',
        )
        require(
            values.nunique() < len(cases),
            f"`{name}` is different text in every row, so it only identifies the case. "
            "Leave it out, or make numbers from it.",
        )
    return "No row is repeated, and every case has a target."


def _require_separation(
    name: str, fitted: Any, held_out: Any, group_column: Any, time_column: Any
) -> None:
    if group_column is not None:
        shared_count = len(set(fitted[group_column]) & set(held_out[group_column]))
        require(
            not shared_count,
            f"{shared_count} groups of `{group_column}` are on both sides of {name}.",
        )
    if time_column is not None:
        require(
            fitted[time_column].max() < held_out[time_column].min(),
            f"In {name}, every held-out `{time_column}` must be later than every "
            "training one.",
        )


def check_project_split(
    cases: Any, train: Any, test: Any, folds: Any, group_column: Any, time_column: Any
) -> str:
    from pandas.util import hash_pandas_object

    keys = [name for name in (group_column, time_column) if name is not None]
    _require_table("cases", cases, keys)
    require(cases[keys].notna().all(axis=None), f"Some cases have no value in {keys}.")
    require(
        time_column not in _list_text_columns(cases),
        f"`{time_column}` is text. Convert it in `cases`, with `pd.to_datetime`.",
    )
    # Rows are compared by value, so that resetting an index changes nothing.
    hashes = {}
    for name, part in {"cases": cases, "train": train, "test": test}.items():
        _require_table(name, part, list(cases.columns))
        hashes[name] = set(hash_pandas_object(part[cases.columns], index=False))
        require(
            hashes[name] <= hashes["cases"],
            f"`{name}` has rows that are not in `cases`. Make corrections before the "
            "split, and leave the preprocessing to the pipeline.",
        )
    shared_count = len(hashes["train"] & hashes["test"])
    require(not shared_count, f"{shared_count} rows are in both `train` and `test`.")
    require(0 < len(test) <= len(train), "Put about a fifth of the rows in `test`.")
    _require_separation("the split", train, test, group_column, time_column)

    require(
        isinstance(folds, list | tuple) and len(folds) > 1,
        "`folds` should be a list of two or more pairs: `list(splitter.split(...))`.",
    )
    for number, (fitted, held_out) in enumerate(folds, 1):
        require(
            len(fitted) and len(held_out) and max([*fitted, *held_out]) < len(train),
            f"Fold {number} should hold two arrays of row indices within `train`.",
        )
        require(not {*fitted} & {*held_out}, f"Fold {number} has rows on both sides.")
        parts = train.iloc[fitted], train.iloc[held_out]
        _require_separation(f"fold {number}", *parts, group_column, time_column)
    respected = "".join(f" They respect `{name}`." for name in keys)
    return f"No row is on both sides of the split or of a fold.{respected}"


def check_project_baseline(
    metric: Any,
    baseline: Any,
    baseline_score: Any,
    train: Any,
    folds: Any,
    target: Any,
    predictors: Any,
) -> str:
    from sklearn.base import clone

    require(callable(metric), "`metric` should be a function, not its name or result.")
    require(hasattr(baseline, "fit"), "`baseline` should be an estimator.")
    require(
        getattr(metric, "__name__", "") != "mean_absolute_error"
        or getattr(baseline, "strategy", "") != "mean",
        "The mean is not the best constant for absolute error. Change `strategy`.",
    )
    X, y, scores = train[predictors], train[target], []
    for fitted, held_out in folds:
        estimator = clone(baseline).fit(X.iloc[fitted], y.iloc[fitted])
        scores.append(metric(y.iloc[held_out], estimator.predict(X.iloc[held_out])))
    expect(
        "baseline_score",
        baseline_score,
        np.mean(scores),
        {"the sign is reversed.": -np.mean(scores)},
        hint="Cross-validate `baseline` on `train`, with your `folds` and `metric`. "
        "If it is random, set its `random_state`.",
    )
    return "The baseline is scored on your folds, with your metric."


def check_project_model(model: Any, train: Any, target: Any, predictors: Any) -> str:
    from sklearn.base import clone

    require(hasattr(model, "predict"), "`model` should be an estimator or a pipeline.")
    require(hasattr(model, "n_features_in_"), "`model` is not fitted. Call `fit`.")
    require(
        set(getattr(model, "feature_names_in_", [])) == set(predictors),
        "Fit `model` to `train[predictors]`, with all preprocessing in a pipeline.",
    )
    X = train[list(model.feature_names_in_)]
    for _, step in getattr(getattr(model, "best_estimator_", model), "steps", []):
        for name, transformer, columns in getattr(step, "transformers_", []):
            require(
                name != "remainder" or transformer != "drop" or not len(columns),
                'The pipeline drops some predictors. Pass `remainder="passthrough"`.',
            )
    try:
        predicted = model.predict(X)
        expected = clone(model).fit(X, train[target]).predict(X)
    except (ValueError, TypeError) as error:
        require(False, f"Put all preprocessing in a pipeline. `train` gives:\n{error}")
    require(
        values_equal(predicted, expected, 1e-6),
        "Fitting `model` to `train` again gives other predictions. Fit it to `train` "
        "alone, keep all preprocessing in the pipeline, and set every `random_state`.",
    )
    for name in _list_text_columns(X):
        new_case = X.head(1).copy()
        new_case[name] = "an unseen level"
        try:
            model.predict(new_case)
        except ValueError:
            require(False, f"An unseen level of `{name}` fails. Set `handle_unknown`.")
    return "The model takes the columns as they are, and learns only from `train`."


def check_project_diagnosis(
    test_scores: Any,
    metric: Any,
    baseline: Any,
    model: Any,
    train: Any,
    test: Any,
    target: Any,
    predictors: Any,
) -> str:
    from sklearn.base import clone

    columns = list(getattr(model, "feature_names_in_", predictors))
    fitted_baseline = clone(baseline).fit(train[predictors], train[target])
    for name, estimator, names in [
        ("baseline", fitted_baseline, predictors),
        ("model", model, columns),
    ]:
        require(name in test_scores, f'`test_scores` needs the key "{name}".')
        training_score, test_score = (
            metric(part[target], estimator.predict(part[names]))
            for part in (train, test)
        )
        expect(
            f'test_scores["{name}"]',
            test_scores[name],
            test_score,
            {"that is the score on the training set.": training_score},
            hint="Fit to `train`, predict `test`, and pass `metric` the truth first.",
        )
    return "The model and the baseline are scored on the same test cases."


def check_project_uncertainty(resample_groups: StudentFunction) -> str:
    for groups in [np.array(list("cabcac")), np.array([0.2, 7, 0.1, 0.2, -3, 7, 7])]:
        draws = []
        for seed in range(40):
            rows = np.asarray(
                call(resample_groups, groups, np.random.default_rng(seed))
            )
            require(
                rows.ndim == 1
                and rows.dtype.kind in "iu"
                and np.isin(rows, range(len(groups))).all(),
                "Return one array of row indices.",
            )
            row_counts = np.bincount(rows.astype(np.intp), minlength=len(groups))
            counts = [set(row_counts[groups == group]) for group in np.unique(groups)]
            require(
                all(len(count) == 1 for count in counts),
                "The rows of one group must all appear equally often.",
            )
            draws.append([count.pop() for count in counts])
            require(
                sum(draws[-1]) == len(counts),
                f"There are {len(counts)} groups, but it took {sum(draws[-1])}.",
            )
        require(np.max(draws) > 1, "No group is ever repeated. Draw with replacement.")
        require(np.std(draws, axis=0).all(), "Draw from all the groups, using `rng`.")
    return "It draws whole groups, with replacement."
