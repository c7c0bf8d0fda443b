"""A lab as a plain Jupyter notebook, for a student to work or already solved."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from nbformat import NotebookNode, from_dict

from forestlab.publish.errors import CourseError
from forestlab.publish.export.lab_files import find_code_files, find_working_directory
from forestlab.publish.export.markdown import markup
from forestlab.publish.export.markdown.blocks import convert_cell
from forestlab.publish.export.markdown.context import Context
from forestlab.publish.export.markdown.inline import convert_html, convert_inline
from forestlab.publish.export.markdown.links import LinkResolver
from forestlab.publish.export.setup_cell import build_setup_code, replace_myst_imports
from forestlab.publish.source.course import Course
from forestlab.publish.source.duration import estimate_duration
from forestlab.publish.source.page import Exercise, Page, get_info, get_tags
from forestlab.publish.source.quiz import parse_quiz

WRITTEN_ANSWER_PROMPT = "*Your answer: double-click here to write it.*"
_INSTRUCTIONS = (
    "*Run each cell in turn with Shift+Enter. In an exercise, replace every `...`, "
    "then run the `check` below it. On Binder, keep your work with File > Download.*"
)
_PYTHON_KERNEL = {
    "display_name": "Python 3 (ipykernel)",
    "language": "python",
    "name": "python3",
}
_HIDING_TAGS = {"hide-cell", "hide-input", "remove-cell", "remove-input"}
_MAX_ID_STEM_LENGTH = 55  # nbformat allows 64, with the suffixes


@dataclass(frozen=True)
class ExportedLab:
    notebook: NotebookNode
    files: set[str]  # that the notebook needs, relative to the course's root
    working_directory: str  # empty if the lab's code uses no file


def create_notebook(course: Course, page: Page, *, solved: bool) -> NotebookNode:
    """Create the notebook of an executed lab."""
    return export_lab(course, {page.name: page}, page.name, solved=solved).notebook


def export_lab(
    course: Course, pages: Mapping[str, Page], name: str, *, solved: bool
) -> ExportedLab:
    """Create the notebook of the lab `name`, one of the executed `pages`."""
    page = pages[name] if solved else pages[name].remove_solutions()
    context = Context(course, page, LinkResolver(course, page, solved), pages)
    try:
        cells = [
            cell for cell in _convert_cells(context, solved) if cell.source.strip()
        ]
    except RecursionError:
        message = "an include or a substitution refers to itself. Remove it."
        raise CourseError(f"{page.path}: {message}") from None

    kernel = page.notebook.metadata.get("kernelspec", {})
    if kernel.get("language", "python").lower().startswith("python"):
        kernel = _PYTHON_KERNEL
    directory = find_working_directory(course, pages[name])
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    setup_code = build_setup_code(course.settings, directory, sources, solved=solved)
    if setup_code and kernel is _PYTHON_KERNEL:
        cells.insert(1, _make_cell("code", setup_code, "setup"))
    _make_ids_unique(cells)

    metadata = {
        "forestlab": {"lab": page.stem},
        "kernelspec": kernel,
        "language_info": {"name": kernel["language"]},
    }
    notebook = from_dict({"nbformat": 4, "nbformat_minor": 5, "metadata": metadata})
    notebook.cells = cells
    files = context.links.linked_files
    if directory:
        code_cells = page.select_cells("code", "starter")
        files |= find_code_files(course, page, code_cells, directory)
    return ExportedLab(notebook, files, directory)


def _convert_cells(context: Context, solved: bool) -> Iterator[NotebookNode]:
    """The first cell is the introduction, which starts with the title."""
    page = context.page
    title = next(iter(page.select_cells("title")), None)
    solved_labels = {get_info(c).label for c in page.select_cells("solution_start")}
    quizzes = page.select_cells("quiz")
    yield _make_cell("markdown", _format_introduction(context, solved), "title")
    for cell in page.cells:
        info = get_info(cell)
        is_solved = info.label in solved_labels
        match info.role:
            case "code":
                yield _convert_code_cell(cell)
            case "starter" if not is_solved:
                source = replace_myst_imports(cell.source)
                yield _make_cell("code", source, "answer", info.label)
            case "exercise_start":
                heading = _format_heading(page.exercises[info.label], context)
                yield _make_cell("markdown", heading, "exercise", info.label)
            case "solution_start":
                yield _make_cell("markdown", "**Solution**", "solution", info.label)
            case "exercise_end" | "solution_end" if info.in_solution == is_solved:
                if (exercise := page.exercises[info.label]).is_checked:
                    source = f'check("{exercise.check_label}")'
                    yield _make_cell("code", source, "check", info.label)
                elif not solved:
                    prompt = WRITTEN_ANSWER_PROMPT
                    yield _make_cell("markdown", prompt, "written_answer", info.label)
            case "hint":
                hint = convert_cell(cell.source, context)
                details = markup.format_details("**Hint**", hint, markup.BLUE)
                yield _make_cell("markdown", details)
            case "quiz":
                quiz = _format_quiz(cell, quizzes.index(cell) + 1, context)
                yield _make_cell("markdown", quiz)
            case "text" | "title" if cell is not title:
                yield _convert_text_cell(cell, context)
            case "raw" if "html" in str(cell.metadata.get("raw_mimetype")):
                yield _make_cell("markdown", convert_html(cell.source, context))


def _format_introduction(context: Context, solved: bool) -> str:
    page = context.page
    duration, duration_text = estimate_duration(page), ""
    if any(exercise.minutes for exercise in page.exercises.values()):
        duration_text = f"About {duration.core_minutes} minutes"
        if duration.optional_minutes:
            duration_text += (
                f", and {duration.optional_minutes} more for the optional exercises"
            )
    return markup.join_blocks(
        f"# {convert_inline(page.title, context)}",
        duration_text and f"{duration_text}.",
        "" if solved else _INSTRUCTIONS,
    )


def _format_heading(exercise: Exercise, context: Context) -> str:
    unit = "minute" if exercise.minutes == 1 else "minutes"
    facts = [
        "Optional." if exercise.is_optional else "",
        f"About {exercise.minutes} {unit}." if exercise.minutes else "",
    ]
    summary = " ".join(filter(None, facts))
    notice = convert_inline(exercise.change_notice, context)
    return markup.join_blocks(
        f"### {convert_inline(exercise.heading, context)}",
        summary and f"*{summary}*",
        notice and markup.format_box("", f"**Changed:** {notice}", markup.ORANGE),
    )


def _format_quiz(cell: NotebookNode, number: int, context: Context) -> str:
    """Every option has the same colour, which so gives nothing away."""
    quiz = parse_quiz(context.page.path, cell)
    blocks = [convert_cell(f"**Question {number}.** {quiz.question}", context)]
    for option in quiz.options:
        summary = f"**{option.letter}.** {convert_inline(option.text, context)}"
        verdict = "✓ Yes." if option.is_right else "✗ No."
        reason = convert_cell(f"**{verdict}** {option.reason}", context)
        blocks.append(markup.format_details(summary, reason))
    return markup.join_blocks(*blocks)


def _convert_text_cell(cell: NotebookNode, context: Context) -> NotebookNode:
    tags = _normalize_tags(cell)
    source = "" if "remove-cell" in tags else convert_cell(cell.source, context)
    if "hide-cell" in tags:
        source = markup.format_details("**Show**", source)
    converted = _make_cell("markdown", source)
    for name, bundle in cell.get("attachments", {}).items():
        if f"attachment:{name}" in source.replace("%20", " "):
            converted.setdefault("attachments", NotebookNode())[name] = bundle
    return converted


def _convert_code_cell(cell: NotebookNode) -> NotebookNode:
    """A cell that the site hides is collapsed, not removed: later cells may need it."""
    converted = _make_cell("code", replace_myst_imports(cell.source))
    tags = _normalize_tags(cell)
    if tags & _HIDING_TAGS:
        converted.metadata.jupyter = NotebookNode(source_hidden=True)
    if kept_tags := sorted(tags & {"raises-exception", "skip-execution"}):
        converted.metadata.tags = kept_tags
    return converted


def _normalize_tags(cell: NotebookNode) -> set[str]:
    return {tag.replace("_", "-") for tag in get_tags(cell)}


def _make_cell(
    cell_type: str, source: str, role: str = "", label: str = ""
) -> NotebookNode:
    """The id comes from the role and label, or else the source: never the position."""
    identifier = re.sub(r"[^\w-]", "_", f"{role}-{label}".rstrip("-"), flags=re.ASCII)
    if not role or len(identifier) > _MAX_ID_STEM_LENGTH:
        identifier = hashlib.sha256((identifier or source).encode()).hexdigest()[:8]
    info = {"role": role} | ({"label": label} if label else {})
    cell = NotebookNode(cell_type=cell_type, id=identifier, source=source)
    cell.metadata = from_dict({"forestlab": info} if role else {})
    if cell_type == "code":
        cell.update(execution_count=None, outputs=[])
    return cell


def _make_ids_unique(cells: list[NotebookNode]) -> None:
    counts: Counter[str] = Counter()
    for cell in cells:
        stem = cell.id
        while counts[cell.id]:
            counts[stem] += 1
            cell.id = f"{stem}-{counts[stem]}"
        counts[cell.id] += 1
