"""The front page's map, which is derived from `_toc.yml` and the labs."""

import shutil

import pytest
from bs4 import BeautifulSoup

from forestlab.publish.site.progress.context import RenderContext
from forestlab.publish.site.progress.course_map import render_map, render_start
from forestlab.publish.source.course import load_course
from tests.labs import ROOT
from tests.publish.site.progress_course import (
    FRONT_PAGE,
    PARTS,
    build_progress_course,
    write_contents,
    write_progress_course,
)
from tests.support import build, write_course


def render_course(directory, render=render_map):
    course = load_course(directory)
    titles = {name: page.title for name, page in course.pages.items()}
    context = RenderContext(course, titles, course.contents[0].name, 3)
    return BeautifulSoup(render(context), "html.parser")


def select_texts(document, selector):
    return [element.get_text() for element in document.select(selector)]


def test_map_has_each_part_lab_and_reading_in_order(tmp_path):
    document = render_course(write_progress_course(tmp_path))
    assert select_texts(document, "h3") == list(PARTS)
    assert [link["href"] for link in document.select("a")] == [
        *["setup.html", "data.html", "../labs/01-first.html", "theory.html"],
        *["../labs/02-second.html", "../labs/03-third.html", "review.html"],
    ]
    assert select_texts(document, ".map-number") == ["Lab 1", "Lab 2", "Lab 3"]
    assert select_texts(document, ".map-title") == ["First", "Second", "Third"]
    assert select_texts(document, ".map-question")[0] == "Is x < y & <b>why</b>?"


def test_times_count_reading_and_core_exercises(tmp_path):
    document = render_course(write_progress_course(tmp_path))
    # At 130 words a minute, four sections of 127 words take 4 minutes, and two take 2.
    assert select_texts(document, ".map-time") == ["49 min", "2 min", "32 min"]
    assert select_texts(document, ".map-total") == ["2 labs, about 1 h 21 min", "1 lab"]


def test_start_follows_the_order_of_the_contents(tmp_path):
    write_progress_course(tmp_path)
    write_contents(tmp_path, {"Labs": ["labs/03-third", "labs/01-first"]})
    start = render_course(tmp_path, render_start)
    assert start.a["href"] == "../labs/03-third.html"
    assert start.span.get_text() == "Lab 1: Third"


def test_course_without_parts_or_labs_has_a_map_and_no_start(tmp_path):
    write_course(tmp_path, {"notes é": "# Notes\n"})
    assert render_course(tmp_path).a["href"] == "notes%20%C3%A9.html"
    assert not render_course(tmp_path).h3
    assert not render_course(tmp_path, render_start).a


def test_readings_do_not_come_before_the_answers_that_they_use():
    course = load_course(ROOT)
    get_index = list(course.pages).index
    assert get_index("labs/01-impurity") < get_index("book/impurity")
    assert get_index("book/out-of-bag") + 1 == get_index("labs/03-out-of-bag")
    assert all(lab.notebook.metadata.get("question") for lab in course.labs)


@pytest.mark.slow
def test_rebuild_updates_the_map_when_only_a_lab_changes(tmp_path_factory, tmp_path):
    course = build_progress_course(tmp_path_factory)
    lab = course / "labs/02-second.md"
    original = lab.read_text(encoding="utf-8")
    # The output is copied, so that the other tests keep the original site.
    shutil.copytree(course / "_build", tmp_path / "_build")
    try:
        edited = original.replace("Where?", "When?").replace(": Second", ": Renamed")
        lab.write_text(edited, encoding="utf-8")
        result = build(course, "--path-output", tmp_path)
    finally:
        lab.write_text(original, encoding="utf-8")
    assert result.returncode == 0, result.stdout
    assert "0 added, 1 changed" in result.stdout
    html = (tmp_path / "_build/html" / FRONT_PAGE).read_text(encoding="utf-8")
    document = BeautifulSoup(html, "html.parser")
    assert select_texts(document, ".map-title")[1] == "Renamed"
    assert select_texts(document, ".map-question")[1] == "When?"
    assert document.select("script[src*=course-map]")
