"""Warns about what builds, but would look wrong to a reader."""

import re
from collections.abc import Iterator

from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util import logging

from forestlab.checks.discovery import CHECKS_DIRECTORY
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page, get_info, get_tags
from forestlab.publish.source.validation import find_solution_uses

MIN_ALT_WORDS = 6
_STRAY_REPR = re.compile(r"^\[?<[\w.]+[ :>]| at 0x[0-9a-f]+|^Text\(|np\.\w+\d*_?\(")
_NEEDS_ALT = (
    f"needs alt text (`:alt:`) of {MIN_ALT_WORDS} or more words on what it shows."
)
_logger = logging.getLogger(__name__)


def warn_about_page(course: Course, page: Page) -> None:
    """Warn about an executed page, withheld solutions included."""
    problems = [*find_solution_uses(page), *_find_unchecked_exercises(page)]
    shows_stderr = course.settings.notebook.output_stderr == "show"
    for cell in page.select_cells("code"):
        if not {"remove-cell", "remove-output"} & {*get_tags(cell)}:
            messages = _find_output_problems(cell, shows_stderr)
            problems += [(get_info(cell).line, message) for message in messages]
    for line, message in sorted(problems):
        _warn(message, (page.name, line))


def warn_about_images(app: Sphinx, doctree: nodes.document) -> None:
    for image in doctree.findall(nodes.image):
        is_output = "jupyter_execute" in image["uri"]
        if not is_output and len(image.get("alt", "").split()) < MIN_ALT_WORDS:
            _warn(f"the image {image['uri']} {_NEEDS_ALT}", image)


def get_alt_text(cell: NotebookNode) -> str:
    stock_option = cell.metadata.get("mystnb", {}).get("image", {}).get("alt", "")
    return str(cell.metadata.get("alt", stock_option))


def _warn(message: str, location: tuple[str, int] | nodes.Node) -> None:
    _logger.warning("%s", message, location=location, type="forestlab", subtype="style")


def _find_unchecked_exercises(page: Page) -> Iterator[tuple[int, str]]:
    for label in dict.fromkeys(get_info(c).label for c in page.select_cells("starter")):
        if not (exercise := page.exercises[label]).is_checked:
            yield (
                exercise.line,
                f"this exercise has starter code but no check. Define "
                f"check_{exercise.check_label} in "
                f"{CHECKS_DIRECTORY.as_posix()}/{page.stem}.py.",
            )


def _find_output_problems(cell: NotebookNode, shows_stderr: bool) -> Iterator[str]:
    figure_count = 0
    for output in cell.outputs:
        data = output.get("data", {})
        text = data.get("text/plain", output.get("text", ""))
        if "scrapbook" in output.get("metadata", {}):
            continue
        if output.get("name") == "stderr":
            if shows_stderr and "remove-stderr" not in get_tags(cell):
                yield (
                    "the cell writes to stderr. Remove the cause, or tag the cell "
                    f"remove-stderr.\n{output.text.strip()[:500]}"
                )
        elif any(mime_type.startswith("image/") for mime_type in data):
            figure_count += 1
        elif "sk-top-container" in data.get("text/html", ""):
            yield "the cell shows an estimator. Assign it to a name."
        elif data.keys() <= {"text/plain"} and _STRAY_REPR.search(text):
            yield (
                f"the cell shows an object's repr, {text[:60]!r}. Assign it to a "
                "name, or print it with a format."
            )
    if figure_count > 1:
        yield f"the cell draws {figure_count} figures. Give each its own cell."
    elif figure_count and len(get_alt_text(cell).split()) < MIN_ALT_WORDS:
        yield f"the figure {_NEEDS_ALT}"
