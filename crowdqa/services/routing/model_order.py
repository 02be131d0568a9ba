"""The order of work on a task: cheaper language models, then dearer ones, then people.

People wait only for models that are *leading*, which lapses soon after a model's latest reply. So a
model that has died holds nobody up, and nothing has to notice that it died.
"""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q

from ...models import Call, Change, LanguageModel, Project


def cheaper_than(model: LanguageModel) -> list[LanguageModel]:
    """Return the project's running models that are asked before this one."""

    def place(one: LanguageModel) -> tuple[object, ...]:
        # The price of input comes first, since prompts are far longer than replies.
        return one.input_price, one.output_price, one.pk

    running = model.project.language_models.filter(state=LanguageModel.State.RUNNING)
    return [other for other in running.exclude(pk=model.pk) if place(other) < place(model)]


def ready_for_people(project: Project) -> Q:
    """Return the condition on a Consensus that people may have its task.

    It is empty if they may have any task.
    """
    if not project.ledger.uses_language_models:
        return Q()
    leading = list(project.language_models.leading().filter(goes_first=True))
    return done_by(project, leading) if leading else Q()


def done_by(project: Project, models: Iterable[LanguageModel]) -> Q:
    """Return the condition on a Consensus that these models are done with its task.

    The job must also have taken in their answers.
    """
    behind = Change.objects.filter(project=project, task_id__isnull=False).values("task_id")
    done = ~Q(task__in=behind)
    for model in models:
        done &= Q(Exists(model.present_calls.filter(Call.DONE, task=OuterRef("task"))))
    return done
