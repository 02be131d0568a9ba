"""The objectives that a perceptron can learn: to separate two classes, or to order texts."""

import numpy as np

from ..arrays import Bools, Floats, Ints

PAIRS = 100_000
_LEAST_REACH = 4
_RANKING_MARGIN = 2.0


class Separation:
    """The goal that positive texts score at least 1, and the others at most −1."""

    def __init__(self, rows: Ints, positive: Bools, trust: Floats) -> None:
        self.rows = rows
        positive, trust = positive[rows], trust[rows]
        self._sign = np.where(positive, 1.0, -1.0)
        self._pull = self._sign * trust
        sizes = np.bincount(positive, trust, minlength=2)
        self._cost = trust / (2 * sizes[positive.astype(np.int64)])
        self.balance = float(2 * sizes.min() / sizes.sum())

    def violations(self, scores: Floats) -> tuple[float, Floats]:
        violates = self._sign * scores < 1
        return float(self._cost @ violates), self._pull * violates


class Preference:
    """The goal that, of two texts, the one with the higher grade scores higher by a margin.

    The texts are arranged in a shuffled ring, and each is paired with its near neighbours on both
    sides. So every pair is equally likely to be sampled, and no list of pairs is needed.
    """

    balance = 1.0

    def __init__(self, rows: Ints, grades: Floats, rng: np.random.Generator) -> None:
        self.rows = rng.permutation(rows)
        self._reach = min(max(PAIRS // len(rows), _LEAST_REACH), (len(rows) - 1) // 2)
        self._grades = self._ring(np.unique(grades[self.rows], return_inverse=True)[1])

    def violations(self, scores: Floats) -> tuple[float, Floats]:
        size, scores = len(scores), self._ring(scores)
        pull, pairs, violated = np.zeros_like(scores), 0, 0
        for turn in range(1, self._reach + 1):
            ahead = slice(turn, turn + size)
            sign = np.sign(self._grades[:size] - self._grades[ahead])
            pairs += int(np.count_nonzero(sign))
            sign *= sign * (scores[:size] - scores[ahead]) < _RANKING_MARGIN
            violated += int(np.count_nonzero(sign))
            pull[:size] += sign
            pull[ahead] -= sign
        pull[: self._reach] += pull[size:]
        return violated / max(pairs, 1), pull[:size]

    def _ring(self, values: Floats | Ints) -> Floats:
        return np.concatenate([values, values[: self._reach]], dtype=np.float32)
