"""Writes CSV files in which a student's name stays text."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)
# A spreadsheet would drop a leading zero, round a long number, or read a date.
_NUMBER_OR_DATE = re.compile(r"(?![1-9]\d{0,10}$)\d[\d.,/:eE-]*")


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def escape_name(name: str) -> str:
    return f"'{name}" if _NUMBER_OR_DATE.fullmatch(name) else escape_formula(name)


def serialize_rows(rows: Iterable[Iterable[str]]) -> bytes:
    """Excel needs the byte order mark to read UTF-8.

    Text is quoted, since some locales would split it at a semicolon.
    """
    stream = io.StringIO()
    csv.writer(stream, quoting=csv.QUOTE_ALL).writerows(rows)
    return stream.getvalue().encode("utf-8-sig", errors="replace")
