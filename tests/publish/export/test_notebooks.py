"""The cells of a lab's notebook."""

import re
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest

from forestlab.publish.export.class_repository import build_class_files
from forestlab.publish.export.layout import list_notebook_paths
from forestlab.publish.export.notebooks import create_notebook
from forestlab.publish.source.course import load_course
from tests.labs import ROOT
from tests.publish.export.support import (
    export_class,
    make_exercise,
    read_sources,
    write_lab,
)
from tests.sample_course import holding
from tests.support import make_cell, write_course

CHECKS = {"labs/checks/01-own.py": "def check_my_sum(total):\n    pass\n"}
GATED_EXERCISE = """
```{exercise-start}
:label: my-sum
```

Add.

```{code-cell} ipython3
total = ...
```

```{exercise-end}
```

Between.

```{solution-start} my-sum
```

```{code-cell} ipython3
total = 3
```

```{solution-end}
```

```{exercise} Why
:label: why

Explain.
```

```{solution} why
Because.
```
"""


def create_cells(root, *, solved=False):
    course = load_course(root)
    return create_notebook(course, course.labs[0], solved=solved).cells


def test_answers_and_checks_have_ids_and_metadata_from_their_labels(tmp_path):
    cells = create_cells(write_lab(tmp_path, GATED_EXERCISE, CHECKS))
    assert {c.id: c.metadata.forestlab for c in cells if "forestlab" in c.metadata} == {
        "title": {"role": "title"},
        "setup": {"role": "setup"},
        "exercise-my-sum": {"role": "exercise", "label": "my-sum"},
        "answer-my-sum": {"role": "answer", "label": "my-sum"},
        "check-my-sum": {"role": "check", "label": "my-sum"},
        "exercise-why": {"role": "exercise", "label": "why"},
        "written_answer-why": {"role": "written_answer", "label": "why"},
    }
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    assert code == ["from forestlab import check", "total = ...", 'check("my_sum")']


def test_solved_notebook_checks_the_solution_and_has_no_blank(tmp_path):
    cells = create_cells(write_lab(tmp_path, GATED_EXERCISE, CHECKS), solved=True)
    assert [cell.source for cell in cells[3:]] == [
        *["Add.", "Between.", "**Solution**", "total = 3", 'check("my_sum")'],
        *["### Exercise 1.2: Why", "Explain.", "**Solution**", "Because."],
    ]


def test_ids_are_valid_and_unique_for_any_label_or_repeated_cell(tmp_path):
    labels = ["a.b", "a:c", "é", "è", "x" * 70, "a", "a-2"]
    starter = make_cell("x = ...") * 2
    text = "".join(make_exercise(label, starter) for label in labels)
    ids = [c.id for c in create_cells(write_lab(tmp_path, text + make_cell("1") * 3))]
    assert len(set(ids)) == len(ids)
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", identifier) for identifier in ids)


def test_times_are_shown(tmp_path):
    text = make_exercise("a", options=":minutes: 7\n") + make_exercise(
        "b", options=":minutes: 1\n:optional:\n"
    )
    title, first, *_, second, _, _ = create_cells(write_lab(tmp_path, text))
    assert "About 7 minutes, and 1 more for the optional exercises." in title.source
    assert first.source.endswith("*About 7 minutes.*")
    assert second.source.endswith("*Optional. About 1 minute.*")


def test_hidden_cells_are_collapsed_and_magics_kept(tmp_path):
    text = make_cell("import myst_nb", ":tags: [remove-cell]") + make_cell(
        "%time 1 / 0", ":tags: [raises-exception]"
    )
    _, hidden, failing = create_cells(write_lab(tmp_path, text))
    assert hidden.metadata == {"jupyter": {"source_hidden": True}}
    assert hidden.source == "import forestlab.glue as myst_nb"
    assert (failing.source, failing.metadata.tags) == (
        "%time 1 / 0",
        ["raises-exception"],
    )


def test_glued_value_of_a_withheld_solution_stays_withheld(tmp_path, class_directory):
    def make_claim(key, value):
        return make_cell(f"glue({key!r}, {value})", ":tags: [claim]")

    solution = "It is {glue:text}`secret`.\n\n" + make_claim("secret", "'wom' + 'bat'")
    pages = {
        "labs/01-own": "# Own\n\n" + make_exercise("a", solution=solution),
        "labs/02-other": "# Other\n\n{glue:text}`../book/read.md::count:,d` and "
        "{glue:text}`01-own.md::secret`",
        "book/read": "# Read\n\n" + make_claim("count", 1200),
    }
    course = write_course(tmp_path / "course", pages, forestlab_solutions={2: "open"})
    assert not holding("wombat", export_class(course, class_directory))
    assert "1,200 and ?" in read_sources(class_directory / "02-other.ipynb")
    write_course(course, pages, forestlab_solutions="open")
    export_class(course, class_directory)
    assert "It is wombat." in read_sources(class_directory / "solutions/01-own.ipynb")


@pytest.fixture(scope="module")
def real_notebooks():
    course = load_course(ROOT)
    files = build_class_files(course, course.pages)
    return files, list_notebook_paths(course)


def test_real_notebooks_are_valid_with_no_dead_link_or_myst(real_notebooks):
    files, paths = real_notebooks
    assert paths
    for path in paths:
        notebook = nbformat.reads(files[path], as_version=4)
        nbformat.validate(notebook)
        assert files[path].decode() == f"{nbformat.writes(notebook)}\n"
        text = "\n".join(c.source for c in notebook.cells if c.cell_type == "markdown")
        assert not re.findall(r"\{[\w:-]+\}`|```\{|:::|\]\(#", text), path
        for target in re.findall(r"\]\((?!https?:)([^)]+\.\w+)\)", text):
            file = (Path("/", path).parent / unquote(target)).resolve()
            assert file.relative_to(file.anchor).as_posix() in files, (path, target)
