"""Every route and admin action, tried as each kind of user. One without a row here fails.

A row's `allowed` must get what it asks for. Anyone else must see nothing secret and change nothing.
"""

import copy
import io
import json
import re
from collections import namedtuple

import numpy as np
import pytest
from django.apps import apps
from django.contrib import admin
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from crowdqa.admin.browser.actions import ACTIONS
from crowdqa.api import api
from crowdqa.formats import OutputRecord, TaskRecord
from crowdqa.formats.vectors import VectorFile
from crowdqa.models import Counter, Delivery, Task
from crowdqa.services import projects
from crowdqa.services.access import tokens
from crowdqa.services.events import webhooks
from crowdqa.services.ledger import ending
from crowdqa.services.people import moderation
from crowdqa.services.predictions import sources, vectors
from crowdqa.services.review import audits, certificates, certifications, decisions
from crowdqa.services.samples import drawing
from crowdqa.services.tasks import outputs, tasks
from crowdqa.services.transfer import uploads
from crowdqa.services.work import assignments
from tests.site.helpers import add_labels, ask, joined, new_project, run_jobs, set_gold

ROLES = ("anonymous", "worker", "other worker", "reviewer", "other requester", "owner")
EVERYONE, WORKER, OWNER = set(ROLES), {"worker"}, {"owner"}
TEAM, REQUESTERS = {"owner", "reviewer"}, {"owner", "other requester"}
SECRET = "Xyzzy"

# A GET succeeds if it shows `shows`. Any other method succeeds if it changes the database.
Row = namedtuple("Row", "method path allowed data shows", defaults=[None, SECRET])
A, P = "/admin/crowdqa", "/api/v1/projects/p"
IN_PROJECT = "?project__id__exact={project}"
TASKS = f"{A}/project/{{project}}/tasks/"


def stock(model, view, *, add=(), change=(), delete=(), form=None):
    """The admin's own five pages for a model."""
    row = f"{A}/{model}/{{{model}}}"
    return [
        Row("GET", f"{A}/{model}/", view),
        Row("GET", f"{row}/change/", OWNER if model == "project" else view),
        Row("GET", f"{row}/history/", OWNER if model == "project" else view, shows=""),
        Row("GET", f"{A}/{model}/add/", set(add), shows=""),
        Row("POST", f"{row}/change/", set(change), form or {}),
        Row("POST", f"{row}/delete/", set(delete), {"post": "yes"}),
    ]


def action(model, name, row=None):
    data = {
        "action": name,
        "_selected_action": f"{{{row or model}}}",
        "post": "yes",
        "confirmed": "1",
        "priority": "1",
        "people": "{worker}",
        "answer_0": "no",
    }
    lists = {"task": TASKS, "worker": f"{A}/worker/{IN_PROJECT}"}
    return Row("POST", lists.get(model, f"{A}/{model}/"), OWNER, data)


SETTINGS = {
    **dict.fromkeys(("name", "slug"), "new"),
    **dict.fromkeys(("min_labels", "max_labels", "confidence", "compared_overlap"), 1),
    **dict.fromkeys(("lease_seconds", "price", "gold_share"), 1),
    **dict.fromkeys(("selectivity", "webhooks-TOTAL_FORMS", "webhooks-INITIAL_FORMS"), 0),
    "choices": f"no\nyes\n{SECRET}",
    "routing": "fixed",
    "stopping": "surer",
    "text_model": "off",
}
QUESTION = {"row": "0", "0-name": "label", "0-prompt": "Reworded", "0-choices": SETTINGS["choices"]}
LLM = "/language-models/{language_model}"
LANGUAGE_MODEL = {
    **dict.fromkeys(("input_price", "output_price", "limit"), 1),
    **dict.fromkeys(("max_tokens", "concurrency", "timeout_seconds"), 1),
    "endpoint": "https://example.invalid/v1",
    "model": "m",
}
TABLE = [
    Row("GET", "/", set(), shows=""),
    Row("GET", "/admin/", set()),
    Row("POST", f"{A}/project/{{project}}/budget/", OWNER, {"budget": 99, "price": 1}),
    Row("GET", "/admin/tables/", TEAM | REQUESTERS, shows="Projects"),
    Row("POST", f"{A}/project/add/", REQUESTERS, {"do": "samples"}),
    Row("GET", f"{A}/project/add/?copy={{project}}", OWNER),
    Row("GET", "/healthz", EVERYONE, shows="ok"),
    Row("GET", "/widgets.js", EVERYONE, shows="addEventListener"),
    Row("GET", "/readyz", EVERYONE, shows=""),
    Row("GET", "/admin/login/", EVERYONE - TEAM - REQUESTERS, shows="Password"),
    Row("GET", "/api/v1/metrics", set(), shows=""),
    Row("GET", "/join/{code}/", EVERYONE - WORKER),
    Row("POST", "/join/{code}/", EVERYONE - WORKER, {"name": "new"}),
    Row("GET", "/work/p/", WORKER),
    Row("GET", "/work/p/session/", WORKER, shows=""),
    Row("POST", "/work/p/{lease}/", WORKER, {"label": "no"}),
    Row("POST", "/work/p/{lease}/", WORKER, {"flag": "other"}),
    Row("GET", "/work/p/files/{file}", WORKER),
    Row("POST", "/work/p/begin/", WORKER, {}),
    Row("POST", "/work/p/finish/", set(), {}),
    Row("GET", "/work/", WORKER),
    Row("POST", "/work/", {"worker", "other worker"}, {"link": "1"}),
    Row("GET", "/link/not-a-link/", set()),
    Row("GET", "/login/", EVERYONE, shows="Password"),
    Row("POST", "/work/p/practice/{practice}/", WORKER, {"label": "no"}),
    Row("POST", "/work/p/agree/", WORKER, {"version": "1"}),
    Row("POST", "/work/p/skipped/", WORKER, {}),
    Row("GET", "/media/{stored}", set()),
    *stock("project", TEAM, add=REQUESTERS, change=OWNER, delete=OWNER, form=SETTINGS),
    *stock("task", TEAM, add=REQUESTERS, change=OWNER, delete=OWNER, form={"key": "new"})[1:],
    Row("GET", f"{A}/task/{IN_PROJECT}", set()),  # It only redirects.
    *(Row("GET", TASKS + rest, TEAM) for rest in ("", "?open={task}", "{task}/small/")),
    Row("GET", f"{TASKS}values/?name=worker", TEAM),
    Row("GET", f"{TASKS}count/", TEAM, shows="count"),
    Row("POST", f"{TASKS}{{task}}/", TEAM, {"label": "no"}),
    Row("POST", f"{A}/project/{{other}}/tasks/{{task}}/", set(), {"label": "no"}),
    Row("POST", f"{TASKS}views/", OWNER, {"name": "new"}),
    Row("GET", f"{P}/views", OWNER),
    Row("PUT", f"{P}/views/new", OWNER, {"filter": "state=open"}),
    Row("DELETE", f"{P}/views/{SECRET}", OWNER),
    *(action("task", name, "gold") for name in ("answer", "review", "withdraw")),
    action("task", "export")._replace(allowed=set()),  # It only redirects.
    *stock("token", OWNER, add=REQUESTERS, change=OWNER, delete=OWNER, form={"note": "new"}),
    *stock("worker", OWNER),
    *stock("label", OWNER),
    *stock("delivery", OWNER),
    Row("POST", f"{A}/task/add/", OWNER, {"project": "{project}", "key": "new"}),
    Row("GET", f"{A}/task/{{task}}/file/", TEAM),
    Row("GET", "/admin/autocomplete/?app_label=crowdqa&model_name=task&field_name=project", TEAM),
    *(action(model, "delete_selected") for model in ("project", "task", "token")),
    *(
        action("worker", name)
        for name in ("pause", "exclude_labels", "erase", "make_links", "revoke")
    ),
    Row(
        "POST",
        f"{A}/worker/{IN_PROJECT}",
        OWNER,
        {
            "action": "merge",
            "_selected_action": ["{worker}", "{paused}"],
            "post": "yes",
            "into": "{worker}",
        },
    ),
    action("task", "make_practice", "gold"),
    action("task", "clear_practice", "practice"),
    action("task", "set_priority"),
    action("task", "assign"),
    action("task", "unassign"),
    action("task", "relabel", "settled"),
    action("token", "revoke"),
    action("worker", "resume", "paused"),
    action("task", "make_gold", "settled"),
    action("task", "clear_gold", "gold"),
    *(
        Row("GET", f"{A}/project/{{project}}/{path}", TEAM)
        for path in (
            "overview/",
            "review/",
            "review/{task}/",
            "checks/",
            "checks/next/?sample={audit}",
            "certify/",
            "certify/check/",
            "certify/{issued}/",
            "shares/?by=batch",
            "guidelines/",
        )
    ),
    Row("GET", f"{A}/project/{{project}}/models/", TEAM),
    Row("GET", f"{A}/project/{{project}}/learner/", TEAM),
    Row("POST", f"{A}/project/{{project}}/learner/change/", OWNER, {"off": "0"}),
    Row("GET", f"{A}/project/{{project}}/learner/0/", OWNER),
    Row("POST", f"{A}/project/{{project}}/models/{{source}}/", OWNER, {"retired": "true"}),
    Row("POST", f"{A}/project/{{other}}/models/{{source}}/", set(), {"retired": "true"}),
    Row("GET", f"{A}/project/{{test}}/overview/", TEAM),
    Row("GET", f"{A}/project/{{test}}/questions/", TEAM),
    Row("POST", f"{A}/project/{{project}}/review/{{task}}/", TEAM, {"label": "no"}),
    Row("POST", f"{A}/project/{{project}}/export/sizes/", OWNER, {}, shows='"urls"'),
    Row("POST", f"{A}/project/{{project}}/review/undo/{{decision}}/", OWNER, {}),
    Row("POST", f"{A}/project/{{pairs}}/certify/start/", OWNER, {}),
    Row("POST", f"{A}/project/{{project}}/certify/check/{{frozen}}/", TEAM, {"label": "no"}),
    Row("POST", f"{A}/project/{{project}}/certify/{{certifying}}/end/", OWNER, {"abandon": "1"}),
    Row("POST", f"{A}/project/{{project}}/certify/{{certifying}}/pass/", TEAM, {}),
    Row("GET", f"{A}/project/{{project}}/certify/{{issued}}/files/card.md", OWNER),
    Row("POST", f"{A}/project/{{other}}/certify/check/{{frozen}}/", set(), {"label": "no"}),
    Row("GET", f"{A}/project/{{other}}/certify/{{issued}}/", set()),
    Row("GET", "/api/v1/projects/other/certifications/{issued}/files/card.md", set()),
    Row("POST", f"{A}/project/{{project}}/checks/?sample={{audit}}", TEAM, {}),
    Row("POST", f"{A}/project/{{project}}/checks/{{item}}/", TEAM, {"label": "no"}),
    *(
        Row("GET", f"{A}/project/{{project}}/{path}", OWNER)
        for path in (
            "budget/",
            "invite/",
            "invite/visits/",
            "import/",
            "import/{upload}/",
            "export/?table=labels&format=csv",
        )
    ),
    Row("GET", f"{A}/project/{{project}}/archive/", OWNER, shows="labels.jsonl"),
    Row("GET", f"{A}/project/{{project}}/form/", OWNER),
    Row("POST", f"{A}/project/{{project}}/form/", OWNER, {**QUESTION, "do": "save"}),
    Row("POST", f"{A}/project/{{project}}/form/preview/", OWNER, QUESTION, shows="Reworded"),
    Row("GET", f"{A}/project/{{pairs}}/leaderboard/", TEAM),
    Row("POST", f"{A}/project/{{pairs}}/leaderboard/outputs/", OWNER, "outputs"),
    Row("GET", "/api/v1/projects/pairs/leaderboard", OWNER),
    Row("POST", "/api/v1/projects/pairs/outputs", OWNER, [{"item": "new", "output": "Hi"}]),
    Row("POST", f"{A}/project/{{project}}/label/", TEAM, {}),
    Row("POST", f"{A}/project/{{project}}/guidelines/2/relabel/", OWNER, {}),
    Row("POST", f"{A}/project/{{project}}/invite/links/", OWNER, {"names": "new"}),
    Row("POST", f"{A}/project/{{project}}/invite/users/", OWNER, {"names": "stranger"}),
    Row("POST", f"{A}/project/{{project}}/finish/", OWNER, {}),
    Row("POST", f"{A}/project/{{project}}/invite/", OWNER, {}),
    Row("POST", f"{A}/project/{{project}}/invite/{{invitation}}/revoke/", OWNER, {}),
    Row("POST", f"{A}/project/{{project}}/import/", OWNER, "file"),
    Row("POST", f"{A}/project/{{project}}/import/{{upload}}/", OWNER, {}),
    # Through a project of one's own, to a row of somebody else's.
    Row("POST", f"{A}/project/{{other}}/review/{{task}}/", set(), {"label": "no"}),
    Row("POST", f"{A}/project/{{other}}/checks/{{item}}/", set(), {"label": "no"}),
    Row("POST", f"{A}/project/{{other}}/invite/{{invitation}}/revoke/", set(), {}),
    Row("GET", f"{A}/project/{{other}}/import/{{upload}}/", set()),
    Row("POST", "/work/other/{lease}/", set(), {"label": "no"}),
    Row("GET", "/work/other/files/{file}", set()),
    Row("GET", "/api/v1/projects/other/webhooks/{webhook}/deliveries", set()),
    Row("GET", "/api/v1/projects/other/imports/{upload}", set()),
    Row("POST", "/work/other/practice/{practice}/", set(), {"label": "no"}),
    Row("DELETE", "/api/v1/projects/other/invitations/{invitation}", set()),
    Row("DELETE", "/api/v1/projects/other/decisions/{decision}", set()),
    Row("POST", "/api/v1/projects/other/audits/{audit}/finish", set(), {}),
    Row("GET", "/api/v1/projects/other/files/{file}", set()),
    Row("GET", "/api/v1/docs", EVERYONE, shows="swagger"),
    Row("GET", "/api/v1/docs/swagger-ui-init.js", EVERYONE, shows=""),
    Row("GET", "/api/v1/openapi.json", EVERYONE, shows="paths"),
    Row("GET", "/api/v1/", set(), shows=""),
    Row("POST", "/api/v1/projects", REQUESTERS, {"slug": "new"}),
    Row("GET", "/api/v1/projects", OWNER),
    Row("GET", "/api/v1/projects/t/scores", OWNER),
    *(
        Row("GET", f"{P}{path}", OWNER)
        for path in (
            "",
            "/tasks",
            "/consensus",
            "/labels.csv",
            "/workers",
            "/webhooks",
            "/tasks/picture",
            "/files/{file}",
            "/guidelines",
            "/flags",
            "/audits",
            "/certifications/{issued}/files/card.md",
            "/webhooks/{webhook}/deliveries",
        )
    ),
    *(
        Row("GET", f"{P}{path}", OWNER, shows="")
        for path in (
            "/progress",
            "/shares?by=batch",
            "/archive.zip",
            "/imports/{upload}",
            "/invitations",
            "/review",
        )
    ),
    Row("PATCH", P, OWNER, {"budget": 99}),
    Row("POST", f"{P}/finish", OWNER, {}),
    Row("DELETE", "/api/v1/projects/finished/finish", OWNER),
    Row("POST", f"{P}/tasks", OWNER, [{"id": "new"}]),
    Row("PATCH", f"{P}/tasks/0", OWNER, {"gold": "no"}),
    Row("DELETE", f"{P}/tasks/0", OWNER),
    Row("POST", f"{P}/gold", OWNER, [{"task": "0", "label": "no"}]),
    Row("POST", f"{P}/labels", OWNER, [{"task": "0", "worker": "new", "label": "no"}]),
    Row("POST", f"{P}/predictions", OWNER, [{"task": "0", "model": "new", "label": "no"}]),
    Row("GET", f"{P}/models", OWNER),
    Row("GET", f"{P}/learner", OWNER, shows="vectors"),
    Row("GET", f"{P}/classifier", OWNER),
    Row("POST", f"{P}/vectors", OWNER, [{"task": "1", "vector": [1]}]),
    Row("POST", f"{P}/vectors/file", OWNER, "vectors"),
    Row("DELETE", f"{P}/vectors", OWNER),
    Row("PATCH", f"{P}/models/{SECRET}", OWNER, {"retired": True}),
    Row("GET", f"{P}/language-models", OWNER),
    Row("POST", f"{P}/language-models", OWNER, LANGUAGE_MODEL),
    *(Row("GET", f"{P}{LLM}{path}", OWNER) for path in ("", "/estimate")),
    Row("GET", f"{P}{LLM}/calls", OWNER, shows="results"),
    *(Row("POST", f"{P}{LLM}/{verb}", OWNER) for verb in ("trial", "start", "stop")),
    Row("PATCH", f"{P}{LLM}", OWNER, {"limit": 2}),
    Row("DELETE", f"{P}{LLM}", OWNER),
    *(Row("GET", f"{A}/project/{{project}}{path}/", OWNER) for path in ("/language-models", LLM)),
    Row("POST", f"{A}/project/{{project}}/language-models/", OWNER, LANGUAGE_MODEL),
    Row("POST", f"{A}/project/{{project}}{LLM}/", OWNER, {"do": "start"}),
    Row("DELETE", f"{P}/imports/{{upload}}", OWNER),
    Row("POST", f"{P}/imports", OWNER, "file"),
    Row("POST", f"{P}/imports/preview", OWNER, "file", shows="Fresh"),
    Row("POST", f"{P}/webhooks", OWNER, {"url": "https://example.invalid/"}),
    Row("DELETE", f"{P}/webhooks/{{webhook}}", OWNER),
    Row("PATCH", f"{P}/workers/ann", OWNER, {"status": "paused"}),
    Row("DELETE", f"{P}/workers/ann", OWNER),
    Row("POST", f"{P}/worker-links", OWNER, {"worker": "ann"}),
    Row("DELETE", f"{P}/worker-links/ann", OWNER),
    Row("POST", f"{P}/worker-merges", OWNER, {"worker": "ann", "into": "paused"}),
    Row("GET", f"{P}/allocations", OWNER),
    Row("POST", f"{P}/allocations", OWNER, {"filter": "", "workers": ["ann"]}),
    Row("PATCH", f"{P}/allocations/{{allocation}}", OWNER, {"nothing_else": True}),
    Row("DELETE", f"{P}/allocations/{{allocation}}", OWNER),
    Row("DELETE", "/api/v1/projects/other/allocations/{allocation}", set()),
    Row("GET", f"{A}/project/{{project}}/assignments/", OWNER),
    Row("POST", f"{A}/project/{{project}}/assignments/", OWNER, {"people": "{worker}"}),
    Row("GET", f"{A}/project/{{project}}/assignments/{{allocation}}/", OWNER),
    Row("POST", f"{A}/project/{{project}}/assignments/{{allocation}}/", OWNER, {"remove": "1"}),
    Row("POST", f"{A}/project/{{other}}/assignments/{{allocation}}/", set(), {"remove": "1"}),
    Row("GET", f"{P}/worker-mistakes?worker=ann", OWNER, shows="results"),
    Row("GET", f"{P}/worker-agreement?worker=ann", OWNER, shows="["),
    Row("GET", f"{P}/comments", OWNER),
    Row("POST", f"{P}/comments", OWNER, {"task": "0", "text": "Hi", "workers": [SECRET]}),
    Row("PATCH", f"{P}/comments/{{comment}}", OWNER, {"read": True}),
    Row("DELETE", f"{P}/comments/{{comment}}", OWNER),
    Row("DELETE", "/api/v1/projects/other/comments/{comment}", set()),
    Row("GET", f"{A}/project/{{project}}/comments/{{settled}}/", TEAM),
    Row("POST", f"{A}/project/{{project}}/comments/{{settled}}/", OWNER, {"withdraw": "{comment}"}),
    Row("GET", f"{A}/project/{{other}}/comments/{{settled}}/", set()),
    Row("POST", "/work/p/read/", WORKER, {"comment": "{comment}"}),
    Row("GET", f"{P}/consensus.csv.zip", OWNER, shows="consensus.csv"),
    Row("POST", f"{P}/invitations", OWNER, {}),
    Row("DELETE", f"{P}/invitations/{{invitation}}", OWNER),
    Row("POST", f"{P}/relabellings", OWNER, {"tasks": ["0"]}),
    Row("POST", f"{P}/decisions", OWNER, {"task": "0", "label": "no"}),
    Row("DELETE", f"{P}/decisions/{{decision}}", OWNER),
    Row("GET", f"{P}/certifications", OWNER),
    Row("GET", f"{P}/certifications/{{certifying}}", OWNER),
    Row("GET", f"{P}/certifications/forecast", OWNER, shows="checks"),
    Row("POST", "/api/v1/projects/pairs/certifications", OWNER, {}),
    Row("POST", f"{P}/certifications/{{certifying}}/answers", OWNER, {"task": "0", "label": "no"}),
    Row("POST", f"{P}/certifications/{{issued}}/issue", OWNER, {}, shows="issued"),
    Row("POST", f"{P}/certifications/{{certifying}}/abandon", OWNER, {}),
    Row("GET", f"{P}/accuracy", OWNER, shows="covered"),
    Row("POST", f"{P}/checks", OWNER, {"size": 1}, shows="waiting"),
    Row("POST", f"{P}/checks/answers", OWNER, {"task": "0", "label": "no"}),
    Row("POST", f"{P}/audits", OWNER, {"size": 1}, shows="answered"),
    Row("POST", f"{P}/audits/{{audit}}/answers", OWNER, {"task": "0", "label": "no"}),
    Row("POST", f"{P}/audits/{{audit}}/finish", OWNER, {}),
    Row("DELETE", "/api/v1/assignments/{skip}/skip", OWNER),
    Row("POST", f"{P}/assignments/batch", OWNER, {"worker": "new"}),
    Row("POST", f"{P}/assignments", OWNER, {"worker": "new"}),
    Row("PUT", "/api/v1/assignments/{lease}/label", OWNER, {"label": "no"}),
    Row("POST", "/api/v1/assignments/{lease}/skip", OWNER),
    Row("POST", "/api/v1/assignments/{lease}/flag", OWNER, {"reason": "other"}),
    Row("GET", "/api/v1/assignments/{lease}/file", OWNER),
]


@pytest.fixture
def world(owner, make_requester, django_user_model):
    """Each role's client, and the ids that the table's paths name."""
    stranger = make_requester("stranger")
    reviewer = django_user_model.objects.create_user("reviewer", is_staff=True)
    shared = {"name": SECRET, "choices": ["no", "yes", SECRET], "requester": owner}
    project, test = (
        new_project(size=2, max_labels=1, gold_share=0, **shared),
        new_project("t", kind="test", **shared),
    )
    other = new_project("other", requester=stranger)
    ending.finish(project=new_project("finished", requester=owner))
    pairs = projects.create(
        slug="pairs", name=SECRET, requester=owner, questions=[{"name": "q", "kind": "pair"}]
    )
    pairs.reviewers.add(reviewer)
    outputs.add(project=pairs, records=[OutputRecord(SECRET, "a"), OutputRecord("other", "b")])
    run_jobs(pairs)
    set_gold(pairs.tasks.first(), "left")
    run_jobs(pairs)
    for own in (project, test):
        own.reviewers.add(reviewer)
        add_labels(own, [(0, SECRET, SECRET), (1, "paused", "no")])
    source = sources.named(project=project, name=SECRET)
    gold = project.tasks.get(key="1")
    set_gold(gold, "no")
    moderation.pause(workers=project.workers.get(name="paused").alone())
    task = Task(
        project=project, key="picture", text=SECRET, file=ContentFile(SECRET.encode(), "x.png")
    )
    tasks.save(task=task)
    lesson = Task(
        project=project,
        key="lesson",
        text=SECRET,
        practice=True,
        extra={"batch": SECRET},
    )
    tasks.save(task=lesson, new_gold={0: "no"})
    project.labels.filter(task__key="1").update(guidelines=1)
    project.flags.create(task=gold, worker=project.workers.get(name=SECRET), reason="other")
    project.review_requests.create(task=gold)
    project.views.create(name=SECRET)
    projects.update(project=project, instructions=SECRET)
    run_jobs(project)
    audits.start(project=project, size=1)
    drawing.ask(project=project, user=owner)
    issued = certifications.start(project=project, accuracy=0.5, risk=0.05)
    certificates.issue(certification=issued)  # gold alone shows that
    tasks.add(project=project, records=[TaskRecord("decided", SECRET)])
    for user in (owner, reviewer):  # Neither may check it, so either can pass over it.
        decisions.decide(task=project.tasks.get(key="decided"), user=user, answers={0: "no"})
    run_jobs(project)
    certifying = certifications.start(project=project, accuracy=1, risk=0.05)
    clients = {"anonymous": Client(), "worker": joined(project), "other worker": joined(other)}
    tasks.add(project=project, records=[TaskRecord("second", SECRET, priority=-1)])
    skip = ask(project, "ann", among=["second"])
    assignments.skip(assignment=skip)
    webhook = webhooks.add(project=project, url=f"https://example.invalid/{SECRET}")
    for role, user in (("reviewer", reviewer), ("other requester", stranger), ("owner", owner)):
        token, secret = tokens.issue(user=user, note=SECRET if user == owner else "")
        clients[role] = Client(headers={"Authorization": f"Bearer {secret}"})
        clients[role].force_login(user)
    projects.switch_learner(project=project, on=True)
    project.classifiers.create(question=0, file=SECRET.encode())
    vectors.give(project=project, file=VectorFile(["0"], np.ones((1, 1), np.float32)))
    rows = {
        "project": project,
        "test": test,
        "other": other,
        "pairs": pairs,
        "task": task,
        "gold": gold,
        "practice": lesson,
        "skip": skip,
        "issued": issued,
        "certifying": certifying,
        "frozen": certifying.sample.items.get(key="0"),
        "audit": audits.under_way(project),
        "decision": gold.decisions.create(reviewer="owner", undoable_in="review"),
        "settled": project.tasks.get(key="0"),
        "worker": project.workers.get(name=SECRET),
        "paused": project.workers.get(name="paused"),
        "label": project.labels.get(answers={"0": SECRET}),
        "lease": ask(project, "ann", among=["picture"]),
        "item": audits.unanswered(audits.under_way(project)).first(),
        "invitation": project.invitations.get(),
        "upload": uploads.receive(project=project, file=new_file()),
        "webhook": webhook,
        "allocation": project.allocations.create(by_filter=True, view=SECRET),
        "comment": project.comments.create(
            task=project.tasks.get(key="0"),
            worker=project.workers.get(name="ann"),
            about="answer",
            text=SECRET,
        ),
        "language_model": project.language_models.create(name=SECRET, **LANGUAGE_MODEL),
        "source": source,
        "delivery": Delivery.objects.create(webhook=webhook, event=SECRET, body="{}"),
        "token": token,
    }
    names = {
        "code": rows["invitation"].code,
        "stored": task.file.name,
        "file": task.file.name.split("/")[-1],
    }
    return clients, {**{name: row.pk for name, row in rows.items()}, **names}


def new_file():
    return SimpleUploadedFile("tasks.csv", b"id,text\nnew,Fresh\n")


def stored():
    models = apps.get_app_config("crowdqa").get_models(include_auto_created=True)
    tables = (model._meta.db_table for model in models if model is not Counter)
    # This runs after every request, and the ORM would take most of the test's time.
    with connection.cursor() as cursor:
        return [cursor.execute(f"SELECT * FROM {table} ORDER BY 1").fetchall() for table in tables]


def send(client, row, ids):
    path = row.path.format(**ids)
    if row.data == "file":
        return client.post(path, {"file": new_file()})
    if row.data == "vectors":
        np.savez(file := io.BytesIO(), task=["1"], vector=[[1.0]])
        return client.post(path, {"file": SimpleUploadedFile("v.npz", file.getvalue())})
    if row.data == "outputs":
        return client.post(path, {"file": SimpleUploadedFile("o.csv", b"item,output\nx,1\ny,2\n")})
    if row.method == "GET":
        return client.get(path)
    if path.startswith("/api/"):
        return client.generic(row.method, path, json.dumps(row.data), "application/json")
    lists = {
        name: value if isinstance(value, list) else [value] for name, value in row.data.items()
    }
    return client.post(path, {name: [str(v).format(**ids) for v in lists[name]] for name in lists})


@pytest.mark.slow
@pytest.mark.parametrize("role", ROLES)
def test_each_role_gets_its_own_and_no_more(world, role):
    (clients, ids), before, wrong = world, stored(), []
    for row in TABLE:
        client = copy.copy(clients[role])
        client.cookies = copy.deepcopy(client.cookies)
        with transaction.atomic():
            response = send(client, row, ids)
            body = response.getvalue().decode(errors="replace")
            changed = row.method != "GET" and stored() != before
            transaction.set_rollback(True)
        reads = row.method == "GET" or row.shows != SECRET
        got = response.status_code in (200, 201) and row.shows in body if reads else changed
        leaked = changed or (row.method == "GET" and SECRET in body)
        if not got if role in row.allowed else got or leaked:
            wrong.append(f"{row.method} {row.path} {row.data}: {response.status_code}")
    assert not wrong, "\n".join(wrong)


def test_every_form_needs_its_csrf_token(world):
    clients, ids = world
    for row in TABLE:
        if row.method == "POST" and row.allowed and not row.path.startswith("/api/"):
            strict = Client(enforce_csrf_checks=True)
            strict.cookies = clients[min(row.allowed)].cookies
            assert send(strict, row, ids).status_code == 403, row.path


def patterns(resolver):
    for entry in resolver.url_patterns:
        yield from patterns(entry) if isinstance(entry, URLResolver) else [entry]


def test_every_route_and_action_has_a_row(world, rf, admin_user):
    ids = world[1]
    found = [
        (row, resolve(row.path.format(**ids).split("?")[0]))
        for row in TABLE
        if "/media/" not in row.path
    ]
    [own_admin] = [
        entry for entry in get_resolver().url_patterns if getattr(entry, "app_name", "") == "admin"
    ]
    djangos = {
        entry for entry in patterns(own_admin) if not (entry.name or "").startswith("crowdqa_")
    }
    # Ninja lists a path again for each of its methods, though only the first is ever reached.
    ours = {
        str(entry.pattern): entry
        for entry in reversed(list(patterns(get_resolver())))
        if entry not in djangos and "/" not in (entry.name or "")
    }
    tried = {match.func for _, match in found}
    assert [path for path, entry in ours.items() if entry.callback not in tried] == []

    operations = {
        (method.upper(), re.sub(r"{\w+}", "*", path))
        for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
        for method in methods
    }
    assert (
        operations
        - {(row.method, "/" + re.sub(r"<[\w:]+>", "*", match.route)) for row, match in found}
        == set()
    )

    request = rf.get("/" + IN_PROJECT.format(**ids))
    request.user = admin_user
    actions = {
        (f"{A}/{model._meta.model_name}/", name)
        for model, model_admin in admin.site._registry.items()
        if model._meta.app_label == "crowdqa"
        for name in model_admin.get_actions(request)
    }
    actions |= {(TASKS, action.name) for action in ACTIONS}
    assert actions == {
        (row.path.split("?")[0], row.data["action"])
        for row in TABLE
        if "action" in (row.data or ())
    }
