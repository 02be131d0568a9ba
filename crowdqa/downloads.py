"""Responses that hand over files, for the admin, the API and workers' pages alike."""

from collections.abc import Iterator

from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from .formats import WRITERS
from .models import Project, Task
from .services import archives, exports, media


def table(
    project: Project, name: str, extension: str, filters: exports.Filters
) -> StreamingHttpResponse:
    content_type, write = WRITERS[extension]
    chunks = write(*exports.TABLES[name](project, filters))
    return _attachment(chunks, content_type, f"{project.slug}-{name}.{extension}")


def archive(project: Project) -> StreamingHttpResponse:
    return _attachment(archives.chunks(project), "application/zip", f"{project.slug}.zip")


def _attachment(chunks: Iterator[bytes], content_type: str, name: str) -> StreamingHttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, name),
        "Cache-Control": "no-store",
    }
    return StreamingHttpResponse(chunks, content_type=content_type, headers=headers)


def task_file(task: Task) -> FileResponse:
    try:
        content = task.file.open("rb")
    except (ValueError, FileNotFoundError):
        raise Http404("This task has no file.") from None
    return FileResponse(
        content,
        content_type=media.content_type(task.file.name or ""),
        headers={
            # Whatever the file really holds, it can't run as this site.
            "Content-Security-Policy": "sandbox; default-src 'none'",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "private, max-age=3600",
        },
    )


def sources(task: Task, file_url: str) -> dict[str, str]:
    """The URLs of the task's "image" and "audio", where `file_url` serves its uploaded file."""
    found = {"image": task.image, "audio": task.audio}
    if task.file:
        found[media.kind(task.file.name or "")] = file_url
    return found
