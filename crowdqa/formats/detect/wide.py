"""Propose the roles in a table that has a column for each worker, or for each task."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from statistics import median

from ...kinds.spelling import as_number, folded, normalise, trim
from ..errors import Ways, listed, quoted
from ..options import mapping_way
from ..vocabulary import (
    FORM_COLUMNS,
    NAME_PARTS,
    PERSONAL_DETAILS,
    POINTS_NAMES,
    is_bookkeeping,
    names_a_flag,
    names_a_model,
    names_a_summary,
    names_a_task,
    names_a_time,
    names_a_worker,
    names_an_id,
    names_the_key,
    role_of,
    without_number,
)
from .proposal import Proposal, option_names

Values = dict[str, Counter[str]]  # How often each column has each value.

TASKS_IN_ROWS: dict[str, dict[str, str]] = {"Each column is a worker": {"layout": "tasks-in-rows"}}
_LONG_OPTIONS = option_names(["task", "worker", "label"])
_PICK = re.compile(r"""[^|;,#\n\[\]"']+""")
_ENOUGH_ROWS = 3


def mostly(test: Callable[[str], bool], names: Collection[str]) -> bool:
    return 2 * sum(map(test, names)) > len(names)


def is_form(p: Proposal) -> bool:
    return not p.names_tasks and any(normalise(n) in FORM_COLUMNS for n in p.table.headers[:3])


def is_answer_sheet(p: Proposal) -> bool:
    """Return whether each row is a person.

    The signs are a row for the answer key, or a column for the school class beside the questions.
    """
    left, labels = p.unexplained, p.candidates("label")
    is_long = p.table.tool or p.options.source_worker or p.reserved or p.having("label", "tick")
    if is_long or p.names_tasks or len(left) < 2:
        return False
    if labels:
        return list(map(normalise, labels)) == ["class"] and sum(map(names_a_task, left)) > 1
    names = [p.table.headers[0], *(name for name in p.table.columns if _names_people(name))]
    return any(names_the_key(cell) for name in names for cell in p.table.sample(name))


def _names_people(name: str) -> bool:
    return role_of(name) == "worker" or normalise(name) in NAME_PARTS


def _values(p: Proposal, names: Collection[str]) -> Values:
    found: Values = {name: Counter() for name in names}
    for name, counts in found.items():
        for cell, count in Counter(p.table.columns[name]).items():
            for part in _PICK.findall(cell) if p.context.main.cell_format.has_picks else [cell]:
                counts[folded(part)] += count
        del counts[""]
    return found


def _sort_of(counts: Counter[str]) -> str:
    if all(map(as_number, counts)):
        return "numbers"
    is_long = median(len(value.split()) for value in counts) > 2
    return "prose" if is_long and 2 * len(counts) > counts.total() else "words"


def _not_ruled_out(p: Proposal) -> list[str]:
    """Return the columns whose headers leave it open that they are workers."""
    return [
        name
        for name in p.unexplained
        if role_of(name) not in ("label", "gold")
        and name not in p.context.shown
        and not (names_a_summary(name) or names_an_id(name) or names_a_time(name))
    ]


def _possible_workers(p: Proposal) -> list[str]:
    """Return the columns that could be workers. If some headers name workers, no others are."""
    names = _not_ruled_out(p)
    for or_a_label in (False, True):
        if len(named := [name for name in names if names_a_worker(name, or_a_label)]) > 1:
            return named
    return names


def _groups(values: Values) -> list[list[str]]:
    """Return the groups of columns that are linked by shared values, as workers' answers are."""
    spread = Counter(value for counts in values.values() for value in counts)
    left = {}
    for name, counts in values.items():
        shared = sum(count for value, count in counts.items() if spread[value] > 1)
        # A column of serial numbers can match a few numeric labels by chance.
        if shared and 2 * shared >= counts.total():
            left[name] = counts
    groups = []
    while left:
        group, known = set[str](), set(next(iter(left.values())))
        while joined := [name for name, counts in left.items() if not known.isdisjoint(counts)]:
            group.update(joined)
            known.update(*map(left.pop, joined))
        groups.append([name for name in values if name in group])
    groups = [group for group in groups if len(group) > 1]
    return [g for g in groups if not mostly(lambda n: _sort_of(values[n]) == "prose", g)] or groups


def sharing_answers(p: Proposal) -> list[str]:
    """Return the most columns that could be workers and have their answers in common."""
    values = _values(p, _possible_workers(p))
    group = max(_groups(values), key=len, default=[])
    return [] if mostly(lambda name: _sort_of(values[name]) == "prose", group) else group


def has_named_workers(p: Proposal) -> bool:
    """Return whether columns such as "rater 1" share their answers. "a1" may be a quiz's option."""
    names = sharing_answers(p)
    return bool(names) and all(len(name) > 3 and names_a_worker(name, True) for name in names)


def propose_tasks_in_rows(p: Proposal, is_stated: bool, otherwise: Ways) -> None:
    """Assign the columns. `otherwise` has the ways to read the table as a long one."""
    p.release("worker")
    if not (p.content or p.key):
        find_key(p, "task")
    p.key = p.key or tuple(p.content)
    if not is_stated:
        _refuse_tallies(p)
    workers = _worker_columns(p, is_stated, otherwise)
    _assign_each(p, "worker", workers, is_stated)
    if not is_stated:
        _check_rows_differ(p, "task", p.task_of_rows(), otherwise)


def _worker_columns(p: Proposal, is_stated: bool, otherwise: Ways) -> list[str]:
    given = p.having("label")
    values = _values(p, [*given, *_possible_workers(p)])
    groups = [group for group in _groups(values) if not given or set(given) & set(group)]
    filled = {name: counts for name, counts in values.items() if counts}
    if len(groups) > 1 and not given:
        ways = {}
        for group in groups:
            roles = {n: "label" if n in group else "extra" for g in groups for n in g}
            ways[f"{listed(group, 5)} are the workers"] = mapping_way(roles, layout="tasks-in-rows")
        cause = "Several groups of columns could be the workers, and their values differ."
        raise p.refusal(cause, ways | dict(otherwise), _LONG_OPTIONS)
    are_named = all(names_a_worker(name, or_a_label=True) for name in values)
    if not (groups or is_stated or (are_named and values)):
        cause = "No column is known to hold the worker or the label."
        raise p.refusal(cause, {**otherwise, **TASKS_IN_ROWS}, _LONG_OPTIONS)
    sure = {*given, *(name for group in groups for name in group)}
    sorts = Counter(_sort_of(counts) for n, counts in filled.items() if n in sure or not sure)
    sort = max(sorts, key=lambda one: (one != "prose", sorts[one]), default="")
    usual = [number for name in sure for number in _numbers(values[name])]
    stems = {without_number(name)[0] for name in sure}

    def is_alike(name: str, counts: Counter[str]) -> bool:
        if are_named or not sure or without_number(name)[0] in stems:
            return True
        if sort == "numbers":
            return all(min(usual) <= number <= max(usual) for number in _numbers(counts))
        # A worker with only one or two answers may be the only one to give them.
        return counts.total() < min(3, max(len(p.table.rows), 2))

    workers = [
        name
        for name, counts in values.items()
        if name in sure or not counts or (_sort_of(counts) == sort and is_alike(name, counts))
    ]
    filled_workers = [name for name in workers if values[name]]
    if sort == "numbers" and not are_named:
        _ask_about(p, _odd_headers(filled_workers))
    if not (is_stated or mostly(names_a_model, filled_workers)):
        _ask_about(p, list(filter(names_a_model, filled_workers)))
    if sort == "words" and not is_stated:
        _ask_about(p, _answering_alike(p, {name: values[name] for name in workers}))
    return workers


def _answering_alike(p: Proposal, workers: Values) -> list[str]:
    """Return the other columns that hold only answers which these workers give.

    A column that always repeats one of its row's answers is left out, since it may sum them up.
    """
    answers, columns = set[str]().union(*workers.values()), p.table.columns

    def has_own_mind(name: str) -> bool:
        rows = set(zip(columns[name], *(columns[worker] for worker in workers), strict=True))
        return any(own and folded(own) not in map(folded, theirs) for own, *theirs in rows)

    others = _values(p, [name for name in _not_ruled_out(p) if name not in workers])
    return [name for name in others if others[name].keys() <= answers and has_own_mind(name)]


def _ask_about(p: Proposal, doubtful: list[str]) -> None:
    """Stop and ask whether these columns are workers, unless the user has said."""
    if names := [name for name in doubtful if name not in p.given]:
        ways = {
            caption: mapping_way(dict.fromkeys(names, role), layout="tasks-in-rows")
            for caption, role in (("Keep as details", "extra"), ("Count as workers", "label"))
        }
        raise p.refusal(f"{listed(names, 10)} may hold a worker's labels, or only details.", ways)


def _odd_headers(workers: list[str]) -> list[str]:
    """Return the columns of numbers whose headers are unlike those of most of the workers.

    A fold or a flag holds the same small numbers as labels do, so its values prove nothing.
    """

    def pattern(name: str) -> tuple[str, bool]:
        stem, number = without_number(name)
        return "" if number is None else f"{stem.lower()}#", names_a_flag(name)

    patterns = Counter(map(pattern, workers))
    usual = max(patterns, key=patterns.__getitem__, default=("", False))
    if 2 * patterns[usual] <= len(workers):
        return []
    odd = [name for name in workers if pattern(name) != usual]
    return [name for name in odd if usual[0] or names_a_flag(name)]


def _numbers(cells: Collection[str]) -> list[float]:
    return [float(number) for cell in cells if (number := as_number(cell))]


def _refuse_tallies(p: Proposal) -> None:
    """Refuse a table that has a column of counts or shares for each choice.

    Those columns would otherwise be read as workers who answer in numbers.
    """
    names = _possible_workers(p)
    if len(p.table.rows) < _ENOUGH_ROWS or any(names_a_worker(name, True) for name in names):
        return
    names = [name for name in names if all(map(as_number, set(p.table.columns[name])))]
    rows = set(zip(*(p.table.columns[name] for name in names), strict=True))
    totals = {round(sum(_numbers(row)), 1) for row in rows}
    if len(names) > 1 and len(rows) > 1 and len(totals) == 1:
        raise p.refusal(
            f"In every row {listed(names, 10)} add up to {totals.pop():g}, so they seem to be "
            "tallies of choices, which don't say who gave each label.",
            TASKS_IN_ROWS,
        )


def propose_workers_in_rows(p: Proposal, is_stated: bool, otherwise: Ways) -> None:
    for name in p.having("task") if p.has_vague_id else ():
        p.assign(name, "ignore" if p.having("worker") else "worker")
    p.release("task", "text", "image", "audio", "video", "choices", "gold")
    parts = [name for name in p.free if normalise(name) in NAME_PARTS]
    for name in parts if len(parts) > 1 and not p.having("worker") else ():
        p.assign(name, "worker")
    if not p.options.source_worker:
        find_key(p, "worker")
    questions = [
        name
        for name in p.unexplained
        if p.table.tool or (role_of(name) != "worker" and normalise(name) not in PERSONAL_DETAILS)
    ]
    _assign_each(p, "task", questions, is_stated)
    if not (p.options.no_gold or p.key_rows):
        _find_key_rows(p)
    if not is_stated and len(p.having("worker")) == 1:
        _check_rows_differ(p, "worker", p.table.columns[p.having("worker")[0]], otherwise)


def _find_key_rows(p: Proposal) -> None:
    """Propose that a row with KEY, or a similar word, in place of a student's name is the gold."""
    people = map(" ".join, zip(*(p.table.columns[n] for n in p.having("worker")), strict=True))
    others = (
        cell for name in p.free if role_of(name) == "worker" for cell in p.table.columns[name]
    )
    cells = dict.fromkeys(map(trim, (*people, *others)))
    p.key_rows = tuple(cell for cell in cells if names_the_key(cell))
    if p.key_rows:
        message = f"The row of {listed(p.key_rows)} was read as the answer key."
        p.skip_rows = tuple(cell for cell in cells if normalise(cell) in POINTS_NAMES)
        for cell in p.skip_rows:
            points = f"The row of {quoted(cell)} was left out. Each question counts as one."
            p.notes.add("gold", points)
        p.notes.add("gold", message, {"It is a person": {"no_gold": "true"}})


def find_key(p: Proposal, role: str) -> None:
    """Give the role to the first column or an id, unless it looks like a column of answers."""
    if p.having(role):
        return
    is_index = ("", "unnamed0", "index")
    free = [
        n for n in p.free if normalise(p.table.header_of(n)) in is_index or not is_bookkeeping(n)
    ]
    first = [name for name in free[:1] if p.layout != "lists" or name == p.table.headers[0]]
    count = len(p.table.rows)
    ids = [n for n in free if names_an_id(n) and len(set(p.table.columns[n])) == count]
    is_unique = first and len(set(p.table.columns[first[0]])) == count
    for name in first + ids if is_unique else ids + first:
        if name in ids or role_of(name) or name not in p.unexplained or not _holds_answers(p, name):
            p.assign(name, role, "It tells the rows apart.")
            return
    if free:
        p.notes.add("columns", f"No column names the {role}s, so they go by row number.")


def _holds_answers(p: Proposal, name: str) -> bool:
    values = _values(p, p.unexplained)
    own = values.pop(name)
    return len(own) < 0.75 * len(p.table.rows) or own.keys() <= set().union(*values.values())


def _check_rows_differ(p: Proposal, role: str, keys: Collection[object], otherwise: Ways) -> None:
    if len(set(keys)) < 0.75 * len(keys):
        whole = {f"A row holds all of a {role}'s labels": {"layout": f"{role}s-in-rows"}}
        cause = f"Many rows name the same {role}, yet no column is known to hold the label."
        raise p.refusal(cause, {**otherwise, **whole}, _LONG_OPTIONS)


def _assign_each(p: Proposal, what: str, names: list[str], is_stated: bool) -> None:
    for name in names:
        if name not in p.columns:
            p.assign(name, "label")
    if not p.having("label"):
        raise p.refusal(f"No column holds a {what}'s labels.", see=["layout", "mapping"])
    if not is_stated:
        message = f"Each of the columns {listed(names, 10)} was read as a {what}."
        p.notes.add("columns", message, see=["layout"])
    if unused := [name for name in p.free if any(p.table.columns[name])]:
        p.notes.add("columns", f"These columns were not read as {what}s: {listed(unused)}.")
