import pytest

from tests.sample_course import sample_course

TIMEOUT_MS = 180_000


@pytest.fixture
def course(tmp_path):
    return sample_course(tmp_path / "cours d'été")


@pytest.fixture
def class_directory(tmp_path):
    return tmp_path / "ma classe é"


@pytest.fixture
def page(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=TIMEOUT_MS)
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(TIMEOUT_MS)
        yield context.new_page()
    expect.set_options(timeout=None)
