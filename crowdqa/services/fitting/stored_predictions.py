"""One question's predictions and their batches, as the job reads and stores them.

Predictions are read for some tasks at a time, and never held.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import numpy as np
from django.db.models import F
from django.utils import timezone

from inference.kinds import scales
from inference.sources import checks
from inference.sources.predictions import BlindSample, ByTask, Membership, Predictions

from ...db import bulk, statistics
from ...db.lookups import OneOf
from ...db.transactions import turn
from ...kinds import Question
from ...models import Batch, Prediction, Project, Sample, SampleItem
from ..samples import strata
from .job_lock import JobLock

# The number by which `inference` knows each source, by the source's id.
Numbers = Mapping[int, int]
_ITEMS_AT_ONCE = 5000


class StoredPredictions(Predictions):
    def __init__(
        self,
        project: Project,
        question: Question,
        numbers: Numbers,
        value_of: Callable[[Question, int, str], Any],
        lock: JobLock | None,
    ) -> None:
        """Read from the database. It takes the job's `lock` to change any batch."""
        self.numbers, self._value_of, self._lock = numbers, value_of, lock
        self._project, self._question = project, question
        self._rows = Prediction.objects.filter(question=question.id, source__in=list(numbers))
        self._rows = self._rows.exclude(cell="")
        self._samples = project.samples.filter(question=question.id, purpose=Sample.Purpose.MODELS)

    def read(self, ids: Sequence[int]) -> ByTask:
        found: dict[int, dict[int, scales.Prediction]] = defaultdict(dict)
        rows = self._rows.filter(OneOf(F("task"), list(ids)))
        fields = ("task", "source", "cell", "confidence", "probabilities")
        for task, source, cell, confidence, shares in rows.values_list(*fields):
            if (value := self._value_of(self._question, task, cell)) is not None:
                found[task][self.numbers[source]] = scales.Prediction(value, confidence, shares)
        return dict(found)

    def times(self, ids: Sequence[int]) -> Iterator[tuple[int, int, float]]:
        rows = self._rows.filter(OneOf(F("task"), list(ids)))
        for task, source, made_at in rows.values_list("task", "source", "updated_at"):
            yield task, self.numbers[source], made_at.timestamp()

    def has_other_sources(self, task_ids: list[int], known: Collection[int]) -> bool:
        """Return whether a source that is not among the `known` has predicted one of the tasks."""
        others = [pk for pk, number in self.numbers.items() if number not in known]
        rows = self._rows.filter(OneOf(F("task"), task_ids), source__in=others)
        return bool(others) and rows.exists()

    def memberships(self, ids: Sequence[int]) -> dict[int, list[Membership]]:
        # Any condition on the samples could make the database start from them, and read every item.
        rows = SampleItem.objects.filter(OneOf(F("task"), list(ids)))
        items = sorted(rows.values_list("sample", "task", "drawn"))
        batches = Batch.objects.filter(OneOf(F("pk"), list({item[0] for item in items})))
        own = batches.filter(sample__question=self._question.id).values_list("pk", "until")
        until, found = {pk: moment.timestamp() for pk, moment in own}, defaultdict(list)
        for sample, task, drawn in items:
            if sample in until:
                found[task].append(Membership(sample, until[sample], drawn))
        return found

    def batches(self) -> list[checks.Batch]:
        found = Batch.objects.filter(sample__in=self._samples).select_related("sample")
        drawn = defaultdict(list)
        items = SampleItem.objects.filter(sample__in=self._samples, drawn=True)
        for sample, task in items.order_by("lot", "pk").values_list("sample", "task"):
            drawn[sample].append(task or 0)  # No task has this id, so the batch lacks that check.
        return [
            checks.Batch(
                batch.pk,
                batch.sample.population,
                batch.sample.created_at.timestamp(),
                batch.until.timestamp(),
                tuple(drawn[batch.pk]),
                batch.census,
                checks.Support(batch.support),
            )
            for batch in found.order_by("pk")
        ]

    def create(self, batch: checks.Batch, tasks: Collection[int]) -> checks.Batch:
        """Store a batch in several short transactions. It counts only once the last has ended."""
        self._clear_remains()
        with self._writing():
            sample = self._project.samples.create(
                question=self._question.id,
                purpose=Sample.Purpose.MODELS,
                population=len(tasks),
                size=len(batch.checks),
                claimed=0,
                gold=0,
                created_at=datetime.fromtimestamp(batch.drawn_at, UTC),
            )
        drawn, names = set(batch.checks), ("sample", "task", "lot", "drawn", "label")
        for ids in bulk.batched(sorted(tasks), _ITEMS_AT_ONCE):
            lots = checks.lots(np.array(ids), self.seed).tolist()
            rows = (
                (sample.pk, pk, lot, pk in drawn, "") for pk, lot in zip(ids, lots, strict=True)
            )
            with self._writing():
                bulk.insert(SampleItem, names, rows)
                statistics.refresh(SampleItem)
        with self._writing():
            Batch.objects.create(
                sample=sample,
                until=datetime.fromtimestamp(batch.until, UTC),
                census=batch.census,
                support=batch.support.value,
            )
        return batch._replace(number=sample.pk)

    def update(self, batch: checks.Batch) -> None:
        items = SampleItem.objects.filter(sample=batch.number)
        is_check = OneOf(F("task"), list(batch.checks))
        changed = Batch.objects.filter(pk=batch.number).exclude(support=batch.support.value)
        with self._writing():
            if batch.support is checks.Support.REFUTED:
                changed.update(failed_at=timezone.now())
            changed.update(support=batch.support.value)
            items.filter(is_check, drawn=False).update(drawn=True)
            items.filter(drawn=True).exclude(is_check).update(drawn=False)
            Sample.objects.filter(pk=batch.number).update(size=len(batch.checks))

    def dissolve(self, batch: checks.Batch) -> None:
        with self._writing():
            Batch.objects.filter(pk=batch.number).delete()
        self._clear_remains()

    def now(self) -> float:
        return timezone.now().timestamp()

    def blind_samples(self) -> list[BlindSample]:
        found = []
        for stratum in strata.of(self._project, self._question, current=False):
            if answered := {one.task for one in stratum.checks if one.answer and one.task}:
                population = stratum.rows.exclude(task=None).values_list("task", flat=True)
                found.append(BlindSample(set(population), answered))
        return found

    def closed_before(self) -> Collection[int]:
        kept = self._project.consensuses.filter(keep_closed=True).exclude(closed="")
        return set(kept.values_list("task", flat=True))

    def _clear_remains(self) -> None:
        """Delete the samples of batches that were dissolved, or whose job died in making them."""
        for sample in self._samples.filter(batch=None):
            for ids in bulk.batched(sample.items.values_list("pk", flat=True), _ITEMS_AT_ONCE):
                with self._writing():
                    SampleItem.objects.filter(OneOf(F("id"), ids)).delete()
            with self._writing():
                sample.delete()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        if self._lock is None:
            raise RuntimeError("Only a full fit may change the batches of predictions.")
        with turn(), self._lock.writing():
            yield
