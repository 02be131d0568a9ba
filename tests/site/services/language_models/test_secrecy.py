"""The key goes to its endpoint and nowhere else, and an endpoint is no way into our network."""

import io
import logging
import socket
import zipfile

import pytest
from django.core import mail
from django.core.management import call_command
from django.utils.log import AdminEmailHandler
from pydantic import SecretStr

from crowdqa.models import LanguageModel
from crowdqa.services.errors import InvalidError
from crowdqa.services.language_models import controls, keys
from crowdqa.services.transfer import archives
from tests.site.helpers import ADMIN, content, page
from tests.site.language_models import KEY, counts, predicted, run, run_once
from tests.stack.chat_server import ChatServer, Response, completion, error

PRICES = {"input_price": 1, "output_price": 2, "limit": 1}


def test_the_key_is_nowhere_even_if_the_server_repeats_it(server, staff, api, model, caplog):
    caplog.set_level(logging.DEBUG)
    server.script = [completion("no"), completion(f"You sent {KEY}"), error(403, f"Bad: {KEY}")]
    controls.change(model, concurrency=1)
    assert "Bad: [key]" in run(model).problem
    own = f"/projects/p/language-models/{model.pk}"
    call_command("dumpdata", "crowdqa", stdout=(dump := io.StringIO()))
    with zipfile.ZipFile(io.BytesIO(content(api.get("/projects/p/archive.zip")))) as archive:
        archived = b"".join(map(archive.read, archive.namelist())).decode()
    shown = [
        page(staff, model.project, f"language-models/{model.pk}/").text,
        api.get(f"{own}/calls").text,
        archived,
    ]
    assert all("You sent [key]" in text for text in shown)
    shown += [api.get(own).text, api.get("/projects/p/language-models").text, caplog.text]
    shown.append(content(api.get("/projects/p/consensus.csv")).decode())
    assert not any(KEY in text or model.sealed_key in text for text in shown)
    assert KEY not in dump.getvalue()


def test_refusals_and_error_reports_leave_the_key_out(staff, api, project, settings, monkeypatch):
    given = {"endpoint": "https://example.invalid/v1", "model": "m", "key": KEY, **PRICES}
    form = {**given, "max_tokens": 9, "concurrency": 1, "timeout_seconds": 9}
    url = f"{ADMIN}/project/{project.pk}/language-models/"
    refused = [
        staff.post(url, {**form, "limit": -1}),
        api.post("/projects/p/language-models", {**given, "limit": "x"}),
        api.post("/projects/p/language-models", {**given, "key": f"{KEY}\n{KEY}"}),
    ]
    assert [response.status_code for response in refused] == [200, 422, 422]
    assert not any(KEY in response.text for response in refused)

    settings.ADMINS = [("A", "a@example.invalid")]
    handlers = [AdminEmailHandler(include_html=True)]
    monkeypatch.setattr(logging.getLogger("django.request"), "handlers", handlers)
    monkeypatch.setattr(keys, "_cipher", lambda _: 1 / 0)
    staff.raise_request_exception = api.client.raise_request_exception = False
    staff.post(url, form), api.post("/projects/p/language-models", given)
    reports = [message.body + message.alternatives[0].content for message in mail.outbox]
    assert len(reports) == 2
    assert not any(KEY in report for report in reports)


def test_a_new_endpoint_needs_the_key_again(server, model):
    with ChatServer() as other:
        with pytest.raises(InvalidError, match="give the key again"):
            controls.change(model, endpoint=other.url)
        # Nor does it open if the row is changed some other way.
        LanguageModel.objects.update(endpoint=other.url)
        assert (run(model).state, other.requests) == ("failed", [])
        controls.change(model, key=SecretStr(""))
        run(model)
        assert "Authorization" not in other.headers[0]


def test_the_sites_secret_key_can_be_rotated(model, settings):
    settings.SECRET_KEY, old = "new", settings.SECRET_KEY
    assert "give the key again" in run(model).problem
    settings.SECRET_KEY_FALLBACKS = [old]
    assert counts(run(model)) == {"valid": 4}


def test_the_sites_own_openai_settings_are_not_sent(server, add, project, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", "of-the-site")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Own: of-the-site")
    assert counts(run(add(project, key=SecretStr("")))) == {"valid": 4}
    assert "of-the-site" not in str(server.headers)


def test_a_redirect_is_not_followed(server, model):
    with ChatServer() as other:
        server.script = [Response(307, headers={"Location": f"{other.url}/chat/completions"})]
        assert "Redirects are not followed" in run(model).problem
        assert (model.state, other.requests) == ("failed", [])


def test_private_addresses_need_the_sites_own_setting(server, add, project, model, settings):
    settings.CROWDQA = {"RUN_JOBS": False, "ALLOW_PRIVATE_WEBHOOKS": True}
    with pytest.raises(InvalidError, match="ALLOW_PRIVATE_MODELS"):
        add(project, name="literal")
    local = f"http://localhost:{server.port}/v1"
    by_name = add(project, name="by name", endpoint=local, key=SecretStr(""))
    for refused in (run(by_name), run(model)):  # the second was added while it was allowed
        assert (refused.state, refused.spent) == ("failed", 0)
        assert "private address" in refused.problem
    assert server.requests == []


def test_it_connects_to_the_address_that_was_checked(server, add, project, monkeypatch):
    lookups, real = [], socket.getaddrinfo

    def look_up(host, *more, **options):
        lookups.append(host)
        return real("127.0.0.1", *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    run(add(project, endpoint=f"http://model.invalid:{server.port}/v1"))
    assert lookups.count("model.invalid") == len(server.requests) == 4
    assert server.headers[0]["Host"] == f"model.invalid:{server.port}"


def test_an_archive_keeps_replies_and_money_but_no_key(server, api, model, tmp_path):
    server.script = [completion("Sure!")]
    run(model)
    api.delete("/projects/p/tasks/3")
    (tmp_path / "p.zip").write_bytes(content(api.get("/projects/p/archive.zip")))
    copy = archives.restore(path=tmp_path / "p.zip", slug="copy").language_models.get()
    assert (copy.state, copy.sealed_key, copy.spent) == ("stopped", "", model.spent)
    run(copy)
    assert (len(server.requests), copy.source.cost) == (4, run_once(model).source.cost)
    assert (counts(copy), predicted(copy.project)) == (counts(model), predicted(model.project))
