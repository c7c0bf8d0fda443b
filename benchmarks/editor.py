"""How long a student waits for the editor on the page, against the targets.

Run `make book` first, or name another built site as the argument.
"""

import statistics
import sys
import time
from pathlib import Path

from forestlab.publish.editor.definitions import list_editor_exercises
from forestlab.publish.editor.lab_data import extract_solution
from tests.labs import ROOT, get_course
from tests.publish.editor.driver import Editor
from tests.support import chromium, serve

FIRST_RESULT_TARGET_SECONDS = 2
LATER_CHECK_TARGET_SECONDS = 0.2
# Timed in the page, so that the browser driver's own delays do not count.
CHECK = """root => new Promise(resolve => {
  const start = performance.now();
  document.addEventListener(
    "forestlab:check",
    ({detail}) => resolve([(performance.now() - start) / 1000, detail.status]),
    {once: true},
  );
  root.querySelector(".editor-check").click();
})"""


def measure_check_seconds(editor):
    seconds, status = editor.root.evaluate(CHECK, timeout=60_000)
    assert status == "right", editor.result.text_content()
    return seconds


def measure_lab(page, lab):
    """The seconds from asking for an editor to a verdict, and of each later check."""
    start, first_seconds, later_seconds = time.perf_counter(), None, {}
    for exercise in list_editor_exercises(lab):
        editor = Editor(page, exercise.label)
        editor.paste_code(extract_solution(lab, exercise.label))
        if first_seconds is None:
            measure_check_seconds(editor)
            first_seconds = time.perf_counter() - start
        later_seconds[exercise.label] = statistics.median(
            measure_check_seconds(editor) for _ in range(5)
        )
    return first_seconds, later_seconds


def print_result(title, seconds, target):
    print(f"{title:<44}{seconds * 1000:7.0f} ms {seconds / target:6.2f} of the target")


def main(site):
    first_results, checks = [], {}
    with serve(site) as url, chromium() as browser:
        for lab in filter(list_editor_exercises, get_course().labs):
            # Each page has a context of its own, and so an empty cache.
            with browser.new_page() as page:
                page.goto(f"{url}/{lab.name}.html")
                first_seconds, later_seconds = measure_lab(page, lab)
            first_results.append(first_seconds)
            checks |= later_seconds
    target = FIRST_RESULT_TARGET_SECONDS
    print_result("First result, median lab", statistics.median(first_results), target)
    print_result("First result, slowest lab", max(first_results), target)
    target = LATER_CHECK_TARGET_SECONDS
    median = statistics.median(checks.values())
    print_result("Later check, median exercise", median, target)
    for label in sorted(checks, key=checks.get, reverse=True)[:5]:
        print_result(f"Later check, {label}", checks[label], target)
    sizes = {f.name: f.stat().st_size for f in site.glob("_static/editor/*/*")}
    lab_sizes = [size for name, size in sizes.items() if name.startswith("lab-")]
    runtime_size = sum(sizes.values()) - sum(lab_sizes) - sizes["LICENCES.txt"]
    print(f"Loaded unasked: {sizes['loader.js']:,} bytes")
    print(f"Loaded on request: {runtime_size / 1e6:.1f} MB, before any compression")
    print(f"Largest lab's checks and data, on request: {max(lab_sizes):,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "_build/html")
