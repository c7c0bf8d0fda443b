"""Finds blocks in Markdown with MyST-Parser, keeping their source and lines."""

import re
from collections.abc import Callable
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser

_DIRECTIVE = re.compile(r"\s*\{([\w:-]+)\}\s*(.*)")
_LITERAL_DIRECTIVES = "code|code-block|sourcecode|raw"
_CODE = (
    rf"^[ >]*(?P<fence>`{{3,}}|~{{3,}})"
    rf"(?:[^\s`~{{][^`\n]*|\{{(?:{_LITERAL_DIRECTIVES})\}}.*)"
    r"\n(?s:.*?)^[ >]*(?P=fence)"
    r"|(?<![`}])(?P<ticks>`{1,2})[^`\n](?:.|\n(?!\n))*?(?<!`)(?P=ticks)(?!`)"
)


def disable_inline_phase(config: MdParserConfig) -> MdParserConfig:
    """Leave out the slow phase of parsing, and task lists, which crash without it."""
    disabled = [*config.disable_syntax, "inline", "github-tasklists"]
    return replace(config, disable_syntax=disabled)


def create_block_parser(config: MdParserConfig) -> MarkdownIt:
    parser = create_md_parser(disable_inline_phase(config), RendererHTML)
    return parser.disable("front_matter", ignoreInvalid=True)


def get_directive(token: Token) -> tuple[str, str]:
    """Return the name and argument of a fenced directive, or empty strings."""
    is_fence = token.type in ("fence", "colon_fence")
    match = _DIRECTIVE.match(token.info) if is_fence else None
    return (match[1], match[2].strip()) if match else ("", "")


def is_literal_block(token: Token) -> bool:
    name, _ = get_directive(token)
    is_literal = not name or re.fullmatch(_LITERAL_DIRECTIVES, name)
    return token.type == "fence" and bool(is_literal)


def replace_outside_code(
    pattern: str, replacement: Callable[[re.Match[str]], str], source: str
) -> str:
    """Like `re.sub`, but leave code spans and code blocks. Use named groups."""
    return re.sub(
        f"{_CODE}|{pattern}",
        lambda match: (
            match[0] if match["fence"] or match["ticks"] else replacement(match)
        ),
        source,
        flags=re.MULTILINE,
    )
