"""Read the tables that labelling tools export. Each tool's module recognises its own headers."""

from ...errors import Notes
from ...options import Expect, Options
from ...table import Table
from ..columns import Columns, named_columns
from . import argilla, crowdflower, label_studio, mturk, qualtrics, toloka, zooniverse
from .common import columns_headed

_TOOLS = (mturk, toloka, label_studio, crowdflower, zooniverse, qualtrics, argilla)


def export_columns(
    table: Table, expect: Expect | None, options: Options, notes: Notes
) -> Columns | None:
    """Assign the columns of a known tool's export, or return None for any other table."""
    if table.tool == "Label Studio export":
        return label_studio.columns_of_json(table, expect, options, notes)
    if table.tool and "task" in table.roles:  # The table was made from the tool's JSON.
        columns = named_columns(table, options, table.tool)
        for role, header in table.roles.items():
            columns.choose(role, columns_headed(table, header, exactly=True))
        return columns
    for tool in _TOOLS:
        if tool.matches(table):
            found: Columns = tool.columns_of(table, expect, options, notes)
            return found
    return None
