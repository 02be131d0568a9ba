from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema
from pydantic import BaseModel

from ..services.errors import checking
from ..services.forms import shorthand
from ..services.reports import shares
from .access import project_of
from .schemas import refuse_other_parameters

router = Router(tags=["results"])


class SharesWanted(Schema):
    question: str = Field("", description="Its name. The default is the main question.")
    by: str = Field("", description="An extra column, each value of which gets rows of its own.")
    against: str = Field("", description="The value to compare with. The default is the commonest.")
    level: float = Field(0.95, ge=0.5, le=0.999, description="The level of the intervals.")
    depth: int | None = Field(
        None, ge=1, description="Roll a tree of choices up to this depth. The top has the depth 1."
    )


class Share(BaseModel):
    group: str | None = Field(description="The value of the column `by`, or null for all tasks.")
    label: str = Field(description="The choice, the item of a win rate, or `mean`.")
    share: float | None = Field(description="Null until random checks speak for these tasks.")
    low: float
    high: float
    measure: Literal["share", "mean", "win_rate"]
    counted: float | None = Field(description="What counting the results gives, uncorrected.")
    tasks: int
    checks: int
    uncovered: int = Field(description="How many of the tasks no checks speak for.")
    against: str | None
    difference: float | None = Field(
        description="This share less that of `against`, or a win rate of all tasks less a half."
    )
    difference_low: float | None
    difference_high: float | None
    more_checks: int | None = Field(
        description="About how many more would show which is greater. It is 0 once that is shown."
    )


@router.get("/projects/{slug}/shares", response=list[Share])
def get_shares(
    request: HttpRequest, slug: str, wanted: Query[SharesWanted]
) -> list[dict[str, Any]]:
    """Estimate each answer's true share, a rating's mean or each item's win rate.

    The results are corrected by the project's random checks, and each group by its own.
    """
    project = project_of(request, slug)
    refuse_other_parameters(request, *SharesWanted.model_fields)
    form = project.form
    with checking("question"):
        question = (
            form.named(wanted.question) if wanted.question else shorthand.inferred_question(form)
        )
    report = shares.of(project, question, **wanted.model_dump(exclude={"question"}))
    return [row.record() for row in report.rows]
