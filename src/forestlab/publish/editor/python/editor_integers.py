"""Prevents overflow of numpy's default integer, which has 32 bits in a browser.

Arithmetic operators in a student's code are compiled to calls of `apply_operator`.
Small results stay int32, because functions such as `np.repeat` accept nothing wider.
"""

import ast
import operator

import numpy as np

OPERATOR_FUNCTION = "__apply_operator__"
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
}
_INTEGER_TYPES = (int, np.integer, np.ndarray)
_INT32 = np.dtype(np.int32)


def apply_operator(name: str, left: object, right: object) -> object:
    """Apply `operator.<name>`, in int64 if the result or its sum exceeds int32."""
    if (
        getattr(left, "dtype", None) is _INT32
        or getattr(right, "dtype", None) is _INT32
    ) and (_is_integer(left) and _is_integer(right)):
        function = getattr(operator, name.removeprefix("i"))
        wide = function(np.asarray(left, np.int64), np.asarray(right, np.int64))
        if np.abs(wide).sum(dtype=float) >= 2**31:
            return wide
    return getattr(operator, name)(left, right)


def _is_integer(value: object) -> bool:
    return isinstance(value, _INTEGER_TYPES) and np.asarray(value).dtype.kind in "bi"


class OperatorRewriter(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if name := _OPERATORS.get(type(node.op)):
            return _make_call(node, name, node.left, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        name = _OPERATORS.get(type(node.op))
        if not name or not isinstance(node.target, ast.Name):
            return node
        left = ast.copy_location(ast.Name(node.target.id), node.target)
        call = _make_call(node, f"i{name}", left, node.value)
        return ast.copy_location(ast.Assign([node.target], call), node)

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.pattern:
        return node  # a pattern cannot hold a call


def _make_call(node: ast.AST, name: str, left: ast.expr, right: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name(OPERATOR_FUNCTION), [ast.Constant(name), left, right])
    return ast.fix_missing_locations(ast.copy_location(call, node))
