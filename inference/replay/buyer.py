"""Buy labels from a recorded or simulated crowd as the live site would, with no database."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil
from typing import Protocol

import numpy as np

from ..arrays import Floats, Ints
from ..engine.encoding import Encoded
from ..engine.ep import Engine
from ..engine.model import CROWD, QUIZ, Model
from ..kinds.scales import Scale
from ..routing.beliefs import TaskBeliefs, WorkerBeliefs
from ..routing.policy import NEEDIEST, RIVALS, SUREST, Closure, Outlook, Policy, adds_nothing
from ..sources.advice import Advice
from ..sources.table import Said

# A full fit follows each growth of the labels by this share, here and on the site.
REFIT_GROWTH = 0.05


class Market(Protocol):
    """A crowd. It shows a label only when asked for it, and knows no truth that it would tell."""

    def offered(self, worker: int) -> Ints:
        """The tasks that the worker could still answer."""

    def answer(self, worker: int, task: int) -> int: ...


class Recording:
    """Workers arrive in the shuffled order of their labels, and can answer only what they did."""

    def __init__(self, task: Ints, worker: Ints, choice: Ints, seed: int) -> None:
        self.arrivals: Ints = np.random.default_rng(seed).permutation(np.sort(worker))
        self._left: list[dict[int, int]] = [{} for _ in range(int(worker.max()) + 1)]
        for q, p, r in sorted(zip(task.tolist(), worker.tolist(), choice.tolist(), strict=True)):
            self._left[p][q] = r

    def offered(self, worker: int) -> Ints:
        return np.fromiter(self._left[worker], np.int64)

    def answer(self, worker: int, task: int) -> int:
        return self._left[worker].pop(task)


class Buyer:
    """One project's buying, a worker's visit at a time."""

    def __init__(
        self,
        model: Model,
        policy: Policy,
        *,
        choices: Ints,
        classes: int,
        workers: int,
        budget: int | None,
        seed: int,
        texts: Sequence[str] | None = None,
        advice: Advice | None = None,
    ) -> None:
        self.policy, self.budget, self.hinted = policy, budget, 0
        self._advice = advice
        if texts is not None and advice is None:
            self._advice = Advice(Scale(range(classes)), [Said({})] * len(choices), seed=seed)
        self._texts = texts
        self.engine = Engine(model, classes)
        self.engine.store.add_tasks(len(choices), choices)
        self.engine.store.add_workers(workers)
        self.closures: Ints = np.zeros(len(choices), np.int64)
        self.paused_after: dict[int, int] = {}
        self.turned_away = 0
        self._offers: dict[int, float] = {}
        self._rng = np.random.default_rng([seed, 1])
        self._labelled = self._fitted = self._trained = 0
        self._need = policy.need(self.engine, np.arange(len(choices)), self._rng)
        # With advice: the tasks that it has a part in, and the posteriors that routing goes by.
        self._aided = np.zeros(len(choices), np.bool_)
        self._blended = np.zeros(
            (len(choices), choices.max(initial=classes) if self._advice else 0)
        )
        if advice:
            self._refit()

    @property
    def advice(self) -> Advice | None:
        """None while no source has said anything."""
        return self._advice if self._advice and self._advice.blend else None

    def consensus(self) -> tuple[Ints, Floats]:
        return self.advice.consensus(self.engine) if self.advice else self.engine.consensus()

    @property
    def spent(self) -> int:
        return self.engine.store.label_count

    def run(
        self, market: Market, arrivals: Iterable[int], on_label: Callable[[], None] | None = None
    ) -> None:
        for worker in arrivals:
            if self.budget is not None and self.spent >= self.budget:
                break
            if self.closures.all() and self._fitted < self.spent:
                self._refit()  # as a site does in a lull, and some tasks may reopen
            if self.closures.all():
                break
            if worker in self.paused_after:
                continue
            task = self._choose(worker, market.offered(worker))
            if task is not None:
                self._buy(task, worker, market.answer(worker, task))
                if on_label:
                    on_label()
        self._refit()

    def _choose(self, worker: int, offered: Ints) -> int | None:
        offered = self._shortlist(offered[self.closures[offered] == Closure.OPEN])
        if not len(offered):
            return None
        outlook = Outlook.of(
            tasks=len(self.closures),
            closed=int(np.count_nonzero(self.closures)),
            labelled=self._begun(),
            spent=self.spent,
            budget=self.budget,
        )
        beliefs = WorkerBeliefs.of(self.engine, np.array([worker]))
        known = TaskBeliefs.of(self.engine, offered)
        if self.advice:
            known.posterior[:] = self._blended[offered, : known.posterior.shape[1]]
            known.aided = self._aided[offered]
        values = self.policy.values(beliefs, known, outlook, self._rng)[0]
        self._offers.pop(worker, None)
        rivals = np.array(list(self._offers.values())[-RIVALS:])
        self._offers[worker] = offer = float(values.max())
        if self.policy.turns_away(offer, rivals):
            self.turned_away += 1
            return None
        return int(offered[values.argmax()])

    def _begun(self) -> int:
        """How many tasks have an answer, from people or from models."""
        if not self.advice:
            return self._labelled
        return int(np.count_nonzero(self._aided | (self.engine.store.tasks["count"] > 0)))

    def _shortlist(self, tasks: Ints) -> Ints:
        if len(tasks) <= NEEDIEST + SUREST:
            return tasks
        ranked = tasks[np.argpartition(self._need[tasks], [SUREST, -NEEDIEST])]
        return np.concatenate([ranked[:SUREST], ranked[-NEEDIEST:]])

    def _buy(self, task: int, worker: int, choice: int) -> None:
        self._labelled += int(self.engine.store.tasks["count"][task] == 0)
        self.engine.set_label(task, worker, choice)
        if self.spent >= self._fitted * (1 + REFIT_GROWTH):
            self._refit()
        else:
            self._review(self.engine.update())

    def _refit(self) -> None:
        self.engine = self.engine.restarted()
        self.engine.fit()
        if self._advice:
            if self._texts is not None:
                self._take_hints(self._advice, self._texts)
            self._advice.fit(self.engine, self.policy.confidence)
        self._fitted = self.spent
        self._review(np.arange(len(self.closures)))

    def _take_hints(self, advice: Advice, texts: Sequence[str]) -> None:
        from ..text.hints import make_hints, retraining_due  # scipy.sparse is slow to import

        if retraining_due(labels=self.spent, then=self._trained):
            hints, self._trained = make_hints(texts, *self.engine.consensus()), self.spent
            advice.take_hints(hints.choice, hints.weight)
            self.hinted = int(np.count_nonzero(hints.weight))

    def _review(self, tasks: Ints) -> None:
        engine, known = self.engine, None
        if self.advice:
            self.closures[tasks], known = self.advice.read(engine, tasks, self.policy)
            self._aided[tasks] = known.aided
            self._blended[tasks, : known.posterior.shape[1]] = known.posterior
        else:
            self.closures[tasks] = self.policy.closures(engine, tasks)
        self._need[tasks] = self.policy.need(engine, tasks, self._rng, known)
        if not self.policy.fixed:
            workers = engine.store.workers
            for worker in np.flatnonzero(
                adds_nothing(workers["merit"], workers["labels"])
            ).tolist():
                self.paused_after.setdefault(worker, int(workers["labels"][worker]))
                self._offers.pop(worker, None)


def replay(
    data: Encoded,
    policy: Policy,
    budget: int | None = None,
    *,
    seed: int = 0,
    on_label: Callable[[], None] | None = None,
    texts: Sequence[str] | None = None,
    advice: Advice | None = None,
) -> Buyer:
    """Buy from recorded labels until the policy, the budget or the recording ends.

    With `texts`, one for each task, a text model learns from what is bought and gives hints.
    """
    if texts is not None and data.own_choices:
        raise ValueError("A text model needs tasks that share their choices, which a quiz's don't.")
    recording = Recording(data.task, data.worker, data.choice, seed)
    buyer = Buyer(
        CROWD if data.classes else QUIZ,
        policy,
        choices=data.sizes,
        classes=len(data.classes),
        workers=len(data.workers),
        budget=budget,
        seed=seed,
        texts=texts,
        advice=advice,
    )
    buyer.run(recording, recording.arrivals.tolist(), on_label)
    return buyer


def spending(
    data: Encoded, labels_per_task: float, *, fixed: bool = False, selectivity: float | None = None
) -> tuple[Policy, int]:
    """A budget, and a policy that spends all of it because no task closes for confidence."""
    budget = round(labels_per_task * len(data.tasks))
    if fixed:
        return Policy(1, ceil(labels_per_task), 1.0, fixed=True), budget
    if selectivity is None:
        # As choosy as the supply of workers allows, with a margin so that the budget is spent.
        selectivity = float(np.clip(1 - 1.6 * budget / len(data.task), 0.0, 0.85))
    return Policy(1, len(data.workers), 1.0, selectivity=selectivity), budget
