"""Keeps each job's latest result, until its code or a file that it used changes."""

import json
import os
import sys
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from nbformat import from_dict

from forestlab.publish.execute.dependencies import hash_path, hash_values
from forestlab.publish.execute.job import Job, JobResult, StepResult


@dataclass(frozen=True)
class ResultCache:
    directory: Path

    def load(self, job: Job) -> JobResult | None:
        try:
            entry = json.loads(self._get_file(job).read_bytes())
        except OSError, ValueError:
            return None
        if entry["key"] != self._compute_key(job) or any(
            hash_path(Path(path)) != digest for path, digest in entry["files"].items()
        ):
            return None
        result = entry["result"]
        steps = [
            StepResult(from_dict(s["outputs"]), s["files"]) for s in result["steps"]
        ]
        return JobResult(**result | {"steps": steps})

    def store(self, job: Job, result: JobResult, file_hashes: dict[str, str]) -> None:
        entry = {
            "key": self._compute_key(job),
            "files": file_hashes,
            "result": asdict(result),
        }
        self.directory.mkdir(parents=True, exist_ok=True)
        partial_file = self._get_file(job).with_suffix(f".{os.getpid()}.part")
        partial_file.write_text(json.dumps(entry), encoding="utf-8")
        partial_file.replace(self._get_file(job))

    def _get_file(self, job: Job) -> Path:
        return self.directory / f"{hash_values(job.name)[:16]}.json"

    def _compute_key(self, job: Job) -> str:
        """Line numbers are left out, so that editing prose executes nothing."""
        steps = [(step.code, step.allow_errors) for step in job.steps]
        return hash_values(
            [self._environment_hash, job.working_directories, job.kernel_name, steps]
        )

    @cached_property
    def _environment_hash(self) -> str:
        """Hash Python's version, every installed library's, and the executor."""
        libraries = {p.name for d in sys.path for p in Path(d).glob("*.dist-info")}
        executor = map(hash_path, sorted(Path(__file__).parent.glob("*.py")))
        return hash_values([sys.version, sorted(libraries), *executor])
