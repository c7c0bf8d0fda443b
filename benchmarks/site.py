"""Builds the course our way and with stock Jupyter Book, and compares the two.

Usage: python -m benchmarks.site [builds|bytes|pages|both] [--directory DIR] [PAGE ...]

Needs Linux, Chromium, `npm ci` and the bushfire file.
"""

import argparse
import gzip
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.stock import write_stock_course
from forestlab.publish.export.course_copy import create_course
from tests.labs import ROOT, get_course
from tests.support import (
    QuietHandler,
    build,
    chromium,
    open_and_scroll,
    require_program,
    serve,
)

response_sizes = []


class GzipHandler(QuietHandler):
    """Compresses as GitHub Pages does, and notes each response's size."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        file = Path(self.translate_path(self.path))
        if not file.is_file():
            return self.send_error(404)
        body = file.read_bytes()
        self.send_response(200)
        if file.suffix in (".html", ".css", ".js", ".svg"):
            body = gzip.compress(body, 6)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Type", self.guess_type(file))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        response_sizes.append(len(body))
        self.wfile.write(body)


def time_build(course):
    start = time.perf_counter()
    result = build(course, CI="true", OMP_NUM_THREADS="")
    assert result.returncode == 0, result.stdout
    return time.perf_counter() - start, re.findall(r"executed (\S+)", result.stdout)


def compare_builds(ours, stock):
    cold, _ = time_build(ours)
    stock_seconds, _ = time_build(stock)
    print(f"Cold build, {os.process_cpu_count()} cores: {cold:.1f} s", end=", ")
    print(f"stock {stock_seconds:.1f} s ({stock_seconds / cold:.2f}x)", flush=True)

    lab = ours / f"{get_course().labs[1].name}.md"
    source = lab.read_text(encoding="utf-8")
    edits = {"prose": "More words.", "code": "```{code-cell} ipython3\nedited = 1\n```"}
    for kind, addition in edits.items():
        lab.write_text(f"{source}\n{addition}\n", encoding="utf-8")
        seconds, executed = time_build(ours)
        print(
            f"After a {kind} edit: {seconds:.1f} s, {seconds / cold:.3f} of cold, "
            f"executed {executed}"
        )


def measure_kilobytes(url):
    with chromium() as browser:
        response_sizes.clear()
        page = browser.new_page(viewport={"width": 1280, "height": 3000})
        page.goto(url, wait_until="networkidle")
        open_and_scroll(page)
        page.wait_for_timeout(300)
        return sum(response_sizes) / 1000


def run_lighthouse(url, throttling):
    """Score, largest contentful paint in seconds and layout shift, on a slow phone."""
    flags = "--headless --disable-background-networking --disable-component-update"
    flags += " --no-sandbox" if os.geteuid() == 0 else ""
    command = [ROOT / "node_modules/.bin/lighthouse", url, f"--chrome-flags={flags}"]
    options = [
        *["--only-categories=performance", f"--throttling-method={throttling}"],
        *["--output=json", "--quiet", "--no-enable-error-reporting"],
        "--disable-full-page-screenshot",
    ]
    report = json.loads(
        subprocess.check_output(
            [*command, *options],
            env=os.environ | {"CHROME_PATH": require_program("chromium")},
        )
    )
    return (
        100 * report["categories"]["performance"]["score"],
        report["audits"]["largest-contentful-paint"]["numericValue"] / 1000,
        report["audits"]["cumulative-layout-shift"]["numericValue"],
    )


def compare_pages(ours, stock, names, throttlings):
    """Each figure is ours, then stock's, then their ratio."""
    print("| Page | kB | LCP s, simulated | Score | LCP s, applied | Score | Shift |")
    with serve(ours, GzipHandler) as our_url, serve(stock, GzipHandler) as stock_url:
        for name in names:
            urls = [f"{url}/{name}.html" for url in (our_url, stock_url)]
            size, stock_size = map(measure_kilobytes, urls)
            row = [name, f"{size:.0f} / {stock_size:.0f} = {size / stock_size:.2f}"]
            shifts = []
            for throttling in throttlings:
                (score, paint, shift), (other_score, other_paint, _) = (
                    run_lighthouse(url, throttling) for url in urls
                )
                row += [
                    f"{paint:.2f} / {other_paint:.2f} = {paint / other_paint:.2f}",
                    f"{score:.0f} / {other_score:.0f}",
                ]
                shifts.append(shift)
            print("|", " | ".join(row), f"| {max(shifts, default=0):.3f} |", flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument(
        "part", nargs="?", choices=["builds", "bytes", "pages", "both"], default="both"
    )
    parser.add_argument("pages", nargs="*", help="default: every page")
    parser.add_argument("--directory", type=Path, help="keeps the builds, for `pages`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = options.directory or Path(temporary_directory)
        ours, stock = directory / "ours", directory / "stock"
        if options.part in ("builds", "both"):
            create_course(ours)
            write_stock_course(stock, get_course())
            compare_builds(ours, stock)
        if options.part != "builds":
            names = options.pages or list(get_course().pages)
            throttlings = [] if options.part == "bytes" else ["simulate", "devtools"]
            sites = ours / "_build/html", stock / "_build/html"
            compare_pages(*sites, names, throttlings)


if __name__ == "__main__":
    main()
