"""Importing any number of rows, all or nothing, without making anybody wait.

One long transaction would stop all labelling on SQLite, and a project's on PostgreSQL. So a large
import has three steps, each made of short transactions:

1. Its checked rows are *staged*, where nothing else reads them. A failure or a cancel drops them.
2. One update *commits* it. From then on nothing can refuse or cancel it.
3. The staged batches are *applied* one by one. If the process dies, a job applies the rest.
"""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from io import BytesIO
from itertools import groupby
from typing import Any, NamedTuple

from django.db import Error, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from ...conf import config
from ...db import statistics
from ...db.bulk import batched, unprepared
from ...db.transactions import turn
from ...formats import Labels, Media, PredictionRecord, TaskRecord
from ...formats.column_types import types_of, with_types
from ...kinds import Form
from ...models import Project, Upload
from .. import projects
from ..errors import ConflictError, InvalidError
from ..forms import choices
from ..ledger import changes
from ..predictions import predictions
from ..tasks import media, task_checks, task_diffs, tasks
from ..tasks.task_diffs import Rules
from . import label_import

State = Upload.State
Progress = Callable[[float], None]
# One transaction takes this many tasks or labels. A task's file counts as `_FILE` more tasks.
TASKS, LABELS, _FILE = 500, 2000, 25
# On PostgreSQL a batch holds up nobody until its last moment, so it can be this much larger.
_LARGER = 5
# A batch that was staged before an upgrade is applied after it, so keep the order of these fields.
_TASK_FIELDS = ("key", "text", "image", "audio", "video", "gold", "priority", "gold_answers")
_LABEL_FIELDS = ("task", "worker", "label", "seconds", "answers", "assisted", "swapped")
# A progress bar shows these shares once the file is read, and once its rows are staged.
READ, _STAGED = 0.15, 0.3


class Summary(NamedTuple):
    tasks_created: int = 0
    tasks_updated: int = 0
    labels_created: int = 0
    labels_changed: int = 0
    kept: int = 0
    set_aside: int = 0
    left_out: int = 0
    predictions_created: int = 0
    predictions_changed: int = 0

    def __str__(self) -> str:
        more = {
            "Predictions added": self.predictions_created,
            "Predictions replaced": self.predictions_changed,
            "Labels set aside, to be given again": self.set_aside,
            "People's answers and decisions kept in place of the file's": self.kept,
            "Refused and left out": self.left_out,
        }
        return (
            f"{self.tasks_created:,} tasks added and {self.tasks_updated:,} updated; "
            f"{self.labels_created:,} labels added and {self.labels_changed:,} changed."
        ) + "".join(f" {what}: {count:,}." for what, count in more.items() if count)


@dataclass
class Rows:
    """The rows to import, which may not be checked yet, and the rules for importing them."""

    records: Sequence[TaskRecord]
    labels: Labels
    rules: Rules
    left_out: int = 0
    questions: list[dict[str, Any]] | None = None  # It is None unless the import adds any.
    predictions: Sequence[PredictionRecord] = ()

    @property
    def is_small(self) -> bool:
        weight = len(self.records) + _FILE * sum(bool(record.media) for record in self.records)
        return weight <= TASKS and len(self.labels) + len(self.predictions) <= LABELS

    def without(
        self, records: Collection[int], labels: Collection[int], predicted: Collection[int]
    ) -> "Rows":
        """Return a copy without the tasks, labels and predictions at these places."""
        kept = (
            self.labels.where([at not in labels for at in range(len(self.labels))])
            if labels
            else self.labels
        )
        return Rows(
            [record for at, record in enumerate(self.records) if at not in records],
            kept,
            self.rules,
            self.left_out + len(records) + len(labels) + len(predicted),
            self.questions,
            [record for at, record in enumerate(self.predictions) if at not in predicted],
        )


def add_questions(project: Project, rows: Rows) -> None:
    """Add the import's new questions. Call this in the transaction that commits the import."""
    was = project.form
    choices.hold_for_import(project=project)
    now = project.form
    # New questions are saved with all of the old ones, which would undo an edit of any setting.
    if _as_checked(now) != _as_checked(was) or (rows.questions and now.dump() != was.dump()):
        raise ConflictError("The choices were changed during the import. Import it again.")
    if rows.questions:
        project.form = projects.update(project=project, questions=rows.questions).form


def _as_checked(form: Form) -> object:
    """Return everything about a form that decides whether an import's rows are valid."""
    return choices.meaning(form), {question.name: question.id for question in form}, form.main.id


def add_at_once(project: Project, rows: Rows, *, notify_job: bool = True) -> Summary:
    stored, predicted = label_import.Imported(0, 0, 0), predictions.Added()
    with tasks.adding(
        project=project, records=rows.records, rules=rows.rules, notify_job=notify_job
    ) as added:
        if rows.labels:
            stored = label_import.add(
                project=project,
                labels=rows.labels,
                overwrite=rows.rules.overwrite,
                notify_job=notify_job,
            )
        if rows.predictions:
            predicted = predictions.add(
                project=project, records=rows.predictions, notify_job=notify_job
            )
    return Summary(
        *(added.created, added.updated, stored.created, stored.changed),
        *(added.kept + stored.kept, added.set_aside, rows.left_out),
        *(predicted.created, predicted.updated),
    )


def store(
    *,
    project: Project,
    rows: Rows,
    upload: Upload | None = None,
    on_progress: Progress = lambda _: None,
) -> Summary:
    """Stage, commit and apply checked rows. This process must have claimed any `upload`."""
    task_checks.extra_columns(project.ledger.extra_columns, rows.records)
    if upload:
        return _three_steps(upload, project, rows, on_progress)
    upload = project.uploads.create(state=State.QUEUED, attempts=1, locked_until=_deadline())
    try:
        with holding(upload):
            return _three_steps(upload, project, rows, on_progress)
    except BaseException:
        with suppress(Error):
            abandon(rows=own(upload), message="Nothing was imported.")
        raise


def _three_steps(upload: Upload, project: Project, rows: Rows, on_progress: Progress) -> Summary:
    _stage(upload, rows, on_progress)
    _commit(upload, project, rows)
    return apply(upload, on_progress)


def claim(upload_id: int) -> Upload | None:
    """Claim an upload. Return None if it is not waiting, or if a live process has it."""
    if upload := waiting().filter(pk=upload_id).first():
        upload.attempts += 1
        as_read = waiting().filter(pk=upload_id, attempts=upload.attempts - 1)
        if as_read.update(attempts=upload.attempts, locked_until=_deadline()):
            return upload
    return None


def waiting() -> QuerySet[Upload]:
    free = Q(locked_until=None) | Q(locked_until__lte=timezone.now())
    return Upload.objects.filter(free, state=State.QUEUED)


def own(upload: Upload) -> QuerySet[Upload]:
    """Select the upload's row, unless it was cancelled or another process has taken it over."""
    return Upload.objects.filter(pk=upload.pk, attempts=upload.attempts, state=State.QUEUED)


@contextmanager
def holding(upload: Upload) -> Iterator[None]:
    """Renew the claim from a thread, since reading a file leaves no pause to do that in."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(config().JOB_LEASE_SECONDS / 3):
            with suppress(Error):
                own(upload).update(locked_until=_deadline())
            connection.close()

    threading.Thread(target=renew, name="crowdqa-import", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def abandon(*, rows: QuerySet[Upload], message: str) -> bool:
    """End the import in `rows` with nothing added. Return False if it is too late for that."""
    rows = rows.filter(committed=False)
    upload = rows.first()
    if not (upload and rows.update(state=State.FAILED, message=message, file="")):
        return False
    media.discard(names=[upload.file.name] if upload.file.name else [])
    drop_batches(upload)
    return True


def drop_batches(upload: Upload) -> None:
    for pk, files in list(upload.batches.values_list("pk", "files")):
        with turn():
            upload.batches.filter(pk=pk).delete()
        media.discard(names=files)


def _stage(upload: Upload, given: Rows, on_progress: Progress) -> None:
    drop_batches(upload)  # An attempt that died may have left some.
    records, labels = given.records, given.labels
    done, total = 0, len(records) + len(labels) + len(given.predictions)

    def write(rows: dict[str, list[Any]], files: list[str], count: int) -> None:
        nonlocal done
        done += count
        share = READ + (_STAGED - READ) * done / total
        with turn():
            if not own(upload).update(progress=share):
                raise ConflictError("The import was cancelled.")
            upload.batches.create(rows={**rows, "rules": given.rules}, files=files)
        on_progress(share)

    for batch in batched(records, TASKS * _scale()):
        with media.undone_on_failure() as files:
            staged = [_task_row(upload.project, record, files) for record in batch]
            own_choices = [(r.key, r.question_choices) for r in batch if r.question_choices]
            types = [(r.key, types_of(r.extra)) for r in batch if types_of(r.extra)]
            write(
                {"tasks": staged, "question_choices": own_choices, "extra_types": types},
                files,
                len(batch),
            )
    for places in _by_task(labels):
        whole = (getattr(labels, name) for name in _LABEL_FIELDS)
        columns = [list(map(cells.__getitem__, places)) if cells else [] for cells in whole]
        write({"labels": columns}, [], len(places))
    for some in batched(given.predictions, LABELS * _scale()):
        write({"predictions": some}, [], len(some))


def _scale() -> int:
    return _LARGER if connection.vendor == "postgresql" else 1


def _by_task(labels: Labels) -> Iterator[list[int]]:
    """Yield the labels' places in batches. All of a task's labels are in one batch, in order."""
    batch, size = list[int](), LABELS * _scale()
    order = sorted(range(len(labels)), key=labels.task.__getitem__)
    for _, places in groupby(order, labels.task.__getitem__):
        batch += places
        if len(batch) >= size:
            yield batch
            batch = []
    if batch:
        yield batch


def _task_row(project: Project, record: TaskRecord, files: list[str]) -> list[Any]:
    if record.media:
        files.append(media.store(project=project, file=record.media))
    # The extra columns are stored as pairs, since PostgreSQL would sort the keys of an object.
    extra, plain = list(record.extra.items()), [getattr(record, name) for name in _TASK_FIELDS]
    return [*plain, record.choices, extra, files[-1] if record.media else ""]


@transaction.atomic
def _commit(upload: Upload, project: Project, rows: Rows) -> None:
    add_questions(project, rows)
    counts = Summary(left_out=rows.left_out)
    if not own(upload).update(committed=True, counts=list(counts)):
        raise ConflictError("The import was cancelled.")


def apply(upload: Upload, on_progress: Progress = lambda _: None) -> Summary:
    """Apply a committed import's batches. Any number of processes may do this at once."""
    project, row = upload.project, Upload.objects.filter(pk=upload.pk)
    left = list(upload.batches.order_by("pk").values_list("pk", flat=True))
    for number, pk in enumerate(left, 1):
        share = _STAGED + (1 - _STAGED) * number / len(left)
        with turn(), unprepared():
            choices.hold_for_import(project=project)
            if batch := upload.batches.filter(pk=pk).first():
                added = _add_batch(project, batch.rows)
                counts = [sum(pair) for pair in zip(row.get().counts, added, strict=True)]
                row.update(counts=counts, progress=share)
                batch.delete()
        on_progress(share)
    with transaction.atomic():
        changes.everything_changed(project_id=project.pk)
        summary = Summary(*row.get().counts)
        finish(upload, summary)
    return summary


def finish(upload: Upload, summary: Summary) -> None:
    Upload.objects.filter(pk=upload.pk).update(state=State.DONE, message=str(summary), file="")
    media.discard(names=[upload.file.name] if upload.file.name else [])


def _add_batch(project: Project, staged: dict[str, Any]) -> Summary:
    statistics.prefer_indexes()
    own_choices = dict(staged.get("question_choices", ()))
    types = dict(staged.get("extra_types", ()))
    records = [
        TaskRecord(
            **dict(zip(_TASK_FIELDS, plain, strict=True)),
            choices=tuple(listed),
            question_choices=own_choices.get(plain[0], {}),
            extra=with_types(dict(extra), types.get(plain[0])),
            media=Media(file, None, BytesIO, stored_as=file) if file else None,
        )
        for *plain, listed, extra, file in staged.get("tasks", ())
    ]
    labels = Labels(**dict(zip(_LABEL_FIELDS, staged.get("labels", ()), strict=False)))
    predicted = [PredictionRecord(*fields) for fields in staged.get("predictions", ())]
    rows = Rows(records, labels, Rules(*staged["rules"]), predictions=predicted)
    with suppress(InvalidError):
        return add_at_once(project, rows, notify_job=False)
    # A task was edited or deleted since the check. The rows that no longer fit are left out, as if
    # that change had come just after the import.
    diffs = task_diffs.compare(project=project, records=records, rules=rows.rules)
    contents = label_import.find_tasks(project, set(labels.task))[1]
    gone = {error.index or 0 for error in label_import.problems(project, labels, contents)}
    said = predictions.compare(project=project, records=predicted)
    refused = {at for at, diff in enumerate(said) if diff.error}
    rows = rows.without({diff.index for diff in diffs if diff.error}, gone, refused)
    return add_at_once(project, rows, notify_job=False)


def _deadline() -> datetime:
    return timezone.now() + timedelta(seconds=config().JOB_LEASE_SECONDS)
