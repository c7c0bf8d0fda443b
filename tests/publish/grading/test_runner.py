import asyncio

import pytest

from forestlab.publish.grading import runner
from forestlab.publish.grading.rubric import create_rubric
from forestlab.publish.grading.sandbox import create_launcher
from forestlab.publish.grading.schedule import CellStep, CheckStep
from forestlab.publish.source.course import load_course


@pytest.mark.slow
def test_notebook_timeout_keeps_the_earlier_marks(
    course, tmp_path_factory, monkeypatch
):
    monkeypatch.setattr(runner, "NOTEBOOK_TIMEOUT_FACTOR", 1)
    loaded = load_course(course)
    rubric = create_rubric(loaded, loaded.labs[0])
    steps = [
        CellStep("value, largest = 20.5, 31", 1, ""),
        *[CheckStep("mean_value"), CellStep("import time; time.sleep(99)", 2, "")],
        *[CheckStep("largest"), CheckStep("quadruple")],
    ]
    directory = tmp_path_factory.mktemp("r")
    with create_launcher([rubric], directory, None) as launcher:
        grader = runner.Runner(launcher, directory, runner.Limits(4, 500), False)
        result = asyncio.run(grader.grade_steps(steps, rubric))
    assert result.verdicts["mean_value"]
    assert "limit of 4 s" in result.verdicts["largest"].message
    assert result.notes[-1] == "the notebook timed out after 4 s"
