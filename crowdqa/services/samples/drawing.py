"""Freezing a population of results, and drawing tasks from it to be checked."""

import secrets
from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from inference.analysis.sampling import uniforms
from inference.arrays import Floats

from ...db import bulk, statistics
from ...db.lookups import OneOf
from ...kinds import Question
from ...models import Consensus, Estimate, Gold, Project, Sample, SampleItem
from ..errors import ConflictError, InvalidError
from ..forms import choices, shorthand
from ..tasks.task_filter import EVERY_TASK, TaskFilter
from . import independence, strata
from .strata import Stratum

Purpose = Sample.Purpose
USUAL_SIZE, MOST_TASKS, _FIRST_CHECKS = 50, 2000, 10
# A task that was decided since the draw tells nothing when its turn comes, so a sample with more
# than this share of them is replaced when more checks are asked for.
_MOST_DECIDED = 0.1
_CLOSED = ~Q(task__consensus__closed="")


class _Result(NamedTuple):
    task: int
    label: str
    confidence: float
    basis: str


def question_of(project: Project, question: Question | None) -> Question:
    """Return the question to check: the one given, or else the one that shorthand stands for."""
    if question and not (question := project.form.by_id.get(question.id)):
        raise ConflictError("This question has been removed.")
    question = question or shorthand.inferred_question(project.form)
    if not question.inferred:
        raise InvalidError("question", f"{question.name!r} is not inferred, so it has no accuracy.")
    return question


@transaction.atomic
def ask(
    *,
    project: Project,
    user: Any,
    question: Question | None = None,
    tasks: TaskFilter = EVERY_TASK,
    size: int = USUAL_SIZE,
) -> None:
    """Draw tasks until `size` of those that the filter takes are waiting for the user's checks.

    Results that no stratum holds yet are frozen first. The new checks go to the strata that have
    the fewest for their size, so a new batch gets them until it has caught up.
    """
    question = _begin(project, question, size, tasks)
    may_check = independence.may_check(user, question.id, "task")
    own = unsampled(project, question, tasks).filter(may_check)
    # Open tasks may still change their results, which should not outdate the checks of closed ones.
    for part in (_CLOSED, ~_CLOSED):
        _freeze_stratum(project, question, own.filter(part), tasks, user)
    if not (found := strata.of(project, question, tasks)):
        raise ConflictError(_why_nothing(project, question, tasks))
    wanted = size - waiting(project, question, tasks, user).count()
    for stratum, ids in zip(found, _allocate(found, wanted, user), strict=True):
        drawn = SampleItem.objects.filter(OneOf(F("id"), ids), drawn=False).update(drawn=True)
        Sample.objects.filter(pk=stratum.sample.pk).update(size=F("size") + drawn)


@transaction.atomic
def audit(*, project: Project, size: int, question: Question | None, user: Any = None) -> Sample:
    """Draw an audit of the closed tasks, or return the one that is under way."""
    question = _begin(project, question, size)
    if present := project.samples.filter(purpose=Purpose.AUDIT, finished=False).first():
        return present
    if not (results := _read(checkable(project, question).filter(_CLOSED), question)):
        raise ConflictError("The crowd has closed no task yet, so there is nothing to audit.")
    # The audit's answers then count towards the project's accuracy too.
    _freeze_stratum(
        project, question, unsampled(project, question).filter(_CLOSED), EVERY_TASK, user
    )
    lots = _lots(project, question, results)
    drawn = np.argsort(lots)[:size]
    sample = _create(project, question, Purpose.AUDIT, results, EVERY_TASK, user)
    _store(sample, [results[number] for number in drawn], lots[drawn])
    sample.size = sample.items.update(drawn=True)
    sample.save(update_fields=["size"])
    return sample


def checkable(
    project: Project, question: Question, tasks: TaskFilter = EVERY_TASK
) -> QuerySet[Estimate]:
    """Return the results that could be wrong, which leaves out those that a person has fixed."""
    rows = project.estimates.filter(tasks.condition("task__"), question=question.id, applies=True)
    # Until the job has run, a result may still be gold that has been taken back.
    has_grounds = ~Q(basis=Consensus.Basis.GOLD) | Exists(_gold(question))
    return rows.filter(has_grounds, ~Exists(strata.known_answers(question))).exclude(label="")


def unsampled(
    project: Project, question: Question, tasks: TaskFilter = EVERY_TASK
) -> QuerySet[Estimate]:
    """Return the results that could be wrong, and that no current stratum holds."""
    held = items(project, question, _whole(tasks)).filter(task=OuterRef("task"))
    return checkable(project, question, tasks).filter(~Exists(held))


def items(
    project: Project, question: Question, tasks: TaskFilter = EVERY_TASK
) -> QuerySet[SampleItem]:
    """Return the items of all the current strata."""
    current = strata.samples_for(project, question, tasks).filter(superseded=False)
    return SampleItem.objects.filter(strata.among_items(tasks), sample__in=current)


def _whole(tasks: TaskFilter) -> TaskFilter:
    """Return the filter that takes all of the samples which this one uses."""
    return EVERY_TASK if tasks.is_of_content else tasks


def waiting(
    project: Project, question: Question, tasks: TaskFilter = EVERY_TASK, user: Any = None
) -> QuerySet[SampleItem]:
    """Return the strata's drawn tasks that have no answer yet, or those that a user may check.

    Tasks that were drawn for another filter are left out until their turn comes in this one.
    """
    rows, in_turn = items(project, question, tasks), Q(pk=None)
    for sample in unanswered(rows).order_by().values_list("sample", flat=True).distinct():
        in_turn |= Q(sample=sample, lot__lt=_next_lot(rows.filter(sample=sample)))
    return unanswered(rows.filter(in_turn), user)


def _next_lot(rows: QuerySet[SampleItem]) -> float:
    """Return the lot of the first of a stratum's tasks that is neither drawn nor answered."""
    ahead = rows.filter(drawn=False, answered=False, task__isnull=False).order_by("lot")
    return ahead.values_list("lot", flat=True).first() or 1.0


def unanswered(rows: QuerySet[SampleItem], user: Any = None) -> QuerySet[SampleItem]:
    """Keep the items that wait for a check, perhaps by one user, and put them in their order."""
    rows = rows.filter(drawn=True, answered=False, task__isnull=False).order_by("lot", "pk")
    return rows.filter(independence.may_check_item(user)) if user else rows


def _begin(
    project: Project, question: Question | None, size: int, tasks: TaskFilter = EVERY_TASK
) -> Question:
    """Keep out other draws, and retire the strata that no longer describe the results."""
    if not 1 <= size <= MOST_TASKS:
        raise InvalidError("size", f"Give from 1 to {MOST_TASKS:,} tasks.")
    choices.hold_for_import(project=project)
    question = question_of(project, question)
    for stratum in strata.of(project, question, _whole(tasks)):
        if stratum.is_stale or stratum.changes.decided > _MOST_DECIDED * stratum.size:
            row = Sample.objects.filter(pk=stratum.sample.pk)
            if stratum.rows.filter(answered=True).exists():
                row.update(superseded=True)
            else:
                row.delete()
    return question


def _allocate(found: Sequence[Stratum], wanted: int, user: Any) -> list[list[int]]:
    """Choose up to `wanted` more items that the user may check, and return their ids by stratum.

    Every stratum first gets a few, so that a bad batch shows even if it is small. After that, each
    goes to the stratum whose checks stand for the most tasks apiece. The tasks on the way that the
    user may not check are drawn too, since leaving them out would bias the sample.
    """
    counts, upcoming = [], []
    for stratum in found:
        reached = Q(lot__lt=_next_lot(stratum.rows))
        counts.append(stratum.rows.filter(reached).count())
        rows = stratum.rows.filter(~reached, answered=False).exclude(task=None)
        marked = rows.annotate(allowed=independence.may_check_item(user)).order_by("lot", "pk")
        ahead = list(marked.values_list("pk", "allowed")[: 4 * max(wanted, 0)])
        # A user who may check few of them would only widen the interval by passing over the rest.
        upcoming.append(iter(ahead if 2 * sum(may for _, may in ahead) >= len(ahead) else ()))

    def turn(number: int) -> tuple[bool, float, int, int]:
        count, size = counts[number], found[number].size
        return count >= min(_FIRST_CHECKS, size // 5), count / size, -size, number

    chosen: list[list[int]] = [[] for _ in found]
    heapify(turns := list(map(turn, range(len(found)))))
    while turns and wanted > 0:
        *_, number = heappop(turns)
        if item := next(upcoming[number], None):
            chosen[number].append(item[0])
            counts[number] += 1
            wanted -= item[1]
            heappush(turns, turn(number))
    return chosen


def _freeze_stratum(
    project: Project, question: Question, rows: QuerySet[Estimate], tasks: TaskFilter, user: Any
) -> None:
    if results := _read(rows, question):
        is_shared = tasks.is_of_content
        lots = _lots(project, question, results) if is_shared else _new_lots(len(results))
        sample = _create(project, question, strata.purpose_for(tasks), results, tasks, user)
        _store(sample, results, lots)


def _read(rows: QuerySet[Estimate], question: Question) -> list[_Result]:
    # Gold that was taken from the consensus may be newer than the result, and is what is exported.
    rows = rows.annotate(adopted=Subquery(_gold(question).values("cell"))).order_by("task_id")
    return [
        _Result(task, adopted or label, confidence, basis)
        for task, label, confidence, basis, adopted in rows.values_list(*_Result._fields, "adopted")
    ]


def _new_lots(count: int) -> Floats:
    return uniforms(secrets.token_hex(), count)


def _lots(project: Project, question: Question, results: Sequence[_Result]) -> Floats:
    """Give each task a random number, keeping the order that earlier strata have them in.

    The new sample's checks then continue those strata too. The old numbers themselves won't do: the
    lowest have been used up, so tasks that are new would be drawn too often. A stratum's order is
    kept only while all its answers are at its start, because then the rest of it is still random.
    """
    lots = _new_lots(len(results))
    places = {result.task: place for place, result in enumerate(results)}
    for sample in strata.samples_for(project, question, EVERY_TASK).order_by("-pk"):
        members = list(strata.members_of(sample.items.all(), question))
        rest = members[len(strata.prefix(members)) :]
        own = [places.pop(member.task) for member in rest if member.task in places]
        if not any(member.answered for member in rest):
            lots[own] = np.sort(lots[own])
    return lots


def _create(
    project: Project,
    question: Question,
    purpose: Purpose,
    results: Sequence[_Result],
    tasks: TaskFilter,
    user: Any,
) -> Sample:
    known = project.tasks.filter(tasks.condition(), Exists(strata.known_answers(question, "pk")))
    return project.samples.create(
        question=question.id,
        purpose=purpose,
        filter=str(tasks),
        population=len(results),
        claimed=sum(result.confidence for result in results) / len(results),
        gold=known.filter(gold_count__gt=0).count(),
        drawn_by=user.get_username() if user else "",
    )


def _store(sample: Sample, results: Sequence[_Result], lots: Floats) -> None:
    rows = ((sample.pk, lot, *row) for row, lot in zip(results, lots.tolist(), strict=True))
    bulk.copy(SampleItem, ("sample", "lot", *_Result._fields), rows)
    statistics.refresh(SampleItem)
    # An answer of "I can't tell" leaves no gold, so its task can be in a later population too.
    earlier = SampleItem.objects.filter(
        sample__in=sample.project.samples.filter(question=sample.question).exclude(
            purpose__in=(Purpose.MODELS, Purpose.FILTER)
        ),
        answered=True,
        answer="",
        edited=False,
        passed=False,
    )
    for task, reviewer, when in earlier.exclude(task=None).values_list(
        "task", "reviewer", "answered_at"
    ):
        sample.items.filter(task=task).update(answered=True, reviewer=reviewer, answered_at=when)


def _why_nothing(project: Project, question: Question, tasks: TaskFilter) -> str:
    if checkable(project, question, tasks).exists():
        return "You labelled or decided all of these tasks, so someone else must check them."
    which = f"task where {tasks.describe()}" if tasks else "task"
    return f"No {which} has a result that is not gold, so there is nothing to check."


def _gold(question: Question) -> QuerySet[Gold]:
    return Gold.objects.filter(task=OuterRef("task"), question=question.id)
