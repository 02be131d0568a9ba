import math
import random
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from django.conf import settings
from django.contrib.auth.models import Permission
from django.db import connection
from django.http import HttpResponse

from crowdqa.services.access import tokens
from tests.site.helpers import Api, new_project
from tests.site.page_text import without_layout
from tests.stack.chat_server import ChatServer
from tests.stack.migrated import migrated_sqlite
from tests.stack.servers import Postgres


@pytest.fixture(scope="session")
def django_db_modify_db_settings(needs_programs):
    if not settings.POSTGRES_PORT:
        # Django finds this database in memory, with no migration left to apply.
        name = "file:memorydb_tests?mode=memory&cache=shared"
        connection.settings_dict["TEST"]["NAME"] = name
        with closing(sqlite3.connect(name, uri=True)) as memory:
            with closing(sqlite3.connect(migrated_sqlite())) as migrated:
                migrated.backup(memory)
            yield
        return
    with needs_programs():
        server = Postgres(settings.POSTGRES_PORT)
    yield
    server.close()


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture(autouse=True)
def _no_heartbeats(monkeypatch):
    """Keep results from depending on the clock. A slow refit absorbs changes while it runs."""
    monkeypatch.setattr("crowdqa.services.fitting.job_lock._HEARTBEAT_SECONDS", math.inf)


@pytest.fixture(autouse=True)
def _seeded(monkeypatch):
    """Make the site's draws, such as those of checks and of hidden gold, the same in every run."""
    random.seed(0)
    draws, default_rng = random.Random(0), np.random.default_rng
    secrets = SimpleNamespace(randbits=draws.getrandbits, token_hex=lambda: str(draws.random()))
    for module in ("samples.drawing", "review.certifications"):
        monkeypatch.setattr(f"crowdqa.services.{module}.secrets", secrets)

    def seeded_rng(seed=None):
        return default_rng(draws.getrandbits(64) if seed is None else seed)

    monkeypatch.setattr(np.random, "default_rng", seeded_rng)


@pytest.fixture(autouse=True)
def _pages_without_layout(monkeypatch):
    """Make a page's `text` the same wherever the formatter has broken its template's lines."""

    def text(response):
        sent = response.content.decode(response.charset)
        return without_layout(sent) if "text/html" in response.get("Content-Type", "") else sent

    monkeypatch.setattr(HttpResponse, "text", property(text))


@pytest.fixture
def make_requester(django_user_model):
    def make(name):
        user = django_user_model.objects.create_user(name, is_staff=True)
        user.user_permissions.add(Permission.objects.get(codename="add_project"))
        return user

    return make


@pytest.fixture
def owner(make_requester):
    return make_requester("owner")


@pytest.fixture
def project(owner):
    return new_project(requester=owner)


@pytest.fixture
def api(owner):
    return Api(tokens.issue(user=owner)[1])


@pytest.fixture
def staff(client, owner):
    client.force_login(owner)
    return client


@pytest.fixture
def server(settings):
    """A mock of a language model's."""
    settings.CROWDQA = {**settings.CROWDQA, "ALLOW_PRIVATE_MODELS": True}
    with ChatServer() as server:
        yield server
