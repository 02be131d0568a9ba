"""The options of an import. The admin's form, the API and the command are all made from these."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ...formats import Options
from ...formats.mapping import HOLDS
from ..tasks.task_diffs import Rules

# Each option has its `help`. It takes a text, unless it lists `choices` or is marked as a `flag`.
READING: dict[str, Mapping[str, Any]] = {
    "expect": {
        "help": "What the file holds.",
        "choices": tuple(HOLDS),
    },
    **{option.name: option.metadata for option in fields(Options)},
}
RULES: dict[str, Mapping[str, Any]] = {
    "on_edit": {
        "help": "For labelled tasks whose content changes: keep their labels, or label them again.",
        "choices": ("keep", "relabel"),
    },
    "overwrite": {
        "help": "Let the file overrule decisions and answers given here, and labels set aside.",
        "flag": True,
    },
    "skip_refused": {
        "help": "Leave out the rows that are refused, and import the rest.",
        "flag": True,
    },
}
FINGERPRINT = {
    "help": "A preview's fingerprint. The import does what that preview said, or nothing."
}


def rules(given: Mapping[str, Any]) -> Rules:
    return Rules(**{name: given[name] for name in RULES if given.get(name)})
