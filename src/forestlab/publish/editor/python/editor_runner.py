"""Runs a student's exercise, the code that it needs, and its check, in the browser."""

import inspect
import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from editor_execution import (
    OutputStream,
    create_namespace,
    execute_code,
    find_error_line,
    format_traceback,
    truncate_text,
)
from editor_names import Names, analyze_names

from forestlab.checks.discovery import Checker, load_checker
from forestlab.checks.runner import run_checker

type Reporter = Callable[[str, str], object]

_USE_NOTEBOOK = "To use it, work in this lab's notebook."
_DEFAULT_REASONS = {
    name: f"needs {library}, and this editor has only numpy"
    for name, library in {"pd": "pandas", "plt": "matplotlib", "p9": "plotnine"}.items()
}


@dataclass(eq=False)
class Unit:
    """The code of an exercise, or the page's definition of one name."""

    filename: str  # which tracebacks show: "Exercise 2.1"
    code: str
    label: str = ""  # of the exercise
    is_solution: bool = False
    defined_name: str = ""  # of the page's definition
    # Set by execution.
    error: BaseException | None = None
    namespace: dict[str, object] | None = None

    @property
    def defined_names(self) -> frozenset[str]:
        return self.names.defined if self.label else frozenset([self.defined_name])

    @property
    def names(self) -> Names:
        return analyze_names(self.code)


class Runner:
    """Runs the jobs of one lab. types.d.ts describes the JSON that it uses."""

    def __init__(self, lab_json: str, check_file: str, report: Reporter) -> None:
        lab = json.loads(lab_json)
        self.exercises = {exercise["label"]: exercise for exercise in lab["exercises"]}
        self.later_names = lab["laterNames"]
        self.check_file = Path(check_file)
        self.report = report
        self._load_checker(next(iter(self.exercises)))  # before the first job waits

    def run_job(self, job_json: str) -> str:
        """Return the Outcome of a Job. Every job starts with fresh variables."""
        job = json.loads(job_json)
        *earlier, own = self._list_units(job)
        required = set(own.names.required)
        if job["check"]:
            required |= self._list_parameters(own.label) - own.defined_names
        dependencies = _select_dependencies(earlier, required)
        exercises = [unit for unit in dependencies if unit.label]
        namespace = create_namespace()
        sys.stdin = io.StringIO()
        for unit in dependencies:
            self._run_dependency(unit, namespace)
        filenames = {unit.filename for unit in [*dependencies, own]}
        status, message = self._run_exercise(own, namespace, job["check"], filenames)
        is_own_fault = isinstance(own.error, SyntaxError) or (
            status == "not attempted" and own.names.has_blank
        )
        blockers = []
        if status not in ("right", "ran") and not is_own_fault:
            blockers = self._find_blockers(exercises)
        message, explanation = self._explain_error(message, own.label)
        return json.dumps(
            {
                "status": status,
                "message": truncate_text(message),
                "line": own.error and find_error_line(own.error, own.filename),
                "explanation": explanation,
                "blockers": blockers,
                "dependencyLabels": [unit.label for unit in exercises],
            }
        )

    def _list_units(self, job: dict[str, list[dict[str, str]]]) -> Iterator[Unit]:
        page_names = set()
        for source in job["sources"]:
            exercise = self.exercises[source["label"]]
            for definition in exercise["definitions"]:
                name, code = definition["name"], definition["code"]
                if code or name in page_names:
                    page_names.add(name)
                    # An unavailable value must not leave the previous one in use.
                    code = code or f"del {name}"
                    yield Unit(f"The page's {name}", code, defined_name=name)
            if source["useSolution"] and exercise["solution"]:
                filename = f"Solution to {exercise['name']}"
                yield Unit(filename, exercise["solution"], source["label"], True)
            else:
                yield Unit(exercise["name"], source["code"], source["label"])

    def _run_dependency(self, unit: Unit, namespace: dict[str, object]) -> None:
        if unit.label:
            self.report("running", unit.label)
        try:
            with _capture_output(lambda text: None):
                execute_code(unit.code, unit.filename, namespace)
        except BaseException as error:
            unit.error = error
        unit.namespace = dict(namespace)

    def _run_exercise(
        self, unit: Unit, namespace: dict[str, object], check: bool, filenames: set[str]
    ) -> tuple[str, str]:
        self.report("running", unit.label)
        try:
            with _capture_output(lambda text: self.report("output", text)):
                value = execute_code(unit.code, unit.filename, namespace)
                if value is not None and value is not ...:
                    print(repr(value))
                if not check:
                    return "ran", ""
                verdict = run_checker(self._load_checker(unit.label), namespace)
        except BaseException as error:
            unit.error = error
            if check and unit.names.has_blank:
                return "not attempted", "Replace each `...` with your own code."
            return "error", format_traceback(error, filenames)
        missing = sorted(self._list_parameters(unit.label) - namespace.keys())
        if missing:
            return verdict.status, f"Your code does not define `{missing[0]}`."
        return verdict.status, verdict.message

    def _find_blockers(self, exercises: list[Unit]) -> list[dict[str, object]]:
        """List the earlier exercises that can be the cause of a failure."""
        blockers: list[dict[str, object]] = []
        for unit in exercises:
            if unit.is_solution:
                continue
            self.report("running", unit.label)
            with _capture_output(lambda text: None):
                verdict = run_checker(
                    self._load_checker(unit.label), unit.namespace or {}
                )
            if verdict:
                continue
            if unit.names.has_blank:
                problem = "is not finished"
            elif blockers:
                continue  # it may fail only because of those
            elif unit.error:
                line = find_error_line(unit.error, unit.filename)
                problem = f"stops with {type(unit.error).__name__} at line {line}"
            else:
                problem = "does not pass its check"
            has_solution = bool(self.exercises[unit.label]["solution"])
            blockers.append(
                {"label": unit.label, "problem": problem, "hasSolution": has_solution}
            )
        return blockers

    def _explain_error(self, message: str, label: str) -> tuple[str, str]:
        """Return the message, and why the name or module in it is unavailable."""
        if "ModuleNotFoundError" in message:
            return message, (
                "This editor has only numpy and the standard library. For other "
                "libraries, work in this lab's notebook."
            )
        match = re.search(r"(NameError: name '(\w+)' is not defined).*", message)
        if not match or not (reason := self._find_reason(match[2], label)):
            return message, ""
        # Python's own suggestion would be a different name.
        return message.replace(match[0], match[1]), f"`{match[2]}` {reason}"

    def _find_reason(self, name: str, label: str) -> str:
        if name == "check":
            return "is for notebooks. Here, press the Check button."
        index = list(self.exercises).index(label)
        definitions = [
            (exercise_index, definition["reason"])
            for exercise_index, exercise in enumerate(self.exercises.values())
            for definition in exercise["definitions"]
            if definition["name"] == name
        ]
        reasons = [reason for i, reason in definitions if i <= index]
        if reason := reasons[-1] if reasons else _DEFAULT_REASONS.get(name):
            return f"{reason}. {_USE_NOTEBOOK}"
        if reasons:
            return f"needs something that this editor does not have. {_USE_NOTEBOOK}"
        if definitions or name in self.later_names:
            return "is defined further down the page, after this exercise."
        return ""

    def _load_checker(self, label: str) -> Checker:
        return load_checker(self.exercises[label]["checkLabel"], self.check_file)

    def _list_parameters(self, label: str) -> set[str]:
        return set(inspect.signature(self._load_checker(label)).parameters)


def _select_dependencies(earlier: list[Unit], required: set[str]) -> list[Unit]:
    """Select the units that define `required`. No other can slow or break the job."""
    selected: set[Unit] = set()
    # A function looks its names up when called, so it may use a later unit too.
    while found := {u for u in earlier if u.defined_names & required} - selected:
        selected |= found
        required = required.union(*(unit.names.required for unit in found))
    return [unit for unit in earlier if unit in selected]


@contextmanager
def _capture_output(send: Callable[[str], object]) -> Iterator[None]:
    stream = OutputStream(send)
    with redirect_stdout(stream), redirect_stderr(stream):
        yield
