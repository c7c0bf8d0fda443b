"""Bundles the modules in `browser/` into one classic script, without Node.js."""

import json
import re
from functools import cache
from pathlib import Path

BROWSER_DIRECTORY = Path(__file__).parent / "browser"
# The modules share one scope, so no two may declare the same name.
_MODULE_SYNTAX = re.compile(r"^import [^;]+;|^export ", re.MULTILINE)
_COMMENT = re.compile(r"/\*.*?\*/|^ *//[^\n]*", re.MULTILINE | re.DOTALL)


@cache
def script() -> str:
    """Return the figures' JavaScript and CSS, which observes each figure in a page."""
    code = "\n".join(map(minify_file, sorted(BROWSER_DIRECTORY.glob("*.js"))))
    css = json.dumps(minify_file(BROWSER_DIRECTORY / "figures.css").replace("\n", " "))
    return f'(() => {{\n"use strict";\n{code}\nobserveFigures({css});\n}})();'


def minify_file(path: Path) -> str:
    """Read a module or stylesheet, without comments, indentation or module syntax."""
    text = _MODULE_SYNTAX.sub("", _COMMENT.sub("", path.read_text(encoding="utf-8")))
    return "\n".join(filter(None, map(str.strip, text.splitlines())))
