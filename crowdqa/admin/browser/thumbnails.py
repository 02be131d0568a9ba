"""Small copies of uploaded pictures, so that a page of photos is quick to load."""

from base64 import b64encode
from io import BytesIO

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe
from PIL import Image

from ...formats import pictures
from ...formats.media import shown_size
from ...models import Project
from ...services.tasks import media
from ...web import downloads

_SIZE = (400, 400)
# This frame gives the copy the picture's own size, by which the page scales its boxes.
_FRAME = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">'
    '<image width="{0}" height="{1}" href="data:image/webp;base64,{2}"/></svg>'
)


@require_safe
def thumbnail(request: HttpRequest, project: Project, task_id: int) -> HttpResponseBase:
    task = get_object_or_404(project.tasks.only("file", "project"), pk=task_id)
    if not task.file.name or media.kind(task.file.name) != "image":
        raise Http404("This task has no uploaded picture.")
    try:
        with Image.open(BytesIO(data := media.read(task.file.name))) as picture:
            picture.draft(None, _SIZE)  # A large JPEG then decodes at a smaller size.
            pictures.thumbnail(picture, _SIZE).save(small := BytesIO(), "WEBP", method=0)
        size = shown_size(data)
    except (OSError, ValueError, Image.DecompressionBombError):
        size = None
    if not size:
        return downloads.task_file(request, task)  # The browser may still be able to show it.
    framed = _FRAME.format(*size, b64encode(small.getvalue()).decode())
    # The address changes whenever the file does.
    caching = {"Cache-Control": "private, max-age=86400"}
    return HttpResponse(framed, "image/svg+xml", headers=caching)
