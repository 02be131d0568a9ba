"""Reading all that the data browser shows of some tasks, in a fixed number of queries."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePath
from typing import Any, NamedTuple

from django.db.models import F, QuerySet, Window
from django.db.models.functions import RowNumber
from django.urls import reverse

from ...db.lookups import OneOf
from ...kinds import Cells, Question, cells_from_json
from ...models import Consensus, Estimate, Label, Prediction, Project, Task
from ...services.tasks import audiences, gold, media
from ...services.tasks.filters.progress import DIFFICULTY
from ...web.rich_text import messages_of
from ..pages import frame

MOST_VOICES, _EXCERPT, _BEFORE_MATCH = 4, 220, 40
_CLOSED_BECAUSE = dict(Consensus.Closed.choices)


class Result(NamedTuple):
    """One question's result, as it is shown. Gold counts at once, before the job has seen it."""

    cell: str = ""
    text: str = ""
    confidence: float | None = None
    is_gold: bool = False
    agreement: float | None = None
    difficulty: float | None = None


class Voice(NamedTuple):
    """What one worker or model said."""

    name: str
    said: str
    differs: bool  # Whether any of it disagrees with the task's results.


class Excerpt(NamedTuple):
    """The start of a text, or the part of it in which a search was found."""

    before: str
    found: str = ""
    after: str = ""


@dataclass
class _Related:
    """What other tables hold about one task."""

    estimates: dict[int, dict[str, Any]] = field(default_factory=dict)  # by question
    known: Mapping[int, gold.Known] = field(default_factory=dict)
    # These have each worker's and each model's cells, by their names.
    answers: dict[str, Cells] = field(default_factory=dict)
    predictions: dict[str, Cells] = field(default_factory=dict)
    assignees: Sequence[str] = ()


class Row:
    def __init__(self, task: Task, related: _Related, searches: Sequence[str]) -> None:
        self.task, self._related, self._searches, self._form = task, related, searches, task.form
        self.consensus = getattr(task, "consensus", None) or Consensus()
        self.results = {one.id: _result(one, related) for one in self._form.inferred}
        self.assignees = related.assignees
        subject = frame.subject(task)
        self.picture = subject.image
        if task.file.name and media.kind(task.file.name) == "image":
            path = reverse("admin:crowdqa_project_thumbnail", args=[task.project_id, task.pk])
            self.picture = f"{path}?{PurePath(task.file.name).stem}"
        self.medium = "Video" if subject.video else "Sound" if subject.audio else ""

    def excerpt(self, text: str) -> Excerpt:
        for search in self._searches:
            if found := re.search(re.escape(search), text, re.IGNORECASE):
                start = max(found.start() - _BEFORE_MATCH, 0)
                before = "…" * bool(start) + text[start : found.start()]
                return Excerpt(before, found[0], text[found.end() :][:_EXCERPT])
        return Excerpt(text[:_EXCERPT])

    @property
    def text(self) -> Excerpt:
        return self.excerpt(plain(self.task.text))

    @property
    def answers(self) -> list[Voice]:
        return [self._voice(*own) for own in islice(self._related.answers.items(), MOST_VOICES)]

    @property
    def more_answers(self) -> int:
        is_cut = len(self._related.answers) > MOST_VOICES
        return max(self.consensus.labels - MOST_VOICES, 1) if is_cut else 0

    @property
    def predictions(self) -> list[Voice]:
        return [self._voice(*own) for own in self._related.predictions.items()]

    def _voice(self, name: str, cells: Cells) -> Voice:
        differs = any(
            not self._form.by_id[pk].agrees(cell, self.results[pk].cell)
            for pk, cell in cells.items()
            if pk in self.results and self.results[pk].cell
        )
        return Voice(name, self._form.describe(cells)[:_EXCERPT], differs)

    @property
    def state(self) -> tuple[str, str]:
        """A word for where the task stands, and what that means."""
        needed = [self.results[one.id] for one in self._form.counted]
        if self.task.practice:
            return "Practice", "Workers try it before real work"
        if needed and all(result.is_gold for result in needed):
            return "Gold", "Its answer is known"
        if not self.consensus.closed:
            return "Open", "It still needs labels"
        return "Closed", _CLOSED_BECAUSE[self.consensus.closed]


def _result(question: Question, related: _Related) -> Result:
    estimate, known = related.estimates.get(question.id, {}), related.known.get(question.id)
    figures = estimate.get("agreement"), estimate.get("difficulty")
    if known:
        return Result(known.cell, question.describe(known.cell)[:_EXCERPT], 1.0, True, *figures)
    if not (cell := estimate.get("label")) or estimate["basis"] == Consensus.Basis.GOLD:
        return Result("", "", None, False, *figures)
    return Result(cell, question.describe(cell)[:_EXCERPT], estimate["confidence"], False, *figures)


def plain(text: str) -> str:
    """Return a text on one line. A chat is given as its messages, and not as JSON."""
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            text = " › ".join(content for _, content in messages_of(json.loads(text))) or text
    return " ".join(text.split())


def read(project: Project, task_ids: Sequence[int], searches: Sequence[str] = ()) -> list[Row]:
    """Return the rows of these tasks, in the order given."""
    tasks = project.tasks.select_related("consensus").defer("consensus__beliefs").in_bulk(task_ids)
    related = _related(list(task_ids))
    audience = {
        pk: task.consensus.audience for pk, task in tasks.items() if hasattr(task, "consensus")
    }
    people = audiences.people_of(project, set(audience.values()))
    for pk, own in audience.items():
        related[pk].assignees = people.get(own, ())
    return [Row(tasks[pk], related[pk], searches) for pk in task_ids if pk in tasks]


def _related(task_ids: list[int]) -> dict[int, _Related]:
    known, among = gold.of_tasks(task_ids), OneOf(F("task"), task_ids)
    found = {pk: _Related(known=known[pk]) for pk in task_ids}
    estimates: QuerySet = Estimate.objects.filter(among, applies=True).annotate(
        difficulty=DIFFICULTY
    )
    figures = ("label", "confidence", "basis", "agreement", "difficulty")
    for row in estimates.values("task", "question", *figures):
        found[row["task"]].estimates[row["question"]] = row
    # A task with gold may have a label from every worker.
    labels = Label.objects.counted().annotate(turn=Window(RowNumber(), F("task"), order_by="pk"))
    first = labels.filter(among, turn__lte=MOST_VOICES + 1).order_by("pk")
    for task, worker, answers in first.values_list("task", "worker__name", "answers"):
        found[task].answers[worker] = cells_from_json(answers)
    predictions = Prediction.objects.counted().filter(among).order_by("source")
    fields = ("task", "source__name", "question", "cell")
    for task, model, question, cell in predictions.values_list(*fields):
        found[task].predictions.setdefault(model, {})[question] = cell
    return found
