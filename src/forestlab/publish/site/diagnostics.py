"""Collects a build's warnings and errors, and reports them without a traceback."""

import logging
import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util.logging import NAMESPACE, WarningStreamHandler

from forestlab.publish.errors import CourseError
from forestlab.publish.source.page import format_location

# The `type` of a logged message that fails the build with or without -W.
FATAL = "forestlab_error"


@dataclass
class Diagnostics:
    root: Path
    is_strict: bool
    warnings: list[str] = field(default_factory=list)  # their locations
    errors: list[str] = field(default_factory=list)

    @classmethod
    def attach(cls, app: Sphinx) -> Diagnostics:
        diagnostics = cls(Path(app.srcdir), app.warningiserror or app.keep_going)
        # Sphinx's own -W stops at the first warning, with a traceback.
        app.warningiserror = app.keep_going = False
        for handler in logging.getLogger(NAMESPACE).handlers:
            if isinstance(handler, WarningStreamHandler):
                handler.addFilter(diagnostics._record)
        return diagnostics

    def raise_for_errors(self) -> None:
        if self.errors:
            raise CourseError(_summarize(self.errors, "error"))

    def raise_for_warnings(self) -> None:
        if self.is_strict and self.warnings:
            raise CourseError(_summarize(self.warnings, "warning"))

    def _record(self, record: logging.LogRecord) -> bool:
        location = getattr(record, "location", None) or ""
        record.location = None
        message = record.getMessage()
        location = self._refine_location(location, message)
        record.location = location or None
        is_ignored_setting = "unknown config value" in message
        if getattr(record, "type", "") == FATAL or is_ignored_setting:
            self.errors.append(location or "_config.yml")
        else:
            self.warnings.append(location or "(no location)")
        return True

    def _refine_location(self, location: str, message: str) -> str:
        location = location.removeprefix(str(self.root)).lstrip("/\\").rstrip(":")
        match = re.fullmatch(r"(.*):(\d+)", location.replace("\\", "/"))
        if not match:
            return location
        path, line = match[1], int(match[2])
        if path.endswith(".md") and (self.root / path).is_file():
            # For a link, a role or inline maths, MyST gives the paragraph's first line.
            text = (self.root / path).read_text(encoding="utf-8", errors="replace")
            paragraph = takewhile(_is_prose, text.split("\n")[line - 1 :])
            quoted = re.findall(r"(?<!\w)['`](.+?)['`]", message)
            target = quoted[-1].rpartition("/")[2] if quoted else ""
            line += next((i for i, s in enumerate(paragraph) if target in s), 0)
        return format_location(path, line)


def _is_prose(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(("```", ":::"))


def _summarize(locations: list[str], kind: str) -> str:
    count = f"{len(locations)} {kind}{'s' * (len(locations) > 1)}"
    return f"the build failed with {count}: {', '.join(dict.fromkeys(locations))}."
