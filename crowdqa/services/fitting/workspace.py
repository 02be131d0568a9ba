"""The models of a project's questions, with all of its tasks or only those that a job revisits."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from django.db.models import F, OuterRef, Q
from django.db.models.lookups import GreaterThan

from ...db.bulk import batched
from ...db.lookups import OneOf, count_of
from ...kinds import Question
from ...models import Estimate, Gold, Label, Prediction, Project, Task
from .engine_part import EnginePart
from .estimator_part import EstimatorPart
from .parts import Batch, Finding, InferringPart, Part, TaskRow
from .source_part import SourcePart
from .text_part import TextPart

_PAGE = 3000


class Workspace:
    def __init__(self, project: Project, *, whole: bool) -> None:
        """Unless it is to be `whole`, it takes up stored state as `sync` needs it."""
        self.project = project
        self.parts = [_part(project, question, whole) for question in project.form]
        self.main = next(part for part in self.parts if part.question.main)
        # By question. A project without models has none, and pays nothing for them.
        self.sources = {
            part.question.id: SourcePart(project, part, whole=whole)
            for part in (self.parts if _has_models(project) else ())
            if isinstance(part, InferringPart)
        }
        # Each task's number of complete labels, by its id.
        self.tasks: dict[int, int] = {}
        self.practice: set[int] = set()
        self.given: Counter[int] = Counter()  # the same, with the incomplete ones

    @property
    def labels(self) -> int:
        return self.given.total()

    @classmethod
    def cold(
        cls, project: Project, heartbeat: Callable[[], None], *, all_tasks: bool = False
    ) -> "Workspace":
        """An unfitted one with every label. `heartbeat` is called between short reads.

        Unless it is to have `all_tasks`, it leaves out those of which there is nothing to say.
        """
        workspace, last = cls(project, whole=True), 0
        rows = project.tasks.filter(
            Q() if all_tasks else _has_anything(project, bool(workspace.sources))
        )
        columns = rows.order_by("pk").values_list(*TaskRow._fields)
        while tasks := list(map(TaskRow._make, columns.filter(pk__gt=last)[:_PAGE])):
            last, batch = tasks[-1].pk, workspace._read(tasks)
            for part in workspace.parts:
                part.load(batch)
            heartbeat()
        return workspace

    def fit(self, heartbeat: Callable[[], None]) -> None:
        for part in self.parts:
            part.fit(heartbeat)
        for sources in self.sources.values():
            sources.fit(self.tasks, heartbeat)

    def findings(self, part: Part, task_ids: list[int]) -> list[Finding]:
        """The part's, with whatever models add to them."""
        return self.sources.get(part.question.id, part).findings(task_ids)

    def sync(self, task_ids: Collection[int]) -> list[int]:
        """Take these tasks as the database has them. Returns those found."""
        found = []
        for ids in batched(task_ids, _PAGE):
            rows = Task.objects.filter(OneOf(F("id"), ids)).values_list(*TaskRow._fields)
            batch = self._read(list(map(TaskRow._make, rows)))
            for part in self.parts:
                part.sync(batch)
            found += [task.pk for task in batch.tasks]
        return found

    def absorb(self) -> set[int]:
        """Returns the workers who moved so far that their recent tasks need another visit."""
        return {worker for part in self.parts for worker in part.absorb()}

    def _read(self, tasks: list[TaskRow]) -> Batch:
        batch = Batch(self.project, tasks)
        given, complete = batch.counts()
        for task in tasks:
            self.tasks[task.pk], self.given[task.pk] = complete[task.pk], given[task.pk]
            (self.practice.add if task.practice else self.practice.discard)(task.pk)
        return batch


def _has_models(project: Project) -> bool:
    reads_text = project.text_model != Project.TextModel.OFF
    return project.traits.closes_tasks and (
        reads_text or project.sources.filter(retired=False).exists()
    )


def _has_anything(project: Project, has_models: bool) -> Q:
    """Labels, gold, predictions or a hint, or a stored result from when it had those."""
    tables: list[Any] = [Label] if project.form.is_plain else [Label, Gold, Estimate]
    tables += [Prediction] if has_models else []
    # As counts, which a database looks up for each task and never for the whole table.
    found = (
        GreaterThan(count_of(table.objects.filter(task=OuterRef("pk"))), 0) for table in tables
    )
    blank = Q(gold="", hint=None, consensus__label="", consensus__labels=0, consensus__belief=b"")
    return Q(Q(consensus=None), ~blank, *found, _connector=Q.OR)


def _part(project: Project, question: Question, whole: bool) -> Part:
    if question.main and question.takes_own_choices:
        return EnginePart(project, whole=whole)
    return (
        EstimatorPart(project, question, whole=whole) if question.inferred else TextPart(question)
    )
