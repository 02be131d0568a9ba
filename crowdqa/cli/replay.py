"""`crowdqa replay` shows what routing would have bought from a recorded crowd, and how well."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inference.engine.encoding import encode
from inference.kinds.choice import Choice, tasks_of
from inference.kinds.protocol import Estimator, Task, TaskEstimate
from inference.learner.inputs import Inputs
from inference.learner.project import checks_of
from inference.replay.buyer import replay, spending
from inference.routing.policy import DEFAULT_STOPPING, DEFAULTS, Closure, Policy
from inference.routing.stopping import PRICES
from inference.sources.predictions import HeldPredictions

from ..kinds import Comparison
from . import files, learner, predictions
from .common import add_reading_options, progress_bar
from .kind_options import add_kind_options, check_kind_options
from .labelled_file import LabelledFile, load_with_truth
from .second_file import add_file_options

_BUDGET = 3
_PLOTTED = 6  # This many budgets are tried for each curve.


class _Recording(NamedTuple):
    """What is replayed. A task's id is its place in `keys`."""

    labelled: LabelledFile
    keys: list[str]
    tasks: dict[int, Task]
    new_estimator: Callable[[], Estimator]
    truth: dict[str, str]  # Each scored task's true answer, as a cell.
    inputs: Inputs | None  # What the learner reads, if there is to be one.


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa replay",
        description="Show what routing would have bought from a recorded crowd, and its accuracy.",
    )
    parser.add_argument(
        "labels", type=Path, help="task,worker,label rows, or another tool's export"
    )
    parser.add_argument(
        "--truth",
        type=Path,
        required=True,
        metavar="FILE",
        help="task,label rows, used only to score",
    )
    add_kind_options(parser)
    parser.add_argument(
        "--policy",
        choices=("entropy", "fixed", "project"),
        default="entropy",
        help="spend a budget by routing or evenly, or buy what a new project would",
    )
    parser.add_argument(
        "--stopping",
        choices=(*PRICES, "confidence"),
        help=f"with --policy project, when to stop buying (default {DEFAULT_STOPPING})",
    )
    parser.add_argument(
        "--labels-per-task",
        type=float,
        metavar="N",
        help=f"the budget (default {_BUDGET}, and none with --policy project)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S")
    parser.add_argument(
        "--selectivity",
        type=float,
        metavar="SHARE",
        help="of workers to turn away; 0 for none (default: what the supply of workers allows, "
        "and none with --policy project or --predictions)",
    )
    parser.add_argument("--quiz", action="store_true", help="each task has options of its own")
    parser.add_argument(
        "--texts",
        type=Path,
        metavar="FILE",
        help="task,text rows, for the learner or for a kind that reads them",
    )
    learner.add_options(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw accuracy against cost for both policies"
    )
    predictions.add_options(parser)
    add_file_options(parser, "truth")
    add_file_options(parser, "texts")
    add_reading_options(parser)
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    given = parser.parse_args(arguments)
    check_kind_options(parser, given, "quiz")
    learner.check_options(parser, given)
    if given.labels_per_task is not None and not 0 < given.labels_per_task <= 10_000:
        parser.error("--labels-per-task must be above 0 and at most 10000")
    if not 0 <= (given.selectivity or 0) < 1 or given.seed < 0:
        parser.error("--selectivity must be from 0 to under 1, and --seed can't be negative")
    if given.stopping and given.policy != "project":
        parser.error("--stopping needs --policy project, since the others spend their whole budget")
    with files.plain_errors("replay"):
        recording = _load(given)
    with files.plain_errors("replay"), progress_bar() as bar:
        step = bar.add_task("Buying labels")

        def run(policy: str, per_task: float | None) -> dict[str, Any]:
            bar.reset(step, total=(per_task or _BUDGET + 1) * len(recording.keys))
            return _run(recording, given, policy, per_task, lambda: bar.advance(step))

        if given.plot:
            _plot(given.plot, run, given.labels_per_task or _BUDGET)
        result = run(given.policy, given.labels_per_task)
    print(json.dumps(result) if given.json else _summary(result))


def _summary(result: dict[str, Any]) -> str:
    line = "{accuracy:.1%} right from {labels:,} labels, {labels_per_task:.2f} a task."
    if not isclose(result["f1"], result["accuracy"]):
        line += " Counted part by part, F1 is {f1:.1%}."
    if "checks" in result:
        line += (
            " Of those labels, {check_labels:,} went to {checks:,} random checks on the models."
            " It used {expert_checks:,} checks by an expert."
        )
    return line.format(**result)


def _load(given: Namespace) -> _Recording:
    labelled = load_with_truth(given.labels, given)
    labels, question = labelled.dataset.labels, labelled.question
    new_estimator: Callable[[], Estimator] = question.estimator
    if given.quiz:
        # Each task has choices of its own, which `encode` works out from the labels.
        possible = predictions.choices_named(labelled.predictions)
        data = encode((labels.task, labels.worker, labels.label), quiz=True, possible=possible)
        keys, tasks, new_estimator = data.tasks, tasks_of(data), partial(Choice.for_data, data)
    else:
        keys = sorted(set(labels.task))
        tasks = labelled.tasks(keys, with_gold=False)
    truth = {key: labelled.known_cell(key) for key in labelled.known}
    inputs = None
    if learner.is_wanted(given):
        inputs = learner.Material.load(given, dict.fromkeys(labels.task)).inputs(keys)
    return _Recording(labelled, keys, tasks, new_estimator, truth, inputs)


def _scores(recording: _Recording, estimates: list[TaskEstimate]) -> dict[str, float]:
    """Score the results by their kind's comparison. An unlabelled task misses all of its truth."""
    labels = {key: one.label for key, one in zip(recording.keys, estimates, strict=True)}
    right, comparisons = 0, []
    for key, truth in recording.truth.items():
        question, label = recording.labelled.asked(key), labels.get(key)
        # In a quiz, a choice that nobody picked has a tuple for its name.
        if label is None or isinstance(label, tuple):
            comparisons.append(Comparison(missed=tuple(question.parts(truth))))
        else:
            comparisons.append(question.compare(question.cell(label), truth))
            right += not comparisons[-1].mistakes
    pooled = Comparison(*(tuple(chain(*parts)) for parts in zip(*comparisons, strict=True)))
    return {"accuracy": right / len(comparisons), "f1": pooled.f1}


def _rules(
    recorded: dict[int, Task], given: Namespace, policy: str, per_task: float | None
) -> tuple[Policy, int | None]:
    """Return the policy and the budget."""
    if policy != "project":
        # With predictions, too few tasks get two labels to tell which workers to turn away.
        selectivity = (given.selectivity or 0.0) if given.predictions else given.selectivity
        return spending(
            recorded, per_task or _BUDGET, fixed=policy == "fixed", selectivity=selectivity
        )
    price = PRICES.get(given.stopping or DEFAULT_STOPPING, 0.0)
    rules = replace(DEFAULTS, price=price, selectivity=given.selectivity or DEFAULTS.selectivity)
    return rules, None if per_task is None else round(per_task * len(recorded))


def _run(
    recording: _Recording,
    given: Namespace,
    policy: str,
    per_task: float | None,
    on_label: Callable[[], None],
) -> dict[str, Any]:
    recorded, predicted, held = recording.tasks, recording.labelled.predicted, None
    rules, budget = _rules(recorded, given, policy, per_task)
    if predicted:
        said = recording.labelled.predictions
        held = HeldPredictions.by_key(recording.keys, said, seed=given.seed)
    buyer = replay(
        recording.new_estimator(),
        recorded,
        rules,
        budget,
        seed=given.seed,
        on_label=on_label,
        inputs=recording.inputs,
        predictions=held,
    )
    estimates = buyer.estimates()
    result: dict[str, Any] = {
        **_scores(recording, estimates),
        "confidence": float(np.mean([one.confidence or 0.0 for one in estimates])),
        "closed": int(np.count_nonzero(buyer.closures != Closure.OPEN)),
        "labels": buyer.spent,
        "labels_per_task": buyer.spent / len(recorded),
        "tasks": len(recorded),
        "scored": len(recording.truth),
        "policy": policy,
        "selectivity": buyer.policy.selectivity,
        "turned_away": buyer.turned_away,
        "paused": len(buyer.paused_after),
        "seed": given.seed,
        "hinted": len(buyer.learned.predictions) if buyer.learned else 0,
        "expert_checks": sum(task.gold is not None for task in buyer.tasks),
    }
    if buyer.model.predictions:
        answers = [len(buyer.tasks[key].answers) for key in checks_of(buyer.model.predictions)]
        result |= {"checks": int(np.count_nonzero(answers)), "check_labels": sum(answers)}
        result["closed_on_models"] = int(np.count_nonzero(buyer.closures == Closure.MODELS))
    if recording.inputs is not None:
        result["learner"] = learner.described(buyer.learned)
        learner.save(buyer.learned, given)
        if buyer.learned and not (given.json or given.plot):
            learner.tell(buyer.learned)
    if predicted and (report := buyer.model.report()):
        result |= {"models": predicted.described(report), "disagree": report.disagree}
        if not (given.json or given.plot):
            predicted.tell(report)
    return result


def _plot(path: Path, run: Callable[[str, float], dict[str, Any]], most: float) -> None:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise ValueError("--plot needs matplotlib: pip install matplotlib") from None
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    budgets = np.linspace(min(1, most), most, min(_PLOTTED, max(round(most), 2))).tolist()
    for policy, name in (("entropy", "Routed by entropy"), ("fixed", "Fixed overlap")):
        points = [run(policy, budget) for budget in budgets]
        axes.plot(
            [p["labels_per_task"] for p in points],
            [100 * p["accuracy"] for p in points],
            "o-",
            label=name,
        )
    axes.set(xlabel="Labels a task", ylabel="Accuracy (%)")
    axes.legend()
    figure.savefig(path)
