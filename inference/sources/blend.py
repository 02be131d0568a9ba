"""Combining models' predictions with people's result, and closing tasks on the outcome.

Replay and the live site both use this.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import entr, expit, logit, softmax

from ..arrays import NONE, Bools, Floats, Ints
from ..kinds.scales import TEXT_MODEL, Scale
from ..routing.policy import Closure, Policy
from ..routing.stopping import Walk, worth_buying
from . import checks
from .checks import Checks, Support
from .model import JointModel
from .panel import Panel
from .table import Table

# A fit reads at most `_MOST_TASKS` tasks drawn at random, and as many again that have labels or
# gold. It reads fewer where each task has many levels.
_MOST_TASKS, _MOST_CELLS, _FEWEST_TASKS = 10_000, 400_000, 1000
# Without gold, every result keeps this much uncertainty, as some tasks have no clear answer.
_AMBIGUITY = 0.01
# The joint model's weight in a result rises from 0 to 1 as the share of the entropy that the
# sources remove goes through `_KNOWLEDGE`, or as `Joint.slope` rises to `_FULL_SLOPE`.
_KNOWLEDGE, _FULL_SLOPE = (0.45, 0.8), 0.65
# The estimator is fully trusted once this share of the labels can be compared with other labels or
# with gold.
_ENOUGH_COMPARED = 1 / 3
# It takes two labels on a check to tell how often people disagree among themselves.
_CHECK_LABELS = 2
# An estimator's calibration leaves about this much weight to each label after the first.
_NOVELTY = 0.15
_SKILL_QUANTILES = (np.arange(7) + 0.5) / 7
_TINY = 1e-6


class Blended(NamedTuple):
    """The outcome of blending, with an entry for each task of a table."""

    posterior: Floats  # It is indexed by task, unit and level.
    aided: Bools  # Whether sources count towards the task. Other tasks keep people's own result.
    is_check: Bools


@dataclass(frozen=True)
class Blend:
    sources: list[int]
    joint: JointModel
    usual: Floats  # The mean of the sources' priors, by group and level.
    reach: float  # The joint model's weight in a result, from 0 to 1.
    checks: Checks

    @classmethod
    def fit(
        cls,
        table: Table,
        target: float,
        *,
        tasks: int | None = None,
        supported: bool = False,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> "Blend":
        """Learn from tasks that have predictions.

        `target` is the confidence at which a task closes. `tasks` is the number of such tasks, if
        the table is a `sample` of them, and `supported` is the last fit's verdict.
        """
        share = checks.first_share(tasks or len(table))
        drawn, known = (table.take(rows) for rows in sample(table))
        table = table.take(np.union1d(*sample(table)))
        joint = JointModel.fit(known, Panel.of(table, table.lots < share), heartbeat)

        prior = joint.read(drawn)[0]
        usual = np.zeros((table.scale.units + 1, table.width))
        usual[drawn.group] = drawn.group_means(prior)
        doubt = entr(np.where(drawn.is_shared[:, None], usual[drawn.group], drawn.even)).sum()
        knowledge = 1 - entr(prior).sum() / max(doubt, _TINY)
        reach = float(
            max(np.interp(knowledge, _KNOWLEDGE, (0, 1)), min(joint.slope / _FULL_SLOPE, 1))
        )
        # The estimator can judge workers only on tasks that have several labels, or gold.
        compared = known.counts[(known.counts > 1) | known.has_gold].sum()
        reach = 1 - (1 - reach) * min(compared / max(_ENOUGH_COMPARED * known.counts.sum(), 1), 1)
        verdict = _judge_checks(joint, drawn, share, target, supported)
        return cls(table.sources, joint, usual[:, : table.scale.size], reach, verdict)

    def combine(self, table: Table, people: Floats) -> Blended:
        """Combine the sources with `people`, the estimator's posterior by task, unit and level.

        Labels are read twice: by the estimator, which knows more about crowds, and by the joint
        model, which also judges each worker against the sources. The more the sources know, the
        more the second reading counts. Only the second allows for suggestions.
        """
        prior, likelihood = self.joint.read(table)
        people = people.reshape(prior.shape)
        usual = table.even.copy()
        usual[table.is_shared, : table.scale.size] = self.usual[table.group[table.is_shared]]
        units = len(table.sizes)
        echoed = np.bincount(table.labels.unit[table.echoes], minlength=units) > 0
        counts = table.counts.repeat(table.scale.units)
        reach = np.where(echoed | (counts == 0), 1.0, self.reach)[:, None]
        prior, usual = prior.clip(_TINY**2), usual.clip(_TINY**2)
        # The estimator has tempered the labels, so the sources are tempered as much beside them.
        tempered = _NOVELTY + (1 - _NOVELTY) / counts.clip(1)[:, None]
        first = np.log(people.clip(_TINY)) + tempered * np.log(prior / usual)
        second = np.log(prior) + self._label_weight * np.log(likelihood)
        logs = (1 - reach) * first + reach * second
        logs = np.where(table.allowed, logs, -np.inf)
        heard = self.joint.panel.heard(table)
        aided = (
            heard | echoed.reshape(len(table), table.scale.units).any(axis=1)
        ) & ~table.has_gold
        posterior = table.by_task(_smoothed(table, softmax(logs, axis=1)))
        posterior = np.where(aided[:, None, None], posterior, table.by_task(people))
        return Blended(posterior, aided, heard & (table.lots < self.checks.share))

    def closures(
        self, table: Table, blended: Blended, confidence: Floats, own: Ints, policy: Policy
    ) -> Ints:
        """Return the reason why each task needs no more labels, or OPEN.

        `own` is the closure that its labels alone would give.
        """
        top = table.scale.agreement(blended.posterior).max(axis=2).min(axis=1)
        margin, left = logit(top.clip(_TINY, 1 - _TINY)), policy.max_labels - table.counts
        # Where people are sure among themselves, more of them would say the same.
        stable = np.isin(own, (Closure.CONFIDENT, Closure.STABLE, Closure.EXHAUSTED))
        if policy.price:
            stable |= ~worth_buying(self._walk(table), policy.price, margin, left)
        closure = policy.closures_given(table.counts, confidence, stable)
        if self.checks.support is Support.SUPPORTED and not policy.fixed:
            settled = (confidence >= policy.confidence) & ~blended.is_check
            closure[settled] = np.where(table.counts, Closure.CONFIDENT, Closure.MODELS)[settled]
        if not policy.fixed:
            closure[_overruled(table, blended) & (left > 0)] = Closure.OPEN
        return np.where(blended.aided, closure, own)

    def awaits_people(self, table: Table, blended: Blended, policy: Policy) -> Bools:
        """Return a mask of the random checks that still lack labels.

        They are routed as if nothing were known about them.
        """
        return np.asarray(blended.is_check & (table.counts < max(policy.min_labels, _CHECK_LABELS)))

    def novelty(self, source: int) -> dict[int, float]:
        """Return, for each other source, the share of this one's evidence that it adds to it."""
        panel = self.joint.panel
        shared = panel.alike[self.sources.index(source)] ** 2 * panel.useful
        return dict(zip(self.sources, (1 - shared).tolist(), strict=True))

    @property
    def _label_weight(self) -> float:
        """The weight of people's labels beside the sources, from 0 to 1.

        Where sources and people find the same tasks hard, they also give the same wrong answers.
        The joint model takes their errors to be independent, and so would give a label too much
        weight. The text model learned from people, so its uncertainty is no sign of this.
        """
        return 1.0 if self.sources == [TEXT_MODEL] else 1 / (1 + max(self.joint.slope, 0))

    def _walk(self, table: Table) -> Walk:
        knows = self.joint.knowing(_SKILL_QUANTILES)[:, None]
        rest = (1 - knows) * np.array([1, 1, max(table.scale.size - 2, 0)]) / table.scale.size
        return Walk.between(rest + knows * [1, 0, 0], rest + knows * [0, 1, 0])


def sample(table: Table) -> tuple[Ints, Ints]:
    """Return the rows that a fit reads: a random sample, and some with labels or gold."""
    return sample_among(table.lots, (table.counts > 0) | table.has_gold, table.scale)


def sample_among(lots: Floats, known: Bools, scale: Scale) -> tuple[Ints, Ints]:
    """Choose the same rows as `sample` without a table. The `known` tasks have labels or gold."""
    most = int(np.clip(_MOST_CELLS // (scale.units * scale.size), _FEWEST_TASKS, _MOST_TASKS))
    order = np.argsort(lots)
    return order[:most], order[known[order]][:most]


def _overruled(table: Table, blended: Blended) -> Bools:
    """Return a mask of the tasks whose only label is more likely wrong than right.

    They need a second opinion.
    """
    right = table.scale.agreement(blended.posterior.reshape(table.allowed.shape))
    given = (right * table.votes(table.labels)).sum(axis=1)
    return np.asarray((table.counts == 1) & (table.by_task(given).min(axis=1) < 0.5))


def _smoothed(table: Table, posterior: Floats) -> Floats:
    share = _AMBIGUITY / table.scale.units
    return np.asarray((1 - share) * posterior + share * table.even)


def _judge_checks(
    joint: JointModel, table: Table, share: float, target: float, supported: bool
) -> Checks:
    """Judge the models by the random checks.

    Only gold, and labels given without a suggestion, count as evidence. Where people agree against
    the models, the people are taken to be right, unless gold says otherwise.
    """
    table = replace(table, labels=table.labels.where(~table.labels.assisted))
    prior, likelihood = joint.without_shared_errors().read(table)
    likelihood = np.where(table.gold[:, None] == NONE, likelihood, table.one_hot(table.gold))
    prior = _smoothed(table, prior)
    posterior = prior * likelihood / (prior * likelihood).sum(axis=1, keepdims=True)
    predicted = np.arange(len(prior)), table.scale.agreement(prior).argmax(axis=1)
    before, after = (
        table.by_task(table.scale.agreement(shares)[predicted]).prod(axis=1).clip(_TINY, 1 - _TINY)
        for shares in (prior, posterior)
    )
    sure = (before >= target) & joint.panel.heard(table)
    return checks.judge(
        table.lots[sure],
        ((table.counts > 0) | table.has_gold)[sure],
        expit(logit(after) - logit(before))[sure],
        share=share,
        target=target,
        supported=supported,
    )
