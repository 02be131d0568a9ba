"""Amazon Mechanical Turk's batch results."""

from collections.abc import Iterator
from typing import Any

from ..cells import as_object, parse_json
from ..errors import Notes
from ..mapping import Column
from ..table import Table
from ..values import as_text, storable
from .common import REJECTED, has_headers, headed, mark_uncounted, prefixed, state, state_inputs


def matches(table: Table) -> bool:
    return has_headers(table, "HITId", "WorkerId") and bool(prefixed(table, "answer."))


def describe(table: Table, notes: Notes) -> None:
    # A form may put all its fields in one cell, such as [{"pet": {"cat": true, "dog": false}}].
    if packed := headed(table, "Answer.taskAnswers"):
        forms = map(parse_json, table.columns[packed])
        objects = (as_object(f[0] if isinstance(f, list) and f else f) for f in forms)
        if table.add_records([dict(_fields("Answer", one)) for one in objects]):
            del table.columns[packed]
    state(
        table, "MTurk batch results", task="HITId", worker="WorkerId", seconds="WorkTimeInSeconds"
    )
    table.stated |= dict.fromkeys(prefixed(table, "answer."), Column("label"))
    mark_uncounted(table, "AssignmentStatus", REJECTED)
    state_inputs(table, "input.")


def _fields(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and name.count(".") < 2:
        for key, part in value.items():
            yield from _fields(f"{name}.{storable(key)}", part)
    else:
        yield name, storable(as_text(value))
