"""Each solved notebook in a real kernel on one core, against a Binder session's budget.

Usage: python -m benchmarks.labs [LAB NUMBER ...]
"""

import os
import sys
import time

import psutil
from nbclient import NotebookClient
from nbformat import v4

from forestlab.datasets.bushfires import fetch_bushfires
from forestlab.publish.execute.pages import execute_pages
from forestlab.publish.export.notebooks import create_notebook
from tests import labs

MAX_SECONDS = 25
MAX_MEGABYTES = 700
# The system's own high-water mark, which sampling could miss.
_REPORT_USAGE = """\
import psutil, sys
process = psutil.Process()
if sys.platform == "win32":
    peak = process.memory_info().peak_wset
else:
    import resource
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
print(sum(process.cpu_times()[:4]), peak / 1e6)
"""


def measure_lab(number):
    """Seconds from starting the kernel to its end, its CPU seconds and its peak MB."""
    course, page = labs.get_course(), labs.get_page(number)
    page = execute_pages(course, [page], report=lambda _: None)[page.name]
    notebook = create_notebook(course, page, solved=True)
    notebook.cells.append(v4.new_code_cell(_REPORT_USAGE))
    resources = {"metadata": {"path": labs.ROOT / page.working_directory}}
    start = time.perf_counter()
    NotebookClient(notebook, resources=resources).execute()
    seconds = time.perf_counter() - start
    return seconds, *map(float, notebook.cells[-1].outputs[0].text.split())


def main():
    fetch_bushfires()
    os.environ["OMP_NUM_THREADS"] = "1"  # as .binder/start sets it
    process = psutil.Process()
    if sys.platform != "darwin":  # which cannot pin a process to a core
        process.cpu_affinity(process.cpu_affinity()[-1:])
    limits = f"of {MAX_SECONDS} s", f"of {MAX_MEGABYTES} MB"
    print(f"{'lab':24} seconds   CPU  {limits[0]}  peak MB  {limits[1]}")
    over_budget = []
    for number in map(int, sys.argv[1:] or labs.LABS):
        seconds, cpu, megabytes = measure_lab(number)
        print(
            f"{labs.LABS[number]:24} {seconds:7.1f} {cpu:5.1f} "
            f"{seconds / MAX_SECONDS:8.0%} {megabytes:8.0f} "
            f"{megabytes / MAX_MEGABYTES:10.0%}",
            flush=True,
        )
        if seconds > MAX_SECONDS or megabytes > MAX_MEGABYTES:
            over_budget.append(labs.LABS[number])
    if over_budget:
        sys.exit(f"Over budget: {', '.join(over_budget)}")


if __name__ == "__main__":
    main()
