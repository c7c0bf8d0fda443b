"""Executes a course's pages, for the site, the notebooks and the tests alike."""

import os
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode

from forestlab.publish.errors import CourseError
from forestlab.publish.execute.executor import Reporter, run_jobs
from forestlab.publish.execute.job import Job, JobResult
from forestlab.publish.execute.plan import plan_job
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page, copy_cell, get_info


def execute_pages(
    course: Course,
    pages: list[Page],
    *,
    preview: bool = False,
    report: Reporter = print,
) -> dict[str, Page]:
    """Return `pages` with their outputs, by name. Withheld solutions are run too.

    With `preview`, the pages that load the bushfires get simulated ones.
    """
    jobs = {
        page.name: job
        for page in pages
        if (job := plan_job(course, page, simulated=preview and page.uses_bushfires))
    }
    # Labs take longest, later ones most of all. Short pages then even out the end.
    order = sorted(pages, key=lambda page: page.lab_number or 0, reverse=True)
    ordered_jobs = [jobs[page.name] for page in order if page.name in jobs]
    results = run_jobs(ordered_jobs, course.root, get_cache_directory(course), report)
    return {
        page.name: _attach_result(
            course.root, page, jobs[page.name], results[page.name]
        )
        if page.name in jobs
        else replace(page, working_directory=Path(page.path).parent.as_posix())
        for page in pages
    }


def get_cache_directory(course: Course) -> Path:
    configured = course.settings.notebook.execution_cache_path
    return course.root / (configured or "_build/.jupyter_cache") / "forestlab"


def needs_preview(pages: list[Page], report: Reporter = print) -> bool:
    """Fetch the bushfire file if `pages` use it, and tell whether that failed."""
    if not any(page.uses_bushfires for page in pages):
        return False
    from forestlab.datasets.bushfires import DataUnavailableError, fetch_bushfires

    try:
        fetch_bushfires()
    except DataUnavailableError as error:
        if os.environ.get("CI"):
            raise CourseError(f"CI is set, so no preview is made. {error}") from None
        report(str(error))
        return True
    return False


def _attach_result(root: Path, page: Page, job: Job, result: JobResult) -> Page:
    cells = page.cells
    for step, step_result in zip(job.steps, result.steps, strict=True):
        if step.cell_index is not None:
            paths = (Path(file) for file in step_result.files)
            files = [
                p.relative_to(root).as_posix() for p in paths if p.is_relative_to(root)
            ]
            cell = cells[step.cell_index]
            info = replace(get_info(cell), files=tuple(files))
            cells[step.cell_index] = copy_cell(cell, info, outputs=step_result.outputs)
    metadata = NotebookNode(page.notebook.metadata, **result.metadata)
    directory = Path(result.working_directory)
    return replace(
        page,
        notebook=NotebookNode(page.notebook, cells=cells, metadata=metadata),
        working_directory=(
            directory.relative_to(root) if directory.is_relative_to(root) else Path()
        ).as_posix(),
    )
