"""Read a file of models' predictions by itself, without a project to import it into."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import BinaryIO

from .cleaning.predictions import clean_predictions
from .layouts.draft import Draft
from .layouts.predictions import read_predictions_table
from .options import Options
from .reader import read_one_table
from .records import PredictionRecord, QuestionRecord


def read_predictions(
    source: Path | BinaryIO,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    *,
    name: str = "",
    asked: Sequence[QuestionRecord] = (),
    tasks: Collection[str] = (),
) -> tuple[list[PredictionRecord], list[str]]:
    """Read a file of predictions, and return its records and notes, or raise FormatError.

    `name` is the file's name, if the source is a stream. `asked` holds the questions, the main one
    first. Other spellings of their choices, and of the keys in `tasks`, are mapped onto them.
    Anything else is left as it is.
    """
    name = name or (source.name if isinstance(source, Path) else "")
    draft = Draft(asked=asked, file_name=name)
    table = read_one_table(source, options, draft.notes)
    read_predictions_table(table, options, draft)
    records = clean_predictions(
        draft.predictions, asked, tasks or draft.tasks, options, draft.notes
    )
    if not records:
        raise table.refusal("No predictions were found.")
    return records, draft.notes.as_list()
