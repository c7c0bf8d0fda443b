"""Runs inside a submission's kernel: limits its memory, and runs the checks."""

import io
import os
import random
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

import numpy as np
import psutil
from IPython.core.interactiveshell import InteractiveShell

import forestlab.checks
from forestlab.checks import Verdict
from forestlab.checks.runner import run_checker
from forestlab.deprecations import ignore_library_deprecations
from forestlab.publish.execute.kernel_hooks import disable_display

MAX_MESSAGE_LENGTH = 2000
_modules: dict[str, ModuleType] = {}


class _NullStream(io.TextIOWrapper):
    """IPython replaces `write` to keep all that is printed, which would fill memory."""

    def __setattr__(self, name: str, value: object) -> None:
        if name != "write":
            super().__setattr__(name, value)


def prepare_kernel(working_directory: str, memory_bytes: int) -> None:
    """Make the run silent and repeatable, and let it allocate `memory_bytes` more."""
    shell = InteractiveShell.instance()
    disable_display(shell)
    shell.run_line_magic("xmode", "Minimal")
    ignore_library_deprecations()
    sys.stdout = sys.stderr = _NullStream(
        Path(os.devnull).open("wb"),  # noqa: SIM115
        encoding="utf-8",
        errors="replace",
    )
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    for module in (forestlab, forestlab.checks):
        vars(module)["check"] = _skip_check
    sys.path.insert(0, str(Path.cwd()))
    os.chdir(working_directory)
    if sys.platform == "linux":
        import resource

        limit = psutil.Process().memory_info().vms + memory_bytes
        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def report_verdict(label: str, source: str) -> None:
    """Run a check from the text of its file. The verdict is the reply's payload."""
    if source not in _modules:
        module = _modules[source] = ModuleType("forestlab_checks")
        sys.modules[module.__name__] = module
        # `describe_error` takes a frame with no file on disk for the student's, but
        # skips one with no source line.
        exec(compile(source, "<checks>", "exec"), vars(module))
    shell = InteractiveShell.instance()
    verdict = run_checker(getattr(_modules[source], f"check_{label}"), shell.user_ns)
    payload = {key: text[:MAX_MESSAGE_LENGTH] for key, text in vars(verdict).items()}
    assert shell.payload_manager
    shell.payload_manager.write_payload(payload | {"source": "forestlab"})


def _skip_check(label: str, variables: object = None) -> Verdict:
    """Replace the notebook's own `check` calls, whose results are not used."""
    return Verdict("right", "")
