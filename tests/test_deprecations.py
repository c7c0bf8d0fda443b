import warnings
from types import ModuleType

import pytest

from forestlab.deprecations import ignore_library_deprecations
from tests.strict_deprecations import install_hook


@pytest.fixture
def libraries():
    """`inner` has a deprecated function, which `outer` calls."""
    inner, outer = ModuleType("inner"), ModuleType("outer")
    code = "import warnings\ndef old():\n    warnings.warn('old', FutureWarning)"
    exec(code, vars(inner))
    outer.inner = inner
    exec("def work():\n    inner.old()", vars(outer))
    return inner, outer


def test_deprecation_between_other_libraries_is_hidden(libraries, recwarn):
    ignore_library_deprecations()
    libraries[1].work()
    assert not recwarn.list


def test_deprecation_that_we_cause_fails_a_test(libraries, monkeypatch):
    monkeypatch.setattr(warnings, "warn", warnings.warn)
    install_hook()
    ignore_library_deprecations()
    libraries[1].work()
    with pytest.raises(FutureWarning):
        libraries[0].old()
