"""The entry point that reads a file, a zip or a folder into a dataset."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import zip_longest
from pathlib import Path
from typing import BinaryIO

from . import limits
from .cleaning.answers import clean_answers
from .cleaning.gold import check_gold, take_key_worker
from .cleaning.merging import merge_answers, merge_names
from .cleaning.missing import drop_missing
from .cleaning.picks import sort_picks
from .cleaning.predictions import clean_predictions
from .cleaning.priority import fill_priorities
from .cleaning.questions import clean_questions
from .cleaning.repeats import without_repeats
from .errors import FormatError, Notes, listed, quoted
from .layouts.attachments import attach_media
from .layouts.bundle import read_bundle
from .layouts.detect import read_table
from .layouts.draft import Draft
from .layouts.exports.suggestions import matching_suggestions
from .layouts.label_marks import align_marks
from .options import Expect, Options
from .picks import NO_PICKS, spell_picks
from .records import Dataset, Labels, QuestionRecord
from .sources.files import ZIP_MARKS, check_bytes, file_table, is_workbook
from .sources.zips import folder_entries, open_zip, zip_entries
from .table import Table


def read(
    source: Path | BinaryIO,
    *,
    name: str = "",
    expect: Expect | None = None,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    choices: Sequence[str] = (),
    shown: Sequence[str] = (),
    questions: Sequence[str] = (),
    separator: str = "",
    verbatim: bool = False,
    asked: Sequence[QuestionRecord] | None = None,
) -> Dataset:
    """Read a file, a zip or a folder into a dataset, or raise FormatError.

    - `name` is the file's name, if the source is a stream.
    - `expect` says what the source must hold. If it is None, the content decides.
    - `choices` are the known choices. Other spellings of them are mapped onto them, and other
      labels are left as they are.
    - `shown` names columns that are enough to give a task content. They are kept as extras.
    - `questions` holds the keys, in order, of the tasks that gold is for. They are needed for an
      answer key that only numbers its answers, or lists them without names.
    - `separator` makes each label a set of picks joined by it. An empty label then has no picks.
    - `verbatim` keeps each label exactly as it is written, for a kind that reads its own cells.
    - `asked` holds a project's questions, the main one first, and is empty for a new project.
      Unless it is None, the file may answer several questions, which the dataset's `questions` then
      lists.
    """
    if asked is None:
        _refuse_answer_columns(options)
    draft = Draft(shown, questions, blank=NO_PICKS if separator else "", asked=asked)
    draft.is_raw |= verbatim
    with _readable(source, name):
        _read_source(source, name, expect, options, draft)
    align_marks(draft.labels)
    if expect == "gold":
        for task in draft.tasks.values():
            task.gold = task.gold or draft.blank
    if draft.loose or draft.embedded:
        attach_media(draft, options)
    found = []
    if draft.hints:
        merge_names(draft, options.case)
        found = clean_questions(draft, expect, options)
    elif draft.is_raw:
        merge_names(draft, options.case)
        if asked:
            clean_answers(draft, asked[0], options)
        draft.labels = without_repeats(draft.labels, draft.notes)
    else:
        choices = choices or (asked[0].choices if asked else ())
        _clean_labels(draft, choices, separator, expect, options)
    _clean_predictions(draft, [*(asked or ()), *found], expect, options)
    _check_expectation(draft, expect)
    fill_priorities(draft)
    notes, ways = draft.notes.as_list(), draft.notes.ways
    return Dataset(
        *(draft.tasks, draft.labels, draft.description, draft.mapping, notes, ways, found),
        predictions=draft.predictions,
        needs_predictions=expect == "predictions" or not draft.suggestions,
        classes=draft.classes,
    )


def _clean_predictions(
    draft: Draft, questions: list[QuestionRecord], expect: Expect | None, options: Options
) -> None:
    if expect == "predictions":
        draft.labels = Labels()
    elif draft.assisted:
        pairs = zip(draft.labels.task, draft.labels.worker, strict=True)
        marked = zip_longest(pairs, draft.labels.assisted)
        draft.labels.assisted = [mark or pair in draft.assisted for pair, mark in marked]
    records = [*draft.predictions, *matching_suggestions(draft, questions)]
    draft.predictions = clean_predictions(records, questions, draft.tasks, options, draft.notes)


def _refuse_answer_columns(options: Options) -> None:
    if options.answer_columns:
        raise FormatError(
            "--answer-columns is for importing into a project. Here one question is read at a "
            "time: choose it with --label-column."
        )


def _clean_labels(
    draft: Draft, choices: Sequence[str], separator: str, expect: Expect | None, options: Options
) -> None:
    drop_missing(draft, choices, options.missing)
    if separator:
        spell_picks(draft, separator, choices, options.case)
    else:
        sort_picks(draft)
    merge_names(draft, options.case)
    merge_answers(draft, tuple(choices), options.case)
    draft.labels = without_repeats(draft.labels, draft.notes)
    if not options.no_gold:
        take_key_worker(draft)
    check_gold(draft, choices, expect, options)


def read_one_table(source: Path | BinaryIO, options: Options, notes: Notes) -> Table:
    """Read a file, or the only file in a zip, as a table, without interpreting its cells."""
    _refuse_answer_columns(options)
    name = source.name if isinstance(source, Path) else ""
    with _readable(source, name), source.open("rb") if isinstance(source, Path) else source as file:
        data = _contents(file)
    if data.startswith(ZIP_MARKS) and not is_workbook(archive := open_zip(BytesIO(data))):
        entries = zip_entries(archive)
        if len(entries) != 1:
            raise FormatError(f"The zip must hold one file, and holds {len(entries)}.")
        check_bytes(entries[0].size)
        data, name = entries[0].read(), entries[0].name
    return file_table(data, name, options, notes)


@contextmanager
def _readable(source: Path | BinaryIO, name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        what = quoted(source.name if isinstance(source, Path) else name)
        raise FormatError(f"{what} can't be read: {error.strerror or error}.") from error


def _read_source(
    source: Path | BinaryIO, name: str, expect: Expect | None, options: Options, draft: Draft
) -> None:
    if isinstance(source, Path) and source.is_dir():
        read_bundle(folder_entries(source, draft.notes), expect, options, draft)
        draft.description = f"Folder: {draft.description}"
        return
    if isinstance(source, Path):
        check_bytes(source.stat().st_size)
        # A zip of media may be large, so it stays on disk.
        if source.suffix.lower() == ".zip" and _read_zip(source, expect, options, draft):
            return
        with source.open("rb") as stream:
            data, name = _contents(stream), name or source.name
    else:
        data = _contents(source)
    if not (data.startswith(ZIP_MARKS) and _read_zip(BytesIO(data), expect, options, draft)):
        draft.file_name = name
        read_table(file_table(data, name, options, draft.notes), expect, options, draft)


def _read_zip(
    source: Path | BinaryIO, expect: Expect | None, options: Options, draft: Draft
) -> bool:
    """Read a zip's files into the draft. If it is a workbook, read nothing and return False."""
    archive = open_zip(source)
    if is_workbook(archive):
        return False
    read_bundle(zip_entries(archive), expect, options, draft)
    draft.description = f"Zip: {draft.description}"
    return True


def _contents(stream: BinaryIO) -> bytes:
    buffer = BytesIO()
    while buffer.tell() <= limits.MAX_FILE_BYTES and (chunk := stream.read(2**20)):
        buffer.write(chunk)
    check_bytes(buffer.tell())
    return buffer.getvalue()


def _check_expectation(draft: Draft, expect: Expect | None) -> None:
    if not draft.tasks:
        cause = "The file has a header but no rows."
    elif expect == "labels" and not draft.labels:
        cause = "No labels were found. If they are in another column, give --label-column."
    elif expect == "predictions" and not draft.predictions:
        cause = "No predictions were found."
    elif expect == "gold" and not any(t.gold or t.gold_answers for t in draft.tasks.values()):
        cause = "No known answers were found. If they are in another column, give --gold-column."
    else:
        return
    raise FormatError(f"{cause} Headers found: {listed(draft.headers) or 'none'}.")
