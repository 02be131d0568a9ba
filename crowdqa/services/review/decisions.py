"""Reviewers' decisions on tasks, and undoing them."""

from collections.abc import Mapping
from datetime import datetime
from hashlib import sha256
from itertools import takewhile
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ...kinds import Cells
from ...models import Claim, Consensus, Decision, Gold, Project, Task
from .. import results
from ..errors import AnswersError, ConflictError
from ..forms import choices
from ..tasks import gold, marked_content, tasks
from .explanations import MOST_SHOWN

Source = Gold.Source


@transaction.atomic
def decide(
    *,
    task: Task,
    user: Any,
    answers: Mapping[int, Any],
    source: Source = Source.REVIEW,
    blind: bool = False,
    gold_shown: Mapping[int, str] | None = None,
    shown_at: datetime | None = None,
) -> Decision | None:
    """Make the answers the task's gold, and record them under the reviewer's name.

    Agreeing with a colleague is a decision too. Repeating one's own changes nothing.

    `answers` has values by their questions' ids. Those of a check are `blind`. The last two
    arguments say what the reviewer's page showed, so that nothing newer is overwritten.
    """
    known, blind = lock(task), blind or source != Source.REVIEW
    cells = checked(task, answers, shown_at)
    decision, now = None, timezone.now()
    # Until the job has run, a result may still be gold that has been taken back.
    inferred = (one for one in results.of_task(task) if one.rests_on != Consensus.Basis.GOLD)
    labels = {result.question.id: result.label for result in inferred}
    for pk, cell in cells.items():
        old = known.get(pk, gold.Known())
        if gold_shown is not None and old.cell != cell and mark(old.cell) != gold_shown.get(pk, ""):
            raise ConflictError(
                f"While you were looking, this task's gold became {old.cell or 'empty'!r}. "
                f"Your answer, {cell!r}, was not saved. Give it again to overrule that."
            )
        if old != (cell, source) or not _has_decided(task, user, pk, cell):
            made = {"question": pk, "choice": cell, "replaced": old.cell or labels.get(pk, "")}
            decision = _record(task, user, source, old, blind=blind, created_at=now, **made)
            tasks.set_gold(task=task, question_id=pk, cell=cell, source=source)
    if not blind:  # An auditor is not shown the flags.
        _shown_flags(task, shown_at).update(resolved=True, resolved_by=decision)
    return decision


def _has_decided(task: Task, user: Any, question_id: int, cell: str) -> bool:
    """Return whether the user gave this answer, and nobody has given another since."""
    latest_first = task.decisions.filter(question=question_id).exclude(choice="").order_by("-pk")
    agreeing = takewhile(lambda decision: decision.choice == cell, latest_first)
    return any(decision.reviewer == user.get_username() for decision in agreeing)


def mark(cell: str) -> str:
    """Return a short hash of a gold cell, which a page's address can carry."""
    return cell and sha256(cell.encode()).hexdigest()[:8]


def checked(task: Task, given: Mapping[int, Any], shown_at: datetime | None) -> Cells:
    """Return a reviewer's values as cells. Call `choices.lock_and_refresh` first."""
    marked_content.check_unchanged(task, shown_at)
    cells, problems = {}, {}
    for question in (question for question in task.form if given.get(question.id) is not None):
        try:
            cells[question.id] = choices.present_cell(
                task, question, given[question.id], shown_at, retired_too=True
            )
            gold.check(question, cells[question.id])
        except ValueError as error:
            problems[question.name] = str(error)
    if problems or not cells:
        asked = next(
            (question for question in task.form if question.id in given), task.form.asked[0]
        )
        raise AnswersError(problems or {asked.name: "Give an answer."})
    return cells


@transaction.atomic
def dismiss_flags(*, task: Task, user: Any, shown_at: datetime | None = None) -> Decision | None:
    """Mark the flags as dealt with. Doing so just after a colleague is recorded too."""
    lock(task)
    flags, name = _shown_flags(task, shown_at), user.get_username()
    by_colleague = task.flags.exclude(resolved_by=None).exclude(resolved_by__reviewer=name)
    agrees = by_colleague.exists() and not task.decisions.filter(reviewer=name, choice="").exists()
    if not (flags.exists() or agrees):
        return None
    flags.update(
        resolved=True, resolved_by=(decision := _record(task, user, Source.REVIEW, gold.Known()))
    )
    return decision


def undoable(project: Project, user: Any) -> QuerySet[Decision]:
    """Return the user's own decisions that Review can undo, the latest first."""
    own = Decision.objects.filter(reviewer=user.get_username(), undoable_in=Source.REVIEW)
    return own.filter(task__project=project, blind=False).order_by("-pk")


@transaction.atomic
def undo(*, decision: Decision) -> bool:
    """Take back one reviewer's decision. Returns False if the gold has been changed since.

    The gold and the flags come back as they were, unless a later decision agrees with this one.
    That one then stands in its place.
    """
    task = decision.task
    known = lock(task)
    if not task.decisions.filter(pk=decision.pk).exists():
        return True  # It was undone already, as by a double click.
    together = task.decisions.filter(reviewer=decision.reviewer, created_at=decision.created_at)
    later = task.decisions.filter(pk__gt=decision.pk).exclude(pk__in=together).order_by("pk")
    successors = {
        stored: later.filter(question=stored.question).exclude(choice="").first()
        for stored in together.exclude(choice="")
    }
    if not all(_stands(stored, successor, known) for stored, successor in successors.items()):
        together.update(undoable_in="")
        return False
    for stored, successor in successors.items():
        if successor:
            before = ("replaced", "gold_before", "source_before")
            later.filter(pk=successor.pk).update(**{name: getattr(stored, name) for name in before})
        else:
            _restore_gold(task, stored)
    heir = later.filter(undoable_in=Source.REVIEW).first()
    task.flags.filter(resolved_by__in=together).update(resolved=bool(heir), resolved_by=heir)
    together.delete()
    return True


def _stands(stored: Decision, successor: Decision | None, known: Mapping[int, gold.Known]) -> bool:
    """Return whether a decision's answer is still the gold, or the next decision agreed with it."""
    made = (stored.choice, stored.undoable_in)
    if successor is None:
        return known.get(stored.question) == made
    found = (successor.gold_before, successor.source_before)
    return found == made and successor.choice == stored.choice


def _restore_gold(task: Task, stored: Decision) -> None:
    cell = stored.gold_before
    try:
        task.form.by_id[stored.question].check(cell)
    except ValueError:  # There was no gold, or its choice has been removed.
        cell = ""
    tasks.set_gold(task=task, question_id=stored.question, cell=cell, source=stored.source_before)


def lock(task: Task) -> dict[int, gold.Known]:
    """Lock the task until the transaction ends, and return its gold as it is now."""
    choices.lock_and_refresh(project=task.project)
    row = Task.objects.select_for_update(no_key=True).filter(pk=task.pk)
    if not row.values_list("pk"):
        raise ConflictError("This task has been deleted.")
    return gold.of(task)


def _record(task: Task, user: Any, source: Source, old: gold.Known, **decided: Any) -> Decision:
    Claim.objects.filter(task=task).delete()
    before = {"gold_before": old.cell, "source_before": old.source}
    return task.decisions.create(
        reviewer=user.get_username(), undoable_in=source, **before, **decided
    )


def _shown_flags(task: Task, shown_at: datetime | None) -> QuerySet:
    waiting = task.flags.filter(resolved=False)
    shown = waiting.filter(created_at__lte=shown_at) if shown_at else waiting
    return waiting.filter(
        pk__in=list(shown.order_by("pk").values_list("pk", flat=True)[:MOST_SHOWN])
    )
