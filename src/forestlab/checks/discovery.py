"""Finds the `check_<label>` functions in a course's `labs/checks/` directory."""

import re
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from forestlab.paths import COURSE

type Checker = Callable[..., str | None]

CHECKS_DIRECTORY = Path("labs", "checks")
_DEFINITION = re.compile(r"^def check_(\w+)\(", re.MULTILINE)


def list_labels(check_file: Path) -> list[str]:
    """List the labels that `check_file` defines, without running it."""
    return _DEFINITION.findall(check_file.read_text(encoding="utf-8-sig"))


def find_check_file(label: str) -> Path:
    """Search the course around the working directory, or else the installed one."""
    roots = [Path.cwd(), *Path.cwd().parents]
    root = next((path for path in roots if (path / CHECKS_DIRECTORY).is_dir()), COURSE)
    directory = root / CHECKS_DIRECTORY
    files = [
        file
        for file in sorted(directory.glob("*.py"))
        for defined in list_labels(file)
        if defined == label
    ]
    if not files:
        raise ValueError(
            f"No file in {directory} defines check_{label}. Copy the label from the "
            "exercise's own check cell."
        )
    if len(files) > 1:
        names = " and ".join(file.name for file in files)
        raise ValueError(f"check_{label} is defined in {names}. Rename one label.")
    return files[0]


def load_checker(label: str, check_file: Path) -> Checker:
    """Return the check of the exercise `label`, as `check_file` now defines it."""
    module = _load_module(check_file, check_file.read_bytes())
    checker: Checker = getattr(module, f"check_{label}")
    return checker


@cache
def _load_module(file: Path, source: bytes) -> ModuleType:
    """Cached by `source`, so that an updated check needs no kernel restart."""
    specification = spec_from_file_location(f"forestlab_checks_{file.stem}", file)
    assert specification
    module = module_from_spec(specification)
    sys.modules[module.__name__] = module
    exec(compile(source, file, "exec"), vars(module))
    return module
