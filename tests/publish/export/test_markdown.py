"""MyST reaches a notebook as Markdown that JupyterLab displays."""

import io
import re
import tempfile
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from forestlab.publish.errors import CourseError
from forestlab.publish.export.markdown.markup import DOLLAR_SIGN
from forestlab.publish.export.notebooks import create_notebook
from forestlab.publish.source.course import load_course
from tests.jupyterlab import jupyterlab
from tests.publish.export.support import (
    export_class,
    open_notebook,
    read_sources,
    write_files,
    write_lab,
)
from tests.sample_course import configure, holding
from tests.support import write_course

FILES = {
    "labs/x.csv": "a,b\n1,2\n",
    "labs/x.png": "",
    "book/dropped.md": "# Dropped",
    "labs/code.py": "def shown():\n    pass\n\n\ndef hidden():\n    pass\n",
}


def convert_page(root):
    course = load_course(root)
    notebook = create_notebook(course, course.labs[0], solved=False)
    return "\n\n".join(cell.source for cell in notebook.cells[1:])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("$40 or $5", f"{DOLLAR_SIGN}40 or {DOLLAR_SIGN}5"),
        (r"\$4, `$5`", f"{DOLLAR_SIGN}4, `$5`"),
        ("a\n\n% note\n\nb", "a\n\nb"),
        ("a\n% note\nb", "a\n\nb"),
        ("- a\n  % note\n- b <!-- note -->", "- a\n\n- b"),
        ("> a\n>\n> % note", "> a\n>\n>"),
        ("| a |\n|---|\n| {math}`x` <!-- n --> |", "| a |\n|---|\n| $x$  |"),
        ("```{todo}\nnote\n```\n\na", "a"),
        ("```{only} latex\nnote\n```\n\n```{only} html\na\n```", "a"),
        ("```{raw} html\n<b>a</b><!-- note -->\n```", "<b>a</b>"),
        ("```{eval-rst}\n*a*\n\n.. note\n```", "<p><em>a</em></p>"),
        ("[a][r]\n\n[r]: https://example.org/", "[a](https://example.org/)"),
        ("[data](x.csv)", "[data](labs/x.csv)"),
        ("{download}`data <x.csv>`", "[data](labs/x.csv)"),
        ("[dropped](../book/dropped.md)", "dropped"),
        ("{download}`source <01-own.md>`", "source"),
        ("![a](/labs/x.png) ![b](x.*)", "![a](labs/x.png) ![b](labs/x.png)"),
        (
            "[![a](x.png)](https://example.org)",
            "[![a](labs/x.png)](https://example.org)",
        ),
        ("{doc}`../home`, [](../home.md)", "Home, Home"),
        ("{term}`trees <tree>`, {func}`len`", "trees, `len`"),
        ("## A b\n\n[](#a-b) {sub}`2`", "## A b\n\nA b <sub>2</sub>"),
        ("```{code-block} r\n:linenos:\nx <- 1\n```", "```r\nx <- 1\n```"),
        (
            "```{literalinclude} code.py\n:pyobject: shown\n```",
            "```py\ndef shown():\n    pass\n```",
        ),
        (
            "```{csv-table}\n:file: x.csv\n:header-rows: 1\n```",
            "| a | b |\n| --- | --- |\n| 1 | 2 |",
        ),
        ("- ```{math}\n  x\n  ```\n- b", "- $$\n  x\n  $$\n\n- b"),
        ("```{glossary}\nLeaf\n  A node.\n```", "**Leaf**\n- A node."),
        ('+++ {"tags": ["remove-cell"]}\n\nnote\n\n+++\n\na', "a"),
    ],
)
def test_conversion(tmp_path, source, expected):
    assert convert_page(write_lab(tmp_path, source, FILES)).strip() == expected


_PLAIN_BLOCKS = [
    "Some *text*,  \nwith `{eq}` and `$5 <!-- code -->` and 5% more.",
    "* one\n* two\n    + nested $a_1 < b$",
    "3) a [link](https://example.org 'title') and <https://example.org>",
    "> quoted\nlazily",
    "~~~python\n% not a comment\n+++\n~~~",
    "a | b\n:-|-:\n1 | `x\\|y`",
    "$$\nx^2\n$$",
    "Heading\n-------",
    r"Escaped \{eq} \[brackets\], stages[0] and a < b &amp; c",
    "<details><summary>Raw</summary>\n\nHTML\n\n</details>",
]


@settings(max_examples=15)
@given(st.lists(st.sampled_from(_PLAIN_BLOCKS), min_size=1, max_size=8))
def test_plain_markdown_is_unchanged(blocks):
    source = "\n\n".join(blocks)
    with tempfile.TemporaryDirectory() as name:
        assert convert_page(write_lab(Path(name), source)) == source


def test_label_on_another_page_links_to_the_site(tmp_path):
    pages = {
        "labs/01-own": "# Own\n\n{ref}`my_label` and [](../book/read.md#a-section)",
        "book/read": "# Read\n\n(my_label)=\n## A section\n",
    }
    configure(write_course(tmp_path, pages), html={"baseurl": "https://example.org"})
    assert convert_page(tmp_path) == (
        "[A section](https://example.org/book/read.html#my-label) and "
        "[A section](https://example.org/book/read.html#a-section)"
    )


def test_include_of_itself_is_an_error(tmp_path):
    include = "```{include} loop.txt\n```"
    with pytest.raises(
        CourseError, match=r"01-own\.md: an include .* refers to itself"
    ):
        convert_page(write_lab(tmp_path, include, {"labs/loop.txt": include}))


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_lab(root, "", forestlab_solutions="withheld")
    image = io.BytesIO()
    Image.new("RGB", (120, 40), "teal").save(image, "png")
    config = yaml.safe_load((root / "_config.yml").read_text(encoding="utf-8"))
    files = {
        "_config.yml": yaml.safe_dump(config | {"bibtex_bibfiles": ["books.bib"]}),
        "books.bib": '@book{breiman, author={Leo Breiman and B. M{\\"u}ller}, '
        "title={{CART}}, year=1984}",
        "labs/01-own.md": Path(__file__).with_name("all_syntax.md").read_bytes(),
        "labs/_shared.txt": "Included text.\n\nSTOP includeSECRET",
        "labs/stump.png": image.getvalue(),
    }
    return export_class(write_files(root, files), tmp_path_factory.mktemp("class"))


def test_no_comment_or_myst_markup_reaches_the_notebook(exported):
    assert not holding("SECRET", exported)
    sources = read_sources(exported / "01-own.ipynb")
    assert not re.findall(r"\+\+\+|:::|```\{|\}`|\{\{|\[\^|\)=|myst_nb", sources)
    assert "The change is −25.6%" in sources


def test_jupyterlab_displays_all_the_syntax(exported, page):
    from playwright.sync_api import expect

    page.set_viewport_size({"width": 1280, "height": 3000})
    with jupyterlab(exported) as server:
        panel = open_notebook(page, server, "01-own.ipynb")
        rendered = panel.locator(".jp-RenderedMarkdown")
        expect(rendered.locator("mjx-container[display]")).to_have_count(5)
        expect(rendered.locator("summary mjx-container")).to_have_count(2)
        text = " ".join(" ".join(rendered.all_inner_texts()).split())
        for expected in [
            "A miss costs $40 and a false alarm $5, or $40 and $5. This is a forest of",
            "1 The footnote, with",
            "See (1), (2), Figure 1, Maths and",
            "as Breiman and Müller (1984) says",
            "Breiman, Müller (1984). CART.",
            "Figure 1. A stump.",
            "In the first tab.",
            "Warning Trees are greedy.",
            "Table 1. Costs",
            "Included text.",
            "The change is −25.6%, for *log_dist* <b>.",
            "Optional. About 4 minutes. Changed: It now counts rows.",
            "then see Exercise 1.1.",
        ]:
            assert expected in text
        assert text.count("$") == 6
        assert not re.findall(r"[\\`{]|second tab|Folded text|That one", text)
        assert not rendered.locator("mjx-merror, summary p, pre").count()
        assert rendered.locator("ol > li").count() == 2
        assert rendered.locator("td").count() == 2
        page.wait_for_function(
            "[...document.querySelectorAll('.jp-RenderedMarkdown img')]"
            ".filter((image) => image.naturalWidth === 120).length === 3"
        )
