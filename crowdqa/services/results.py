"""Reading what the model has made of each question of some tasks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import F

from inference.kinds.ranking import Standing

from ..db.lookups import OneOf
from ..formats.write.tables import rounded
from ..kinds import Question
from ..models import Consensus, Estimate, Label, Project, Task, Worker

_SHARED = ("label", "confidence", "labels", "closed", "review_reason", "suggested", "basis")
# What `of_rows` needs of each Consensus.
FIELDS = ("pk", *_SHARED, "posterior", "partly_gold", "task__choices")


class Result(NamedTuple):
    """Of one question of one task."""

    question: Question
    label: str = ""  # as a cell
    confidence: float | None = None
    labels: int = 0
    closed: str = ""
    review_reason: str = ""
    suggested: str = ""
    details: Mapping[str, Any] = {}
    applies: bool = True
    rests_on: str = ""  # a Consensus.Basis, once it has a label

    @property
    def value(self) -> Any:
        return self.question.value(self.label) if self.label else None

    def record(self) -> dict[str, Any]:
        """As programs get it."""
        details = {name: self.details.get(name) for name in self.question.columns}
        return {
            "label": self.value,
            "confidence": rounded(self.confidence),
            "labels": self.labels,
            "closed": self.closed or None,
            "rests_on": self.rests_on or None,
            **details,
        }


def of_task(task: Task) -> list[Result]:
    rows = list(Consensus.objects.filter(pk=task.pk).values(*FIELDS))
    return of_rows(task.project, rows)[0] if rows else list(map(Result, task.form))


def of_rows(project: Project, rows: Sequence[Mapping[str, Any]]) -> list[list[Result]]:
    """For each task, in the order of the questions. Each row has FIELDS."""
    form, ids = project.form, [row["pk"] for row in rows]
    stored, texts = ({}, {}) if form.is_plain else (_estimates(ids), _texts(project, ids))

    def result(question: Question, row: Mapping[str, Any]) -> Result:
        found = stored.get((row["pk"], question.id))
        is_gold = bool(found and found["closed"] == Consensus.Closed.GOLD)
        if found is None and question.main:
            is_gold = _has_gold(row)
            found = {name: row[name] for name in _SHARED} | {
                "details": {"posterior": row["posterior"]}
            }
        if found is None or not found.get("applies", True):
            found = {"labels": found["labels"] if found else 0, "applies": found is None}
        details = {**found.get("details", {}), "texts": texts.get((row["pk"], question.id), [])}
        details["posterior"] = (
            Consensus.in_order(details.get("posterior", {}), question.allowed) or None
        )
        # A question that was still open ends with its task.
        by_crowd = "" if row["closed"] == Consensus.Closed.GOLD else row["closed"]
        closed = found.get("closed") or by_crowd
        rests_on = Consensus.rests_on(found.get("label", ""), found.pop("basis", ""), gold=is_gold)
        return Result(
            question, **{**found, "details": details, "closed": closed}, rests_on=rests_on
        )

    return [[result(q, row) for q in form.with_choices(row["task__choices"])] for row in rows]


def main_rests_on(row: Mapping[str, Any]) -> str | None:
    """What the main question's answer rests on. The row has FIELDS."""
    return Consensus.rests_on(row["label"], row["basis"], gold=_has_gold(row)) or None


def _has_gold(row: Mapping[str, Any]) -> bool:
    return bool(row["closed"] == Consensus.Closed.GOLD or row["partly_gold"])


def _estimates(task_ids: list[int]) -> dict[tuple[int, int], dict[str, Any]]:
    rows = Estimate.objects.filter(OneOf(F("task"), task_ids))
    found = rows.values("task", "question", *_SHARED, "details", "applies")
    return {(row.pop("task"), row.pop("question")): row for row in map(dict[str, Any], found)}


def _texts(project: Project, task_ids: list[int]) -> dict[tuple[int, int], list[dict[str, str]]]:
    """Each worker's answers to the questions that are not inferred."""
    texts = defaultdict(list)
    labels = Label.objects.counted().filter(OneOf(F("task"), task_ids)).order_by("pk")
    for question in (question for question in project.form if not question.inferred):
        answered = labels.annotate(cell=Label.cell_of(question)).exclude(cell=None)
        for task, worker, text in answered.values_list("task", "worker__name", "cell"):
            texts[task, question.id].append({"worker": worker, "text": text})
    return texts


def leaderboards(project: Project) -> list[tuple[Question, list[Standing]]]:
    """One for each pair question, the best item first. It is as of the last full fit."""
    stored = dict(project.summaries.values_list("question", "standings"))
    return [(q, [Standing(*row) for row in stored.get(q.id, ())]) for q in project.form.ranking]


class WorkersSkill(NamedTuple):
    question: Question
    labels: int
    accuracy: float
    bias: float | None  # how far their answers run above the truth, where that has a meaning


def skills(project: Project, worker: Worker) -> list[WorkersSkill]:
    """On each inferred question that the worker has answered."""
    found = {row.question: (row.labels, row.accuracy, row.bias) for row in worker.skills.all()}
    if project.form.main.takes_own_choices and hasattr(worker, "skill"):
        found[project.form.main.id] = worker.skill.labels, worker.skill.accuracy, None
    own = (WorkersSkill(q, *found[q.id]) for q in project.form.inferred if q.id in found)
    return [skill for skill in own if skill.labels]
