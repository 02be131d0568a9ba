"""Certifying an accuracy: freezing the results, and having reviewers check what is drawn."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from inference.certification.run import Outcome, Run, Verdict

from ...formats.certificate import outcome
from ...kinds import Question
from ...models import Certification, Claim, FrozenResult, Gold, ModelState, Project
from ..errors import ConflictError, InvalidError
from ..forms import choices
from . import blind, claims, frozen

State = Certification.State
USUAL_ACCURACIES = (0.9, 0.95, 0.99)
_SEED_BITS = 48  # A number of this many bits is exact in any reader of JSON.
_SECONDS_IF_UNKNOWN = 15.0
_FASTEST_PERSON = 1  # A label that took fewer seconds than this is taken to be a program's.
_TIMED_LABELS = 500
# Results count as up to date while no more than this share of the tasks have changes waiting.
_FEW_CHANGES = 0.05
_RUNS_KEPT = 4
_ON_OFFER = 200


class Forecast(NamedTuple):
    accuracy: float
    checks: int
    seconds: float


class CertificationOutlook(NamedTuple):
    tasks: int
    gold: int
    left_out: int
    seconds_each: float
    forecasts: list[Forecast]


def outlook(
    project: Project, question: Question, *, accuracy: float, risk: float
) -> CertificationOutlook:
    """Forecast the checks needed for this accuracy and the usual ones.

    The forecast assumes that the results' confidence is right.
    """
    _check_claim(accuracy, risk)
    results, left_out = frozen.results_now(project, question)
    each = seconds_each(project)
    rows = [(row.label, row.confidence) for row in results if not row.gold]
    forecasts = []
    for target in sorted({*USUAL_ACCURACIES, accuracy}):
        checks = _run(rows, Certification(accuracy=target, risk=risk, seed=0, size=len(results)))
        forecasts.append(Forecast(target, checks.expected_left, checks.expected_left * each))
    return CertificationOutlook(len(results), len(results) - len(rows), left_out, each, forecasts)


def seconds_each(project: Project) -> float:
    """Return workers' median time for a task, as a guess at how long a reviewer will take."""
    timed = project.labels.filter(seconds__gte=_FASTEST_PERSON).values_list("seconds", flat=True)
    return median([s for s in timed[:_TIMED_LABELS] if s] or [_SECONDS_IF_UNKNOWN])


def is_behind(project: Project) -> bool:
    """Return whether the results lack more than the few labels that are always waiting."""
    few = int(_FEW_CHANGES * project.tasks.count())
    waiting = project.changes.values_list("task_id", flat=True).distinct()[: few + 1]
    refitting = ModelState.objects.filter(pk=project.pk, consistent=False)
    return len(waiting) > few or None in waiting or refitting.exists()


def _check_claim(accuracy: float, risk: float) -> None:
    if not 0.5 <= accuracy <= 1:
        raise InvalidError("accuracy", "Give an accuracy from 50% to 100%.")
    if not 0.0001 <= risk <= 0.5:
        raise InvalidError("risk", "Give a risk from 0.01% to 50%.")


@transaction.atomic
def start(
    *, project: Project, accuracy: float, risk: float, question: Question | None = None
) -> Certification:
    """Start certifying one question, by default the main one."""
    _check_claim(accuracy, risk)
    choices.lock_and_refresh(project=project)
    if is_behind(project):
        raise ConflictError(
            "The latest changes have not reached the results yet. Try again in a moment."
        )
    if question and not (question := project.form.by_id.get(question.id)):
        raise ConflictError("This question has been removed.")
    question = blind.question_of(project, question)
    results, left_out = frozen.results_now(project, question)
    if not results:
        raise ConflictError("No task has an answer yet, so there is nothing to certify.")
    with suppress(IntegrityError), transaction.atomic():
        certification = project.certifications.create(
            question=question.id,
            accuracy=accuracy,
            risk=risk,
            seed=secrets.randbits(_SEED_BITS),
            size=len(results),
            left_out=left_out,
        )
        frozen.store(certification=certification, results=results)
        return certification
    raise ConflictError(
        "A certification is under way, or a task has just been deleted. Nothing was started."
    )


def under_way(project: Project) -> Certification | None:
    return project.certifications.filter(state=State.UNDER_WAY).first()


def latest_issued(project: Project) -> Certification | None:
    issued = project.certifications.filter(state=State.ISSUED)
    return issued.defer("card", "certificate").order_by("pk").last()


def lock(certification: Certification) -> None:
    """Lock a certification against other answers, against ending, and against form edits."""
    choices.lock_and_refresh(project=certification.project)
    rows = Certification.objects.select_for_update(no_key=True)
    if not rows.filter(pk=certification.pk, state=State.UNDER_WAY).values("pk").first():
        raise ConflictError("This certification has ended.")


@transaction.atomic
def abandon(*, certification: Certification) -> None:
    """End a certification without a certificate. The reviewers' answers stay, as gold."""
    lock(certification)
    certification.items.all().delete()
    certification.state = State.ABANDONED
    certification.save(update_fields=["state"])


class Progress(NamedTuple):
    verdict: Verdict
    checked: int
    unclear: int
    allowance: int
    expected_left: int
    wanted: list[int]  # The ids of the rows to check next, in the order that they are needed.


def progress(certification: Certification) -> Progress:
    """Return the progress of a certification that is under way."""
    with _replayed(certification) as (run, ids, _):
        unclear = sum(run.outcomes[number] is Outcome.UNCLEAR for number in run.used)
        wanted = [ids[number] for number in run.wanted[:_ON_OFFER]]
        checked = _settled(certification).filter(answered=True).count()
        return Progress(run.verdict, checked, unclear, run.allowance, run.expected_left, wanted)


def take_next(certification: Certification, state: Progress, user: Any) -> FrozenResult | None:
    """Claim the first wanted task that no colleague has.

    If colleagues have them all, return the one that holds the others up.
    """
    items = wanted(certification, state)
    held = set(claims.of_others(user).values_list("task", flat=True))
    free = (item for item in items if item.task_id not in held)
    return blind.take_first(free, certification.project, user) or next(iter(items), None)


def wanted(certification: Certification, state: Progress) -> list[FrozenResult]:
    found = certification.items.exclude(task=None).select_related("task").in_bulk(state.wanted)
    return [found[pk] for pk in state.wanted if pk in found]


def answered_by(certification: Certification, user: Any) -> QuerySet[FrozenResult]:
    own = _settled(certification).filter(auditor=user.get_username()).exclude(task=None)
    return own.order_by("answered_at")


@transaction.atomic
def answer(*, item: FrozenResult, choice: Any, user: Any, shown_at: datetime | None = None) -> None:
    """Record a reviewer's answer.

    Answers may come in any order, as the statistical test takes each when its task's turn comes. An
    empty `choice` says that the reviewer can't tell.
    """
    certification = item.certification
    lock(certification)
    item.refresh_from_db()
    if (task := item.task) is None:
        raise ConflictError("This task has been deleted.")
    if item.gold:
        raise ConflictError("This task had gold, so it counts as checked already.")
    blind.check_is_free(item, user)
    question, source = certification.question, Gold.Source.CERTIFY
    blind.record(
        item=item,
        task=task,
        question=question,
        choice=choice,
        user=user,
        source=source,
        shown_at=shown_at,
    )
    FrozenResult.objects.filter(pk=item.pk, answered_at=None).update(answered_at=timezone.now())
    Claim.objects.filter(task=task).delete()


def close_deleted(*, certification: Certification) -> Run:
    """Mark drawn tasks that were deleted as unclear, and return the run. Call `lock` first."""
    with _replayed(certification, keep=False) as (run, ids, _):
        gone = set(certification.items.filter(task=None).values_list("pk", flat=True))
        for number in run.used:
            if ids[number] in gone:
                FrozenResult.objects.filter(pk=ids[number]).update(answered=True)
        return run


def _settled(certification: Certification) -> QuerySet[FrozenResult]:
    return certification.items.filter(Q(answered=True) | Q(task=None))


def _run(rows: list[tuple[str, float]], of: Certification) -> Run:
    labels, confidence = [label for label, _ in rows], np.array([sure for _, sure in rows])
    gold = of.size - len(rows)
    return Run(labels, confidence, gold=gold, accuracy=of.accuracy, risk=of.risk, seed=of.seed)


class _Replay(NamedTuple):
    run: Run
    ids: list[int]  # The ids of the frozen rows, by their numbers in the run.
    numbers: dict[int, int]


# Replaying a large run takes seconds, so a process keeps its latest and adds the new answers.
_replays: dict[tuple[object, ...], _Replay] = {}


@contextmanager
def _replayed(certification: Certification, *, keep: bool = True) -> Iterator[_Replay]:
    project = certification.project
    question = project.form.by_id[certification.question]
    key = certification.pk, certification.created_at, str(project.choice_edits[-1:])
    # While it is in use, it is not in the cache for another thread to find.
    replay = _replays.pop(key, None) or _fresh(certification)
    rows = _settled(certification).filter(gold=False).values_list("pk", "label", "answer")
    now = {
        replay.numbers[pk]: outcome(label, answer_given, question.agrees)
        for pk, label, answer_given in rows
    }
    if not replay.run.outcomes.items() <= now.items():  # An answer was changed.
        replay = _fresh(certification)
    for number in now.keys() - replay.run.outcomes.keys():
        replay.run.tell(number, now[number])
    yield replay
    if keep:
        _replays[key] = replay
    for old in list(_replays)[:-_RUNS_KEPT]:
        _replays.pop(old, None)


def _fresh(certification: Certification) -> _Replay:
    found = certification.items.filter(gold=False).values_list("key", "pk", "label", "confidence")
    rows = sorted(found)  # Python sorts them, since each database orders text in its own way.
    ids = [row[1] for row in rows]
    run = _run([row[2:] for row in rows], certification)
    return _Replay(run, ids, {pk: number for number, pk in enumerate(ids)})
