"""The links that open or download a lab's notebook."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

from forestlab.publish.export.layout import DOWNLOADS_DIRECTORY, get_notebook_path
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page
from forestlab.publish.source.settings import Settings


@dataclass(frozen=True)
class NotebookLink:
    text: str
    url: str  # for a download, relative to the site's root
    download_name: str = ""  # empty for a launch link


def list_notebook_links(course: Course, page: Page) -> list[NotebookLink]:
    """List the buttons under a lab's title, the most important first."""
    path = get_notebook_path(page, solved=False)
    links = list_launch_links(course.settings, path)
    links.append(_make_download_link("Download notebook", path, path))
    if course.releases[page.name].is_open:
        # Under its own name it could replace the student's work.
        name = f"{page.stem}-solved.ipynb"
        solved_path = get_notebook_path(page, solved=True)
        links.append(_make_download_link("Solved notebook", solved_path, name))
    return links


def list_launch_links(settings: Settings, notebook_path: str) -> list[NotebookLink]:
    """List the configured services. A class's own hub keeps its work, so is first."""
    services = [
        ("JupyterHub", settings.jupyterhub_url, _build_jupyterhub_url),
        ("Binder", settings.binderhub_url, _build_binder_url),
        ("Colab", settings.colab_url, _build_colab_url),
    ]
    return [
        NotebookLink(f"Open in {name}", build_url(settings, notebook_path))
        for name, service_url, build_url in services
        if settings.repository_url and service_url
    ]


def describe_missing_setup(settings: Settings) -> str:
    """Say what the instructor has yet to set, or return an empty string."""
    if settings.repository_url:
        return ""
    return (
        "The labs have no launch links yet. To add them, set repository.url in "
        "_config.yml to your public repository (see docs/instructing.md)."
    )


def _make_download_link(text: str, path: str, download_name: str) -> NotebookLink:
    return NotebookLink(text, f"{DOWNLOADS_DIRECTORY}/{quote(path)}", download_name)


def _quote_repository_path(settings: Settings) -> str:
    return quote(urlsplit(settings.repository_url).path.removesuffix(".git"))


def _build_binder_url(settings: Settings, notebook_path: str) -> str:
    if urlsplit(settings.repository_url).netloc == "github.com":
        source = f"gh{_quote_repository_path(settings)}"
    else:
        source = f"git/{quote(settings.repository_url, safe='')}"
    branch = quote(settings.branch, safe="")
    query = urlencode({"urlpath": f"lab/tree/{quote(notebook_path)}"})
    return f"{settings.binderhub_url}/v2/{source}/{branch}?{query}"


def _build_jupyterhub_url(settings: Settings, notebook_path: str) -> str:
    directory = settings.repository_url.rpartition("/")[2].removesuffix(".git")
    query = {
        "repo": settings.repository_url,
        "branch": settings.branch,
        "targetpath": directory,
        "urlpath": f"lab/tree/{quote(directory)}/{quote(notebook_path)}",
    }
    hub_url = settings.jupyterhub_url.removesuffix("/hub")
    return f"{hub_url}/hub/user-redirect/git-pull?{urlencode(query)}"


def _build_colab_url(settings: Settings, notebook_path: str) -> str:
    return (
        f"{settings.colab_url}/github{_quote_repository_path(settings)}"
        f"/blob/{quote(settings.branch)}/{quote(notebook_path)}"
    )
