"""The reports of CrowdFlower, which became Figure Eight and then Appen."""

from collections.abc import Iterator
from typing import Any

from ..cells import TICKED, as_object, as_objects
from ..errors import Notes
from ..mapping import Column
from ..table import Item, Table
from .common import mark_uncounted, state

TOOL = "CrowdFlower report"
# The platform's own columns start with an underscore, or end in one of these.
_ENDINGS = ("_gold", "_gold_reason", "__golden", ":confidence", ":variance", ":stddev")
_ROLES = {"_unit_id": "task", "_worker_id": "worker"}


def writes(record: dict[str, Any]) -> bool:
    return "judgments" in as_object(record.get("results"))


def flatten(items: Iterator[Item], table: Table) -> Iterator[Item]:
    """Yield the rows that the units of a JSON report would have in the full CSV report."""
    for number, unit in items:
        for judgment in as_objects(as_object(unit.get("results")).get("judgments")) or [{}]:
            own = {
                "_unit_id": unit.get("id"),
                "_worker_id": judgment.get("worker_id"),
                "_tainted": bool(judgment.get("tainted") or judgment.get("rejected")),
            }
            yield number, own | as_object(unit.get("data")) | as_object(judgment.get("data"))


def matches(table: Table) -> bool:
    headers = set(map(str.lower, table.columns))
    return "_unit_id" in headers and not headers.isdisjoint(("_worker_id", "_unit_state"))


def describe(table: Table, notes: Notes) -> None:
    """State the platform's own columns. Most answers look just like the job's data."""
    # Punctuation counts here, since the job may have a "unit_id" of its own.
    headers = {name.lower(): name for name in table.columns}
    for lower, name in headers.items():
        if lower.endswith("_gold") and not lower.startswith("_"):
            table.stated[name] = Column("gold", name[: -len("_gold")])
        elif lower.startswith("_") or lower.endswith(_ENDINGS):
            table.stated[name] = Column(_ROLES.get(lower, "ignore"))
        elif f"{lower}_gold" in headers or f"{lower}:confidence" in headers:
            table.stated[name] = Column("label")
    state(table, TOOL)
    mark_uncounted(table, "_tainted", TICKED, "tainted")
    table.separator = "\n"
