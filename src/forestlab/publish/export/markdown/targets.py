"""Indexes what a page's text can refer to: labels, footnotes and link definitions."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from markdown_it.token import Token
from myst_parser.mdit_to_docutils.base import default_slugify

from forestlab.publish.export.markdown.parser import Directive, Parser, parse_directive
from forestlab.publish.source.markdown import is_literal_block
from forestlab.publish.source.page import Page

_NUMBERED_KINDS = {
    "figure": "Figure",
    "figure-md": "Figure",
    "glue:figure": "Figure",
    "table": "Table",
    "list-table": "Table",
    "csv-table": "Table",
    "math": "Equation",
    "glue:math": "Equation",
}


@dataclass(frozen=True)
class Target:
    title: str = ""  # in MyST
    kind: str = ""  # "Figure", "Table" or "Equation", if it has a number
    number: str = ""


@dataclass
class PageIndex:
    targets: dict[str, Target] = field(default_factory=dict)  # by lower-case label
    footnotes: dict[str, str] = field(default_factory=dict)
    link_definitions: dict[str, dict[str, str]] = field(default_factory=dict)


def get_label(directive: Directive) -> str:
    default = directive.argument if directive.name == "figure-md" else ""
    options = directive.options
    return (options.get("name") or options.get("label") or default).lower()


def index_page(
    page: Page, parser: Parser, read_include: Callable[[Directive], str]
) -> PageIndex:
    index = PageIndex()
    counts: Counter[str] = Counter()

    def add_target(label: str, title: str, kind: str = "") -> None:
        counts[kind] += 1
        index.targets[label] = Target(title, kind, str(counts[kind]) if kind else "")

    def index_source(source: str) -> None:
        tokens = parser.parse_blocks(source)
        label = ""  # of a `(label)=` line just before the token
        for position, token in enumerate(tokens):
            if token.type == "heading_open":
                title = tokens[position + 1].content
                index.targets.setdefault(default_slugify(title), Target(title))
                add_target(label, title)
            elif token.type == "math_block_label":
                add_target(token.info.lower(), "", "Equation")
            elif token.type == "definition":
                definition = {"href": token.meta["url"], "title": token.meta["title"]}
                index.link_definitions.setdefault(token.meta["id"], definition)
            elif token.type == "footnote_reference_open":
                index.footnotes[token.meta["label"]] = _extract_footnote(source, token)
            elif token.type.endswith("fence") and not is_literal_block(token):
                index_directive(parse_directive(token), label)
            label = token.content.lower() if token.type == "myst_target" else ""
            if label:
                add_target(label, "")

    def index_directive(directive: Directive, preceding_label: str) -> None:
        title = directive.argument
        if directive.name.endswith("figure"):
            title = directive.body.partition("\n\n")[0]
        if label := get_label(directive) or preceding_label:
            add_target(label, title, _NUMBERED_KINDS.get(directive.name, ""))
        is_include = directive.name == "include"
        index_source(read_include(directive) if is_include else directive.body)

    for cell in page.select_cells("title", "text", "hint", "quiz"):
        index_source(cell.source)
    for label, exercise in page.exercises.items():
        add_target(label.lower(), exercise.name)
    index.targets.pop("", None)
    return index


def _extract_footnote(source: str, token: Token) -> str:
    start, end = token.map or (0, 0)
    first_line, *other_lines = source.split("\n")[start:end]
    text = re.sub(r"^.*?\]:\s*", "", first_line)
    return f"{text}\n{textwrap.dedent('\n'.join(other_lines))}".strip()
