"""The HTML of the data browser's cells. A page has hundreds, which templates are too slow for."""

from collections.abc import Sequence

from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from ...templatetags.crowdqa import percent_down
from .rows import Piece, Result, Row
from .voices import Voice

_MOST_VOICES, _LONGEST_NAMES = 3, 18


def excerpt(pieces: Sequence[Piece]) -> str:
    inside = format_html_join("", "{}", ([_piece(piece)] for piece in pieces))
    return format_html('<span class="cq-excerpt" dir="auto">{}</span>', inside)


def _piece(piece: Piece) -> str:
    if not piece.label:
        return format_html("<mark>{}</mark>", piece.text) if piece.is_marked else piece.text
    span = '<mark data-colour="{}">{} <small>{}</small></mark>'
    return format_html(span, piece.colour, piece.text, piece.label)


def picture(row: Row) -> str:
    """Show a task's picture under its result's boxes, which list.js scales to it."""
    boxes = format_html_join(
        "",
        '<rect x="{}" y="{}" width="{}" height="{}" stroke="{}"/>',
        ((box["x"], box["y"], box["width"], box["height"], colour) for box, colour in row.boxes),
    )
    return format_html(
        '<span class="cq-thumb"><img src="{}" alt="" loading="lazy" referrerpolicy="no-referrer">'
        "{}</span>",
        row.picture,
        boxes and format_html('<svg aria-hidden="true">{}</svg>', boxes),
    )


def task(row: Row) -> str:
    """Show a task's text, after its picture or the name of its medium."""
    media = row.medium and format_html('<span class="cq-tag">{}</span>', row.medium)
    return format_html("<div>{}{}</div>", picture(row) if row.picture else media, excerpt(row.text))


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


def voices(every: Sequence[Voice], unread: int = 0) -> str:
    """Show who said what, with a mark on the answers that disagree with the result."""
    each = format_html_join(
        " ",
        '<span class="{}" title="{}"><small><bdi>{}</bdi></small> <bdi>{}</bdi></span>',
        (
            (
                "cq-differs" * one.differs,
                f"{', '.join(one.names)}: {one.said}",
                _names(one),
                one.said,
            )
            for one in every[:_MOST_VOICES]
        ),
    )
    more = unread + sum(len(voice.names) for voice in every[_MOST_VOICES:])
    rest = format_html("<small>and {} more</small>", f"{more:,}") if more else ""
    return format_html('<div class="cq-voices">{}{}</div>', each, rest) if each else ""


def _names(voice: Voice) -> str:
    """Name those who gave an answer. If that takes too much room, name one and count the rest."""
    first, *others = voice.names
    if len(every := ", ".join(voice.names)) <= _LONGEST_NAMES or not others:
        return every
    return f"{Truncator(first).chars(_LONGEST_NAMES - 5)} +{len(others)}"


def state(row: Row) -> str:
    word, meaning = row.state
    return format_html(
        '<span class="cq-state cq-{}" title="{}">{}</span>', word.lower(), meaning, word
    )
