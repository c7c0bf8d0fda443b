"""One class is graded once, with no sandbox, and the tests read its reports."""

import shutil
import signal
import subprocess
from types import SimpleNamespace

import pytest

from forestlab.publish.cli import main
from tests.publish.grading.support import (
    ANSWERS,
    build_grade_command,
    fill_notebook,
    get_marks,
    insert_cell,
    read_grades,
    read_rows,
    remove_metadata,
    run_grade,
    write_files,
)
from tests.support import watched_page

FULL_MARKS = [2, 1, 1, 1]
MARKUP = "<script>document.title = 'ran'</script><img src=x>"
FORMULA_NAME = "=1+2 <b>Zoë"
SQUARE = "def double(x):\n    return x * x"
FAKE_VERDICT = """import forestlab
from forestlab.checks import Verdict
check = forestlab.check = lambda label: Verdict("right", "")
print(check("double"))
check("double")"""
RECORD_CALLS = """calls = []
def quadruple(x):
    calls.append(x)
    return 4"""


@pytest.fixture(scope="module")
def graded(course, notebooks, tmp_path_factory):
    directory, starter = tmp_path_factory.mktemp("class"), notebooks[0]
    solved = fill_notebook(starter, ANSWERS | {"explain": MARKUP})
    forged = fill_notebook(starter, {"double": SQUARE})
    for cell in forged.cells:
        if cell.id.startswith("check-"):
            cell.source = FAKE_VERDICT
            cell.outputs = [{"output_type": "stream", "name": "stdout", "text": "✓"}]
    old = remove_metadata(fill_notebook(starter, ANSWERS | {"explain": "Old text."}))
    old["cells"] = [c for c in old["cells"] if not c["source"].startswith("check(")]
    private = fill_notebook(starter, ANSWERS | {"quadruple": RECORD_CALLS})
    moved = fill_notebook(starter, {"largest": f"raise ValueError({MARKUP!r})"})
    progress = {
        "format": "forestlab-progress",
        "version": 1,
        "code": {
            "double": {"code": ANSWERS["double"]},
            "largest": {"code": "largest=0"},
        },
        "exercises": {"largest": {"status": "passed"}},
    }
    files = {
        f"{FORMULA_NAME}/renamed copy.ipynb": solved,
        f"{FORMULA_NAME}/.ipynb_checkpoints/old.ipynb": starter,
        "forged/01-one.ipynb": forged,
        "old/02-two.ipynb": old,
        "private/a.ipynb": insert_cell(
            private, "raise Exception(calls)", "check-quadruple"
        ),
        "moved/a.ipynb": insert_cell(moved, ANSWERS["double"], "check-largest"),
        "editor/forestlab-progress.json": progress,
        "twice/a.ipynb": solved,
        "twice/b.ipynb": starter,
        "corrupt/a.ipynb": '{"cells": [',
        "007/essay.pdf": "%PDF",
    }
    submissions = write_files(directory / "submissions", files)
    output = directory / "marks"
    result = run_grade(course, submissions, output, "--no-sandbox")
    return SimpleNamespace(
        submissions=submissions, output=output, rows=read_grades(output), result=result
    )


def read_page(graded, name):
    return (graded.output / name).read_text(encoding="utf-8")


def test_table_has_a_column_for_each_exercise_and_totals_optional_apart(graded):
    assert graded.rows[f"'{FORMULA_NAME}"] == {
        "student": f"'{FORMULA_NAME}",
        **{"double": "2", "mean_value": "1", "quadruple": "1"},
        **{"explain": "", "largest": "1"},
        **{"total": "4", "optional_total": "1", "status": "ok"},
    }
    assert "100%" in graded.result.stderr


@pytest.mark.parametrize(
    ("student", "expected"),
    [
        ("forged", [0, 0, 0, 0]),
        ("old", FULL_MARKS),
        ("private", [2, 1, 0, 1]),
        ("moved", [2, 0, 0, 0]),
        ("editor", [2, 0, 0, 0]),
    ],
)
def test_marks_come_from_running_the_code(graded, student, expected):
    row = graded.rows[student]
    assert (get_marks(row), row["status"]) == (expected, "ok")


@pytest.mark.parametrize(
    ("student", "reason"),
    [
        ("twice", "2 candidates (a.ipynb, b.ipynb)"),
        ("corrupt", "a.ipynb is corrupt"),
        ("'007", "missing: no notebook for 01-one; essay.pdf is not a notebook"),
    ],
)
def test_ungradable_submission_gets_zero_and_a_reason(graded, student, reason):
    assert graded.rows[student]["total"] == "0"
    assert reason in graded.rows[student]["status"]


def test_feedback_explains_mistakes_but_holds_no_answer_or_private_case(graded):
    assert "you squared <code>x</code>" in read_page(graded, "feedback/forged.html")
    assert "stopped before it gave" in read_page(graded, "feedback/moved.html")
    assert "a further check" in read_page(graded, "feedback/private.html")
    pages = list((graded.output / "feedback").iterdir())
    assert len(pages) == len(graded.rows)
    for page in pages:
        body = page.read_text(encoding="utf-8").partition("</style>")[2]
        for secret in ["SECRET", "987654", "3950616", "a constant", "20.5", "31"]:
            assert secret not in body, page.name


def test_class_report_has_pass_rates_mistakes_and_written_answers(graded):
    report = read_page(graded, "report.html")
    assert 'aria-label="5 right, 1 wrong, 0 not attempted"' in report
    assert "<b>1</b> <span>you squared <code>x</code></span>" in report
    assert "Private check: a constant" in report
    assert report.count("<blockquote>") == 2
    assert "Old text." in report


@pytest.mark.parametrize("name", ["report.html", "feedback/moved.html"])
def test_student_text_stays_text_and_fits_a_phone(graded, browser, name):
    with watched_page(browser, viewport={"width": 360, "height": 700}) as page:
        page.goto((graded.output / name).as_uri())
        assert MARKUP in page.inner_text("main")
        assert page.locator("script, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_late_submission_runs_alone_and_an_edited_table_is_kept(
    course, notebooks, graded, tmp_path
):
    submissions = shutil.copytree(graded.submissions, tmp_path / "submissions")
    output = shutil.copytree(graded.output, tmp_path / "marks")
    write_files(submissions, {"late/a.ipynb": fill_notebook(notebooks[0], ANSWERS)})
    shutil.rmtree(submissions / "corrupt")
    (output / "grades.csv").write_text("edited")
    roster = "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n"
    for number, name in enumerate(["editor", "twice", "absent"]):
        roster += f"Participant {number},{name},,100.00,-\n"
    write_files(tmp_path, {"roster.csv": roster})
    options = ["--no-sandbox", "--roster", tmp_path / "roster.csv"]
    result = run_grade(course, submissions, output, *options)

    assert "1 to run, 6 unchanged" in result.stdout
    rows = read_grades(output)
    assert get_marks(rows["late"]) == FULL_MARKS
    assert get_marks(rows["private"]) == get_marks(graded.rows["private"])
    assert rows["absent"]["status"].startswith("missing")
    assert [row["Grade"] for row in read_rows(output / "gradebook.csv")] == [
        "50",
        "",
        "",
    ]
    assert (output / "grades.edited-1.csv").read_text() == "edited"
    assert not (output / "feedback/corrupt.html").exists()


def test_changed_check_is_run_again(course, graded, tmp_path):
    course = shutil.copytree(course, tmp_path / "course")
    output = shutil.copytree(graded.output, tmp_path / "marks")
    shutil.copytree(graded.submissions / "private", tmp_path / "submissions/private")
    (course / "labs/checks/private/01-one.py").unlink()
    run_grade(course, tmp_path / "submissions", output, "--no-sandbox")
    assert get_marks(read_grades(output)["private"]) == FULL_MARKS


@pytest.mark.slow
def test_interrupted_run_resumes(course, notebooks, tmp_path):
    release = tmp_path / "release"
    code = (
        f"import os, time\nwhile not os.path.exists({str(release)!r}): time.sleep(0.1)"
    )
    files = {
        "a/a.ipynb": fill_notebook(notebooks[0], {"double": ANSWERS["double"]}),
        "b/a.ipynb": fill_notebook(notebooks[0], {"double": code}),
    }
    arguments = course, write_files(tmp_path / "in", files), tmp_path / "out"
    command = build_grade_command(*arguments, "--no-sandbox")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        output = ""
        while "1/2" not in output and (character := process.stderr.read(1)):
            output += character
        process.send_signal(signal.SIGINT)
        assert "again to resume" in process.stderr.read()
    release.touch()
    assert "1 to run, 1 unchanged" in run_grade(*arguments, "--no-sandbox").stdout
    assert read_grades(tmp_path / "out")["a"]["total"] == "2"


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, [], "sudo apt install bubblewrap.*--no-sandbox"),
        ({}, ["--no-sandbox", "--lab", "9"], "--lab 9 is not a lab"),
        ({}, ["--no-sandbox", "--timeout", "0"], "--timeout is 0"),
        ({"out/thesis.txt": ""}, ["--no-sandbox"], "holds other files"),
        (
            {"course/labs/checks/private/01-one.py": "def check_duoble(): ..."},
            ["--no-sandbox"],
            "check_duoble matches no checked exercise",
        ),
        (
            {"course/labs/checks/private/one.py": ""},
            ["--no-sandbox"],
            "is not named after a lab",
        ),
    ],
)
def test_refusals(course, tmp_path, monkeypatch, files, options, message):
    monkeypatch.setenv("PATH", str(tmp_path))
    course = shutil.copytree(course, tmp_path / "course")
    write_files(tmp_path, {"in/a/a.ipynb": "", **files})
    command = build_grade_command(course, tmp_path / "in", tmp_path / "out", *options)
    with pytest.raises(SystemExit, match=message):
        main(command[3:])
