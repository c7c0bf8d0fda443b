"""Rejects any setting in `_config.yml` that would be ignored."""

import re
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any

import yaml
from jupyter_book.config import PATH_YAML_DEFAULT, get_validator

from forestlab.publish.errors import CourseError
from forestlab.publish.source.files import list_entries

CONFIG_FILE = "_config.yml"
_SOLUTIONS = ("sphinx", "config", "forestlab_solutions")
# Sphinx itself validates the names under sphinx.config.
_SUPPORTED = [
    "title",
    "author",
    "copyright",
    "logo",
    "project",
    "exclude_patterns",
    "only_build_toc_files",
    "bibtex_bibfiles",
    "execute.execute_notebooks",
    "execute.cache",
    "execute.exclude_patterns",
    "execute.timeout",
    "execute.run_in_temp",
    "execute.allow_errors",
    "execute.stderr_output",
    "execute.raise_on_error",
    "execute.show_tb",
    "parse.myst_*",
    "html.favicon",
    "html.baseurl",
    "html.announcement",
    "html.use_multitoc_numbering",
    "launch_buttons.binderhub_url",
    "launch_buttons.jupyterhub_url",
    "launch_buttons.colab_url",
    "repository.url",
    "repository.branch",
    "sphinx.extra_extensions",
    "sphinx.local_extensions",
    "sphinx.recursive_update",
    "sphinx.config",
]
# Other settings are accepted at a value that asks for nothing, or for what is done.
_EQUIVALENT_VALUES = {"launch_buttons.notebook_interface": "jupyterlab"}
_MAY_BE_NUMBERS = [("copyright",), ("repository", "branch")]


def validate_config(config: dict[str, object], tree: yaml.Node) -> None:
    """Raise `CourseError` for a repeated, misplaced, unsupported or invalid setting."""
    entries = list_entries(tree)
    lines = {keys: line for keys, _, line in entries}
    for keys, value, line in entries:
        _reject_misplaced_release(keys, value, line)
    defaults = yaml.safe_load(PATH_YAML_DEFAULT.read_text(encoding="utf-8"))
    for keys, _, line in entries:
        _reject_unsupported(keys, get_value(config, *keys), defaults, line)
    for error in get_validator().iter_errors(config):
        keys = tuple(map(str, error.path))
        # Jupyter Book's schema wants strings where YAML gives a year or an empty value.
        if error.instance is not None and keys not in _MAY_BE_NUMBERS:
            location = f"{CONFIG_FILE}:{lines.get(keys, 1)}"
            raise CourseError(f"{location}: {'.'.join(keys)}: {error.message}.")


def _reject_misplaced_release(keys: tuple[str, ...], value: str, line: int) -> None:
    """A release setting that is not found would publish the solutions."""
    key = keys[-1].lower()
    is_about_release = (
        value == "withheld"
        or _SOLUTIONS[-1] in value  # no space after its colon
        or re.search(r"(?<![a-z])solution", key)
        or get_close_matches(key, _SOLUTIONS[-1:], cutoff=0.8)
    )
    if is_about_release and keys[: len(_SOLUTIONS)] != _SOLUTIONS:
        raise CourseError(
            f"{CONFIG_FILE}:{line}: `{'.'.join(keys)}` would be ignored, leaving the "
            "solutions open. Write it as:\n"
            "sphinx:\n  config:\n    forestlab_solutions: withheld"
        )


def _reject_unsupported(
    keys: tuple[str, ...], value: object, defaults: dict[str, object], line: int
) -> None:
    name = ".".join(keys)
    if any(
        fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}.*")
        for pattern in _SUPPORTED
    ):
        return
    default = get_value(defaults, *keys)
    if isinstance(default, dict) and (isinstance(value, dict) or value is None):
        return
    if default is not None and (
        not value or value in (default, _EQUIVALENT_VALUES.get(name))
    ):
        return
    suggestion = get_close_matches(name, _SUPPORTED, n=1, cutoff=0.8)
    remediation = f"Did you mean `{suggestion[0]}`?" if suggestion else "Remove it."
    raise CourseError(
        f"{CONFIG_FILE}:{line}: Forestlab does not support `{name}`. {remediation} "
        "docs/authoring.md lists the settings."
    )


def get_value(config: object, *keys: str) -> Any:
    """Look up nested `keys`, and return None where one is missing."""
    for key in keys:
        config = config.get(key) if isinstance(config, dict) else None
    return config
