"""`crowdqa replay`: what routing would have bought from a recorded crowd, and how right it was."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from inference.engine.encoding import Encoded, encode
from inference.kinds.choice import Choice, tasks_of
from inference.kinds.protocol import Task
from inference.replay.buyer import replay, spending
from inference.routing.policy import DEFAULT_STOPPING, DEFAULTS, Closure, Policy
from inference.routing.stopping import PRICES
from inference.sources.predictions import HeldPredictions

from . import files, predictions
from .common import add_reading_options, progress_bar
from .predictions import Predicted
from .second_file import add_file_options, advice_for, load_with_answers, options_for

_BUDGET = 3
_PLOTTED = 6  # budgets on each curve


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa replay", description=(__doc__ or "").partition(": ")[2].capitalize()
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
        "--texts", type=Path, metavar="FILE", help="task,text rows, for a text model to learn from"
    )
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
    if given.labels_per_task is not None and not 0 < given.labels_per_task <= 10_000:
        parser.error("--labels-per-task must be above 0 and at most 10000")
    if not 0 <= (given.selectivity or 0) < 1 or given.seed < 0:
        parser.error("--selectivity must be from 0 to under 1, and --seed can't be negative")
    if given.stopping and given.policy != "project":
        parser.error("--stopping needs --policy project, since the others spend their whole budget")
    with files.plain_errors("replay"), progress_bar() as bar:
        dataset, truth = load_with_answers(given.labels, given, "truth")
        labels, predicted, possible = dataset.labels, None, []
        if given.predictions:
            predicted = Predicted.load(given, "choice", set(labels.label), dataset.tasks)
            predicted.keep(set(labels.task))
            possible = predictions.choices_named(predicted.by_task())
            predicted.check_choices({name for _, name in possible}, set(labels.label))
        data = encode(
            (labels.task, labels.worker, labels.label), quiz=given.quiz, possible=possible
        )
        texts = _texts(given, data) if given.texts else None
        step = bar.add_task("Buying labels")

        def run(policy: str, per_task: float | None) -> dict[str, Any]:
            bar.reset(step, total=(per_task or _BUDGET + 1) * len(data.tasks))
            return _run(
                data, texts, predicted, truth, given, policy, per_task, lambda: bar.advance(step)
            )

        if given.plot:
            _plot(given.plot, run, given.labels_per_task or _BUDGET)
        result = run(given.policy, given.labels_per_task)
    if given.json:
        print(json.dumps(result))
    else:
        print(
            "{accuracy:.1%} right from {labels:,} labels, {labels_per_task:.2f} a task.".format(
                **result
            )
        )


def _texts(given: Namespace, data: Encoded) -> list[str]:
    with advice_for("texts", path := given.texts):
        tasks = files.load_texts(path, options_for("texts", given))
    known = {task.key: task.text for task in tasks}
    texts = [known.get(key, "") for key in data.tasks]
    if not any(texts):
        raise ValueError(f"{path.name} has no text for any labelled task. Are the ids the same?")
    if missing := texts.count(""):
        files.note(f"{path.name}: {missing:,} of the labelled tasks have no text.")
    return texts


def _rules(
    recorded: dict[int, Task], given: Namespace, policy: str, per_task: float | None
) -> tuple[Policy, int | None]:
    """The policy and the budget."""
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
    data: Encoded,
    texts: list[str] | None,
    predicted: Predicted | None,
    truth: dict[str, str],
    given: Namespace,
    policy: str,
    per_task: float | None,
    on_label: Callable[[], None],
) -> dict[str, Any]:
    recorded, held = tasks_of(data), None
    rules, budget = _rules(recorded, given, policy, per_task)
    if predicted:
        held = HeldPredictions.by_key(data.tasks, predicted.by_task(), seed=given.seed)
    buyer = replay(
        Choice.for_data(data),
        recorded,
        rules,
        budget,
        seed=given.seed,
        on_label=on_label,
        texts=texts,
        predictions=held,
    )
    estimates = buyer.estimates()
    said = {key: one.label for key, one in zip(data.tasks, estimates, strict=True)}
    result: dict[str, Any] = {
        "accuracy": float(np.mean([said.get(key) == answer for key, answer in truth.items()])),
        "confidence": float(np.mean([one.confidence or 0.0 for one in estimates])),
        "closed": int(np.count_nonzero(buyer.closures != Closure.OPEN)),
        "labels": buyer.spent,
        "labels_per_task": buyer.spent / len(data.tasks),
        "tasks": len(data.tasks),
        "scored": len(truth),
        "policy": policy,
        "selectivity": buyer.policy.selectivity,
        "turned_away": buyer.turned_away,
        "paused": len(buyer.paused_after),
        "seed": given.seed,
        "hinted": buyer.hinted,
    }
    if predicted and (report := buyer.model.report()):
        result["closed_on_models"] = int(np.count_nonzero(buyer.closures == Closure.MODELS))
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
