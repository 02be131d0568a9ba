"""The model of one question: its kind's estimator, with any models' predictions blended in.

The site, the commands on files and the replay all get their results from this class. The
estimator never sees a prediction. Its posterior is combined with the predictions afterwards.
Last of all, any random checks recalibrate the confidence that is stated.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .arrays import Bools, Floats
from .kinds import recalibrated
from .kinds.protocol import Estimator, StoredTask, Task, TaskEstimate
from .kinds.recalibrated import ELSEWHERE
from .kinds.scales import TEXT_MODEL
from .recalibration import Recalibration, looks_random
from .routing.policy import DEFAULTS, HELD, Closure, Policy
from .sources import batching
from .sources.blend import Blend, Blended, almost_sure, wanted
from .sources.checks import NEW
from .sources.gains import scattered
from .sources.predictions import Predictions
from .sources.report import Report, report
from .sources.table import Table
from .sources.verdicts import Verdict

# Predictions are blended in for this many tasks at a time, which bounds the memory that it takes.
_TASKS_AT_ONCE = 2000


class Finding(NamedTuple):
    """Everything that the model concludes about one question of one task."""

    estimate: TaskEstimate
    closure: Closure  # Why the question needs no more answers, or OPEN. Gold is not considered.
    need: float  # How much another answer is needed, from 1 for a fresh task down to 0, or HELD.
    routed: StoredTask  # What routing should go by.
    state: bytes  # What the estimator needs in order to take the task up again.
    aided: bool = False  # Whether predictions count towards the estimate.
    is_check: bool = False  # Whether the task was drawn at random to check the models.
    is_recalibrated: bool = False  # Whether enough random checks speak of this very task.
    closed_by_checks: bool = False  # Whether it would be open but for their recalibration.
    batch: int | None = None  # The latest batch of its predictions, if it has any. It may be NEW.
    is_distrusted: bool = False  # Whether that batch's checks are in, and don't support it.
    is_refuted: bool = False  # Whether they go so far as to refute it.
    # Whether the only thing new is a further source, which repeats what the others said.
    may_stay: bool = False

    def closure_after(self, before: Closure) -> Closure:
        """Return the closure of a task that had the closure `before`, with the same answer."""
        stays = self.may_stay and before in (Closure.MODELS, Closure.CONFIDENT)
        return before if stays and self.closure is Closure.OPEN else self.closure

    @property
    def awaits_verdict(self) -> bool:
        """Whether it has an unbatched prediction or is a check, so that a refit may close tasks."""
        return self.batch == NEW or self.is_check


class QuestionModel:
    def __init__(
        self,
        estimator: Estimator,
        policy: Policy = DEFAULTS,
        predictions: Predictions | None = None,
    ) -> None:
        self.estimator, self.policy = estimator, policy
        self.blend: Blend | None = None  # What was learned about the sources. A site restores it.
        self.verdicts: list[Verdict] = []  # What the last fit made of each batch of predictions.
        self.batch_due_at: float | None = None  # When the predictions that wait will make a batch.
        self.predictions = predictions if estimator.scale else None
        self.tasks: dict[int, Task] = {}
        self._learned_from: tuple[Table, batching.Batching] | None = None
        # Random checks speak only of the stratum that they were drawn from. `strata` returns each
        # task's, and leaves out a task that is in none. A site sets it, and restores the other.
        self.strata: Callable[[Sequence[int]], Mapping[int, int]] = _one_stratum
        self.recalibrations: dict[int, Recalibration] = {}

    def fit(
        self,
        tasks: Mapping[int, Task],
        heartbeat: Callable[[], None] = lambda: None,
    ) -> bool:
        """Learn from scratch, and return whether the estimator converged.

        `tasks` must include those that have only predictions. `heartbeat` is called often.
        """
        self.tasks = dict(tasks)
        converged = self.estimator.fit(self.tasks, lambda _: heartbeat())
        self.fit_sources(heartbeat)
        return converged

    def fit_sources(self, heartbeat: Callable[[], None] = lambda: None) -> None:
        """Put new predictions in batches, judge every batch, and learn the sources' weights."""
        self.blend = self._learned_from = self.batch_due_at = None
        self.verdicts = []
        predictions, scale = self.predictions, self.estimator.scale
        if not (predictions and scale):
            return
        # Otherwise a model could pass its checks on copies of its own answers.
        tasks = {key: task.as_people_left_it() for key, task in self.tasks.items()}
        if not (found := batching.update(predictions, tasks, heartbeat)).tasks:
            return
        self.batch_due_at = found.due_at
        ids = wanted(found, tasks, scale, predictions.seed)
        table = predictions.table(ids, sorted(found.counts), self.estimator)
        table = table.with_answers([tasks[key] for key in table.ids.tolist()])
        heartbeat()
        if len(table):
            self._learned_from = table, found
            target = self.policy.confidence
            self.blend, self.verdicts = Blend.fit(table, found.drawn, target, heartbeat)
            for drawn, verdict in zip(found.drawn, self.verdicts, strict=True):
                if verdict.batch != drawn.batch:
                    predictions.update(verdict.batch)

    def recalibrate(self, checks: Mapping[int, int], is_right: Callable[[int, Any], bool]) -> None:
        """Learn how far confidence holds, from tasks that were drawn at random and given gold.

        Call it after `fit`. `checks` has the stratum that each task is a sample of, and `is_right`
        says whether a label agrees with a task's gold.
        """
        known = [key for key in checks if key in self.tasks and self.tasks[key].gold is not None]
        blind = self._blind(known)
        self.recalibrations = recalibrated.learn(self.estimator, blind, is_right, checks)

    def recalibrate_by_gold(self, is_right: Callable[[int, Any], bool]) -> Recalibration | None:
        """Recalibrate by all the gold, for a caller who can't know how its tasks were chosen."""
        self.recalibrate(_one_stratum(list(self.tasks)), is_right)
        if not (found := self.recalibrations.get(0)):
            return None
        blind = {
            k: one for k, one in self._blind(list(self.tasks)).items() if one.label is not None
        }
        claimed = np.array([one.confidence for one in blind.values()], float)
        is_gold = np.array([self.tasks[key].gold is not None for key in blind])
        is_fair = looks_random(claimed[is_gold], claimed[~is_gold])
        self.recalibrations[0] = found._replace(is_fair=is_fair)
        return self.recalibrations[0]

    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        """Take in changed tasks, and return the workers whose recent tasks should be revisited."""
        moved = self.estimator.absorb(tasks) if tasks else []
        self.tasks.update(tasks)
        return moved

    def report(self) -> Report | None:
        """Return what the last fit learned about the sources, or None if there were none."""
        if self.blend is None or self._learned_from is None:
            return None
        return report(self.blend, *self._learned_from)

    def posteriors(self, ids: Sequence[int], *, blind: bool = False) -> tuple[Floats, set[int]]:
        """Return the tasks' posteriors, and the ids of those in which predictions have a part.

        They are not recalibrated. With `blind`, each task's own gold is ignored.
        """
        posterior, aided = self.estimator.posteriors(ids, blind=blind), set[int]()
        rows = {key: row for row, key in enumerate(ids)}
        for _, table, blended in self._blended(ids, blind=blind):
            keys = table.ids[blended.aided].tolist()
            width = min(table.width, posterior.shape[2])
            shares = blended.posterior.reshape(len(table), -1, table.width)[
                blended.aided, :, :width
            ]
            posterior[[rows[key] for key in keys], :, :width] = shares
            aided.update(keys)
        return posterior, aided

    def findings(self, ids: Sequence[int], rng: np.random.Generator | None = None) -> list[Finding]:
        """Return what is concluded about each task. `rng` breaks ties between equal needs."""
        if not ids:
            return []
        estimator = self.estimator
        state = estimator.pack([key for key in ids if self.tasks[key].answers], [])
        found = {
            key: Finding(
                estimate,
                closure,
                need=1.0,
                routed=self._routed(key, estimate, state.beliefs[key] if estimate.labels else b""),
                state=state.tasks[key] if estimate.labels else b"",
            )
            for key, estimate, closure in zip(
                ids, estimator.results(ids), estimator.closures(ids, self.policy), strict=True
            )
        }
        for blend, table, blended in self._blended(ids):
            found |= self._with_predictions(found, blend, table, blended)
        found |= self._recalibrated(found)
        routed = [finding.routed for finding in found.values()]
        labels = np.array([task.labels for task in routed])
        gains = estimator.remaining_gains(routed)
        if self.blend and TEXT_MODEL in self.blend.sources and not self.policy.fixed:
            is_guess = [bool(one.routed.belief) and not one.routed.labels for one in found.values()]
            gains = gains * np.where(is_guess, scattered(np.fromiter(found, np.int64)), 1.0)
        needs = self.policy.need(labels, gains, rng or np.random.default_rng()).tolist()
        return [
            one if one.need == HELD else one._replace(need=need)
            for one, need in zip(found.values(), needs, strict=True)
        ]

    def _blind(self, ids: Sequence[int]) -> dict[int, TaskEstimate]:
        """Return the estimates that these tasks would have without their own gold."""
        found = dict(zip(ids, self.estimator.unaided(ids) if ids else (), strict=True))
        for _, table, blended in self._blended(ids, blind=True):
            if aided := table.ids[blended.aided].tolist():
                estimates = self._restated(table, blended.posterior, blended.aided)[0]
                found.update(zip(aided, estimates, strict=True))
        return found

    def _recalibrated(self, found: Mapping[int, Finding]) -> dict[int, Finding]:
        """Return new findings for the tasks that have a label and no gold, if there are checks."""
        if not self.recalibrations:
            return {}
        free = [
            key
            for key, finding in found.items()
            if finding.estimate.label is not None and self.tasks[key].gold is None
        ]
        strata, members, new = self.strata(free), defaultdict(list), {}
        for key in free:
            stratum = strata.get(key, ELSEWHERE)
            members[stratum if stratum in self.recalibrations else ELSEWHERE].append(key)
        for stratum, ids in members.items():
            recalibration, claims = self.recalibrations[stratum], [found[key] for key in ids]
            stated = recalibrated.apply(
                recalibration, self.estimator, ids, [claim.estimate for claim in claims]
            )
            closures = self._closures_once_checked(ids, claims, stated)
            for key, claim, estimate, closure in zip(ids, claims, stated, closures, strict=True):
                new[key] = claim._replace(
                    estimate=estimate,
                    closure=closure,
                    is_recalibrated=recalibration.is_fair,
                    closed_by_checks=bool(closure and not claim.closure),
                )
        return new

    def _closures_once_checked(
        self, ids: Sequence[int], claims: Sequence[Finding], stated: Sequence[TaskEstimate]
    ) -> list[Closure]:
        """Return why each task needs no more answers, now that its confidence is recalibrated.

        Checks may close a task. They reopen one only under a policy that buys until the target is
        reached, because workers who agree and are wrong share an error that more labels repeat.
        """
        policy, found = self.policy, []
        least = max(policy.min_labels, 1)
        without_target = self.estimator.closures(ids, replace(policy, confidence=np.inf))
        for claim, estimate, otherwise in zip(claims, stated, without_target, strict=True):
            closure = claim.closure
            if (estimate.confidence or 0.0) >= policy.confidence:
                # Where models have a part, it is for the checks on them to let a task close.
                if not (claim.aided or policy.fixed) and estimate.labels >= least:
                    closure = Closure.CONFIDENT
            elif closure is Closure.CONFIDENT:
                reopens = not (policy.price or claim.aided)
                closure = otherwise or (Closure.OPEN if reopens else Closure.STABLE)
            found.append(closure)
        return found

    def _routed(self, key: int, estimate: TaskEstimate, belief: bytes) -> StoredTask:
        return StoredTask(
            belief, estimate.labels, estimate.confidence or 0, self.tasks[key].choices
        )

    def _table(
        self, predictions: Predictions, ids: Sequence[int], sources: list[int], blind: bool = False
    ) -> Table:
        table = predictions.table(ids, sources, self.estimator)
        tasks = [self.tasks[key] for key in table.ids.tolist()]
        return table.with_answers([task._replace(gold=None) for task in tasks] if blind else tasks)

    def _blended(
        self, ids: Sequence[int], *, blind: bool = False
    ) -> Iterator[tuple[Blend, Table, Blended]]:
        """Combine people's posteriors with the predictions, for some of the tasks at a time.

        With `blind`, a task that has gold is combined as if it had none.
        """
        if not (self.blend and self.predictions):
            return
        for start in range(0, len(ids), _TASKS_AT_ONCE):
            some = ids[start : start + _TASKS_AT_ONCE]
            if len(table := self._table(self.predictions, some, self.blend.sources, blind)):
                own = self.estimator.unit_posteriors(
                    table.ids.tolist(), table.scales.tolist(), blind=blind
                )[:, : table.width]
                people = np.zeros((len(own), table.width))
                people[:, : own.shape[1]] = own
                yield self.blend, table, self.blend.combine(table, people)

    def _restated(
        self, table: Table, posterior: Floats, tasks: Bools
    ) -> tuple[list[TaskEstimate], list[bytes]]:
        """Return the results and beliefs that some of a table's tasks have with this posterior."""
        ids, scales = table.ids[tasks].tolist(), table.scales[tasks].tolist()
        return self.estimator.restate_units(ids, scales, posterior[table.per_unit(tasks)])

    def _with_predictions(
        self, found: Mapping[int, Finding], blend: Blend, table: Table, blended: Blended
    ) -> dict[int, Finding]:
        """Return new findings for the table's tasks."""
        ids, standing = table.ids.tolist(), blended.standing
        trusts = {
            "batch": standing.batch.tolist(),
            "is_distrusted": standing.distrusted.tolist(),
            "is_refuted": standing.refuted.tolist(),
            "may_stay": standing.may_stay.tolist(),
            "is_check": blended.is_check.tolist(),
        }
        new = {
            key: found[key]._replace(**{name: column[row] for name, column in trusts.items()})
            for row, key in enumerate(ids)
        }
        if not len(rows := np.flatnonzero(blended.aided)):
            return new
        aided = table.ids[rows].tolist()
        estimates, beliefs = self._restated(table, blended.posterior, blended.aided)
        confidence = np.zeros(len(ids))
        confidence[rows] = [estimate.confidence for estimate in estimates]
        own = np.array([found[key].closure for key in ids])
        # A check that still waits for people is routed as if little or nothing were known of it.
        waiting, blank = blend.awaits_people(table, blended, self.policy), dict[int, bytes]()
        if (later := waiting & blend.can_wait(table, blended) & blended.aided).any():
            posterior = almost_sure(table, blended.posterior, self.policy.confidence)
            keys = table.ids[later].tolist()
            blank = dict(zip(keys, self._restated(table, posterior, later)[1], strict=True))
        columns = (
            blend.closures(table, blended, confidence, own, self.policy),
            waiting,
            blend.awaits_batch(table, blended, confidence, self.policy),
        )
        for key, estimate, belief, closure, is_waiting, is_held in zip(
            aided, estimates, beliefs, *(column[rows].tolist() for column in columns), strict=True
        ):
            new[key] = new[key]._replace(
                estimate=estimate,
                closure=Closure(closure),
                need=HELD if is_held else 1.0,
                routed=self._routed(key, estimate, blank.get(key, b"") if is_waiting else belief),
                aided=True,
            )
        return new


def _one_stratum(ids: Sequence[int]) -> dict[int, int]:
    return dict.fromkeys(ids, 0)
