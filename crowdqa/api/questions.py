"""Questions and answers as schemas. A question's settings are those of every kind together."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from ninja import Field
from pydantic import BaseModel, ConfigDict, create_model

from ..kinds import KINDS, Question
from .schemas import Input

# Shapes are checked by the question itself, so that a refusal can name it.
Value = Annotated[Any, Field(description="A choice, a list of picks, a number or a text.")]
Answers = Annotated[dict[str, Any], Field(description="Each question's value, by its name.")]
RestsOn = Annotated[
    Literal["models", "people", "both", "gold"] | None,
    Field(description="What the label rests on. Null until there is one."),
]


class ShownIf(Input):
    question: str = Field(description="The name of an earlier question that has choices.")
    answers: list[str] = Field(description="Any one of these shows the question.")


class _Shared(Input):
    name: str | None = Field(None, description="In the API and in exports.")
    kind: Literal[tuple({kind.kind: 0 for kind in KINDS.values()})] | None = Field(  # type: ignore[valid-type]
        None, description="Without it, a stored question changes only in what is given."
    )
    id: int | None = Field(None, description="Give a stored question's to rename it.")
    prompt: str | None = Field(None, description="What workers are asked, if not the name.")
    help: str | None = None
    required: bool | None = Field(None, description="True unless given.")
    retired: bool | None = Field(None, description="No longer asked. Its answers are kept.")
    shown_if: ShownIf | None = None
    main: bool | None = Field(None, description="Whether `label` is shorthand for it. Read-only.")
    rename_choices: dict[str, str] | None = Field(None, description="From old names to new.")


if TYPE_CHECKING:
    QuestionSpec = _Shared
else:
    QuestionSpec = create_model(
        "QuestionSpec",
        __base__=_Shared,
        **{
            name: (field.annotation | None, Field(None, description=field.description))
            for kind in reversed(KINDS.values())
            for name, field in kind.model_fields.items()
            if name not in Question.model_fields
        },
    )


class Answer(BaseModel):
    """One question's result. Each kind has only some of the fields after `rests_on`."""

    model_config = ConfigDict(extra="allow")

    label: Value
    confidence: float | None
    labels: int
    closed: str | None
    rests_on: RestsOn
    posterior: dict[str, float] | None = None
    score: float | None = Field(None, description="A rating's expected value.")
    low: float | None = Field(None, description="With `high`, its 90% interval.")
    high: float | None = None
    texts: list[dict[str, str]] | None = Field(None, description="Each `worker` and their `text`.")
