"""Simulated forms, and the honest and careless ways in which simulated visitors answer them."""

import random
from collections.abc import Callable
from typing import Any, NamedTuple

# The careless guess evenly, guess by how common each answer is, or always give the same one.
CROWD = {"honest": 36, "even": 8, "common": 8, "constant": 8}
_TAGS = {"a": 0.5, "b": 0.3, "c": 0.2, "d": 0.1, "e": 0.1}
Draw = Callable[[random.Random], Any]


class Kind(NamedTuple):
    """A simulated question, and the ways in which people answer it."""

    settings: dict[str, Any]
    truth: Draw
    even: Draw  # a guess that favours no answer
    constant: Any  # the answer of those who always give the same one
    # An honest answer, from the truth and the person's accuracy.
    honest: Callable[[random.Random, Any, float], Any]


def _listed(kind: str, shares: dict[str, float]) -> Kind:
    names = list(shares)

    def honest(rng: random.Random, truth: str, accuracy: float) -> str:
        if kind == "rating":
            level = round(rng.gauss(names.index(truth), 4 * (1 - accuracy)))
            return names[min(max(level, 0), len(names) - 1)]
        return truth if rng.random() < accuracy else rng.choice([n for n in names if n != truth])

    return Kind(
        {"kind": kind, "choices": names},
        lambda rng: rng.choices(names, list(shares.values()))[0],
        lambda rng: rng.choice(names),
        max(shares, key=shares.__getitem__),
        honest,
    )


_TWO = _listed("choice", {"no": 1, "yes": 1})
_MULTI = Kind(
    {"kind": "multi", "choices": list(_TAGS)},
    lambda rng: [tag for tag, share in _TAGS.items() if rng.random() < share],
    lambda rng: [tag for tag in _TAGS if rng.random() < 0.5],
    ["a"],
    lambda rng, truth, accuracy: [
        tag for tag in _TAGS if rng.random() < (accuracy if tag in truth else (1 - accuracy) / 2)
    ],
)
_SLIDER = Kind(
    {"kind": "rating", "low": 0, "high": 100},
    lambda rng: round(100 * rng.betavariate(2, 2)),
    lambda rng: rng.randint(0, 100),
    50,
    lambda rng, truth, accuracy: min(max(round(rng.gauss(truth, 80 * (1 - accuracy))), 0), 100),
)
FORMS = {
    "2 choices": [_TWO],
    "2 choices, 85% one": [_listed("choice", {"no": 85, "yes": 15})],
    "5 choices": [_listed("choice", dict.fromkeys("abcde", 1))],
    "multi-select": [_MULTI],
    "rating": [_listed("rating", {"1": 1, "2": 2, "3": 3, "4": 3, "5": 1})],
    "slider": [_SLIDER],
    "pair": [_listed("pair", {"left": 5, "right": 4, "tie": 1})],
    "2 choices, multi-select, slider": [_TWO, _MULTI, _SLIDER],
}


def answer(kind: Kind, manner: str, truth: Any, accuracy: float, rng: random.Random) -> Any:
    """Return the answer of someone whose `manner` is one of those in `CROWD`."""
    if manner == "honest":
        return kind.honest(rng, truth, accuracy)
    return {"even": kind.even(rng), "common": kind.truth(rng), "constant": kind.constant}[manner]


def people(rng: random.Random) -> list[tuple[str, str, float]]:
    """Return each visitor's name, manner and accuracy if honest, in the order that they come."""
    found = [
        (f"{manner}-{n}", manner, rng.uniform(0.7, 0.95))
        for manner, count in CROWD.items()
        for n in range(count)
    ]
    return rng.sample(found, len(found))
