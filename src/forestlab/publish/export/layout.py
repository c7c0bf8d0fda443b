"""Where the notebooks are, in a class repository and among the site's downloads."""

from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page

DOWNLOADS_DIRECTORY = "downloads"
SOLUTIONS_DIRECTORY = "solutions"
ARCHIVE_STEM = "forestlab-notebooks"


def get_notebook_path(page: Page, *, solved: bool) -> str:
    name = f"{page.stem}.ipynb"
    return f"{SOLUTIONS_DIRECTORY}/{name}" if solved else name


def list_notebook_paths(course: Course) -> list[str]:
    """List each lab's notebook, and each solved notebook that is released."""
    released = [lab for lab in course.labs if course.releases[lab.name].is_open]
    return [
        *(get_notebook_path(lab, solved=False) for lab in course.labs),
        *(get_notebook_path(lab, solved=True) for lab in released),
    ]
