"""`forestlab notebooks`: what it writes, and what it must never touch."""

import shutil
from pathlib import Path

import pytest

from forestlab.publish.cli import main
from forestlab.publish.export import commands
from forestlab.publish.export.sync import RECORD_FILE
from tests.publish.export.support import (
    export_class,
    read_sources,
    replace_in,
    write_files,
)
from tests.sample_course import configure, contents, holding, sample_course

TOC = "format: jb-book\nroot: home\nchapters:\n"


@pytest.fixture(scope="module")
def shared_course(tmp_path_factory):
    """Execution is cached by path, so each test's course is restored in this one."""
    return tmp_path_factory.mktemp("shared") / "cours d'été"


@pytest.fixture
def course(shared_course):
    for path in shared_course.glob("*"):
        if path.name != "_build":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return sample_course(shared_course)


def test_only_released_labs_are_solved(course, class_directory):
    export_class(configure(course, {1: "open"}), class_directory)
    assert holding("wombat", class_directory) == {"solutions/01-one.ipynb"}
    assert not holding("quokka", class_directory)
    assert "What do you see?" in read_sources(class_directory / "02-two.ipynb")
    assert "stated(" not in read_sources(class_directory / "solutions/01-one.ipynb")


def test_links_go_to_notebooks_or_the_site(course, class_directory):
    export_class(configure(course, {1: "open"}), class_directory)
    sources = read_sources(class_directory / "01-one.ipynb")
    assert "Read Impurity, then [the other lab](02-two.ipynb)." in sources
    assert "`stages[0](x.md)` nor $f[i](x)$ is a link. See the quiz." in sources
    solved_file = class_directory / "solutions/01-one.ipynb"
    assert "(../02-two.ipynb)" in read_sources(solved_file)

    configure(course, "open", html={"baseurl": "https://example.org/ml/"})
    export_class(course, class_directory)
    sources = read_sources(solved_file)
    assert "(https://example.org/ml/book/impurity.html#entropy)" in sources
    assert "(02-two.ipynb)" in sources


def test_in_the_course_itself_only_notebooks_are_added(course, monkeypatch):
    before = {*contents(course)}
    monkeypatch.chdir(course)
    main(["notebooks", "."])
    added = {path for path in {*contents(course)} - before if "_build" not in path}
    assert {Path(path).suffix for path in added - {RECORD_FILE}} == {".ipynb"}


def test_changed_notebook_is_kept_and_the_other_updated(
    course, class_directory, capsys
):
    first, second = sorted(export_class(course, class_directory).glob("*.ipynb"))
    replace_in(first, "answer = 42", "answer = 'mine'")
    replace_in(second, "\n", "\r\n")  # as git may check it out
    edited_content = first.read_bytes()
    for lab in course.glob("labs/*.md"):
        replace_in(lab, "What do you see?", "What now?")
    for _ in range(2):
        export_class(course, class_directory)
        assert first.read_bytes() == edited_content
        assert "Kept 01-one.ipynb" in capsys.readouterr().out
    assert "What now?" in read_sources(second)


def test_withholding_again_removes_the_solved_notebook(course, class_directory):
    assert holding("quokka", export_class(course, class_directory))
    export_class(configure(course, {1: "open"}), class_directory)
    assert not holding("quokka", class_directory)


@pytest.mark.parametrize(
    "path",
    ["solutions/02-two.ipynb", "solutions/.ipynb_checkpoints/02-two-checkpoint.ipynb"],
)
def test_changed_solved_notebook_is_kept_but_fails(course, class_directory, path):
    solved_file = export_class(course, class_directory) / "solutions/02-two.ipynb"
    write_files(class_directory, {path: solved_file.read_bytes() + b" "})
    configure(course, "withheld")
    for _ in range(2):
        with pytest.raises(SystemExit, match=r"(?s)do not publish.*02-two"):
            export_class(course, class_directory)
    assert holding("quokka", class_directory) == {path}


def test_changed_solved_notebook_of_a_dropped_lab_fails(course, class_directory):
    export_class(course, class_directory)
    replace_in(class_directory / "solutions/02-two.ipynb", "= 42", "= 43")
    replace_in(course / "_toc.yml", "- file: labs/02-two", "")
    with pytest.raises(SystemExit, match=r"(?s)do not publish.*02-two"):
        export_class(course, class_directory)
    assert not (class_directory / "02-two.ipynb").exists()


def test_lost_record_loses_no_work_and_hides_no_leak(course, class_directory):
    file = export_class(course, class_directory) / "01-one.ipynb"
    replace_in(file, "answer = 42", "answer = 'mine'")
    (class_directory / RECORD_FILE).unlink()
    with pytest.raises(SystemExit, match="do not publish"):
        export_class(configure(course, "withheld"), class_directory)
    assert "'mine'" in read_sources(file)


def test_no_form_of_contents_removes_a_notebook(course, class_directory):
    expected_files = contents(export_class(course, class_directory))
    for toc in ["- glob: labs/*", "- file: labs/01-one.md\n- file: labs/02-two"]:
        write_files(course, {"_toc.yml": f"{TOC}- file: book/impurity\n{toc}"})
        assert contents(export_class(course, class_directory)) == expected_files
    for toc in [
        "",
        "root: home",
        TOC,
        f"{TOC}- file: book/impurity",
        f"{TOC}- file: ./labs/01-one\n- file: labs/02-two",
        f"{TOC}- file: labs\\01-one\n- file: labs/02-two",
        f"{TOC}- glob: labs/*.md",
        f"{TOC}- file: labs/01-one\nchapters:\n- file: labs/02-two",
        f"{TOC}- file: labs/01-one\n  file: labs/02-two",
    ]:
        write_files(course, {"_toc.yml": toc})
        with pytest.raises(SystemExit, match=r"_toc\.yml"):
            export_class(course, class_directory)
        assert contents(class_directory) == expected_files


def test_two_labs_with_one_file_name_are_an_error(course, class_directory):
    toc = f"{TOC}- file: labs/01-one\n- file: labs/more/01-one"
    write_files(course, {"_toc.yml": toc, "labs/more/01-one.md": "# More"})
    with pytest.raises(SystemExit, match=r"would both be 01-one\.ipynb"):
        export_class(course, class_directory)


def test_file_over_the_size_limit_is_an_error(course, class_directory, monkeypatch):
    monkeypatch.setattr(commands, "MAX_FILE_MEBIBYTES", 1)
    write_files(course, {"labs/big.csv": bytes(2**20 + 1)})
    replace_in(course / "labs/01-one.md", "## Quiz", "[Data](big.csv)\n\n## Quiz")
    with pytest.raises(SystemExit, match=r"big\.csv is over the limit of 1 MiB"):
        export_class(course, class_directory)
    assert not class_directory.exists()


def test_sources_with_crlf_and_a_bom_give_the_same_files(course, tmp_path):
    expected_files = contents(export_class(course, tmp_path / "plain"))
    for file in [*course.glob("*.yml"), *course.glob("labs/*.md")]:
        content = file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        file.write_bytes(b"\xef\xbb\xbf" + content)
    assert contents(export_class(course, tmp_path / "crlf")) == expected_files


@pytest.mark.parametrize("path", ["..", "labs", "src/out", "../other"])
def test_notebooks_are_not_mixed_with_sources(course, path):
    sample_course(course / "../other")
    with pytest.raises(SystemExit, match="a directory of their own"):
        export_class(course, course / path)


def test_wrong_directory_never_falls_back_on_open_solutions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="--course"):
        main(["notebooks", "out"])
    assert not contents(tmp_path)
