from zipfile import ZipFile

import pytest

from forestlab.publish.errors import CourseError
from forestlab.publish.grading import submissions
from forestlab.publish.grading.submissions import open_submissions
from tests.publish.grading.support import write_files


def write_zip(path, names):
    with ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, name)
    return path


def list_students(path):
    with open_submissions(path) as found:
        return [(s.student, s.lms_id, len(s.files)) for s in found]


LAYOUTS = {
    "moodle": (
        [
            "Zoë O'Hara_12_assignsubmission_file/a.ipynb",
            "Zoë O'Hara_12_assignsubmission_onlinetext/onlinetext.html",
            "Li Wei_7_assignsubmission_file_/a.ipynb",
            "Li Wei_8_assignsubmission_file_lab_1_2_b.ipynb",
        ],
        [("Li Wei (7)", "7", 1), ("Li Wei (8)", "8", 1), ("Zoë O'Hara", "12", 2)],
    ),
    "moodle, one student": (
        ["Li Wei_7_assignsubmission_file/work/a.ipynb"],
        [("Li Wei", "7", 1)],
    ),
    "canvas": (
        [
            "liwei_41_900_01-one.ipynb",
            "liwei_41_901_lab_2_3_final.ipynb",
            "oharazoë_LATE_42_902_a-1.ipynb",
            "LATE_anon_x7Yq2_903_a.ipynb",
            "ng_43_text.html",
        ],
        [
            *[("anon_x7Yq2", "anon_x7Yq2", 1), ("liwei", "41", 2)],
            *[("ng", "43", 1), ("oharazoë", "42", 1)],
        ],
    ),
    "directories": (
        [
            "a/x.ipynb",
            "a/._x.ipynb",
            "b/work/x.ipynb",
            "c.ipynb",
            "__MACOSX/a/x",
            "n.md",
        ],
        [("a", "", 1), ("b", "", 1), ("c", "", 1)],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_zip_and_directory_give_the_same_students(tmp_path, layout):
    names, expected = LAYOUTS[layout]
    directory = write_files(tmp_path / "in", dict.fromkeys(names, ""))
    assert list_students(directory) == expected
    assert list_students(write_zip(tmp_path / "in.zip", names)) == expected
    wrapped = write_zip(tmp_path / "class.zip", [f"class/{name}" for name in names])
    assert list_students(wrapped) == expected


@pytest.mark.parametrize("encoding", ["cp437", "utf-8"])
def test_accented_name_without_the_utf8_flag(tmp_path, encoding):
    name = "Zoë".encode(encoding)
    file = write_zip(tmp_path / "in.zip", ["Z" * len(name) + "/a.ipynb"])
    content = bytearray(file.read_bytes().replace(b"Z" * len(name), name))
    content[content.index(b"PK\1\2") + 9] &= ~0x08
    file.write_bytes(content)
    assert list_students(file) == [("Zoë", "", 1)]


def test_symbolic_link_is_not_followed(tmp_path):
    write_files(tmp_path, {"solved/a.ipynb": "", "in/a/notes.txt": ""})
    (tmp_path / "in/a/a.ipynb").symlink_to(tmp_path / "solved/a.ipynb")
    (tmp_path / "in/a/solved").symlink_to(tmp_path / "solved")
    assert list_students(tmp_path / "in") == [("a", "", 1)]


@pytest.mark.parametrize("limit", ["MAX_ZIP_BYTES", "MAX_ZIP_ENTRIES"])
def test_zip_over_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(submissions, limit, 1)
    with pytest.raises(CourseError, match="The limits are"):
        list_students(write_zip(tmp_path / "in.zip", ["a/a.ipynb", "b/a.ipynb"]))


def test_unusable_paths_are_refused(tmp_path):
    write_files(tmp_path, {"in.zip": "truncated"})
    for name, message in {
        "in.zip": "as a zip",
        "x": "not exist",
        "": "no submi",
    }.items():
        with pytest.raises(CourseError, match=message):
            list_students(tmp_path / name)
