"""Finds what a lab's own cells define for its editors, without any solution."""

import ast
import symtable
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from forestlab.publish.execute.job import Step
from forestlab.publish.source.code import parse_code
from forestlab.publish.source.page import Exercise, Page, get_info, get_tags

_EXPORT = (
    "__import__('importlib').import_module('forestlab.publish.editor.kernel_export')"
)
_MUTATING_METHODS = {
    *("add", "append", "clear", "extend", "fill", "fit", "insert"),
    *("pop", "remove", "reverse", "setdefault", "sort", "update"),
}


@dataclass(frozen=True)
class Definition:
    """One name. With neither `code` nor `reason`, the kernel records its value."""

    name: str
    code: str = ""
    reason: str = ""  # why it is unavailable: the rest of a sentence about `name`


def list_editor_exercises(page: Page) -> list[Exercise]:
    return [e for e in page.exercises.values() if e.editor_variables is not None]


def find_last_editor_index(page: Page) -> int:
    """Find the `exercise_end` cell of the last editor, or return -1."""
    labels = {exercise.label for exercise in list_editor_exercises(page)}
    indices = (
        index
        for index, info in enumerate(map(get_info, page.cells))
        if info.role == "exercise_end" and info.label in labels
    )
    return max(indices, default=-1)


def plan_export_steps(page: Page) -> dict[int, Step]:
    """Plan the steps that record variables, by the index of the cell they follow."""
    last_index = find_last_editor_index(page)
    if last_index < 0:
        return {}
    requested, description = _list_requested_names(page), "the export for :editor:"
    steps = {}
    for index, definitions in find_definitions(page).items():
        names = list_recorded_names(definitions)
        if names and index < last_index:
            code = f"{_EXPORT}.record_variables(globals(), {names}, {requested})"
            steps[index] = Step(code, get_info(page.cells[index]).line, description)
    line = get_info(page.cells[last_index]).line
    code = f"{_EXPORT}.publish_records()"
    return steps | {last_index: Step(code, line, description, cell_index=last_index)}


def list_recorded_names(definitions: list[Definition]) -> list[str]:
    return [d.name for d in definitions if not d.code and not d.reason]


def find_definitions(page: Page) -> dict[int, list[Definition]]:
    """Find the definitions of each code cell outside solutions, by cell index."""
    tracker = _SolutionTracker()
    requested = _list_requested_names(page)
    definitions = {}
    for index, cell in enumerate(page.cells):
        info, tags = get_info(cell), get_tags(cell)
        if info.role not in ("code", "claim") or "skip-execution" in tags:
            continue
        is_private = info.in_solution or info.role == "claim"
        is_removed = bool({"remove-cell", "remove-input"} & {*tags})
        by_name: dict[str, Definition] = {}
        for statement in parse_code(cell.source).body:
            names = _find_modified_names(statement)
            if tracker.track_statement(statement, names, is_private):
                reason = "is computed from the answer to an exercise"
                by_name |= {name: Definition(name, reason=reason) for name in names}
            else:
                by_name |= {d.name: d for d in _define(statement, names, cell.source)}
        if not is_private:
            definitions[index] = [
                definition
                for name, definition in by_name.items()
                if not is_removed or name in requested
            ]
    return definitions


@dataclass
class _SolutionTracker:
    """Tracks the names whose current values depend on a solution or a claim."""

    private_names: set[str] = field(default_factory=set)
    # The global names that each function or class reads when it is called.
    deferred_reads: dict[str, set[str]] = field(default_factory=dict)

    def track_statement(
        self, statement: ast.stmt, names: list[str], is_private: bool
    ) -> bool:
        """Tell whether the `names` that `statement` modifies are now private."""
        reads = _find_global_reads(statement)
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            # Its source is public, even if calling it would use a solution.
            self.deferred_reads[statement.name] = reads
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            is_private = False
        else:
            pending = list(reads)
            while pending:
                additional = self.deferred_reads.get(pending.pop(), set()) - reads
                reads |= additional
                pending += additional
            is_private = is_private or bool(reads & self.private_names)
        if is_private:
            self.private_names.update(names)
        else:
            self.private_names.difference_update(names)
        return is_private


def _list_requested_names(page: Page) -> list[str]:
    exercises = page.exercises.values()
    return sorted({name for e in exercises for name in e.editor_variables or ()})


def _define(statement: ast.stmt, names: list[str], source: str) -> Iterator[Definition]:
    match statement:
        case ast.FunctionDef() | ast.ClassDef():
            start = min(node.lineno for node in [statement, *statement.decorator_list])
            lines = source.split("\n")[start - 1 : statement.end_lineno]
            yield Definition(statement.name, "\n".join(lines))
        case ast.Import() | ast.ImportFrom():
            for alias in statement.names:
                module = getattr(statement, "module", None) or alias.name
                library = module.partition(".")[0]
                name = alias.asname or alias.name.partition(".")[0]
                if library == "numpy" or library in sys.stdlib_module_names:
                    yield Definition(name, ast.unparse(statement))
                else:
                    reason = f"needs {library}, and this editor has only numpy"
                    yield Definition(name, reason=reason)
        case _:
            yield from map(Definition, names)


def _find_modified_names(statement: ast.stmt) -> list[str]:
    """Find the global names that `statement` binds, or visibly mutates."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    names = set()
    pending: list[ast.AST] = [statement]
    while pending:
        target: ast.expr | None = None
        match node := pending.pop():
            case ast.comprehension() | ast.Lambda():
                continue
            case ast.FunctionDef() | ast.ClassDef():
                names.add(node.name)
                continue
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
            case ast.Name() | ast.Subscript() | ast.Attribute():
                target = node if isinstance(node.ctx, ast.Store) else None
            case ast.Expr(ast.Call(ast.Attribute(owner, method), keywords=keywords)):
                is_in_place = any(keyword.arg == "inplace" for keyword in keywords)
                target = owner if is_in_place or method in _MUTATING_METHODS else None
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
        pending.extend(ast.iter_child_nodes(node))
    return sorted(names)


def _find_global_reads(statement: ast.stmt) -> set[str]:
    try:
        tables = [symtable.symtable(ast.unparse(statement), "<cell>", "exec")]
    except SyntaxError:
        return set()  # running the cell reports it
    for table in tables:
        tables.extend(table.get_children())
    symbols = (symbol for table in tables for symbol in table.get_symbols())
    reads = {s.get_name() for s in symbols if s.is_global() and s.is_referenced()}
    updates = (n.target for n in ast.walk(statement) if isinstance(n, ast.AugAssign))
    return reads | {target.id for target in updates if isinstance(target, ast.Name)}
