"""Builds the Pagefind index, with one record for each section of a page."""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape, unescape
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

# Solutions, hints and quizzes would show answers. The rest would be noise in excerpts.
_EXCLUDED = [
    "details:not(.optional)",
    "summary",
    ".quiz",
    ".cell_output",
    ".headerlink",
    ".toolbar",
    ".duration",
    ".minutes",
    ".withheld",
    ".equation",
]
# No section starts inside a solution. The text after an exercise has its own anchor.
_SECTION_START = re.compile(r'(?=<section\b[^>]* id="|<span id="after-)')
_HEADING = re.compile(r"<h(?P<level>\d)>(?P<text>.*?)<a class=\"headerlink", re.DOTALL)
_UNUSED_FILES = ("pagefind-*ui*", "pagefind-highlight.js")


@dataclass
class SearchIndex:
    records: list[str] = field(default_factory=list)

    def add_page(
        self, app: Sphinx, name: str, template: str, context: dict[str, str], *_: object
    ) -> None:
        if name in app.env.found_docs:
            url = app.builder.get_target_uri(name)
            self.records += _split_sections(url, context.get("body", ""))

    def write(self, app: Sphinx, exception: Exception | None) -> None:
        if exception or not self.records:
            return
        output_directory = Path(app.outdir, "_static", "pagefind")
        with TemporaryDirectory() as directory:
            for index, record in enumerate(self.records):
                Path(directory, f"{index}.html").write_text(record, encoding="utf-8")
            subprocess.run(
                [
                    *[sys.executable, "-m", "pagefind_bin", "--silent"],
                    *["--site", directory, "--output-path", str(output_directory)],
                    *["--exclude-selectors", ",".join(_EXCLUDED)],
                    *["--force-language", app.config.language],
                ],
                check=True,
            )
        for file in [f for name in _UNUSED_FILES for f in output_directory.glob(name)]:
            file.unlink()


def _split_sections(url: str, body: str) -> Iterator[str]:
    page_title = section_title = ""
    # Pagefind stores the first image's alt text, even from an excluded element.
    body = re.sub(r"<img\b[^>]*>", "", body)
    for section in _SECTION_START.split(body)[1:]:
        anchor = section.partition(' id="')[2].partition('"')[0]
        title = section_title
        if heading := _HEADING.search(section):
            title = unescape(re.sub(r"<[^>]*>", "", heading["text"]))
            page_title = page_title or title
            if 'class="exercise"' not in section:
                section_title = title
        metadata = {"title": title, "page": page_title, "link": f"{url}#{anchor}"}
        tags = (
            f'<meta data-pagefind-meta="{name}[content]" content="{escape(value)}">'
            for name, value in metadata.items()
        )
        yield f"<html><head>{''.join(tags)}</head><body>{section}</body></html>"


def _disable_sphinx_index(app: Sphinx) -> None:
    """Sphinx's own index would hold solutions. Its search page is kept."""
    assert isinstance(app.builder, StandaloneHTMLBuilder)
    app.builder.search = False


def setup(app: Sphinx) -> None:
    index = SearchIndex()
    app.connect("builder-inited", _disable_sphinx_index)
    app.connect("html-collect-pages", lambda _: [("search", {}, "search.html")])
    app.connect("html-page-context", index.add_page)
    app.connect("build-finished", index.write)
