"""Certifying an accuracy: freezing the results, and having reviewers check what is drawn."""

import secrets
from contextlib import suppress
from datetime import datetime
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from inference.certification.attempts import restarts_of, risk_after
from inference.certification.run import Run, Verdict

from ...kinds import Question
from ...models import Certification, ModelState, Project, SampleItem
from ..errors import ConflictError, InvalidError
from ..forms import choices
from ..samples import drawing, independence
from ..tasks import gold
from . import checking, frozen, replays

State = Certification.State
USUAL_ACCURACIES = (0.9, 0.95, 0.99)
_SEED_BITS = 48  # A number of this many bits is exact in any reader of JSON.
_SECONDS_IF_UNKNOWN = 15.0
_FASTEST_PERSON = 1  # A label that took fewer seconds than this is taken to be a program's.
_TIMED_LABELS = 500
# Results count as up to date while no more than this share of the tasks have changes waiting.
_FEW_CHANGES = 0.05
_ON_OFFER = 200


class Forecast(NamedTuple):
    accuracy: float
    checks: int
    seconds: float
    restarts: int  # The number of abandoned attempts that it would share its risk with.


class CertificationOutlook(NamedTuple):
    tasks: int
    gold: int
    left_out: int
    set_aside: int
    seconds_each: float
    forecasts: list[Forecast]


def outlook(
    project: Project, question: Question, *, accuracy: float, risk: float, checker: Any = None
) -> CertificationOutlook:
    """Forecast the checks needed for this accuracy and the usual ones.

    The forecast assumes that the results' confidence is right.
    """
    _check_claim(accuracy, risk)
    results, left_out, set_aside = frozen.results_now(project, question, checker)
    each = seconds_each(project)
    rows = [(row.label, row.confidence) for row in results if not row.gold]
    labels, confidence = [label for label, _ in rows], np.array([sure for _, sure in rows])
    known, earlier = len(results) - len(rows), list(replays.ended(project, question.id))
    forecasts = []
    for target in sorted({*USUAL_ACCURACIES, accuracy}):
        restarts = restarts_of(earlier, target)
        share = risk_after(restarts, risk)
        run = Run(labels, confidence, gold=known, accuracy=target, risk=share, seed=0)
        forecasts.append(Forecast(target, run.expected_left, run.expected_left * each, restarts))
    return CertificationOutlook(len(results), known, left_out, set_aside, each, forecasts)


def seconds_each(project: Project) -> float:
    """Return workers' median time for a task, as a guess at how long a reviewer will take."""
    timed = project.labels.filter(seconds__gte=_FASTEST_PERSON).values_list("seconds", flat=True)
    return median([s for s in timed[:_TIMED_LABELS] if s] or [_SECONDS_IF_UNKNOWN])


def count_barred(project: Project, question: Question, user: Any) -> int:
    """Count the tasks that might be drawn, but that the user may not check."""
    checked = gold.on(question, frozen.AS_GOOD_AS_A_CHECK)
    return project.tasks.filter(~independence.may_check(user, question.id), ~checked).count()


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
    *,
    project: Project,
    accuracy: float,
    risk: float,
    question: Question | None = None,
    checker: Any = None,
) -> Certification:
    """Start certifying one question, by default the main one.

    `checker` is a user who will do the checks alone. The tasks that they may not check are set
    aside.
    """
    _check_claim(accuracy, risk)
    choices.lock_and_refresh(project=project)
    if is_behind(project):
        raise ConflictError(
            "The latest changes have not reached the results yet. Try again in a moment."
        )
    question = drawing.question_of(project, question)
    results, left_out, set_aside = frozen.results_now(project, question, checker)
    if set_aside and not results:
        raise ConflictError("You labelled or decided every task, so someone else must check them.")
    if not results:
        raise ConflictError("No task has an answer yet, so there is nothing to certify.")
    with suppress(IntegrityError), transaction.atomic():
        return project.certifications.create(
            sample=frozen.store(project=project, question=question, results=results),
            accuracy=accuracy,
            risk=risk,
            seed=secrets.randbits(_SEED_BITS),
            left_out=left_out,
            set_aside=set_aside,
        )
    raise ConflictError(
        "A certification is under way, or a task has just been deleted. Nothing was started."
    )


def under_way(project: Project) -> Certification | None:
    return project.certifications.filter(state=State.UNDER_WAY).select_related("sample").first()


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
    end(certification=certification, state=State.ABANDONED)
    certification.sample.items.all().delete()


def end(*, certification: Certification, state: State) -> None:
    """Store a certification as ended, so that its sample takes no more answers. `lock` it first."""
    sample = certification.sample
    certification.state, certification.checked = state, _count_checked(certification)
    certification.save()
    sample.finished, sample.size = True, certification.checked
    sample.save(update_fields=["finished", "size"])


class Progress(NamedTuple):
    verdict: Verdict
    checked: int
    unresolved: int  # The number of labels that count as wrong, and have not been corrected.
    allowance: int
    expected_left: int  # The latest answers have no effect on it, so it gives none of them away.
    wanted: list[int]  # The ids of the items to check next, in the order that they are needed.
    ahead: int  # Which tasks come first in `wanted`, up to this many, gives no answer away either.


def progress(certification: Certification) -> Progress:
    """Return the progress of a certification that is under way."""
    question = certification.project.form.by_id[certification.sample.question]
    amended = frozen.amendments(replays.settled(certification), question)
    with replays.replayed(certification, amended) as (run, ids, _):
        return Progress(
            run.verdict,
            _count_checked(certification),
            run.unresolved,
            run.allowance,
            run.expected_left,
            [ids[number] for number in run.wanted[:_ON_OFFER]],
            run.ahead,
        )


def _count_checked(certification: Certification) -> int:
    return replays.settled(certification).filter(answered=True).count()


class Wanted(NamedTuple):
    """The drawn tasks that have no answer yet, in the order that they are needed."""

    own: list[SampleItem]
    for_others: list[SampleItem]  # The user may not check these, having labelled or decided them.


def wanted(certification: Certification, state: Progress, user: Any) -> Wanted:
    # A task is found by its id alone, as the database might otherwise read the whole sample.
    items = SampleItem.objects.filter(pk__in=state.wanted).exclude(SampleItem.SETTLED)
    found = {item.pk: item for item in items.select_related("task")}
    own = set(items.filter(independence.may_check_item(user)).values_list("pk", flat=True))
    in_order = [found[pk] for pk in state.wanted if pk in found]
    for item in in_order:
        item.sample = certification.sample
    return Wanted(
        [item for item in in_order if item.pk in own],
        [item for item in in_order if item.pk not in own],
    )


def take_next(certification: Certification, state: Progress, user: Any) -> SampleItem | None:
    """Claim the first wanted task that the user may check, and that no colleague has.

    If colleagues have them all, return the one that holds the others up.
    """
    items = wanted(certification, state, user).own
    return checking.take_first(items, certification.project, user) or next(iter(items), None)


def answered_by(certification: Certification, user: Any) -> QuerySet[SampleItem]:
    return checking.answered_by(replays.settled(certification).filter(edited=False), user)


@transaction.atomic
def answer(*, item: SampleItem, choice: Any, user: Any, shown_at: datetime | None = None) -> None:
    """Record a reviewer's answer.

    Answers may come in any order, as the statistical test takes each when its task's turn comes. An
    empty `choice` says that the reviewer can't tell. Someone who may not check the task can give
    that answer and no other, since it only counts against the claim.
    """
    certification = item.sample.certification
    lock(certification)
    row = SampleItem.objects.filter(pk=item.pk)
    if item.gold:
        raise ConflictError("This task had gold, so it counts as checked already.")
    if row.filter(edited=True).exists():
        raise ConflictError("This task was edited after it was frozen, so it can't be checked.")
    barred = row.filter(~independence.may_check_item(user), answered=False)
    if choice != "" or not barred.update(answered=True, passed=True):
        checking.record(item=item, choice=choice, user=user, shown_at=shown_at)
    row.update(drawn=True)


@transaction.atomic
def pass_over(*, certification: Certification, user: Any) -> None:
    """Count as wrong the drawn tasks that wait because the user may not check them."""
    lock(certification)
    for item in wanted(certification, progress(certification), user).for_others:
        answer(item=item, choice="", user=user)
