"""Lists each student's files, in a directory or in Moodle's or Canvas's zip."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from forestlab.publish.errors import CourseError

MAX_ZIP_BYTES = 4 * 10**9  # when extracted
MAX_ZIP_ENTRIES = 50_000
_UTF8_FLAG = 0x800
_MOODLE_NAME = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*", re.DOTALL)
_CANVAS_NAME = re.compile(
    r"(?P<name>\w*?)_?(?:LATE_)?(?<![^_])(?P<id>\d+|anon_[^_]+)"
    r"_(?:\d+_.+|text\.html|link\.html)"
)

type Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class SubmittedFile:
    name: str
    open: Opener


@dataclass
class Submission:
    student: str  # unique in the class
    lms_id: str = ""  # Moodle's participant number, or Canvas's user id
    files: list[SubmittedFile] = field(default_factory=list)


@contextmanager
def open_submissions(path: Path) -> Iterator[list[Submission]]:
    """Yield the submissions, sorted by student. A zip is never extracted."""
    if path.is_dir():
        yield _group_by_student(path, dict(_list_directory(path)))
        return
    if not path.exists():
        raise CourseError(f"{path} does not exist. Name a directory or a zip file.")
    try:
        archive = ZipFile(path)
    except (BadZipFile, UnicodeDecodeError) as error:
        raise CourseError(
            f"{path} cannot be read as a zip: {error}. Download it again, or name a "
            "directory with one subdirectory for each student."
        ) from None
    with archive:
        yield _group_by_student(path, _list_archive(path, archive))


def _list_directory(root: Path) -> Iterator[tuple[PurePosixPath, Opener | None]]:
    """A symbolic link is skipped, since it could point at the solutions."""
    for path in sorted(root.rglob("*")):
        name = PurePosixPath(path.relative_to(root).as_posix())
        if path.is_dir():
            yield name, None
        elif path.is_file(follow_symlinks=False):
            yield name, partial(FileIO, path)


def _list_archive(path: Path, archive: ZipFile) -> dict[PurePosixPath, Opener | None]:
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    if size > MAX_ZIP_BYTES or len(members) > MAX_ZIP_ENTRIES:
        raise CourseError(
            f"{path} has {len(members):,} entries and {size:,} bytes when extracted. "
            f"The limits are {MAX_ZIP_ENTRIES:,} and {MAX_ZIP_BYTES:,}. Remove the "
            "largest submissions, or grade the class in parts."
        )
    entries: dict[PurePosixPath, Opener | None] = {}
    for member in members:
        text = member.filename
        # macOS writes UTF-8 without the flag that says so, which reads as CP437.
        if not member.flag_bits & _UTF8_FLAG:
            with suppress(UnicodeError):
                text = text.encode("cp437").decode()
        name = PurePosixPath(text.replace("\\", "/").lstrip("/"))
        if not _is_ignored(name):
            entries[name] = None if member.is_dir() else partial(archive.open, member)
    # Compressing a directory puts everything under that directory's name.
    roots = {name.parts[0] for name in entries}
    children = [name for name in entries if len(name.parts) > 1]
    has_own_notebook = any(
        len(name.parts) == 2
        and name.suffix in (".ipynb", ".json")
        and not _match_lms_name(name.name, is_file=True)
        for name in children
    )
    if len(roots) == 1:
        root = roots.pop()
        is_wrapper = root == path.stem or not has_own_notebook
        if is_wrapper and children and not _MOODLE_NAME.fullmatch(root):
            return {n.relative_to(root): opener for n, opener in entries.items()}
    return entries


def _is_ignored(name: PurePosixPath) -> bool:
    is_hidden = any(part.startswith((".", "__MACOSX")) for part in name.parts)
    return is_hidden or not name.parts


def _match_lms_name(name: str, *, is_file: bool) -> re.Match[str] | None:
    match = _MOODLE_NAME.fullmatch(name)
    return match or (_CANVAS_NAME.fullmatch(name) if is_file else None)


def _group_by_student(
    path: Path, entries: dict[PurePosixPath, Opener | None]
) -> list[Submission]:
    submissions: dict[tuple[str, str], Submission] = {}
    for name, opener in entries.items():
        if _is_ignored(name):
            continue
        first, *rest = (
            unicodedata.normalize("NFC", part.encode(errors="replace").decode())
            for part in name.parts
        )
        is_file = bool(opener) and not rest
        if match := _match_lms_name(first, is_file=is_file):
            key = match["name"] or match["id"], match["id"]
        elif not is_file:
            key = first, ""
        elif name.suffix.lower() in (".ipynb", ".json"):
            key = PurePosixPath(first).stem, ""
        else:
            continue
        submission = submissions.setdefault(key, Submission(*key))
        if opener:
            submission.files.append(SubmittedFile("/".join(rest) or first, opener))
    if not submissions:
        raise CourseError(
            f"{path} has no submissions. It needs one subdirectory for each student, "
            "or the files that Moodle or Canvas exports."
        )
    name_counts = Counter(name for name, _ in submissions)
    for submission in submissions.values():
        if name_counts[submission.student] > 1 and submission.lms_id:
            submission.student += f" ({submission.lms_id})"
    return sorted(submissions.values(), key=lambda s: s.student.casefold())
