"""Splits Markdown cells at the title and at the directives that structure a lab."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from docutils.parsers.rst import Directive, directives
from docutils.parsers.rst.states import MarkupError
from markdown_it import MarkdownIt
from markdown_it.token import Token
from myst_parser.parsers.directives import parse_directive_text
from nbformat import NotebookNode

from forestlab.publish.source.markdown import get_directive, is_literal_block
from forestlab.publish.source.page import (
    CellInfo,
    Role,
    copy_cell,
    get_info,
    make_source_error,
)

type OptionSpec = dict[str, Callable[[str], object]]

_SHARED_OPTIONS: OptionSpec = {
    "label": directives.unchanged_required,
    "class": directives.unchanged,
    "hidden": directives.flag,
}
_EXERCISE_OPTIONS: OptionSpec = _SHARED_OPTIONS | {
    "nonumber": directives.flag,
    "editor": directives.unchanged,
    "minutes": directives.positive_int,
    "points": float,
    "optional": directives.flag,
    "changed": directives.unchanged_required,
}
_OPTIONS: dict[str, OptionSpec] = {
    "exercise": _EXERCISE_OPTIONS,
    "exercise-start": _EXERCISE_OPTIONS,
    "exercise-end": {},
    "solution": _SHARED_OPTIONS,
    "solution-start": _SHARED_OPTIONS,
    "solution-end": {},
    "hint": {"class": directives.unchanged, "name": directives.unchanged},
    "quiz": {},
}
STRUCTURAL_DIRECTIVES = [name for name in _OPTIONS if name != "hint"]
# Such a line that is left in ordinary text would publish a solution.
_STRAY_FENCE = re.compile(r"(```|~~~|:::) *\{ *(solution|exercise|quiz)", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class Block:
    """A cell, with the argument and options of the directive that it came from."""

    cell: NotebookNode
    argument: str = ""
    options: dict[str, object] = field(default_factory=dict)
    heading_line: int | None = None  # of the first heading in the cell


def split_cell(path: str, cell: NotebookNode, parser: MarkdownIt) -> Iterator[Block]:
    """Yield the parts of a cell in order. A code cell is one part."""
    info = get_info(cell)
    if info.role != "text":
        fences = [s * s.startswith("```") for s in cell.source.split("\n")]
        _reject_stray_fences(path, info.content_line, fences, [])
        yield Block(cell)
        return
    lines = cell.source.split("\n")
    tokens = parser.parse(cell.source)
    _reject_stray_fences(path, info.content_line, lines, tokens)

    def make_text(start: int, end: int) -> Iterator[Block]:
        while start < end and not lines[start].strip():
            start += 1
        if source := "\n".join(lines[start:end]).rstrip():
            line = info.content_line + start
            headings = (
                info.content_line + token.map[0]
                for token in tokens
                if _is_heading(token) and token.map and start <= token.map[0] < end
            )
            text = copy_cell(cell, CellInfo("text", line, line), source=source)
            yield Block(text, heading_line=next(headings, None))

    position = 0
    for index, token in enumerate(tokens):
        is_title = _is_heading(token) and token.tag == "h1"
        if token.map and (is_title or _is_structural(token)):
            yield from make_text(position, token.map[0])
            position, line = token.map[1], info.content_line + token.map[0]
            if is_title:
                source = f"# {tokens[index + 1].content}"
                title = copy_cell(cell, CellInfo("title", line, line), source=source)
                yield Block(title, heading_line=line)
            else:
                yield from _split_directive(path, cell, token, line, parser)
    yield from make_text(position, len(lines))


def _is_heading(token: Token) -> bool:
    return token.type == "heading_open" and token.level == 0


def _is_structural(token: Token) -> bool:
    return token.level == 0 and get_directive(token)[0] in _OPTIONS


def _split_directive(
    path: str, cell: NotebookNode, token: Token, line: int, parser: MarkdownIt
) -> Iterator[Block]:
    name, argument = get_directive(token)
    # As in MyST, a nested colon fence on the first line is not an option.
    content = f"\n{token.content}" if token.content.startswith(":::") else token.content
    options, body = _parse_options(path, line, name, content)
    body_line = line + 1 + token.content[: token.content.rfind(body)].count("\n")

    def make_cell(role: Role, source: str = "") -> NotebookNode:
        return copy_cell(cell, CellInfo(role, line, body_line), source=source)

    if name in ("hint", "quiz"):
        source = f"{argument}\n{body}".strip() if argument else body
        _reject_stray_fences(path, body_line, source.split("\n"), [])
        yield Block(make_cell("hint" if name == "hint" else "quiz", source))
        return
    is_exercise = name.startswith("exercise")
    if not name.endswith("-end"):
        start = make_cell("exercise_start" if is_exercise else "solution_start")
        yield Block(start, argument, options)
        yield from split_cell(path, make_cell("text", body), parser)
    elif body or argument:
        message = f"{{{name}}} takes no text. Close its fence on the next line."
        raise make_source_error(path, line, message)
    if not name.endswith("-start"):
        yield Block(make_cell("exercise_end" if is_exercise else "solution_end"))


def _parse_options(
    path: str, line: int, name: str, content: str
) -> tuple[dict[str, object], str]:
    specification = type(
        name, (Directive,), {"option_spec": _OPTIONS[name], "has_content": True}
    )
    # The notice is a sentence, which may contain a colon.
    notice = re.search(r"^:changed:[ \t]*(\S.*)\n?", content, re.MULTILINE)
    try:
        parsed = parse_directive_text(
            specification, "", content.replace(notice[0], "") if notice else content
        )
        problems = [warning.msg for warning in parsed.warnings]
    except MarkupError as error:
        problems = [str(error)]
    if problems:
        known = " ".join(f":{option}:" for option in _OPTIONS[name])
        message = f"{{{name}}}: {problems[0]}. Its options are {known}."
        raise make_source_error(path, line, message)
    options = parsed.options | ({"changed": notice[1]} if notice else {})
    return options, "\n".join(parsed.body).strip("\n").rstrip()


def _is_example(code_block: Token, line: str) -> bool:
    """Tell a block that quotes `line` from one that was opened or left by mistake."""
    is_deliberate = bool(code_block.info) or len(code_block.markup) > 3
    return is_deliberate and not line.startswith(code_block.markup)


def _reject_stray_fences(
    path: str, first_line: int, lines: list[str], tokens: list[Token]
) -> None:
    """Reject a structural directive that is nested, indented or misspelt."""
    ignored = {
        index
        for token in tokens
        if token.map and (_is_structural(token) or is_literal_block(token))
        for index in range(token.map[0], min(token.map[1], len(lines)))
        if _is_structural(token) or _is_example(token, lines[index])
    }
    text = _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), "\n".join(lines))
    for index, line in enumerate(text.split("\n")):
        is_comment = line.lstrip().startswith("%")
        if index not in ignored and not is_comment and _STRAY_FENCE.search(line):
            raise make_source_error(
                path,
                first_line + index,
                "this directive is misspelt, indented or inside another one, or a "
                "fence above it is not closed. It must be at the top level, and one "
                f"of {', '.join(STRUCTURAL_DIRECTIVES)}.",
            )
