"""A tour's geometry, scale, labels and zoom."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.linalg import subspace_angles
from sklearn.datasets import load_breast_cancer, load_digits, load_wine

import forestlab as fl
from forestlab.interactive.bundle import BROWSER_DIRECTORY
from tests.interactive.browser.support import (
    PHONE,
    X,
    count_requested_frames,
    drag_mouse,
    drag_touch,
    find_overlapping_texts,
    get_position,
    get_selected_ids,
    get_tour_frame,
    open_figure,
)
from tests.support import serve, watched_page

pytestmark = pytest.mark.slow
# The width and height of the central 90% of the drawn pixels, as canvas fractions.
MEASURE_COVERAGE = """(canvas) => {
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const xs = [], ys = [];
  for (let i = 0; i < width * height; i++) {
    if (data[4 * i + 3]) xs.push((i % width) / width), ys.push(i / width / height);
  }
  return [xs, ys].map((values) => Float32Array.from(values).sort())
    .map((v) => v.at(-0.05 * v.length) - v.at(0.05 * v.length));
}"""


def measure_coverage(figure):
    return max(figure.locator("canvas").evaluate(MEASURE_COVERAGE))


@pytest.mark.parametrize(
    "loader", [load_digits, load_breast_cancer, load_wine, "fires"]
)
def test_wide_data_fills_the_plot_and_labels_do_not_overlap(browser, request, loader):
    if loader == "fires":
        data = request.getfixturevalue("fires")[fl.BUSHFIRE_PREDICTORS]
    else:
        data = loader(as_frame=True).data
    with open_figure(browser, fl.tour(data)) as figure:
        for position in range(0, 601, 75):
            figure.get_by_role("slider").fill(str(position))
            assert measure_coverage(figure) > 0.45
            assert find_overlapping_texts(figure.locator(".fl-plot > svg")) == []
            assert figure.locator(".fl-handle text:visible").count() >= 6
        for _ in range(20):
            figure.locator(".fl-plot").press("x")
        expect(figure.locator(".fl-viewport-status")).not_to_contain_text("out of view")


def test_buttons_keys_and_ctrl_wheel_zoom_but_plain_wheel_scrolls(browser):
    with open_figure(browser, fl.tour(X)) as figure:
        page, plot = figure.page, figure.locator(".fl-plot")
        status, coverage = (
            figure.locator(".fl-viewport-status"),
            measure_coverage(figure),
        )
        figure.get_by_role("button", name="Zoom out").click()
        assert measure_coverage(figure) == pytest.approx(coverage / 2**0.5, rel=0.05)
        figure.get_by_role("button", name="Reset zoom").click()
        expect(status).to_be_empty()
        figure.get_by_role("button", name="Zoom in").click()
        plot.press("z")
        expect(status).to_contain_text("Zoom 200%")
        expect(status).to_contain_text("out of view")
        plot.press("r")
        assert measure_coverage(figure) == coverage

        page.mouse.move(**get_position(plot, 0.5, 0.5))
        scroll_y = page.evaluate("scrollY")
        page.keyboard.down("Control")
        page.mouse.wheel(0, -100)
        page.keyboard.up("Control")
        expect(status).to_contain_text("Zoom 135%")
        assert page.evaluate("scrollY") == scroll_y
        page.mouse.wheel(0, 100)
        page.wait_for_function(f"scrollY > {scroll_y}")
        expect(status).to_contain_text("Zoom 135%")


def test_zoom_keeps_the_row_under_the_pointer(browser):
    panel = fl.tour(X)
    with open_figure(browser, panel) as figure:
        page, row = figure.page, panel.positions[:, 0].argmax()
        position = get_position(
            figure.locator(".fl-plot"), *panel.positions[row] / [340, 310]
        )
        page.mouse.move(**position)
        page.keyboard.down("Control")
        for _ in range(4):
            page.mouse.wheel(0, -100)
        page.keyboard.up("Control")
        expect(figure.locator(".fl-viewport-status")).to_contain_text("Zoom 332%")
        page.mouse.click(**position)
        assert get_selected_ids(figure) == [X.index[row]]


def test_pinch_zooms_and_one_finger_still_scrolls(browser):
    with open_figure(browser, fl.tour(X), **PHONE) as figure:
        page, plot = figure.page, figure.locator(".fl-plot")
        frame = get_tour_frame(figure)
        drag_touch(plot, (0.4, 0.5), (0.3, 0.5), (0.6, 0.5), (0.7, 0.5))
        expect(figure.locator(".fl-viewport-status")).to_contain_text("Zoom 200%")
        assert get_tour_frame(figure) == pytest.approx(frame)
        assert get_selected_ids(figure) == []
        assert page.evaluate("visualViewport.scale") == 1
        scroll_y = page.evaluate("scrollY")
        drag_touch(plot, (0.5, 0.9), (0.5, 0.1))
        page.wait_for_function(f"scrollY > {scroll_y + 50}")


def test_arrow_key_moves_the_first_axis(browser):
    with open_figure(browser, "linked") as figure:
        initial = get_tour_frame(figure)
        figure.get_by_role("button", name="Turn").press("Enter")
        figure.locator(".fl-plot").first.press("ArrowLeft")
        change = get_tour_frame(figure)[0] - initial[0]
        assert change == pytest.approx([-8 / 128, 0], abs=1e-5)


@pytest.mark.parametrize("name", ["linked", "simplex"])
def test_frames_stay_orthonormal_when_played_scrubbed_and_dragged(browser, name):
    with open_figure(browser, name) as figure:
        frames = [get_tour_frame(figure)]
        figure.get_by_role("button", name="Turn").click()
        for position in ("37", "300", "600"):
            figure.get_by_role("slider").fill(position)
            frames.append(get_tour_frame(figure))
            drag_mouse(figure.locator(".fl-plot").first, (0.6, 0.4), (0.02, 0.9))
            frames.append(get_tour_frame(figure))
        figure.get_by_role("button", name="Play").click()
        assert count_requested_frames(figure.page) > 0
        frames.append(get_tour_frame(figure))
    for frame in frames:
        assert frame.T @ frame == pytest.approx(np.eye(2), abs=1e-9)
    assert len({frame.round(4).tobytes() for frame in frames}) == len(frames)


def test_path_between_two_planes_is_their_geodesic(browser):
    generator = np.random.default_rng(0)
    with serve(BROWSER_DIRECTORY) as url, watched_page(browser) as page:
        page.route("**/favicon.ico", lambda route: route.fulfill())
        page.goto(url)
        for dimension_count in [3, 3, 3, 4, 4, 5, 9, 50]:
            start, end = np.linalg.qr(generator.normal(size=(2, dimension_count, 2)))[0]
            path = page.evaluate(
                """async ([start, end]) => {
                  const module = await import("./geodesic.js");
                  const geodesic = module.computeGeodesic(start, end);
                  return [0, 0.25, 1].map((t) => module.interpolateFrame(geodesic, t));
                }""",
                [start.T.tolist(), end.T.tolist()],
            )
            first, middle, last = np.transpose(path, (0, 2, 1))
            angles = subspace_angles(start, end)
            assert first == pytest.approx(start)
            assert last @ last.T == pytest.approx(end @ end.T, abs=1e-6)
            assert subspace_angles(start, middle) == pytest.approx(angles / 4, abs=1e-6)
            assert subspace_angles(middle, end) == pytest.approx(
                0.75 * angles, abs=1e-6
            )
            # A symmetric product means that there is no rotation within the plane.
            assert start.T @ middle == pytest.approx(middle.T @ start)


def test_tour_plays_only_in_the_viewport_and_without_reduced_motion(browser):
    with open_figure(browser, "simplex") as figure:
        assert count_requested_frames(figure.page) == 0
    with open_figure(browser, "simplex", reduced_motion="no-preference") as figure:
        assert count_requested_frames(figure.page) > 0
        figure.page.evaluate("scrollTo(0, 3000)")
        assert count_requested_frames(figure.page) == 0
