from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from crowdqa.models import Counter
from crowdqa.services.access import throttles, tokens
from crowdqa.services.errors import ThrottledError
from crowdqa.services.operations import sweep
from crowdqa.services.people import recruiting
from crowdqa.web.client_ip import client_address
from tests.site.helpers import Api


@pytest.fixture
def clock(monkeypatch):
    """Time stands still, until this is called with the seconds to move on."""
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[-1])
    return lambda seconds: now.append(now[-1] + timedelta(seconds=seconds))


@pytest.fixture
def configure(settings):
    return lambda **values: setattr(settings, "CROWDQA", {**settings.CROWDQA, **values})


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "203.0.113.7", "192.0.2.1"),
        (1, "203.0.113.7", "203.0.113.7"),
        (1, "198.51.100.9, 203.0.113.7", "203.0.113.7"),
        (2, "198.51.100.9, 203.0.113.7, 192.0.2.2", "203.0.113.7"),
        (2, "203.0.113.7", "192.0.2.1"),
        (1, "", "192.0.2.1"),
        (1, "unknown", "192.0.2.1"),
        (1, "203.0.113.7:4711", "203.0.113.7"),
        (1, "::ffff:203.0.113.7", "203.0.113.7"),
        (1, "[2001:db8:0:1::5]:4711", "2001:db8:0:1::/64"),
    ],
)
def test_only_trusted_proxies_can_name_the_client(rf, configure, proxies, forwarded, address):
    configure(TRUSTED_PROXIES=proxies)
    request = rf.get("/", REMOTE_ADDR="192.0.2.1", HTTP_X_FORWARDED_FOR=forwarded)
    assert client_address(request) == address


def test_a_lecture_hall_can_join_but_a_flood_waits(project, clock):
    invitation, other = recruiting.invite(project=project), recruiting.invite(project=project)
    for _ in range(600):
        throttles.joining(address="192.0.2.1", invitation=invitation)
    clock(600)
    with pytest.raises(ThrottledError, match=r"Too many attempts to join\. Try again in 3000 s"):
        throttles.joining(address="192.0.2.1", invitation=invitation)
    throttles.joining(address="192.0.2.2", invitation=invitation)
    throttles.joining(address="192.0.2.1", invitation=other)
    clock(3000)
    throttles.joining(address="192.0.2.1", invitation=invitation)
    clock(600)
    sweep.sweep()
    assert [counter.count for counter in Counter.objects.exclude(name="sessions")] == [1]


def log_in(username, password, address="192.0.2.1"):
    form = {"username": username, "password": password, "next": "/admin/"}
    return Client(REMOTE_ADDR=address).post("/admin/login/", form)


def test_guessing_a_password_is_stopped_without_locking_out_its_owner(admin_user, configure, clock):
    configure(LOGIN_FAILURES_PER_HOUR=2)
    assert [log_in("admin", "password").status_code for _ in range(3)] == [302] * 3
    assert [log_in(name, "guess").status_code for name in ("admin", " admin")] == [200] * 2
    refused = log_in("admin", "password")
    assert (refused.status_code, refused["Retry-After"]) == (429, "3600")
    assert "Try again in 60 min" in refused.text
    assert log_in("admin", "password", address="192.0.2.2").status_code == 302
    clock(3600)
    assert log_in("admin", "password").status_code == 302


def test_trying_many_names_from_one_address_is_stopped(configure):
    configure(LOGIN_FAILURES_PER_HOUR=1)
    assert [log_in(f"user{n}", "guess").status_code for n in range(6)] == [200] * 5 + [429]


def test_invalid_tokens_are_throttled_and_valid_ones_go_on(api, configure):
    configure(TOKEN_FAILURES_PER_MINUTE=2)
    assert [Api(f"cq_{n}").get("/projects").status_code for n in range(3)] == [401, 401, 429]
    assert api.get("/projects").status_code == 200


def test_a_token_over_its_rate_is_told_when_to_return(api, owner, configure, clock):
    configure(API_REQUESTS_PER_MINUTE=3)
    assert [api.get("/projects").status_code for _ in range(4)] == [200, 200, 200, 429]
    clock(20)
    refused = api.get("/projects")
    assert refused["Retry-After"] == "40"
    assert refused.json()["detail"] == "Too many requests with this token. Try again in 40 s."
    assert Api(tokens.issue(user=owner)[1]).get("/projects").status_code == 200
    clock(40)
    assert api.get("/projects").status_code == 200
    configure(API_REQUESTS_PER_MINUTE=0)
    assert {api.get("/projects").status_code for _ in range(4)} == {200}


def test_the_default_rate_lets_200_labels_a_second_through_and_is_shared(owner, clock, monkeypatch):
    token, _ = tokens.issue(user=owner)

    def a_minutes_labels_in_a_new_process():
        monkeypatch.setattr(throttles, "_usages", {})
        for _ in range(200 * 2 * 60):
            throttles.api_request(token=token)

    a_minutes_labels_in_a_new_process()
    a_minutes_labels_in_a_new_process()
    with pytest.raises(ThrottledError):
        a_minutes_labels_in_a_new_process()
