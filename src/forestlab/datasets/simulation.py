"""Simulated fires with the columns of the real ones, for a preview with no network."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forestlab.datasets.bushfires import WIND_MONTHS, WINDOW_DAYS, load_bushfire_split

type FloatArray = NDArray[np.float64]
type Columns = dict[str, FloatArray]


class _CauseProfile(NamedTuple):
    share: float
    remoteness: float  # in standard deviations
    districts: list[float]  # the chance of each of _DISTRICTS
    peak_day: int  # of the season


_CAUSES = {
    "accident": _CauseProfile(0.13, -1.4, [0.35, 0.15, 0.3, 0.1, 0.1], 140),
    "arson": _CauseProfile(0.04, -2.2, [0.05, 0.5, 0.35, 0.05, 0.05], 130),
    "burning_off": _CauseProfile(0.02, -1.0, [0.05, 0.3, 0.15, 0.3, 0.2], 15),
    "lightning": _CauseProfile(0.81, 0.3, [0.1, 0.1, 0.1, 0.3, 0.4], 95),
}
# Longitude, latitude and wetness from 0 to 1: the Mallee, the south-west, the
# centre, the Alps and East Gippsland.
_DISTRICTS = np.array(
    [
        [142.0, -35.5, 0.1],
        [142.4, -37.5, 0.45],
        [144.4, -37.0, 0.35],
        [146.7, -37.1, 0.85],
        [148.3, -37.3, 0.65],
    ]
)
_VEGETATION = pd.DataFrame(
    [
        (0.0, "Non forest", "Non forest", 6.0, 6.0, 0.0),
        (41.0, "Eucalypt Medium Woodland", "Native forest", 1.0, 2.0, 1.0),
        (44.0, "Eucalypt Medium Open", "Native forest", 2.0, 2.0, 1.0),
        (45.0, "Eucalypt Tall Open", "Native forest", 2.0, 3.0, 1.0),
    ],
    columns=["FOR_CODE", "FOR_TYPE", "FOR_CAT", "COVER", "HEIGHT", "FOREST"],
)
_SEASON = pd.date_range("2019-10-01", "2020-03-28")
# As in the real file, every weather window starts 720 days before the fire, and the
# columns named for 90 days cover 120.
_WINDOW_START_DAYS_AGO = 720
_WINDOW_LENGTHS = {days: days for days in WINDOW_DAYS} | {90: 120}
_HISTORY_DAYS = 750
_MIDSUMMER_DAY = 105


def simulate_bushfires() -> pd.DataFrame:
    """Simulate fires with the columns, ids and split of `load_bushfires()`.

    Returns
    -------
    DataFrame
        The same on every call. Nothing learnt from it is true of real fires.
    """
    rng = np.random.default_rng(0)
    split = load_bushfire_split()
    cause = split.groupby(split).transform(lambda rows: _draw_causes(rng, len(rows)))
    profiles = [_CAUSES[name] for name in cause]
    district = [
        rng.choice(len(_DISTRICTS), p=profile.districts) for profile in profiles
    ]
    lon, lat, wetness = rng.normal(_DISTRICTS[district], [0.35, 0.18, 0.08]).T
    day = rng.normal([profile.peak_day for profile in profiles], 30).astype(int) % len(
        _SEASON
    )
    remoteness = rng.normal([profile.remoteness for profile in profiles], 0.7)

    forest_cover = rng.normal(wetness + 0.2 * remoteness, 0.2)
    vegetation = _VEGETATION.iloc[np.digitize(forest_cover, [0.3, 0.5, 0.9])]
    road, cfa, camp = (
        rng.normal(intercept + slope * remoteness, 0.6)
        for intercept, slope in [(6.0, 1.0), (9.2, 0.45), (9.7, 0.1)]
    )
    weather, wind = _simulate_weather(rng, wetness.clip(0, 1), day)
    columns = {
        "lon": lon,
        "lat": lat,
        "time": _SEASON[day],
        **vegetation.to_dict("list"),
        **weather,
        "dist_cfa": np.exp(cfa),
        "dist_camp": np.exp(camp),
        **wind,
        "dist_road": np.exp(road),
        "log_dist_cfa": cfa,
        "log_dist_camp": camp,
        "log_dist_road": road,
        "cause": cause,
        "split": split,
    }
    return pd.DataFrame(columns, index=split.index)


def _draw_causes(rng: np.random.Generator, row_count: int) -> NDArray[np.str_]:
    """Exact shares in random order, so that no cause is missing by chance."""
    bounds = np.cumsum([cause.share for cause in _CAUSES.values()])
    codes = np.searchsorted(bounds, np.arange(row_count) / row_count)
    return rng.permutation(np.array(list(_CAUSES))[codes])


def _simulate_weather(
    rng: np.random.Generator, wetness: FloatArray, day: NDArray[np.int_]
) -> tuple[Columns, Columns]:
    """The weather columns and the wind columns, from a daily history of each site."""
    days_ago = np.arange(_HISTORY_DAYS)
    date = day[:, None] - days_ago
    summer = np.cos(2 * np.pi * (date - _MIDSUMMER_DAY) / 365)
    wet = wetness[:, None]

    def draw_anomaly() -> FloatArray:
        """Draw daily anomalies: statewide, local and constant per site."""
        statewide = rng.normal(size=_HISTORY_DAYS + len(_SEASON))[date]
        site_offset = rng.normal(0, 0.2, wet.shape)
        return np.asarray(statewide + rng.normal(0, 0.5, date.shape) + site_offset)

    daily = {
        "rf": (3 + 9 * wet) * (draw_anomaly() - 0.6).clip(0),
        "se": (17 - 3 * wet + 8 * summer + 3 * draw_anomaly()).clip(1),
        "maxt": 24 - 8 * wet + 7 * summer + 3.5 * draw_anomaly(),
        "mint": 10 - 5 * wet + 5 * summer + 2 * draw_anomaly(),
    }
    weather = {}
    for name, history in daily.items():
        oldest_first = history[:, _WINDOW_START_DAYS_AGO:0:-1]
        weather[name] = oldest_first[:, 0]
        for days, length in _WINDOW_LENGTHS.items():
            weather[f"a{name}{days}"] = oldest_first[:, :length].mean(axis=1)
    speed = (4.2 - wet) * np.exp(0.3 * draw_anomaly())
    means = {f"aws_m{n}": speed[:, : 30 * (n + 1)].mean(axis=1) for n in WIND_MONTHS}
    return weather, {"ws": speed[:, 0], **means}
