"""Pages run in real kernels, and run again exactly when something they use changes."""

import re

import nbformat
import pytest

from forestlab.publish.errors import CourseError
from forestlab.publish.execute import executor
from forestlab.publish.execute.pages import execute_pages
from forestlab.publish.source.course import load_course
from forestlab.publish.source.page import get_info
from tests.sample_course import configure
from tests.support import make_cell, write_course

EXERCISE = """
```{{exercise-start}}
:label: {0}
```
```{{code-cell}}
{0} = ...
```
```{{solution-start}}
```
```{{code-cell}}
{0} = 1
```
```{{solution-end}}
```
"""
CHECK = """from forestlab.checks.expect import expect
def check_{0}({0}):
    expect("it", {0}, 1)
"""


def execute(directory):
    """The executed pages, and the lines of progress."""
    course, messages = load_course(directory), []
    pages = execute_pages(course, list(course.pages.values()), report=messages.append)
    return pages, "\n".join(messages)


def list_executed(directory):
    return set(re.findall(r"executed (\S+)", execute(directory)[1]))


def get_text(page):
    outputs = (output for cell in page.select_cells("code") for output in cell.outputs)
    return "".join(output.get("text", "") for output in outputs)


def append_text(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8") as stream:
        stream.write(text)


def test_only_what_a_change_affects_runs_again(tmp_path):
    from_root = (
        "import course_helper\nprint(course_helper.TREES, open('book/t.txt').read())"
    )
    pages = {
        "book/root": "# A\n" + make_cell(from_root),
        "book/computed": "# B\n"
        + make_cell("print(open('../data/' + 'x.csv').read())"),
        "book/shell": "# C\n" + make_cell("!cat shell.txt"),
        "book/listing": "# D\n" + make_cell("import glob\nprint(glob.glob('many/*'))"),
        "labs/1-a": "# A\n" + EXERCISE.format("first"),
        "labs/2-b": "# B\n" + EXERCISE.format("second"),
    }
    write_course(tmp_path, pages)
    files = {
        "course_helper.py": "TREES = 100\n",
        "book/t.txt": "0.5",
        "data/x.csv": "x",
        "book/shell.txt": "s",
        "book/many/1": "",
        "labs/checks/1-a.py": CHECK.format("first"),
        "labs/checks/2-b.py": CHECK.format("second"),
    }
    for name, text in files.items():
        append_text(tmp_path / name, text)
    assert list_executed(tmp_path) == set(pages)

    append_text(tmp_path / "book/root.md", "\nNew words.\n")
    append_text(tmp_path / "data/unused.csv", "1")
    append_text(tmp_path / "book/unused.txt", "1")
    assert list_executed(tmp_path) == set()

    append_text(tmp_path / "course_helper.py", "TREES = 200\n")
    append_text(tmp_path / "labs/checks/2-b.py", "# A comment\n")
    append_text(tmp_path / "book/many/2", "")
    assert list_executed(tmp_path) == {"book/root", "labs/2-b", "book/listing"}

    for name in ("book/t.txt", "data/x.csv", "book/shell.txt"):
        append_text(tmp_path / name, "5")
    assert list_executed(tmp_path) == {"book/root", "book/computed", "book/shell"}
    executed, _ = execute(tmp_path)
    assert get_text(executed["book/root"]) == "200 0.55\n"
    assert get_info(executed["book/computed"].cells[1]).files == ("data/x.csv",)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            make_cell("x = 1\n1 / 0", ":tags: [hide-input]"),
            ":6: the cell failed. ZeroDiv",
        ),
        (make_cell("x = (\n"), ":4: the cell failed. .*(Syntax|Incomplete)"),
        (make_cell("input()"), ":4: the cell failed. StdinNotImplementedError"),
        (make_cell("open('missing.csv')"), ":4: the cell failed. FileNotFoundError"),
        (make_cell("import os\nos._exit(1)"), ":4: Python crashed"),
        (make_cell("while True: pass"), r":4: the cell ran for over 2 s"),
        (
            "3" + make_cell("x = 4\nstated('3', x)", ":tags: [claim]"),
            ":6: the claim failed",
        ),
        (EXERCISE.format("x").replace("= 1", "= 2"), ":9: the check of this solution"),
    ],
)
def test_failure_names_its_line_even_in_a_withheld_lab(tmp_path, body, message):
    write_course(tmp_path, {"labs/1-a": f"# A\n{body}"}, forestlab_solutions="withheld")
    append_text(tmp_path / "labs/checks/1-a.py", CHECK.format("x"))
    if "while" in body:
        configure(tmp_path, execute={"timeout": 2})
    with pytest.raises(CourseError, match=rf"^labs/1-a\.md{message}"):
        execute(tmp_path)


def test_progress_names_the_running_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(executor, "PROGRESS_INTERVAL_SECONDS", 0.1)
    write_course(tmp_path, {"a": "# A\n" + make_cell("import time; time.sleep(0.5)")})
    assert "running a.md:4" in execute(tmp_path)[1]


def test_library_deprecation_is_hidden_and_the_pages_own_is_not(tmp_path):
    library = (
        "import warnings\ndef work():\n    warnings.warn('inner', FutureWarning)\n"
    )
    library += "def old():\n    warnings.warn('outer', FutureWarning, stacklevel=2)\n"
    write_course(
        tmp_path, {"a": "# A\n" + make_cell("import lib\nlib.work(), lib.old()")}
    )
    append_text(tmp_path / "lib.py", library)
    text = get_text(execute(tmp_path)[0]["a"])
    assert "outer" in text
    assert "inner" not in text


def test_execute_settings_are_honoured(tmp_path):
    code = "import os\nprint(os.listdir())\n1 / 0"
    pages = {"a": "# A\n" + make_cell(code), "skipped": "# B\n" + make_cell("print(1)")}
    settings = {
        "execute_notebooks": "force",
        "allow_errors": True,
        "run_in_temp": True,
        "exclude_patterns": ["skip*"],
        "cache": "my-cache",
    }
    configure(write_course(tmp_path, pages), execute=settings)
    assert get_text(execute(tmp_path)[0]["a"]) == "[]\n"
    assert list_executed(tmp_path) == {"a"}
    assert any((tmp_path / "my-cache").rglob("*.json"))


@pytest.mark.parametrize(
    ("mode", "expected"), [("off", "old"), ("auto", "old"), ("cache", "new")]
)
def test_saved_outputs_are_kept_as_in_stock(tmp_path, mode, expected):
    configure(write_course(tmp_path, {"a": ""}), execute={"execute_notebooks": mode})
    (tmp_path / "a.md").unlink()
    saved = [nbformat.v4.new_output("stream", text="old\n")]
    cells = [nbformat.v4.new_code_cell("print('new')", outputs=saved)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "a.ipynb")
    assert get_text(execute(tmp_path)[0]["a"]) == f"{expected}\n"


def test_first_releases_config_cannot_give_a_site_without_outputs(tmp_path):
    write_course(tmp_path, {"a": "# A\n" + make_cell("print(1)")})
    with pytest.raises(CourseError, match=r"no outputs\. Set it to cache"):
        execute(configure(tmp_path, execute={"execute_notebooks": "off"}))
