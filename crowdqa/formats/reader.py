"""The one way in."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from .decoding import decode
from .delimited import delimited_table
from .draft import Draft
from .layout import read_table
from .merging import merge_spellings
from .options import Expect, Options
from .records import Study
from .repeats import without_repeats


def read(
    source: Path | BinaryIO,
    *,
    name: str = "",
    expect: Expect | None = None,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    choices: Sequence[str] = (),
) -> Study:
    draft = Draft()
    data = source.read_bytes() if isinstance(source, Path) else source.read()
    table = delimited_table(*decode(data, options.encoding, draft.notes), options, draft.notes)
    columns = read_table(table, expect, options, draft)
    merge_spellings(draft, choices, options.case)
    labels = without_repeats(draft.labels, draft.notes)
    return Study(draft.tasks, labels, table.description, columns.mapping(), draft.notes.as_list())
