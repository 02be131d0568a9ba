"""Storing labels that were bought elsewhere."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from ...db import statistics
from ...db.bulk import WIDE_BATCH, batched, check_foreign_keys, copy, unprepared, upsert
from ...db.lookups import OneOf, adapted, is_storable
from ...formats import Labels
from ...kinds import Form, TaskContent, cells_as_json
from ...models import Label, Project, Worker
from ...models.validation import validate_line, validate_storable
from ..errors import InvalidError, checking
from ..forms import completeness
from ..forms.choices import hold_for_import
from ..ledger import caps, changes
from ..people import workers
from . import label_diffs
from .label_diffs import Outcome

_Rows = list[tuple[Any, ...]]


class Imported(NamedTuple):
    created: int
    changed: int
    kept: int


@transaction.atomic
@unprepared()
def add(
    *, project: Project, labels: Labels, overwrite: bool = True, notify_job: bool = True
) -> Imported:
    """Store the labels in one transaction. They cost no budget, and no cap refuses them.

    Without `notify_job`, the caller must tell the job of the change.
    """
    check_keys(labels)
    hold_for_import(project=project)
    task_ids, contents = find_tasks(project, set(labels.task))
    if problem := next(problems(project, labels, contents), None):
        raise problem
    worker_ids = workers.ids_of(project=project, names=dict.fromkeys(labels.worker))
    now = str(adapted(timezone.now()))  # The driver would convert it again for each row.
    counts: Counter[Outcome] = Counter()
    rows: dict[Outcome, _Rows] = {Outcome.NEW: [], Outcome.CHANGED: []}
    form, by_side = project.form, defaultdict[tuple[int, bool], list[int]](list)

    @cache
    def columns(answers: label_diffs.Answers) -> tuple[str, bool]:
        cells = dict(answers)
        return json.dumps(cells_as_json(cells)), not form.missing(cells)

    for index, outcome, _, new in label_diffs.compare(
        labels, form=form, task_ids=task_ids, worker_ids=worker_ids, overwrite=overwrite
    ):
        counts[outcome] += 1
        swapped = labels.swapped[index] if labels.swapped else None
        if swapped is not None and outcome != Outcome.KEPT:
            by_side[worker_ids[labels.worker[index]], swapped].append(task_ids[labels.task[index]])
        if outcome in rows:
            pair = task_ids[labels.task[index]], worker_ids[labels.worker[index]]
            rows[outcome].append((*pair, *columns(new), now, labels.seconds[index], project.pk))
    fresh, changed = _write(rows[Outcome.NEW], rows[Outcome.CHANGED])
    _mark_assisted(labels, task_ids, worker_ids)
    touched = {row[0] for own in rows.values() for row in own} | _mark_swapped(by_side)
    statistics.refresh(Label, Worker)
    check_foreign_keys()

    # These come last, so that a long import holds up nobody's work.
    completeness.end_needless_leases(project=project)
    excluded = set(project.workers.filter(excluded=True).values_list("pk", flat=True))
    caps.count_in(labels=Counter(row[0] for row in fresh if row[3] and row[1] not in excluded))
    caps.recount(task_ids={row[0] for row in changed})
    changes.tasks_changed(project_id=project.pk, task_ids=touched if notify_job else [])
    return Imported(counts[Outcome.NEW], counts[Outcome.CHANGED], counts[Outcome.KEPT])


def _mark_assisted(labels: Labels, task_ids: dict[str, int], worker_ids: dict[str, int]) -> None:
    by_worker = defaultdict(list)
    for task, worker in compress(zip(labels.task, labels.worker, strict=True), labels.assisted):
        by_worker[worker_ids[worker]].append(task_ids[task])
    for worker_id, ids in by_worker.items():
        Label.objects.filter(OneOf(F("task"), ids), worker=worker_id).update(assisted=True)


def _mark_swapped(by_side: Mapping[tuple[int, bool], list[int]]) -> set[int]:
    """Store how pairs were shown, and return the ids of the tasks where that is news.

    `by_side` has tasks' ids, by worker and by whether they were swapped. A label that was given on
    this site keeps what the site recorded.
    """
    changed: set[int] = set()
    for (worker_id, swapped), ids in by_side.items():
        rows = Label.objects.filter(OneOf(F("task"), ids), worker=worker_id, price=None)
        rows = rows.exclude(swapped=swapped)
        changed.update(rows.values_list("task", flat=True))
        rows.update(swapped=swapped, updated_at=timezone.now())
    return changed


def _write(new: _Rows, changed: _Rows) -> tuple[_Rows, _Rows]:
    """Store the rows. Return those that are known to be new, and then all the others."""
    names = ("task", "worker", "answers", "complete", "updated_at", "seconds", "project")
    try:
        with transaction.atomic():
            copy(Label, names, new)
    except IntegrityError:  # One of these workers has just answered on the site.
        new, changed = [], [*changed, *new]
    upsert(Label, names, changed, unique=names[:2], update=names[2:5])
    return new, changed


def find_tasks(
    project: Project, keys: Collection[str]
) -> tuple[dict[str, int], dict[str, TaskContent]]:
    """Return the ids and the contents of those of the tasks that exist, by their keys."""
    ids: dict[str, int] = {}
    contents: dict[str, TaskContent] = {}
    for batch in batched(keys, WIDE_BATCH):
        for key, pk, content in project.tasks.filter(OneOf(F("key"), batch)).contents(project.form):
            ids[key], contents[key] = pk, content
    return ids, contents


def check_keys(labels: Labels) -> None:
    if not is_storable("".join(set(labels.task))):
        for index, key in enumerate(labels.task):
            with checking("task", index):
                validate_storable(key)


def problems(
    project: Project, labels: Labels, contents: Mapping[str, TaskContent]
) -> Iterator[InvalidError]:
    """Yield the reasons for which `add` would refuse labels, given each task's content."""
    names: set[str] = set()
    # Most tasks share one blank content, so each distinct answer is checked only once for them.
    accepted: set[tuple[object, ...]] = set()
    erased = dict(project.workers.filter(erased=True).values_list("name", "pk"))
    theirs = Label.objects.filter(
        OneOf(F("worker"), [erased[n] for n in erased.keys() & labels.worker])
    )
    form, final = project.form, {}
    for row in theirs.select_related("task", "worker"):
        cells = row.cells
        final[row.task.key, row.worker.name] = {form.by_id[q].name: cells[q] for q in cells}
    for index, (task, worker, label) in enumerate(
        zip(labels.task, labels.worker, labels.label, strict=True)
    ):
        answers = labels.answers[index] if labels.answers else {}
        content, problem = contents.get(task), None
        if content and (checked := (id(content), label, *answers.items())) not in accepted:
            problem = _answers_problem(form, label, answers, content)
            if not (problem or content.text or content.choices):
                accepted.add(checked)
        if content is None:
            yield InvalidError("task", f"The project has no task {task[:100]!r}.", index)
        elif problem:
            yield InvalidError(*problem, index)
        elif worker in erased and not (
            (answers or {form.main.name: label}).items() <= final.get((task, worker), {}).items()
        ):
            yield InvalidError("worker", "This worker was erased, which is final.", index)

        if worker not in names:
            try:
                validate_line(worker)
                names.add(worker)
            except ValidationError as error:
                yield InvalidError("worker", error.messages[0], index)


def _answers_problem(
    form: Form, label: str, answers: Mapping[str, str], content: TaskContent
) -> tuple[str, str] | None:
    """Return the field at fault and the cause, or None if the task can have these answers."""
    given = {**({form.main.name: label} if label or not answers else {}), **answers}
    for name, cell in given.items():
        field = name if name in answers else "label"
        try:
            form.named(name).for_task(content).check(cell)
        except ValueError as error:
            return field, str(error)
        if not cell:
            return field, "This can't be blank."
    return None
