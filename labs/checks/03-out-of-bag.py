"""Checks for the lab on the out-of-bag error."""

from typing import Any

import numpy as np

from forestlab.checks.expect import (
    Case,
    Mistake,
    call,
    expect,
    expect_cases,
    format_value,
    require,
    values_equal,
)

_SQUARED_FIRST = "squaring before averaging. Average a case's OOB predictions first."
_POOLED = "scoring every OOB prediction separately. Each case counts once."
_IN_BAG = "scoring on training data. Use only the trees that left a case out."
_COUNTED_WITHOUT_OOB = (
    "dividing by all the cases, even those that were never out of bag."
)
_ACCURACY = "that is the accuracy. The error is 1 minus it."
_CODES = "numbering the species 0, 1, 2. Give PLS a one-hot column for each."
_TOLERANCE = 6e-4  # accepts a result that is rounded to three decimal places
_MEASUREMENT_COUNT = 4


def check_oob_mask(oob_mask: Any) -> str:
    yes, no = True, False
    mistakes = {
        "marking the cases that are in the bag.": [yes, no, yes],
        "returning positions. Give True or False for each case.": [1],
        "marking the cases that were not drawn exactly once.": [no, yes, yes],
    }
    short = {"stopping at the last case drawn. The result needs length n.": [no]}
    cases = [
        Case((np.array([2, 0, 2]), 3), [no, yes, no], mistakes),
        Case((np.array([0, 0, 0]), 3), [no, yes, yes], short),
        Case((np.array([2, 1, 0]), 3), [no, no, no]),
        Case((np.array([4, 1, 1, 4, 2]), 5), [yes, no, no, yes, no]),
        Case(
            (np.array([3, 1]), 4), [yes, no, yes, no], hint="The result has length n."
        ),
        Case((np.r_[299:0:-1, 7], 300), [yes] + [no] * 299),
    ]
    expect_cases(oob_mask, cases)
    require(
        np.asarray(call(oob_mask, np.array([0, 0]), 2)).dtype == bool,
        "Return True and False. As an index, 1 and 0 would be read as positions.",
    )
    return "It marks the cases that were never drawn."


def check_oob_by_hand(mse_three_trees: Any, mse_four_trees: Any) -> str:
    hint = "For each case, which trees have a bag without it?"
    mistakes = {
        _COUNTED_WITHOUT_OOB: 1.5,
        _IN_BAG: 1 / 6,
        "adding up the squared errors. Take their mean.": 6,
        "not squaring the errors.": 4 / 3,
    }
    expect("`mse_three_trees`", mse_three_trees, 2, mistakes, hint=hint, tolerance=4e-3)
    mistakes = {
        _SQUARED_FIRST: 11 / 6,
        _POOLED: 1.5,
        _COUNTED_WITHOUT_OOB: 1.3125,
        "that is D's squared error alone. Take the mean over the cases.": 0.25,
    }
    expect(
        "`mse_four_trees`", mse_four_trees, 1.75, mistakes, hint=hint, tolerance=4e-3
    )
    return "Both values are right."


def check_oob_mse(oob_mse: Any) -> str:
    def make_arrays(y: Any, predictions: Any, oob: Any) -> tuple[Any, ...]:
        return np.array(y), np.array(predictions), np.array(oob, dtype=bool)

    cases = [
        Case(
            make_arrays([1.0], [[4.0]], [[1]]),
            9,
            {
                "not squaring the error, or taking a square root at the end.": 3,
                "not squaring the error.": -3,
            },
        ),
        Case(
            make_arrays([1.0], [[4.0], [2.0]], [[1], [0]]),
            9,
            {
                _IN_BAG: 4,
                "using the in-bag trees, or dividing by all the trees.": 1,
            },
        ),
        Case(
            make_arrays([3.0], [[2.0], [3.0]], [[1], [1]]),
            0.25,
            {_SQUARED_FIRST: 0.5, "adding the predictions without averaging.": 4},
        ),
        Case(
            make_arrays([1.0, 6.0], [[4.0, 5.0]], [[1, 0]]),
            9,
            {
                _COUNTED_WITHOUT_OOB: 4.5,
                "dividing 0 by 0 for a case that was never out of bag.": np.nan,
                "predicting 0 for a case that was never out of bag.": 22.5,
            },
        ),
        Case(
            make_arrays([1, 5], [[2, 8], [3, 5]], [[1, 1], [1, 0]]),
            5.625,
            {
                "adding up the squared errors. Take their mean.": 11.25,
                "weighting a case by its number of trees. Each counts once.": 4.5,
                "rounding the averages down, by storing them as integers.": 5,
            },
        ),
        Case(
            make_arrays([2.0, -1.0], [[0.0, -3.0], [9.0, 0.0]], [[1, 1], [0, 1]]),
            2.125,
            hint="A prediction can be 0 or negative. Only `oob` says which ones count.",
        ),
        Case(
            make_arrays([1.0], [[0.0], [1.0], [8.0]], [[1], [1], [1]]),
            4,
            {"taking the median of the predictions, not the mean.": 0},
        ),
        Case(
            make_arrays(
                [0.125, -2.5, 0.7],
                [[0.4375, 1.25, 0.7], [-0.3, 8.0, 0.5]],
                [[1, 1, 0], [1, 0, 1]],
            ),
            4.7018880208,
            hint="Use the mean of the squared errors, and do not round.",
        ),
        Case(
            make_arrays([2500.5], [[-1000.25]] * 300, [[1]] * 300),
            12_255_250.5625,
            hint="The values and the number of trees can be large.",
        ),
    ]
    expect_cases(oob_mse, cases)
    return "It averages first, then squares, and skips cases that were always in bag."


def check_oob_match_sklearn(
    tree_predictions: Any,
    tree_oob: Any,
    my_mse: Any,
    regressor: Any,
    X_others: Any,
    sklearn_mse: Any,
) -> str:
    shape = (len(regressor.estimators_), len(X_others))
    transposed = {"putting the trees in the columns. They go in the rows.": shape[::-1]}
    for name, array in [("tree_predictions", tree_predictions), ("tree_oob", tree_oob)]:
        expect(f"The shape of `{name}`", np.shape(array), shape, transposed)
    predictions, oob = np.asarray(tree_predictions), np.asarray(tree_oob, dtype=bool)
    require(
        values_equal(predictions.mean(axis=0), regressor.predict(X_others))
        and np.ptp(predictions, axis=0).any(),
        "Each row of `tree_predictions` should be one tree's `predict(X_others)`.",
    )
    for index, bag in enumerate(regressor.estimators_samples_):
        require(
            not oob[index, bag].any() and oob[index].sum() + len(set(bag)) == shape[1],
            f"Row {index} of `tree_oob` should be True for exactly the cases that are "
            "missing from that tree's bag.",
        )
    expect(
        "`my_mse`",
        my_mse,
        sklearn_mse,
        {"that is `oob_score_`, which is R².": regressor.oob_score_},
        hint="Pass `width` as y, and make sure that your `oob_mse` passes its check.",
    )
    return "Your result and scikit-learn's agree."


def check_iris_forest_errors(
    forest: Any,
    training_error: Any,
    oob_error: Any,
    test_error: Any,
    X_train: Any,
    y_train: Any,
    X_test: Any,
    y_test: Any,
) -> str:
    _require_forest("`forest`", forest, 500, _MEASUREMENT_COUNT, len(X_train))
    _require_oob_score("`forest`", forest)
    require(
        forest.estimators_[0].max_features_ == 2,
        "`forest` should try 2 predictors at each split. Set `max_features`.",
    )
    accuracies = {
        "training": _require_training_fit("`forest`", forest, X_train, y_train),
        "OOB": forest.oob_score_,
        "test": forest.score(X_test, y_test),
    }
    _expect_error("training_error", training_error, "training", accuracies)
    _expect_error("oob_error", oob_error, "OOB", accuracies)
    _expect_error("test_error", test_error, "test", accuracies)
    return "Now compare the three errors."


def check_oob_error_by_trees(
    curve: Any, curve_plot: Any, X_train: Any, y_train: Any
) -> str:
    require(
        {"n_trees", "seed", "error"} <= set(getattr(curve, "columns", [])),
        "`curve` needs the columns n_trees, seed and error, as in the starter.",
    )
    require(
        curve["n_trees"].min() == 1
        and curve["n_trees"].max() >= 100
        and curve["seed"].nunique() >= 5,
        "`curve` needs five seeds, and from 1 tree to at least 100, as in the starter.",
    )
    require(
        curve["error"].notna().all(),
        "`curve` has missing errors. Is a `return` missing?",
    )
    for row in curve[curve["n_trees"] <= 5].itertuples():
        _check_small_forest_error(row, X_train, y_train)
    largest = curve.loc[curve["n_trees"] == curve["n_trees"].max(), "error"]
    require(
        largest.between(0.015, 0.095).all(),
        f"The errors of your largest forests are {format_value(largest)}. Compare each "
        "flower's most frequent OOB vote with its true species.",
    )
    _check_curve_plot(curve_plot, curve["seed"].nunique())
    return "Where do the lines come together?"


def check_iris_scaled_pipeline(
    scaled_forest: Any,
    scaled_test_error: Any,
    X_train: Any,
    y_train: Any,
    X_test: Any,
    y_test: Any,
) -> str:
    _require_pipeline("scaled_forest", scaled_forest, "`StandardScaler()` and a forest")
    name = "the forest in `scaled_forest`"
    _require_forest(name, scaled_forest[-1], 50, _MEASUREMENT_COUNT, len(X_train))
    _require_standardised("scaled_forest", scaled_forest, X_train)
    accuracies = {
        "training": _require_training_fit(name, scaled_forest, X_train, y_train),
        "test": scaled_forest.score(X_test, y_test),
    }
    _expect_error("scaled_test_error", scaled_test_error, "test", accuracies)
    return "Now compare it with `small_forest`."


def check_iris_pca_scores(pca: Any, pca_scores: Any, X_train: Any) -> str:
    _require_pipeline("pca", pca, "`StandardScaler()` and `PCA`")
    require(
        hasattr(pca[-1], "explained_variance_"),
        "The last step of `pca` should be a `PCA`. Then fit the pipeline.",
    )
    require(pca[-1].n_components_ == 2, "`pca` should have two components.")
    _require_standardised("pca", pca, X_train)
    _require_training_scores("pca_scores", pca_scores, pca, X_train)
    return "Now draw them."


def check_iris_pls_scores(pls: Any, pls_scores: Any, X_train: Any) -> str:
    require(hasattr(pls, "x_scores_"), "`pls` should be a fitted `PLSRegression`.")
    _expect_training_count("`pls`", len(pls.x_scores_), len(X_train))
    expect(
        "The number of target columns of `pls`",
        len(pls.y_loadings_),
        3,
        {_CODES: 1, "dropping a species' column. Keep all three.": 2},
    )
    _require_pls_components(pls, X_train)
    require(
        not isinstance(pls_scores, tuple),
        "`pls_scores` is a pair, as PLS also transforms the target when it gets one. "
        "Call `transform` with the predictors alone.",
    )
    _require_training_scores("pls_scores", pls_scores, pls, X_train)
    return "Now draw them beside PCA."


def check_iris_pls_transformer(
    PLSComponents: Any, X_train: Any, y_train: Any, X_test: Any, y_test: Any
) -> str:
    step = call(PLSComponents().fit, X_train, y_train)
    require(isinstance(step, PLSComponents), "`fit` should end with `return self`.")
    _require_pls_components(step, X_train)
    _require_refitting(step, X_test, y_test)
    return "It learns two PLS components from the `X` and `y` that it is given."


def check_iris_pls_pipeline(
    pls_forest: Any,
    pls_test_error: Any,
    X_train: Any,
    y_train: Any,
    X_test: Any,
    y_test: Any,
) -> str:
    _require_pipeline("pls_forest", pls_forest, "`PLSComponents()` and a forest")
    name = "the forest in `pls_forest`"
    _require_forest(name, pls_forest[-1], 200, 2, len(X_train))
    _require_oob_score(name, pls_forest[-1])
    _require_pls_components(pls_forest[:-1], X_train)
    _require_refitting(pls_forest[:-1], X_test, y_test)
    accuracies = {
        "training": _require_training_fit(name, pls_forest, X_train, y_train),
        "OOB": pls_forest[-1].oob_score_,
        "test": pls_forest.score(X_test, y_test),
    }
    _expect_error("pls_test_error", pls_test_error, "test", accuracies)
    return "Now compare it with the forest on the original measurements."


def check_iris_pls_noise(
    noise_forest: Any,
    noise_oob_error: Any,
    noise_test_error: Any,
    noise_train: Any,
    noise_test: Any,
    y_train: Any,
    y_test: Any,
) -> str:
    _require_pipeline("noise_forest", noise_forest, "`PLSComponents()` and a forest")
    name = "the forest in `noise_forest`"
    _require_forest(name, noise_forest[-1], 200, 2, len(noise_train))
    _require_oob_score(name, noise_forest[-1])
    try:
        training = _require_training_fit(name, noise_forest, noise_train, y_train)
    except ValueError:
        raise Mistake("Fit `noise_forest` to `noise_train` and `y_train`.") from None
    accuracies = {
        "training": training,
        "OOB": noise_forest[-1].oob_score_,
        "test": noise_forest.score(noise_test, y_test),
    }
    _expect_error("noise_oob_error", noise_oob_error, "OOB", accuracies)
    _expect_error("noise_test_error", noise_test_error, "test", accuracies)
    return "Now compare the two errors with your prediction."


def _check_small_forest_error(row: Any, X_train: Any, y_train: Any) -> None:
    """Test one row of `curve` against a forest with its `n_trees` and `seed`."""
    from sklearn.ensemble import RandomForestClassifier

    model = RandomForestClassifier(row.n_trees, random_state=row.seed)
    bags = model.fit(X_train, y_train).estimators_samples_
    has_oob = np.ones(len(X_train), dtype=bool)
    has_oob[list(set.intersection(*map(set, bags)))] = False
    what = f"`oob_error_after({row.n_trees}, {row.seed})`"
    hint = (
        "Fit a forest with `n_trees` trees and `random_state=seed` to the training "
        "flowers. Count only the flowers that have OOB votes."
    )
    if row.n_trees == 1:
        # One tree's OOB error is its ordinary error on the cases outside its bag.
        accuracy = model.score(X_train[has_oob], y_train[has_oob])
        mistakes = {
            _ACCURACY: accuracy,
            "dividing by all the flowers, even those with no OOB votes.": (
                (1 - accuracy) * has_oob.mean()
            ),
        }
        expect(what, row.error, 1 - accuracy, mistakes, hint=hint, tolerance=_TOLERANCE)
    error_count = row.error * has_oob.sum()
    require(
        abs(error_count - round(error_count)) <= _TOLERANCE * has_oob.sum(),
        f"{what} is not a share of the flowers that have OOB votes.\n{hint}",
    )


def _check_curve_plot(plot: Any, seed_count: int) -> None:
    require(hasattr(plot, "layers"), "`curve_plot` should be a ggplot.")
    mapping = dict(plot.mapping)
    for layer in plot.layers:
        mapping |= layer.mapping
    require(
        "n_trees" in str(mapping.get("x")) and "error" in str(mapping.get("y")),
        "`curve_plot` should map x to `n_trees` and y to `error`.",
    )
    transforms = [mapping["x"], getattr(plot.coordinates, "trans_x", None)]
    transforms += [
        getattr(s, "trans", None) for s in plot.scales if "x" in s.aesthetics
    ]
    require(
        any("log" in str(transform) for transform in transforms),
        "The x axis should be logarithmic. Add `p9.scale_x_log10()`.",
    )
    try:
        panels = plot.draw().axes
    except Exception as error:
        raise Mistake(f"`curve_plot` cannot be drawn.\n{format_value(error)}") from None
    require(
        sum(len(panel.lines) for panel in panels) >= seed_count,
        '`curve_plot` needs a line for each seed. Map `group="seed"`.',
    )


def _expect_error(
    name: str, actual: object, kind: str, accuracies: dict[str, float]
) -> None:
    """Require `actual` to be the error that matches `accuracies[kind]`."""
    mistakes = {
        _ACCURACY: accuracies[kind],
        "giving a percentage. Give a share, from 0 to 1.": 100 * (1 - accuracies[kind]),
    }
    for other, accuracy in accuracies.items():
        mistakes[f"that is the {other} error."] = 1 - accuracy
    expect(f"`{name}`", actual, 1 - accuracies[kind], mistakes)


def _expect_training_count(name: str, case_count: int, training_count: int) -> None:
    expect(
        f"The number of flowers given to {name}",
        case_count,
        training_count,
        {
            "fitting to all the flowers, the test set included.": 150,
            "fitting to the test set.": 50,
        },
    )


def _require_forest(
    name: str, forest: Any, tree_count: int, feature_count: int, case_count: int
) -> None:
    require(
        hasattr(forest, "estimators_") and hasattr(forest, "classes_"),
        f"Fit {name}, as a `RandomForestClassifier`.",
    )
    require(len(forest.estimators_) == tree_count, f"Give {name} {tree_count} trees.")
    require(
        forest.n_features_in_ == feature_count,
        f"Give {name} {feature_count} predictors, not {forest.n_features_in_}.",
    )
    _expect_training_count(name, len(forest.estimators_samples_[0]), case_count)


def _require_oob_score(name: str, forest: Any) -> None:
    require(hasattr(forest, "oob_score_"), f"Fit {name} with `oob_score=True`.")


def _require_training_fit(name: str, model: Any, X: Any, y: Any) -> float:
    """Return the accuracy on `X` and `y`, which `model` must have been fitted to."""
    accuracy = float(model.score(X, y))
    require(
        accuracy > 0.985,
        f"Fit {name} to the training flowers and `y_train`, with fully grown trees.",
    )
    return accuracy


def _require_pipeline(name: str, pipeline: Any, steps: str) -> None:
    require(
        len(getattr(pipeline, "steps", [])) >= 2,
        f"`{name}` should be a pipeline of {steps}.",
    )


def _require_standardised(name: str, pipeline: Any, X_train: Any) -> None:
    scaled = np.asarray(call(pipeline[:-1].transform, X_train))
    require(
        np.allclose(scaled.mean(axis=0), 0) and np.allclose(scaled.std(axis=0), 1),
        f"The first step of `{name}` should standardise the predictors. Use "
        "`StandardScaler()`, and fit the pipeline to the training flowers only.",
    )


def _require_training_scores(name: str, scores: Any, model: Any, X_train: Any) -> None:
    require(
        values_equal(scores, model.transform(X_train), _TOLERANCE),
        f"`{name}` should be the training flowers' two components, from `transform`.",
    )


def _require_pls_components(step: Any, X_train: Any) -> None:
    scores = call(step.transform, X_train[:1])
    require(
        np.shape(scores) == (1, 2),
        f"The components of one flower have shape {np.shape(scores)}, not (1, 2).\n"
        "Ask for two components, and use `transform` on the `X` that is passed.",
    )
    expect(
        "The first training flower's pair of components, ignoring their signs,",
        np.abs(np.asarray(scores)[0]),
        [2.327, 1.598],
        {_CODES: [2.243, 0.493], "turning off PLS's standardising.": [2.735, 1.062]},
        hint="Fit PLS to the four measurements and a one-hot column for each species.",
        tolerance=0.01,
    )


def _require_refitting(step: Any, X: Any, y: Any) -> None:
    """A copy of `step` that is fitted to `X` and `y` must centre `X` at zero."""
    from sklearn.base import clone

    message = (
        "`PLSComponents.fit` should learn from its own `X` and `y`, not from "
        "`X_train`, `y_train`, `one_hot` or `pls`."
    )
    try:
        scores = clone(step).fit(X, y).transform(X)
    except ValueError:
        raise Mistake(message) from None
    require(np.allclose(np.mean(scores, axis=0), 0), message)
