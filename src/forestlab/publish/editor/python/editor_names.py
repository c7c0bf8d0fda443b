"""Finds the global names that a student's code defines and reads."""

import ast
import re
import symtable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Names:
    defined: frozenset[str]
    required: frozenset[str]  # those that it may need from earlier code
    has_blank: bool = False  # whether it holds a starter's `...`


@lru_cache(maxsize=256)
def analyze_names(code: str) -> Names:
    try:
        tree = ast.parse(code)
        tables = [symtable.symtable(code, "", "exec")]
    except SyntaxError, ValueError:
        guessed = re.findall(r"^(?:def |class )?(\w+)", code, re.MULTILINE)
        return Names(frozenset(guessed), frozenset())
    for table in tables:
        tables.extend(table.get_children())
    symbols = [s for table in tables for s in table.get_symbols() if s.is_global()]
    defined = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    required = {s.get_name() for s in symbols if s.is_referenced()}
    # `x = x + 1` needs the earlier x, but a function or an import replaces it.
    replaced = {s.get_name() for s in symbols if s.is_namespace() or s.is_imported()}
    blanks, indices = set(), set()
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(str(module), [ast.alias("*")]):
                defined |= _list_exported_names(module)
            case ast.AugAssign(ast.Name(name)):
                required.add(name)
            case ast.Subscript(slice=ast.Tuple(elements)):
                indices.update(elements)
            case ast.Constant(value) if value is ...:
                blanks.add(node)
    # An exercise that imports numpy again is not needed for that.
    return Names(
        frozenset(defined - {"np"}),
        frozenset(required - replaced),
        bool(blanks - indices),
    )


def _list_exported_names(module: str) -> set[str]:
    namespace: dict[str, object] = {}
    with suppress(Exception):  # running the code reports it
        exec(f"from {module} import *", namespace)
    return namespace.keys() - {"__builtins__"}
