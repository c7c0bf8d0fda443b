"""Checks for the lab on impurity."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from forestlab.checks.expect import (
    Case,
    StudentFunction,
    call,
    expect,
    expect_cases,
    require,
    values_equal,
)

_ROUNDING_TOLERANCE = 1e-3
_MISSING_2 = "a missing factor 2. Two draws can differ in either order."
_NATURAL_LOG = "natural logarithms. Bits need `np.log2`."
_UNWEIGHTED = "an unweighted mean. Weight each child by its share of the cases."
_ONLY_TWO = "a formula for two classes only."
_P_ALONE = "only p was passed."
_NODE_SIZE = 20


def check_gini_peak(
    p_domain: object, p_at_peak: object, gini_at_peak: object, p_at_half_peak: object
) -> str:
    expect(
        "p_domain",
        p_domain,
        (0, 1),
        {
            "that is the range of G. The domain is the values of p.": (0, 0.5),
            "percentages. p is a proportion.": (0, 100),
        },
    )
    expect("p_at_peak", p_at_peak, 0.5, hint="Where is the derivative zero?")
    expect("gini_at_peak", gini_at_peak, 0.5, {_MISSING_2: 0.25})
    expect(
        "p_at_half_peak",
        p_at_half_peak,
        0.14645,
        {
            "halfway to the peak is half its height only on a straight line.": 0.25,
            "that is the larger root. G gets there sooner.": 0.854,
        },
        hint="Solve to three decimal places.",
        tolerance=6e-4,
    )
    return "Was your guess for part 4 too high or too low?"


def check_gini_and_error(
    gini: StudentFunction, misclassification: StudentFunction
) -> str:
    expect_cases(
        gini,
        [
            Case(
                ([0.25, 0.75],),
                0.375,
                {
                    f"{_MISSING_2} Add a term for each class.": 0.1875,
                    "that is the chance that the two draws match.": 0.625,
                    "the terms have not been added up.": [0.1875, 0.1875],
                    "a factor 2 too many. The sum already covers both orders.": 0.75,
                },
            ),
            Case(([1.0],), 0),
            Case(([0.5, 0.3, 0.2],), 0.62, {_ONLY_TWO: 0.5}, hint="Use every class."),
            Case((np.array([0.1, 0, 0.2, 0.3, 0.4]),), 0.7),
            Case(([0.0123, 0.9877],), 0.02429742),
        ],
    )
    expect_cases(
        misclassification,
        [
            Case(([0.25, 0.75],), 0.25, {"that is how often you are right.": 0.75}),
            Case(
                ([0.3, 0.5, 0.2],),
                0.5,
                {f"the smallest proportion, {_ONLY_TWO}": 0.2},
                hint="You are wrong for every class but the most common.",
            ),
            Case(([1.0],), 0),
            Case((np.array([0.4, 0, 0.2, 0.3, 0.1]),), 0.6),
            Case(([0.12345, 0.30001, 0.57654],), 0.42346),
        ],
    )
    return "Both work for any number of classes."


def check_node_entropy(entropy: StudentFunction) -> str:
    zero = {"0 × log 0 gave nan. Leave out the classes that are absent.": math.nan}
    expect_cases(
        entropy,
        [
            Case(
                ([0.5, 0.5],),
                1,
                {
                    _NATURAL_LOG: math.log(2),
                    "base 10 logarithms. Bits need `np.log2`.": math.log10(2),
                    "a missing minus sign.": -1,
                    "each surprise must be weighted by its proportion.": 2,
                    "the terms have not been added up.": [0.5, 0.5],
                },
            ),
            Case(
                ([0.25, 0.75],),
                0.8112781,
                {"a plain mean. Weight each surprise by its proportion.": 1.2075187},
            ),
            Case(([1, 0],), 0, zero),
            Case(([0.5, 0.25, 0.25],), 1.5, {_ONLY_TWO: 1}),
            Case((np.array([0.125, 0, 0.5, 0.125, 0.25]),), 1.75, zero),
            Case(([0.0001, 0.9999],), 0.001473, hint="Use every nonzero proportion."),
        ],
    )
    return "It is in bits, and an absent class adds nothing."


def check_impurity_curves(curves: Any) -> str:
    require(
        {"Gini", "Entropy", "Error"} <= set(getattr(curves, "columns", [])),
        "`curves` should be a DataFrame with the columns Gini, Entropy and Error.",
    )
    require(
        values_equal(curves.index, np.arange(101) / 100),
        "`curves` should be indexed by p. Pass `index=p_grid` to `pd.DataFrame`.",
    )
    # Each measure at p = 0.1, then what it gives for [p] alone.
    at_tenth = {"Gini": (0.18, 0.09), "Entropy": (0.469, 0.3322), "Error": (0.1, 0.9)}
    # Each measure at p = 0, 0.03, 0.27, 0.44 and 0.5.
    samples = {
        "Gini": [0, 0.0582, 0.3942, 0.4928, 0.5],
        "Entropy": [0, 0.1944, 0.8415, 0.9896, 1],
        "Error": [0, 0.03, 0.27, 0.44, 0.5],
    }
    for name, (expected, from_p_alone) in at_tenth.items():
        values = np.asarray(curves[name], dtype=float)
        mistakes = {f"that is {other}.": at_tenth[other][0] for other in at_tenth}
        mistakes[f"{_P_ALONE} Pass both proportions."] = from_p_alone
        if name == "Gini":  # written as 1 − Σp²
            mistakes[f"{_P_ALONE} Pass `[p, 1 - p]`."] = 0.99
        expect(
            f"{name} at p = 0.1",
            values[10],
            expected,
            mistakes,
            tolerance=_ROUNDING_TOLERANCE,
        )
        for index, sample in zip([0, 3, 27, 44, 50], samples[name], strict=True):
            expect(
                f"{name} at p = {index / 100:g}",
                values[index],
                sample,
                hint="Pass `[p, 1 - p]` to the measure, and do not round the result.",
                tolerance=_ROUNDING_TOLERANCE,
            )
        require(
            np.allclose(values, values[::-1], rtol=0, atol=2 * _ROUNDING_TOLERANCE),
            f"{name} should be symmetric: p and 1 − p describe the same mix.",
        )
    return "Now plot them. Which shape differs?"


def check_impurity_ceilings(ceilings: StudentFunction) -> str:
    order = "the order. Return Gini, entropy, error."
    expect_cases(
        ceilings,
        [
            Case(
                (2,),
                (0.5, 1, 0.5),
                {_NATURAL_LOG: (0.5, math.log(2), 0.5), order: (0.5, 0.5, 1)},
            ),
            Case(
                (4,),
                (0.75, 2, 0.75),
                {
                    "those limits hold for two classes only.": (0.5, 1, 0.5),
                    "1/K is how often a guess is right, not wrong.": (0.75, 2, 0.25),
                    "1/K is how often two draws match, not differ.": (0.25, 2, 0.25),
                },
                hint="Put an even mix into each formula.",
            ),
            Case((7,), (0.8571429, 2.8073549, 0.8571429)),
            Case((16,), (0.9375, 4, 0.9375)),
        ],
    )
    return "So is your classmate's result a bug?"


class _FirstProportion:
    """A test measure, so that this check does not depend on earlier answers."""

    def __call__(self, proportions: Any) -> float:
        return float(proportions[0])

    def __repr__(self) -> str:
        return "lambda p: p[0]"


def check_split_impurity(split_impurity: StudentFunction) -> str:
    first = _FirstProportion()
    hint = "This check's `measure` just returns the first proportion that it is given."
    expect_cases(
        split_impurity,
        [
            Case(
                ([2, 0], [2, 6], first),
                0.4,
                {
                    _UNWEIGHTED: 0.625,
                    "the children's impurities were added, with no weights.": 1.25,
                    "the weights are swapped.": 0.85,
                    "the weighted sum was not divided by the number of cases.": 4,
                    "`measure` was given counts. It takes proportions.": 2,
                    "each child's counts need dividing by that child's size.": 0.2,
                    "Gini was used, whatever `measure` is.": 0.3,
                },
                hint=hint,
            ),
            Case(([1, 3], [5, 1], min), 0.2),
            Case(([6, 1, 1], [0, 3, 1], max), 0.75),
            Case((np.array([1, 2, 2, 0]), np.array([3, 3, 0, 9]), max), 0.55),
            Case(([301, 17, 5], [2, 650, 46], max), 951 / 1021),
        ],
    )
    return "Each child counts in proportion to its size."


def check_question_gains(gains: Any) -> str:
    # The gain, then the split's entropy and the gain from an unweighted mean.
    expected_values = {
        "From Torgersen?": (0.2019, 1.3126, 0.7426),
        "From Biscoe?": (0.617, 0.8975, 0.6184),
        "Flipper under 205 mm?": (0.7486, 0.7659, 0.7864),
        "Measured in 2007?": (0.0044, 1.5101, -0.0052),
    }
    require(
        hasattr(gains, "keys") and set(gains.keys()) == set(expected_values),
        "`gains` should be a dict with the same four keys as `questions`.",
    )
    require(
        all(gains[question] is not ... for question in expected_values),
        "`information_gain` still returns `...`. Finish it first.",
    )
    for question, (gain, remaining, unweighted) in expected_values.items():
        mistakes = {
            "that is the entropy left. Subtract it from the root's.": remaining,
            "the subtraction is the wrong way round.": -gain,
            _UNWEIGHTED: unweighted,
            _NATURAL_LOG: gain * math.log(2),
        }
        expect(
            f"gains[{question!r}]",
            gains[question],
            gain,
            mistakes,
            hint="Use entropy for both the root and the split.",
            tolerance=_ROUNDING_TOLERANCE,
        )
    return "Was the winner the one that you expected?"


def check_tied_splits(left_of_first: Any, left_of_second: Any) -> str:
    first = _validate_counts("left_of_first", left_of_first)
    second = _validate_counts("left_of_second", left_of_second)
    # In this node, mistakes depend only on the left child's margin, and Gini on the
    # margin and the two sizes.
    margins = [abs(adelie - chinstrap) for adelie, chinstrap in (first, second)]
    mistakes = [_NODE_SIZE - margin for margin in margins]
    require(
        mistakes[0] == mistakes[1],
        f"The first split makes {mistakes[0]} mistakes and the second {mistakes[1]}, "
        "so the error does not tie them. Count the minority in both children.",
    )
    separations = {
        Fraction(margin**2, size * (2 * _NODE_SIZE - size))
        for margin, size in zip(margins, (sum(first), sum(second)), strict=True)
    }
    require(
        len(separations) == 2,
        "The error ties these splits, but so does Gini. Try another way to share the "
        "mistakes between the children.",
    )
    return f"Both make {mistakes[0]} mistakes, but their Gini impurities differ."


def check_stratified_split(split_by_species: StudentFunction) -> str:
    import pandas as pd

    for class_counts in ({"A": 90, "B": 45, "C": 15}, {"A": 12, "B": 108}):
        classes = np.repeat(list(class_counts), list(class_counts.values()))
        row_ids = np.random.default_rng(0).permutation(len(classes)) + 1000
        table = pd.DataFrame(
            {
                "species": classes,
                "island": np.where(row_ids % 2, "Dream", "Biscoe"),
                "sex": np.where(row_ids % 4 < 2, "female", "male"),
                "bl": 30 + row_ids % 97 / 4,
                "row_id": row_ids,
            },
            index=row_ids,
        )
        test_sets = [
            _validate_stratified_split(split_by_species, table, seed)
            for seed in (1, 1, 2, 3, 4)
        ]
        require(
            test_sets[0] == test_sets[1],
            "The same `seed` gave different rows. Use it as the random state.",
        )
        require(
            len(set(test_sets)) == 4,
            "Different seeds gave the same rows. Let `seed` choose the rows.",
        )
    return "Each species gives a third of its rows, and the seed chooses which."


def _validate_stratified_split(
    split_by_species: StudentFunction, table: Any, seed: int
) -> frozenset[int]:
    """Return the row ids of the test set."""
    result = call(split_by_species, table, seed)
    require(
        isinstance(result, list | tuple)
        and len(result) == 2
        and all(set(table) <= set(getattr(part, "columns", [])) for part in result),
        "Return two DataFrames, each with all the columns of `table`.",
    )
    train_rows, test_rows = result
    require(
        sorted([*train_rows["row_id"], *test_rows["row_id"]])
        == sorted(table["row_id"]),
        "Each row of `table` should be in exactly one of the two sets.",
    )
    for rows in result:
        original = table.loc[rows["row_id"]]
        require(
            all(values_equal(list(rows[name]), list(original[name])) for name in table),
            "The two sets should hold the rows of `table` with their values unchanged.",
        )
    row_count = len(table)
    expect(
        f"The size of the test set, for a table of {row_count} rows,",
        len(test_rows),
        row_count / 3,
        {
            "the two sets are swapped. The training set comes first.": row_count / 1.5,
            "that is a quarter, the default. Set `test_size`.": row_count / 4,
        },
        hint="It should be one third.",
        tolerance=1,
    )
    for name, class_count in table["species"].value_counts().items():
        test_count = (test_rows["species"] == name).sum()
        require(
            abs(test_count - class_count / 3) <= 1,
            "The split is not stratified by species.\n"
            f"Of {class_count} rows of one species, {test_count} are in the test set.",
        )
    return frozenset(test_rows["row_id"])


def _validate_counts(name: str, left: Any) -> list[int]:
    require(
        np.shape(left) == (2,) and all(n in range(_NODE_SIZE + 1) for n in left),
        f"`{name}` should be two whole numbers from 0 to {_NODE_SIZE}.",
    )
    require(0 < sum(left) < 2 * _NODE_SIZE, f"`{name}` leaves one child empty.")
    return [int(n) for n in left]
