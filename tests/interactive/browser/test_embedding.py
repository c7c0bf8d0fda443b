"""Figures in a host page: loading, layout, themes, accessibility and notebooks."""

import html

import nbformat
import pytest
from playwright.sync_api import expect

from tests.interactive.browser.support import (
    COUNT_FRAMES,
    ERROR_CELL,
    count_requested_frames,
    get_figures,
    get_selected_ids,
    open_figure,
    open_page,
    wait_until_live,
)
from tests.jupyterlab import jupyterlab
from tests.labs import ROOT
from tests.support import skip_unless_ci

pytestmark = pytest.mark.slow


def render_all_figures():
    return "".join(figure._repr_html_() for figure in get_figures().values())


def test_distant_figures_are_not_initialized_or_decoded(browser):
    spacer = '<div style="height: 9000px"></div>'
    with open_page(browser, spacer + render_all_figures()) as page:
        count_requested_frames(page)
        expect(page.locator("[data-state=pending]")).to_have_count(len(get_figures()))
        expect(page.locator("#fl-style, svg, canvas")).to_have_count(0)
        assert not page.evaluate("[...document.images].some((i) => i.naturalWidth)")
        wait_until_live(page.locator(".fl-figure").last)


@pytest.mark.parametrize("width", [375, 1280])
def test_static_and_live_figures_have_the_same_height(browser, width):
    def get_heights(page):
        return [f.bounding_box()["height"] for f in page.locator(".fl-figure").all()]

    content, viewport = render_all_figures(), {"width": width, "height": 667}
    with open_page(
        browser, content, viewport=viewport, java_script_enabled=False
    ) as page:
        expected = get_heights(page)
        images = page.locator(".fl-plot img")
        assert (
            images.evaluate_all("all => all.map(i => i.naturalWidth > 0)")
            == [True] * 16
        )
        expect(page.get_by_text("Trust Notebook")).to_have_count(len(expected))
    with open_page(browser, content, viewport=viewport) as page:
        for figure in page.locator(".fl-figure").all():
            wait_until_live(figure)
        assert get_heights(page) == pytest.approx(expected, abs=0.5)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        expect(page.get_by_text("Trust Notebook")).to_have_count(0)
        page.emulate_media(media="print")
        expect(page.locator(".fl-plot").first).to_be_visible()
        expect(page.locator(":is(button, input, summary):visible")).to_have_count(0)


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 375)])
def test_axe_finds_no_wcag_or_best_practice_violation(browser, theme, width):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    if not axe.exists():
        skip_unless_ci("needs axe-core: run npm ci")
    viewport = {"width": width, "height": 1000}
    with open_page(browser, render_all_figures(), viewport=viewport) as page:
        page.evaluate("theme => document.body.dataset.theme = theme", theme)
        for figure in page.locator(".fl-figure").all():
            wait_until_live(figure).locator("summary").press("Enter")
        page.get_by_role("button", name="Chinstrap").click()
        page.add_script_tag(path=axe)
        tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
        options = {"runOnly": tags, "preload": False, "resultTypes": ["violations"]}
        assert page.evaluate("options => axe.run(options)", options)["violations"] == []


def test_help_explains_the_controls_that_the_figure_has(browser):
    with open_figure(browser, "linked") as figure:
        figure.get_by_text("How to use this figure").click()
        for text in ["Copy ids", "sideways", "pinch", "table cell"]:
            expect(figure.locator("dl")).to_contain_text(text, use_inner_text=True)
    with open_figure(browser, "impurity") as figure:
        expect(figure.locator("dl")).to_contain_text("sideways")
        expect(figure.locator("dl")).not_to_contain_text("pinch")


def test_figure_follows_the_pages_font_and_theme(browser):
    with open_figure(browser, "linked") as figure:
        fonts = figure.locator("text, button, td, th, dd").evaluate_all(
            "all => all.map((element) => getComputedStyle(element).fontFamily)"
        )
        assert set(fonts) == {"serif"}
        canvas = figure.locator("canvas").first
        light = canvas.evaluate("canvas => canvas.toDataURL()")
        figure.page.evaluate("document.body.dataset.theme = 'dark'")
        assert canvas.evaluate("canvas => canvas.toDataURL()") != light


def test_search_highlighting_keeps_the_spaces_in_a_legend(browser):
    with open_figure(browser, "bagging") as figure:
        entry = figure.locator(".fl-legend-entry", has_text="left out")
        width = entry.bounding_box()["width"]
        entry.get_by_text("left out").evaluate("""(element) => {
          const range = new Range();
          range.setStart(element.lastChild, 5);
          range.setEnd(element.lastChild, 8);
          range.surroundContents(document.createElement("mark"));
        }""")
        assert entry.bounding_box()["width"] == pytest.approx(width, abs=0.5)


def test_figure_works_alone_in_a_sandboxed_iframe(browser):
    source = html.escape(get_figures()["linked"]._repr_html_())
    iframe = f'<iframe sandbox="allow-scripts" width=900 height=900 srcdoc="{source}">'
    with open_page(browser, f"<textarea></textarea>{iframe}</iframe>") as page:
        figure = wait_until_live(page.frame_locator("iframe").locator(".fl-figure"))
        figure.locator(ERROR_CELL).click()
        figure.get_by_role("button", name="Copy ids").click()
        page.locator("textarea").click()
        page.keyboard.press("ControlOrMeta+v")
        expect(page.locator("textarea")).to_have_value("[250]")
        figure.get_by_role("button", name="Zoom in").click()
        expect(figure.locator(".fl-viewport-status")).to_contain_text("Zoom 141%")


def test_trust_notebook_makes_saved_figures_live_in_jupyterlab(browser, tmp_path):
    cells = []
    for figure in [get_figures()["linked"], get_figures()["impurity"]]:
        output = nbformat.v4.new_output(
            "display_data", {"text/html": figure._repr_html_()}
        )
        cells.append(nbformat.v4.new_code_cell("figure", outputs=[output]))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=kernel)
    nbformat.write(notebook, tmp_path / "figures.ipynb")
    viewport = {"width": 1280, "height": 2000}

    with (
        jupyterlab(tmp_path) as (url, token),
        browser.new_page(viewport=viewport) as page,
    ):
        errors = []
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.add_init_script(COUNT_FRAMES)
        page.set_default_timeout(120_000)
        page.goto(f"{url}/lab/tree/figures.ipynb?token={token}")
        page.wait_for_function("document.querySelector('.fl-plot img')?.naturalWidth")
        expect(page.get_by_text("run the Trust Notebook command").first).to_be_visible()

        # The command palette would close if the starting notebook took the focus.
        page.wait_for_function(
            "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )
        page.evaluate("() => { jupyterapp.commands.execute('notebook:trust'); }")
        page.get_by_role("button", name="Confirm Trusting").click()
        expect(page.locator("[data-state=live]")).to_have_count(2, timeout=60_000)
        assert 0 < count_requested_frames(page) <= 11, "one animation loop per tour"

        linked, impurity = page.locator(".fl-figure").all()
        linked.locator(ERROR_CELL).click()
        assert get_selected_ids(linked) == [250]
        page.keyboard.press("ArrowRight")
        expect(linked.locator(".fl-count")).to_contain_text(
            "Gentoo predicted as Gentoo"
        )
        # In JupyterLab's command mode, X cuts the cell.
        linked.locator(".fl-plot").first.press("x")
        expect(linked.locator(".fl-viewport-status")).to_contain_text("Zoom 71%")
        expect(page.locator(".fl-figure")).to_have_count(2)
        impurity.get_by_role("slider").press("ArrowUp")
        expect(impurity.locator(".fl-readout")).to_contain_text("p = 0.21")

        page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
        assert count_requested_frames(page) == 0
        assert not errors
