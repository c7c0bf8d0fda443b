"""The course's labs and their solved variables, for tests and benchmarks."""

import json
import pickle
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import matplotlib

from forestlab.publish.execute.executor import run_jobs
from forestlab.publish.execute.job import Step
from forestlab.publish.execute.pages import get_cache_directory
from forestlab.publish.execute.plan import DISABLE_DISPLAY, plan_job
from forestlab.publish.source.course import load_course

ROOT = Path(__file__).parents[2]
R = json.loads((ROOT / "tests/r_results.json").read_text(encoding="utf-8"))
_LISTED = (ROOT / "_toc.yml").read_text(encoding="utf-8-sig")
# Page names by the number in their file name, which does not change with the contents.
LABS = {
    int(re.match(r"\d+", file.stem)[0]): f"labs/{file.stem}"
    for file in sorted(ROOT.glob("labs/[0-9]*.md"))
    if file.stem in _LISTED or "glob:" in _LISTED
}

_HOOK_FILE = str(ROOT / "tests/strict_deprecations.py")
_FAIL_ON_OWN_DEPRECATIONS = Step(
    f"_hook = {{}}; exec(open({_HOOK_FILE!r}).read(), _hook); _hook['install_hook']()"
)
_SAVE_VARIABLES = """
def _save_variables(path):
    import cloudpickle

    variables = {}
    for name, value in globals().items():
        if not name.startswith("_") and name not in get_ipython().user_ns_hidden:
            try:
                cloudpickle.dumps(value)
            except Exception:
                continue
            variables[name] = value
    with open(path, "wb") as file:
        cloudpickle.dump(variables, file)
"""


@cache
def get_course():
    return load_course(ROOT)


def get_page(number):
    return get_course().pages[LABS[number]]


def run_steps(page, variant, steps, **job_options):
    """Run `steps` as `page` would be run, on the build's executor and cache."""
    course = get_course()
    name = f"{page.name} ({variant})"
    job = replace(plan_job(course, page), name=name, steps=steps, **job_options)
    return run_jobs([job], ROOT, get_cache_directory(course))[name].steps


def list_code_steps(page):
    """The visible cells, without claims or checks."""
    steps = plan_job(get_course(), page).steps
    return [
        step for step in steps if step.description == "the cell" and step.cell_index
    ]


@cache
def solved(number):
    """Every variable of a solved lab that can be pickled."""
    page = get_page(number)
    file = get_cache_directory(get_course()) / f"{page.stem}.pickle"
    file.parent.mkdir(parents=True, exist_ok=True)
    save = Step(f"{_SAVE_VARIABLES}_save_variables({str(file)!r})")
    steps = [DISABLE_DISPLAY, _FAIL_ON_OWN_DEPRECATIONS, *list_code_steps(page), save]
    run_steps(page, "variables", steps, use_cache=file.exists())
    matplotlib.use("agg")
    return SimpleNamespace(**pickle.loads(file.read_bytes()))


@dataclass
class Answer:
    status: str
    says: str
    variables: dict


def right(**variables):
    return Answer("right", "", variables)


def wrong(says, /, **variables):
    return Answer("wrong", says, variables)
