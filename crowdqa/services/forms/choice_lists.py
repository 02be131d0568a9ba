"""Applying renames to a list of choices, which may have been edited in the same save."""

from collections.abc import Mapping, Sequence


def renamed(choices: Sequence[str], renames: Mapping[str, str]) -> list[str]:
    """Give each choice its new name. Choices that end with the same name are merged."""
    return list(dict.fromkeys(renames.get(choice, choice) for choice in choices))


def edited(choices: Sequence[str], stored: Sequence[str], renames: Mapping[str, str]) -> list[str]:
    """Rename the choices of an edited list, in which each may have its old name or its new one.

    If the list has both, the old name is being used again, for a new choice.
    """
    if choices == stored:
        return renamed(choices, renames)
    added = set(choices) - set(stored)
    if renames.keys().isdisjoint(renames.values()):
        return renamed(choices, {old: new for old, new in renames.items() if new not in added})
    # Where one choice takes the name that another gives up, a name alone doesn't say which is
    # meant. The list then has the old names if they all stand in it as they did before.
    places = [[name for name in names if name in renames] for names in (choices, stored)]
    has_old_names = places[0] == places[1] and added.isdisjoint(renames.values())
    return renamed(choices, renames if has_old_names else {})


def among(names: Sequence[str], choices: Sequence[str], renames: Mapping[str, str]) -> list[str]:
    """Rename those of the names that are not in the new list of choices."""
    return renamed(names, {old: new for old, new in renames.items() if old not in choices})
