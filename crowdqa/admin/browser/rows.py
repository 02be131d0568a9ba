"""Reading all that the data browser shows of some tasks, in a fixed number of queries."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple

from django.db.models import F, QuerySet, Window
from django.db.models.functions import RowNumber
from django.urls import reverse

from ...db.lookups import OneOf
from ...kinds import Cells, Question, cells_from_json
from ...models import Consensus, Estimate, Label, Prediction, Project, Task
from ...services.tasks import audiences, gold, media
from ...services.tasks.filters.progress import DIFFICULTY, SCORE
from ...web import drawings
from ...web.rich_text import messages_of
from ..pages import frame
from . import voices

# A row tells of this many labels, and draws this many boxes.
_MOST_LABELS, _MOST_BOXES = 12, 100
_EXCERPT, _BEFORE_MATCH = 220, 40
_CLOSED_BECAUSE = dict(Consensus.Closed.choices)


class Result(NamedTuple):
    """One question's result, as it is shown. Gold counts at once, before the job has seen it."""

    cell: str = ""
    text: str = ""
    confidence: float | None = None
    is_gold: bool = False
    agreement: float | None = None
    difficulty: float | None = None
    score: float | None = None


class Piece(NamedTuple):
    """A part of a text. It is marked if a search found it, or if it is a span with a label."""

    text: str
    is_marked: bool = False
    label: str = ""
    colour: str = ""


@dataclass
class _Related:
    """What other tables hold about one task."""

    estimates: dict[int, dict[str, Any]] = field(default_factory=dict)  # by question
    known: Mapping[int, gold.Known] = field(default_factory=dict)
    # These have each worker's and each model's cells, by their names.
    answers: dict[str, Cells] = field(default_factory=dict)
    predictions: dict[str, Cells] = field(default_factory=dict)
    has_more_answers: bool = False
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

    def excerpt(self, text: str) -> list[Piece]:
        """Return the start of a text, or the part of it in which a search was found."""
        for search in self._searches:
            if found := re.search(re.escape(search), text, re.IGNORECASE):
                return _around(text, [(*found.span(), "", "")])
        return [Piece(text[:_EXCERPT])]

    @property
    def text(self) -> list[Piece]:
        """The task's text, which has its result's spans marked unless a search is."""
        pieces = self.excerpt(plain(self.task.text))
        if len(pieces) > 1 or not (spans := self._regions("text")):
            return pieces
        marks = sorted((one["start"], one["end"], one["label"], colour) for one, colour in spans)
        return _around(self.task.text, marks)

    @property
    def boxes(self) -> list[tuple[dict[str, Any], str]]:
        return self._regions("picture")[:_MOST_BOXES]

    def _regions(self, drawn_on: str) -> list[tuple[dict[str, Any], str]]:
        """Return the regions of the task's results, each with its label's colour."""
        found = []
        for question in self._form.asked:
            if question.drawn_on == drawn_on and (cell := self.results[question.id].cell):
                colours = dict(drawings.colours(question.allowed))
                found += [(one, colours.get(one["label"], "")) for one in question.value(cell)]
        return found

    def answers(self, questions: Sequence[Question]) -> list[voices.Voice]:
        return self._voices(self._related.answers, questions)

    @property
    def unread_labels(self) -> int:
        """The number of its labels that `answers` leaves out."""
        more = max(self.consensus.labels - _MOST_LABELS, 1)
        return more if self._related.has_more_answers else 0

    def predictions(self, questions: Sequence[Question]) -> list[voices.Voice]:
        return self._voices(self._related.predictions, questions)

    def _voices(self, said: Mapping[str, Cells], asked: Sequence[Question]) -> list[voices.Voice]:
        own = [self._form.by_id[question.id] for question in asked]
        return voices.of(said, own, {pk: result.cell for pk, result in self.results.items()})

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
    figures = estimate.get("agreement"), estimate.get("difficulty"), estimate.get("score")
    if known:
        return Result(known.cell, question.describe(known.cell)[:_EXCERPT], 1.0, True, *figures)
    if not (cell := estimate.get("label")) or estimate["basis"] == Consensus.Basis.GOLD:
        return Result("", "", None, False, *figures)
    return Result(cell, question.describe(cell)[:_EXCERPT], estimate["confidence"], False, *figures)


def _around(text: str, marks: Sequence[tuple[int, int, str, str]]) -> list[Piece]:
    """Return a text from a little before its first mark.

    A mark is a start, an end, a label and a colour. One that overlaps an earlier one is left out.
    """
    at = max(marks[0][0] - _BEFORE_MATCH, 0)
    pieces, last = [Piece("…" * bool(at))], at + _EXCERPT
    for start, end, label, colour in marks:
        if at <= start < last:
            pieces += [
                Piece(text[at:start]),
                Piece(text[start : min(end, last)], True, label, colour),
            ]
            at = end
    return [*pieces, Piece(text[at:last])]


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
        difficulty=DIFFICULTY, score=SCORE
    )
    figures = ("label", "confidence", "basis", "agreement", "difficulty", "score")
    for row in estimates.values("task", "question", *figures):
        found[row["task"]].estimates[row["question"]] = row
    # A task with gold may have a label from every worker.
    labels = Label.objects.counted().annotate(turn=Window(RowNumber(), F("task"), order_by="pk"))
    first = labels.filter(among, turn__lte=_MOST_LABELS + 1).order_by("pk")
    for task, worker, answers in first.values_list("task", "worker__name", "answers"):
        if len(found[task].answers) < _MOST_LABELS:
            found[task].answers[worker] = cells_from_json(answers)
        else:
            found[task].has_more_answers = True
    predictions = Prediction.objects.counted().filter(among).order_by("source")
    fields = ("task", "source__name", "question", "cell")
    for task, model, question, cell in predictions.values_list(*fields):
        found[task].predictions.setdefault(model, {})[question] = cell
    return found
