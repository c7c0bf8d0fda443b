"""What the conversion of one page looks up, and what it collects on the way."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from docutils.nodes import make_id
from jinja2 import ChainableUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment
from markdown_it.utils import EnvType
from myst_parser.config.main import MdParserConfig, merge_file_level

from forestlab.publish.export.markdown.citations import Bibliography
from forestlab.publish.export.markdown.glue import MimeBundle, collect_glued_values
from forestlab.publish.export.markdown.links import LinkResolver
from forestlab.publish.export.markdown.parser import Directive, Parser
from forestlab.publish.export.markdown.targets import PageIndex, Target, index_page
from forestlab.publish.source.course import Course
from forestlab.publish.source.files import read_text
from forestlab.publish.source.page import Page

_MISSING_VALUE = {"text/plain": "'?'"}
_parsers: dict[str, Parser] = {}


@dataclass
class Context:
    course: Course
    page: Page  # only the cells that the notebook shows
    links: LinkResolver
    executed_pages: Mapping[str, Page]
    footnote_labels: list[str] = field(default_factory=list)  # in order of first use
    _glued_values: dict[str, dict[str, MimeBundle]] = field(default_factory=dict)

    @cached_property
    def config(self) -> MdParserConfig:
        metadata = self.page.notebook.metadata
        return merge_file_level(
            self.course.settings.markdown, metadata, lambda *_: None
        )

    @cached_property
    def parser(self) -> Parser:
        key = repr(self.config)
        if key not in _parsers:
            _parsers[key] = Parser(self.config)
        return _parsers[key]

    @cached_property
    def index(self) -> PageIndex:
        return index_page(self.page, self.parser, self.read_include)

    @cached_property
    def bibliography(self) -> Bibliography:
        return Bibliography(self.course)

    @cached_property
    def environment(self) -> EnvType:
        """What markdown-it needs to resolve `[text][label]`."""
        has_definition = any("]:" in cell.source for cell in self.page.cells)
        return {"references": self.index.link_definitions if has_definition else {}}

    def find_target(self, label: str) -> tuple[Target, str]:
        """Return the target of a label on any page, and its URL if it has one."""
        for page in self.course.pages.values():
            if label in page.exercises:
                url = self.links.build_page_url(page, make_id(label))
                return Target(page.exercises[label].name), url
        if target := self.index.targets.get(label.lower()):
            return target, ""
        for page in self.course.pages.values():
            is_named = any(label.lower() in c.source.lower() for c in page.cells)
            if is_named and (target := self.find_page_target(page, label)):
                prefix = "equation-" if target.kind == "Equation" else ""
                url = self.links.build_page_url(page, make_id(prefix + label))
                # The site has its own numbers for figures and equations.
                return Target(target.title, target.kind), url
        return Target(), ""

    def get_number(self, label: str) -> str:
        """Return the number of a figure, table or equation, if it has one."""
        return self.index.targets.get(label.lower(), Target()).number if label else ""

    def find_page_target(self, page: Page, label: str) -> Target | None:
        public_page = self.course.withhold_solutions(page)
        links = LinkResolver(self.course, public_page, solved=False)
        other = Context(self.course, public_page, links, self.executed_pages)
        return other.index.targets.get(label.lower())

    def get_glued_value(self, key: str) -> MimeBundle:
        """Look up `key` or `page::key`, but never in a withheld solution."""
        path, _, key = key.rpartition("::")
        other = self.links.find_page(path) if path else self.page
        page = self.executed_pages.get(other.name) if other else None
        if page is None:
            return _MISSING_VALUE
        if page.name not in self._glued_values:
            public_page = self.course.withhold_solutions(page)
            self._glued_values[page.name] = collect_glued_values(public_page)
        return self._glued_values[page.name].get(key, _MISSING_VALUE)

    def render_substitution(self, expression: str) -> str:
        variables = {
            **self.config.substitutions,
            "env": {"docname": self.page.name, "config": self.course.settings},
        }
        environment = SandboxedEnvironment(undefined=ChainableUndefined)
        try:
            return environment.from_string(f"{{{{{expression}}}}}").render(variables)
        except TemplateError:
            return ""  # as on the site, whose build warns of it

    def read_include(self, directive: Directive) -> str:
        if not (path := self.links.find_file(directive.argument)):
            return ""
        options = directive.options
        lines = read_text(self.course.root, path).split("\n")
        start, end = options.get("start-line"), options.get("end-line")
        try:
            text = "\n".join(lines[int(start or 0) : int(end) if end else None])
        except ValueError:
            return ""  # as on the site, whose build warns of it
        if marker := options.get("start-after"):
            text = text.partition(marker)[2]
        if marker := options.get("end-before"):
            text = text[: max(text.find(marker), 0)]
        self.links.include_directories.append(posixpath.dirname(path))
        return re.sub(r"(?s)\A---\n.*?\n---\n", "", text)
