"""The progress controls in a lab, as they look before any progress is made."""

from html import escape

from forestlab.publish.site.progress.outline import outline_page
from forestlab.publish.source.course import Course
from forestlab.publish.source.page import Exercise, Page

QUIZ_SCORE = (
    '<p class="quiz-score needs-script" data-pagefind-ignore>'
    "<span>The first option that you open counts as your answer.</span></p>"
)


def format_count(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def render_meter(course: Course, page: Page) -> str:
    """Render a bar with one segment for each core exercise, and the quiz score."""
    outline = outline_page(course, page)
    if not (outline.core or outline.optional or outline.quizzes):
        return ""
    exercises = f"0 of {len(outline.core)} done" if outline.core else ""
    questions = format_count(len(outline.quizzes), "question")
    return (
        f'<div class="meter needs-script" data-meter="{escape(page.name)}" '
        f"data-pagefind-ignore><div>{'<i></i>' * len(outline.core)}</div>"
        f"<span>{exercises}</span> "
        f"<span>{f'Quiz: {questions}' if outline.quizzes else ''}</span></div>"
    )


def render_checkbox(exercise: Exercise) -> str:
    # Without autocomplete="off", a reload would restore the checkbox's old state.
    return (
        '<label class="exercise-status needs-script" '
        f'data-label="{escape(exercise.label)}" data-pagefind-ignore>'
        '<input type="checkbox" autocomplete="off" '
        f'aria-label="Done: {escape(exercise.heading)}"><span>Done</span></label>'
    )
