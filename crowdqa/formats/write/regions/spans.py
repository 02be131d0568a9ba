"""Write spans as CoNLL, as Hugging Face's tokens and tags, and for doccano and Prodigy."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from zlib import crc32

from inference.kinds.regions.shapes import Span

from ....kinds import Question
from ... import tokens
from ...cells import parse_list
from ...errors import Notes, quoted
from ...tokens import Place
from ...tools.prodigy import OWN_TASK
from ...tools.regions import utf16_offsets
from ..writers import parquet_chunks
from .marked import Files, Marked, as_bytes


def conll(tasks: Iterable[Marked], question: Question, notes: Notes) -> Files:
    names = {label: "_".join(label.split()) for label in question.allowed}
    for label in (label for label, name in names.items() if name != label):
        notes.add(
            "labels", f"A tag has no spaces, so {quoted(label)} is written {quoted(names[label])}."
        )

    def sentence(words: list[str], tags: list[str]) -> bytes:
        lines = (f"{word} {'_'.join(tag.split())}\n" for word, tag in zip(words, tags, strict=True))
        return ("".join(lines) + "\n").encode()

    yield (
        "spans.conll",
        (sentence(words, tags) for *_, words, tags in _tagged(tasks, notes) if words),
    )


def hugging_face(tasks: Iterable[Marked], question: Question, notes: Notes) -> Files:
    names = [tokens.OUTSIDE, *(f"{part}-{label}" for label in question.allowed for part in "BI")]
    rows = ((task.key, worker, task.text, *rest) for task, worker, *rest in _tagged(tasks, notes))
    columns = ("id", "worker", "text", "tokens", "ner_tags")
    yield "spans.parquet", parquet_chunks(columns, rows, {"ner_tags": names})


def doccano(tasks: Iterable[Marked], question: Question, notes: Notes) -> Files:
    def lines() -> Iterator[bytes]:
        for task in tasks:
            units = utf16_offsets(task.text)
            for worker, spans in task.answers.items():
                label = [[units[one["start"]], units[one["end"]], one["label"]] for one in spans]
                yield (
                    as_bytes(
                        {"task": task.key, "worker": worker, "text": task.text, "label": label}
                    )
                    + b"\n"
                )

    yield "spans.jsonl", lines()


def prodigy(tasks: Iterable[Marked], question: Question, notes: Notes) -> Files:
    view = "spans_manual" if getattr(question, "overlaps", False) else "ner_manual"

    def lines() -> Iterator[bytes]:
        for task, worker, places, spans in _in_tokens(tasks, notes):
            text, digest = task.text, crc32(task.key.encode()) - 2**31
            words = [
                {
                    "text": text[start:end],
                    "start": start,
                    "end": end,
                    "id": at,
                    "ws": text[end : end + 1].isspace(),
                }
                for at, (start, end) in enumerate(places)
            ]
            marked = [
                span._asdict() | {"token_start": own[0], "token_end": own[-1]}
                for span, own in spans
            ]
            example = {"text": text, "tokens": words, "spans": marked, "answer": "accept"}
            about = {"_input_hash": digest, "_task_hash": digest, "_view_id": view}
            yield as_bytes(example | about | {"_annotator_id": worker, OWN_TASK: task.key}) + b"\n"

    yield "spans.jsonl", lines()


def _in_tokens(
    tasks: Iterable[Marked], notes: Notes
) -> Iterator[tuple[Marked, str, list[Place], list[tuple[Span, range]]]]:
    """Yield each answer with its task's tokens, and with the tokens that each span covers."""
    for task in tasks:
        answers = {
            worker: [
                Span(one["start"], one["end"], one["label"]).trimmed(task.text) for one in spans
            ]
            for worker, spans in task.answers.items()
        }
        places = _places(
            task, sorted({at for own in answers.values() for one in own for at in one[:2]})
        )
        starts = [start for start, _ in places]
        for worker, spans in answers.items():
            covered = [
                (one, range(bisect_left(starts, one.start), bisect_left(starts, one.end)))
                for one in spans
            ]
            for span in (span for span, own in covered if not own):
                notes.add("empty spans", f"{_named(task, span)} holds no token, and is left out.")
            yield task, worker, places, [(span, own) for span, own in covered if own]


def _places(task: Marked, edges: Sequence[int]) -> list[Place]:
    """Return the tokens that the task came with, or else our own, cut where a span ends in one."""
    words = [
        part for word in parse_list(task.extra.get("tokens", "")) or () for part in word.split()
    ]
    places: list[Place] = []
    for start, end in tokens.placed(words, task.text) or tokens.split(task.text):
        places += pairwise(
            [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        )
    return places


def _tagged(
    tasks: Iterable[Marked], notes: Notes
) -> Iterator[tuple[Marked, str, list[str], list[str]]]:
    """Yield each answer as tokens and BIO tags. Of spans that overlap, the longest is kept."""
    for task, worker, places, spans in _in_tokens(tasks, notes):
        tags = [tokens.OUTSIDE] * len(places)
        for span, own in sorted(spans, key=lambda pair: -len(pair[1])):
            if any(tags[at] != tokens.OUTSIDE for at in own):
                why = "overlaps another span, which BIO tags can't show"
                notes.add("overlapping spans", f"{_named(task, span)} {why}. It is left out.")
            else:
                tags[own.start : own.stop] = [
                    f"{'I' if at > own[0] else 'B'}-{span.label}" for at in own
                ]
        yield task, worker, [task.text[start:end] for start, end in places], tags


def _named(task: Marked, span: Span) -> str:
    words = quoted(task.text[span.start : span.end])
    return f"In task {quoted(task.key)}, {words} ({span.label}, from {span.start} to {span.end})"
