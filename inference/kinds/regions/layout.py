"""Workers' regions sorted into sites, as arrays.

A *mark* is one region of one answer. A *site* is a group of marks that seem to mean the same thing,
with at most one from each answer. A *form* is one place that the site's region might have, and a
*seat* is the chance that one answer had to mark one site.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...arrays import NONE, Bools, Floats, Ints
from .shapes import iou, overlapping

# A span's start and end, or a box's left, top, right and bottom.
Place: TypeAlias = tuple[float, ...]
# Marks with different labels must overlap this many times as much to be taken for the same thing.
_UNLIKE_LABELS = 2.0


class Mark(NamedTuple):
    answer: int  # The answer's position in its task. Any gold comes last.
    place: Place
    label: int


class Grouping(NamedTuple):
    """One task's marks by site."""

    sites: list[list[Mark]]
    # These pairs of a site and an answer have no seat, because the answer covers the site with a
    # mark that belongs to another one.
    excused: Sequence[tuple[int, int]] = ()
    # Whether the result's regions may not overlap. The strongest sites then come first.
    is_exclusive: bool = False


class Layout(NamedTuple):
    """One task's sites, with everything numbered from 0."""

    workers: list[int]
    has_gold: bool
    is_exclusive: bool
    # Each site's most marked form, and the form and label that gold gives it, or NONE.
    sites: list[tuple[int, int, int]]
    forms: list[tuple[int, Place, Sequence[int]]]  # Each form's site, place and lexicon keys.
    marks: list[tuple[int, int, int, int]]  # Each mark's site, answer, form and label.
    places: list[Place]  # Each mark's place.
    excused: Sequence[tuple[int, int]]
    clashes: list[tuple[int, int]]  # Forms that rule each other out, the weaker site's first.


class Batch:
    """The layouts of some tasks, joined. Each attribute's name starts with what its rows are."""

    def __init__(self, layouts: Sequence[Layout], edges: int, keys: int) -> None:
        """Join the layouts. A place has this many `edges`, and a form this many `keys`."""

        def joined(field: str, width: int) -> tuple[Ints, Ints, Ints]:
            """Return a field's columns, each row's task, and each task's first row."""
            rows = [getattr(layout, field) for layout in layouts]
            return _array(rows, width, np.int64).T, *_owners(rows)

        (workers,), self.answer_task, first_answer = joined("workers", 1)
        self.workers, self.answer_worker = np.unique(workers, return_inverse=True)
        self.task_answers = np.diff(first_answer)
        self.task_has_gold = np.array([layout.has_gold for layout in layouts], np.bool_)
        # A task with gold is laid out twice in a row, first without it. Only the second teaches,
        # and there each answer has a twin, which must not vouch for it either.
        self.task_teaches = ~np.append(self.task_has_gold[1:], False)[: len(layouts)]
        to_twin = (self.task_answers * ~self.task_teaches)[self.answer_task]
        self.answer_twin = np.arange(len(to_twin)) + to_twin

        forms = [layout.forms for layout in layouts]
        form_task, first_form = _owners(forms)
        (lead, true_form, self.site_true_label), self.site_task, first_site = joined("sites", 3)
        self.task_sites = first_site  # It has one more entry, for the end of the last task.
        self.site_lead = lead + first_form[self.site_task]
        self.site_has_gold = self.task_has_gold[self.site_task]
        site, place, key = ([[form[at] for form in own] for own in forms] for at in range(3))
        self.form_site = _array(site, 1, np.int64)[:, 0] + first_site[form_task]
        self.form_place, self.form_keys = _array(place, edges, float), _array(key, keys, np.int64)
        self.form_is_gold = np.zeros(len(form_task), np.bool_)
        self.form_is_gold[(true_form + first_form[self.site_task])[true_form != NONE]] = True

        (site, answer, form, self.mark_label), task, _ = joined("marks", 4)
        self.mark_site, self.mark_answer = site + first_site[task], answer + first_answer[task]
        self.mark_form = form + first_form[task]
        self.mark_place = _array([layout.places for layout in layouts], edges, float)
        self.site_marks = np.bincount(self.mark_site, minlength=self.sites)

        (weaker, stronger), task, _ = joined("clashes", 2)
        self.clashes = weaker + first_form[task], stronger + first_form[task]

        self.seat_site, self.seat_answer = pairs_within(self.site_task, first_answer)
        first_seat = np.cumsum(per_site := self.task_answers[self.site_task]) - per_site
        marked, seated = np.zeros((2, len(self.seat_site)), np.bool_)
        marked[first_seat[self.mark_site] + answer] = True
        (site, answer), task, _ = joined("excused", 2)
        seated[first_seat[site + first_site[task]] + answer] = True
        seated = ~seated
        self.seat_site, self.seat_answer = self.seat_site[seated], self.seat_answer[seated]
        self.seat_is_marked = marked[seated]

    @property
    def tasks(self) -> int:
        return len(self.task_answers)

    @property
    def answers(self) -> int:
        return len(self.answer_task)

    @property
    def sites(self) -> int:
        return len(self.site_task)

    @property
    def site_is_compared(self) -> Bools:
        """Whether each site has two marks to compare, or one and gold."""
        return np.asarray(self.site_marks + (self.site_true_label != NONE) > 1)

    def with_marks(self, site: Ints) -> tuple[Ints, Ints]:
        """Pair each of these rows with every mark of its site. Returns the rows and the marks."""
        return pairs_within(site, np.concatenate([[0], np.cumsum(self.site_marks)]))


def pairs_within(group: Ints, first: Ints) -> tuple[Ints, Ints]:
    """Pair each row with every member of its group. Group g runs from first[g] to first[g + 1]."""
    sizes = first[group + 1] - first[group]
    rows = np.repeat(np.arange(len(group)), sizes)
    return rows, np.arange(len(rows)) + (first[group] - np.cumsum(sizes) + sizes)[rows]


def total(group: Ints, amounts: Floats | Bools, groups: int) -> Floats:
    """Add up the amounts of each group."""
    return np.bincount(group, amounts, groups).astype(float, copy=False)


def by_overlap(marks: Sequence[Mark], corners: Floats, least: float) -> list[list[Mark]]:
    """Group marks by joining the closest two first, as long as no answer is in a group twice.

    Two groups are joined only if their mean boxes have an IoU of `least`, so they form no chains.
    """
    one, other, overlap = overlapping(corners, corners, least)
    answer, label = np.array([(mark.answer, mark.label) for mark in marks]).reshape(-1, 2).T
    overlap = np.where(label[one] == label[other], overlap, overlap / _UNLIKE_LABELS)
    pairs = np.flatnonzero((answer[one] < answer[other]) & (overlap >= least))
    pairs = pairs[np.argsort(-overlap[pairs], kind="stable")]
    groups = {row: {mark.answer: row} for row, mark in enumerate(marks)}
    group_of, sums = list(range(len(marks))), corners.copy()
    for row, partner in zip(one[pairs].tolist(), other[pairs].tolist(), strict=True):
        kept, merged = sorted((group_of[row], group_of[partner]))
        if kept == merged or not groups[kept].keys().isdisjoint(groups[merged]):
            continue
        if iou(sums[kept] / len(groups[kept]), sums[merged] / len(groups[merged])) >= least:
            for member in groups[merged].values():
                group_of[member] = kept
            groups[kept] |= groups.pop(merged)
            sums[kept] += sums[merged]
    return [sorted(marks[row] for row in group.values()) for group in groups.values()]


def _array(by_task: Sequence[Sequence[Any]], width: int, dtype: Any) -> Any:
    return np.array(list(chain.from_iterable(by_task)), dtype).reshape(-1, width)


def _owners(by_task: Sequence[Sequence[Any]]) -> tuple[Ints, Ints]:
    """Return the task of each row, and the first row of each task and of what follows the last."""
    sizes = np.fromiter(map(len, by_task), np.int64, len(by_task))
    return np.repeat(np.arange(len(sizes)), sizes), np.concatenate([[0], np.cumsum(sizes)])
