"""How far confidence lies from accuracy, and how often intervals hold, with and without checks.

Checks are given as gold, to `DARE` or to `crowdqa aggregate`. Only the other tasks are scored.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from crowdqa.cli import aggregate
from crowdqa.cli.common import write_table
from inference import DARE
from inference.arrays import NONE
from inference.engine.encoding import encode
from inference.engine.ep import Engine
from inference.engine.model import CROWD
from inference.kinds.slider import NEAR_ENOUGH

from .data import DataSet, load_all, rows, score
from .kinds import Rows, run_command
from .report import table

_DRAWS, _CHECKED_DRAWS = 5, 20
CHECKS, RATING_CHECKS = 100, 50


def run(data: Path) -> None:
    sets, more = load_all(data, "crowd"), data.parent / "more-data"
    counts = (2, 3, 5, None)
    gap, ece = np.abs([[_errors(one, most) for one in sets] for most in counts]).mean(axis=1).T
    table(
        ["no checks, labels a task", *(most or "all" for most in counts)],
        ([name, *(f"{x:.2f}" for x in row)] for name, row in (("gap", gap), ("ECE", ece))),
    )
    header = ["no checks", f"{CHECKS} checks", "those checks' own accuracy"]
    table(["gap, one choice", *header], _gap_rows(sets))
    table(["gap, other sets", *header], _gap_rows(load_all(more, "confusions")))
    table(
        [
            "other kinds",
            "gap, no checks",
            "gap, checked",
            "interval, no checks",
            "interval, checked",
        ],
        [
            _other_kind(more / "multi" / "emotions", "multi"),
            _other_kind(data / "crowd" / "web", "rating"),
            *(_other_kind(folder, "rating") for folder in sorted((more / "ratings").iterdir())),
        ],
    )


def sample(one: DataSet, most: int, seed: int) -> Engine:
    """Fit an engine to at most `most` of each task's labels, drawn at random."""
    data = one.encoded
    order = np.lexsort((np.random.default_rng(seed).random(len(data.task)), data.task))
    task = data.task[order]
    kept = order[np.arange(len(task)) - np.searchsorted(task, task) < most]
    columns = data.task[kept], data.worker[kept], data.choice[kept]
    engine = Engine.from_labels(CROWD, *columns, classes=len(data.classes))
    engine.fit()
    return engine


def _errors(one: DataSet, most: int | None) -> list[float]:
    """Return the mean confidence less the accuracy, and the ECE, both in points."""
    fits = [sample(one, most, seed) for seed in range(_DRAWS)] if most else [one.fit(CROWD)]
    errors = []
    for engine in fits:
        posterior = engine.posterior(one.scored)
        scored = score(posterior, one.answers[one.scored])
        errors.append([100 * posterior.max(axis=1).mean() - scored.accuracy, 100 * scored.ece])
    return list(np.mean(errors, axis=0))


def _drawn(truth: Mapping[str, str], checks: int, seed: int) -> dict[str, str]:
    """Return the truth of random tasks. At least half of the tasks are left to be scored."""
    keys = np.random.default_rng(seed).permutation(sorted(truth))[: min(checks, len(truth) // 2)]
    return {key: truth[key] for key in keys.tolist()}


def _labelled_truth(one: DataSet) -> dict[str, str]:
    keys = np.array(one.encoded.tasks)[one.answers != NONE]
    return {key: one.truth[key] for key in keys.tolist()}


def gap(one: DataSet, checks: int, seed: int) -> float:
    """Return the points between mean confidence and accuracy, on the unchecked tasks."""
    truth = _labelled_truth(one)
    gold = _drawn(truth, checks, seed)
    results = DARE().fit(encode(one.columns, gold=gold)).tasks_
    scored = ((results[key], true) for key, true in truth.items() if key not in gold)
    return 100 * abs(fmean(own.confidence - (own.label == true) for own, true in scored))


def _gap_rows(sets: list[DataSet]) -> Iterable[list[str]]:
    """Yield each set's gaps, beside that of simply claiming the accuracy of the checks."""
    found = []
    for one in sets:
        truth, labels = _labelled_truth(one), DARE().fit(one.encoded).labels_
        right = {key: labels[key] == true for key, true in truth.items()}

        def counted(seed: int, truth: Mapping[str, str] = truth, right: Mapping = right) -> float:
            gold = _drawn(truth, CHECKS, seed)
            rest = fmean(is_right for key, is_right in right.items() if key not in gold)
            return 100 * abs(fmean(right[key] for key in gold) - rest)

        checked = partial(gap, one, CHECKS)
        found.append([gap(one, 0, 0), _over_draws(checked), _over_draws(counted)])
        yield [one.name, *(f"{points:.1f}" for points in found[-1])]
    yield ["mean", *(f"{points:.2f}" for points in np.mean(found, axis=0))]


def _over_draws(measure: Callable[[int], float]) -> float:
    return fmean(map(measure, range(_CHECKED_DRAWS)))


def gap_and_coverage(folder: Path, kind: str, checks: int, seed: int) -> tuple[float, float]:
    """Return the gap in points, and the share of true scores that lie in their intervals.

    The share is NaN for a kind without intervals.
    """
    labelled = {row["task"] for row in rows(folder / "labels.csv")}
    truth = {r["task"]: r["label"] for r in rows(folder / "truth.csv") if r["task"] in labelled}
    gold = _drawn(truth, checks, seed)
    with TemporaryDirectory() as name:
        write_table(path := Path(name, "gold.csv"), ("task", "label"), list(gold.items()))
        options = ("--kind", kind, *(("--gold", str(path)) if gold else ()))
        found = run_command(aggregate.main, folder / "labels.csv", *options)
    found = [row for row in found if row["task"] in truth and row["task"] not in gold]
    claimed = fmean(float(row["confidence"]) for row in found)
    if kind == "multi":
        right = fmean(_picks(row["label"]) == _picks(truth[row["task"]]) for row in found)
        return 100 * abs(claimed - right), np.nan
    scores, near = [float(truth[row["task"]]) for row in found], _near_enough(folder, found)
    pairs = list(zip(found, scores, strict=True))
    right = fmean(abs(float(row["label"]) - true) <= near for row, true in pairs)
    covered = fmean(float(row["low"]) <= true <= float(row["high"]) for row, true in pairs)
    return 100 * abs(claimed - right), covered


def _picks(label: str) -> set[str]:
    return set(label.split("|")) - {""}


def _near_enough(folder: Path, found: Rows) -> float:
    """Return how far a right label may be from the truth, which is 0 unless it is a slider's."""
    values = [float(row["label"]) for row in rows(folder / "labels.csv")]
    return 0.0 if found[0]["posterior"] else NEAR_ENOUGH * (max(values) - min(values))


def _other_kind(folder: Path, kind: str) -> list[str]:
    measure = partial(gap_and_coverage, folder, kind)
    checked = np.mean([measure(RATING_CHECKS, seed) for seed in range(_CHECKED_DRAWS)], axis=0)
    gaps, shares = zip(measure(0, 0), checked, strict=True)
    covered = ("" if np.isnan(share) else f"{share:.0%}" for share in shares)
    return [folder.name, *(f"{points:.1f}" for points in gaps), *covered]
