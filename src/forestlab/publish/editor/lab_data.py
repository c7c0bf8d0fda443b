"""Collects what the browser's Python needs of one lab. It is loaded on request."""

import ast
import json
from collections.abc import Iterator
from dataclasses import asdict

from forestlab.paths import PACKAGE
from forestlab.publish.editor.definitions import (
    Definition,
    find_definitions,
    find_last_editor_index,
    list_recorded_names,
)
from forestlab.publish.source.code import find_names, parse_code
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Exercise, Page, get_info, make_source_error


def serialize_lab(course: Course, page: Page) -> str:
    """Return the JSON for the executed `page`: `LabData` in browser/types.d.ts."""
    published = course.withhold_solutions(page)
    exercises = []
    latest: dict[str, Definition] = {}
    pending: list[Definition] = []
    for item in _iterate_page(page):
        if isinstance(item, Definition):
            pending.append(item)
            latest[item.name] = item
            continue
        _require_variables(page, item, latest)
        exercises.append(
            {
                "label": item.label,
                "name": item.name if item.number else item.title or item.label,
                "checkLabel": item.check_label,
                "definitions": list(map(asdict, pending)),
                "solution": extract_solution(published, item.label),
            }
        )
        pending = []
    assert page.check_file
    modules = [PACKAGE / "__init__.py", PACKAGE / "paths.py"]
    modules += sorted(PACKAGE.glob("checks/*.py"))
    files = {file.relative_to(PACKAGE.parent).as_posix(): file for file in modules}
    files["lab_checks.py"] = page.check_file
    return json.dumps(
        {
            "exercises": exercises,
            "laterNames": sorted({definition.name for definition in pending}),
            "files": {n: f.read_text(encoding="utf-8-sig") for n, f in files.items()},
        }
    )


def extract_solution(page: Page, label: str) -> str:
    """Join the solution's cells that define the answer. Later ones interpret it."""
    cells = [
        c for c in page.select_cells("starter", "code") if get_info(c).label == label
    ]
    starters = [c.source for c in cells if get_info(c).role == "starter"]
    sources = [c.source for c in cells if get_info(c).in_solution]
    starter_names = {name for source in starters for name in find_names(source)[0]}
    missing = set(starter_names)
    count = 1
    for number, source in enumerate(sources, 1):
        if defined := missing & find_names(source)[0]:
            missing -= defined
            count = number
    code = "\n\n\n".join(sources[:count])
    # The last cell may go on to use the answer, with any library.
    end_lines = [
        statement.end_lineno
        for statement in parse_code(code).body
        if isinstance(statement, ast.FunctionDef | ast.ClassDef)
        or find_names(ast.unparse(statement))[0] & starter_names
    ]
    return "\n".join(code.split("\n")[: end_lines[-1] if end_lines else None])


def _iterate_page(page: Page) -> Iterator[Definition | Exercise]:
    """Yield the definitions and the exercises with an editor, in reading order."""
    definitions = find_definitions(page)
    outputs = page.cells[find_last_editor_index(page)].get("outputs")
    records = iter(outputs[0].data["application/json"]["records"] if outputs else [])
    page_names: set[str] = set()
    for index, cell in enumerate(page.cells):
        info = get_info(cell)
        exercise = page.exercises.get(info.label)
        if index in definitions:
            names = list_recorded_names(definitions[index])
            page_names.update(definition.name for definition in definitions[index])
            record: dict[str, dict[str, str]] = next(records, {}) if names else {}
            for definition in definitions[index]:
                if definition.name not in names:
                    yield definition
                else:
                    fields = record.get(definition.name, {"reason": "has no value"})
                    yield Definition(definition.name, **fields)
        elif exercise and exercise.editor_variables is not None:
            if info.role == "exercise_end":
                yield exercise
        elif exercise and info.role == "starter":
            reason = f"comes from {exercise.name}, which has no editor on this page"
            for name in sorted(find_names(cell.source)[0] - page_names):
                yield Definition(name, reason=reason)


def _require_variables(
    page: Page, exercise: Exercise, latest: dict[str, Definition]
) -> None:
    undefined = Definition("", reason="is not defined above it, outside solutions")
    for name in exercise.editor_variables or ():
        if reason := latest.get(name, undefined).reason:
            message = f":editor: lists `{name}`, which {reason}."
            raise make_source_error(page.path, exercise.line, message)
