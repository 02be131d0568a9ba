"""The public data sets, and how results on them are scored."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inference.arrays import NONE, Floats, Ints
from inference.engine.encoding import Encoded, encode
from inference.engine.ep import Engine
from inference.engine.model import Model
from inference.kinds.choice import Choice, tasks_of
from inference.kinds.protocol import Task, TaskEstimate
from inference.replay.buyer import Buyer, replay
from inference.routing.policy import Policy

SURE = 0.95


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@dataclass
class DataSet:
    folder: Path
    columns: tuple[list[str], ...]
    truth: dict[str, str]
    encoded: Encoded
    answers: Ints  # the truth in the engine's numbers, or NONE

    @classmethod
    def load(cls, folder: Path, *, quiz: bool = False) -> "DataSet":
        labels = rows(folder / "labels.csv")
        columns = tuple([row[name] for row in labels] for name in ("task", "worker", "label"))
        truth = {row["task"]: row["label"] for row in rows(folder / "truth.csv")}
        data = encode(columns, quiz=quiz)
        # A truth that nobody picked gets a number that no answer has.
        answers = [
            [*data.choices(task), truth[key]].index(truth[key]) if key in truth else NONE
            for task, key in enumerate(data.tasks)
        ]
        return cls(folder, columns, truth, data, np.array(answers))

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def scored(self) -> Ints:
        return np.flatnonzero(self.answers != NONE)

    @cached_property
    def recorded(self) -> dict[int, Task]:
        return tasks_of(self.encoded)

    def replay(self, policy: Policy, budget: int | None = None, **options: Any) -> Buyer:
        return replay(Choice.for_data(self.encoded), self.recorded, policy, budget, **options)

    def consensus(self, estimates: Sequence[TaskEstimate]) -> tuple[Ints, Floats]:
        """Return each task's answer in the engine's numbers, and its confidence."""
        numbers = {name: number for number, name in enumerate(self.encoded.classes)}
        answers = [numbers.get(one.label, NONE) for one in estimates]
        return np.array(answers), np.array([one.confidence or 0.0 for one in estimates])

    def percent_right(self, buyer: Buyer) -> float:
        right = self.consensus(buyer.estimates())[0] == self.answers
        return 100 * float(right[self.scored].mean())

    def fit(self, model: Model) -> Engine:
        engine = self.encoded.engine(model)
        engine.fit()
        return engine


def load_all(data: Path, kind: str, *, quiz: bool = False) -> list[DataSet]:
    return [DataSet.load(folder, quiz=quiz) for folder in sorted((data / kind).iterdir())]


class Score(NamedTuple):
    accuracy: float
    log_loss: float
    ece: float
    sure: float  # the share of answers given at SURE or above
    sure_and_right: float


def score(posterior: Floats, truth: Ints) -> Score:
    """Score posteriors against the truth, by the rules of baselines.csv.

    A k-way tie that holds the truth scores 1/k, and the ECE has 10 equal bins.
    """
    confidence = posterior.max(axis=1)
    given = np.pad(posterior, ((0, 0), (0, 1)))[np.arange(len(truth)), truth]
    right = (given == confidence) / (posterior == confidence[:, None]).sum(axis=1)
    gaps = np.bincount(np.minimum(10 * confidence, 9).astype(int), confidence - right)
    sure = confidence >= SURE
    log_loss = -np.log(given.clip(1e-6)).mean()
    return Score(
        100 * right.mean(),
        log_loss,
        np.abs(gaps).sum() / len(truth),
        sure.mean(),
        (sure * right).mean(),
    )


def summary(scores: list[Score]) -> list[str]:
    """Return the cells for SUMMARY_COLUMNS, giving each set equal weight."""
    mean = Score(*np.mean(scores, axis=0))
    precision = f"{mean.sure_and_right / mean.sure:.1%}"
    return [
        f"{mean.accuracy:.2f}",
        f"{mean.log_loss:.3f}",
        f"{mean.ece:.4f}",
        f"{mean.sure:.1%}",
        precision,
    ]


SUMMARY_COLUMNS = ["accuracy", "log loss", "ECE", f"answers at ≥ {SURE}", "of which right"]
