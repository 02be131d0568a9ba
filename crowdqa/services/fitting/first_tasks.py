"""Spreading the first tasks that people see over the data, so that rare classes are found early."""

from collections.abc import Callable

from django.db.models import Case, F, Value, When

from inference.learner.inputs import Inputs
from inference.learner.spread import first_needs

from ...db.bulk import batched
from ...db.lookups import OneOf
from ...db.transactions import turn
from ...models import Consensus, Project, Queue
from ..ledger import changes
from ..predictions import text_model, vectors
from ..routing import stored_model
from ..routing.stored_model import FRESH

_AT_ONCE = 200


def choose(project: Project, loaded: vectors.Loaded, heartbeat: Callable[[], None]) -> None:
    """Raise the need of some tasks that nothing is known of, in place of any chosen before.

    Once the learner makes predictions, those say where people are needed, and none are chosen.
    """
    learning = [question for question in project.form.asked if question.has_text_model]
    scales = (stored_model.estimator(project, question).scale for question in learning)
    classes = max((scale.size * scale.units for scale in scales if scale), default=0)
    source = text_model.source_of(project)
    if not (classes and source) or source.predictions.exclude(cell="").exists():
        return
    if loaded.task_ids:
        ids, inputs = loaded.task_ids, Inputs(vectors=loaded.vectors)
    else:
        texts = dict(text_model.texts(project, project.tasks.all()))
        ids, inputs = list(texts), Inputs(texts=list(texts.values()))
    heartbeat()
    needs = first_needs(inputs, classes) if ids else {}
    chosen = {ids[row]: need for row, need in needs.items()}
    heartbeat()
    fresh = Consensus.objects.filter(closed="", labels=0, confidence=None)
    with turn():
        changes.hold_job(project_id=project.pk)
        fresh.filter(project=project, need__gt=FRESH).update(need=FRESH)
        for batch in batched(chosen, _AT_ONCE):
            each = Case(*(When(pk=pk, then=Value(chosen[pk])) for pk in batch))
            fresh.filter(OneOf(F("task"), batch)).update(need=each)
        Queue.objects.filter(worker__project=project).delete()
