"""What the course map and the browser need to know about the course's pages."""

from dataclasses import dataclass
from itertools import groupby

from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Page
from forestlab.publish.source.quiz import parse_quiz


@dataclass(frozen=True)
class PageOutline:
    name: str
    core: list[str]  # exercise labels
    optional: list[str]
    quizzes: list[str]  # question identifiers


@dataclass(frozen=True)
class Part:
    caption: str
    names: list[str]
    labs: list[Page]


def outline_page(course: Course, page: Page) -> PageOutline:
    exercises = page.exercises.values()
    quiz_cells = course.withhold_solutions(page).select_cells("quiz")
    return PageOutline(
        page.name,
        [exercise.label for exercise in exercises if not exercise.is_optional],
        [exercise.label for exercise in exercises if exercise.is_optional],
        [parse_quiz(page.path, cell).identifier for cell in quiz_cells],
    )


def list_parts(course: Course) -> list[Part]:
    """Group the listed pages after the front page by their caption in `_toc.yml`."""
    entries = (entry for entry in course.contents[1:] if entry.is_listed)
    parts = []
    for caption, group in groupby(entries, key=lambda entry: entry.caption):
        names = [entry.name for entry in group]
        parts.append(Part(caption, names, [p for p in course.labs if p.name in names]))
    return parts


def outline_course(course: Course) -> list[PageOutline]:
    """Outline each page that is in a part with labs, or has an exercise or a quiz."""
    route = {name for part in list_parts(course) if part.labs for name in part.names}
    outlines = (outline_page(course, page) for page in course.pages.values())
    return [o for o in outlines if o.name in route or o.core or o.optional or o.quizzes]
