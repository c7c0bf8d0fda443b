import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from forestlab import simplex_coordinates, simplex_vertices
from tests.labs import R


def test_tetrahedron_matches_r():
    vertices = simplex_coordinates(np.eye(4))
    np.testing.assert_allclose(vertices, R["simplex_vertices_4_classes"], atol=1e-12)


@given(st.integers(2, 9), st.integers(0, 99))
def test_simplex_keeps_the_distances_between_votes(class_count, seed):
    votes = np.random.default_rng(seed).dirichlet(np.ones(class_count), 8)
    points = simplex_coordinates(votes * 500)
    assert points.shape == (8, class_count - 1)
    np.testing.assert_allclose(pdist(points), pdist(votes))


def test_rows_without_votes_have_no_coordinates():
    votes = pd.DataFrame({"a": [1, np.nan, 0], "b": [0, np.nan, 0]}, index=[7, 8, 9])
    assert list(simplex_coordinates(votes).dropna().index) == [7]


@pytest.mark.parametrize(
    ("votes", "message"),
    [
        ({"a": [1], "species": ["x"]}, "species"),
        ({"a": [1]}, "two classes"),
        ({"a": [-1], "b": [2]}, "negative"),
    ],
)
def test_bad_votes_are_named(votes, message):
    with pytest.raises(ValueError, match=message):
        simplex_coordinates(pd.DataFrame(votes))


@given(st.permutations(list("abcd")))
def test_column_order_does_not_matter(columns):
    votes = pd.DataFrame(np.arange(12).reshape(3, 4), columns=list("abcd"))
    expected = simplex_coordinates(votes)
    pd.testing.assert_frame_equal(simplex_coordinates(votes[columns]), expected)
    polars_votes = pl.DataFrame(votes[columns].to_dict("list"))
    np.testing.assert_allclose(simplex_coordinates(polars_votes), expected, atol=1e-12)
    pd.testing.assert_frame_equal(
        simplex_vertices(columns).sort_index(), simplex_vertices("abcd")
    )
