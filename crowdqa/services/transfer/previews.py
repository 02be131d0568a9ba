"""Summarising an import's plan with counts, and a few rows that show old and new values."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from itertools import islice
from textwrap import shorten
from typing import Any

from PIL import Image

from ...db.bulk import unprepared
from ...formats import Dataset, Media, pictures
from ...formats.errors import listed
from ...kinds import Form, Question, TaskContent
from ...kinds.region_cells import objects_in
from ...models import Project, Task
from ..errors import StorageError
from ..predictions import sources
from ..tasks import media, private_media
from ..tasks.task_diffs import EXTRA, Rules
from .label_diffs import Diff, Outcome
from .plans import Plan

_MOST_PROBLEMS, _SAMPLE, _COMMONEST, _MOST_CELLS = 20, 5, 10, 12
_LONGEST, _THUMBNAIL = 200, (160, 120)


@dataclass(frozen=True)
class Cell:
    """One field of a row. A picture is a URL, or a thumbnail as a data URL."""

    name: str
    old: str | None
    new: str
    kept: bool = False  # The old value stays.
    old_picture: str | None = None
    new_picture: str | None = None


@dataclass(frozen=True)
class SampledRow:
    outcome: Outcome
    task: str
    worker: str | None  # It is None unless the row is a label.
    note: str
    cells: list[Cell]
    model: str | None = None  # It is None unless the row is a prediction.


@dataclass(frozen=True)
class Preview:
    description: str
    mapping: dict[str, str]  # This summary gives the header that has each role.
    full_mapping: dict[str, Any]
    tasks: int
    gold: int
    labels: int
    workers: int
    # This has the first labels, or else the first tasks' id, text and gold.
    sample: list[tuple[str, str, str]]
    notes: list[str]
    problems: list[str]  # Any of these stops the import, unless refused rows are left out.
    # These count the "tasks", the "labels" and any "predictions", by outcome.
    counts: dict[str, dict[str, int]]
    rows: list[SampledRow]
    commonest_labels: dict[str, int]
    commonest_gold: dict[str, int]
    extra_columns: list[str]
    edits_with_labels: int  # The number of tasks for which `on_edit` must be given.
    kept: int  # The number of people's answers and decisions that only `overwrite` would change.
    fingerprint: str
    models: dict[str, int] = field(default_factory=dict)  # Each model's number of predictions.


@unprepared()
def of(*, project: Project, dataset: Dataset, rules: Rules) -> Preview:
    plan = Plan(project, dataset, rules)
    records, given = plan.rows.records, plan.rows.labels
    tasks, labels, rows = Counter[Outcome](), Counter[Outcome](), []
    for index, outcome in plan.task_outcomes():
        tasks[outcome] += 1
        if tasks[outcome] <= _SAMPLE:
            rows.append(_task_row(plan, index, outcome))
    for diff in plan.label_outcomes():
        labels[diff.outcome] += 1
        if labels[diff.outcome] <= _SAMPLE:
            rows.append(_label_row(plan, diff))
    rows.sort(key=lambda row: (row.worker is not None, list(Outcome).index(row.outcome)))
    predicted, predicted_rows = Counter[Outcome](), []
    for index, outcome in plan.prediction_outcomes():
        predicted[outcome] += 1
        if predicted[outcome] <= _SAMPLE:
            predicted_rows.append(_prediction_row(plan, index, outcome))
    rows += sorted(predicted_rows, key=lambda row: list(Outcome).index(row.outcome))
    models = Counter(record.model for record in dataset.predictions)
    form = plan.project.form
    gold = _counted(form, (r.gold for r in records), (r.gold_answers for r in records))
    said = _counted(form, given.label, given.answers)
    added = ", ".join(
        f"{q.name} ({q.kind}{'' if q.required else ', optional'})" for q in plan.new_questions
    )
    takes_choices = plan.rows.questions and not dataset.questions
    taken = shorten(", ".join(plan.project.form.main.allowed), 300) if takes_choices else ""
    return Preview(
        description=dataset.description,
        mapping=dataset.mapping.by_role(),
        full_mapping=dataset.mapping.as_json(),
        tasks=len(records),
        gold=sum(bool(record.gold or record.gold_answers) for record in records),
        labels=len(given),
        workers=len(set(given.worker)),
        sample=list(islice(zip(given.task, given.worker, given.label, strict=True), _SAMPLE))
        or [(record.key, record.text[:_LONGEST], record.gold) for record in records[:_SAMPLE]],
        notes=[
            *dataset.notes,
            *([f"The import adds these questions: {added}."] if added else []),
            *([f"The project takes its choices from the file: {taken}."] if taken else []),
            *_notes_on_models(plan, models, predicted),
        ],
        problems=[str(problem) for problem in islice(plan.problems(), _MOST_PROBLEMS)],
        counts={
            what: {outcome.value: found[outcome] for outcome in Outcome}
            for what, found in (("tasks", tasks), ("labels", labels), ("predictions", predicted))
            if found or what != "predictions"
        },
        rows=rows,
        commonest_labels=dict(said.most_common(_COMMONEST)),
        commonest_gold=dict(gold.most_common(_COMMONEST)),
        extra_columns=list(dict.fromkeys(name for record in records for name in record.extra)),
        edits_with_labels=sum(diff.labelled for diff in plan.diffs.values()),
        kept=labels[Outcome.KEPT] + sum(bool(diff.kept) for diff in plan.diffs.values()),
        fingerprint=plan.fingerprint,
        models=dict(models.most_common(sources.MOST_SOURCES)),
    )


def _notes_on_models(plan: Plan, names: Iterable[str], counts: Counter[Outcome]) -> Iterator[str]:
    if not counts:
        return
    retired = plan.project.sources.filter(retired=True).values_list("name", flat=True)
    if idle := sorted(set(retired).intersection(names)):
        yield f"These models are retired, so their predictions will not count: {listed(idle)}."
    if counts[Outcome.CHANGED]:
        yield "Some stored predictions are replaced. Give a model's new version a name of its own."
    if counts[Outcome.REFUSED] and not plan.dataset.needs_predictions:
        yield "The refused predictions will be left out. They don't stop the import."


def _counted(form: Form, main: Iterable[str], named: Iterable[dict[str, str]]) -> Counter[str]:
    """Count the answers to the main question and to named ones. Regions count by their labels."""
    cells = Counter(("", cell) for cell in main if cell)
    cells.update(pair for own in named for pair in own.items())
    counts = Counter[str]()
    for (name, cell), times in cells.items():
        regions = objects_in(cell) if (form.named(name) if name else form.main).drawn_on else []
        for answer in [str(region.get("label")) for region in regions] or [cell]:
            counts[f"{name}: {answer[:_LONGEST]}" if name else answer] += times
    return counts


def _readable(plan: Plan, question: Question, task: str, cell: str | None) -> str | None:
    """Return spans as the words that they mark, which shows whether the offsets are right."""
    if not (cell and question.reads_text):
        return cell
    own = question.for_task(plan.contents.get(task, TaskContent()))
    try:
        own.check(cell)
    except ValueError:
        return cell
    return own.describe(cell)


def _task_row(plan: Plan, index: int, outcome: Outcome) -> SampledRow:
    record, diff, error = (
        plan.rows.records[index],
        plan.diffs.get(index),
        plan.task_errors.get(index),
    )
    notes = [error.message] if error else []
    if diff:
        cells = [_cell(name, *pair) for name, pair in diff.changes.items()]
        cells += [_cell(name, *pair, kept=True) for name, pair in diff.kept.items()]
        if diff.labelled and not error:
            notes.append("It will be labelled again." if diff.relabel else "Its labels are kept.")
        notes += ["A reviewer decided its gold, which stays."] if diff.kept else []
    else:
        names = ("text", *Task.URLS, "choices", "gold", "priority")
        values = {"file": record.media} | {name: getattr(record, name) for name in names}
        values |= {f"choices.{name}": own for name, own in record.question_choices.items()}
        values |= {f"gold.{name}": cell for name, cell in record.gold_answers.items()}
        values |= {EXTRA + name: cell for name, cell in record.extra.items()}
        cells = [_cell(name, None, value) for name, value in values.items() if value]
    return SampledRow(outcome, record.key, None, " ".join(notes), cells[:_MOST_CELLS])


def _label_row(plan: Plan, diff: Diff) -> SampledRow:
    index, outcome, old, new = diff
    labels, kept, note = plan.rows.labels, outcome is Outcome.KEPT, ""
    if error := plan.label_errors.get(index):
        note = "Its task is refused." if error.field == "task" else error.message
    elif kept:
        note = "The stored answer stays." if old else "It is set aside, and stays so."
    form = plan.project.form
    was = dict(old) if old and outcome is not Outcome.UNCHANGED else {}
    shown = {pk: partial(_readable, plan, form.by_id[pk], labels.task[index]) for pk, _ in new}
    cells = [
        _cell(form.by_id[pk].name, shown[pk](was.get(pk)), shown[pk](cell), kept)
        for pk, cell in new
        if was.get(pk) != cell or outcome is Outcome.REFUSED
    ]
    return SampledRow(outcome, labels.task[index], labels.worker[index], note, cells[:_MOST_CELLS])


def _prediction_row(plan: Plan, index: int, outcome: Outcome) -> SampledRow:
    record, diff = plan.rows.predictions[index], plan.prediction_diffs[index]
    if diff.new:
        old = diff.old if diff.old != diff.new else None
        cell = _cell(plan.project.form.by_id[diff.question].name, old and str(old), str(diff.new))
    else:
        cell = _cell(record.question or "label", None, record.label)
    note = diff.error.message if diff.error else ""
    return SampledRow(outcome, record.task, None, note, [cell], record.model)


def _cell(name: str, old: Any, new: Any, kept: bool = False) -> Cell:
    if isinstance(new, Media):
        pictures = old and _thumbnail(media.read(old)), _thumbnail(new.read())
        return Cell(
            name,
            "The stored file" if old else None,
            new.name,
            kept,
            pictures[0] or None,
            pictures[1],
        )
    was, now = (
        "" if v is None else " | ".join(v) if isinstance(v, list | tuple) else str(v)
        for v in (old, new)
    )
    # A long text is shown from just before its first difference.
    same = next(
        (at for at, pair in enumerate(zip(was, now, strict=False)) if len(set(pair)) > 1),
        min(len(was), len(now)),
    )
    start = same - _LONGEST // 4 if same > _LONGEST * 3 // 4 else 0
    urls = (_picture_at(url) if name == "image" else None for url in (was, now))
    return Cell(
        name, None if old is None else _excerpt(was, start), _excerpt(now, start), kept, *urls
    )


def _picture_at(url: str) -> str | None:
    """Return where a browser can fetch a linked picture, if anywhere."""
    if private_media.is_private(url):
        with suppress(ValueError, StorageError):
            return private_media.signed(url)
    return url if url.startswith(("http://", "https://")) else None


def _excerpt(text: str, start: int) -> str:
    end = start + _LONGEST
    return ("…" if start else "") + text[start:end] + ("…" if len(text) > end else "")


def _thumbnail(data: bytes) -> str | None:
    """Return a small copy of a picture as a data URL, or None for a sound or a video."""
    with (
        suppress(OSError, ValueError, Image.DecompressionBombError),
        Image.open(BytesIO(data)) as picture,
    ):
        picture.draft(None, _THUMBNAIL)  # A large JPEG then decodes at a smaller size.
        pictures.thumbnail(picture, _THUMBNAIL).save(small := BytesIO(), "PNG")
        return f"data:image/png;base64,{b64encode(small.getvalue()).decode()}"
    return None
