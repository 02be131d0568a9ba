"""`crowdqa replay-test` measures how well a few questions would have replaced a whole test."""

import json
from argparse import ArgumentParser

from inference.aptitude.replay import Replay

from . import files
from .common import progress_bar
from .sheets import add_sheet_arguments, encode_sheet, load_sheet

_QUESTIONS = 10


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa replay-test",
        description="Calibrate on half of the people, give the others a short test from their "
        "recorded answers, and report the error of their estimated full scores.",
    )
    add_sheet_arguments(parser, "LABELS", needs_key=True)
    parser.add_argument("--policy", choices=("adaptive", "static"), default="adaptive")
    parser.add_argument(
        "--questions",
        type=int,
        default=_QUESTIONS,
        metavar="B",
        help=f"how many each person is asked (default {_QUESTIONS})",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="picks the halves")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    given = parser.parse_args(arguments)
    if given.questions < 1 or given.seed < 0:
        parser.error("--questions must be at least 1, and --seed can't be negative")
    with files.plain_errors("replay-test"), progress_bar() as bar:
        bar.add_task("Replaying", total=None)
        dataset, key = load_sheet(given)
        if unkeyed := len(dataset.tasks) - len(key):
            files.note(f"Questions with no key are left out: {unkeyed} of {len(dataset.tasks)}.")
        questions = min(given.questions, len(key))
        if questions < given.questions:
            files.note(f"The test has only {questions} questions, so all are asked.")
        replay = Replay.split(encode_sheet(dataset, key, keyed_only=True), given.seed)
        policy = replay.adaptive if given.policy == "adaptive" else replay.static
        result = {
            "rmse": replay.rmse(policy(questions)),
            "score_sd": float(replay.scores.std()),
            "questions": questions,
            "bank": len(replay.bank),
            "people": len(replay.sheet),
            "policy": given.policy,
            "seed": given.seed,
        }
    summary = (
        "RMSE {rmse:.2f} from {questions} of {bank} questions, on {people:,} people whose "
        "scores have a standard deviation of {score_sd:.2f}."
    )
    print(json.dumps(result) if given.json else summary.format(**result))
