"""Which tasks a language model is asked about next."""

from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from ...db.amounts import as_money
from ...models import Call, Consensus, LanguageModel, Project, SourceSkill, Task
from ..routing import model_order, source_gains
from . import calls, prices, prompts

State = Call.State
TRIAL = 10
_BATCH = 50
# It is asked about this many tasks that have gold or people's labels, so that it can be weighed.
_WEIGHING = 100
# Until the cheaper models have been checked on this many tasks, nobody knows where they are
# enough. A dearer one is then asked about no more than it takes to weigh it.
CHECKED = 30
_LEAST_GAIN = 0.001  # A call must be expected to teach this much, in nats, however cheap it is.
_GOLD = Q(gold_count__gt=0)
KNOWN = _GOLD | Q(labels__gt=0)


class ChosenTasks(NamedTuple):
    tasks: list[Task]
    more: bool = False  # Whether there are more tasks to choose from at once.
    waiting: bool = False  # Whether other tasks are waiting for a cheaper model, or for the fit.


def next_tasks(model: LanguageModel) -> ChosenTasks:
    """Choose the next tasks to ask about, and mark those not worth their price as passed."""
    project, own = model.project, model.present_calls.filter(task=OuterRef("task"))
    rows = project.consensuses.order_by("-priority", "-need")
    queued = own.filter(state=State.QUEUED)
    if model.state == LanguageModel.State.TRYING:
        trial = model.present_calls.filter(trial=True, state=State.QUEUED, task__isnull=False)
        return ChosenTasks(_tasks(project, trial.order_by("attempts", "pk")))
    # Tasks whose calls have failed go last, and take turns, so that none holds up the others.
    in_turn = Subquery(queued.values("attempts")).asc(nulls_first=True)
    fresh = ~Exists(own.exclude(state=State.QUEUED, faults=0))
    still_open, passed = rows.filter(closed=""), Exists(own.filter(state=State.PASSED))
    if model.every_task:
        return ChosenTasks(
            _tasks(project, still_open.filter(fresh))
            or _tasks(project, rows.filter(fresh | passed).order_by("task"))
            or _tasks(project, rows.filter(Exists(queued)).order_by(in_turn, "task"))
        )
    if not still_open.exists():
        return ChosenTasks([])
    if tasks := _to_weigh_it(model, rows.filter(fresh | passed)):
        return ChosenTasks(tasks)
    if awaits_checks(model):
        return ChosenTasks([])
    ready = still_open.filter(model_order.done_by(project, model_order.cheaper_than(model)))
    if tasks := _tasks(project, ready.filter(fresh)) or _tasks(
        project, ready.filter(Exists(queued)).order_by(in_turn, "task")
    ):
        worth = _worth_asking(model, tasks)
        calls.leave_out(model, [task.pk for task in tasks if task not in worth], State.PASSED)
        return ChosenTasks(worth, more=True)
    # What is learned of the models changes their worth, so look again at what people get next.
    again = _worth_asking(model, _tasks(project, ready.filter(passed)))
    return ChosenTasks(again, waiting=still_open.filter(fresh).exists())


def awaits_checks(model: LanguageModel) -> bool:
    """Return whether the model is waiting for checks on where a cheaper model is enough."""
    names = {other.source_name() for other in model_order.cheaper_than(model)}
    if model.every_task or not names:
        return False
    skills = SourceSkill.objects.filter(project=model.project_id, checked__gte=CHECKED)
    asked = model.present_calls.filter(state__in=(State.VALID, State.PENDING))[:_WEIGHING].count()
    return asked >= _WEIGHING and not names <= set(skills.values_list("source__name", flat=True))


def scrambled(rows: QuerySet[Consensus]) -> QuerySet[Consensus]:
    """Sort the rows in an order that looks random and is always the same."""
    return rows.order_by(F("task_id") * 1_327_217_885 % (2**31 - 1))


def for_trial(project: Project) -> list[int]:
    """Choose the tasks for a trial, preferring gold for half of them.

    They stay the same, so that prompts can be compared on them.
    """
    rows = scrambled(project.consensuses.all()).values_list("task", flat=True)
    gold = rows.filter(task__gold_count__gt=0)[: TRIAL // 2]
    return list(dict.fromkeys([*gold, *rows[:TRIAL]]))[:TRIAL]


def left_to_weigh(model: LanguageModel, version: int) -> int:
    asked = model.calls.filter(version=version, task=OuterRef("task"))
    asked = asked.exclude(state__in=(State.QUEUED, State.PASSED))
    return _WEIGHING - model.project.consensuses.filter(KNOWN, Exists(asked))[:_WEIGHING].count()


def _to_weigh_it(model: LanguageModel, unasked: QuerySet[Consensus]) -> list[Task]:
    wanted = left_to_weigh(model, model.version)
    for rows in (unasked.filter(_GOLD), unasked.filter(KNOWN)) if wanted else ():
        if tasks := _tasks(model.project, scrambled(rows)):
            return tasks[:wanted]
    return []


def _worth_asking(model: LanguageModel, tasks: list[Task]) -> list[Task]:
    """Return the tasks on which the model should teach as much for the money as a person."""
    # A draft teaches nothing about the results, and yet every open task needs its own.
    if not tasks or not all(one.inferred for one in prompts.questions(model.project.form)):
        return tasks
    project, ids = model.project, [task.pk for task in tasks]
    gains, persons = (source_gains.gains(project, asked, ids) for asked in (model.source, None))
    sure: set[int] = set()  # These tasks only await the checks that let a cheaper model close them.
    if model_order.cheaper_than(model):
        rows = project.consensuses.filter(task__in=ids, confidence__gte=project.confidence)
        sure.update(rows.values_list("task", flat=True))
    rates, price = prices.Rates.of(model, model.version), float(project.price)

    def is_worth(task: Task, gain: float, persons_gain: float) -> bool:
        try:
            cost = float(as_money(rates.expected(model, prompts.of(model, task))))
        except prompts.UnsendableError:
            return True  # It is kept so that the job records it as unsendable.
        # People whose labels have no price count as the dearest.
        is_better = not price or gain * price >= persons_gain * cost
        return gain >= _LEAST_GAIN and is_better and task.pk not in sure

    return [row[0] for row in zip(tasks, gains, persons, strict=True) if is_worth(*row)]


def _tasks(project: Project, rows: QuerySet) -> list[Task]:
    ids = list(rows.values_list("task", flat=True)[:_BATCH])
    found = project.tasks.in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]
