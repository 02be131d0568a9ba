"""The learner's job. It has a lock of its own, so that the results keep up meanwhile."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import numpy as np
from django.db.models import F, QuerySet
from django.utils import timezone
from scipy.special import logit

from inference.arrays import NONE
from inference.kinds import scales
from inference.learner import storage
from inference.learner.inputs import Inputs
from inference.learner.project import Learned, checks_of, learn, retraining_due
from inference.text.screen import oddity_names

from ...db import statistics
from ...db.bulk import batched, unprepared, upsert
from ...db.lookups import OneOf, adapted
from ...db.paging import paged
from ...db.transactions import turn
from ...kinds import Question
from ...models import Consensus, Gold, Prediction, Project, Source, Task, Training, VectorSet
from ..ledger import caps, changes, ending
from ..predictions import text_model, vectors
from ..routing import stored_model
from .job_lock import JobLock, LostLockError
from .workspace import Workspace

# After this long with no label, it learns from those that were too few to bring a training.
_QUIET = timedelta(minutes=5)
_MOST_HISTORY = 100
# A stated confidence is taken to be at least this far from 0 and 1, so that its weight is finite.
_LEAST_DOUBT = 1e-4
_RELATED = ("ledger", "model_state", "training", "vector_set")


def due(project_id: int | None = None) -> list[int]:
    """Return the ids of the projects whose learners should train now, among all or just one."""
    rows = _ready().exclude(training__locked_until__gt=timezone.now())
    return [one.pk for one in (rows.filter(pk=project_id) if project_id else rows) if _is_due(one)]


def is_behind(project: Project) -> bool:
    """Return whether the learner is training, or will train as soon as it has rested."""
    return any(map(_is_due, _ready().filter(pk=project.pk)))


def _ready() -> QuerySet[Project]:
    learning = Source.objects.filter(is_text_model=True).values("project")
    # The learner waits for all the vectors, or the last tasks would need checks of their own.
    projects = Project.objects.filter(pk__in=learning, vector_set__stamp__gt="")
    return projects.select_related(*_RELATED)


def _is_due(project: Project) -> bool:
    last, state = getattr(project, "training", None), stored_model.model_state(project)
    if last is None or last.trained_at is None or last.stamp != _stamp(project.vector_set):
        return True
    if not state.consistent or project.changes.filter(task_id=None).exists():
        return False  # A refit is coming, which counts the labels.
    labels = state.fitted_labels + _count_gold(project)
    if _has_ended(project) and state.refit_at is None:
        # The last training learns from every label, and does not wait for more.
        is_waiting = any(
            not own.get("is_last") and own["refusal"] for own in last.questions.values()
        )
        return is_waiting or labels != last.labels
    if state.updated_at and state.updated_at < timezone.now() - _QUIET:
        return bool(labels != last.labels)
    return retraining_due(labels=labels + state.changes_since_fit, then=last.labels)


def _count_gold(project: Project) -> int:
    """Count the gold that it may learn from, which is neither a check nor a copy of a result."""
    return project.gold.filter(source__in=(Gold.Source.GIVEN, Gold.Source.REVIEW)).count()


def _has_ended(project: Project) -> bool:
    """Return whether no more labels will be bought."""
    return stored_model.model_state(project).finished or caps.is_budget_spent(project)


def _stamp(stored: VectorSet) -> str:
    """Return a text that changes whenever the learner has something else to read."""
    return f"{stored.stamp} {stored.encoder} {stored.done}"


def run(*, project_id: int) -> bool:
    """Train if that is due, and return whether it was done."""
    if due(project_id) and (lock := JobLock.claim(project_id, Training)):
        # Read after the claim, since a change of settings ends any claim made before it.
        project = Project.objects.select_related(*_RELATED).get(pk=project_id)
        if source := text_model.source_of(project):
            with suppress(LostLockError):
                return _train(lock, project, source)
    return False


@unprepared()
def _train(lock: JobLock, project: Project, source: Source) -> bool:
    started, heartbeat, stored = time.monotonic(), lock.heartbeat(), project.vector_set
    loaded, now = vectors.load(project, stored.dimensions, heartbeat), vectors.set_of(project)
    if not (stored.stamp and now.stamp) or now.encoder != stored.encoder:
        lock.release()  # The vectors are being replaced.
        return False
    gold = _count_gold(project)
    workspace, notes = Workspace.cold(project, heartbeat), {}
    checks = {pk: checks_of(model.predictions) for pk, model in workspace.models.items()}
    workspace.keep_to_people()
    workspace.fit(heartbeat)
    for question in (question for question in project.form.asked if question.has_text_model):
        is_ranker = vars(question)["text_model"] == "ranker"
        ids, inputs = _inputs(project, question, loaded, heartbeat, screened=is_ranker)
        model, own_checks = workspace.models[question.id], checks[question.id]
        learned = learn(
            model,
            ids,
            inputs,
            checks=own_checks,
            ranker=is_ranker,
            is_last=_has_ended(project),
            heartbeat=heartbeat,
        )
        if not _is_settled(project):
            _store_predictions(lock, source, question, learned, ids, model.estimator.scale)
        _store_classifier(lock, project, question, learned)
        notes[str(question.id)] = _notes(project, question, learned, workspace.labels)
    with lock.writing():
        lock.renew(
            trained_at=timezone.now(),
            labels=workspace.labels + gold,
            stamp=_stamp(stored),
            questions=notes,
        )
        lock.release(rest=time.monotonic() - started)
        changes.everything_changed(project_id=project.pk)
    return True


def _is_settled(project: Project) -> bool:
    """Return whether the project has finished on predictions that are still fit to stand.

    New ones would open some tasks again after the workers have left, so a training then only
    improves the classifier.
    """
    last = project.training
    if last.trained_at is None or last.stamp != _stamp(project.vector_set):
        return False
    on_models = project.consensuses.filter(closed=Consensus.Closed.MODELS)
    return ending.is_finished(project) and on_models.exists()


def _inputs(
    project: Project,
    question: Question,
    loaded: vectors.Loaded,
    heartbeat: Callable[[], None],
    *,
    screened: bool,
) -> tuple[list[int], Inputs]:
    """Return the tasks that the learner can read for this question, and what it reads of them.

    Texts are read if there are no vectors, or if they are to be `screened` for cheating.
    """
    sharing, texts = project.tasks.filter(Task.shares_choices(question)), {}
    if screened or not loaded.task_ids:
        for pk, text in text_model.texts(project, sharing):
            texts[pk] = text
            heartbeat()
    if not loaded.task_ids:
        return list(texts), Inputs(texts=list(texts.values()))
    is_kept = np.isin(loaded.task_ids, [pk for (pk,) in paged(sharing, ("pk",))])
    ids = np.array(loaded.task_ids)[is_kept].tolist()
    own_texts = [texts[pk] for pk in ids] if texts and texts.keys() >= set(ids) else None
    return ids, Inputs(own_texts, loaded.vectors if is_kept.all() else loaded.vectors[is_kept])


def _store_predictions(
    lock: JobLock,
    source: Source,
    question: Question,
    learned: Learned,
    ids: list[int],
    scale: scales.Scale | None,
) -> None:
    """Replace all that the learner says about one question, a batch of tasks at a time."""
    now, choices = timezone.now(), scale.size if scale else 2
    names = ("task", "question", "source", "project", "updated_at")
    said = ("cell", "confidence", "probabilities", "notes")
    fixed = question.id, source.pk, source.project_id, adapted(now)
    for batch in batched(enumerate(ids)):
        rows = {pk: _said(question, learned, pk, at, choices) for at, pk in batch}
        with turn(), lock.writing():
            present = Task.objects.filter(OneOf(F("id"), [pk for pk in rows if rows[pk]]))
            new = [(pk, *fixed, *rows[pk]) for pk in present.values_list("pk", flat=True)]
            upsert(Prediction, (*names, *said), new, unique=names[:3], update=(*said, names[4]))
            statistics.refresh(Prediction)
    outdated = source.predictions.filter(question=question.id).exclude(updated_at=now)
    for old in batched(outdated.values_list("pk", flat=True)):
        with turn(), lock.writing():
            Prediction.objects.filter(OneOf(F("id"), old)).delete()


def _said(question: Question, learned: Learned, pk: int, at: int, choices: int) -> tuple[Any, ...]:
    """Return a task's cell, confidence, probabilities and notes, or nothing if there are none."""
    prediction = learned.predictions.get(pk)
    found = {
        "weight": _weight(prediction.confidence, choices) if prediction else 0.0,
        "grade": "" if learned.grade[at] == NONE else question.allowed[learned.grade[at]],
        "rank": int(learned.rank[at]),
        "oddities": oddity_names(int(learned.oddities[at])),
    }
    notes = {name: value for name, value in found.items() if value}
    if prediction is None:
        return ("", None, None, json.dumps(notes)) if notes else ()
    shares = json.dumps(dict(prediction.probabilities)) if prediction.probabilities else None
    cell = question.cell(prediction.label)
    return cell, prediction.confidence, shares, json.dumps({"weight": 0.0, **notes})


def _weight(confidence: float | None, choices: int) -> float:
    """Return the log odds by which a confidence exceeds an even chance among the choices."""
    chance = min(max(confidence or 0.0, _LEAST_DOUBT), 1 - _LEAST_DOUBT)
    return round(max(float(logit(chance) - logit(1 / choices)), 0.0), 4)


def _store_classifier(
    lock: JobLock, project: Project, question: Question, learned: Learned
) -> None:
    saved = learned.saved if learned.quality and learned.quality.worth else None
    file = saved and storage.dumps(saved._replace(encoder=project.vector_set.encoder))
    with lock.writing():
        project.classifiers.filter(question=question.id).delete()
        if file:
            project.classifiers.create(question=question.id, file=file)


def _notes(project: Project, question: Question, learned: Learned, labels: int) -> dict[str, Any]:
    """Return what Training keeps of one question. See there."""
    history = project.training.questions.get(str(question.id), {}).get("history", [])
    history = [point for point in history if point[0] < labels]
    if learned.quality:
        history.append([labels, learned.quality.accuracy, *(learned.on_checks or (0, 0))])
    return {
        "quality": asdict(learned.quality) if learned.quality else {},
        "refusal": learned.refusal,
        "is_last": _has_ended(project),
        "gap": learned.gap,
        "history": history[::-2][::-1] if len(history) > _MOST_HISTORY else history,
    }
