"""Writes citations by author and year, and the references that they name."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from pybtex.database import Entry, Person, parse_string
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text

from forestlab.publish.errors import CourseError
from forestlab.publish.export.markdown.markup import escape_text
from forestlab.publish.source.course import Course
from forestlab.publish.source.files import read_text


@dataclass
class Bibliography:
    course: Course
    cited_keys: list[str] = field(default_factory=list)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        entries: dict[str, Entry] = {}
        for path in self.course.settings.bibtex_paths:
            try:
                data = parse_string(read_text(self.course.root, path), "bibtex")
            except PybtexError as error:
                raise CourseError(f"{path}: not valid BibTeX: {error}") from None
            entries |= {key.lower(): entry for key, entry in data.entries.items()}
        return entries

    def format_citation(self, role_name: str, content: str) -> str:
        is_textual = bool(re.search(r":c?t", role_name))
        citations = []
        for key in re.sub(r"\{.*?\}", "", content).lower().split(","):
            if entry := self.entries.get(key := key.strip()):
                self.cited_keys.append(key)
                names, year = _list_surnames(entry), _get_field(entry, "year")
                authors = f"{names[0]} et al." if names[2:] else " and ".join(names)
                citation = f"{authors} ({year})" if is_textual else f"{authors}, {year}"
                citations.append(citation)
            else:
                citations.append(escape_text(key))
        return "; ".join(citations) if is_textual else f"({'; '.join(citations)})"

    def format_reference(self, key: str) -> str:
        entry = self.entries[key]
        authors = f"{', '.join(_list_surnames(entry))} ({_get_field(entry, 'year')})"
        fields = ("title", "journal", "booktitle", "publisher")
        parts = filter(None, (_get_field(entry, name) for name in fields))
        return f"{'. '.join([authors, *parts])}."


def _list_surnames(entry: Entry) -> list[str]:
    people: list[Person] = entry.persons.get("author") or entry.persons.get(
        "editor", []
    )
    names = (" ".join(person.prelast_names + person.last_names) for person in people)
    return [_decode_latex(name) for name in names] or [_get_field(entry, "title")]


def _get_field(entry: Entry, name: str) -> str:
    return _decode_latex(entry.fields.get(name, "n.d." if name == "year" else ""))


def _decode_latex(text: str) -> str:
    return escape_text(Text.from_latex(text).render_as("text"))
