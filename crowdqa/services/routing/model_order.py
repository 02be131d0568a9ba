"""Who waits for whom: a cheap language model goes first, then a dear one, then people.

People wait only for models that are *leading*, which lapses soon after a model's latest reply. So
nothing need happen for a dead one to let them go.
"""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q

from ...models import Call, Change, LanguageModel, Project


def cheaper_than(model: LanguageModel) -> list[LanguageModel]:
    """The project's running models that are asked before this one."""

    def place(one: LanguageModel) -> tuple[object, ...]:
        return one.input_price, one.output_price, one.pk  # prompts are far longer than replies

    running = model.project.language_models.filter(state=LanguageModel.State.RUNNING)
    return [other for other in running.exclude(pk=model.pk) if place(other) < place(model)]


def ready_for_people(project: Project) -> Q:
    """As `done_by`. It is empty if people may have any task."""
    if not project.ledger.uses_language_models:
        return Q()
    leading = list(project.language_models.leading().filter(goes_first=True))
    return done_by(project, leading) if leading else Q()


def done_by(project: Project, models: Iterable[LanguageModel]) -> Q:
    """Of a Consensus: these models are done with its task, and the fit has taken that in."""
    behind = Change.objects.filter(project=project, task_id__isnull=False).values("task_id")
    done = ~Q(task__in=behind)
    for model in models:
        done &= Q(Exists(model.present_calls.filter(Call.DONE, task=OuterRef("task"))))
    return done
