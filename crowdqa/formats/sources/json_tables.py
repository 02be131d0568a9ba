"""Turn JSON values into a table."""

from itertools import chain, islice
from typing import Any

from ..cells import transposed
from ..chats import is_chat
from ..errors import FormatError, Notes
from ..options import Options
from ..table import Item, Table
from ..tools import coco, model_outputs
from ..tools.regions import BOXES
from . import json_size
from .grid import in_batches, known_roles, table_from
from .json_syntax import json_values
from .nested import cell_maker, records_table

# Text up to this length is cheap to parse whatever it holds, so its size isn't checked first.
_SMALL = 500_000


def json_table(text: str, encoding: str, name: str, options: Options, notes: Notes) -> Table:
    if len(text) > _SMALL:
        json_size.check(text)
    values = json_values(text)
    start = list(islice(values, 2))
    whole = len(start) == 1
    if whole and coco.writes(start[0][1]):
        table = Table(f"COCO, {encoding}", name, stated={"label": BOXES})
        return records_table(iter(coco.records(start[0][1], notes)), table, notes)
    items = iter(enumerate(_records(start[0][1], options), 1) if whole else chain(start, values))
    description = f"{'JSON' if whole else 'JSON Lines'}, {encoding}"
    first = next(items, None)
    if first is None:
        raise FormatError("The file is empty.")
    items = chain([first], items)
    if model_outputs.is_scored(first[1]):
        items = ((number, {model_outputs.BARE: item}) for number, item in items)
        return records_table(items, Table(description), notes)
    if isinstance(first[1], list) and not is_chat(first[1]):
        lists = ((n, item if isinstance(item, list) else [item]) for n, item in items)
        cell_of = cell_maker(notes)
        rows = ((n, [cell_of(value, n) for value in item]) for n, item in lists)
        return table_from(in_batches(rows), description, options, notes)
    filled = chain([first], (item for item in islice(items, 1, None) if item[1] != {}))
    return records_table(map(_as_object, filled), Table(description, name), notes)


def _records(value: Any, options: Options) -> list[Any]:
    """Return the records in a JSON document, however they are wrapped."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value["data"]]
    parts = list(value.values())
    plain_keys = [key for key, part in value.items() if not isinstance(part, dict | list)]
    lists = [p for p in parts if isinstance(p, list) and p and isinstance(p[0], dict)]
    if known_roles(plain_keys, options) - {"worker"} or isinstance(value.get("data"), dict):
        return [value]
    if any(map(is_chat, lists)):
        return [value]
    if len(lists) == 1:
        return lists[0]
    if len(known_roles(list(value), options)) > 1 and not plain_keys and not lists:
        return transposed(value)
    return [
        {"id": key} | (part if isinstance(part, dict) else {"label": part})
        for key, part in value.items()
    ]


def _as_object(item: tuple[int, Any]) -> Item:
    number, value = item
    if not isinstance(value, dict | str) and not is_chat(value):
        raise FormatError(f"Row {number} is not a JSON object.")
    return number, value if isinstance(value, dict) else {"text": value}
