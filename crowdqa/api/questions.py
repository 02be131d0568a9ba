"""The API's schemas for questions and their results.

One schema serves every kind of question, so it has the settings of all the registered kinds.
"""

from functools import cache, reduce
from operator import or_
from types import NoneType
from typing import Annotated, Any, Literal

from ninja import Field
from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, create_model
from pydantic_core import CoreSchema, core_schema
from typing_extensions import TypeAliasType

from ..kinds import KINDS, Question
from .schemas import DescribedAs, Input


@cache
def _value_of(kinds: tuple[type[Question], ...]) -> Any:
    """Return the type of an answer to any of these kinds, with a name for each kind's own."""
    named = (TypeAliasType(f"{kind.__name__}Answer", kind.value_type) for kind in kinds)
    return TypeAliasType("Value", reduce(or_, named) | None)


# A value of any shape is let through here. Its question checks it, so the error can name that.
Value = Annotated[Any, DescribedAs(lambda: _value_of(tuple(KINDS.values())))]
Answers = Annotated[dict[str, Value], Field(description="Each question's value, by its name.")]
RestsOn = Annotated[
    Literal["models", "people", "both", "gold"] | None,
    Field(description="What the label rests on. Null until there is one."),
]
ConfidenceChecked = Annotated[
    bool,
    Field(description="Whether random checks have tested the confidence. If not, it is a claim."),
]


class ShownIf(Input):
    question: str = Field(description="The name of an earlier question that has choices.")
    answers: list[str] = Field(description="Any one of these shows the question.")


class _Shared(Input):
    name: str | None = Field(None, description="In the API and in exports.")
    kind: str | None = Field(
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


@cache
def _spec_of(kinds: tuple[type[Question], ...]) -> type[_Shared]:
    """Return the schema of a question that may be of any of these kinds."""
    types: dict[str, Any] = {}
    descriptions = {}
    for kind in reversed(kinds):
        for name, field in kind.model_fields.items():
            if name not in Question.model_fields:
                types[name] = field.annotation | types.get(name, NoneType)
                descriptions[name] = field.description
    names: Any = tuple(dict.fromkeys(kind.kind for kind in kinds))
    types["kind"] = Literal[names] | None
    descriptions["kind"] = _Shared.model_fields["kind"].description
    fields: dict[str, Any] = {
        name: (types[name], Field(None, description=descriptions[name])) for name in types
    }
    return create_model("QuestionSpec", __base__=_Shared, **fields)


class _OfRegisteredKinds:
    """An annotation that validates a question by the kinds that are registered at that moment.

    A kind may be registered after the routes are built, so the kinds are looked up on each use.
    """

    def __get_pydantic_core_schema__(self, source: Any, build: Any) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            lambda given: _spec_of(tuple(KINDS.values())).model_validate(given)
        )

    def __get_pydantic_json_schema__(self, _: CoreSchema, build: GetJsonSchemaHandler) -> Any:
        # Inside another schema, the model is listed once by its name, and not written out in place.
        model = _spec_of(tuple(KINDS.values())).__pydantic_core_schema__
        return build(core_schema.chain_schema([model]))


QuestionSpec = Annotated[_Shared, _OfRegisteredKinds()]
# This is a question that goes out with only its own kind's settings.
AskedQuestion = Annotated[dict[str, Any], DescribedAs(lambda: _spec_of(tuple(KINDS.values())))]


class RegionResult(BaseModel):
    """A region has these fields besides its own."""

    model_config = ConfigDict(extra="allow")

    label: str
    confidence: float = Field(description="The chance that this region is right.")
    labels: int = Field(description="How many workers marked it.")


class QuestionResult(BaseModel):
    """One question's result. Each kind has only some of the fields that are not required."""

    model_config = ConfigDict(extra="allow")

    label: Value
    confidence: float | None
    labels: int
    closed: str | None
    rests_on: RestsOn
    confidence_checked: ConfidenceChecked
    posterior: dict[str, float] | None = None
    score: float | None = Field(None, description="A rating's expected value.")
    low: float | None = Field(None, description="With `high`, its 90% interval.")
    high: float | None = None
    regions: list[RegionResult] | None = Field(
        None, description="The label's spans or boxes, each with its `confidence` and `labels`."
    )
    texts: list[dict[str, str]] | None = Field(None, description="Each `worker` and their `text`.")
