"""The Sphinx extension, which makes `jupyter-book build` run Forestlab's stages."""

import gc
import glob
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ExtensionError

from forestlab.publish.editor.assets import EditorAssets
from forestlab.publish.errors import CourseError
from forestlab.publish.site.build import Build
from forestlab.publish.site.diagnostics import Diagnostics
from forestlab.publish.site.lint import warn_about_images
from forestlab.publish.site.output_directory import remove_site_if_withheld
from forestlab.publish.site.progress.extension import register_progress
from forestlab.publish.source.course import load_course
from forestlab.publish.source.settings import load_settings

_EXTENSIONS = [
    "sphinx.ext.intersphinx",
    "sphinx.ext.mathjax",  # only for its setting that defines macros
    "sphinx_design",
    "forestlab.publish.site.directives",
    "forestlab.publish.site.maths",
    "forestlab.publish.site.theme",
]
# Settings that the command line, or another file than _config.yml, can change.
_OVERRIDABLE = ("forestlab_solutions", "external_toc_path", "nb_", "myst_")


def setup(app: Sphinx) -> dict[str, bool]:
    # A build keeps most of what it allocates, so frequent collections only cost time.
    gc.set_threshold(500_000)
    diagnostics = Diagnostics.attach(app)
    app.add_config_value("forestlab_solutions", "open", "", types=(str, dict))
    # Jupyter Book sets this for an extension that the course does not load.
    app.add_config_value("comments_config", {}, "")
    with _exit_on_course_error(app):
        overrides = app.config.overrides
        settings = load_settings(
            Path(app.srcdir),
            {
                name: overrides[name]
                for name in overrides
                if name.startswith(_OVERRIDABLE)
            },
        )
        course = load_course(Path(app.srcdir), settings)
        for name in [*_EXTENSIONS, *settings.extra_extensions]:
            _load_extension(app, name)
    build = Build(course, diagnostics)
    register_progress(app, course)

    def configure(app: Sphinx, config: Config) -> None:
        suffixes = [".md", ".ipynb", *settings.notebook.custom_formats]
        for name, value in (
            settings.sphinx_values
            | {
                # MyST-NB is given each page as a notebook that is already executed.
                "nb_custom_formats": dict.fromkeys(
                    suffixes, ("nbformat.reads", {"as_version": 4})
                ),
                "nb_execution_mode": "off",
                "nb_merge_streams": True,
                "html_math_renderer": "mathml",
                "html_copy_source": False,
                "html_theme_options": {"announcement": settings.announcement}
                | config.html_theme_options,
                # The pages are known, which spares Sphinx a search of node_modules.
                "include_patterns": [
                    glob.escape(entry.path) for entry in course.contents
                ],
                "external_toc_exclude_missing": False,
            }
        ).items():
            config[name] = value

    def connect(
        event: str, handler: Callable[..., object], priority: int = 500
    ) -> None:
        app.connect(event, _exit_on_course_error(app)(handler), priority)

    connect("config-inited", configure, 100)
    connect("builder-inited", _require_html_builder, 100)
    connect("env-get-outdated", build.prepare_pages)
    connect("source-read", build.supply_source)
    connect("doctree-read", warn_about_images)
    connect("env-updated", build.reset_output)
    connect("html-page-context", build.link_figure_script)
    connect("html-page-context", EditorAssets(build).link_page)
    connect("build-finished", build.write_files)
    connect("build-finished", build.finish, 999)
    return {"parallel_read_safe": False}


@contextmanager
def _exit_on_course_error(app: Sphinx) -> Iterator[None]:
    """Jupyter Book would show any other exception than SystemExit as a traceback."""
    try:
        yield
    except CourseError as error:
        if Path(app.outdir).name == "html":
            remove_site_if_withheld(Path(app.outdir), Path(app.srcdir))
        sys.exit(f"\nForestlab: {error}")


def _load_extension(app: Sphinx, name: str) -> None:
    try:
        app.setup_extension(name)
    except ExtensionError as error:
        raise CourseError(f"_config.yml: {error}. Install it, or remove it.") from None


def _require_html_builder(app: Sphinx) -> None:
    if app.builder.name != "html":
        raise CourseError(
            f"the {app.builder.name} builder is not supported. Leave out --builder. "
            "For a PDF, use a page's Print button."
        )
    if app.config.html_theme != "furo":
        raise CourseError("_config.yml: sphinx.config.html_theme must be furo.")
