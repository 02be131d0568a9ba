"""What the learner saves, and what it costs where it can't help, by `crowdqa replay`.

The texts of banking and news are real, and their workers are simulated. The workers of rte and
product are real. Vectors are computed once, and kept beside the peers' environment.
"""

import csv
import json
import resource
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mode
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from inference.learner.simulation import simulated_vectors
from inference.replay.simulation import SimulatedCrowd

from .data import rows
from .report import table

_KEPT = Path(__file__).parents[1] / ".peers" / "vectors"
_BUDGET = "--labels-per-task", "0.3"
_CLASSES, _TASKS, _SIGNAL = 150, 15_000, 0.3
# A small set's outcome varies more, so it is replayed with more seeds.
_SEEDS = {"rte": 3, "product": 1}
SAVINGS = (
    "simulated workers",
    "labels a task",
    "percent right",
    "checks",
    "their labels",
    "closed with no label",
    "TAP",
    "logistic regression",
    "seconds",
)
COSTS = "set", "right without", "with", "labels a task without", "with", "more labels", "seconds"


def run(data: Path) -> None:
    texts, crowds = data.parent / "more-data" / "texts", data / "crowd"
    with TemporaryDirectory() as folder:
        votes = ([name, *majorities(texts / name)] for name in ("banking", "news"))
        table(["percent right", "one label each", "majority of three"], votes)
        table(SAVINGS, _all_savings(texts, Path(folder)))
        cases = (
            (crowds / "rte", useless_vectors(crowds / "rte", Path(folder))),
            *((crowds / name, vectors_of(crowds / name)) for name in ("rte", "product")),
        )
        table(COSTS, (cost(*case) for case in cases))


def _all_savings(texts: Path, scratch: Path) -> Iterator[list[object]]:
    for folder in (texts / "banking", texts / "news"):
        vectors = "--vectors", vectors_of(folder)
        yield saving(f"{folder.name}, with a budget", folder, *vectors, *_BUDGET)
        yield saving(f"{folder.name}, at the defaults", folder, *vectors)
        yield saving(f"{folder.name}, n-grams", folder, "--texts", folder / "tasks.csv", *_BUDGET)
    yield saving(f"{_CLASSES} simulated classes", scratch, "--vectors", many_classes(scratch))


def majorities(folder: Path) -> list[str]:
    """Return the percent right of one label drawn at random, and of a majority of three."""
    given, random = defaultdict(list), Random(0)
    for row in rows(folder / "labels.csv"):
        given[row["task"]].append(row["label"])
    truth = [(given[row["task"]], row["label"]) for row in rows(folder / "truth.csv")]
    votes = ([mode(random.sample(own, n)) == true for own, true in truth] for n in (1, 3))
    return [f"{100 * np.mean(right):.1f}" for right in votes]


def saving(name: str, folder: Path, *options: object) -> list[object]:
    found = _replay(folder, *options)
    tried = (found["learner"]["tried"].get(method) for method in SAVINGS[-3:-1])
    return [
        name,
        f"{found['labels_per_task']:.2f}",
        f"{100 * found['accuracy']:.1f}",
        found["checks"],
        found["check_labels"],
        f"{found['closed_on_models'] / found['tasks']:.0%}",
        *("" if share is None else f"{100 * share:.1f}" for share in tried),
        f"{found['seconds']:.0f}",
    ]


def cost(folder: Path, vectors: Path) -> list[object]:
    """Compare the means of some replays at the defaults, without the learner and with it."""
    seeds, names = range(_SEEDS[folder.name]), ("accuracy", "labels_per_task", "seconds")
    (right, labels, _), (aided_right, aided_labels, seconds) = (
        _means((_replay(folder, "--seed", seed, *options) for seed in seeds), names)
        for options in ((), ("--vectors", vectors))
    )
    return [
        folder.name if vectors.stem == folder.name else f"{folder.name}, {vectors.stem} vectors",
        *(f"{100 * share:.1f}" for share in (right, aided_right)),
        *(f"{count:.2f}" for count in (labels, aided_labels)),
        f"{aided_labels / labels - 1:+.1%}",
        f"{seconds:.0f}",
    ]


def vectors_of(folder: Path) -> Path:
    if not (path := _KEPT / f"{folder.name}.npz").exists():
        _KEPT.mkdir(parents=True, exist_ok=True)
        _crowdqa("embed", folder / "tasks.csv", "-o", path)
    return path


def useless_vectors(folder: Path, scratch: Path) -> Path:
    keys = [row["task"] for row in rows(folder / "tasks.csv")]
    noise = np.random.default_rng(0).standard_normal((len(keys), 384), np.float32)
    np.savez(path := scratch / "useless.npz", task=keys, vector=noise)
    return path


def many_classes(folder: Path) -> Path:
    """Write a simulated set whose commonest class is ten times its rarest, and its vectors."""
    crowd = SimulatedCrowd.draw(tasks=_TASKS, workers=6, classes=_CLASSES, ability=(1.45, 0.3))
    shares = np.geomspace(1, 10, _CLASSES)
    crowd.truth = crowd.rng.choice(_CLASSES, _TASKS, p=shares / shares.sum())
    labels = ((f"t{task}", f"w{who}", f"c{y}") for task, who, y in np.transpose(crowd.labels(6)))
    keys = [f"t{task}" for task in range(_TASKS)]
    truth = ((key, f"c{y}") for key, y in zip(keys, crowd.truth, strict=True))
    for name, header, cells in (("labels", "task worker", labels), ("truth", "task", truth)):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([[*header.split(), "label"], *cells])
    vectors = simulated_vectors(crowd.truth, signal=_SIGNAL, width=384)
    np.savez(path := folder / "vectors.npz", task=keys, vector=vectors)
    return path


def _means(results: Iterable[dict[str, Any]], names: Sequence[str]) -> list[float]:
    return list(np.mean([[one[name] for name in names] for one in results], axis=0))


def _replay(folder: Path, *options: object) -> dict[str, Any]:
    """Return the result of a replay by the project's policy, with its processor seconds."""
    files, before = (folder / "labels.csv", "--truth", folder / "truth.csv"), _seconds()
    output = _crowdqa("replay", *files, "--policy", "project", "--json", *options)
    return {**json.loads(output), "seconds": _seconds() - before}


def _crowdqa(*arguments: object) -> str:
    command = map(str, (Path(sys.executable).with_name("crowdqa"), *arguments))
    return subprocess.check_output(list(command), text=True)


def _seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
