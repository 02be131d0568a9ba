"""The base of the kinds that fit two forms of model, and let left-out answers weigh them.

Both forms predict each answer from the other answers to its task, and from its worker's answers to
other tasks. The rival form's *lead* is how much better it does that than the plain form, in
standard errors. Each kind turns the lead into weights, which stay as they are until the next fit.
This is the comparison of Vehtari, Gelman and Gabry, "Practical Bayesian Model Evaluation Using
Leave-One-Out Cross-Validation and WAIC", 2017.
"""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, Protocol

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..routing.policy import Closure, Policy
from ..routing.snapshot import Blob, CorruptError, seal, unseal_floats
from . import blobs
from .messages import Beliefs, LeftOut, MessageEstimator, as_results
from .protocol import Estimator, OnSweep, Reader, Skill, State, Task, TaskEstimate


class Form(Protocol):
    """What a rival form must do. The methods mean what they do in `MessageEstimator`."""

    def fit_leaving_out(self, tasks: Mapping[int, Task], on_sweep: OnSweep) -> LeftOut: ...
    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None: ...
    def absorb(self, tasks: Mapping[int, Task]) -> list[int]: ...
    def beliefs_given(self, ids: Sequence[int], posterior: Floats) -> list[bytes]: ...
    def stable(self, ids: Sequence[int], policy: Policy) -> Bools: ...
    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]: ...
    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State: ...
    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats: ...


def lead_of(task: Ints, advantage: Floats) -> float:
    """Return the sum of these answers' advantages, in standard errors.

    The answers to one task are not independent, so the error comes from the sums over tasks.
    """
    by_task = np.bincount(task, advantage)
    squares = float(by_task @ by_task)
    return float(by_task.sum()) / squares**0.5 if squares else 0.0


class TwoForms(Estimator):
    """Keeps both forms up to date, and stores their state side by side in the same blobs.

    A rival form whose weight is 0 is neither updated nor stored.
    """

    # These fields of a worker's skill are averaged over the forms. The rest are the plain form's.
    _averaged_skills: tuple[str, ...]

    def __init__(self, plain: MessageEstimator, rival: Form, *, comparisons: int = 1) -> None:
        """Join two forms. A kind may compare them in several ways, each of which gives a lead."""
        self._plain, self._rival, self._leads = plain, rival, np.zeros(comparisons)

    @abstractmethod
    def _weight_at(self, leads: Floats) -> float:
        """Return the weight that the rival form gets when it has these leads."""

    @abstractmethod
    def _compare(self, plain: LeftOut, rival: LeftOut) -> list[float]:
        """Return the rival form's lead in each comparison."""

    @abstractmethod
    def _answers(
        self, ids: Sequence[int], tasks: Beliefs, posterior: Floats | None = None
    ) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        """Return each task's label, confidence and details.

        `tasks` holds the plain form's beliefs. A `posterior` takes the place of the forms' own.
        """

    @property
    def weight(self) -> float:
        """The rival form's share in the results, from 0 to 1."""
        return self._weight_at(self._leads)

    def fit(self, tasks: Mapping[int, Task], on_sweep: OnSweep = None) -> bool:
        plain = self._plain.fit_leaving_out(tasks, on_sweep)
        rival = self._rival.fit_leaving_out(tasks, on_sweep)
        self._leads[:] = self._compare(plain, rival) if plain.checked.any() else 0.0
        return plain.converged and (rival.converged or not self.weight)

    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None:
        self._leads, crowds = self._split_crowd(crowd)
        forms = self._forms(self._leads)
        readers = (_readers_of_parts(read, len(forms)) for read in (read_tasks, read_workers))
        for form, *stored in zip(forms, crowds, *readers, strict=True):
            form.restore(*stored)

    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        return sorted(
            {worker for form in self._forms(self._leads) for worker in form.absorb(tasks)}
        )

    def results(self, ids: Sequence[int]) -> list[TaskEstimate]:
        tasks = self._plain.beliefs(ids)
        return as_results(tasks, *self._answers(ids, tasks))

    def restate(
        self, ids: Sequence[int], posterior: Floats
    ) -> tuple[list[TaskEstimate], list[bytes]]:
        tasks = self._plain.beliefs(ids).without_gold()
        label, confidence, details = self._answers(ids, tasks, posterior)
        results = map(TaskEstimate, label, confidence.tolist(), tasks.counts.tolist(), details)
        beliefs = (form.beliefs_given(ids, posterior) for form in self._forms(self._leads))
        return list(results), list(map(blobs.join, zip(*beliefs, strict=True)))

    def unaided(self, ids: Sequence[int]) -> list[TaskEstimate]:
        tasks = self._plain.beliefs(ids).without_gold()
        return as_results(tasks, *self._answers(ids, tasks))

    def closures(self, ids: Sequence[int], policy: Policy) -> list[Closure]:
        """Return why each task needs no more answers, or OPEN.

        The form with the greater weight says whether more answers are worth their price.
        """
        tasks = self._plain.beliefs(ids)
        stable = (self._rival if self.weight > 0.5 else self._plain).stable(ids, policy)
        confidence = self._answers(ids, tasks)[1]
        return list(map(Closure, policy.closures_given(tasks.counts, confidence, stable)))

    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]:
        skills, weight = self._plain.skills(workers), self.weight
        for key, rival in self._rival.skills(skills).items() if weight else ():
            own = skills[key]._asdict()
            for name in self._averaged_skills:
                own[name] += weight * (getattr(rival, name) - own[name])
            skills[key] = Skill(**own)
        return skills

    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State:
        states = [form.pack(ids, workers) for form in self._forms(self._leads)]
        crowds, *others = zip(*states, strict=True)
        return State(
            blobs.join([seal(self._leads.astype("<f8")), *crowds]),
            *({key: blobs.join([of[key] for of in own]) for key in own[0]} for own in others),
        )

    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats:
        leads = np.zeros_like(self._leads)
        crowds = [b""] * len(self._forms(leads))
        with suppress(CorruptError):
            leads, crowds = self._split_crowd(crowd)
        forms, weight = self._forms(leads), self._weight_at(leads)
        people, tasks = (blobs.split_or_blank(given, len(forms)) for given in (workers, beliefs))
        gains = [
            form.gains(crowds[at], [own[at] for own in people], [own[at] for own in tasks])
            for at, form in enumerate(forms)
        ]
        return (1 - weight) * gains[0] + weight * gains[-1]

    def _forms(self, leads: Floats) -> list[Form]:
        return [self._plain, self._rival] if self._weight_at(leads) else [self._plain]

    def _split_crowd(self, crowd: Blob) -> tuple[Floats, list[bytes]]:
        """Return the stored leads, and the stored crowd of each form that has any weight."""
        head, *crowds = blobs.split(crowd)
        leads = unseal_floats(head, len(self._leads)).copy()
        if len(crowds) != len(self._forms(leads)):
            raise CorruptError("The model's state was stored for another kind of question.")
        return leads, crowds


def _readers_of_parts(read: Reader, count: int) -> list[Reader]:
    """Return a reader for each part of joined blobs. Between them they fetch each blob once."""

    @lru_cache(maxsize=1)
    def fetch(ids: frozenset[int]) -> dict[int, list[bytes]]:
        return {key: blobs.split(blob, count) for key, blob in read(ids).items()}

    def read_part(at: int, ids: Collection[int]) -> Mapping[int, Blob]:
        return {key: parts[at] for key, parts in fetch(frozenset(ids)).items()}

    return [partial(read_part, at) for at in range(count)]
