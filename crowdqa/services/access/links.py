"""Making personal links."""

import secrets
from collections.abc import Sequence

from django.db import transaction

from ...models import PersonalLink, Worker
from .tokens import digest_of


@transaction.atomic
def issue(*, worker: Worker, replace: bool = True) -> str:
    """Make a personal link on a requester's behalf, and return its secret, which isn't stored.

    With `replace`, all the worker's other links stop working, including any that they made.
    """
    worker.alone().update(revoked=False)
    if replace:
        worker.links.all().delete()
    return _create([worker], own=False)


@transaction.atomic
def issue_own(*, workers: Sequence[Worker]) -> str:
    """Make one link for all of a person's workers, in place of the last that they made."""
    PersonalLink.objects.filter(worker__in=workers, own=True).delete()
    return _create(workers, own=True)


def _create(workers: Sequence[Worker], *, own: bool) -> str:
    secret = secrets.token_urlsafe(24)
    PersonalLink.objects.bulk_create(
        PersonalLink(worker=worker, digest=digest_of(secret), own=own) for worker in workers
    )
    return secret
