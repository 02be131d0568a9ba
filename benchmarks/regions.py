"""Measure the merging of spans and boxes: accuracy, confidence, buying, models and cost."""

import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from statistics import fmean
from time import process_time

import numpy as np

from crowdqa.cli import aggregate, replay
from inference.fitting import QuestionModel
from inference.kinds.protocol import Task, TaskEstimate
from inference.kinds.scales import Prediction
from inference.sources.predictions import HeldPredictions

from . import regions_baselines as baselines
from .data import rows
from .kinds import run_command
from .regions_simulated import CROWDS, Marked, Regions, predictions_of, question_of, simulate
from .report import table

# Each set's folder, and the pattern of its texts' tokens.
SETS = {"spans/conll": r"\S+", "spans/opinions": r"\S", "boxes/objects": ""}
# The share of the true regions that each simulated model spoils.
_MODELS = {"a good model": 0.15, "a weak model": 0.5, "a useless model": 1.0}
_SEEDS, _CHECKS, _GOLD, _MOST_TASKS = 3, 100, 50, 600


def run(data: Path) -> None:
    folders = [data.parent / "more-data" / name for name in SETS]
    peers = ["Dawid-Skene on regions", "Dawid-Skene on tokens", "SegmentationMajorityVote"]
    table(["F1", "crowdqa", "majority", "best vote", *peers], map(accuracy, folders))
    table(["simulated, F1 / the vote's", "labels", "spans", "passages", "boxes"], simulated())
    stated = ["regions: stated", "right", "error", "tasks: stated", "right", "error"]
    table(["confidence", "checks", *stated], (row for f in folders for row in confidence(f)))
    table(["replay", "labels a task", "F1", "majority of all labels"], map(replayed, folders))
    table(
        ["F1", "model alone", "with 1 label", "3 labels", f"3 labels and {_GOLD} gold tasks"],
        (row for folder in folders for row in with_models(folder)),
    )
    table(["one task, 5 answers", "regions", "fit, ms", "update, ms", "fit, µs a region"], cost())


@cache
def load(folder: Path) -> Marked:
    """Read a set. A task's number is its place in truth.csv."""
    kind, truth = folder.parent.name, rows(folder / "truth.csv")
    texts = {r["task"]: r["text"] for r in rows(folder / "tasks.csv")} if kind == "spans" else {}
    answers: dict[str, dict[int, list[dict[str, str]]]] = {row["task"]: {} for row in truth}
    workers: dict[str, int] = {}
    for row in rows(folder / "labels.csv"):
        worker = workers.setdefault(row["worker"], len(workers))
        answers[row["task"]][worker] = json.loads(row["label"])
    labels = {one["label"] for own in answers.values() for given in own.values() for one in given}
    tasks = dict(enumerate(Task(own, text=texts.get(key, "")) for key, own in answers.items()))
    return Marked(question_of(kind, sorted(labels)), tasks, [json.loads(r["label"]) for r in truth])


def aggregated_f1(folder: Path) -> float:
    """Return the F1 of `crowdqa aggregate` on one set, with no gold and no option."""
    found = run_command(aggregate.main, folder / "labels.csv", *_options(folder))
    labels = {row["task"]: json.loads(row["label"]) for row in found}
    return load(folder).f1([labels[row["task"]] for row in rows(folder / "truth.csv")])


def accuracy(folder: Path) -> list[str]:
    marked, token = load(folder), _token(folder)
    scores = [aggregated_f1(folder), *baselines.votes(marked, token)]
    scores.append(marked.f1(baselines.dawid_skene_on_regions(marked)))
    if token:
        last = [f"{marked.f1(baselines.dawid_skene_on_tokens(marked, token)):.1f}", ""]
    else:
        last = ["", f"{marked.f1(baselines.vote_on_masks(marked)):.1f}"]
    return [folder.name, *(f"{score:.1f}" for score in scores), *last]


def simulated() -> Iterator[list[str]]:
    def cell(kind: str, crowd: str, labels: int) -> str:
        runs = [
            simulate(kind, CROWDS[crowd], tasks=100, labels=labels, seed=seed)
            for seed in range(_SEEDS)
        ]
        ours, vote = np.mean([(one.f1(one.fitted()), one.f1(one.voted())) for one in runs], axis=0)
        return f"{ours:.1f} / {vote:.1f}"

    for crowd in CROWDS:
        for labels in (3, 5):
            cells = (cell(kind, crowd, labels) for kind in ("spans", "passages", "boxes"))
            yield [crowd, str(labels), *cells]


def confidence(folder: Path) -> Iterator[list[str]]:
    """Yield a row without checks, and one with. The checked tasks are scored in neither."""
    marked = load(folder)
    order = np.random.default_rng(0).permutation(len(marked.tasks)).tolist()
    for checks in (0, _CHECKS):
        model, rest = QuestionModel(marked.question.estimator()), order[_CHECKS:]
        gold = {key: marked.tasks[key]._replace(gold=marked.truth[key]) for key in order[:checks]}
        model.fit(marked.tasks | gold)
        model.recalibrate(dict.fromkeys(gold, 0), marked.is_right)
        found = dict(zip(rest, (one.estimate for one in model.findings(rest)), strict=True))
        figures = (figure for own in calibration(marked, found) for figure in own)
        yield [folder.name, str(checks), *(f"{figure:.1f}" for figure in figures)]


def calibration(marked: Marked, found: dict[int, TaskEstimate]) -> list[tuple[float, float, float]]:
    """Return the mean confidence, the percent right and the error, of regions and then of tasks.

    The error is the mean gap between the first two, in ten equal groups by confidence.
    """
    regions, tasks = list[tuple[float, bool]](), list[tuple[float, bool]]()
    for key, one in found.items():
        stated = [region["confidence"] for region in one.details["regions"]]
        regions += zip(stated, marked.are_right(key, one.label), strict=True)
        tasks.append((one.confidence or 0.0, marked.is_right(key, one.label)))
    figures = []
    for claims in (regions, tasks):
        pairs = 100 * np.array(sorted(claims, key=lambda claim: claim[0]))
        gaps = [abs(np.subtract(*group.mean(axis=0))) for group in np.array_split(pairs, 10)]
        figures.append((pairs[:, 0].mean(), pairs[:, 1].mean(), fmean(gaps)))
    return figures


def replayed(folder: Path) -> list[str]:
    truth = ["--truth", str(folder / "truth.csv"), "--policy", "project", "--json"]
    with redirect_stdout(io.StringIO()) as printed:
        replay.main([str(folder / "labels.csv"), *truth, *_options(folder)])
    found, majority = json.loads(printed.getvalue()), baselines.votes(load(folder), _token(folder))
    figures = f"{found['labels_per_task']:.2f}", f"{100 * found['f1']:.1f}", f"{majority[0]:.1f}"
    return [folder.name, *figures]


def with_models(folder: Path) -> Iterator[list[str]]:
    """Yield a row for each model, on the set's first tasks. Those that get gold are not scored."""
    marked = load(folder)
    tasks = {key: task for key, task in marked.tasks.items() if key < _MOST_TASKS}
    marked = Marked(marked.question, tasks, marked.truth[:_MOST_TASKS])
    three = marked.thinned(3)
    gold = {key: three.tasks[key]._replace(gold=marked.truth[key]) for key in range(_GOLD)}
    sets = marked.thinned(1), three, three._replace(tasks=three.tasks | gold)

    def f1(labels: Sequence[Regions | None]) -> str:
        return f"{marked.f1(labels, start=_GOLD):.1f}"

    yield [f"{folder.name}, no model", "", *(f1(one.fitted()) for one in sets)]
    for name, errors in _MODELS.items():
        said = predictions_of(marked, errors, seed=0)
        yield [f"{folder.name}, {name}", f1(said), *(f1(blended(one, said)) for one in sets)]


def blended(marked: Marked, said: Sequence[Regions]) -> list[Regions | None]:
    """Return the labels of a crowd together with one model's answer to each task."""
    held = HeldPredictions({key: {0: Prediction(label)} for key, label in enumerate(said)})
    model = QuestionModel(marked.question.estimator(), predictions=held)
    model.fit(marked.tasks)
    return [one.estimate.label for one in model.findings(list(marked.tasks))]


def cost() -> Iterator[list[str]]:
    for kind, regions in (("spans", 208), ("spans", 2083), ("boxes", 50), ("boxes", 500)):
        marked = simulate(kind, CROWDS["careful"], tasks=1, labels=5, regions=regions)
        size = f"{round(len(marked.tasks[0].text), -3):,} characters"
        yield [size if kind == "spans" else "a picture", *_costs(marked)]
    yield [
        "a picture",
        *_costs(simulate("boxes", CROWDS["careful"], tasks=1, labels=5, regions=4000)),
    ]


def _costs(marked: Marked) -> list[str]:
    """Time a fit, and a new process's update from stored state, each with its results."""
    stored = marked.question.estimator()
    stored.fit(marked.tasks)
    state = stored.pack([0])

    def fit() -> None:
        marked.fitted()

    def update() -> None:
        estimator = marked.question.estimator()
        estimator.restore(state.crowd, lambda _: state.tasks, lambda _: state.workers)
        estimator.absorb(marked.tasks)
        estimator.results([0])

    regions, (fitting, updating) = len(marked.truth[0]), map(_least_seconds, (fit, update))
    figures = (regions, 1e3 * fitting, 1e3 * updating, 1e6 * fitting / regions)
    return [f"{figure:,.0f}" for figure in figures]


def _least_seconds(work: Callable[[], None]) -> float:
    times = [process_time()]
    for _ in range(2):
        work()
        times.append(process_time())
    return float(np.diff(times).min())


def _token(folder: Path) -> str:
    return SETS[f"{folder.parent.name}/{folder.name}"]


def _options(folder: Path) -> list[str]:
    texts = ["--texts", str(folder / "tasks.csv")] if _token(folder) else []
    return ["--kind", folder.parent.name, *texts]
