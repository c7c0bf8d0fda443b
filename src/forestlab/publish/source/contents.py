"""Lists the course's source files in reading order, from `_toc.yml`."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sphinx.util.matching import get_matching_files, patfilter
from sphinx_external_toc.api import FileItem, GlobItem
from sphinx_external_toc.parsing import MalformedError, parse_toc_data

from forestlab.publish.errors import CourseError
from forestlab.publish.source.files import list_entries, read_yaml
from forestlab.publish.source.settings import Settings


@dataclass(frozen=True)
class Entry:
    name: str  # without the suffix
    path: str
    caption: str = ""  # of the part that lists it
    is_listed: bool = True


def read_contents(root: Path, settings: Settings) -> list[Entry]:
    """List every page to build. The first is the front page."""
    toc = settings.toc_path
    data, tree = read_yaml(root, toc)
    lines = {}
    for key_path, value, line in list_entries(tree):
        if key_path[-1] in ("root", "file", "glob"):
            lines[value] = line
            if not value or posixpath.normpath(value) != value:
                example = posixpath.normpath(value or "labs/01-impurity")
                raise CourseError(
                    f"{toc}:{line}: `{key_path[-1]}` is {value!r}. Give a path from "
                    f"the course's root, such as {example}."
                )
    try:
        site_map = parse_toc_data(data)
    except (MalformedError, TypeError, ValueError) as error:
        raise CourseError(f"{toc}: {error}") from None

    suffixes = [".rst", ".md", ".ipynb", *settings.notebook.custom_formats]
    patterns = [f"**{suffix}" for suffix in suffixes]
    paths: dict[str, list[str]] = {}
    for path in get_matching_files(root, patterns, settings.exclude_patterns):
        suffix = max(filter(path.endswith, suffixes), key=len)
        paths.setdefault(path.removesuffix(suffix), []).append(path)
    names = {path: name for name, found in paths.items() for path in found}

    def make_entry(item: str, caption: str) -> Entry:
        name = item if item in paths else names.get(item, item)
        location = f"{toc}:{lines.get(item, 1)}"
        if name not in paths:
            raise CourseError(
                f"{location}: there is no page {item}, or exclude_patterns hides it. "
                "Correct or remove this line."
            )
        if len(paths[name]) > 1:
            files = " and ".join(paths[name])
            raise CourseError(f"{location}: {files} are one page. Move one away.")
        return Entry(str(name), paths[name][0], caption)

    def walk(item: str, caption: str) -> Iterator[Entry]:
        yield make_entry(item, caption)
        for subtree in site_map[item].subtrees:
            for child in subtree.items:
                if isinstance(child, FileItem):
                    yield from walk(child, subtree.caption or caption)
                elif isinstance(child, GlobItem):
                    matches = sorted(patfilter(paths, child), reverse=subtree.reversed)
                    if not matches:
                        raise CourseError(
                            f"{toc}:{lines[child]}: no page matches {child}. Write "
                            "the pattern without a suffix, such as labs/*."
                        )
                    yield from (make_entry(m, subtree.caption or "") for m in matches)

    entries: dict[str, Entry] = {}
    for entry in walk(site_map.root.docname, ""):
        entries.setdefault(entry.name, entry)
    if not settings.only_build_toc_files:
        for name, found in paths.items():
            entries.setdefault(name, Entry(name, found[0], is_listed=False))
    return list(entries.values())
