"""The text model's job. It has a lock of its own, so that the results keep up meanwhile."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from math import log
from typing import Any

from django.db.models import Q
from django.utils import timezone

from inference.arrays import NONE
from inference.learner.inputs import Inputs
from inference.learner.project import Learned, checks_of, learn, retraining_due
from inference.text.screen import oddity_names
from inference.text.tokens import MOST_CHARACTERS

from ...db.bulk import batched, unprepared, upsert
from ...db.lookups import adapted
from ...db.paging import paged
from ...kinds import Question
from ...models import Prediction, Project, Source, Task, Training
from ..ledger import changes
from ..predictions import text_model
from ..routing import stored_model
from .job_lock import JobLock, LostLockError
from .workspace import Workspace

# A project rests for this many times as long as its training took.
_REST = 3


def due() -> list[int]:
    """Return the ids of the projects whose text models should be trained now."""
    resting = Q(training__locked_until__gt=timezone.now())
    with_model = Source.objects.filter(is_text_model=True).values("project")
    projects = Project.objects.filter(pk__in=with_model).exclude(resting)
    rows = projects.select_related("ledger", "model_state", "training")
    return [project.pk for project in rows if _is_due(project)]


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
        if source := text_model.source_of(project):
            with suppress(LostLockError):
                _train(lock, project, source)
                return True
    return False


@unprepared()
def _train(lock: JobLock, project: Project, source: Source) -> None:
    started, heartbeat = time.monotonic(), lock.heartbeat()
    workspace, learned = Workspace.cold(project, heartbeat), {}
    checks = {key: checks_of(model.predictions) for key, model in workspace.models.items()}
    for model in workspace.models.values():
        model.predictions = None  # It learns from people alone, so no source need be weighed.
    workspace.fit(heartbeat)
    for question in (question for question in project.form.asked if question.has_text_model):
        texts = _texts(project, question, heartbeat)
        is_ranker = vars(question)["text_model"] == "ranker"
        output = learn(
            workspace.models[question.id],
            list(texts),
            Inputs(list(texts.values())),
            checks=checks[question.id],
            ranker=is_ranker,
            heartbeat=heartbeat,
        )
        for batch in batched(enumerate(texts)):
            with lock.writing():
                _store(source, question, output, {pk: row for row, pk in batch})
        hints = output
        quality = asdict(hints.quality) if hints.quality else {}
        learned[str(question.id)] = {"quality": quality, "refusal": hints.refusal, "gap": hints.gap}
    with lock.writing():
        lock.renew(
            trained_at=timezone.now(),
            labels=workspace.labels,
            tasks=project.ledger.tasks,
            questions=learned,
        )
        lock.release(_REST * (time.monotonic() - started))
        changes.everything_changed(project_id=project.pk)


def _texts(project: Project, question: Question, heartbeat: Callable[[], None]) -> dict[int, str]:
    """Return what a worker reads of each task that is only text, and shares the choices."""
    plain = project.tasks.filter(
        Task.shares_choices(question), image="", audio="", video="", file=""
    )
    shown, texts = project.shown_columns, {}
    for pk, text, extra in paged(plain, ("id", "text", "extra")):
        texts[pk] = "\n".join([text, *(extra.get(name, "") for name in shown)])[:MOST_CHARACTERS]
        heartbeat()
    return texts


def _store(source: Source, question: Question, output: Learned, places: dict[int, int]) -> None:
    """Replace what the model says of some tasks. `places` has each one's place among the texts."""
    hints, now = output, adapted(timezone.now())
    rows, silent = list[tuple[Any, ...]](), []
    for pk in Task.objects.filter(pk__in=places).values_list("pk", flat=True):
        at, hint = places[pk], output.predictions.get(pk)
        notes = {
            "weight": log(hint.confidence * len(question.allowed)) * 2
            if hint and hint.confidence
            else 0.0,
            "grade": "" if hints.grade[at] == NONE else question.allowed[hints.grade[at]],
            "rank": int(hints.rank[at]) or None,
            "oddities": oddity_names(int(hints.oddities[at])),
        }
        if any(notes.values()):
            predicted = (
                (hint.label, hint.confidence, json.dumps(hint.probabilities))
                if hint
                else ("", None, None)
            )
            rows.append(
                (pk, question.id, source.pk, source.project_id, *predicted, json.dumps(notes), now)
            )
        else:
            silent.append(pk)
    names = (
        "task",
        "question",
        "source",
        "project",
        "cell",
        "confidence",
        "probabilities",
        "notes",
        "updated_at",
    )
    upsert(Prediction, names, rows, unique=names[:3], update=names[4:])
    source.predictions.filter(task__in=silent, question=question.id).delete()
