"""Binder's recipe carried out without Docker, and launch links tried in JupyterLab."""

import os
import re
import sys
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

from forestlab.datasets.bushfires import FILE_NAME, fetch_bushfires
from forestlab.publish.cli import main
from forestlab.publish.export.class_repository import build_class_files
from forestlab.publish.export.launch import list_launch_links
from forestlab.publish.source.course import load_course
from forestlab.publish.source.quiz import parse_quiz
from forestlab.publish.source.settings import load_settings
from tests.installing import (
    commit_all,
    create_environment,
    find_python,
    install_packages,
    run_program,
)
from tests.jupyterlab import jupyterlab
from tests.labs import ROOT
from tests.publish.export.support import (
    export_class,
    keep_labs,
    open_notebook,
    run_command,
    write_files,
)
from tests.support import require_bushfires, require_program, serve

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="Binder runs on Unix"),
]
# What repo2docker's image has before it installs a repository's requirements.
BINDER_IMAGE = ["notebook>=7.5,<7.6", "pip"]
# pip's work, at a fraction of its time.
PIP_SHIM = f"""import os, sys
arguments = [a for a in sys.argv[1:] if a != "--no-cache-dir"]
os.execv({find_uv_bin()!r}, ["uv", "pip", *arguments, "--python", sys.executable])
"""


def build_link(text, path, **urls):
    settings = replace(load_settings(ROOT), branch="main", **urls)
    return next(
        link.url for link in list_launch_links(settings, path) if link.text == text
    )


@pytest.fixture(scope="module", params=["course", "class"])
def server(request, tmp_path_factory):
    """A JupyterLab in the image of the course's repository, or of a class's."""
    require_bushfires()
    directory = tmp_path_factory.mktemp("binder")
    main(["new", str(directory / "course")])
    keep_labs(directory / "course", "02-splits")
    if request.param == "class":
        export_class(directory / "course", directory / "class")
    home = directory / "home"
    run_program(
        require_program("git"), "clone", commit_all(directory / request.param), home
    )
    recipe = run_program(
        *[sys.executable, "-m", "repo2docker", "--no-build"],
        *["--user-id", "1000", "--user-name", "jovyan", home],
    )
    assert "environment for python=3.14" in recipe
    steps = re.findall(r"^RUN (.+)", recipe.partition("${REPO_DIR}/")[2], re.M)
    assert any("pip install" in step for step in steps)

    programs = create_environment(directory / "env", python=find_python("3.14"))
    install_packages(programs, *BINDER_IMAGE)
    image = {path.name for path in programs.parent.rglob("jupyterlab-*.dist-info")}
    write_files(directory, {"shim/pip/__init__.py": PIP_SHIM})
    with serve(fetch_bushfires().parent) as mirror:
        environment = {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(directory / "shim"),
            "KERNEL_PYTHON_PREFIX": str(programs.parent),
            "REPO_DIR": str(home),
            "FORESTLAB_DATA": str(directory / "cache"),
            "FORESTLAB_MIRROR": mirror,
        }
        for step in steps:
            run_program("bash", "-c", step, cwd=home, env=environment)
    assert (directory / "cache" / FILE_NAME).is_file()
    installed = {path.name for path in programs.parent.rglob("*.dist-info")}
    assert image <= installed
    assert not [name for name in installed if re.search("sphinx|myst|book-1", name)]
    start = [home / ".binder/start", "printenv", "OMP_NUM_THREADS"]
    assert run_program(*start, env={"OMP_NUM_THREADS": "64"}) == "1\n"
    with jupyterlab(home, python=programs / "python") as server:
        yield server


def test_binder_link_opens_a_lab_whose_exercise_can_be_passed(server, page):
    urls = dict.fromkeys(["repository_url", "binderhub_url"], "https://example.org/a")
    link = build_link("Open in Binder", "02-splits.ipynb", **urls)
    (path,) = parse_qs(urlsplit(link).query)["urlpath"]
    panel = open_notebook(page, server, path.removeprefix("lab/tree/"))
    cells = panel.locator(".jp-CodeCell")
    starter = cells.filter(has_text="def mygini(p)")
    check = cells.filter(has_text='check("mygini")')
    output = check.locator(".jp-OutputArea-output")

    check.locator(".cm-content").click()
    run_command(page, "notebook:run-all-above")
    page.keyboard.press("Control+Enter")
    expect(output).to_contain_text("Not attempted")
    for formula, verdict in [
        ("p * (1 - p)", "Not yet"),
        ("2 * p * (1 - p)", "✓ Right"),
    ]:
        starter.locator(".cm-content").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(f"def mygini(p):\n    return {formula}")
        page.keyboard.press("Control+Enter")
        check.locator(".cm-content").click()
        page.keyboard.press("Control+Enter")
        expect(output).to_contain_text(verdict)


def test_every_lab_displays_its_maths_hints_and_quiz(page, tmp_path):
    course = load_course(ROOT)
    with jupyterlab(
        write_files(tmp_path, build_class_files(course, course.pages))
    ) as server:
        for lab in course.labs:
            panel = open_notebook(page, server, f"{lab.stem}.ipynb")
            rendered = panel.locator(".jp-RenderedMarkdown")
            expect(rendered.locator("h1")).to_contain_text(f"Lab {lab.lab_number}:")
            quizzes = [parse_quiz(lab.path, cell) for cell in lab.select_cells("quiz")]
            options = rendered.locator(
                "details:not([open])", has_text=re.compile("[✓✗]")
            )
            expect(options).to_have_count(sum(len(quiz.options) for quiz in quizzes))
            markup = re.compile(r"\$(?!\d)|\\[a-z]{2}|`|\]\(")
            blocks = rendered.locator(":is(p, li, td, summary)")
            expect(blocks.filter(has_text=markup)).to_have_text([])
            assert not rendered.locator("mjx-merror, summary p").count(), lab.name


def test_hub_link_pulls_the_class_repository(page, course, tmp_path, monkeypatch):
    pushed, home = (
        commit_all(export_class(course, tmp_path / "pushed")),
        tmp_path / "home",
    )
    run_program(require_program("git"), "clone", "--bare", pushed, course / "class.git")
    run_program("git", "update-server-info", cwd=course / "class.git")
    monkeypatch.setenv("NBGITPULLER_DEPTH", "0")  # a file server has no shallow clones
    home.mkdir()
    with serve(course) as host, jupyterlab(home) as (url, token):
        urls = {"repository_url": f"{host}/class.git", "jupyterhub_url": url}
        link = build_link("Open in JupyterHub", "02-two.ipynb", **urls)
        # A hub sends the student on to the same path on their own server.
        page.goto(f"{link.replace('/hub/user-redirect', '')}&token={token}")
        panel = page.locator(".jp-NotebookPanel:visible")
        expect(panel.locator("h1")).to_contain_text("Lab 2")
        panel.get_by_role("link", name="the other lab").click()
        page.get_by_role("heading", name="Lab 1: Sample").wait_for()

        option = panel.last.locator("details", has_text="That is a small node")
        expect(option.get_by_text("That is a small node")).to_be_hidden()
        option.locator("summary").click()
        expect(option.get_by_text("That is a small node")).to_be_visible()
    assert (home / "class/02-two.ipynb").is_file()
