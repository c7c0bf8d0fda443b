"""Runs one notebook's steps in a kernel, and recovers from a cell that ends it."""

import re
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty
from tempfile import TemporaryDirectory
from typing import Any, get_args

import psutil
from nbclient import NotebookClient
from nbformat import v4

from forestlab.checks import Verdict
from forestlab.checks.verdict import Status
from forestlab.publish.execute.kernels import PYTHON_KERNEL, KernelLauncher
from forestlab.publish.grading.results import CellFailure, LabResult
from forestlab.publish.grading.rubric import Rubric
from forestlab.publish.grading.schedule import CellStep, CheckStep, Step

NOTEBOOK_TIMEOUT_FACTOR = 20
_HOOKS = "__import__('sys').modules['forestlab.publish.grading.kernel_hooks']"
_IMPORT_HOOKS = "__import__('forestlab.publish.grading.kernel_hooks')"
_TEMPORARY_FILE = re.compile(r"\d+\.py, (?=line)")  # a cell's, in a SyntaxError
_POLL_SECONDS = 0.5
_INTERRUPT_SECONDS = 3
_STARTUP_SECONDS = 120
_MAX_TEXT_LENGTH = 2000


@dataclass(frozen=True)
class Limits:
    timeout: float  # seconds for each cell and each check
    memory_megabytes: int

    @property
    def notebook_timeout(self) -> float:
        return NOTEBOOK_TIMEOUT_FACTOR * self.timeout


@dataclass(frozen=True)
class _Reply:
    reason: str = ""  # why the code failed: the rest of a sentence about it
    is_limit: bool = False
    needs_restart: bool = False
    verdict: Verdict | None = None


@dataclass
class Runner:
    launcher: KernelLauncher
    run_directory: Path
    limits: Limits
    is_sandboxed: bool

    async def grade_steps(self, steps: list[Step], rubric: Rubric) -> LabResult:
        """Run the lab's checks, then the private checks of the exercises that pass."""
        public = _Run(self, rubric, rubric.check_source)
        await public.run_steps(steps)
        result = public.result
        # A second run, so that no private case can reach a message on a feedback page.
        if labels := [name for name in rubric.private_labels if result.verdicts[name]]:
            private = _Run(self, rubric, rubric.private_source, public.fatal_steps)
            await private.run_steps(
                [s for s in steps if isinstance(s, CellStep) or s.label in labels]
            )
            result.private_verdicts = private.result.verdicts
            notes = (n for n in private.result.notes if n not in result.notes)
            result.notes += [f"with private checks, {note}" for note in notes]
        return result

    @asynccontextmanager
    async def start_kernel(self, rubric: Rubric) -> AsyncIterator[NotebookClient]:
        with TemporaryDirectory(
            dir=self.run_directory, ignore_cleanup_errors=True
        ) as name:
            directory = Path(name)
            (directory / rubric.working_directory).mkdir(parents=True, exist_ok=True)
            for path, file in rubric.files.items():
                (directory / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, directory / path)
            kernel = self.launcher.start_kernel(
                v4.new_notebook(), directory, PYTHON_KERNEL
            )
            async with kernel as client:
                assert client.kc and client.km
                arguments = rubric.working_directory, self.limits.memory_megabytes << 20
                code = f"{_IMPORT_HOOKS}; {_HOOKS}.prepare_kernel{arguments!r}"
                reply = await self.execute_code(client, code, _STARTUP_SECONDS)
                if reply.reason:
                    raise RuntimeError(f"The kernel's preparation {reply.reason}")
                # No output is read, so none may queue up.
                client.kc.iopub_channel.stop()
                if self.is_sandboxed:
                    # The connections outlive the only host directory it could write to.
                    shutil.rmtree(Path(client.km.connection_file).parent)
                yield client

    async def execute_code(
        self, client: NotebookClient, code: str, timeout: float
    ) -> _Reply:
        """Interrupt `code` after `timeout`. If it continues, ask for a restart."""
        assert client.kc and client.km
        client.kc.execute(code, allow_stdin=False, stop_on_error=False)
        deadline, timeout_reason = time.monotonic() + timeout, ""
        while True:
            try:
                message = await client.kc.shell_channel.get_msg(timeout=_POLL_SECONDS)
                if message["msg_type"] == "execute_reply":
                    if timeout_reason:
                        return _Reply(timeout_reason, is_limit=True)
                    return self._parse_reply(message["content"])
            except Empty:
                pass
            except AttributeError, KeyError, TypeError, ValueError:
                return _Reply("corrupted the kernel's reply", True, True)
            if not await client.km.is_alive():  # type: ignore[misc]
                return _Reply(timeout_reason or "crashed or exited Python", True, True)
            if _measure_child_memory(client) > self.limits.memory_megabytes << 20:
                return _Reply(self._describe_memory_limit(), True, True)
            if time.monotonic() > deadline:
                if timeout_reason:
                    return _Reply(timeout_reason, True, True)
                timeout_reason = f"timed out after {timeout:g} s"
                deadline = time.monotonic() + _INTERRUPT_SECONDS
                await client.km.interrupt_kernel()  # type: ignore[misc]

    def _parse_reply(self, content: dict[str, Any]) -> _Reply:
        """The student's code shares the kernel, so `content` may hold anything."""
        if content["status"] != "ok":
            name = _clean_text(content.get("ename"))
            if name == "MemoryError":
                return _Reply(self._describe_memory_limit(), is_limit=True)
            if name == "StdinNotImplementedError":
                return _Reply("called input(), and nobody can type during grading")
            text = _TEMPORARY_FILE.sub("", _clean_text(content.get("evalue")))
            return _Reply(f"raised {name}: {text}")
        for payload in content["payload"]:
            if payload["source"] == "ask_exit":
                return _Reply("crashed or exited Python", True, True)
            if payload["source"] == "forestlab":
                if payload["status"] not in get_args(Status.__value__):
                    raise ValueError(payload["status"])
                texts = map(_clean_text, [payload["message"], payload["mistake"]])
                return _Reply(verdict=Verdict(payload["status"], *texts))
        return _Reply()

    def _describe_memory_limit(self) -> str:
        return f"ran out of memory (the limit is {self.limits.memory_megabytes} MB)"


@dataclass
class _Run:
    runner: Runner
    rubric: Rubric
    check_source: str
    fatal_steps: set[Step] = field(default_factory=set)  # skipped from then on
    result: LabResult = field(default_factory=LabResult)
    # The exercises with a cell that has no blank left, and failed.
    failed_labels: set[str] = field(default_factory=set)
    next_index: int = 0
    elapsed_seconds: float = 0

    async def run_steps(self, steps: list[Step]) -> None:
        limit = self.runner.limits.notebook_timeout
        while steps and isinstance(steps[-1], CellStep):
            steps = steps[:-1]
        while self.next_index < len(steps) and self.elapsed_seconds < limit:
            async with self.runner.start_kernel(self.rubric) as client:
                await self._run_until_restart(client, steps)
        if self.next_index < len(steps):
            self.result.notes.append(f"the notebook timed out after {limit:g} s")
            message = f"The notebook reached its limit of {limit:g} s before this."
            for step in steps[self.next_index :]:
                if isinstance(step, CheckStep):
                    self.result.verdicts.setdefault(
                        step.label, Verdict("wrong", message)
                    )

    async def _run_until_restart(
        self, client: NotebookClient, steps: list[Step]
    ) -> None:
        """Cells before `next_index` run again, to restore the variables."""
        limits = self.runner.limits
        for index, step in enumerate(steps):
            if self.elapsed_seconds >= limits.notebook_timeout:
                return
            is_new = index >= self.next_index
            self.next_index = max(self.next_index, index + 1)
            if step in self.fatal_steps:
                continue
            if isinstance(step, CellStep):
                code = step.code
            elif is_new and not self.result.verdicts.get(step.label):
                label = self.rubric.page.exercises[step.label].check_label
                code = f"{_HOOKS}.report_verdict{(label, self.check_source)!r}"
            else:
                continue
            start = time.monotonic()
            reply = await self.runner.execute_code(client, code, limits.timeout)
            self.elapsed_seconds += time.monotonic() - start
            if isinstance(step, CheckStep):
                self._record_verdict(step, reply)
            elif reply.reason and (is_new or reply.needs_restart):
                self._record_failure(step, reply)
            if reply.needs_restart:
                self.fatal_steps.add(step)
                return

    def _record_verdict(self, step: CheckStep, reply: _Reply) -> None:
        verdict = reply.verdict
        if verdict is None:
            reason = reply.reason or "gave no result"
            verdict = Verdict("wrong", f"Run by the check, your code {reason}.")
            note = f"the check of {step.label} {reason.partition(':')[0]}"
            if note not in self.result.notes:
                self.result.notes.append(note)
        elif verdict.status == "not attempted" and step.label in self.failed_labels:
            verdict = Verdict("wrong", "Your code stopped before it gave an answer.")
        # A later attempt may see a reused variable, so only its success counts.
        if verdict or step.label not in self.result.verdicts:
            self.result.verdicts[step.label] = verdict

    def _record_failure(self, step: CellStep, reply: _Reply) -> None:
        first_line = step.code.strip().partition("\n")[0][:120]
        reason = reply.reason[:300]
        self.result.failures.append(
            CellFailure(step.number, step.label, first_line, reason, reply.is_limit)
        )
        if "..." not in step.code:
            self.failed_labels.add(step.label)
        if reply.is_limit:
            self.result.notes.append(f"cell {step.number} {reason}")


def _clean_text(value: object) -> str:
    return str(value)[:_MAX_TEXT_LENGTH].encode(errors="replace").decode()


def _measure_child_memory(client: NotebookClient) -> int:
    """Sum the unshared memory of a kernel's processes. RLIMIT_AS limits only each."""
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(client.km.provisioner.process.pid)  # type: ignore[union-attr]
        for process in root.children(recursive=True):
            with suppress(psutil.Error):
                total += process.memory_full_info().uss
    return total
