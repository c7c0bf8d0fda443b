"""Hides the deprecation warnings that only another library's authors can act on."""

import warnings

# Notebook cells run as __main__.
_OTHER_MODULES = r"(?!(__main__|forestlab\w*)(\.|$))"


def ignore_library_deprecations() -> None:
    """Ignore deprecations that are attributed to neither the notebook nor Forestlab."""
    for category in (DeprecationWarning, FutureWarning, PendingDeprecationWarning):
        warnings.filterwarnings("ignore", category=category, module=_OTHER_MODULES)
