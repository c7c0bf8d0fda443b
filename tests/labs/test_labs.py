"""What must hold of every lab."""

import ast
import inspect
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace
from importlib import import_module

import nbformat
import pytest

from forestlab import check
from forestlab.publish.execute.job import Step
from forestlab.publish.execute.plan import DISABLE_DISPLAY, plan_steps
from forestlab.publish.source.code import parse_code
from forestlab.publish.source.course import load_course
from forestlab.publish.source.duration import (
    WORDS_PER_MINUTE,
    count_words,
    estimate_duration,
)
from forestlab.publish.source.page import get_info
from forestlab.publish.source.quiz import parse_quiz
from forestlab.publish.source.settings import load_settings
from tests import labs
from tests.support import require_bushfires

every_lab = pytest.mark.parametrize("number", labs.LABS, ids="lab{:02}".format)
BLANK_RULES = ["B007", "F401", "F841", "RUF059", "RUF100"]
FIRST_RELEASE = "2feeb8e"


def get_runnable_page(number):
    page = labs.get_page(number)
    if page.uses_bushfires:
        require_bushfires()
    return page


def select_cells(page, exercise, *roles, in_solution):
    return [
        cell
        for cell in page.select_cells(*roles)
        if (get_info(cell).label, get_info(cell).in_solution)
        == (exercise.label, in_solution)
    ]


def run_ruff(sources, *ignored_rules):
    notebook = nbformat.v4.new_notebook()
    notebook.cells = list(map(nbformat.v4.new_code_cell, sources))
    command = [sys.executable, "-m", "ruff", "check", "--stdin-filename", "lab.ipynb"]
    result = subprocess.run(
        [*command, "--extend-ignore", ",".join(["E402", *ignored_rules])],
        input=nbformat.writes(notebook),
        cwd=labs.ROOT,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONUTF8": "1"},
    )
    return result.stdout + result.stderr if result.returncode else ""


@every_lab
def test_each_exercise_has_a_hint_and_an_explained_solution(number):
    page = labs.get_page(number)
    for label, exercise in page.exercises.items():
        assert select_cells(page, exercise, "hint", in_solution=False), label
        assert select_cells(page, exercise, "text", in_solution=True), label


@every_lab
def test_checks_tell_right_answers_from_wrong(number):
    page = get_runnable_page(number)
    checked = [e.check_label for e in page.exercises.values() if e.is_checked]
    lab = labs.solved(number)
    for label in checked:
        assert check(label, vars(lab)), label
        samples = import_module(f"tests.answers.lab{number:02}")
        answers = list(getattr(samples, label)(lab))
        for position, answer in enumerate(answers, 1):
            verdict = check(label, vars(lab) | answer.variables)
            context = f"{label}, answer {position}: {verdict}"
            assert verdict.status == answer.status, context
            assert answer.says in verdict.message, context
        statuses = [answer.status for answer in answers]
        values = [value for answer in answers for value in answer.variables.values()]
        is_function = any(inspect.isfunction(v) or inspect.isclass(v) for v in values)
        assert statuses.count("wrong") >= (3 if is_function else 1), label
        assert statuses.count("right") >= (2 if is_function else 0), label


@every_lab
def test_cells_pass_ruff(number):
    page = labs.get_page(number)
    imports = "from forestlab.claims import glue, stated"
    solved = [cell.source for cell in page.select_cells("code", "claim")]
    assert not run_ruff([imports, *solved, "glue, stated"], "F401", "RUF100")
    # A starter leaves imports and blanks for the student to use.
    lesson = page.remove_solutions().select_cells("code", "starter")
    assert not run_ruff([cell.source for cell in lesson], *BLANK_RULES)


@pytest.mark.parametrize(
    "file", sorted(labs.ROOT.glob("book/*.md")), ids=lambda f: f.stem
)
def test_reading_cells_pass_ruff(file):
    page = labs.get_course().pages.get(f"book/{file.stem}")
    sources = (
        [cell.source for cell in page.select_cells("code", "claim")] if page else []
    )
    assert not run_ruff(
        ["from forestlab.claims import glue, stated", *sources, "glue, stated"]
    )


# The rest is the standard of the labs that Forestlab ships, which have a question.
def get_standard_page(number):
    page = labs.get_page(number)
    if "question" not in page.notebook.metadata:
        pytest.skip("this lab has no `question` in its front matter")
    return page


@every_lab
def test_core_route_fits_a_class(number):
    page = get_standard_page(number)
    limit = page.notebook.metadata.get("class_minutes", 50)
    assert estimate_duration(page).core_minutes <= limit


@every_lab
def test_minutes_cover_the_reading_and_the_blanks(number):
    page = get_standard_page(number)
    for label, exercise in page.exercises.items():
        texts = [c for c in page.select_cells("text") if get_info(c).label == label]
        starters = select_cells(page, exercise, "starter", in_solution=False)
        lines = [line for cell in starters for line in cell.source.splitlines()]
        blank_count = sum("..." in line.partition("#")[0] for line in lines)
        minimum = count_words(texts) / WORDS_PER_MINUTE + blank_count
        assert exercise.minutes >= round(minimum), label


@every_lab
def test_starters_are_short(number):
    page = get_standard_page(number)
    for cell in page.select_cells("starter"):
        line_count = sum(bool(line.strip()) for line in cell.source.splitlines())
        assert line_count <= 17, get_info(cell).label


@every_lab
def test_no_claim_has_a_margin_and_no_reference_has_a_fixed_number(number):
    page = get_standard_page(number)
    for cell in page.select_cells("claim"):
        for node in ast.walk(parse_code(cell.source)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "stated":
                assert len(node.args) + len(node.keywords) == 2, ast.unparse(node)
    body = "\n".join(c.source for c in page.cells if get_info(c).role != "title")
    assert not re.findall(r"(?<!\[)\b(?:Labs?|Exercises?)\s\d[\d.]*", body)


def test_quiz_keys_and_questions_differ_between_labs():
    quizzes = [
        [parse_quiz(page.path, cell) for cell in page.select_cells("quiz")]
        for page in labs.get_course().labs
    ]
    keys = [
        "".join(option.letter for q in lab for option in q.options if option.is_right)
        for lab in quizzes
        if len(lab) > 3
    ]
    assert len(set(keys)) == len(keys), keys
    questions = [quiz.question for lab in quizzes for quiz in lab]
    assert len(set(questions)) == len(questions)


@pytest.mark.slow
@every_lab
def test_core_route_runs_alone(number):
    """With its claims and checks, which fail the run if they do not hold."""
    page = get_runnable_page(number)
    core = page.remove_optional_exercises()
    results = labs.run_steps(page, "core", [DISABLE_DISPLAY, *plan_steps(core)])
    assert len(results) > len(core.select_cells("code"))


@pytest.mark.slow
@every_lab
def test_untouched_starters_run_and_are_not_attempts(number):
    page = get_runnable_page(number)
    steps, check_indices = [DISABLE_DISPLAY], []
    for cell in page.remove_solutions().cells:
        info = get_info(cell)
        if info.role in ("code", "starter"):
            steps.append(Step(cell.source, info.content_line, cell_index=0))
        elif info.role == "exercise_end" and page.exercises[info.label].is_checked:
            check_indices.append(len(steps))
            label = page.exercises[info.label].check_label
            steps.append(Step(f"print(__import__('forestlab').check({label!r}))"))
    results = labs.run_steps(page, "untouched", steps)
    verdicts = [results[index].outputs[0].text for index in check_indices]
    assert [verdict for verdict in verdicts if "Not attempted" not in verdict] == []
    outputs = [output for result in results for output in result.outputs]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]


@pytest.fixture(scope="module")
def first_release():
    """The first release's labs, with today's checks."""
    archive = subprocess.run(
        ["git", "archive", FIRST_RELEASE, "labs", "book", "_config.yml", "_toc.yml"],
        cwd=labs.ROOT,
        capture_output=True,
    )
    if archive.returncode:
        pytest.skip("this copy of the course has no git history")
    directory = (
        labs.ROOT / f"_build/first-release-{os.environ.get('PYTEST_XDIST_WORKER')}"
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(directory)
    shutil.copytree(
        labs.ROOT / "labs/checks", directory / "labs/checks", dirs_exist_ok=True
    )
    return load_course(directory, load_settings(directory))


@pytest.mark.slow
@pytest.mark.parametrize(
    "number", [n for n in labs.LABS if n <= 10], ids="lab{:02}".format
)
def test_answers_written_for_the_first_release_still_pass(first_release, number):
    page = get_runnable_page(number)
    old_page = replace(first_release.pages[page.name], check_file=page.check_file)
    assert old_page.exercises.keys() <= page.exercises.keys()
    changed = [e.check_label for e in page.exercises.values() if e.change_notice]
    steps = [
        step
        for step in plan_steps(old_page)
        if step.description == "the cell"
        or (
            step.description == "the check of this solution"
            and not any(f"({label!r}," in step.code for label in changed)
        )
    ]
    labs.run_steps(old_page, "first release", [DISABLE_DISPLAY, *steps])
