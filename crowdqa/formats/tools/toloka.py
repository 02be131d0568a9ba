"""Toloka's results."""

from ..errors import Notes
from ..mapping import Column
from ..table import Table
from .common import REJECTED, headed, mark_uncounted, prefixed, state, state_inputs


def matches(table: Table) -> bool:
    return bool(prefixed(table, "input:"))


def describe(table: Table, notes: Notes) -> None:
    state(table, "Toloka results", task="ASSIGNMENT:task_id", worker="ASSIGNMENT:worker_id")
    table.stated |= dict.fromkeys(prefixed(table, "output:"), Column("label"))
    table.stated |= {h: Column("gold", name) for h, name in prefixed(table, "golden:").items()}
    mark_uncounted(table, "ASSIGNMENT:status", REJECTED)
    if not headed(table, "ASSIGNMENT:task_id"):
        inputs = prefixed(table, "input:")
        table.key = tuple(sorted(inputs, key=inputs.__getitem__))
    state_inputs(table, "input:")
