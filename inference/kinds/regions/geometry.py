"""What differs between spans and boxes, as far as the model is concerned."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from ...arrays import NONE, Floats, Ints
from ..names import Names
from .layout import Batch, Grouping, Layout, Mark, Place
from .shapes import matched, overlapping

_ALIKE = 0.4


class Placing(ABC):
    """Infers where the regions of one batch lie, and how well each worker places them."""

    places: Floats  # The place of each form.
    evidence: Floats  # The log likelihood of each form, beside the others of its site.
    chance: Floats  # The probability of each form, supposing that one of its site's is right.

    @abstractmethod
    def count(self, weight: Floats) -> None:
        """Count workers' errors, given how much each site is to teach."""

    @abstractmethod
    def crowd_counts(self) -> Floats:
        """Return the sum of those counts over all workers."""

    @abstractmethod
    def messages(self) -> tuple[Ints, Ints, Floats]:
        """Return what the answers add to their workers' rows, as answers, columns and amounts."""

    @abstractmethod
    def update(self, crowd: Floats) -> None:
        """Infer the forms again."""

    @abstractmethod
    def said(self) -> Floats:
        """Return the probability, for each site, that one of its forms would count as right."""

    @abstractmethod
    def of_marks(self) -> Floats:
        """Return the probability that each mark is in the right place."""


class Geometry(ABC):
    edges: ClassVar[int]  # How many numbers a place has.
    keys: ClassVar[int]  # How many keys a form has in the lexicon.

    min_iou = 1.0  # Two places count as the same if they have this IoU.

    def __init__(self, labels: Sequence[str]) -> None:
        self.labels = Names(labels, least=1)

    @property
    def settings(self) -> object:
        """Everything that stored state depends on."""
        return type(self).__name__, self.labels.listed, self.min_iou

    @abstractmethod
    def place(self, given: Any, text: str) -> Place:
        """Return the place of one region of an answer."""

    @abstractmethod
    def value(self, place: Place, label: int) -> dict[str, Any]:
        """Return a region as an answer has it."""

    @abstractmethod
    def group(self, marks: Sequence[Mark]) -> Grouping:
        """Sort one task's marks into sites."""

    @abstractmethod
    def forms(self, site: Sequence[Mark]) -> list[Place]:
        """Return the form that each of a site's marks supports. Any gold is the last of them."""

    @abstractmethod
    def keys_of(self, place: Place, text: str) -> Sequence[int]:
        """Return hashes of the traits by which a form is like others elsewhere."""

    @abstractmethod
    def clashes(self, places: Sequence[Place]) -> list[tuple[int, int]]:
        """Return the pairs of positions of the places that overlap, if that can be forbidden."""

    @abstractmethod
    def corners(self, places: Sequence[Place]) -> Floats:
        """Return the places as the corners of boxes, so that they have an IoU."""

    @abstractmethod
    def unknown(self) -> Floats:
        """Return the counts of errors in placing that a crowd starts with."""

    @abstractmethod
    def placing(self, batch: Batch, known: Floats) -> Placing:
        """Start on a batch. `known` has each worker's counts from outside it."""

    def further_forms(self, site: Sequence[Mark]) -> list[Place]:
        """Return any forms that a site might have although none of its marks has them."""
        return []

    def has_overlaps(self, marks: Sequence[Mark]) -> bool:
        """Return whether an answer shows that regions may overlap. The marks must be sorted."""
        return True

    def partners(self, marks: Sequence[Mark], others: Sequence[Mark]) -> dict[int, int]:
        """Return the position among the others of each mark that counts as the same as one."""
        corners = [self.corners([mark.place for mark in side]) for side in (marks, others)]
        labels = [[mark.label for mark in side] for side in (marks, others)]
        return matched(corners[0], labels[0], corners[1], labels[1], self.min_iou)

    def alike(self, places: Sequence[Place]) -> list[tuple[int, int]]:
        """Return the pairs of positions of places that are likely to mean the same thing."""
        one, other, _ = overlapping(corners := self.corners(places), corners, _ALIKE)
        return list(zip(one[one < other].tolist(), other[one < other].tolist(), strict=True))

    def marks(self, answers: Sequence[Any], text: str) -> list[Mark]:
        """Return the distinct marks of some answers, or raise ValueError if one is not allowed."""
        marks = set()
        for number, answer in enumerate(answers):
            try:
                if not isinstance(answer, list | tuple):
                    raise TypeError
                for given in answer:
                    label = self.labels.position(given["label"])
                    marks.add(Mark(number, self.place(given, text), label))
            except (KeyError, TypeError):
                raise ValueError(f"{answer!r:.200} is not a list of regions.") from None
        return sorted(marks)

    def lay_out(self, answers: Mapping[int, Any], gold: Any, text: str) -> Layout:
        """Sort the marks of one task's answers, and of its gold unless that is None, into sites."""
        workers = sorted(answers)
        given = [answers[worker] for worker in workers] + [gold] * (gold is not None)
        grouping = self.group(self.marks(given, text))
        excused = [pair for pair in grouping.excused if pair[1] < len(workers)]
        layout = Layout(
            workers, gold is not None, grouping.is_exclusive, [], [], [], [], excused, []
        )
        for site, marks in enumerate(grouping.sites):
            votes, truth = Counter(forms := self.forms(marks)), (NONE, NONE)
            places = sorted({*votes, *self.further_forms(marks)})
            numbers = {place: at for at, place in enumerate(places, len(layout.forms))}
            layout.forms.extend((site, place, self.keys_of(place, text)) for place in numbers)
            for mark, form in zip(marks, forms, strict=True):
                if mark.answer == len(workers):
                    truth = numbers[form], mark.label
                else:
                    layout.marks.append((site, mark.answer, numbers[form], mark.label))
                    layout.places.append(mark.place)
            layout.sites.append((numbers[max(numbers, key=votes.__getitem__)], *truth))
        if grouping.is_exclusive:
            pairs = self.clashes([place for _, place, _ in layout.forms])
            apart = (pair for pair in pairs if layout.forms[pair[0]][0] != layout.forms[pair[1]][0])
            layout.clashes.extend((max(pair), min(pair)) for pair in apart)
        return layout
