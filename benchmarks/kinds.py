"""Multi-selects, ratings and rankings through the commands themselves, beside the peers."""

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
from inference.kinds.ranking import Comparison

from . import kinds_simulated
from .data import rows
from .kinds_pairs import RANDOM_COUNTS, in_order, savings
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
        ["rating, percent right", "crowdqa", "vote", "crowd-kit Dawid-Skene"],
        [_ordered(data / "crowd" / "web")],
    )
    table(
        ["rating, correlation", "crowdqa", "as a slider", "mean", "truth in the interval"],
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


def _command(main: Callable[[list[str]], None], source: Path | Rows, *options: str) -> Rows:
    with TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        path, output = Path(folder, "in.csv"), Path(folder, "out.csv")
        if isinstance(source, Path):
            path = source
        else:
            write_table(path, list(source[0]), (list(row.values()) for row in source))
        main([str(path), *options, "-o", str(output)])
        return rows(output)


def _rate(source: Path | Rows, *options: str) -> Rows:
    return _command(aggregate.main, source, "--kind", "rating", *options)


def _peer(method: str, given: Sequence[Mapping[str, object]]) -> Any:
    return json.loads(run_peer("peer_kinds.py", _PACKAGES, method, given=json.dumps(given)))


def _by_task(labels: Rows) -> dict[str, list[str]]:
    given = defaultdict(list)
    for row in labels:
        given[row["task"]].append(row["label"])
    return given


def _multi(folder: Path) -> list[str]:
    """The baselines take each option of each task as a yes or no. A tied vote is a no."""
    labels = rows(folder / "labels.csv")
    options = sorted({pick for row in labels for pick in row["label"].split("|")} - {""})

    def ticks(given: Rows) -> Iterable[tuple[dict[str, str], str, bool]]:
        for row in given:
            for option in options:
                yield row, f"{row['task']}|{option}", option in row["label"].split("|")

    if (some := folder / "truth_partial.csv").exists():
        truth = {f"{row['task']}|{row['choice']}": row["present"] == "1" for row in rows(some)}
    else:
        truth = {unit: ticked for _, unit, ticked in ticks(rows(folder / "truth.csv"))}
    found = _command(aggregate.main, folder / "labels.csv", "--kind", "multi")
    ours = {unit: ticked for _, unit, ticked in ticks(found)}
    units = [
        {"task": unit, "worker": row["worker"], "label": int(ticked)}
        for row, unit, ticked in ticks(labels)
    ]
    lead: Counter[str] = Counter()
    for _, unit, ticked in ticks(labels):
        lead[unit] += 1 if ticked else -1
    vote = {unit: margin > 0 for unit, margin in lead.items()}
    methods = (ours, vote, _peer("DawidSkene", units))
    return [folder.name, *(f"{_f1(picked, truth):.1f}" for picked in methods)]


def _f1(picked: Mapping[str, bool], truth: Mapping[str, bool]) -> float:
    said, true = np.array([(picked[unit], truth[unit]) for unit in truth], bool).T
    return float(200 * (said & true).sum() / (said.sum() + true.sum()))


def _ordered(folder: Path) -> list[str]:
    """A vote that ties k ways, and holds the truth, scores 1/k."""
    labels = rows(folder / "labels.csv")
    truth = {row["task"]: row["label"] for row in rows(folder / "truth.csv")}
    ours = {row["task"]: [row["label"]] for row in _rate(folder / "labels.csv")}
    vote = {task: multimode(given) for task, given in _by_task(labels).items()}
    theirs = {task: [label] for task, label in _peer("DawidSkene", labels).items()}
    right = (
        np.mean([best[task].count(answer) / len(best[task]) for task, answer in truth.items()])
        for best in (ours, vote, theirs)
    )
    return [folder.name, *(f"{100 * share:.1f}" for share in right)]


def _correlations(ordered: list[Path], sliders: list[Path]) -> Iterable[list[str]]:
    for folder in (*ordered, *sliders):
        labels = rows(folder / "labels.csv")
        truth = {row["task"]: float(row["label"]) for row in rows(folder / "truth.csv")}
        yield [folder.name, *_scores_against(labels, truth)]
        if folder in sliders:
            values = np.array([float(row["label"]) for row in labels])
            points = np.rint(4 * (values - values.min()) / np.ptp(values)).astype(int)
            cut = [row | {"label": str(point)} for row, point in zip(labels, points, strict=True)]
            yield [f"{folder.name}, rounded to 5 points", *_scores_against(cut, truth)[:-1], ""]


def _scores_against(labels: Rows, truth: Mapping[str, float]) -> list[str]:
    values = [float(row["label"]) for row in labels]
    found, slid = _rate(labels), _rate(labels, "--scale", str(min(values)), str(max(values)))
    methods = [{row["task"]: float(row["score"]) for row in one} for one in (found, slid)]
    methods.append({task: fmean(map(float, given)) for task, given in _by_task(labels).items()})
    fits = (correlation([one[task] for task in truth], list(truth.values())) for one in methods)
    return [*(f"{fit:.3f}" for fit in fits), f"{_covered(found, 'task', truth):.0%}"]


def _covered(found: Rows, key: str, truth: Mapping[str, float], prefix: str = "") -> float:
    return fmean(
        float(row[f"{prefix}low"]) <= truth[row[key]] <= float(row[f"{prefix}high"])
        for row in found
        if row[key] in truth
    )


def _item_truth(folder: Path) -> dict[str, float]:
    path = folder / "truth.csv"
    return {row["item"]: float(row["score"]) for row in rows(path)} if path.exists() else {}


def _ranking(folder: Path) -> list[str]:
    given = rows(path := folder / "comparisons.csv")
    ours = {row["item"]: float(row["score"]) for row in _command(rank.main, path)}
    wins = Counter(row["label"] for row in given)
    played = Counter(row[side] for row in given for side in ("left", "right"))
    peers = (_peer(method, given) for method in _RANKERS.values())
    methods = (ours, {item: wins[item] / count for item, count in played.items()}, *peers)
    return [folder.name, *(f"{in_order(scores, _item_truth(folder)):.1f}" for scores in methods)]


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
    """Ratings are rounded to whole numbers from 0 to `top`. The truth is not."""
    truth, said = kinds_simulated.ratings(seed, 500, labels)
    given = [{"task": f"t{t}", "worker": f"w{w}", "label": str(round(top * r))} for t, w, r in said]
    return _covered(_rate(given), "task", {f"t{t}": top * true for t, true in enumerate(truth)})


def _rank_cover(seed: int, count: int) -> float:
    truth, said = kinds_simulated.comparisons(seed, 50, count)
    names = ("worker", "left", "right", "label")
    given = [dict(zip(names, map(str, row), strict=True)) for row in said]
    ranks = {str(item): place for place, item in enumerate(np.argsort(-truth), 1)}
    return _covered(_command(rank.main, given), "item", ranks, "rank_")
