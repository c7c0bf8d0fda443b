"""Fills in Moodle's grading worksheet or Canvas's gradebook, for import."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from forestlab.publish.errors import CourseError
from forestlab.publish.grading.results import StudentResult, format_points
from forestlab.publish.grading.spreadsheet import escape_formula, serialize_rows

type Row = dict[str, str]

MAX_ROSTER_BYTES = 20 * 10**6
# Moodle's import needs Identifier, Grade and the time of the last grade.
_MOODLE_COLUMNS = [
    *("Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)")
]
_CANVAS_COLUMNS = [
    *("Student", "ID", "SIS User ID", "SIS Login ID", "Integration ID"),
    *("Root Account", "Section"),
]
_ALIAS_COLUMNS = [
    *("Full name", "Email address", "ID number", "Username"),
    *("Student", "SIS User ID", "SIS Login ID"),
]


@dataclass(frozen=True)
class RosterEntry:
    row: Row
    lms_id: str
    name: str
    maximum: float | None  # of the assignment, if the roster gives it

    def has_alias(self, name: str) -> bool:
        aliases = (self.row.get(column, "") for column in _ALIAS_COLUMNS)
        return _normalize_name(name) in map(_normalize_name, aliases)


@dataclass(frozen=True)
class Roster:
    columns: list[str]  # to write
    grade_column: str
    entries: list[RosterEntry]
    is_canvas: bool

    def match_results(self, results: list[StudentResult]) -> dict[str, StudentResult]:
        """Map each entry's id to its result. Add a result for each absent student."""
        matches: dict[str, list[StudentResult]] = {e.lms_id: [] for e in self.entries}
        for result in results:
            ids = [result.lms_id] if result.lms_id in matches else []
            if not result.lms_id:
                ids = [e.lms_id for e in self.entries if e.has_alias(result.student)]
            if len(ids) == 1:
                matches[ids[0]].append(result)
            else:
                result.problems.append(
                    f"not in gradebook.csv: {len(ids)} rows of the roster match"
                )
        for entry in self.entries:
            found = matches[entry.lms_id]
            if not found:
                problems = ["missing: in the roster, but no submission matches"]
                results.append(
                    StudentResult(entry.name, entry.lms_id, problems=problems)
                )
            for result in found if len(found) > 1 else []:
                result.problems.append(
                    f"not in gradebook.csv: {len(found)} submissions match {entry.name}"
                )
        return {key: found[0] for key, found in matches.items() if len(found) == 1}

    def format_gradebook(self, totals: dict[str, float], possible: float) -> bytes:
        """Scale `totals`, by id, to the assignment. Other students keep their grade."""
        rows = [self.columns]
        if self.is_canvas:
            maximum = format_points(self.entries[0].maximum or possible)
            rows.append(["Points Possible", *[""] * (len(self.columns) - 2), maximum])
        for entry in self.entries:
            row = {name: escape_formula(text) for name, text in entry.row.items()}
            grade = entry.row.get(self.grade_column, "")
            if (number := _parse_number(grade)) is not None:
                row[self.grade_column] = format_points(number)
            if possible and entry.lms_id in totals:
                scaled = totals[entry.lms_id] / possible * (entry.maximum or possible)
                row[self.grade_column] = format_points(round(scaled, 2))
            rows.append([row.get(column, "") for column in self.columns])
        return serialize_rows(rows)


def read_roster(path: Path, assignment: str) -> Roster:
    """Read a roster. `assignment` is the Canvas column to fill, which may be new."""
    header, rows = _read_rows(path)
    if {"Identifier", "Grade", "Last modified (grade)"} <= {*header}:
        roster = _parse_moodle(path, header, rows)
    elif {"Student", "ID", "Section"} <= {*header}:
        roster = _parse_canvas(path, header, rows, assignment)
    else:
        raise CourseError(
            f"{path} is neither Moodle's grading worksheet (columns Identifier, Grade "
            "and Last modified (grade)) nor Canvas's gradebook (Student, ID and "
            "Section). Export it in English, and pass it unedited."
        )
    ids = [entry.lms_id for entry in roster.entries]
    if not ids or len({*ids}) < len(ids):
        problem = "lists a student's id twice" if ids else "lists no student"
        raise CourseError(f"{path} {problem}. Export it again.")
    return roster


def _read_rows(path: Path) -> tuple[list[str], list[Row]]:
    if path.stat().st_size > MAX_ROSTER_BYTES:
        raise CourseError(f"{path} is over the limit of {MAX_ROSTER_BYTES:,} bytes.")
    try:
        text = path.read_text(encoding="utf-8-sig").strip()
        # Canvas separates with semicolons where the comma is the decimal mark.
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        csv.field_size_limit(MAX_ROSTER_BYTES)
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
        header, *rows = [[cell.strip() for cell in row] for row in reader] or [[]]
    except (UnicodeDecodeError, csv.Error) as error:
        raise CourseError(
            f"{path} cannot be read: {error}. Export it again, or save it as CSV UTF-8."
        ) from None
    for row in rows:
        if any(row[len(header) :]):
            raise CourseError(
                f"{path}: the row of {row[0]!r} has {len(row)} fields, and the header "
                f"has {len(header)}. Export it again."
            )
    padded = ([*row, *[""] * len(header)] for row in rows if any(row))
    return header, [dict(zip(header, row, strict=False)) for row in padded]


def _parse_moodle(path: Path, header: list[str], rows: list[Row]) -> Roster:
    entries = []
    for row in rows:
        identifier, maximum = row["Identifier"], row.get("Maximum Grade", "")
        match = re.fullmatch(r"\D*(\d+)", identifier)
        if not match or not _parse_number(maximum):
            raise CourseError(
                f"{path}: a row has Identifier {identifier!r} and Maximum Grade "
                f"{maximum!r}. Both need a number: set the assignment's grade type to "
                "Point, and export it again."
            )
        name = row.get("Full name") or identifier
        entries.append(RosterEntry(row, match[1], name, _parse_number(maximum)))
    columns = [column for column in _MOODLE_COLUMNS if column in header]
    return Roster(columns, "Grade", entries, is_canvas=False)


def _parse_canvas(
    path: Path, header: list[str], rows: list[Row], assignment: str
) -> Roster:
    titles = {c: m[1] for c in header if (m := re.fullmatch(r"(.+) \(\d+\)", c))}
    matches = [c for c, title in titles.items() if assignment in (c, title)]
    if not assignment or len(matches) > 1 or assignment in _CANVAS_COLUMNS:
        raise CourseError(
            f"{path} is a Canvas gradebook. Pass --assignment with the name of a new "
            f"assignment, or one of: {', '.join(titles) or 'none exists'}."
        )
    if not matches:
        print(f"{path} has no assignment {assignment!r}, so Canvas will create it.")
    column = matches[0] if matches else assignment
    possible = (row for row in rows if row["Student"] == "Points Possible")
    text = next(possible, {}).get(column, "")
    maximum = _parse_number(text)
    if matches and maximum is None:
        raise CourseError(
            f"{path}: Points Possible for {column} is {text!r}, not a number. Export "
            "it again."
        )
    entries = [
        RosterEntry(row, row["ID"], row["Student"], maximum)
        for row in rows
        if row["ID"]
    ]
    for entry in entries:
        if not entry.lms_id.isdecimal():
            message = f"the ID {entry.lms_id!r} is not a whole number. Export it again."
            raise CourseError(f"{path}: {message}")
    columns = [name for name in _CANVAS_COLUMNS if name in header]
    return Roster([*columns, column], column, entries, is_canvas=True)


def _parse_number(text: str) -> float | None:
    """Both systems write two decimals, after a point or a comma."""
    if match := re.fullmatch(r"(-?\d+(?:[.,]\d{3})*)(?:[.,](\d{1,2}))?", text):
        return float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}")
    return None


def _normalize_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().strip()
