"""Simulated vectors, for tests and benchmarks."""

import numpy as np

from ..arrays import Ints, Singles


def simulated_vectors(
    answers: Ints, *, signal: float = 1.0, width: int = 32, seed: int = 0
) -> Singles:
    """Scatter vectors around a centre for each answer.

    The noise has about length 1, and the centres about length `signal`. Every seed uses the same
    centres.
    """
    centres = np.random.default_rng(0).normal(size=(int(answers.max(initial=0)) + 1, width))
    noise = np.random.default_rng([seed, 3]).standard_normal((len(answers), width), np.float32)
    noise += (signal * centres).astype(np.float32)[answers]
    noise /= np.float32(width**0.5)
    return noise
