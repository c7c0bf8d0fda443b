"""Small courses, and what their export writes."""

import nbformat

from forestlab.publish.cli import main
from tests.sample_course import configure
from tests.support import write_course


def export_class(course, output_directory):
    main(["notebooks", str(output_directory), "--course", str(course)])
    return output_directory


def write_lab(directory, text, files={}, **sphinx_config):  # noqa: B006
    """Write a course whose only lab is `labs/01-own.md`, and `files` by path."""
    pages = {"labs/01-own": f"# Lab 1: Own\n\n{text}"}
    return write_files(write_course(directory, pages, **sphinx_config), files)


def write_files(directory, files):
    for path, content in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        (directory / path).write_bytes(content.encode() if is_text else content)
    return directory


def make_exercise(label, starter="", solution="", options="", task="Do it."):
    return (
        f"```{{exercise-start}} Task\n:label: {label}\n{options}```\n\n{task}\n\n"
        f"{starter}\n```{{solution-start}}\n```\n\n{solution}\n"
        "```{solution-end}\n```\n\n"
    )


def read_notebook(file):
    notebook = nbformat.read(file, as_version=4)
    nbformat.validate(notebook)
    return notebook


def read_sources(file):
    return "\n".join(cell.source for cell in read_notebook(file).cells)


def replace_in(file, old, new):
    assert old.encode() in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


def open_notebook(page, server, path):
    """Open a notebook in JupyterLab, and return its panel once the kernel is idle."""
    url, token = server
    page.goto(f"{url}/lab/tree/{path}?token={token}&reset")
    page.get_by_text("| Idle").wait_for()
    return page.locator(".jp-NotebookPanel:visible")


def run_command(page, command):
    page.evaluate("id => jupyterapp.commands.execute(id).then(() => {})", command)


def keep_labs(course, *stems):
    """Reduce a copy of the real course to these labs and an empty front page."""
    toc = "format: jb-book\nroot: home\nchapters:\n"
    toc += "".join(f"- file: labs/{stem}\n" for stem in stems)
    write_files(course, {"_toc.yml": toc, "home.md": "# Home\n"})
    return configure(course, "open")
