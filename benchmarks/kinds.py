"""Measure multi-selects, ratings and rankings through the commands, beside the peers."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from statistics import correlation, fmean, multimode
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from crowdqa.cli import aggregate, rank
from crowdqa.cli.common import write_table
from crowdqa.formats import Options
from crowdqa.formats.comparisons import read_comparisons
from inference import DARE
from inference.kinds.picks import Picks
from inference.kinds.protocol import Task
from inference.kinds.ranking import Comparison
from inference.kinds.two_coin import TwoCoin

from . import kinds_simulated
from .data import rows
from .kinds_pairs import RANDOM_COUNTS, in_order, savings, share_of_wins
from .peers import run_peer
from .report import table

_PACKAGES = ("crowd-kit==1.4.2", "evalica==0.4.2")
_RANKERS = {
    "crowd-kit Bradley-Terry": "BradleyTerry",
    "crowd-kit noisy Bradley-Terry": "NoisyBradleyTerry",
    "evalica Bradley-Terry": "evalica.bradley_terry",
    "evalica Elo": "evalica.elo",
}
_SEEDS = 10
Rows = list[dict[str, str]]


def run(data: Path) -> None:
    more = data.parent / "more-data"
    table(
        ["multi, micro F1", "crowdqa", "vote", "crowd-kit Dawid-Skene"],
        map(_multi, sorted((more / "multi").iterdir())),
    )
    table(
        ["few able workers, micro F1", "crowdqa", "vote", "two-coin alone", "DARE alone"],
        _outnumbered(data / "crowd" / "web"),
    )
    table(
        ["rating, percent right", "crowdqa", "vote", "crowd-kit Dawid-Skene"],
        [_ordered(data / "crowd" / "web")],
    )
    table(
        ["rating, correlation", "crowdqa", "mean", "truth in the interval"],
        _correlations([data / "crowd" / "web"], sorted((more / "ratings").iterdir())),
    )
    table(
        ["pair, percent in order", "crowdqa", "share of wins", *_RANKERS],
        [_ranking(more / "pairs" / "readability")],
    )
    table(["simulated, truth in the 90% interval", "little data", "more", "much"], _coverage())
    table(
        ["chosen pairs that match", *(f"{count:,} random" for count in RANDOM_COUNTS)],
        map(_chosen_pairs, sorted((more / "pairs").iterdir())),
    )


def run_command(main: Callable[[list[str]], None], source: Path | Rows, *options: str) -> Rows:
    with TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        path, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        if isinstance(source, Path):
            path = source
        else:
            write_table(path, list(source[0]), (list(row.values()) for row in source))
        main([str(path), *options, "-o", str(output)])
        return rows(output)


def _rate(source: Path | Rows, *options: str) -> Rows:
    return run_command(aggregate.main, source, "--kind", "rating", *options)


def _peer(method: str, given: Sequence[Mapping[str, object]]) -> Any:
    return json.loads(run_peer("peer_kinds.py", _PACKAGES, method, given=json.dumps(given)))


def _by_task(labels: Rows) -> dict[str, list[str]]:
    given = defaultdict(list)
    for row in labels:
        given[row["task"]].append(row["label"])
    return given


def _ticks(given: Rows, options: Sequence[str]) -> Iterable[tuple[dict[str, str], str, bool]]:
    """Yield each row once for each option, with a name for that unit and whether it is ticked."""
    for row in given:
        for option in options:
            yield row, f"{row['task']}|{option}", option in row["label"].split("|")


def _units(given: Rows, options: Sequence[str]) -> dict[str, bool]:
    return {unit: ticked for _, unit, ticked in _ticks(given, options)}


def _options(labels: Rows) -> list[str]:
    return sorted({pick for row in labels for pick in row["label"].split("|")} - {""})


def _true_units(folder: Path, options: Sequence[str]) -> dict[str, bool]:
    if (some := folder / "truth_partial.csv").exists():
        return {f"{row['task']}|{row['choice']}": row["present"] == "1" for row in rows(some)}
    return _units(rows(folder / "truth.csv"), options)


def _picked(labels: Rows) -> dict[str, bool]:
    return _units(run_command(aggregate.main, labels, "--kind", "multi"), _options(labels))


def _voted(labels: Rows) -> dict[str, bool]:
    """Take each option of each task as a yes or no. A tied vote is a no."""
    lead: Counter[str] = Counter()
    for _, unit, ticked in _ticks(labels, _options(labels)):
        lead[unit] += 1 if ticked else -1
    return {unit: margin > 0 for unit, margin in lead.items()}


def multi_f1(folder: Path) -> float:
    """Return the micro F1 of `crowdqa aggregate --kind multi` on one set."""
    labels = rows(folder / "labels.csv")
    return _f1(_picked(labels), _true_units(folder, _options(labels)))


def _multi(folder: Path) -> list[str]:
    labels = rows(folder / "labels.csv")
    options = _options(labels)
    units = [
        {"task": unit, "worker": row["worker"], "label": int(ticked)}
        for row, unit, ticked in _ticks(labels, options)
    ]
    methods = (_picked(labels), _voted(labels), _peer("DawidSkene", units))
    return [folder.name, *(f"{_f1(one, _true_units(folder, options)):.1f}" for one in methods)]


def _outnumbered(web: Path) -> Iterable[list[str]]:
    """Yield a row for web, with each level as an option, and one for each simulated crowd."""
    labels = rows(web / "labels.csv")
    scores = {"web, read as picks": _beside_forms(labels, _true_units(web, _options(labels)))}
    for shape in ((15, 80, 80), (200, 12, 24), (400, 5, 32)):
        name = "{} tasks, {} labels each, {} workers".format(*shape)
        runs = [simulated_f1(seed, *shape) for seed in range(_SEEDS)]
        scores[name] = list(map(fmean, zip(*runs, strict=True)))
    return ([name, *(f"{f1:.1f}" for f1 in own)] for name, own in scores.items())


def simulated_f1(seed: int, tasks: int, labels: int, workers: int) -> list[float]:
    """Return the F1 of crowdqa, the vote and each form alone, where few workers are able."""
    truth, said = kinds_simulated.picks(seed, tasks, labels, workers)
    given = [
        {"task": f"t{task}", "worker": f"w{worker}", "label": "|".join(f"o{o}" for o in picked)}
        for task, worker, picked in said
    ]
    units = {f"t{t}|o{o}": bool(true) for (t, o), true in np.ndenumerate(truth)}
    return _beside_forms(given, units)


def _beside_forms(labels: Rows, truth: Mapping[str, bool]) -> list[float]:
    options = _options(labels)
    workers = {name: number for number, name in enumerate({row["worker"]: 0 for row in labels})}
    answers: dict[str, dict[int, list[str]]] = defaultdict(dict)
    for row in labels:
        answers[row["task"]][workers[row["worker"]]] = list(filter(None, row["label"].split("|")))
    two_coin = TwoCoin(Picks(options))
    two_coin.fit(dict(enumerate(map(Task, answers.values()))))
    found = zip(answers, two_coin.results(range(len(answers))), strict=True)
    plain = _units([{"task": task, "label": "|".join(one.label)} for task, one in found], options)
    units = [(unit, row["worker"], ticked) for row, unit, ticked in _ticks(labels, options)]
    fitted = DARE().fit(tuple(zip(*units, strict=True))).tasks_
    dare = {str(unit): bool(one.label) for unit, one in fitted.items()}
    return [_f1(one, truth) for one in (_picked(labels), _voted(labels), plain, dare)]


def _f1(picked: Mapping[str, bool], truth: Mapping[str, bool]) -> float:
    said, true = np.array([(picked[unit], truth[unit]) for unit in truth], bool).T
    return float(200 * (said & true).sum() / (said.sum() + true.sum()))


def _percent_right(best: Mapping[str, list[str]], folder: Path) -> float:
    """Score each task's best labels. If k of them tie and one is true, the task scores 1/k."""
    truth = rows(folder / "truth.csv")
    return 100 * fmean(best[r["task"]].count(r["label"]) / len(best[r["task"]]) for r in truth)


def rating_percent_right(folder: Path) -> float:
    """Return how often `crowdqa aggregate --kind rating` gives the true level."""
    found = _rate(folder / "labels.csv")
    return _percent_right({row["task"]: [row["label"]] for row in found}, folder)


def _ordered(folder: Path) -> list[str]:
    labels = rows(folder / "labels.csv")
    vote = {task: multimode(given) for task, given in _by_task(labels).items()}
    theirs = {task: [label] for task, label in _peer("DawidSkene", labels).items()}
    right = (rating_percent_right(folder), *(_percent_right(one, folder) for one in (vote, theirs)))
    return [folder.name, *(f"{percent:.1f}" for percent in right)]


def _correlations(ordered: list[Path], sliders: list[Path]) -> Iterable[list[str]]:
    for folder in (*ordered, *sliders):
        for points in (None, 3, 5, 7) if folder in sliders else (None,):
            ours, mean, covered = rating_correlations(folder, points)
            name = f"{folder.name}, rounded to {points} points" if points else folder.name
            yield [name, f"{ours:.3f}", f"{mean:.3f}", f"{covered:.0%}"]


def rating_correlations(folder: Path, points: int | None = None) -> tuple[float, float, float]:
    """Return how our scores and the means correlate with the truth, and our intervals' coverage.

    With `points`, the ratings are first rounded to a scale of that many.
    """
    labels = rows(folder / "labels.csv")
    truth = {row["task"]: float(row["label"]) for row in rows(folder / "truth.csv")}
    if points:
        values = np.array([float(row["label"]) for row in labels])
        low, step = values.min(), np.ptp(values) / (points - 1)
        levels = np.rint((values - low) / step).astype(int)
        labels = [row | {"label": str(level)} for row, level in zip(labels, levels, strict=True)]
        truth = {task: (true - low) / step for task, true in truth.items()}
    found = _rate(labels)
    scores = {row["task"]: float(row["score"]) for row in found}
    means = {task: fmean(map(float, given)) for task, given in _by_task(labels).items()}
    ours, mean = (correlation([of[t] for t in truth], [*truth.values()]) for of in (scores, means))
    return ours, mean, _covered(found, "task", truth)


def _covered(found: Rows, key: str, truth: Mapping[str, float], prefix: str = "") -> float:
    return fmean(
        float(row[f"{prefix}low"]) <= truth[row[key]] <= float(row[f"{prefix}high"])
        for row in found
        if row[key] in truth
    )


def _item_truth(folder: Path) -> dict[str, float]:
    path = folder / "truth.csv"
    return {row["item"]: float(row["score"]) for row in rows(path)} if path.exists() else {}


def percent_in_order(folder: Path, *, best_first: bool = False) -> tuple[float, float]:
    """Return the percent of pairs that `crowdqa rank` and the share of wins put in order.

    With `best_first`, each row of the file first has its truly better item moved to the left.
    """
    given, truth = rows(path := folder / "comparisons.csv"), _item_truth(folder)
    for row in given if best_first else ():
        row["left"], row["right"] = sorted((row["left"], row["right"]), key=lambda i: -truth[i])
    ours = {row["item"]: float(row["score"]) for row in run_command(rank.main, given)}
    wins = share_of_wins(Comparison(*row) for row in read_comparisons(path, Options()).rows)
    return in_order(ours, truth), in_order(wins, truth)


def _ranking(folder: Path) -> list[str]:
    given, truth = rows(folder / "comparisons.csv"), _item_truth(folder)
    peers = (in_order(_peer(method, given), truth) for method in _RANKERS.values())
    return [folder.name, *(f"{percent:.1f}" for percent in (*percent_in_order(folder), *peers))]


def _chosen_pairs(folder: Path) -> list[str]:
    recorded = read_comparisons(folder / "comparisons.csv", Options()).rows
    return [folder.name, *savings([Comparison(*row) for row in recorded], _item_truth(folder))]


def _coverage() -> Iterable[list[str]]:
    def cells(cover: Callable[[int, int], float], sizes: Sequence[int]) -> list[str]:
        return [f"{fmean(cover(seed, size) for seed in range(_SEEDS)):.1%}" for size in sizes]

    yield ["0 to 100; 3, 5, 10 labels", *cells(partial(_rating_cover, 100), (3, 5, 10))]
    yield ["7 points; 3, 5, 10 labels", *cells(partial(_rating_cover, 6), (3, 5, 10))]
    yield ["5 points; 3, 5, 10 labels", *cells(partial(_rating_cover, 4), (3, 5, 10))]
    yield ["ranks of 50 items; 500, 2,000, 5,000 pairs", *cells(_rank_cover, (500, 2000, 5000))]


def _rating_cover(top: int, seed: int, labels: int) -> float:
    """Return the coverage when ratings, but not the truth, are whole numbers from 0 to `top`."""
    truth, said = kinds_simulated.ratings(seed, 500, labels)
    given = [{"task": f"t{t}", "worker": f"w{w}", "label": str(round(top * r))} for t, w, r in said]
    return _covered(_rate(given), "task", {f"t{t}": top * true for t, true in enumerate(truth)})


def _rank_cover(seed: int, count: int) -> float:
    truth, said = kinds_simulated.comparisons(seed, 50, count)
    names = ("worker", "left", "right", "label")
    given = [dict(zip(names, map(str, row), strict=True)) for row in said]
    ranks = {str(item): place for place, item in enumerate(np.argsort(-truth), 1)}
    return _covered(run_command(rank.main, given), "item", ranks, "rank_")
