"""`crowdqa score` computes each person's score on a test, with or without its key."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from inference.aptitude import APTITUDE, Item, analyse, sittings_of
from inference.aptitude.bank import RESPONSES_FOR_A_KEY
from inference.arrays import NONE
from inference.recalibration import LEAST_CHECKS

from ..formats.write import aptitude_tables as tables
from . import files
from .common import progress_bar, write_table
from .sheets import add_sheet_arguments, encode_sheet, load_sheet

# This maps each question to the names of its choices and its item analysis.
Items = dict[str, tuple[Sequence[str], Item]]


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa score",
        description="Write each person's score and ability as CSV. What the key lacks is inferred.",
    )
    add_sheet_arguments(parser, "SHEET", needs_key=False)
    files.add_output(parser)
    for flag, what in (
        ("--questions", "also write each question's key, difficulty and flag here"),
        ("--distractors", "also write who picked each option here"),
    ):
        parser.add_argument(flag, type=Path, metavar="FILE", help=what)
    return parser


def main(arguments: list[str]) -> None:
    given = _parser().parse_args(arguments)
    with files.plain_errors("score"):
        with progress_bar() as bar:
            step = bar.add_task("Reading", total=None)
            dataset, key = load_sheet(given)
            data = encode_sheet(dataset, key)
            bar.update(step, description=f"Fitting {len(dataset.labels):,} responses")
            engine = data.engine(APTITUDE)
            converged = engine.fit().converged
            estimates = (sitting.estimate() for sitting in sittings_of(engine))
            people = dict(zip(data.workers, estimates, strict=True))
            items: Items = {
                data.tasks[task]: (data.choices(task)[: data.named[task]], item)
                for task, item in enumerate(analyse(engine))
            }
        if not converged:
            files.note("The fit had not converged when it stopped, so the figures are approximate.")
        _note_doubts(items)
        if given.questions:
            questions = (
                tables.question_row(q, *items[q]) if q in items else tables.unanswered_row(q)
                for q in dataset.tasks
            )
            write_table(given.questions, tables.QUESTION_COLUMNS, questions)
        if given.distractors:
            listed = (q for q in dataset.tasks if q in items)
            picks = (row for q in listed for row in tables.distractor_rows(q, *items[q]))
            write_table(given.distractors, tables.DISTRACTOR_COLUMNS, picks)
        rows = (
            tables.score_row(name, people[name]) for name in dict.fromkeys(dataset.labels.worker)
        )
        write_table(given.output, tables.SCORE_COLUMNS, rows)


def _note_doubts(items: Items) -> None:
    for task, (choices, item) in items.items():
        if item.suggested != NONE:
            files.note(
                f"{task!r} is keyed {choices[item.question.key]!r}, but the responses point to "
                f"{choices[item.suggested]!r}. Scores follow the key."
            )
    inferred = [item.question for _, item in items.values() if not item.given]
    if inferred and len(items) - len(inferred) < LEAST_CHECKS:
        files.note(
            f"The answers to {len(inferred)} of {len(items)} questions are inferred from what "
            "people chose, and may be a mistake that they share. To check that, give the key to "
            f"{LEAST_CHECKS} or more random questions."
        )
    if thin := sum(question.responses < RESPONSES_FOR_A_KEY for question in inferred):
        files.note(
            f"Abilities leave out the questions with no key and under {RESPONSES_FOR_A_KEY} "
            f"responses: {thin} of {len(items)}."
        )
