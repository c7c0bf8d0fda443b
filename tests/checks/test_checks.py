from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from forestlab import check
from forestlab.checks.expect import values_equal

CHECKS = """
from forestlab.checks.expect import Case, expect, expect_cases


def check_double(double):
    cases = [Case(([2],), [4]), Case(([1, 3],), [2, 6], {"squaring.": [1, 9]})]
    expect_cases(double, cases)


def check_half(half):
    expect("half", half, 0.5, {"a percentage.": 50})
"""


@pytest.fixture(autouse=True)
def check_file(tmp_path, monkeypatch):
    file = tmp_path / "labs/checks/01-sample.py"
    file.parent.mkdir(parents=True)
    file.write_text(CHECKS, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.chdir(tmp_path / "labs")
    return file


def test_check_reads_the_callers_variables():
    def double(x):
        return np.array(x)[..., None][..., 0] * 2

    assert check("double").status == "right"


@pytest.mark.parametrize("variables", [{}, {"double": ...}, {"double": lambda x: ...}])
def test_blanks_are_not_attempts(variables):
    assert check("double", variables).status == "not attempted"


def test_first_failing_case_and_its_mistake_are_shown():
    message = check("double", {"double": np.square}).message
    assert message.split("\n") == [
        "square([1, 3])",
        "  expected: [2, 6]",
        "  got:      [1, 9]",
        "Likely mistake: squaring.",
    ]


def test_exceptions_become_feedback_and_stay_text():
    def double(x):
        raise SystemExit("<script>")

    verdict = check("double")
    assert verdict.status == "wrong"
    assert "SystemExit: &lt;script&gt;" in verdict._repr_html_()


def test_containers_do_not_matter_but_values_do():
    assert values_equal(pd.Series([1.0, np.nan], index=[5, 6]), (1, float("nan")))
    assert not values_equal([1], 1)
    assert not values_equal(None, float("nan"))
    assert not values_equal("1", 1)


@pytest.mark.parametrize("half", [Fraction(1, 2), Decimal("0.5"), np.float32(0.5)])
def test_any_number_type_is_accepted(half):
    assert check("half").status == "right"


def test_wrong_guess_does_not_reveal_the_answer():
    assert "0.5" not in check("half", {"half": 7}).message
    assert check("half", {"half": 50}).mistake == "a percentage."


def test_backticks_become_code_in_html():
    html = check("half", {})._repr_html_()
    assert "<code>half</code>" in html
    assert "`" not in html


def test_duplicate_label_is_an_error(check_file):
    check_file.with_name("02-other.py").write_text(CHECKS)
    with pytest.raises(ValueError, match=r"01-sample\.py and 02-other\.py"):
        check("half", {})


def test_updated_check_needs_no_restart(check_file):
    assert check("half", {"half": 0.5})
    check_file.write_text(CHECKS.replace("0.5", "0.25"))
    assert not check("half", {"half": 0.5})
