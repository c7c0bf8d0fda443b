"""Tests a page's claims under other seeds and column orders."""

import ast
import random
import re
from dataclasses import replace

from forestlab.publish.errors import CourseError
from forestlab.publish.execute.executor import run_jobs
from forestlab.publish.execute.job import Job, Step
from forestlab.publish.execute.pages import get_cache_directory
from forestlab.publish.execute.plan import DISABLE_DISPLAY, plan_job, plan_steps
from forestlab.publish.source.code import parse_code
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page, format_location

_SEED_NAME = re.compile(r"random_state|(\w+_)?seed", re.IGNORECASE)
_COLUMNS_NAME = re.compile(r"\w*(predictors|features|measurements)", re.IGNORECASE)
_SEED_STRIDE = 1000
_SHUFFLE_BUSHFIRE_PREDICTORS = (
    "__import__('random').Random({run})"
    ".shuffle(__import__('forestlab').BUSHFIRE_PREDICTORS)"
)
_RUN_CLAIM = """for _line, _code in {statements!r}:
    try:
        exec(_code)
    except AssertionError as _error:
        print(_line, _code.partition("\\n")[0], _error)"""


def sweep_pages(course: Course, pages: list[Page], runs: range) -> None:
    """Raise `CourseError`, listing every statement that fails in any of `runs`."""
    jobs = [
        job for page in pages for run in runs if (job := _plan_run(course, page, run))
    ]
    if not jobs:
        raise CourseError("nothing to run: no claim cell, or --start is above --runs.")
    results = run_jobs(jobs, course.root, get_cache_directory(course))
    failures = []
    for job in jobs:
        for step, result in zip(job.steps, results[job.name].steps, strict=True):
            if step.description == "the claim":
                for output in result.outputs:
                    for text in output.get("text", "").splitlines():
                        offset, _, message = text.partition(" ")
                        if offset.isdecimal():
                            location = format_location(
                                job.path, step.line + int(offset)
                            )
                            failures.append(f"{location}: in {job.name}: {message}")
    if failures:
        raise CourseError("\n".join(["these claims do not always hold:", *failures]))
    print(f"Every claim holds in {len(jobs)} runs.")


def vary_code(source: str, run: int) -> str:
    """Shift each literal seed, and shuffle each literal list of model columns."""
    if not parse_code(source).body:
        return source
    tree = ast.parse(ast.unparse(parse_code(source)))
    for node in ast.walk(tree):
        match node:
            case ast.keyword(str(name), value) | ast.Assign([ast.Name(name)], value):
                pass
            case ast.Call(
                ast.Attribute(attr="default_rng") | ast.Name("default_rng"), [value]
            ):
                name = "seed"
            case _:
                continue
        match value:
            case ast.Constant(int(seed)) if _SEED_NAME.fullmatch(name):
                value.value = seed + _SEED_STRIDE * run
            case ast.List(items) if isinstance(node, ast.Assign):
                if _COLUMNS_NAME.fullmatch(name):
                    random.Random(run).shuffle(items)
    return ast.unparse(tree)


def _plan_run(course: Course, page: Page, run: int) -> Job | None:
    job = plan_job(course, page)
    if not job or not page.select_cells("claim"):
        return None
    steps = [DISABLE_DISPLAY]
    if page.uses_bushfires:
        steps.append(Step(_SHUFFLE_BUSHFIRE_PREDICTORS.format(run=run)))
    for step in plan_steps(page, with_checks=False):
        if step.description == "the claim":
            # One statement at a time, so that a run reports all of its failures.
            statements = [
                (statement.lineno - 1, vary_code(ast.unparse(statement), run))
                for statement in parse_code(step.code).body
            ]
            steps.append(replace(step, code=_RUN_CLAIM.format(statements=statements)))
        else:
            steps.append(replace(step, code=vary_code(step.code, run)))
    return replace(job, name=f"{page.name}, run {run}", steps=steps)
