"""A tiny course, and submissions to it."""

import copy
import csv
import json
import os
import subprocess
import sys

from forestlab.publish.export.notebooks import create_notebook
from forestlab.publish.source.course import load_course
from tests.support import make_cell, write_course

CHECKS = """
from forestlab.checks.expect import Case, expect, expect_cases

def check_double(double):
    expect_cases(double, [Case((3,), 6, {"you squared `x`": 9})])
    return "Well done: successSECRET."

def check_mean_value(value):
    expect("value", value, 20.5)

def check_quadruple(quadruple):
    expect_cases(quadruple, [Case((1,), 4)])

def check_largest(largest):
    expect("largest", largest, 31)
"""
PRIVATE_CHECKS = """
from forestlab.checks.expect import Case, expect_cases

def check_quadruple(quadruple):
    expect_cases(quadruple, [Case((987654,), 3950616, {"a constant": 4})])
"""
ANSWERS = {
    "double": "def double(x):\n    return 2 * x",
    "mean_value": "value = sum(numbers) / len(numbers)",
    "quadruple": "def quadruple(x):\n    return double(double(x))",
    "largest": "largest = max(numbers)",
}


def make_exercise(label, starter, solution, *options):
    return (
        f"\n```{{exercise-start}} About {label}\n:label: {label}\n"
        + "".join(f"{option}\n" for option in options)
        + "```\n\nThe question.\n"
        + (starter and make_cell(starter))
        + "\n```{hint}\nThink.\n```\n\n```{solution-start}\n```\n\nsolutionSECRET\n"
        + (solution and make_cell(solution))
        + "\n```{solution-end}\n```\n\n"
    )


def write_tiny_course(directory):
    """The core exercises of its first lab are worth 2, 1 and 1 points."""
    first_lab = (
        "# One\n"
        + make_cell(
            "from forestlab import check\n"
            "numbers = [int(n) for n in open('numbers.txt').read().split()]"
        )
        + make_exercise(
            "double", "def double(x):\n    return ...", ANSWERS["double"], ":points: 2"
        )
        + make_exercise("mean_value", "value = ...", ANSWERS["mean_value"])
        + "A later cell reuses the variable.\n"
        + make_cell("value = 0")
        + make_exercise(
            "quadruple", "def quadruple(x):\n    return ...", ANSWERS["quadruple"]
        )
        + make_exercise("explain", "", "")
        + make_exercise("largest", "largest = ...", ANSWERS["largest"], ":optional:")
    )
    second_lab = "# Two\n" + make_exercise("three", "three = ...", "three = 3")
    pages = {"labs/01-one": first_lab, "labs/02-two": second_lab}
    write_course(directory, pages, forestlab_solutions="withheld")
    write_files(
        directory / "labs",
        {
            "numbers.txt": "10 31",
            "checks/01-one.py": CHECKS,
            "checks/02-two.py": "def check_three(three):\n    assert three == 3\n",
            "checks/private/01-one.py": PRIVATE_CHECKS,
        },
    )
    return directory


def export_notebooks(course_directory):
    course = load_course(course_directory)
    return [create_notebook(course, lab, solved=False) for lab in course.labs]


def write_files(directory, contents):
    """A value that is not a string is written as JSON."""
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (directory / name).write_text(text, encoding="utf-8")
    return directory


def fill_notebook(notebook, answers):
    notebook = copy.deepcopy(notebook)
    for cell in notebook["cells"]:
        info = cell["metadata"].get("forestlab", {})
        if info.get("role") in ("answer", "written_answer"):
            cell["source"] = answers.get(info["label"], cell["source"])
    return notebook


def insert_cell(notebook, code, after):
    index = [cell.get("id") for cell in notebook["cells"]].index(after)
    cell = {"cell_type": "code", "metadata": {}, "source": code, "outputs": []}
    notebook["cells"].insert(index + 1, cell)
    return notebook


def remove_metadata(notebook):
    """Give the notebook the form of those that commit 2feeb8e exported."""
    cells = [cell for cell in notebook["cells"] if cell.get("id") != "setup"]
    cells = [dict(c, id=f"cell-{i}", metadata={}) for i, c in enumerate(cells)]
    return dict(notebook, cells=cells, metadata={})


def build_grade_command(course, submissions, output, *options):
    command = [sys.executable, "-m", "forestlab.publish.cli", "grade", submissions]
    return list(map(str, [*command, "--output", output, "--course", course, *options]))


def run_grade(*arguments, **environment):
    result = subprocess.run(
        build_grade_command(*arguments),
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    return result


def read_rows(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def read_grades(output):
    return {row["student"]: row for row in read_rows(output / "grades.csv")}


def get_marks(row):
    return [int(row[label]) for label in ANSWERS]
