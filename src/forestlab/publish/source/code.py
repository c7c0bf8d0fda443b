"""Static analysis of code cells."""

import ast
import warnings
from collections.abc import Iterator
from functools import cache

from IPython.core.inputtransformer2 import TransformerManager


@cache
def parse_code(source: str) -> ast.Module:
    """Parse a cell, with its magics as calls. Do not modify the result.

    Invalid code gives an empty module: running it reports the error better.
    """
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        try:
            return ast.parse(source)
        except SyntaxError:
            try:
                return ast.parse(TransformerManager().transform_cell(source))
            except SyntaxError:
                return ast.Module([], [])


def find_calls(source: str, function_name: str) -> Iterator[tuple[str, int]]:
    """Yield the literal first argument and the line offset of each call."""
    for node in ast.walk(parse_code(source)):
        match node:
            case ast.Call(ast.Name(name), [ast.Constant(value), *_]):
                if name == function_name:
                    yield str(value), node.lineno - 1


def find_imports(source: str) -> set[str]:
    """Find the full name of each module that the cell imports."""
    modules = set()
    for node in ast.walk(parse_code(source)):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules.add(node.module)
    return modules


def find_names(source: str) -> tuple[set[str], set[str]]:
    """Find the names that the cell binds, and those that it reads.

    The bodies of functions are left out, since defining one does not run it.
    """
    bound: set[str] = set()
    read: set[str] = set()
    pending: list[ast.AST] = [parse_code(source)]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                bound.add(node.name)
            case ast.alias():
                bound.add(node.asname or node.name.partition(".")[0])
            case ast.Name():
                (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
            case ast.Lambda():
                pass
            case _:
                pending.extend(ast.iter_child_nodes(node))
    return bound, read
