"""Points a page's links at the class repository's files, or at the site."""

import base64
import mimetypes
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from forestlab.publish.export.lab_files import is_publishable
from forestlab.publish.export.layout import SOLUTIONS_DIRECTORY, get_notebook_path
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page

_EXTERNAL_URL = re.compile(r"[a-zA-Z][\w+.-]*:|//")


def is_external(url: str) -> bool:
    return bool(_EXTERNAL_URL.match(url))


@dataclass
class LinkResolver:
    course: Course
    page: Page
    solved: bool
    # The directories of the files that the page includes.
    include_directories: list[str] = field(default_factory=list)
    linked_files: set[str] = field(default_factory=set)

    def list_paths(self, target: str) -> list[str]:
        """List what `target` may mean, relative to the course's root."""
        directories = [posixpath.dirname(self.page.path), *self.include_directories]
        return [
            posixpath.normpath(posixpath.join(directory, target)).lstrip("/")
            for directory in directories
        ]

    def find_page(self, target: str) -> Page | None:
        paths = self.list_paths(unquote(target))
        pages = self.course.pages.values()
        return next((p for p in pages if p.path in paths or p.name in paths), None)

    def find_file(self, target: str) -> str:
        """Return the file's path from the course's root, or an empty string."""
        root = self.course.root
        for path in self.list_paths(target):
            # Sphinx's way to offer an image in several formats.
            if path.endswith(".*"):
                names = [
                    f"{path[:-1]}{s}" for s in ("svg", "png", "gif", "jpg", "jpeg")
                ]
                path = next((name for name in names if (root / name).is_file()), path)
            if (root / path).is_file():
                return path
        return ""

    def build_page_url(self, page: Page, anchor: str = "") -> str:
        """Return an empty string for this page, or one that has no known address."""
        if page.name == self.page.name:
            return ""
        if page.is_lab:
            solved = self.solved and self.course.releases[page.name].is_open
            return self._build_relative_url(get_notebook_path(page, solved=solved))
        site_url = self.course.settings.site_url
        fragment = f"#{anchor}" if anchor else ""
        return site_url and f"{site_url}/{quote(page.name)}.html{fragment}"

    def build_file_url(self, target: str) -> str:
        """Record the file for the class repository, unless it must stay private."""
        if is_external(target):
            return target
        path = self.find_file(unquote(target))
        if not path or not is_publishable(self.course, path):
            return ""
        self.linked_files.add(path)
        return self._build_relative_url(path)

    def build_image_url(self, target: str) -> str:
        url = self.build_file_url(target)
        if not url or is_external(url) or not self.course.settings.colab_url:
            return url
        # Colab opens the notebook alone, so its Markdown cannot reach another file.
        file = self.course.root / self.find_file(unquote(target))
        content = base64.b64encode(file.read_bytes()).decode()
        return f"data:{mimetypes.guess_file_type(file)[0]};base64,{content}"

    def _build_relative_url(self, path: str) -> str:
        directory = SOLUTIONS_DIRECTORY if self.solved else "."
        return quote(str(PurePosixPath(path).relative_to(directory, walk_up=True)))
