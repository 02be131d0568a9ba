"""Part of the benchmark `text`: what ten times the texts cost."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from time import process_time

import numpy as np

from inference.arrays import Floats
from inference.learner.classifier import Classifier
from inference.learner.inputs import Inputs
from inference.learner.ranker import Ranker
from inference.text.simulation import simulated_texts

from .report import table


def run(essays: list[str], grades: Floats) -> None:
    table(["texts", "seconds", "MB", "time grows", "memory grows"], _rows(essays, grades))


def _rows(essays: list[str], grades: Floats) -> Iterator[list[str]]:
    answers = np.random.default_rng(0).integers(5, size=30_000)
    texts, levels = simulated_texts(answers, ordered=True), answers.astype(np.float64)
    cases: dict[str, tuple[int, Callable[[int], object]]] = {
        "ranker, essays": (134, lambda n: Ranker.learn(Inputs(essays[:n]), grades[:n])),
        "classifier, essays": (
            134,
            lambda n: Classifier.learn(Inputs(essays[:n]), (grades[:n] >= 3).astype(np.int64)),
        ),
        "ranker, simulated": (3000, lambda n: Ranker.learn(Inputs(texts[:n]), levels[:n])),
        "classifier, simulated": (
            3000,
            lambda n: Classifier.learn(Inputs(texts[:n]), answers[:n] // 3),
        ),
    }
    for name, (size, work) in cases.items():
        small, large = _cost(partial(work, size)), _cost(partial(work, 10 * size))
        spans = f"{small[0]:.2f} → {large[0]:.2f}", f"{small[1]:.0f} → {large[1]:.0f}"
        yield [f"{name}: {size:,} → {10 * size:,}", *spans, *(f"{r:.1f}×" for r in large / small)]


def _cost(work: Callable[[], object]) -> Floats:
    """Return the processor seconds and the peak of allocated MB.

    Memory is measured in a second run, because tracing slows it.
    """
    start = process_time()
    work()
    seconds = process_time() - start
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak / 1e6])
