from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, File, Query, Router, Schema, Status, UploadedFile
from pydantic import BaseModel, create_model

from ..formats import FormatError
from ..models import Upload
from ..services.errors import ConflictError, InvalidError
from ..services.ledger import ending
from ..services.transfer import import_options, previews, uploads
from .access import project_of, row_of

router = Router(tags=["imports"])


def _declaration(about: Mapping[str, Any]) -> Any:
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


class Import(BaseModel):
    id: int
    state: Literal["preview", "queued", "done", "failed"]
    progress: float = Field(description="From 0 to 1.")
    message: str
    notes: list[str]


@router.post("/projects/{slug}/imports", response={201: Import, 202: Import})
def import_file(
    request: HttpRequest, slug: str, file: File[UploadedFile], reading: Query[Importing]
) -> Status:
    """Import any file that `crowdqa import` takes, all or nothing.

    A large file gets the status 202. Poll its import until that is done.
    """
    upload = uploads.receive(project=project_of(request, slug), file=file)
    uploads.start(upload=upload, options=reading.dict())
    upload.refresh_from_db()
    if upload.state == Upload.State.FAILED:
        raise InvalidError("file", upload.message)
    if upload.state == Upload.State.PREVIEW:
        uploads.discard(upload=upload)
        raise ConflictError(upload.message)
    return Status(201 if upload.state == Upload.State.DONE else 202, _shown(upload))


@router.post("/projects/{slug}/imports/preview", response=previews.Preview)
def preview_file(
    request: HttpRequest, slug: str, file: File[UploadedFile], reading: Query[Reading]
) -> dict[str, Any]:
    """Show how a file is read, and what importing it would change. Nothing is stored."""
    upload = uploads.receive(project=project_of(request, slug), file=file)
    try:
        with uploads.opened(upload, reading.dict()) as dataset:
            rules = import_options.rules(reading.dict())
            return asdict(previews.of(project=upload.project, dataset=dataset, rules=rules))
    except FormatError as error:
        raise InvalidError("file", str(error)) from None
    finally:
        uploads.discard(upload=upload)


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
    state = (
        Upload.State.FAILED
        if upload.state == Upload.State.PREVIEW and upload.message
        else upload.state
    )
    notes = [*upload.notes, *ending.warnings(upload.project)]
    return Import.model_validate(
        {**vars(upload), "notes": notes, "state": state, "progress": uploads.progress(upload)}
    )
