"""Servers, browsers and small courses for tests and benchmarks."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from forestlab.datasets.bushfires import DataUnavailableError, fetch_bushfires
from tests.labs import ROOT


def skip_unless_ci(reason):
    """Skip on a user's machine, but never in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_bushfires():
    try:
        fetch_bushfires()
    except DataUnavailableError:
        skip_unless_ci("needs the real bushfire file: set FORESTLAB_DATA")


def require_program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or skip_unless_ci(f"needs {names[0]} on PATH")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serve(directory, handler=QuietHandler):
    """Serve a directory on loopback, and give its address without a final slash."""
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(handler, directory=directory)
    )
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = require_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def watched_page(browser, **context_options):
    """A page that must log no error and ask for nothing beyond loopback."""
    context = browser.new_context(**context_options)
    errors = []

    def block_request(route):
        errors.append(f"third-party request: {route.request.url}")
        route.abort()

    context.route(lambda url: not url.startswith(_LOCAL), block_request)
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(f"uncaught: {error}"))
    page.on("console", lambda m: m.type == "error" and errors.append(m.text))
    try:
        yield page
    finally:
        context.close()
    assert not errors, errors


_LOCAL = ("http://127.0.0.1:", "file:", "blob:", "data:")


def write_course(directory, pages, **sphinx_config):
    """A course with the real settings, a one-line home page and `pages` by name."""
    config = yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))
    config["sphinx"]["config"].update({"forestlab_solutions": "open"} | sphinx_config)
    toc = {
        "format": "jb-book",
        "root": "home",
        "chapters": [{"file": n} for n in pages],
    }
    config["execute"]["timeout"] = 60
    files = {
        "_config.yml": yaml.safe_dump(config),
        "_toc.yml": yaml.safe_dump(toc),
        "home.md": "# Home\n",
        **{f"{name}.md": text for name, text in pages.items()},
    }
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")
    return directory


def build_command(course, *options):
    jupyter_book = shutil.which("jupyter-book", path=os.path.dirname(sys.executable))  # noqa: PTH120
    return [jupyter_book, "build", str(course), *map(str, options)]


def build(course, *options, **environment):
    """Run `jupyter-book build`. An empty value unsets an environment variable."""
    return subprocess.run(
        build_command(course, *options),
        env={key: value for key, value in (os.environ | environment).items() if value},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def open_and_scroll(page):
    """Unfold everything and pass over it, so that all that is lazy loads."""
    page.evaluate(
        """async () => {
        for (const fold of document.querySelectorAll("details")) fold.open = true;
        for (let top = 0; top < document.body.scrollHeight; top += innerHeight) {
            scrollTo({ top, behavior: "instant" });
            for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
        }
        for (const image of document.images) image.loading = "eager";
        await Promise.allSettled([...document.images].map((image) => image.decode()));
        await document.fonts.ready;
    }"""
    )


def make_cell(code, options=""):
    """A MyST code cell, with blank lines around it."""
    lines = ["```{code-cell} ipython3", *filter(None, [options]), code, "```"]
    return "\n{}\n\n".format("\n".join(lines))
