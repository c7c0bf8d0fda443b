"""`forestlab mutate` finds the weak checks, and only those."""

import sys

import numpy as np
import pytest

from forestlab.publish.cli import main
from forestlab.publish.mutation.behavior import summaries_equal, summarize_value
from forestlab.publish.mutation.benchmark import MIN_OVERALL_RATE, score_checks
from forestlab.publish.mutation.mutants import generate_mutants, select_statements
from tests import labs
from tests.support import make_cell, require_bushfires, write_course

needs_fork = pytest.mark.skipif(sys.platform == "win32", reason="forks its mutants")
LAB = """# A
{setup}
```{{exercise-start}}
:label: count_below
```
{starter}
```{{solution-start}}
```
{solution}
```{{solution-end}}
```
""".format(
    setup=make_cell("import numpy as np\nx = np.array([0.3, 1.4, 2.6, 7.2])"),
    starter=make_cell("def count_below(x, threshold):\n    return ..."),
    solution=make_cell(
        "def count_below(x, threshold):\n    return np.sum(np.asarray(x) < threshold)\n"
        "print(count_below(x, 2.0))"
    ),
)
CHECK = """from forestlab.checks.expect import Case, expect_cases
def check_count_below(count_below):
    expect_cases(count_below, [Case(([1, 2, 4], 3), 2), {}])
"""


def run_mutate(directory, cases):
    write_course(directory, {"labs/1-a": LAB})
    (directory / "labs/checks").mkdir()
    (directory / "labs/checks/1-a.py").write_text(CHECK.format(cases))
    main(["mutate", "--course", str(directory)])


@needs_fork
def test_weak_check_fails_and_its_survivors_are_listed(tmp_path, capsys):
    with pytest.raises(SystemExit, match="survivors in count_below"):
        run_mutate(tmp_path, "")
    output = capsys.readouterr().out
    assert "-> `np.asarray(x) <= threshold`" in output
    assert "-> `x = round(x)`" in output
    assert "> threshold`" not in output


@needs_fork
def test_check_with_ties_and_fractions_passes(tmp_path, capsys):
    run_mutate(tmp_path, "Case(([0.1, 0.2, 0.3], 0.3), 2)")
    assert "(100.0%)" in capsys.readouterr().out


def test_each_kind_of_mutation_is_made_and_given_code_is_kept():
    starter = "half = 1 / 2\nmodel = ..."
    solution = "half = 1 / 2\nmodel = fit(X_train, depth=3, random_state=0) + 1"
    codes = [
        m.code.split("\n") for m in generate_mutants(solution, starter, {"X_test"})
    ]
    assert {first for first, _ in codes} == {"half = 1 / 2"}
    assert {second for _, second in codes} >= {
        "model = fit(X_test, depth=3, random_state=0) + 1",
        "model = fit(X_train, random_state=0) + 1",
        "model = fit(X_train, depth=4, random_state=0) + 1",
        "model = fit(X_train, depth=3, random_state=0) - 1",
    }
    assert all("random_state=0" in second for _, second in codes)


def test_equal_numbers_are_one_answer_in_any_container():
    expected = summarize_value(np.array([15, 5]), {})
    assert summaries_equal(summarize_value([15, 5], {}), expected)
    assert summaries_equal(summarize_value((15, 5.0), {}), expected)
    assert not summaries_equal(summarize_value([15, 6], {}), expected)


def test_statements_that_only_display_are_left_out():
    solution = (
        "a = 1\nb = 2\nmodel = make(a)\nmodel.fit(X)\nmodel.score(X)\nprint(model)"
    )
    assert (
        select_statements(solution, {"model"}) == "a = 1\nmodel = make(a)\nmodel.fit(X)"
    )


@needs_fork
@pytest.mark.slow
def test_sample_of_the_courses_mutants_is_rejected():
    require_bushfires()
    course = labs.get_course()
    scores = score_checks(course, course.labs, [], sample_size=2)
    rejected = sum(score.rejected_count for score in scores)
    assert (
        rejected >= MIN_OVERALL_RATE * sum(score.mutant_count for score in scores) > 0
    )
