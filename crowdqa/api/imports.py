from collections import abc
from dataclasses import asdict, replace
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile
from pydantic import BaseModel, create_model

from ..formats import FormatError, Mapping
from ..formats.errors import Note, as_parameters, plainly
from ..models import Upload
from ..services.errors import ConflictError, InvalidError
from ..services.ledger import ending
from ..services.transfer import import_options, previews, uploads
from .access import project_of, row_of

router = Router(tags=["imports"])
_MOST_MAPPING_BYTES = 10_000_000


def _declaration(about: abc.Mapping[str, Any]) -> Any:
    if about.get("flag"):
        return bool, Field(False, description=about["help"])
    if "choices" in about:
        return Literal[about["choices"]] | Literal[""] | None, Field(
            None, description=about["help"]
        )
    return str | None, Field(None, pattern=r"^[^\x00]*$", description=about["help"])


_OPTIONS = import_options.READING | import_options.RULES
Reading: Any = create_model(
    "Reading", __base__=Schema, **{name: _declaration(about) for name, about in _OPTIONS.items()}
)
Importing: Any = create_model(
    "Importing", __base__=Reading, fingerprint=_declaration(import_options.FINGERPRINT)
)


_MAPPING = "A mapping as JSON text. Unlike the query parameter, it can be of any length."


class Way(BaseModel):
    """One way to read a file that was refused."""

    caption: str
    options: dict[str, str] = Field(description="The query parameters to add.")
    mapping: dict[str, Any] | None = Field(
        description="Or send this mapping, with no other option for reading. Null for a large file."
    )


class Import(BaseModel):
    id: int
    state: Literal["preview", "queued", "done", "failed"]
    progress: float = Field(description="From 0 to 1.")
    message: str
    notes: list[str]
    full_mapping: dict[str, Any] | None = Field(description="Null until the file has been read.")
    ways: list[Way] = Field(description="If the file is ambiguous, the ways to settle that.")


@router.post("/projects/{slug}/imports", response={201: Import, 202: Import})
def import_file(
    request: HttpRequest,
    slug: str,
    file: File[UploadedFile],
    reading: Query[Importing],
    mapping: str | None = Form(None, description=_MAPPING),
) -> Status | HttpResponse:
    """Import any file that `crowdqa import` takes, all or nothing.

    A large file gets the status 202. Poll its import until that is done.
    """
    project, options = project_of(request, slug), _options(request, reading, mapping)
    upload = uploads.receive(project=project, file=file)
    uploads.start(upload=upload, options=options)
    upload.refresh_from_db()
    if upload.state == Upload.State.FAILED:
        return _refusal(upload.message, upload.mapping, upload.advice)
    if upload.state == Upload.State.PREVIEW:
        uploads.discard(upload=upload)
        raise ConflictError(upload.message)
    return Status(201 if upload.state == Upload.State.DONE else 202, _shown(upload))


@router.post("/projects/{slug}/imports/preview", response=previews.Preview)
def preview_file(
    request: HttpRequest,
    slug: str,
    file: File[UploadedFile],
    reading: Query[Reading],
    mapping: str | None = Form(None, description=_MAPPING),
) -> dict[str, Any] | HttpResponse:
    """Show how a file is read, and what importing it would change. Nothing is stored."""
    project, options = project_of(request, slug), _options(request, reading, mapping)
    upload = uploads.receive(project=project, file=file)
    try:
        reader = uploads.Reader(upload)
        found = reader.inspect(options)
        if found.dataset is None:
            advice = reader.advice(options, found)
            return _refusal(plainly(found.error), found.mapping.as_json(), advice)
        rules = import_options.rules(options)
        preview = previews.of(project=project, dataset=found.dataset, rules=rules)
    finally:
        uploads.discard(upload=upload)
    notes = [one.advised(as_parameters) if isinstance(one, Note) else one for one in preview.notes]
    return asdict(replace(preview, notes=notes))


def _options(request: HttpRequest, reading: Schema, mapping: str | None) -> dict[str, Any]:
    """Return the options of a request, whose mapping may be a parameter, a field or a file."""
    options = reading.dict()
    sent = request.FILES.get("mapping")
    if sum(map(bool, (options["mapping"], mapping, sent))) > 1:
        raise InvalidError("mapping", "Give it only once.")
    try:
        text = (
            sent.read(_MOST_MAPPING_BYTES).decode("utf-8-sig")
            if sent
            else mapping or options["mapping"]
        )
        return options | {"mapping": text and Mapping.parse(text).as_text()}
    except (FormatError, UnicodeDecodeError) as error:
        raise InvalidError("mapping", plainly(error)) from None


def _advised(message: str, advice: dict[str, Any]) -> str:
    """Add the query parameters that would settle a refusal to its message."""
    ways = {way["caption"]: way["options"] for way in advice.get("ways", ())}
    return FormatError(message, ways, advice.get("see", ())).advised(as_parameters)


def _refusal(message: str, mapping: object, advice: dict[str, Any]) -> HttpResponse:
    problem = {"loc": ["body", "file"], "msg": _advised(message, advice)}
    body = {"detail": [problem], "full_mapping": mapping, "ways": advice.get("ways", [])}
    return JsonResponse(body, status=422)


@router.get("/projects/{slug}/imports/{id}", response=Import)
def get_import(request: HttpRequest, slug: str, id: int) -> Import:
    return _shown(_upload(request, slug, id))


@router.delete("/projects/{slug}/imports/{id}", response={204: None})
def cancel_import(request: HttpRequest, slug: str, id: int) -> Status:
    """Cancel an import. Once its rows have begun to go in, the status is 409."""
    uploads.cancel(upload=_upload(request, slug, id))
    return Status(204, None)


def _upload(request: HttpRequest, slug: str, pk: int) -> Upload:
    return row_of(project_of(request, slug).uploads.all(), pk, "import")


def _shown(upload: Upload) -> Import:
    # An import goes back to its preview if the project has changed. The API can't resume it.
    state: Any = (
        Upload.State.FAILED
        if upload.state == Upload.State.PREVIEW and upload.message
        else upload.state
    )
    notes = [*upload.notes, *ending.warnings(upload.project)]
    return Import(
        id=upload.pk,
        state=state,
        progress=uploads.progress(upload),
        message=_advised(upload.message, upload.advice) if upload.message else "",
        notes=notes,
        full_mapping=upload.mapping,
        ways=upload.advice.get("ways", []),
    )
