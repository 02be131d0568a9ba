"""The option --kind, and the options that only some kinds take. They all come from the registry."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import Any

from ..formats.errors import flag_of
from ..kinds import KINDS, Question
from ..kinds.choice.question import Choice


def inferred_kinds() -> dict[str, type[Question]]:
    return {key: kind for key, kind in KINDS.items() if kind.inferred}


def add_kind_options(parser: ArgumentParser, default: str | None = Choice.key()) -> None:
    parser.add_argument(
        "--kind",
        choices=tuple(inferred_kinds()),
        default=default,
        help=f"the kind of question that the labels answer (default {default or 'by the file'})",
    )
    group = parser.add_argument_group("options of some kinds")
    for name, keys in _kinds_by_option().items():
        keywords = KINDS[keys[0]].cell_format.options[name]
        about = f"with --kind {' or '.join(keys)}, {keywords['help']}"
        group.add_argument(flag_of(name), **{**keywords, "help": about})


def check_kind_options(parser: ArgumentParser, given: Namespace, *for_choices: str) -> None:
    """Refuse any option that the given kind doesn't take.

    `for_choices` names the command's own options that only a single choice takes.
    """
    for name, keys in (_kinds_by_option() | {name: [Choice.key()] for name in for_choices}).items():
        if given.kind not in keys and getattr(given, name) != parser.get_default(name):
            parser.error(f"{flag_of(name)} needs --kind {' or '.join(keys)}")


def kind_options(given: Namespace) -> Mapping[str, Any]:
    """Return those of the kind's own options that were given."""
    values = {name: getattr(given, name) for name in KINDS[given.kind].cell_format.options}
    return {name: value for name, value in values.items() if value is not None}


def _kinds_by_option() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for key, kind in inferred_kinds().items():
        for name in kind.cell_format.options:
            found.setdefault(name, []).append(key)
    return {name: sorted(keys) for name, keys in found.items()}
