"""Whether there is anything at a site, from who marked it and who did not.

    a true region   is marked by answer i with probability σ(a_i + θ), where θ ~ N(0, 1)
    a false one     is invented by answer i at the rate λ_i, and is repeated by each other answer j
                    with a probability of about F · λ_j / (the crowd's λ)

θ is how plain the region is to see, so that several workers can miss the same one without its
being doubted too much. a_i and λ_i are the worker's habits. a_i also follows what the same answer
did at the task's other sites, because someone who skips half of a task says little by silence.

A site is seen only if somebody marked it, so the regions that everyone missed are estimated too,
and count among each worker's misses. The model is the one for multiple objects in Branson, Van Horn
and Perona, "Lean Crowdsourcing", CVPR 2017, with the two-coin workers of Raykar et al., "Learning
from Crowds", JMLR 2010.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ...arrays import NONE, Bools, Floats, Ints
from .layout import Batch, total
from .tallies import CHANCES, CHECKED, Habits, exposure, shrunk

# F starts at the first figure, which is worth as many chances to repeat as the second. Answers can
# hardly tell a tempting mistake from a true region that some workers miss, so F is learned only up
# to the third.
REPEATED, _REPEAT_STRENGTH, _MOST_REPEATED = 0.05, 100.0, 0.15
# θ is integrated out by Gauss-Hermite quadrature on three points.
_PLAINNESS, _WEIGHTS = np.array([-1, 0, 1]) * 3**0.5, np.array([1, 4, 1]) / 6
# Log odds are stretched by this, so that their mean probability over θ stays as it was.
_STRETCH = (1 + 0.346) ** 0.5
# A worker's a_i has this variance from one task to the next.
_ATTENTION = 1.25
# The number of regions that a task is expected to have rests on the crowd's mean as on this many
# tasks.
_DENSITY = 2.0
_SURE = 1e-3


class Presence(NamedTuple):
    odds: Floats  # The log odds that each site has a true region, without regard to gold.
    true: Floats  # That probability, which is 0 or 1 where there is gold.
    silence: Floats  # For each task, the probability that all its answers would miss a region.
    unseen: Floats  # The expected number of each task's regions that nobody marked.

    @classmethod
    def by_vote(cls, batch: Batch) -> "Presence":
        """Return a first guess, which takes two marks as fair evidence."""
        seats = np.bincount(batch.seat_site, minlength=batch.sites)
        odds = logit((batch.site_marks + 0.1) / (seats + 0.2))
        return cls(odds, _with_gold(batch, odds), *np.zeros((2, batch.tasks)))

    def counts(self, batch: Batch) -> tuple[Floats, Floats, Floats]:
        """Return each answer's chances to find a region, its finds, and its inventions."""
        true, marked, answer = self.true[batch.seat_site], batch.seat_is_marked, batch.seat_answer
        return (
            total(answer, true, batch.answers) + self.unseen[batch.answer_task],
            total(answer, true * marked, batch.answers),
            total(answer, (1 - true) * marked, batch.answers),
        )

    def updated(self, batch: Batch, habits: Habits, crowd: Floats, repeating: float) -> "Presence":
        """Infer the sites again. `habits` has those of each answer's worker."""
        site, answer, marked = batch.seat_site, batch.seat_answer, batch.seat_is_marked
        (chances, found, _), true = self.counts(batch), self.true[site]
        finding = shrunk(
            found[answer] - true * marked,
            chances[answer] - true,
            habits.finding[answer],
            _ATTENTION,
        )
        sees = _sees(finding)
        if_true = _over_plainness(site, np.where(marked, sees, 1 - sees), batch.sites)

        usual = Habits.of_crowd(crowd).inventing
        tempted = (repeating * habits.inventing / usual)[answer]
        each = np.where(marked, np.log(-np.expm1(-tempted)), -tempted)
        if_false = total(site, each, batch.sites) + np.log(usual / repeating)
        odds = np.log(crowd[CHANCES] / exposure(crowd)) + if_true - if_false

        true, misses = _with_gold(batch, odds), 1 - _sees(habits.finding)
        silence = np.exp(_over_plainness(batch.answer_task, misses, batch.tasks))
        seen = total(batch.site_task, true, batch.tasks)
        regions = (seen + _DENSITY * crowd[CHANCES] / crowd[CHECKED]) / (1 - silence + _DENSITY)
        return Presence(odds, true, silence, silence * regions * ~batch.task_has_gold)

    def repeating(
        self, batch: Batch, habits: Habits, crowd: Floats, old: float, checked: Bools
    ) -> float:
        """Return a better F, by comparing the repeats of false marks with those predicted."""
        tempted = (old * habits.inventing / Habits.of_crowd(crowd).inventing)[batch.seat_answer]
        marks = total(batch.seat_site, -np.expm1(-tempted), batch.sites)
        seen = -np.expm1(-total(batch.seat_site, tempted, batch.sites).clip(1e-9))
        false = (1 - self.true) * checked
        chances = false @ (marks / seen - 1) / old
        repeats = false @ (batch.site_marks - 1) + _REPEAT_STRENGTH * REPEATED
        return min(float(repeats / (chances + _REPEAT_STRENGTH)), _MOST_REPEATED)


def _with_gold(batch: Batch, odds: Floats) -> Floats:
    return np.asarray(np.where(batch.site_has_gold, batch.site_true_label != NONE, expit(odds)))


def _sees(finding: Floats) -> Floats:
    """Return the chance of marking a true region, with a row for each value of θ."""
    return np.asarray(expit(_STRETCH * logit(finding.clip(_SURE, 1 - _SURE)) + _PLAINNESS[:, None]))


def _over_plainness(group: Ints, chances: Floats, groups: int) -> Floats:
    """Return the log of each group's joint probability, averaged over θ."""
    logs = np.array([total(group, row, groups) for row in np.log(chances)])
    most = logs.max(axis=0)
    return np.asarray(most + np.log(_WEIGHTS @ np.exp(logs - most)))
