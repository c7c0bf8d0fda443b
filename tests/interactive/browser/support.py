"""Standalone pages of figures, and mouse and touch input on them."""

import ast
from contextlib import contextmanager
from functools import cache

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import forestlab as fl
from tests.interactive.support import PENGUINS
from tests.support import watched_page

TRAIN = PENGUINS.query("split == 'train'")
X, Y = TRAIN[["bl", "bd", "fl", "bm"]], TRAIN["species"]
PREDICTED = Y.mask(Y.index == 250, "Chinstrap")
MARKUP_TEXT = """</script><img src=x onerror=alert(1)> "$a$" & 'b'"""
ERROR_CELL = '.fl-cell[data-truth="Gentoo"][data-predicted="Chinstrap"]'
EXPLORERS = ["impurity", "split", "growth", "bagging", "boosting"]
PHONE = {
    "viewport": {"width": 375, "height": 667},
    "has_touch": True,
    "is_mobile": True,
}
COUNT_FRAMES = """
window.frameCount = 0;
const request = requestAnimationFrame;
window.requestAnimationFrame = (callback) => {
  window.frameCount += callback.name === "advanceFrame";
  return request(callback);
};"""
_PAGE = """<!doctype html><html lang="en"><title>Figures</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body {{ margin: 0 16px; font-family: serif }}
[data-theme=dark] {{ color: #cfd0d0; background: #131416 }}
[data-theme=dark] {{ --color-background-primary: #131416 }}
</style><body><main><h1>Figures</h1>{}<div style="height: 4000px"></div></main>"""


@cache
def get_figures():
    forest = RandomForestClassifier(10, random_state=1).fit(X, Y)
    sizes, p = X[["fl", "bm"]], np.linspace(0, 1, 101)
    markup_table = pd.DataFrame({MARKUP_TEXT: [1], "y": [2]}, [MARKUP_TEXT])
    return {
        "linked": fl.link(
            fl.tour(X, Y),
            fl.confusion_view(Y, PREDICTED),
            fl.ternary_view(forest.predict_proba(X)),
            fl.scatter_view(X, "bl", "bd"),
        ),
        "simplex": fl.tour(
            fl.simplex_coordinates(np.eye(4) + 0.1),
            scale=False,
            vertices=fl.simplex_vertices("ABCD"),
            edges="all",
        ),
        "markup": fl.scatter_view(
            markup_table, MARKUP_TEXT, "y", [MARKUP_TEXT], title=MARKUP_TEXT
        ),
        "impurity": fl.explore_impurity(pd.DataFrame({"Square": p**2}, p)),
        "split": fl.explore_split(X["bl"], Y, lambda x, spl, cl, minsplit: spl / 100),
        "growth": fl.explore_growth(
            DecisionTreeClassifier(random_state=0).fit(sizes, Y), sizes, Y
        ),
        "bagging": fl.explore_bagging(forest, X, Y),
        "boosting": fl.explore_boosting(p, p**2, [p / 2, p, p**2]),
    }


@contextmanager
def open_page(browser, content, **options):
    defaults = {"reduced_motion": "reduce", "viewport": {"width": 1280, "height": 1000}}
    with watched_page(browser, **defaults | options) as page:
        page.set_content(_PAGE.format(f"<script>{COUNT_FRAMES}</script>{content}"))
        yield page


@contextmanager
def open_figure(browser, figure, **options):
    """Show one figure, or the one in `get_figures` of that name, once it is live."""
    figure = get_figures()[figure] if isinstance(figure, str) else figure
    with open_page(browser, figure._repr_html_(), **options) as page:
        yield wait_until_live(page.locator(".fl-figure"))


def wait_until_live(figure):
    figure.evaluate("figure => figure.scrollIntoView()")
    expect(figure).to_have_attribute("data-state", "live", timeout=30_000)
    return figure


def get_selected_ids(figure):
    return ast.literal_eval(figure.locator(".fl-ids").input_value())


def get_tour_frame(figure):
    return np.array(figure.locator(".fl-panel").first.evaluate("p => p.frame")).T


def get_position(element, x_fraction, y_fraction):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return {
        "x": box["x"] + x_fraction * box["width"],
        "y": box["y"] + y_fraction * box["height"],
    }


def drag_mouse(plot, start, end):
    mouse = plot.page.mouse
    mouse.move(**get_position(plot, *start))
    mouse.down()
    mouse.move(**get_position(plot, *end), steps=4)
    mouse.up()


def drag_touch(plot, *endpoints):
    """Move one touch point for each (start, end) pair in `endpoints`."""
    session = plot.page.context.new_cdp_session(plot.page)
    paths = np.linspace(endpoints[::2], endpoints[1::2], 6)
    touches = [
        [get_position(plot, *point) | {"id": i} for i, point in enumerate(points)]
        for points in paths
    ]
    moves = [("touchMove", points) for points in touches[1:]]
    for kind, points in [("touchStart", touches[0]), *moves, ("touchEnd", [])]:
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def count_requested_frames(page):
    """Return how many of 10 animation frames the figures request, when steady."""
    return page.evaluate("""async () => {
      const waitForFrames = async (count) => {
        while (count--) await new Promise(requestAnimationFrame);
      };
      await waitForFrames(10);
      const initialCount = frameCount;
      await waitForFrames(10);
      return frameCount - initialCount;
    }""")


def find_overlapping_texts(svg, min_gap=0):
    """Return the pairs of visible texts that overlap, or are under `min_gap` apart."""
    return svg.evaluate(
        """(svg, gap) => {
          const boxes = [...svg.querySelectorAll("text")]
            .filter((text) => text.textContent && !text.closest("[display=none]"))
            .map((text) => [text.textContent, text.getBoundingClientRect()]);
          return boxes.flatMap(([first, a], i) => boxes.slice(0, i)
            .filter(([, b]) => a.left < b.right + gap && b.left < a.right + gap
              && a.top < b.bottom && b.top < a.bottom)
            .map(([second]) => [first, second]));
        }""",
        min_gap,
    )
