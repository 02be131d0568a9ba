"""Turning errors into responses whose `detail` names the cause."""

import re
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from pydantic import BaseModel, Field

from ..services.errors import (
    ConditionError,
    ConflictError,
    InvalidError,
    StorageError,
    ThrottledError,
)
from .validation import MOST_ERRORS

# Pydantic names each type of a union in a mistake's path, as in `literal['off','ranker']`.
_TYPE = re.compile(r"(literal|list|dict)\[.*\]")


class Mistake(BaseModel):
    loc: list[str | int] = Field(description="Where it is, such as `body`, a row and a field.")
    msg: str


class Refusal(BaseModel):
    """The body of every refusal. The status 422 has a list of mistakes."""

    detail: str | list[Mistake]


def describe(schema: dict[str, Any]) -> None:
    """Add the shape of a refusal to every operation of an OpenAPI schema."""
    refusal = Refusal.model_json_schema(ref_template="#/components/schemas/{model}")
    schema["components"]["schemas"] |= {**refusal.pop("$defs"), "Refusal": refusal}
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    for operations in schema["paths"].values():
        for operation in operations.values():
            operation["responses"]["4XX"] = {"description": "Refused", "content": content}


def install(api: NinjaAPI) -> None:
    def respond(request: HttpRequest, status: int, detail: object) -> HttpResponse:
        return api.create_response(request, {"detail": detail}, status=status)

    @api.exception_handler(InvalidError)
    def invalid(request: HttpRequest, error: InvalidError) -> HttpResponse:
        place = [] if error.index is None else [error.index]
        field = error.field_among(request.GET) if isinstance(error, ConditionError) else error.field
        return respond(request, 422, [{"loc": ["body", *place, field], "msg": error.message}])

    @api.exception_handler(ValidationError)
    def malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
        # Ninja puts the name of our own argument into the path of a body's field.
        problems = [
            {"loc": [*loc[:1], *loc[2:]] if loc[0] == "body" else loc, "msg": problem["msg"]}
            for problem in error.errors[:MOST_ERRORS]
            if (loc := [part for part in problem["loc"] if not _TYPE.fullmatch(str(part))])
        ]
        return respond(request, 422, problems)

    @api.exception_handler(ConflictError)
    def conflict(request: HttpRequest, error: ConflictError) -> HttpResponse:
        return respond(request, 409, str(error))

    @api.exception_handler(ThrottledError)
    def throttled(request: HttpRequest, error: ThrottledError) -> HttpResponse:
        response = respond(request, 429, str(error))
        response["Retry-After"] = error.wait
        return response

    @api.exception_handler(StorageError)
    def unavailable(request: HttpRequest, error: StorageError) -> HttpResponse:
        return respond(request, 503, str(error))

    @api.exception_handler(RequestDataTooBig)
    def too_big(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        return respond(request, 413, f"The body is over {limit:,} bytes. Send it in parts.")

    @api.exception_handler(HttpError)
    def refused(request: HttpRequest, error: HttpError) -> HttpResponse:
        if isinstance(error.__cause__, HttpError):  # Ninja wraps whatever a parser raises.
            error = error.__cause__
        cause = f": {error.__cause__}" if error.__cause__ else ""
        return respond(request, error.status_code, f"{error}{cause}")
