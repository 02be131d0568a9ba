"""Prodigy's export of choices, spans or boxes, or of accepted and rejected examples."""

import unicodedata
from collections.abc import Iterator
from typing import Any

from ..cells import as_objects
from ..errors import FormatError
from ..mapping import Column
from ..table import Item, Table
from ..tokens import placed
from .common import ADDED, UNCOUNTED
from .regions import BOXES, SPANS

_ROLES = {"_task_hash": "task", "_annotator_id": "worker", "answer": "label"}
_UNNAMED = "annotator"  # Prodigy names no annotator unless it is run with sessions.
OWN_TASK = "_crowdqa_task"  # crowdqa's own export names each task under this key.
# These are the interfaces in which a worker marks regions, each with the keys of one region.
_MARKING = {
    **dict.fromkeys(("ner_manual", "spans_manual"), (SPANS, ("start", "end", "label", "text"))),
    "image_manual": (BOXES, ("x", "y", "width", "height", "label")),
}


def writes(record: dict[str, Any]) -> bool:
    return "answer" in record and bool(record.keys() & {"_input_hash", "_task_hash"})


def flatten(items: Iterator[Item], table: Table) -> Iterator[Item]:
    table.tool = "Prodigy export"
    for number, example in items:
        record = {key: value for key, value in example.items() if not key.startswith("_")}
        answer, hashes = example.get("answer"), ["_task_hash", "_input_hash"]
        is_choice = "options" in example or "accept" in example
        has_regions = _take_regions(number, example, record, table)
        if is_choice or has_regions:
            # The task's hash covers its options and any suggested spans, which may differ from
            # worker to worker.
            hashes.reverse()
            record["answer"] = record.pop("accept", None)
            if not is_choice:
                del record["answer"]
        if answer == "ignore" or ((is_choice or has_regions) and answer != "accept"):
            record[UNCOUNTED] = "ignored" if answer == "ignore" else "not accepted"
        record["_task_hash"] = example.get(OWN_TASK, example.get(hashes[0], example.get(hashes[1])))
        record["_annotator_id"] = (
            example.get("_annotator_id") or example.get("_session_id") or _UNNAMED
        )
        for name in record.keys() - table.stated.keys():
            table.stated[name] = ADDED.get(name) or Column(_ROLES.get(name, "extra"))
        yield number, record


def _take_regions(row: int, example: dict[str, Any], record: dict[str, Any], table: Table) -> bool:
    """Rewrite an example's regions, and return whether a worker was asked to mark any.

    Prodigy takes its offsets from Python's tokens, so they count code points.
    """
    view = str(example.get("_view_id"))
    if view in ("blocks", "review", "None") and "tokens" in example:
        view = "ner_manual"
    if view not in _MARKING:
        if view.endswith("_manual"):
            raise FormatError(f"Row {row} is from {view!r}. Spans of text and boxes can be read.")
        return False
    table.stated["spans"], keys = _MARKING[view]
    marked = as_objects(example.get("spans"))
    if shape := next(
        (one["type"] for one in marked if one.get("type", "rect") != "rect" and "points" in one), ""
    ):
        raise FormatError(f"Row {row} has a {shape!s:.30} shape, which is no box. Remove it.")
    record["spans"] = [{key: one[key] for key in keys if key in one} for one in marked]
    if words := [token.get("text") for token in as_objects(example.get("tokens"))]:
        record["tokens"], text = words, str(example.get("text"))
        # Tokens that spell the text must be where they say, or the text has been changed since.
        spelled = placed(
            [unicodedata.normalize("NFD", str(word)) for word in words],
            unicodedata.normalize("NFD", text),
        )
        end = as_objects(example["tokens"])[-1].get("end")
        if spelled and type(end) is int and not len(text.rstrip()) <= end <= len(text):
            raise FormatError(
                f"The text of row {row} has been changed since its spans were marked."
            )
    return True
