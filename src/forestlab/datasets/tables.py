"""Loads a user's delimited text file, and refuses one with two possible readings."""

import csv
import io
import unicodedata
from collections import Counter
from os import PathLike
from pathlib import Path

import pandas as pd

MAX_FILE_BYTES = 50_000_000
_MISSING_VALUES = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
# By decimal mark. The other mark, a space or an apostrophe may separate thousands.
_THOUSANDS = {".": "[, '\u00a0\u202f]", ",": "[. '\u00a0\u202f]"}
_NUMBER_PATTERNS = {
    mark: rf"[-+]?(?:(?:[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+|[0-9]+)"
    rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    for mark, thousands in _THOUSANDS.items()
}

type RowsByLine = dict[int, list[str]]


def load_table(
    path: str | PathLike[str],
    *,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
) -> pd.DataFrame:
    """Read a CSV file as a spreadsheet saves it.

    Parameters
    ----------
    path : str or path
        A file of at most 50 MB, with a header and at least two columns.
    encoding : str, default="utf-8"
        The file's text encoding. A byte order mark is ignored.
    separator : str, optional
        The character between columns. By default, the comma, semicolon, tab or
        vertical bar that divides the most rows equally.
    decimal : {".", ","}, optional
        The decimal mark. By default, the one that the file's numbers show.
    header_line : int, optional
        The line of the column names, from 1. By default, the first with two values.

    Returns
    -------
    DataFrame
        A column is numeric if all its values are numbers with no leading zero. Other
        columns, including dates, are text. Empty rows are dropped.

    Raises
    ------
    ValueError
        If the file is malformed or ambiguous. The message gives the remedy.
    """
    if decimal not in (None, *_THOUSANDS):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    text = _read_text(Path(path), encoding)
    separator = separator or _detect_separator(text)
    table = _build_table(_split_rows(text, separator), header_line)
    return _convert_numbers(table, separator, decimal)


def _read_text(path: Path, encoding: str) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(
            f"{path.name} is over {MAX_FILE_BYTES:,} bytes. Use pandas.read_csv."
        )
    message = (
        f"{path.name} is not {encoding} text. Save it as CSV UTF-8, or pass its "
        'encoding: encoding="cp1252" for a CSV from Western European or American '
        'Windows, or encoding="utf-16" for "Unicode text".'
    )
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError as error:
        raise ValueError(message) from error
    if "\0" in text:
        raise ValueError(message)
    # Composed accents, so that names equal those typed on a keyboard.
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


def _split_rows(text: str, separator: str, *, strict: bool = True) -> RowsByLine:
    """Return the rows that are not empty, by the line on which each starts."""
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    rows, line = {}, 1
    try:
        for row in reader:
            if any(values := [value.strip() for value in row]):
                rows[line] = values
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Line {line} is not valid CSV ({error}). Check its quotation marks."
        ) from error
    return rows


def _detect_separator(text: str) -> str:
    sample = "\n".join(text[:100_000].split("\n")[:200])
    row_counts = {}
    for separator in ",;\t|":
        rows = _split_rows(sample, separator, strict=False).values()
        widths = Counter(len(row) for row in rows if len(row) > 1)
        row_counts[separator] = max(widths.values(), default=0)
    highest_count = max(row_counts.values())
    if not highest_count:
        raise ValueError(
            "No comma, semicolon or tab divides the file into columns. Save it as CSV, "
            "or pass separator=."
        )
    best = [key for key, count in row_counts.items() if count == highest_count]
    if len(best) > 1:
        options = " or ".join(f"separator={key!r}" for key in best)
        raise ValueError(f"The column separator is ambiguous. Pass {options}.")
    return best[0]


def _build_table(rows: RowsByLine, header_line: int | None) -> pd.DataFrame:
    """Return the text values under the header, indexed by line."""
    if header_line is None:
        lines = (line for line, row in rows.items() if sum(map(bool, row)) > 1)
        header_line = next(lines, 1)
    body = {line: row for line, row in rows.items() if line > header_line}
    if header_line not in rows or not body:
        raise ValueError(
            f"There is no header with rows below it at line {header_line}."
        )
    names = rows[header_line]
    remedy = f"If line {header_line} is not the header, pass header_line=."
    for line, row in body.items():
        if len(row) != len(names):
            raise ValueError(
                f"Line {line} has {len(row)} values, but the header has {len(names)}. "
                f"Correct or delete that line. {remedy}"
            )
    table = pd.DataFrame(list(body.values()), index=list(body), columns=names)
    table = table.loc[:, (table.columns != "") | (table != "").any().to_numpy()]
    # R and pandas write their row labels under an empty name.
    table.columns = pd.Index([table.columns[0] or "row_label", *table.columns[1:]])
    for name, count in Counter(table.columns).items():
        if not name or count > 1:
            problem = f"repeats the name {name!r}" if name else "has an empty name"
            raise ValueError(f"The header {problem}. Name each column once. {remedy}")
    return table.mask(table.isin(_MISSING_VALUES))


def _convert_numbers(
    table: pd.DataFrame, separator: str, decimal: str | None
) -> pd.DataFrame:
    columns = {
        name: table[name].dropna().astype(str).str.replace("\u2212", "-")
        for name in table
    }
    marks_by_name = {
        name: [
            mark
            for mark, pattern in _NUMBER_PATTERNS.items()
            if decimal in (None, mark) and values.str.fullmatch(pattern).all()
        ]
        for name, values in columns.items()
        if not values.str.match("0[0-9]").any()  # a code, such as 007
    }
    file_marks = {marks[0] for marks in marks_by_name.values() if len(marks) == 1}
    for name, marks in marks_by_name.items():
        values = columns[name]
        if len(marks) > 1 and len(marked := values[values.str.contains("[.,]")]):
            if len(file_marks) == 1:
                marks = list(file_marks)
            elif separator != "," or "," in marked.iloc[0]:
                raise ValueError(
                    f"Line {marked.index[0]}, column {name!r}: the mark in "
                    f"{marked.iloc[0]!r} may separate decimals or thousands. Pass "
                    'decimal="." or decimal=",".'
                )
        if marks:
            digits = values.str.replace(_THOUSANDS[marks[0]], "", regex=True)
            table[name] = pd.to_numeric(digits.str.replace(",", "."))
    return table.reset_index(drop=True)
