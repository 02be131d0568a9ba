"""Helpers that the readers of several tools' exports share."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from ....kinds.spelling import normalise
from ...errors import Notes, quoted
from ...options import Expect
from ...table import Row, Table
from ...vocabulary import is_bookkeeping
from ..answer_columns import take_answers
from ..columns import Columns
from ..gold_columns import gold_for, take_golds
from ..question_names import match_name, name_at

REJECTED = ("rejected", "expired", "skipped")


def has_headers(table: Table, *headers: str) -> bool:
    return set(map(normalise, headers)) <= set(map(normalise, table.headers))


def columns_headed(table: Table, header: str, *, exactly: bool = False) -> list[int]:
    form = str if exactly else normalise
    return [at for at, found in enumerate(table.headers) if form(found) == form(header)]


def prefixed(table: Table, prefix: str) -> dict[str, int]:
    """Return the columns whose headers start with the prefix, keyed by the rest of the header."""
    headers = enumerate(table.headers)
    return {h[len(prefix) :].strip(): at for at, h in headers if h.lower().startswith(prefix)}


def assign(columns: Columns, **headers: str) -> None:
    for role, header in headers.items():
        columns.choose(role, columns_headed(columns.table, header))


def choose_label(
    columns: Columns,
    answers: dict[str, int],
    expect: Expect | None,
    notes: Notes,
    *,
    further: Sequence[int] = (),
    pool: Sequence[int] = (),
) -> None:
    """Take one column as the label, or several as questions. `take_answers` has the details."""
    table, every = columns.table, list(answers.values())
    table.nested = True
    usual = [at for name, at in answers.items() if not is_bookkeeping(name)] or every
    if expect == "tasks":
        return
    if table.asked is not None and len(usual) > 1 and not columns.no_gold:
        names = [name_at(table, at) for at in pool or every]
        usual = [at for at in usual if not match_name(gold_for(table.headers[at]), names)]
        every = [at for at in every if at in usual or not gold_for(table.headers[at])]
    if not take_answers(columns, usual, notes, further=[*every, *further], pool=pool or every):
        columns.choose("label", usual)


def take_export_gold(columns: Columns, golds: dict[str, int], expect: Expect | None) -> None:
    """Assign gold to named questions, from columns that are named after their answer columns."""
    table = columns.table
    # A column may answer the main question under another name.
    renamed = {name_at(table, at): name for name, at in columns.answers.items()}
    names = {at: gold_for(header) for header, at in golds.items()}
    take_golds(columns, {f"gold_{renamed.get(n, n)}": at for at, n in names.items() if n}, expect)


def varying(columns: Columns, candidates: dict[str, int]) -> dict[str, int]:
    """Return the columns that change within a task, as answers do and the task's data doesn't."""
    rows, task = columns.table.load(), columns.roles.get("task", 0)
    found = {}
    for name, at in candidates.items():
        pairs = {(cells[task], cells[at]) for _, cells in rows if cells[at]}
        if len(pairs) > len({key for key, _ in pairs}):
            found[name] = at
    return found


def optional_answers(columns: Columns, candidates: dict[str, int]) -> list[int]:
    """Return the columns that only some of a task's rows fill in.

    Only an import into a project can use them, so there are none otherwise.
    """
    if columns.table.asked is None:
        return []
    rows, task = columns.table.load(), columns.roles.get("task", 0)
    found = []
    for at in candidates.values():
        filled = {cells[task] for _, cells in rows if cells[at]}
        if any(cells[task] in filled for _, cells in rows if not cells[at]):
            found.append(at)
    return found


def keep_inputs(columns: Columns, inputs: dict[str, int], notes: Notes) -> None:
    """Make these columns, and no others, the tasks' content and extras."""
    columns.others = {name: at for name, at in inputs.items() if at not in columns.taken()}
    columns.recognise_content()
    columns.recognise("gold")
    take_golds(columns, columns.others, None)
    if not columns.content():
        columns.infer("text", notes)


def clear_rejected_answers(
    columns: Columns, header: str, statuses: Collection[str], notes: Notes, word: str = ""
) -> None:
    """Clear the answers in the rows that have one of these statuses, and add a note for each.

    The note calls the row `word`, or quotes its status if no word is given.
    """

    answers = [columns.roles["label"]] if "label" in columns.roles else [*columns.answers.values()]

    def counted(rows: Iterable[Row], status: int) -> Iterator[Row]:
        for number, cells in rows:
            if normalise(cells[status]) in statuses:
                for at in answers:
                    cells[at] = ""
                message = f"Row {number} is {word or quoted(cells[status])}: not counted."
                notes.add("rejected rows", message)
            yield number, cells

    if (found := columns_headed(columns.table, header)) and answers:
        columns.table.rows = counted(columns.table.rows, found[0])
