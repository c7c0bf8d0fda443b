"""The time estimate and the notebook buttons under a lab's title."""

from html import escape

from forestlab.publish.export.launch import list_notebook_links
from forestlab.publish.site.progress.markup import render_meter
from forestlab.publish.source.course import Course
from forestlab.publish.source.duration import estimate_duration
from forestlab.publish.source.page import Page


def render_lab_header(course: Course, page: Page) -> str:
    buttons: list[str] = []
    for link in list_notebook_links(course, page):
        if link.download_name:
            url = "../" * page.name.count("/") + link.url
            attributes = f'href="{escape(url)}" download="{escape(link.download_name)}"'
        else:
            attributes = f'href="{escape(link.url)}" target="_blank" rel="noopener"'
        classes = "button" if buttons else "button primary"
        buttons.append(f'<a class="{classes}" {attributes}>{escape(link.text)}</a>')
    toolbar = f'<p class="toolbar">{" ".join(buttons)}</p>'
    return f"{_render_duration(page)}{toolbar}{render_meter(course, page)}"


def _render_duration(page: Page) -> str:
    duration = estimate_duration(page)
    if not any(exercise.minutes for exercise in page.exercises.values()):
        return ""
    optional = f" Optional exercises add {duration.optional_minutes}."
    return (
        f'<p class="duration"><strong>Core route: about {duration.core_minutes} '
        f"minutes</strong> ({duration.reading_minutes} of reading, "
        f"{duration.core_exercise_minutes} of exercises)."
        f"{optional if duration.optional_minutes else ''} These are estimates.</p>"
    )
