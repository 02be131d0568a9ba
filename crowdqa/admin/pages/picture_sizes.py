"""The route through which the Export page's script measures linked pictures."""

from typing import Annotated

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field, ValidationError

from ...models import Project
from ...services.errors import InvalidError
from ...services.tasks import picture_sizes

_BATCH = 50
_Side = Annotated[int, Field(ge=1, lt=10**7)]


class _Measured(BaseModel):
    after: int = Field(0, ge=0, lt=2**63)
    sizes: dict[Annotated[str, Field(pattern="^[^\0]*$")], tuple[_Side, _Side]] = Field(
        {}, max_length=_BATCH
    )


@require_POST
def measure(request: HttpRequest, project: Project) -> JsonResponse:
    """Store the sizes that were measured, and give the next pictures to measure."""
    try:
        given = _Measured.model_validate_json(request.POST.get("measured", "{}"))
        picture_sizes.store(project=project, sizes=given.sizes)
    except (InvalidError, ValidationError) as error:
        return JsonResponse({"error": str(error)[:300]}, status=400)
    rows = dict(
        picture_sizes.unmeasured(project)
        .filter(pk__gt=given.after)
        .values_list("pk", "image")[:_BATCH]
    )
    return JsonResponse({"after": max(rows, default=0), "urls": list(rows.values())})
