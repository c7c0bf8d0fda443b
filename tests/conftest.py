import os

import pytest
from hypothesis import settings

from tests.labs import ROOT
from tests.strict_deprecations import install_hook
from tests.support import QuietHandler, build, chromium, require_bushfires, serve

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None)
settings.load_profile("quick")
install_hook()
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes a whole file, and one takes all that needs the built site.

    A test that needs Chromium or the whole book is slow.
    """
    for item in items:
        group = "site" if "site" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
        if {"site", "browser"} & {*item.fixturenames}:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def no_outside_downloads(tmp_path_factory):
    """Point every bushfire download at an empty loopback server."""
    with serve(tmp_path_factory.mktemp("empty"), QuietHandler) as url:
        os.environ["FORESTLAB_MIRROR"] = url
        yield


@pytest.fixture(scope="session")
def fires():
    from forestlab import load_bushfires

    require_bushfires()
    return load_bushfires()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def site():
    """The whole book, built on the real data where `make book` builds it."""
    require_bushfires()
    result = build(ROOT)
    assert result.returncode == 0, result.stdout
    return ROOT / "_build/html"
