"""Recognise what known tools export, each by its whole signature.

A tool's module flattens the export into a plain table, and states the role of each column that the
format settles. That is a ready-made mapping, which the user can still overrule. A column that it
states as an extra is part of the task's data, and one that it doesn't state could be anything.
"""

from collections.abc import Callable, Iterator
from itertools import chain

from ..cells import parse_json
from ..errors import Notes
from ..table import Item, Table
from ..values import as_cell, storable
from . import (
    argilla,
    crowdflower,
    doccano,
    label_studio,
    label_studio_regions,
    model_outputs,
    mturk,
    prodigy,
    qualtrics,
    sagemaker,
    token_tags,
    toloka,
    zooniverse,
)

_IN_RECORDS = (label_studio, prodigy, crowdflower, argilla, sagemaker)
_IN_TABLES = (mturk, toloka, label_studio, crowdflower, zooniverse, qualtrics, argilla)
# crowdqa's own JSON has these objects, keyed by question, where its CSV has a column for each.
_OWN_OBJECTS = {"answers": "answers", "gold_answers": "gold", "question_choices": "choices"}


def flatten(
    items: Iterator[Item],
    table: Table,
    notes: Notes,
    otherwise: Callable[[Iterator[Item]], Iterator[Item]],
) -> Iterator[Item]:
    """Flatten a known tool's nested records, or pass any other records to `otherwise`."""
    if (first := next(items, None)) is None:
        return items
    items, record = chain([first], items), first[1]
    for tool in _IN_RECORDS:
        if tool.writes(record):
            flat: Iterator[Item] = tool.flatten(items, table)
            return flat
    if model := model_outputs.tool_of(record):
        table.description, table.is_model_output = f"{model}, {table.description}", True
        return model_outputs.flatten(items, model, notes)
    return otherwise(items)


def recognise(table: Table, notes: Notes) -> None:
    """Reshape the table and state its columns' roles, if its headers are a known tool's."""
    if tool := not table.tool and next((t for t in _IN_TABLES if t.matches(table)), None):
        tool.describe(table, notes)
    if table.tool == label_studio.TOOL:
        label_studio_regions.read_regions(table, notes)
    elif not table.tool:
        _open_own_objects(table, notes)
        token_tags.read_regions(table, notes)
        doccano.read_regions(table, notes)


def _open_own_objects(table: Table, notes: Notes) -> None:
    for header, prefix in _OWN_OBJECTS.items():
        cells = table.columns.get(header, [])
        found = [parse_json(cell.strip() or "{}") for cell in cells]
        objects = [value for value in found if isinstance(value, dict)]
        if (
            any(cells)
            and len(objects) == len(cells)
            and not any("answer_start" in o for o in objects)
        ):
            del table.columns[header]
            table.add_records(
                [
                    {storable(f"{prefix}.{k}"): as_cell(v, row, notes) for k, v in value.items()}
                    for row, value in zip(table.rows, objects, strict=True)
                ]
            )
