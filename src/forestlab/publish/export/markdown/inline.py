"""Converts roles, links, images, HTML and dollar signs within a paragraph."""

import re
from html import escape, unescape
from urllib.parse import unquote

from forestlab.publish.export.markdown.context import Context
from forestlab.publish.export.markdown.glue import format_glued_text, format_glued_value
from forestlab.publish.export.markdown.links import is_external
from forestlab.publish.export.markdown.markup import (
    DOLLAR_SIGN,
    escape_text,
    format_code_span,
    remove_tex_comments,
)
from forestlab.publish.export.markdown.parser import Span

_EXPLICIT_TITLE = re.compile(r"(?s)(.+?)\s*<([^<>]+)>")
_HTML_URL = re.compile(
    r"""(?is)(<(img|a)\b[^>]*?\s(?:src|href)\s*=\s*)("[^"]*"|'[^']*'|[^\s>]+)"""
)
_IFRAME = re.compile(r"""(?is)<iframe\b[^>]*?\ssrc=["'](http[^"']+).*?</iframe>""")
_HTML_TAGS = {"sub": "sub", "subscript": "sub", "sup": "sup", "superscript": "sup"}
_HTML_TAGS |= {"kbd": "kbd", "emphasis": "em", "dfn": "em"}
_HTML_TAGS |= dict.fromkeys(["strong", "guilabel", "menuselection"], "strong")
_CODE_ROLES = re.compile(r"code|literal|file|samp|command|(py:)?(func|class|meth|mod)")
_ICON_ROLES = re.compile(r"octicon|fa[bsr]?|material-\w+")


def convert_inline(text: str, context: Context) -> str:
    parts, position = [], 0
    for span in context.parser.find_spans(text, context.environment):
        source = text[span.start : span.end]
        parts += [text[position : span.start], _convert_span(span, source, context)]
        position = span.end
    return "".join(parts) + text[position:]


def convert_html(html: str, context: Context) -> str:
    def replace_url(match: re.Match[str]) -> str:
        target = unescape(match[3].strip("\"'"))
        if match[2].lower() == "img":
            url = context.links.build_image_url(target)
        else:
            url = _resolve_link(target, context)[1]
        return f'{match[1]}"{escape(url or target)}"'

    html = re.sub(r"(?s)<!--.*?(-->|\Z)", "", html)
    # JupyterLab removes frames.
    return _IFRAME.sub(r'<a href="\1">\1</a>', _HTML_URL.sub(replace_url, html))


def format_link(text: str, url: str) -> str:
    return f"[{text}]({url.replace(' ', '%20')})" if url else text


def _convert_span(span: Span, source: str, context: Context) -> str:
    token = span.token
    match token.type:
        case _ if source in ("$", r"\$"):
            return DOLLAR_SIGN
        case "myst_role":
            return _convert_role(token.meta["name"], token.content, context)
        case "link_open":
            target = str(token.attrs["href"])
            if is_external(target) and not target.startswith(("project:", "path:")):
                text = convert_inline(span.label, context)
                if token.markup == "autolink" or source.endswith(")"):
                    return source.replace(span.label, text, 1)
                return format_link(text, target)
            title, url = _resolve_link(re.sub("^(project|path):", "", target), context)
            return format_link(convert_inline(span.label or title, context), url)
        case "image":
            alt_text = convert_inline(span.label, context)
            url = context.links.build_image_url(str(token.attrs["src"]))
            return f"!{format_link(alt_text, url)}" if url else alt_text
        case "span_open":
            return convert_inline(span.label, context)
        case "html_inline":
            return convert_html(source, context)
        case "math_inline_double":
            return remove_tex_comments(source[:-2]) + source[-2:]
        case "substitution_inline":
            return convert_inline(context.render_substitution(token.content), context)
        case "footnote_ref" if token.content in context.index.footnotes:
            if token.content not in context.footnote_labels:
                context.footnote_labels.append(token.content)
            return f"<sup>{context.footnote_labels.index(token.content) + 1}</sup>"
        case "attrs_inline":
            return ""
    return source


def _resolve_link(target: str, context: Context) -> tuple[str, str]:
    """Return the text for a link that has none, and its URL in the notebook."""
    if is_external(target):
        return target, target
    path, _, anchor = target.partition("#")
    if path and (page := context.links.find_page(path)):
        section = context.find_page_target(page, anchor) if anchor else None
        title = section.title if section else page.title
        return title, context.links.build_page_url(page, anchor)
    if path and context.links.find_file(unquote(path)):
        return format_code_span(unquote(path)), context.links.build_file_url(path)
    return _resolve_label(unquote(anchor or path), context)


def _resolve_label(label: str, context: Context, template: str = "") -> tuple[str, str]:
    """`template` is the text of a `{numref}`, which shows the number, not the title."""
    target, url = context.find_target(label)
    if target.kind == "Equation":
        return f"({target.number})" if target.number else "this equation", url
    if template and target.number:
        fields = {"%s": target.number, "{number}": target.number}
        fields |= {"{name}": target.title, "{kind}": target.kind}
        return re.sub(
            r"%s|\{(number|name|kind)\}", lambda m: fields[m[0]], template
        ), url
    return target.title or escape_text(label), url


def _convert_role(name: str, content: str, context: Context) -> str:
    explicit = _EXPLICIT_TITLE.fullmatch(content)
    text, target = explicit.groups() if explicit else ("", content)
    match name:
        case "glue:text":
            key, format_spec = re.split(r"(?<!:):(?!:)|$", content, maxsplit=1)
            return format_glued_text(context.get_glued_value(key), format_spec)
        case "glue" | "glue:" | "glue:any" | "glue:md":
            key = re.split(r"(?<!:):(?!:)", content)[0]
            return format_glued_value(context.get_glued_value(key))
        case "math":
            return f"${content}$"
        case "ref" | "eq" | "math:numref":
            title, url = _resolve_label(target, context)
            return format_link(convert_inline(text or title, context), url)
        case "numref":
            title, url = _resolve_label(target, context, text or "{kind} %s")
            return format_link(convert_inline(title, context), url)
        case "doc" | "download" | "any":
            title, url = _resolve_link(target, context)
            return format_link(convert_inline(text or title, context), url)
        case "sub-ref":
            return convert_inline(context.render_substitution(content), context)
        case _ if name.startswith(("cite", "footcite")):
            return context.bibliography.format_citation(name, content)
        case _ if name in _HTML_TAGS:
            return f"<{_HTML_TAGS[name]}>{escape_text(content)}</{_HTML_TAGS[name]}>"
        case _ if _CODE_ROLES.fullmatch(name):
            return format_code_span(text or content.lstrip("~"))
        case _ if _ICON_ROLES.fullmatch(name):
            return ""
    url = target if explicit and target.startswith("http") else ""
    return format_link(escape_text(text or content), url)
