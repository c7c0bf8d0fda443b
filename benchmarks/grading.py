"""Compares `forestlab grade` with `nbgrader autograde`, and measures how it scales.

Both grade the same solved notebooks with the same checks, on the same two cores. Times
are wall-clock, so use an idle machine. Install nbgrader in an environment of its own:

    python -m venv /tmp/nbgrader-venv && /tmp/nbgrader-venv/bin/pip install nbgrader
    python -m benchmarks.grading --nbgrader /tmp/nbgrader-venv/bin/nbgrader
"""

import argparse
import copy
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from forestlab.publish.execute.pages import execute_pages
from forestlab.publish.export.notebooks import export_lab
from forestlab.publish.source.course import load_course
from tests.labs import ROOT
from tests.publish.grading.support import (
    ANSWERS,
    build_grade_command,
    export_notebooks,
    fill_notebook,
    read_grades,
    write_files,
    write_tiny_course,
)

LABS = {"light": "labs/01-impurity", "heavy": "labs/04-penguin-forest"}
NBGRADER_CONFIG = """c = get_config()
c.CourseDirectory.course_id = "benchmark"
c.ExecutePreprocessor.timeout = 600
c.Execute.timeout = 600
"""


def run_commands(commands, environment=os.environ, *, sample_memory=False):
    """Run `commands`, each a list and a directory, side by side.

    Returns the seconds, and the peak megabytes (PSS) of all their processes.
    """
    start, peak_bytes = time.perf_counter(), 0
    logs = [directory / "benchmark.log" for _, directory in commands]
    processes = []
    for (command, directory), log in zip(commands, logs, strict=True):
        with log.open("w") as stream:
            processes.append(
                subprocess.Popen(
                    command,
                    cwd=directory,
                    env=environment,
                    stdout=stream,
                    stderr=stream,
                )
            )
    while sample_memory and any(process.poll() is None for process in processes):
        total = 0
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                total += child.memory_full_info().pss
        peak_bytes = max(peak_bytes, total)
        time.sleep(0.5)
    statuses = [process.wait() for process in processes]
    if any(statuses):
        sys.exit("\n".join(log.read_text()[-2000:] for log in logs))
    return time.perf_counter() - start, peak_bytes / 1e6


def make_copies(notebook, count):
    """Each copy's code differs, so that no grader could reuse a result."""
    for index in range(count):
        student_notebook = copy.deepcopy(notebook)
        cell = next(c for c in student_notebook["cells"] if c["cell_type"] == "code")
        cell["source"] += f"\nstudent_number = {index}"
        yield f"student{index:03}", student_notebook


def time_forestlab(course, notebook, count, directory, expected_points, **options):
    files = {f"{name}/lab.ipynb": n for name, n in make_copies(notebook, count)}
    submissions = write_files(directory / "submissions", files)
    command = build_grade_command(course, submissions, directory / "marks")
    measurement = run_commands([(command, directory)], **options)
    rows = read_grades(directory / "marks").values()
    points = [float(row["total"]) + float(row["optional_total"]) for row in rows]
    assert points == [expected_points] * count, points
    return measurement


def convert_for_nbgrader(notebook, lab):
    """Make each check cell a graded test. Students' notebooks have no outputs."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if (info := cell.metadata.get("forestlab", {})).get("role") == "check":
            cell.source = f"assert {cell.source}"
            cell.metadata["nbgrader"] = {
                **{"grade": True, "solution": False, "locked": True, "task": False},
                **{"grade_id": info["label"], "schema_version": 3},
                "points": lab.exercises[info["label"]].points,
            }
    return notebook


def time_nbgrader(program, notebook, count, process_count, directory, expected_points):
    """Each process gets its share of the class and its own database."""
    kernel = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernelspec = {"argv": kernel, "display_name": "Python", "language": "python"}
    write_files(directory, {"jupyter/kernels/python3/kernel.json": kernelspec})
    environment = os.environ | {
        "JUPYTER_PATH": str(directory / "jupyter"),
        # nbgrader runs the `alembic` of its own environment.
        "PATH": f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}",
    }
    template = directory / "template"
    write_files(
        template,
        {"nbgrader_config.py": NBGRADER_CONFIG, "source/lab/lab.ipynb": notebook},
    )
    run_commands([([program, "generate_assignment", "lab"], template)], environment)
    released = json.loads((template / "release/lab/lab.ipynb").read_bytes())
    for cell in released["cells"]:
        cell["source"] = "".join(cell["source"])
    shares = [
        shutil.copytree(template, directory / str(i)) for i in range(process_count)
    ]
    for index, (name, submission) in enumerate(make_copies(released, count)):
        files = {f"submitted/{name}/lab/lab.ipynb": submission}
        write_files(shares[index % process_count], files)
    commands = [([program, "autograde", "lab"], share) for share in shares]
    seconds, _ = run_commands(commands, environment)
    points = 0
    for share in shares:
        with closing(sqlite3.connect(share / "gradebook.db")) as database:
            points += database.execute(
                "SELECT total(auto_score) FROM grade"
            ).fetchone()[0]
    assert points == expected_points * count, points
    return seconds


def compare_graders(name, options, directory):
    course = load_course(ROOT)
    lab = course.pages[LABS[name]]
    # The course is built before it is taught, so neither grader is timed for that.
    pages = execute_pages(course, [lab], report=lambda line: None)
    notebook = export_lab(course, pages, lab.name, solved=True).notebook
    points = sum(e.points for e in lab.exercises.values() if e.is_checked)
    count = options.submissions
    own_seconds, _ = time_forestlab(ROOT, notebook, count, directory / "own", points)
    print(f"{name} ({lab.stem}), {count} submissions")
    print(f"  forestlab grade         {own_seconds:7.1f} s", flush=True)
    for process_count in options.processes:
        seconds = time_nbgrader(
            options.nbgrader,
            convert_for_nbgrader(notebook, lab),
            count,
            process_count,
            directory / f"nbgrader{process_count}",
            points,
        )
        ratio = seconds / own_seconds
        label = f"nbgrader, processes: {process_count}"
        print(f"  {label}  {seconds:7.1f} s  {ratio:.2f}x", flush=True)


def measure_scaling(sizes, directory):
    course = write_tiny_course(directory / "course")
    shutil.rmtree(course / "labs/checks/private")
    loaded = load_course(course)
    execute_pages(loaded, loaded.labs[:1], report=lambda line: None)
    notebook = fill_notebook(export_notebooks(course)[0], ANSWERS)
    print("scaling (a tiny lab)")
    for count in sizes:
        seconds, megabytes = time_forestlab(
            course, notebook, count, directory / str(count), 5, sample_memory=True
        )
        print(
            f"  {count:4} submissions {seconds:7.1f} s  {seconds / count:.3f} s each  "
            f"peak {megabytes:.0f} MB",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = [*LABS, "scaling"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--submissions", type=int, default=30, help="default: 30")
    parser.add_argument(
        "--processes", type=int, nargs="*", default=[1, 2], help="of nbgrader: 1 2"
    )
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[30, 100, 300], help="for scaling"
    )
    parser.add_argument("--nbgrader", default="nbgrader", help="its absolute path")
    options = parser.parse_args()
    if {*options.parts} & {*LABS} and not shutil.which(options.nbgrader):
        parser.error(f"{options.nbgrader} was not found. Name it with --nbgrader.")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    # Forestlab gives each kernel one thread, so nbgrader's kernels get the same.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    for part in options.parts:
        with TemporaryDirectory() as directory:
            if part == "scaling":
                measure_scaling(options.sizes, Path(directory))
            else:
                compare_graders(part, options, Path(directory))


if __name__ == "__main__":
    main()
