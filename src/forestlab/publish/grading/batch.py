"""Decides which file answers which lab, and grades those files on every core."""

import asyncio
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tqdm import tqdm

from forestlab.publish.execute.dependencies import hash_values
from forestlab.publish.grading.documents import Cell, DocumentError, read_document
from forestlab.publish.grading.output_directory import OutputDirectory
from forestlab.publish.grading.results import StudentResult
from forestlab.publish.grading.rubric import Rubric
from forestlab.publish.grading.runner import Runner
from forestlab.publish.grading.schedule import find_written_answers, schedule_steps
from forestlab.publish.grading.submissions import Submission, SubmittedFile


@dataclass(frozen=True)
class Task:
    """One lab of one student. The file is read again, so that memory stays flat."""

    result: StudentResult
    stem: str
    file: SubmittedFile
    all_rubrics: Mapping[str, Rubric]

    def read_cells(self) -> list[Cell]:
        return read_document(self.file, self.all_rubrics)[self.stem]


def plan_tasks(
    submissions: list[Submission], rubrics: Mapping[str, Rubric], stems: set[str]
) -> tuple[list[StudentResult], list[Task], set[str]]:
    """Return a result to fill for each student, the tasks, and the labs to report.

    With no `stems`, those are all the labs that anybody submitted.
    """
    scans = [_scan_files(submission, rubrics) for submission in submissions]
    stems = stems or {stem for candidates, _ in scans for stem in candidates}
    results, tasks = [], []
    for submission, (candidates, errors) in zip(submissions, scans, strict=True):
        result = StudentResult(submission.student, submission.lms_id)
        results.append(result)
        missing = [stem for stem in rubrics if stem in stems - candidates.keys()]
        for stem in (stem for stem in rubrics if stem in stems & candidates.keys()):
            files = candidates[stem]
            if len(files) == 1:
                result.file_names[stem] = files[0].name
                tasks.append(Task(result, stem, files[0], rubrics))
            else:
                names = ", ".join(file.name for file in files)
                result.problems.append(
                    f"{stem}: not graded, {len(files)} candidates ({names})"
                )
                result.is_pending = True
        is_incomplete = bool(missing) or not stems
        if is_incomplete:
            others = " and ".join(sorted(candidates.keys() - stems))
            result.problems.append(
                f"missing: no notebook for {', '.join(missing) or 'any lab'}"
                + (f" (found {others})" if others else "")
            )
        # A stray file matters only if it may be the missing notebook.
        result.problems += [
            f"{name} {error}"
            for name, error in errors.items()
            if is_incomplete or name.lower().endswith(".ipynb")
        ][:10]
    return results, tasks, stems


def run_tasks(
    tasks: list[Task],
    rubrics: Mapping[str, Rubric],
    runner: Runner,
    output: OutputDirectory,
) -> None:
    """Fill in each task's result, from `output`'s cache or else by running it."""
    pending = []
    for task in tasks:
        cells, rubric = task.read_cells(), rubrics[task.stem]
        task.result.written_answers |= find_written_answers(cells, rubric)
        settings = [rubric.fingerprint, runner.limits, runner.is_sandboxed]
        steps = schedule_steps(cells, rubric)
        key = hash_values([task.result.student, task.stem, steps, settings])
        if stored := output.load_result(key):
            task.result.labs[task.stem] = stored
        else:
            pending.append((task, key))
    print(f"Notebooks: {len(pending)} to run, {len(tasks) - len(pending)} unchanged.")
    if not pending:
        return

    async def run_worker(queue: Iterator[tuple[Task, str]]) -> None:
        for task, key in queue:
            rubric = rubrics[task.stem]
            try:
                steps = schedule_steps(task.read_cells(), rubric)
                lab_result = await runner.grade_steps(steps, rubric)
            except Exception as error:  # one submission never stops the batch
                reason = f"{type(error).__name__}: {error}"
                task.result.problems.append(
                    f"{task.stem}: not graded, the grader failed ({reason})"
                )
                task.result.is_pending = True
            else:
                task.result.labs[task.stem] = lab_result
                output.store_result(key, lab_result)
            progress.update()

    async def run_workers() -> None:
        queue = iter(pending)
        async with asyncio.TaskGroup() as group:
            for _ in range(os.process_cpu_count() or 1):
                group.create_task(run_worker(queue))

    with runner.launcher, tqdm(total=len(pending), unit="notebook") as progress:
        try:
            asyncio.run(run_workers())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None


def _scan_files(
    submission: Submission, rubrics: Mapping[str, Rubric]
) -> tuple[dict[str, list[SubmittedFile]], dict[str, str]]:
    """Return the files for each lab, and why each other file cannot be graded."""
    candidates: dict[str, dict[str, SubmittedFile]] = {}
    errors = {}
    for file in submission.files:
        try:
            for stem, cells in read_document(file, rubrics).items():
                # Copies with the same cells are one candidate.
                digest = hash_values([cell.source for cell in cells])
                candidates.setdefault(stem, {}).setdefault(digest, file)
        except DocumentError as error:
            errors[file.name] = str(error)
    return {stem: list(files.values()) for stem, files in candidates.items()}, errors
