"""Adding and editing tasks."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from ...db import queries, statistics
from ...db.bulk import WIDE_BATCH, batched, copy, unprepared
from ...db.lookups import OneOf, adapted
from ...formats import TaskRecord
from ...kinds import Cells
from ...models import (
    Consensus,
    Flag,
    Gold,
    Label,
    Ledger,
    ModelState,
    Project,
    SampleItem,
    Task,
)
from ..errors import ConflictError, InvalidError
from ..forms import choices
from ..ledger import caps, changes
from ..predictions import predictions, text_model, vectors
from . import audiences, gold, marked_content, media, relabelling, task_checks, task_diffs
from .marked_content import Content
from .task_diffs import SENT, OnEdit, Rules, TaskDiff

_EDITABLE = (
    "key",
    "text",
    *Task.URLS,
    "file",
    "extra",
    "extra_types",
    "priority",
    "practice",
    "explanation",
)


@dataclass
class Added:
    created: int = 0
    updated: int = 0
    kept: int = 0
    set_aside: int = 0
    ids: dict[str, int] = field(default_factory=dict)


def add(*, project: Project, records: Sequence[TaskRecord]) -> Added:
    """Add tasks in one transaction. A task that exists gains what it lacks, and any new gold."""
    with adding(project=project, records=records) as added:
        return added


@contextmanager
def adding(
    *, project: Project, records: Sequence[TaskRecord], rules: Rules = SENT, notify_job: bool = True
) -> Iterator[Added]:
    """Add tasks as `add` does, and run the block in the same transaction.

    If anything fails, the files that were stored are deleted. Without `notify_job`, the caller must
    tell the job of the change.
    """
    added = Added()
    task_checks.check_keys(records)
    with media.undone_on_failure() as files, transaction.atomic(), unprepared():
        choices.hold_for_import(project=project)
        diffs = list(task_diffs.compare(project=project, records=records, rules=rules))
        if changing := [diff.task.pk for diff in diffs if diff.task.pk and diff.changes]:
            # Compare again once no reviewer can decide one of them.
            lock(project=project, task_ids=changing)
            diffs = list(task_diffs.compare(project=project, records=records, rules=rules))
        if error := next((diff.error for diff in diffs if diff.error), None):
            raise error
        for batch in batched(diffs, WIDE_BATCH):
            _add_batch(project, batch, rules, added, files)
        statistics.refresh(Task, Consensus, Gold)
        _unfinish(project, added.created)
        yield added
        new_audience = audiences.follow_tasks(project=project, task_ids=added.ids.values())
        # The ledger is updated last, so that a long import holds up nobody's work.
        _update_ledger(project, [diff.task for diff in diffs], added.created)
        if new_audience:
            audiences.follow_people(project=project)
        keyed = [diff.task.pk for diff in diffs if diff.gold]
        changes.tasks_changed(project_id=project.pk, task_ids=keyed if notify_job else [])


def lock(*, project: Project, task_ids: Sequence[int] = ()) -> None:
    """Take the locks for an edit, in the order that the job, leases and reviewers take them."""
    choices.lock_and_refresh(project=project)
    changes.hold_job(project_id=project.pk)
    caps.lock(project_id=project.pk)
    for batch in batched(task_ids):
        list(Task.objects.select_for_update(no_key=True).filter(pk__in=batch).values("pk"))


def _unfinish(project: Project, created: int) -> None:
    if created:
        ModelState.objects.filter(pk=project.pk, finished=True).update(finished=False)


def _update_ledger(project: Project, tasks: Sequence[Task], created: int) -> None:
    row = Ledger.objects.filter(pk=project.pk)
    row.update(tasks=F("tasks") + created)
    if any(task.priority for task in tasks):
        row.update(prioritised=True)
    if any(task.extra for task in tasks):
        row.update(extra_columns=task_checks.extra_columns(row.get().extra_columns, tasks))


def _add_batch(
    project: Project, diffs: list[TaskDiff], rules: Rules, added: Added, files: list[str]
) -> None:
    for diff in diffs:
        _take_file(diff, files)
    stored = [diff for diff in diffs if diff.task.pk]
    updated = [diff for diff in stored if diff.changes]
    for diff in updated:
        diff.task.save(update_fields=diff.fields)
        _touch(diff.task)
    edits = {
        diff.task.pk: rules.on_edit if diff.labelled or diff.relabel else None
        for diff in stored
        if diff.edited
    }
    seen = {"text", *Task.URLS, "file", *(task_diffs.EXTRA + name for name in project.seen_columns)}
    reworded = [diff.task.pk for diff in updated if diff.edited or seen & diff.changes.keys()]
    text_model.forget(project=project, task_ids=reworded)
    added.set_aside += _after_edits(project, edits)
    for diff in (diff for diff in stored if diff.edited):
        old = Content.around(diff.task, diff.changes)[0]
        marked_content.follow(task=diff.task, old=old, on_edit=rules.on_edit, new_gold=diff.gold)
    if other_choices := [diff.task.pk for diff in stored if diff.other_choices]:
        predictions.forget(project=project, task_ids=other_choices)
        changes.rebuild(project_id=project.pk)
    new = [diff.task for diff in diffs if diff.task.pk is None]
    _create(project, new, rules.origin)
    known = {
        (diff.task.pk, question): gold.Known(cell)
        for diff in diffs
        for question, cell in diff.gold.items()
    }
    gold.put(project, known)
    added.created += len(new)
    added.updated += len(updated)
    added.kept += sum(bool(diff.kept) for diff in stored)
    added.ids.update((diff.task.key, diff.task.pk) for diff in diffs)


def _create(project: Project, new: list[Task], origin: str) -> None:
    """Insert new tasks, and give each its id."""
    if not new:
        return
    plain = ("key", "text", *Task.URLS, "gold_count", "priority", "practice", "explanation")
    values, now = attrgetter(*plain), adapted(timezone.now())
    rows = (
        (
            *values(task),
            task.file.name or "",
            json.dumps(task.choices) if task.choices else "{}",
            json.dumps(task.extra) if task.extra else "{}",
            task.extra_types and json.dumps(task.extra_types),
            origin,
            now,
            0,
            project.pk,
        )
        for task in new
    )
    rest = ("file", "choices", "extra", "extra_types", "imported_from", "added_at")
    copy(Task, (*plain, *rest, "taken", "project"), rows)
    stored = project.tasks.filter(OneOf(F("key"), [task.key for task in new]))
    ids = dict(stored.values_list("key", "pk"))
    for task in new:
        task.pk = ids[task.key]
    _create_consensus_rows(new)


def _take_file(diff: TaskDiff, files: list[str]) -> None:
    """Store the record's file if the task takes it, and discard the one left over."""
    task, file = diff.task, diff.record.media
    if file and "file" in diff.changes:
        media.discard(names=[task.file.name] if task.file.name else [])
        task.file = name = file.stored_as or media.store(project=task.project, file=file)
        files += [] if file.stored_as else [name]
    elif file and file.stored_as:
        media.discard(names=[file.stored_as])


def _touch(task: Task) -> None:
    """Update a task's Consensus, so that routing and exports of recent changes see an edit."""
    Consensus.objects.filter(pk=task.pk).update(priority=task.priority, updated_at=timezone.now())


def _after_edits(project: Project, edits: Mapping[int, OnEdit | None]) -> int:
    """Follow up changes to what workers see. Returns the number of labels set aside.

    Each task's id is given with what becomes of its labels and predictions, or None if it has none.
    Relabelling also removes reviewers' gold, so it applies to a task without labels too.
    """
    if not edits:
        return 0
    SampleItem.objects.filter(task__in=edits).update(edited=True)
    Flag.objects.filter(task__in=edits, reason=Flag.Reason.BROKEN).update(resolved=True)
    outdated = [pk for pk, how in edits.items() if how != "keep"]
    predictions.forget(project=project, task_ids=outdated)
    vectors.forget(project=project, task_ids=outdated, own=True)
    # The first label must not be an answer to the old task.
    labelled = set(Label.objects.filter(task__in=edits).values_list("task", flat=True))
    unlabelled = [pk for pk, how in edits.items() if not how or pk not in labelled]
    relabelling.withdraw(project=project, task_ids=unlabelled)
    again = [pk for pk, how in edits.items() if how == "relabel"]
    return relabelling.start_over(project=project, task_ids=again)


def _create_consensus_rows(tasks: Sequence[Task]) -> None:
    """Give each task an empty Consensus.

    Through the ORM, this would take most of an import's time.
    """
    if tasks:
        ids = [task.pk for task in tasks]
        queries.rows("create_consensus", tasks=ids, nothing=b"", now=timezone.now())


@transaction.atomic
def save(*, task: Task, on_edit: OnEdit | None = None, new_gold: Cells | None = None) -> None:
    """Store one task, new or edited. Its project and choices are fixed once it exists.

    `new_gold` has only the gold that changes, with an empty cell for gold that is removed.
    """
    project, is_new, new_gold = task.project, task.pk is None, new_gold or {}
    lock(project=project, task_ids=[] if is_new else [task.pk])
    check_edit(task=task, new_gold=new_gold, on_edit=on_edit)
    known, practice = gold.of(task), task.practice
    if is_new:
        task.added_at = timezone.now()
        task.save()
        _create_consensus_rows([task])
    else:
        _save_edit(task, on_edit, new_gold)
    changed = {pk: cell for pk, cell in new_gold.items() if cell or pk in known}
    gold.put(project, {(task.pk, pk): gold.Known(cell) for pk, cell in changed.items()})
    # Relabelling may have removed its old gold, and with it the mark of a practice task.
    if practice and changed:
        Task.objects.filter(pk=task.pk, gold_count__gt=0).update(practice=True)
    _unfinish(project, int(is_new))
    _update_ledger(project, [task], int(is_new))
    if audiences.follow_tasks(project=project, task_ids=[task.pk]):
        audiences.follow_people(project=project)
    changes.tasks_changed(project_id=project.pk, task_ids=[task.pk])


def check_edit(*, task: Task, new_gold: Cells, on_edit: OnEdit | None) -> None:
    """Refuse what `save` would refuse."""
    task_checks.check(task=task)
    cells = _gold_after(task, new_gold)
    task_checks.check_gold(task=task, cells=new_gold)
    if task.pk and task.project.form.marks_content:
        old = Content.of(task.project.tasks.get(pk=task.pk))
        is_upload = (task.file.name or "") not in ("", old.file)
        new = Content.of(task, (lambda: b"".join(task.file.chunks())) if is_upload else None)
        marked_content.check(task=task, old=old, new=new, on_edit=on_edit, new_gold=new_gold)
    if task.practice and not any(cells.values()):
        raise InvalidError("practice", "A practice task needs gold.")
    if task.practice and not task.project.traits.closes_tasks:
        raise InvalidError("practice", "A test's key is never shown, so it has no practice.")


def _gold_after(task: Task, new_gold: Cells) -> Cells:
    return {pk: known.cell for pk, known in gold.of(task).items()} | new_gold


@transaction.atomic
def update(
    *, task: Task, on_edit: OnEdit | None = None, new_gold: Cells | None = None, **fields: Any
) -> Task:
    """Change only these fields of a task, and return it as it is then. `extra` is merged in."""
    lock(project=task.project, task_ids=[task.pk])
    if not (stored := task.project.tasks.filter(pk=task.pk).first()):
        raise ConflictError("This task has been deleted.")
    if new_gold and not any(_gold_after(stored, new_gold).values()):
        stored.practice = False
    for name, cell in fields.pop("extra", {}).items():
        stored.set_extra(name, cell)
    for name, value in fields.items():
        setattr(stored, name, value)
    save(task=stored, on_edit=on_edit, new_gold=new_gold)
    stored.refresh_from_db()
    return stored


def is_edited(old: Task, new: Task) -> bool:
    """Return whether something that workers have seen has changed.

    Filling in an empty field does not count.
    """
    if marked_content.affected(new.project.form, Content.of(old), Content.of(new)):
        return True
    return any(was and was != now for was, now in zip(_seen(old), _seen(new), strict=True))


def is_answered(task: Task) -> bool:
    """Return whether the task has labels or predictions, whose fate an edit must decide."""
    return task.labels.exists() or task.predictions.given().exists()


def _seen(task: Task) -> list[str]:
    shown = (task.extra.get(name, "") for name in task.project.seen_columns)
    return [task.text, *(getattr(task, name) for name in Task.URLS), task.file.name or "", *shown]


def _save_edit(task: Task, on_edit: OnEdit | None, new_gold: Cells) -> None:
    old = task.project.tasks.get(pk=task.pk)
    edited = is_edited(old, task)
    labelled = edited and is_answered(old)
    if labelled and not on_edit:
        advice = "Give `keep` to keep its labels, or `relabel` to label it again."
        raise InvalidError("on_edit", f"{task_diffs.ASK_ON_EDIT} {advice}")
    if task.key != old.key:  # The export of labels names the task by its key.
        task.labels.update(updated_at=timezone.now())
    task.save(update_fields=_EDITABLE)
    _touch(task)
    if old.file.name and old.file.name != task.file.name:
        media.discard(names=[old.file.name])
    if edited:
        _after_edits(task.project, {task.pk: on_edit if labelled or on_edit == "relabel" else None})
        marked_content.follow(task=task, old=Content.of(old), on_edit=on_edit, new_gold=new_gold)
    if _seen(old) != _seen(task):
        text_model.forget(project=task.project, task_ids=[task.pk])


@transaction.atomic
def set_gold(*, task: Task, question_id: int, cell: str, source: str = Gold.Source.GIVEN) -> None:
    """Fix the answer to a question, or with an empty cell leave it to the crowd."""
    choices.lock_and_refresh(project=task.project)
    list(Task.objects.select_for_update(no_key=True).filter(pk=task.pk).values("pk"))
    task_checks.check_gold(task=task, cells={question_id: cell})
    gold.put(task.project, {(task.pk, question_id): gold.Known(cell, source)})
    changes.tasks_changed(project_id=task.project_id, task_ids=[task.pk])
