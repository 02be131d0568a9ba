"""Read the reports of CrowdFlower, which became Figure Eight and then Appen."""

from ...errors import Notes, quoted
from ...options import Expect, Options
from ...records import QuestionRecord
from ...table import Table
from ...values import as_json
from ...vocabulary import role_of
from ..cells import TICKED
from ..columns import Columns, named_columns
from ..question_names import question_for
from .common import (
    choose_label,
    clear_rejected_answers,
    keep_inputs,
    optional_answers,
    take_export_gold,
    varying,
)

# The platform's own columns start with an underscore, or end in one of these.
_ENDINGS = ("_gold", "_gold_reason", "__golden", ":confidence", ":variance", ":stddev")


def matches(table: Table) -> bool:
    headers = set(map(str.lower, table.headers))
    return "_unit_id" in headers and not headers.isdisjoint(("_worker_id", "_unit_state"))


def columns_of(table: Table, expect: Expect | None, options: Options, notes: Notes) -> Columns:
    columns = named_columns(table, options, "CrowdFlower report")
    for role, header in (("task", "_unit_id"), ("worker", "_worker_id")):
        columns.choose(role, _headed(table, header))
    if "worker" not in columns.roles and not table.worker and expect == "labels":
        raise table.refusal(
            "This is an aggregated report, which has no workers. Read the full report, or give "
            "--source-worker NAME to take the aggregated answers as one worker's."
        )
    own = {
        name: at
        for name, at in columns.others.items()
        if not name.startswith("_") and not name.lower().endswith(_ENDINGS)
    }
    questions = _questions(columns, own)
    if "worker" in columns.roles or table.worker or expect == "gold":
        further, pool = optional_answers(columns, own), list(own.values())
        choose_label(columns, questions or own, expect, notes, further=further, pool=pool)
    if "label" not in columns.roles:
        take_export_gold(columns, columns.others, expect)
    if not columns.hints:
        _choose_gold(columns, questions, notes)
    for name, gold in columns.golds.items():
        question = question_for(name, table.asked or ())
        _drop_gold_with_alternatives(columns, gold, columns.answers.get(name), question, notes)
    if not (columns.hints or table.is_read_raw):
        _list_picks(columns)
    clear_rejected_answers(columns, "_tainted", TICKED, notes, "tainted")
    keep_inputs(columns, {name: at for name, at in own.items() if name not in questions}, notes)
    return columns


def _headed(table: Table, header: str) -> list[int]:
    """Find columns by header, keeping punctuation, since the job may have its own "unit_id"."""
    return [at for at, found in enumerate(table.headers) if found.lower() == header.lower()]


def _list_picks(columns: Columns) -> None:
    """Rewrite check-box answers, which have each pick on a line of its own, as JSON lists."""
    for at in (columns.roles[role] for role in ("label", "gold") if role in columns.roles):
        for _, cells in columns.table.load():
            if "\n" in cells[at].strip():
                cells[at] = as_json(sorted(set(cells[at].strip().splitlines()) - {""}))
    columns.table.nested = True


def _questions(columns: Columns, own: dict[str, int]) -> dict[str, int]:
    """Find the columns of workers' answers, which no header distinguishes from the job's data."""
    table, changing = columns.table, varying(columns, own)
    found = {
        name: at
        for name, at in own.items()
        if name in changing
        or _headed(table, f"{name}_gold")
        or _headed(table, f"{name}:confidence")
    }
    return found or {name: at for name, at in own.items() if role_of(name) == "label"}


def _choose_gold(columns: Columns, questions: dict[str, int], notes: Notes) -> None:
    table, label = columns.table, columns.roles.get("label")
    asked = list(questions) if label is None else [table.headers[label]]
    found = [at for name in asked for at in _headed(table, f"{name}_gold")]
    if "gold" in columns.roles or columns.no_gold or len(found) != 1:
        return
    [gold] = found
    columns.assign("gold", gold)
    _drop_gold_with_alternatives(
        columns, gold, label, table.asked[0] if table.asked else None, notes
    )


def _drop_gold_with_alternatives(
    columns: Columns, gold: int, label: int | None, question: QuestionRecord | None, notes: Notes
) -> None:
    rows = columns.table.load()
    if question and question.cell_format.may_span_lines:
        return
    if label is not None and any("\n" in cells[label].strip() for _, cells in rows):
        return
    # When workers pick one answer, a test question lists each answer that it accepts on its own
    # line.
    lenient = {}
    for _, cells in rows:
        if "\n" in cells[gold].strip():
            lenient[cells[columns.roles["task"]]], cells[gold] = cells[gold], ""
    for key, accepted in lenient.items():
        message = f"Task {quoted(key)} accepts any of {quoted(accepted)}, so it has no gold."
        notes.add("gold", message)
