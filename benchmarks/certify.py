"""What a certified accuracy costs in checks, and how often it is missed. The truth is asked."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inference import DARE, certify
from inference.certification.attempts import risk_after
from inference.certification.run import Run

from .data import DataSet, rows
from .report import table

ACCURACY, RISK, SEEDS = 0.95, 0.05, 200
FIRST_ATTEMPT = risk_after(0, RISK)  # The share of the risk at which the site tests it.
RESTARTS, RESTART_SEEDS = (0, 1, 9), 20
CROWDS = ("rte", "senti_1k", "temp", "product", "web", "zc_us")
_COLUMNS = ["", "tasks", "right before", "forecast", "checked", "right after", "runs that miss"]


class Case(NamedTuple):
    name: str
    results: dict[Any, tuple[Any, float]]
    truth: dict[Any, Any]


def crowd(folder: Path) -> Case:
    """Fit all of a set's labels, and return a case of the tasks whose truth is known."""
    one = DataSet.load(folder)
    fitted = DARE().fit(one.columns).tasks_
    results = {task: (r.label, r.confidence) for task, r in fitted.items() if task in one.truth}
    return Case(one.name, results, one.truth)


def model(folder: Path) -> Case:
    found = rows(folder / "predictions.csv")
    results = {row["task"]: (row["label"], float(row["confidence"])) for row in found}
    truth = {row["task"]: row["label"] for row in rows(folder / "truth.csv")}
    return Case(folder.name, results, truth)


def worst_cases() -> Iterator[Case]:
    """Yield made-up cases that are hard to certify.

    Unless it is flat, confidence rises evenly from 0.5 to 1 with a task's number.
    """

    def case(name: str, size: int, wrong: Any, flat: float | None = None) -> Case:
        confidence = np.full(size, flat) if flat else np.linspace(0.5, 1, size)
        truth = dict.fromkeys(range(size), "a") | dict.fromkeys(map(int, wrong), "b")
        return Case(name, {task: ("a", sure) for task, sure in enumerate(confidence)}, truth)

    chance = np.random.default_rng(0).random(1000)
    yield case("reversed confidence", 1000, np.flatnonzero(chance < np.linspace(0, 0.5, 1000)))
    yield case("all errors among the surest", 1000, range(920, 1000))
    yield case("94.9% right, errors among the surest", 1000, range(949, 1000))
    yield case("94.9% right, errors at random", 1000, chance.argsort()[:51])
    yield case("94.9% right, all claim 99.9%", 1000, range(51), flat=0.999)
    yield case("90% right, all claim 90%", 1000, range(100), flat=0.9)
    yield case("20 tasks, the 2 surest wrong", 20, [18, 19])
    yield case("20 tasks, 2 wrong, all claim 99%", 20, [0, 1], flat=0.99)


def measure(case: Case) -> list[float]:
    """Return the figures that `_COLUMNS` names, in percent."""

    def right(labels: dict[Any, Any]) -> float:
        return sum(label == case.truth[task] for task, label in labels.items()) / len(labels)

    size, checked, after = len(case.results), [], []
    for seed in range(SEEDS):
        done = certify(
            case.results, case.truth.get, accuracy=ACCURACY, risk=FIRST_ATTEMPT, seed=seed
        )
        checked.append(len(done.checked) / size)
        after.append(right(done.labels))
    labels, confidence = zip(*case.results.values(), strict=True)
    unstarted = Run(labels, np.array(confidence), accuracy=ACCURACY, risk=FIRST_ATTEMPT, seed=0)
    before = right(dict(zip(case.results, labels, strict=True)))
    shares = before, unstarted.expected_left / size, checked, after, np.less(after, ACCURACY)
    return [100 * float(np.mean(share)) for share in shares]


def report(cases: list[Case], *, mean: bool = False) -> None:
    figures = [measure(case) for case in cases]
    names = [[case.name, f"{len(case.results):,}"] for case in cases]
    if mean:
        names, figures = [*names, ["mean", ""]], [*figures, list(np.mean(figures, axis=0))]
    lines = zip(names, figures, strict=True)
    table(_COLUMNS, ([*name, *(f"{x:.1f}" for x in row)] for name, row in lines))


def report_restarts(cases: list[Case]) -> None:
    """Print the percent of tasks checked after restarts, if these left no answers behind."""

    def checked(risk: float) -> float:
        shares = [
            len(certify(results, truth.get, accuracy=ACCURACY, risk=risk, seed=seed).checked)
            / len(results)
            for _, results, truth in cases
            for seed in range(RESTART_SEEDS)
        ]
        return 100 * float(np.mean(shares))

    risks = {"the whole risk": RISK} | {f"attempt {n + 1}": risk_after(n, RISK) for n in RESTARTS}
    rows = ([name, f"{100 * risk:.2g}", f"{checked(risk):.1f}"] for name, risk in risks.items())
    table(["", "tested at", "checked"], rows)


def run(data: Path) -> None:
    report(crowds := [crowd(data / "crowd" / name) for name in CROWDS], mean=True)
    report_restarts(crowds)
    report(list(map(model, sorted((data.parent / "more-data" / "certify").glob("*/")))))
    report(list(worst_cases()))
