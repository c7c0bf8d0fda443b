"""Finds the project files that a step's result depends on."""

import ast
import hashlib
import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from forestlab.paths import PACKAGE
from forestlab.publish.source.code import find_imports, parse_code


def find_named_files(code: str, working_directory: Path) -> set[Path]:
    """Find the files that `code` names in a string, a shell command or an import.

    The kernel cannot observe a file that a subprocess or a compiled library opens.
    """
    names = {f"{module.replace('.', '/')}.py" for module in find_imports(code)}
    for node in ast.walk(parse_code(code)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            names |= {node.value, *(word.strip("'\"") for word in node.value.split())}
    paths = (Path(os.path.normpath(working_directory / name)) for name in names)
    return {path for path in paths if os.path.isfile(path)}  # noqa: PTH113


def select_project_files(paths: Iterable[Path], root: Path) -> list[str]:
    """Leave out installed libraries and build output, which may lie under `root`."""
    excluded = [Path(sys.prefix), Path(sys.prefix).resolve(), root / "_build"]
    excluded = [path for path in excluded if not root.is_relative_to(path)]
    return sorted(
        str(path)
        for path in set(paths)
        if path.is_relative_to(PACKAGE)
        or (path.is_relative_to(root) and not any(map(path.is_relative_to, excluded)))
    )


def hash_path(path: Path) -> str:
    """Hash a file's content or a directory's listing. A missing path gives ""."""
    try:
        if path.is_dir():
            return hash_values(sorted(child.name for child in path.iterdir()))
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def hash_values(values: object) -> str:
    return hashlib.sha256(json.dumps(values, default=str).encode()).hexdigest()
