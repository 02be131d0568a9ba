"""Combining models' predictions with people's result, and closing tasks on the outcome.

Replay and the live site both use this.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import entr, logit, softmax

from ..arrays import NONE, Bools, Floats, Ints
from ..kinds.protocol import Task
from ..kinds.scales import TEXT_MODEL, Scale
from ..routing.policy import Closure, Policy
from ..routing.stopping import Walk, worth_buying
from .batching import Batching, Drawn
from .checks import NEW, USUAL_CHECKS, lots
from .model import JointModel
from .panel import Panel
from .table import Table
from .trust import KINSHIP_POWER, Standing, Trust, readings
from .verdicts import Verdict, judge
from .versions import Versions

# A fit reads at most `_MOST_TASKS` tasks drawn at random, and as many again that have labels or
# gold. It reads fewer where each task has many levels.
_MOST_TASKS, _MOST_CELLS, _FEWEST_TASKS = 10_000, 400_000, 1000
# It also learns from this many of the latest checks. Of each batch, it reads `_GLIMPSE` tasks
# besides the checks, to see whether the models are sure of any.
_LATEST_CHECKS, _GLIMPSE = 1000, 10
# Where the sources may not overrule people, they keep this share of what would make it a tie.
_DEFERENCE = 0.9
# The joint model's weight in a result rises from 0 to 1 as the share of the entropy that the
# sources remove goes through `_KNOWLEDGE`, or as `Joint.slope` rises to `_FULL_SLOPE`.
_KNOWLEDGE, _FULL_SLOPE = (0.45, 0.8), 0.65
# The estimator is fully trusted once this share of the labels can be compared with other labels or
# with gold.
_ENOUGH_COMPARED = 1 / 3
# It takes two labels on a check to tell how often people disagree among themselves.
_CHECK_LABELS = 2
# A check that can wait is routed as a task with this many times the doubt that the target allows.
_CHECK_DOUBT = 3
# An estimator's calibration leaves about this much weight to each label after the first.
_NOVELTY = 0.15
_SKILL_QUANTILES = (np.arange(7) + 0.5) / 7
_TINY = 1e-6


class Blended(NamedTuple):
    """The outcome of blending, with an entry for each task of a table."""

    posterior: Floats  # Unlike the rest, it has a row for each unit.
    aided: Bools  # Whether sources count towards the task. Other tasks keep people's own result.
    is_check: Bools
    contested: Bools  # Whether the sources would have overruled people, but may not.
    standing: Standing


@dataclass(frozen=True)
class Blend:
    sources: list[int]
    versions: Versions
    joint: JointModel  # It reads tables that `versions` has laid out.
    usual: Floats  # The mean of the sources' priors, by group and level.
    reach: float  # The joint model's weight in a result, from 0 to 1.
    trust: Trust

    @classmethod
    def fit(
        cls,
        table: Table,
        drawn: Sequence[Drawn],
        target: float,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> tuple["Blend", list[Verdict]]:
        """Learn from a table of the tasks that `wanted` names, and judge each batch.

        `target` is the confidence at which a task closes.
        """
        sources, versions = table.sources, Versions.of(table, drawn)
        table, random = versions.lay_out(table), np.zeros(len(table), np.bool_)
        ids = [key for one in drawn for key in (*one.random, *one.blind)]
        random[table.rows(ids)] = True
        any_task, answered = sample(table)
        # In a large project, few of the latest checks would be in a random sample.
        latest = table.rows(ids[-_LATEST_CHECKS:])
        known = table.take(np.union1d(answered, latest[table.is_answered[latest]]))
        joint = JointModel.fit(known, Panel.of(table, random), heartbeat)

        usual, knowledge = _usual_prior(joint, table.take(any_task))
        reach = float(
            max(np.interp(knowledge, _KNOWLEDGE, (0, 1)), min(joint.slope / _FULL_SLOPE, 1))
        )
        # The estimator can judge workers only on tasks that have several labels, or gold.
        compared = known.counts[(known.counts > 1) | known.has_gold].sum()
        reach = 1 - (1 - reach) * min(compared / max(_ENOUGH_COMPARED * known.counts.sum(), 1), 1)
        verdicts = judge(drawn, readings(joint, table, drawn, target, heartbeat), target)
        trust = Trust.of(verdicts, joint, known)
        return cls(sources, versions, joint, usual, reach, trust), verdicts

    def combine(self, table: Table, people: Floats) -> Blended:
        """Combine the sources with `people`, the estimator's posterior by unit and level.

        Labels are read twice: by the estimator, which knows more about crowds, and by the joint
        model, which also judges each worker against the sources. The more the sources know, the
        more the second reading counts. Only the second allows for suggestions.
        """
        table = self.versions.lay_out(table)
        prior, likelihood = self.joint.read(table)
        usual = table.even.copy()
        usual[table.is_shared, : table.scale.size] = self.usual[table.group[table.is_shared]]
        units = len(table.sizes)
        echoed = np.bincount(table.labels.unit[table.echoes], minlength=units) > 0
        counts = table.per_unit(table.counts)
        reach = np.where(echoed | (counts == 0), 1.0, self.reach)[:, None]
        prior, usual = prior.clip(_TINY**2), usual.clip(_TINY**2)
        # The estimator has tempered the labels, so the sources are tempered as much beside them.
        # It does not temper them as to whether a region is there.
        tempered = _NOVELTY + (1 - _NOVELTY) / counts.clip(1)[:, None]
        tempered = tempered if table.scale.proposed is None else 1.0
        first = np.log(people.clip(_TINY)) + tempered * np.log(prior / usual)
        second = np.log(prior) + self._label_weight * np.log(likelihood)
        logs = np.where(table.allowed, (1 - reach) * first + reach * second, -np.inf)
        posterior = table.smoothed(softmax(logs, axis=1))

        voices = self.joint.panel.voices(table, KINSHIP_POWER)
        standing = self.trust.standing(table, voices, self.versions)
        # The learner knows only what people taught it, so it never overrules several of them.
        defers = ~standing.may_overrule | (_is_learners(table) & (table.counts > 1))
        posterior, contested = _deferring(table, posterior, people, defers)
        heard = voices.any(axis=1)
        aided = (heard | table.by_task(np.logical_or, echoed)) & ~table.has_gold
        posterior = np.where(table.per_unit(aided)[:, None], posterior, people)
        return Blended(posterior, aided, heard & table.is_check, contested, standing)

    def closures(
        self, table: Table, blended: Blended, confidence: Floats, own: Ints, policy: Policy
    ) -> Ints:
        """Return the reason why each task needs no more labels, or OPEN.

        `own` is the closure that its labels alone would give.
        """
        top = table.by_task(np.minimum, table.scale.agreement(blended.posterior).max(axis=1))
        margin, left = logit(top.clip(_TINY, 1 - _TINY)), policy.max_labels - table.counts
        # Where people are sure among themselves, more of them would say the same.
        stable = np.isin(own, (Closure.CONFIDENT, Closure.STABLE, Closure.EXHAUSTED))
        if policy.price:
            stable |= ~worth_buying(self._walk(table), policy.price, margin, left)
        closure = policy.closures_given(table.counts, confidence, stable)
        if not policy.fixed:
            settled = blended.standing.supported & (confidence >= policy.confidence)
            settled &= ~blended.is_check
            closure[settled] = np.where(table.counts, Closure.CONFIDENT, Closure.MODELS)[settled]
            # Until their batch is checked, the models can keep a task open but can't help close it.
            unearned = ~blended.standing.checked & (closure != Closure.OPEN)
            unearned &= own != Closure.CONFIDENT
            closure[unearned] = own[unearned]
            closure[_wants_another(table, blended) & (left > 0)] = Closure.OPEN
        return np.where(blended.aided, closure, own)

    def awaits_people(self, table: Table, blended: Blended, policy: Policy) -> Bools:
        """Return a mask of the random checks that still lack labels.

        They are routed as if nothing were known about them.
        """
        few = table.counts < max(policy.min_labels, _CHECK_LABELS)
        return np.asarray(blended.is_check & (few | ~table.is_answered))

    def can_wait(self, table: Table, blended: Blended) -> Bools:
        """Return a mask of the checks that need not go to people before the doubtful tasks do.

        The learner improves with every label but those on its checks. So only the first few of
        them are answered at once, to show how it is doing. The rest wait until they could close
        tasks.
        """
        sizes = self.trust.sizes[self.versions.places(blended.standing.batch)]
        is_first = (table.lots * sizes < USUAL_CHECKS) & ~table.is_answered
        return np.asarray(blended.is_check & _is_learners(table) & ~is_first)

    def awaits_batch(
        self, table: Table, blended: Blended, confidence: Floats, policy: Policy
    ) -> Bools:
        """Return a mask of the tasks that are kept from people until their checks are drawn.

        They are likely to close on models then. If people got them as they came, a trickle of tasks
        would be labelled in full.
        """
        is_sure = (confidence >= policy.confidence) & (table.counts == 0) & ~blended.is_check
        is_new = blended.standing.batch == NEW
        return np.asarray(is_sure & is_new & (self.trust.promising and not policy.fixed))

    def unrestrained(self) -> "Blend":
        """Return a blend in which any source may overrule people, for ranking doubtful labels."""
        return replace(self, trust=self.trust._replace(better=np.ones_like(self.trust.better)))

    def novelty(self, source: int) -> dict[int, float]:
        """Return, for each other source, the share of this one's evidence that it adds to it."""
        panel, latest = self.joint.panel, self.versions.columns[-1]
        shared = panel.alike[self.versions.latest(source)] ** 2 * panel.useful
        return dict(zip(self.sources, (1 - shared[latest]).tolist(), strict=True))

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


def wanted(batching: Batching, tasks: Mapping[int, Task], scale: Scale, seed: int) -> list[int]:
    """Return the ids of the tasks that a fit reads: a `sample`, and those that judge batches."""
    ids = np.array(sorted(batching.tasks))
    known = {key for key in batching.tasks if tasks[key].answers or tasks[key].gold is not None}
    is_known = np.array([key in known for key in ids.tolist()])
    chosen = set(ids[np.union1d(*_sample_among(lots(ids, seed), is_known, scale))].tolist())
    for one in batching.drawn:
        chosen.update(one.random, one.audited, known.intersection(one.spare), one.spare[:_GLIMPSE])
    return sorted(chosen)


def sample(table: Table) -> tuple[Ints, Ints]:
    """Return the rows that the weights are learned from: any at random, and some answered ones."""
    return _sample_among(table.lots, (table.counts > 0) | table.has_gold, table.scale)


def _sample_among(lot: Floats, known: Bools, scale: Scale) -> tuple[Ints, Ints]:
    most = int(np.clip(_MOST_CELLS // (scale.units * scale.size), _FEWEST_TASKS, _MOST_TASKS))
    order = np.argsort(lot)
    return order[:most], order[known[order]][:most]


def almost_sure(table: Table, posterior: Floats, target: float) -> Floats:
    """Return a posterior that falls a little short of the target, in the shape of this one.

    Checks that can wait are routed by it. They then all come just before the tasks that they could
    close, in an order that doesn't depend on how sure the learner is of them.
    """
    doubt = min(_CHECK_DOUBT * (1 - target), 0.5) / table.per_unit(table.unit_counts)[:, None]
    likeliest = table.one_hot(posterior.argmax(axis=1))
    others = (1 - likeliest) / (table.width - 1)
    return np.asarray((1 - doubt) * likeliest + doubt * others)


def _is_learners(table: Table) -> Bools:
    """Return a mask of the tasks that no source but the learner has predicted."""
    return np.asarray((table.batches[:, np.not_equal(table.sources, TEXT_MODEL)] == NONE).all(1))


def _usual_prior(joint: JointModel, table: Table) -> tuple[Floats, float]:
    """Return the mean prior by group and level, and the share of entropy that sources remove."""
    prior = joint.read(table)[0]
    usual = np.zeros((table.scale.units + 1, table.width))
    usual[table.group] = table.group_means(prior)
    doubt = entr(np.where(table.is_shared[:, None], usual[table.group], table.even)).sum()
    usual = table.scale.unaided_prior(usual[:, : table.scale.size], len(prior) / max(len(table), 1))
    return usual, float(1 - entr(prior).sum() / max(doubt, _TINY))


def _deferring(table: Table, blend: Floats, people: Floats, tasks: Bools) -> tuple[Floats, Bools]:
    """Keep people's answer on these tasks, wherever the blend prefers one that nobody gave.

    The two posteriors are mixed so that people's answer just leads. Returns the posterior, and a
    mask of the tasks on which it changed.
    """
    units = np.arange(len(blend))
    of_blend, of_people = table.scale.agreement(blend), table.scale.agreement(people)
    top, own = of_blend.argmax(axis=1), of_people.argmax(axis=1)
    lead = of_blend[units, top] - of_blend[units, own]
    lag = of_people[units, own] - of_people[units, top]
    is_unsaid = table.scale.agreement(table.votes(table.labels))[units, top] == 0
    changed = is_unsaid & (lag > 0) & table.per_unit(tasks & (table.counts > 0))
    share = np.where(changed, _DEFERENCE * lag / (lead + lag).clip(_TINY), 1.0)[:, None]
    return share * blend + (1 - share) * people, table.by_task(np.logical_or, changed)


def _wants_another(table: Table, blended: Blended) -> Bools:
    """Return a mask of the tasks that need another label, however confident their results are.

    A single label that the sources take to be wrong needs a second opinion. A check needs an
    answer, and it has none while its two labels differ.
    """
    votes = table.votes(table.labels)
    right = table.scale.agreement(blended.posterior)
    is_doubted = (table.by_task(np.minimum, (right * votes).sum(axis=1)) < 0.5) | blended.contested
    is_tied = table.by_task(np.minimum, table.scale.agreement(votes).max(axis=1)) <= 0.5
    is_unanswered = ~table.is_answered | (is_tied & (table.counts == _CHECK_LABELS))
    return np.asarray(((table.counts == 1) & is_doubted) | (blended.is_check & is_unanswered))
