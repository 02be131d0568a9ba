"""What a job asks of the model of one question, and what it gives that model."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from django.db.models import F

from inference.arrays import Floats
from inference.kinds.protocol import Skill, Task
from inference.kinds.scales import Scale

from ...db.lookups import OneOf
from ...kinds import Question
from ...models import Label, Project
from ..tasks import gold


class TaskRow(NamedTuple):
    pk: int
    choices: list[str]
    gold: str
    gold_source: str
    practice: bool
    # None where no text model has read the task.
    hint__grade: str | None
    hint__oddities: list[str] | None


class Batch:
    """Some tasks, with their gold and the labels that count."""

    def __init__(self, project: Project, tasks: list[TaskRow]) -> None:
        self.tasks, ids = tasks, [task.pk for task in tasks]
        counted = Label.objects.counted().filter(OneOf(F("task"), ids))
        more = () if project.form.is_plain else ("other_answers", "swapped", "complete")
        self._labels: list[Any] = list(counted.values_list("task", "worker", "choice", *more))
        self._gold = gold.others(project, ids)

    def answers(self, question: Question) -> list[tuple[int, int, str]]:
        """Each as its task, its worker and its cell."""
        if question.main:
            return [row[:3] for row in self._labels if row[2]]
        key = str(question.id)
        return [(*row[:2], row[3][key]) for row in self._labels if key in (row[3] or ())]

    def known(self, task: TaskRow, question: Question) -> gold.Known:
        if question.main:
            return gold.Known(task.gold, task.gold_source)
        return self._gold.get(task.pk, {}).get(question.id, gold.Known())

    def swapped(self) -> set[tuple[int, int]]:
        return {row[:2] for row in self._labels if row[4]}

    def counts(self) -> tuple[Counter[int], Counter[int]]:
        """Each task's labels, and its complete ones."""
        given = Counter(row[0] for row in self._labels)
        return given, given - Counter(row[0] for row in self._labels if row[5:] == (False,))


class Finding(NamedTuple):
    """What the model says of one question of one task."""

    label: str = ""  # as a cell
    confidence: float | None = None
    labels: int = 0
    closed: str = ""  # why this question needs no more answers
    details: dict[str, Any] = {}
    need: float = 0.0
    belief: bytes = b""
    state: bytes = b""
    basis: str = ""  # see Consensus.basis
    is_check: bool = False


class Doubt(NamedTuple):
    """Why a question needs a review, and any answer that this points to."""

    reason: str = ""
    suggested: str = ""


class Part(Protocol):
    """It holds all of a project's tasks and is fitted, or takes up stored state as it needs it."""

    question: Question

    def load(self, batch: Batch) -> None:
        """Take these tasks in, to be fitted."""

    def fit(self, heartbeat: Callable[[], None]) -> None: ...

    def sync(self, batch: Batch) -> None:
        """Take these tasks as they are now, to be absorbed."""

    def absorb(self) -> list[int]:
        """Returns the workers who moved so far that their recent tasks need another visit."""

    def findings(self, task_ids: list[int]) -> list[Finding]: ...

    def doubts(self, task_ids: list[int], closed: list[str], stuck: Sequence[bool]) -> list[Doubt]:
        """Given why each has closed, if it has, and whether nobody is left to ask."""

    def skills(self) -> dict[int, Skill]:
        """Of the workers that it holds."""

    def store_skills(self) -> None: ...

    def crowd(self) -> bytes: ...

    def alpha(self) -> float | None:
        """Only after a fit."""


@runtime_checkable
class InferringPart(Part, Protocol):
    """One whose findings can be combined with models' predictions."""

    @property
    def scale(self) -> Scale: ...

    def value(self, task_id: int, cell: str) -> Any:
        """None for an answer that the question didn't allow when this job read the form."""

    def is_answered(self, task_id: int) -> bool:
        """Whether it has labels or gold."""

    def said(self, task_id: int) -> Task:
        """Its answers and gold."""

    def restate(self, task_ids: list[int], own: list[Finding], posterior: Floats) -> list[Finding]:
        """Its `own` findings, with the label, confidence, details, need and belief of these."""
