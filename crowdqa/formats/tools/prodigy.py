"""Prodigy's export of choices, or of accepted and rejected examples."""

from collections.abc import Iterator
from typing import Any

from ..errors import FormatError
from ..mapping import Column
from ..table import Item, Table
from .common import ADDED, UNCOUNTED

_ROLES = {"_task_hash": "task", "_annotator_id": "worker", "answer": "label"}
_UNNAMED = "annotator"  # Prodigy names no annotator unless it is run with sessions.


def writes(record: dict[str, Any]) -> bool:
    return "answer" in record and bool(record.keys() & {"_input_hash", "_task_hash"})


def flatten(items: Iterator[Item], table: Table) -> Iterator[Item]:
    table.tool = "Prodigy export"
    for number, example in items:
        if str(example.get("_view_id")).endswith("_manual"):
            raise FormatError(f"Row {number} marks spans or boxes. Only choices can be read.")
        record = {key: value for key, value in example.items() if not key.startswith("_")}
        answer, hashes = example.get("answer"), ["_task_hash", "_input_hash"]
        is_choice = "options" in example or "accept" in example
        if is_choice:
            # The task's hash covers its options, whose order may differ from worker to worker.
            hashes.reverse()
            record["answer"] = record.pop("accept", None)
        if answer == "ignore" or (is_choice and answer != "accept"):
            record[UNCOUNTED] = "ignored" if answer == "ignore" else "not accepted"
        record["_task_hash"] = example.get(hashes[0], example.get(hashes[1]))
        record["_annotator_id"] = (
            example.get("_annotator_id") or example.get("_session_id") or _UNNAMED
        )
        for name in record.keys() - table.stated.keys():
            table.stated[name] = ADDED.get(name) or Column(_ROLES.get(name, "extra"))
        yield number, record
