"""The steps of one build of the site, each run by one of Sphinx's events."""

import atexit
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util import logging

from forestlab.interactive.bundle import script
from forestlab.publish.execute.pages import execute_pages, needs_preview
from forestlab.publish.export.downloads import write_downloads
from forestlab.publish.export.launch import describe_missing_setup
from forestlab.publish.site.diagnostics import Diagnostics
from forestlab.publish.site.layout import SitePage, lay_out_page
from forestlab.publish.site.lint import warn_about_page
from forestlab.publish.site.output_directory import reset_site
from forestlab.publish.site.plots import write_plots
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page

_logger = logging.getLogger(__name__)
_PREVIEW_LINE = (
    "PREVIEW: the bushfire pages show simulated data. "
    "Get the file as described above, then build again."
)


@dataclass
class Build:
    course: Course
    diagnostics: Diagnostics
    is_preview: bool = False
    executed_pages: dict[str, Page] = field(default_factory=dict)
    site_pages: dict[str, SitePage] = field(default_factory=dict)

    def prepare_pages(self, app: Sphinx, *_: object) -> list[str]:
        """Execute and lay out every page, and list those to be read again."""
        self.diagnostics.raise_for_errors()
        _logger.info("")
        if notice := describe_missing_setup(self.course.settings):
            _logger.info("%s", notice)
        pages = list(self.course.pages.values())
        self.is_preview = needs_preview(pages, _report)
        self.executed_pages = execute_pages(
            self.course, pages, preview=self.is_preview, report=_report
        )
        for name, page in self.executed_pages.items():
            simulated = self.is_preview and page.uses_bushfires
            self.site_pages[name] = lay_out_page(self.course, page, simulated=simulated)
            warn_about_page(self.course, page)
        # Without this file, as after a failure or a kill, every page is read again.
        file = _get_hash_file(app)
        previous = json.loads(file.read_bytes()) if file.exists() else {}
        file.unlink(missing_ok=True)
        hashes = self._hash_pages()
        names = (entry.name for entry in self.course.contents)
        return [name for name in names if previous.get(name) != hashes.get(name, "")]

    def supply_source(self, app: Sphinx, name: str, source: list[str]) -> None:
        """Sphinx never sees a source file, and so never a withheld solution."""
        if name in self.site_pages:
            source[0] = self.site_pages[name].notebook_json

    def reset_output(self, app: Sphinx, *_: object) -> list[str]:
        """Every page is read, so the old site can go. Have Sphinx write all of it."""
        self.diagnostics.raise_for_errors()
        reset_site(Path(app.outdir), self.course)
        return list(app.env.found_docs)

    def link_figure_script(self, app: Sphinx, name: str, *_: object) -> None:
        if name in self.site_pages and self.site_pages[name].has_interactive_figure:
            file = Path(app.outdir, "_static", "figures.js")
            if not file.exists():
                file.parent.mkdir(exist_ok=True)
                file.write_text(script(), encoding="utf-8")
            app.add_js_file(file.name, loading_method="defer")

    def write_files(self, app: Sphinx, exception: Exception | None) -> None:
        if not exception:
            site = Path(app.outdir)
            plots = [plot for page in self.site_pages.values() for plot in page.plots]
            write_plots(plots, site / "_images", Path(app.doctreedir, "plots"))
            write_downloads(self.course, self.executed_pages, site)

    def finish(self, app: Sphinx, exception: Exception | None) -> None:
        if exception:
            return
        # A page that gave a warning is read again, so that the warning is repeated.
        paths = {location.partition(":")[0] for location in self.diagnostics.warnings}
        hashes = self._hash_pages()
        clean = {
            e.name: hashes.get(e.name, "")
            for e in self.course.contents
            if e.path not in paths
        }
        _get_hash_file(app).write_text(json.dumps(clean), encoding="utf-8")
        self.diagnostics.raise_for_errors()
        self.diagnostics.raise_for_warnings()
        if self.is_preview:
            # Jupyter Book prints its own summary after the last event.
            atexit.register(print, _PREVIEW_LINE)

    def _hash_pages(self) -> dict[str, str]:
        return {
            name: hashlib.sha256(page.notebook_json.encode()).hexdigest()
            for name, page in self.site_pages.items()
        }


def _report(message: str) -> None:
    _logger.info("%s", message)


def _get_hash_file(app: Sphinx) -> Path:
    return Path(app.doctreedir, "page-hashes.json")
