"""A class gets the files that its labs use, at the same paths, and no others."""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from forestlab.datasets.bushfires import FILE_NAME
from forestlab.paths import PACKAGE
from forestlab.publish.export.lab_files import PACKAGE_DATA
from forestlab.publish.source.code import find_imports
from tests.labs import ROOT
from tests.publish.export.support import (
    export_class,
    make_exercise,
    read_notebook,
    replace_in,
    write_lab,
)
from tests.sample_course import configure, contents
from tests.support import make_cell

CHECK = "def check_total(total):\n    assert total == 3\n"
FILES = {
    "labs/x.csv": "1",
    "labs/starter.csv": "1",
    "labs/key.csv": "1",
    "labs/claim.csv": "1",
    "labs/helper.py": "from tools import sums\n\ndef read_key():\n"
    "    return open('key.csv').read()\n",
    "labs/tools/__init__.py": "",
    "labs/tools/sums.py": "from . import one",
    "labs/tools/one.py": "",
    "labs/tools/unused.py": "",
    "labs/checks/01-own.py": CHECK,
    "labs/checks/02-dropped.py": "def check_other(x):\n    pass\n",
    "labs/checks/private/01-own.py": CHECK,
    "labs/02-dropped.md": "# Dropped",
    "data/mine é.csv": "2",
    "data/marks.csv": "private",
    f"data/{FILE_NAME}": "private",
    ".env": "private",
}
STARTER = make_cell("open('starter.csv').close()\ntotal = ...")
SOLUTION = make_cell("import helper\n\ntotal = int(helper.read_key()) + 2")


def run_notebook(file, working_directory):
    """Run the code without site-packages, and so without the installed Forestlab."""
    cells = [c.source for c in read_notebook(file).cells if c.cell_type == "code"]
    code = "\n".join(re.sub(r"^check\(.*", r"print(\g<0>.status)", c) for c in cells)
    libraries = next(path for path in sys.path if path.endswith("site-packages"))
    prelude = f"import sys; sys.path.append({libraries!r})\n"
    command = [sys.executable, "-BS", "-X", "utf8", "-c", prelude + code]
    return subprocess.check_output(
        command, cwd=working_directory, encoding="utf-8"
    ).split()


def list_course_files(directory):
    paths = {
        path for path in contents(directory) if path.startswith(("labs/", "data/"))
    }
    return paths - {*PACKAGE_DATA}


def test_used_files_are_shipped_and_work_from_each_notebook(tmp_path, class_directory):
    lesson = make_cell(
        "import os\nimport helper\n\nos.listdir('../data')\n"
        "print(open('x.csv').read(), open('../data/mine' + ' é.csv').read())\n"
        f"names = ['02-dropped.md', '../.env', '../data/{FILE_NAME}']\n"
        "names += ['checks/private/01-own.py']"
    )
    claim = make_cell("assert open('claim.csv').read()", ":tags: [claim]")
    text = make_exercise("total", STARTER, SOLUTION) + lesson + claim
    course = write_lab(tmp_path / "course", text, FILES, forestlab_solutions="withheld")
    expected_paths = {
        *["labs/x.csv", "labs/starter.csv", "data/mine é.csv", "labs/helper.py"],
        *["labs/tools/__init__.py", "labs/tools/sums.py", "labs/tools/one.py"],
        "labs/checks/01-own.py",
    }
    assert list_course_files(export_class(course, class_directory)) == expected_paths
    assert not [path for path in contents(class_directory) if "/publish/" in path]
    assert not (class_directory / ".env").exists()
    output = run_notebook(class_directory / "01-own.ipynb", class_directory)
    assert output == ["not", "attempted", "1", "2"]

    export_class(configure(course, "open"), class_directory)
    assert list_course_files(class_directory) == expected_paths | {"labs/key.csv"}
    solved_file = class_directory / "solutions/01-own.ipynb"
    # The site's button saves the solved notebook at the top.
    for directory in (solved_file.parent, class_directory):
        assert run_notebook(solved_file, directory) == ["right", "1", "2"]


@pytest.mark.parametrize("path", ["data/mine.csv", "../data/mine.csv"])
@pytest.mark.parametrize("is_starter", [False, True])
def test_data_path_works_from_the_lab_or_the_root(tmp_path, path, is_starter):
    cell = make_cell(f"print(open({path!r}).read())")
    text = make_exercise("a", cell) if is_starter else cell
    course = write_lab(tmp_path / "course", text, {"data/mine.csv": "7"})
    directory = export_class(course, tmp_path / "class")
    assert run_notebook(directory / "01-own.ipynb", directory) == ["7"]
    if not is_starter:
        solutions = directory / "solutions"
        assert run_notebook(solutions / "01-own.ipynb", solutions) == ["7"]


def test_readme_has_the_courses_title(tmp_path, class_directory):
    course = write_lab(tmp_path / "course", "")
    replace_in(course / "_config.yml", "title: ", "title: Our $5 ")
    readme = export_class(course, class_directory) / "README.md"
    assert readme.read_text(encoding="utf-8").startswith("# Our $5 ")


def test_package_data_lists_all_that_the_package_reads():
    sources = (file.read_text(encoding="utf-8") for file in PACKAGE.rglob("*.py"))
    names = re.findall(r'\bDATA / "(.+?)"', "\n".join(sources))
    assert {f"data/{name}" for name in names} == {*PACKAGE_DATA}


def list_undeclared_imports(files, requirements):
    declared = {canonicalize_name(Requirement(text).name) for text in requirements}
    distributions = packages_distributions()
    sources = (file.read_text(encoding="utf-8") for file in files)
    modules = {m.partition(".")[0] for source in sources for m in find_imports(source)}
    # The in-page editor imports its own files as top-level modules.
    own_modules = {"forestlab", *(file.stem for file in PACKAGE.rglob("editor_*.py"))}
    return {
        module
        for module in modules - sys.stdlib_module_names - own_modules
        if not declared & {*map(canonicalize_name, distributions.get(module, [module]))}
    }


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    requirements = (
        project["project"]["dependencies"] + project["build-system"]["requires"]
    )
    assert not list_undeclared_imports(PACKAGE.rglob("*.py"), requirements)

    files = [
        f for f in PACKAGE.rglob("*.py") if not f.is_relative_to(PACKAGE / "publish")
    ]
    files += ROOT.glob("labs/checks/*.py")
    requirements = [
        *project["dependency-groups"]["labs"],
        "ipython",
        "matplotlib-inline",
    ]
    # Only a claim cell, which no notebook has, reaches this import.
    assert list_undeclared_imports(files, requirements) == {"myst_nb"}


def test_students_pins_are_the_courses_without_publishing_or_jupyter():
    pins = {*(ROOT / "requirements-labs.txt").read_text().splitlines()}
    course_pins = (ROOT / "requirements.txt").read_text().splitlines()
    assert {pin.split()[0] for pin in pins} < {pin.split()[0] for pin in course_pins}
    assert not [pin for pin in pins if re.search("jupyter|sphinx|myst|^ipy|^nb", pin)]
