"""Read tables of the outputs that items, such as models, gave for prompts.

The pairs that workers compare are made from these outputs.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..kinds.spelling import normalise, plain, trim
from .comparisons import items_by_case
from .detect import Proposal
from .errors import FormatError, Note, Notes, listed, quoted
from .options import Options, marks_in
from .records import Context
from .sources import Source
from .vocabulary import VAGUE_IDS, role_of

# The roles are named after the options that set them, such as --task-column for the item. Each
# role's headers are listed from the best match to the worst.
_ITEM, _OUTPUT, _PROMPT = "task", "label", "text"
_HEADERS = {
    _ITEM: "model modelname modelid system systemname systemid item itemname itemid generator",
    _OUTPUT: "output response answer completion generation text",
    _PROMPT: "prompt question instruction input query text",
}
_OPTIONS = ("task_column", "label_column", "text_column")
_ABOUT_THE_PROMPT = ("promptid", "category", "topic", "source", "split", "language", "reference")


class OutputRecord(NamedTuple):
    item: str
    output: str
    prompt: str = ""


NumberedOutput = tuple[int, OutputRecord]  # A record with the number of its row.


def read_outputs(
    source: Path | BinaryIO, options: Options
) -> tuple[list[OutputRecord], list[Note]]:
    """Read a file of outputs, and return its records and notes, or raise FormatError.

    The text of each output is kept exactly as it was written.
    """
    notes = Notes()
    p = Proposal(Source(source).table(options, notes), options, Context())
    p.notes = notes
    _find_columns(p)
    found = _long(p) if p.having(_ITEM) else _wide(p)
    gaps = {"", *marks_in(options.missing)}
    filled = _merge_case(list(_with_output(found, gaps, notes)), options.case)
    records = _without_repeats(filled, notes)
    _check_pairs(records, p)
    return records, notes.as_list()


def _find_columns(p: Proposal) -> None:
    p.take_given()
    for role in (_ITEM, _OUTPUT, _PROMPT):
        # If no column names the item, "text" is the prompt, and "response" may be an item's name.
        if role != _OUTPUT or p.having(_ITEM):
            for header in _HEADERS[role].split():
                p.choose(role, [name for name in p.free if normalise(name) == header])
    if p.having(_OUTPUT) and not p.having(_ITEM):
        raise p.refusal("No column names the items.", see=_OPTIONS)


def _long(p: Proposal) -> Iterator[NumberedOutput]:
    if not p.having(_OUTPUT):
        raise p.refusal("No column holds the outputs.", p.ways(_OUTPUT, p.unexplained), _OPTIONS)
    _note_unused(p, p.free)
    items, outputs = (p.table.columns[p.having(role)[0]] for role in (_ITEM, _OUTPUT))
    prompts = [cell for name in p.having(_PROMPT) for cell in p.table.columns[name]]
    for at, number in enumerate(p.table.rows):
        yield number, _record(number, items[at], outputs[at], prompts[at] if prompts else None)


def _wide(p: Proposal) -> Iterator[NumberedOutput]:
    others = (*VAGUE_IDS, *_ABOUT_THE_PROMPT)
    items = [n for n in p.unexplained if role_of(n) != "task" and normalise(n) not in others]
    if not p.having(_PROMPT):
        raise p.refusal("No column names the items, or holds the prompts.", see=_OPTIONS)
    if any(normalise(name) in _HEADERS[_OUTPUT].split() for name in items):
        raise p.refusal("No column names the items.", see=_OPTIONS)
    p.notes.add("columns", f"Each of the columns {listed(items, 10)} was read as an item.")
    _note_unused(p, [name for name in p.free if name not in items])
    prompts = p.table.columns[p.having(_PROMPT)[0]]
    for at, number in enumerate(p.table.rows):
        for name in items:
            yield number, _record(number, name, p.table.columns[name][at], prompts[at])


def _note_unused(p: Proposal, names: Iterable[str]) -> None:
    if unused := [name for name in names if p.table.sample(name)]:
        p.notes.add("columns", f"These columns were not read: {listed(unused)}.")


def _record(row: int, item: str, output: str, prompt: str | None) -> OutputRecord:
    if trim(output) and ((prompt is not None and not trim(prompt)) or not trim(item)):
        what = "prompt" if trim(item) else "item"
        raise FormatError(f"Row {row} has an output but no {what}. Fill it in or delete the row.")
    return OutputRecord(plain(item), output, trim(prompt or ""))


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
            raise FormatError(
                f"{rows} different outputs{where}. Delete one, or give it another name.",
                see=[] if record.prompt else ["text_column"],
            )
        notes.add("repeats", f"{rows} the same output. It counts once.")
    return [record for _, record in firsts.values()]


def _check_pairs(records: list[OutputRecord], p: Proposal) -> None:
    items = list(dict.fromkeys(record.item for record in records))
    if len(items) < 2:
        found = f"only {quoted(items[0])} has an output" if items else "no output was found"
        raise p.refusal(f"A comparison needs two items, but {found}.")
    counts = Counter(record.prompt for record in records)
    if max(counts.values()) < 2:
        raise FormatError(
            "No prompt has outputs from two items, so there is nothing to compare. "
            "Write each prompt alike in all its rows."
        )
    for prompt in (prompt for prompt, count in counts.items() if count < 2):
        p.notes.add("lone outputs", f"Only one item has an output for {quoted(prompt)}.")
