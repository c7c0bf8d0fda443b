"""Brings a directory up to date without touching a file that someone has changed.

`.forestlab.json` in the directory records what was written there:
`{"version": 1, "files": {path: SHA-256 of the content, with CRLF read as LF}}`.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from forestlab.publish.errors import CourseError

RECORD_FILE = ".forestlab.json"
RECORD_VERSION = 1


@dataclass
class Changes:
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # changed by someone, so left alone


def sync_directory(directory: Path, expected_files: dict[str, bytes]) -> Changes:
    """Write `expected_files`, and remove any other file that an earlier call wrote."""
    record = _read_record(directory)
    changes = Changes()
    try:
        for path in sorted({*expected_files, *record}):
            file, content = directory / path, expected_files.get(path)
            actual_hash = _hash_content(file.read_bytes()) if file.exists() else None
            expected_hash = None if content is None else _hash_content(content)
            if actual_hash not in (None, expected_hash, record.get(path)):
                changes.kept.append(path)
            elif content is None or expected_hash is None:
                if actual_hash:
                    _remove_file(directory, path)
                    changes.removed.append(path)
                del record[path]
            else:
                if actual_hash != expected_hash:
                    _write_atomically(file, content)
                    changes.written.append(path)
                record[path] = expected_hash
    finally:
        stored = {"version": RECORD_VERSION, "files": record}
        text = json.dumps(stored, indent=1, sort_keys=True)
        _write_atomically(directory / RECORD_FILE, text.encode())
    return changes


def _read_record(directory: Path) -> dict[str, str]:
    file = directory / RECORD_FILE
    if not file.exists():
        return {}
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] != RECORD_VERSION:
            raise ValueError(f"its version is {stored['version']}")
        record = dict(stored["files"])
        if any(Path(path).anchor or ".." in Path(path).parts for path in record):
            raise ValueError("it names a file outside the directory")
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(
            f"{file} is not a version {RECORD_VERSION} record ({error}). Delete it and "
            "run again: any file that is not up to date will then count as changed."
        ) from None
    return record


def _remove_file(directory: Path, path: str) -> None:
    """Remove the file, and each directory that this leaves empty."""
    (directory / path).unlink()
    with suppress(OSError):
        for parent in Path(path).parents[:-1]:
            (directory / parent).rmdir()


def _write_atomically(file: Path, content: bytes) -> None:
    """The next run would take a partial file for someone's change."""
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary_file = file.with_name(f".{file.name}.part")
    temporary_file.write_bytes(content)
    temporary_file.replace(file)


def _hash_content(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
