"""Finds mistakes that span several cells of a page."""

import re
from collections.abc import Iterator

from forestlab.publish.source.code import find_calls, find_names
from forestlab.publish.source.page import Page, get_info, make_source_error

_GLUE_REFERENCE = re.compile(r"\{glue(?::\w*)?\}(?:`| +)(?P<key>[^`:\s]+)")


def require_stated_numbers(page: Page) -> None:
    """Require each number given to `stated` to be in the text above its claim."""
    text = ""
    for cell in page.cells:
        info = get_info(cell)
        if info.role in ("text", "hint", "quiz"):
            text += f"\n{cell.source}"
        elif info.role == "claim":
            for number, offset in find_calls(cell.source, "stated"):
                if not re.search(rf"(?<![\d.]){re.escape(number)}(?![.,]?\d)", text):
                    message = f"the text above this claim does not say {number!r}."
                    line = info.content_line + offset
                    raise make_source_error(page.path, line, message)
        else:
            text = ""


def find_solution_uses(page: Page) -> Iterator[tuple[int, str]]:
    """Yield the line and description of each use of a solution outside solutions.

    Withheld solutions are executed, so such a use would show their results.
    """
    public_names: set[str] = set()
    solution_names: set[str] = set()
    solution_keys: set[str] = set()
    for cell in page.select_cells("code", "claim"):
        info = get_info(cell)
        bound, read = find_names(cell.source)
        if info.in_solution:
            solution_names |= bound
            solution_keys |= {key for key, _ in find_calls(cell.source, "glue")}
            continue
        public_names |= bound
        for name in sorted(read & solution_names - public_names):
            yield (
                info.line,
                f"this cell uses `{name}`, which only a solution defines. Define it "
                "outside the solution, or move this cell into the solution.",
            )
    for cell in page.remove_solutions().select_cells("text", "hint", "quiz"):
        for match in _GLUE_REFERENCE.finditer(cell.source):
            if match["key"] in solution_keys:
                yield (
                    get_info(cell).content_line
                    + cell.source.count("\n", 0, match.start()),
                    f"`{match['key']}` is glued in a solution, and shown outside it. "
                    "Move this text into the solution.",
                )
