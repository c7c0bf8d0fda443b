import csv

import pytest

from forestlab.publish.errors import CourseError
from forestlab.publish.grading.gradebook import read_roster
from forestlab.publish.grading.results import StudentResult
from forestlab.publish.grading.spreadsheet import escape_name

MOODLE = """Identifier,"Full name","Email address",Status,Grade,"Maximum Grade",\
"Last modified (grade)"
"Participant 7","Li Wei",a@example.org,Submitted,,20.00,-
"Participant 8","Li Wei",b@example.org,Submitted,12.50,20.00,-
"Participant 9",=Zoë,c@example.org,Submitted,,20.00,-
"""
CANVAS = """Student,ID,SIS Login ID,Section,Lab 1 (301),Quiz (302),Final Score
,,,,Manual Posting,,
    Points Possible,,,,10.00,5.00,(read only)
"Wei, Li",41,0071,A,,5.00,50
"Ng, Zoë",42,0072,A,EX,4.00,40
"""


def load_roster(tmp_path, text, assignment=""):
    (tmp_path / "roster.csv").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return read_roster(tmp_path / "roster.csv", assignment)


def format_rows(roster, totals):
    text = roster.format_gradebook(totals, 4).decode("utf-8-sig")
    return list(csv.reader(text.splitlines()))


def test_moodle_grade_is_scaled_and_other_grades_are_kept(tmp_path):
    assert format_rows(load_roster(tmp_path, MOODLE), {"7": 3, "9": 0}) == [
        ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"],
        ["Participant 7", "Li Wei", "15", "20.00", "-"],
        ["Participant 8", "Li Wei", "12.5", "20.00", "-"],
        ["Participant 9", "'=Zoë", "0", "20.00", "-"],
    ]


@pytest.mark.parametrize(
    "text", [CANVAS, CANVAS.replace(",", ";").replace("; ", ", ").replace(".", ",")]
)
def test_canvas_gradebook_has_only_the_named_assignment(tmp_path, text):
    assert format_rows(load_roster(tmp_path, text, "Lab 1"), {"41": 3}) == [
        ["Student", "ID", "SIS Login ID", "Section", "Lab 1 (301)"],
        ["Points Possible", "", "", "", "10"],
        ["Wei, Li", "41", "0071", "A", "7.5"],
        ["Ng, Zoë", "42", "0072", "A", "EX"],
    ]


def test_new_canvas_assignment_is_worth_the_labs_points(tmp_path):
    rows = format_rows(load_roster(tmp_path, CANVAS, "Lab 2"), {"41": 3})
    assert [row[-1] for row in rows] == ["Lab 2", "4", "3", ""]


def test_students_match_by_id_or_a_unique_name(tmp_path):
    results = [
        StudentResult("x", "9"),
        *map(StudentResult, ["Li Wei", "B@example.org"]),
    ]
    matches = load_roster(tmp_path, MOODLE).match_results(results)
    assert matches == {"9": results[0], "8": results[2]}
    assert "2 rows of the roster match" in results[1].status
    assert (results[3].lms_id, results[3].status[:7]) == ("7", "missing")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "neither Moodle's"),
        (CANVAS, r"one of: Lab 1 \(301\), Quiz"),
        (MOODLE.replace("20.00", ""), "grade type to Point"),
        (MOODLE.replace("Participant 8", "Participant 7"), "id twice"),
    ],
)
def test_unusable_roster_is_refused(tmp_path, text, message):
    with pytest.raises(CourseError, match=message):
        load_roster(tmp_path, text)


def test_only_names_that_a_spreadsheet_would_change_are_escaped():
    for name in ["=A1", "+1", "-x", "@x", " =A1", "007", "1e5", "3-4", "1" * 17]:
        assert escape_name(name) == f"'{name}"
    for name in ["Zoë O'Hara", "31415926", "a-b", "3M"]:
        assert escape_name(name) == name
