"""Virtual environments and git repositories, for tests that install the course."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from tests.support import skip_unless_ci

GIT_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Test"), ("EMAIL", "test@example.org"))
}


def run_program(*command, cwd=None, env=None):
    result = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | {"PYTHONUTF8": "1"} | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stdout[-6000:]
    return result.stdout


def create_environment(directory, *options, python=sys.executable):
    """Create a virtual environment, and return its directory of programs."""
    options = ["--no-project", "--no-python-downloads", "--python", python, *options]
    run_program(find_uv_bin(), "venv", *options, directory)
    return directory / ("Scripts" if sys.platform == "win32" else "bin")


def install_packages(programs, *arguments, cwd=None):
    python = ["--python", programs.parent]
    run_program(find_uv_bin(), "pip", "install", *python, *arguments, cwd=cwd)


def find_python(version):
    """Find an installed Python, also among pyenv's, or skip the test."""
    candidates = [
        *Path(sys.base_prefix).parent.glob(f"{version}*/bin/python{version}"),
        shutil.which(f"python{version}"),
    ]
    for python in filter(None, candidates):
        if not subprocess.run([python, "--version"], capture_output=True).returncode:
            return python
    return skip_unless_ci(f"needs Python {version}")


def commit_all(directory):
    run_program("git", "init", "-b", "main", cwd=directory)
    run_program("git", "add", "-A", cwd=directory)
    options = ["--no-gpg-sign", "--allow-empty", "-m", "Add all"]
    run_program("git", "commit", *options, cwd=directory, env=GIT_AUTHOR)
    return directory
