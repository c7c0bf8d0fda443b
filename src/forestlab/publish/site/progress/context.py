"""The input of every directive that is rendered from the whole course."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from sphinx.util.osutil import relative_uri

from forestlab.publish.source.course import Course


@dataclass(frozen=True)
class RenderContext:
    course: Course
    titles: Mapping[str, str]  # as plain text, by page name
    page_name: str  # of the page that has the directive
    heading_level: int  # one below that of the directive's section

    def get_url(self, name: str) -> str:
        return relative_uri(f"{quote(self.page_name)}.html", f"{quote(name)}.html")

    def render_link(self, name: str, text: str = "") -> str:
        return f'<a href="{self.get_url(name)}">{escape(text or self.titles[name])}</a>'

    def render_heading(self, html: str) -> str:
        return f"<h{self.heading_level}>{html}</h{self.heading_level}>"
