"""Selecting rows by mouse, keyboard and touch."""

import pytest
from playwright.sync_api import expect

import forestlab as fl
from tests.interactive.browser.support import (
    ERROR_CELL,
    MARKUP_TEXT,
    PHONE,
    PREDICTED,
    X,
    Y,
    drag_mouse,
    drag_touch,
    get_position,
    get_selected_ids,
    open_figure,
)

pytestmark = pytest.mark.slow


def test_selected_row_is_shown_in_every_panel_and_copied(browser):
    with open_figure(browser, "linked") as figure:
        figure.locator(ERROR_CELL).click()
        assert get_selected_ids(figure) == [250]
        expect(figure.locator(".fl-id-labels")).to_have_text(["250"] * 4)
        row = figure.locator("tbody tr > *").all_text_contents()
        assert row[:7] == ["250", "Gentoo", "Chinstrap", "48.4", "14.4", "203", "4625"]
        figure.get_by_role("button", name="Copy ids").click()
        figure.get_by_role("button", name="Clear").click()
        assert get_selected_ids(figure) == []
        page = figure.page
        page.evaluate("document.body.prepend(document.createElement('textarea'))")
        page.locator("textarea").press("ControlOrMeta+v")
        expect(page.locator("textarea")).to_have_value("[250]")


@pytest.mark.parametrize("options", [{}, PHONE], ids=["mouse", "touch"])
def test_confusion_point_selects_one_row_and_count_selects_the_cell(browser, options):
    panel = fl.confusion_view(Y, PREDICTED)
    with open_figure(browser, panel, **options) as figure:
        tap = figure.page.touchscreen.tap if options else figure.page.mouse.click
        for row in [0, 50, 120, 200]:
            tap(
                **get_position(
                    figure.locator(".fl-plot"), *panel.positions[row] / [340, 320]
                )
            )
            assert get_selected_ids(figure) == [Y.index[row]]
        tap(**get_position(figure.locator(".fl-cell-count").first, 0.5, 0.5))
        assert get_selected_ids(figure) == list(Y.index[Y == "Adelie"])


def test_rectangle_selects_exactly_the_rows_inside(browser):
    with open_figure(browser, "linked") as figure:
        drag_mouse(figure.locator(".fl-plot").nth(3), (0.7, 0.01), (0.99, 0.99))
        selected = get_selected_ids(figure)
        assert 10 < len(selected) < 100
        assert selected == list(X.index[X["bl"] >= X["bl"][selected].min()])
        figure.locator(ERROR_CELL).click(modifiers=["Shift"])
        assert get_selected_ids(figure) == sorted({*selected, 250})
        drag_mouse(figure.locator(".fl-plot").first, (0.001, 0.001), (1, 1))
        assert get_selected_ids(figure) == list(X.index)


def test_keyboard_selects_cells_classes_and_single_rows(browser):
    gentoo_ids = list(Y.index[Y == "Gentoo"])
    with open_figure(browser, "linked") as figure:
        plots = figure.locator(".fl-plot")
        for key in ["ArrowDown"] * 3 + ["ArrowRight"]:
            plots.nth(1).press(key)
        assert get_selected_ids(figure) == [250]
        figure.page.keyboard.press("Escape")
        assert get_selected_ids(figure) == []
        figure.get_by_role("button", name="Gentoo").press("Enter")
        assert get_selected_ids(figure) == gentoo_ids
        for key, index in [("n", 0), ("n", 1), ("p", 0), ("p", -1), ("n", 0)]:
            plots.nth(1).press(key)
            assert get_selected_ids(figure) == [gentoo_ids[index]]
        for _ in range(8):
            plots.first.press("+")
        assert get_selected_ids(figure) == list(X.index)


def test_horizontal_touch_selects_and_vertical_touch_scrolls(browser):
    with open_figure(browser, "linked", **PHONE) as figure:
        scatter = figure.locator(".fl-plot").nth(3)
        drag_touch(scatter, (0.2, 0.1), (0.9, 0.5))
        selected, scroll_y = get_selected_ids(figure), figure.page.evaluate("scrollY")
        assert len(selected) > 50
        drag_touch(scatter, (0.5, 0.9), (0.5, 0.1))
        figure.page.wait_for_function(f"scrollY > {scroll_y + 50}")
        assert get_selected_ids(figure) == selected


def test_labels_are_inserted_as_text(browser):
    with open_figure(browser, "markup") as figure:
        figure.locator(".fl-legend-entry").click()
        assert get_selected_ids(figure) == [MARKUP_TEXT]
        expect(figure.locator(".fl-title")).to_have_text(MARKUP_TEXT)
        expect(figure.locator("img")).to_have_count(0)
