"""A question that its kind's estimator fits.

Its state is stored in each task's Estimate, each worker's QuestionSkill and its QuestionSummary.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any

import numpy as np
from django.db.models import F, QuerySet

from inference.arrays import Floats
from inference.kinds import protocol
from inference.kinds.scales import Scale
from inference.routing.snapshot import Blob

from ...db.bulk import upsert
from ...db.lookups import OneOf
from ...formats.write.tables import rounded
from ...kinds import Question
from ...models import Estimate, Gold, Project, QuestionSkill, Skill
from ..routing import source_gains, stored_model
from ..tasks.gold import Known
from . import closing, review_reasons
from .parts import Batch, Doubt, Finding, InferringPart


class EstimatorPart(InferringPart):
    def __init__(self, project: Project, question: Question, *, whole: bool) -> None:
        self.project, self.question, self._estimator = project, question, question.estimator()
        # By task: the cell of each worker, and the gold.
        self.cells: dict[int, dict[int, str]] = {}
        self._gold: dict[int, Known] = {}
        self._waiting: dict[int, protocol.Task] = {}
        self._value = cache(self._value_of)
        if not whole:
            summary = project.summaries.filter(question=question.id)
            self._estimator.restore(
                summary.values_list("crowd", flat=True).first() or b"",
                lambda ids: self._states(Estimate.objects.all(), "task", ids),
                lambda ids: self._states(QuestionSkill.objects.all(), "worker", ids),
            )

    def load(self, batch: Batch) -> None:
        cells: dict[int, dict[int, str]] = defaultdict(dict)
        for task_id, worker, cell in batch.answers(self.question):
            if self._value(cell) is not None:
                cells[task_id][worker] = cell
        swapped = batch.swapped()
        for task in batch.tasks:
            given = self.cells[task.pk] = cells[task.pk]
            known = self._gold[task.pk] = batch.known(task, self.question)
            self._waiting[task.pk] = protocol.Task(
                {worker: self._value(cell) for worker, cell in given.items()},
                self._value(known.cell) if known.cell else None,
                fair=known.source in Gold.CALIBRATING,
                swapped=[worker for worker in given if (task.pk, worker) in swapped],
            )

    sync = load

    def fit(self, heartbeat: Callable[[], None]) -> None:
        self._estimator.fit(self._waiting, lambda _: heartbeat())
        self._waiting = {}

    def absorb(self) -> list[int]:
        waiting, self._waiting = self._waiting, {}
        return self._estimator.absorb(waiting) if waiting else []

    def findings(self, task_ids: list[int]) -> list[Finding]:
        estimator, policy = self._estimator, stored_model.policy(self.project)
        state = estimator.pack(task_ids)
        results = estimator.results(task_ids)
        need = self._needs(state.crowd, results, [state.beliefs[pk] for pk in task_ids])
        return [
            Finding(
                label="" if result.label is None else self.question.cell(result.label),
                confidence=result.confidence,
                labels=result.labels,
                closed=closing.reason(closure, gold=bool(self._gold[pk].cell and result.details)),
                details=_rounded(result.details),
                need=own_need,
                belief=state.beliefs[pk] if result.labels else b"",
                state=state.tasks[pk] if result.labels else b"",
            )
            for pk, result, closure, own_need in zip(
                task_ids, results, estimator.closures(task_ids, policy), need, strict=True
            )
        ]

    @property
    def scale(self) -> Scale:
        return source_gains.scale_of(self.question)

    def value(self, task_id: int, cell: str) -> Any:
        return self._value(cell)

    def is_answered(self, task_id: int) -> bool:
        return bool(self.cells[task_id] or self._gold[task_id].cell)

    def said(self, task_id: int) -> protocol.Task:
        answers = {worker: self._value(cell) for worker, cell in self.cells[task_id].items()}
        gold = self._gold[task_id].cell
        return protocol.Task(answers, gold=self._value(gold) if gold else None)

    def restate(self, task_ids: list[int], own: list[Finding], posterior: Floats) -> list[Finding]:
        results, beliefs = self._estimator.restate(task_ids, posterior)
        needs = self._needs(self.crowd(), results, beliefs)
        return [
            finding._replace(
                label=self.question.cell(result.label),
                confidence=result.confidence,
                details=_rounded(result.details),
                need=need,
                belief=belief,
            )
            for finding, result, need, belief in zip(own, results, needs, beliefs, strict=True)
        ]

    def doubts(self, task_ids: list[int], closed: list[str], stuck: Sequence[bool]) -> list[Doubt]:
        return [
            review_reasons.from_answers(
                self.project,
                self.question,
                list(self.cells[pk].values()),
                self._gold[pk],
                (self.question.cell(label), confidence),
                closed=why,
                stuck=is_stuck,
            )
            if self.cells[pk]
            else Doubt()
            for pk, (label, confidence), why, is_stuck in zip(
                task_ids, self._estimator.unaided(task_ids), closed, stuck, strict=True
            )
        ]

    def skills(self) -> dict[int, protocol.Skill]:
        return self._estimator.skills()

    def store_skills(self) -> None:
        skills, states = self.skills(), self._estimator.pack([]).workers
        names = ("worker", "question", *protocol.Skill._fields[:4], "state")
        rows = [(pk, self.question.id, *skill[:4], states[pk]) for pk, skill in skills.items()]
        upsert(QuestionSkill, names, rows, unique=names[:2], update=names[2:])
        if self.question.main:
            own_names = ("worker", "labels", "accuracy", "ability", "ability_sd", "state")
            main = [(pk, own.labels, own.accuracy, None, None, b"") for pk, own in skills.items()]
            upsert(Skill, own_names, main, unique=own_names[:1], update=own_names[1:])

    def crowd(self) -> bytes:
        return self._estimator.pack([]).crowd

    def alpha(self) -> float | None:
        task = np.repeat(np.arange(len(self.cells)), [len(own) for own in self.cells.values()])
        cells = [cell for given in self.cells.values() for cell in given.values()]
        return self.question.alpha(task, cells) if cells else None

    def _needs(
        self, crowd: bytes, results: list[protocol.Result], beliefs: list[bytes]
    ) -> list[float]:
        # A newcomer's gain on each task, and lastly on one with no answers.
        gain = self._estimator.gains(crowd, [b""], [*beliefs, b""])[0]
        labels, rng = np.array([result.labels for result in results]), np.random.default_rng()
        policy = stored_model.policy(self.project)
        return list(policy.need(labels, gain[:-1] / gain[-1:].clip(1e-12), rng).tolist())

    def _value_of(self, cell: str) -> Any:
        """None for a choice that was added after this job read the form."""
        try:
            self.question.check(cell)
        except ValueError:
            return None
        return self.question.value(cell)

    def _states(self, rows: QuerySet, owner: str, ids: Collection[int]) -> dict[int, Blob]:
        found = rows.filter(OneOf(F(owner), list(ids)), question=self.question.id)
        return {pk: state for pk, state in found.values_list(owner, "state") if state}


def _rounded(details: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _rounded(value) if isinstance(value, dict) else rounded(value)
        for name, value in details.items()
    }
