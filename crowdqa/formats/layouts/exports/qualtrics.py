"""Read Qualtrics's responses, which have a row for each person under one to three header rows."""

import re
from collections.abc import Iterator

from ....kinds.spelling import normalise
from ...errors import Notes, listed, quoted
from ...options import Expect, Options
from ...table import Row, Table
from ...vocabulary import names_a_task, role_of
from ..cells import parse_json
from ..columns import Columns, named_columns
from .common import assign, columns_headed, has_headers

_ABOUT_THE_RESPONSE = re.compile(
    r"(?:start|end|recorded)date|status|ipaddress|progress|durationinseconds|finished|name"
    r"|response(?:id|set|type)|recipient.*|external(?:data)?reference|location(?:l.*itude|accuracy)"
    r"|distributionchannel|userlanguage|emailaddress|sc[0-9]+"
)
# These columns hold timers, browser details, the order of display, and what was typed beside
# "Other".
_BESIDE_A_QUESTION = re.compile(
    r"^Q_[A-Za-z]|_DO(?:_|$)|_TEXT$|_(?:(?:First|Last) Click|Page Submit|Click Count)$"
    r"|_(?:Browser|Version|Operating System|Resolution)$"
)
# These statuses mark previews, tests and spam. An export with numeric values uses the numbers.
_NOT_REAL = {"surveypreview", "surveytest", "spam", "1", "2", "8", "9", "12", "17"}
_ENOUGH_TO_AGREE = 4


def matches(table: Table) -> bool:
    if table.headers[:2] == ["V1", "V2"]:
        return any(normalise(cells[0]) == "responseid" for _, cells in table.peek(1))
    dated = has_headers(table, "StartDate", "EndDate")
    is_long = {"worker", "label"} <= set(map(role_of, table.headers))
    if (
        dated
        and not is_long
        and (has_headers(table, "ResponseId") or has_headers(table, "Progress", "Finished"))
    ):
        return True
    return any(_is_import_row(cells) for _, cells in table.peek(2))


def columns_of(table: Table, expect: Expect | None, options: Options, notes: Notes) -> Columns:
    wordings, import_ids = _take_header_rows(table)
    # The legacy format numbers its own columns, and names them in the second row.
    if table.headers[0] == "V1":
        table.headers = [
            wording if re.fullmatch("V[0-9]+", header) else header
            for header, wording in zip(table.headers, wordings, strict=True)
        ]
    for status in (columns_headed(table, "Status") + columns_headed(table, "Response Type"))[:1]:
        table.rows = list(_real_responses(table.load(), status, notes))
    columns = named_columns(table, options, "Qualtrics responses")
    columns.layout = "workers-in-rows"
    assign(columns, worker="ResponseId")
    left = {
        n: at for n, at in columns.others.items() if not _ABOUT_THE_RESPONSE.fullmatch(normalise(n))
    }
    columns.others = {
        name: at
        for name, at in left.items()
        if _is_question(name, wordings[at], import_ids[at])
        and not _is_personal(table, at, wordings[at], import_ids[at])
    }
    if unused := [name for name in left if name not in columns.others]:
        notes.add("columns", f"These columns were not read as tasks: {listed(unused)}.")
    columns.wordings = {name: wordings[at] for name, at in columns.others.items() if wordings[at]}
    return columns


def _is_import_row(cells: list[str]) -> bool:
    return bool(re.match(r"""\{\s*["']ImportId""", cells[0]))


def _take_header_rows(table: Table) -> tuple[list[str], list[str]]:
    """Remove the extra header rows, and return each column's wording and its Qualtrics id.

    Both are "" if the file lacks that row.
    """
    rows = table.load()
    wordings = import_ids = [""] * len(table.headers)
    imports = [_is_import_row(cells) for _, cells in rows[:2]]
    # Every response starts with a date or an id, but the row of wordings starts with neither.
    if imports[1:] == [True] or (
        rows and not imports[0] and not re.search("[0-9]|^R_", rows[0][1][0])
    ):
        wordings = rows.pop(0)[1]
    if rows and _is_import_row(rows[0][1]):
        described = map(parse_json, rows.pop(0)[1])
        import_ids = [str(d.get("ImportId", "")) if isinstance(d, dict) else "" for d in described]
    return wordings, import_ids


def _real_responses(rows: list[Row], status: int, notes: Notes) -> Iterator[Row]:
    for number, cells in rows:
        if normalise(cells[status]) in _NOT_REAL:
            why = f"is a preview, a test or spam ({quoted(cells[status])})"
            notes.add("rejected rows", f"Row {number} {why}: not counted.")
        else:
            yield number, cells


def _is_question(header: str, wording: str, import_id: str) -> bool:
    if _BESIDE_A_QUESTION.search(header):
        return False
    if import_id:
        return "QID" in import_id
    # Data that the survey's flow adds, such as a participant's id, has no wording of its own.
    return wording != header or names_a_task(header)


def _is_personal(table: Table, at: int, wording: str, import_id: str) -> bool:
    """Return whether a column holds names or ids, which are typed in and differ for everyone."""
    if role_of(wording) == "worker":
        return True
    typed = table.sample(at) if import_id.endswith("_TEXT") else []
    return len(set(typed)) == len(typed) >= _ENOUGH_TO_AGREE
