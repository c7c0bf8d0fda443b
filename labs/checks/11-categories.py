"""Checks for categories and missing values."""

from typing import Any

import numpy as np

from forestlab.checks.expect import (
    Case,
    StudentFunction,
    call,
    expect,
    expect_cases,
    format_value,
    require,
    values_equal,
)


def _make_arrays(x: Any, y: list[float]) -> tuple[Any, Any]:
    return np.array(list(x)), np.array(y, dtype=float)


def check_level_means(level_means: StudentFunction) -> str:
    levels = ["a", "b"]
    cases = [
        Case(
            _make_arrays("abaa", [1, 5, 2, 9]),
            (levels, [4, 5]),
            {
                "those are sums, not means.": (levels, [12, 5]),
                "those are medians, not means.": (levels, [2, 5]),
                "every level gets the overall mean.": (levels, [4.25, 4.25]),
            },
        ),
        Case(
            _make_arrays("cacb", [0.125, -0.031, 0.25, 700.004]),
            (["a", "b", "c"], [-0.031, 700.004, 0.1875]),
            hint="The means follow the order of `levels`, and are not rounded.",
        ),
        Case(_make_arrays([30, -7, 30], [1, 2, 4]), ([-7, 30], [2, 2.5])),
    ]
    expect_cases(level_means, cases)
    return "Each level has the mean of its own cases."


def check_best_subset(best_subset: StudentFunction) -> str:
    range_hint = "Try every threshold, from one level on the left to all but one."
    cases: list[tuple[Any, list[float], list[object], float, str]] = [
        ("ab", [1, 5], ["a"], 0, range_hint),
        ("abc", [0, 9, 2], ["a", "c"], 2 / 3, "Sort the levels by their means."),
        ("abc", [9, 0, 7], ["b"], 2 / 3, range_hint),
        (
            "dcbadcb",
            [0.31, -0.12, 0.35, -0.2, 0.33, -0.1, 0.29],
            ["a", "c"],
            0.0076 / 7,
            "Compute each error from all the cases, without rounding.",
        ),
        (
            "abbbbcccc",
            [0, 6, 6, 6, 6, 10, 10, 10, 10],
            ["a", "b"],
            3.2,
            "Compute each error from the cases, so that common levels count more.",
        ),
        ([7, 30, -2, 30, 5], [4, 1, 4, 1, 1], [5, 30], 0, "Levels may be numbers."),
    ]
    for x, y, expected_levels, expected_error, hint in cases:
        what = f"best_subset({format_value(list(x))}, {format_value(y)})"
        result = call(best_subset, *_make_arrays(x, y))
        require(
            isinstance(result, tuple | list) and len(result) == 2,
            "Return a pair: the left levels, and the error.",
        )
        levels, error = result
        other_levels = sorted(set(x) - set(expected_levels))
        mistakes = {"those are the levels with the higher means.": other_levels}
        expect(
            f"The levels of {what}",
            sorted(levels),
            expected_levels,
            mistakes,
            hint=hint,
            reveal=True,
        )
        expect(f"The error of {what}", error, expected_error, hint=hint, reveal=True)
    return "It finds the best subset of each test category."


def _list_steps(model: Any) -> list[Any]:
    """Return the steps of a pipeline, with column transformers replaced by theirs."""
    if hasattr(model, "steps"):
        return [part for _, step in model.steps for part in _list_steps(step)]
    if hasattr(model, "transformers"):
        return [part for _, step, _ in model.transformers for part in _list_steps(step)]
    return [model]


def _has_step(model: Any, class_name: str) -> bool:
    return any(type(step).__name__ == class_name for step in _list_steps(model))


def _require_tree(name: str, model: Any, depth: int) -> Any:
    """Return the tree that `model` ends in."""
    tree = _list_steps(model)[-1]
    require(
        type(tree).__name__ == "DecisionTreeRegressor"
        and (tree.max_depth, tree.min_samples_leaf) == (depth, 5),
        f"{name} should end in a tree from `make_tree`, with a depth of {depth}.",
    )
    return tree


def check_compare_encodings(build_trees: StudentFunction) -> str:
    import pandas as pd

    encoders = {
        "ordinal": "OrdinalEncoder",
        "one-hot": "OneHotEncoder",
        "target": "TargetEncoder",
    }
    X = pd.DataFrame({"city": list("abc") * 20, "date": np.arange(60.0)})
    y = np.tile([0.5, 9.5, 0.5], 20)
    for depth in (3, 1):
        models = call(build_trees, depth)
        require(
            hasattr(models, "keys") and set(models) == {*encoders, "native"},
            "Return a dictionary with the four keys of the starter code.",
        )
        for name, model in models.items():
            _require_tree(f"With depth={depth}, the {name} model", model, depth)
    for name, class_name in encoders.items():
        require(
            _has_step(models[name], class_name),
            f"The {name} model has no {class_name}.",
        )
        require(
            hasattr(models[name], "steps") and hasattr(models[name][0], "transformers"),
            f"The {name} model encodes the date too. Use `encode_city`.",
        )
    native = models["native"]
    require(
        len(_list_steps(native)) == 1,
        "The native model needs no encoder. Give the tree the city itself.",
    )
    require(
        _list_steps(native)[0].categorical_features is not None,
        "Tell the native tree which column is a category.",
    )
    if isinstance(_list_steps(native)[0].categorical_features, str):
        X = X.astype({"city": "category"})
    require(
        values_equal(call(native.fit, X, y).predict(X), y)
        and values_equal(_list_steps(native)[0].is_categorical_, [True, False]),
        "The city, and only the city, should be a category.",
    )
    return "The four trees differ only in how they get the city."


def check_encoding_leak(safe_model: Any) -> str:
    require(
        _has_step(safe_model, "TargetEncoder"),
        "`safe_model` should be a pipeline that does the target encoding itself.",
    )
    _require_tree("`safe_model`", safe_model, 3)
    require(
        not any(
            "city" in columns
            for _, _, columns in getattr(safe_model[0], "transformers", [])
        ),
        "`batches` has no column called city, so `encode_city` cannot be used.",
    )
    return "The encoder is now fitted again in each fold."


def check_xgboost_subset(xgb_stump: Any, X_city: Any, stump_predictions: Any) -> str:
    require(
        hasattr(xgb_stump, "get_booster") and hasattr(xgb_stump, "n_features_in_"),
        "`xgb_stump` should be a fitted XGBRegressor.",
    )
    require(xgb_stump.get_booster().num_boosted_rounds() == 1, "Fit only one tree.")
    predictions = call(xgb_stump.predict, X_city)
    require(len(np.unique(predictions)) == 2, "The tree should have only one split.")
    require(
        values_equal(predictions, stump_predictions, 1e-3),
        "The predictions differ from the stump's. Fit to `prices`, and turn off both "
        "settings that shrink a leaf's value.",
    )
    return "xgboost's tree makes the same predictions as the stump."


def check_default_direction(choose_direction: StudentFunction) -> str:
    nan = np.nan
    cases = [
        Case(
            (*_make_arrays([1, 5, nan], [0, 6, 0]), 3),
            ("left", 0),
            {"the missing cases never go left. Use `np.isnan`.": ("right", 6)},
        ),
        Case(
            (*_make_arrays([1, 5, nan], [0, 6, 6]), 3),
            ("right", 0),
            {
                "the side with the higher error is chosen, or both are left.": (
                    "left",
                    6,
                )
            },
        ),
        Case(
            (*_make_arrays([1, 5, nan], [0, 6, 3]), 3),
            ("right", 1.5),
            {"equal errors should give the right side.": ("left", 1.5)},
        ),
        *(
            Case(
                (*_make_arrays([3, nan, 1], [6, missing_target, 0]), 3),
                (side, 1 / 6),
                hint="A case exactly on the threshold goes right.",
            )
            for missing_target, side in [(1, "left"), (5, "right")]
        ),
        Case(
            (*_make_arrays([-0.2, nan, -0.4, nan], [0.5, 0.13, 0.1, 0.16]), -0.3),
            ("left", 0.00045),
        ),
        Case((*_make_arrays([2, 1, 4], [1, 4, 9]), 3), ("right", 1.5)),
    ]
    expect_cases(choose_direction, cases)
    return "The missing cases go to the side that gives the lower error."


def check_missing_strategies(
    dropped: Any, imputed: Any, native: Any, X_masked: Any, prices: Any
) -> str:
    is_complete = X_masked["listings"].notna().to_numpy()
    for name, model, y, rows in [
        ("`dropped`", dropped, prices[is_complete], "the complete rows"),
        ("`imputed`", imputed, prices, "every row"),
        ("`native`", native, prices, "every row"),
    ]:
        tree = _require_tree(name, model, 8)
        require(hasattr(tree, "tree_"), f"{name} is not fitted. Call `fit`.")
        require(
            tree.n_features_in_ == X_masked.shape[1]
            and tree.tree_.n_node_samples[0] == len(y)
            and values_equal(tree.tree_.value[0].item(), y.mean()),
            f"Fit {name} to {rows} of `X_masked` and `prices`.",
        )
    require(
        _has_step(imputed, "SimpleImputer"),
        "`imputed` should be a pipeline with a SimpleImputer.",
    )
    require(
        values_equal(_list_steps(imputed)[0].statistics_, X_masked.median()),
        "The imputer should use the median of each column of `X_masked`.",
    )
    require(not _has_step(native, "SimpleImputer"), "`native` needs no imputer.")
    return "The three trees differ only in how they treat missing values."
