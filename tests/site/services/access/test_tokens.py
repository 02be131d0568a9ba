import io
import re

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crowdqa.api import api as ninja
from crowdqa.models import Token
from crowdqa.services import projects
from crowdqa.services.access import tokens
from tests.site.helpers import Api, ask, new_project

TOKENS = "/admin/crowdqa/token"
# A valid body, where a route would refuse an empty one before it looks for the project.
BODIES = {
    "views/{name}": {"filter": ""},
    "allocations": {"workers": ["w"]},
    "assignments": {"worker": "w"},
    "batch": {"worker": "w"},
    "label": {"label": "no"},
    "comments": {"task": "0", "text": "Thanks."},
    "comments/{id}": {"read": True},
    "flag": {"reason": "other"},
    "vectors": [],
    "gold": [],
    "labels": [],
    "outputs": [],
    "tasks": [],
    "workers/{name}": {"status": "paused"},
    "worker-links": {"worker": "w"},
    "worker-merges": {"worker": "w", "into": "x"},
    "audits": {"size": 1},
    "decisions": {"task": "0", "label": "no"},
    "answers": {"task": "0", "label": "no"},
    "webhooks": {"url": "https://example.com/"},
    "language-models": {
        "endpoint": "https://example.com/v1",
        "model": "m",
        "limit": 1,
        "input_price": 0,
        "output_price": 0,
    },
    "predictions": [],
}


def every_route(project):
    """(method, path, body) for each operation that the API declares, aimed at this project."""
    values = {"slug": project.slug, "id": ask(project, "w").pk, "name": "w"}
    values |= {"table": "labels", "extension": "csv"}
    for path, methods in ninja.get_openapi_schema(path_prefix="/")["paths"].items():
        filled = re.sub(r"{(\w+)}", lambda match: str(values.get(match[1], 1)), path)
        filled = filled.replace("/files/w", "/files/card.md")
        body = next((body for end, body in BODIES.items() if path.endswith(f"/{end}")), {})
        for method, operation in methods.items():
            needed = [p for p in operation["parameters"] if p["in"] == "query" and p["required"]]
            query = "".join(f"{'&' if at else '?'}{p['name']}=w" for at, p in enumerate(needed))
            yield method, filled + query, None if method == "get" else body


def token_command(*arguments):
    output = io.StringIO()
    call_command("crowdqa_token", *arguments, stdout=output)
    return output.getvalue().strip("\n")


def test_a_read_only_token_is_refused_on_every_route_that_writes(owner, project):
    reader = Api(token_command("owner", "--read-only"))
    writes = [route for route in every_route(project) if route[0] != "get"]
    assert len(writes) > 10
    for method, path, body in writes:
        response = getattr(reader, method)(path, body)
        assert (response.status_code, response.json()["detail"]) == (
            403,
            "This token is read-only.",
        )
    assert reader.get("/projects/p/consensus").status_code == 200


def test_a_read_only_token_does_not_learn_webhooks_secrets(api, project):
    secret = project.webhooks.create(url="https://example.com/").secret
    reader = Api(token_command("owner", "--read-only"))
    assert [c.get("/projects/p/webhooks").json()[0]["secret"] for c in (api, reader)] == [
        secret,
        None,
    ]


@pytest.mark.parametrize("superuser", [False, True])
def test_a_scoped_token_finds_no_other_project_on_any_route(owner, project, superuser):
    owner.is_superuser = superuser
    owner.save()
    new_project("own", requester=owner)
    scoped = Api(token_command("owner", "--project", "own"))
    for method, path, body in every_route(project):
        if path.endswith(("/imports", "/imports/preview", "/vectors/file")):
            response = scoped.client.post(f"/api/v1{path}", {"file": io.BytesIO(b"id\n1\n")})
        else:
            response = getattr(scoped, method)(path, body)
        if path.count("/") > 1:
            assert "you have no" in response.json()["detail"], (method, path)
    assert [row["slug"] for row in scoped.get("/projects").json()["results"]] == ["own"]
    assert scoped.post("/projects", {"slug": "new"}).status_code == 403
    lease = scoped.post("/projects/own/assignments", {"worker": "w"}).json()
    assert scoped.put(f"/assignments/{lease['id']}/label", {"label": "no"}).status_code == 200


def test_a_scoped_token_ends_with_its_users_rights_or_its_project(owner, project):
    scoped = Api(token_command("owner", "--project", "p"))
    project.requesters.clear()
    assert scoped.get("/projects/p").status_code == 404
    with pytest.raises(CommandError, match="owner is not a requester of 'p'"):
        token_command("owner", "--project", "p")
    projects.delete(project=project)
    assert scoped.get("/projects").status_code == 401


def test_scope_and_rate_cost_a_label_no_query(owner, project):
    scoped = Api(tokens.issue(user=owner, project=project)[1])
    with CaptureQueriesContext(connection) as queries:
        lease = scoped.post("/projects/p/assignments", {"worker": "w"}).json()
        scoped.put(f"/assignments/{lease['id']}/label", {"label": "no"})
    asked = [query["sql"] for query in queries]
    assert sum("crowdqa_token" in sql for sql in asked) == 2
    assert not any("crowdqa_counter" in sql for sql in asked)


def test_the_command_lists_and_revokes_only_that_users_tokens(owner, project, make_requester):
    first = token_command("owner", "--project", "p", "--read-only", "--note", "board")
    second, kept = token_command("owner"), token_command("owner")
    assert token_command("owner", "--list").splitlines()[0] == f"{first[:9]}\tp\tread-only\tboard"
    make_requester("other")
    for user, name in (("other", kept), ("owner", ""), ("owner", "cq_")):
        with pytest.raises(CommandError, match="has no such token"):
            token_command(user, "--revoke", name)
    token_command("owner", "--revoke", first[:9])
    token_command("owner", "--revoke", second)
    assert [Api(t).get("/projects").status_code for t in (first, second, kept)] == [401, 401, 200]
    assert token_command("owner", "--list").count("revoked") == 2


def test_the_admin_scopes_and_revokes_but_never_widens(staff, project):
    foreign = new_project("foreign")
    assert "Select a valid choice" in staff.post(f"{TOKENS}/add/", {"project": foreign.pk}).text
    page = staff.post(f"{TOKENS}/add/", {"project": project.pk, "read_only": "on"})
    api, token = Api(page.context["secret"]), Token.objects.get()
    staff.post(f"{TOKENS}/{token.pk}/change/", {"note": "renamed", "project": ""})
    token.refresh_from_db()
    assert (token.note, token.project, token.read_only) == ("renamed", project, True)
    assert api.get("/projects/p").status_code == 200
    staff.post(f"{TOKENS}/", {"action": "revoke", "_selected_action": token.pk})
    assert api.get("/projects/p").status_code == 401
