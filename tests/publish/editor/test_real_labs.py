"""Every editor of the real labs, in the browser's Python."""

import json
from pathlib import Path

import pytest

from forestlab.publish.editor.definitions import list_editor_exercises
from forestlab.publish.editor.lab_data import extract_solution
from tests import labs
from tests.publish.editor.driver import Editor, require_runtime
from tests.support import serve, watched_page

# The localStorage of release 1.0.0 after Labs 1 and 2, served under /trees/.
OLD_STORAGE = json.loads(
    Path(__file__).with_name("editor-storage-v1.json").read_text(encoding="utf-8")
)


@pytest.fixture(scope="module")
def url(site, tmp_path_factory):
    require_runtime()
    host = tmp_path_factory.mktemp("host")
    (host / "trees").symlink_to(site)
    with serve(host) as root_url:
        yield f"{root_url}/trees"


def get_old_code(label):
    text = OLD_STORAGE.get(f"forestlab:/trees/:{label}")
    return text and json.loads(text)["code"]


def test_every_old_record_still_has_an_editor():
    exercises = [e for p in labs.get_course().labs for e in list_editor_exercises(p)]
    old_labels = {key.rpartition(":")[2] for key in OLD_STORAGE}
    assert old_labels <= {exercise.label for exercise in exercises}


@pytest.mark.parametrize("number", labs.LABS, ids="lab{:02}".format)
def test_old_code_starters_and_solutions_get_their_verdicts(browser, url, number):
    lab = labs.get_page(number)
    labels = [exercise.label for exercise in list_editor_exercises(lab)]
    failures = []

    def require_status(label, kind, expected):
        status, text = editors[label].submit()
        if status != expected:
            failures.append(f"{label}: the {kind} is not {expected}: {text}")

    with watched_page(browser) as page:
        page.context.add_init_script(
            f"Object.assign(localStorage, {json.dumps(OLD_STORAGE)})"
        )
        page.goto(f"{url}/{lab.name}.html")
        editors = {
            label: Editor(page, label, is_saved=bool(get_old_code(label)))
            for label in labels
        }
        old_labels = list(filter(get_old_code, labels))
        for label in old_labels:
            assert editors[label].code == get_old_code(label)
            require_status(label, "old code", "right")
        for label in old_labels:
            editors[label].press_button("Reset")
        for label in labels:
            require_status(label, "starter", "not attempted")
        for label in labels:
            editors[label].paste_code(extract_solution(lab, label))
            require_status(label, "solution", "right")
    assert not failures, "\n\n".join(failures)
