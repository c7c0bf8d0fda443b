import re

import numpy as np
import pandas as pd
import pytest

import forestlab as fl
from tests.interactive.support import parse_data, parse_plots, parse_readouts

LINE = pd.DataFrame({"series": "fit", "x": [2, 0, 1], "y": [4, 0, 1]})
FRAMES = {"First": LINE, "Second": LINE.assign(y=2)}


def parse_paths(frames, **options):
    """Return the coordinates of each path that changes, in the first frame."""
    plot = parse_plots(fl.explore_frames(frames, **options))[0]
    paths = [e.get("d") for e in plot.iter() if e.get("data-track") and e.get("d")]
    return [np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", d), float) for d in paths]


def test_lines_are_sorted_by_x_on_axes_that_all_frames_share():
    (first,), (second,) = (parse_paths(FRAMES, initial_frame=i) for i in (0, 1))
    assert (np.diff(first[:, 0]) > 0).all()
    assert second[:, 1] == pytest.approx(first[[0, 2], 1].mean(), abs=0.1)


def test_band_runs_along_low_and_returns_along_high():
    band = LINE.assign(low=LINE["y"], high=9)
    outline, line = parse_paths(FRAMES | {"First": band})
    assert outline[:3].tolist() == line.tolist()
    assert outline[3:, 0].tolist() == line[::-1, 0].tolist()
    assert len(set(outline[3:, 1])) == 1


def test_groups_are_separate_lines_and_points_omit_missing_values():
    grouped = pd.concat([LINE.assign(group=1), LINE.assign(group=2, y=3)])
    (track,) = parse_data(fl.explore_frames(FRAMES | {"First": grouped}))["tracks"]
    assert [path.count("M") for path in track["d"]] == [2, 1]
    incomplete = FRAMES | {"First": LINE.assign(y=[1, None, 3])}
    assert len(parse_paths(incomplete, points=["fit"])[0]) == 2


def test_a_constant_series_is_not_stored_for_each_frame():
    assert parse_data(fl.explore_frames({"a": LINE, "b": LINE}))["tracks"] == []


def test_markers_and_scores_make_both_plots_draggable():
    figure = fl.explore_frames(
        FRAMES, markers=[0, 2], scores=[5, 3], score_limits=[100]
    )
    first, second = parse_data(figure)["cursorPositions"]
    assert first == parse_paths(FRAMES)[0][[0, 2], 0].tolist()
    assert second[0] < second[1]
    assert "100" in parse_plots(figure)[1].itertext()
    assert parse_readouts(figure) == ["First", "Second"]


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        ([LINE, LINE], {}, "dict of 2 to 60"),
        (dict.fromkeys(range(61), LINE), {}, "dict of 2 to 60"),
        (FRAMES | {"a": LINE[["x", "y"]]}, {}, r"frames\['a'\] has the columns"),
        (FRAMES | {"a": LINE.assign(y="text")}, {}, "must be numeric"),
        (FRAMES | {"a": LINE.loc[[0] * 2001]}, {}, "at most 2,000"),
        (FRAMES, {"points": ["data"]}, "the series are"),
        (FRAMES, {"markers": [1]}, "markers must have 2"),
        (FRAMES, {"scores": [1, np.nan]}, "scores must have 2"),
        (FRAMES, {"initial_frame": 2}, "from 0 to 1"),
    ],
)
def test_invalid_input_is_named(frames, options, message):
    with pytest.raises(ValueError, match=message):
        fl.explore_frames(frames, **options)
