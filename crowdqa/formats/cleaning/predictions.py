"""Clean models' predictions by dropping empty ones, merging spellings and removing repeats."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from ...kinds.spelling import folded, match_choice, spelling_groups
from ..cells import parse_list
from ..errors import FormatError, Notes, quoted
from ..options import marks_in
from ..records import PredictionRecord, QuestionRecord
from ..vocabulary import MISSING_MARKS


def clean_predictions(
    records: Iterable[PredictionRecord],
    asked: Sequence[QuestionRecord],
    tasks: Collection[str],
    missing: str | None,
    notes: Notes,
) -> list[PredictionRecord]:
    gaps = {"", *marks_in(missing)}
    answered = list(_answered(records, asked, gaps, notes))
    return _without_repeats(_respelled(answered, asked, tasks), notes)


def _question(record: PredictionRecord, asked: Sequence[QuestionRecord]) -> QuestionRecord:
    name = match_choice(record.question, [q.name for q in asked]) if record.question else None
    found = (q for q in asked if q.name == name or not record.question)
    return next(found, QuestionRecord(record.question, "choice"))


def _answered(
    records: Iterable[PredictionRecord],
    asked: Sequence[QuestionRecord],
    gaps: set[str],
    notes: Notes,
) -> Iterator[PredictionRecord]:
    for record in records:
        question, label = _question(record, asked), record.label
        is_mark = str(label) in MISSING_MARKS and question.choices and label not in question.choices
        if label == "" and question.cell_format.has_picks and not record.probabilities:
            record = record._replace(label=[])
        elif isinstance(label, str) and (label in gaps or is_mark):
            record = record._replace(label=None)
        if record.label is None and not record.probabilities:
            notes.add("gaps", f"Row {record.row} has no prediction, and was left out.")
        elif not (record.task and record.model):
            what = "model" if record.task else "task"
            raise FormatError(f"Row {record.row} names no {what}. Fill it in or delete the row.")
        else:
            yield record


def _respelled(
    records: Sequence[PredictionRecord], asked: Sequence[QuestionRecord], tasks: Collection[str]
) -> Iterator[PredictionRecord]:
    """Yield the records with the usual spelling of each task, model, question and choice."""
    keys, counts = set(tasks), Counter(record.model for record in records)
    groups = spelling_groups(counts, folded)
    models = {name: max(group, key=counts.__getitem__) for group in groups for name in group}
    by_spelling: dict[str, str] | None = None
    for record in records:
        question, task, label = _question(record, asked), record.task, record.label
        if keys and task not in keys:
            if by_spelling is None:
                groups = spelling_groups(keys, folded)
                by_spelling = {folded(key): key for key, *twins in groups if not twins}
            task = by_spelling.get(folded(task), task)
        if isinstance(label, str):
            picks = parse_list(label) if question.cell_format.has_picks else None
            label = _choice(label, question) if picks is None else picks
        shares = record.probabilities
        yield record._replace(
            task=task,
            model=models[record.model],
            label=label,
            probabilities=shares and {_choice(name, question): p for name, p in shares.items()},
            question=question.name if record.question else "",
        )


def _choice(text: str, question: QuestionRecord) -> str:
    return match_choice(text, question.choices) or text


def _without_repeats(records: Iterable[PredictionRecord], notes: Notes) -> list[PredictionRecord]:
    firsts: dict[tuple[str, str, str], PredictionRecord] = {}
    for record in records:
        first = firsts.setdefault((record.task, record.model, record.question), record)
        if first is record:
            continue
        rows = f"Rows {first.row} and {record.row} give {quoted(record.model)}"
        if first != record._replace(row=first.row):
            raise FormatError(
                f"{rows} two predictions for {quoted(record.task)}. "
                "Give each run of a model a name of its own."
            )
        notes.add("repeats", f"{rows} the same prediction. It counts once.")
    return list(firsts.values())
