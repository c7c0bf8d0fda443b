"""Reading a course's sources."""

from contextlib import suppress

import nbformat
import pytest

from forestlab.publish.errors import CourseError
from forestlab.publish.source.blocks import split_cell
from forestlab.publish.source.course import load_course
from forestlab.publish.source.duration import estimate_duration
from forestlab.publish.source.exercises import group_exercises
from forestlab.publish.source.markdown import create_block_parser
from forestlab.publish.source.page import get_info
from forestlab.publish.source.reader import read_notebook
from forestlab.publish.source.settings import load_settings
from tests import labs
from tests.support import make_cell, write_course

START = "```{exercise-start} Add\n:label: add\n```\n"
SOLUTION = "```{solution-start}\n```\nThe secret.\n"
END = "```{solution-end}\n```\n"
CLAIM = '```{code-cell} ipython3\n:tags: [claim]\nstated("0.4", 0.4)\n```\n'


def read_lab(directory, body, solutions="open", **saving):
    """The body starts on line 3."""
    write_course(directory, {"labs/03-try": ""}, forestlab_solutions=solutions)
    file = directory / "labs/03-try.md"
    file.write_text(f"# Try\n\n{body}", **{"encoding": "utf-8"} | saving)
    return load_course(directory).pages["labs/03-try"]


def list_sources(page):
    return [cell.source for cell in page.cells if cell.source]


def test_solutions_are_removed_and_exercises_numbered(tmp_path):
    page = read_lab(
        tmp_path, f"{START}Task.\n{SOLUTION}{END}See [](#add), not `[](#add)`."
    )
    assert list_sources(page.remove_solutions()) == [
        "# Lab 1: Try",
        "Task.",
        "See [Exercise 1.1](#add), not `[](#add)`.",
    ]


def test_crlf_and_a_bom_change_nothing(tmp_path):
    body = f"{START}Adélie.\n{SOLUTION}{END}"
    windows = read_lab(tmp_path, body, encoding="utf-8-sig", newline="\r\n")
    clean = read_lab(tmp_path, body)
    assert list_sources(windows) == list_sources(clean)
    assert list(map(get_info, windows.cells)) == list(map(get_info, clean.cells))


def test_text_inside_a_start_fence_is_kept(tmp_path):
    body = "```{exercise-start}\n:label: a\n\nTask.\n```\n"
    body += "```{solution-start}\nSecret.\n```\n"
    page = read_lab(tmp_path, body + END)
    assert list_sources(page)[1:] == ["Task.", "Secret."]
    assert list_sources(page.remove_solutions())[1:] == ["Task."]


FORMS = [
    START + SOLUTION + END,
    START
    + "```{exercise-end}\n```\nBetween.\n\n```{solution-start} add\n```\nThe secret.\n"
    + END,
    "```{exercise} Add\n:label: add\nTask.\n```\n```{solution} add\nThe secret.\n```\n",
    ":::{exercise}\n:label: add\nTask.\n:::\n\n"
    "::::{solution} add\n:::{note}\nThe secret.\n:::\n::::\n",
    START + "```{code-cell}\nx = ...\n```\n```{solution}\nThe secret.\n```\n",
    START + "~~~{solution}\nThe secret.\n~~~\n",
]


@pytest.mark.parametrize("body", FORMS)
def test_every_form_of_solution_is_withheld(tmp_path, body):
    page = read_lab(tmp_path, body)
    assert "secret" in "".join(list_sources(page))
    assert "secret" not in "".join(list_sources(page.remove_solutions()))


@pytest.mark.parametrize("prefix", [None, "    ", "> ", "- "])
@pytest.mark.parametrize("body", FORMS, ids=range(len(FORMS)))
def test_one_damaged_line_never_publishes_a_solution(tmp_path, body, prefix):
    lines = body.split("\n")
    settings = load_settings(labs.ROOT)
    parser = create_block_parser(settings.markdown)
    for index, line in enumerate(lines):
        if prefix is None and "{solution" in line:
            continue  # without its directive, the text is not a solution
        damaged = [*lines[:index], prefix + line if prefix else "", *lines[index + 1 :]]
        (tmp_path / "a.md").write_text("\n".join(damaged))
        with suppress(CourseError):
            notebook = read_notebook(tmp_path, "a.md", settings)
            blocks = [b for c in notebook.cells for b in split_cell("a.md", c, parser)]
            cells, _ = group_exercises("a.md", blocks, 1)
            public = [cell.source for cell in cells if not get_info(cell).in_solution]
            assert "secret" not in "".join(public), damaged


@pytest.mark.parametrize(
    ("body", "line", "message"),
    [
        (START + SOLUTION, 6, "never ends"),
        (SOLUTION + END, 3, "follows no exercise"),
        (START + "````{hint}\nUnclosed.\n" + SOLUTION + END, 8, "not closed"),
        (START + "```{soluton-start}\n```\n" + END, 8, "out of order"),
        (START + "```{solution_start}\n```\n" + END, 6, "misspelt"),
        ("````{note}\n```{solution} add\nSecret\n```\n````", 4, "top level"),
        (START + SOLUTION + "\n## Next\n" + END, 10, "no heading"),
        (START + SOLUTION + "```{solution-end}\nText\n```\n", 9, "takes no text"),
        ((START + SOLUTION + END) * 2, 11, "already in use"),
        ("```{exercise}\n:minutes: ten\n```", 3, "minutes"),
        ("```{exercise}\n:optinal:\n```", 3, "optinal"),
        ("```{exercise}\n:points: -1\n```", 3, "0 or more"),
        ("```{exercise}\n:editor:\n```", 3, "needs starter code"),
        ("It is 0.43.\n" + CLAIM, 6, "does not say '0.4'"),
        ("```{quiz}\nWhy?\n\n- [ ] a\n  > b\n```", 3, "a quiz needs"),
        ("```{code-cell}\n---\ntags: [a\n---\n1\n```", 3, "cannot be read"),
    ],
)
def test_mistake_is_reported_at_its_line(tmp_path, body, line, message):
    with pytest.raises(CourseError, match=rf"^labs/03-try\.md:{line}: .*{message}"):
        read_lab(tmp_path, body)


@pytest.mark.parametrize(
    "use", [make_cell("print(secret)"), "It is {glue:text}`key:.1f`."]
)
def test_withheld_result_cannot_be_shown_outside_its_solution(tmp_path, use):
    inside = make_cell("secret = 1") + make_cell("glue('key', 1)", ":tags: [claim]")
    with pytest.raises(CourseError, match=r"[Mm]ove this (cell|text)"):
        read_lab(tmp_path, START + SOLUTION + inside + END + use, "withheld")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"{", "not a valid notebook"),
        (b"[]", "not a valid notebook"),
        (b"\n\xe9", ":2: not UTF-8"),
    ],
)
def test_damaged_notebook_is_an_error(tmp_path, content, message):
    write_course(tmp_path, {"a": ""})
    (tmp_path / "a.md").rename(tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(CourseError, match=rf"a\.ipynb.*{message}"):
        load_course(tmp_path)


def test_lab_can_be_a_notebook(tmp_path):
    write_course(tmp_path, {"labs/a": ""})
    (tmp_path / "labs/a.md").unlink()
    cells = [
        nbformat.v4.new_markdown_cell(f"# A\n\n{START}"),
        nbformat.v4.new_code_cell("x = ..."),
        nbformat.v4.new_markdown_cell(f"Text\n\n{SOLUTION}"),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "labs/a.ipynb")
    with pytest.raises(
        CourseError, match=r"a\.ipynb: cell 3, line 3: `add` never ends"
    ):
        load_course(tmp_path)
    cells.append(nbformat.v4.new_markdown_cell(END))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "labs/a.ipynb")
    assert load_course(tmp_path).labs[0].select_cells("starter")[0].source == "x = ..."


def test_numbers_follow_the_contents_and_dropped_labs_become_text(tmp_path):
    links = "[Lab 7](07-b.md), [Lab 5](05-a.md), [](#add), [](#sum)"
    pages = {
        "labs/09-c": f"# Lab 9: C\n\n{links}",
        "labs/07-b": f"# Lab 7: B\n\n{START}{SOLUTION}{END}",
        "labs/05-a": f"# Lab 5: A\n\n{START.replace('add', 'sum')}{SOLUTION}{END}",
    }
    write_course(tmp_path, pages)
    del pages["labs/05-a"]
    write_course(tmp_path, pages, forestlab_solutions={"05-a": "open"})
    assert list_sources(load_course(tmp_path).labs[0]) == [
        "# Lab 1: C",
        "[Lab 2](07-b.md), the lab “A”, [Exercise 2.1](#add), "
        "an exercise in the lab “A”",
    ]


def test_duration_adds_reading_and_exercises(tmp_path):
    core = "```{exercise}\n:minutes: 7\n" + "word " * 500 + "\n```\n"
    optional = "```{exercise}\n:minutes: 9\n:optional:\nTask.\n```\n"
    page = read_lab(tmp_path, "word " * 260 + f"\n\n{core}{optional}")
    duration = estimate_duration(page)
    assert (duration.core_minutes, duration.optional_minutes) == (9, 9)
    assert "Task." not in list_sources(page.remove_optional_exercises())
