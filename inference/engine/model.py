"""The constants that define each variant of DARE. docs/explanation/model.md has the maths.

DARE is from Bachrach, Graepel, Minka and Guiver, "How To Grade a Test Without Knowing the Answers",
ICML 2012, arXiv:1206.6386.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, isinf

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from ..arrays import Floats
from .calibration import Calibration


@dataclass(frozen=True)
class Model:
    """The priors of the model. The defaults are DARE as it was published."""

    ability_mean: float = 0.0
    ability_variance: float = 1.0
    learn_abilities_prior: bool = False
    difficulty_sd: float = 1.0
    # The shape of the Gamma prior on discrimination, whose mean is 1. Infinity fixes it at 1.
    discrimination_shape: float = 100.0
    # A task's lure is the choice that attracts its guesses. These are the share of guesses that go
    # to it, and the number of guesses after which a worker's own record outweighs that share.
    lure: float = 0.0
    lure_strength: float = inf
    # The number of guesses after which a worker's own guessing habit outweighs a uniform one.
    habit_strength: float = inf
    learn_class_prior: bool = False
    # The share of the class prior that comes from vote shares. Posteriors alone can reinforce
    # themselves until one class takes every task.
    vote_weight: float = 0.5
    # The prior on confusions. `slips` is the share of knowing answers that go to a random class,
    # and `confusion_strength` is the number of labels that it takes to outweigh that. If `slips` is
    # 0, neither confusions nor each class's difficulty are learned.
    slips: float = 0.0
    confusion_strength: float = 15.0
    class_difficulty_sd: float = 0.13
    calibration: Calibration | None = None
    diversity_power: float = 0.0  # See `Calibration.for_crowd`.
    difficulty_nodes: int = 7

    @cached_property
    def grid(self) -> Floats:
        """Return the quadrature grid for tasks with few labels.

        Its three rows hold each node's difficulty, discrimination and weight.
        """
        difficulty, difficulty_weight = hermegauss(
            self.difficulty_nodes if self.difficulty_sd else 1
        )
        discrimination, discrimination_weight = _gamma_quadrature(self.discrimination_shape)
        weight = np.outer(difficulty_weight, discrimination_weight).ravel()
        return np.stack(
            [
                np.repeat(difficulty * self.difficulty_sd, len(discrimination)),
                np.tile(discrimination, len(difficulty)),
                weight / weight.sum(),
            ]
        )


def _gamma_quadrature(shape: float) -> tuple[Floats, Floats]:
    """Return three Gauss-Laguerre nodes and their weights, for a Gamma distribution of mean 1.

    This uses the method of Golub and Welsch, since scipy's weights overflow at large shapes.
    """
    if isinf(shape):
        return np.ones(1), np.ones(1)
    order = np.arange(3)
    below = np.sqrt(order[1:] * (order[1:] + shape - 1))
    nodes, vectors = np.linalg.eigh(np.diag(2.0 * order + shape) + np.diag(below, -1))
    return nodes / shape, vectors[0] ** 2


PAPER = Model()
# These are the paper's two reduced models. In the first all tasks are equally hard, and in the
# second all workers are equally able.
PARTICIPANT = replace(PAPER, difficulty_sd=0.0, discrimination_shape=inf)
QUESTION = replace(PAPER, ability_variance=1e-6)

# This is the model for tasks that share their classes. The benchmark `constants` chooses its
# values.
CROWD = Model(
    ability_mean=0.35,
    learn_abilities_prior=True,
    difficulty_sd=0.5,
    discrimination_shape=inf,
    lure=0.25,
    lure_strength=4.0,
    habit_strength=7.0,
    learn_class_prior=True,
    vote_weight=0.5,
    slips=0.02,
    calibration=Calibration(ambiguity=0.03, novelty=0.29),
    diversity_power=0.4,
    difficulty_nodes=3,
)

# This is the model for questions with choices of their own. Everyone follows the lure equally often
# here. Otherwise, on a hard quiz, those who follow it couldn't be told from those who know.
QUIZ = Model(
    learn_abilities_prior=True,
    discrimination_shape=20.0,
    lure=0.2,
    calibration=Calibration(ambiguity=0.02, novelty=0.37),
    difficulty_nodes=5,
)
