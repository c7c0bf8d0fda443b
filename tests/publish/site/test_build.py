"""`jupyter-book build`, as an instructor runs it."""

import re
import shutil
import subprocess
import sys
import time
from urllib.request import urlopen

import psutil
import pytest

from tests import labs
from tests.sample_course import configure, holding, sample_course
from tests.support import (
    build,
    build_command,
    make_cell,
    require_bushfires,
    write_course,
)

PLOT = "import matplotlib.pyplot as plt\nlines = plt.plot([1, 2])"


def list_executed(result):
    assert result.returncode == 0, result.stdout
    return set(re.findall(r"executed (\S+)", result.stdout))


def read_html(course, name):
    return (course / f"_build/html/{name}.html").read_text(encoding="utf-8")


def require_clean_failure(result, message):
    assert result.returncode != 0
    assert re.search(message, result.stdout), result.stdout
    assert "Traceback" not in result.stdout


def test_warnings_have_true_lines_and_fail_every_build_with_w(tmp_path):
    problems = {
        "nowhere": "A paragraph whose\nsecond line has [a link](nowhere.md).\n\n",
        "no-heading": "[a link](../home.md#no-heading)\n\n",
        "nonsense": "```{nonsense}\n```\n",
        "needs alt text": make_cell(PLOT, ":alt: A plot"),
        "stderr": make_cell("import warnings; warnings.warn('careful')"),
        "object's repr": make_cell("object()"),
        "unknown-label": "```{hint}\nSee\n\n{ref}`unknown-label`\n```\n",
    }
    text, lines = "---\nauthor: A\n---\n\n# Faulty\n\n", {}
    for (message, source), offset in zip(
        problems.items(), [1, 0, 0, 1, 1, 1, 3], strict=True
    ):
        lines[message] = text.count("\n") + 1 + offset
        text += source
    write_course(tmp_path, {"book/faulty": text})
    result = build(tmp_path)
    assert result.returncode == 0, result.stdout
    for message, line in lines.items():
        assert re.search(rf"book/faulty\.md:{line}: \w+: .*{message}", result.stdout), (
            message
        )
    require_clean_failure(
        build(tmp_path, "-W"), r"failed with 7 warnings: book/faulty\.md:"
    )


def test_error_keeps_the_last_site_unless_it_shows_a_withheld_solution(tmp_path):
    site = sample_course(tmp_path) / "_build/html"
    list_executed(build(tmp_path))
    (tmp_path / "book/impurity.md").write_text(
        "# Impurity\n\n## Entropy\n\nA\n$\\frak{a$"
    )
    require_clean_failure(build(tmp_path), r"book/impurity\.md:6: ERROR: bad TeX")
    assert holding("quokka", site)
    configure(tmp_path, {1: "open"})
    (tmp_path / "_toc.yml").write_text("root: home\n\tchapters:")
    require_clean_failure(build(tmp_path), r"_toc\.yml:2: not valid YAML")
    assert not holding("quokka", site)


@pytest.mark.parametrize(
    ("options", "files", "message"),
    [
        (["--builder", "latex"], {}, "latex builder is not supported"),
        (["--builder", "singlehtml"], {}, "singlehtml builder is not supported"),
        (
            [],
            {"_toc.yml": "format: jb-book\nroot: home\nchapters:\n- file:"},
            r"_toc\.yml:4",
        ),
        (
            [],
            {
                "a.md": "# A\n```{include} b.txt\n```",
                "b.txt": "```{solution} x\nS\n```",
            },
            "must be at the top level",
        ),
    ],
)
def test_mistake_gives_no_traceback(tmp_path, options, files, message):
    write_course(tmp_path, {"a": "# A"})
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    require_clean_failure(build(tmp_path, *options), message)


def test_unknown_sphinx_setting_is_an_error(tmp_path):
    write_course(tmp_path, {"a": "# A"}, html_colour="red")
    require_clean_failure(build(tmp_path), "html_colour")


def test_rebuild_gives_the_same_site_as_a_first_build(tmp_path):
    figure = make_cell(PLOT, ":alt: A line that rises from one to two.")
    pages = {"book/a": "# A\n\nAardvarks.", "book/b": f"# B\n\n$x$ bison.\n{figure}"}
    site = write_course(tmp_path, pages) / "_build/html"
    for name in (".pytest_cache/README", "book/.ipynb_checkpoints/a", "book/draft"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.md").write_text("# Stray\n" + make_cell("1 / 0"))

    def build_files(expected):
        assert list_executed(build(tmp_path, "-W")) == expected
        files = (f for f in site.rglob("[!.]*") if f.is_file() and f.suffix != ".zip")
        return {file: file.read_bytes() for file in files}

    build_files({"book/b"})
    write_course(tmp_path, {**pages, "book/a": "# A\n\nAnteaters."})
    edited = build_files(set())
    shutil.rmtree(site.parent)
    assert edited == build_files({"book/b"})


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its kernels")
def test_killed_build_leaves_no_worker_and_recovers(tmp_path):
    code = (
        "import pathlib\nflag = pathlib.Path('started')\n"
        # This holds the interpreter's lock, so no thread of the kernel could end it.
        "if not flag.exists():\n    flag.touch()\n    sum(range(10**15))\n"
        "print('whole')"
    )
    write_course(tmp_path, {"slow": "# Slow\n" + make_cell(code)})
    process = subprocess.Popen(build_command(tmp_path))
    while not (tmp_path / "started").exists():
        assert process.poll() is None
        time.sleep(0.1)
    workers = psutil.Process(process.pid).children(recursive=True)
    assert len(workers) == 2
    process.kill()
    process.wait()
    _, alive = psutil.wait_procs(workers, timeout=20)
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
    assert list_executed(build(tmp_path)) == {"slow"}

    # As if killed while saving what it had parsed.
    for saved in (tmp_path / "_build/.doctrees").rglob("*"):
        if saved.suffix in (".pickle", ".doctree"):
            saved.write_bytes(saved.read_bytes()[:100])
    (tmp_path / "_build/.doctrees/page-hashes.json").unlink()
    assert list_executed(build(tmp_path)) == set()
    assert ">whole\n" in read_html(tmp_path, "slow")


def test_serve_shows_each_save_and_keeps_the_site_after_a_typo(tmp_path):
    write_course(tmp_path, {"book/a": "# A\n", "book/b": "# B\n"})
    command = [sys.executable, "-m", "forestlab.publish.serve", "--port", "0"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, encoding="utf-8"
    ) as server:
        urls = (line.split()[-1] for line in server.stdout if "or reload" in line)

        def save_and_fetch(text):
            (tmp_path / "book/a.md").write_text(text, encoding="utf-8")
            return urlopen(f"{next(urls)}/book/b.html").read().decode()

        try:
            next(urls)
            assert "Aardvark" in save_and_fetch("# Aardvark\n")
            page = save_and_fetch("# A\n" + make_cell("raise ValueError('<b>')"))
            assert "Aardvark" in page
            assert "book/a.md:4: the cell failed. ValueError: &lt;b&gt;" in page
        finally:
            server.terminate()


def test_preview_is_announced_refused_in_ci_and_replaced(tmp_path):
    require_bushfires()
    claim = 'glue("lon", fires.lon.mean())\nassert fires.lon.iloc[0] == 0'
    text = (
        "# Fires\n"
        + make_cell("from forestlab import load_bushfires\nfires = load_bushfires()")
        + "Longitude {glue:text}`lon:.6f`.\n"
        + make_cell(claim, ":tags: [claim]")
    )
    write_course(tmp_path, {"book/fires": text})
    offline = {"FORESTLAB_DATA": str(tmp_path / "empty")}
    require_clean_failure(build(tmp_path, CI="true", **offline), "CI is set")

    result = build(tmp_path, CI="", **offline)
    assert list_executed(result) == {"book/fires"}
    assert result.stdout.splitlines()[-1].startswith("PREVIEW")
    preview = read_html(tmp_path, "book/fires")
    assert "Preview on simulated data" in preview
    assert "simulated" not in read_html(tmp_path, "home")

    write_course(tmp_path, {"book/fires": text.replace("== 0", "!= 0")})
    assert "PREVIEW" not in build(tmp_path).stdout
    real = read_html(tmp_path, "book/fires")
    assert "simulated" not in real
    pattern = r'pasted-text">(14\d\.\d{6})'
    assert re.search(pattern, real)[1] != re.search(pattern, preview)[1]


@pytest.mark.slow
def test_bushfire_pages_build_without_the_bushfire_file(tmp_path):
    pages = [page for page in labs.get_course().pages.values() if page.uses_bushfires]
    for directory in ("book", "labs", "data"):
        shutil.copytree(labs.ROOT / directory, tmp_path / directory)
    write_course(
        tmp_path, {p.name: (labs.ROOT / p.path).read_text("utf-8") for p in pages}
    )
    configure(tmp_path, execute={"timeout": 300})
    result = build(tmp_path, CI="", FORESTLAB_DATA=str(tmp_path / "empty"))
    assert list_executed(result) == {page.name for page in pages}
    assert "myst-nb.glue" not in result.stdout and "mystnb.glue" not in result.stdout
    assert all("Preview on simulated" in read_html(tmp_path, p.name) for p in pages)
