from decimal import Decimal
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status
from pydantic import PlainSerializer, SecretStr

from ..db.amounts import as_money
from ..models import Call, LanguageModel
from ..services.language_models import answers, controls, prompts, reports
from .access import project_of, row_of
from .questions import Value
from .schemas import Count, Input, Page, Paging, page_of

router = Router(tags=["language models"])

_ALL, _ONE = "/projects/{slug}/language-models", "/projects/{slug}/language-models/{id}"
# An amount is sent as a text, and never in a form such as 2E-8.
Money = Annotated[Decimal, PlainSerializer(lambda amount: f"{amount:.8f}", return_type=str)]


def _setting(name: str) -> Any:
    field: Any = LanguageModel._meta.get_field(name)
    return Field(field.default if field.has_default() else "", description=field.help_text or None)


class _Options(Input):
    name: str = Field("", description="Of its sources, before the version. By default, `model`.")
    prompt: str = _setting("prompt")
    every_task: bool = _setting("every_task")
    goes_first: bool = _setting("goes_first")
    gives_reason: bool = _setting("gives_reason")
    max_tokens: Count = _setting("max_tokens")
    concurrency: Count = _setting("concurrency")
    timeout_seconds: Count = _setting("timeout_seconds")


class _Settings(_Options):
    endpoint: str = Field(description="The base URL, such as https://api.openai.com/v1")
    model: str
    input_price: Money = Field(description="For a million tokens.")
    output_price: Money = Field(description="For a million tokens.")
    limit: Money = Field(description="The most that it may cost in all, with its trials.")


class NewLanguageModel(_Settings):
    key: SecretStr = Field(SecretStr(""), description="It is never shown again.")


class LanguageModelChange(_Options):
    endpoint: str = Field("", description="A new one needs `key` again.")
    model: str = ""
    input_price: Money = Decimal(0)
    output_price: Money = Decimal(0)
    limit: Money = Decimal(0)
    key: SecretStr = Field(SecretStr(""), description="An empty one removes it.")


class LanguageModelRecord(_Settings):
    id: int
    has_key: bool
    state: LanguageModel.State
    problem: str = Field(description="Why it stopped, or is waiting to try again.")
    spent: Money
    reserved: Money = Field(description="The most that the calls in flight can cost.")
    source: str | None = Field(description="The name on the predictions of its latest version.")
    calls: dict[str, int] = Field(description="How many of that version's are in each state.")


class CostEstimate(Schema):
    tasks: int = Field(description="That it has yet to be asked about.")
    cost: Money = Field(description="If it is asked about them all.")
    measured_on: int = Field(description="Calls. With 0, it goes by the length of the texts.")
    prompt: str = Field(description="The part that `prompt` sets, as it stands.")
    questions: str = Field(description="The part that always follows it.")


class CallRecord(Schema):
    task: str
    state: str
    trial: bool
    answers: dict[str, Value] = Field(
        description="By question, under the present names. Empty unless the reply is valid."
    )
    reply: str = Field(description="As the model wrote it.")
    problem: str
    input_tokens: int | None
    output_tokens: int | None
    cache_write_tokens: int = Field(description="The part of the input that cost a quarter more.")
    cost: Money


class CallPage(Page):
    results: list[CallRecord]


class CallFilter(Paging):
    state: Call.State | None = None
    trial: bool | None = None


@router.post(_ALL, response={201: LanguageModelRecord})
def add_language_model(request: HttpRequest, slug: str, body: NewLanguageModel) -> Status:
    """Add a language model. Nothing is spent until it is tried or started."""
    return Status(201, _shown(controls.add(project=project_of(request, slug), **dict(body))))


@router.get(_ALL, response=list[LanguageModelRecord])
def list_language_models(request: HttpRequest, slug: str) -> list[LanguageModelRecord]:
    return list(map(_shown, project_of(request, slug).language_models.order_by("pk")))


@router.get(_ONE, response=LanguageModelRecord)
def get_language_model(request: HttpRequest, slug: str, id: int) -> LanguageModelRecord:
    return _shown(_model(request, slug, id))


@router.patch(_ONE, response=LanguageModelRecord)
def change_language_model(
    request: HttpRequest, slug: str, id: int, body: LanguageModelChange
) -> LanguageModelRecord:
    """Change the settings that are sent. A new endpoint, model or prompt stops the run."""
    model = _model(request, slug, id)
    controls.change(model, **{name: getattr(body, name) for name in body.model_fields_set})
    return _shown(model)


@router.delete(_ONE, response={204: None})
def remove_language_model(request: HttpRequest, slug: str, id: int) -> Status:
    """Remove it, with its key and its stored replies. Its predictions and its cost stay."""
    controls.remove(model=_model(request, slug, id))
    return Status(204, None)


@router.post(f"{_ONE}/trial", response=LanguageModelRecord)
def try_language_model(request: HttpRequest, slug: str, id: int) -> LanguageModelRecord:
    """Ask about ten tasks. Its `state` is `trying` until the replies are in."""
    controls.try_out(model=(model := _model(request, slug, id)))
    return _shown(model)


@router.post(f"{_ONE}/start", response=LanguageModelRecord)
def start_language_model(request: HttpRequest, slug: str, id: int) -> LanguageModelRecord:
    controls.start(model=(model := _model(request, slug, id)))
    return _shown(model)


@router.post(f"{_ONE}/stop", response=LanguageModelRecord)
def stop_language_model(request: HttpRequest, slug: str, id: int) -> LanguageModelRecord:
    controls.stop(model=(model := _model(request, slug, id)))
    return _shown(model)


@router.get(f"{_ONE}/estimate", response=CostEstimate)
def estimate_language_model(request: HttpRequest, slug: str, id: int) -> CostEstimate:
    """Estimate what the rest of a run would cost, and show the prompt that it would use."""
    model = _model(request, slug, id)
    return CostEstimate(
        **reports.estimate(model)._asdict(),
        prompt=model.prompt or prompts.made_from(model.project),
        questions=prompts.ending(model, model.project.form),
    )


@router.get(f"{_ONE}/calls", response=CallPage)
def list_calls(request: HttpRequest, slug: str, id: int, only: Query[CallFilter]) -> dict[str, Any]:
    """List the calls of the latest version."""
    model = _model(request, slug, id)
    wanted = only.model_dump(include={"state", "trial"}, exclude_none=True)

    def show(call: Call) -> CallRecord:
        stored = ("state", "trial", "reply", "problem")
        tokens = ("input_tokens", "output_tokens", "cache_write_tokens")
        return CallRecord(
            **{name: getattr(call, name) for name in (*stored, *tokens)},
            task=str(call.task),
            answers=model.project.form.values(answers.of(model, call).cells),
            cost=as_money(call.cost),
        )

    rows = reports.calls_of(model).filter(**wanted).select_related("task")
    return page_of(request, only, rows, show)


def _model(request: HttpRequest, slug: str, pk: int) -> LanguageModel:
    return row_of(project_of(request, slug).language_models.all(), pk, "language model")


def _shown(model: LanguageModel) -> LanguageModelRecord:
    source = model.source
    return LanguageModelRecord(
        **{name: getattr(model, name) for name in (*LanguageModel.SETTINGS, "id", "problem")},
        has_key=bool(model.sealed_key),
        state=LanguageModel.State(model.state),
        spent=as_money(model.spent),
        reserved=as_money(model.reserved),
        source=source.name if source else None,
        calls=reports.counts(model),
    )
