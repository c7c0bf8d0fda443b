"""Executes one piece of code as a notebook would, and describes its errors."""

import ast
import builtins
import io
import linecache
import traceback
from collections.abc import Callable, Collection
from typing import NoReturn

import numpy as np
from editor_integers import OPERATOR_FUNCTION, OperatorRewriter, apply_operator

MAX_OUTPUT_LENGTH = 10_000
_MAX_FRAME_COUNT = 12
_TRUNCATION_NOTICE = f"\n… cut off after {MAX_OUTPUT_LENGTH:,} characters."


class OutputStream(io.TextIOBase):
    """Sends text at once, so that it shows even if the code never ends."""

    def __init__(self, send: Callable[[str], object]) -> None:
        self.send = send
        self.remaining_length = MAX_OUTPUT_LENGTH

    def write(self, text: str) -> int:
        if text and self.remaining_length >= 0:
            self.send(truncate_text(text, self.remaining_length))
            self.remaining_length -= len(text)
        return len(text)


def truncate_text(text: str, max_length: int = MAX_OUTPUT_LENGTH) -> str:
    return text[:max_length] + _TRUNCATION_NOTICE if len(text) > max_length else text


def create_namespace() -> dict[str, object]:
    replacements = {
        "display": print,
        "help": _print_help,
        "input": _reject_input,
        OPERATOR_FUNCTION: apply_operator,
    }
    return {
        "__name__": "__main__",
        "__builtins__": vars(builtins) | replacements,
        "np": np,
    }


def execute_code(code: str, filename: str, namespace: dict[str, object]) -> object:
    """Run `code`, and return the value of its last expression."""
    lines = code.splitlines(keepends=True)
    linecache.cache[filename] = (len(code), None, lines, filename)
    tree = OperatorRewriter().visit(ast.parse(code, filename))
    last: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
    if tree.body and isinstance(tree.body[-1], ast.Expr):
        last = tree.body.pop().value
    exec(compile(tree, filename, "exec"), namespace)
    return eval(compile(ast.Expression(last), filename, "eval"), namespace)


def find_error_line(error: BaseException, filename: str) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == filename:
        return error.lineno
    frames = traceback.extract_tb(error.__traceback__)
    return next((f.lineno for f in frames[::-1] if f.filename == filename), None)


def format_traceback(error: BaseException, filenames: Collection[str]) -> str:
    """Format Python's own report, with only the frames in `filenames`."""
    summary = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in summary.stack if frame.filename in filenames]
    summary.stack = traceback.StackSummary.from_list(frames[-_MAX_FRAME_COUNT:])
    return "".join(summary.format(chain=False)).rstrip()


def _print_help(subject: object = None) -> None:
    import pydoc

    if subject is None:
        print("Pass the object that you want help on: help(np.cumsum)")
    else:
        print(pydoc.plain(pydoc.render_doc(subject, "Help on %s:")))


def _reject_input(prompt: object = "") -> NoReturn:
    raise RuntimeError(
        "input() does not work in this editor. Assign the value in your code instead."
    )
