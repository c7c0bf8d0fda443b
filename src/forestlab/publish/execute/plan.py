"""Decides what code a page runs."""

import ast
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from myst_nb.core.config import NbParserConfig
from nbformat import NotebookNode

from forestlab.publish.editor.definitions import plan_export_steps
from forestlab.publish.execute.executor import HOOKS
from forestlab.publish.execute.job import Job, Step
from forestlab.publish.execute.kernels import PYTHON_KERNEL
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page, get_info, get_tags, make_source_error

_SIMULATE = "import forestlab\nforestlab.load_bushfires = forestlab.simulate_bushfires"
# A page that imports MyST-NB's own glue keeps it.
_DEFINE_CLAIM_FUNCTIONS = """from forestlab.claims import stated
if "glue" not in globals():
    from forestlab.claims import glue"""

# For a run whose figures nobody sees: drawing them can take half of its time.
DISABLE_DISPLAY = Step(f"{HOOKS}.disable_display(get_ipython())")


def plan_job(course: Course, page: Page, *, simulated: bool = False) -> Job | None:
    """Plan the execution of `page`, or return None if its settings skip it."""
    config = _merge_page_config(course.settings.notebook, page)
    if not _should_execute(course, page, config):
        return None
    kernelspec = page.notebook.metadata.get("kernelspec", {})
    is_python = kernelspec.get("language", "python").lower().startswith("python")
    # Paths are relative to the page, or else all relative to the course's root.
    directories: list[Path | None] = [(course.root / page.path).parent, course.root]
    steps = plan_steps(
        page, simulated=simulated, allow_errors=config.execution_allow_errors
    )
    return Job(
        page.name,
        page.path,
        list(steps),
        [None] if config.execution_in_temp else list(dict.fromkeys(directories)),
        timeout=config.execution_timeout,
        kernel_name=PYTHON_KERNEL if is_python else kernelspec.get("name"),
        use_cache=config.execution_mode != "force",
    )


def plan_steps(
    page: Page,
    *,
    simulated: bool = False,
    allow_errors: bool = False,
    with_checks: bool = True,
) -> Iterator[Step]:
    """Yield the page's cells, and after each solution its own check.

    Starter code is not run. Assertions and checks are about the real data, so a
    `simulated` run skips them.
    """
    if simulated:
        yield Step(_SIMULATE)
    first_claim = next(iter(page.select_cells("claim")), None)
    editor_steps = plan_export_steps(page)
    solution_line = 1
    for index, cell in enumerate(page.cells):
        info, tags = get_info(cell), get_tags(cell)
        exercise = page.exercises.get(info.label)
        if "skip-execution" in tags:
            continue
        if info.role == "code":
            may_fail = allow_errors or "raises-exception" in tags
            yield Step(cell.source, info.content_line, "the cell", may_fail, index)
        elif info.role == "claim":
            if cell is first_claim:
                yield Step(_DEFINE_CLAIM_FUNCTIONS, info.line)
            code = _remove_assertions(cell.source) if simulated else cell.source
            yield Step(code, info.content_line, "the claim", simulated, index)
        elif info.role == "solution_start":
            solution_line = info.line
        elif info.role == "solution_end" and exercise and exercise.is_checked:
            arguments = f"{exercise.check_label!r}, {str(page.check_file)!r}"
            code = f"{HOOKS}.require_right_answer({arguments}, globals())"
            if with_checks and not simulated:
                yield Step(code, solution_line, "the check of this solution")
        if index in editor_steps:
            yield editor_steps[index]


def _remove_assertions(source: str) -> str:
    class Remover(ast.NodeTransformer):
        def visit_Assert(self, node: ast.Assert) -> ast.stmt:
            return ast.Pass()

        def visit_Expr(self, node: ast.Expr) -> ast.stmt:
            return ast.Pass() if ast.unparse(node).startswith("stated(") else node

    return ast.unparse(Remover().visit(ast.parse(source)))


def _merge_page_config(config: NbParserConfig, page: Page) -> NbParserConfig:
    try:
        overrides = page.notebook.metadata.get(config.metadata_key, {})
        merged: NbParserConfig = config.copy(**overrides)
    except (TypeError, ValueError) as error:
        message = f"`{config.metadata_key}` in the page's metadata: {error.args[0]}"
        raise make_source_error(page.path, 1, message) from None
    return merged


def _should_execute(course: Course, page: Page, config: NbParserConfig) -> bool:
    cells: list[NotebookNode] = page.select_cells("code", "claim")
    file = PurePosixPath((course.root / page.path).as_posix())
    if not cells or any(map(file.match, config.execution_excludepatterns)):
        return False
    mode, line = config.execution_mode, get_info(cells[0]).line
    if mode == "inline":
        message = "the execution mode `inline` is not supported. Use `cache` and glue."
        raise make_source_error(page.path, line, message)
    page_config = page.notebook.metadata.get(config.metadata_key, {})
    stores_outputs = page.path.endswith(".ipynb")
    if mode == "off" and not stores_outputs and "execution_mode" not in page_config:
        raise make_source_error(
            page.path,
            line,
            'execute_notebooks is "off" in _config.yml, so this page would have no '
            "outputs. Set it to cache, with `timeout: 600` below it. To skip one "
            "page, list it in execute.exclude_patterns.",
        )
    # A lab is always run, so that its checks are, and its files are known.
    has_outputs = not page.is_lab and all(cell.outputs for cell in cells)
    return mode != "off" and not (mode == "auto" and has_outputs)
