"""Read Toloka's results."""

from ...errors import Notes
from ...options import Expect, Options
from ...table import Table
from ..columns import Columns, named_columns
from .common import (
    REJECTED,
    assign,
    choose_label,
    clear_rejected_answers,
    keep_inputs,
    prefixed,
    take_export_gold,
)


def matches(table: Table) -> bool:
    return bool(prefixed(table, "input:"))


def columns_of(table: Table, expect: Expect | None, options: Options, notes: Notes) -> Columns:
    columns = named_columns(table, options, "Toloka results")
    assign(columns, task="ASSIGNMENT:task_id", worker="ASSIGNMENT:worker_id")
    choose_label(columns, prefixed(table, "output:"), expect, notes)
    golden = prefixed(table, "golden:")
    if "label" in columns.roles:
        output = table.headers[columns.roles["label"]].partition(":")[2].strip()
        golden = {name: at for name, at in golden.items() if name == output}
    else:
        take_export_gold(columns, {table.headers[at]: at for at in golden.values()}, expect)
    if not columns.hints:
        columns.choose("gold", list(golden.values()))
    clear_rejected_answers(columns, "ASSIGNMENT:status", REJECTED, notes)
    inputs = prefixed(table, "input:")
    if "task" not in columns.roles:
        columns.identity = [inputs[name] for name in sorted(inputs)]
    keep_inputs(columns, inputs, notes)
    return columns
