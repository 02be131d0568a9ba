"""The job that makes one language model's calls. Only its own thread uses the database."""

import logging
import random
import time
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import datetime, timedelta
from typing import Any

from django.db import close_old_connections, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from ...conf import config
from ...db.amounts import as_money
from ...models import Call, LanguageModel, Project, Task
from ..background import detached
from ..routing import model_order
from . import calls, choosing, keys, prices, prompts, publishing
from .calls import NoCall
from .outcomes import Blame, Failure, Reply

logger = logging.getLogger("crowdqa.jobs")

State = LanguageModel.State
# People wait for a model for this long after its start, or its latest reply.
LEAD = timedelta(seconds=60)
# A model stops after this many failures in a row (about four minutes' worth), this many in a trial,
# or this many unusable replies in a row.
MOST_FAILURES, MOST_TRIAL_FAILURES, MOST_UNUSABLE = 8, 3, 20
# A rate limit is waited out for over a day, since a quota may be a daily one.
MOST_RATE_LIMITS = 400
_LONGEST_BACK_OFF, _LONGEST_RETRY_AFTER = 300, 86_400
# These are the seconds between renewals of the claim, before tasks are chosen afresh, and between
# looks for work when there is none.
_BEAT, _STALE, _IDLE = 0.5, 10, 5


def due() -> QuerySet[LanguageModel]:
    return LanguageModel.objects.filter(due_at__lte=timezone.now())


def run(*, model_id: int) -> None:
    """Make a model's calls until there is nothing to ask, or it must rest or stop."""
    model = due().filter(pk=model_id).select_related("project").first()
    claim = due().filter(pk=model_id, fence=model.fence if model else 0)
    if model and claim.update(fence=F("fence") + 1, due_at=_after(config().JOB_LEASE_SECONDS)):
        model.fence += 1
        _Job(model).run()


class _Job:
    def __init__(self, model: LanguageModel) -> None:
        self.model, self.key = model, keys.unseal(model)
        self.row = LanguageModel.objects.filter(pk=model.pk, fence=model.fence)
        self.pool = ThreadPoolExecutor(model.concurrency, "crowdqa-call")
        # Each call in flight, with the count of failures when it began.
        self.in_flight: dict[Future[Reply | Failure], tuple[Call, int]] = {}
        self.tasks: deque[Task] = deque()
        self.chosen_at = self.beaten_at = 0.0
        # It becomes False when another job, or a requester's change, raises the fencing token.
        self.holds = True
        self.waiting = False  # Whether there is work that can't begin yet.
        self.choosing_took = 0.0

    def run(self) -> None:
        try:
            while True:
                self._beat()
                progress = self._may_call() and self._begin_calls()
                if not (progress or self.in_flight):
                    break
                for future in wait(self.in_flight, 0 if progress else _BEAT, FIRST_COMPLETED).done:
                    self._end_call(future)
        finally:
            # Whatever went wrong, replies that are on their way have been paid for.
            self.pool.shutdown()
            if self.in_flight and transaction.get_autocommit():
                close_old_connections()
            for future in list(self.in_flight):
                self._end_call(future)
        publishing.publish(model_id=self.model.pk)
        self._release()

    def _beat(self) -> None:
        if time.monotonic() - self.beaten_at < _BEAT:
            return
        self._set(due_at=_after(config().JOB_LEASE_SECONDS))
        project = Project.objects.filter(pk=self.model.project_id).first()
        self.model.project = project or self.model.project
        if self.model.state == State.RUNNING and (source := self.model.source) and source.retired:
            self._stop(State.STOPPED, "Its source was retired.")
        if self.key is None:
            self._stop(State.FAILED, "The site's secret key has changed, so give the key again.")
        publishing.publish(model_id=self.model.pk)
        if self.model.versions.get(prompts.fingerprint(self.model)) != self.model.version:
            changed = "The questions or the guidelines have changed."
            self._stop(State.STOPPED, f"{changed} Start it again to ask as a new version.")
        self.beaten_at = time.monotonic()

    def _may_call(self) -> bool:
        model = self.model
        resting = model.rests_until is not None and model.rests_until > timezone.now()
        wanted = model.state == State.TRYING or (
            model.state == State.RUNNING and model.project.running and not model.project.finished_at
        )
        return self.holds and wanted and not resting and not detached.is_ending()

    def _begin_calls(self) -> bool:
        """Begin as many calls as are allowed, and return whether more can be done at once."""
        model = self.model
        # One at a time until the server is known to answer, so a wrong setting wastes one call.
        width = 1 if model.failures or model.unsupported is None else model.concurrency
        if len(self.in_flight) >= width:
            return False
        progress = False
        if not self.tasks or time.monotonic() - self.chosen_at > _STALE:
            started, chosen = time.monotonic(), choosing.next_tasks(model)
            self.tasks, self.chosen_at = deque(chosen.tasks), time.monotonic()
            self.waiting, self.choosing_took = chosen.waiting, self.chosen_at - started
            progress = chosen.more and not chosen.tasks
        while self.tasks and len(self.in_flight) < width:
            step = self._begin_call(task := self.tasks.popleft())
            if step in (NoCall.BUSY, NoCall.NO_MONEY, NoCall.OVERTAKEN):
                self.tasks.appendleft(task)
                self.waiting = True
                return False
            self.waiting |= step is NoCall.TWIN
            progress |= step is not NoCall.TWIN
        return progress

    def _begin_call(self, task: Task) -> NoCall | None:
        # It takes a second to import, so only a process that makes calls does so.
        from . import client

        model = self.model
        task.project = model.project
        try:
            prompt = prompts.of(model, task)
        except prompts.UnsendableError as error:
            calls.leave_out(model, [task.pk], Call.State.UNSENDABLE, str(error))
            return NoCall.NEEDLESS
        call = calls.begin(model, task, prompt)
        if call is NoCall.NO_MONEY:
            worst = as_money(prices.at_worst(model, prompt)).normalize()
            self._stop(State.SPENT, f"The next call could cost {worst:f}, and so pass the limit.")
        if isinstance(call, NoCall):
            return call
        try:
            assert self.key is not None
            future = self.pool.submit(client.ask, model, self.key, prompt)
        except RuntimeError:  # Python is exiting.
            calls.end(model, call, Failure(Blame.SERVER, ""))
            self.holds = False
            return NoCall.OVERTAKEN
        self.in_flight[future] = call, model.failures
        return None

    def _end_call(self, future: Future[Reply | Failure]) -> None:
        call, failures_then = self.in_flight[future]
        try:
            outcome = future.result()
        except Exception:
            logger.exception("A call to a language model failed.")
            outcome = Failure(Blame.UNKNOWN, "The call failed. The site's log says why.", True)
        cost = calls.end(self.model, call, outcome)
        del self.in_flight[future]
        if cost > call.reserved:
            cause = "The server counted more tokens than the prompt and the longest reply can have"
            self._stop(State.FAILED, f"{cause}, so the limit could not be kept.")
        if isinstance(outcome, Reply):
            problem = "" if outcome.state == Call.State.VALID else outcome.problem
            self._note_answer(problem, unsupported=outcome.unsupported)
        elif outcome.blame is Blame.TASK:
            self._note_answer(outcome.problem)
        elif outcome.blame is Blame.SETTINGS:
            self._stop(State.FAILED, outcome.problem)
        else:
            # Calls that fail together count as one failure. If a task fails a second time, the task
            # is taken to be the cause.
            again = outcome.blame is Blame.UNKNOWN and call.faults > 0
            self._back_off(outcome, max(self.model.failures, failures_then + (not again)))

    def _note_answer(self, problem: str, **learned: Any) -> None:
        if self.model.state in LanguageModel.AT_WORK:
            unusable = self.model.unusable + 1 if problem else 0
            lead = timezone.now() + LEAD
            self._set(failures=0, unusable=unusable, problem="", leads_until=lead, **learned)
            if unusable >= MOST_UNUSABLE:
                self._stop(State.FAILED, f"{unusable} replies in a row were of no use. {problem}")

    def _back_off(self, failure: Failure, failures: int) -> None:
        trying = self.model.state == State.TRYING
        # Somebody is watching a trial, so it must not wait long.
        if trying and failure.retry_after > _LONGEST_BACK_OFF:
            wait = f"The server asks for a wait of {failure.retry_after / 60:,.0f} minutes."
            self._stop(State.FAILED, f"{wait} {failure.problem}")
        seconds = min(2 ** min(failures, 10), _LONGEST_BACK_OFF) * random.uniform(0.75, 1)
        until = _after(max(seconds, min(failure.retry_after, _LONGEST_RETRY_AFTER)))
        self._set(failures=failures, rests_until=max(until, self.model.rests_until or until))
        if self.model.state in LanguageModel.AT_WORK:
            self._set(problem=failure.problem)
        most = MOST_RATE_LIMITS if failure.blame is Blame.RATE else MOST_FAILURES
        if failures >= (MOST_TRIAL_FAILURES if trying else most):
            self._stop(State.FAILED, f"{failures} calls in a row failed. {failure.problem}")

    def _release(self) -> None:
        model, now = self.model, timezone.now()
        trial = model.present_calls.filter(trial=True, task__isnull=False)
        if model.state == State.TRYING and not trial.filter(state__in=Call.UNDONE).exists():
            self._stop(State.STOPPED, "")
        if model.state not in LanguageModel.AT_WORK:
            self._set(due_at=None)
        elif model.rests_until and model.rests_until > now:
            self._set(due_at=model.rests_until)
        elif self.waiting or model.failures or detached.is_ending():
            self._set(due_at=_after(1), leads_until=self._lead_while_waiting())
        else:
            self._set(due_at=_after(max(_IDLE, 20 * self.choosing_took)), leads_until=None)

    def _lead_while_waiting(self) -> datetime | None:
        """Return until when people should wait for this model.

        That is for as long as they wait for it or for any cheaper model that it is waiting for.
        """
        in_line = [self.model, *model_order.cheaper_than(self.model)]
        return max(filter(None, (model.leads_until for model in in_line)), default=None)

    def _stop(self, state: LanguageModel.State, problem: str) -> None:
        if self.model.state in LanguageModel.AT_WORK:
            self._set(state=state, problem=problem)

    def _set(self, **fields: Any) -> None:
        vars(self.model).update(fields)
        self.holds &= bool(self.row.update(**fields))


def _after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)
