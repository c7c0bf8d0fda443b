"""A tour's scaling, vertices and notes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import forestlab as fl
from tests.interactive.support import X, Y, parse_data, parse_points


def test_columns_are_standardised_only_if_scale():
    spread = parse_points(fl.tour(X)).std(axis=0)
    assert spread == pytest.approx(spread[0], rel=0.01)
    raw = parse_points(fl.tour(X, scale=False)).std(axis=0)
    expected = X.std().sort_index() / X["bm"].std()
    assert raw / raw.max() == pytest.approx(expected.tolist(), abs=1e-3)


def test_penguins_keep_one_scale_that_shows_every_row():
    figure = fl.tour(X)
    assert not parse_data(figure)["panels"][0]["tour"]["autoscale"]
    assert np.linalg.norm(parse_points(figure), axis=1).max() < 152


@settings(max_examples=20)
@given(st.integers(3, 60), st.floats(0, 1e6))
def test_an_outlier_does_not_shrink_the_other_rows(column_count, outlier):
    data = np.random.default_rng(0).normal(size=(200, column_count))
    data[0] += outlier
    offsets = fl.tour(data, scale=False).positions - [170, 155]
    assert 60 < np.quantile(np.hypot(*offsets.T), 0.95) < 147


def test_mostly_identical_rows_are_drawn():
    positions = fl.tour(np.vstack([np.zeros((200, 3)), np.eye(3)])).positions
    assert ((positions > 0) & (positions < [340, 310])).all()


def test_unanimous_votes_are_on_their_vertices():
    votes = pd.DataFrame(np.eye(4), columns=list("ABCD"))
    vertices = fl.simplex_vertices(votes.columns).iloc[:, ::-1]
    figure = fl.tour(fl.simplex_coordinates(votes), vertices=vertices, edges="all")
    data = parse_data(figure)["panels"][0]["tour"]
    vectors = [handle["vector"] for handle in data["handles"] if handle["isVertex"]]
    assert parse_points(figure).tolist() == vectors
    assert len(data["edges"]) == 6


def test_missing_values_and_constant_columns_are_omitted_with_a_note():
    data = X.assign(flat=1, bl=X["bl"].mask(X.index < 2), bd=X["bd"].astype("Float64"))
    markup = fl.tour(data, Y.mask(Y.index == 9))._repr_html_()
    assert "Constant columns are left out: flat." in markup
    assert "missing values: 2 rows." in markup
    assert "(no label)" in markup
