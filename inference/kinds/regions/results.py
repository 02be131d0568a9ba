"""Turning the probabilities of sites into each task's list of regions."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Ints
from ..protocol import TaskEstimate
from . import outlook
from .contests import best
from .geometry import Geometry
from .layout import Place, pairs_within, total
from .model import Inference, Sites

# A region raises the expected F1 if its probability is over half of the best F1 that can be had,
# which is about this. See Lipton, Elkan and Naryanaswamy, "Optimal Thresholding of Classifiers to
# Maximize F1 Measure", ECML 2014.
WORTH_KEEPING = 0.4
# The details list a region that was left out if its probability is at least this.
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

    def __init__(self, inference: Inference, sites: Sites) -> None:
        batch = inference.batch
        self.sites, self.places = sites, inference.placing.places
        self.first_site, self.answers = batch.task_sites, batch.task_answers
        self.form_site, self.option_site = batch.form_site, inference.labels.site
        self.option_label, self._marks = inference.option_label, batch.site_marks
        self.silence, self.unseen = inference.presence.silence, inference.presence.unseen
        self._form = best(self.form_site, sites.form_chance)
        self._option = best(self.option_site, sites.option_chance)
        right = sites.form_chance[self._form] * sites.option_chance[self._option]
        self._chance = sites.true * right
        # What everyone marked is kept, so a task with a single answer has that as its result.
        self._kept = (self._chance >= WORTH_KEEPING) | (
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
        self.doubts = outlook.doubts(batch.site_task, sites.true, right, self.unseen)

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
        chance = self.sites.true[site] * self.sites.form_chance[form]
        is_best = (form == self._form[site]) & (option == self._option[site])
        columns = (
            self.option_label[option],
            chance * self.sites.option_chance[option],
            self._marks[site],
            is_best & (self._marks[site] == self.answers[task]),
        )
        places = map(tuple, self.places[form].tolist())
        return site - first, list(map(Candidate, places, *(column.tolist() for column in columns)))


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
