"""Putting new predictions in batches, and drawing each batch's checks.

Predictions that trickle in are gathered for a while, because a batch of one task could only be
checked in full.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..kinds.protocol import Task
from ..kinds.scales import TEXT_MODEL
from .checks import ENOUGH_ANSWERED, NEW, USUAL_CHECKS, Batch, Support, draw, first_draw
from .predictions import BlindSample, Predictions

# If one of the `_RECENT` latest draws was small or is still unchecked, new predictions wait until
# they are for `FULL_BATCH` tasks, or until the last draw is `LONGEST_WAIT` seconds old.
FULL_BATCH, LONGEST_WAIT, _RECENT = 100, 15 * 60.0, 10
# They wait no longer once none has come for this many seconds, as at the end of a model's run.
QUIET = 120.0
# While its checks are inconclusive, a batch draws more, up to this many times the first draw.
_MOST_GROWTH = 8
# A census is judged by a random sample of at most this many of its tasks.
_MOST_OF_CENSUS = 2000
_TASKS_AT_ONCE = 3000


class Drawn(NamedTuple):
    """A batch, with the tasks that can judge it."""

    batch: Batch
    size: int  # The number of tasks that it has now.
    random: tuple[int, ...]  # Its checks, or the tasks that stand for a census.
    spare: tuple[int, ...]  # The tasks that it would draw next.
    audited: frozenset[int]  # Its tasks that the requester has answered blind, in any sample.
    blind: frozenset[int]  # Those of them that are a uniform sample of the whole batch.


class Batching(NamedTuple):
    drawn: list[Drawn]
    tasks: set[int]  # All the tasks that have a prediction.
    counts: dict[int, dict[int, int]]  # The number of predictions, by source and then by batch.
    due_at: float | None  # When the predictions that are still NEW will make a batch.


class _Survey:
    """Where all of a question's predictions are."""

    def __init__(
        self, predictions: Predictions, ids: Sequence[int], heartbeat: Callable[[], None]
    ) -> None:
        self.members: dict[int, set[int]] = defaultdict(set)  # The tasks of each batch.
        self.new: dict[int, set[int]] = defaultdict(set)  # Each source's tasks that are in none.
        self.counts: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        self.latest = 0.0
        for start in range(0, len(ids), _TASKS_AT_ONCE):
            for one in predictions.placements(ids[start : start + _TASKS_AT_ONCE]):
                self.members[one.batch].add(one.task)
                self.counts[one.source][one.batch] += 1
                if one.batch == NEW:
                    self.new[one.source].add(one.task)
                    self.latest = max(self.latest, one.made_at)
            heartbeat()
        self.batches = [batch for batch in predictions.batches() if self.members[batch.number]]

    def populations(self, tasks: set[int]) -> Iterator[set[int]]:
        """Divide tasks so that one source has a new prediction for every task of each part.

        Otherwise a model that predicts a few tasks of its own could pass on another's checks.
        """
        while tasks:
            part = max((own & tasks for own in self.new.values()), key=len)
            yield part
            tasks = tasks - part

    def note(self, batch: Batch, tasks: set[int]) -> None:
        """Take in a new batch of these tasks."""
        self.batches.append(batch)
        self.members[batch.number] = tasks
        self.members[NEW] -= tasks
        for source, own in self.new.items():
            self.counts[source][batch.number] = moved = len(own & tasks)
            self.counts[source][NEW] -= moved


def update(
    predictions: Predictions, tasks: Mapping[int, Task], heartbeat: Callable[[], None]
) -> Batching:
    """Put the NEW predictions for these tasks in batches if that is due, and return all batches."""
    survey = _Survey(predictions, list(tasks), heartbeat)
    predicted: set[int] = set().union(*survey.members.values())
    answered = {key for key in predicted if _is_answered(tasks[key])}
    if outdated := _outdated(survey, answered):
        for batch in outdated:
            predictions.dissolve(batch)
        survey = _Survey(predictions, list(tasks), heartbeat)
        predicted = set().union(*survey.members.values())

    def create(batch: Batch, part: set[int]) -> None:
        survey.note(predictions.create(batch._replace(size=len(part)), part), part)

    now = predictions.now()
    waiting, fresh = survey.members[NEW], Batch(NEW, 0, now or 0.0, survey.latest)
    if not survey.batches and (
        closed := waiting.intersection(predictions.closed_before()) - answered
    ):
        create(fresh._replace(support=Support.SUPPORTED), closed)
        due_at = 0.0
    else:
        due_at = 0.0 if outdated else _due_at(survey.batches, answered, len(waiting))
        due_at = min(due_at, survey.latest + QUIET)
    if now is None or due_at <= now:
        # A model may have been trained on the answers that people had given, so its record on
        # those tasks says nothing of the others. The learner never saw the task that it predicts.
        others = (own for source, own in survey.new.items() if source != TEXT_MODEL)
        seen = waiting & answered & set[int]().union(*others)
        unseen = waiting - seen
        for part in survey.populations(seen):
            create(fresh._replace(census=True), part)
        for part in survey.populations(unseen):
            create(fresh._replace(checks=draw(part, first_draw(len(part)), predictions.seed)), part)

    samples = predictions.blind_samples() if survey.batches else []
    drawn = [
        _drawn(batch, survey.members[batch.number], tasks, samples, predictions.seed)
        for batch in survey.batches
    ]
    return Batching(drawn, predicted, survey.counts, due_at if waiting else None)


def _is_answered(task: Task) -> bool:
    return task.gold is not None or any(worker not in task.assisted for worker in task.answers)


def _outdated(survey: _Survey, answered: set[int]) -> list[Batch]:
    """Return the batches that should be drawn again."""
    has_newcomers = bool(survey.members[NEW] - answered)

    def is_outdated(batch: Batch) -> bool:
        if batch.support is Support.SUPPORTED or batch.census:
            return False
        # If checks were replaced or deleted, perhaps for being wrong, the rest are no fair sample.
        if not survey.members[batch.number].issuperset(batch.checks):
            return True
        # Until one of its checks is answered, nothing is lost by drawing it with the newcomers.
        is_untouched = batch.support is not Support.REFUTED and answered.isdisjoint(batch.checks)
        return has_newcomers and is_untouched

    return list(filter(is_outdated, survey.batches))


def _due_at(batches: Sequence[Batch], answered: set[int], waiting: int) -> float:
    """Return the time from which this many waiting tasks make a batch."""
    sizes: dict[float, int] = defaultdict(int)  # Batches that were drawn together are one draw.
    unchecked = set()
    for batch in batches:
        sizes[batch.drawn_at] += batch.size
        first = batch.checks[:USUAL_CHECKS]
        if len(answered.intersection(first)) < ENOUGH_ANSWERED * len(first):
            unchecked.add(batch.drawn_at)
    recent = sorted(sizes)[-_RECENT:]
    is_trickle = any(sizes[moment] < FULL_BATCH or moment in unchecked for moment in recent)
    if not is_trickle or (waiting >= FULL_BATCH and recent[-1] not in unchecked):
        return 0.0
    return recent[-1] + LONGEST_WAIT


def _drawn(
    batch: Batch,
    members: set[int],
    tasks: Mapping[int, Task],
    samples: Collection[BlindSample],
    seed: int,
) -> Drawn:
    audited, blind = set[int](), set[int]()
    for sample in samples:
        if own := members.intersection(sample.answered):
            audited |= own
            # It may lack the batch's own checks, since those were taken out of it at random.
            lacking = members.difference(sample.population, batch.checks)
            if all(tasks[key].gold is not None for key in lacking):
                blind |= own
    if batch.census:
        # Earlier checks are among its tasks, and have the lowest lots, so it needs other lots.
        random, spare = draw(members, _MOST_OF_CENSUS, seed + 1), tuple[int, ...]()
    else:
        random = tuple(key for key in batch.checks if key in members)
        room = max(_MOST_GROWTH * first_draw(batch.size) - len(batch.checks), 0)
        spare = draw(members.difference(random), room, seed)
    return Drawn(batch, len(members), random, spare, frozenset(audited), frozenset(blind))
