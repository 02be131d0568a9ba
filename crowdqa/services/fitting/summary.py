"""The overview's figures that need a pass over every label, worked out during a full fit."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from ...kinds import Question
from ...kinds.classes import Classes
from ...models import Consensus, QuestionSummary, Summary
from . import recalibration
from .consensus_rows import TaskRows
from .workspace import Workspace

_MOST_CHOICES, _MOST_POINTS = 12, 200


class Tally:
    """Gathers what the summaries need from the results of a full fit, a batch at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, ids = workspace, workspace.models.keys()
        self._confidence: dict[int, list[float]] = {key: [] for key in ids}
        self._difficulty: dict[int, list[float]] = {key: [] for key in ids}
        # Each result, by question and then by task.
        self._labels: dict[int, dict[int, str]] = {key: {} for key in ids}

    def add(self, tasks: Iterable[TaskRows]) -> None:
        for row in (row for task in tasks for row in task.estimates.values() if row.label):
            self._labels[row.question][row.task] = row.label
            if row.applies and row.basis != Consensus.Basis.GOLD and row.confidence is not None:
                self._confidence[row.question].append(row.confidence)
            if (difficulty := row.details.get("difficulty")) is not None:
                self._difficulty[row.question].append(difficulty)

    def rows(self, *, closed: int) -> list[Summary | QuestionSummary]:
        """Return the summaries to save. `closed` is the project's number of closed tasks."""
        project, labels = self._workspace.project, self._workspace.labels
        summary = Summary.objects.filter(project=project).first() or Summary(project=project)
        earlier = [point for point in summary.history if point[0] < labels]
        summary.history = [*earlier[:: 1 + len(earlier) // _MOST_POINTS], [labels, closed]]
        stored = {row.question: row for row in project.summaries.all()}
        rows: list[Summary | QuestionSummary] = [summary]
        for question in project.form:
            row = stored.get(question.id) or QuestionSummary(project=project, question=question.id)
            self._fill(row, question)
            rows.append(row)
        return rows

    def _fill(self, row: QuestionSummary, question: Question) -> None:
        model = self._workspace.models[question.id]
        row.crowd = model.estimator.pack([], []).crowd
        row.recalibrations = recalibration.pack(model)
        row.confidence = _binned(self._confidence[question.id], row.CONFIDENCE_EDGES)
        row.difficulty = _binned(self._difficulty[question.id], row.DIFFICULTY_EDGES)
        # Where the question has choices, answers from a task's own can't be compared with the rest.
        shared_only = question.allowed and self._workspace.project.traits.closes_tasks
        answers = {
            pk: list(map(question.cell, task.answers.values()))
            for pk, task in (model.tasks.items() if question.inferred else ())
            if task.answers and not (shared_only and task.choices)
        }
        task = np.repeat(np.arange(len(answers)), [len(cells) for cells in answers.values()])
        cells = [cell for own in answers.values() for cell in own]
        row.alpha = question.alpha(task, cells) if cells else None
        is_listed = shared_only and set(cells) <= set(question.allowed)
        row.confusion = (
            _confusion(question, self._labels[question.id], answers) if is_listed else {}
        )
        row.branches = self._habits(question) if isinstance(question, Classes) else {}

    def _habits(self, question: Classes) -> dict[str, object]:
        """Learn what it takes to roll results up to each depth of a tree."""
        results, tasks = self._labels[question.id], self._workspace.models[question.id].tasks
        return {
            str(depth): question.learn_habits(
                depth,
                (
                    (task.answers, results[pk])
                    for pk, task in tasks.items()
                    if pk in results and not task.choices
                ),
            )
            for depth in range(1, question.levels)
        }


def _confusion(
    question: Question, results: Mapping[int, str], answers: Mapping[int, list[str]]
) -> dict[str, object]:
    """Count labels by their task's result and by what they said, for the commonest choices."""
    counts = Counter((results.get(pk), cell) for pk, cells in answers.items() for cell in cells)
    used: Counter[str | None] = Counter()
    for pair, count in counts.items():
        for choice in pair:
            used[choice] += count
    commonest = set(sorted(question.allowed, key=lambda choice: -used[choice])[:_MOST_CHOICES])
    names = [choice for choice in question.allowed if choice in commonest]
    table = [[counts[result, cell] for cell in names] for result in names]
    return {"choices": names, "counts": table} if counts else {}


def _binned(values: list[float], edges: tuple[float, ...]) -> list[int]:
    if not values:
        return []
    return list(np.bincount(np.digitize(values, edges), minlength=len(edges) + 1).tolist())
