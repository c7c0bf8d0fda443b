"""The code that prepares a notebook's kernel, where it needs preparing."""

import json
import re

from forestlab.publish.export.layout import SOLUTIONS_DIRECTORY
from forestlab.publish.source.code import find_names
from forestlab.publish.source.settings import Settings

_HEADER = """# Set-up: run this cell first. There is no need to change it.
import os
import sys"""
# pip leaves a library that is new enough, such as the numpy that Colab has loaded.
_INSTALL_ON_COLAB = """if "google.colab" in sys.modules:
    import subprocess

    _clone = os.path.expanduser({directory})
    if not os.path.isdir(_clone):
        _source = ["--branch", {branch}, {url}]
        subprocess.run(["git", "clone", "--depth=1", *_source, _clone], check=True)
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", _clone], check=True)
    os.chdir(_clone)"""
_LEAVE_SOLUTIONS = f"""if os.path.basename(os.getcwd()) == "{SOLUTIONS_DIRECTORY}":
    os.chdir("..")"""
_EXTEND_PATH = "sys.path.insert(0, os.getcwd())"
_ENTER_DIRECTORY = """if os.path.isdir({directory}):
    os.chdir({directory})  # the paths in this lab start here"""
# The build defines or imports these for a lab.
_IMPORTS = {
    "check": "from forestlab import check",
    "glue": "from forestlab.glue import glue",
    "stated": "from forestlab.claims import stated",
}


def build_setup_code(
    settings: Settings, working_directory: str, sources: list[str], *, solved: bool
) -> str:
    """Return an empty string if the cells in `sources` run as they are."""
    steps = []
    if settings.colab_url and settings.repository_url:
        name = settings.repository_url.rpartition("/")[2].removesuffix(".git")
        steps.append(
            _INSTALL_ON_COLAB.format(
                directory=_quote_string(f"~/{name}"),
                branch=_quote_string(settings.branch),
                url=_quote_string(settings.repository_url),
            )
        )
    if solved:
        steps.append(_LEAVE_SOLUTIONS)
    if steps or working_directory not in ("", "."):
        steps = [_HEADER, *steps, _EXTEND_PATH]
    if working_directory not in ("", "."):
        steps.append(
            _ENTER_DIRECTORY.format(directory=_quote_string(working_directory))
        )
    return "\n\n".join(steps + _list_missing_imports(sources))


def replace_myst_imports(source: str) -> str:
    """Students do not install MyST-NB, which labs import only for `glue`."""
    source = re.sub(r"\bfrom myst_nb[\w.]* import glue\b", _IMPORTS["glue"], source)
    return re.sub(
        r"(?m)^(\s*)import myst_nb\b(?: as (\w+))?",
        lambda match: f"{match[1]}import forestlab.glue as {match[2] or 'myst_nb'}",
        source,
    )


def _list_missing_imports(sources: list[str]) -> list[str]:
    imports = []
    for name, statement in _IMPORTS.items():
        names = [find_names(source) for source in sources if name in source]
        is_bound = any(name in bound for bound, _ in names)
        if not is_bound and any(name in read for _, read in names):
            imports.append(statement)
    return imports


def _quote_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
