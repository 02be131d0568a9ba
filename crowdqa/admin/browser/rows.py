"""Reading all that the data browser shows of some tasks, in a fixed number of queries."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from django.db.models import Prefetch
from django.urls import reverse

from ...kinds import Question
from ...models import Consensus, Estimate, Gold, Label, Prediction, Project, Task
from ...services.tasks import media
from ...web.rich_text import messages_of
from ..pages import frame

MOST_VOICES, _EXCERPT, _BEFORE_MATCH = 4, 220, 40


class Result(NamedTuple):
    """One question's result, as it is shown. Gold counts at once, before the job has seen it."""

    cell: str = ""
    text: str = ""
    confidence: float | None = None
    is_gold: bool = False
    estimate: Estimate | None = None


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


class Row:
    def __init__(self, task: Task, searches: Sequence[str]) -> None:
        self.task, self._searches, self._form = task, searches, task.form
        self.consensus = getattr(task, "consensus", None) or Consensus()
        estimates = {row.question: row for row in vars(task)["found"]}
        known = {row.question: row.cell for row in vars(task)["known"]}
        self.results = {
            question.id: _result(question, estimates.get(question.id), known.get(question.id))
            for question in self._form.inferred
        }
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
        labels = vars(self.task)["voices"][:MOST_VOICES]
        return [self._voice(label.worker.name, label.cells) for label in labels]

    @property
    def more_answers(self) -> int:
        is_cut = len(vars(self.task)["voices"]) > MOST_VOICES
        return max(self.consensus.labels - MOST_VOICES, 1) if is_cut else 0

    @property
    def predictions(self) -> list[Voice]:
        cells: dict[str, dict[int, str]] = {}
        for row in vars(self.task)["predicted"]:
            cells.setdefault(row.source.name, {})[row.question] = row.cell
        return [self._voice(*own) for own in list(cells.items())[:MOST_VOICES]]

    def _voice(self, name: str, cells: dict[int, str]) -> Voice:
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
        return "Closed", self.consensus.get_closed_display()


def _result(question: Question, estimate: Estimate | None, gold: str | None) -> Result:
    if gold:
        return Result(gold, question.describe(gold), 1.0, True, estimate)
    if not (estimate and estimate.label) or estimate.basis == Consensus.Basis.GOLD:
        return Result(estimate=estimate)
    cell = estimate.label
    return Result(cell, question.describe(cell), estimate.confidence, False, estimate)


def plain(text: str) -> str:
    """Return a text on one line. A chat is given as its messages, and not as JSON."""
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            text = " › ".join(content for _, content in messages_of(json.loads(text))) or text
    return " ".join(text.split())


def read(project: Project, task_ids: Sequence[int], searches: Sequence[str] = ()) -> list[Row]:
    """Return the rows of these tasks, in the order given."""
    labels = Label.objects.counted().select_related("worker").order_by("pk")
    predictions = Prediction.objects.counted().select_related("source").order_by("source", "pk")
    related = (
        Prefetch("estimates", Estimate.objects.filter(applies=True).defer("state"), "found"),
        Prefetch("gold", Gold.objects.all(), "known"),
        Prefetch("labels", labels[: MOST_VOICES + 1], "voices"),
        Prefetch("predictions", predictions.defer("probabilities", "notes"), "predicted"),
    )
    tasks = project.tasks.select_related("consensus").defer("consensus__beliefs")
    found = tasks.prefetch_related(*related).in_bulk(task_ids)
    return [Row(found[pk], searches) for pk in task_ids if pk in found]
