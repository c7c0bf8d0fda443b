"""Launch links and downloads."""

from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from forestlab.publish.errors import CourseError
from forestlab.publish.export.launch import describe_missing_setup, list_notebook_links
from forestlab.publish.export.sync import RECORD_FILE
from forestlab.publish.source.course import load_course
from forestlab.publish.source.settings import load_settings
from tests.publish.export.support import export_class
from tests.sample_course import configure, contents, sample_course
from tests.support import build

REPOSITORY = "https://github.com/OWNER/class"
NOTEBOOK = "?urlpath=lab%2Ftree%2F02-two.ipynb"
COLAB = {"colab_url": "https://colab.research.google.com"}


def get_links(root):
    course = load_course(root)
    return {link.text: link.url for link in list_notebook_links(course, course.labs[1])}


def test_without_a_repository_there_are_only_downloads(tmp_path):
    sample_course(tmp_path, launch_buttons={"jupyterhub_url": "https://example.org"})
    assert list(get_links(tmp_path)) == ["Download notebook", "Solved notebook"]
    assert list(get_links(configure(tmp_path, "withheld"))) == ["Download notebook"]
    assert "repository.url" in describe_missing_setup(load_settings(tmp_path))


@pytest.mark.parametrize(
    ("url", "branch", "expected"),
    [
        (REPOSITORY, "main", "gh/OWNER/class/main"),
        (f"{REPOSITORY}.git/", 2027, "gh/OWNER/class/2027"),
        (REPOSITORY, "term/1", "gh/OWNER/class/term%2F1"),
        (
            "https://example.org/a/b.git",
            "main",
            "git/https%3A%2F%2Fexample.org%2Fa%2Fb.git/main",
        ),
    ],
)
def test_binder_link(tmp_path, url, branch, expected):
    sample_course(tmp_path, repository={"url": url, "branch": branch})
    address = f"https://mybinder.org/v2/{expected}{NOTEBOOK}"
    assert get_links(tmp_path)["Open in Binder"] == address
    assert not describe_missing_setup(load_settings(tmp_path))


def test_own_hubs(tmp_path):
    hubs = {
        "binderhub_url": "https://example.org/binder/",
        "jupyterhub_url": "https://example.org/jupyter/hub/",
    }
    repository = {"url": f"{REPOSITORY}.git", "branch": "main"}
    sample_course(tmp_path, repository=repository, launch_buttons=hubs)
    hub, binder, *_ = get_links(tmp_path).values()
    assert binder == f"https://example.org/binder/v2/gh/OWNER/class/main{NOTEBOOK}"
    assert hub.startswith("https://example.org/jupyter/hub/user-redirect/git-pull?")
    assert parse_qs(urlsplit(hub).query) == {
        "repo": [f"{REPOSITORY}.git"],
        "branch": ["main"],
        "targetpath": ["class"],
        "urlpath": ["lab/tree/class/02-two.ipynb"],
    }


def test_binder_can_be_turned_off(tmp_path):
    hubs = {"binderhub_url": ""}
    sample_course(tmp_path, repository={"url": REPOSITORY}, launch_buttons=hubs)
    assert "Open in Binder" not in get_links(tmp_path)


def test_colab_link(tmp_path):
    repository = {"url": f"{REPOSITORY}.git", "branch": "main"}
    sample_course(tmp_path, repository=repository, launch_buttons=COLAB)
    assert get_links(tmp_path)["Open in Colab"] == (
        "https://colab.research.google.com/github/OWNER/class/blob/main/02-two.ipynb"
    )
    configure(tmp_path, repository={"url": "https://example.org/a/b"})
    with pytest.raises(CourseError, match=r"only from github\.com"):
        load_settings(tmp_path)


@pytest.mark.parametrize(
    "url",
    [
        "OWNER/class",
        "git@github.com:OWNER/class.git",
        "https://name:token@github.com/OWNER/class",
        "https://github.com/OWNER",
        f"{REPOSITORY}/tree/main",
        f"{REPOSITORY}?tab=readme",
        "https://example.org/a/b/-/tree/main",
    ],
)
def test_address_that_would_give_dead_links_is_an_error(tmp_path, url):
    with pytest.raises(CourseError, match=r"repository\.url") as error:
        load_settings(sample_course(tmp_path, repository={"url": url}))
    assert "token" not in str(error.value)


@pytest.mark.slow
def test_site_offers_the_same_files_as_the_command(tmp_path):
    course = sample_course(tmp_path / "course", repository={"url": REPOSITORY})
    result = build(course)
    assert result.returncode == 0, result.stdout
    written = contents(export_class(course, tmp_path / "class"))
    del written[RECORD_FILE]

    page = course / "_build/html/labs/02-two.html"
    soup = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    binder, own, solved = soup.select("p.toolbar > a.button")
    assert binder["href"].endswith(NOTEBOOK)
    assert ["primary" in b["class"] for b in (binder, own)] == [True, False]
    assert own["download"] != solved["download"]
    for button, name in ((own, "02-two.ipynb"), (solved, "solutions/02-two.ipynb")):
        assert (page.parent / unquote(button["href"])).read_bytes() == written[name]

    prefix = "downloads/forestlab-notebooks.zip/forestlab-notebooks/"
    site = contents(course / "_build/html")
    zipped = {n.removeprefix(prefix): site[n] for n in site if n.startswith(prefix)}
    assert zipped == written
