"""Read tables of the outputs that items, such as models, gave for prompts.

The pairs that workers compare are made from these outputs.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..kinds.spelling import normalise, plain, trim
from .comparisons import items_by_case
from .errors import FormatError, Notes, listed, quoted
from .layouts.columns import Columns, named_columns
from .options import Options
from .reader import read_one_table
from .vocabulary import VAGUE_IDS, role_of

# The roles are named after the options that set them, such as --task-column for the item. Each
# role's headers are listed from the best match to the worst.
_ITEM, _OUTPUT, _PROMPT = "task", "label", "text"
_HEADERS = {
    _ITEM: "model modelname modelid system systemname systemid item itemname itemid generator",
    _OUTPUT: "output response answer completion generation text",
    _PROMPT: "prompt question instruction input query text",
}
_ADVICE = (
    "For a row for each output, name the item's column with --task-column, the output's with "
    "--label-column and any prompt's with --text-column. For a column for each item, name only "
    "the prompt's."
)
_ABOUT_THE_PROMPT = ("promptid", "category", "topic", "source", "split", "language", "reference")


class OutputRecord(NamedTuple):
    item: str
    output: str
    prompt: str = ""


NumberedOutput = tuple[int, OutputRecord]  # A record with the number of its row.


def read_outputs(source: Path | BinaryIO, options: Options) -> tuple[list[OutputRecord], list[str]]:
    """Read a file of outputs, and return its records and notes, or raise FormatError.

    The text of each output is kept exactly as it was written.
    """
    notes = Notes()
    columns = named_columns(read_one_table(source, options, notes), options)
    _find_columns(columns)
    found = _long(columns, notes) if _ITEM in columns.roles else _wide(columns, notes)
    gaps = {"", *map(trim, (options.missing or "").split(","))}
    filled = _merge_case(list(_with_output(found, gaps, notes)), options.case)
    records = _without_repeats(filled, notes)
    _check_pairs(records, columns, notes)
    return records, notes.as_list()


def _find_columns(columns: Columns) -> None:
    for role in (_ITEM, _OUTPUT, _PROMPT):
        # If no column names the item, "text" is the prompt, and "response" may be an item's name.
        if role != _OUTPUT or _ITEM in columns.roles:
            for header in _HEADERS[role].split():
                found = [at for name, at in columns.others.items() if normalise(name) == header]
                columns.choose(role, found)
    if _ITEM not in columns.roles and _OUTPUT in columns.roles:
        raise columns.table.refusal(f"No column names the items. {_ADVICE}")


def _long(columns: Columns, notes: Notes) -> Iterator[NumberedOutput]:
    roles = columns.roles
    if _OUTPUT not in roles:
        raise columns.table.refusal(
            f"No column holds the outputs. {_ADVICE}",
            columns.ways(_OUTPUT, columns.unexplained().values()),
        )
    _note_unused(columns, columns.others, notes)
    for number, cells in columns.table.rows:
        prompt = cells[roles[_PROMPT]] if _PROMPT in roles else ""
        yield number, _record(columns, number, cells[roles[_ITEM]], cells[roles[_OUTPUT]], prompt)


def _wide(columns: Columns, notes: Notes) -> Iterator[NumberedOutput]:
    items = {
        name: at
        for name, at in columns.unexplained().items()
        if role_of(name) != "task" and normalise(name) not in (*VAGUE_IDS, *_ABOUT_THE_PROMPT)
    }
    if _PROMPT not in columns.roles:
        raise columns.table.refusal(f"No column names the items, or holds the prompts. {_ADVICE}")
    if any(normalise(name) in _HEADERS[_OUTPUT].split() for name in items):
        raise columns.table.refusal(f"No column names the items. {_ADVICE}")
    notes.add("columns", f"Each of the columns {listed(items, 10)} was read as an item.")
    _note_unused(columns, [name for name in columns.others if name not in items], notes)
    for number, cells in columns.table.rows:
        for name, at in items.items():
            yield number, _record(columns, number, name, cells[at], cells[columns.roles[_PROMPT]])


def _note_unused(columns: Columns, names: Iterable[str], notes: Notes) -> None:
    if unused := [name for name in names if columns.table.sample(columns.others[name])]:
        notes.add("columns", f"These columns were not read: {listed(unused)}.")


def _record(columns: Columns, row: int, item: str, output: str, prompt: str) -> OutputRecord:
    lacks_prompt = _PROMPT in columns.roles and not trim(prompt)
    if trim(output) and (lacks_prompt or not trim(item)):
        what = "prompt" if trim(item) else "item"
        raise FormatError(f"Row {row} has an output but no {what}. Fill it in or delete the row.")
    return OutputRecord(plain(item), output, trim(prompt))


def _with_output(
    found: Iterable[NumberedOutput], gaps: set[str], notes: Notes
) -> Iterator[NumberedOutput]:
    for row, record in found:
        if trim(record.output) in gaps:
            notes.add("gaps", f"Row {row} has no output from {quoted(record.item)}.")
        else:
            yield row, record


def _merge_case(found: list[NumberedOutput], case: str | None) -> list[NumberedOutput]:
    same = items_by_case([record.item for _, record in found], case)
    return [(row, r._replace(item=same.get(r.item, r.item))) for row, r in found]


def _without_repeats(found: list[NumberedOutput], notes: Notes) -> list[OutputRecord]:
    firsts: dict[tuple[str, str], NumberedOutput] = {}
    for row, record in found:
        key = record.item, record.prompt
        first_row, first = firsts.setdefault(key, (row, record))
        if first is record:
            continue
        rows = f"Rows {first_row} and {row} give {quoted(record.item)}"
        if first.output != record.output:
            where = f" for {quoted(record.prompt)}" if record.prompt else ""
            advice = "" if record.prompt else " If a column has their prompts, give --text-column."
            raise FormatError(
                f"{rows} different outputs{where}. Delete one, or give it another name.{advice}"
            )
        notes.add("repeats", f"{rows} the same output. It counts once.")
    return [record for _, record in firsts.values()]


def _check_pairs(records: list[OutputRecord], columns: Columns, notes: Notes) -> None:
    items = list(dict.fromkeys(record.item for record in records))
    if len(items) < 2:
        found = f"only {quoted(items[0])} has an output" if items else "no output was found"
        raise columns.table.refusal(f"A comparison needs two items, but {found}.")
    counts = Counter(record.prompt for record in records)
    if max(counts.values()) < 2:
        raise FormatError(
            "No prompt has outputs from two items, so there is nothing to compare. "
            "Write each prompt alike in all its rows."
        )
    for prompt in (prompt for prompt, count in counts.items() if count < 2):
        notes.add("lone outputs", f"Only one item has an output for {quoted(prompt)}.")
