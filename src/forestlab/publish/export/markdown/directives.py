"""Converts directives: admonitions, figures, tables, tabs, includes and the rest."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass

from docutils.core import publish_parts
from sphinx.config import Config
from sphinx.directives.code import LiteralInclude, LiteralIncludeReader
from sphinx.util.tags import Tags

from forestlab.publish.export.markdown import glue, markup
from forestlab.publish.export.markdown.context import Context
from forestlab.publish.export.markdown.inline import (
    convert_html,
    convert_inline,
    format_link,
)
from forestlab.publish.export.markdown.parser import Directive
from forestlab.publish.export.markdown.targets import get_label
from forestlab.publish.source.files import read_text

_WARNINGS = {"attention", "caution", "danger", "error", "warning"}
_ADMONITIONS = {"hint", "important", "note", "seealso", "tip", *_WARNINGS}
# Each reference is listed under the cell that first cites it.
_OMITTED = {"bibliography", "footbibliography"}
_OMITTED |= {"comment", "contents", "default-role", "highlight", "ifconfig", "index"}
_OMITTED |= {"meta", "role", "tableofcontents", "toctree", "todo"}
_CONTAINERS = {"card-carousel", "compound", "container", "div", "grid", "grid-item"}


@dataclass
class DirectiveConverter:
    context: Context
    convert_blocks: Callable[[str, Context], str]

    def convert(self, directive: Directive) -> str:
        name, argument, body = directive.name, directive.argument, directive.body
        match name:
            case _ if name in _OMITTED:
                return ""
            case _ if not name or name in _CONTAINERS:
                return self._convert_body(body)
            case "code" | "code-block" | "sourcecode" | "code-cell" | "mermaid":
                language = "mermaid" if name == "mermaid" else argument
                code = markup.format_code_block(
                    body, language.replace("ipython3", "python")
                )
                caption = self._convert_title(directive.options.get("caption", ""))
                return markup.join_blocks(markup.format_bold(caption), code)
            case "include" if not directive.options.keys() & {"literal", "code"}:
                return self._convert_body(self.context.read_include(directive))
            case "include":
                text = self.context.read_include(directive)
                return markup.format_code_block(text, directive.options.get("code", ""))
            case "literalinclude":
                return self._convert_literal_include(directive)
            case "math":
                tex = f"{argument}\n{body}"
                return markup.format_equation(tex, self._get_number(directive))
            case "glue:math":
                bundle = self.context.get_glued_value(argument)
                return glue.format_glued_equation(bundle, self._get_number(directive))
            case "glue" | "glue:" | "glue:any" | "glue:md":
                return glue.format_glued_value(self._get_glued_value(directive))
            case "image" | "figure" | "figure-md" | "glue:figure":
                return self._convert_figure(directive)
            case "table" | "list-table" | "csv-table":
                caption = self._format_caption(directive, "Table", argument)
                return markup.join_blocks(caption, self._convert_table(directive))
            case "tab-set":
                return self._convert_body(body).replace("<details", "<details open", 1)
            case "glossary":
                return self._convert_body(re.sub(r"(?m)^(\S.*)\n +", r"\1\n: ", body))
            case "only":
                is_shown = Tags(["html", "format_html", "builder_html"]).eval_condition
                return self._convert_body(body) if is_shown(argument) else ""
            case "raw":
                return convert_html(body, self.context) if "html" in argument else ""
            case "eval-rst":
                return convert_html(_render_restructured_text(body), self.context)
            case "rubric" | "centered":
                return markup.format_bold(self._convert_title(argument))
            case "button-link":
                return format_link(self._convert_title(body) or argument, argument)
        return self._convert_box(directive)

    def _convert_body(self, source: str) -> str:
        return self.convert_blocks(source, self.context)

    def _convert_title(self, source: str) -> str:
        return convert_inline(source.strip(), self.context)

    def _get_number(self, directive: Directive) -> str:
        return self.context.get_number(get_label(directive))

    def _get_glued_value(self, directive: Directive) -> glue.MimeBundle:
        page = directive.options.get("doc")
        key = f"{page}::{directive.argument}" if page else directive.argument
        return self.context.get_glued_value(key)

    def _format_caption(self, directive: Directive, kind: str, source: str) -> str:
        number = self._get_number(directive)
        prefix = f"**{kind} {number}.** " if number else ""
        return f"{prefix}{self._convert_body(source)}".strip()

    def _convert_box(self, directive: Directive) -> str:
        name, title, body = directive.name, directive.argument, directive.body
        classes = {name, *directive.options.get("class", "").split()}
        if name in _ADMONITIONS:
            body = f"{title}\n{body}"
            title = "See also" if name == "seealso" else name.capitalize()
        elif name.endswith("card"):
            body = re.sub(r"(?m)^\^{3,}$", "", body)
        title, body = self._convert_title(title), self._convert_body(body)
        colour = markup.ORANGE if classes & _WARNINGS else markup.BLUE
        if not classes & {"dropdown", "toggle", "tab-item"}:
            return markup.format_box(title, body, colour)
        details = markup.format_details(
            markup.format_bold(title or "Show"), body, colour
        )
        if "open" in directive.options:
            return details.replace("<details", "<details open", 1)
        return details

    def _convert_figure(self, directive: Directive) -> str:
        options, caption = directive.options, directive.body
        alt_text, width = options.get("alt", ""), options.get("width", "")
        if directive.name == "glue:figure":
            bundle = self._get_glued_value(directive)
            image = glue.format_glued_value(
                bundle, alt_text, options.get("figwidth", "")
            )
        elif directive.name == "figure-md":
            source, _, caption = caption.partition("\n\n")
            image = self._convert_body(source)
        elif url := self.context.links.build_image_url(directive.argument):
            image = markup.format_image(url, alt_text, width, options.get("height", ""))
        else:
            image = markup.escape_text(alt_text)
        caption = self._format_caption(directive, "Figure", caption)
        return markup.join_blocks(image, caption)

    def _convert_table(self, directive: Directive) -> str:
        options, body = directive.options, directive.body
        if directive.name == "table":
            return self._convert_body(body)
        if directive.name == "list-table":
            rows = [self._split_list(row) for row in self._split_list(body)]
        else:
            if path := self.context.links.find_file(options.get("file", "")):
                body = read_text(self.context.course.root, path)
            lines = f"{options.get('header', '')}\n{body}".splitlines(keepends=True)
            delimiter = options.get("delim") or ","
            delimiter = {"tab": "\t", "space": " "}.get(delimiter, delimiter[0])
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            rows = [row for row in reader if row]
        column_count = max(map(len, rows), default=0)
        if options.get("header-rows", "0") == "0" and "header" not in options:
            rows.insert(0, [""] * column_count)
        cells = [[self._convert_table_cell(cell) for cell in row] for row in rows]
        cells.insert(1, ["---"] * column_count)
        return "\n".join(f"| {' | '.join(row)} |" for row in cells)

    def _convert_table_cell(self, source: str) -> str:
        text = self._convert_body(source).replace("\n\n", "<br>").replace("\n", " ")
        # JupyterLab takes the formulas out before it reads the table.
        return re.sub(r"(\$.*?\$)|\|", lambda match: match[1] or r"\|", text)

    def _split_list(self, source: str) -> list[str]:
        """Return the source of each item of a list, without its mark."""
        items = []
        for token in self.context.parser.parse_blocks(source):
            if token.type == "list_item_open" and token.level == 1 and token.map:
                lines = source.split("\n")[slice(*token.map)]
                indent = len(lines[0]) - len(lines[0].lstrip()[1:].lstrip())
                items.append("\n".join(line[indent:] for line in lines).strip())
        return items

    def _convert_literal_include(self, directive: Directive) -> str:
        if not (path := self.context.links.find_file(directive.argument)):
            return ""
        file = self.context.course.root / path
        try:
            options = {
                name: LiteralInclude.option_spec[name](value)
                for name, value in directive.options.items()
            }
            code, _ = LiteralIncludeReader(str(file), options, Config()).read()
        except KeyError, OSError, TypeError, ValueError:
            return ""  # as on the site, whose build warns of it
        language = directive.options.get("language", file.suffix[1:])
        return markup.format_code_block(code, language)


def _render_restructured_text(source: str) -> str:
    settings = {"report_level": 5, "strip_comments": True, "doctitle_xform": False}
    parts = publish_parts(source, writer_name="html5", settings_overrides=settings)
    return str(parts["body"]).strip()
