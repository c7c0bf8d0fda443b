"""Adds the progress directives to Sphinx, and gives each page its script and styles."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective

from forestlab.publish.site.progress.bundle import bundle_modules
from forestlab.publish.site.progress.context import RenderContext
from forestlab.publish.site.progress.course_map import render_map, render_start
from forestlab.publish.site.progress.outline import PageOutline, outline_course
from forestlab.publish.site.progress.review import render_progress_file, render_review
from forestlab.publish.source.course import Course

_STATIC_DIRECTORY = Path(__file__).parent / "static"
_METADATA_KEY = "forestlab_directives"


@dataclass(frozen=True)
class _Component:
    render: Callable[[RenderContext], str]
    module: str
    stylesheet: str


_COMPONENTS = {
    "course-start": _Component(render_start, "course-map", "course-map.css"),
    "course-map": _Component(render_map, "course-map", "course-map.css"),
    "course-review": _Component(render_review, "course-review", "review.css"),
    "progress-file": _Component(render_progress_file, "progress-file", "review.css"),
}


class Placeholder(nodes.General, nodes.Element):
    """Replaced at each write, since its page is not read again when a lab changes."""


class PlaceholderDirective(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        metadata = self.env.metadata[self.env.docname]
        metadata.setdefault(_METADATA_KEY, []).append(self.name)
        return [Placeholder(directive=self.name)]


@dataclass
class _Progress:
    course: Course

    @cached_property
    def outlines(self) -> dict[str, PageOutline]:
        return {outline.name: outline for outline in outline_course(self.course)}

    def render_placeholders(
        self, app: Sphinx, doctree: nodes.document, name: str
    ) -> None:
        for node in list(doctree.findall(Placeholder)):
            titles = {page: title.astext() for page, title in app.env.titles.items()}
            level = min(_count_sections_above(node) + 1, 6)
            context = RenderContext(self.course, titles, name, level)
            html = _COMPONENTS[node["directive"]].render(context)
            node.replace_self(nodes.raw("", html, format="html"))

    def link_assets(self, app: Sphinx, name: str, *_: object) -> None:
        components = [_COMPONENTS[d] for d in _list_directives(app, name)]
        modules = {component.module for component in components}
        stylesheets = {component.stylesheet for component in components}
        if outline := self.outlines.get(name):
            if outline.core or outline.optional:
                modules.add("exercises")
            if outline.quizzes:
                modules.add("quizzes")
        shared = ["progress.css"] if modules else []
        for stylesheet in ["progress-menu.css", *shared, *sorted(stylesheets)]:
            app.add_css_file(stylesheet, priority=710)
        # The position comes last, after the elements that the other modules add.
        entry_names = [*sorted(modules), "menu", "position"]
        path = f"progress/{'.'.join(entry_names)}.js"
        file = Path(app.outdir, "_static", path)
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            script = bundle_modules(entry_names, self._serialize_outline(app))
            file.write_text(script, encoding="utf-8")
        app.add_js_file(path, 500, "defer", **{"data-page": name})

    def _serialize_outline(self, app: Sphinx) -> str:
        names = (entry.name for entry in self.course.contents)
        reviews = (n for n in names if "course-review" in _list_directives(app, n))
        outline = {
            "title": self.course.settings.title,
            "reviewPage": next(reviews, None),
            "pages": [asdict(page) for page in self.outlines.values()],
        }
        return json.dumps(outline, separators=(",", ":"))


def register_progress(app: Sphinx, course: Course) -> None:
    progress = _Progress(course)
    for name in _COMPONENTS:
        app.add_directive(name, PlaceholderDirective)
    app.connect("config-inited", _add_static_directory)
    app.connect("doctree-resolved", progress.render_placeholders)
    app.connect("html-page-context", progress.link_assets)


def _add_static_directory(app: Sphinx, config: Config) -> None:
    config.html_static_path = [str(_STATIC_DIRECTORY), *config.html_static_path]


def _list_directives(app: Sphinx, page_name: str) -> list[str]:
    return list(app.env.metadata.get(page_name, {}).get(_METADATA_KEY, []))


def _count_sections_above(node: nodes.Element) -> int:
    if node.parent is None:
        return 0
    return isinstance(node.parent, nodes.section) + _count_sections_above(node.parent)
