"""Updates reach a student through nbgitpuller, and no answer is lost."""

import json
import random

import nbformat
import pytest
from nbformat import v4
from nbgitpuller.pull import GitPuller

from forestlab.publish.export.merging import serialize_notebook
from tests.installing import commit_all
from tests.jupyterlab import jupyterlab
from tests.publish.export.support import (
    export_class,
    make_exercise,
    open_notebook,
    read_notebook,
    read_sources,
    replace_in,
    run_command,
    write_lab,
)
from tests.sample_course import configure
from tests.support import make_cell, require_program

pytestmark = pytest.mark.slow
DROPPED = make_exercise("b", make_cell("b = ..."), task="A task to drop.")
LAB = (
    "A forest has many tress.\n\n"
    + make_cell("print('lesson')")
    + make_exercise("a", make_cell("a = ..."), make_cell("a = 'key'"))
    + DROPPED
    + make_exercise("c", task="The last task.")
)


def pull_updates(class_directory, student_directory):
    require_program("git")
    commit_all(class_directory)
    list(
        GitPuller(
            class_directory.as_uri(), str(student_directory), branch="main"
        ).pull()
    )
    return student_directory


def test_updates_reach_a_notebook_saved_by_jupyterlab(page, tmp_path, class_directory):
    from playwright.sync_api import expect

    course = write_lab(tmp_path / "course", LAB, forestlab_solutions="withheld")
    student = pull_updates(export_class(course, class_directory), tmp_path / "student")
    with jupyterlab(student) as server:
        cells = open_notebook(page, server, "01-own.ipynb").locator(".jp-CodeCell")
        cells.nth(0).locator(".cm-content").click()
        page.keyboard.press("Control+Enter")
        cells.nth(1).locator(".cm-content").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text("a = 'mine'\na")
        page.keyboard.press("Control+Enter")
        expect(cells.nth(1).locator(".jp-OutputArea")).to_contain_text("mine")
        run_command(page, "docmanager:save")

    def publish():
        pull_updates(export_class(course, class_directory), student)
        ids = [
            c["id"]
            for c in json.loads((student / "01-own.ipynb").read_bytes())["cells"]
        ]
        assert len(set(ids)) == len(ids)
        sources = read_sources(student / "01-own.ipynb")
        assert "a = 'mine'\na" in sources
        return sources

    lab = course / "labs/01-own.md"
    replace_in(lab, "tress", "trees")
    assert "many trees" in publish()
    replace_in(lab, "trees.\n\n", f"trees.\n\n{make_cell('inserted = 1')}")
    assert "inserted = 1\nprint('lesson')" in publish()
    replace_in(lab, DROPPED, "")
    sources = publish()
    assert "A task to drop" not in sources
    assert "Exercise 1.2: Task\nThe last task." in sources
    configure(course, "open")
    publish()
    assert "'key'" in read_sources(student / "solutions/01-own.ipynb")
    # An exercise that the student has worked on stays.
    replace_in(
        lab, make_exercise("a", make_cell("a = ..."), make_cell("a = 'key'")), ""
    )
    publish()

    # The way to a fresh copy.
    (student / "01-own.ipynb").rename(student / "mine.ipynb")
    pull_updates(class_directory, student)
    assert "'mine'" in read_sources(student / "mine.ipynb")
    expected_content = (class_directory / "01-own.ipynb").read_bytes()
    assert (student / "01-own.ipynb").read_bytes() == expected_content


def make_random_cell(rng):
    """Cells share lines, as real ones do, which is what misleads a merge."""
    identifier = f"{rng.getrandbits(32):08x}"
    lines = rng.choices(["", "x = ...", "print(x)", "(", ")"], k=rng.randint(0, 4))
    lines.insert(rng.randint(0, len(lines)), f"word{identifier} other{identifier}")
    create = rng.choice([v4.new_code_cell, v4.new_markdown_cell])
    is_answer = rng.random() < 0.4
    metadata = (
        {"forestlab": {"role": "answer", "label": identifier}} if is_answer else {}
    )
    return create("\n".join(lines), id=identifier, metadata=metadata)


def edit_as_instructor(cells, rng):
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        index = rng.randrange(len(cells))
        match rng.choice(["insert", "delete", "replace", "move", "edit"]):
            case "insert":
                cells.insert(index + rng.randint(0, 1), make_random_cell(rng))
            case "delete" if len(cells) > 3:
                del cells[index : index + rng.randint(1, 2)]
            case "replace":
                cells[index] = make_random_cell(rng)
            case "move":
                cells.insert(rng.randrange(len(cells)), cells.pop(index))
            case "edit":
                lines = cells[index].source.split("\n")
                lines[rng.randrange(len(lines))] += " corrected"
                cells[index].source = "\n".join(lines)


def work_as_student(file, answers, rng):
    """Run some cells and answer some, and save them as Jupyter's server does."""
    notebook = nbformat.read(file, as_version=4)
    for cell in notebook.cells:
        if rng.random() < 0.25:
            lines = cell.source.split("\n")
            if not any(line in answers for line in lines):
                answer = f"answer = {rng.getrandbits(48)}"
                lines[rng.randrange(len(lines))] = answer
                cell.source = "\n".join(lines)
                answers.add(answer)
        if cell.cell_type == "code" and rng.random() < 0.6:
            cell.execution_count = rng.randint(1, 9)
            output = v4.new_output("display_data", {"text/plain": "1\n2"})
            cell.outputs = [output] * rng.randint(0, 2)
    nbformat.write(notebook, file)


def write_as_release_1(notebook):
    cells = [
        c | {"id": f"cell-{i}", "metadata": {}} for i, c in enumerate(notebook.cells)
    ]
    return json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True) + "\n"


@pytest.mark.parametrize("write_first", [serialize_notebook, write_as_release_1])
def test_any_edits_leave_valid_notebooks_with_every_answer(tmp_path, write_first):
    rng = random.Random(0)
    upstream, student = tmp_path / "class", tmp_path / "student"
    upstream.mkdir()
    notebooks = {f"{index}.ipynb": v4.new_notebook() for index in range(100)}
    answers = {name: set() for name in notebooks}
    for name, notebook in notebooks.items():
        notebook.cells = [make_random_cell(rng) for _ in range(10)]
        (upstream / name).write_text(write_first(notebook))
    pull_updates(upstream, student)
    for _ in range(4):
        for name, notebook in notebooks.items():
            if rng.random() < 0.8:
                work_as_student(student / name, answers[name], rng)
            # A student may miss an update.
            for _ in range(rng.randint(1, 2)):
                edit_as_instructor(notebook.cells, rng)
                text = serialize_notebook(notebook, (upstream / name).read_text())
                (upstream / name).write_text(text)
        pull_updates(upstream, student)
        for name in notebooks:
            ids = [c["id"] for c in json.loads((student / name).read_bytes())["cells"]]
            assert len(set(ids)) == len(ids), name
            cells = read_notebook(student / name).cells
            lines = {line for cell in cells for line in cell.source.split("\n")}
            assert answers[name] <= lines, name


def test_release_1_notebook_is_kept_whole_if_saved_and_else_replaced(
    tmp_path, class_directory
):
    course = write_lab(tmp_path / "course", LAB)
    file = export_class(course, class_directory) / "01-own.ipynb"
    file.write_text(write_as_release_1(read_notebook(file)))
    early, late = (pull_updates(class_directory, tmp_path / name) for name in "ab")
    work_as_student(early / file.name, set(), random.Random(0))
    saved_text = (early / file.name).read_text()

    lab = course / "labs/01-own.md"
    replace_in(lab, DROPPED, make_cell("inserted = 1"))
    file.unlink()
    for expected in ("inserted = 1", "many trees"):
        export_class(course, class_directory)
        for student in (early, late):
            pull_updates(class_directory, student)
        # A corrected line may arrive, if the old notebook has it too.
        assert (early / file.name).read_text().replace("trees", "tress") == saved_text
        assert expected in read_sources(late / file.name)
        nbformat.write(read_notebook(late / file.name), late / file.name)
        lab.write_text(lab.read_text().replace("tress", "trees"))
