"""The source under which a project's text model stores its predictions.

A project has this source exactly while one of its questions has a text model.
"""

from collections.abc import Collection
from itertools import chain, count

from django.db.models import F

from ...db.lookups import OneOf
from ...models import Prediction, Project, Source, Training
from ..forms.questions import Renames
from ..ledger import changes

_NAME = "Text model"


def source_of(project: Project) -> Source | None:
    return project.sources.filter(is_text_model=True).first()


def follow_form(*, project: Project, stored: Project | None, renames: Renames) -> None:
    """Forget what the text model has learned, if an edit of the project has outdated that."""
    learned = _what_it_learns(project)
    if learned == (_what_it_learns(stored) if stored else {}) and not learned.keys() & renames:
        return
    # Deleting this row stops any job that is training, and makes another due.
    Training.objects.filter(project=project).delete()
    changes.rebuild(project_id=project.pk)
    source = source_of(project)
    if source and learned:
        source.predictions.all().delete()
    elif source:
        source.delete()
    elif learned:
        taken = set(project.sources.values_list("name", flat=True))
        names = chain([_NAME], (f"{_NAME} {number}" for number in count(2)))
        project.sources.create(name=next(n for n in names if n not in taken), is_text_model=True)


def forget(*, task_ids: Collection[int]) -> None:
    """Delete what the text model said of these tasks, whose texts have changed."""
    own = Prediction.objects.filter(OneOf(F("task"), list(task_ids)), source__is_text_model=True)
    own.delete()


def _what_it_learns(project: Project) -> dict[int, object]:
    return {
        question.id: (vars(question)["text_model"], question.allowed, project.shown_columns)
        for question in project.form.asked
        if question.has_text_model
    }
