"""The font and scales of static figures."""

from pathlib import Path

import matplotlib as mpl
import pandas as pd
import plotnine as p9
import pytest
from fontTools.ttLib import TTFont
from matplotlib.font_manager import findfont
from matplotlib.text import Text
from plotnine.options import get_option, set_option

from forestlab import class_scales, use_book_style
from forestlab.plotting.style import FONT_DIRECTORY


@pytest.fixture
def book_style():
    previous_theme = p9.theme_get()
    previous_family = get_option("base_family")
    with mpl.rc_context():
        use_book_style()
        yield
    p9.theme_set(previous_theme)
    set_option("base_family", previous_family)


@pytest.mark.filterwarnings("error:Glyph")
def test_all_text_uses_the_shipped_font_with_a_fallback(book_style):
    table = pd.DataFrame({"x": [1, 2], "species": ["Adelie", "Gentoo"]})
    figure = (
        p9.ggplot(table, p9.aes("x", "x", color="species", label="species"))
        + p9.geom_text()
        + class_scales("color")
        + p9.labs(title="α ≤ −1 ✓")
    ).draw()
    figure.canvas.draw()
    font_paths = {
        Path(findfont(text.get_fontproperties()))
        for text in figure.findobj(Text)
        if text.get_text()
    }
    assert font_paths == {path.resolve() for path in FONT_DIRECTORY.glob("*.ttf")}


@pytest.mark.parametrize("style", ["Regular", "Bold"])
def test_font_subset_does_not_use_the_reserved_name(style):
    names = TTFont(FONT_DIRECTORY / f"ForestlabSans-{style}.ttf")["name"]
    for name_id in (1, 3, 4, 6):
        assert names.getDebugName(name_id).startswith("Forestlab")


def test_class_scales_rejects_an_unknown_aesthetic():
    with pytest.raises(ValueError, match="'size'"):
        class_scales("size")
