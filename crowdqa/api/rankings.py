from typing import Any

from django.http import HttpRequest
from ninja import Body, Field, Router, Status
from pydantic import BaseModel

from ..formats.outputs import OutputRecord
from ..services.tasks import outputs
from ..services.transfer import exports
from .access import project_of
from .schemas import Content, Input, refuse_other_parameters
from .validation import BatchOf

router = Router(tags=["rankings"])


class NewOutput(Input):
    item: str = Field(description="What is ranked, such as a model. Workers never see it.")
    output: Content
    prompt: Content = Field("", description="Only outputs for the same prompt are compared.")


class OutputsAdded(BaseModel):
    created: int


class Standing(BaseModel):
    question: str
    item: str
    score: float
    low: float = Field(description="With `high`, a 90% interval.")
    high: float
    rank: int
    rank_low: int
    rank_high: int
    comparisons: int
    group: int = Field(description="No chain of comparisons links different groups.")
    wins: int = Field(description="With `losses` and `ties`, the comparisons as they were given.")
    losses: int
    ties: int
    checks: int = Field(description="How many random checks of its tasks correct the score.")


@router.post("/projects/{slug}/outputs", response={201: OutputsAdded})
def add_outputs(request: HttpRequest, slug: str, body: Body[BatchOf[NewOutput]]) -> Status:
    """Add all of these outputs, or none.

    The project pairs them up as tasks, beginning with the most informative pairs.
    """
    records = [OutputRecord(row.item, row.output, row.prompt) for row in body]
    created = outputs.add(project=project_of(request, slug), records=records)
    return Status(201, OutputsAdded(created=created))


@router.get("/projects/{slug}/leaderboard", response=list[Standing])
def get_leaderboard(request: HttpRequest, slug: str) -> list[dict[str, Any]]:
    """List the items that each pair question ranks, with the best first."""
    project = project_of(request, slug)
    refuse_other_parameters(request)
    table = exports.leaderboard(project, exports.Filters())
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]
