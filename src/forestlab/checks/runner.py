"""Runs an exercise's check on the student's variables."""

import inspect
import sys
from collections.abc import Mapping
from types import CodeType

from forestlab.checks.discovery import Checker, find_check_file, load_checker
from forestlab.checks.expect import Mistake
from forestlab.checks.values import describe_error
from forestlab.checks.verdict import Verdict


def check(label: str, variables: Mapping[str, object] | None = None) -> Verdict:
    """Judge the answer to an exercise.

    Parameters
    ----------
    label : str
        The exercise's label.
    variables : mapping, optional
        The student's variables by name. The default is the caller's.

    Returns
    -------
    Verdict
        `status` is "right", "wrong" or "not attempted", and `message` explains it.
    """
    if variables is None:
        caller = sys._getframe(1)
        variables = {**caller.f_globals, **caller.f_locals}
    return run_checker(load_checker(label, find_check_file(label)), variables)


def run_checker(checker: Checker, variables: Mapping[str, object]) -> Verdict:
    """Call `checker` with the `variables` that its parameters name."""
    answers = {}
    for name in inspect.signature(checker).parameters:
        if name not in variables:
            message = f"`{name}` is not defined yet. Run the code that defines it."
            return Verdict("not attempted", message)
        answers[name] = variables[name]
        if _is_blank(answers[name]):
            return _make_blank_verdict(name)
    try:
        return Verdict("right", checker(**answers) or "")
    except Mistake as mistake:
        message, mistake_name = str(mistake), mistake.name
    except Exception as error:
        mistake_name = ""
        message = (
            "Your answer is not in the form that the exercise asks for. "
            f"Reading it gave {describe_error(error)}"
        )
    # A right answer may hold `...` too, as in x[..., 0], so look only after a failure.
    for name, answer in answers.items():
        if _has_blank_code(answer):
            return _make_blank_verdict(name)
    if "'ellipsis'" in message:
        message += "\nSomething that it uses is still `...`. Finish that first."
    return Verdict("wrong", message, mistake_name)


def _make_blank_verdict(name: str) -> Verdict:
    return Verdict("not attempted", f"Replace each `...` in `{name}`, then run it.")


def _is_blank(answer: object) -> bool:
    if isinstance(answer, dict):
        answer = list(answer.values())
    if isinstance(answer, list | tuple):
        return any(item is ... for item in answer)
    return answer is ...


def _has_blank_code(answer: object) -> bool:
    """Whether a function, or a method of a class, still holds a `...`."""
    if inspect.isclass(answer):
        return any(map(_has_blank_code, vars(answer).values()))
    code = getattr(answer, "__code__", answer)
    return isinstance(code, CodeType) and any(
        _is_blank(constant) or _has_blank_code(constant) for constant in code.co_consts
    )
