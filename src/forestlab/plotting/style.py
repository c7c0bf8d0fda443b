"""The book's theme for plotnine and matplotlib figures."""

from functools import cache
from pathlib import Path

import matplotlib as mpl
import plotnine as p9
from cycler import cycler
from IPython import get_ipython
from matplotlib.font_manager import fontManager
from matplotlib_inline.backend_inline import set_matplotlib_formats
from plotnine.options import set_option

from forestlab.deprecations import ignore_library_deprecations
from forestlab.plotting.palette import COLOURS, SERIES, SHAPES

# A small figure with large text stays legible at the width of a phone.
FIGURE_INCHES = (5.8, 3.7)
FONT_POINTS = 13
# The first has the metrics of the site's font. The second supplies missing glyphs.
FONT_FAMILIES = ["Forestlab Sans", "DejaVu Sans"]
FONT_DIRECTORY = Path(__file__).parent / "fonts"
TEXT_COLOUR = "#222222"
TICK_LABEL_COLOUR = "#444444"
GRID_COLOUR = "#e4e4e4"


def use_book_style() -> None:
    """Apply the book's font, size and theme to later plotnine and matplotlib figures.

    It also hides deprecation warnings that one library raises about another.
    """
    ignore_library_deprecations()
    _register_fonts()
    # Themes then inherit matplotlib's font.family. A list of two families in a theme
    # would give one family to each label of a two-class legend.
    set_option("base_family", None)
    p9.theme_set(
        p9.theme_minimal(base_size=FONT_POINTS)
        + p9.theme(
            figure_size=FIGURE_INCHES,
            text=p9.element_text(color=TEXT_COLOUR),
            axis_text=p9.element_text(color=TICK_LABEL_COLOUR, size=FONT_POINTS - 1),
            axis_ticks=p9.element_blank(),
            legend_position="top",
            legend_text=p9.element_text(size=FONT_POINTS - 1),
            legend_box_spacing=0.01,
            panel_grid_major=p9.element_line(color=GRID_COLOUR, size=0.6),
            panel_grid_minor=p9.element_blank(),
            plot_background=p9.element_rect(fill="white", color="white"),
            plot_title=p9.element_text(
                size=FONT_POINTS + 1, weight="bold", ha="left", margin={"b": 8}
            ),
            plot_title_position="plot",
            strip_text=p9.element_text(size=FONT_POINTS, weight="bold"),
        )
    )
    mpl.rcParams.update(
        {
            "axes.edgecolor": TICK_LABEL_COLOUR,
            "axes.labelcolor": TEXT_COLOUR,
            "axes.prop_cycle": cycler(color=SERIES),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": FONT_POINTS + 1,
            "axes.titleweight": "bold",
            "figure.figsize": FIGURE_INCHES,
            "font.family": FONT_FAMILIES,
            "font.size": FONT_POINTS,
            "grid.color": GRID_COLOUR,
            "legend.frameon": False,
            "lines.linewidth": 2,
            "text.color": TEXT_COLOUR,
            "xtick.color": TICK_LABEL_COLOUR,
            "xtick.labelsize": FONT_POINTS - 1,
            "ytick.color": TICK_LABEL_COLOUR,
            "ytick.labelsize": FONT_POINTS - 1,
        }
    )
    if get_ipython():
        set_matplotlib_formats("retina")


def class_scales(*aesthetics: str) -> list[object]:
    """Return the scales that give each of the book's classes its colour and shape.

    Parameters
    ----------
    *aesthetics : {"color", "fill", "shape"}
        The aesthetics that are mapped to the class. The default is "color" and
        "shape".

    Returns
    -------
    list of plotnine scales
        Add the list to a ggplot.
    """
    scales = {
        "color": p9.scale_color_manual(values=COLOURS),
        "fill": p9.scale_fill_manual(values=COLOURS),
        "shape": p9.scale_shape_manual(values=SHAPES),
    }
    for name in aesthetics:
        if name not in scales:
            raise ValueError(f"aesthetics must be among {list(scales)}; got {name!r}.")
    return [scales[name] for name in aesthetics or ("color", "shape")]


@cache
def _register_fonts() -> None:
    for font_path in sorted(FONT_DIRECTORY.glob("*.ttf")):
        fontManager.addfont(font_path)
