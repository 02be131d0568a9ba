"""What batches cost in accuracy: a replay with workers who take tasks 20 at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from inference.kinds.choice import Choice
from inference.replay.buyer import Buyer, Recording
from inference.routing.policy import DEFAULTS, NEEDIEST, SUREST, Closure

from .data import DataSet
from .defaults import bought
from .report import table
from .routing import SEEDS, SETS

BATCH = 20


class _BatchBuyer(Buyer):
    """A worker does one task at each arrival, and sends the answers once the hand is empty."""

    def run_in_batches(self, market: Recording) -> None:
        """Buy labels until the market's arrivals end."""
        hands: dict[int, list[int]] = defaultdict(list)
        done: dict[int, list[int]] = defaultdict(list)
        left, self._pending = (
            Counter(market.arrivals.tolist()),
            np.zeros(len(self.closures), np.int64),
        )
        for worker in market.arrivals.tolist():
            if self.closures.all() and self._fitted < self.spent:
                self._refit()
            left[worker] -= 1
            if not hands[worker] and worker not in self.paused_after:
                hands[worker] = self._choose_many(worker, market.offered(worker))
                self._pending[hands[worker]] += 1
            if hands[worker]:
                done[worker].append(hands[worker].pop(0))
            if not (hands[worker] and left[worker]):  # a worker who leaves gives the rest back
                self._pending[hands.pop(worker) + done[worker]] -= 1
                for task in done.pop(worker):
                    self._buy(task, worker, market.answer(worker, task))
        self._refit()

    def _choose_many(self, worker: int, offered: np.ndarray) -> list[int]:
        """Choose a batch as the site does, starting with tasks that have no label on its way."""
        taken = np.array([len(task.answers) for task in self.tasks]) + self._pending
        wanted = (self.closures == Closure.OPEN) & (taken < self.policy.max_labels)
        wanted &= (self._pending == 0) | (taken < self.policy.surely_needed())
        chosen: list[int] = []
        for rows in (wanted & (self._pending == 0), wanted & (self._pending > 0)):
            tasks, size = offered[rows[offered]], 3 * BATCH
            tasks = tasks[np.argsort(-self._need[tasks])]
            tasks = np.union1d(tasks[:size], tasks[-size * SUREST // NEEDIEST :])
            if len(tasks) and len(chosen) < BATCH:
                values = self._values(worker, tasks, self._pending[tasks])
                chosen += tasks[np.argsort(-values)].tolist()
        return chosen[:BATCH]


def _in_batches(
    folder: Path, seed: int, *, in_turn: bool = False, come_back: bool = False
) -> tuple[float, float]:
    one = DataSet.load(folder)
    data = one.encoded
    tasks = list(one.recorded.values())
    buyer = _BatchBuyer(Choice.for_data(data), DEFAULTS, tasks, budget=None, seed=seed)
    recording = Recording(one.recorded, seed)
    if in_turn:  # each worker finishes a batch before the next worker takes one
        runs = [
            [worker] * min(BATCH, count - start)
            for worker, count in enumerate(np.bincount(data.worker).tolist())
            for start in range(0, count, BATCH)
        ]
        order = np.random.default_rng(seed).permutation(len(runs))
        recording.arrivals = np.concatenate([runs[at] for at in order])
    buyer.run_in_batches(recording)
    spent = 0
    while come_back and buyer.spent > spent:
        spent = buyer.spent
        recording.arrivals = np.random.default_rng([seed, spent]).permutation(recording.arrivals)
        buyer.run_in_batches(recording)
    return buyer.spent / len(one.answers), one.percent_right(buyer)


_WAYS: dict[str, Callable[[Path, int], tuple[float, float]]] = {
    "one at a time": bought,
    f"batches of {BATCH}, in turn": partial(_in_batches, in_turn=True),
    "all at once": _in_batches,
    "all at once, coming back": partial(_in_batches, come_back=True),
}


def run(data: Path) -> None:
    folders = [data / "crowd" / name for name in SETS]
    means = np.array(
        [
            [np.mean([buy(folder, seed) for seed in SEEDS], axis=0) for buy in _WAYS.values()]
            for folder in folders
        ]
    )
    table(
        ["labels a task, percent right", *_WAYS],
        (
            [name, *(f"{labels:.2f}, {right:.1f}" for labels, right in row)]
            for name, row in zip([*SETS, "**mean**"], [*means, means.mean(0)], strict=True)
        ),
    )
