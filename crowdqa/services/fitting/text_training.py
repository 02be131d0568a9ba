"""The text model's job. It has a lock of its own, so that the consensus keeps up meanwhile."""

import json
import time
from contextlib import suppress
from dataclasses import asdict
from typing import cast

from django.db.models import Q
from django.utils import timezone

from inference.arrays import NONE
from inference.text.hints import Hints, make_hints, retraining_due
from inference.text.screen import oddity_names
from inference.text.tokens import MOST_CHARACTERS

from ...db.bulk import batched, unprepared, upsert
from ...db.paging import paged
from ...models import Hint, Project, Task, Training
from ..ledger import changes
from ..routing import stored_model
from .engine_part import EnginePart
from .job_lock import JobLock, LostLockError
from .workspace import Workspace

# A project rests for this many times as long as its training took.
_REST = 3


def due() -> list[int]:
    resting = Q(training__locked_until__gt=timezone.now())
    projects = Project.objects.exclude(resting | Q(text_model=Project.TextModel.OFF))
    return [
        row.pk
        for row in projects.select_related("ledger", "model_state", "training")
        if _is_due(row)
    ]


def _is_due(project: Project) -> bool:
    last, state = getattr(project, "training", None), stored_model.model_state(project)
    if last is None or last.trained_at is None:
        return True
    labels, tasks = state.fitted_labels, project.ledger.tasks
    # At the end, the last texts must be screened too.
    if state.finished and state.refit_at is None and (labels, tasks) != (last.labels, last.tasks):
        return True
    return retraining_due(
        labels=labels, then=last.labels, tasks=tasks, new_tasks=tasks - last.tasks
    )


def run(*, project_id: int) -> bool:
    """Train if that is due, and return whether it was done."""
    if project_id in due() and (lock := JobLock.claim(project_id, Training)):
        # Read after the claim, since a change of settings ends any claim made before it.
        project = Project.objects.select_related("ledger", "model_state").get(pk=project_id)
        if project.text_model != Project.TextModel.OFF:
            with suppress(LostLockError):
                _train(lock, project)
                return True
    return False


@unprepared()
def _train(lock: JobLock, project: Project) -> None:
    started, heartbeat = time.monotonic(), lock.heartbeat()
    # Learn from people's labels alone, or the text model would learn from its own hints.
    workspace = Workspace.cold(project, heartbeat, all_tasks=True)
    main = cast(EnginePart, workspace.main)  # a text model needs one
    main.finish_loading()
    main.engine.fit(on_sweep=lambda _: heartbeat())
    answer, confidence = main.engine.consensus()
    texts = {pk: text for pk, text in _texts(project) if pk in workspace.tasks}
    rows = main.numbers(texts)
    hints = make_hints(
        list(texts.values()),
        answer[rows],
        confidence[rows],
        ordered=project.text_model == Project.TextModel.RANKER,
        heartbeat=heartbeat,
    )
    for batch in batched(enumerate(texts)):
        with lock.writing():
            _store(project, hints, {pk: row for row, pk in batch})
    with lock.writing():
        lock.renew(
            trained_at=timezone.now(),
            labels=workspace.labels,
            tasks=len(workspace.tasks),
            quality=asdict(hints.quality) if hints.quality else {},
            refusal=hints.refusal,
            gap=hints.gap,
        )
        lock.release(_REST * (time.monotonic() - started))
        changes.everything_changed(project_id=project.pk)


def _texts(project: Project) -> list[tuple[int, str]]:
    """What a worker reads, of the tasks that are only text and share the project's choices."""
    plain = project.tasks.filter(choices=[], image="", audio="", video="", file="")
    shown = project.shown_columns
    return [
        (pk, "\n".join([text, *(extra.get(name, "") for name in shown)])[:MOST_CHARACTERS])
        for pk, text, extra in paged(plain, ("id", "text", "extra"))
    ]


def _store(project: Project, hints: Hints, rows: dict[int, int]) -> None:
    def name(choice: int) -> str:
        return "" if choice == NONE else str(project.choices[choice])

    names = ("task", "choice", "weight", "oddities", "grade", "rank")
    values = (
        (
            pk,
            name(hints.choice[row]),
            float(hints.weight[row]),
            json.dumps(oddity_names(int(hints.oddities[row]))),
            name(hints.grade[row]),
            int(hints.rank[row]) or None,
        )
        for pk in Task.objects.filter(pk__in=rows).values_list("pk", flat=True)
        for row in [rows[pk]]
    )
    upsert(Hint, names, list(values), unique=names[:1], update=names[1:])
