"""Reading what the model has made of each question of some tasks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import F

from inference.kinds.names import MOST_LISTED
from inference.kinds.ranking import Standing

from ..db.lookups import OneOf
from ..formats.write.tables import rounded
from ..kinds import Form, Question, TaskContent
from ..models import Consensus, Estimate, Label, Prediction, Project, QuestionSkill, Task, Worker

_ESTIMATE_FIELDS = (
    *("label", "confidence", "labels", "closed", "review_reason", "suggested"),
    *("details", "applies", "basis", "confidence_checked"),
)


class TextNotes(NamedTuple):
    """What a project's text model says of one question of one task."""

    label: str = ""  # Its hint, if it has one.
    weight: float = 0.0  # The log odds that it claims for the hint.
    # A ranker that has proved itself gives these two. The best text has the rank 1.
    grade: str = ""
    rank: int | None = None
    oddities: Sequence[str] = ()  # The ways in which the text looks written to fool it.


class QuestionResult(NamedTuple):
    """The stored result of one question of one task."""

    question: Question
    label: str = ""  # The answer, as a cell.
    confidence: float | None = None
    labels: int = 0
    closed: str = ""
    review_reason: str = ""
    suggested: str = ""
    details: Mapping[str, Any] = {}
    applies: bool = True
    rests_on: str = ""  # A Consensus.Basis, once it has a label.
    confidence_checked: bool = False

    @property
    def value(self) -> Any:
        return self.question.value(self.label) if self.label else None

    def record(self) -> dict[str, Any]:
        """Return the result as programs get it."""
        details = {name: self.details.get(name) for name in self.question.columns}
        return {
            "label": self.value,
            "confidence": rounded(self.confidence),
            "labels": self.labels,
            "closed": self.closed or None,
            "rests_on": self.rests_on or None,
            "confidence_checked": self.confidence_checked,
            **details,
        }


def fields(form: Form) -> tuple[str, ...]:
    """Return the fields of a Consensus that `of_rows` needs."""
    return ("pk", "closed", "labels", "task__choices", *(["task__text"] * form.reads_text))


def of_task(task: Task) -> list[QuestionResult]:
    """Return a task's results, in the order of its questions."""
    rows = list(Consensus.objects.filter(pk=task.pk).values(*fields(task.project.form)))
    return of_rows(task.project, rows)[0] if rows else list(map(QuestionResult, task.form))


def of_rows(project: Project, rows: Sequence[Mapping[str, Any]]) -> list[list[QuestionResult]]:
    """Return each task's results, in the order of the questions. Each row has the `fields`."""
    form, ids = project.form, [row["pk"] for row in rows]
    stored, texts = _estimates(ids), _texts(project, ids)

    def result(question: Question, row: Mapping[str, Any]) -> QuestionResult:
        key = row["pk"], question.id
        found = stored.get(key, {})
        if not found.get("applies", True):
            found = {"labels": found["labels"], "applies": False}
        details = {**found.pop("details", {}), "texts": texts.get(key, [])}
        details["posterior"] = in_order(details.get("posterior"), question.allowed)
        # A question that was still open ends with its task.
        by_crowd = "" if row["closed"] == Consensus.Closed.GOLD else row["closed"]
        closed, rests_on = found.pop("closed", "") or by_crowd, found.pop("basis", "")
        return QuestionResult(question, **found, details=details, closed=closed, rests_on=rests_on)

    contents = (TaskContent(row.get("task__text", ""), row["task__choices"]) for row in rows)
    return [
        [result(question, row) for question in form.for_task(content)]
        for row, content in zip(rows, contents, strict=True)
    ]


def text_notes(task_ids: Sequence[int]) -> dict[tuple[int, int], TextNotes]:
    """Return what the text model says of these tasks, by task and question."""
    rows = Prediction.objects.filter(OneOf(F("task"), list(task_ids)), notes__isnull=False)
    found = rows.filter(source__is_text_model=True).values_list("task", "question", "cell", "notes")
    return {
        (task, question): TextNotes(cell, **notes) for task, question, cell, notes in found if notes
    }


def in_order(posterior: dict[str, float] | None, choices: list[str]) -> dict[str, float] | None:
    """Order a stored posterior, which a database may have sorted by name.

    A short one is in the order of the choices, and a long one has the likeliest first. It is None
    if there is none, or if a choice has been removed since the fit.
    """
    if not posterior or not all(map(choices.__contains__, posterior)):
        return None
    if len(choices) <= MOST_LISTED:
        return {choice: posterior.get(choice, 0.0) for choice in choices}
    return dict(sorted(posterior.items(), key=lambda pair: (-pair[1], pair[0])))


def _estimates(task_ids: list[int]) -> dict[tuple[int, int], dict[str, Any]]:
    rows = Estimate.objects.filter(OneOf(F("task"), task_ids))
    found = rows.values("task", "question", *_ESTIMATE_FIELDS)
    return {(row.pop("task"), row.pop("question")): row for row in map(dict[str, Any], found)}


def _texts(project: Project, task_ids: list[int]) -> dict[tuple[int, int], list[dict[str, str]]]:
    """Return workers' answers to the questions that are not inferred, by task and question."""
    texts = defaultdict(list)
    labels = Label.objects.counted().filter(OneOf(F("task"), task_ids)).order_by("pk")
    for question in (question for question in project.form if not question.inferred):
        answered = labels.annotate(cell=Label.cell_of(question)).exclude(cell=None)
        for task, worker, text in answered.values_list("task", "worker__name", "cell"):
            texts[task, question.id].append({"worker": worker, "text": text})
    return texts


def leaderboards(project: Project) -> list[tuple[Question, list[Standing]]]:
    """Return each pair question's standings as of the last full fit, the best item first."""
    stored = dict(project.summaries.values_list("question", "standings"))
    return [(q, [Standing(*row) for row in stored.get(q.id, ())]) for q in project.form.ranking]


def skills(project: Project, worker: Worker) -> list[tuple[Question, QuestionSkill]]:
    """Return the worker's skill on each inferred question that they have answered, in order."""
    found = {row.question: row for row in worker.skills.all() if row.labels}
    return [(q, found[q.id]) for q in project.form.inferred if q.id in found]
