"""What a requester does with a language model: set it up, try it, start it and stop it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.views.decorators.debug import sensitive_variables
from pydantic import SecretStr

from ...db.amounts import as_money
from ...models import Call, LanguageModel, Ledger, Project
from ..background import wakeups
from ..errors import ConflictError, InvalidError, checking
from ..events import safe_http
from ..forms import choices
from ..ledger import caps
from ..predictions import sources
from . import calls, choosing, job, keys, prompts

State = LanguageModel.State
MOST_MODELS = 10


@sensitive_variables()
@transaction.atomic
def add(*, project: Project, key: SecretStr, **settings: Any) -> LanguageModel:
    """Add a language model. Nothing is spent until it is tried or started."""
    sources.check_takes_predictions(project)
    choices.hold_for_import(project=project)
    if project.language_models.count() >= MOST_MODELS:
        raise InvalidError("name", f"A project can have {MOST_MODELS} language models at most.")
    model = LanguageModel(project=project, **settings)
    model.name = (model.name or model.model or "").strip()
    _check(model)
    if project.language_models.filter(name=model.name).exists():
        raise InvalidError("name", f"The project already has a language model {model.name!r}.")
    model.sealed_key = keys.seal(key, model.endpoint)
    _check_key_is_safe(model)
    model.save()
    return model


@sensitive_variables()
def change(model: LanguageModel, /, *, key: SecretStr | None = None, **settings: Any) -> None:
    """Change a language model's settings.

    A new endpoint, model or prompt stops it, and makes a new version. So does asking for reasons.
    """
    with _changing(model):
        was = {name: getattr(model, name) for name in LanguageModel.SETTINGS}
        for name, value in settings.items():
            setattr(model, name, value)
        _check(model)
        changed = {name for name, value in was.items() if getattr(model, name) != value}
        if "name" in changed:
            raise InvalidError("name", "It names the model's predictions, so it can't be changed.")
        if "endpoint" in changed and key is None and model.sealed_key:
            raise InvalidError("key", "The endpoint has changed, so give the key again.")
        if key is not None:
            model.sealed_key = keys.seal(key, model.endpoint)
        _check_key_is_safe(model)
        if key is not None or changed & {"endpoint", "model", "max_tokens"}:
            _end_wait(model)
        if changed & {"endpoint", "model"}:
            model.unsupported = None
        if changed & {"endpoint", "model", "prompt", "gives_reason"}:
            model.state, model.problem = State.STOPPED, ""
        if model.max_tokens > was["max_tokens"]:
            model.calls.filter(state=Call.State.CUT_OFF).update(state=Call.State.QUEUED)


def try_out(*, model: LanguageModel) -> None:
    """Try the model on ten tasks.

    The replies become predictions only if this version is started.
    """
    with _changing(model):
        if model.state == State.RUNNING:
            raise ConflictError("It is running. Stop it to try it.")
        if not (task_ids := choosing.for_trial(model.project)):
            raise ConflictError("The project has no tasks to try it on. Import some first.")
        _set_to_work(model, State.TRYING)
        calls.add(model, task_ids)
        model.present_calls.filter(trial=True).update(trial=False)
        trial = model.present_calls.filter(task__in=task_ids)
        trial.update(trial=True)
        trial.filter(state=Call.State.PASSED).update(state=Call.State.QUEUED)


def start(*, model: LanguageModel) -> None:
    """Start the run. Calls that failed are made again, and no reply is bought again."""
    with _changing(model):
        _end_wait(model)
        if model.state == State.RUNNING:
            return
        _set_to_work(model, State.RUNNING)
        model.leads_until = timezone.now() + job.LEAD
        source = sources.named(project=model.project, name=model.source_name())
        if source.retired:
            raise ConflictError(f"{source.name!r} is retired. Put it back in use first.")
        Ledger.objects.filter(pk=model.project_id).update(uses_language_models=True)


def stop(*, model: LanguageModel) -> None:
    """Begin no more calls, and dismiss any fault. The replies that are on their way are kept."""
    with _changing(model):
        _end_wait(model)
        model.state, model.problem = State.STOPPED, ""


def remove(*, model: LanguageModel) -> None:
    """Remove a language model, with its key and replies. Its predictions and their cost stay."""
    with transaction.atomic():
        choices.hold_for_import(project=model.project)
        caps.lock(project_id=model.project_id)
        row = LanguageModel.objects.filter(pk=model.pk)
        if not row.update(fence=F("fence") + 1):
            return
        model.refresh_from_db()
        # Nobody will learn what the calls in flight cost, so they count at their worst.
        if unpaid := model.spent + model.reserved - model.charged:
            # A version that was only tried gets a retired source, which has nothing but its cost.
            source, _ = model.project.sources.get_or_create(
                name=model.source_name(), defaults={"retired": True}
            )
            sources.charge(source=source, amount=as_money(unpaid))
        row.delete()


def next_version(model: LanguageModel) -> int:
    """Return the version that a trial or a start would use."""
    if model.state in LanguageModel.AT_WORK:
        return model.version
    if known := model.versions.get(prompts.fingerprint(model)):
        return int(known)
    # A file, or a language model that has been removed, may have brought a source of that name.
    taken = set(model.project.sources.values_list("name", flat=True))
    numbers = count(max(model.versions.values(), default=0) + 1)
    return next(number for number in numbers if model.source_name(number) not in taken)


@contextmanager
def _changing(model: LanguageModel) -> Iterator[None]:
    """Lock and reload a model for the block, then save it, stop its job and wake another."""
    with transaction.atomic():
        choices.hold_for_import(project=model.project)
        caps.lock(project_id=model.project_id)
        if not LanguageModel.objects.filter(pk=model.pk).update(fence=F("fence") + 1):
            raise ConflictError("This language model has been removed.")
        model.refresh_from_db()
        yield
        model.due_at = timezone.now()
        model.save()
        transaction.on_commit(partial(wakeups.wake, model.pk, wakeups.ASK))


def _set_to_work(model: LanguageModel, state: LanguageModel.State) -> None:
    if not prompts.questions(model.project.form):
        raise ConflictError(
            "The project asks only for free text or boxes, which no model is asked for. To have "
            "a text drafted, tick “Drafted” in its question."
        )
    model.version = model.versions[prompts.fingerprint(model)] = next_version(model)
    _end_wait(model)
    # What the server lacks is found out afresh, since it may have been upgraded or mended.
    model.state, model.problem, model.unusable, model.unsupported = state, "", 0, None
    failed = model.present_calls.filter(state=Call.State.FAILED)
    failed.update(state=Call.State.QUEUED, faults=1)


def _end_wait(model: LanguageModel) -> None:
    """Let the next call be made at once. If the wait is still due, the server will say so."""
    model.rests_until, model.failures = None, 0
    if model.state in LanguageModel.AT_WORK:
        model.problem = ""


def _check_key_is_safe(model: LanguageModel) -> None:
    with checking("endpoint"):
        safe_http.check_url(model.endpoint, safe_http.MODELS, with_key=bool(model.sealed_key))


def _check(model: LanguageModel) -> None:
    model.endpoint = (model.endpoint or "").strip().rstrip("/").removesuffix("/chat/completions")
    model.model = (model.model or "").strip()
    model.prompt = (model.prompt or "").replace("\r\n", "\n").strip()
    if model.prompt == prompts.made_from(model.project):
        model.prompt = ""
    # The name comes last, since a blank one stands for the model's.
    for name in reversed(LanguageModel.SETTINGS):
        field: Any = LanguageModel._meta.get_field(name)
        with checking(name):
            if (value := getattr(model, name)) or not field.blank:
                setattr(model, name, field.clean(value, model))
    with checking("prompt"):
        if len(model.prompt) > prompts.MOST_CHARACTERS:
            raise ValidationError(f"Give at most {prompts.MOST_CHARACTERS:,} characters.")
    with checking("endpoint"):
        url = safe_http.check_url(model.endpoint, safe_http.MODELS)
        if url.query is not None or url.fragment is not None:
            raise ValueError("Give it without a ? or a #. The key has a field of its own.")
