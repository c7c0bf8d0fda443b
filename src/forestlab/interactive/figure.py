"""A figure's HTML. Its layout is inline, so nothing shifts when the script starts."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from forestlab.interactive.bundle import script
from forestlab.interactive.classes import Style
from forestlab.interactive.svg import (
    FONT_SIZE,
    WIDTH,
    Element,
    Tracks,
    escape_text,
    make_group,
)

# The script replaces this. Running the cell again is no remedy: in a notebook that
# was just opened, its variables are undefined.
STATIC_NOTICE = (
    "Static image. In Jupyter, run the Trust Notebook command. On a web page, turn "
    "on JavaScript."
)
_FLEX_ROW = "display:flex;flex-wrap:wrap;justify-content:center"


@dataclass(frozen=True, repr=False)
class Figure:
    """An interactive figure, which a notebook displays as a cell's last expression."""

    description: str
    body: str
    data: Mapping[str, object]

    def __repr__(self) -> str:
        return f"Interactive figure: {self.description}"

    def _repr_html_(self) -> str:
        data = json.dumps(self.data, separators=(",", ":"), allow_nan=False)
        data = data.replace("<", r"\u003c")
        return (
            '<div class="fl-figure mathjax_ignore tex2jax_ignore" role="figure" '
            f'aria-label="{escape_text(self.description)}" data-pagefind-ignore '
            'style="margin:16px 0;max-width:1120px;font-size:14px;line-height:20px">'
            f'{self.body}<div class="fl-help" style="min-height:24px"></div>'
            f'<script type="application/json">{data}</script></div>'
            f"<script data-forestlab-library>{script()}</script>"
        )


@dataclass(frozen=True)
class Plot:
    """One titled SVG drawing of a figure."""

    title: str
    description: str
    height: int
    drawing: Element

    def render(
        self, step: int, tracks: Tracks, footer: str = "", style: str = ""
    ) -> str:
        """Render as an image, because an untrusted notebook removes inline SVG."""
        source = _encode_image(self.drawing.render(step, tracks), WIDTH, self.height)
        return (
            '<div class="fl-panel" '
            f'style="flex:1 1 290px;min-width:0;max-width:420px;{style}">'
            '<div class="fl-title" style="font-weight:600;text-align:center">'
            f"{escape_text(self.title)}</div>"
            '<div class="fl-plot" '
            f'style="position:relative;aspect-ratio:{WIDTH}/{self.height}">'
            f'<img class="plot" loading="lazy" src="{source}" '
            f'alt="{escape_text(self.description)}" '
            f'width="{WIDTH}" height="{self.height}" style="display:'
            "block;width:100%;max-width:100%;height:100%;margin:0;"
            'background-color:#fff">'
            f"</div>{footer}</div>"
        )


def render_row(*panels: str) -> str:
    """Lay out `panels` side by side, wrapping on a narrow screen."""
    return f'<div style="{_FLEX_ROW};gap:8px 20px">{"".join(panels)}</div>'


def render_controls(content: str = "") -> str:
    """Reserve the row that the script fills with controls."""
    style = "height:44px;max-width:560px;margin:0 auto"
    return f'<div class="fl-controls" style="{style}">{content}</div>'


def render_legend(symbols: Mapping[str, Element]) -> str:
    """Render each name beside its symbol, a drawing centred on the origin."""
    entries = "".join(
        '<span class="fl-legend-entry" '
        'style="display:flex;align-items:center;padding:2px 8px 2px 4px">'
        f'<img loading="lazy" src="{_encode_symbol(symbol)}" alt="" width="24" '
        'height="16" style="width:24px;height:16px;margin:0">'
        # Search highlighting splits text into nodes, which must stay one flex item.
        f"<span>{escape_text(name)}</span></span>"
        for name, symbol in symbols.items()
    )
    style = f"{_FLEX_ROW};gap:0 4px;margin-bottom:6px"
    return f'<div class="fl-legend" style="{style}">{entries}</div>' if symbols else ""


def draw_class_symbols(styles: Mapping[str, Style]) -> dict[str, Element]:
    """Draw the legend symbol of each class."""
    return {name: style.draw_marker(4.5) for name, style in styles.items()}


def render_note(text: str) -> str:
    """Render a line of text under a plot, or nothing if `text` is empty."""
    style = "text-align:center;font-size:13px"
    return f'<div style="{style}">{escape_text(text)}</div>' if text else ""


def _encode_symbol(symbol: Element) -> str:
    centred = make_group(symbol, transform="translate(12 8)")
    return _encode_image(centred.render(0, []), 24, 16)


def _encode_image(content: str, width: int, height: int) -> str:
    svg = (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' "
        f"fill='currentColor' font-family='sans-serif' font-size='{FONT_SIZE}'>"
        f"{content}</svg>"
    )
    return escape("data:image/svg+xml," + quote(svg, safe=" '/:=,;()"), quote=False)
