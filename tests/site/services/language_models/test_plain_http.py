"""A key never travels over plain HTTP to a public address. These tests open no socket to one."""

import socket

import pytest
from pydantic import SecretStr

from crowdqa.models import LanguageModel
from crowdqa.services.errors import InvalidError
from crowdqa.services.language_models import controls, keys
from tests.site.language_models import KEY, run

PUBLIC, PUBLIC_V6, PRIVATE = "93.184.216.34", "2606:2800:220:1::1", "10.1.2.3"


class Network:
    """It answers lookups with `addresses`, and notes each socket that is asked for and refuses."""

    def __init__(self):
        self.addresses, self.lookups, self.sockets = [], [], 0

    def look_up(self, host, port, *_, **__):
        self.lookups.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (one, port)) for one in self.addresses]

    def open_socket(self, *_, **__):
        self.sockets += 1
        raise OSError("This test opens no socket.")


@pytest.fixture
def network(server, project, monkeypatch):
    fake = Network()
    monkeypatch.setattr(socket, "getaddrinfo", fake.look_up)
    monkeypatch.setattr(socket.socket, "__init__", fake.open_socket)
    return fake


@pytest.mark.parametrize("host", [PUBLIC, f"[{PUBLIC_V6}]", f"[::ffff:{PUBLIC}]"])
def test_a_public_address_is_refused_when_it_is_saved(network, add, project, host):
    with pytest.raises(InvalidError, match="endpoint: A key is not sent over plain HTTP"):
        add(project, endpoint=f"http://{host}/v1")
    keyless = add(project, endpoint=f"http://{host}/v1", key=SecretStr(""))
    with pytest.raises(InvalidError, match="plain HTTP"):
        controls.change(keyless, key=SecretStr(KEY))
    assert (network.lookups, network.sockets) == ([], 0)


def test_a_name_is_refused_at_once_where_it_could_only_be_public(network, add, project, settings):
    settings.CROWDQA = {"RUN_JOBS": False}
    with pytest.raises(InvalidError, match="plain HTTP"):
        add(project, endpoint="http://model.invalid/v1")
    assert (network.lookups, network.sockets) == ([], 0)


@pytest.mark.parametrize("addresses", [[PUBLIC], [PUBLIC_V6], [PRIVATE, PUBLIC]])
def test_a_name_that_leads_to_a_public_address_stops_the_run(network, add, project, addresses):
    network.addresses = addresses
    model = run(add(project, endpoint="http://model.invalid/v1"))
    assert (model.state, model.spent, network.sockets) == ("failed", 0, 0)
    assert "plain HTTP" in model.problem


def test_an_endpoint_that_was_stored_earlier_is_refused_too(network, model):
    endpoint = f"http://{PUBLIC}/v1"
    LanguageModel.objects.update(endpoint=endpoint, sealed_key=keys.seal(SecretStr(KEY), endpoint))
    assert "plain HTTP" in run(model).problem
    assert (network.lookups, network.sockets) == ([], 0)


@pytest.mark.parametrize(
    ("scheme", "address", "key"),
    [("http", PRIVATE, KEY), ("https", PUBLIC, KEY), ("http", PUBLIC, "")],
)
def test_other_calls_get_as_far_as_asking_for_a_socket(network, add, project, scheme, address, key):
    network.addresses = [address]
    model = run(add(project, endpoint=f"{scheme}://model.invalid/v1", key=SecretStr(key)))
    assert "This test opens no socket" in model.problem
