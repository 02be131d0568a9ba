"""Decides what a table holds, and hands it to the reader for that shape."""

from .columns import Columns, named_columns
from .draft import Draft
from .long import read_long
from .options import Expect, Options
from .table import Table
from .task_list import read_task_list


def read_table(table: Table, expect: Expect | None, options: Options, draft: Draft) -> Columns:
    columns = named_columns(table, options)
    columns.recognise("task", "gold", "text", "image", "audio", "choices")
    if expect in ("labels", None):
        columns.recognise("worker", "label", "seconds")
    if expect == "labels" or "worker" in columns.roles:
        read_long(columns, draft)
        return columns
    if expect == "gold":
        columns.recognise("label")
        if "label" in columns.roles:
            columns.assign("gold", columns.roles.pop("label"))
    if "task" not in columns.roles:
        columns.identity = columns.content()
    read_task_list(columns, draft)
    return columns
