"""The models of a project's questions, with the labels, gold and predictions that they need.

A workspace either holds all of a project's tasks and is fitted afresh, or takes up the stored state
of just the tasks that a job revisits.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

from django.db.models import F, FilteredRelation, OuterRef, Q, QuerySet, Value
from django.db.models.lookups import GreaterThan

from inference.fitting import QuestionModel
from inference.kinds import protocol
from inference.routing.snapshot import Blob

from ...db.bulk import batched
from ...db.lookups import OneOf, count_of
from ...kinds import Question, TaskContent
from ...models import Gold, Label, Prediction, Project, QuestionSkill, Task
from ..routing import beliefs, stored_model
from ..tasks import gold
from . import recalibration, stored_sources
from .job_lock import JobLock
from .stored_predictions import StoredPredictions

_PAGE = 3000
# The tasks that are waiting to be fitted or absorbed, by question and then by task.
_Waiting = dict[int, dict[int, protocol.Task]]


class TaskFacts(NamedTuple):
    """What is known of a task as a whole."""

    labels: int
    complete_labels: int
    practice: bool
    gold: Mapping[int, gold.Known]  # The keys are the questions' ids.
    content: TaskContent | None  # It is None if the task's questions don't depend on it.


class Workspace:
    def __init__(self, project: Project, lock: JobLock | None = None) -> None:
        """Make an empty workspace. Callers should use `restored` or `cold` instead."""
        self.project = project
        self.tasks: dict[int, TaskFacts] = {}
        self._waiting: _Waiting = {question.id: {} for question in project.form}
        # Most tasks share their questions, so each distinct cell is read only once.
        self._values = {q.id: cache(partial(_value_of, q)) for q in project.form}
        sources = stored_sources.in_use(project)
        self.models = {
            question.id: QuestionModel(
                stored_model.estimator(project, question),
                stored_model.policy(project),
                StoredPredictions(project, question, sources, self.value, lock)
                if sources and question.inferred
                else None,
            )
            for question in project.form
        }

    @classmethod
    def restored(cls, project: Project) -> "Workspace":
        """Return a workspace that reads stored state as it is needed, or raise CorruptError."""
        workspace = cls(project)
        rows = project.summaries.values_list("question", "crowd", "recalibrations")
        stored = {row[0]: row[1:] for row in rows}
        for question, model in workspace.models.items():
            crowd, learned = stored.get(question, (b"", []))
            model.estimator.restore(
                crowd, partial(_task_states, question), partial(_worker_states, question)
            )
            recalibration.restore(model, question, learned)
        stored_sources.restore(project, workspace.models)
        return workspace

    @classmethod
    def cold(
        cls, project: Project, heartbeat: Callable[[], None], lock: JobLock | None = None
    ) -> "Workspace":
        """Return an unfitted workspace that holds every label.

        `heartbeat` is called between short reads. Except in a test, tasks that have no labels, gold
        or predictions are left out. It takes the job's `lock` to fit the sources.
        """
        workspace, last, rows = cls(project, lock), 0, project.tasks.order_by("pk")
        if not project.traits.scores_people:
            has_sources = any(model.predictions for model in workspace.models.values())
            rows = rows.filter(_has_anything(with_predictions=has_sources))
        while ids := workspace._read(rows.filter(pk__gt=last)[:_PAGE]):
            last = ids[-1]
            heartbeat()
        return workspace

    @property
    def labels(self) -> int:
        return sum(task.labels for task in self.tasks.values())

    def keep_to_people(self) -> None:
        """Before a fit, leave out predictions, and gold that was copied from a result."""
        for question, model in self.models.items():
            model.predictions, waiting = None, self._waiting[question]
            for pk, task in waiting.items():
                waiting[pk] = task.as_people_left_it()

    def fit(self, heartbeat: Callable[[], None]) -> None:
        """Fit every question to the tasks that `cold` has read."""
        tested = self.project.workers.exclude(tested_ability=None).exclude(tested_ability_sd=None)
        abilities: dict[int, Any] = {
            row[0]: row[1:]
            for row in tested.values_list("pk", "tested_ability", "tested_ability_sd")
        }
        for question in self.project.form:
            model = self.models[question.id]
            model.estimator.start_from_tests(abilities)
            model.fit(self._take_waiting(question.id), heartbeat)
            recalibration.learn(self.project, question, model, partial(self._is_right, question))

    def sync(self, task_ids: Collection[int]) -> list[int]:
        """Read these tasks as the database has them now, and return the ids of those that exist."""
        pages = (Task.objects.filter(OneOf(F("id"), ids)) for ids in batched(task_ids, _PAGE))
        return [pk for page in pages for pk in self._read(page)]

    def absorb(self) -> set[int]:
        """Update the models with the tasks that `sync` has read.

        Returns the workers whose estimates moved so far that their recent tasks need another visit.
        """
        moved = (model.absorb(self._take_waiting(pk)) for pk, model in self.models.items())
        return set().union(*moved)

    def asked(self, question: Question, task_id: int) -> Question:
        """Return the question as it is asked about one task."""
        content = self.tasks[task_id].content
        return question.for_task(content) if content else question

    def value(self, question: Question, task_id: int, cell: str) -> Any:
        """Return a cell's value, or None if it names a choice that this job doesn't know of."""
        return self._reader(question, self.tasks[task_id].content)(cell)

    def _is_right(self, question: Question, task_id: int, label: Any) -> bool:
        asked = self.asked(question, task_id)
        return asked.agrees(asked.cell(label), self.tasks[task_id].gold[question.id].cell)

    def _reader(self, question: Question, content: TaskContent | None) -> Callable[[str], Any]:
        asked = question.for_task(content) if content else question
        return self._values[question.id] if asked is question else partial(_value_of, asked)

    def _take_waiting(self, question_id: int) -> dict[int, protocol.Task]:
        waiting, self._waiting[question_id] = self._waiting[question_id], {}
        return waiting

    def _read(self, tasks: QuerySet[Task]) -> list[int]:
        """Read some tasks with their gold and the labels that count, and return their ids."""
        form = self.project.form
        text = F("text") if form.reads_text else Value("")
        rows = list(tasks.values_list("pk", "practice", "gold_count", "choices", text))
        ids = [row[0] for row in rows]
        known = gold.of_tasks([pk for pk, _, gold_count, *_ in rows if gold_count])
        labels = defaultdict(list)
        counted = Label.objects.counted().filter(OneOf(F("task"), ids))
        for label in counted.values_list(*_LABEL_FIELDS, *map(Label.cell_of, form)) if ids else ():
            labels[label[0]].append(label)
        for pk, practice, _, choices, task_text in rows:
            own, content = (
                labels[pk],
                TaskContent(task_text, choices) if choices or task_text else None,
            )
            complete = sum(label[_COMPLETE] for label in own)
            self.tasks[pk] = TaskFacts(
                len(own), complete, practice, known.get(pk, _NO_GOLD), content
            )
            for column, question in enumerate(form, len(_LABEL_FIELDS)):
                self._waiting[question.id][pk] = self._task(question, self.tasks[pk], own, column)
        return ids

    def _task(
        self, question: Question, facts: TaskFacts, labels: list[tuple[Any, ...]], column: int
    ) -> protocol.Task:
        """Return one question of a task as its estimator takes it. `column` has the cells."""
        value_of, content = self._reader(question, facts.content), facts.content or _NO_CONTENT
        known = facts.gold.get(question.id)
        return protocol.Task(
            answers={
                label[_WORKER]: value
                for label in labels
                if label[column] is not None and (value := value_of(label[column])) is not None
            },
            gold=value_of(known.cell) if known else None,
            swapped=tuple(label[_WORKER] for label in labels if label[_SWAPPED]),
            assisted=tuple(label[_WORKER] for label in labels if label[_ASSISTED]),
            choices=stored_model.own_choices(self.project, question, content.choices),
            text=content.text,
            is_adopted=bool(known and known.source == Gold.Source.CONSENSUS),
        )


# A label is read as a plain tuple of these fields, followed by each question's cell.
_LABEL_FIELDS = ("task", "worker", "complete", "swapped", "assisted")
_WORKER, _COMPLETE, _SWAPPED, _ASSISTED = range(1, len(_LABEL_FIELDS))
_NO_GOLD: Mapping[int, gold.Known] = {}
_NO_CONTENT = TaskContent()


def _value_of(question: Question, cell: str) -> Any:
    try:
        question.check(cell)
    except ValueError:
        return None
    return question.value(cell)


def _task_states(question_id: int, ids: Collection[int]) -> dict[int, Blob]:
    """Return the state of each task that had answers. If that is lost, it is an empty blob.

    The estimator refuses an empty blob, and so the project is fitted afresh from its labels.
    """
    own = FilteredRelation("estimates", condition=Q(estimates__question=question_id))
    tasks: QuerySet = Task.objects.filter(OneOf(F("id"), list(ids))).annotate(own=own)
    found: dict[int, Blob] = {}
    for pk, state, packed in tasks.values_list("pk", "own__state", "consensus__beliefs"):
        if packed is None:  # Every task should have a Consensus.
            found[pk] = b""
        elif state or beliefs.unpack(packed).get(question_id, beliefs.Belief()).labels:
            found[pk] = state or b""
    return found


def _worker_states(question_id: int, ids: Collection[int]) -> dict[int, Blob]:
    rows = QuestionSkill.objects.filter(OneOf(F("worker"), list(ids)), question=question_id)
    return dict(rows.values_list("worker", "state"))


def _has_anything(*, with_predictions: bool) -> Q:
    """Return the condition that a task has labels, gold or predictions, or a result from them."""
    tables: list[Any] = [Label, Prediction] if with_predictions else [Label]
    # These are counts, which a database looks up for each task and never for the whole table.
    found = (GreaterThan(count_of(rows.objects.filter(task=OuterRef("pk"))), 0) for rows in tables)
    blank = Q(
        gold_count=0, consensus__confidence=None, consensus__labels=0, consensus__gold_count=0
    )
    return Q(Q(consensus=None), ~blank, *found, _connector=Q.OR)
