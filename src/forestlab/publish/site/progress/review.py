"""The elements that the browser fills for `{course-review}` and `{progress-file}`."""

import json
from html import escape

from forestlab.publish.site.progress.context import RenderContext
from forestlab.publish.site.progress.outline import outline_course


def render_review(context: RenderContext) -> str:
    pages = [page for page in outline_course(context.course) if page.quizzes]
    groups = "".join(
        f'<div data-review="{escape(page.name)}" hidden>'
        f"{context.render_heading(context.render_link(page.name))}</div>"
        for page in pages
    )
    links = "".join(
        f'<li><a href="{context.get_url(page.name)}#quiz-{page.quizzes[0]}">'
        f"{escape(context.titles[page.name])}</a></li>"
        for page in pages
    )
    return (
        '<div class="course-review" data-pagefind-ignore>'
        f'<p class="needs-script" role="status"></p>{groups}'
        "<noscript><p>The review needs JavaScript. The quizzes work without it:</p>"
        f"<ul>{links}</ul></noscript></div>"
    )


def render_progress_file(context: RenderContext) -> str:
    names = [
        (label, exercise.heading)
        for page in context.course.pages.values()
        for label, exercise in page.exercises.items()
    ] + [
        (identifier, f"{context.titles[page.name]}, question {number}")
        for page in outline_course(context.course)
        for number, identifier in enumerate(page.quizzes, 1)
    ]
    return (
        f'<div class="progress-file needs-script" '
        f'data-names="{escape(json.dumps(names))}" data-pagefind-ignore>'
        '<p class="toolbar"><button class="button primary">Export to a file</button> '
        '<button class="button">Import a file</button></p>'
        '<input type="file" accept=".json,application/json" hidden>'
        '<p role="status"></p>'
        '<form tabindex="-1" aria-label="Confirm the import" hidden></form></div>'
        "<noscript><p>Export and import need JavaScript.</p></noscript>"
    )
