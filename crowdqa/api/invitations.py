from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Status
from pydantic import AwareDatetime

from ..models import Invitation
from ..services.people import recruiting, visits
from ..web import join_urls
from .access import project_of, row_of, token_of
from .schemas import Count, Input, Page, Paging, page_of

router = Router(tags=["invitations"])


class InvitationSpec(Input):
    note: str = ""
    expires_at: AwareDatetime | None = Field(
        None, description="After this nobody can join by it, and those who did must stop."
    )
    completion_code: str = Field(
        "", description="With the next and `quota`, for a study on Prolific."
    )
    screen_out_code: str = ""
    review_code: str = Field("", description="A second completion code, for visits to look at.")
    quota: Count | None = Field(None, description="Labels for each visit.")


class InvitationRecord(InvitationSpec):
    id: int
    url: str | None = Field(description="Null for a read-only token, as the codes are empty.")
    revoked: bool
    warnings: list[str]


class InvitationPage(Page):
    results: list[InvitationRecord]


def _shown(request: HttpRequest, invitation: Invitation) -> InvitationRecord:
    hidden = token_of(request).read_only
    names = [name for name in InvitationSpec.model_fields if not (hidden and name.endswith("code"))]
    return InvitationRecord(
        **{name: getattr(invitation, name) for name in names},
        id=invitation.pk,
        url=None if hidden else join_urls.of_invitation(request, invitation),
        revoked=invitation.revoked,
        warnings=visits.warnings(invitation),
    )


@router.post("/projects/{slug}/invitations", response={201: InvitationRecord})
def invite(request: HttpRequest, slug: str, body: InvitationSpec) -> Status:
    invitation = recruiting.invite(project=project_of(request, slug), **body.model_dump())
    return Status(201, _shown(request, invitation))


@router.get("/projects/{slug}/invitations", response=InvitationPage)
def list_invitations(request: HttpRequest, slug: str, paging: Query[Paging]) -> dict[str, Any]:
    rows = project_of(request, slug).invitations.all()
    return page_of(request, paging, rows, lambda row: _shown(request, row))


@router.delete("/projects/{slug}/invitations/{id}", response={204: None})
def revoke_invitation(request: HttpRequest, slug: str, id: int) -> Status:
    """Revoke an invitation. Those who have joined go on until its end, if it has one."""
    recruiting.revoke(
        invitation=row_of(project_of(request, slug).invitations.all(), id, "invitation")
    )
    return Status(204, None)
