"""Who said what on a task, and how much each counted."""

from typing import Any, NamedTuple

import numpy as np

from inference.analysis.evidence import label_weights

from ...kinds import Question
from ...models import (
    Consensus,
    Decision,
    Flag,
    FormerLabel,
    Hint,
    Label,
    Prediction,
    QuestionSkill,
    SourceSkill,
    Task,
)
from .. import results
from ..aptitude import scores
from ..routing import stored_model
from ..tasks import gold

MOST_SHOWN, _MOST_CHOICES = 100, 10


class Vote(NamedTuple):
    label: Label
    accuracy: float | None  # the worker's, expected
    # Of all the evidence shown on the main question. None if the label is not counted, or the
    # engine doesn't fit that question.
    share: float | None


class Answered(NamedTuple):
    """One question's result, and who said what to it."""

    result: results.Result
    gold: gold.Known
    # Each label with its answer as people read it, and its worker's expected accuracy.
    said: list[tuple[Vote, str, float | None]]
    # The same for each model's prediction, with what is known of the model.
    predicted: list[tuple[Prediction, str, SourceSkill | None]]
    # The gold has changed since the stored result was worked out, so `result` follows the gold.
    is_behind: bool = False

    @property
    def label(self) -> str:
        return self.result.label and self.result.question.describe(self.result.label)

    @property
    def suggested(self) -> str:
        return self.result.question.describe(self.result.suggested)

    @property
    def reason(self) -> str:
        return str(Consensus.ReviewReason(self.result.review_reason).label)

    @property
    def shares(self) -> list[tuple[str, float]]:
        posterior = self.result.details.get("posterior") or {}
        likeliest = sorted(posterior.items(), key=lambda pair: -pair[1])[:_MOST_CHOICES]
        is_scale = "score" in self.result.question.columns
        return [pair for pair in posterior.items() if pair in likeliest] if is_scale else likeliest


class Explanation(NamedTuple):
    consensus: Consensus
    questions: list[Answered]
    votes: list[Vote]  # the weightiest first
    hint: Hint | None
    flags: list[Flag]
    decisions: list[Decision]
    former: list[FormerLabel]
    picks: list[dict[str, Any]]  # in a test, who picked each, in place of the votes

    @property
    def hint_share(self) -> float:
        return 1 - sum(vote.share or 0 for vote in self.votes)

    @property
    def is_behind(self) -> bool:
        return any(one.is_behind for one in self.questions)

    @property
    def flagged(self) -> bool:
        return any(not flag.resolved for flag in self.flags)


def of(task: Task) -> Explanation:
    consensus = Consensus.objects.filter(pk=task.pk).first() or Consensus()
    hint = Hint.objects.filter(pk=task.pk).first()
    in_test = task.project.traits.scores_people
    votes = [] if in_test else _votes(task, consensus, hint.weight if hint else 0.0)
    questions = _by_question(task, votes)
    _follow_gold(consensus, questions)
    return Explanation(
        consensus,
        questions,
        votes,
        hint,
        list(task.flags.select_related("worker").order_by("resolved", "pk")[:MOST_SHOWN]),
        list(task.decisions.order_by("pk")),
        list(task.former_labels.select_related("worker").order_by("-pk")[:MOST_SHOWN]),
        list(scores.distractors(task.project, [task.pk])) if in_test else [],
    )


def _follow_gold(consensus: Consensus, questions: list[Answered]) -> None:
    """Keep this unsaved copy of the consensus from showing gold that has been changed."""
    for result in (one.result for one in questions if one.is_behind):
        if result.question.main:
            consensus.label, consensus.confidence = result.label, result.confidence
            consensus.review_reason = consensus.suggested = ""
        if len(questions) == 1 or (consensus.closed == Consensus.Closed.GOLD and not result.label):
            consensus.closed = result.closed


def _of_gold(stale: results.Result, cell: str) -> results.Result:
    """Return all that is known of a question until the job has seen its new gold, or its loss."""
    blank = results.Result(stale.question, labels=stale.labels)
    reason = Consensus.Closed.GOLD.value
    settled = blank._replace(label=cell, confidence=1.0, closed=reason, rests_on=reason)
    return settled if cell else blank


def _by_question(task: Task, votes: list[Vote]) -> list[Answered]:
    form, known = task.form, gold.of(task)
    skills = QuestionSkill.objects.filter(worker__in=[vote.label.worker_id for vote in votes])
    rows = () if form.is_plain else skills.values_list("worker", "question", "accuracy")
    accuracy = {(worker, question): right for worker, question, right in rows}

    def said(question: Question) -> list[tuple[Vote, str, float | None]]:
        return [
            (
                vote,
                question.describe(cell),
                vote.accuracy
                if question.main
                else accuracy.get((vote.label.worker_id, question.id)),
            )
            for vote in votes
            if (cell := vote.label.cells(form).get(question.id))
        ]

    predictions = list(task.predictions.select_related("source").order_by("source__retired", "pk"))
    learned = SourceSkill.objects.filter(project=task.project_id) if predictions else ()
    models = {(skill.source_id, skill.question): skill for skill in learned}

    def answered(result: results.Result) -> Answered:
        question = result.question
        predicted = [
            (row, question.describe(row.cell), models.get((row.source_id, row.question)))
            for row in predictions
            if row.question == question.id
        ]
        own = known.get(question.id, gold.Known())
        stored = result.label if result.rests_on == Consensus.Basis.GOLD else ""
        is_behind = result.applies and stored != own.cell
        result = _of_gold(result, own.cell) if is_behind else result
        return Answered(result, own, said(question), predicted, is_behind)

    return list(map(answered, results.of_task(task)))


def _votes(task: Task, consensus: Consensus, hinted: float) -> list[Vote]:
    labels = list(task.labels.select_related("worker__skill").order_by("pk")[:MOST_SHOWN])
    weighed = [row.pk for row in labels if row.choice and task.form.main.takes_own_choices]
    counted = list(task.labels.counted().filter(pk__in=weighed).select_related("worker__skill"))
    shares = _shares(task, consensus, counted, hinted) if counted else {}
    skills = {row: getattr(row.worker, "skill", None) for row in labels}
    votes = [Vote(row, skill and skill.accuracy, shares.get(row)) for row, skill in skills.items()]
    return sorted(votes, key=lambda vote: -(vote.share or 0))


def _shares(
    task: Task, consensus: Consensus, counted: list[Label], hinted: float
) -> dict[Label, float]:
    choices = task.allowed_choices

    known = stored_model.ShortlistedTask(
        task.pk, task.taken, task.choices, consensus.labels, consensus.belief
    )
    weights = label_weights(
        stored_model.of_workers(task.project, [stored_model.skill(row.worker) for row in counted]),
        stored_model.of_tasks(task.project, [known]),
        np.array([choices.index(row.choice) for row in counted], np.int64),
    )
    return dict(zip(counted, (weights / max(weights.sum() + hinted, 1e-12)).tolist(), strict=True))
