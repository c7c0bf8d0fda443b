"""Turns a deprecation that our own code causes into an error.

A warning filter is not enough: scikit-learn attributes many warnings to itself.
"""

import sys
import warnings

OWN_PACKAGES = ("__main__", "forestlab", "tests")


def find_caller(frame):
    """The first package on the stack that is not the one that warns."""
    packages = []
    while frame:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in {*packages[:1], "joblib", *sys.stdlib_module_names}:
            packages.append(package)
        frame = frame.f_back
    return packages[1] if len(packages) > 1 else ""


def is_silenced(category):
    """Whether a library has just told Python to ignore a warning of its own."""
    action, _, ignored_category, module, _ = warnings.filters[0]
    return action == "ignore" and not module and issubclass(category, ignored_category)


def install_hook(warn=warnings.warn):
    def warn_strictly(message, category=UserWarning, stacklevel=1, *args, **kwargs):
        kind = (
            type(message) if isinstance(message, Warning) else category or UserWarning
        )
        is_deprecation = issubclass(kind, DeprecationWarning | FutureWarning)
        caller = find_caller(sys._getframe(1)) if is_deprecation else ""
        if caller.startswith(OWN_PACKAGES) and not is_silenced(kind):
            raise kind(message)
        warn(message, category, stacklevel + 1, *args, **kwargs)

    warnings.warn = warn_strictly
