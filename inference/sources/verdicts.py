"""Deciding, batch by batch, whether tasks may close on models alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..arrays import Floats
from .batching import Drawn
from .checks import ENOUGH_ANSWERED, USUAL_CHECKS, Batch, Support, first_draw

# A batch is supported once it is `_TO_SUPPORT` likely that the models make no more than twice the
# errors that the target allows. It stays supported until that probability falls below `_TO_STAY`.
_TO_SUPPORT, _TO_STAY = 0.9, 0.5
# It is refuted below `_TO_REFUTE` after `_ENOUGH_TO_REFUTE` checks, or below `_PLAINLY` after any.
_TO_REFUTE, _ENOUGH_TO_REFUTE, _PLAINLY = 0.1, 20, 0.001
# While the checks are inconclusive, their number grows by this factor at a time.
_GROWTH = 1.5
# A small batch has few checks. It is taken to be like the batches before it with this probability,
# and otherwise to have any error rate at all.
_AS_BEFORE = 0.5
_MOST_NEIGHBOURS = 40
_ERRORS = np.linspace(0.0005, 0.9995, 1000)


class Reading(NamedTuple):
    """What the predictions of one batch, with any earlier ones, make of its tasks."""

    sources: frozenset[int]
    sure: frozenset[int]  # The tasks on which they reach the target confidence.
    # For each task that has been answered, the probability that they are right, judged from even
    # odds by its labels and gold alone.
    right: Mapping[int, float]


class Verdict(NamedTuple):
    batch: Batch  # It has the new support, and any further checks.
    sources: frozenset[int]
    checked: bool  # Whether enough of its checks are answered for the models to have a say.
    answered: int  # The number of its random tasks that are answered.
    agreed: int  # The number of those whose answers bear the models out.
    # The probability that the models are good enough, or None if no check speaks of that.
    outlook: float | None


class _Evidence(NamedTuple):
    checks: int
    logs: Floats  # The log likelihood of each of `_ERRORS`.

    @classmethod
    def of(cls, reading: Reading, tasks: Iterable[int]) -> "_Evidence":
        right = np.array([reading.right[key] for key in tasks if key in reading.right])[:, None]
        return cls(len(right), np.log((1 - _ERRORS) * right + _ERRORS * (1 - right)).sum(axis=0))

    @classmethod
    def pooled(cls, parts: Sequence["_Evidence"]) -> "_Evidence":
        return cls(sum(one.checks for one in parts), sum((one.logs for one in parts), 0 * _ERRORS))

    def tolerable(self, target: float, prior: Floats | float = 1.0) -> float:
        """Return the probability that there are at most twice the errors that the target allows."""
        belief = softmax(self.logs + np.log(prior))
        return float(belief[: np.searchsorted(_ERRORS, 2 * (1 - target))].sum())

    def supports(self, target: float) -> bool:
        return self.checks > 0 and self.tolerable(target) >= _TO_SUPPORT

    def refutes(self, target: float) -> bool:
        if not self.checks:
            return False
        limit = _TO_REFUTE if self.checks >= _ENOUGH_TO_REFUTE else _PLAINLY
        # Near a target of 100%, hardly any error rate is tolerable even before the first check.
        return self.tolerable(target) < limit * min(2 * (1 - target) / _TO_REFUTE, 1)


class _Context(NamedTuple):
    """What is known of a batch before its own checks are read."""

    prior: Floats  # The probability of each of `_ERRORS`.
    stays: bool  # Whether it was supported, and nothing has cast doubt on that.
    follows_trust: bool  # Whether the batch before it is supported.
    failed_audit: bool  # Whether the requester's own checks show that the models fail on it.


def judge(drawn: Sequence[Drawn], readings: Sequence[Reading], target: float) -> list[Verdict]:
    """Judge each batch by its checks. `target` is the confidence at which a task closes."""
    pairs = list(zip(drawn, readings, strict=True))
    evidence = [_Evidence.of(own, own.sure & {*one.random, *one.blind}) for one, own in pairs]
    failed_audit = _failed_audits(pairs, evidence, target)
    # Models that are sure of nothing in a batch may have lost their weight by failing there.
    signs = [
        found if own.sure else _Evidence.of(own, one.random)
        for (one, own), found in zip(pairs, evidence, strict=True)
    ]

    def near(place: int, others: range) -> _Evidence:
        """Return the evidence of the nearest of the other batches that have the same sources."""
        found = _Evidence.pooled([])
        for other in others[:_MOST_NEIGHBOURS]:
            if found.checks < USUAL_CHECKS and readings[other].sources == readings[place].sources:
                found = _Evidence.pooled([found, signs[other]])
        return found

    verdicts: list[Verdict] = []
    for place, (one, reading) in enumerate(pairs):
        prior = np.full(len(_ERRORS), 1 / len(_ERRORS))
        stays = one.batch.support is Support.SUPPORTED
        if first_draw(one.batch.size) < USUAL_CHECKS:
            # If the models fail on the next batches, they may have begun to fail in this one.
            if near(place, range(place + 1, len(drawn))).refutes(target):
                stays = stays and not (one.random or one.batch.census)
            else:
                before = softmax(near(place, range(place - 1, -1, -1)).logs)
                prior = _AS_BEFORE * before + (1 - _AS_BEFORE) * prior
        follows_trust = place > 0 and verdicts[-1].batch.support is Support.SUPPORTED
        context = _Context(prior, stays, follows_trust, failed_audit[place])
        for grown in _draws(one):
            verdict = _verdict(grown, reading, target, context)
            answered = sum(key in reading.right for key in grown.random)
            is_complete = answered >= ENOUGH_ANSWERED * len(grown.random)
            if verdict.batch.support is not Support.WAITING or not is_complete:
                break
        verdicts.append(verdict)
    return verdicts


def _failed_audits(
    pairs: Sequence[tuple[Drawn, Reading]], evidence: Sequence[_Evidence], target: float
) -> list[bool]:
    """Return whether the requester's blind answers refute each batch.

    Workers can share the models' errors, so these overrule theirs. They may be spread thinly, so
    they are also pooled over the batches that have the same sources and are not refuted already.
    """
    audits = [_Evidence.of(reading, reading.sure & one.audited) for one, reading in pairs]
    pools = defaultdict(list)
    for (_, reading), audit, checks in zip(pairs, audits, evidence, strict=True):
        if not (audit.refutes(target) or checks.refutes(target)):
            pools[reading.sources].append(audit)
    failed = {sources for sources, own in pools.items() if _Evidence.pooled(own).refutes(target)}
    return [
        audit.refutes(target) or (reading.sources in failed and not audit.supports(target))
        for (_, reading), audit in zip(pairs, audits, strict=True)
    ]


def _draws(drawn: Drawn) -> Iterator[Drawn]:
    """Yield the batch as it is, and then with more and more checks."""
    yield drawn
    while drawn.spare:
        more = max(
            ceil((_GROWTH - 1) * len(drawn.random)), first_draw(drawn.size) - len(drawn.random)
        )
        new = drawn.spare[:more]
        drawn = drawn._replace(
            batch=drawn.batch._replace(checks=drawn.batch.checks + new),
            random=drawn.random + new,
            spare=drawn.spare[len(new) :],
        )
        yield drawn


def _verdict(drawn: Drawn, reading: Reading, target: float, context: _Context) -> Verdict:
    batch, random = drawn.batch, {*drawn.random, *drawn.blind}
    answered = [reading.right[key] for key in random if key in reading.right]
    checked = context.stays or len(answered) >= ENOUGH_ANSWERED * first_draw(drawn.size)
    evidence = _Evidence.of(reading, reading.sure & random)
    outlook = evidence.tolerable(target, context.prior) if evidence.checks else None

    if not reading.sure:
        # Models that fail their checks lose their weight, and are then sure of nothing.
        had_trust = context.follows_trust and not batch.census
        had_trust |= batch.support in (Support.SUPPORTED, Support.REFUTED)
        has_failed = had_trust and _Evidence.of(reading, random | drawn.audited).refutes(target)
        support = Support.REFUTED if has_failed else Support.NONE if checked else Support.WAITING
    elif context.failed_audit:
        support = Support.REFUTED
    elif _Evidence.of(reading, reading.sure & drawn.blind).supports(target):
        # The requester's own checks are enough, so workers need not answer the rest of the batch's.
        support, checked, outlook = Support.SUPPORTED, True, 1.0
        batch = batch._replace(checks=tuple(key for key in batch.checks if key in reading.right))
    elif evidence.refutes(target):
        support = Support.REFUTED
    elif context.stays and not (drawn.random or batch.census):
        support = Support.SUPPORTED  # It closed before batches were recorded, and has no checks.
    elif checked and (outlook or 0) >= (_TO_STAY if context.stays else _TO_SUPPORT):
        support = Support.SUPPORTED
    else:
        support = Support.WAITING
    return Verdict(
        batch._replace(support=support),
        reading.sources,
        checked,
        len(answered),
        sum(chance > 0.5 for chance in answered),
        0.0 if support is Support.REFUTED else outlook,
    )


def are_promising(verdicts: Sequence[Verdict]) -> bool:
    """Return whether the latest checks make it likely that the next batch will be supported."""
    outlooks = [one.outlook for one in verdicts if one.outlook is not None]
    return bool(outlooks) and outlooks[-1] >= _TO_STAY
