"""Turns Python source into bytecode. Runs in Pyodide, at build time.

Compiling the standard library and numpy would be most of a student's wait.
"""

import importlib.util
import json
import marshal
import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

_UNUSED = re.compile(
    r"/(tests|f2py|include|_examples)/|^pydoc_data/|^_pyrepl/(?!__init__|pager)"
    r"|(\.pyi|\.pxd|\.a|/)$|_tests\.cpython"
)
# The rest of a .pyc header: no flags, and no source file to be compared with.
_HEADER = importlib.util.MAGIC_NUMBER + bytes(12)


def write_zip(target: str, source: str) -> None:
    """Compile the zip `source` into the uncompressed zip `target`."""
    with ZipFile(target, "w") as archive:
        for name, content in _compile_entries(source):
            archive.writestr(name, content)


def write_concatenation(target: str, *sources: str) -> str:
    """Concatenate the compiled zips or modules, and return names and sizes as JSON."""
    entries = [entry for source in sources for entry in _compile_entries(source)]
    Path(target).write_bytes(b"".join(content for _, content in entries))
    return json.dumps([(name, len(content)) for name, content in entries])


def read_licences(wheel: str) -> str:
    return "\n\n".join(
        content.decode()
        for name, content in _read_entries(wheel)
        if ".dist-info/licenses/" in name
    )


def _compile_entries(path: str) -> Iterator[tuple[str, bytes]]:
    for name, content in _read_entries(path):
        if name.endswith(".py"):
            code = compile(content, name, "exec", dont_inherit=True)
            yield f"{name}c", _HEADER + marshal.dumps(code)
        else:
            yield name, content


def _read_entries(path: str) -> Iterator[tuple[str, bytes]]:
    if path.endswith(".py"):
        yield Path(path).name, Path(path).read_bytes()
        return
    with ZipFile(path) as archive:
        for name in archive.namelist():
            if not _UNUSED.search(name):
                yield name, archive.read(name)
