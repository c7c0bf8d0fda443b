"""A small course with the real front page and review page, built once for all tests."""

from contextlib import contextmanager
from functools import cache

import yaml

from tests.labs import ROOT
from tests.support import build, make_cell, serve, write_course

FRONT_PAGE = "book/welcome.html"
REVIEW_PAGE = "book/review.html"
FIRST_LAB = "labs/01-first.html"
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True}
PARTS = {
    "Start here": ["book/setup", "book/data"],
    "Core": ["labs/01-first", "book/theory", "labs/02-second"],
    "Further": ["labs/03-third"],
    "Reference": ["book/review"],
}
_PARAGRAPHS = "".join(f"Paragraph {n} has five words.\n\n" for n in range(25))
_CHECK = """\
from forestlab.checks.expect import Case, expect_cases


def check_double(double):
    expect_cases(double, [Case((2,), 4), Case((-1.5,), -3)])
"""


def make_exercise(label, options="", starter="", solution=""):
    return (
        f"```{{exercise-start}} Task {label}\n:label: {label}\n{options}\n```\n\n"
        f"Do the task.\n{starter}\n```{{hint}}\nThink.\n```\n\n"
        f"```{{solution-start}}\n```\n\n{_PARAGRAPHS}{solution}"
        "```{solution-end}\n```\n\n"
    )


def make_quiz(topic):
    return (
        f"```{{quiz}}\nWhat is {topic}, given $p^2$?\n\n- [ ] Not {topic}\n"
        "  > A quokka disagrees. See [the other lab](02-second.md).\n"
        f"- [x] It is {topic}\n  > A wombat agrees.\n```\n\n"
    )


def make_lab(title, question, *sections):
    body = "".join(
        f"## Section {number}\n\n{_PARAGRAPHS}{section}"
        for number, section in enumerate(sections, 1)
    )
    return f"---\nquestion: {question}\n---\n# Lab 9: {title}\n\n{body}"


def write_contents(directory, parts):
    contents = {
        "format": "jb-book",
        "root": "book/welcome",
        "parts": [
            {"caption": caption, "chapters": [{"file": name} for name in names]}
            for caption, names in parts.items()
        ],
    }
    (directory / "_toc.yml").write_text(yaml.safe_dump(contents), encoding="utf-8")


def write_progress_course(directory):
    pages = {
        name: (ROOT / f"{name}.md").read_text(encoding="utf-8")
        for name in ("book/welcome", "book/review")
    }
    pages |= {
        "book/setup": "# Set-up\n",
        "book/data": "# The data\n",
        "book/theory": f"# Theory\n\n{_PARAGRAPHS * 2}",
        "labs/01-first": make_lab(
            "First",
            "Is x < y & <b>why</b>?",
            make_exercise(
                "double",
                ":minutes: 20\n:editor:",
                make_cell("def double(x):\n    return ..."),
                make_cell("def double(x):\n    return 2 * x"),
            ),
            make_exercise("explain", ":minutes: 25"),
            make_exercise("extra", ":minutes: 9\n:optional:"),
            make_quiz("purity") + make_quiz("depth"),
        ),
        "labs/02-second": make_lab(
            "Second", "Where?", make_exercise("cut", ":minutes: 30"), make_quiz("gain")
        ),
        "labs/03-third": "# Third\n",
    }
    write_course(directory, pages)
    write_contents(directory, PARTS)
    (directory / "labs/checks").mkdir()
    (directory / "labs/checks/01-first.py").write_text(_CHECK, encoding="utf-8")
    return directory


def build_progress_course(tmp_path_factory):
    return _build_once(tmp_path_factory.getbasetemp() / "progress-course")


@cache
def _build_once(directory):
    course = write_progress_course(directory)
    result = build(course)
    assert result.returncode == 0, result.stdout
    return course


@contextmanager
def serve_progress_site(tmp_path_factory):
    """Serve the site at /trees/, whose URL is yielded, and again at /trees/other/."""
    site = build_progress_course(tmp_path_factory) / "_build/html"
    root = tmp_path_factory.mktemp("host")
    (root / "trees").mkdir()
    (root / "trees/other").symlink_to(site)
    for path in site.iterdir():
        (root / "trees" / path.name).symlink_to(path)
    with serve(root) as url:
        yield f"{url}/trees/"


def get_checkbox(page, label):
    return page.locator(f"[data-exercise={label}] .exercise-status input")


def get_option(page, index, kind):
    return page.locator(".quiz").nth(index).locator(f".{kind} > summary")


def fill_storage(page):
    page.evaluate(
        """() => {
        for (let size = 2 ** 22, index = 0; size >= 1; ) {
            try { localStorage.setItem(`filler${index++}`, "x".repeat(size)); }
            catch { size /= 2; }
        }
    }"""
    )
