"""Turning the probabilities of sites into each task's list of regions."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ..protocol import TaskEstimate
from . import outlook
from .contests import best
from .geometry import Geometry
from .layout import Place, pairs_within, total
from .model import USUAL_F1, Inference, Sites
from .tallies import CHANCES, CHECKED, Habits

# Some errors are shared by everyone, so no number of answers shows them. Of the regions that a
# crowd agrees on, the share that are wrong is taken to be the first figure times a worker's rate of
# wrong edges or labels. The share that all overlook is the second times the square of a worker's
# rate of misses. Both are multiplied by the crowd's herding.
_SHARED_ERRORS, _BLIND_SPOTS = 0.25, 0.6
# The expected F1 rests on the usual one as on this many regions.
_USUAL_REGIONS = 10
# The details have the regions of the label, and those that were left out of it.
LISTS = ("regions", "left_out")
# They list a region that was left out if its probability is at least this.
_WORTH_LISTING = 0.05
# Without gold, a result keeps this much uncertainty, as some tasks have no clear answer.
_AMBIGUITY = 0.01


class Candidate(NamedTuple):
    """A region that a result has, or might have had."""

    place: Place
    label: int
    chance: float  # The probability that this very region is right.
    marks: int
    is_kept: bool


class Conclusions:
    """The results of one batch. A task is given by its position in the batch."""

    def __init__(self, inference: Inference, sites: Sites, *, learn: bool) -> None:
        """Decide which regions to keep. With `learn`, also set the F1 that the crowd can reach."""
        batch, crowd = inference.batch, inference.crowd
        usual, counts = Habits.of_crowd(crowd["counts"]), crowd["counts"]
        herding = float(crowd["herding"])
        self._trust = 1 - herding * _SHARED_ERRORS * (1 - usual.care)
        self.sites, self.places = sites, inference.placing.places
        self.first_site, self.answers = batch.task_sites, batch.task_answers
        self.form_site, self.option_site = batch.form_site, inference.labels.site
        self.option_label, self._marks = inference.option_label, batch.site_marks
        self.silence, unseen = (
            inference.presence.silence**inference.tempering,
            inference.presence.unseen,
        )
        seen = total(batch.site_task, sites.true, batch.tasks)
        regions = (seen + unseen + counts[CHANCES] / counts[CHECKED]) / 2
        self.unseen = unseen + herding * _BLIND_SPOTS * (1 - usual.finding) ** 2 * regions
        self._form = best(self.form_site, sites.form_chance)
        self._option = best(self.option_site, sites.option_chance)
        right = sites.form_chance[self._form] * sites.option_chance[self._option]
        self._chance = sites.true * right * self._trust
        if learn:
            blind = ~batch.task_has_gold
            true = float((seen + self.unseen) @ blind)
            crowd["f1"] = _best_f1(self._chance[~batch.site_has_gold], true)
        # A region raises the expected F1 if its probability is over half of the best F1 that can
        # be had. See Lipton, Elkan and Naryanaswamy, "Optimal Thresholding of Classifiers to
        # Maximize F1 Measure", ECML 2014.
        self.worth_keeping = float(crowd["f1"]) / 2
        # What everyone marked is kept, so a task with a single answer has that as its result.
        self._kept = (self._chance >= self.worth_keeping) | (
            self._marks == self.answers[batch.site_task]
        )
        is_best = np.zeros(len(self.form_site), np.bool_)
        is_best[self._form] = True
        weaker, stronger = batch.clashes
        live = self.form_site[np.array(batch.clashes)[:, is_best[weaker] & is_best[stronger]]]
        for one, other in sorted(live.T.tolist()):
            self._kept[one] &= not self._kept[other]
        each = np.log(np.where(self._kept, self._chance, 1 - sites.true).clip(1e-12))
        logs = total(batch.site_task, each, batch.tasks) - self.unseen
        self.confidence = (1 - _AMBIGUITY) * np.exp(logs)
        self.doubts = outlook.doubts(batch.site_task, sites.true, right, unseen)

    def candidates(self, task: int) -> list[Candidate]:
        """Return the likeliest region of each of a task's sites."""
        own = slice(self.first_site[task], self.first_site[task + 1])
        places = map(tuple, self.places[self._form[own]].tolist())
        columns = (self._chance, self._marks, self._kept)
        labels = self.option_label[self._option[own]].tolist()
        return list(map(Candidate, places, labels, *(column[own].tolist() for column in columns)))

    def possibilities(self, task: int) -> tuple[Ints, list[Candidate]]:
        """Return every form of a task's sites with each label given there, and each one's site.

        Here `is_kept` marks the regions that everyone marked, whatever their probability.
        """
        first, end = self.first_site[task : task + 2]
        forms = np.arange(*np.searchsorted(self.form_site, [first, end]))
        options = np.searchsorted(self.option_site, np.arange(first, end + 1))
        form, option = pairs_within(self.form_site[forms] - first, options)
        site = self.form_site[form := forms[form]]
        chance = self.sites.true[site] * self.sites.form_chance[form] * self._trust
        is_best = (form == self._form[site]) & (option == self._option[site])
        columns = (
            self.option_label[option],
            chance * self.sites.option_chance[option],
            self._marks[site],
            is_best & (self._marks[site] == self.answers[task]),
        )
        places = map(tuple, self.places[form].tolist())
        return site - first, list(map(Candidate, places, *(column.tolist() for column in columns)))


def _best_f1(chance: Floats, true: float) -> float:
    """Return the expected F1 of keeping the best number of candidates, among `true` regions."""
    hits = np.cumsum([_USUAL_REGIONS * USUAL_F1, *np.sort(chance)[::-1]])
    return float((2 * hits / (2 * _USUAL_REGIONS + true + np.arange(len(hits)))).max())


def estimate(
    geometry: Geometry, candidates: Sequence[Candidate], confidence: float, labels: int
) -> TaskEstimate:
    """Return a task's result, whose details give each region's confidence."""
    kept, details = [], dict[str, list[dict[str, Any]]](regions=[], left_out=[])
    for one in sorted(candidates, key=itemgetter(0, 1)):
        if one.is_kept or one.chance >= _WORTH_LISTING:
            region = geometry.value(one.place, one.label)
            described = region | {"confidence": round(one.chance, 4), "labels": one.marks}
            details["regions" if one.is_kept else "left_out"].append(described)
            kept += [region] * one.is_kept
    return TaskEstimate(kept, confidence, labels, details)


def corrected(
    details: Sequence[dict[str, Any]], correct: Callable[[Floats], Floats]
) -> list[dict[str, Any]]:
    """Return copies of some results' details, in which each region has its corrected confidence."""
    claimed = [one["confidence"] for own in details for name in LISTS for one in own[name]]
    new = iter(correct(np.array(claimed, float)).round(4).tolist())
    return [
        own | {name: [one | {"confidence": next(new)} for one in own[name]] for name in LISTS}
        for own in details
    ]
