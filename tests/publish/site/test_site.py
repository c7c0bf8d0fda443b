"""An audit of the whole built book, in Chromium."""

import re
from urllib.parse import unquote, urlencode, urlsplit

import pytest
from bs4 import BeautifulSoup
from fontTools.ttLib import TTFont
from playwright.sync_api import expect

from forestlab.publish.site.maths_font import collect_symbols
from tests import labs
from tests.support import open_and_scroll, serve, skip_unless_ci, watched_page

PAGES = [f"book/{file.stem}" for file in sorted(labs.ROOT.glob("book/*.md"))]
PAGES += labs.LABS.values()
AXE = labs.ROOT / "node_modules/axe-core/axe.min.js"
AXE_RULES = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"]}
PHONE = {"width": 375, "height": 740}
LAB = "labs/02-splits.html"

FIND_HIDDEN_LEFT_EDGES = """() =>
    [...document.querySelectorAll(".wide, .table-wrapper")]
    .filter((box) => box.firstElementChild.getBoundingClientRect().left
        < box.getBoundingClientRect().left - 1)
    .map((box) => box.textContent)"""
FIND_SCROLLING_CODE = """() =>
    [...document.querySelectorAll(".cell_input pre, .starter pre")]
    .filter((code) => code.scrollWidth > code.clientWidth + 1)
    .map((code) => code.textContent)"""
GET_FOCUS = """() => {
    const box = document.activeElement.getBoundingClientRect();
    return {
        text: document.activeElement.textContent.trim(),
        isVisible: box.width > 0 && box.left >= 0 && box.left < innerWidth
            && box.top >= 0,
    };
}"""


@pytest.fixture(scope="module")
def url(site):
    with serve(site.parent) as root:
        yield f"{root}/{site.name}"


def parse_html(file):
    return BeautifulSoup(file.read_text(encoding="utf-8"), "html.parser")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
@pytest.mark.parametrize("name", [*PAGES, "search"])
def test_page_is_accessible_and_self_contained(browser, url, name, scheme, width):
    if not AXE.exists():
        skip_unless_ci("needs axe-core: run `npm ci`")
    viewport = {"width": width, "height": 4000}
    with watched_page(
        browser, viewport=viewport, color_scheme=scheme, reduced_motion="reduce"
    ) as page:
        page.goto(f"{url}/{name}.html")
        page.add_style_tag(content="section { content-visibility: visible !important }")
        open_and_scroll(page)
        assert page.evaluate("[...document.images].every((i) => i.naturalWidth)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(FIND_HIDDEN_LEFT_EDGES) == []
        assert page.evaluate(FIND_SCROLLING_CODE) == []
        page.add_script_tag(path=AXE)
        found = page.evaluate("(o) => axe.run(o).then((r) => r.violations)", AXE_RULES)
        assert not [(v["id"], n["html"][:200]) for v in found for n in v["nodes"]]


def test_no_link_is_dead(site):
    pages = {file.resolve(): parse_html(file) for file in site.rglob("*.html")}
    ids = {file: {tag["id"] for tag in p.select("[id]")} for file, p in pages.items()}
    for file, page in pages.items():
        for tag in page.select("[href], [src]"):
            link = urlsplit(tag.get("href", tag.get("src")))
            if not link.scheme:
                target = (file.parent / unquote(link.path or file.name)).resolve()
                assert target.is_file(), (file.name, link)
                assert not link.fragment or link.fragment in ids[target], (file, link)


def test_maths_is_typeset_in_a_font_that_has_its_symbols(site):
    texts = [(site / f"{name}.html").read_text(encoding="utf-8") for name in PAGES]
    font = TTFont(site / "_static/maths.woff2")
    assert "MATH" in font
    drawn = {c for c in collect_symbols(texts) if c.isprintable() and not c.isspace()}
    assert {c for c in drawn if ord(c) not in font.getBestCmap()} == set()
    for name in PAGES:
        page = parse_html(site / f"{name}.html")
        for code in page.select("code"):
            code.decompose()
        for paragraph in page.select("article p, article td"):
            assert not re.search(r"\$(?!\d)|\\[a-z]{3}|\*\*|\{glue", paragraph.text), (
                paragraph
            )


def test_without_scripts_solutions_and_menus_open_by_keyboard(browser, url):
    course = labs.get_course()
    with watched_page(browser, java_script_enabled=False, viewport=PHONE) as page:
        for lab in course.labs:
            page.goto(f"{url}/{lab.name}.html")
            released = course.withhold_solutions(lab).select_cells("solution_start")
            assert page.locator("details.solution:not([open])").count() == len(released)
            if released:
                solution = page.locator(".exercise > details.solution").first
                solution.locator("summary").first.focus()
                expect(solution.locator("> p").first).to_be_hidden()
                page.keyboard.press("Enter")
                expect(solution.locator("> p").first).to_be_visible()
        page.get_by_role("button", name="Menu", exact=True).press("Enter")
        expect(page.locator("#site-menu")).to_be_visible()


def test_phone_menus_close_after_a_choice_and_on_escape(browser, url):
    with watched_page(browser, viewport=PHONE, has_touch=True) as page:
        page.goto(f"{url}/index.html")
        page.get_by_role("button", name="Menu", exact=True).tap()
        page.locator("#site-menu").get_by_text("Lab 2").tap()
        page.wait_for_url(f"**/{LAB}")
        button, menu = (
            page.get_by_role("button", name="On this page"),
            page.locator("#page-menu"),
        )
        button.tap()
        menu.get_by_text("Exercise 2.4").tap()
        expect(menu).to_be_hidden()
        expect(page.get_by_role("heading", name="Exercise 2.4")).to_be_in_viewport()
        button.press("Enter")
        page.keyboard.press("Tab")
        assert page.evaluate("Boolean(document.activeElement.closest('#page-menu'))")
        page.keyboard.press("Escape")
        expect(menu).to_be_hidden()
        expect(button).to_be_focused()


@pytest.mark.parametrize("width", [375, 853, 1100, 1280])
def test_tab_reaches_only_what_is_visible(browser, url, width):
    with watched_page(browser, viewport={"width": width, "height": 900}) as page:
        page.goto(f"{url}/{LAB}")
        stops = []
        for _ in range(12):
            page.keyboard.press("Tab")
            stops.append(page.evaluate(GET_FOCUS))
        assert stops[0]["text"] == "Skip to content"
        assert [stop for stop in stops if not stop["isVisible"]] == []
        has_button = "On this page" in [stop["text"] for stop in stops]
        assert has_button != page.locator("#page-menu").is_visible()


def test_link_to_an_optional_exercise_unfolds_it(browser, url):
    exercise = next(e for e in labs.get_page(2).exercises.values() if e.is_optional)
    with watched_page(browser) as page:
        page.goto(f"{url}/{LAB}")
        details = page.locator(f"[data-exercise={exercise.label}] > details.optional")
        expect(details).not_to_have_attribute("open", "")
        page.locator("#page-menu").get_by_text(f"{exercise.name}:").click()
        expect(details).to_have_attribute("open", "")


def test_theme_and_copy_buttons_work(browser, url):
    permissions = ["clipboard-read", "clipboard-write"]
    with watched_page(browser, permissions=permissions) as page:
        page.goto(f"{url}/{LAB}")
        page.locator(".cell_input pre").first.hover()
        page.get_by_role("button", name="Copy", exact=True).first.click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        assert page.evaluate("navigator.clipboard.readText()").startswith("import ")
        for _ in range(2):
            page.get_by_role("button", name="Theme").click()
        page.reload()
        assert page.locator("body").get_attribute("data-theme") == "dark"


def test_handout_has_solutions_only_when_asked(browser, url):
    with watched_page(browser, color_scheme="dark") as page:
        page.add_init_script(
            "window.print = () => { window.printCount = (window.printCount ?? 0) + 1 }"
        )
        page.goto(f"{url}/{LAB}")
        page.locator("details.solution > summary").first.click()
        page.locator(".quiz details.right > summary").first.click()
        answers = page.locator("details.solution > p, .quiz details.right > p")
        for count, name in enumerate(["Print", "Print with solutions"], 1):
            page.emulate_media(media="screen")
            page.get_by_role("button", name=name, exact=True).click()
            page.wait_for_function(f"window.printCount === {count}")
            page.emulate_media(media="print")
            printed = answers.evaluate_all(
                "(all) => all.map((p) => p.checkVisibility())"
            )
            assert set(printed) == {name != "Print"}
        controls = ".toolbar, .sidebar-tree, .skip-link, button"
        assert page.locator(controls).filter(visible=True).count() == 0
        assert page.locator(".starter pre").first.is_visible()
        color = page.evaluate("getComputedStyle(document.querySelector('h1')).color")
        assert max(map(int, re.findall(r"\d+", color))) < 80


# A query, and a pattern for the address of its first result.
QUERIES = {
    "SHAP": r"10-trust.html#(after-dependence_curve|.*shap)",
    "learning rate": r"06-boosting.html#residuals-and-the-learning-rate",
    "Exercise 2.6": r"02-splits.html#exercise-2-6-",
    "Exercise 10.2": r"10-trust.html#exercise-10-2-",
    "entropy": r"01-impurity.html#.*entropy",
    "information gain": r"01-impurity.html#(after-split_impurity|.*choose-your)",
    "stratified split": r"01-impurity.html#.*stratified-split",
    "out of bag": r"out-of-bag.html#",
    "PLS": r"03-out-of-bag.html#.*components",
    "confusion table": r"04-penguin-forest.html#.*confusion-table",
    "class weights": r"05-bushfire-forest.html#class-weights",
    "simplex": r"05-bushfire-forest.html#.*project-the-votes",
    "early stopping": r"06-boosting.html#.*early-stopping",
    "pruning": r"07-grow-and-prune.html#pruning$",
    "second derivative": r"08-build-ensembles.html#inside-xgboost",
    "precision": r"09-rare-causes.html#precision",
    "reliability diagram": r"09-rare-causes.html#.*reliability",
    "partial dependence": r"10-trust.html#partial-dependence",
    "target encoding": r"11-categories.html#.*encoding",
    "missing values": r"11-categories.html#missing-values",
    "Binder": r"setup.html#in-binder",
    "randomForest": r"r-to-python.html#",
}


@pytest.fixture(scope="module")
def search(browser, url):
    def list_results(query):
        page.goto(f"{url}/search.html?{urlencode({'q': query})}")
        expect(page.locator("#search-status")).to_contain_text("match")
        return page.locator("#search-results a").evaluate_all(
            "(all) => all.map((a) => a.href)"
        )

    with watched_page(browser) as page:
        yield list_results


@pytest.mark.parametrize("query", QUERIES)
def test_search_finds_the_right_passage_first(search, query):
    assert re.search(QUERIES[query], search(query)[0])


def test_search_from_a_phone_opens_at_the_section(browser, url):
    with watched_page(browser, viewport=PHONE, has_touch=True) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{url}/{LAB}")
        page.get_by_role("button", name="Menu", exact=True).tap()
        page.get_by_role("searchbox").tap()
        assert not [request for request in requests if "pagefind" in request]
        page.keyboard.type("Exercise 7.5\n")
        page.locator("#search-results a").first.tap()
        expect(page.get_by_role("heading", name="Exercise 7.5")).to_be_in_viewport()


def test_the_book_has_enough_to_do():
    pages = labs.get_course().labs
    exercises = [exercise for page in pages for exercise in page.exercises.values()]
    assert len(exercises) >= 5 * len(pages)
    assert sum(len(page.select_cells("quiz")) for page in pages) >= 4 * len(pages)
