"""What the sources have earned, and what that lets them do on each task."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..arrays import NONE, Bools, Floats, Ints
from .agreement import Agreement, chance_of_being_better
from .batching import Drawn
from .checks import NEW, Support
from .model import JointModel
from .table import Table
from .verdicts import Reading, Verdict, are_promising
from .versions import Versions

# One source may overrule a person once it is this likely to be the better of the two.
_SURELY_BETTER = 0.9
# Sources speak as one below this many voices. Two prompts of one model give nearly the same answers
# without being copies, so voices are counted with a lower power of kappa here than in the weights.
_SEVERAL_VOICES, KINSHIP_POWER = 1.5, 4
_TASKS_AT_ONCE = 5000
_TINY = 1e-6


class Standing(NamedTuple):
    """Where each task of a table stands, by the latest batch among its useful predictions."""

    batch: Ints  # It is NEW if one of those predictions is in no batch yet.
    checked: Bools
    supported: Bools
    refuted: Bools
    may_overrule: Bools  # The result may be an answer that none of its labels gave.
    # A further source, which is still being checked, only repeats what the earlier ones said. That
    # is no reason to open the task if it has closed.
    may_stay: Bools

    @property
    def distrusted(self) -> Bools:
        """A mask of the tasks whose batch's checks are in, and don't support it."""
        return self.refuted | (self.checked & ~self.supported)


class Trust(NamedTuple):
    # These four have an entry for each batch, and then one for the predictions that are in none.
    checked: Bools
    supported: Bools
    refuted: Bools
    sizes: Ints
    promising: bool  # Whether the next batch is likely to be supported.
    better: Bools  # Whether each version has proved better than a person.

    @classmethod
    def of(cls, verdicts: Sequence[Verdict], joint: JointModel, known: Table) -> "Trust":
        """Sum up a fit. `known` has the tasks with labels or gold that it learned from."""
        found = [one.batch.support for one in verdicts]
        return cls(
            np.array([*(one.checked for one in verdicts), False]),
            np.array([*(support is Support.SUPPORTED for support in found), False]),
            np.array([*(support is Support.REFUTED for support in found), False]),
            np.array([*(one.batch.size for one in verdicts), 0]),
            are_promising(verdicts),
            _better_than_a_person(joint, known),
        )

    def standing(self, table: Table, voices: Floats, versions: Versions) -> Standing:
        """Return the tasks' standing, given each prediction's voice."""
        places = versions.places(table.batches)
        # A task that no useful source has predicted goes by the predictions that it has.
        heard = np.where((voices.sum(axis=1) > 0)[:, None], voices > 0, table.batches != NONE)
        latest = np.where(heard, places, 0).max(axis=1)
        earliest = np.where(heard, places, latest[:, None]).min(axis=1)
        several = voices.sum(axis=1) >= _SEVERAL_VOICES
        checked, refuted = self.checked[latest], self.refuted[latest]
        picks, speaks = table.picks, table.per_unit(heard)
        agree = ((picks == np.where(speaks, picks, 0).max(axis=1)[:, None]) | ~speaks).all(axis=1)
        is_repeated = (earliest < latest) & table.by_task(np.logical_and, agree)
        is_undecided = ~(self.supported[latest] | refuted | self.refuted[earliest])
        return Standing(
            batch=np.append(versions.batches, NEW)[latest],
            checked=checked,
            supported=self.supported[latest],
            refuted=refuted,
            may_overrule=checked & (several | (heard & self.better).any(axis=1)),
            may_stay=is_repeated & is_undecided & ~table.is_check,
        )


def readings(
    joint: JointModel,
    table: Table,
    drawn: Sequence[Drawn],
    target: float,
    heartbeat: Callable[[], None],
) -> list[Reading]:
    """Return what each batch's predictions make of its tasks, and how far people bear them out.

    Only gold, and labels given without a suggestion, count as evidence. Where people agree against
    the models, the people are taken to be right, unless gold says otherwise.
    """
    numbers = [one.batch.number for one in drawn]
    sure: dict[int, set[int]] = {number: set() for number in numbers}
    right: dict[int, dict[int, float]] = {number: {} for number in numbers}
    sources: dict[int, set[int]] = {number: set() for number in numbers}
    for column, source in enumerate(table.sources):
        for number in sources.keys() & np.unique(table.batches[:, column]).tolist():
            sources[number].add(source)
    joint = joint.without_shared_errors()
    for batches, part in _by_batch(replace(table, labels=table.blind_labels)):
        heartbeat()
        before, after = _chances(joint, part)
        is_sure = (before >= target) & joint.panel.voices(part).any(axis=1)
        columns = (
            batches,
            part.ids,
            is_sure,
            part.is_answered,
            expit(logit(after) - logit(before)),
        )
        for number, key, is_one, is_answered, chance in zip(
            *(c.tolist() for c in columns), strict=True
        ):
            if is_one and number in sure:
                sure[number].add(key)
            if is_answered and number in right:
                right[number][key] = chance
    return [Reading(frozenset(sources[one]), frozenset(sure[one]), right[one]) for one in numbers]


def _by_batch(table: Table) -> Iterator[tuple[Ints, Table]]:
    """Yield some tasks at a time, each with one of its batches and no prediction from a later one.

    A later source may have been asked about just the checks, so it must not help to pass them.
    """
    never = np.iinfo(np.int64).max
    left = np.where(table.batches > NEW, table.batches, never)
    while len(rows := np.flatnonzero((batch := left.min(axis=1)) < never)):
        for some in np.array_split(rows, -(-len(rows) // _TASKS_AT_ONCE)):
            part = table.take(some)
            kept = (part.batches > NEW) & (part.batches <= batch[some, None])
            columns = np.where(kept, np.arange(len(table.sources)), NONE)
            yield batch[some], part.moved(columns, table.sources)
        left[left == batch[:, None]] = never


def _chances(joint: JointModel, table: Table) -> tuple[Floats, Floats]:
    """Return the probability of the sources' answer to each task, before and after its labels."""
    prior, likelihood = joint.read(table)
    likelihood = np.where(table.gold[:, None] == NONE, likelihood, table.one_hot(table.gold))
    prior = table.smoothed(prior)
    posterior = prior * likelihood / (prior * likelihood).sum(axis=1, keepdims=True)
    # Sources that have lost their weight no longer show in the prior, so their picks stand for it.
    is_heard = table.per_unit(joint.panel.voices(table).sum(axis=1) > 0)
    picked = sum((table.one_hot(picks) for picks in table.picks.T), 0 * prior)
    answer = np.where(is_heard, table.scale.agreement(prior).argmax(axis=1), picked.argmax(axis=1))
    predicted = np.arange(len(prior)), answer
    before, after = (
        table.by_task(np.multiply, table.scale.agreement(shares)[predicted]).clip(_TINY, 1 - _TINY)
        for shares in (prior, posterior)
    )
    return before, after


def _better_than_a_person(joint: JointModel, known: Table) -> Bools:
    """Return whether each column has proved better than a person, where it speaks alone.

    It is judged on all those units, and on the half that it is surest of.
    """
    better, voices = (
        np.zeros(len(known.sources), np.bool_),
        joint.panel.voices(known, KINSHIP_POWER),
    )
    alone = (voices > 0) & (voices.sum(axis=1) < _SEVERAL_VOICES)[:, None]
    if not alone.any():
        return better
    sureness = known.scale.agreement(joint.read(known)[0]).max(axis=1)
    for column in np.flatnonzero(alone.any(axis=0)).tolist():
        agreement = Agreement(known, column)
        if agreement.known.any():
            surest = agreement.known & (sureness >= np.median(sureness[agreement.known]))
            better[column] = any(
                chance_of_being_better(agreement.posterior(1.0 * units)) >= _SURELY_BETTER
                for units in (agreement.known, surest)
            )
    return better
