"""Runs jobs, one for each core, unless their results are cached."""

import asyncio
import json
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_client.kernelspec import NoSuchKernel
from jupyter_core.utils import run_sync
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4

from forestlab.paths import PACKAGE
from forestlab.publish.errors import CourseError
from forestlab.publish.execute.cache import ResultCache
from forestlab.publish.execute.dependencies import (
    find_named_files,
    hash_path,
    select_project_files,
)
from forestlab.publish.execute.job import Job, JobResult, Step, StepResult
from forestlab.publish.execute.kernels import PYTHON_KERNEL, KernelLauncher
from forestlab.publish.source.code import find_imports
from forestlab.publish.source.page import format_location

type Reporter = Callable[[str], object]

HOOKS = (
    "__import__('importlib').import_module('forestlab.publish.execute.kernel_hooks')"
)
PROGRESS_INTERVAL_SECONDS = 5
_ANSI_ESCAPE = re.compile(r"\x1b\[[\d;]*m")
_MISSING_PATH_ERRORS = ("FileNotFoundError", "ModuleNotFoundError")


class StepError(CourseError):
    """A step raised an exception, timed out or crashed its kernel."""

    def __init__(self, message: str, line: int, exception_name: str = "") -> None:
        super().__init__(message)
        self.line = line
        self.exception_name = exception_name


def run_jobs(
    jobs: list[Job], root: Path, cache_directory: Path, report: Reporter = print
) -> dict[str, JobResult]:
    """Return each job's result by name. The first failure stops the other jobs.

    Parameters
    ----------
    jobs : list of Job
        They start in this order, so list the slowest first.
    root : Path
        The course's directory. A job depends on the files under it that it uses.
    cache_directory : Path
        Where results are stored.
    report : callable
        Receives each line of progress.
    """
    cache = ResultCache(cache_directory)
    results = {job.name: r for job in jobs if job.use_cache and (r := cache.load(job))}
    if pending := [job for job in jobs if job.name not in results]:
        modules = {m for j in pending for s in j.steps for m in find_imports(s.code)}
        with KernelLauncher(modules) as launcher:
            executor = _Executor(root, cache, launcher, report, len(pending))
            results |= run_sync(executor.run_all)(pending)
    return results


@dataclass
class _Executor:
    root: Path
    cache: ResultCache
    launcher: KernelLauncher
    report: Reporter
    job_count: int
    results: dict[str, JobResult] = field(default_factory=dict)
    # For each running job, the location of its current step and when that started.
    running: dict[str, tuple[str, float]] = field(default_factory=dict)

    async def run_all(self, jobs: list[Job]) -> dict[str, JobResult]:
        cores = asyncio.Semaphore(os.process_cpu_count() or 1)

        async def run_when_core_is_free(job: Job) -> None:
            async with cores:
                await self._run_job(job)

        progress = asyncio.create_task(self._report_progress())
        try:
            async with asyncio.TaskGroup() as group:
                for job in jobs:
                    group.create_task(run_when_core_is_free(job))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            progress.cancel()
        return self.results

    async def _report_progress(self) -> None:
        while True:
            await asyncio.sleep(PROGRESS_INTERVAL_SECONDS)
            now = time.monotonic()
            if steps := [f"{s} ({now - t:.0f} s)" for s, t in self.running.values()]:
                self.report(f"  running {', '.join(steps)}")

    async def _run_job(self, job: Job) -> None:
        start = time.monotonic()
        errors: list[StepError] = []
        for directory in job.working_directories:
            try:
                self.results[job.name] = await self._run_in_directory(job, directory)
                break
            except NoSuchKernel:
                message = (
                    f"{job.path}: the kernel {job.kernel_name!r} is not installed."
                )
                raise CourseError(message) from None
            except StepError as error:
                errors.append(error)
                if error.exception_name not in _MISSING_PATH_ERRORS:
                    break
        self.running.pop(job.name, None)
        if job.name not in self.results:
            raise max(errors, key=lambda error: error.line)
        progress = f"[{len(self.results)}/{self.job_count}]"
        self.report(
            f"{progress} executed {job.name} in {time.monotonic() - start:.1f} s"
        )

    async def _run_in_directory(self, job: Job, directory: Path | None) -> JobResult:
        cells = [v4.new_code_cell(step.code) for step in job.steps]
        notebook = v4.new_notebook()
        notebook.cells = [*cells, v4.new_code_cell()]
        file_hashes: dict[str, str] = {}
        step_files = []
        with TemporaryDirectory() as scratch, TemporaryDirectory() as empty_directory:
            directory = directory or Path(empty_directory)
            log_file = Path(scratch, "files.log")
            log_file.touch()
            kernel = self.launcher.start_kernel(notebook, directory, job.kernel_name)
            async with kernel as client:
                client.timeout = job.timeout
                if job.kernel_name == PYTHON_KERNEL:
                    arguments = (str(log_file), [str(self.root), str(PACKAGE)])
                    notebook.cells[-1].source = f"{HOOKS}.prepare_kernel{arguments!r}"
                    await client.async_execute_cell(
                        notebook.cells[-1], len(cells), store_history=False
                    )
                with log_file.open(encoding="utf-8") as log:
                    for index, step in enumerate(job.steps):
                        await self._run_step(client, job, index)
                        paths = {Path(json.loads(line)) for line in log}
                        paths |= find_named_files(step.code, directory)
                        step_files.append(select_project_files(paths, self.root))
                        # Hashed at once, so that an edit during the run is noticed.
                        for path in {*step_files[-1]} - {*file_hashes}:
                            file_hashes[path] = hash_path(Path(path))
                client.set_widgets_metadata()
        steps = [
            StepResult(c.outputs, f) for c, f in zip(cells, step_files, strict=True)
        ]
        result = JobResult(steps, str(directory), dict(notebook.metadata))
        self.cache.store(job, result, file_hashes)
        return result

    async def _run_step(self, client: NotebookClient, job: Job, index: int) -> None:
        step, cell = job.steps[index], client.nb.cells[index]
        location = format_location(job.path, step.line)
        self.running[job.name] = location, time.monotonic()
        client.allow_errors = step.allow_errors
        try:
            await client.async_execute_cell(
                cell, index, store_history=step.cell_index is not None
            )
        except CellExecutionError as error:
            raise _describe_exception(job, step, cell, error) from None
        except CellTimeoutError:
            raise StepError(
                f"{location}: {step.description} ran for over {job.timeout} s. Make it "
                "faster, or raise execute.timeout in _config.yml.",
                step.line,
            ) from None
        except DeadKernelError:
            raise StepError(
                f"{location}: Python crashed or exited in {step.description}. It may "
                "have run out of memory.",
                step.line,
            ) from None


def _describe_exception(
    job: Job, step: Step, cell: NotebookNode, error: CellExecutionError
) -> StepError:
    summary = f"{error.ename}: {error.evalue}"
    details, line = summary, step.line
    if step.cell_index is not None:
        frames = [frame for o in cell.outputs for frame in o.get("traceback", [])]
        details = _ANSI_ESCAPE.sub("", "\n".join(frames))
        if position := re.search(r"Cell In\[\d+\], line (\d+)", details):
            line += int(position[1]) - 1
        details = f"{summary}\n{_extract_cell_frame(details)}"
    location = format_location(job.path, line)
    message = f"{location}: {step.description} failed. {details}".rstrip()
    return StepError(message, line, error.ename)


def _extract_cell_frame(traceback: str) -> str:
    """Keep the frames that are in the page's own cells, and not in a library."""
    frames = re.findall(r"Cell In\[\d+\], line .*\n(?:[ -].*\n)*", f"{traceback}\n")
    return "".join(frames)
