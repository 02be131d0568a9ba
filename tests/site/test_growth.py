"""No page or route does work that grows faster than the labels that each worker has given.

The work is counted by the database: SQLite's virtual machine steps, or PostgreSQL's rows read.
"""

import copy
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.contrib import admin
from django.db import connection, transaction
from django.utils import timezone

from crowdqa.formats import PredictionRecord, TaskRecord
from crowdqa.models import Assignment, Flag, Label, Project, Visit, Worker
from crowdqa.services.transfer import exports, imports
from tests.site.helpers import add_labels, fresh, run_jobs
from tests.site.services.access.test_access import (  # noqa: F401 (`world` is a fixture)
    OWNER,
    SECRET,
    TABLE,
    A,
    P,
    Row,
    send,
    world,
)

FEW, MANY = 40, 320
WORKERS = ("ann", SECRET, "paused")
# Linear work grows at most eightfold between those sizes, and quadratic work up to 64-fold.
MOST_GROWTH = 2 * MANY / FEW
_STEPS_A_TICK = 20


def routes():
    """List every route that somebody may use, every export, and every order of the long lists."""
    yield from (row for row in TABLE if row.allowed)
    for table in exports.TABLES:
        project = "/api/v1/projects/t" if table in exports.TEST_TABLES else P
        yield Row("GET", f"{project}/{table}.csv", OWNER)
    for table in ("consensus", "labels", "workers"):
        yield Row("GET", f"{P}/{table}.csv?changed_since=2020-01-01T00:00Z", OWNER)
    yield Row("GET", f"{P}/labels.csv?min_confidence=0.5&closed_only=true", OWNER)
    for column in range(len(admin.site.get_model_admin(Worker).list_display)):
        yield Row("GET", f"{A}/worker/?project__id__exact={{project}}&o={column + 1}", OWNER)
    for query in (
        *("sort=result", "sort=-agreement&said=no", "sort=extra.batch&not_predicted=no"),
        *("worker=ann&min_labelled=2020-01-01&gold=", "review=any&disagreement=models"),
    ):
        yield Row("GET", f"{A}/project/{{project}}/tasks/?{query}", OWNER)


def grow(project, numbers):
    """Add tasks that each of the workers was given and paid for, with gold, flags and a model."""
    keys, now = [f"more {n}" for n in numbers], timezone.now()
    is_test = project.traits.scores_people
    records = [
        TaskRecord(key, key, gold="yes" if is_test or n % 10 == 0 else "")
        for n, key in enumerate(keys)
    ]
    imports.add(project=fresh(project), records=records)
    add_labels(
        project,
        [
            (key, name, "yes" if (n + place) % 4 else "no")
            for n, key in enumerate(keys)
            for place, name in enumerate(WORKERS)
        ],
    )
    labels = Label.objects.filter(task__project=project, task__key__in=keys)
    labels.update(price=1, seconds=5, guidelines=1)
    pairs = [{"task_id": t, "worker_id": w} for t, w in labels.values_list("task", "worker")]
    times = {"leased_at": now - timedelta(hours=1), "expires_at": now}
    Assignment.objects.bulk_create(Assignment(state="answered", **times, **own) for own in pairs)
    if not is_test:
        Flag.objects.bulk_create(Flag(project=project, reason="other", **f) for f in pairs[::20])
        predicted = [PredictionRecord(key, SECRET, "yes") for key in keys]
        imports.add(project=fresh(project), predicted=predicted)
    run_jobs(project)


@contextmanager
def counting():
    """Give a list that holds the database's work in the block, once the block has ended."""
    work = [0]
    if connection.vendor == "sqlite":

        def tick():
            work[0] += _STEPS_A_TICK

        connection.connection.set_progress_handler(tick, _STEPS_A_TICK)
        try:
            yield work
        finally:
            connection.connection.set_progress_handler(None, 0)
    else:
        read = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables"
        with connection.cursor() as cursor:
            before = cursor.execute(read).fetchone()[0]
            yield work
            work[0] = int(cursor.execute(read).fetchone()[0] - before)


def work_of_each_route(clients, ids):
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
    found = {}
    for row in routes():
        role = next(role for role in ("owner", *sorted(row.allowed)) if role in row.allowed)
        client = copy.copy(clients[role])
        client.cookies = copy.deepcopy(client.cookies)
        with counting() as work, transaction.atomic():
            response = send(client, row, ids)
            response.getvalue()
            transaction.set_rollback(True)
        assert response.status_code < 400 or row.method != "GET" or "readyz" in row.path, row
        found[f"{row.method} {row.path} {row.data or ''}"] = work[0]
    return found


@pytest.mark.slow
def test_no_route_grows_faster_than_the_labels_of_a_worker(world, monkeypatch):  # noqa: F811
    # Small pages show a query that goes over a whole table again for each page. PostgreSQL
    # rightly does that with tables as small as these.
    if connection.vendor == "sqlite":
        monkeypatch.setattr("crowdqa.db.paging.PAGE", 10)
    clients, ids = world
    projects = Project.objects.filter(pk__in=[ids["project"], ids["test"]])
    for worker in Worker.objects.filter(project=ids["project"], name__in=WORKERS[1:]):
        Visit.objects.create(worker=worker, participant=worker.name, spent_before=0)
    work = []
    for numbers in (range(FEW), range(FEW, MANY)):
        for project in projects:
            grow(project, numbers)
        work.append(work_of_each_route(clients, ids))
    few, many = work
    too_fast = {
        route: (few[route], many[route])
        for route in few
        if many[route] > MOST_GROWTH * max(few[route], 100)
    }
    assert too_fast == {}
