"""Alters a solution's code in one small way at a time."""

import ast
import copy
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from forestlab.publish.source.code import find_names

_OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
_PAIRS = [("min", "max"), ("argmin", "argmax"), ("idxmin", "idxmax"), ("any", "all")]
_METHODS = {"mean": "median", "sum": "mean", "log2": "log", "std": "var"}
_METHODS |= dict(_PAIRS) | {second: first for first, second in _PAIRS}
# Another seed, or no seed, gives another right answer.
_SEED_KEYWORDS = ("random_state", "seed", "n_jobs")
_ROUND = "__import__('numpy').round"


@dataclass(frozen=True)
class Mutant:
    code: str
    description: str


def select_statements(solution: str, checked_names: set[str]) -> str:
    """Keep the top-level statements that the values of `checked_names` depend on."""
    needed = set(checked_names)
    selected: list[str] = []
    for statement in reversed(ast.parse(solution).body):
        source = ast.unparse(statement)
        bound, _ = find_names(source)
        # As in `model.fit(X, y)` and `table["a"] = 1`.
        modified = re.findall(r"(?m)^\s*(\w+)(?:\.\w+\(|[.\[].* [-+*/]?= )", source)
        if needed & {*bound, *modified} and (bound or selected or _is_change(source)):
            selected.append(source)
            needed |= {n.id for n in ast.walk(statement) if isinstance(n, ast.Name)}
    return "\n".join(reversed(selected))


def _is_change(source: str) -> bool:
    """Tell the last change to a value from an expression that only displays it."""
    return bool(re.search(r" [-+*/]?= |\.(fit|append|extend|update|sort)\(", source))


def generate_mutants(
    solution: str, starter: str, variables: Container[str]
) -> list[Mutant]:
    """List the mutants of what the student writes: the code that `starter` lacks."""
    tree = ast.parse(solution)
    given = {
        ast.unparse(n)
        for n in ast.walk(ast.parse(starter))
        if isinstance(n, ast.stmt | ast.expr | ast.keyword)
    }
    indices = {id(node): index for index, node in enumerate(ast.walk(tree))}
    mutants = {}
    for node, statement in _walk_written_nodes(tree, given, None):
        for replacement in _list_replacements(node, variables):
            mutated = copy.deepcopy(tree)
            target = list(ast.walk(mutated))[indices[id(node)]]
            code = ast.unparse(_Replacer(target, replacement).visit(mutated))
            before, after = _abbreviate(node), _abbreviate(replacement)
            if isinstance(node, ast.FunctionDef):
                before, after = node.name, _abbreviate(replacement.body[0])  # type: ignore[attr-defined]
            context = f" in `{_abbreviate(statement)}`" if statement is not node else ""
            mutants[code] = Mutant(code, f"`{before}` -> `{after}`{context}")
    return list(mutants.values())


def _walk_written_nodes(
    node: ast.AST, given: set[str], statement: ast.AST | None
) -> Iterator[tuple[ast.AST, ast.AST]]:
    is_unit = isinstance(
        node, ast.stmt | ast.keyword | ast.Call | ast.Compare | ast.BinOp
    )
    is_seed = (isinstance(node, ast.keyword) and node.arg in _SEED_KEYWORDS) or (
        isinstance(node, ast.Call) and ast.unparse(node.func).endswith("default_rng")
    )
    is_message = isinstance(node, ast.Raise | ast.JoinedStr)
    if is_seed or is_message or (is_unit and ast.unparse(node) in given):
        return
    statement = node if isinstance(node, ast.stmt) else statement
    if statement:
        yield node, statement
    for child in ast.iter_child_nodes(node):
        yield from _walk_written_nodes(child, given, statement)


def _list_replacements(node: ast.AST, variables: Container[str]) -> Iterator[ast.AST]:
    def alter(**fields: object) -> ast.AST:
        altered = copy.copy(node)
        vars(altered).update(fields)
        return altered

    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            yield from (alter(op=op()) for op in _OPERATORS.get(type(node.op), []))
        case ast.Compare(ops=[first, *rest]):
            yield from (
                alter(ops=[op(), *rest]) for op in _OPERATORS.get(type(first), [])
            )
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)) if value <= 10:
            yield ast.Constant(value + 1)
        case ast.Constant(int(value) | float(value)):
            yield ast.Constant(value * 2 or 0.1)
        case ast.Constant("train" | "test" as value):
            yield ast.Constant(_swap_split(value))
        case ast.Name(name, ast.Load()) if _swap_split(name) != name:
            if _swap_split(name) in variables:
                yield ast.Name(_swap_split(name))
        case ast.Attribute(attr=name) if name in _METHODS:
            yield alter(attr=_METHODS[name])
        case ast.Call(keywords=keywords):
            for dropped in keywords:
                if dropped.arg not in _SEED_KEYWORDS:
                    yield alter(keywords=[k for k in keywords if k is not dropped])
        case ast.Return(ast.expr() as value) | ast.Assign(value=value, col_offset=0):
            yield alter(
                value=ast.parse(f"{_ROUND}({ast.unparse(value)}, 1)", mode="eval").body
            )
        case ast.FunctionDef(args=ast.arguments(args=parameters), body=body):
            for name in (parameter.arg for parameter in parameters[:2]):
                rounding = ast.parse(f"{name} = {_ROUND}({name})").body
                yield alter(body=[*rounding, *body])


def _swap_split(name: str) -> str:
    swaps = {"train": "test", "test": "train"}
    return re.sub(
        r"(?<![a-z])(train|test)(?![a-z])", lambda match: swaps[match[0]], name
    )


def _abbreviate(node: ast.AST) -> str:
    line = ast.unparse(node).partition("\n")[0].replace(_ROUND, "round")
    return line if len(line) <= 110 else f"{line[:50]} … {line[-55:]}"


@dataclass
class _Replacer(ast.NodeTransformer):
    target: ast.AST
    replacement: ast.AST

    def visit(self, node: ast.AST) -> ast.AST:
        return self.replacement if node is self.target else self.generic_visit(node)
