"""Describing spans and boxes to the editor that draws them, which is in static/crowdqa/regions/."""

import json
from collections.abc import Iterable, Sequence
from colorsys import hls_to_rgb
from hashlib import sha256
from typing import Any

from django.utils.translation import gettext as _

from ..kinds import Question
from ..kinds.listed import Listed
from ..services.review.explanations import Answered
from .answer_form import Field, Layer

# White letters are readable on each of these.
_COLOURS = (
    *("#1d64c4", "#c2410c", "#15803d", "#9333ea", "#be123c", "#0e7490"),
    *("#a16207", "#b5179e", "#4d7c0f", "#4338ca", "#78350f", "#475569"),
)
# Further colours are this far apart on the colour wheel, so that no two neighbours are alike.
_GOLDEN_TURN = 0.382


def layers(answered: Answered) -> list[Layer]:
    """Return what each worker and each model drew, if the question's answers are drawn."""
    question = answered.result.question
    if not question.drawn_on:
        return []
    cells = [
        (vote.label.worker.name, vote.label.cells[question.id])
        for vote in answered.votes
        if not vote.label.worker.excluded
    ]
    cells += [
        (str(row.source), row.cell)
        for row, _said, _skill in answered.predicted
        if row.cell and not row.source.retired
    ]
    drawn = [Layer(name, question.value(cell)) for name, cell in cells]
    details = {} if answered.gold.cell else answered.result.details
    estimated = [*(details.get("regions") or []), *(details.get("left_out") or [])]
    return [*drawn, Layer("", estimated, is_estimate=True)] if drawn else []


def of_result(answered: Answered) -> Field | None:
    """Return a drawing of a question's result over what everyone drew, if there is any of it."""
    question, cell, drawn = answered.result.question, answered.result.label, layers(answered)
    if not (question.drawn_on and (cell or drawn)):
        return None
    return _shown(question, question.value(cell) if cell else None, drawn)


def of_comparison(question: Question, cell: str, truth: str) -> Field:
    """Return a drawing of an answer that says what was right, missed and wrong in it."""
    matched, missed, extra = question.compare(cell, truth)
    verdicts = {"right": matched, "missed": missed, "wrong": extra}
    regions = [
        {**region._asdict(), "verdict": verdict}
        for verdict, parts in verdicts.items()
        for region in parts
    ]
    return _shown(question, regions)


def of_answer(question: Question, cell: str) -> Field:
    return _shown(question, question.value(cell))


def _shown(question: Question, regions: Any, drawn: Sequence[Layer] = ()) -> Field:
    """Return a field without a name, which is only for looking at."""
    return Field(question, "", [], regions, False, "", None, "", drawn)


def settings(field: Field) -> dict[str, Any]:
    """Return all that the editor's script is told about a field."""
    question = field.question
    return {
        **question.model_dump(exclude=set(Listed.model_fields)),
        "text": question.task_text,
        "colours": dict(colours(question.allowed)),
        "answer": None if field.name else field.value,
        "layers": [layer._asdict() for layer in field.layers if not layer.is_estimate],
        "estimated": [one for layer in field.layers if layer.is_estimate for one in layer.regions],
        "words": {
            "marked": _("Marked:"),
            "replaced": _("Marked in place of what it overlaps:"),
            "deleted": _("Deleted:"),
            "cleared": _("Everything was deleted. Ctrl+Z brings it back."),
            "right": _("Right"),
            "missed": _("Missed"),
            "wrong": _("Wrong"),
        },
    }


def input_value(field: Field) -> str:
    """Return what the editor's input starts with. It is empty if there is nothing to draw."""
    try:
        return json.dumps(json.loads(field.question.cell(field.value)), separators=(",", ":"))
    except ValueError:
        return ""


def fingerprint(question: Question, picture_url: str) -> str:
    """Return a name for what is drawn on. A draft is given back only while that is the same."""
    # The start of a file's address changes with its project's slug.
    is_own_file = picture_url.startswith("/")
    picture = picture_url.rstrip("/").rpartition("/")[2] if is_own_file else picture_url
    subject = question.task_text if question.reads_text else picture
    return sha256(subject.encode()).hexdigest()[:16]


def colours(labels: Iterable[str]) -> Iterable[tuple[str, str]]:
    """Give each label a colour by its place, so that it keeps it when another is added."""
    for place, label in enumerate(labels):
        if place < len(_COLOURS):
            yield label, _COLOURS[place]
        else:
            channels = hls_to_rgb(place * _GOLDEN_TURN % 1, 0.27, 0.7)
            yield label, "#" + bytes(round(255 * channel) for channel in channels).hex()
