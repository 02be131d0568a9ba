"""Qualtrics's responses, which have a row for each person under one to three header rows."""

import re

from ...kinds.spelling import normalise
from ..cells import as_object, parse_json
from ..errors import Notes, listed, quoted
from ..mapping import Column
from ..table import Table
from ..vocabulary import names_a_task, role_of
from .common import has_headers, headed, state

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
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId""")


def matches(table: Table) -> bool:
    firsts = next(iter(table.columns.values()), [])[:2]
    if table.headers[:2] == ["V1", "V2"]:
        return list(map(normalise, firsts[:1])) == ["responseid"]
    is_long = {"worker", "label"} <= set(map(role_of, table.columns))
    is_named = has_headers(table, "ResponseId") or has_headers(table, "Progress", "Finished")
    is_dated = has_headers(table, "StartDate", "EndDate")
    return (is_dated and is_named and not is_long) or any(map(_IMPORT_ID.match, firsts))


def describe(table: Table, notes: Notes) -> None:
    wordings, import_ids = _take_header_rows(table)
    if table.headers[0] == "V1":  # The old format numbers its own columns, and names them below.
        pairs = zip(table.columns, wordings, strict=True)
        headers = [words if re.fullmatch("V[0-9]+", header) else header for header, words in pairs]
        table.fill(headers, table.columns.values())
    if status := headed(table, "Status") or headed(table, "Response Type"):
        cells = table.columns[status]
        for number, cell in zip(table.rows, cells, strict=True):
            if normalise(cell) in _NOT_REAL:
                why = f"is a preview, a test or spam ({quoted(cell)})"
                notes.add("rejected rows", f"Row {number} {why}: not counted.")
        table.keep_rows([at for at, cell in enumerate(cells) if normalise(cell) not in _NOT_REAL])
    table.layout, unused = "workers-in-rows", []
    for name, wording, import_id in zip(table.columns, wordings, import_ids, strict=True):
        table.stated[name] = Column("ignore")
        if _ABOUT_THE_RESPONSE.fullmatch(normalise(name)):
            continue
        if _is_question(name, wording, import_id) and not _is_personal(
            table.sample(name), wording, import_id
        ):
            table.stated[name], table.wordings[name] = Column("label"), wording
        else:
            unused.append(name)
    state(table, "Qualtrics responses", worker="ResponseId")
    if unused:
        notes.add("columns", f"These columns are not the survey's questions: {listed(unused)}.")


def _take_header_rows(table: Table) -> tuple[list[str], list[str]]:
    """Remove the extra header rows, and return each column's wording and its Qualtrics id.

    Both are "" if the file lacks that row.
    """
    top = list(zip(*(cells[:2] for cells in table.columns.values()), strict=True))
    wordings = import_ids = [""] * len(table.columns)
    imports, taken = [bool(_IMPORT_ID.match(row[0])) for row in top], 0
    # Every response starts with a date or an id, but the row of wordings starts with neither.
    if imports[1:] == [True] or (top and not imports[0] and not re.search("[0-9]|^R_", top[0][0])):
        wordings, taken = list(top[0]), 1
    if imports[taken : taken + 1] == [True]:
        import_ids = [str(as_object(parse_json(cell)).get("ImportId", "")) for cell in top[taken]]
        taken += 1
    table.keep_rows(range(taken, len(table.rows)))
    return wordings, import_ids


def _is_question(header: str, wording: str, import_id: str) -> bool:
    if _BESIDE_A_QUESTION.search(header):
        return False
    if import_id:
        return "QID" in import_id
    # Data that the survey's flow adds, such as a participant's id, has no wording of its own.
    return wording != header or names_a_task(header)


def _is_personal(sample: list[str], wording: str, import_id: str) -> bool:
    """Return whether a column holds names or ids, which are typed in and differ for everyone."""
    if role_of(wording) == "worker":
        return True
    typed = sample if import_id.endswith("_TEXT") else []
    return len(set(typed)) == len(typed) >= _ENOUGH_TO_AGREE
