"""The editor on the page, in Chromium, under a sub-path, with no outside requests."""

import json
import re
import shutil
import string
import subprocess
import sys
import threading
import time

import pytest
from playwright.sync_api import expect

from forestlab.publish.editor.runtime import RuntimeUnavailableError, fetch_runtime
from tests.labs import ROOT
from tests.publish.editor.driver import Editor, require_runtime
from tests.publish.editor.sample_lab import (
    LAB,
    PAGE,
    QUADRUPLE,
    RIGHT,
    SECRET,
    STARTER,
    write_sample_course,
)
from tests.support import (
    QuietHandler,
    build,
    require_program,
    serve,
    skip_unless_ci,
    watched_page,
)

pytestmark = pytest.mark.slow

KEY = "forestlab:/course/:double"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """The sample course, with its solutions at course/ and without at withheld/."""
    require_runtime()
    directory = tmp_path_factory.mktemp("éditeur host")
    for name, solutions in {"course": "open", "withheld": "withheld"}.items():
        course = write_sample_course(directory / "source", solutions)
        result = build(course)
        assert result.returncode == 0, result.stdout
        shutil.copytree(course / "_build/html", directory / name)
    return directory


@pytest.fixture(scope="module")
def url(host):
    with serve(host) as root_url:
        yield f"{root_url}/course/{PAGE}"


@pytest.fixture
def page(browser, url):
    """A page whose Python never loads, and that counts the attempts."""
    with watched_page(browser) as page:
        page.context.add_init_script(
            "workerCount = 0; Worker = class { constructor() { workerCount++ } }"
        )
        page.goto(url)
        yield page


@pytest.fixture(scope="module")
def editors(browser, url):
    """Three editors that share one Python."""
    with watched_page(browser) as page:
        page.goto(url)
        editors = [Editor(page, label) for label in ("double", "quadruple", "octuple")]
        editors[0].submit(button="Run")
        yield editors


@pytest.fixture
def editor(editors):
    return editors[0]


def read_record(page):
    return json.loads(page.evaluate("key => localStorage.getItem(key)", KEY))


def write_record(page, text):
    page.evaluate("([key, text]) => localStorage.setItem(key, text)", [KEY, text])


def open_record(page, text):
    write_record(page, text)
    page.reload()
    return Editor(page, "double", is_saved=True)


# Typing


def test_every_printable_key_reaches_the_editor_and_no_page_shortcut(page):
    page.evaluate("document.addEventListener('keydown', e => e.preventDefault())")
    editor = Editor(page, "double")
    text = f"{string.punctuation} {string.ascii_letters}{string.digits}é"
    editor.type_code(text)
    assert editor.code == text


def test_paste_tab_undo_and_redo(page):
    editor = Editor(page, "double")
    editor.paste_code("a = 1 / 2\r\nb = 'é'")
    assert editor.code == "a = 1 / 2\nb = 'é'"
    page.keyboard.press("Tab")
    assert editor.code == "a = 1 / 2\n    b = 'é'"
    for _ in range(2):
        page.keyboard.press("ControlOrMeta+z")
    assert editor.code == STARTER
    page.keyboard.press("ControlOrMeta+Shift+Z")
    assert editor.code.startswith("a = 1 / 2")


def test_keyboard_indents_runs_checks_and_leaves(editor):
    keyboard = editor.page.keyboard
    editor.type_code("def double(x):")
    keyboard.type("\nreturn x / 0.5")
    keyboard.press("Shift+Tab")
    keyboard.press("Tab")
    assert editor.code == "def double(x):\n    return x / 0.5"
    keyboard.press("Shift+Enter")
    expect(editor.result).to_have_attribute("data-status", "ran")
    keyboard.press("Control+Enter")
    expect(editor.result).to_have_attribute("data-status", "right")
    keyboard.press("Escape")
    keyboard.press("Tab")
    expect(editor.root.get_by_role("button", name="Run")).to_be_focused()


# Running and checking


def test_check_shows_and_dispatches_each_status(editor):
    editor.page.evaluate(
        """window.checks = [];
        document.addEventListener("forestlab:check", e => checks.push(e.detail))"""
    )
    assert editor.submit(STARTER)[0] == "not attempted"
    assert editor.submit("double = 1 + ...")[0] == "not attempted"
    assert editor.submit("pass") == (
        "not attempted",
        "○ Not attempted. Your code does not define double.",
    )
    status, text = editor.submit("double = lambda x: x * x")
    assert status == "wrong"
    assert "Likely mistake: that is x * x." in text
    expect(editor.result.locator("code")).to_have_text("x * x")
    assert editor.submit("1 / 0")[0] == "error"
    assert editor.submit(RIGHT)[0] == "right"
    editor.submit(button="Run")
    statuses = [*["not attempted"] * 3, "wrong", "wrong", "right"]
    expected = [{"label": "double", "status": status} for status in statuses]
    assert editor.page.evaluate("checks") == expected


def test_result_is_stale_after_an_edit_to_any_code_that_it_used(editors):
    first, second, third = editors
    assert first.submit(RIGHT)[0] == second.submit(QUADRUPLE)[0] == "right"
    assert third.submit("octuple = lambda x: 8 * x")[0] == "right"
    first.area.press("#")
    expect(first.result).to_contain_text("Out of date")
    expect(second.result).to_contain_text("Out of date")
    expect(third.result).to_have_text("✓ Right.")
    first.area.press("Backspace")
    expect(second.result).to_have_text("✓ Right.")


@pytest.mark.parametrize("height", [400, 720])
def test_result_of_long_code_is_in_view(editor, height):
    editor.page.set_viewport_size({"width": 1280, "height": height})
    editor.paste_code(RIGHT + "\n" * 60)
    editor.page.keyboard.press("ControlOrMeta+Home")
    expect(editor.area.locator(".cm-line").first).to_be_in_viewport()
    editor.page.keyboard.press("Control+Enter")
    expect(editor.result).to_have_text("✓ Right.")
    expect(editor.result).to_be_in_viewport(ratio=0.95)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("print('<img src=x>')\nkinds[0]", "<img src=x>\n'</script>'"),
        ("print(sizes, sizes.dtype)", "[ 1. nan] float64"),
        ("print(np.repeat(counts[1], counts[0]))", "[3 4 4]"),
        ("stump", "{'n': 6, 'left': {'shape': (2, 3)}}"),
        ("halve(8)", "4.0"),
        ("rebound, mutated", "(1, [1])"),
        ("help(len)", "Return the number of items"),
        ("help()", "help(np.cumsum)"),
        ("n = np.cumsum(np.ones(200000, bool))\nprint((n**2)[-1])", "40000000000"),
        ("n = np.arange(46000)\nn *= n\nprint((n + n).max())", "4231816002"),
        ("n = np.arange(3)\nprint(np.bincount(n * 2 - n))", "[1 1 1]"),
        ("a = b = np.arange(2)\na += 1\nprint(b, [0] * a[1])", "[1 2] [0, 0]"),
    ],
)
def test_output(editors, code, expected):
    status, text = editors[1].submit(code, "Run")
    assert status == "ran", text
    assert expected in editors[1].output.text_content()


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def f(x)", "SyntaxError"),
        ("f = lambda: f()\nf()", "RecursionError"),
        ("raise SystemExit('<img src=x>')", "SystemExit: <img src=x>"),
        ("[np.empty(2**27) for _ in range(5)]", "MemoryError"),
        ("import pandas", "only numpy and the standard library"),
        ("input()", "input() does not work in this editor"),
        ("pd.Series", "pd needs pandas"),
        ("check('quadruple')", "press the Check button"),
        ("frame", "frame holds a pandas DataFrame"),
        ("large", "large has over 10,000 values"),
        ("table", "table comes from Exercise 1.2, which has no editor"),
        ("derived", "derived is computed from the answer to an exercise"),
        ("copied", "copied is computed from the answer to an exercise"),
        ("afterwards", "afterwards is defined further down"),
    ],
)
def test_error_is_explained(editors, code, expected):
    status, text = editors[1].submit(code, "Run")
    assert status == "error"
    assert expected in text
    assert "Did you mean" not in text


def test_output_is_capped(editor):
    editor.submit("for i in range(10**5): print(i)", "Run")
    text = editor.output.text_content()
    assert 10_000 < len(text) < 10_100
    assert text.endswith("cut off after 10,000 characters.")


def test_traceback_points_at_the_students_line(editor):
    status, text = editor.submit("x = 1\nnp.stack([])\nx = 2", "Run")
    assert status == "error"
    assert text.count("File ") == 1
    assert 'File "Exercise 1.1", line 2' in text
    expect(editor.root.locator(".editor-error-line")).to_have_text("np.stack([])")


def test_error_inside_a_check_names_the_students_line(editor):
    assert (
        "at line 2: return x + ''" in editor.submit(STARTER.replace("...", "x + ''"))[1]
    )
    assert "pd needs pandas" in editor.submit("double = lambda x: pd.NA")[1]


# Earlier exercises


def test_star_import_reaches_a_later_exercise_and_output_does_not(editors):
    first, second, _ = editors
    first.type_code("from math import *\nprint('noise')")
    assert second.submit("quadruple = lambda x: x * sqrt(16)")[0] == "right"
    expect(second.output).to_be_hidden()


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        (STARTER, "is not finished"),
        ("double = lambda x: x * x", "does not pass its check"),
        ("def double(x)", "stops with SyntaxError at line 1"),
    ],
)
def test_failure_is_attributed_to_the_earlier_exercise(editors, code, problem):
    first, second, third = editors
    first.type_code(code)
    second.type_code(QUADRUPLE)
    assert third.submit("octuple = lambda x: quadruple(2 * x)")[0] == "blocked"
    expect(third.result.get_by_role("listitem")).to_have_text(
        [f"Exercise 1.1 {problem}."]
    )


def test_released_solution_is_used_on_request_and_overwrites_nothing(editors):
    first, second, _ = editors
    first.type_code("double = abs")
    assert second.submit(QUADRUPLE)[0] == "blocked"
    second.result.get_by_role("link", name="Exercise 1.1").click()
    expect(first.page.get_by_role("heading", name="Exercise 1.1")).to_be_in_viewport()
    status, text = second.submit(button="Continue with the solution")
    assert status == "right"
    assert "This used the solution to Exercise 1.1" in text
    assert first.code == read_record(first.page)["code"] == "double = abs"
    assert first.submit()[0] == "wrong"
    assert second.submit(button="Use my own code")[0] == "blocked"
    second.submit(button="Continue with the solution")
    first.type_code("double = int")
    assert second.submit()[0] == "blocked"


def test_own_definition_does_not_depend_on_the_earlier_one(editors):
    first, second, _ = editors
    first.type_code(STARTER)
    assert second.submit(f"def double(x): return x\n{QUADRUPLE}")[0] == "wrong"


def test_endless_loop_can_be_stopped_and_matters_only_where_it_is_used(editors):
    first, second, _ = editors
    first.type_code(f"{RIGHT}print('begun')\nwhile True: pass")
    first.press_button("Run")
    expect(first.output).to_have_text("begun")
    first.press_button("Stop")
    expect(first.result).to_contain_text("Stopped.")
    assert second.submit("quadruple = lambda x: 4 * x")[0] == "right"
    second.type_code(QUADRUPLE)
    second.press_button("Check")
    expect(second.result).to_have_text("Running Exercise 1.1…")
    assert first.submit(RIGHT)[0] == "right"
    expect(second.result).to_contain_text("still running your code for Exercise 1.1")


# Loading


def test_only_a_small_script_loads_unasked_and_it_shifts_nothing(page):
    sizes = page.evaluate(
        """performance.getEntriesByType("resource")
          .filter(entry => entry.name.includes("/editor/"))
          .map(entry => entry.decodedBodySize)"""
    )
    assert len(sizes) == 1
    assert sizes[0] < 2000
    starter = page.locator("[data-editor=double]")
    starter.scroll_into_view_if_needed()
    height = starter.bounding_box()["height"]
    page.locator(".editor-open").first.hover()
    page.wait_for_function("workerCount === 1")
    page.route("**/loader.js*", lambda route: route.fulfill(body=""))
    page.reload()
    assert page.locator(".editor-open").count() == 0
    starter.scroll_into_view_if_needed()
    assert starter.bounding_box()["height"] == height


def test_page_opened_from_a_file_says_what_to_do(browser, host):
    with browser.new_page() as page:
        page.goto((host / "course" / PAGE).as_uri())
        page.locator(".editor-open").first.click()
        expect(page.get_by_text("Start “make serve”")).to_be_visible()


def test_failed_and_stalled_downloads_can_be_retried(browser, host):
    """It uses the withheld site, so that this Python also shows no solution."""
    failing, stalling = {"editor.js", "stdlib.bin"}, set()
    stall_started, finished = threading.Event(), threading.Event()

    class UnreliableHandler(QuietHandler):
        def do_GET(self):
            if any(name in self.path for name in failing):
                self.send_error(503)
            elif any(name in self.path for name in stalling):
                stall_started.set()
                finished.wait()
            else:
                super().do_GET()

    with serve(host, UnreliableHandler) as url, browser.new_page() as page:
        try:
            page.clock.install()
            page.goto(f"{url}/withheld/{PAGE}")
            page.locator(".editor-open").first.click()
            expect(page.get_by_text("The editor could not be loaded.")).to_be_visible()
            failing.remove("editor.js")
            editor = Editor(page, "quadruple")
            assert "stdlib.bin gave status 503" in editor.submit(QUADRUPLE)[1]
            failing.clear()
            stalling.add("stdlib.bin")
            editor.press_button("Check")
            page.clock.fast_forward("00:31")
            expect(editor.result).to_contain_text("No data arrived for 30 seconds")
            stall_started.clear()
            editor.press_button("Check")
            expect(editor.root.get_by_role("progressbar")).to_be_visible()
            assert stall_started.wait(60)
            editor.press_button("Stop")
            stalling.clear()
            status, text = editor.submit()
        finally:
            finished.set()
        assert status == "blocked"
        assert "Exercise 1.1 is not finished" in text
        assert "solution" not in text
        expect(editor.root.get_by_role("progressbar")).to_be_hidden()


# Storage


def test_saved_code_shows_after_a_reload_without_python(page):
    start = time.time()
    Editor(page, "double").type_code(RIGHT)
    record = read_record(page)
    assert start <= record.pop("savedAt") / 1000 <= time.time()
    assert record == {"version": 1, "code": RIGHT, "starter": STARTER}
    page.mouse.move(0, 0)
    page.reload()
    editor = Editor(page, "double", is_saved=True)
    assert editor.code == RIGHT
    assert page.evaluate("workerCount") == 0
    editor.area.press("#")
    page.wait_for_function("workerCount === 1")
    expected = "def quadruple(x):\n    return ...\n\n\nquadruple(1)\n"
    assert Editor(page, "quadruple").code == expected


def test_import_event_opens_and_updates_editors(page):
    for code in ("first", "second"):
        write_record(page, json.dumps({"version": 1, "code": code, "other": 1}))
        page.evaluate("document.dispatchEvent(new CustomEvent('forestlab:import'))")
        editor = Editor(page, "double", is_saved=True)
        expect(editor.area).to_have_text(code)
    editor.type_code("third")
    assert read_record(page)["other"] == 1


def test_two_courses_on_one_host_keep_their_own_code(page, url):
    Editor(page, "double").type_code(RIGHT)
    page.goto(url.replace("/course/", "/withheld/"))
    other = Editor(page, "double")
    assert other.code == STARTER
    other.type_code("pass")
    page.goto(url)
    assert Editor(page, "double", is_saved=True).code == RIGHT


def test_two_tabs_stay_synchronized(page, url):
    tab = page.context.new_page()
    tab.goto(url)
    first = Editor(page, "double")
    first.type_code("one = 1")
    second = Editor(tab, "double", is_saved=True)
    expect(second.area).to_have_text("one = 1")
    second.area.press("End")
    second.area.press("2")
    expect(first.area).to_have_text("one = 12")


def test_every_reset_can_be_undone_even_after_a_reload(page):
    editor = Editor(page, "double")
    editor.type_code(RIGHT)
    editor.press_button("Reset")
    assert editor.code == STARTER
    editor.area.press("ControlOrMeta+z")
    assert editor.code == RIGHT
    editor.press_button("Reset")
    editor.type_code("x")
    editor.press_button("Reset")
    editor.type_code("y")
    page.reload()
    editor = Editor(page, "double", is_saved=True)
    for expected in ("x", RIGHT, "y"):
        editor.press_button("Undo reset")
        assert editor.code == expected


@pytest.mark.parametrize(
    ("record", "code", "notice"),
    [
        ({"code": RIGHT, "starter": "old"}, RIGHT, "The starter code has changed"),
        ({"code": "old", "starter": "old"}, STARTER, ""),
    ],
)
def test_changed_starter_replaces_only_untouched_code(page, record, code, notice):
    editor = open_record(page, json.dumps({"version": 1} | record))
    assert editor.code == code
    assert editor.notice.text_content().partition(" since")[0] == notice


def test_damaged_record_is_shown_as_it_is(page):
    assert open_record(page, '{"code": "x = ').code == '{"code": "x = '


def test_record_of_a_newer_version_is_never_overwritten(page):
    newer = {"version": 2, "cells": [RIGHT]}
    editor = open_record(page, json.dumps(newer))
    editor.type_code("pass")
    editor.press_button("Reset")
    expect(editor.notice).to_contain_text("A newer version")
    assert read_record(page) == newer


FILL_STORAGE = """for (let size = 2 ** 23, i = 0; size >= 1; i++) {
  try { localStorage.setItem(i, "x".repeat(size)); } catch { size /= 2; }
}"""
BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
  get() { throw new DOMException("denied", "SecurityError"); },
}) && 0"""


@pytest.mark.parametrize(
    "script", [FILL_STORAGE, BLOCK_STORAGE], ids=["full", "blocked"]
)
def test_unsaved_code_is_announced_guarded_and_downloadable(page, script):
    page.evaluate(script)
    editor = Editor(page, "double")
    editor.type_code("print(halve(sizes), kinds[0])")
    expect(editor.notice).to_contain_text("Not saved")
    with page.expect_download() as download:
        editor.press_button("Download")
    assert download.value.suggested_filename == "01-doubling.py"
    output = subprocess.check_output([sys.executable, download.value.path()], text=True)
    assert output == "[0.5 nan] </script>\n"
    with page.expect_event("dialog") as dialog:
        page.close(run_before_unload=True)
    assert dialog.value.type == "beforeunload"
    dialog.value.accept()


def test_unsaved_code_keeps_another_tabs_code_as_a_backup(page):
    page.evaluate(FILL_STORAGE)
    editor = Editor(page, "double")
    editor.type_code("ours")
    page.evaluate("localStorage.clear()")
    write_record(page, json.dumps({"version": 1, "code": "theirs"}))
    page.evaluate("dispatchEvent(new StorageEvent('storage'))")
    editor.area.press("2")
    record = read_record(page)
    assert (record["code"], record["beforeReset"]) == ("ours2", "theirs")


def test_downloaded_code_can_be_loaded_and_that_undone(page, tmp_path):
    first, second = Editor(page, "double"), Editor(page, "quadruple")
    first.type_code("é = sizes\n")
    second.type_code("b = 2\n")
    with page.expect_download() as download:
        first.press_button("Download")
    file = tmp_path / "my code.py"
    text = download.value.path().read_text(encoding="utf-8")
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    first.type_code("newer")
    second.press_button("Reset")
    first.load_file(file)
    expect(first.result).to_contain_text("Loaded Exercise 1.1, Exercise 1.3.")
    assert (first.code, second.code) == ("é = sizes\n", "b = 2\n")
    first.press_button("Undo reset")
    assert first.code == "newer"
    for name, content, expected in [
        ("lab.ipynb", "{}", "is not a .py file"),
        ("other.py", "# %% Exercise 9.1 [other]\nx = 1", "has no code for this lab"),
        ("long.py", "#" * 100_001, "has over 100,000 characters"),
    ]:
        (tmp_path / name).write_text(content, encoding="utf-8")
        first.load_file(tmp_path / name)
        expect(first.result).to_contain_text(f"{name} {expected}")
    assert first.code == "newer"
    file.write_text("plain = 1", encoding="utf-8")
    first.load_file(file)
    expect(first.area).to_have_text("plain = 1")


# Appearance


def test_open_editor_is_accessible_and_fits(editors):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    if not axe.exists():
        skip_unless_ci("needs axe-core: run npm ci")
    first, second, _ = editors
    page = first.page
    first.paste_code(
        f"class double: x = None  # {'long ' * 40}\nprint('a\\n' * 50, 1)\nf()"
    )
    first.submit(button="Run")
    second.submit(QUADRUPLE)
    page.add_script_tag(path=axe)
    tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"]
    for scheme, width in [("light", 375), ("dark", 1280)]:
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size({"width": width, "height": 1400})
        report = page.evaluate("runOnly => axe.run('.editor', {runOnly})", tags)
        assert not [(v["id"], v["nodes"][0]["html"]) for v in report["violations"]]
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_touch_opens_and_resets(browser, url):
    phone = {"viewport": {"width": 375, "height": 667}, "is_mobile": True}
    with watched_page(browser, has_touch=True, **phone) as page:
        page.add_init_script("Worker = class {}")
        page.goto(url)
        page.locator(".editor-open").first.tap()
        editor = Editor(page, "double", is_saved=True)
        editor.type_code("x")
        editor.root.get_by_role("button", name="Reset", exact=True).tap()
        assert editor.code == STARTER


def test_print_has_the_code_wrapped_and_no_controls(page):
    editor = Editor(page, "double")
    editor.paste_code(f"# {'long ' * 80}")
    page.emulate_media(media="print")
    assert editor.root.locator("button:visible").count() == 0
    assert editor.area.bounding_box()["width"] <= editor.root.bounding_box()["width"]


# The build


def test_site_has_licences_and_nothing_withheld_or_private(host):
    site = host / "withheld"
    files = [
        file for file in site.rglob("*") if file.suffix != ".wasm" and file.is_file()
    ]
    assert not [file for file in files if SECRET.encode() in file.read_bytes()]
    licences = next(site.rglob("LICENCES.txt")).read_text(encoding="utf-8")
    for name in ("Mozilla Public", "PYTHON SOFTWARE", "NumPy Dev", "@codemirror/view"):
        assert name in licences
    assert "loader.js" not in (site / "home.html").read_text(encoding="utf-8")


def test_cached_runtime_needs_no_npm(monkeypatch):
    runtime = require_runtime()
    monkeypatch.setenv("PATH", "")
    assert fetch_runtime() == runtime


def test_failed_fetch_is_one_line_and_leaves_no_cache(tmp_path, monkeypatch):
    require_program("npm")
    monkeypatch.setenv("FORESTLAB_CACHE", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(RuntimeUnavailableError, match=r"\Apip could not get .*\Z"):
        fetch_runtime()
    assert not list((tmp_path / "editor").iterdir())


def test_without_npm_pages_keep_their_starter_but_ci_fails(host, tmp_path):
    environment = {"PATH": str(tmp_path), "FORESTLAB_CACHE": str(tmp_path / "cache")}
    course = host / "source"
    result = build(course, CI="", **environment)
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("no editor: npm was not found") == 1
    html = (course / "_build/html" / PAGE).read_text(encoding="utf-8")
    assert 'class="starter"' in html
    assert "loader.js" not in html

    result = build(course, CI="1", **environment)
    assert result.returncode != 0
    assert "npm was not found" in result.stdout
    assert "Traceback" not in result.stdout

    write_sample_course(course, "open", re.sub(":editor:.*\n", "", LAB))
    result = build(course, CI="1", **environment)
    assert result.returncode == 0, result.stdout
