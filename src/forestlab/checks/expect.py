"""The assertions that checks are written with."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from forestlab.checks.values import format_value, values_equal

__all__ = [
    "Case",
    "Mistake",
    "call",
    "expect",
    "expect_cases",
    "format_value",
    "require",
    "values_equal",
]

type StudentFunction = Callable[..., Any]


class Mistake(Exception):
    """The answer is wrong, and the message tells the student how.

    `name` describes the mistake without the student's values, so that equal mistakes
    can be counted. It is empty for a wrong answer that the check does not recognise.
    """

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


@dataclass(frozen=True)
class Case:
    """One call of the student's function.

    Attributes
    ----------
    args : tuple
        The positional arguments.
    expected : object
        The result, or the exception class that the call must raise.
    mistakes : mapping
        From the description of a likely mistake to what it would return or raise.
    kwargs : mapping
        The keyword arguments.
    hint : str
        Shown for any other wrong result.
    """

    args: tuple[object, ...]
    expected: object
    mistakes: Mapping[str, object] = field(default_factory=dict)
    kwargs: Mapping[str, object] = field(default_factory=dict)
    hint: str = ""


def require(condition: object, message: str) -> None:
    """Reject the answer with `message` unless `condition` is true."""
    if not condition:
        raise Mistake(message, message.partition("\n")[0])


def expect(
    what: str,
    got: object,
    expected: object,
    mistakes: Mapping[str, object] | None = None,
    *,
    hint: str = "",
    tolerance: float = 1e-6,
    reveal: bool = False,
) -> None:
    """Reject the answer unless `got` equals `expected`.

    Parameters
    ----------
    what : str
        The variable or call that gave `got`.
    got, expected : object
        The values to compare with `values_equal`.
    mistakes : mapping, optional
        From the description of a likely mistake to the value that it gives.
    hint : str, optional
        Shown for any other wrong value.
    tolerance : float, default=1e-6
        The largest absolute difference between equal numbers.
    reveal : bool, default=False
        Whether the message shows `expected`. Set it only for the result of a test
        input, never for the answer to the exercise.
    """
    if values_equal(got, expected, tolerance):
        return
    if reveal:
        lines = [what, f"  expected: {format_value(expected)}"]
        lines.append(f"  got:      {format_value(got)}")
    else:
        lines = [f"{what} is not right.", f"  got: {format_value(got)}"]
    for name, result in (mistakes or {}).items():
        if values_equal(got, result, tolerance):
            raise Mistake("\n".join([*lines, f"Likely mistake: {name}"]), name)
    if got is None:
        hint = f"Is a `return` missing? {hint}"
    raise Mistake("\n".join([*lines, hint]).strip())


def expect_cases(
    function: StudentFunction, cases: Iterable[Case], *, tolerance: float = 1e-6
) -> None:
    """Call `function` on each case in order, and report the first wrong result.

    Parameters
    ----------
    function : callable
        The student's function. It receives copies of the arguments.
    cases : iterable of Case
        List the smallest first.
    tolerance : float, default=1e-6
        The largest absolute difference between equal numbers.
    """
    for case in cases:
        expect(
            _format_call(function, case.args, case.kwargs),
            _capture_result(function, case.args, case.kwargs),
            case.expected,
            case.mistakes,
            hint=case.hint,
            tolerance=tolerance,
            reveal=True,
        )


def call(function: StudentFunction, *args: object, **kwargs: object) -> Any:
    """Call `function` on copies of the arguments. An exception becomes feedback."""
    result = _capture_result(function, args, kwargs)
    if isinstance(result, BaseException):
        text = _format_call(function, args, kwargs)
        raise Mistake(f"{text}\n  {format_value(result)}")
    return result


def _capture_result(
    function: StudentFunction, args: tuple[object, ...], kwargs: Mapping[str, object]
) -> object:
    """Return the result of the call, or its exception."""
    try:
        with np.errstate(all="ignore"):
            return function(*copy.deepcopy(args), **copy.deepcopy(kwargs))
    except (Exception, SystemExit) as error:
        return error


def _format_call(
    function: StudentFunction, args: tuple[object, ...], kwargs: Mapping[str, object]
) -> str:
    keywords = (f"{key}={format_value(value)}" for key, value in kwargs.items())
    arguments = ", ".join([*map(format_value, args), *keywords])
    return f"{getattr(function, '__name__', 'your function')}({arguments})"
