"""The HTML of the data browser's cells. A page has hundreds, which templates are too slow for."""

from collections.abc import Sequence

from django.utils.html import format_html, format_html_join

from ...templatetags.crowdqa import percent_down
from .rows import Excerpt, Result, Row, Voice


def excerpt(text: Excerpt) -> str:
    if not text.found:
        return format_html('<span class="cq-excerpt" dir="auto">{}</span>', text.before)
    return format_html('<span class="cq-excerpt" dir="auto">{}<mark>{}</mark>{}</span>', *text)


def task(row: Row) -> str:
    """Show a task's text, after its picture or the name of its medium."""
    media = row.medium and format_html('<span class="cq-tag">{}</span>', row.medium)
    if row.picture:
        image = '<img src="{}" alt="" loading="lazy" referrerpolicy="no-referrer">'
        media = format_html(image, row.picture)
    return format_html("<div>{}{}</div>", media, excerpt(row.text))


def result(found: Result, *, with_confidence: bool) -> str:
    if not found.text:
        return ""
    note = "gold" if found.is_gold else percent_down(found.confidence) if with_confidence else ""
    return format_html(
        '<span class="cq-result{}"><bdi>{}</bdi> {}</span>',
        " cq-gold" * found.is_gold,
        found.text,
        note and format_html("<small>{}</small>", note),
    )


def meter(share: float | None) -> str:
    if share is None:
        return ""
    bar = '<progress value="{}" aria-hidden="true"></progress> {}'
    return format_html(bar, f"{share:.3f}", percent_down(share))


def voices(shown: Sequence[Voice], more: int = 0) -> str:
    """Show who said what, with a mark on the answers that disagree with the result."""
    each = format_html_join(
        " ",
        '<span class="{}"><small><bdi>{}</bdi></small> <bdi>{}</bdi></span>',
        (("cq-differs" * voice.differs, voice.name, voice.said) for voice in shown),
    )
    rest = format_html("<small>and {} more</small>", f"{more:,}") if more else ""
    return format_html('<div class="cq-voices">{}{}</div>', each, rest)


def state(row: Row) -> str:
    word, meaning = row.state
    return format_html(
        '<span class="cq-state cq-{}" title="{}">{}</span>', word.lower(), meaning, word
    )
