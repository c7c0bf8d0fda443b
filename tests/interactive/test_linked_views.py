"""Row matching between panels, and the columns of the selection table."""

import numpy as np
import pandas as pd
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import forestlab as fl
from tests.interactive.support import (
    PENGUINS,
    X,
    Y,
    parse_columns,
    parse_data,
    parse_points,
)

SAMPLE = PENGUINS.iloc[::15].assign(predicted=lambda d: np.roll(d["species"], 2))


def link_every_view(select):
    """Link all four views, taking each argument from `select(columns)`."""
    votes = select(["bl", "bd", "fl"]).sort_index(axis=1)
    return fl.link(
        fl.tour(select(list(X)), select("species")),
        fl.confusion_view(select("species"), select("predicted")),
        fl.ternary_view(votes, select("species")),
        fl.scatter_view(select(list(X)), "bl", "bd", select("species")),
        table=select(["bm", "island"]),
    )


def tabulate_by_id(figure):
    data = parse_data(figure)
    columns = {column["name"]: column["texts"] for column in data["columns"]}
    for i, panel in enumerate(data["panels"]):
        columns[f"class {i}"] = panel["classes"]
        columns |= {f"axis {i} {j}": c for j, c in enumerate(panel["coordinates"])}
    return pd.DataFrame(columns, data["ids"]).sort_index().sort_index(axis=1)


EXPECTED = tabulate_by_id(link_every_view(lambda columns: SAMPLE[columns]))


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_row_and_column_order_of_every_argument_is_irrelevant(seed):
    generator = np.random.default_rng(seed)

    def select_shuffled(columns):
        if isinstance(columns, list):
            columns = list(generator.permutation(columns))
        return SAMPLE[columns].sample(frac=1, random_state=generator)

    pd.testing.assert_frame_equal(
        tabulate_by_id(link_every_view(select_shuffled)), EXPECTED
    )


def test_nullable_dtypes_give_the_same_figure():
    nullable = SAMPLE.convert_dtypes()
    actual = tabulate_by_id(link_every_view(lambda columns: nullable[columns]))
    pd.testing.assert_frame_equal(actual, EXPECTED)


def test_polars_gives_the_same_figure_with_column_names():
    def make_figure(table):
        return fl.link(
            fl.tour(table[list(X)], table["species"]),
            fl.confusion_view(table["species"], table["predicted"]),
            fl.ternary_view(table[["bl", "bd", "fl"]]),
            fl.scatter_view(table, "bl", "bd"),
            table=table[["bm"]],
        )._repr_html_()

    table = SAMPLE[[*X, "species", "predicted"]].reset_index(drop=True)
    assert make_figure(pl.DataFrame(table.to_dict("list"))) == make_figure(table)


def test_array_panel_lists_the_row_that_it_draws():
    table = X.reset_index(drop=True).sort_values("bl")
    figure = fl.link(fl.tour(table.to_numpy()), table=table)
    assert parse_data(figure)["ids"] == list(map(str, table.index))
    listed = np.array(parse_columns(figure)["bl"], dtype=float)
    assert np.corrcoef(listed, parse_points(figure)[:, 0])[0, 1] > 0.9999


def test_array_panel_takes_the_ids_of_another_panel():
    figure = fl.link(fl.tour(X.to_numpy(), list(Y)), fl.confusion_view(Y, list(Y)))
    assert parse_data(figure)["ids"] == list(map(str, Y.index))


def test_labels_and_table_may_have_more_rows():
    figure = fl.link(fl.scatter_view(SAMPLE, "bl", "bd", Y), table=PENGUINS["bm"][::-1])
    assert parse_columns(figure) == {"bm": [f"{mass:.0f}" for mass in SAMPLE["bm"]]}


def test_true_and_predicted_class_are_listed_once_before_the_table():
    confusion = fl.confusion_view(SAMPLE["species"], SAMPLE["predicted"])
    columns = parse_columns(fl.link(confusion, table=SAMPLE[["bm", "species"]]))
    assert list(columns) == ["truth", "predicted", "bm"]
    assert columns["predicted"] == SAMPLE["predicted"].tolist()


def test_different_columns_with_one_name_are_both_listed():
    first = fl.confusion_view(["a", "b"], ["a", "a"])
    second = fl.confusion_view(["a", "b"], ["b", "b"], title="Other")
    assert parse_columns(fl.link(first, second)) == {
        "truth": ["a", "b"],
        "predicted": ["a", "a"],
        "predicted (Other)": ["b", "b"],
    }
