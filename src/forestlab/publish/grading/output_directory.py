"""The grader's output directory: its reports, and the results that let a run resume."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from forestlab.checks import Verdict
from forestlab.publish.errors import CourseError
from forestlab.publish.execute.dependencies import hash_path
from forestlab.publish.grading.results import CellFailure, LabResult

_CACHE_NAME = ".cache"


class OutputDirectory:
    """Creates `path`, unless it holds files and no earlier run has used it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._cache = path / _CACHE_NAME
        if not self._cache.is_dir() and any(path.glob("[!.]*")):
            raise CourseError(
                f"--output {path} holds other files. Name a new or empty directory, or "
                "that of an earlier `forestlab grade`."
            )
        self._cache.mkdir(parents=True, exist_ok=True)
        # The course is often a public repository, and marks must not be committed.
        if not (ignore_file := path / ".gitignore").exists():
            ignore_file.write_text("*\n", encoding="utf-8")

    def load_result(self, key: str) -> LabResult | None:
        if not (stored := self._read_json(key)):
            return None
        return LabResult(
            {label: Verdict(**v) for label, v in stored["verdicts"].items()},
            [CellFailure(**failure) for failure in stored["failures"]],
            {label: Verdict(**v) for label, v in stored["private_verdicts"].items()},
            stored["notes"],
        )

    def store_result(self, key: str, result: LabResult) -> None:
        self._write_json(key, asdict(result))

    def replace_files(self, contents: Mapping[str, bytes]) -> None:
        """Replace the last run's files. One that was edited since is renamed."""
        hashes = self._read_json("files")
        for name in {*hashes, *contents}:
            file = self.path / name
            if not file.exists():
                continue
            if hash_path(file) == hashes.get(name):
                file.unlink()
            elif file.read_bytes() != contents.get(name):
                backups = (file.with_stem(f"{file.stem}.edited-{n}") for n in count(1))
                backup = file.rename(next(b for b in backups if not b.exists()))
                print(f"{file} was edited, so it is kept as {backup.name}.")
        for name, content in contents.items():
            (self.path / name).parent.mkdir(exist_ok=True)
            (self.path / name).write_bytes(content)
        self._write_json("files", {n: hash_path(self.path / n) for n in contents})

    def _read_json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self._cache / f"{name}.json").read_bytes()))
        except FileNotFoundError, ValueError:  # a run was killed as it wrote the file
            return {}

    def _write_json(self, name: str, value: object) -> None:
        (self._cache / f"{name}.json").write_text(json.dumps(value), encoding="utf-8")
