"""Progress in a lab, the menu, the map and the review, in Chromium."""

import gzip
import json

import pytest
from playwright.sync_api import expect

from tests.labs import ROOT
from tests.publish.site.progress_course import (
    FIRST_LAB,
    FRONT_PAGE,
    PHONE,
    REVIEW_PAGE,
    build_progress_course,
    fill_storage,
    get_checkbox,
    get_option,
    serve_progress_site,
)
from tests.support import skip_unless_ci, watched_page

AXE = ROOT / "node_modules/axe-core/axe.min.js"
MENU_PROGRESS = "#site-menu .sidebar-tree small"
BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("Access is denied", "SecurityError"); },
})"""
MEASURE_LAYOUT_SHIFT = """async () => {
    for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type: "layout-shift", buffered: true });
    return observer.takeRecords().reduce((sum, entry) => sum + entry.value, 0);
}"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serve_progress_site(tmp_path_factory) as url:
        yield url


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


def make_progress(page, url):
    page.goto(url + FIRST_LAB)
    get_checkbox(page, "explain").check()
    get_option(page, 0, "wrong").click()
    get_option(page, 1, "right").click()


def get_top(locator):
    return locator.evaluate("(element) => element.getBoundingClientRect().top")


def wait_until_top(locator, expected):
    locator.page.wait_for_function(
        "([element, top]) => Math.abs(element.getBoundingClientRect().top - top) < 2",
        arg=[locator.element_handle(), expected],
        timeout=5000,
    )


def scroll_into_solution(page):
    """Open two solutions, and return a paragraph of the second with its position."""
    for label in ("double", "explain"):
        page.locator(f"[data-exercise={label}] .solution > summary").click()
    paragraph = page.locator("[data-exercise=explain] .solution > p").nth(20)
    paragraph.click()
    page.wait_for_function(
        """() => {
        const { anchor, offset, open } = history.state?.position ?? {};
        const top = document.getElementById(anchor)?.getBoundingClientRect().top;
        return open?.length === 2 && Math.abs(top + offset) < 1;
    }"""
    )
    return paragraph, get_top(paragraph)


def test_first_screen_of_a_phone_has_start_and_a_live_figure(browser, url):
    with watched_page(browser, **PHONE) as page:
        page.goto(url + FRONT_PAGE)
        start = page.get_by_role("link", name="Start", exact=True)
        for element in (
            page.get_by_text("course of Python labs"),
            page.locator(".fl-figure[data-state=live] .fl-plot").first,
            page.get_by_role("slider"),
            start,
        ):
            expect(element).to_be_in_viewport(ratio=0.99)
        start.tap()
        expect(page).to_have_url(url + FIRST_LAB)


@pytest.mark.parametrize("device", ["mouse", "keyboard", "touch"])
def test_progress_survives_a_reload_and_shows_everywhere(browser, url, device):
    def activate(locator):
        {
            "mouse": locator.click,
            "keyboard": lambda: locator.press("Space"),
            "touch": locator.tap,
        }[device]()

    with watched_page(browser, **(PHONE if device == "touch" else {})) as page:
        page.goto(url + FIRST_LAB)
        activate(get_checkbox(page, "explain"))
        activate(page.locator(".optional > summary"))
        activate(get_checkbox(page, "extra"))
        activate(get_option(page, 0, "wrong"))
        activate(get_option(page, 0, "right"))
        expect(page.locator(".quiz-score")).to_contain_text("0 of 1, with 1 still")
        activate(get_option(page, 1, "right"))
        page.reload()
        expect(get_checkbox(page, "explain")).to_be_checked()
        expect(get_checkbox(page, "double")).not_to_be_checked()
        expect(page.locator(".quiz-score")).to_contain_text("Your score: 1 of 2.")
        for path in (FIRST_LAB, FRONT_PAGE):
            page.goto(url + path)
            meter = page.locator(".meter").first
            expect(meter).to_have_text("1 of 2 done + 1 optional Quiz: 1 of 2 right")
            expect(meter.locator("i")).to_have_class(["", "done"])
            expect(page.locator(MENU_PROGRESS)).to_have_text(["1/2 done · quiz 1/2"])


def test_only_a_passed_check_completes_an_exercise(page, url):
    page.goto(url + FIRST_LAB)
    if not page.locator(".editor-open").count():
        skip_unless_ci("needs the editor, which needs npm")
    page.locator(".editor-open").click()
    for body, status in [("x", "wrong"), ("x + x", "right")]:
        expect(get_checkbox(page, "double")).not_to_be_checked()
        page.locator(".cm-content").press("Control+a")
        page.keyboard.insert_text(f"def double(x): return {body}")
        page.keyboard.press("Control+Enter")
        result = page.locator(".editor-result")
        expect(result).to_have_attribute("data-status", status, timeout=120_000)
    page.reload()
    expect(page.get_by_text("Done: it passed the check")).to_have_count(1)
    get_checkbox(page, "double").uncheck()
    expect(page.locator(MENU_PROGRESS)).to_have_count(0)


def test_reload_back_and_continue_restore_the_position(page, url):
    page.goto(url + FIRST_LAB)
    paragraph, top = scroll_into_solution(page)
    page.reload()
    wait_until_top(paragraph, top)
    page.goto(url + FRONT_PAGE)
    page.go_back()
    wait_until_top(paragraph, top)

    page.goto(url + FRONT_PAGE)
    expect(page.locator(".course-start")).to_have_text("Continue Lab 1: First")
    expect(page.locator(".map-lab[aria-current]")).to_contain_text("First")
    page.get_by_role("link", name="Continue").press("Enter")
    expect(page).to_have_url(url + FIRST_LAB)
    wait_until_top(paragraph, top)
    expect(page.locator("details[open]")).to_have_count(2)


def test_link_overrides_the_position_and_back_returns_to_it(page, url):
    page.goto(url + FIRST_LAB)
    paragraph, top = scroll_into_solution(page)
    page.locator("#page-menu").get_by_text("Section 4").click()
    expect(page.locator("#section-4 > h2")).to_be_in_viewport()
    page.go_back()
    wait_until_top(paragraph, top)
    page.locator("#site-menu").get_by_text("Theory").click()
    page.locator("#site-menu").get_by_text("Lab 1: First").click()
    expect(page.locator("h1")).to_be_in_viewport()
    expect(page.locator("details[open]")).to_have_count(0)


def test_review_asks_a_missed_question_until_it_is_right(page, url):
    page.goto(url + REVIEW_PAGE)
    expect(page.locator(".course-review")).to_contain_text("Nothing to review yet")
    make_progress(page, url)
    page.get_by_role("link", name="Review what you missed").click()
    expect(page.locator(".quiz > p:has(math)")).to_contain_text(["What is purity"])
    get_option(page, 0, "wrong").click()
    link = page.get_by_role("link", name="the other lab")
    expect(link).to_have_attribute("href", f"{url}labs/02-second.html")
    get_option(page, 0, "right").click()
    expect(page.locator(".quiz-result")).to_contain_text("asked again")

    page.goto(url + FRONT_PAGE)
    page.get_by_role("link", name="Review 1 missed question").click()
    get_option(page, 0, "right").press("Enter")
    expect(page.locator(".course-review")).to_contain_text("no missed question left")
    page.reload()
    expect(page.locator("[data-review]:visible")).to_have_count(0)
    expect(page.locator(MENU_PROGRESS)).to_contain_text("quiz 1/2")


def test_two_tabs_share_progress_and_two_courses_do_not(page, url):
    other_tab = page.context.new_page()
    for tab in (page, other_tab):
        tab.goto(url + FIRST_LAB)
    get_checkbox(page, "explain").check()
    get_checkbox(other_tab, "double").check()
    for tab in (page, other_tab):
        expect(tab.locator(MENU_PROGRESS)).to_have_text("✓ 2/2 done")
    other_tab.goto(f"{url}other/{FIRST_LAB}")
    expect(other_tab.locator(".meter")).to_contain_text("0 of 2 done")


@pytest.mark.parametrize("state", ["blocked", "full", "newer"])
def test_refused_write_is_reported_and_can_be_exported(page, url, state):
    key = "forestlab-progress:/trees/:exercises:explain"
    if state == "blocked":
        page.add_init_script(BLOCK_STORAGE)
    page.goto(url + FIRST_LAB)
    if state == "full":
        fill_storage(page)
    if state == "newer":
        page.evaluate("(key) => localStorage.setItem(key, '{\"version\":2}')", key)
    get_checkbox(page, "explain").check()
    notice = page.locator(".unsaved-notice")
    expect(notice).to_contain_text("Not saved")
    with page.expect_download() as download:
        notice.get_by_role("button", name="Export").click()
    exported = json.loads(download.value.path().read_bytes())
    assert exported["exercises"]["explain"]["status"] == "done"
    if state == "newer":
        assert page.evaluate("(key) => localStorage[key]", key) == '{"version":2}'
    if state == "full":
        page.evaluate("localStorage.clear()")
        get_checkbox(page, "double").check()
        expect(notice).to_have_count(0)
        page.reload()
        expect(get_checkbox(page, "explain")).to_be_checked()


def test_map_and_quizzes_are_readable_without_scripts(browser, url):
    with watched_page(browser, java_script_enabled=False) as page:
        page.goto(url + FRONT_PAGE)
        expect(page.locator(".map-lab:visible")).to_have_count(3)
        expect(page.locator(".meter:visible")).to_have_count(0)
        page.goto(url + REVIEW_PAGE)
        page.locator("article").get_by_role("link", name="Lab 1: First").click()
        expect(page.locator(".quiz").first).to_be_in_viewport()
        expect(page.locator("article input:visible")).to_have_count(0)


def test_progress_works_in_a_page_opened_from_a_file(page, tmp_path_factory):
    site = build_progress_course(tmp_path_factory) / "_build/html"
    make_progress(page, f"{site.as_uri()}/")
    page.reload()
    expect(page.locator(MENU_PROGRESS)).to_have_text("1/2 done · quiz 1/2")


@pytest.mark.parametrize("options", [{}, PHONE | {"color_scheme": "dark"}])
def test_pages_with_progress_are_accessible_and_do_not_shift(browser, url, options):
    if not AXE.exists():
        skip_unless_ci("needs axe-core: run `npm ci`")
    with watched_page(browser, **options) as page:
        make_progress(page, url)
        # The script is held back until the page has been painted without it.
        routes = []
        page.route("**/_static/progress/*", lambda route: routes.append(route))
        for path in (FRONT_PAGE, FIRST_LAB, REVIEW_PAGE):
            page.goto(url + path, wait_until="commit")
            page.locator("footer").wait_for(state="attached")
            initial_shift = page.evaluate(MEASURE_LAYOUT_SHIFT)
            routes.pop().continue_()
            page.wait_for_load_state()
            if path == REVIEW_PAGE:
                page.locator(".quiz").wait_for()
            else:
                assert page.evaluate(MEASURE_LAYOUT_SHIFT) - initial_shift < 0.001
            page.add_style_tag(content="section{content-visibility:visible!important}")
            page.add_script_tag(path=AXE)
            violations = page.evaluate("axe.run().then((r) => r.violations)")
            assert not [(v["id"], n["html"]) for v in violations for n in v["nodes"]]
            overflow = "document.documentElement.scrollWidth - innerWidth"
            assert page.evaluate(overflow) <= 0


@pytest.mark.slow
def test_reading_page_script_is_small_and_review_holds_no_reason(tmp_path_factory):
    site = build_progress_course(tmp_path_factory) / "_build/html"
    script = site / "_static/progress/menu.position.js"
    assert script.name in (site / "book/theory.html").read_text(encoding="utf-8")
    assert len(gzip.compress(script.read_bytes())) < 3000
    assert b"wombat" in (site / FIRST_LAB).read_bytes()
    for file in [site / REVIEW_PAGE, *script.parent.iterdir()]:
        assert b"wombat" not in file.read_bytes()
