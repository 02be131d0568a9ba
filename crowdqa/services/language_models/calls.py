"""The record of calls, and the money limit.

A call's worst case is reserved, by a conditional update, before the call is made. When it ends,
what it did cost takes the place of that. If nobody learns what it cost, as after a time-out or a
crash, the worst case counts as spent. So the limit holds whichever process dies.

Locks are taken in this order: the project, its ledger, the language model, the call.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta
from enum import Enum, auto
from typing import Any

from django.db.models import BigIntegerField, F, Q, Value
from django.utils import timezone

from ...conf import config
from ...db.amounts import PLACES
from ...db.transactions import writing
from ...models import Call, LanguageModel, Task
from ..ledger import caps
from . import answers, prices
from .outcomes import Blame, Failure, Reply
from .prompts import Prompt

State = Call.State
# A task that may be what makes calls fail is given up after this many.
MOST_FAULTS = 3
_COPIED = ("digest", "state", "reply", "chances", "problem")


class NoCall(Enum):
    NEEDLESS = auto()  # A stored reply was reused, or the task is done or gone.
    TWIN = auto()  # The same prompt is in flight for another task.
    BUSY = auto()  # As many calls as are allowed are in flight.
    NO_MONEY = auto()
    OVERTAKEN = auto()  # The job no longer holds the language model.


def begin(model: LanguageModel, task: Task, prompt: Prompt) -> Call | NoCall:
    """Begin a call, with its worst case reserved. `model` is as its job claimed it."""
    worst, limit = prices.at_worst(model, prompt), int(model.limit.scaleb(PLACES))
    row = LanguageModel.objects.filter(pk=model.pk, fence=model.fence)
    with writing():
        if not _lock(model):
            return NoCall.OVERTAKEN
        call = model.present_calls.filter(task=task).first() or Call(
            language_model=model, version=model.version, task=task
        )
        if call.state not in (State.QUEUED, State.PASSED) or not _present([task.pk]):
            return NoCall.NEEDLESS
        call.digest, call.size, call.problem = prompt.digest, prices.equivalent_size(prompt), ""
        call.wording = len(model.wordings)
        wordings = {**dict(answers.digests(model, task)), prompt.digest: call.wording}
        if stored := _same_prompt(model, wordings):
            if stored.state == State.PENDING:
                return NoCall.TWIN
            call.wording = wordings[stored.digest]
            for name in _COPIED:
                setattr(call, name, getattr(stored, name))
            call.save()
            return NoCall.NEEDLESS
        in_flight = model.calls.filter(state=State.PENDING).count()
        if in_flight >= model.concurrency:
            return NoCall.BUSY
        affordable = row.filter(spent__lte=_units(limit - worst) - F("reserved"))
        if not affordable.update(reserved=F("reserved") + _units(worst)):
            return NoCall.BUSY if in_flight else NoCall.NO_MONEY
        seconds = model.timeout_seconds + config().JOB_LEASE_SECONDS
        call.state, call.reserved, call.attempts = State.PENDING, worst, call.attempts + 1
        call.expires_at = timezone.now() + timedelta(seconds=seconds)
        call.save()
    return call


def end(model: LanguageModel, call: Call, outcome: Reply | Failure) -> int:
    """Store what came of an attempt, and return its cost at the prices that `model` has."""
    fields: dict[str, Any] = {"problem": outcome.problem}
    if isinstance(outcome, Reply):
        cost = prices.cost(model, outcome.usage) if outcome.usage else call.reserved
        fields |= {"state": outcome.state, "reply": outcome.text, "chances": outcome.chances}
        fields |= outcome.usage._asdict() if outcome.usage else {}
    else:
        cost = call.reserved if outcome.maybe_billed else 0
        cost = prices.cost(model, outcome.usage) if outcome.usage else cost
        faults = call.faults + (outcome.blame is Blame.UNKNOWN)
        if outcome.blame is Blame.RATE:
            # The task goes last, in case it is too large for any wait to help.
            faults = max(faults, 1)
        given_up = outcome.blame is Blame.TASK or faults >= MOST_FAULTS
        fields |= {"state": State.FAILED if given_up else State.QUEUED, "faults": faults}
    row = LanguageModel.objects.filter(pk=model.pk)
    attempt = Call.objects.filter(pk=call.pk, attempts=call.attempts)
    with writing():
        row.update(fence=F("fence"))
        if attempt.filter(state=State.PENDING).update(
            **fields, cost=F("cost") + _units(cost), reserved=0, expires_at=None
        ):
            row.update(
                spent=F("spent") + _units(cost), reserved=F("reserved") - _units(call.reserved)
            )
        # The call was taken to be lost, and its worst case has been paid.
        elif isinstance(outcome, Reply):
            attempt.filter(state__in=(State.QUEUED, State.FAILED)).update(**fields)
    return cost


def end_overdue() -> None:
    """End the calls whose process died."""
    lost = Failure(Blame.UNKNOWN, "Its job ended before a reply came.", maybe_billed=True)
    overdue = Call.objects.filter(state=State.PENDING, expires_at__lte=timezone.now())
    for call in overdue.select_related("language_model"):
        end(call.language_model, call, lost)
        idle = LanguageModel.objects.filter(pk=call.language_model_id, due_at=None)
        # This wakes a job, which passes the cost on to the source.
        idle.update(due_at=timezone.now())


def leave_out(model: LanguageModel, task_ids: Sequence[int], state: State, why: str = "") -> None:
    """Note that no call is to be made about these tasks."""
    with writing():
        if _lock(model):
            waiting = model.present_calls.filter(state__in=(State.QUEUED, State.PASSED))
            waiting.filter(task__in=task_ids).update(state=state, problem=why)
            add(model, task_ids, state=state, problem=why)


def add(model: LanguageModel, task_ids: Sequence[int], **fields: Any) -> None:
    """Add a call for each of these tasks that has none. The caller holds the ledger."""
    rows = (
        Call(language_model=model, version=model.version, task_id=pk, **fields)
        for pk in _present(task_ids)
    )
    Call.objects.bulk_create(rows, ignore_conflicts=True)


def _units(amount: int) -> Value:
    """Wrap an amount as a 64-bit value for a query.

    A plain number would be sent to PostgreSQL in 32 bits, which hold no more than 21.47 in money.
    """
    return Value(amount, BigIntegerField())


def _lock(model: LanguageModel) -> bool:
    caps.lock(project_id=model.project_id)  # This keeps any task from being deleted meanwhile.
    row = LanguageModel.objects.filter(pk=model.pk, fence=model.fence)
    return bool(row.update(fence=F("fence")))


def _present(task_ids: Sequence[int]) -> Collection[int]:
    return list(Task.objects.filter(pk__in=task_ids).values_list("pk", flat=True))


def _same_prompt(model: LanguageModel, digests: Collection[str]) -> Call | None:
    """Find a call with a reply to one of these prompts, or else one that is waiting for it."""
    same = Call.objects.filter(digest__in=digests, language_model__project=model.project_id)
    # Another language model may have allowed a shorter reply.
    same = same.exclude(Q(state=State.CUT_OFF) & ~Q(language_model=model))
    replied = same.filter(state__in=Call.REPLIED)[:1]
    return next(iter(replied or same.filter(state=State.PENDING)[:1]), None)
