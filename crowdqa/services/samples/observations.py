"""One question's results and checks, in the form that shares and leaderboards are corrected from.

A task stays in the first stratum that froze it, even if that has been superseded. A result that is
out of date makes an estimate less precise, but the checks still correct it. The task moves on only
if the newer stratum can use more of the checks.
"""

from collections.abc import Container, Sequence
from itertools import takewhile
from typing import NamedTuple

from django.db.models import Q

from inference.analysis.shares import Amounts, Observation

from ...kinds import Question
from ...models import Gold, Project, Sample
from ..tasks import extra_columns

# A task that no sample holds is in the first of these strata if it has gold, or else in the second.
_KNOWN, _UNSAMPLED = -1, -2
# Checks were deleted for what they found if luck would delete so many of them less often than this.
_BY_LUCK = 0.05


class Answer(NamedTuple):
    """An answer, with the task's values in the question's `measured_columns`."""

    cell: str
    columns: tuple[str, ...]


class _Item(NamedTuple):
    lot: float
    id: int
    task: int | None
    label: str
    confidence: float | None
    answered: bool
    answer: str
    passed: bool


def of(project: Project, question: Question, by: str | None = None) -> dict[int, Observation]:
    """Return the tasks that have a result, by id, with each stratum in the order of its draw.

    A task's group is its value in the column `by`. Deleted tasks have ids below zero.
    """
    names = [*question.measured_columns, *([by] if by else [])]
    values = {f"value_{n}": extra_columns.value_of(name) for n, name in enumerate(names)}
    tasks = {pk: own for pk, *own in project.tasks.annotate(**values).values_list("id", *values)}
    estimates, labels = project.estimates.filter(question=question.id), {}
    for task, label, applies in estimates.values_list("task", "label", "applies"):
        labels[task] = label
        if not applies:
            tasks.pop(task, None)
    known, found = _known_cells(project, question), {}

    def observed(task: int, stratum: int, item: _Item | None = None) -> Observation:
        own = tasks.pop(task)
        group, columns = (own.pop() or None) if by else None, tuple(own)
        truth = known.get(task)
        before = item.label if item else labels.get(task)
        result = truth or labels.get(task) or before
        return Observation(
            result=Answer(result, columns) if result else None,
            before=Answer(before, columns) if before else None,
            confidence=item.confidence if item else None,
            stratum=stratum,
            checked=bool(item and item.answered),
            truth=Answer(truth, columns) if truth else None,
            group=group,
            settled=bool(truth or (item and item.passed)),
        )

    for stratum, items in _strata(project, question, known):
        keeps_deleted = _were_deleted_for_their_checks(items)
        for item in _without_withdrawn(items, known):
            if item.task is not None and item.task in tasks:
                found[item.task] = observed(item.task, stratum, item)
            elif item.task is None and item.answered and keeps_deleted:
                found[-item.id] = _deleted(item, stratum, question)
    for task in [task for task in tasks if task in known or labels.get(task)]:
        found[task] = observed(task, _KNOWN if task in known else _UNSAMPLED)
    return found


def amounts(question: Question, answer: Answer) -> Amounts:
    """Return what an answer adds to each of the question's shares and means."""
    extra = dict(zip(question.measured_columns, answer.columns, strict=True))
    return question.amounts(answer.cell, extra)


def _known_cells(project: Project, question: Question) -> dict[int, str]:
    """Return each task's gold, unless that was merely taken from the consensus."""
    rows = project.gold.filter(question=question.id).exclude(source=Gold.Source.CONSENSUS)
    return dict(rows.values_list("task", "cell"))


def _strata(
    project: Project, question: Question, known: Container[int]
) -> list[tuple[int, list[_Item]]]:
    """Return each stratum's id and items, the oldest first."""
    samples = project.samples.filter(question=question.id, purpose=Sample.Purpose.ACCURACY)
    found, checked_later = [], set[int | None]()
    for sample in samples.order_by("-pk"):
        # An edited task is no longer the one that was sampled, so it moves to a newer stratum.
        rows = sample.items.filter(Q(edited=False) if sample.superseded else Q())
        items = sorted(map(_Item._make, rows.values_list(*_Item._fields)))
        if not (sample.superseded and _is_overtaken(items, checked_later, known)):
            found.append((sample.pk, items))
        checked_later.update(item.task for item in items if item.answered and item.task)
    return found[::-1]


def _is_overtaken(
    items: list[_Item], checked_later: Container[int | None], known: Container[int]
) -> bool:
    """Return whether more of a stratum's checks count for later strata than for itself.

    A later stratum can't always keep its order, and its checks then come out of turn.
    """
    first = list(
        takewhile(
            lambda one: one.answered or one.passed or not one.task or one.task in known, items
        )
    )
    out_of_turn = sum(item.task in checked_later for item in items[len(first) :])
    return out_of_turn > sum(item.answered for item in first)


def _without_withdrawn(items: list[_Item], known: Container[int]) -> list[_Item]:
    """Put a stratum's first checks at its end, as unchecked, if they have all lost their gold.

    That happens when the tasks are relabelled. Any other check without gold may have any answer.
    """
    first = list(takewhile(lambda one: one.answered and one.task not in known, items))
    if not any(one.answer and one.task for one in first):
        return items
    return items[len(first) :] + [one._replace(answered=False) for one in first]


def _were_deleted_for_their_checks(items: Sequence[_Item]) -> bool:
    """Return whether far more of the checked tasks were deleted than of the others.

    Such checks must still count, or deleting the bad tasks that they found would hide the rest.
    """
    deleted = [item.answered for item in items if item.task is None]
    if not any(deleted):
        return False
    from scipy.special import bdtrc  # It is slow to load, and is seldom needed.

    checked = sum(item.answered for item in items) / len(items)
    return bool(bdtrc(sum(deleted) - 1, len(deleted), checked) < _BY_LUCK)


def _deleted(item: _Item, stratum: int, question: Question) -> Observation:
    columns = ("",) * len(question.measured_columns)
    label, truth = (
        Answer(item.label, columns),
        Answer(item.answer, columns) if item.answer else None,
    )
    return Observation(label, label, item.confidence, stratum, True, truth, deleted=True)
