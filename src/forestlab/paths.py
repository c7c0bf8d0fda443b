"""Where the package and the course's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
if (PACKAGE / "course").is_dir():  # installed from a wheel
    COURSE = PACKAGE / "course"
elif PACKAGE.parent.name == "src":  # in the course's repository
    COURSE = PACKAGE.parents[1]
else:  # in a class repository
    COURSE = PACKAGE.parent
DATA = COURSE / "data"
