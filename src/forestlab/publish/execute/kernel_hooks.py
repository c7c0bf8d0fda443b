"""Runs inside a page's kernel: records the files that it uses, and runs checks."""

import json
import os
import sys
from collections.abc import Mapping
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from forestlab.deprecations import ignore_library_deprecations


def prepare_kernel(log_file: str, directories: list[str]) -> None:
    """Append to `log_file` each path under `directories` that the kernel reads."""
    ignore_library_deprecations()
    # Bytecode is matched to its source by the second, so it can hide a quick edit.
    sys.dont_write_bytecode = True
    log = os.open(log_file, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    prefixes = tuple(f"{directory}{os.sep}" for directory in directories)

    def record_access(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            is_dependency = not arguments[2] & os.O_WRONLY
        elif event in ("os.listdir", "os.scandir", "sqlite3.connect"):
            # An import lists the page's directory, but depends on one file in it.
            is_dependency = "importlib" not in sys._getframe(1).f_code.co_filename
        else:
            return
        if not is_dependency or isinstance(arguments[0], int):
            return
        path = os.path.abspath(os.fsdecode(arguments[0] or "."))  # noqa: PTH100
        if f"{path}{os.sep}".startswith(prefixes):
            if "__pycache__" in path and path.endswith(".pyc"):
                path = source_from_cache(path)
            os.write(log, f"{json.dumps(path)}\n".encode())

    sys.addaudithook(record_access)


def disable_display(shell: InteractiveShell) -> None:
    """Stop formatting values for display, so that no figure is drawn."""
    formatter = shell.display_formatter
    assert formatter
    special = [formatter.mimebundle_formatter, formatter.ipython_display_formatter]
    for type_formatter in [*formatter.formatters.values(), *special]:
        type_formatter.enabled = False


def require_right_answer(
    label: str, check_file: str, variables: Mapping[str, object]
) -> None:
    """Run one check. Unlike `check`, it does not read the other labs' check files."""
    from forestlab.checks.discovery import load_checker
    from forestlab.checks.runner import run_checker

    verdict = run_checker(load_checker(label, Path(check_file)), variables)
    if not verdict:
        raise AssertionError(repr(verdict))
