"""What the two methods of learning, TAP and logistic regression, have in common."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from ..arrays import Ints, Singles

TAP, LOGISTIC = "TAP", "logistic regression"
# Features have a row for each example. They are dense for vectors, and sparse for n-grams.
Matrix: TypeAlias = Singles | sparse.csr_array


class Linear(NamedTuple):
    """A linear model, with a column for each score that it gives."""

    weights: Singles
    bias: Singles

    def scores(self, matrix: Matrix) -> Singles:
        return np.asarray(matrix @ self.weights + self.bias)


# A method is given some examples' features, and their positions among all the examples.
Method: TypeAlias = Callable[[Matrix, Ints], Linear]
