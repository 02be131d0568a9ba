"""The Python API for a host project. It checks no permissions: that is the caller's business.

Import it once Django's apps are loaded, as you would a model.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from django.urls import reverse

from .db.lookups import matching
from .formats import PredictionRecord, TaskRecord
from .formats.column_types import typed
from .models import Project
from .services import projects
from .services.access import rights
from .services.errors import ConflictError, InvalidError
from .services.events.signals import Result, result_of, task_closed
from .services.forms import values
from .services.ledger import ending
from .services.people import recruiting
from .services.predictions import sources
from .services.transfer import export_files, exports, imports
from .services.work import assignments

if TYPE_CHECKING:
    from django.contrib.auth.base_user import AbstractBaseUser

__all__ = [
    "ConflictError",
    "InvalidError",
    "NewPrediction",
    "NewTask",
    "Result",
    "add_worker",
    "consensus",
    "create_project",
    "invite",
    "post_predictions",
    "post_tasks",
    "reopen",
    "retire_model",
    "task_closed",
    "why_no_work",
]

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class NewTask:
    """A task to post. `id` is your own name for it. `image`, `audio` and `video` are URLs.

    `gold` and `choices` are for the first question. `gold_answers` and `question_choices` give the
    same for any question, by its name.
    """

    id: str
    text: str = ""
    image: str = ""
    audio: str = ""
    video: str = ""
    choices: Sequence[str] = ()
    gold: Any = ""
    extra: Mapping[str, Any] = field(default_factory=dict)
    priority: int | None = None
    gold_answers: Mapping[str, Any] = field(default_factory=dict)
    question_choices: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class NewPrediction:
    """What a model says of the task with this id: a `label`, or `probabilities` by choice.

    It answers the first question, unless `question` names another.
    """

    task: str
    model: str
    label: Any = None
    confidence: float | None = None
    probabilities: Mapping[str, float] | None = None
    question: str = ""


class _Settings(TypedDict, total=False):
    name: str
    questions: Sequence[Mapping[str, Any]]
    text_format: Literal["auto", "plain", "markdown"]
    shown_columns: list[str]
    instructions: str
    access: Literal["anyone", "links", "users"]
    stopping: Literal["cheaper", "balanced", "surer", "confidence"]
    wait_minutes: int | None
    min_labels: int
    max_labels: int
    confidence: float
    budget: int | None
    price: Decimal
    show_suggestions: bool


def create_project(
    slug: str,
    *,
    choices: Sequence[str] = (),
    requester: "AbstractBaseUser | None" = None,
    **settings: Unpack[_Settings],
) -> None:
    """Create a project. Raises ConflictError if the slug is taken."""
    if unknown := sorted(settings.keys() - _Settings.__optional_keys__):
        raise TypeError(f"create_project() has no setting {unknown[0]!r}.")
    given: dict[str, Any] = {"slug": slug, "name": slug, "choices": _listed(choices), **settings}
    projects.create(requester=requester, **given)


def post_tasks(slug: str, new_tasks: Iterable[NewTask], /) -> int:
    """Add all of the tasks or none, and return how many were new.

    A task that is posted again is not added again.
    """
    project = _project(slug)
    records = [_record(project, task, index) for index, task in enumerate(new_tasks)]
    created = imports.add(project=project, records=records).tasks_created
    for warning in ending.warnings(project):
        _log.warning("%s Call host.reopen(%r) to reopen it.", warning, slug)
    return created


def reopen(slug: str) -> None:
    """Let people work again in a project that was finished. In any other, it changes nothing."""
    ending.undo_finish(project=_project(slug))


def post_predictions(slug: str, predictions: Iterable[NewPrediction], /) -> int:
    """Add all of the predictions or none, and return how many were new.

    A model's earlier prediction for the same task and question is replaced.
    """
    records = [_prediction(given, index) for index, given in enumerate(predictions)]
    return imports.add(project=_project(slug), predicted=records).predictions_created


def retire_model(slug: str, model: str, *, retired: bool = True) -> None:
    """Stop counting a model's predictions, or with `retired=False` count them again."""
    given = _project(slug).sources.filter(is_text_model=False)
    if not (source := matching(given, name=model).first()):
        raise InvalidError("model", f"The project has no model {model[:100]!r}.")
    sources.set_retired(source=source, retired=retired)


def invite(slug: str) -> str:
    """Return the path of a new invitation, by which anybody whom the project admits can join."""
    return reverse("crowdqa:join", args=[recruiting.invite(project=_project(slug)).code])


def add_worker(slug: str, user: "AbstractBaseUser", *, name: str | None = None) -> str:
    """Let a user label when signed in, and return the path of their work.

    Calling it again is harmless. With a `name` they become the worker of that name, such as one
    whose labels were imported.
    """
    recruiting.add_user(project=_project(slug), user=user, name=name)
    return reverse("crowdqa:work", args=[slug])


def why_no_work(slug: str, user: "AbstractBaseUser") -> str | None:
    """Return the rule that keeps a user from working now, such as "finished", or None.

    It leases no task, so None doesn't promise that one is left for this user.
    """
    project = _project(slug)
    for worker in rights.workers(user, joined=(), digests=()):
        if worker.project_id == project.pk:
            reason = assignments.standing_obstacle(worker)
            return reason.value if reason else None
    return "not_admitted"


def consensus(slug: str, *, closed_only: bool = False) -> Iterator[Result]:
    """Yield every task's result, in the order posted.

    They come from one snapshot of the database, or from your own transaction if you are in one.
    """
    filters = exports.Filters(closed_only=closed_only)
    records = export_files.consensus_records(_project(slug), filters)
    return map(result_of, records)


def _project(slug: str) -> Project:
    if not (project := matching(Project.objects.all(), slug=slug).first()):
        raise InvalidError("slug", f"There is no project {slug[:100]!r}.")
    return project


def _record(project: Project, task: NewTask, index: int) -> TaskRecord:
    texts = {name: getattr(task, name) for name in ("id", "text", "image", "audio", "video")}
    for name, value in [
        *texts.items(),
        *(("extra", name) for name in task.extra),
    ]:
        if not isinstance(value, str):  # It is most likely a primary key.
            raise InvalidError(name, f"This must be a str, not {type(value).__name__}.", index)
    if not isinstance(task.priority, int | None):
        raise InvalidError("priority", "This must be a whole number.", index)
    choices = tuple(_listed(task.choices, index))
    extra = {name: _extra_cell(value, index) for name, value in task.extra.items()}
    return TaskRecord(
        texts.pop("id"),
        choices=choices,
        question_choices={
            name: tuple(_listed(own, index, f"question_choices.{name}"))
            for name, own in task.question_choices.items()
        },
        extra=extra,
        priority=task.priority,
        gold=values.main_cell(project.form, task.gold, "gold", index),
        gold_answers=values.cells(project.form, task.gold_answers, "gold_answers", index),
        **texts,
    )


def _extra_cell(value: object, index: int) -> str:
    value = _plain(value)
    if not isinstance(value, str | int | float | Decimal | date | time | list | dict | None):
        cause = f"A value is text, a number, a date, a list or a dict, not {type(value).__name__}."
        raise InvalidError("extra", cause, index)
    return typed(value)


def _prediction(given: NewPrediction, index: int) -> PredictionRecord:
    for name in ("task", "model", "question"):
        if not isinstance(value := getattr(given, name), str):
            raise InvalidError(name, f"This must be a str, not {type(value).__name__}.", index)
    if not isinstance(given.probabilities, Mapping | None):
        raise InvalidError("probabilities", "This must be a dict, by choice.", index)
    label, confidence = _plain(given.label), _plain(given.confidence)
    shares = {str(choice): _plain(share) for choice, share in (given.probabilities or {}).items()}
    return PredictionRecord(given.task, given.model, label, confidence, shares, given.question)


def _plain(value: Any) -> Any:
    """Turn NumPy's numbers and arrays, which models often give, into Python's."""
    return value.tolist() if hasattr(value, "tolist") else value


def _listed(choices: Sequence[str], index: int | None = None, name: str = "choices") -> list[str]:
    if isinstance(choices, str):
        raise InvalidError(name, "This must be a list of choices, not one str.", index)
    return list(choices)
