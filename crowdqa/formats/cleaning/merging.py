"""Merge the different spellings of each label, worker and task."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from sys import intern

from ...kinds.spelling import (
    any_respelled_as_whole,
    as_whole_number,
    folded,
    match_choice,
    plain,
    spelling_groups,
)
from ..errors import listed, quoted
from ..records import TaskRecord
from .draft import Draft
from .letter_case import check_label_case, check_worker_case

_FRACTION = re.compile(r"-?[0-9]+[.,][0-9]*[1-9][0-9]*")


def merge_names(draft: Draft) -> None:
    _merge_tasks(draft, draft.mapping.case)
    _merge_workers(draft, draft.mapping.case)


def _renames(counts: Counter[str], form: Callable[[str], str]) -> dict[str, str]:
    """Map each spelling to the commonest one that has the same form.

    If none of the names is a fraction, `1.0` also becomes `1`.
    """
    whole = not any(map(_FRACTION.fullmatch, counts))
    renames = {}
    for group in spelling_groups(counts, form):
        usual = max(group, key=counts.__getitem__)
        usual = intern(str(as_whole_number(usual))) if whole else usual
        renames.update({name: usual for name in group if name != usual})
    return renames


def _apply(draft: Draft, role: str, renames: dict[str, str]) -> None:
    if not renames:
        return
    names, unreported = list(getattr(draft.labels, role)), dict(renames)
    setattr(draft.labels, role, names)
    for at, name in enumerate(names):
        if name in renames:
            names[at] = renames[name]
            if unreported.pop(name, None):
                _report(draft, role, name, names[at], draft.labels.row[at])


def _report(draft: Draft, role: str, old: str, new: str, row: int) -> None:
    message = f"The {role} {quoted(old)}, first in row {row}, was read as {quoted(new)}."
    draft.notes.add(f"{role} spellings", message)


def _merge_tasks(draft: Draft, case: str | None) -> None:
    """Merge the spellings of tasks' ids.

    Ids are often case-sensitive, so their case is kept unless `case` says to merge.
    """
    keys = draft.tasks.keys()
    joined = "".join(keys)
    cased = joined != joined.casefold() and len(set(map(str.casefold, keys))) < len(keys)
    if cased and not case:
        twins = next(group for group in spelling_groups(keys, str.casefold) if len(group) > 1)
        message = f"Tasks such as {listed(twins)} were kept apart."
        draft.notes.add("task spellings", message, {"They are the same": {"case": "merge"}})
    # If some ids are fractions, as with sections 1.0 and 1.1, then 1.0 is a name. Otherwise it is a
    # whole number that was stored as a float.
    decimals = any_respelled_as_whole(keys) and not any(map(_FRACTION.fullmatch, keys))
    if not decimals and not (cased and case == "merge"):
        return
    renames = _renames(Counter(keys), folded if case == "merge" else as_whole_number)
    _apply(draft, "task", renames)
    tasks: dict[str, TaskRecord] = {}
    for task in draft.tasks.values():
        task.key = renames.get(task.key, task.key)
        draft.merge(tasks.setdefault(task.key, task), task)
    draft.tasks = tasks


def _merge_workers(draft: Draft, case: str | None) -> None:
    counts = Counter(draft.labels.worker)
    renames = _renames(counts, plain if case == "keep" else folded)
    if not case and len(set(map(folded, counts))) < len(set(map(plain, counts))):
        check_worker_case(draft.labels, renames)
    _apply(draft, "worker", renames)


def merge_answers(draft: Draft, choices: tuple[str, ...]) -> None:
    labels, tasks, case = draft.labels, draft.tasks, draft.mapping.case
    # If a task has its own choices, its labels are matched against those. So they are set aside
    # while the other labels are renamed.
    aside = {}
    if any(task.choices for task in tasks.values()):
        aside = {at: labels.label[at] for at, key in enumerate(labels.task) if tasks[key].choices}
        labels.label = ["" if at in aside else label for at, label in enumerate(labels.label)]
    golds = [task for task in tasks.values() if task.gold]
    counts = Counter(labels.label) + Counter(task.gold for task in golds if not task.choices)
    del counts[""]
    renames = _answer_renames(draft, counts, choices, case)
    _apply(draft, "label", renames)
    choice_for = cache(_choice_for)
    for at, label in aside.items():
        labels.label[at] = choice_for(label, tasks[labels.task[at]].choices, case)
    first_rows: dict[tuple[str, str], int] = {}
    for task in golds:
        old = task.gold
        task.gold = choice_for(old, task.choices, case) if task.choices else renames.get(old, old)
        if task.gold != old:
            first_rows.setdefault((old, task.gold), task.row)
    for (old, new), row in first_rows.items():
        _report(draft, "gold", old, new, row)


def _choice_for(value: str, choices: tuple[str, ...], case: str | None) -> str:
    match = match_choice(value, choices)
    if match is None or (case == "keep" and plain(match) != plain(value)):
        return value
    return intern(str(match))


def _answer_renames(
    draft: Draft, counts: Counter[str], choices: tuple[str, ...], case: str | None
) -> dict[str, str]:
    if choices:
        return {old: new for old in counts if (new := _choice_for(old, choices, case)) != old}
    renames = _renames(counts, plain if case == "keep" else folded)
    if renames and not case:
        check_label_case(draft.labels, counts)
    kept = [name for name in counts if name not in renames]
    for name in kept:
        if "\n" in name:
            message = f"The label {quoted(name)} spans lines. Look for a stray quote."
            draft.notes.add("line breaks", message)
    for group in spelling_groups(kept, lambda name: plain(name).rstrip(".。") or name):
        if len(group) > 1:
            draft.notes.add("similar labels", f"{listed(group)} count as different labels.")
    return renames
