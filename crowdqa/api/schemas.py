"""Pieces that several routes' schemas share."""

from collections.abc import Callable, Mapping
from datetime import date, time
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    TypeAdapter,
    model_validator,
)
from pydantic_core import CoreSchema, core_schema

from ..formats.values import as_json
from ..services.errors import InvalidError
from ..web.rich_text import messages_of
from . import validation

MAX_ID = 2**63 - 1

Count = Annotated[int, Field(ge=0, le=2**31 - 1)]


class DescribedAs:
    """An annotation that gives the OpenAPI schema a type, which is not used to check anything.

    The type comes from a function, since kinds may be registered after the routes are built.
    """

    def __init__(self, find_type: Callable[[], Any]) -> None:
        self._find_type = find_type

    def __get_pydantic_json_schema__(self, _: CoreSchema, build: GetJsonSchemaHandler) -> Any:
        # Inside another schema, a named type is listed once, and is not written out in place.
        return build(core_schema.chain_schema([TypeAdapter(self._find_type()).core_schema]))


def _chat_as_text(value: object) -> object:
    return as_json(value) if messages_of(value) else value


# This is text that workers read. A chat is stored, and comes back, as its JSON text.
Content = Annotated[
    str, BeforeValidator(_chat_as_text, json_schema_input_type=str | list[dict[str, Any]])
]


def _date_as_text(value: object) -> object:
    return value.isoformat() if isinstance(value, date | time) else value


# This is the value of an extra column, which may be any JSON. A date goes out in ISO 8601.
Extra = Annotated[Any, AfterValidator(_date_as_text)]
ExtraTypes = Annotated[
    dict[str, Literal["date", "datetime", "time"]],
    Field(description="The extra columns whose text is a date or a time in ISO 8601."),
]


def extra_types(extra: Mapping[str, Any]) -> dict[str, Any]:
    """Return the types of those extra columns that JSON can give only as text."""
    return {name: type(v).__name__ for name, v in extra.items() if isinstance(v, date | time)}


class Input(BaseModel):
    """The base of request bodies. It refuses unknown fields, which may be misspelt settings."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _limit_unknown_fields(cls, given: Any) -> Any:
        return validation.with_few_unknown_fields(given, cls.model_fields)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, build: GetCoreSchemaHandler) -> CoreSchema:
        return validation.fail_fast(build(source))


def refuse_other_parameters(request: HttpRequest, *known: str) -> None:
    """Refuse a query parameter that the route doesn't take, since it may be a misspelt filter."""
    for name in request.GET:
        if name not in known:
            takes = ", ".join(known) or "none"
            raise InvalidError(name[:100], f"This route has no such parameter. It takes {takes}.")


class Paging(Schema):
    cursor: int = Field(0, ge=0, le=MAX_ID, description="`next_cursor` of the page before.")
    limit: int = Field(1000, ge=1, le=10_000)


class Page(BaseModel):
    next_cursor: str | None
    next: str | None = Field(description="The next page's URL, or null on the last page.")


def page(request: HttpRequest, paging: Paging, rows: list[tuple[int, Any]]) -> dict[str, Any]:
    """Build a page from up to `limit + 1` rows, each of which comes with its position."""
    cursor = url = None
    if len(rows) > paging.limit:
        query = request.GET.copy()
        query["cursor"] = cursor = str(rows[paging.limit - 1][0])
        url = request.build_absolute_uri(f"?{query.urlencode()}")
    return {"results": [row for _, row in rows[: paging.limit]], "next_cursor": cursor, "next": url}


def page_of(
    request: HttpRequest, paging: Paging, rows: QuerySet, show: Callable[[Any], Any]
) -> dict[str, Any]:
    found = rows.filter(pk__gt=paging.cursor).order_by("pk")[: paging.limit + 1]
    return page(request, paging, [(row.pk, show(row)) for row in found])
