"""A notebook alone, on Colab's versions of Python and the libraries."""

import os
import sys
from html import escape

import nbformat
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient

from forestlab.publish.cli import main
from tests.installing import (
    commit_all,
    create_environment,
    find_python,
    install_packages,
    run_program,
)
from tests.publish.export.support import (
    export_class,
    keep_labs,
    read_notebook,
    read_sources,
    write_files,
    write_lab,
)
from tests.sample_course import configure
from tests.support import make_cell, require_program, serve, watched_page

REPOSITORY = "https://github.com/OWNER/class"
COLAB_SETTINGS = {
    "repository": {"url": REPOSITORY, "branch": "main"},
    "launch_buttons": {"colab_url": "https://colab.research.google.com"},
}
# Colab has imported these before the first cell, so replacing one needs a restart.
LOADED = ["numpy==2.1.3", "pandas==2.2.3", "matplotlib==3.10.0"]
LOADED += ["ipython==7.34.0", "ipykernel==6.17.1"]
OTHERS = ["scipy==1.16.3", "scikit-learn==1.6.1", "plotnine==0.14.5", "pip"]
OTHERS += ["xgboost-cpu==3.4.1"]  # Colab's build also has code for a GPU
IMITATE_COLAB = """import sys, matplotlib.pyplot, numpy, pandas
sys.modules["google.colab"] = type(sys)("google.colab")"""


def run_in_kernel(notebook, python, directory, environment):
    manager = KernelManager()
    manager.kernel_spec.argv[0] = str(python)
    client = NotebookClient(notebook, km=manager, timeout=900)
    client.execute(cwd=directory, env=os.environ | environment, cleanup_kc=True)
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_elsewhere_the_first_cell_installs_nothing(tmp_path, class_directory):
    text = "![A stump](x.png)\n" + make_cell("print(1)")
    course = write_lab(tmp_path / "course", text, {"labs/x.png": "png"})
    file = (
        export_class(configure(course, **COLAB_SETTINGS), class_directory)
        / "01-own.ipynb"
    )
    assert "(data:image/png;base64,cG5n)" in read_sources(file)
    setup_code = read_notebook(file).cells[1].source
    assert "pip" in setup_code
    program = f"{setup_code}\nprint('subprocess' in globals())"
    assert run_program(sys.executable, "-c", program, cwd=tmp_path) == "False\n"


@pytest.mark.slow
def test_lab_runs_with_no_restart_and_outputs_work_in_isolated_frames(
    browser, tmp_path
):
    require_program("git")
    programs = create_environment(tmp_path / "env", python=find_python("3.13"))
    install_packages(programs, *LOADED, *OTHERS)
    main(["new", str(tmp_path / "course")])
    course = configure(keep_labs(tmp_path / "course", "02-splits"), **COLAB_SETTINGS)
    repository = commit_all(export_class(course, tmp_path / "class"))
    home = tmp_path / "home"
    (home / "content").mkdir(parents=True)
    environment = {
        "HOME": str(home),
        "PIP_NO_COMPILE": "1",
        # git reads the local repository in place of GitHub's.
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{repository.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": REPOSITORY,
    }
    notebook = read_notebook(repository / "solutions/02-splits.ipynb")
    setup_cell = nbformat.v4.new_code_cell(notebook.cells[1].source)
    notebook.cells = [
        nbformat.v4.new_code_cell(IMITATE_COLAB),
        setup_cell,
        *notebook.cells,
    ]
    outputs = run_in_kernel(
        notebook, programs / "python", home / "content", environment
    )

    installed = run_program(programs / "python", "-m", "pip", "freeze").split()
    assert {*LOADED} <= {*installed}
    assert not [o.text for o in outputs if o.get("name") == "stderr"]
    bundles = [output.data for output in outputs if "data" in output]
    assert any(name.startswith("image/") for bundle in bundles for name in bundle)
    check_count = sum(cell.id.startswith("check-") for cell in notebook.cells)
    verdicts = [b["text/html"] for b in bundles if "✓ Right" in b.get("text/html", "")]
    assert len(verdicts) == check_count > 0

    figures = [b["text/html"] for b in bundles if "<script" in b.get("text/html", "")]
    frames = "".join(
        f'<iframe sandbox="allow-scripts" srcdoc="{escape(html)}" '
        'width="900" height="700"></iframe>'
        for html in [verdicts[0], *figures]
    )
    html = f'<meta charset="utf-8"><link rel="icon" href="data:,">{frames}'
    write_files(tmp_path, {"frames/index.html": html})
    with serve(tmp_path / "frames") as url, watched_page(browser) as page:
        page.goto(url)
        verdict, *figure_frames = page.locator("iframe").all()
        assert "✓ Right" in verdict.content_frame.locator("body").inner_text()
        assert figure_frames
        for frame in figure_frames:
            frame.scroll_into_view_if_needed()
            slider = frame.content_frame.get_by_role("slider").first
            slider.wait_for()
            before = frame.screenshot()
            for _ in range(5):
                slider.press("ArrowRight")
            slider.blur()
            assert frame.screenshot() != before
