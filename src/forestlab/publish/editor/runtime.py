"""Fetches and bundles the editor and its Python once, into the user's cache."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

SOURCES = Path(__file__).parent
_PATTERNS = ["*.js", "package*.json", "*.txt", "precompile.py"]
_PATTERNS += ["browser/*.*", "python/*.py", "licences/*"]
_STEP_TIMEOUT_SECONDS = 600
# The short timeouts and lack of retries keep a build without a network quick.
_PIP = (
    "download --requirement wheels.txt --dest wheels --no-deps --only-binary :all: "
    "--platform pyemscripten_2026_0_wasm32 --python-version 3.14 "
    "--retries 0 --timeout 8 --no-input --disable-pip-version-check"
)
_NPM = (
    "ci --ignore-scripts --no-audit --no-fund --no-update-notifier "
    "--prefer-offline --fetch-retries=0 --fetch-timeout=15000"
)


class RuntimeUnavailableError(Exception):
    """The message is one line, with the cause and the remediation."""


def fetch_runtime(report: Callable[[str], None] = print) -> Path:
    """Return the directory of files to serve, which is complete or absent."""
    cache = os.environ.get("FORESTLAB_CACHE") or user_cache_path("forestlab", False)
    sources = {
        file.relative_to(SOURCES).as_posix(): file.read_bytes()
        for pattern in _PATTERNS
        for file in sorted(SOURCES.glob(pattern))
    }
    key = hashlib.sha256(repr(sources).encode()).hexdigest()[:12]
    runtime = Path(cache, "editor", key).absolute()
    if not runtime.is_dir():
        try:
            _build_runtime(runtime, sources)
        except OSError as error:
            # Another build may have finished first, which is as good.
            if not runtime.is_dir():
                remediation = "Set FORESTLAB_CACHE to a writable directory."
                raise RuntimeUnavailableError(f"{error}. {remediation}") from None
        report(f"\nBundled the editor into {runtime}")
    return runtime


def _build_runtime(runtime: Path, sources: dict[str, bytes]) -> None:
    npm, node = shutil.which("npm"), shutil.which("node")
    if not npm or not node:
        raise RuntimeUnavailableError("npm was not found. Install Node.js 26 or later.")
    runtime.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=runtime.parent, ignore_cleanup_errors=True) as name:
        build_directory = Path(name)
        for path, content in sources.items():
            (build_directory / path).parent.mkdir(exist_ok=True)
            (build_directory / path).write_bytes(content)
        retry = "Build again when the network can be reached."
        pip = [sys.executable, "-m", "pip", *_PIP.split()]
        _run_step(pip, build_directory, "pip could not get numpy", retry)
        _run_step(
            [npm, *_NPM.split()],
            build_directory,
            "npm could not get its packages",
            retry,
        )
        _run_step(
            [node, "bundle.js"],
            build_directory,
            "bundling failed",
            "Use Node.js 26 or later.",
        )
        (build_directory / "dist").rename(runtime)


def _run_step(
    command: list[str], directory: Path, failure: str, remediation: str
) -> None:
    try:
        subprocess.run(
            command,
            cwd=directory,
            check=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_STEP_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise RuntimeUnavailableError(f"{failure} in time. {remediation}") from None
    except subprocess.CalledProcessError as error:
        lines = error.stderr.strip().splitlines() or [f"exit code {error.returncode}"]
        error_lines = (line for line in lines if re.match(r"(?i).{0,20}error\b", line))
        cause = next(error_lines, lines[-1]).strip()[:160]
        raise RuntimeUnavailableError(f"{failure} ({cause}). {remediation}") from None
