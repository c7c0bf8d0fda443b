"""The explorers' controls and layout."""

import pytest
from playwright.sync_api import expect

from tests.interactive.browser.support import (
    EXPLORERS,
    PHONE,
    drag_mouse,
    drag_touch,
    find_overlapping_texts,
    open_figure,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", EXPLORERS)
def test_explorer_steps_forward_and_back_and_fits_a_phone(browser, name):
    with open_figure(browser, name, **PHONE) as figure:
        readout = figure.locator(".fl-readout")

        def get_state():
            plots = figure.locator(".fl-plot > svg").all()
            return [readout.text_content(), *(svg.inner_html() for svg in plots)]

        initial = get_state()
        figure.get_by_role("slider").press("ArrowRight")
        assert all(a != b for a, b in zip(get_state(), initial, strict=True))
        figure.get_by_role("button", name="Step back").tap()
        assert get_state() == initial
        figure.get_by_role("button", name="Play").tap()
        expect(readout).not_to_have_text(initial[0])
        figure.get_by_role("slider").press("End")
        assert figure.bounding_box()["height"] < PHONE["viewport"]["height"]


@pytest.mark.parametrize("drag", [drag_mouse, drag_touch])
def test_cursor_follows_the_pointer(browser, drag):
    with open_figure(browser, "impurity", has_touch=True) as figure:
        drag(figure.locator(".fl-plot").first, (0.3, 0.5), (0.99, 0.5))
        expect(figure.locator(".fl-readout")).to_have_text("At p = 1: Square 1.000.")


def test_tree_labels_stay_apart_at_every_step(browser):
    with open_figure(browser, "growth") as figure:
        diagram = figure.locator(".fl-plot > svg").last
        for step in range(41):
            figure.get_by_role("slider").fill(str(step))
            assert find_overlapping_texts(diagram, min_gap=5) == []
        assert diagram.locator("text:visible").count() > 8
