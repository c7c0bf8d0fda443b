import pytest

from tests.publish.grading.support import export_notebooks, write_tiny_course


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    return write_tiny_course(tmp_path_factory.mktemp("course é"))


@pytest.fixture(scope="session")
def notebooks(course):
    return export_notebooks(course)
