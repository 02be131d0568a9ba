"""The entry points, which take a file through its three steps: read, detect and apply."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from .apply import apply
from .detect import Proposal, detect, review
from .errors import FormatError, Note, Notes, Way, Ways
from .mapping import Mapping
from .options import READING, Options, merged
from .records import Context, Dataset, PredictionRecord, QuestionRecord
from .sources import Source
from .table import SAMPLE_ROWS, Table

# Trying a way means applying a mapping again, so only the top of a large table is used for that.
_CELLS_TRIED, _MEDIA_TRIED = 50_000, 100
_MOST_TRIALS, _MOST_STEPS, _MOST_WAYS = 60, 3, 12


@dataclass
class Inspection:
    """How far the reading of a file got. It has either a dataset or an error."""

    table: Table | None = None
    mapping: Mapping = field(default_factory=Mapping)  # With an error, it is the proposal so far.
    dataset: Dataset | None = None
    error: FormatError | None = None

    def result(self) -> Dataset:
        """Return the dataset, or raise the error."""
        if self.dataset is None:
            raise self.error or FormatError("The file can't be read.")
        return self.dataset


def read(
    source: Path | BinaryIO,
    *,
    name: str = "",
    expect: str | None = None,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    **known: Any,
) -> Dataset:
    """Read a file, a zip or a folder into a dataset, or raise FormatError.

    `name` is the file's name, if the source is a stream. `expect` says what the source holds, and
    `options` may have a mapping. Whatever they leave open is proposed from the file. The other
    keywords are the fields of `Context`.
    """
    return inspect(source, name=name, expect=expect, options=options, **known).result()


def inspect(
    source: Path | BinaryIO,
    *,
    name: str = "",
    expect: str | None = None,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    **known: Any,
) -> Inspection:
    """Do as `read` does, but also return the table and the mapping, even if the file is refused."""
    reader = _Reader(Source(source, name), Context(**known))
    given = {"expect": expect, **vars(options)}
    found = reader.attempt(given)
    if found.error and found.table:
        reader.keep_working_ways(found.error, given, found.table)
    return found


def read_predictions(
    source: Path | BinaryIO,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    *,
    name: str = "",
    asked: Sequence[QuestionRecord] = (),
    tasks: Collection[str] = (),
) -> tuple[list[PredictionRecord], list[Note]]:
    """Read a file of predictions, and return its records and notes, or raise FormatError.

    Other spellings of the questions' choices, and of the keys in `tasks`, are mapped onto them.
    """
    known = {"asked": asked, "questions": list(tasks)}
    dataset = read(source, name=name, expect="predictions", options=options, **known)
    return dataset.predictions, dataset.notes


def _top_of(table: Table) -> Table:
    count = max(_CELLS_TRIED // max(len(table.columns), 1), SAMPLE_ROWS)
    if len(table.loose) + len(table.media) > _MEDIA_TRIED:
        table = replace(table, loose=[], media={})
    if len(table.rows) > count:
        table = replace(table)
        table.keep_rows(range(count))
    return table


@dataclass
class _Reader:
    source: Source
    context: Context
    tables: dict[tuple[Any, ...], tuple[Table, Notes]] = field(default_factory=dict)
    trials: int = 0
    objections: list[str] = field(default_factory=list)

    def attempt(self, given: dict[str, Any]) -> Inspection:
        """Read the source with these options."""
        proposal = None
        try:
            options = Options.among(given)
            settings = tuple(getattr(options, name) for name in READING)
            if settings not in self.tables:
                self.tables[settings] = self.source.table(options, notes := Notes()), notes
            table, notes = self.tables[settings]
            table = _top_of(table) if self.trials else table
            proposal = Proposal(table, options, self.context, given["expect"])
            detect(proposal)
            dataset = apply(proposal.table, proposal.mapping(), self.context)
            while review(proposal, dataset):
                dataset = apply(proposal.table, proposal.mapping(), self.context)
        except FormatError as error:
            if proposal is None:
                return Inspection(error=error)
            return Inspection(proposal.table, proposal.mapping(), error=error)
        dataset.notes = [*notes.as_list(), *proposal.notes.as_list(), *dataset.notes]
        return Inspection(proposal.table, dataset.mapping, dataset)

    def keep_working_ways(self, error: FormatError, given: dict[str, Any], table: Table) -> None:
        """Try each of a refusal's ways on the file, so that only those that work are advised."""
        faults: list[FormatError] = []
        working = self._working(error.ways, given, _MOST_STEPS, faults)
        if not working and _top_of(table) is not table:
            return  # The rest of the table may hold what its top lacks.
        error.see = [*error.see, *(n for way in error.ways.values() for n in way if n != "mapping")]
        error.ways = dict(list(working.items())[:_MOST_WAYS])
        if faults and not working and faults[0].cause != error.cause:
            error.cause += f" Once that is settled, there is more: {faults[0].cause}"
            error.see += faults[0].see
        elif self.objections:
            error.cause += f" {self.objections[0]}"

    def _working(
        self, ways: Ways, given: dict[str, Any], steps: int, faults: list[FormatError]
    ) -> Ways:
        """Return the ways that give a dataset. One that raises a further question is extended."""
        working: dict[str, Way] = {}
        for caption, way in ways.items():
            if self.trials >= _MOST_TRIALS:
                break
            self.trials += 1
            both = merged(given, way)
            found, object_to = self.attempt(both), self.context.objection
            if not (error := found.error):
                if objection := object_to(found.result()) if object_to else "":
                    self.objections.append(f'The project would refuse "{caption}". {objection}')
                else:
                    working[caption] = way
            elif error.ways and steps > 1:
                # A later answer must not take back an earlier one, or what the file holds.
                settled = {*way, "expect"} - {"mapping"}
                new = {c: w for c, w in error.ways.items() if settled.isdisjoint(w)}
                for further, more in self._working(new, both, steps - 1, faults).items():
                    working[f"{caption}, and {further[0].lower()}{further[1:]}"] = merged(way, more)
            else:
                faults.append(error)
        return working
