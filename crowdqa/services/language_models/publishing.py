"""Turning valid replies into predictions, and passing their cost on to the source.

This is apart from storing a reply, so that nothing here can lose one that has been paid for.
"""

from collections.abc import Iterator

from django.db.models import F

from ...db.amounts import as_money
from ...db.transactions import writing
from ...formats import PredictionRecord
from ...models import Call, LanguageModel, Task
from ..forms import choices
from ..ledger import caps
from ..predictions import predictions, sources
from . import answers, prompts

_BATCH = 100


def publish(*, model_id: int) -> None:
    """Make predictions from a model's new replies.

    Replies from a trial wait until their version is started.
    """
    while _publish_some(model_id):
        pass


def _publish_some(model_id: int) -> bool:
    row = LanguageModel.objects.filter(pk=model_id).select_related("project")
    if not ((model := row.first()) and (source := model.source)):
        return False
    waiting = model.present_calls.filter(state=Call.State.VALID, published=False)
    if model.spent == model.charged and not waiting.exists():
        return False
    with writing():
        choices.hold_for_import(project=model.project)
        caps.lock(project_id=model.project_id)
        if not row.filter(version=model.version).update(fence=F("fence")):
            return False
        # Read it again, since its questions and money may have changed before the locks were taken.
        model = row.get()
        sources.charge(source=source, amount=as_money(model.spent - model.charged))
        row.update(charged=model.spent)
        # If the prompt has been edited since, the replies wait until their version is started
        # again.
        if (
            model.versions.get(prompts.fingerprint(model)) != model.version
            and model.state not in model.AT_WORK
        ):
            return False
        batch = list(waiting.select_related("task")[:_BATCH])
        records: list[PredictionRecord] = []
        reasons: dict[Task, dict[str, object]] = {}
        for call in batch:
            if call.task and (given := answers.of(model, call)).is_current:
                records += _records(source.name, call.task, given)
                if given.reason:
                    reasons[call.task] = {"reason": given.reason, "swapped": given.swapped}
            else:
                # The task or its choices have changed. It is asked again, and this reply kept.
                Call.objects.filter(pk=call.pk).update(task=None)
        predictions.add(project=model.project, records=records)
        for task, notes in reasons.items():
            task.predictions.filter(source=source).update(notes=notes)
        Call.objects.filter(pk__in=[call.pk for call in batch]).update(published=True)
    return len(batch) == _BATCH


def _records(source: str, task: Task, given: answers.ParsedReply) -> Iterator[PredictionRecord]:
    for pk, cell in given.cells.items():
        question = task.form.by_id[pk]
        yield PredictionRecord(
            task.key,
            source,
            question.value(cell),
            probabilities=given.chances.get(pk),
            question=question.name,
        )
