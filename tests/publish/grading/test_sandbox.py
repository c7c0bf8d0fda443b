"""Each probe is a cell that raises an exception if its limit is not enforced."""

import json
import os
import subprocess
import sys

import pytest

from forestlab.publish.grading import sandbox
from tests.publish.grading.support import (
    ANSWERS,
    fill_notebook,
    get_marks,
    insert_cell,
    read_grades,
    run_grade,
    write_files,
)
from tests.support import QuietHandler, require_program, serve

pytestmark = pytest.mark.slow

HELPERS = """import contextlib, glob, os, pathlib, socket, subprocess, sys, time
def is_refused(function):
    try:
        function()
    except (OSError, MemoryError):
        return True
    return False"""
PROBES = {
    "network": "is_refused(lambda: socket.create_connection(('127.0.0.1', {port}), 5))",
    "environment": """'INSTRUCTOR_TOKEN' not in os.environ and not any(
    b'INSTRUCTOR_TOKEN' in open(f, 'rb').read()
    for f in glob.glob('/proc/*/environ') if os.access(f, os.R_OK))""",
    "lab sources": "not os.path.exists({course!r})",
    "other submissions": "not os.path.exists({submissions!r})",
    "other processes": "len(glob.glob('/proc/[0-9]*')) <= 3",
    "other sockets": "len(glob.glob('/tmp/**/kernel.json', recursive=True)) == 0",
    "earlier files": "not glob.glob('/tmp/**/*.left', recursive=True)"
    " and not os.listdir('/dev/shm')",
    "earlier variables": "not hasattr(os, 'left')",
    "scratch directory": "not is_refused(lambda: open('a.left', 'w').close())",
    "other directories": """all(is_refused(lambda: open(d + '/a.left', 'w'))
    for d in ['', '/dev', '/run/input', *glob.glob('/tmp/forestlab-*/forestlab-*')])""",
    "read-only libraries": "os.statvfs(sys.prefix).f_flag & os.ST_RDONLY",
    "disk": "os.statvfs('.').f_blocks * os.statvfs('.').f_frsize == 256 * 2**20",
    "capabilities": "'CapEff:\\t0000000000000000' in open('/proc/self/status').read()",
    "memory": "is_refused(lambda: bytes(600 * 2**20))",
    "processes": "is_refused(lambda: [subprocess.Popen(['sleep', '77.5'])"
    " for _ in range(80)])",
}
LEAVE_STATE = """import os
os.left = True
for path in ['/tmp/a.left', '/dev/shm/a.left']:
    open(path, 'w').close()"""
FAULTS = {
    "loop": ("while True: print('x' * 1000)", "timed out after 8 s"),
    "uninterruptible": (
        "import signal, time\nsignal.signal(2, signal.SIG_IGN)\ntime.sleep(100)",
        "timed out after 8 s",
    ),
    "crash": ("import ctypes\nctypes.string_at(0)", "crashed"),
    "exit": ("exit()", "exited"),
    "memory": ("value = bytes(600 * 2**20)", "ran out of memory"),
    "child memory": (
        "import subprocess, sys\n"
        "code = 'import time; x = b\"1\" * 2**27; time.sleep(9)'"
        "\n[p.wait() for p in [subprocess.Popen([sys.executable, '-c', code])"
        " for _ in range(3)]]",
        "ran out of memory",
    ),
    "input": ("value = input()", "ok"),
    "widget": (
        "from comm import create_comm\nfrom IPython.display import display\n"
        "create_comm(target_name='jupyter.widget')\n"
        "display({'application/vnd.jupyter.widget-view+json': {}}, raw=True)",
        "ok",
    ),
}


@pytest.fixture(scope="module")
def bubblewrap():
    require_program("bwrap")


@pytest.fixture(scope="module")
def output(bubblewrap, course, notebooks, tmp_path_factory):
    directory, starter = tmp_path_factory.mktemp("class"), notebooks[0]
    submissions = directory / "submissions"
    answers = ANSWERS | {"quadruple": "quadruple = None"}  # so no private check runs
    files = {
        f"{name}/a.ipynb": fill_notebook(starter, answers | {"mean_value": code})
        for name, (code, _) in FAULTS.items()
    }
    files["check/a.ipynb"] = fill_notebook(
        starter, ANSWERS | {"double": "import os\ndef double(x):\n    os._exit(0)"}
    )
    files["a/a.ipynb"] = insert_cell(
        fill_notebook(starter, answers), LEAVE_STATE, "title"
    )
    with serve(directory, QuietHandler) as url:
        values = {"course": str(course), "submissions": str(submissions)}
        values["port"] = url.rpartition(":")[2]
        probe = fill_notebook(starter, answers)
        for name, condition in reversed(PROBES.items()):
            code = f"assert ({condition.format(**values)}), {name!r}"
            insert_cell(probe, code, "title")
        files["z/a.ipynb"] = insert_cell(probe, HELPERS, "title")
        write_files(submissions, files)
        options = ["--timeout", "8", "--memory", "300"]
        run_grade(
            course, submissions, directory / "out", *options, INSTRUCTOR_TOKEN="1"
        )
    return directory / "out"


def test_every_probe_is_confined(output):
    rows = read_grades(output)
    for student in ["a", "z"]:
        page = (output / f"feedback/{student}.html").read_text(encoding="utf-8")
        assert (get_marks(rows[student]), rows[student]["status"]) == (
            [2, 1, 0, 1],
            "ok",
        )
        assert "stopped with an error" not in page, page.partition("<details>")[2]


def test_no_process_outlives_its_submission(output):
    import psutil

    commands = [p.info["cmdline"] for p in psutil.process_iter(["cmdline"])]
    assert ["sleep", "77.5"] not in commands


@pytest.mark.parametrize("name", FAULTS)
def test_faulty_cell_costs_only_its_exercise(output, name):
    row = read_grades(output)[name]
    assert get_marks(row) == [2, 0, 0, 1]
    assert FAULTS[name][1] in row["status"]


def test_crash_in_a_check_costs_only_the_dependent_exercises(output):
    row = read_grades(output)["check"]
    assert get_marks(row) == [0, 1, 0, 1]
    assert "the check of double crashed" in row["status"]


def test_course_inside_a_visible_directory_is_hidden(bubblewrap, tmp_path, monkeypatch):
    """An installed wheel has this layout."""
    files = [
        "package/code.py",
        "package/course/lab.md",
        "package/course/data/split.csv",
    ]
    package = write_files(tmp_path, dict.fromkeys(files, "")) / "package"
    monkeypatch.setattr(sandbox, "_SYSTEM_PATHS", [*sandbox._SYSTEM_PATHS, package])
    monkeypatch.setattr(sandbox, "COURSE", package / "course")
    monkeypatch.setattr(sandbox, "PACKAGE_DATA", ["data/split.csv"])
    (tmp_path / "run").mkdir()
    created = sandbox.create_sandbox(tmp_path / "run", [], None)
    code = (
        "import os, sys, json; print(json.dumps([*map(os.path.exists, sys.argv[1:])]))"
    )
    command = [
        *created.outer_command,
        *created.inner_command,
        sys.executable,
        "-c",
        code,
    ]
    paths = [os.fspath(tmp_path / name) for name in files]
    assert json.loads(subprocess.check_output([*command, *paths])) == [
        True,
        False,
        True,
    ]


def test_bushfire_file_is_readable_in_the_sandbox(bubblewrap, tmp_path):
    write_files(tmp_path, {"cache/fires.csv": "id", "run/.keep": ""})
    created = sandbox.create_sandbox(tmp_path / "run", [], tmp_path / "cache/fires.csv")
    command = [*created.outer_command, *created.inner_command]
    command += ["sh", "-c", 'cat "$FORESTLAB_DATA/fires.csv"']
    assert subprocess.check_output(command, env=created.environment) == b"id"
