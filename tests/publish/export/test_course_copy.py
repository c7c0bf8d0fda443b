"""`forestlab new` and `upgrade`, also installed from a wheel or a git URL."""

import shutil
import sys
import sysconfig
from pathlib import Path
from zipfile import ZipFile

import pytest

from forestlab.datasets.bushfires import FILE_NAME
from forestlab.publish.cli import main
from forestlab.publish.export import course_copy
from forestlab.publish.export.course_files import list_course_files
from tests.installing import (
    GIT_AUTHOR,
    commit_all,
    create_environment,
    install_packages,
    run_program,
)
from tests.labs import ROOT
from tests.publish.export.support import (
    keep_labs,
    replace_in,
    write_files,
    write_lab,
)
from tests.sample_course import contents
from tests.support import require_program


def read_work_tree(directory):
    return {p: c for p, c in contents(directory).items() if not p.startswith(".git/")}


def test_directory_that_is_not_empty_is_refused(tmp_path):
    (tmp_path / ".mine").write_text("mine")
    for directory in (tmp_path, tmp_path / ".mine"):
        with pytest.raises(SystemExit, match="not an empty directory"):
            main(["new", str(directory)])
    assert contents(tmp_path) == {".mine": b"mine"}


def test_files_that_the_settings_name_are_part_of_the_course(tmp_path):
    config = "logo: 'my logo.png' # ours\r\nhtml:\r\n  favicon: art/icon.svg\r\n"
    config += "exclude_patterns: [marks.csv]\r\nbibtex_bibfiles: [books.bib]\r\n"
    expected_paths = {"my logo.png", "art/icon.svg", "books.bib", "home.md"}
    files = dict.fromkeys([*expected_paths, "marks.csv", "art/draft.svg"], "")
    write_files(write_lab(tmp_path, ""), files | {"_config.yml": config})
    expected_paths |= {"_config.yml", "_toc.yml", "labs/01-own.md"}
    assert {*list_course_files(tmp_path)} == expected_paths


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A small stand-in for the installed course, which a test can make newer."""
    require_program("git")
    root = write_lab(tmp_path / "release", "First.\n\nSecond.\n\nThird.\n")
    write_files(root, {"src/forestlab/old.py": "", "_config.yml": "title: A\n"})
    monkeypatch.setattr(course_copy, "COURSE", root)
    monkeypatch.setattr(course_copy, "PACKAGE", root / "src/forestlab")
    for name, value in GIT_AUTHOR.items():
        monkeypatch.setenv(name, value)
    return root


@pytest.mark.slow
def test_copy_merges_later_releases_and_keeps_its_changes(release, tmp_path, capsys):
    main(["new", str(tmp_path / "first")])
    replace_in(tmp_path / "first/labs/01-own.md", "First", "Mine")
    write_files(tmp_path / "first", {"labs/02-mine.md": "# Mine"})
    copy = tmp_path / "clone é"
    run_program("git", "clone", commit_all(tmp_path / "first"), copy)
    upgrade = ["upgrade", "--course", str(copy)]
    (release / "src/forestlab/old.py").rename(release / "src/forestlab/new.py")
    for old, new in [("Third", "Corrected"), ("Corrected", "Corrected again")]:
        replace_in(release / "labs/01-own.md", old, new)
        main(upgrade)
        assert f"Mine.\n\nSecond.\n\n{new}." in (copy / "labs/01-own.md").read_text()
    assert {"labs/02-mine.md", "src/forestlab/new.py"} <= {*contents(copy)}
    assert "src/forestlab/old.py" not in contents(copy)
    main(upgrade)
    assert "already has this release" in capsys.readouterr().out

    replace_in(release / "labs/01-own.md", "First", "Theirs")
    with pytest.raises(SystemExit, match=r"both changed:\nlabs/01-own\.md"):
        main(upgrade)
    assert "Mine." in (copy / "labs/01-own.md").read_text()
    with pytest.raises(SystemExit, match="uncommitted changes"):
        main(upgrade)


@pytest.mark.slow
def test_copy_with_no_imported_release_needs_a_base(release, tmp_path):
    copy = commit_all(shutil.copytree(release, tmp_path / "copy"))
    replace_in(release / "labs/01-own.md", "Third", "Corrected")
    with pytest.raises(SystemExit, match="--base"):
        main(["upgrade", "--course", str(copy)])
    with pytest.raises(SystemExit, match="the later release's"):
        main(["upgrade", "--course", str(release)])
    main(["upgrade", "--course", str(copy), "--base", "HEAD"])
    assert "Corrected" in (copy / "labs/01-own.md").read_text()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The checkout's files, among others that must not be passed on."""
    require_program("git")
    directory = tmp_path_factory.mktemp("source") / "dépôt du cours"
    main(["new", str(directory)])
    expected_files = read_work_tree(directory)
    private_paths = [f"data/{FILE_NAME}", "marks.csv", "labs/.draft.swp"]
    write_files(directory, dict.fromkeys(private_paths, "private"))
    return directory, expected_files


@pytest.mark.slow
def test_copy_has_every_committed_file(source):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of the course is not a git repository")
    committed = run_program("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]
    missing = {path for path in committed if (ROOT / path).exists()} - {*source[1]}
    assert not missing, "add them to COURSE_ENTRIES in export/course_files.py"


def build_wheel(directory, output_directory):
    options = ["--installer", "uv", "--outdir", output_directory]
    run_program(sys.executable, "-m", "build", *options, directory)
    (wheel,) = output_directory.glob("*.whl")
    with ZipFile(wheel) as archive:
        assert not [n for n in archive.namelist() if archive.read(n) == b"private"]
    return wheel


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_release_writes_a_copy_that_builds(source, origin, tmp_path):
    directory, expected_files = source
    if origin == "wheel":
        requirement = build_wheel(directory, tmp_path / "dist")
    else:
        requirement = f"git+{commit_all(directory).as_uri()}"
    programs = create_environment(tmp_path / "env é")
    install_packages(programs, "--no-deps", requirement)
    course = tmp_path / "mon cours é"
    run_program(programs / "forestlab", "new", course.name, cwd=tmp_path)
    assert read_work_tree(course) == expected_files

    # Its own Forestlab, with this environment's libraries.
    query = "import sysconfig; print(sysconfig.get_path('purelib'))"
    packages = Path(run_program(programs / "python", "-c", query).strip())
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    keep_labs(course, "01-impurity")
    for pattern in ("*.yml", "*.toml", "labs/*.md", "data/*", ".binder/*"):
        for file in course.glob(pattern):
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    build = "from jupyter_book.cli.main import main; main(['build', '.'])"
    run_program(programs / "python", "-c", build, cwd=course)
    site = contents(course / "_build/html")
    assert b"Exercise 1.1" in site["labs/01-impurity.html"]
    (script,) = (content for path, content in site.items() if "postBuild" in path)
    assert b"\r" not in script
