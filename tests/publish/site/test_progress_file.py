"""Export and import of the progress file, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.labs import ROOT
from tests.publish.site.progress_course import (
    FIRST_LAB,
    PHONE,
    REVIEW_PAGE,
    fill_storage,
    get_checkbox,
    get_option,
    serve_progress_site,
)
from tests.support import watched_page

OLD_STORAGE = ROOT / "tests/publish/editor/editor-storage-v1.json"
CODE_KEY = "forestlab:/trees/:double"
STATUS = ".progress-file > [role=status]"
EMPTY_FILE = {
    "format": "forestlab-progress",
    "version": 1,
    "course": "Forestlab",
    **{name: {} for name in ("code", "exercises", "quizzes", "positions")},
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serve_progress_site(tmp_path_factory) as url:
        yield url


@pytest.fixture
def page(browser, url):
    with watched_page(browser) as page:
        page.goto(url + REVIEW_PAGE)
        yield page


def read_storage(page):
    return page.evaluate("({ ...localStorage })")


def store_code(page, **fields):
    text = json.dumps({"version": 1, **fields})
    page.evaluate("(item) => localStorage.setItem(...item)", [CODE_KEY, text])


def read_code(page):
    return json.loads(read_storage(page)[CODE_KEY])


def encode_file(**fields):
    return json.dumps(EMPTY_FILE | fields).encode()


def export_file(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export to a file").press("Enter")
    return download.value.path().read_bytes()


def import_file(page, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import a file").click()
    file = {"name": "my wörk.json", "mimeType": "application/json", "buffer": content}
    chooser.value.set_files(file)


def test_progress_and_old_code_move_to_another_browser_and_path(browser, page, url):
    old_storage = json.loads(OLD_STORAGE.read_bytes())
    extra = {"forestlab:/trees/:damaged": "x = {", "forestlab:/trees/other/:a": "{}"}
    page.evaluate("(items) => Object.assign(localStorage, items)", old_storage | extra)
    page.goto(url + FIRST_LAB)
    get_checkbox(page, "explain").check()
    get_option(page, 0, "wrong").click()
    page.wait_for_function("history.state?.position.open.length")
    page.goto(url + REVIEW_PAGE)
    content = export_file(page)
    expected = {k.rpartition(":")[2]: json.loads(v) for k, v in old_storage.items()}
    expected["damaged"] = {"version": 1, "code": "x = {"}
    assert json.loads(content)["code"] == expected

    with watched_page(browser, **PHONE) as phone:
        phone.goto(f"{url}other/{REVIEW_PAGE}")
        import_file(phone, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
        expect(phone.locator(STATUS)).to_have_text(
            "Imported 10 pieces of code, 1 exercise result, 1 quiz answer and "
            "1 reading position."
        )
        expect(phone.locator(".quiz")).to_contain_text("What is purity")
        storage = read_storage(phone)
        for label, record in expected.items():
            assert json.loads(storage[f"forestlab:/trees/other/:{label}"]) == record
        unset_time = {"exportedAt": None}
        exported = json.loads(export_file(phone))
        assert exported | unset_time == json.loads(content) | unset_time
        import_file(phone, content)
        expect(phone.locator(STATUS)).to_have_text("Imported nothing new.")


def test_newer_code_replaces_older_code_and_keeps_it_as_a_backup(page):
    store_code(page, code="mine", beforeReset="earlier", savedAt=1000)
    import_file(page, encode_file(code={"double": {"code": "new", "savedAt": 2000}}))
    expect(page.locator(STATUS)).to_have_text("Imported 1 piece of code.")
    assert read_code(page) == {
        "code": "new",
        "savedAt": 2000,
        "beforeReset": "mine",
        "olderBackups": ["earlier"],
    }


def test_import_asks_unless_the_file_is_certainly_newer(page):
    for local_fields, imported_fields in [
        ({"savedAt": 2000}, {"savedAt": 1000}),
        ({"savedAt": 2000}, {"savedAt": 2000}),
        ({}, {"savedAt": 1000}),
        ({"savedAt": 2000}, {}),
        ({"savedAt": 2000}, {"savedAt": 10**15}),
        ({"savedAt": 2000}, {"savedAt": 3000, "starter": "theirs"}),
        ({"savedAt": 2000, "version": 2}, {"savedAt": 3000}),
    ]:
        store_code(page, code="mine", **local_fields)
        record = {"code": "theirs", **imported_fields}
        import_file(page, encode_file(code={"double": record}))
        page.get_by_role("button", name="Finish import").click()
        expect(page.locator(STATUS)).to_contain_text("Kept this browser’s version")
        assert read_code(page)["code"] == "mine"


def test_conflict_shows_text_and_can_be_cancelled_or_accepted(page):
    markup = "<img src=missing.png><b>bold</b>"
    store_code(page, code="mine", savedAt=2000)
    content = encode_file(
        course=markup,
        code={"double": {"code": markup, "savedAt": 1000}},
        exercises={"explain": {"status": "done"}},
    )
    initial_storage = read_storage(page)
    import_file(page, content)
    form = page.get_by_role("form", name="Confirm the import")
    expect(form).to_be_focused()
    expect(form).to_contain_text(f"from the course “{markup}”")
    expect(form.locator("legend")).to_have_text("Exercise 1.1: Task double (code)")
    expect(form.locator("pre")).to_have_text(["mine", markup])
    page.keyboard.press("Escape")
    expect(page.locator(STATUS)).to_contain_text("Cancelled")
    assert read_storage(page) == initial_storage

    import_file(page, content)
    form.get_by_role("checkbox").check()
    # Work that another tab saves meanwhile needs its own confirmation.
    store_code(page, code="mine, edited", savedAt=3000)
    form.get_by_role("button", name="Finish import").click()
    expect(form.locator("pre")).to_have_text(["mine, edited", markup])
    form.get_by_role("checkbox").press("Space")
    form.get_by_role("button", name="Finish import").press("Enter")
    expect(page.locator(STATUS)).to_contain_text("1 piece of code and 1 exercise")
    assert read_code(page)["code"] == markup
    assert read_code(page)["beforeReset"] == "mine, edited"


def test_wrong_file_names_the_cause_and_changes_nothing(page):
    valid = {"double": {"code": "x"}}
    for content, expected in [
        (b"", "is not JSON"),
        (encode_file()[:-9], "is not JSON, or is incomplete"),
        (b"null", "is not a progress file"),
        (b'{"cells": [], "nbformat": 4}', "is not a progress file"),
        (b" " * 10_000_001, "is over the limit of 10 MB"),
        (encode_file(version=2), "has format version 2"),
        (encode_file(code=valid, quizzes=[]), "is damaged: it has no object “quizzes”"),
        (encode_file(code={"a": {"code": 3}}), "is damaged: “a” in “code” has no code"),
        (encode_file(code=valid, exercises={"a": None}), "is damaged: “a” in"),
        (encode_file(quizzes={"b": {"status": "passed"}}), "is damaged: “b” in"),
        (encode_file(positions={"c": {"anchor": 1}}), "is damaged: “c” in"),
    ]:
        import_file(page, content)
        message = f"Nothing was imported. my wörk.json {expected}"
        expect(page.locator(STATUS)).to_contain_text(message)
    assert read_storage(page) == {}


def test_import_that_does_not_fit_is_rolled_back(page):
    store_code(page, code="x" * 500, savedAt=1000)
    page.evaluate("localStorage.spare = 'x'.repeat(500)")
    fill_storage(page)
    page.evaluate("localStorage.removeItem('spare')")
    keys = page.evaluate("Object.keys(localStorage).sort()")
    code = {
        "double": {"code": "new", "savedAt": 2000},
        "small": {"code": "y"},
        "large": {"code": "z" * 5000},
    }
    import_file(page, encode_file(code=code))
    expect(page.locator(STATUS)).to_contain_text("storage is full or blocked")
    assert page.evaluate("Object.keys(localStorage).sort()") == keys
    stored_text = page.evaluate("(key) => localStorage[key]", CODE_KEY)
    assert json.loads(stored_text) == {"version": 1, "code": "x" * 500, "savedAt": 1000}
