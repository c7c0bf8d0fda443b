"""Explains a mistake that `jupyter-book` meets before it loads the extension.

Jupyter Book parses `_toc.yml` and `_config.yml` first, and offers no hook for their
errors. `forestlab-excepthook.pth` therefore installs this one, for that command alone.
"""

import sys
from pathlib import Path
from types import TracebackType

from sphinx.errors import SphinxError

from forestlab.publish.errors import CourseError
from forestlab.publish.site.output_directory import remove_site_if_withheld
from forestlab.publish.source.course import load_course


def report_exception(
    kind: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    if isinstance(error, Exception) and (root := _find_course()):
        remove_site_if_withheld(root / "_build/html", root)
        try:
            load_course(root)
        except CourseError as course_error:
            print(f"Forestlab: {course_error}", file=sys.stderr)
            return
        if isinstance(error.__cause__, SphinxError):
            print(f"Forestlab: {error.__cause__}", file=sys.stderr)
            return
    sys.__excepthook__(kind, error, traceback)


def _find_course() -> Path | None:
    """Find the book on the command line, if it uses Forestlab."""
    for argument in sys.argv[2:]:
        config_file = Path(argument, "_config.yml")
        if config_file.is_file() and b"forestlab" in config_file.read_bytes():
            return Path(argument).resolve()
    return None
