"""Spans of the task's text. Each has a `start` and an `end` in code points, and a `label`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field
from typing_extensions import TypedDict

from inference.kinds.protocol import Estimator
from inference.kinds.regions.shapes import Span, first_overlap

from ..base import TaskContent, not_a_choice
from ..comparison import Comparison
from ..regions import Regions
from ..spelling import match_choice
from ..translation import gettext as _
from . import edits
from .cells import SpanCells
from .quotes import Quote, located

# A description quotes this many spans, and this many characters of each.
_MOST_QUOTED, _LONGEST_QUOTE = 20, 60


class SpanValue(TypedDict):
    """A span, in code points from the start of the text. Its `end` is not part of it."""

    start: int
    end: int
    label: str


class Spans(Regions[Span]):
    kind, caption = "spans", "Spans of the text"
    value_type = list[SpanValue]
    cell_format = SpanCells()
    reads_text = True
    drawn_on, starts_from_suggestion = "text", True
    shape, noun = Span, "span"

    overlaps: bool = Field(False, description="Whether the spans of one answer may overlap.")
    snap_to_words: bool = Field(True, description="Whether a selection grows to whole words.")

    def region(self, given: Mapping[str, Any], label: str) -> Span:
        span = Span(_offset(given, "start"), _offset(given, "end"), label)
        if span.end <= span.start:
            raise ValueError(f"Its end, {span.end}, must be after its start, {span.start}.")
        # A tool that also writes the marked words shows whether it counts as we do.
        said, marked = given.get("text"), self.task_text[span.start : span.end]
        if self.task_text and isinstance(said, str) and said.split() != marked.split():
            raise ValueError(
                f"It is said to be {_short(said)!r}, but from {span.start} to {span.end} the "
                f"task's text has {_short(marked)!r}. Count code points from 0, without the end."
            )
        return span

    def check_places(self, regions: Sequence[Span]) -> None:
        if regions and not self.task_text:
            raise ValueError("Its spans are outside the task's text, since the task has none.")
        for span in regions:
            if span.end > len(self.task_text):
                raise ValueError(
                    f"The span from {span.start} to {span.end} is outside the task's text, which "
                    f"has {len(self.task_text):,} characters."
                )
        if not self.overlaps and (pair := first_overlap(regions)):
            one, other = (f"{self.quote(span)!r} ({span.start} to {span.end})" for span in pair)
            message = _("The spans %(one)s and %(other)s overlap, which this question forbids.")
            raise ValueError(message % {"one": one, "other": other})

    def quote(self, span: Span) -> str:
        """Return the words that a span marks, cut short if they are long."""
        return _short(self.task_text[span.start : span.end])

    def describe(self, cell: str, *, swapped: bool = False) -> str:
        if not (self.task_text and (spans := self.parts(cell))):
            return super().describe(cell)
        quoted = [f"{self.quote(span)} ({span.label})" for span in spans[:_MOST_QUOTED]]
        return ", ".join(quoted + ["…"] * (len(spans) > _MOST_QUOTED))

    def moved(self, cell: str, old_text: str) -> str:
        spans = []
        for span in self.for_task(TaskContent(old_text)).parts(cell):
            if (there := edits.moved(span, old_text, self.task_text)) is None:
                words = _short(old_text[span.start : span.end])
                raise ValueError(f"The edit changes {words!r}, which is marked as {span.label!r}.")
            spans.append(there)
        return self.joined(spans)

    def reply_schema(self) -> dict[str, Any]:
        keys = {
            "quote": {"type": "string"},
            "before": {"type": "string"},
            "label": super().reply_schema(),
        }
        item = {
            "type": "object",
            "properties": keys,
            "required": list(keys),
            "additionalProperties": False,
        }
        description = (
            'a list of the spans of "text", in the order of the text, or [] if there is none. '
            'Each is an object. Its "quote" is the span, copied exactly. Its "before" is the '
            'few words just before it if the quote occurs more than once, and otherwise "". Its '
            f'"label" is one of {json.dumps(keys["label"]["enum"], ensure_ascii=False)}. List each '
            "occurrence that is to be marked"
            + ("" if self.overlaps else ", with no two overlapping")
        )
        return {"type": "array", "items": item, "description": description}

    def from_reply(self, given: Any) -> tuple[Any, str]:
        """Find each quote in the text. If none is there, the reply is about some other text."""
        if not isinstance(given, list):
            raise ValueError("It is not a list of quotes.")
        quotes = []
        for one in given:
            if not (
                isinstance(one, dict)
                and isinstance(words := one.get("quote", one.get("text")), str)
            ):
                raise ValueError('A span has no "quote".')
            if not (label := match_choice(str(one.get("label")), self.offered)):
                raise ValueError(not_a_choice(str(one.get("label")), self.offered))
            quotes.append(Quote(words, str(one.get("before") or ""), label))
        spans, lost = located(quotes, self.task_text, overlaps=self.overlaps)
        named = ", ".join(repr(_short(quote.words)) for quote in lost[:5]) + ", …" * (len(lost) > 5)
        if lost and not spans:
            raise ValueError(f"The task's text has none of its quotes: {named}.")
        remark = (
            f"These quotes are not in the text, or overlap another, and were left out: {named}."
        )
        return [span._asdict() for span in spans], remark if lost else ""

    @property
    def right_means(self) -> str:
        return (
            "A label is right if it has every span that a reviewer would mark, and no other. Two "
            "spans are the same if they have the same label, start and end, apart from any white "
            "space at their ends."
        )

    def part_matches(self, part: Span, true_part: Span) -> bool:
        return part.trimmed(self.task_text) == true_part.trimmed(self.task_text)

    def compare(self, answer: str, truth: str) -> Comparison:
        missed = {span.trimmed(self.task_text): span for span in self.parts(truth)}
        matched, extra = list[Span](), list[Span]()
        for span in self.parts(answer):
            (matched if missed.pop(span.trimmed(self.task_text), None) else extra).append(span)
        return Comparison(tuple(matched), tuple(missed.values()), tuple(extra))

    def estimator(self) -> Estimator:
        from inference.kinds.regions import estimator, spans  # They are slow to import.

        return estimator.Regions(spans.SpanGeometry(self.choices))


def _offset(given: Mapping[str, Any], key: str) -> int:
    number = given[key]
    if isinstance(number, float) and number.is_integer():
        number = int(number)
    if isinstance(number, bool) or not isinstance(number, int) or number < 0:
        raise ValueError(f"Its {key} must be a whole number from 0 up, not {_short(repr(number))}.")
    return number


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 1]}…"
