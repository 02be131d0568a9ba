"""Read a second file beside the labels, such as gold or an answer key, with options of its own."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..formats import Dataset, FormatError, Options, read
from ..formats.cleaning.missing import gaps_in, votes_on
from ..formats.errors import Spelling, UnknownColumnError, Way, as_flags, flag_of, listed
from ..formats.options import is_position, merged
from ..kinds import kind_of
from ..kinds.multi.cells import picks_of
from . import files
from .common import SITE_OPTIONS
from .mapping_option import load_mapping

_OPTIONS = {
    flag_of(option.name)[2:]: option
    for option in fields(Options)
    if option.name not in SITE_OPTIONS
}


def add_file_options(parser: ArgumentParser, name: str) -> None:
    """Add the reading options of the second file, which is given by the flag `name`, like "key"."""
    parser.add_argument(
        f"--{name}-option",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"a reading option for the --{name} file, such as sheet=2 or no-header",
    )


def _setting(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (option := _OPTIONS.get(name)):
        raise ArgumentTypeError(f"{name!r} is not one of {', '.join(_OPTIONS)}")
    if not value and not option.metadata.get("flag"):
        raise ArgumentTypeError(f"write it as {name}=VALUE")
    return option.name, load_mapping(value).as_text() if name == "mapping" else value or "true"


def options_for(name: str, given: Namespace) -> Options:
    """Return the second file's options. Its picks are joined as those of the first file are."""
    options: dict[str, Any] = {"separator": getattr(given, "separator", None)}
    for option, value in getattr(given, f"{name}_option"):
        options = merged(options, {option: value})
    return Options(**options)


def load_with_answers(
    path: Path, given: Namespace, name: str, kind: str = "choice"
) -> tuple[Dataset, dict[str, str]]:
    """Return the labels, and the second file's answers to their tasks, spelled as the labels are.

    The reading options apply to the labels, except that --gold-column applies to whichever file has
    that column. Both files answer a question of the given kind.
    """
    options, second = Options.among(vars(given)), getattr(given, name)
    read_cells = partial(_read, kind=kind)
    read_labels = partial(read_cells, files.opener(path), expect="labels")
    if not second:
        dataset = read_labels(options)
        files.report(path, dataset.notes)
        return dataset, {}
    column, own = options.gold_column, options_for(name, given)
    if column and is_position(column):  # A number would match a column in either file.
        options = replace(options, gold_column=None)
    dataset, column_found = _read_with(read_labels, options)
    choices = set(dataset.labels.label)
    if kind_of({"kind": kind}).cell_format.has_picks:
        choices = {pick for label in choices for pick in picks_of(label)}
    files.report(path, dataset.notes)
    read_answers = partial(
        read_cells,
        files.opener(second),
        expect="gold",
        choices=sorted(choices),
        questions=list(dataset.tasks),
    )
    with advice_for(name, second):
        if column_found and not own.gold_column:
            answers, _ = _read_with(read_answers, replace(own, gold_column=column))
        else:
            answers = read_answers(replace(own, gold_column=own.gold_column or column))
    files.report(second, answers.notes, spelling_for(name))
    return dataset, _known_answers(second, answers, dataset)


def _read(opener: files.Opener, options: Options, **settings: Any) -> Dataset:
    return read(opener(), options=options, **settings)


def _read_with(reader: Callable[[Options], Dataset], options: Options) -> tuple[Dataset, bool]:
    """Read a file, dropping --gold-column if it lacks that column. Also say whether it was used."""
    try:
        return reader(options), bool(options.gold_column)
    except UnknownColumnError as error:
        if error.role != "gold":
            raise
    return reader(replace(options, gold_column=None)), False


@contextmanager
def advice_for(name: str, path: Path) -> Iterator[None]:
    """Rewrite any FormatError so that it names the second file, and that file's own options."""
    try:
        yield
    except FormatError as error:
        message = error.advised(spelling_for(name)).removeprefix(f"{path.name}: ")
        raise FormatError(f"{path.name}: {message}") from error


def spelling_for(name: str) -> Spelling:
    """Return the function that writes options as the second file takes them."""

    def spell(way: Way) -> str:
        words = []
        for option, value in way.items():
            setting = flag_of(option)[2:]
            if option == "gold_column" and name in ("gold", "key", "truth") and not value:
                words.append(as_flags({option: value}))
            elif option.startswith("no_"):
                words.append(f"--{name}-option {setting}")
            else:
                words.append(f"--{name}-option {setting}={shlex.quote(value or 'VALUE')}")
        return " ".join(words)

    return spell


def _known_answers(path: Path, answers: Dataset, dataset: Dataset) -> dict[str, str]:
    tasks = answers.tasks
    known = {key: task.gold for key, task in tasks.items() if task.gold and key in dataset.tasks}
    if gaps := gaps_in(known, votes_on(known, dataset.labels)):
        files.report(path, [f"Tasks whose answer is {listed(sorted(gaps))} were given none."])
        known = {key: answer for key, answer in known.items() if answer not in gaps}
    if not known:
        raise ValueError(
            f"{path.name} answers none of the labelled file's tasks. Are the ids the same?"
        )
    if unknown := sum(key not in dataset.tasks for key in tasks):
        files.report(path, [f"{unknown} of its tasks are not in the file of labels."])
    return known
