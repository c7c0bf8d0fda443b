"""The `{course-start}` button and the `{course-map}`, from `_toc.yml` and the labs."""

import json
from html import escape

from forestlab.publish.site.progress.context import RenderContext
from forestlab.publish.site.progress.markup import format_count, render_meter
from forestlab.publish.site.progress.outline import Part, list_parts, outline_course
from forestlab.publish.source.duration import estimate_duration
from forestlab.publish.source.page import Page
from forestlab.publish.source.references import LAB_PREFIX


def render_start(context: RenderContext) -> str:
    """Render a link to the first lab, which the browser turns into Continue."""
    if not context.course.labs:
        return ""
    first = context.course.labs[0].name
    titles = [(o.name, context.titles[o.name]) for o in outline_course(context.course)]
    return (
        f'<p class="course-start" data-titles="{escape(json.dumps(titles))}" '
        f'data-pagefind-ignore><a class="button primary" '
        f'href="{context.get_url(first)}" aria-describedby="course-start-title">'
        f'Start</a> <span id="course-start-title">{escape(context.titles[first])}'
        "</span></p>"
    )


def render_map(context: RenderContext) -> str:
    parts = "".join(_render_part(context, part) for part in list_parts(context.course))
    return (
        '<div class="course-map" data-pagefind-ignore>'
        f'{parts}<p class="map-review needs-script"></p></div>'
    )


def _render_part(context: RenderContext, part: Part) -> str:
    heading = context.render_heading(escape(part.caption)) if part.caption else ""
    if not part.labs:
        links = "".join(f"<li>{context.render_link(name)}</li>" for name in part.names)
        return (
            f'<div class="map-part">{heading}<ul class="map-links">{links}</ul></div>'
        )
    labs = {lab.name: lab for lab in part.labs}
    items = "".join(
        _render_lab(context, labs[name])
        if name in labs
        else _render_reading(context, name)
        for name in part.names
    )
    total = format_count(len(labs), "lab")
    if minutes := sum(map(_get_core_minutes, part.labs)):
        total += f", about {_format_minutes(minutes)}"
    return (
        f'<div class="map-part">{heading}<p class="map-total">{total}</p>'
        f'<ol class="map-route">{items}</ol></div>'
    )


def _render_lab(context: RenderContext, lab: Page) -> str:
    title = LAB_PREFIX.sub("", context.titles[lab.name])
    question = lab.notebook.metadata.get("question")
    minutes = _get_core_minutes(lab)
    return "".join(
        [
            f'<li class="map-lab" data-page="{escape(lab.name)}">',
            f'<b class="map-number"><small>Lab</small> {lab.lab_number}</b>',
            f'<p class="map-title">{context.render_link(lab.name, title)}</p>',
            f'<p class="map-time">{_format_minutes(minutes)}</p>' if minutes else "",
            f'<p class="map-question">{escape(str(question))}</p>' if question else "",
            render_meter(context.course, lab),
            "</li>",
        ]
    )


def _render_reading(context: RenderContext, name: str) -> str:
    # A reStructuredText page has no page model, and so no estimate.
    page = context.course.pages.get(name)
    minutes = estimate_duration(page).core_minutes if page else 0
    time = f' <span class="map-time">{_format_minutes(minutes)}</span>' * bool(minutes)
    return (
        f'<li class="map-reading" data-page="{escape(name)}">'
        f"<span>Reading: {context.render_link(name)}</span>{time}</li>"
    )


def _get_core_minutes(lab: Page) -> int:
    """Return 0 if no exercise has `:minutes:`, since reading is only part of a lab."""
    is_timed = any(exercise.minutes for exercise in lab.exercises.values())
    return estimate_duration(lab).core_minutes if is_timed else 0


def _format_minutes(total_minutes: int) -> str:
    hours, minutes = divmod(total_minutes, 60)
    return f"{f'{hours} h' * bool(hours)} {f'{minutes} min' * bool(minutes)}".strip()
