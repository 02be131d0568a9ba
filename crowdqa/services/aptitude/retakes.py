"""Noticing that someone who failed a qualification test may have taken it again as a new worker.

Nothing proves who a person is, so a suspected retake is never failed. It waits for a requester.
"""

from datetime import timedelta
from ipaddress import ip_network

from django.db.models import Q
from django.utils.crypto import salted_hmac

from ...conf import config
from ...models import Sitting, Worker


def note_origin(*, sitting: Sitting, browser: str, address: str) -> None:
    """Record where a qualification is first taken. `browser` is a secret that only it holds."""
    if sitting.applicant_id is None or sitting.browser:
        return
    # A request from this machine comes through a proxy, and says nothing about who sent it.
    is_known = bool(address) and not ip_network(address).is_loopback
    Sitting.objects.filter(pk=sitting.pk, browser="").update(
        browser=_digest(sitting, browser), network=_digest(sitting, address) if is_known else ""
    )


def is_suspected(sitting: Sitting, applicant: Worker) -> bool:
    """Say whether someone who seems to be the same person has failed this test."""
    participants = list(
        applicant.visits.exclude(participant="").values_list("participant", flat=True)
    )
    same = Q(applicant__visits__participant__in=participants)
    if applicant.user_id is not None:
        same |= Q(applicant__user=applicant.user_id)
    # People whom a requester or a login vouches for may well share a computer.
    elif sitting.browser and not applicant.links.filter(own=False).exists():
        same |= Q(browser=sitting.browser)
        # Prolific pays only the accounts that it has checked, so its people may share an address.
        if sitting.network and not participants and (days := config().TEST_RETAKE_DAYS):
            since = sitting.started_at - timedelta(days=days)
            same |= Q(network=sitting.network, started_at__gte=since)
    failed = Sitting.objects.filter(worker__project=sitting.worker.project_id, passed=False)
    return failed.filter(same).exists()


def _digest(sitting: Sitting, text: str) -> str:
    """Hash a text with the site's secret and the test, so nobody can be tracked across tests."""
    salt = f"crowdqa.retakes.{sitting.worker.project_id}"
    return salted_hmac(salt, text, algorithm="sha256").hexdigest()
