"""Runs in the peers' own environment: prints the questions that catsim asks each person.

Reads JSON with the bank in logistic form, the population's ability, and everyone's marks.
"""

import json
import sys
from functools import cache

import numpy as np
from catsim.irt import icc
from catsim.item_bank import ItemBank
from catsim.selection import MaxInfoSelector


def main(questions: int) -> None:
    given = json.load(sys.stdin)
    bank, selector = ItemBank(np.array(given["items"])), MaxInfoSelector()
    units = np.linspace(-6, 6, 121)
    grid = given["mean"] + given["sd"] * units
    chance = np.array([[icc(ability, *item) for ability in grid] for item in given["items"]])

    @cache
    def choose(asked: tuple[int, ...], marks: tuple[bool, ...]) -> int:
        # The posterior mean, as ours is: maximum likelihood is infinite until marks differ.
        mass = np.exp(-(units**2) / 2)
        for question, right in zip(asked, marks, strict=True):
            mass *= chance[question] if right else 1 - chance[question]
        ability = float(mass @ grid / mass.sum())
        return int(selector.select(item_bank=bank, administered_items=[*asked], est_theta=ability))

    tests = []
    for marks in given["marks"]:
        asked: list[int] = []
        for _ in range(questions):
            asked.append(choose(tuple(asked), tuple(marks[q] for q in asked)))
        tests.append(asked)
    print(json.dumps(tests))


if __name__ == "__main__":
    main(int(sys.argv[1]))
