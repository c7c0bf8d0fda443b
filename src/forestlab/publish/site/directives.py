"""The directives that stock Jupyter Book takes from its theme or from a script."""

import re

from docutils import nodes
from docutils.parsers.rst.directives.body import Sidebar
from sphinx.application import Sphinx
from sphinx.locale import admonitionlabels
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator
from sphinx_togglebutton import Toggle

from forestlab.publish.site.diagnostics import FATAL
from forestlab.publish.source.blocks import STRUCTURAL_DIRECTIVES

_logger = logging.getLogger(__name__)


class Margin(Sidebar):
    """A sidebar whose title is optional."""

    required_arguments, optional_arguments = 0, 1


class MisplacedDirective(SphinxDirective):
    """Reached only through `{include}` or reStructuredText, which are not withheld."""

    has_content = True
    optional_arguments, final_argument_whitespace = 1, True

    def run(self) -> list[nodes.Node]:
        message = f"{{{self.name}}} must be at the top level of a page, not included."
        _logger.error("%s", message, location=self.get_location(), type=FATAL)
        return []


class Details(nodes.Element):
    pass


class Summary(nodes.TextElement):
    pass


def convert_dropdowns(app: Sphinx, doctree: nodes.document) -> None:
    """Turn each `{toggle}` and each `dropdown` admonition into `<details>`."""
    for node in list(doctree.findall(nodes.Element)):
        is_admonition = isinstance(node, nodes.Admonition)
        if "toggle" in node["classes"] or (
            is_admonition and "dropdown" in node["classes"]
        ):
            title: nodes.Node = nodes.title(
                "", str(admonitionlabels.get(node.tagname, "Show"))
            )
            children = node.children if is_admonition else [node]
            if children and isinstance(children[0], nodes.title):
                title, *children = children
            details = Details(
                classes=["dropdown"], open="toggle-shown" in node["classes"]
            )
            if is_admonition:
                details["ids"] = node["ids"]
            node.parent.replace(node, details)
            details.extend([Summary("", "", *title.children), *children])


def use_minus_signs(app: Sphinx, doctree: nodes.document) -> None:
    """Python formats a glued negative number with a hyphen."""
    for node in doctree.findall(nodes.inline):
        if "pasted-text" in node["classes"] and re.match(r"-\d", node.astext()):
            node[:] = [nodes.Text(f"−{node.astext()[1:]}")]


def _visit_details(translator: HTML5Translator, node: Details) -> None:
    tag = translator.starttag(node, "details")
    translator.body.append(tag.replace(">", " open>", 1) if node["open"] else tag)


def setup(app: Sphinx) -> None:
    app.add_directive("margin", Margin, override=True)
    app.add_directive("toggle", Toggle, override=True)
    for name in STRUCTURAL_DIRECTIVES:
        app.add_directive(name, MisplacedDirective, override=True)
    app.add_node(
        Details, html=(_visit_details, lambda t, _: t.body.append("</details>"))
    )
    app.add_node(
        Summary,
        html=(
            lambda t, _: t.body.append("<summary>"),
            lambda t, _: t.body.append("</summary>"),
        ),
    )
    app.connect("doctree-read", convert_dropdowns, priority=400)
    app.connect("doctree-read", use_minus_signs)
