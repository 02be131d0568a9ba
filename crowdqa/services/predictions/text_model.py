"""The source under which a project's learner stores its predictions, and the texts that it reads.

A project has this source exactly while one of its questions has the learner switched on.
"""

from collections.abc import Collection, Iterator
from itertools import chain, count

from django.db.models import F, QuerySet

from inference.text.tokens import MOST_CHARACTERS

from ...db.lookups import OneOf
from ...db.paging import paged
from ...models import Prediction, Project, Source, Task, Training
from ..forms.questions import Renames
from ..ledger import changes
from . import vectors

_NAME = "The learner"


def source_of(project: Project) -> Source | None:
    return project.sources.filter(is_text_model=True).first()


def plain(tasks: QuerySet[Task]) -> QuerySet[Task]:
    """Return the tasks that are only text. The words beside a picture don't say what it shows."""
    return tasks.filter(image="", audio="", video="", file="")


def texts(project: Project, tasks: QuerySet[Task]) -> Iterator[tuple[int, str]]:
    """Yield the id of each task that is only text, with what a worker reads of it."""
    shown = project.shown_columns
    for pk, text, extra in paged(plain(tasks), ("id", "text", "extra")):
        whole = "\n".join([text, *(extra.get(name, "") for name in shown)])[:MOST_CHARACTERS]
        if whole.strip():
            yield pk, whole


def follow_form(*, project: Project, stored: Project | None, renames: Renames) -> None:
    """Have the learner train again if an edit of the project has outdated what it learned.

    Its predictions stay until then, so that no task reopens in the meantime.
    """
    if stored and stored.shown_columns != project.shown_columns:
        vectors.forget_computed(project=project)
    now, before = _what_it_learns(project), _what_it_learns(stored) if stored else {}
    outdated = {pk for pk in now | before if now.get(pk) != before.get(pk) or pk in renames}
    if not outdated:
        return
    changes.rebuild(project_id=project.pk)
    training = Training.objects.select_for_update().filter(project=project)
    kept = {
        pk: learned
        for questions in training.values_list("questions", flat=True)
        for pk, learned in questions.items()
        if int(pk) in now
    }
    # Raising the fence stops any job that is training.
    training.update(fence=F("fence") + 1, locked_until=None, trained_at=None, questions=kept)
    if now.keys() - before.keys():
        vectors.revisit(project=project)
    project.classifiers.filter(question__in=outdated).delete()
    source = source_of(project)
    if source and now:
        source.predictions.exclude(question__in=list(now)).delete()
    elif source:
        source.delete()
    elif now:
        taken = set(project.sources.values_list("name", flat=True))
        names = chain([_NAME], (f"{_NAME} {number}" for number in count(2)))
        project.sources.create(name=next(n for n in names if n not in taken), is_text_model=True)


def forget(*, project: Project, task_ids: Collection[int]) -> None:
    """Delete what the encoder and the learner made of these tasks, whose texts have changed."""
    if task_ids:
        vectors.forget(project=project, task_ids=task_ids, own=False)
        among = OneOf(F("task"), list(task_ids))
        Prediction.objects.filter(among, source__is_text_model=True).delete()


def _what_it_learns(project: Project) -> dict[int, object]:
    return {
        question.id: question.model_dump(include={"text_model", "choices", "low", "high", "step"})
        for question in project.form.asked
        if question.has_text_model
    }
