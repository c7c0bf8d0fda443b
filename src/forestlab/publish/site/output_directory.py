"""Keeps the output directory free of stale files, and of withheld solutions."""

import json
import shutil
from pathlib import Path

from forestlab.publish.errors import CourseError
from forestlab.publish.source.course import Course
from forestlab.publish.source.release import resolve_releases
from forestlab.publish.source.settings import load_settings

_RECORD = ".released.json"


def reset_site(site: Path, course: Course) -> None:
    """Empty `site` for a new build: no old page, image or index may outlive it."""
    _empty_directory(site)
    pages = {
        name: [p.lab_number, course.releases[name].is_open]
        for name, p in course.pages.items()
    }
    (site.parent / _RECORD).write_text(json.dumps(pages), encoding="utf-8")


def remove_site_if_withheld(site: Path, root: Path) -> None:
    """After a failed build, keep the last site only if its solutions are still open."""
    try:
        pages = json.loads((site.parent / _RECORD).read_bytes())
        numbers = {name: number for name, (number, _) in pages.items()}
        released = [name for name, (_, is_open) in pages.items() if is_open]
        if released:
            releases = resolve_releases(load_settings(root).solutions, numbers)
        if all(releases[name].is_open for name in released):
            return
    except CourseError, OSError, ValueError:
        pass  # the release is unknown, so the site may hold a withheld solution
    _empty_directory(site)


def _empty_directory(directory: Path) -> None:
    # A hidden entry, such as .git, is the user's.
    for entry in directory.glob("[!.]*"):
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
