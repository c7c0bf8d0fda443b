"""Serves the site on this machine, and rebuilds it whenever a source is saved."""

import argparse
import shutil
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Iterator
from functools import partial
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from watchfiles import DefaultFilter, watch

_SITE = Path("_build/html")
_BANNER = (
    '<pre role="alert" style="position:fixed;z-index:999;inset:auto 0 0;margin:0;'
    "max-height:45vh;overflow:auto;padding:1em;white-space:pre-wrap;background:#8a1c00;"
    'color:#fff"><b>The latest build failed, so this page may be out of date.</b>'
    "\n{}</pre>"
)


class _Handler(SimpleHTTPRequestHandler):
    """Adds the latest build's error, if it has one, to every page."""

    error_text = ""

    def do_GET(self) -> None:
        file = Path(self.translate_path(self.path))
        file = file / "index.html" if file.is_dir() else file
        if not (self.error_text and file.suffix == ".html"):
            return super().do_GET()
        page = file.read_text(encoding="utf-8") if file.is_file() else "<!doctype html>"
        body = f"{page}{_BANNER.format(escape(self.error_text))}".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Leave the terminal to the build."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    port = parser.parse_args().port
    try:
        server = ThreadingHTTPServer(
            ("127.0.0.1", port), partial(_Handler, directory=str(_SITE))
        )
    except OSError as error:
        sys.exit(f"Cannot serve on port {port}: {error}. Try: make serve PORT=8001")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for _ in _wait_for_changes():
        _Handler.error_text = _build_site()
        print(f"Open or reload http://127.0.0.1:{server.server_port}", flush=True)


def _wait_for_changes() -> Iterator[None]:
    """Yield at once, then after each save. No save during a build is missed."""
    ignored = DefaultFilter(
        ignore_dirs=[*DefaultFilter.ignore_dirs, "_build", ".ipynb_checkpoints"]
    )
    changes = watch(
        ".",
        watch_filter=ignored,
        yield_on_timeout=True,
        rust_timeout=200,
        raise_interrupt=False,
    )
    for index, changed in enumerate(changes):
        if changed or index == 0:
            yield


def _build_site() -> str:
    """Build, showing the output as it comes. Return the error, or "" on success."""
    program = shutil.which("jupyter-book", path=sysconfig.get_path("scripts"))
    lines = []
    with subprocess.Popen(
        [program or "jupyter-book", "build", "."],
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as build:
        for line in build.stderr or []:
            print(line, end="", file=sys.stderr)
            lines.append(line)
    return "".join(lines).strip() or "No message was given." if build.returncode else ""


if __name__ == "__main__":
    main()
