"""A small lab with three editors, and its checks."""

from tests.support import make_cell, write_course

STARTER = "def double(x):\n    return ...\n"
RIGHT = "def double(x):\n    return 2 * x\n"
QUADRUPLE = "def quadruple(x):\n    return double(double(x))"
SECRET = "987654"

CHECKS = """
from forestlab.checks.expect import Case, expect_cases

def check_double(double):
    expect_cases(double, [Case((3,), 6, {"that is `x * x`.": 9})])

def check_quadruple(quadruple):
    expect_cases(quadruple, [Case((3,), 12)])

def check_octuple(octuple):
    expect_cases(octuple, [Case((3,), 24)])
"""


def make_exercise(label, option, starters, solutions):
    return (
        f"\n```{{exercise-start}} A task\n:label: {label}\n{option}\n```\n\nWrite it.\n"
        + "".join(map(make_cell, starters))
        + "```{solution-start}\n```\n"
        + "".join(map(make_cell, solutions))
        + "```{solution-end}\n```\n"
    )


SETUP = """import numpy as np
import pandas as pd

sizes = [1.0, float("nan")]
kinds = pd.Series(["</script>", "é"])
counts = np.array([[1, 2], [3, 4]])
stump = {"n": 6, "left": {"shape": (2, 3)}}
frame = pd.DataFrame({"a": [1]})
large = np.zeros(20_000)
rebound, mutated = 1, [1]


def halve(x):
    return x / stump["n"] * 3"""
LAB = "".join(
    [
        "# Lab 1: Doubling\n",
        make_cell(SETUP),
        "## Tasks\n",
        make_exercise(
            "double",
            ":editor: sizes kinds",
            [STARTER.strip()],
            [
                f"def double(x):\n    return x + x  # {SECRET}\npd.Series([double(1)])",
                f"rebound = {SECRET}\nmutated.append(pd.Series([{SECRET}]).item())",
            ],
        ),
        make_cell("derived = rebound + 0\ncopied = list(mutated)"),
        make_exercise("plain", "", ["table = ..."], [f"table = {SECRET}"]),
        make_exercise(
            "quadruple",
            ":editor:",
            ["def quadruple(x):\n    return ...", "quadruple(1)"],
            [QUADRUPLE],
        ),
        make_exercise(
            "octuple",
            ":editor:\n:optional:",
            ["def octuple(x):\n    return ..."],
            ["def octuple(x):\n    return 8 * x"],
        ),
        make_cell("afterwards = 1"),
    ]
)
PAGE = "labs/01-doubling.html"


def write_sample_course(directory, solutions, lab=LAB):
    write_course(directory, {"labs/01-doubling": lab}, forestlab_solutions=solutions)
    checks = directory / "labs/checks"
    (checks / "private").mkdir(parents=True, exist_ok=True)
    (checks / "01-doubling.py").write_text(CHECKS, encoding="utf-8")
    for name in ("private/01-doubling.py", "02-unlisted.py"):
        (checks / name).write_text(f"ANSWER = {SECRET}", encoding="utf-8")
    return directory
