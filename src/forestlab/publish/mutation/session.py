"""Runs inside a lab's kernel: records how each solution is used, and tries mutants."""

import ast
import copy
import inspect
import io
import json
import os
import random
import resource
import signal
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from forestlab.checks.discovery import Checker, load_checker
from forestlab.checks.runner import run_checker
from forestlab.publish.mutation.behavior import (
    Arguments,
    call_function,
    summaries_equal,
    summarize_value,
    vary_arguments,
)
from forestlab.publish.mutation.mutants import generate_mutants, select_statements

_MAX_RECORDED_CALLS = 40
_MAX_VARIED_CALLS = 12
_ROUNDS = 4
_MAX_INPUT_SECONDS = 1
_MAX_MEMORY_BYTES = 8 * 2**30
_MONITOR_ID = 4


@dataclass
class _Subject:
    """One exercise, with the variables as they were just before its solution."""

    checker: Checker
    variables: dict[str, Any]
    solution: str
    starter: str
    calls: dict[str, list[Arguments]] = field(default_factory=dict)

    @property
    def checked_names(self) -> list[str]:
        return list(inspect.signature(self.checker).parameters)


class Session:
    def __init__(self, namespace: dict[str, Any], check_file: str) -> None:
        self.namespace, self.check_file = namespace, Path(check_file)
        self.subjects: dict[str, _Subject] = {}
        self.calls_by_code: dict[CodeType, list[Arguments]] = {}
        sys.monitoring.use_tool_id(_MONITOR_ID, "forestlab")
        event = sys.monitoring.events.PY_START
        sys.monitoring.register_callback(_MONITOR_ID, event, self._record_call)

    def start_solution(self, label: str, solution: str, starter: str) -> None:
        checker = load_checker(label, self.check_file)
        self.subjects[label] = _Subject(
            checker, dict(self.namespace), solution, starter
        )

    def watch_functions(self, label: str) -> None:
        """Record the arguments that the lab and the check give to checked functions."""
        subject = self.subjects[label]
        for name in subject.checked_names:
            if inspect.isfunction(function := self.namespace.get(name)):
                code = function.__code__
                subject.calls[name] = self.calls_by_code.setdefault(code, [])
                event = sys.monitoring.events.PY_START
                sys.monitoring.set_local_events(_MONITOR_ID, code, event)

    def run_check(self, label: str) -> None:
        run_checker(self.subjects[label].checker, self.namespace)

    def _record_call(self, code: CodeType, _: int) -> None:
        frame, calls = sys._getframe(1), self.calls_by_code[code]
        is_recursive = frame.f_back and frame.f_back.f_code is code
        if len(calls) < _MAX_RECORDED_CALLS and not is_recursive:
            names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
            with suppress(Exception):
                calls.append(
                    copy.deepcopy({name: frame.f_locals[name] for name in names})
                )

    def report_mutants(self, label: str, sample_size: int | None) -> None:
        """Print the outcome of each mutant, as JSON."""
        print(json.dumps(_run_isolated(partial(self._try_mutants, label, sample_size))))

    def _try_mutants(self, label: str, sample_size: int | None) -> list[list[str]]:
        subject = self.subjects[label]
        self.namespace.clear()
        self.namespace.update(subject.variables)
        solution = select_statements(subject.solution, set(subject.checked_names))
        mutants = generate_mutants(solution, subject.starter, subject.variables)
        if sample_size and len(mutants) > sample_size:
            mutants = random.Random(0).sample(mutants, sample_size)

        start = time.process_time()
        exec(solution, self.namespace)
        if not (verdict := run_checker(subject.checker, self.namespace)):
            return [["error", f"the check rejects the solution: {verdict}"]]
        inputs = self._select_inputs(subject)
        expected = self._observe(subject, solution, inputs)
        timeout = 2 + 4 * (time.process_time() - start)
        self.namespace.clear()
        self.namespace.update(subject.variables)

        def judge(code: str) -> str:
            try:
                exec(code, self.namespace)
                for name, arguments in inputs[:1]:
                    call_function(self.namespace[name], arguments)
            except Exception:
                return "broken"  # the student would see the exception without a check
            if not run_checker(subject.checker, self.namespace):
                return "rejected"
            observed = self._observe(subject, solution, inputs)
            return "equivalent" if summaries_equal(observed, expected) else "survived"

        return [
            [_run_isolated(partial(judge, m.code), timeout) or "broken", m.description]
            for m in mutants
        ]

    def _select_inputs(self, subject: _Subject) -> list[tuple[str, Arguments]]:
        """Keep the recorded and varied calls on which the solution works."""
        inputs, rng = [], np.random.default_rng(0)
        for name, calls in subject.calls.items():
            recorded = calls[:: max(1, len(calls) // _MAX_VARIED_CALLS)]
            deadline = time.process_time() + _MAX_INPUT_SECONDS
            varied = (
                v for call in recorded * _ROUNDS for v in vary_arguments(call, rng)
            )
            for arguments in chain(recorded, varied):
                if time.process_time() > deadline:
                    break
                with suppress(Exception):
                    call_function(self.namespace[name], arguments)
                    inputs.append((name, arguments))
        return inputs

    def _observe(
        self, subject: _Subject, solution: str, inputs: list[tuple[str, Arguments]]
    ) -> object:
        values = [self.namespace[name] for name in subject.checked_names]
        try:
            values += [call_function(self.namespace[name], a) for name, a in inputs]
            if any(map(inspect.isclass, values)):
                values.append(self._run_demonstration(subject, solution))
        except Exception as error:
            return type(error).__name__
        return summarize_value(values, subject.variables)

    def _run_demonstration(self, subject: _Subject, solution: str) -> dict[str, object]:
        """A class is observed through what the rest of the solution does with it."""
        for statement in map(ast.unparse, ast.parse(subject.solution).body):
            if statement not in solution:
                exec(statement, self.namespace)
        names = self.namespace.keys() - subject.variables.keys()
        return {name: self.namespace[name] for name in names}


def _run_isolated(function: Callable[[], object], timeout: float = 0) -> Any:
    """Call `function` in a forked process. A crash or `timeout` gives None."""
    reader, writer = os.pipe()
    with warnings.catch_warnings(action="ignore"):
        if (process_id := os.fork()) == 0:
            try:
                resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES,) * 2)
                # CPU time, so that a busy machine gives the same outcomes.
                signal.setitimer(signal.ITIMER_PROF, timeout)
                with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                    result = function()
                with open(writer, "w", encoding="utf-8") as stream:  # noqa: PTH123
                    json.dump(result, stream)
            finally:
                os._exit(0)
    os.close(writer)
    with open(reader, encoding="utf-8") as stream:  # noqa: PTH123
        text = stream.read()
    os.waitpid(process_id, 0)
    return json.loads(text or "null")
