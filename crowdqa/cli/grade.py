"""`crowdqa grade` learns from graded texts, and grades others."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from inference.learner import storage
from inference.learner.inputs import Inputs
from inference.learner.quality import Quality
from inference.learner.ranker import Ranker, ranks_from_best
from inference.learner.tagger import Tagger
from inference.text.screen import oddity_names

from ..formats import Options
from ..kinds.spelling import normalise
from . import files, grader, learner
from .common import add_reading_options, progress_bar, write_chunks, write_table

COLUMNS = ("id", "grade", "score", "rank", "probability", "flags")
_GRADE_HEADERS = ("grade", "mark", "score", "label", "class", "category", "rating")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa grade", description="Learn from graded texts, and write others' grades as CSV."
    )
    parser.add_argument("train", type=Path, nargs="?", help="id,text,grade rows")
    parser.add_argument("test", type=Path, help="id,text rows; - for standard input")
    parser.add_argument("--pass-mark", metavar="GRADE", help="say pass from here up, or else fail")
    parser.add_argument("--order", metavar="F,C,B,A", help="grades that are words, lowest first")
    parser.add_argument("--save", type=Path, metavar="FILE", help="keep the model, as .npz")
    parser.add_argument("--load", type=Path, metavar="FILE", help="a kept model, in place of train")
    learner.add_vector_options(parser)
    files.add_output(parser)
    add_reading_options(parser)
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    given = parser.parse_intermixed_args(arguments)
    if bool(given.train) == bool(given.load):
        parser.error("give TRAIN and TEST, or --load FILE and TEST")
    if given.load and (given.pass_mark or given.order):
        parser.error("a kept model has its own --pass-mark and --order")
    with files.plain_errors("grade"):
        options = Options.among(vars(given))
        tasks = files.load_texts(given.test, _without_grades(options))
        trained = learner.load(given.load) if given.load else _train(given, options)
        keys, texts = [task.key for task in tasks], [task.text for task in tasks]
        rows = list(_rows(trained, keys, learner.inputs_for(trained, given, keys, texts)))
        print(_report(trained.model.quality), file=sys.stderr)
        if flagged := sum(bool(row[-1]) for row in rows):
            files.note(f"{flagged:,} of {len(rows):,} texts are flagged for a person to read.")
        if given.save:
            write_chunks(given.save, [storage.dumps(trained)])
        write_table(given.output, COLUMNS, rows)


def _without_grades(options: Options) -> Options:
    """Return the options for the texts to be graded, which need not have the grades' column."""
    mapping = options.mapping
    if mapping:
        columns = {name: one for name, one in mapping.columns.items() if one.role != "gold"}
        mapping = mapping.model_copy(update={"columns": columns})
    return replace(options, gold_column=None, mapping=mapping)


def _train(given: Namespace, options: Options) -> storage.Saved:
    tasks = files.load_texts(given.train, options)
    if not any(task.gold for task in tasks):
        headers = {normalise(header): header for task in tasks for header in task.extra}
        header = next((headers[name] for name in _GRADE_HEADERS if name in headers), None)
        if header is None or options.gold_column:
            raise ValueError(
                f"{given.train.name} has no grades. Name their column with --gold-column."
            )
        tasks = [replace(task, gold=task.extra.get(header, "").strip()) for task in tasks]
    usable = [task for task in tasks if task.gold and task.text]
    if left_out := len(tasks) - len(usable):
        files.note(f"{given.train.name}: {left_out:,} rows lack a text or a grade, and are unused.")
    order = [name.strip() for name in given.order.split(",")] if given.order else []
    texts, vectors = [task.text for task in usable], None
    if given.encoder:
        vectors = learner.encoded(given.encoder, texts)
    elif given.vectors:
        if learner.own_vectors(given.vectors).tasks is None:
            raise ValueError(f"{given.vectors.name} must name its tasks, as it serves two files.")
        vectors = learner.vectors_of(given.vectors, [task.key for task in usable])
    with progress_bar() as bar:
        bar.add_task("Learning", total=None)
        trained = grader.train(usable, Inputs(texts, vectors), order, given.pass_mark)
    return trained._replace(encoder=given.encoder or "")


def _rows(trained: storage.Saved, keys: list[str], inputs: Inputs) -> Iterator[tuple[Any, ...]]:
    model, rows = trained.model, np.arange(len(keys))
    if isinstance(model, Tagger):
        raise ValueError("This model picks several options. Apply it with `crowdqa classify`.")
    scores, flags = model.scorer.read(inputs)
    rank = probability = [None] * len(keys)
    if isinstance(model, Ranker):
        said, score = np.searchsorted(model.grades, model.decide(scores)), scores[:, 0]
        rank = ranks_from_best(score).tolist()
    else:
        said = np.searchsorted(model.classes, model.decide(scores))
        # With two classes the score is always the second's, so that it sorts from fail to pass.
        score = model.evidence(scores)[rows, 1 if len(model.classes) == 2 else said]
        probability = model.probabilities(scores)[rows, said].round(4).tolist()
    for row, key in enumerate(keys):
        grade, names = trained.names[said[row]], " ".join(oddity_names(int(flags[row])))
        yield key, grade, round(float(score[row]), 4), rank[row], probability[row], names


def _report(quality: Quality) -> str:
    figures = (
        f"balanced accuracy {quality.balanced_accuracy:.3f}, accuracy {quality.accuracy:.3f}"
        if quality.spearman is None
        else f"Spearman {quality.spearman:.3f}, quadratic weighted kappa {quality.kappa:.3f}, "
        f"root mean square error {quality.error:.2f}"
    )
    warning = "" if quality.worth else " Chance could have done that: don't rely on these grades."
    rivals = f" It was exactly right {learner.rivalry(quality)}" if len(quality.tried) > 1 else ""
    return f"Cross-validated on {quality.texts:,} texts: {figures}.{rivals}{warning}"
