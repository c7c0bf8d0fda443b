"""Pages written for stock Jupyter Book build unchanged, and show what stock shows."""

import re
import shutil
from pathlib import Path

import jupyter_book
import pytest
import yaml
from bs4 import BeautifulSoup

from tests.support import build, write_course

PAGES = Path(__file__).parent / "pages"
TEMPLATE = Path(jupyter_book.__file__).parent / "book_template"
LAB_PREFIXES = ("10", "18", "19", "29")
CONTENTS = """
format: jb-book
root: home
parts:
  - caption: Template
    chapters: [{file: template/intro, sections: [{glob: "template/[mn]*"}]}]
  - caption: Reading
    chapters: [{glob: book/*}]
  - caption: Labs
    chapters: [{glob: labs/*}]
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("ordinary") / "mon cours é", {})
    shutil.copytree(TEMPLATE, course / "template")
    for directory in ("book", "labs", "data"):
        (course / directory).mkdir()
    for file in PAGES.iterdir():
        is_page = file.suffix in (".md", ".ipynb")
        if not is_page or file.name.startswith(LAB_PREFIXES):
            shutil.copy(file, course / "labs")
        if not file.name.startswith(LAB_PREFIXES):
            shutil.copy(file, course / "book")
    (course / "data/mine.csv").write_text("my,table\n")
    (course / "_toc.yml").write_text(CONTENTS)
    config = yaml.safe_load((course / "_config.yml").read_text())
    config["bibtex_bibfiles"] = ["template/references.bib"]
    (course / "_config.yml").write_text(yaml.safe_dump(config))
    result = build(course)
    assert result.returncode == 0, result.stdout
    return course / "_build/html", result.stdout


def read_article(built, name):
    file = min(built[0].glob(f"*/{name}*.html"), key=lambda path: len(path.name))
    return BeautifulSoup(file.read_text(encoding="utf-8"), "html.parser").article


@pytest.mark.parametrize(
    ("name", "selector", "text"),
    [
        ("03", "details.hide", "print"),
        ("03", ".cell_output", "ran"),
        ("04", "math mtable", "2pq"),
        ("05", ".equation math", "g=2pq"),
        ("06", "p", "Bare: a miss costs $40 and a false alarm $5 each."),
        ("06", "p", "Escaped: a miss costs $40 and a false alarm $5 each."),
        ("14", ".cell_output", "hello"),
        ("15", ".admonition.note", "Trees are greedy."),
        ("15", "a[href='https://example.org/trees']", "example.org"),
        ("15", "li:has(input[type=checkbox])", "an item to do"),
        ("15", "aside.footnote", "The footnote."),
        ("16", ".cell_output", "0.75"),
        ("19", ".exercise > p", "Count the errors."),
        ("19", ".exercise > details.solution", "One."),
        ("20", "figure figcaption", "A stump."),
        ("25", ".cell_output", (PAGES / "threshold.txt").read_text().strip()),
        ("26", ".cell_output", "4"),
        ("27", ".cell_output", "100"),
        ("29", ".cell_output", "my,table"),
        ("30", "p", "A forest of five hundred trees"),
        ("30", "kbd", "Enter"),
        ("30", "a[href='#stump-figure']", "Fig."),
        ("30", "#equation-gini-equation .eqno", "("),
        ("30", "a[href='#term-leaf']", "leaf"),
        ("30", "details.sd-dropdown", "Inside the design dropdown."),
        ("30", "details.dropdown > summary", "Folded admonition"),
        ("30", "details.dropdown", "Inside the toggle."),
        ("30", "aside.sidebar", "A side remark."),
        ("30", ".sd-tab-content", "Second tab."),
        ("30", "table caption", "A list table"),
        ("30", ".highlight-markdown", "{solution-start}"),
        ("30", ".cell_output em", "output"),
        ("30", ".cell_output b", "HTML output"),
        ("30", ".cell_output math", "α2"),
        ("30", "table.dataframe", "39.1"),
        ("30", "p", "The error is 2.6%, and the change is −0.25."),
        ("30", "figure:has(img) figcaption", "A glued plot."),
        ("30", ".traceback", "ZeroDivisionError"),
        ("30", "details.hide .cell_output", "timed"),
        ("30", "a[href='#plain-exercise']", "Exercise 1"),
        ("30", "details.solution", "Solution to Exercise 1"),
        ("intro", ".toctree-wrapper a", "Markdown Files"),
        ("markdown", ".citation", "Holdgraf"),
        ("markdown-notebooks", ".cell_output", "4"),
        ("notebooks", ".equation math", "mean"),
    ],
)
def test_page_shows(built, name, selector, text):
    elements = read_article(built, name).select(selector)
    assert any(text in " ".join(element.text.split()) for element in elements)


@pytest.mark.parametrize("name", ["10", "11", "20", "30", "notebooks"])
def test_images_are_copied(built, name):
    images = read_article(built, name).select("img[src^='../']")
    assert images
    assert all((built[0] / "book" / image["src"]).is_file() for image in images)


def test_alt_text_may_hold_a_colon_and_quotes(built):
    plot = read_article(built, "30").select_one("img.plot")
    assert plot["alt"] == 'A line that rises: from 1 to 2, with "quotes" in its text.'


def test_removed_cells_and_comments_are_not_shown(built):
    assert "seed" not in read_article(built, "21").text
    assert "exam" not in str(read_article(built, "18"))
    assert "glue(" not in read_article(built, "30").text


def test_only_house_style_gives_warnings(built):
    warnings = re.findall(
        r"(\S+.*?): WARNING: (.{18})", re.sub(r"\x1b\[[\d;]*m", "", built[1])
    )
    unexpected = [
        w
        for w in warnings
        if not w[1].startswith(("the image", "the figure", "the cell shows"))
    ]
    assert unexpected == []


def test_no_page_loads_a_script_or_style_from_a_third_party(built):
    for file in built[0].rglob("*.html"):
        page = BeautifulSoup(file.read_text(encoding="utf-8"), "html.parser")
        assert not page.select("script[src^=http], link[rel=stylesheet][href^=http]")
