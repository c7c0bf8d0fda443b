import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import NearestNeighbors

from forestlab import BUSHFIRE_PREDICTORS, simulate_bushfires


@pytest.fixture(scope="module")
def simulated():
    return simulate_bushfires()


def test_has_the_form_of_the_real_fires_and_none_of_their_values(simulated, fires):
    pd.testing.assert_series_equal(simulated.dtypes, fires.dtypes)
    pd.testing.assert_series_equal(simulated["split"], fires["split"])
    for column in ["lon", "lat", "arf360", "dist_road"]:
        assert not simulated[column].isin(fires[column]).any()


def test_is_complete_and_the_same_on_every_call(simulated):
    assert simulated.notna().all(axis=None)
    pd.testing.assert_frame_equal(simulated, simulate_bushfires())


def test_causes_are_imbalanced_but_fill_five_folds_in_each_split(simulated):
    counts = pd.crosstab(simulated["cause"], simulated["split"])
    assert list(counts.index) == ["accident", "arson", "burning_off", "lightning"]
    assert counts.min(axis=None) >= 5
    assert (counts.loc["lightning"] / counts.sum() > 0.75).all()


def test_fires_cluster_in_victoria_during_the_season(simulated):
    assert simulated["lon"].between(140.9, 150).all()
    assert simulated["lat"].between(-39, -34).all()
    assert simulated["time"].between("2019-10-01", "2020-03-28").all()
    locations = simulated[["lon", "lat"]].to_numpy()
    rng = np.random.default_rng(0)
    scattered = rng.uniform(
        locations.min(axis=0), locations.max(axis=0), locations.shape
    )
    distance, scattered_distance = (
        NearestNeighbors(n_neighbors=1).fit(points).kneighbors()[0].mean()
        for points in (locations, scattered)
    )
    assert distance < 0.7 * scattered_distance


def test_weather_windows_are_those_of_the_real_file(simulated, fires):
    for table in (simulated, fires):
        # The window named for 90 days covers 120, and follows the date of the fire.
        assert (120 * table["arf90"] >= 60 * table["arf60"] - 1e-6).all()
        assert (90 * table["arf90"] < 60 * table["arf60"] - 1e-6).any()
        assert table["ase90"].corr(table["time"].astype("int64")) < -0.8


def test_weather_windows_are_nested_means(simulated):
    assert (simulated["rf"] >= 0).all()
    for name in ["arf", "ase", "amaxt", "amint"]:
        assert simulated[f"{name}360"].corr(simulated[f"{name}720"]) > 0.9


def test_a_forest_finds_that_lightning_is_remote(simulated):
    np.testing.assert_allclose(
        np.log(simulated["dist_road"]), simulated["log_dist_road"]
    )
    assert simulated.groupby("cause")["dist_road"].median().idxmax() == "lightning"
    forest = RandomForestClassifier(60, oob_score=True, random_state=0)
    forest.fit(simulated[BUSHFIRE_PREDICTORS], simulated["cause"])
    assert BUSHFIRE_PREDICTORS[forest.feature_importances_.argmax()] == "log_dist_road"
    assert 0.84 < forest.oob_score_ < 0.96
