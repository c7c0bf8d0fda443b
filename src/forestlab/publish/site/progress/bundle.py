"""Joins the browser modules that a page uses into one classic script.

A page opened from a file cannot load a module. The modules share one scope here, so
their top-level names must differ.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from forestlab.interactive.bundle import minify_file

_BROWSER_DIRECTORY = Path(__file__).parent / "browser"
_IMPORT = re.compile(r'^import [^;]*?"\./(?P<name>[\w-]+)\.js";\n', re.MULTILINE)


def bundle_modules(entry_names: Iterable[str], outline_json: str) -> str:
    sources: dict[str, str] = {}

    def add_module(name: str) -> None:
        if name not in sources:
            file = _BROWSER_DIRECTORY / f"{name}.js"
            for dependency in _IMPORT.findall(file.read_text(encoding="utf-8")):
                add_module(dependency)
            sources[name] = f"{minify_file(file)}\n"

    for name in entry_names:
        add_module(name)
    body = "".join(sources.values()).replace('"OUTLINE_JSON"', json.dumps(outline_json))
    return f'(() => {{\n"use strict";\n{body}}})();\n'
