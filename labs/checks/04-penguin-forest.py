"""Checks for the lab on the penguin forest."""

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

_SPECIES = ["Adelie", "Chinstrap", "Gentoo"]
_ACCURACY = "that is the accuracy. The error is 1 minus it."
_PERCENTAGE = "giving a percentage. Give a share, from 0 to 1."
_TOLERANCE = 6e-4  # accepts a result that is rounded to three decimal places


def check_penguin_confusion(
    confusion: Any, class_error: Any, oob_error: Any, y_train: Any, predicted: Any
) -> str:
    table = _to_species_table(confusion)
    true_counts, predicted_counts = (
        np.array([np.sum(labels == species) for species in _SPECIES])
        for labels in (y_train, predicted)
    )
    mistakes: dict[str, object] = {
        "putting the predictions in the rows. The true species go there.": (
            predicted_counts
        ),
        "giving shares. The table should hold counts.": [1, 1, 1],
    }
    expect(
        "The sum of each row of `confusion`", table.sum(axis=1), true_counts, mistakes
    )
    correct = np.array([np.sum(predicted[y_train == s] == s) for s in _SPECIES])
    mistakes = {"scoring on training data. Use `predicted`.": true_counts}
    expect("The diagonal of `confusion`", np.diag(table), correct, mistakes)
    expect("The sum of each column of `confusion`", table.sum(axis=0), predicted_counts)

    if set(_SPECIES) <= set(getattr(class_error, "keys", list)()):
        class_error = [class_error[species] for species in _SPECIES]
    error_counts = true_counts - correct
    class_shares = error_counts / true_counts
    mistakes = {
        _ACCURACY: 1 - class_shares,
        _PERCENTAGE: 100 * class_shares,
        "dividing by the number predicted, not the class's size.": (
            1 - correct / predicted_counts
        ),
        "dividing by all the penguins.": error_counts / table.sum(),
        "counting the errors. Divide by the class's size.": error_counts,
    }
    expect("`class_error`", class_error, class_shares, mistakes, tolerance=_TOLERANCE)
    share = error_counts.sum() / table.sum()
    mistakes = {
        _ACCURACY: 1 - share,
        _PERCENTAGE: 100 * share,
        "an unweighted mean of the class errors.": class_shares.mean(),
    }
    expect("`oob_error`", oob_error, share, mistakes, tolerance=_TOLERANCE)
    return "Look at the cells off the diagonal."


def check_penguin_ternary(
    ternary: Any,
    ternary_plot: Any,
    votes: Any,
    corners: Any,
    y_train: Any,
    predicted: Any,
) -> str:
    require(
        {"x1", "x2", "species"} <= set(getattr(ternary, "columns", [])),
        "`ternary` should be a DataFrame with the columns x1, x2 and species.",
    )
    require(
        len(ternary) == len(votes), "`ternary` needs a row for each training penguin."
    )
    if set(ternary.index) == set(votes.index):
        ternary = ternary.loc[votes.index]
    # Projecting a position onto the corners gives back its shares, less a third.
    positions = ternary[["x1", "x2"]].to_numpy(dtype=float)
    require(
        values_equal(positions @ corners.to_numpy().T + 1 / 3, votes, 2 * _TOLERANCE),
        "`x1` and `x2` should be the simplex coordinates of `votes`, the OOB votes.",
    )
    require(
        ternary["species"].notna().all(),
        "`species` has missing values, because the index of `ternary` is not the row "
        "ids. Pass `votes` itself to `simplex_coordinates`, not an array.",
    )
    expect(
        "The column `species`",
        ternary["species"],
        list(y_train),
        {"using the predicted species. Use the true species.": list(predicted)},
        hint="It should hold each penguin's true species.",
    )
    _check_ternary_plot(ternary_plot, positions)
    return "Look for points that are far from their own corner."


def check_gentoo_brushing(confused_row: Any, y_train: Any, predicted: Any) -> str:
    _check_confused_row(confused_row, y_train, predicted)
    if np.ndim(confused_row):
        return "That is the penguin. In later code, use the id without its brackets."
    return "That is the penguin. Now follow it through the tour."


def check_gentoo_suspects(
    confused_row: Any, distances: Any, outlying_row: Any, y_train: Any, predicted: Any
) -> str:
    _check_confused_row(confused_row, y_train, predicted)
    gentoo_rows = y_train.index[y_train == "Gentoo"]
    _require_series("distances", distances, gentoo_rows, "training Gentoo")
    sample = np.array([2.095641, 1.964154, 2.122912, 1.016818])
    # A covariance that divides by n, and not by n - 1, is also right.
    scale = np.sqrt(len(gentoo_rows) / (len(gentoo_rows) - 1))
    actual = distances.loc[[152, 153, 154, 158]]
    if any(values_equal(actual, (scale * sample) ** n, _TOLERANCE) for n in (1, 2)):
        sample *= scale
    expect(
        "`distances.loc[[152, 153, 154, 158]]`",
        actual,
        sample,
        {"leaving the distance squared.": sample**2},
        hint="Use the Gentoos' own mean, and the inverse of their own covariance.",
        tolerance=_TOLERANCE,
    )
    expect(
        "`outlying_row`",
        np.squeeze(outlying_row),
        distances.idxmax(),
        {
            "using `argmax`, which gives a position. Use `idxmax`.": distances.argmax(),
            "giving the distance, not the row id.": distances.max(),
            "choosing the nearest Gentoo.": distances.idxmin(),
        },
        hint="Give the row id with the largest distance.",
    )
    return "Now compare its measurements with those of the other Gentoos."


def check_penguin_margins(margins: Any, votes: Any, y_train: Any) -> str:
    _require_series("margins", margins, votes.index, "training penguin")
    # Close votes come first, since only they tell the mistakes apart.
    for row in votes.max(axis=1).sort_values().index:
        shares = votes.loc[row].to_dict()
        own = shares.pop(y_train[row])
        smaller, larger = sorted(shares.values())
        expect(
            f"The margin of one {y_train[row]}, with the votes "
            f"{format_value(votes.loc[row].round(3).to_dict())},",
            margins[row],
            own - larger,
            {
                "subtracting both other shares. Take only the larger.": 2 * own - 1,
                "subtracting the smaller of the other shares.": own - smaller,
                "getting the sign wrong. Start from the true class.": larger - own,
                "starting from the winner's share, not the true class's.": (
                    max(own, larger) - np.median(votes.loc[row])
                ),
                "including the true class among the other classes.": 0,
            },
            tolerance=_TOLERANCE,
        )
    return "A negative margin is an error. Which are nearest to −1?"


def check_penguin_new_cases(
    test_predicted: Any,
    test_error: Any,
    new_probabilities: Any,
    forest: Any,
    test: Any,
    new_penguins: Any,
) -> str:
    labels = _to_labels("test_predicted", test_predicted, test.index)
    columns = forest.feature_names_in_
    probabilities = forest.predict_proba(test[columns])
    require(
        values_equal(np.searchsorted(_SPECIES, labels), probabilities.argmax(axis=1)),
        "`test_predicted` should be the forest's prediction for each row of `test`.",
    )
    accuracy = np.mean(labels == test["species"])
    mistakes = {
        _ACCURACY: accuracy,
        _PERCENTAGE: 100 * (1 - accuracy),
        "counting the errors. Give their share.": len(test) * (1 - accuracy),
        "that is the OOB error.": 1 - forest.oob_score_,
    }
    expect("`test_error`", test_error, 1 - accuracy, mistakes, tolerance=_TOLERANCE)
    expect(
        "`new_probabilities`",
        new_probabilities,
        forest.predict_proba(new_penguins[columns]),
        hint="Give a row for each bird in `new_penguins`, and a column for each "
        "species. Select the predictors by name, in the order of `features`.",
        tolerance=_TOLERANCE,
    )
    return "Now compare each invented bird with the training penguins."


def check_count_votes(count_votes: Any) -> str:
    averaged = "averaging the proportions. Each tree casts one whole vote."
    cases = [
        Case(
            (np.array([[0.3, 0.7]]),),
            [0, 1],
            {averaged: [0.3, 0.7], "returning the winner, not the shares.": 1},
        ),
        Case(
            (np.array([[0.7, 0.3]]),),
            [1, 0],
            {"leaving out a class that gets no vote.": [1]},
        ),
        Case(
            (np.array([[0.5, 0.5]]),),
            [1, 0],
            {"giving a tied tree a vote for both classes.": [1, 1]},
            hint="A tree with a tie votes for the first of the tied classes.",
        ),
        Case(
            (np.array([[0.3, 0.4, 0.3]]),),
            [0, 1, 0],
            {"asking for over a half. The most common class may have less.": [0, 0, 0]},
        ),
        Case(
            (np.array([[0.9, 0.1], [0.4, 0.6], [0.0, 1.0], [0.2, 0.8]]),),
            [0.25, 0.75],
            {
                "returning counts. Divide by the number of trees.": [1, 3],
                "dividing by the number of classes, not of trees.": [0.5, 1.5],
            },
        ),
        Case(
            (np.array([[0.1, 0.2, 0.349, 0.351], [0.0, 0.4, 0.2, 0.4], [0, 0, 0, 1]]),),
            [0, 1 / 3, 0, 2 / 3],
            hint="There can be any number of classes. Do not round.",
        ),
        Case((np.repeat([[0.2, 0.8], [0.9, 0.1]], [300, 100], axis=0),), [0.25, 0.75]),
    ]
    expect_cases(count_votes, cases)
    return "Each tree gets one vote, whatever its proportions."


def check_penguin_oob_trees(find_oob_trees: Any, forest: Any, X_train: Any) -> str:
    bags = dict(
        zip(map(id, forest.estimators_), forest.estimators_samples_, strict=True)
    )
    for position in (len(X_train) - 1, 0, 40):
        row = int(X_train.index[position])
        trees = call(find_oob_trees, row)
        what = f"`find_oob_trees({row})`"
        trees = list(trees) if np.iterable(trees) else [trees]
        require(
            all(id(tree) in bags for tree in trees),
            f"{what} should return a list of trees from `forest.estimators_`.",
        )
        in_bag_count = sum(position in bag for bag in bags.values())
        expect(
            f"The number of trees from {what}",
            len(trees),
            len(bags) - in_bag_count,
            {
                "searching the bags for the row id. They hold positions.": len(bags),
                "keeping the trees that have the penguin in their bag.": in_bag_count,
            },
            hint="Search each bag for the penguin's position in `X_train`.",
        )
        require(
            not any(position in bags[id(tree)] for tree in trees),
            f"{what} includes a tree that has this penguin in its bag.",
        )
    return "It finds the trees that left the penguin out."


def check_penguin_tree_votes(predict_species: Any, forest: Any, X_train: Any) -> str:
    trees = forest.estimators_[40:10:-1]
    for row in (0, 152, 95, 284):
        penguin = X_train.loc[[row]].to_numpy()
        what = (
            f"`predict_species(trees, penguin)`, for {len(trees)} trees and row {row},"
        )
        result = call(predict_species, trees, penguin)
        require(
            np.shape(result) == (len(trees),),
            f"{what} should give a name for each tree.\n  got: {format_value(result)}",
        )
        require(
            set(result) <= set(_SPECIES),
            f"{what} should give species' names, not codes. Index `forest.classes_`.",
        )
        require(
            all(
                tree.predict_proba(penguin)[0, _SPECIES.index(name)] == 1
                for tree, name in zip(trees, result, strict=True)
            ),
            f"{what} should give each tree's own prediction for `penguin`, in order.",
        )
    return "It gives each tree's prediction as a name."


def check_gentoo_what_if(
    gentoo_share: Any, votes: Any, forest: Any, X_train: Any, y_train: Any
) -> str:
    # The message omits this row id, which is the answer to an earlier exercise.
    row = int(votes.loc[y_train == "Gentoo", "Gentoo"].idxmin())
    share = votes.loc[row, "Gentoo"]
    all_trees_share = forest.predict_proba(X_train.loc[[row]])[0, 2]
    mistakes = {
        "using every tree. Search each bag for the penguin's position, not its row "
        "id.": all_trees_share,
        "using the trees that have it in their bag.": 1,
        "comparing a class code with a name. The trees predict 0, 1 or 2.": 0,
        "counting the votes for the other species.": 1 - share,
    }
    expect(
        "`gentoo_share(confused_row)`",
        np.squeeze(call(gentoo_share, row)).tolist(),
        share,
        mistakes,
        hint="Divide the votes for Gentoo by the number of trees that left it out.",
        tolerance=_TOLERANCE,
    )
    typical_gentoo = {"bl": 47.5, "bd": 14.5, "fl": 218, "bm": 5200}
    expect(
        f"`gentoo_share(95, **{typical_gentoo})`",
        np.squeeze(call(gentoo_share, 95, **typical_gentoo)),
        1,
        {"ignoring the changes. Predict for `penguin`.": votes.loc[95, "Gentoo"]},
        tolerance=0.02,
        reveal=True,
    )
    expect(
        "`gentoo_share(95)`",
        np.squeeze(call(gentoo_share, 95)),
        votes.loc[95, "Gentoo"],
        hint="Use the OOB trees of `row`, and do not change `X_train`.",
        tolerance=_TOLERANCE,
        reveal=True,
    )
    return "Now change one predictor at a time."


def check_penguin_neighbours(neighbours: Any, proximities: Any) -> str:
    ids = [10, 40, 20, 30]
    values = [
        [1, 0.6125, 1, 0.2],
        [0.6125, 1, 0.6125, 0.3375],
        [1, 0.6125, 1, 0.2],
        [0.2, 0.3375, 0.2, 1],
    ]
    table = type(proximities)(values, index=ids, columns=ids)
    cases: list[tuple[int, dict[int, float], dict[str, list[int]]]] = [
        (
            30,
            {40: 0.3375},
            {
                "counting the penguin as its own neighbour.": [30],
                "taking the lowest proximities. A high one means similar.": [10],
                "returning positions, not row ids.": [1],
            },
        ),
        (
            20,
            {10: 1, 40: 0.6125},
            {
                "dropping the top row, which may be another penguin with proximity "
                "1. Drop the penguin by its id.": [20, 40],
                "putting the lowest first.": [40, 10],
            },
        ),
    ]
    for row, expected, mistakes in cases:
        what = (
            f"neighbours(table, {row}, k={len(expected)}), where row {row} has the "
            f"proximities {format_value(dict(table[row]))}"
        )
        result = call(neighbours, table, row, k=len(expected))
        require(
            hasattr(result, "loc") and result.ndim == 1,
            f"{what}\n  should be a Series: {format_value(result)}",
        )
        expected_ids, expected_values = list(expected), list(expected.values())
        expect(
            f"The ids from {what}", result.index, expected_ids, mistakes, reveal=True
        )
        expect(f"The values from {what}", result, expected_values, reveal=True)
    require(
        len(call(neighbours, proximities, proximities.index[0])) == 10,
        "Without `k`, `neighbours` should return 10 penguins.",
    )
    return "Now look up the species of each error's neighbours."


def check_penguin_lda(lda_probabilities: Any, lda_predicted: Any, y_train: Any) -> str:
    probabilities = np.asarray(_sort_rows(lda_probabilities, y_train.index))
    require(
        probabilities.shape == (len(y_train), len(_SPECIES)),
        "`lda_probabilities` needs a row for each training penguin, and a column for "
        'each species. Use `method="predict_proba"`.',
    )
    expect(
        "The probability of Adelie in rows 76, 284 and 308",
        probabilities[y_train.index.get_indexer([76, 284, 308]), 0],
        [0.9723, 0.3834, 0.4178],
        {
            "scoring on training data. Leave each penguin out.": [
                0.9757,
                0.3502,
                0.3672,
            ],
            "using five folds. Pass `cv=LeaveOneOut()`.": [0.9802, 0.4251, 0.4538],
        },
        hint="Use all four predictors, and `cv=LeaveOneOut()`.",
        tolerance=_TOLERANCE,
    )
    labels = _to_labels("lda_predicted", lda_predicted, y_train.index)
    require(
        values_equal(np.searchsorted(_SPECIES, labels), probabilities.argmax(axis=1)),
        "`lda_predicted` should be each penguin's most probable species.",
    )
    return "Compare its errors with the forest's."


def _to_species_table(confusion: Any) -> Any:
    """Return `confusion` as a 3 by 3 array. Without names, it is in species order."""
    for axis, labels in enumerate(getattr(confusion, "axes", [])):
        if set(_SPECIES) <= set(labels):
            confusion = confusion.reindex(_SPECIES, axis=axis)
    table = np.asarray(confusion)
    require(
        table.shape == (3, 3),
        f"`confusion` has shape {table.shape}. It needs a row and a column for each "
        "species.",
    )
    return table


def _sort_rows(data: Any, row_ids: Any) -> Any:
    """Return `data` in the order of `row_ids`, if it is indexed by them."""
    has_ids = hasattr(data, "loc") and set(data.index) == set(row_ids)
    return data.loc[row_ids] if has_ids else data


def _to_labels(name: str, labels: Any, row_ids: Any) -> Any:
    """Return `labels` as an array of species' names, in the order of `row_ids`."""
    labels = _sort_rows(labels, row_ids)
    require(
        np.shape(labels) == (len(row_ids),),
        f"`{name}` has shape {np.shape(labels)}. It needs one species for each of the "
        f"{len(row_ids)} penguins.",
    )
    require(set(labels) <= set(_SPECIES), f"`{name}` should hold species' names.")
    return np.asarray(labels, dtype=str)


def _require_series(name: str, series: Any, row_ids: Any, description: str) -> None:
    require(
        hasattr(series, "loc")
        and series.shape == (len(row_ids),)
        and set(series.index) == set(row_ids),
        f"`{name}` should be a Series, indexed by the row id of each {description}.",
    )


def _check_confused_row(confused_row: Any, y_train: Any, predicted: Any) -> None:
    """Accept one row id, alone or in the list that Copy ids gives."""
    rows = np.ravel(confused_row).tolist()
    require(
        len(rows) == 1,
        f"`confused_row` has {len(rows)} row ids. Select a single penguin.",
    )
    require(
        rows[0] in y_train.index[y_train == "Gentoo"],
        f"`confused_row` is {format_value(rows[0])}, which is not the row id of a "
        "training Gentoo. Give a number from the index, not a position.",
    )
    require(
        predicted.loc[rows[0]] != "Gentoo",
        f"The forest gets row {rows[0]} right. In the confusion table, select the "
        "point where the truth is Gentoo and the prediction is not.",
    )


def _check_ternary_plot(plot: Any, positions: Any) -> None:
    require(hasattr(plot, "layers"), "`ternary_plot` should be a ggplot.")
    mappings = [{**plot.mapping, **layer.mapping} for layer in plot.layers]
    require(
        any(m.get("color") == m.get("shape") == "species" for m in mappings),
        "`ternary_plot` needs a layer of points with `color` and `shape` mapped to "
        "`species`.",
    )
    try:
        panel = plot.draw().axes[0]
    except Exception as error:
        raise Mistake(
            "`ternary_plot` cannot be drawn. Does the layer of points have "
            f"`data=ternary`?\n{format_value(error)}"
        ) from None
    drawn = np.vstack([collection.get_offsets() for collection in panel.collections])
    # The tolerance allows for jittered points.
    require(
        np.linalg.norm(positions[:, None] - drawn, axis=2).min(axis=1).max() < 0.05,
        "`ternary_plot` should have a point at the position of every row of `ternary`.",
    )
