"""Quiz questions: a task list whose every option has its reason in a quotation."""

import hashlib
import re
from dataclasses import dataclass

from nbformat import NotebookNode

from forestlab.publish.source.page import get_info, make_source_error

_OPTION = re.compile(r"^- \[(?P<mark>[ xX])\] (?P<body>.*?)(?=^- \[|\Z)", re.M | re.S)
_MAX_OPTION_COUNT = 26


@dataclass(frozen=True)
class Option:
    letter: str
    text: str
    is_right: bool
    reason: str
    line: int


@dataclass(frozen=True)
class Quiz:
    question: str
    options: list[Option]

    @property
    def identifier(self) -> str:
        """Stays the same while the question and its options do, wherever they move."""
        texts = [self.question, *sorted(option.text for option in self.options)]
        return hashlib.sha256(" ".join(" ".join(texts).split()).encode()).hexdigest()[
            :10
        ]


def parse_quiz(path: str, cell: NotebookNode) -> Quiz:
    """Parse a cell whose role is `quiz`."""
    info = get_info(cell)
    matches = list(_OPTION.finditer(cell.source))
    options = []
    for index, match in enumerate(matches):
        text, *reason = re.split(r"\n\s*> ?", match["body"].strip())
        line = info.content_line + cell.source.count("\n", 0, match.start())
        letter, is_right = chr(ord("A") + index), match["mark"] != " "
        text = " ".join(text.split())
        options.append(Option(letter, text, is_right, " ".join(reason), line))
    if (
        not 2 <= len(options) <= _MAX_OPTION_COUNT
        or sum(option.is_right for option in options) != 1
        or not all(option.reason for option in options)
    ):
        raise make_source_error(
            path,
            info.line,
            f"a quiz needs 2 to {_MAX_OPTION_COUNT} `- [ ]` options, exactly one of "
            "them `- [x]`, and a `> reason` under each.",
        )
    return Quiz(cell.source[: matches[0].start()].strip(), options)
