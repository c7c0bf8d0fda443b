"""Furo, with the book's layout, stylesheets and maths font."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from forestlab.publish.site.inline_assets import inline_stylesheets
from forestlab.publish.site.maths_font import collect_symbols, write_font

STATIC = Path(__file__).parent / "static"
_TEMPLATES = Path(__file__).parent / "templates"
# What the book's own stylesheets and site.js replace.
_REPLACED_ASSETS = re.compile(
    r"mystnb\.|copybutton|clipboard|furo\.js|furo-extensions"
    r"|doctools|documentation_options|sphinx_highlight"
)
_DESIGN_ASSETS = re.compile(r"sphinx-design|design-tabs|furo-extensions")
_MAX_DESCRIPTION_LENGTH = 200


def _configure(app: Sphinx, config: Config) -> None:
    # The course's own templates and static files take precedence.
    config.templates_path = [*config.templates_path, str(_TEMPLATES)]
    config.html_static_path = [str(STATIC), *config.html_static_path]
    config.html_favicon = config.html_favicon or str(STATIC / "tree.svg")
    config.html_permalinks_icon = "#"


def _adjust_page(
    app: Sphinx,
    name: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    body = context.get("body", "")
    uses_design = re.search(r'class="[^"]*\bsd-', body)
    for assets in (context["css_files"], context["script_files"]):
        assets[:] = [
            asset
            for asset in assets
            if (
                uses_design
                if _DESIGN_ASSETS.search(str(asset.filename))
                else not _REPLACED_ASSETS.search(str(asset.filename))
            )
        ]
    # Sphinx marks the menu's captions as headings with no level.
    menu = context["furo_navigation_tree"]
    context["furo_navigation_tree"] = menu.replace(' role="heading"', "")
    # For screen readers: no label that hides a fold's text, and no empty header cell.
    body = body.replace(' aria-label="Toggle hidden content"', "")
    body = body.replace('<th class="head"><p></p></th>', "<td></td>")
    # Whatever can scroll sideways must be reachable by keyboard.
    body = body.replace("<pre>", '<pre tabindex="0">')
    table = '<div class="table-wrapper'
    context["body"] = body.replace(table, table.replace("<div", '<div tabindex="0"'))
    if doctree and (paragraph := doctree.next_node(nodes.paragraph)):
        words = " ".join(paragraph.astext().split())
        context["description"] = words[:_MAX_DESCRIPTION_LENGTH]


def _finish(app: Sphinx, exception: Exception | None) -> None:
    if not exception:
        site = Path(app.outdir)
        files = [site / f"{name}.html" for name in [*app.env.found_docs, "search"]]
        pages = (file.read_text(encoding="utf-8") for file in files)
        font_file = site / "_static/maths.woff2"
        write_font(collect_symbols(pages), font_file, Path(app.doctreedir))
        for file in files:
            inline_stylesheets(file)


def setup(app: Sphinx) -> None:
    app.setup_extension("furo")  # early, so that its settings are known
    app.setup_extension("forestlab.publish.site.search")
    for name in ("forestlab.css", "layout.css", "print.css"):
        app.add_css_file(name, priority=700)
    app.add_js_file("site.js", loading_method="defer")
    app.connect("config-inited", _configure)
    app.connect("html-page-context", _adjust_page, priority=900)
    app.connect("build-finished", _finish, priority=900)  # after Furo's own styles
