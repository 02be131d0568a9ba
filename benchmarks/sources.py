"""Models' predictions with half a label a task, beside cleanlab's CROWDLAB and ActiveLab."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inference.arrays import NONE, Floats, Ints
from inference.fitting import QuestionModel
from inference.kinds.choice import Choice
from inference.kinds.scales import Prediction
from inference.replay.buyer import Buyer, spending
from inference.routing.policy import DEFAULTS, Closure
from inference.sources.predictions import HeldPredictions

from .data import SURE, DataSet, rows
from .peers import run_peer
from .report import table

SETS, SEEDS, HALF = ("reading", "stylized", "senators"), range(5), 0.5


@dataclass
class ModelSet:
    people: DataSet
    models: list[str]
    predictions: dict[str, dict[int, Prediction]]

    @classmethod
    def load(cls, data: Path, name: str) -> "ModelSet":
        people = DataSet.load(data.parent / "more-data" / "models" / name)
        said = rows(people.folder / "predictions.csv")
        models = sorted({row["model"] for row in said})
        predictions: dict[str, dict[int, Prediction]] = {key: {} for key in people.encoded.tasks}
        for row in said:
            sure = float(row["confidence"]) if row.get("confidence") else None
            predictions[row["task"]][models.index(row["model"])] = Prediction(row["label"], sure)
        return cls(people, models, predictions)

    def picks(self) -> Ints:
        """Return the class that each model picked, with a row for each task."""
        data = self.people.encoded
        picks = np.full((len(data.tasks), len(self.models)), NONE)
        for task, key in enumerate(data.tasks):
            for model, said in self.predictions[key].items():
                picks[task, model] = data.classes.index(said.label)
        return picks

    def chances(self) -> Floats:
        """Return probabilities for cleanlab: the models' votes, and one more spread evenly."""
        classes = len(self.people.encoded.classes)
        votes = (self.picks()[:, :, None] == np.arange(classes)).sum(axis=1) + 1 / classes
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def held(self, seed: int = 0) -> HeldPredictions:
        return HeldPredictions.by_key(self.people.encoded.tasks, self.predictions, seed=seed)

    def replayed(self, seed: int, per_task: float | None, *, project: bool = False) -> Buyer:
        people, policy, budget = self.people, DEFAULTS, None
        if per_task:
            policy, budget = spending(people.recorded, per_task, selectivity=0)
        policy = DEFAULTS if project else policy
        return people.replay(policy, budget, seed=seed, predictions=self.held(seed))

    def with_every_label(self) -> tuple[Ints, Floats]:
        model = QuestionModel(Choice.for_data(self.people.encoded), predictions=self.held())
        model.fit(self.people.recorded)
        return self.people.consensus([one.estimate for one in model.findings(list(model.tasks))])


def run(data: Path) -> None:
    sets = [ModelSet.load(data, name) for name in SETS]
    header = ["right", "claimed", "ECE", f"right at ≥ {SURE}"]
    table(["", *header], (row for one in sets for row in _accuracy(one)))
    header = ["labels a task", "right", "closed on models", "of which right"]
    table(["a new project's settings", *header], map(_project, sets))


def _accuracy(one: ModelSet) -> Iterator[list[str]]:
    name, truth, data = one.people.name, one.people.answers, one.people.encoded
    buyers = [one.replayed(seed, HALF) for seed in SEEDS]
    results = [one.people.consensus(buyer.estimates()) for buyer in buyers]
    yield [f"{name}, half a label", *_scores(results, truth)]
    yield ["CROWDLAB and ActiveLab", *_scores(_crowdlab(one, buyers[0].spent, SEEDS), truth)]
    yield [f"{name}, every label", *_scores([one.with_every_label()], truth)]
    yield ["CROWDLAB", *_scores(_crowdlab(one, len(data.task), SEEDS[:1]), truth)]
    picks, held = one.picks(), []
    for buyer in buyers:
        report = buyer.model.report()
        for model, found in report.sources.items() if report else ():
            right = (picks[:, model] == truth)[picks[:, model] != NONE].mean()
            accuracy, low, high = found.performance[:3]
            held.append((low <= right <= high, accuracy - right))
    inside, error = np.mean(held, axis=0)
    yield [f"models' 90% intervals hold {inside:.0%}; estimates are off by {100 * error:+.1f}"]


def _project(one: ModelSet) -> list[str]:
    buyer = one.replayed(SEEDS[0], None)
    right = one.people.consensus(buyer.estimates())[0] == one.people.answers
    alone = buyer.closures == Closure.MODELS
    shares = f"{right.mean():.1%}", f"{alone.mean():.0%}"
    of_which = f"{right[alone].mean():.1%}" if alone.any() else ""
    return [one.people.name, f"{buyer.spent / len(right):.2f}", *shares, of_which]


def _crowdlab(one: ModelSet, budget: int, seeds: range) -> list[tuple[Ints, Floats]]:
    data = one.people.encoded
    labels = np.column_stack([data.task, data.worker, data.choice]).tolist()
    problem = {"labels": labels, "chances": one.chances().tolist(), "budget": budget}
    found = cleanlab("crowdlab", [problem | {"seed": seed} for seed in seeds])
    return [(np.array(own["answer"]), np.array(own["confidence"])) for own in found]


def cleanlab(what: str, problems: list[dict[str, Any]]) -> Any:
    return json.loads(run_peer("peer_cleanlab.py", ["cleanlab"], what, given=json.dumps(problems)))


def _scores(runs: list[tuple[Ints, Floats]], truth: Ints) -> list[str]:
    """Return the table's cells for these runs. The ECE has 10 equal bins."""
    right = np.array([answer == truth for answer, _ in runs])
    claimed = np.array([confidence for _, confidence in runs])
    bins = np.minimum(10 * claimed, 9).astype(int)
    gaps = [np.abs(np.bincount(*pair)).sum() for pair in zip(bins, claimed - right, strict=True)]
    sure = right[claimed >= SURE]
    return [
        f"{100 * right.mean():.1f}",
        f"{100 * claimed.mean():.1f}",
        f"{np.mean(gaps) / len(truth):.3f}",
        f"{100 * sure.mean():.1f}" if len(sure) else "",
    ]
