"""Converts the blocks of one Markdown cell. Plain Markdown stays as it was written."""

import re
from collections.abc import Iterator

from markdown_it.token import Token

from forestlab.publish.export.markdown.context import Context
from forestlab.publish.export.markdown.directives import DirectiveConverter
from forestlab.publish.export.markdown.inline import convert_html, convert_inline
from forestlab.publish.export.markdown.markup import (
    format_equation,
    join_blocks,
    remove_tex_comments,
)
from forestlab.publish.export.markdown.parser import parse_directive
from forestlab.publish.source.markdown import get_directive

# The marks of the quotations and list items that a line is in.
_CONTAINER_PREFIX = re.compile(r"(?:\s*(?:>|(?:[-+*]|\d+[.)])(?=\s)))*\s*")
_DEFINITION_MARK = re.compile(r"^([\s>]*)[:~](?=\s)")
_INVISIBLE_BLOCKS = {
    "attrs_block",
    "definition",
    "footnote_reference_open",
    "myst_block_break",
    "myst_line_comment",
    "myst_target",
}


def convert_cell(source: str, context: Context) -> str:
    """Convert `source`, and append the footnotes and references that it first cites."""
    footnote_count = len(context.footnote_labels)
    known_keys = {*context.bibliography.cited_keys}
    text = convert_blocks(source, context)
    notes = []
    # A footnote may cite another, which makes the list longer.
    while footnote_count < len(context.footnote_labels):
        footnote = context.index.footnotes[context.footnote_labels[footnote_count]]
        footnote_count += 1
        notes.append(f"<sup>{footnote_count}</sup> {convert_blocks(footnote, context)}")
    keys = sorted({*context.bibliography.cited_keys} - known_keys)
    notes += map(context.bibliography.format_reference, keys)
    if not notes:
        return text
    return join_blocks(text, '<div style="font-size:.9em">', "---", *notes, "</div>")


def convert_blocks(source: str, context: Context) -> str:
    source = source.replace("\r\n", "\n")
    lines = source.split("\n")
    tokens = context.parser.parse_blocks(source)
    for token in tokens:
        # Jupyter has no definition lists, so each definition becomes a list item.
        if token.type == "dd_open" and token.map:
            index = token.map[0]
            lines[index] = _DEFINITION_MARK.sub(r"\1-", lines[index])
    output: list[str] = []
    position = 0
    for start, end, replacement in _list_replacements(tokens, lines, context):
        output += lines[position:start]
        position = end
        if output and not output[-1].strip() and replacement[:1] == [""]:
            replacement = replacement[1:]
        output += replacement
        is_blank_next = position < len(lines) and not lines[position].strip()
        if is_blank_next and (not output or not output[-1].strip()):
            position += 1
    return "\n".join(output + lines[position:]).strip("\n")


def _list_replacements(
    tokens: list[Token], lines: list[str], context: Context
) -> Iterator[tuple[int, int, list[str]]]:
    """Yield ranges of `lines` in order, each with the lines that replace it."""
    position = 0
    for index, token in enumerate(tokens):
        if not token.map or token.map[0] < position:
            continue
        start, end = token.map
        if token.type in ("inline", "tr_open"):
            end = max(end, start + 1)
            text = convert_inline("\n".join(lines[start:end]), context)
            if tokens[index - 1].type == "dt_open":
                prefix = _get_prefix(text)
                text = f"{prefix}**{text.removeprefix(prefix).strip()}**"
            replacement = [text]
        else:
            if token.type == "html_block":
                end = _find_comment_end(token, lines, end)
            if (block := _convert_block(token, context)) is None:
                continue
            replacement = _indent_block(block, _get_prefix(lines[start]))
        position = end
        yield start, end, replacement


def _convert_block(token: Token, context: Context) -> str | None:
    """Return None for a block that needs no conversion as a whole."""
    match token.type:
        case _ if token.type in _INVISIBLE_BLOCKS:
            return ""
        case "html_block":
            return convert_html(token.content, context).strip()
        case "math_block":
            return format_equation(token.content)
        case "math_block_label":
            return format_equation(token.content, context.get_number(token.info))
        case "amsmath":
            return re.sub(r"\n\s*\n", "\n", remove_tex_comments(token.content)).strip()
        case "substitution_block":
            return convert_blocks(context.render_substitution(token.content), context)
        case "fence" | "colon_fence":
            if token.type == "colon_fence" or get_directive(token)[0]:
                converter = DirectiveConverter(context, convert_blocks)
                return converter.convert(parse_directive(token))
    return None


def _find_comment_end(token: Token, lines: list[str], end: int) -> int:
    """A blank line ends an HTML block, but not a comment that is open in it."""
    if token.content.rfind("<!--") <= token.content.rfind("-->"):
        return end
    return next((i + 1 for i in range(end, len(lines)) if "-->" in lines[i]), end)


def _get_prefix(line: str) -> str:
    match = _CONTAINER_PREFIX.match(line)
    return match[0] if match else ""


def _indent_block(block: str, prefix: str) -> list[str]:
    """Put `block` in the container that `prefix` marks, between blank lines."""
    continuation = re.sub(r"[^>\s]", " ", prefix)
    blank_line = continuation.rstrip()
    starts_item = prefix != continuation
    if not block:
        return [prefix.rstrip() if starts_item else blank_line]
    if ">" in prefix:
        # JupyterLab would take each line's `>` for part of the formula.
        block = re.sub(r"(?s)\$\$.*?\$\$", lambda m: m[0].replace("\n", " "), block)
    first_line, *other_lines = block.split("\n")
    return [
        *([] if starts_item else [blank_line]),
        prefix + first_line,
        *(continuation + line if line else blank_line for line in other_lines),
        blank_line,
    ]
