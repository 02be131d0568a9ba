"""Brings the spellings of one label, worker or task together."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from sys import intern

from .draft import Draft
from .errors import FormatError, listed, quoted
from .long import merge_details
from .records import TaskRecord
from .spelling import folded, match_choice, plain, without_decimals

_FRACTION = re.compile(r"-?[0-9]+[.,][0-9]*[1-9][0-9]*")
# Agreement beyond chance (Fleiss's kappa) above which letter case seems to carry meaning.
_MEANINGFUL_CASE = 0.3


def merge_spellings(draft: Draft, choices: Sequence[str], case: str | None) -> None:
    _merge_tasks(draft, case)
    _merge_workers(draft, case)
    _merge_answers(draft, tuple(choices), case)


def _groups(names: Iterable[str], form: Callable[[str], str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[form(name)].append(name)
    return list(groups.values())


def _renames(counts: Counter[str], form: Callable[[str], str]) -> dict[str, str]:
    """Each spelling that gives way to a commoner one. Among whole numbers, `1.0` becomes `1`."""
    whole = not any(map(_FRACTION.fullmatch, counts))
    renames = {}
    for group in _groups(counts, form):
        usual = max(group, key=counts.__getitem__)
        usual = intern(without_decimals(usual)) if whole else usual
        renames.update({name: usual for name in group if name != usual})
    return renames


def _apply(draft: Draft, role: str, renames: dict[str, str]) -> None:
    if not renames:
        return
    names, unreported = getattr(draft.labels, role), dict(renames)
    for at, name in enumerate(names):
        if name in renames:
            names[at] = renames[name]
            if unreported.pop(name, None):
                _report(draft, role, name, names[at], draft.labels.row[at])


def _report(draft: Draft, role: str, old: str, new: str, row: int) -> None:
    message = f"The {role} {quoted(old)}, first in row {row}, was read as {quoted(new)}."
    draft.notes.add(f"{role} spellings", message)


def _merge_tasks(draft: Draft, case: str | None) -> None:
    """Ids are often case-sensitive, so they keep their case unless told otherwise."""
    keys = draft.tasks.keys()
    cased = len({key.casefold() for key in keys}) < len(keys)
    if cased and not case:
        twins = next(group for group in _groups(keys, str.casefold) if len(group) > 1)
        message = f"Tasks such as {listed(twins)} were kept apart. To join them, give --case merge."
        draft.notes.add("task spellings", message)
    # Sections 1.0 and 1.1 are names, not whole numbers that passed through a float.
    decimals = any(without_decimals(key) != key for key in keys)
    decimals = decimals and not any(map(_FRACTION.fullmatch, keys))
    if not decimals and not (cased and case == "merge"):
        return
    renames = _renames(Counter(keys), folded if case == "merge" else without_decimals)
    _apply(draft, "task", renames)
    tasks: dict[str, TaskRecord] = {}
    for task in draft.tasks.values():
        task.key = renames.get(task.key, task.key)
        merge_details(tasks.setdefault(task.key, task), task, draft)
    draft.tasks = tasks


def _merge_workers(draft: Draft, case: str | None) -> None:
    counts = Counter(draft.labels.worker)
    renames = _renames(counts, plain if case == "keep" else folded)
    if not case and len(set(map(folded, counts))) < len(set(map(plain, counts))):
        spellings: dict[tuple[str, str], str] = {}
        merged = renames.keys() | renames.values()
        for task, worker in zip(draft.labels.task, draft.labels.worker, strict=True):
            if worker in merged:
                other = spellings.setdefault((task, renames.get(worker, worker)), worker)
                if plain(other) != plain(worker):
                    raise _case_refusal("workers", [other, worker], f"both labelled {quoted(task)}")
    _apply(draft, "worker", renames)


def _merge_answers(draft: Draft, choices: tuple[str, ...], case: str | None) -> None:
    @cache
    def choice_for(value: str, among: tuple[str, ...]) -> str:
        match = match_choice(value, among)
        if match is None or (case == "keep" and plain(match) != plain(value)):
            return value
        return intern(match)

    labels = draft.labels
    own = {key: task.choices for key, task in draft.tasks.items() if task.choices}
    golds = [task for task in draft.tasks.values() if task.gold]
    counts = Counter(a for t, a in zip(labels.task, labels.label, strict=True) if t not in own)
    counts.update(task.gold for task in golds if not task.choices)
    if choices:
        renames = {old: new for old in counts if (new := choice_for(old, choices)) != old}
    else:
        renames = _renames(counts, plain if case == "keep" else folded)
        if renames and not case:
            _check_case_is_noise(draft, counts)
    # A task's own choices come first, so its labels are set aside while the rest are renamed.
    aside = {at: labels.label[at] for at, task in enumerate(labels.task) if task in own}
    for at in aside:
        labels.label[at] = ""
    _apply(draft, "label", renames)
    for at, label in aside.items():
        labels.label[at] = choice_for(label, own[labels.task[at]])
    for task in golds:
        old = task.gold
        task.gold = choice_for(old, task.choices) if task.choices else renames.get(old, old)
        if task.gold != old:
            _report(draft, "gold", old, task.gold, task.row)


def _check_case_is_noise(draft: Draft, counts: Counter[str]) -> None:
    """Slips scatter over the tasks. Choices such as `b` and `B` each gather on their own tasks."""
    groups = [group for group in _groups(counts, folded) if len(set(map(plain, group))) > 1]
    votes: list[dict[str, Counter[str]]] = [defaultdict(Counter) for _ in groups]
    votes_for = {name: tally for g, tally in zip(groups, votes, strict=True) for name in g}
    for task, label in zip(draft.labels.task, draft.labels.label, strict=True):
        if label in votes_for:
            votes_for[label][task][label] += 1
    for group, by_task in zip(groups, votes, strict=True):
        tallies = by_task.values()
        if len({name for tally in tallies for name, n in tally.items() if n > 1}) < 2:
            continue
        agreeing = sum(n * (n - 1) for tally in tallies for n in tally.values())
        pairs = sum(tally.total() * (tally.total() - 1) for tally in tallies)
        total = sum(counts[name] for name in group)
        chance = sum((counts[name] / total) ** 2 for name in group)
        if agreeing / pairs - chance > _MEANINGFUL_CASE * (1 - chance):
            raise _case_refusal("labels", group, "workers agree on each for different tasks")


def _case_refusal(kind: str, names: list[str], evidence: str) -> FormatError:
    return FormatError(
        f"The {kind} {listed(names)} differ only in letter case, yet {evidence}. "
        "Give --case merge if they are the same, or --case keep if they are not."
    )
