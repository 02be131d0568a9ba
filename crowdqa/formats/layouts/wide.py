"""Read tables that have a column for each worker, or for each task."""

from collections import Counter

from ...kinds.spelling import folded, normalise
from ..errors import listed, quoted
from ..records import TaskRecord
from ..vocabulary import (
    NAME_PARTS,
    PERSONAL_DETAILS,
    POINTS_NAMES,
    is_bookkeeping,
    names_a_worker,
    role_of,
)
from .answer_key import is_key_row
from .cells import content_key
from .columns import Columns
from .draft import Draft
from .long import merge_details
from .one_hot import refuse_tallies

_LONG_HINT = "For one label in each row, give --task-column, --worker-column and --label-column."
_FEW_CHOICES = 10


def read_tasks_in_rows(columns: Columns, draft: Draft) -> None:
    columns.release("worker")
    if not columns.identity:
        _find_key(columns, "task", draft)
    if not columns.layout:
        refuse_tallies(columns)
    workers = _worker_columns(columns)
    _report(columns, "worker", workers, draft)
    columns.others = {n: at for n, at in columns.unexplained().items() if n not in workers}
    for number, key, cells in _keyed_rows(columns, "task", draft):
        task = draft.record(columns, key, number, cells)
        merge_details(draft.tasks.setdefault(key, task), task, draft)
        for worker, at in workers.items():
            if label := draft.answer(columns, cells[at], number):
                draft.add_label(key, draft.names[worker], label, number)


def read_workers_in_rows(columns: Columns, draft: Draft) -> None:
    if columns.has_vague_id() and "worker" not in columns.roles:
        columns.assign("worker", columns.roles.pop("task"))
    if columns.has_vague_id():
        del columns.roles["task"]
    for role in set(columns.roles) - {"worker"}:
        columns.release(role)
    columns.identity = []
    _join_names(columns)
    _find_key(columns, "worker", draft)
    questions = {
        name: at
        for name, at in columns.unexplained().items()
        if role_of(name) != "worker" and normalise(name) not in PERSONAL_DETAILS
    }
    _report(columns, "task", questions, draft)
    keys = {question: draft.names[content_key([question])] for question in questions}
    for question, key in keys.items():
        draft.tasks.setdefault(key, TaskRecord(key, text=columns.wordings.get(question, question)))
    if not columns.no_gold:
        _take_key_rows(columns, {keys[name]: at for name, at in questions.items()}, draft)
    for number, worker, cells in _keyed_rows(columns, "worker", draft):
        for question, at in questions.items():
            if label := draft.answer(columns, cells[at], number):
                draft.add_label(keys[question], worker, label, number)


def _join_names(columns: Columns) -> None:
    """Join first and last names into one worker column, if nothing else tells people apart."""
    parts = [at for name, at in columns.others.items() if normalise(name) in NAME_PARTS]
    if "worker" in columns.roles or len(parts) < 2:
        return
    for _, cells in columns.table.load():
        cells[parts[0]] = " ".join(cells[at].strip() for at in parts)
    for at in reversed(parts):
        columns.assign("worker", at)


def _take_key_rows(columns: Columns, questions: dict[str, int], draft: Draft) -> None:
    """Read as gold any row that has KEY, or a similar word, in place of a student's name."""
    table, people = columns.table, []
    names = [at for name, at in columns.others.items() if role_of(name) == "worker"]
    names += [columns.roles["worker"]] if "worker" in columns.roles else []
    for number, cells in table.load():
        name = next((cells[at].strip() for at in names if is_key_row([cells[at]])), "")
        if not name:
            people.append((number, cells))
            continue
        for key, at in questions.items():
            known = TaskRecord(key, gold=draft.answer(columns, cells[at], number), row=number)
            merge_details(draft.tasks[key], known, draft)
        message = f"Row {number}, {quoted(name)}, was read as the answer key."
        draft.notes.add("gold", f"{message} If it is a person, give --no-gold.")
    if len(people) < len(table.load()):
        points = {
            number
            for number, cells in people
            if POINTS_NAMES & {normalise(cells[at]) for at in names}
        }
        people = [row for row in people if row[0] not in points]
        for number in points:
            draft.notes.add(
                "gold", f"Row {number} holds points, and was left out. Each question counts as one."
            )
    table.rows = people


def _values(columns: Columns) -> dict[str, Counter[str]]:
    rows = columns.table.load()
    found: dict[str, Counter[str]] = {}
    for name, at in columns.unexplained().items():
        found[name] = Counter()
        for cell, count in Counter(cells[at] for _, cells in rows).items():
            if value := folded(cell):
                found[name][value] += count
    return found


def sharing_answers(columns: Columns) -> dict[str, Counter[str]]:
    """Return the columns whose values recur in other columns, as answers do and remarks don't."""
    if len(columns.unexplained()) < 2:
        return {}
    values = _values(columns)
    spread = Counter(value for counts in values.values() for value in counts)
    sharing = {}
    for name, counts in values.items():
        shared = sum(count for value, count in counts.items() if spread[value] > 1)
        # A column of serial numbers can match a few numeric labels by chance.
        plausible = len(counts) <= _FEW_CHOICES or 2 * shared >= counts.total()
        if shared and (plausible or columns.layout):
            sharing[name] = counts
    return sharing


def _worker_columns(columns: Columns) -> dict[str, int]:
    candidates = {
        n: at for n, at in columns.unexplained().items() if role_of(n) not in ("label", "gold")
    }
    sharing = sharing_answers(columns)
    if len(sharing) > 1 and _one_vocabulary(list(sharing.values())):
        # A worker with only one or two answers may be the only one to give them.
        few = {name for name, counts in _values(columns).items() if counts.total() < 3}
        return {name: at for name, at in candidates.items() if name in sharing or name in few}
    if columns.layout or all(map(names_a_worker, candidates)):
        return candidates
    raise columns.table.refusal(
        f"No column is known to hold the worker or the label. {_LONG_HINT} "
        "If each column is a worker, give --layout tasks-in-rows.",
        {"Each column is a worker": {"layout": "tasks-in-rows"}},
    )


def _one_vocabulary(values: list[Counter[str]]) -> bool:
    """Return whether the columns are all linked by shared values.

    They are not in a table such as worker 1, label 1, worker 2, label 2.
    """
    known = set(values[0])
    while joined := [counts for counts in values if not known.isdisjoint(counts)]:
        values = [counts for counts in values if known.isdisjoint(counts)]
        known.update(*joined)
    return not values


def _find_key(columns: Columns, role: str, draft: Draft) -> None:
    """Give the role to the first column, unless it looks like one more column of answers."""
    if role in columns.roles:
        return
    name, at = next(iter(columns.others.items()), ("", 0))
    header = columns.table.headers[at]
    if not name or (is_bookkeeping(header) and normalise(header) not in ("", "unnamed0", "index")):
        name, at = next(iter(columns.unexplained().items()), ("", 0))
    if name and not _holds_answers(columns, name):
        columns.assign(role, at)
    else:
        draft.notes.add("columns", f"No column names the {role}s, so they go by row number.")


def _holds_answers(columns: Columns, name: str) -> bool:
    values = _values(columns)
    if name not in values or role_of(name):
        return False
    own = values.pop(name)
    elsewhere = set().union(*values.values())
    return len(own) < 0.75 * len(columns.table.load()) or own.keys() <= elsewhere


def _keyed_rows(columns: Columns, role: str, draft: Draft) -> list[tuple[int, str, list[str]]]:
    keyed = []
    for number, cells in columns.table.load():
        if role in columns.roles:
            key = draft.names[cells[columns.roles[role]]]
        else:
            key = draft.key(columns, cells) if columns.identity else draft.names[f"row {number}"]
        if not key:
            raise columns.table.refusal(
                f"Row {number} has no {role}. Fill it in, delete the row, or give --{role}-column."
            )
        keyed.append((number, key, cells))
    if not columns.layout and len({key for _, key, _ in keyed}) < 0.75 * len(keyed):
        raise columns.table.refusal(
            f"Many rows name the same {role}, yet no column is known to hold the label. "
            f"{_LONG_HINT} If a row does hold all of a {role}'s labels, give --layout "
            f"{role}s-in-rows."
        )
    return keyed


def _report(columns: Columns, role: str, answers: dict[str, int], draft: Draft) -> None:
    columns.spread = {role: f"a column each: {listed(answers, 5)}"}
    if not columns.layout:
        message = f"Each of the columns {listed(answers, 10)} was read as a {role}."
        draft.notes.add("columns", f"{message} If that is wrong, give --layout.")
    rows = columns.table.load()
    unused = [n for n, at in columns.others.items() if n not in answers]
    if unused := [n for n in unused if any(cells[columns.others[n]].strip() for _, cells in rows)]:
        draft.notes.add("columns", f"These columns were not read as {role}s: {listed(unused)}.")
