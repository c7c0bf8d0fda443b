"""Puts the stylesheets in each page, so that its first paint waits for no request."""

import posixpath
import re
from functools import cache
from pathlib import Path

_STYLESHEET = re.compile(
    r'<link rel="stylesheet" [^>]*href="(?P<url>[./]*_static/[^"?]+\.css)[^>]*>'
)
# A comment that starts with ! is a licence.
_COMMENT = re.compile(r"/\*(?!!).*?\*/", re.DOTALL)
_RELATIVE_URL = re.compile(r"""(url\(["']?)(?!["']|\w+:|/|#|%23)""")
_MAX_INLINE_LENGTH = 60_000


def inline_stylesheets(page: Path) -> None:
    def inline(link: re.Match[str]) -> str:
        css = _read_stylesheet((page.parent / link["url"]).resolve())
        if not 0 < len(css) <= _MAX_INLINE_LENGTH or "@import" in css:
            return link[0]
        directory = posixpath.dirname(link["url"])
        return f"<style>{_RELATIVE_URL.sub(rf'\g<1>{directory}/', css)}</style>"

    html = _STYLESHEET.sub(inline, page.read_text(encoding="utf-8"))
    page.write_text(html, encoding="utf-8")


@cache
def _read_stylesheet(file: Path) -> str:
    css = file.read_text(encoding="utf-8") if file.is_file() else ""
    return re.sub(r"\n\s+", "\n", _COMMENT.sub("", css))
