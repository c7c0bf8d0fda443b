"""What a check tells the student."""

import re
from dataclasses import dataclass
from html import escape
from typing import Literal

type Status = Literal["not attempted", "right", "wrong"]

_HEADINGS = {
    "not attempted": ("○ Not attempted.", "#888888"),
    "right": ("✓ Right.", "#009E73"),
    "wrong": ("✗ Not yet.", "#D55E00"),
}


@dataclass(frozen=True, repr=False)
class Verdict:
    status: Status
    message: str
    mistake: str = ""  # the name of the recognised mistake, if any

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return f"{_HEADINGS[self.status][0]} {self.message}".strip()

    def _repr_html_(self) -> str:
        heading, colour = _HEADINGS[self.status]
        message = re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(self.message))
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="padding:.5em .8em;'
            f"white-space:pre-wrap;border-left:4px solid {colour};"
            f'background:{colour}18"><b>{heading}</b> {message}</div>'
        )
