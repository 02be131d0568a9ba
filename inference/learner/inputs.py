"""What the learner reads of each task: its text, its vector, or both."""

from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b

import numpy as np

from ..arrays import Bools, Ints, Records, Singles
from ..text.heartbeat import Heartbeat, no_heartbeat
from ..text.tokens import fingerprints
from .projection import Projection


class Inputs:
    """Some tasks, in order. The learner goes by their vectors if it has any, or else by n-grams.

    Texts are screened in either case. What is worked out from all the tasks is kept, so a caller
    who trains again and again should keep the object.
    """

    def __init__(self, texts: Sequence[str] | None = None, vectors: Records | None = None) -> None:
        """Hold the texts, and the vectors, which have a row of floats for each task."""
        if vectors is None:
            if texts is None:
                raise ValueError("The learner needs texts or vectors.")
        elif vectors.ndim != 2 or not vectors.shape[1]:
            raise ValueError("The vectors must have a row of numbers for each task.")
        elif texts is not None and len(texts) != len(vectors):
            raise ValueError(f"There are {len(texts)} texts but {len(vectors)} vectors.")
        self.texts, self.vectors = texts, vectors
        self._taken_from: tuple[Inputs, Ints] | None = None
        self._features: dict[Projection, Singles] = {}

    def __len__(self) -> int:
        return len(self.texts or () if self.vectors is None else self.vectors)

    def take(self, rows: Ints) -> "Inputs":
        texts = None if self.texts is None else [self.texts[row] for row in rows.tolist()]
        part = Inputs(texts, None if self.vectors is None else self.vectors[rows])
        part._taken_from = self, rows
        return part

    @cached_property
    def is_blank(self) -> Bools:
        """A mask of the tasks that have nothing to read: no words, or a vector of zeros."""
        if self.vectors is None:
            return np.array([not text.strip() for text in self.texts or ()], np.bool_)
        return np.asarray(~self.vectors.any(axis=1))

    @cached_property
    def fingerprints(self) -> Ints:
        """A number for each task, which is the same for its copies."""
        if self._taken_from:
            return self._taken_from[0].fingerprints[self._taken_from[1]]
        if self.vectors is None:
            return fingerprints(self.texts or (), no_heartbeat)
        digests = (blake2b(row.tobytes(), digest_size=7).digest() for row in self.vectors)
        return np.fromiter(map(int.from_bytes, digests), np.int64, len(self))

    @cached_property
    def projection(self) -> Projection | None:
        """What makes features of the vectors. All the tasks shape it, whether labelled or not."""
        if self._taken_from:
            return self._taken_from[0].projection
        return None if self.vectors is None else Projection.learn(self.vectors)

    def features(self, projection: Projection, heartbeat: Heartbeat = no_heartbeat) -> Singles:
        if self.vectors is None:
            raise ValueError("The model learned from vectors, and was given none.")
        if self._taken_from:
            return self._taken_from[0].features(projection, heartbeat)[self._taken_from[1]]
        if projection not in self._features:
            self._features = {projection: projection.of(self.vectors, heartbeat)}
        return self._features[projection]
