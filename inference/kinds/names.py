"""The names of a question's choices, and their positions."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from ..arrays import Floats

# A posterior lists every choice if there are no more than this many. Beyond that, it lists only
# the likeliest choice and the others that have at least the second figure as their probability.
MOST_LISTED, LEAST_LISTED_SHARE = 30, 0.005


def worth_listing(probabilities: Floats) -> list[int]:
    """Return the positions of the probabilities that a stored or exported posterior lists."""
    if len(probabilities) <= MOST_LISTED:
        return list(range(len(probabilities)))
    kept = probabilities >= LEAST_LISTED_SHARE
    kept[probabilities.argmax()] = True
    return list(np.flatnonzero(kept).tolist())


class Names:
    def __init__(self, names: Sequence[Any], *, least: int = 2) -> None:
        self.listed = list(names)
        self._positions = {name: position for position, name in enumerate(names)}
        if len(self._positions) < len(names):
            raise ValueError(f"A choice is listed twice in {self.listed}.")
        if len(names) < least:
            raise ValueError(f"The question needs {least} or more choices, and has {self.listed}.")

    def __len__(self) -> int:
        return len(self.listed)

    def __contains__(self, name: Any) -> bool:
        return name in self._positions

    def position(self, name: Any) -> int:
        try:
            return self._positions[name]
        except (KeyError, TypeError):
            raise ValueError(f"{name!r} is not one of the choices: {self.listed}.") from None

    def shares(self, probabilities: Sequence[float] | Floats) -> dict[str, float]:
        """Return the probabilities that are worth listing, by name, as a JSON object."""
        given = np.asarray(probabilities)
        if len(given) <= MOST_LISTED:
            return dict(zip(map(str, self.listed), given.tolist(), strict=True))
        return {str(self.listed[at]): float(given[at]) for at in worth_listing(given)}

    def shares_of_rows(self, probabilities: Floats) -> list[dict[str, float]]:
        """Return the `shares` of each row, far sooner than one at a time."""
        names = list(map(str, self.listed))
        if len(names) <= MOST_LISTED:
            return [dict(zip(names, row, strict=True)) for row in probabilities.tolist()]
        kept = probabilities >= LEAST_LISTED_SHARE
        kept[np.arange(len(kept)), probabilities.argmax(axis=1)] = True
        positions = kept.nonzero()[1].tolist()
        pairs = zip(map(names.__getitem__, positions), probabilities[kept].tolist(), strict=True)
        return [dict(islice(pairs, count)) for count in kept.sum(axis=1).tolist()]
