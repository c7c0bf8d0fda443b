"""Writes each lab's and exercise's current number into the links to it."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from forestlab.publish.source.files import read_text
from forestlab.publish.source.markdown import replace_outside_code
from forestlab.publish.source.page import Page, copy_cell, get_info

LAB_PREFIX = re.compile(r"^(?:Lab\s+\d+\b[:.]?\s*)?")
_LINK = (
    r"(?<!!)\[(?P<text>[^\[\]]*)\]\((?P<path>[^\s():#]*)(?:#(?P<anchor>[^\s()]+))?\)"
    r"|\{numref\}`(?P<label>[\w:.-]+)`"
)


@dataclass(frozen=True)
class References:
    lab_numbers: dict[str, int]  # by path
    exercise_names: dict[str, str]  # by label
    # Labs that have a file but are not in the contents: their titles.
    dropped_titles: dict[str, str]  # by path
    dropped_exercise_titles: dict[str, str]  # by the label of an exercise in one

    def rewrite_page(self, page: Page) -> Page:
        def rewrite_link(match: re.Match[str]) -> str:
            return self._rewrite_link(page, match)

        return page.replace_cells(
            [
                copy_cell(
                    cell,
                    get_info(cell),
                    source=replace_outside_code(_LINK, rewrite_link, cell.source),
                )
                if cell.cell_type == "markdown"
                else cell
                for cell in page.cells
            ]
        )

    def _rewrite_link(self, page: Page, match: re.Match[str]) -> str:
        text = match["text"] or ""
        if not match["path"]:
            label = match["anchor"] or match["label"]
            if label in self.exercise_names:
                return f"[{text or self.exercise_names[label]}](#{label})"
            if title := self.dropped_exercise_titles.get(label):
                return text or _fit_case(f"an exercise in the lab “{title}”", match)
            return match[0]
        directory = posixpath.dirname(page.path)
        target = posixpath.normpath(posixpath.join(directory, match["path"]))
        is_numbered = re.match(r"Lab\s+\d+\b", text)
        if title := self.dropped_titles.get(target):
            name = _fit_case(f"the lab “{title}”", match)
            return name if is_numbered or not text else text
        if is_numbered and target in self.lab_numbers:
            return re.sub(r"\d+", str(self.lab_numbers[target]), match[0], count=1)
        return match[0]


def _fit_case(phrase: str, link: re.Match[str]) -> str:
    """Capitalize `phrase` if `link` starts a sentence."""
    starts_sentence = re.search(
        r"(\A|[.?!]\s|\n\n|\n- )\Z", link.string[: link.start()]
    )
    return phrase[0].upper() + phrase[1:] if starts_sentence else phrase


def collect_references(root: Path, pages: list[Page]) -> References:
    dropped_titles = {}
    dropped_exercise_titles: dict[str, str] = {}
    listed = {page.path for page in pages}
    for file in sorted(root.glob("labs/[!.]*.md")):
        if (path := f"labs/{file.name}") not in listed:
            text = read_text(root, path)
            heading = re.search(r"^# +(.+)", text, re.MULTILINE)
            title = LAB_PREFIX.sub("", heading[1]) if heading else file.stem
            dropped_titles[path] = title
            labels = re.findall(r"^:label: *(\S+)", text, re.MULTILINE)
            dropped_exercise_titles |= dict.fromkeys(labels, title)
    return References(
        {page.path: page.lab_number for page in pages if page.lab_number},
        {k: v.name for page in pages for k, v in page.exercises.items()},
        dropped_titles,
        dropped_exercise_titles,
    )
