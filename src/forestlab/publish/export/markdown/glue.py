"""Writes the values that a page's code has glued."""

import base64
import re
from contextlib import suppress

from myst_nb.core.variables import format_plain_text

from forestlab.publish.export.markdown.markup import (
    escape_text,
    format_equation,
    format_image,
)
from forestlab.publish.source.page import Page

type MimeBundle = dict[str, str]


def collect_glued_values(page: Page) -> dict[str, MimeBundle]:
    values = {}
    for cell in page.select_cells("code", "claim"):
        for output in cell.outputs:
            if scrapbook := output.get("metadata", {}).get("scrapbook"):
                values[scrapbook["name"]] = {
                    mime_type.removeprefix(scrapbook.get("mime_prefix", "")): data
                    for mime_type, data in output.data.items()
                }
    return values


def format_glued_text(bundle: MimeBundle, format_spec: str = "") -> str:
    text = bundle.get("text/plain", "")
    # The build warns of a format that does not suit the value.
    with suppress(TypeError, ValueError):
        text = format_plain_text(text, format_spec)
    return escape_text(re.sub(r"^-(?=\.?\d)", "−", text))


def format_glued_value(bundle: MimeBundle, alt_text: str = "", width: str = "") -> str:
    """Use the richest form that Markdown can hold."""
    for mime_type in ("image/png", "image/jpeg", "image/svg+xml"):
        if data := bundle.get(mime_type):
            if mime_type == "image/svg+xml":
                data = base64.b64encode(data.encode()).decode()
            url = f"data:{mime_type};base64,{''.join(data.split())}"
            return format_image(url, alt_text, width)
    if html := bundle.get("text/html"):
        # Markdown would read indented lines as code, and JupyterLab drops both tags.
        return " ".join(re.sub(r"(?s)<(style|script)\b.*?</\1>", "", html).split())
    if "text/latex" in bundle:
        return format_glued_equation(bundle)
    return bundle.get("text/markdown") or format_glued_text(bundle)


def format_glued_equation(bundle: MimeBundle, number: str = "") -> str:
    return format_equation(bundle.get("text/latex", "").strip().strip("$"), number)
