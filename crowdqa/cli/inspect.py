"""`crowdqa inspect` prints the mapping that a file would be read with."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..formats import FormatError, Mapping, Options, inspect
from ..formats.comparisons import read_comparisons
from ..formats.mapping import COMPARISONS, HOLDS
from ..kinds import KINDS
from . import files
from .common import add_reading_options, write_chunks
from .kind_options import inferred_kinds


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa inspect",
        description="Print the mapping that a file would be read with, as JSON. Save it, correct "
        "it, and give it to any command as --mapping.",
    )
    parser.add_argument("file", type=Path, help="any file that can be read; - for standard input")
    parser.add_argument(
        "--as", dest="expect", choices=(*HOLDS, COMPARISONS), help="what the file holds"
    )
    parser.add_argument(
        "--kind",
        choices=tuple(inferred_kinds()),
        help="read one question of this kind, as aggregate does, and not as a new project would",
    )
    add_reading_options(parser, without=())
    return parser


def main(arguments: list[str]) -> None:
    given = _parser().parse_args(arguments)
    with files.plain_errors("inspect"):
        mapping, error = _proposal(given)
        if mapping.columns or not error:
            write_chunks(None, [_shown(mapping).encode()])
        if error:
            raise error


def _proposal(given: Namespace) -> tuple[Mapping, FormatError | None]:
    """Return the mapping as far as it was worked out, and the reason for any refusal."""
    source, options = files.opener(given.file)(), Options.among(vars(given))
    if (given.expect or (options.mapping and options.mapping.holds)) == COMPARISONS:
        comparisons = read_comparisons(source, options)
        files.report(given.file, comparisons.notes)
        return comparisons.mapping, None
    if given.kind:
        expect, kind = given.expect or "labels", KINDS[given.kind].kind
        found = inspect(source, expect=expect, options=options, kind=kind)
    else:
        found = inspect(source, expect=given.expect, options=options, asked=())
    files.report(given.file, found.dataset.notes if found.dataset else [])
    return found.mapping, found.error


def _shown(mapping: Mapping) -> str:
    """Return the mapping as JSON with each column on a line of its own, which is easy to edit."""

    def lines(parts: dict[str, object], indent: str) -> list[str]:
        return [indent + json.dumps({k: v}, ensure_ascii=False)[1:-1] for k, v in parts.items()]

    settings = mapping.as_json()
    columns = ",\n".join(lines(settings.pop("columns", {}), "    "))
    return (
        "{\n" + ",\n".join([*lines(settings, "  "), f'  "columns": {{\n{columns}\n  }}']) + "\n}\n"
    )
