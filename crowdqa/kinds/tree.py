"""Choices that form a tree. Each is named by its path from the root, as in "Billing / Refund".

The tree is read from the names, so nothing else is stored, and files and programs need no second
way to name a choice. A *branch* is a path that has choices below it. It may be a choice too.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

SEPARATOR = " / "


def ancestor(name: str, depth: int) -> str:
    """Return the first `depth` parts of a path."""
    return SEPARATOR.join(name.split(SEPARATOR)[:depth])


def parents(name: str) -> list[str]:
    """Return the branches above a choice, from the root down."""
    return [ancestor(name, depth) for depth in range(1, name.count(SEPARATOR) + 1)]


def branches(choices: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(parent for choice in choices for parent in parents(choice)))


def with_branches(choices: Collection[str]) -> list[str]:
    """Return the choices and their branches, each branch before what is in it."""
    return list(dict.fromkeys(name for one in choices for name in (*parents(one), one)))


def depth(choices: Collection[str]) -> int:
    """Return the number of levels. A lone choice such as "N / A" does not make a tree."""
    if len({choice.partition(SEPARATOR)[0] for choice in choices}) == len(choices):
        return 1
    return max(choice.count(SEPARATOR) for choice in choices) + 1


def spread_renames(renames: Mapping[str, str], choices: Sequence[str]) -> dict[str, str]:
    """Replace the rename of a branch, if it is no choice itself, by those of the choices in it."""
    of_branches = renames.keys() & (set(branches(choices)) - set(choices))
    spread = {}
    for choice in choices if of_branches else ():
        if nearest := next((one for one in parents(choice)[::-1] if one in of_branches), None):
            spread[choice] = renames[nearest] + choice.removeprefix(nearest)
    return spread | {old: new for old, new in renames.items() if old not in of_branches}


def renamed_branches(renames: Mapping[str, str], choices: Collection[str]) -> dict[str, str]:
    """Return the new names of the branches that are gone from the renamed `choices`."""
    remaining, found = set(with_branches(choices)), {}
    for old, new in renames.items():
        for was, now in zip(parents(old)[::-1], parents(new)[::-1], strict=False):
            if was not in remaining and old.removeprefix(was) == new.removeprefix(now):
                found[was] = now
    return found
