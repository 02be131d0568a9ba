"""Argilla's records, as its client writes them and as they are on the Hugging Face Hub."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..cells import as_object, as_objects, parse_json, parse_list, transposed
from ..errors import FormatError, Notes, quoted
from ..mapping import Column
from ..table import Item, Table
from ..values import as_json, as_text, storable
from .common import ASSISTED, SUGGESTIONS, has_headers, mark_uncounted, state
from .suggestions import suggestion

_NOT_COUNTED = ("discarded", "draft")
# These columns hold models' suggestions and the server's own data, and are not a task's content.
_OWN = re.compile(
    r".*(?:[.-]suggestion|\.responses).*|id|_server_id|external_id|status|(?:inserted|updated)_at"
    r"|prediction(?:_agent)?|multi_label|explanation|vectors|metrics|event_timestamp|inputs"
)


def writes(record: dict[str, Any]) -> bool:
    if isinstance(record.get("fields"), dict) and record.keys() & {"responses", "suggestions"}:
        return True
    return any(key.endswith(("-suggestion", ".responses")) for key in record)


def flatten(items: Iterator[Item], table: Table) -> Iterator[Item]:
    """Give the client's records the form that they have on the Hub."""
    for number, record in items:
        yield number, _as_on_the_hub(record) if "fields" in record else record


def _as_on_the_hub(record: dict[str, Any]) -> dict[str, Any]:
    # Version 2 groups responses and suggestions by question, and version 1 lists them.
    responses, suggested = record.get("responses"), record.get("suggestions")
    questions = {name: as_objects(given) for name, given in as_object(responses).items()}
    for response in as_objects(responses):
        for name, answer in as_object(response.get("values")).items():
            user = {key: response.get(key) for key in ("user_id", "status")}
            questions.setdefault(name, []).append(user | as_object(answer))
    flat = as_object(record.get("metadata")) | as_object(record.get("fields"))
    flat |= {"id": record.get("external_id") or record.get("id"), "_server_id": None}
    flat |= {f"{name}.responses": given for name, given in questions.items()}
    by_name = as_object(suggested) | {str(s.get("question_name")): s for s in as_objects(suggested)}
    for name, one in by_name.items():
        flat[f"{name}.suggestion"] = as_object(one).get("value")
        flat[f"{name}.suggestion-metadata"] = one
    return flat


def matches(table: Table) -> bool:
    suggests = any(h.endswith((".suggestion.agent", ".suggestion.score")) for h in table.columns)
    return suggests or "_server_id" in table.columns or bool(_questions(table)) or _is_old(table)


def _is_old(table: Table) -> bool:
    """Return whether this is Argilla's old format, with one annotation and no questions."""
    return has_headers(table, "annotation", "annotation_agent", "status")


def _questions(table: Table) -> dict[str, str]:
    """Return the column that holds each question's responses."""
    return {
        header.removesuffix(".responses"): header
        for header in table.columns
        if header.endswith(".responses") or f"{header}-suggestion" in table.columns
    }


def describe(table: Table, notes: Notes) -> None:
    rows = [
        dict(zip(table.columns, c, strict=True)) for c in zip(*table.columns.values(), strict=True)
    ]
    if any(suggested := [list(_suggestions(row)) for row in rows]):
        table.columns[SUGGESTIONS] = [storable(as_json(own)) if own else "" for own in suggested]
        # Argilla fills in every form with its suggestion.
        table.columns[ASSISTED] = ["true" if own else "" for own in suggested]
    if _is_old(table):
        state(table, "Argilla export", worker="annotation_agent", label="annotation")
        mark_uncounted(table, "status", _NOT_COUNTED)
    else:
        state(table, "Argilla export")
        _row_for_each_response(table, rows, notes)
    ids = [name for name in ("external_id", "id") if all(table.columns.get(name, [""]))]
    table.stated |= dict.fromkeys(ids[:1], Column("task"))
    unstated = [name for name in table.columns if name not in table.stated]
    fields = [name for name in unstated if not _OWN.fullmatch(name) and any(table.columns[name])]
    table.stated |= {name: Column("extra" if name in fields else "ignore") for name in unstated}
    table.key = () if ids else tuple(name for name in fields if name != "metadata")


def _row_for_each_response(table: Table, rows: list[dict[str, str]], notes: Notes) -> None:
    """Give each user's response a row, with new columns for the user and for each answer."""
    questions, places, records = _questions(table), [], []
    for at, (number, row) in enumerate(zip(table.rows, rows, strict=True)):
        given: dict[tuple[str, int], dict[str, str]] = {}
        for name, header in questions.items():
            turns: Counter[str] = Counter()  # A user who answered twice gets a second row.
            for response in _responses(row, header, number):
                if (status := response.get("status")) in _NOT_COUNTED:
                    message = f"Row {number} has a {quoted(status)} response: not counted."
                    notes.add("rejected rows", message)
                    continue
                # Version 1 has no user for responses that a program sent.
                user = storable(as_text(response.get("user_id") or "annotator"))
                turns[user] += 1
                answers = given.setdefault((user, turns[user]), {})
                answers[name] = storable(as_text(response.get("value")))
        for (user, _), answers in (given or {("", 0): {}}).items():
            places.append(at)
            records.append({"user_id": user} | dict.fromkeys(questions, "") | answers)
    for header in questions.values():
        del table.columns[header]
    table.keep_rows(places)
    table.add_records(records)
    table.stated |= {"user_id": Column("worker")} | dict.fromkeys(questions, Column("label"))


def _responses(row: dict[str, str], header: str, number: int) -> list[dict[str, Any]]:
    if not (cell := row[header]):
        return []
    if f"{header}.users" in row:  # On the Hub, version 2 has parallel lists.
        parts = {"value": header, "user_id": f"{header}.users", "status": f"{header}.status"}
        lists = {key: parse_list(row.get(name, "")) or [] for key, name in parts.items()}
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


def _suggestions(row: dict[str, str]) -> Iterator[dict[str, Any]]:
    for header, cell in row.items():
        if cell and header.endswith((".suggestion", "-suggestion")):
            score = parse_json(f"[{row.get(f'{header}.score') or 'null'}]")
            about = as_object(parse_json(row.get(f"{header}-metadata", ""))) or {
                "agent": row.get(f"{header}.agent"),
                "score": score[0] if isinstance(score, list) and score else None,
            }
            value = cell if (opened := parse_json(cell)) is None else opened
            model = about.get("agent") or "Argilla"
            yield suggestion(header[: -len(".suggestion")], value, about.get("score"), model)
    if scored := as_objects(parse_json(row.get("prediction", ""))):
        labels, scores = ([one.get(key) for one in scored] for key in ("label", "score"))
        found = suggestion("annotation", labels, scores, row.get("prediction_agent") or "Argilla")
        yield found | {"label": None} if "probabilities" in found else found
