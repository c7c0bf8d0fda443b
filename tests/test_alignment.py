import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from forestlab.alignment import align_rows, is_labelled, to_frame, to_series

VALUES = pd.Series([10, 20, 30, 40, 50], index=[3, 0, 4, 1, 2])
row_orders = st.permutations(range(len(VALUES)))
UNLABELLED_TYPES = [list, tuple, np.array, pd.Index, pd.array, pl.Series]


def assert_rows_match(inputs, **options):
    first, *others = align_rows(inputs, **options).values()
    assert others
    for other in others:
        assert other.index.equals(first.index)
        assert other.tolist() == first.tolist()


@given(row_orders, row_orders)
def test_labelled_inputs_match_by_index(first_order, second_order):
    assert_rows_match({"X": VALUES.iloc[first_order], "y": VALUES.iloc[second_order]})


@given(row_orders, st.sampled_from(UNLABELLED_TYPES))
def test_unlabelled_inputs_match_by_position(order, convert):
    labelled = VALUES.iloc[order]
    unlabelled = convert(labelled.tolist())
    assert_rows_match({"X": unlabelled, "y": labelled, "labels": None})
    assert align_rows({"X": unlabelled, "y": labelled})["X"].index.equals(
        labelled.index
    )
    assert not is_labelled(align_rows({"X": unlabelled, "y": unlabelled})["y"])


def test_result_computed_from_unlabelled_input_stays_unlabelled():
    result = to_frame(VALUES.to_numpy(), "X").dropna().max(axis=1)
    assert_rows_match({"truth": VALUES, "predicted": result})
    assert_rows_match({"truth": VALUES.iloc[1:], "predicted": result.iloc[1:]})


def test_reordered_position_index_needs_sort_index():
    result = to_series(VALUES.to_numpy(), "X")[::-1]
    assert_rows_match({"truth": result, "predicted": result})
    for truth in (VALUES, VALUES.to_numpy()):
        with pytest.raises(ValueError, match=r"predicted\.sort_index\(\)"):
            align_rows({"truth": truth, "predicted": result})
        assert_rows_match({"truth": truth, "predicted": result.sort_index()})


def test_different_subsets_of_unlabelled_rows_are_rejected():
    result = to_series(VALUES.to_numpy(), "X")
    with pytest.raises(ValueError, match="Select the same rows"):
        align_rows({"X": result.drop(1), "y": result.drop(2)})
    assert_rows_match({"X": result.drop([1, 2]), "y": result.drop([1, 2])})


def test_unlabelled_input_beside_two_row_orders_needs_an_index():
    inputs = {"X": VALUES, "y": VALUES.sort_index()}
    with pytest.raises(
        ValueError, match=r"order of labels is ambiguous.*index=X.index"
    ):
        align_rows(inputs | {"labels": VALUES.to_numpy()})
    labels = pd.Series(VALUES.to_numpy(), index=VALUES.index)
    assert_rows_match(inputs | {"labels": labels})


def test_duplicate_labels_match_only_in_the_same_order():
    source = VALUES.set_axis([0, 1, 0, 1, 2])
    assert_rows_match({"X": source, "y": source.copy()})
    with pytest.raises(ValueError, match=r"y has duplicate.*reset_index\(drop=True\)"):
        align_rows({"X": source, "y": source[::-1]})
    source = source.reset_index(drop=True)
    assert_rows_match({"X": source, "y": source[::-1]})


def test_subset_of_labels_needs_loc():
    subset = VALUES.iloc[[4, 1]]
    with pytest.raises(ValueError, match=r"y\.loc\[X\.index\]"):
        align_rows({"X": subset, "y": VALUES})
    with pytest.raises(ValueError, match=r"X\.loc\[y\.index\]"):
        align_rows({"X": VALUES, "y": subset})
    assert_rows_match({"X": subset, "y": VALUES.loc[subset.index]})
    assert_rows_match({"X": subset, "y": VALUES}, allow_extra_rows=["y"])


def test_unrelated_labels_need_to_numpy():
    other = VALUES.set_axis(list("abcde"))
    with pytest.raises(ValueError, match=r"y has no row .* 3, .*y\.to_numpy\(\)"):
        align_rows({"X": VALUES, "y": other})
    assert_rows_match({"X": VALUES, "y": other.to_numpy()})


def test_wrong_shapes_name_the_argument():
    with pytest.raises(ValueError, match="y has 2 rows, but X has 5"):
        align_rows({"X": VALUES, "y": [1, 2]})
    with pytest.raises(ValueError, match="y has 2 columns"):
        to_series(np.eye(2), "y")
    assert to_series(np.eye(2)[:, :1], "y").tolist() == [1, 0]
    for value in ("species", 3, np.zeros((2, 2, 2))):
        with pytest.raises(ValueError, match="X must be a table or a vector"):
            to_frame(value, "X")


def test_polars_keeps_names_missing_values_and_category_order():
    size = pl.Series(["large", None], dtype=pl.Enum(["small", "large"]))
    source = pl.DataFrame({"count": [1, None], "name": ["a", None], "size": size})
    for table in (to_frame(source, "X"), to_frame(source.lazy(), "X")):
        assert table.iloc[0].to_dict() == {"count": 1, "name": "a", "size": "large"}
        assert table.iloc[1].isna().all()
        assert list(table["size"].cat.categories) == ["small", "large"]


@pytest.mark.parametrize(
    "table",
    [
        [[1, 0], [3, 4]],
        {"a": [1, 3], "b": [0, 4]},
        [{"a": 1, "b": 0}, {"b": 4, "a": 3}],
        sparse.csr_matrix([[1, 0], [3, 4]]),
    ],
)
def test_other_tables_are_unlabelled(table):
    frame = to_frame(table, "X")
    assert frame.to_numpy().tolist() == [[1, 0], [3, 4]]
    assert not is_labelled(frame)
