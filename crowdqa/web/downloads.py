"""Responses that hand over files, for the admin, the API and workers' pages alike."""

import re
from collections.abc import AsyncIterator, Generator
from functools import partial
from itertools import chain
from pathlib import PurePath

from asgiref.sync import sync_to_async
from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseRedirect,
    StreamingHttpResponse,
)
from django.urls import reverse
from django.utils.http import content_disposition_header

from ..formats import WRITERS
from ..formats.errors import Notes
from ..kinds import Question
from ..models import Certification, Project, Task
from ..services.errors import StorageError
from ..services.reports import learner
from ..services.review import certificates
from ..services.tasks import media, private_media, storage
from ..services.transfer import archives, export_bundle, export_files, exports, region_exports

_LARGEST_RANGE = 8 * 2**20


class _Download(StreamingHttpResponse):
    """A file that is sent while it is being made."""

    def __init__(self, chunks: Generator[bytes, None, None], content_type: str, name: str) -> None:
        headers = {
            "Content-Disposition": content_disposition_header(True, name),
            "Cache-Control": "no-store",
        }
        # The first chunk is made now, while an error can still be answered with its reason.
        content = chain([next(chunks, b"")], chunks)
        super().__init__(content, content_type=content_type, headers=headers)
        self._chunks = chunks

    def close(self) -> None:
        self._chunks.close()
        super().close()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        """Send one chunk at a time under ASGI, where Django would gather them all in memory."""
        next_chunk = sync_to_async(partial(next, iter(self), None))
        while (chunk := await next_chunk()) is not None:
            yield chunk


def table(
    project: Project, name: str, extension: str, filters: exports.Filters
) -> StreamingHttpResponse:
    chunks = export_files.chunks(project, name, extension, filters)
    return _Download(chunks, WRITERS[extension][0], f"{project.slug}-{name}.{extension}")


def with_files(project: Project, extension: str, filters: exports.Filters) -> StreamingHttpResponse:
    chunks = export_bundle.chunks(project, extension, filters)
    return _Download(chunks, "application/zip", f"{project.slug}-consensus.zip")


def regions(
    project: Project, export: region_exports.Export, *, allow_loss: bool
) -> StreamingHttpResponse:
    chunks = region_exports.chunks(project, export, Notes() if allow_loss else None)
    name = f"{project.slug}-{export.table}-{export.format}{export.suffix}"
    return _Download(chunks, "application/octet-stream", name)


def files_path(project: Project) -> str:
    """Return where the API serves the project's uploaded files, each under its stored name."""
    return reverse("crowdqa-api:get_project_file", args=[project.slug, "-"]).removesuffix("-")


def file_url(request: HttpRequest, task: Task) -> str:
    """Return the URL of the task's uploaded file, or "" if it has none."""
    name = PurePath(task.file.name or "").name
    return name and request.build_absolute_uri(files_path(task.project) + name)


def archive(project: Project) -> StreamingHttpResponse:
    return _Download(archives.chunks(project), "application/zip", f"{project.slug}.zip")


def classifier(project: Project, question: Question) -> HttpResponse:
    name = content_disposition_header(True, f"{project.slug}-classifier.npz")
    headers = {"Content-Disposition": name, "Cache-Control": "no-store"}
    content = learner.classifier(project, question)
    return HttpResponse(content, "application/octet-stream", headers=headers)


def certified(certification: Certification, name: str) -> StreamingHttpResponse:
    return _Download(certificates.chunks(certification, name), certificates.FILES[name], name)


def task_file(request: HttpRequest, task: Task) -> HttpResponseBase:
    """Serve a task's uploaded file, or with a query such as `?image`, what it has in a bucket."""
    wanted = next((name for name in Task.URLS if name in request.GET), "")
    if not (wanted or task.file.name):
        raise Http404("This task has no file.")
    try:
        if wanted:
            return _signed_redirect(getattr(task, wanted))
        return _stored_file(task.file.name or "", request.headers.get("Range", ""))
    except FileNotFoundError:
        raise Http404("This task's file is not in the storage.") from None
    except StorageError as error:
        return HttpResponse(str(error), "text/plain", status=503)


def _signed_redirect(url: str) -> HttpResponse:
    try:
        signed = private_media.signed(url)
    except ValueError:
        # The reason would tell a worker the file's name, which may give its answer away.
        raise Http404("This task has no file in a bucket that the site may read.") from None
    # While a browser keeps the redirect, it can use the copy that it fetched ahead.
    caching = f"private, max-age={private_media.SIGNED_SECONDS // 6}"
    return HttpResponseRedirect(signed, headers={"Cache-Control": caching})


def _stored_file(name: str, wanted_range: str) -> HttpResponseBase:
    content_type = media.content_type(name)
    headers = {
        # Whatever the file really holds, it can't run as this site.
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "private, max-age=3600",
        "Accept-Ranges": "bytes",
    }
    # Without ranges a browser can't seek in audio, and Safari won't play it.
    asked = re.fullmatch(r"bytes=([0-9]{1,15})-([0-9]{0,15})", wanted_range)
    first = int(asked[1]) if asked else 0
    if not asked or (asked[2] and int(asked[2]) < first):
        return FileResponse(storage.opened(name), content_type=content_type, headers=headers)
    size = storage.size(name)
    if first >= size:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    last = min(int(asked[2] or size), size - 1, first + _LARGEST_RANGE - 1)
    headers["Content-Range"] = f"bytes {first}-{last}/{size}"
    return HttpResponse(storage.part(name, first, last), content_type, 206, headers=headers)
