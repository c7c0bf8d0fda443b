"""Runs git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from forestlab.publish.errors import CourseError


class GitError(CourseError):
    """git is missing, or it failed. The message has its output."""


def run_git(
    directory: Path, *arguments: str, environment: Mapping[str, str] = {}
) -> str:
    """Return the standard output of `git ARGUMENTS`, run in `directory`."""
    try:
        result = subprocess.run(
            ["git", "-C", directory, *arguments],
            env={**os.environ, **environment},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except FileNotFoundError:
        raise GitError(
            "git is not installed. Install it, and run this again."
        ) from None
    if result.returncode:
        output = f"{result.stdout}{result.stderr}".strip()
        raise GitError(f"`git {arguments[0]}` failed in {directory}:\n{output}")
    return result.stdout
