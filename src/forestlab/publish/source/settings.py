"""Reads `_config.yml`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_book.config import get_final_config
from myst_nb.core.config import NbParserConfig
from myst_parser.config.main import MdParserConfig

from forestlab.publish.errors import CourseError
from forestlab.publish.source.files import read_yaml
from forestlab.publish.source.schema import CONFIG_FILE, get_value, validate_config

# Two prices in a sentence are not maths, and $$ needs no blank line before it.
_MARKDOWN_DEFAULTS = {
    "myst_dmath_allow_digits": False,
    "myst_dmath_double_inline": True,
}
# No password, query or fragment: these addresses are published, and get a path added.
_URL = re.compile(r"https?://[^\s/@?#]+(/[^\s?#]*)?")
_PAGE_IN_REPOSITORY = re.compile(r"://github\.com(?!/[^/]+/[^/]+$)|/-/(tree|blob)/")


@dataclass(frozen=True)
class Settings:
    """Each URL is empty, or has no final slash."""

    title: str
    solutions: object
    repository_url: str
    branch: str
    binderhub_url: str
    jupyterhub_url: str
    colab_url: str
    site_url: str
    announcement: str
    toc_path: str
    bibtex_paths: list[str]
    exclude_patterns: list[str]
    only_build_toc_files: bool
    markdown: MdParserConfig
    notebook: NbParserConfig
    # What Sphinx must be given for the settings above to take effect.
    sphinx_values: dict[str, object]
    extra_extensions: list[str]


def load_settings(root: Path, overrides: Mapping[str, object] = {}) -> Settings:
    """Read the settings in `root`. Sphinx settings in `overrides` outrank them."""
    config, tree = read_yaml(root, CONFIG_FILE)
    validate_config(config, tree)
    values, _ = get_final_config(
        user_yaml=config, cli_config={"latex_individualpages": False}, validate=False
    )
    # Jupyter Book passes on only three of the settings under `parse`.
    parse = get_value(config, "parse") or {}
    markdown_values = _MARKDOWN_DEFAULTS | parse | _select_prefixed(values, "myst_")
    values |= markdown_values | dict(overrides)
    try:
        markdown = MdParserConfig(**_remove_prefix(values, "myst_"))
        notebook = NbParserConfig(**_remove_prefix(values, "nb_"))
    except (TypeError, ValueError) as error:
        raise CourseError(f"{CONFIG_FILE}: {error.args[0]}") from None

    repository_url = _get_url(config, "repository", "url")
    if _PAGE_IN_REPOSITORY.search(repository_url):
        raise CourseError(
            f"{CONFIG_FILE}: repository.url is {repository_url!r}. Give the "
            "repository's own address, such as https://github.com/OWNER/NAME."
        )
    colab_url = _get_url(config, "launch_buttons", "colab_url")
    if colab_url and repository_url and "://github.com/" not in repository_url:
        raise CourseError(
            f"{CONFIG_FILE}: Colab opens notebooks only from github.com, but "
            f"repository.url is {repository_url!r}. Empty launch_buttons.colab_url."
        )
    return Settings(
        title=str(values["html_title"]),
        solutions=values.get("forestlab_solutions", "open"),
        repository_url=repository_url,
        branch=str(get_value(config, "repository", "branch") or "main"),
        binderhub_url=_get_url(config, "launch_buttons", "binderhub_url"),
        jupyterhub_url=_get_url(config, "launch_buttons", "jupyterhub_url"),
        colab_url=colab_url,
        site_url=_get_url(config, "html", "baseurl"),
        announcement=get_value(config, "html", "announcement") or "",
        toc_path=values.get("external_toc_path", "_toc.yml"),
        bibtex_paths=values.get("bibtex_bibfiles", []),
        exclude_patterns=values["exclude_patterns"],
        only_build_toc_files=values["external_toc_exclude_missing"],
        markdown=markdown,
        notebook=notebook,
        sphinx_values=markdown_values,
        extra_extensions=_list_extra_extensions(config),
    )


def _select_prefixed(values: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name.startswith(prefix)}


def _remove_prefix(values: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    selected = _select_prefixed(values, prefix)
    return {name.removeprefix(prefix): value for name, value in selected.items()}


def _list_extra_extensions(config: dict[str, object]) -> list[str]:
    """List what Jupyter Book would load if `sphinx.config.extensions` were not set."""
    extra = get_value(config, "sphinx", "extra_extensions") or []
    return [
        *([extra] if isinstance(extra, str) else extra),
        *(get_value(config, "sphinx", "local_extensions") or {}),
        *(["sphinxcontrib.bibtex"] if config.get("bibtex_bibfiles") else []),
    ]


def _get_url(config: dict[str, object], *keys: str) -> str:
    url = str(get_value(config, *keys) or "").strip().rstrip("/")
    if url and not _URL.fullmatch(url):
        raise CourseError(
            f"{CONFIG_FILE}: {'.'.join(keys)} must be empty, or an address that "
            "starts with https:// and has no spaces, user name, password, ? or #."
        )
    return url
