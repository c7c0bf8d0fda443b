"""Point positions in the ternary plot and the confusion table."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

import forestlab as fl
from tests.interactive.support import X, Y, parse_plots, parse_points


def test_ternary_position_is_the_weighted_mean_of_the_vertices():
    votes = [[4, 0, 0], [0, 1, 0], [0, 0, 1], [2, 1, 1], [0, 0, 0]]
    points = parse_points(fl.ternary_view(votes))
    assert points[3] == pytest.approx([0.5, 0.25, 0.25] @ points[:3], abs=0.1)
    assert np.isnan(points[4]).all()


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=60))
def test_every_point_is_in_its_own_confusion_cell(pairs):
    truth, predicted = np.array([(0, 0), *pairs]).T
    figure = fl.confusion_view(truth, predicted.astype(float))
    cells = {
        (int(cell.get("data-truth")), int(cell.get("data-predicted"))): cell
        for cell in parse_plots(figure)[0].iterfind(".//*[@class='fl-cell']")
    }
    for *pair, (x, y) in zip(truth, predicted, parse_points(figure), strict=True):
        cell = cells[tuple(pair)]
        assert 0 < x - float(cell.get("x")) < float(cell.get("width"))
        assert 0 < y - float(cell.get("y")) < float(cell.get("height"))


def test_votes_from_an_array_match_the_truth_by_position():
    table = X.reset_index(drop=True).sort_values("bl")
    truth = Y.reset_index(drop=True)[table.index]
    forest = RandomForestClassifier(25, random_state=0).fit(table.to_numpy(), truth)
    predicted = fl.oob_votes(forest, table.to_numpy()).idxmax(axis=1)
    expected = (predicted.to_numpy() == truth.to_numpy()).sum()
    assert f"with {expected} predicted" in repr(fl.confusion_view(truth, predicted))


def test_nullable_booleans_match_a_models_float_predictions():
    truth = pd.Series([True, False, True, None], dtype="boolean")
    description = repr(fl.confusion_view(truth, np.array([1.0, 0, 0, 1])))
    assert "3 rows, with 2 predicted correctly. Errors: 1 True as False" in description
