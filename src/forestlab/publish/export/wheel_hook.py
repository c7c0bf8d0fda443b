"""Hatch's build hook: a wheel carries the course, for `forestlab new` and the data."""

import runpy
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class IncludeCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        module = runpy.run_path(str(Path(__file__).with_name("course_files.py")))
        for name, file in module["list_course_files"](Path(self.root)).items():
            build_data["force_include"][str(file)] = f"forestlab/course/{name}"
        # Hatch packs a file only once, so one that pyproject.toml puts at the top of
        # the wheel would be missing from the package that `forestlab new` copies.
        self._copies = TemporaryDirectory()
        for source in self.build_config.force_include:
            path = Path(source).relative_to(Path(self.root, "src")).as_posix()
            build_data["force_include"][shutil.copy(source, self._copies.name)] = path
