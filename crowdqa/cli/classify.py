"""`crowdqa classify` applies a saved model to new texts or vectors. It needs no site."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from inference.arrays import Floats
from inference.learner.inputs import Inputs
from inference.learner.ranker import Ranker
from inference.learner.storage import Saved
from inference.learner.tagger import Tagger

from ..formats import Options
from ..kinds.multi.cells import SEPARATOR
from . import files, learner
from .common import add_reading_options, write_table

COLUMNS = ("task", "label", "confidence")
_AT_ONCE = 5000


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa classify", description="Apply a saved model to new texts, and write CSV."
    )
    parser.add_argument("model", type=Path, help="a project's exported model, or one from --save")
    parser.add_argument("texts", type=Path, nargs="?", help="task,text rows; - for standard input")
    learner.add_vector_options(parser)
    files.add_output(parser)
    add_reading_options(parser)
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    given = parser.parse_intermixed_args(arguments)
    if not (given.texts or given.vectors):
        parser.error("give a file of texts, or --vectors")
    with files.plain_errors("classify"):
        saved = learner.load(given.model)
        keys, inputs = _load(saved, given)
        if not saved.model.quality.worth:
            files.note("In training this model did no better than chance. Don't rely on it.")
        write_table(given.output, COLUMNS, _rows(saved, keys, inputs))


def _load(saved: Saved, given: Namespace) -> tuple[list[str], Inputs]:
    if given.texts:
        tasks = files.load_texts(given.texts, Options.among(vars(given)))
        keys = [task.key for task in tasks]
        return keys, learner.inputs_for(saved, given, keys, [task.text for task in tasks])
    found = learner.own_vectors(given.vectors)
    numbers = [str(row) for row in range(1, len(found.vectors) + 1)]
    return found.tasks or numbers, Inputs(vectors=found.vectors)


def _rows(saved: Saved, keys: Sequence[str], inputs: Inputs) -> Iterator[tuple[object, ...]]:
    for start in range(0, len(keys), _AT_ONCE):
        rows = np.arange(start, min(start + _AT_ONCE, len(keys)))
        scores = saved.model.scorer.read(inputs.take(rows)).scores
        for row, label, confidence in zip(rows.tolist(), *_answers(saved, scores), strict=True):
            # A task with nothing to read gets no answer.
            answer = (None, None) if inputs.is_blank[row] else (label, round(confidence, 4))
            yield keys[row], *answer


def _answers(saved: Saved, scores: Floats) -> tuple[list[str], list[float]]:
    """Return each task's likeliest answer, and its probability."""
    model, names = saved.model, np.array(saved.names, object)
    chances = model.probabilities(scores)
    if isinstance(model, Tagger):
        lists = [SEPARATOR.join(names[own > 0.5]) for own in chances]
        return lists, np.maximum(chances, 1 - chances).prod(axis=1).tolist()
    if isinstance(model, Ranker):
        names = names[np.searchsorted(model.grades, model.bands)]
    return names[chances.argmax(axis=1)].tolist(), chances.max(axis=1).tolist()
