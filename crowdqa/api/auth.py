"""Checking each request's token, its rate, and whether it may make that kind of request."""

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from ..models import Token
from ..services.access import throttles, tokens
from ..web.client_ip import client_address
from .limits import check_length


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = tokens.valid(secret=token)
        if found is None:
            throttles.failed_token(address=client_address(request))
            return None
        throttles.api_request(token=found)
        if request.method not in ("GET", "HEAD"):
            _check_may_write(request, found)
            check_length(request)
        return found


def _check_may_write(request: HttpRequest, token: Token) -> None:
    if token.read_only:
        raise HttpError(403, "This token is read-only.")
    # A route that names nothing acts on the whole site. The others look up through `access`.
    if token.project_id and not (request.resolver_match and request.resolver_match.kwargs):
        raise HttpError(403, "This token is limited to one project.")
