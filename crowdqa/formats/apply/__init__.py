"""Turn a table and its complete mapping into records. Nothing here guesses what a column means."""

from itertools import compress, repeat

from ...kinds import KINDS
from ...kinds.multi.cells import NONE_APPLY
from ...kinds.spelling import trim
from ..cells import parse_seconds, rewritten, trimmed
from ..cleaning.answers import clean_answers
from ..cleaning.draft import Draft
from ..cleaning.merging import merge_names
from ..errors import FormatError, Notes, quoted
from ..mapping import Mapping
from ..records import Context, Dataset, Labels
from ..table import FILE_NAME, Table
from .attachments import attach_media
from .layouts import Rows, as_rows
from .predictions import read_predictions
from .questions import clean_questions, predicted_questions, with_answers
from .tasks import match_keys, read_tasks

_YES_OR_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def apply(table: Table, mapping: Mapping, context: Context) -> Dataset:
    """Return the table's records, or raise FormatError if its cells don't fit the mapping."""
    draft = Draft(mapping, has_offsets=_has_offsets(mapping, context))
    rows = as_rows(table, mapping, context, draft.notes)
    read_tasks(rows, table, draft, context)
    if mapping.holds == "gold":
        match_keys(draft, context.questions)
    answers = _read_labels(rows, table, draft, context) if mapping.holds == "labels" else {}
    merge_names(draft)
    if any(answers) or any(rows.having("gold")):
        questions = clean_questions(draft, answers, context)
    else:
        questions, draft.labels = [], with_answers(draft.labels, answers.get("", []))
        clean_answers(draft, context.main)
    if mapping.holds == "predictions":
        questions = predicted_questions(draft, rows.having("label"), context)
    if table.loose or table.media:
        attach_media(draft, table)
    predictions = read_predictions(rows, table, draft, context, questions)
    return Dataset(
        draft.tasks,
        draft.labels,
        _description(table),
        mapping,
        draft.notes.as_list(),
        questions,
        predictions,
        needs_predictions=mapping.holds == "predictions" or not mapping.having("suggestions"),
        classes=table.classes,
    )


def _has_offsets(mapping: Mapping, context: Context) -> bool:
    columns = [mapping.columns[name] for name in mapping.having("label", "gold", "suggestions")]
    kinds = (known.kind if (known := context.question(c.question)) else c.kind for c in columns)
    return any(KINDS[kind].reads_text for kind in kinds if kind in KINDS)


def _description(table: Table) -> str:
    bundle, colon, rest = table.description.partition(": ")
    if bundle not in ("Zip", "Folder"):
        bundle, colon, rest = "", "", table.description
    return bundle + colon + ", ".join(filter(None, [table.tool, rest]))


def _read_labels(rows: Rows, table: Table, draft: Draft, context: Context) -> dict[str, list[str]]:
    """Give the draft a label for each row, with no answer yet. Return each question's answers."""
    mapping, count = draft.mapping, len(rows.numbers)
    keys, workers = rows.get("task"), trimmed(rows.get("worker"))
    answers = {
        name: rewritten(cells, lambda cell: cell if trim(cell) else "")
        for name, cells in rows.having("label").items()
    }
    is_own_row = mapping.layout == "long" and FILE_NAME not in mapping.having("worker")
    if is_own_row and context.asked is None and context.main.cell_format.has_picks:
        # A row that names a task and a worker, but has no picks, says that none apply.
        named = map(all, zip(keys, workers, strict=True))
        answers[""] = [
            c or (NONE_APPLY if n else "") for c, n in zip(answers[""], named, strict=True)
        ]
    if any(reasons := rows.get("uncounted")):
        answers = _without_uncounted(answers, trimmed(reasons), rows.numbers, draft.notes)
    for role, names in (("task", keys), ("worker", workers)):
        for cells in () if all(names) else answers.values():
            for row, name, cell in zip(rows.numbers, names, cells, strict=True):
                if cell and not name:
                    cause = f"Row {row} has the label {quoted(cell)} but no {role}."
                    advice = "Fill it in, delete the row, or choose another column."
                    raise table.refusal(f"{cause} {advice}", see=[f"{role}_column"])
    seconds = rows.get("seconds")
    draft.labels = Labels(
        keys,
        workers,
        row=rows.numbers,
        seconds=list(map(parse_seconds, seconds) if seconds else repeat(None, count)),
        assisted=_marks(rows, "assisted"),
        swapped=_marks(rows, "swapped"),
    )
    return answers


def _without_uncounted(
    answers: dict[str, list[str]], reasons: list[str], numbers: list[int], notes: Notes
) -> dict[str, list[str]]:
    for row, reason in dict.fromkeys(compress(zip(numbers, reasons, strict=True), reasons)):
        notes.add("rejected rows", f"Row {row} is {quoted(reason)}: not counted.")
    return {
        name: ["" if reason else cell for cell, reason in zip(cells, reasons, strict=True)]
        for name, cells in answers.items()
    }


def _marks(rows: Rows, role: str) -> list[bool | None]:
    """Return the values of a column that says how each label's task was shown."""
    cells = trimmed(rows.get(role))
    for row, cell in zip(rows.numbers, cells, strict=False):
        if cell and cell.lower() not in _YES_OR_NO:
            raise FormatError(
                f"Row {row} has {quoted(cell)} in the column {quoted(role)}. "
                "Give true or false, or leave it empty."
            )
    return [_YES_OR_NO.get(cell.lower()) for cell in cells]
