"""Merge workers' regions, weighing each worker by what they miss and what they invent."""

import json
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from ...arrays import Floats
from ...routing.policy import Closure, Policy
from ...routing.snapshot import Blob, seal, unseal
from .. import blobs
from ..protocol import Estimator, OnSweep, Reader, Skill, State, Task, TaskEstimate
from .shapes import Box, Span, first_overlap, matched_boxes

# A worker's prior counts of regions found, missed, invented and rightly left alone.
_PRIOR = np.array([7.0, 3.0, 1.0, 9.0])


class Regions(Estimator):
    def __init__(self) -> None:
        self._tasks: dict[int, tuple[Task, TaskEstimate]] = {}
        self._sent: dict[int, dict[int, list[float]]] = {}
        self._totals: dict[int, Floats] = {}
        self._read_tasks: Reader = blobs.nothing_stored
        self._read_workers: Reader = blobs.nothing_stored

    @abstractmethod
    def _groups(self, answers: Mapping[int, Any]) -> list[tuple[Any, set[int]]]:
        """Return each distinct region, with those who marked it."""

    def _allowed(self, regions: list[Any], task: Task) -> bool:
        return True

    def fit(self, tasks: Mapping[int, Task], on_sweep: OnSweep = None) -> bool:
        self.restore(seal(), blobs.nothing_stored, blobs.nothing_stored)
        for _ in range(3):
            self.absorb(tasks)
        return True

    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None:
        unseal(crowd)
        self._tasks, self._sent, self._totals = {}, {}, {}
        self._read_tasks, self._read_workers = read_tasks, read_workers

    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        for key, blob in self._read_tasks(tasks.keys() - self._sent.keys()).items():
            self._sent[key] = dict(json.loads(unseal(blob)))
        workers = {w for key in tasks for w in (*tasks[key].answers, *self._sent.get(key, ()))}
        stored = self._read_workers(new := workers - self._totals.keys())
        for worker in new:
            held = np.frombuffer(unseal(stored[worker])) if worker in stored else np.zeros(5)
            self._totals[worker] = held.copy()
        for key in sorted(tasks):
            for worker, sent in self._sent.get(key, {}).items():
                self._totals[worker] -= sent
            self._visit(key, tasks[key])
        return []

    def _visit(self, key: int, task: Task) -> None:
        counts = {worker: self._totals[worker][:4] + _PRIOR for worker in task.answers}
        sent, scored = {worker: np.array([0, 0, 0, 1, 1.0]) for worker in task.answers}, []
        for region, who in self._groups(task.answers):
            odds = sum(
                np.log(c[1 - (w in who)] / c[:2].sum() / c[3 - (w in who)] * c[2:].sum())
                for w, c in counts.items()
            )
            scored.append((chance := float(expit(odds)), region, len(who)))
            for worker, row in sent.items():
                row[[1 - (worker in who), 3 - (worker in who)]] += chance, 1 - chance
        for worker, row in sent.items():
            self._totals[worker] += row
        self._sent[key] = {worker: row.tolist() for worker, row in sent.items()}
        kept, left = list[Any](), list[Any]()
        confidence, notes = 1 - 0.2 ** len(task.answers), {}
        for chance, region, votes in sorted(scored, reverse=True):
            is_kept = chance > 0.5 or len(task.answers) == 1
            is_kept = is_kept and self._allowed([*kept, region], task)
            (kept if is_kept else left).append(region)
            notes[region] = {**region._asdict(), "confidence": round(chance, 4), "labels": votes}
            confidence *= chance if is_kept else 1 - min(chance, 0.5)
        details = {"regions": [notes[one] for one in sorted(kept)]}
        details["left_out"] = [notes[one] for one in sorted(left)]
        label = [one._asdict() for one in sorted(kept)]
        estimate = TaskEstimate(label, confidence, len(task.answers), details)
        self._tasks[key] = task, estimate if task.answers else TaskEstimate(None, None, 0, {})

    def results(self, ids: Sequence[int]) -> list[TaskEstimate]:
        found = []
        for task, estimate in map(self._tasks.__getitem__, ids):
            sure = [{**one, "confidence": 1.0, "labels": 0} for one in task.gold or ()]
            known = TaskEstimate(task.gold, 1.0, estimate.labels, {"regions": sure, "left_out": []})
            found.append(estimate if task.gold is None else known)
        return found

    def unaided(self, ids: Sequence[int]) -> list[TaskEstimate]:
        return [self._tasks[key][1] for key in ids]

    def closures(self, ids: Sequence[int], policy: Policy) -> list[Closure]:
        found = self.unaided(ids)
        labels = np.array([one.labels for one in found], np.int64)
        confidence = np.array([one.confidence or 0 for one in found])
        return list(map(Closure, policy.closures_given(labels, confidence, labels >= 4)))

    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]:
        found = {}
        for worker in self._totals if workers is None else workers:
            hit, missed, extra, _ = self._totals[worker][:4] + _PRIOR
            labels, f1 = round(self._totals[worker][4]), 2 * hit / (2 * hit + missed + extra)
            found[worker] = Skill(labels, f1, (extra - missed) / (labels + 10), 0.0)
        return found

    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State:
        sent = {key: json.dumps(list(self._sent[key].items())).encode() for key in ids}
        return State(
            seal(),
            {key: seal(self._totals[key]) for key in self.skills(workers)},
            {key: seal(np.frombuffer(sent[key], np.uint8)) for key in ids},
            {key: seal(np.array([self._tasks[key][1].confidence or 0.0])) for key in ids},
        )

    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats:
        return np.tile(1 - blobs.rows_or_prior(beliefs, np.zeros(1))[:, 0], (len(workers), 1))


class Spans(Regions):
    def __init__(self, labels: Sequence[str]) -> None:
        super().__init__()

    def _groups(self, answers: Mapping[int, Any]) -> list[tuple[Any, set[int]]]:
        groups = defaultdict(set)
        for worker, answer in answers.items():
            for given in answer:
                groups[Span(**given)].add(worker)
        return list(groups.items())

    def _allowed(self, regions: list[Any], task: Task) -> bool:
        answers = ([Span(**given) for given in answer] for answer in task.answers.values())
        return not first_overlap(regions) or any(map(first_overlap, answers))


class Boxes(Regions):
    def __init__(self, labels: Sequence[str], min_iou: float = 0.5) -> None:
        super().__init__()

    def _groups(self, answers: Mapping[int, Any]) -> list[tuple[Any, set[int]]]:
        groups: list[dict[int, Box]] = []
        for worker in sorted(answers):
            boxes = [Box(**given) for given in answers[worker]]
            partners = matched_boxes(boxes, list(map(_median, groups)), 0.4)
            for at, box in enumerate(boxes):
                if at in partners:
                    groups[partners[at]][worker] = box
                else:
                    groups.append({worker: box})
        return [(_median(group), set(group)) for group in groups]


def _median(group: Mapping[int, Box]) -> Box:
    x, y, width, height = np.median([box[:4] for box in group.values()], axis=0).round(4).tolist()
    return Box(x, y, width, height, Counter(b.label for b in group.values()).most_common()[0][0])
