"""The site's downloads: each notebook, and a zip with all that they need."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from forestlab.publish.export.class_repository import build_class_files
from forestlab.publish.export.layout import (
    ARCHIVE_STEM,
    DOWNLOADS_DIRECTORY,
    list_notebook_paths,
)
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page


def write_downloads(
    course: Course, pages: dict[str, Page], site_directory: Path
) -> None:
    """`pages` are executed, and have all their solutions."""
    directory = site_directory / DOWNLOADS_DIRECTORY
    directory.mkdir(parents=True, exist_ok=True)
    files = build_class_files(course, pages)
    for path in list_notebook_paths(course):
        (directory / path).parent.mkdir(exist_ok=True)
        (directory / path).write_bytes(files[path])
    archive_file = directory / f"{ARCHIVE_STEM}.zip"
    with ZipFile(archive_file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for path, content in files.items():
            archive.writestr(f"{ARCHIVE_STEM}/{path}", content)
