"""Solutions come out when the instructor says, and not a moment or a byte before."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from forestlab.publish.cli import main
from forestlab.publish.errors import CourseError
from forestlab.publish.source import release
from forestlab.publish.source.release import resolve_releases
from tests.sample_course import configure, contents, holding, sample_course
from tests.support import build

LABS = {"labs/01-one": 1, "labs/02-two": 2, "labs/08-eight": 3}


def parse_setting(setting):
    return list(resolve_releases(yaml.safe_load(setting), LABS).values())


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("open", [True, True, True]),
        ("withheld", [False, False, False]),
        ("{}", [False, False, False]),
        ("{1: open, 2: withheld}", [True, False, False]),
        ("{02: open, 08: open}", [False, True, True]),
        ("{01-one: open, labs/02-two: open}", [True, True, False]),
        ("{1: 2001-03-01T09:00:00+11:00, 2: 2999-03-01T09:00Z}", [True, False, False]),
        ("{1: 2001-03-01 09:00 UTC, 8: 2001-03-01 09:00 +11:00}", [True, False, True]),
    ],
)
def test_setting_says_which_labs_are_open(setting, expected):
    assert [lab.is_open for lab in parse_setting(setting)] == expected


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("closed", "Set it to open, withheld"),
        ("", "Set it to open, withheld"),
        ("no", "Set it to open, withheld"),
        ("[1, 2]", "Set it to open, withheld"),
        ("{4: open}", "unknown lab, '4'"),
        ("{1: open, 01-one: withheld}", "twice"),
        ("{1: yes}", "with its zone"),
        ("{1: }", "with its zone"),
        ("{1: 2027-03-01}", "with its zone"),
        ("{1: 2027-03-01 09:00:00}", "with its zone"),
        ("{1: 01/03/2027 09:00 UTC}", "with its zone"),
        ("{1: 2027-03-01 09:00 AEDT}", "with its zone"),
        ("{1: 2027-03-01 09:00 Australia}", "with its zone"),
        ("{1: 2027-03-01T09:00+11:00 UTC}", "with its zone"),
    ],
)
def test_unclear_setting_is_an_error(setting, message):
    with pytest.raises(CourseError, match=message):
        parse_setting(setting)


def test_number_that_could_mean_two_labs_is_an_error():
    with pytest.raises(CourseError, match="could be labs/02-two or labs/01-one"):
        resolve_releases({1: "open"}, {"labs/02-two": 1, "labs/01-one": 2})


@given(st.integers(-9999, 9999).filter(bool), st.integers(-12 * 60, 14 * 60))
def test_a_moment_means_the_same_in_every_zone(minutes_ahead, zone_minutes):
    moment = datetime.now(UTC) + timedelta(minutes=minutes_ahead)
    written = moment.astimezone(timezone(timedelta(minutes=zone_minutes))).isoformat()
    assert parse_setting(f"1: {written}")[0].is_open == (minutes_ahead < 0)


def test_named_zone_follows_daylight_saving(monkeypatch):
    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2027, 2, 28, 22, 30, tzinfo=zone)  # 09:30 in Melbourne

    monkeypatch.setattr(release, "datetime", Clock)
    zone = "Australia/Melbourne"
    summer, winter, _ = parse_setting(
        f"1: 2027-03-01 09:00 {zone}\n2: 2027-07-01 09:00 {zone}"
    )
    assert summer.is_open
    assert winter.notice == "The solution opens on 1 July 2027 at 09:00 (AEST)."


@pytest.mark.parametrize(
    "config",
    [
        "forestlab_solutions: withheld",
        "sphinx:\n  forestlab_solutions:\n    1: open\n  config: {}",
        "sphinx:\n  config:\n    html_context:\n      forestlab_solutions: {1: open}",
        "sphinx:\n  config:\n    forestlab_solution: {1: open}",
        "sphinx:\n  config:\n    Forestlab-Solutoins: {1: open}",
        "sphinx:\n  config:\n    answers: withheld",
        "sphinx:\n  config:\n    forestlab_solutions: {}\n    forestlab_solutions: {}",
        "sphinx:\n  config:\n    forestlab_solutions: {1: withheld, 1: open}",
        "sphinx:\n  config:\n    forestlab_solutions: open\n    2: withheld",
        "sphinx:\n  config:\n    forestlab_solutions: withheld\nsphinx:\n  config: {}",
        "sphinx:\n  config:\n    forestlab_solutions:withheld",
        "sphinx:\n  config:\n    forestlab_solutions: {1: 2027-13-01T09:00:00Z}",
        "forestlab_solutions = withheld",
    ],
)
def test_setting_that_would_be_ignored_stops_the_notebooks(tmp_path, config):
    course = sample_course(tmp_path / "course")
    (course / "_config.yml").write_text(config)
    with pytest.raises(SystemExit, match=r"_config\.yml"):
        main(["notebooks", str(tmp_path / "out"), "--course", str(course)])
    assert not (tmp_path / "out").exists()


def test_misplaced_setting_stops_the_site(tmp_path):
    config = sample_course(tmp_path) / "_config.yml"
    config.write_text(config.read_text() + "forestlab_solutions: withheld\n")
    result = build(tmp_path)
    assert result.returncode != 0
    assert "would be ignored" in result.stdout
    assert not holding("wombat", tmp_path / "_build")


def test_withheld_solution_is_nowhere_even_over_an_open_build(tmp_path):
    site = sample_course(tmp_path) / "_build/html"

    def rebuild(solutions):
        result = build(configure(tmp_path, solutions))
        assert result.returncode == 0, result.stdout
        return {name for name in contents(site) if name.endswith(".webp")}

    # Notebooks beside the sources, as on Binder, must not become pages.
    main(["notebooks", str(tmp_path), "--course", str(tmp_path)])
    both_figures = rebuild("open")
    locations = holding("quokka", site)
    assert locations == {
        "labs/02-two.html",
        "downloads/solutions/02-two.ipynb",
        "downloads/forestlab-notebooks.zip/forestlab-notebooks/solutions/02-two.ipynb",
    }

    melbourne = timezone(timedelta(hours=11))
    figures = rebuild({1: "open", 2: datetime(2999, 3, 1, 9, tzinfo=melbourne)})
    assert not holding("quokka", site)
    assert holding("wombat", site)
    assert (len(figures), len(both_figures)) == (1, 2)
    page = (site / "labs/02-two.html").read_text(encoding="utf-8")
    assert "opens on 1 March 2999 at 09:00 (UTC+11:00)" in page
    assert "Solved notebook" not in page

    assert len(rebuild({2: "2001-03-01 09:00 Australia/Melbourne"})) == 1
    assert holding("quokka", site) == locations
    assert not holding("wombat", site)

    assert not rebuild({})
    assert not holding("quokka", site)
