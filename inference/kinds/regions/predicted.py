"""How models' regions are weighed: as units that `inference/sources/` blends like any others.

A task has one yes-or-no unit for each distinct region that any source predicts, and a last unit for
whether it has any other region. So the units depend on the predictions alone, and every answer has
a level on each of them. A model earns trust region by region, and closes a task only if all of the
task's units are sure.

People's likeliest region that no source predicts stands for the last unit. The blend lowers its
odds by how seldom the sources miss a region, and the odds of every other such region fall as far.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import logit

from ...arrays import NONE, Floats, Ints
from ..scales import PROPOSED_LUCK, Details, Prediction, Scale
from . import outlook
from .geometry import Geometry
from .layout import Mark
from .results import Candidate, Conclusions

_REGION, _REST = 0, 1  # The two groups of units.
_NAMES = (("", "a region"), ("", "other regions"))
# Where a result doesn't say, it is this likely to lack a region.
_INCOMPLETE = 0.2
_TINY = 1e-6


class RegionScale(Scale):
    """The scale of a question. It has a unit for each group, and stands for those of its tasks."""

    proposed = _REGION

    def __init__(self) -> None:
        super().__init__([False, True])
        self.units = len(_NAMES)

    @property
    def luck(self) -> float:
        return 0.0

    def posterior(self, details: Mapping[str, Any]) -> Floats:
        if "regions" not in details:
            return np.full((self.units, 2), 0.5)
        listed = [*details["regions"], *details.get("left_out", ())]
        return _yes_or_no([*(region["confidence"] for region in listed), _INCOMPLETE])

    def recalibrated(
        self,
        details: Sequence[Details],
        labels: Sequence[Any],
        old: Floats,
        new: Floats,
        luck: Floats,
    ) -> list[Details]:
        """Change nothing, since checks correct each region's confidence by a curve of its own."""
        return list(details)

    def unaided_prior(self, mean: Floats, units: float) -> Floats:
        """Return a prior against which the sources' counts for their regions, and against others.

        The odds of a region that they left out fall to the share of true regions that they miss.
        """
        lacking = float(mean[_REST, 1].clip(_TINY, 1 - _TINY))
        missed, found = -np.log1p(-lacking), (units - 1) * mean[_REGION, 1]
        odds = lacking / (1 - lacking) * (missed + found) / missed
        return _yes_or_no([PROPOSED_LUCK, odds / (1 + odds), 0.5])

    def name(self, unit: int, level: int) -> str:
        return _NAMES[unit][level]


class Predicted(RegionScale):
    """The scale of one task, whose units are the regions that were predicted for it."""

    def __init__(self, geometry: Geometry, text: str, predictions: Sequence[Prediction]) -> None:
        super().__init__()
        self._geometry, self._text = geometry, text
        self.regions: list[Mark] = []
        self._sources: list[set[int]] = []  # Those that predict each region.
        self._may_overlap = False
        for source, prediction in enumerate(predictions):
            marks = geometry.marks([prediction.label], text)
            self._may_overlap |= geometry.has_overlaps(marks)
            known = geometry.partners(marks, self.regions)
            for at, mark in enumerate(marks):
                if at in known:
                    self._sources[known[at]].add(source)
                else:
                    self.regions.append(mark)
                    self._sources.append({source})
        self.units = len(self.regions) + 1

    def groups(self, shared: Scale) -> Ints:
        return np.array([_REGION] * len(self.regions) + [_REST])

    def levels(self, answer: Any) -> list[int]:
        marks = self._geometry.marks([answer], self._text)
        found = set(self._geometry.partners(marks, self.regions).values())
        return [
            *(int(at in found) for at in range(len(self.regions))),
            int(len(found) < len(marks)),
        ]

    def chances(self, prediction: Prediction) -> Floats | None:
        """Share the doubt equally among the units, since a confidence is about the whole list."""
        if prediction.confidence is None:
            return None
        sure = prediction.confidence ** (1 / self.units)
        return _yes_or_no(np.where(self.levels(prediction.label), sure, 1 - sure))

    def of_people(self, conclusions: Conclusions, task: int) -> Floats:
        """Return what the task's answers say of each unit, as if it had not been predicted."""
        said = conclusions.possibilities(task)[1]
        return _yes_or_no(self._chances(conclusions, task, said, self._units_of(said)))

    def _chances(
        self, conclusions: Conclusions, task: int, said: Sequence[Candidate], unit: Ints
    ) -> Floats:
        silence = conclusions.silence[task] * PROPOSED_LUCK / (1 - PROPOSED_LUCK)
        of_units = np.full(self.units, silence / (1 + silence))
        of_units[-1] = -np.expm1(-conclusions.unseen[task])
        np.maximum.at(of_units, np.where(unit == NONE, -1, unit), [one.chance for one in said])
        return of_units.clip(_TINY, 1 - _TINY)

    def restated(
        self, conclusions: Conclusions, task: int, posterior: Floats, *, is_exclusive: bool
    ) -> tuple[list[Candidate], float, Floats]:
        """Return the task's candidates, confidence and doubts, given a posterior of its units."""
        site, said = conclusions.possibilities(task)
        before = self._chances(conclusions, task, said, unit := self._units_of(said))
        after = posterior[:, 1].clip(_TINY, 1 - _TINY)
        factor = min(np.exp(logit(after[-1]) - logit(before[-1])), 1.0)
        is_answered = conclusions.answers[task] > 0
        unseen = conclusions.unseen[task] * factor if is_answered else -np.log1p(-after[-1])
        # What people's other regions at a site can have is what its predicted ones leave over.
        room: dict[int, float] = defaultdict(lambda: 1.0)
        for at in np.flatnonzero(unit != NONE):
            left = (1 - after[unit[at]]) / (1 - before[unit[at]])
            room[site[at]] = min(room[site[at]], left)

        found, origins, sites = [], [], []
        for one, own, where in zip(said, unit.tolist(), site.tolist(), strict=True):
            unpredicted = factor * one.chance / (1 - (1 - factor) * one.chance)
            chance = min(unpredicted, one.chance * room[where]) if own == NONE else after[own]
            found.append(one._replace(chance=float(chance)))
            origins.append({NONE} | (set() if own == NONE else self._sources[own]))
            sites.append(where)
        for own in sorted(set(range(len(self.regions))) - set(unit.tolist())):
            _, place, label = self.regions[own]
            found.append(Candidate(place, label, float(after[own]), marks=0, is_kept=False))
            origins.append(self._sources[own])
            sites.append(NONE - own)

        rivals = self._rivals(found, origins, sites, is_exclusive and not self._may_overlap)
        return _decided(found, rivals, float(unseen), conclusions.worth_keeping)

    def _units_of(self, said: Sequence[Candidate]) -> Ints:
        """Return the unit that each of people's regions is the same as, or NONE."""
        marks = [Mark(0, one.place, one.label) for one in said]
        partners = self._geometry.partners(marks, self.regions)
        return np.array([partners.get(at, NONE) for at in range(len(said))], np.int64)

    def _rivals(
        self, found: list[Candidate], origins: list[set[int]], sites: list[int], is_exclusive: bool
    ) -> list[set[int]]:
        """Return the candidates that each one rules out.

        Those are the others of its site, and any in much the same place that came from elsewhere.
        """
        places, by_site = [one.place for one in found], defaultdict(set)
        for at, site in enumerate(sites):
            by_site[site].add(at)
        rivals = [by_site[site] - {at} for at, site in enumerate(sites)]
        alike = self._geometry.alike(places)
        pairs = [(one, other) for one, other in alike if origins[one].isdisjoint(origins[other])]
        for one, other in pairs + (self._geometry.clashes(places) if is_exclusive else []):
            rivals[one].add(other)
            rivals[other].add(one)
        return rivals


def _decided(
    found: list[Candidate], rivals: list[set[int]], unseen: float, worth_keeping: float
) -> tuple[list[Candidate], float, Floats]:
    """Keep the likeliest candidates that don't rule each other out."""
    # The blend weighs each unit by itself, but two rivals can't both be right.
    both = [
        one.chance + max((found[rival].chance for rival in own), default=0.0)
        for one, own in zip(found, rivals, strict=True)
    ]
    found = [
        one._replace(chance=one.chance / max(sum_, 1))
        for one, sum_ in zip(found, both, strict=True)
    ]
    kept = set[int]()
    for at in sorted(range(len(found)), key=lambda at: -found[at].chance):
        if kept.isdisjoint(rivals[at]) and (found[at].chance >= worth_keeping or found[at].is_kept):
            kept.add(at)
    # A candidate that lost to a rival is wrong if that is right, so it adds no doubt of its own.
    leading = kept | {at for at in range(len(found)) if kept.isdisjoint(rivals[at])}
    chance, is_kept = np.array([(found[at].chance, at in kept) for at in leading]).reshape(-1, 2).T
    confidence = np.where(is_kept, chance, 1 - chance).prod() * np.exp(-unseen)
    task = np.zeros(len(chance), np.int64)
    doubts = outlook.doubts(task, chance, np.ones(len(chance)), np.array([unseen]))[0]
    decided = [one._replace(is_kept=at in kept) for at, one in enumerate(found)]
    return decided, float(confidence), doubts


def _yes_or_no(chances: Sequence[float] | Floats) -> Floats:
    return np.column_stack([1 - np.asarray(chances), chances])
