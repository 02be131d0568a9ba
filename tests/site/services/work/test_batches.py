from collections import Counter
from datetime import timedelta
from functools import partial

import pytest
from django.db import OperationalError, connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from crowdqa.models import Assignment
from crowdqa.services.ledger import money, seen
from crowdqa.services.work import assignments
from tests.site.helpers import (
    add_labels,
    ask,
    fresh,
    give_gold,
    joined,
    new_project,
    run_jobs,
    work,
)


def batch(api, count, answers=(), worker="ann", slug="p"):
    body = {"worker": worker, "count": count, "answers": list(answers)}
    response = api.post(f"/projects/{slug}/assignments/batch", body)
    assert response.status_code == 200, response.json()
    return response.json()


def said(done, label="yes"):
    return [{"id": lease["id"], "label": label} for lease in done["assignments"]]


def ids(done):
    return {lease["id"] for lease in done["assignments"]}


def test_a_batch_stores_answers_and_leases_more_and_sending_it_again_is_harmless(api, owner):
    project = new_project(size=30, requester=owner, price="0.5")
    first = batch(api, 10)
    second, again = (batch(api, 10, said(first)) for _ in range(2))
    assert again["results"] == second["results"]
    assert {(row["status"], row["label"]) for row in again["results"]} == {(200, "yes")}
    assert ids(again) == ids(second)
    assert len(ids(first) | ids(second)) == 20
    assert (money.cost(project), fresh(project).ledger.spent) == (5, 20)
    assert api.post("/projects/p/assignments", {"worker": "ann"}).json()["id"] in ids(second)
    assert batch(api, 0, said(second))["assignments"] == []


def test_each_answer_has_its_own_result(api, owner):
    project = new_project(size=5, requester=owner, max_labels=1)
    theirs = ask(project, "bo")
    good, wrong, unknown, late = said(batch(api, 4))
    Assignment.objects.filter(pk=late["id"]).update(expires_at=timezone.now())
    assignments.expire(project_id=project.pk)
    work(project, "cy")
    sent = [
        good,
        {**wrong, "label": "maybe"},
        {"id": unknown["id"], "answers": {"tone": "yes"}},
        late,
        {"id": theirs.pk, "label": "no"},
        {"id": 10**30, "label": "no"},
        {**good, "label": "no"},
    ]
    results = batch(api, 0, sent)["results"]
    assert [row["status"] for row in results] == [200, 422, 422, 409, 404, 404, 200]
    assert "'maybe' is not one of the choices" in results[1]["detail"]
    assert project.labels.get(worker__name="ann").cells == {0: "no"}


@pytest.mark.parametrize(
    ("settings", "sizes", "reason"),
    [
        ({"budget": 13}, [8, 5, 0], "budget_spent"),
        ({"worker_cap": 3}, [3, 3, 3], "worker_cap"),
        ({"max_labels": 2}, [8, 8, 4], "waiting"),
    ],
)
def test_caps_hold_exactly(api, owner, settings, sizes, reason):
    project = new_project(size=10, requester=owner, **settings)
    taken = [batch(api, 8, worker=name) for name in "abc"]
    assert [len(done["assignments"]) for done in taken] == sizes
    assert batch(api, 8, said(taken[0]), worker="a")["reason"] == reason
    held = Counter(Assignment.objects.values_list("task", flat=True))
    assert held == Counter(dict(project.tasks.values_list("pk", "taken")))


@pytest.mark.parametrize("among", [None, list(map(str, range(6)))])
def test_a_batch_holds_only_labels_that_are_sure_to_be_needed(api, owner, among):
    project = new_project(size=6, requester=owner)

    def take(worker):
        body = {"worker": worker, "count": 20, "among": among}
        return api.post("/projects/p/assignments/batch", body).json()

    first, second, third = map(take, "abc")
    assert [len(done["assignments"]) for done in (first, second, third)] == [6, 6, 0]
    assert third["reason"] == "waiting"
    batch(api, 0, said(first), worker="a")
    batch(api, 0, said(second, "no"), worker="b")
    assert take("c")["reason"] == "waiting"  # The answers have not been weighed yet.
    run_jobs(project)
    assert [len(take(name)["assignments"]) for name in "cd"] == [6, 0]
    # Someone who takes one task at a time is never kept waiting.
    assert isinstance(ask(project, "d"), Assignment)


def test_batches_hold_all_of_a_fixed_overlap_at_once(api, owner):
    new_project(size=6, requester=owner, routing="fixed", max_labels=3)
    sizes = [len(batch(api, 20, worker=name)["assignments"]) for name in "abcd"]
    assert sizes == [6, 6, 6, 0]


@pytest.mark.parametrize(
    "questions", [None, [{"name": "label"}, {"name": "stars", "kind": "rating", "required": False}]]
)
def test_statements_do_not_grow_with_a_batch(api, owner, questions, monkeypatch):
    monkeypatch.setattr("random.random", lambda: 0.0)  # always look for gold, the dearer way
    new_project(size=400, requester=owner)
    api.patch("/projects/p", {"questions": questions, "instructions": "New"})
    counts = []
    for size in (3, 60):
        answers = said(batch(api, size, worker=f"w{size}"))
        with CaptureQueriesContext(connection) as queries:
            for _ in range(2):
                assert len(batch(api, size, answers, worker=f"w{size}")["assignments"]) == size
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_batch_has_its_share_of_hidden_gold(api, owner):
    project = new_project(size=400, requester=owner, gold_share=0.125)
    give_gold(project.tasks.order_by("pk")[:200], "no")
    run_jobs(project)
    gold = sum(int(lease["task"]["id"]) < 200 for lease in batch(api, 200)["assignments"])
    assert 60 < gold < 140  # half, for a newcomer


def test_time_on_a_task_is_not_time_in_the_hand(api, owner):
    project = new_project(size=10, requester=owner)
    first, second, third, fourth = said(batch(api, 4))
    Assignment.objects.update(leased_at=F("leased_at") - timedelta(seconds=60))
    batch(api, 0, [first, second])
    batch(api, 0, [third])
    batch(api, 0, [{**fourth, "seconds": 7}])
    seconds = list(project.labels.order_by("pk").values_list("seconds", flat=True))
    assert seconds == pytest.approx([30, 30, 0, 7], abs=3)


def test_a_test_gives_one_question_at_a_time(api, owner):
    new_project(kind="test", requester=owner)
    first = batch(api, 5)
    assert len(first["assignments"]) == 1
    assert batch(api, 5, said(first))["results"][0]["status"] == 200


def test_the_named_statements_agree_with_the_rules_that_they_repeat(owner):
    project = new_project(size=6, price="0.1234")
    work(project, "ann")
    assignments.skip(assignment=ask(project, "ann"))
    Assignment.objects.filter(pk=ask(project, "ann").pk).update(expires_at=timezone.now())
    assignments.expire(project_id=project.pk)
    ann = ask(project, "ann").worker
    add_labels(project, [(seen.not_by(ann, project.tasks.all())[0].key, "ann", "no")])
    every = list(project.tasks.values_list("pk", flat=True))
    unseen = {task.pk for task in seen.not_by(ann, project.tasks.all())}
    assert seen.unseen_among(ann, every).keys() == unseen
    assert len(unseen) == 2
    assert (
        money.earnings(ann) == money.with_earnings(ann.alone()).values_list("bought", "owed").get()
    )


@pytest.mark.parametrize("on_pages", [False, True])
def test_under_atomic_requests_an_answer_stays_if_the_next_lease_fails(
    transactional_db, api, owner, monkeypatch, on_pages
):
    project = new_project(requester=owner)
    client, first = joined(project), batch(api, 1)
    monkeypatch.setitem(connection.settings_dict, "ATOMIC_REQUESTS", True)

    def deadlock(**_):
        raise OperationalError("deadlock detected")

    monkeypatch.setattr(assignments, "assign_many", deadlock)
    path = f"/work/p/{first['assignments'][0]['id']}/"
    on_page = partial(client.post, path, {"label": "yes"}, headers={"Crowdqa-Fragment": "1"})
    with pytest.raises(OperationalError):
        on_page() if on_pages else batch(api, 1, said(first))
    assert project.labels.count() == 1
