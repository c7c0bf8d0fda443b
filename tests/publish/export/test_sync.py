"""A directory is brought up to date, and every edit in it is kept."""

import hashlib
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forestlab.publish.errors import CourseError
from forestlab.publish.export.sync import RECORD_FILE, sync_directory
from tests.publish.export.support import write_files
from tests.sample_course import contents

_PATHS = st.sampled_from(["a", "b", "solutions/a"])
_FILES = st.dictionaries(_PATHS, st.sampled_from([b"one", b"two", b""]))


@given(st.lists(st.tuples(st.sets(_PATHS, max_size=1), _FILES), max_size=6))
def test_directory_has_the_expected_files_plus_every_edit(history):
    with tempfile.TemporaryDirectory() as name:
        directory, edits = Path(name), {}
        for edited_paths, expected_files in history:
            edits |= dict.fromkeys(edited_paths, b"my work")
            sync_directory(write_files(directory, edits), expected_files)
            actual_files = contents(directory)
            del actual_files[RECORD_FILE]
            assert actual_files == expected_files | edits


def test_version_1_record_opens_and_leaves_no_empty_directory(tmp_path):
    path = "forestlab/course/data/README.md"
    record = {"version": 1, "files": {path: hashlib.sha256(b"old\n").hexdigest()}}
    write_files(tmp_path, {path: "old\r\n", RECORD_FILE: json.dumps(record)})
    assert sync_directory(tmp_path, {"forestlab/paths.py": b""}).removed == [path]
    assert not (tmp_path / "forestlab/course").exists()


@pytest.mark.parametrize(
    "record",
    [
        "<<<<<<< HEAD",
        json.dumps({"version": 2, "files": {}}),
        json.dumps({"version": 1, "files": {"../elsewhere": "0"}}),
    ],
)
def test_unreadable_record_stops_before_any_change(tmp_path, record):
    (tmp_path / RECORD_FILE).write_text(record)
    with pytest.raises(CourseError, match="not a version 1 record"):
        sync_directory(tmp_path, {"a": b"one"})
    assert list(contents(tmp_path)) == [RECORD_FILE]
