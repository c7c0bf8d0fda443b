"""Which files make up a course. The wheel's build reads this before any install."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

# Named one by one, so that nothing private beside them is ever passed on.
COURSE_ENTRIES = [
    *["_config.yml", "_toc.yml", "_static", "book", "class_template", "data", "labs"],
    *["CHANGELOG.md", "LICENSE", "README.md", "benchmarks", "docs", "tests"],
    *["Makefile", "pyproject.toml", ".python-version"],
    *["requirements.txt", "requirements-dev.txt", "requirements-labs.txt"],
    *[".npmrc", "biome.json", "package.json", "package-lock.json", "tsconfig.json"],
    *[".binder", ".ci", ".gitattributes", ".github", ".gitignore"],
]
_EXCLUDED_PATTERNS = [".*", "__pycache__", "node_modules", "bushfires_2019-2020*"]
# Not parsed as YAML, so that `forestlab new` needs only the standard library.
_PATH_SETTING = re.compile(
    r"""^[ -]*(?:logo|favicon|root|file): *["']?([^"'#\n]+)|([\w./-]+\.bib)\b""",
    re.MULTILINE,
)


def is_excluded(name: str) -> bool:
    """Tell whether `name` is hidden, a cache or the bushfire file."""
    return any(fnmatch(name, pattern) for pattern in _EXCLUDED_PATTERNS)


def list_files(entry: Path) -> Iterator[Path]:
    """Yield a file, or each file under a directory that is not excluded."""
    if entry.is_file():
        yield entry
    elif entry.is_dir():
        for child in sorted(entry.iterdir()):
            if child.name in COURSE_ENTRIES or not is_excluded(child.name):
                yield from list_files(child)


def list_course_files(root: Path) -> dict[str, Path]:
    """List all of the course but its package, by path from `root`."""
    return {
        file.relative_to(root).as_posix(): file
        for entry in [*COURSE_ENTRIES, *_list_configured_files(root)]
        for file in list_files(root / entry)
    }


def list_package_files(package: Path, *omitted_directories: str) -> dict[str, Path]:
    """List the package without the course that a wheel adds, by path from `package`."""
    return {
        file.relative_to(package).as_posix(): file
        for entry in sorted(package.iterdir())
        if entry.name not in ("course", *omitted_directories)
        and not is_excluded(entry.name)
        for file in list_files(entry)
    }


def _list_configured_files(root: Path) -> Iterator[str]:
    """Yield the logo, icon, bibliographies and pages, which may be anywhere."""
    for name in ("_config.yml", "_toc.yml"):
        text = (root / name).read_text(encoding="utf-8-sig")
        for match in _PATH_SETTING.finditer(text):
            value = (match[1] or match[2]).strip()
            is_inside = not Path(value).anchor and ".." not in Path(value).parts
            for suffix in ("", ".md", ".ipynb", ".rst"):
                if is_inside and (root / f"{value}{suffix}").is_file():
                    yield f"{value}{suffix}"
