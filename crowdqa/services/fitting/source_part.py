"""What models have predicted of one question, combined with what its part makes of the labels.

Predictions are read for each batch of results, and never held. What is learned of the sources is
stored in the question's SourceSummary and each one's SourceSkill.
"""

from collections import defaultdict
from collections.abc import Callable, Collection

import numpy as np
from django.db.models import F

from inference.kinds.scales import TEXT_MODEL, Scale
from inference.kinds.scales import Prediction as Predicted
from inference.routing.policy import Closure
from inference.sources import storage
from inference.sources.blend import Blend, sample_among
from inference.sources.checks import lots
from inference.sources.report import Report, report
from inference.sources.table import Table
from inference.text.hints import as_prediction

from ...db.bulk import batched
from ...db.lookups import OneOf
from ...models import Consensus, Hint, Label, Prediction, Project, SourceSkill, SourceSummary
from ..routing import stored_model
from . import closing
from .parts import Finding, InferringPart

# By task, then by source.
Predictions = dict[int, dict[int, Predicted]]


class SourcePart:
    def __init__(self, project: Project, part: InferringPart, *, whole: bool) -> None:
        self.project, self.part, self.question = project, part, part.question
        self._reads_text = self.question.main and project.text_model != Project.TextModel.OFF
        self._rows = Prediction.objects.counted().filter(question=self.question.id)
        stored = SourceSummary.objects.filter(project=project, question=self.question.id)
        state, support = stored.values_list("state", "support").first() or (b"", "")
        self._was_supported = support == SourceSummary.Support.SUPPORTED
        self._blend = storage.restore(state, part.scale) if state and not whole else None
        self._report: Report | None = None
        # It has met a source that the last fit did not know, and that so counts for nothing yet.
        self.is_behind = False

    def fit(self, task_ids: Collection[int], heartbeat: Callable[[], None]) -> None:
        """After the part's own fit, of these tasks."""
        rows = self._rows.filter(project=self.project).order_by()
        sources = sorted(rows.values_list("source", flat=True).distinct())
        predicted = set(rows.values_list("task", flat=True).distinct())
        if self._reads_text:
            hints = Hint.objects.filter(task__project=self.project, weight__gt=0)
            hinted = set(hints.values_list("pk", flat=True))
            sources, predicted = [TEXT_MODEL] * bool(hinted) + sources, predicted | hinted
        if not (ids := sorted(predicted.intersection(task_ids))):
            return
        known = np.array([self.part.is_answered(pk) for pk in ids])
        chosen = np.array(ids)[
            np.union1d(*sample_among(lots(np.array(ids)), known, self.part.scale))
        ]
        predictions: Predictions = {}
        for batch in batched(chosen.tolist()):
            predictions |= self._predictions(batch)
            heartbeat()
        table = self._table(sources, predictions)
        heartbeat()
        self._blend = Blend.fit(
            table,
            self.project.confidence,
            tasks=len(ids),
            supported=self._was_supported,
            heartbeat=heartbeat,
        )
        self._report = report(self._blend, table)

    def findings(self, task_ids: list[int]) -> list[Finding]:
        found = dict(zip(task_ids, self.part.findings(task_ids), strict=True))
        predictions, blend = self._predictions(task_ids), self._blend
        met = {source for given in predictions.values() for source in given}
        self.is_behind |= not met.issubset(blend.sources if blend else ())
        if blend and predictions:
            found |= self._blended(blend, self._table(blend.sources, predictions), found)
        return list(found.values())

    def rows(self) -> list[SourceSummary | SourceSkill]:
        """To store after a fit."""
        if not (self._blend and self._report):
            return []
        learned, checks = self._report, self._blend.checks
        where = {"project": self.project, "question": self.question.id}
        summary = SourceSummary(
            **where,
            **learned.people._asdict(),
            support=checks.support.value,
            checks=checks.answered,
            check_accuracy=checks.accuracy,
            disagree=learned.disagree,
            leaning=learned.leaning,
            state=storage.pack(self._blend),
        )
        skills = [
            SourceSkill(
                **where,
                **one.performance._asdict(),
                source_id=None if source == TEXT_MODEL else source,
                weight=one.weight,
                useful=one.useful,
                copies=one.copies,
                checked=one.checked,
            )
            for source, one in learned.sources.items()
        ]
        return [summary, *skills]

    def _blended(self, blend: Blend, table: Table, found: dict[int, Finding]) -> dict[int, Finding]:
        policy, ids = stored_model.policy(self.project), table.ids.tolist()
        people = table.by_task(table.even)
        for row, (pk, scale) in enumerate(zip(ids, table.scales, strict=True)):
            people[row, :, : scale.size] = scale.posterior(found[pk].details)
        blended = blend.combine(table, people)
        aided = table.ids[blended.aided].tolist()
        own = [found[pk] for pk in aided]
        restated = self.part.restate(aided, own, blended.posterior[blended.aided]) if aided else []
        new = dict(zip(aided, restated, strict=True))
        closures = blend.closures(
            table,
            blended,
            np.array([new.get(pk, found[pk]).confidence or 0.0 for pk in ids]),
            np.array([closing.CLOSURES.get(found[pk].closed, Closure.OPEN) for pk in ids]),
            policy,
        )
        waits = blend.awaits_people(table, blended, policy)
        for row in np.flatnonzero(blended.aided).tolist():
            pk = ids[row]
            routed = Finding(need=1.0) if waits[row] else new[pk]
            new[pk] = new[pk]._replace(
                closed=closing.reason(closures[row], gold=False),
                basis=(Consensus.Basis.BOTH if new[pk].labels else Consensus.Basis.MODELS).value,
                is_check=bool(blended.is_check[row]),
                need=routed.need,
                belief=routed.belief,
            )
        return new

    def _table(self, sources: list[int], predictions: Predictions) -> Table:
        assisted = defaultdict(set)
        for batch in batched(list(predictions)):
            labels = Label.objects.filter(OneOf(F("task"), batch), assisted=True)
            for task, worker in labels.values_list("task", "worker"):
                assisted[task].add(worker)
        given = dict(sorted(predictions.items()))
        tasks = {pk: self.part.said(pk)._replace(assisted=assisted[pk]) for pk in given}
        own = {pk: Scale(task.choices) for pk, task in tasks.items() if task.choices}
        table = Table.of(self.part.scale, sources, given, own_scales=own)
        return table.with_answers(list(tasks.values()))

    def _predictions(self, task_ids: list[int]) -> Predictions:
        """Any that name a choice which this job doesn't know of are left out."""
        found: Predictions = defaultdict(dict)
        rows = self._rows.filter(OneOf(F("task"), task_ids))
        fields = ("task", "source", "cell", "confidence", "probabilities")
        for task, source, cell, confidence, shares in rows.values_list(*fields):
            if (value := self.part.value(task, cell)) is not None:
                found[task][source] = Predicted(value, confidence, shares)
        hints = Hint.objects.filter(OneOf(F("task"), task_ids), weight__gt=0)
        for task, cell, weight in (
            hints.values_list("pk", "choice", "weight") if self._reads_text else ()
        ):
            if (value := self.part.value(task, cell)) is not None:
                found[task][TEXT_MODEL] = as_prediction(value, weight, self.part.scale.size)
        return dict(found)
