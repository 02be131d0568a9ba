"""Read Argilla's records, as its client writes them and as they are on the Hugging Face Hub."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ....kinds.spelling import normalise
from ...errors import FormatError, Notes, listed, quoted
from ...options import Expect, Options
from ...sources.nested import transposed
from ...table import Table
from ...values import as_text, storable
from ..answer_columns import take_answers
from ..cells import parse_json, parse_list
from ..columns import Columns, named_columns
from .common import assign, clear_rejected_answers, columns_headed, has_headers, keep_inputs

_TOOL = "Argilla export"
_NOT_COUNTED = ("discarded", "draft")
# These columns hold models' suggestions and the server's own data, and are not a task's content.
_OWN = re.compile(
    r".*(?:[.-]suggestion|\.responses).*|id|_server_id|external_id|status|(?:inserted|updated)_at"
    r"|prediction(?:_agent)?|multi_label|explanation|vectors|metrics|event_timestamp|inputs"
)


def matches(table: Table) -> bool:
    suggests = any(h.endswith((".suggestion.agent", ".suggestion.score")) for h in table.headers)
    return table.tool == _TOOL or suggests or bool(_questions(table)) or _is_legacy(table)


def _is_legacy(table: Table) -> bool:
    """Return whether this is Argilla's old format, with one annotation and no questions."""
    return has_headers(table, "annotation", "annotation_agent", "status")


def _questions(table: Table) -> dict[str, int]:
    """Return the column that holds each question's responses."""
    found = {}
    for at, header in enumerate(table.headers):
        if header.endswith(".responses"):
            found[header.removesuffix(".responses")] = at
        elif f"{header}-suggestion" in table.headers:
            found[header] = at
    return found


def columns_of(table: Table, expect: Expect | None, options: Options, notes: Notes) -> Columns:
    questions = _questions(table)
    if _is_legacy(table):
        columns = named_columns(table, options, _TOOL)
        assign(columns, worker="annotation_agent", label="annotation")
        clear_rejected_answers(columns, "status", _NOT_COUNTED, notes)
    else:
        takes_all = table.asked is not None and not options.label_column and expect != "tasks"
        names = (
            list(questions) if takes_all and questions else [_chosen(questions, expect, options)]
        )
        worker = len(table.headers)
        _row_for_each_response(table, {name: questions.get(name) for name in names}, notes)
        columns = named_columns(table, options, _TOOL)
        columns.choose("worker", [worker])
        answers = list(range(worker + 1, len(table.headers)))
        if expect != "tasks" and not take_answers(columns, answers, notes):
            columns.choose("label", answers)
    table.nested = True
    ids = [at for name in ("external_id", "id") for at in columns_headed(table, name, exactly=True)]
    columns.choose("task", [at for at in ids if all(cells[at] for _, cells in table.load())][:1])
    fields = {
        n: at for n, at in columns.others.items() if not _OWN.fullmatch(n) and n not in questions
    }
    fields = {
        name: at for name, at in fields.items() if any(cells[at] for _, cells in table.load())
    }
    if "task" not in columns.roles:
        columns.identity = [at for name, at in fields.items() if name != "metadata"]
    keep_inputs(columns, fields, notes)
    return columns


def _chosen(questions: dict[str, int], expect: Expect | None, options: Options) -> str:
    if wanted := options.label_column:
        names = [
            n for n in questions if normalise(wanted) in (normalise(n), normalise(f"{n}.responses"))
        ]
    else:
        names = list(questions)
    if len(names) == 1 or expect == "tasks" or not questions:
        return next(iter(names), "label")
    raise FormatError(
        f"This Argilla export has the questions {listed(questions)}. "
        "Choose one with --label-column.",
        {f"{quoted(name)} is the label": {"label_column": name} for name in questions},
    )


def _row_for_each_response(table: Table, questions: dict[str, int | None], notes: Notes) -> None:
    """Give each user's response a row, with new last columns for the user and for each answer."""
    rows = []
    for number, cells in table.load():
        # A user who answered a question twice gets a second row.
        given: dict[tuple[str, int], dict[str, Any]] = {}
        for name, at in questions.items():
            turns: Counter[str] = Counter()
            for user, value in [] if at is None else _counted(table, cells, at, number, notes):
                turns[user] += 1
                given.setdefault((user, turns[user]), {})[name] = value
        for (user, _), values in (given or {("", 0): {}}).items():
            added = [user, *(as_text(values.get(name)) for name in questions)]
            rows.append((number, cells + list(map(storable, added))))
    # The answers take the question's name, so that --label-column finds them.
    headers = [f"{h}.responses" if h in questions else h for h in table.headers]
    table.headers, table.rows = [*headers, "user_id", *questions], rows


def _counted(
    table: Table, cells: list[str], at: int, number: int, notes: Notes
) -> Iterator[tuple[str, Any]]:
    """Yield the user and the value of each response that is not a draft or discarded."""
    for response in _responses(table, cells, at, number):
        if response.get("status") in _NOT_COUNTED:
            status = quoted(response["status"])
            notes.add("rejected rows", f"Row {number} has a {status} response: not counted.")
        else:
            # Version 1 has no user for responses that a program sent.
            yield as_text(response.get("user_id") or "annotator"), response.get("value")


def _responses(table: Table, cells: list[str], at: int, number: int) -> list[dict[str, Any]]:
    header, cell = table.headers[at], cells[at]
    if not cell:
        return []
    if f"{header}.users" in table.headers:  # On the Hub, version 2 has parallel lists.
        named = dict(zip(table.headers, cells, strict=True))
        parts = {"value": header, "user_id": f"{header}.users", "status": f"{header}.status"}
        lists = {key: parse_list(named.get(name, "")) or [] for key, name in parts.items()}
        if len(lists["value"]) == len(lists["user_id"]):
            return transposed(lists)
    elif isinstance(found := parse_json(cell), list) and all(isinstance(r, dict) for r in found):
        return found
    elif isinstance(found, dict) and all(isinstance(part, list) for part in found.values()):
        return transposed(found)
    raise FormatError(
        f"Row {number} has {quoted(cell)} under {quoted(header)}, which is not a response for "
        "each user. Export the records as JSON or Parquet."
    )
