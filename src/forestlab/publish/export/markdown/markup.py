"""Builds Markdown and HTML for notebooks, which have no stylesheet."""

import re
from html import escape

from markdown_it import MarkdownIt

# MathJax would pair two dollar signs, unless each is in an element of its own.
DOLLAR_SIGN = "<span>&#36;</span>"
BLUE, GREY, ORANGE = "#0072B2", "#888888", "#E69F00"
_BOX_STYLE = (
    "margin:.5em 0;padding:.5em .9em;border-left:4px solid {0};background-color:{0}18"
)
_CODE_OR_MATHS = re.compile(r"(`+).+?\1|\$[^$]+\$")
_SPECIAL_CHARACTER = re.compile(r"[\\`*<>\[\]|~$]|&(?=#?\w+;)|(?<!\w)_|_(?!\w)")
_PLACEHOLDER = "\ue000"
_COMMONMARK = MarkdownIt("commonmark")


def format_details(summary: str, body: str, colour: str = GREY) -> str:
    return (
        f'<details style="{_BOX_STYLE.format(colour)}">\n'
        f'<summary style="cursor:pointer">{_render_inline(summary)}</summary>\n'
        f'<div style="margin-top:.5em">\n\n{body}\n\n</div></details>'
    )


def format_box(title: str, body: str, colour: str = BLUE) -> str:
    """Not a quotation, whose `>` marks would land inside displayed maths."""
    opening = f'<div style="{_BOX_STYLE.format(colour)}">'
    return join_blocks(opening, format_bold(title), body, "</div>")


def format_bold(text: str) -> str:
    return f"**{text}**" if text else ""


def format_code_block(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def format_code_span(code: str) -> str:
    return f"`` {code} ``" if "`" in code else f"`{code}`"


def format_equation(tex: str, number: str = "") -> str:
    """Write display maths without comments or blank lines, which would end it."""
    tex = re.sub(r"\n\s*\n", "\n", remove_tex_comments(tex).strip())
    # Like Sphinx, accept alignment marks with no environment around them.
    if "\\begin" not in tex and re.search(r"\\\\|(?<!\\)&", tex):
        tex = f"\\begin{{aligned}}\n{tex}\n\\end{{aligned}}"
    tag = f" \\tag{{{number}}}" if number else ""
    return f"$$\n{tex}{tag}\n$$"


def format_image(url: str, alt_text: str, width: str = "", height: str = "") -> str:
    sizes = {"width": width, "height": height}
    style = "".join(
        f"{name}:{size}px;" if size.isdecimal() else f"{name}:{size};"
        for name, size in sizes.items()
        if size
    )
    alt = escape(" ".join(alt_text.split())).replace("$", "&#36;")
    return (
        f'<img src="{escape(url)}" alt="{alt}" style="{escape(style)}max-width:100%">'
    )


def remove_tex_comments(tex: str) -> str:
    return re.sub(r"(?<!\\)((?:\\\\)*)%.*", r"\1", tex)


def escape_text(text: str) -> str:
    """Make `text` literal, in Markdown and in HTML alike."""
    return _SPECIAL_CHARACTER.sub(
        lambda match: DOLLAR_SIGN if match[0] == "$" else f"&#{ord(match[0])};", text
    )


def join_blocks(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def _render_inline(text: str) -> str:
    """Render Markdown but not its TeX: a paragraph would drop below the marker."""
    formulas = []

    def extract_formula(span: re.Match[str]) -> str:
        if span[1]:
            return span[0]
        formulas.append(span[0].replace("<", r"\lt ").replace(">", r"\gt "))
        return _PLACEHOLDER

    html = _COMMONMARK.renderInline(_CODE_OR_MATHS.sub(extract_formula, text))
    html = html.replace("$", "&#36;")
    return re.sub(_PLACEHOLDER, lambda _: formulas.pop(0), html)
