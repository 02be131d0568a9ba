"""Find the answers to several questions in a table that no known tool wrote."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...kinds.spelling import normalise
from ..errors import Notes, quoted
from ..options import Expect
from ..table import Table
from ..values import as_cell, storable
from ..vocabulary import REMARKS, ROLES, role_of
from .answer_columns import name_answers, take_answers
from .cells import parse_json
from .columns import Columns
from .gold_columns import gold_for
from .question_names import find_entry, has_default_question, match_name, name_at, question_for

# In crowdqa's own export of labels, these columns are neither answers nor details of the task.
OWN_COLUMNS = ("price", "excluded", "guidelines", "assisted")
_OBJECTS = {"answers": "answers", "gold_answers": "gold", "question_choices": "choices"}
# Workers may well agree this many times in a row by chance, but hardly ever on a whole sentence.
_CHANCE_AGREEMENTS = 10
_SENTENCE_CHARS = 40


def expand_objects(table: Table, notes: Notes) -> None:
    """Give each key of an object that is keyed by question a column, such as "answers.spam"."""
    for header, prefix in _OBJECTS.items():
        if table.asked is None or header not in table.headers:
            continue
        at = table.headers.index(header)
        found = [(row, parse_json(cells[at].strip() or "{}")) for row, cells in table.load()]
        objects = [(row, value) for row, value in found if isinstance(value, dict)]
        if len(objects) < len(found) or not any(cells[at] for _, cells in table.load()):
            continue
        opened = [
            {storable(f"{prefix}.{key}"): as_cell(part, row, notes) for key, part in value.items()}
            for row, value in objects
        ]
        table.replace_columns([at], opened)


@contextmanager
def answers_reserved(columns: Columns) -> Iterator[None]:
    """Within this block, keep the columns named as answers or gold from getting another role."""
    table, before = columns.table, dict(columns.others)
    entries = (find_entry(table, entry, before.values()) for entry in columns.answer_columns)
    reserved = [found[0] for found in entries if found]
    if table.asked is not None and "gold" in before:
        reserved += [at for name, at in before.items() if name.startswith("gold.")]
    columns.set_aside(reserved)
    yield
    columns.others = {n: at for n, at in before.items() if n in columns.others or at in reserved}


def take_plain_answers(columns: Columns, expect: Expect | None, notes: Notes) -> bool:
    """Call `take_answers` with the columns whose headers show that they hold answers."""
    table, asked = columns.table, columns.table.asked
    if asked is None or expect == "tasks" or columns.layout not in (None, "long"):
        return False
    if _take_own_export(columns, notes):
        return True
    pool = list(columns.others.values())
    group, labels = _label_columns(columns)
    if columns.answer_columns:
        return take_answers(columns, labels or _only_one_left(columns), notes, pool=pool)
    has_main = any(question_for(name_at(table, at), asked) in asked[:1] for at in pool)
    # A column such as "category" could just as well describe the task.
    usual = labels if len(labels) == 1 and group == 0 and not has_main else []
    if take_answers(columns, usual, notes, pool=pool):
        return True
    is_tie = len({table.headers[at] for at in labels}) > 1
    return is_tie and guess_answers(columns, expect, notes)


def _take_own_export(columns: Columns, notes: Notes) -> bool:
    """Assign the answer columns if the table is crowdqa's own export, and return whether it is.

    In that export, "label" only repeats the main question's answer, so it is ignored.
    """
    table, asked = columns.table, columns.table.asked or ()
    own = [at for name, at in columns.others.items() if name.lower().startswith("answers.")]
    if not own:
        return False
    pool = [at for name, at in columns.others.items() if name != "label"]
    columns.set_aside(at for name, at in columns.others.items() if name in ("label", *OWN_COLUMNS))
    if "label" in columns.given or columns.answer_columns:
        columns.set_aside(own)
        return take_answers(columns, [], notes, pool=pool)
    main = asked[0].name if asked else "label"
    if len(own) == 1 and (
        has_default_question(asked) or match_name(name_at(table, own[0]), [main])
    ):
        columns.assign("label", own[0])
    else:
        name_answers(columns, dict.fromkeys(own, ""), [], notes)
    return True


def _label_columns(columns: Columns) -> tuple[int, list[int]]:
    """Return the number of the best group of label headers in the table, and its columns."""
    for group, names in enumerate(ROLES["label"]):
        if found := [at for name, at in columns.others.items() if normalise(name) in names]:
            return group, found
    return 0, []


def _only_one_left(columns: Columns) -> list[int]:
    left = list(columns.unexplained().values())
    return left if len(left) == 1 else []


def guess_answers(columns: Columns, expect: Expect | None, notes: Notes) -> bool:
    """Guess which columns hold answers, and return whether any were found.

    This is for tables whose rows each name a task and a worker, but have no known label column.
    """
    table, left = columns.table, columns.unexplained()
    if table.asked is None or len(left) < 2 or not _is_long(columns, expect):
        return False
    golds = {at: gold_for(name) for name, at in left.items() if gold_for(name)}
    left = {
        name: at
        for name, at in left.items()
        if at not in golds and role_of(name) in (None, "label") and name not in table.shown
    }
    details = [
        at
        for name, at in left.items()
        if not match_name(name, golds.values()) and _describes_task(columns, at)
    ]
    usual = [at for at in left.values() if at not in details]
    if len(usual) == 1:
        header = table.headers[usual[0]]
        columns.assign("label", usual[0])
        columns.choose("gold", [at for at, name in golds.items() if match_name(name, [header])])
        notes.add("columns", f"{quoted(header)}, the only column of answers, is the label.")
    elif not take_answers(
        columns, usual, notes, further=remarks(columns), pool=list(columns.others.values())
    ):
        return False
    columns.further += details
    return True


def remarks(columns: Columns) -> list[int]:
    return [at for name, at in columns.others.items() if normalise(name) in REMARKS]


def _is_long(columns: Columns, expect: Expect | None) -> bool:
    roles = columns.roles
    is_signed = columns.table.worker or (
        "worker" in roles and (expect or not columns.has_bare_name())
    )
    if not is_signed or not (columns.content() or "task" in roles):
        return False
    if columns.content() or not columns.has_vague_id():
        return True
    # An id that never recurs may be numbering the people on an answer sheet.
    ids = columns.table.sample(roles["task"])
    return len(set(ids)) < len(ids)


def _describes_task(columns: Columns, at: int) -> bool:
    """Return whether a column is constant within each task, more often than workers would agree."""
    keys = [columns.roles["task"]] if "task" in columns.roles else columns.content()
    firsts: dict[tuple[str, ...], list[str]] = {}
    repeats = []
    for _, cells in columns.table.load():
        first = firsts.setdefault(tuple(cells[key] for key in keys), cells)
        if first[at] != cells[at]:
            return False
        if first is not cells and cells[at]:
            repeats.append(cells[at])
    is_prose = any(len(cell) > _SENTENCE_CHARS for cell in repeats)
    return is_prose or len(repeats) > _CHANCE_AGREEMENTS
