"""Who said what on a task, and how much each answer counted."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from inference.kinds.protocol import StoredTask, StoredWorker

from ...kinds import Form, Question, TaskContent
from ...models import (
    Consensus,
    Decision,
    Flag,
    FormerLabel,
    Gold,
    Label,
    Prediction,
    QuestionSkill,
    SourceSkill,
    Task,
)
from .. import results
from ..aptitude import scores
from ..results import QuestionResult, TextNotes
from ..routing import beliefs, stored_model
from ..tasks import gold, marked_content

MOST_SHOWN, _MOST_CHOICES = 100, 10


class Vote(NamedTuple):
    """One worker's answer to one question."""

    label: Label
    said: str  # The answer as it is shown on a page.
    accuracy: float | None  # The worker's expected accuracy on this question.
    # Its share of the evidence. It is None if the worker is excluded, or the kind can't tell.
    share: float | None
    # For spans and boxes with gold, these describe what the answer lacks and what it has wrongly.
    missed: str = ""
    wrong: str = ""


class Answered(NamedTuple):
    """One question's result, and who said what to it."""

    result: QuestionResult
    gold: gold.Known
    votes: list[Vote]  # The weightiest comes first.
    # Each model's prediction, its answer as it is shown, and what is known of the model.
    predicted: list[tuple[Prediction, str, SourceSkill | None]]
    text_notes: TextNotes
    # The gold has changed since the stored result was worked out, so `result` follows the gold.
    is_behind: bool
    is_needed: bool  # Whether its task stays open until it is settled.

    @property
    def label(self) -> str:
        return self.result.label and self.result.question.describe(self.result.label)

    @property
    def parts(self) -> Sequence[Any]:
        return self.result.question.parts(self.result.label) if self.result.label else ()

    @property
    def suggested(self) -> str:
        return self.result.question.describe(self.result.suggested)

    @property
    def reason(self) -> str:
        return str(Consensus.ReviewReason(self.result.review_reason).label)

    @property
    def gold_source(self) -> str:
        return str(Gold.Source(self.gold.source).label)

    @property
    def probabilities(self) -> list[tuple[str, float]]:
        """The likeliest choices with their probabilities. A scale keeps its own order."""
        posterior = self.result.details.get("posterior") or {}
        likeliest = sorted(posterior.items(), key=lambda pair: -pair[1])[:_MOST_CHOICES]
        is_scale = "score" in self.result.question.columns
        return [pair for pair in posterior.items() if pair in likeliest] if is_scale else likeliest

    @property
    def has_shares(self) -> bool:
        return any(vote.share is not None for vote in self.votes)

    @property
    def text_model_share(self) -> float:
        return 1 - sum(vote.share or 0 for vote in self.votes)


class Explanation(NamedTuple):
    consensus: Consensus
    questions: list[Answered]
    labels: list[Label]  # The oldest comes first. A test's responses are left out.
    flags: list[Flag]
    decisions: list[Decision]
    former: list[FormerLabel]
    picks: list[dict[str, Any]]  # In a test, how many people picked each choice.

    @property
    def is_behind(self) -> bool:
        return any(one.is_behind for one in self.questions)

    @property
    def decided(self) -> list[tuple[Decision, Question | None, str, str]]:
        """Each decision with its question, its answer and the one that it replaced, as shown.

        One that only dismissed flags has none of these.
        """
        asked = {one.result.question.id: one.result.question for one in self.questions}

        def shown(row: Decision) -> tuple[Decision, Question | None, str, str]:
            if not row.choice:
                return row, None, "", ""
            question = asked[row.question]
            is_change = row.replaced and row.replaced != row.choice
            replaced = question.describe(row.replaced) if is_change else ""
            return row, question, question.describe(row.choice), replaced

        return list(map(shown, self.decisions))

    @property
    def set_aside(self) -> list[tuple[FormerLabel, str]]:
        """Each former label with its answers as they are shown."""
        form = Form([one.result.question for one in self.questions])
        texts = (marked_content.text_at(label.task, label.updated_at) for label in self.former)
        return [
            (label, form.for_task(TaskContent(text)).describe(label.cells))
            for label, text in zip(self.former, texts, strict=True)
        ]

    @property
    def flagged(self) -> bool:
        return any(not flag.resolved for flag in self.flags)


def of(task: Task) -> Explanation:
    consensus = Consensus.objects.filter(pk=task.pk).first() or Consensus()
    in_test = task.project.traits.scores_people
    shown = task.labels.select_related("worker").order_by("pk")[:MOST_SHOWN]
    labels = [] if in_test else list(shown)
    questions = _by_question(task, consensus, labels)
    _follow_gold(consensus, questions)
    return Explanation(
        consensus,
        questions,
        labels,
        list(task.flags.select_related("worker").order_by("resolved", "pk")[:MOST_SHOWN]),
        list(task.decisions.order_by("pk")),
        list(task.former_labels.select_related("worker").order_by("-pk")[:MOST_SHOWN]),
        list(scores.distractors(task.project, [task.pk])) if in_test else [],
    )


def _follow_gold(consensus: Consensus, questions: list[Answered]) -> None:
    """Bring this unsaved copy of the consensus in line with gold that the job has yet to see."""
    if not any(one.is_behind for one in questions):
        return
    found = [one.result for one in questions]
    confidences = (result.confidence for result in found if result.confidence is not None)
    consensus.confidence = min(confidences, default=None)
    reasons = {result.review_reason for result in found}
    most_urgent_first = Consensus.ReviewReason.values
    consensus.review_reason = next((name for name in most_urgent_first if name in reasons), "")
    if all(one.gold.cell for one in questions if one.is_needed):
        consensus.closed = Consensus.Closed.GOLD
    elif consensus.closed == Consensus.Closed.GOLD:
        consensus.closed = ""


def _of_gold(stale: QuestionResult, cell: str) -> QuestionResult:
    """Return all that is known of a question until the job has seen its new gold, or its loss."""
    blank = QuestionResult(stale.question, labels=stale.labels)
    reason = Consensus.Closed.GOLD.value
    settled = blank._replace(label=cell, confidence=1.0, closed=reason, rests_on=reason)
    return settled if cell else blank


def _by_question(task: Task, consensus: Consensus, labels: list[Label]) -> list[Answered]:
    known, notes = gold.of(task), results.text_notes([task.pk])
    counted = {question.id for question in task.project.form.counted}
    voters = _Voters(task, consensus, labels)
    given = task.predictions.given().select_related("source")
    predictions = list(given.order_by("source__retired", "pk"))
    learned = SourceSkill.objects.filter(project=task.project_id) if predictions else ()
    models = {(skill.source_id, skill.question): skill for skill in learned}

    def answered(result: QuestionResult) -> Answered:
        question = result.question
        predicted = [
            (row, question.describe(row.cell), models.get((row.source_id, row.question)))
            for row in predictions
            if row.question == question.id
        ]
        own_gold = known.get(question.id, gold.Known())
        own_notes = notes.get((task.pk, question.id), TextNotes())
        stored = result.label if result.rests_on == Consensus.Basis.GOLD else ""
        is_behind = result.applies and stored != own_gold.cell
        result = _of_gold(result, own_gold.cell) if is_behind else result
        votes = voters.votes(question, own_notes.weight)
        if question.drawn_on and own_gold.cell:
            votes = [_against_gold(vote, question, own_gold.cell) for vote in votes]
        is_needed = result.applies and question.id in counted
        return Answered(result, own_gold, votes, predicted, own_notes, is_behind, is_needed)

    return list(map(answered, results.of_task(task)))


def _against_gold(vote: Vote, question: Question, truth: str) -> Vote:
    def described(regions: Sequence[Any]) -> str:
        cell = question.cell([region._asdict() for region in regions])
        return question.describe(cell) if regions else ""

    found = question.compare(vote.label.cells[question.id], truth)
    return vote._replace(missed=described(found.missed), wrong=described(found.extra))


class _Voters:
    """A task's labels, with what the model has stored about the task and about their workers."""

    def __init__(self, task: Task, consensus: Consensus, labels: list[Label]) -> None:
        worker_ids = [label.worker_id for label in labels]
        self._task, self._labels = task, labels
        self._beliefs = beliefs.unpack(consensus.beliefs)
        self._crowds, self._workers = stored_model.crowds_and_skills(task.project, worker_ids)
        skills = QuestionSkill.objects.filter(worker__in=worker_ids)
        rows = skills.values_list("question", "worker", "accuracy")
        self._accuracy = {(question, worker): accuracy for question, worker, accuracy in rows}

    def votes(self, question: Question, text_model_weight: float) -> list[Vote]:
        cells = {row: row.cells[question.id] for row in self._labels if question.id in row.cells}
        counted = {label: cell for label, cell in cells.items() if not label.worker.excluded}
        weights = self._weights(question, counted) if counted and question.inferred else {}
        total = max(sum(weights.values()) + text_model_weight, 1e-12)
        votes = [
            Vote(
                label,
                question.describe(cell),
                self._accuracy.get((question.id, label.worker_id)),
                weights[label] / total if label in weights else None,
            )
            for label, cell in cells.items()
        ]
        return sorted(votes, key=lambda vote: -(vote.share or 0))

    def _weights(self, question: Question, cells: dict[Label, str]) -> dict[Label, float]:
        """Return the log odds that each label adds to its answer, if the estimator can tell."""
        project, belief = self._task.project, self._beliefs.get(question.id, beliefs.Belief())
        shared = project.form.by_id[question.id]  # This has the project's choices, not the task's.
        own_choices = stored_model.own_choices(project, shared, self._task.choices)
        weights = stored_model.estimator(project, shared).weights(
            self._crowds.get(question.id, b""),
            [self._workers.get((question.id, row.worker_id), StoredWorker()) for row in cells],
            StoredTask(belief.blob, belief.labels, belief.confidence, own_choices),
            list(map(question.value, cells.values())),
        )
        return {} if weights is None else dict(zip(cells, weights.tolist(), strict=True))
