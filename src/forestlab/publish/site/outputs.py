"""Makes a code cell's outputs lighter before MyST-NB renders them."""

import re
from dataclasses import dataclass, field
from html import escape

from nbformat import NotebookNode, from_dict

from forestlab.publish.site.lint import get_alt_text
from forestlab.publish.site.plots import Plot, read_plot
from forestlab.publish.source.page import get_info, get_tags

# A notebook needs this with each figure; a page links it once.
_FIGURE_LIBRARY = re.compile(r"<script data-forestlab-library>.*?</script>", re.DOTALL)
_DATAFRAME = re.compile(
    r'<div>\s*<style scoped>.*?</style>\s*<table border="1"'
    r'(?P<table> class="dataframe">.*</table>)(?P<size>.*)</div>',
    re.DOTALL,
)


@dataclass
class OutputCompactor:
    """Compacts one page's cells, and collects what they need beside the page."""

    root_url: str  # of the site, relative to the page
    plots: list[Plot] = field(default_factory=list)
    has_interactive_figure: bool = False

    def compact_cell(self, cell: NotebookNode) -> NotebookNode:
        tags = get_tags(cell)
        if get_info(cell).role == "claim":
            tags.append("remove-cell")
        outputs = cell.outputs
        if {"remove-cell", "remove-output"} & {*tags}:
            outputs = [output for output in outputs if _is_glued(output)]
        options = dict(cell.metadata.get("mystnb", {}))
        has_size_options = options.get("image", {}).keys() - {"alt"}
        if alt_text := get_alt_text(cell):
            options["image"] = options.get("image", {}) | {"alt": alt_text}
        if not has_size_options:
            outputs = [self._compact_output(output, alt_text) for output in outputs]
        metadata = NotebookNode(cell.metadata, tags=tags, mystnb=options)
        return NotebookNode(cell, metadata=metadata, outputs=outputs)

    def _compact_output(self, output: NotebookNode, alt_text: str) -> NotebookNode:
        if _is_glued(output):
            return output
        if plot := read_plot(output):
            self.plots.append(plot)
            html = (
                f'<img class="plot" src="{self.root_url}_images/{plot.file_name}" '
                f'alt="{escape(alt_text)}" width="{plot.width}" '
                f'height="{plot.height}" loading="lazy">'
            )
        elif html := output.get("data", {}).get("text/html"):
            html, library_count = _FIGURE_LIBRARY.subn("", html)
            self.has_interactive_figure |= library_count > 0
            if dataframe := _DATAFRAME.fullmatch(html.strip()):
                html = _compact_table(dataframe["table"], dataframe["size"])
        else:
            return output
        data = {"text/html": html}
        if widget := output.data.get(
            view := "application/vnd.jupyter.widget-view+json"
        ):
            data[view] = widget
        return NotebookNode(output, data=from_dict(data))


def _is_glued(output: NotebookNode) -> bool:
    return "scrapbook" in output.get("metadata", {})


def _compact_table(table: str, size: str) -> str:
    table = re.sub(r">\s*\n\s*<", "><", table)
    # Screen readers announce an empty header cell as a header.
    table = re.sub(r"<th\b([^>]*)></th>", r"<td\1></td>", table)
    return f'<div class="wide" tabindex="0"><table{table}{size.strip()}</div>'
