"""How far a language model has come, what it said, and what the rest would cost."""

from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.timesince import timeuntil

from ...db.amounts import as_money
from ...models import Call, LanguageModel, Project
from ..routing import model_order
from . import choosing, controls, job, prices, prompts

_SAMPLE = 100
# A run that is held up for this long is reported on the project's overview.
_LONG_WAIT = timedelta(minutes=1)


class CostEstimate(NamedTuple):
    tasks: int  # The number of tasks that it has yet to be asked about.
    cost: Decimal  # The cost of asking about them all.
    # The number of calls that this rests on. With none, tokens are guessed from the length of the
    # texts.
    measured_on: int


def estimate(model: LanguageModel) -> CostEstimate:
    project, version = model.project, controls.next_version(model)
    asked = model.calls.filter(version=version, task=OuterRef("task"))
    left = project.consensuses.exclude(
        Exists(asked.exclude(state__in=(Call.State.QUEUED, Call.State.PASSED, Call.State.FAILED)))
    )
    weighing = 0
    if not model.every_task:
        known = left.filter(choosing.KNOWN).exclude(closed="")
        weighing = known[: choosing.left_to_weigh(model, version)].count()
        left = left.filter(closed="")
    count = left.count()
    count += weighing if count else 0
    sample = list(choosing.scrambled(left).values_list("task", flat=True)[:_SAMPLE])
    rates, total = prices.Rates.of(model, version), 0
    for task in project.tasks.filter(pk__in=sample):
        with suppress(prompts.UnsendableError):
            total += rates.expected(model, prompts.of(model, task))
    return CostEstimate(count, as_money(total * count // max(len(sample), 1)), rates.calls)


def calls_of(model: LanguageModel) -> QuerySet[Call]:
    """Return the calls of the latest version that are about tasks as they are now."""
    return model.present_calls.filter(task__isnull=False)


def counts(model: LanguageModel) -> dict[str, int]:
    found = dict(calls_of(model).values_list("state").annotate(Count("pk")))
    return {state: found.get(state, 0) for state in Call.State.values}


def activity(model: LanguageModel) -> str:
    """Say why a running model makes no call at the moment, if there is a reason to give."""
    project, now = model.project, timezone.now()
    if model.state not in LanguageModel.AT_WORK:
        return ""
    if model.due_at and model.due_at < now - _LONG_WAIT:
        return "No job has taken it up. Check that the site's background jobs are running."
    if model.rests_until and model.rests_until > now + _LONG_WAIT:
        return f"It tries again in {timeuntil(model.rests_until, now)}."
    if model.rests_until and model.rests_until > now:
        return f"It tries again in {(model.rests_until - now).total_seconds():.0f} s."
    if model.state == LanguageModel.State.TRYING or model.reserved:
        return ""
    if project.finished_at or not project.running:
        return "It waits, since the project is stopped or finished."
    if choosing.awaits_checks(model):
        return (
            f"It waits until {choosing.CHECKED} of the cheaper models' answers have been checked "
            "by people or gold, which shows where those are enough."
        )
    if any(other.leads_until for other in model_order.cheaper_than(model)):
        return "It takes each task after the cheaper models."
    return "" if model.leads_until else "It has nothing left to ask, and watches for new tasks."


def troubles(project: Project) -> list[tuple[LanguageModel, str]]:
    """Return the models that have stopped by themselves or are held up, each with the reason."""
    found, now = [], timezone.now()
    for model in project.language_models.defer("wordings", "prompt").order_by("pk"):
        is_late = model.due_at and model.due_at < now - _LONG_WAIT
        rests_long = model.rests_until and model.rests_until > now + _LONG_WAIT
        if model.state not in LanguageModel.AT_WORK:
            found += [(model, f"has stopped. {model.problem}")] if model.problem else []
        elif is_late or rests_long or model.failures >= job.MOST_FAILURES:
            found.append((model, f"is held up. {activity(model)} {model.problem}"))
    return found


def example(model: LanguageModel) -> prompts.Prompt | None:
    """Return the whole prompt for one of the project's first tasks."""
    for task in model.project.tasks.order_by("pk")[: choosing.TRIAL]:
        with suppress(prompts.UnsendableError):
            return prompts.of(model, task)
    return None
