"""Finds MyST's blocks and inline constructs, each with its position in the source."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from docutils.parsers.rst import Directive as DocutilsDirective
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.directives import parse_directive_text
from myst_parser.parsers.mdit import create_md_parser

from forestlab.publish.source.markdown import get_directive

# Emphasis and the rest of plain Markdown need no conversion, so they are not parsed.
_INLINE_START = re.compile(r"[\\`$\[{<]|!\[")
_FOOTNOTE_REFERENCE = re.compile(r"\[\^([^\]\s]+)\]")


@dataclass(frozen=True)
class Directive:
    name: str  # empty for a code block, or a colon fence with no braces
    argument: str
    options: dict[str, str]
    body: str


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    token: Token  # the first of the construct
    label: str = ""  # the source between a link's or an image's brackets


class Parser:
    def __init__(self, config: MdParserConfig) -> None:
        self._markdown = create_md_parser(config, RendererHTML)
        self._markdown.disable(["front_matter", "linkify"], ignoreInvalid=True)
        self._markdown.options["inline_definitions"] = True
        # A page is converted twice: with its solutions, and without.
        self.parse_blocks = cache(self._parse_blocks)

    def _parse_blocks(self, source: str) -> list[Token]:
        tokens: list[Token] = []
        self._markdown.block.parse(source, self._markdown, {}, tokens)
        return tokens

    def find_spans(self, text: str, environment: EnvType) -> Iterator[Span]:
        """Run the inline rules one position at a time: tokens record no position."""
        rules = self._markdown.inline.ruler.getRules("")
        state = StateInline(text, self._markdown, environment, [])
        while match := _INLINE_START.search(text, state.pos):
            start, token_count = match.start(), len(state.tokens)
            if footnote := _FOOTNOTE_REFERENCE.match(text, start):
                state.pos = footnote.end()
                token = Token("footnote_ref", "", 0, content=footnote[1])
                yield Span(start, state.pos, token)
                continue
            state.pending, state.pos = text[state.pos : start], start
            if not any(rule(state, False) for rule in rules):
                state.pos = start + 1
                yield Span(start, state.pos, Token("text", "", 0))
                continue
            tokens = [t for t in state.tokens[token_count:] if t.type != "text"]
            # `{.class}` attaches to the token before it, and adds none.
            default_type = "attrs_inline" if match[0] == "{" else "text"
            label = ""
            if match[0].endswith("["):
                label_end = self._markdown.helpers.parseLinkLabel(
                    state, match.end() - 1
                )
                label = text[match.end() : label_end]
            token = tokens[0] if tokens else Token(default_type, "", 0)
            yield Span(start, state.pos, token, label)


def parse_directive(token: Token) -> Directive:
    """Split a fence into its parts. The build has validated its options."""
    name, argument = get_directive(token)
    if not name:
        return Directive("", "", {}, token.content)
    # A nested colon fence on the first line is not an option.
    content = f"\n{token.content}" if token.content.startswith(":::") else token.content
    specification = type(
        name,
        (DocutilsDirective,),
        {"option_spec": defaultdict(lambda: _keep_value, name=_keep_value)},
    )
    parsed = parse_directive_text(specification, "", content)
    return Directive(name, argument, parsed.options, "\n".join(parsed.body))


def _keep_value(value: str | None) -> str:
    return value or ""
