"""The goals that a perceptron can learn: to separate two classes, pick one of many, or rank."""

import numpy as np

from ..arrays import Bools, Floats, Ints, Singles

PAIRS = 100_000
_LEAST_REACH = 4
_RANKING_MARGIN = 2.0


class Separation:
    """The goal that positive examples score at least 1, and the others at most −1.

    `positive` has a column for each perceptron.
    """

    def __init__(self, positive: Bools, trust: Floats) -> None:
        self.scores = positive.shape[1]
        self._sign = np.where(positive, np.float32(1), np.float32(-1))
        self._pull = self._sign * trust[:, None].astype(np.float32)
        ayes, noes = trust @ positive, trust @ ~positive
        self._cost = (trust[:, None] / (2 * np.where(positive, ayes, noes))).astype(np.float32)
        self.balance: Floats = 2 * np.minimum(ayes, noes) / trust.sum()

    def violations(self, scores: Singles) -> tuple[Floats, Singles]:
        violates = (self._sign * scores < 1).astype(np.float32)
        loss = np.einsum("ij,ij->j", self._cost, violates).astype(np.float64)
        violates *= self._pull
        return loss, violates


class Rivalry:
    """The goal that each example's own class scores at least 1 above every other class.

    An example that falls short pulls its class up, and pushes down by as much in all the rivals
    that come too close (Crammer and Singer, "Ultraconservative Online Algorithms for Multiclass
    Problems", JMLR 2003). A perceptron for each class against the rest would see so few positive
    examples that it learned little more than their mean.
    """

    balance: Floats = np.ones(1)

    def __init__(self, answers: Ints, classes: int, trust: Floats) -> None:
        self.scores, self._own = classes, (np.arange(len(answers)), answers)
        self._share = (trust / trust.sum()).astype(np.float32)

    def violations(self, scores: Singles) -> tuple[Floats, Singles]:
        is_close = scores > scores[self._own][:, None] - 1
        rivals = np.count_nonzero(is_close, axis=1) - 1
        pull = self._share * (rivals > 0)
        pulls = is_close * (-pull / rivals.clip(1)).astype(np.float32)[:, None]
        pulls[self._own] = pull
        return np.array([pull.sum(dtype=np.float64)]), pulls


class Preference:
    """The goal that, of two texts, the one with the higher grade scores higher by a margin.

    The texts are arranged in a shuffled ring, and each is paired with its near neighbours on both
    sides. So every pair is equally likely to be sampled, and no list of pairs is needed.
    """

    scores = 1
    balance: Floats = np.ones(1)

    def __init__(self, grades: Floats, rng: np.random.Generator) -> None:
        self._order = rng.permutation(len(grades))
        self._reach = min(max(PAIRS // len(grades), _LEAST_REACH), (len(grades) - 1) // 2)
        self._grades = self._ring(np.unique(grades, return_inverse=True)[1])

    def violations(self, scores: Singles) -> tuple[Floats, Singles]:
        size, ring = len(scores), self._ring(scores[:, 0])
        pull, pairs, violated = np.zeros_like(ring), 0, 0
        for turn in range(1, self._reach + 1):
            ahead = slice(turn, turn + size)
            sign = np.sign(self._grades[:size] - self._grades[ahead])
            pairs += int(np.count_nonzero(sign))
            sign *= sign * (ring[:size] - ring[ahead]) < _RANKING_MARGIN
            violated += int(np.count_nonzero(sign))
            pull[:size] += sign
            pull[ahead] -= sign
        pull[: self._reach] += pull[size:]
        pulls = np.empty_like(scores)
        pulls[self._order, 0] = pull[:size]
        return np.array([violated / max(pairs, 1)]), pulls

    def _ring(self, values: Singles | Ints) -> Singles:
        shuffled = values[self._order]
        return np.concatenate([shuffled, shuffled[: self._reach]], dtype=np.float32)
