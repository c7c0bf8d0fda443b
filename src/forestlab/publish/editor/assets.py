"""Writes the editor's files into the site, and links them from the labs."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util import logging

from forestlab.publish.editor.definitions import list_editor_exercises
from forestlab.publish.editor.lab_data import serialize_lab
from forestlab.publish.editor.runtime import RuntimeUnavailableError, fetch_runtime
from forestlab.publish.errors import CourseError
from forestlab.publish.site.build import Build

_logger = logging.getLogger(__name__)


@dataclass
class EditorAssets:
    build: Build

    def link_page(
        self,
        app: Sphinx,
        name: str,
        template: str,
        context: dict[str, object],
        *_: object,
    ) -> None:
        """Handle `html-page-context`."""
        page = self.build.executed_pages.get(name)
        if not page or not list_editor_exercises(page):
            return
        lab_json = serialize_lab(self.build.course, page).encode()
        if not self._runtime:
            return
        # Files are named by their contents, so a browser never mixes two versions.
        directory = Path(app.outdir, "_static", "editor", self._runtime.name)
        if not directory.exists():
            shutil.copytree(self._runtime, directory, copy_function=shutil.copyfile)
        lab_file = f"lab-{hashlib.sha256(lab_json).hexdigest()[:12]}.json"
        (directory / lab_file).write_bytes(lab_json)
        attributes = {"defer": "defer", "data-lab": lab_file}
        app.add_js_file(f"editor/{directory.name}/loader.js", 500, None, **attributes)
        # Inline, so that the button's space is reserved from the first paint.
        style = (directory / "loader.css").read_text(encoding="utf-8").strip()
        context["metatags"] = f"{context.get('metatags', '')}<style>{style}</style>"

    @cached_property
    def _runtime(self) -> Path | None:
        try:
            return fetch_runtime(report=_logger.info)
        except RuntimeUnavailableError as error:
            if os.environ.get("CI"):
                message = f"CI is set, so the editor must be built: {error}"
                raise CourseError(message) from None
            _logger.info(
                "\nThe pages keep plain starter code, with no editor: %s", error
            )
            return None
