from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from crowdqa.models import Assignment, Queue, Worker
from crowdqa.services import projects
from crowdqa.services.errors import ConflictError
from crowdqa.services.people import moderation
from crowdqa.services.reports import progress
from crowdqa.services.work import assignments, hidden_gold
from crowdqa.services.work.leases import NoWork
from inference.replay.simulation import SimulatedCrowd
from tests.site.helpers import (
    FIRST_CELL,
    add_labels,
    add_simulated,
    answer,
    ask,
    fresh,
    new_project,
    run_jobs,
    set_gold,
    work,
)


def run_out(lease):
    Assignment.objects.filter(pk=lease.pk).update(expires_at=timezone.now() - timedelta(seconds=1))


def test_a_skip_costs_nothing_and_frees_the_task_for_others_only():
    project = new_project(size=1, max_labels=1, budget=1)
    lease = ask(project, "ann")
    assert ask(project, "bo") == NoWork.BUDGET_SPENT
    assignments.skip(assignment=lease)
    assert ask(project, "ann") == NoWork.WAITING
    with pytest.raises(ConflictError, match="already answered"):
        assignments.skip(assignment=work(project, "bo"))
    with pytest.raises(ConflictError, match="skipped and the budget has since been spent"):
        answer(lease, "yes")


def test_a_changed_answer_is_charged_once_at_the_price_of_its_time():
    project = new_project(price="0.10")
    lease = work(project, "ann", "yes")
    projects.update(project=project, price="0.50")
    answer(Assignment.objects.get(pk=lease.pk), "no")
    assert list(project.labels.values_list(FIRST_CELL, "price")) == [("no", Decimal("0.10"))]
    assert fresh(project).ledger.spent == 1


def test_a_late_answer_counts_while_its_place_is_free():
    project = new_project(size=1, max_labels=1)
    lease = ask(project, "ann")
    run_out(lease)
    assert assignments.expire(project_id=project.pk) == 1
    answer(lease, "yes")
    assert (project.labels.count(), fresh(project).ledger.spent, ask(project, "bo")) == (
        1,
        1,
        NoWork.WAITING,
    )


def test_an_overdue_lease_goes_to_the_next_worker_even_with_no_sweep():
    project = new_project(size=1, max_labels=1, budget=1)
    run_out(ask(project, "ann"))
    lease = ask(project, "bo")
    assert lease.task.key == "0"
    run_out(lease)
    assert ask(project, "ann").task.key == "0"


def test_why_a_project_cannot_go_on():
    project = new_project(size=2, worker_cap=1, max_labels=1)

    def status():
        return progress.of(fresh(project)).status

    assert status() == "needs more workers"
    work(project, "ann")
    assert (ask(project, "ann"), status()) == (NoWork.WORKER_CAP, "needs more workers")
    projects.update(project=project, worker_cap=None)
    assert status() == "running"
    projects.update(project=project, budget=1)
    assert (ask(project, "ann"), status()) == (NoWork.BUDGET_SPENT, "budget spent")
    projects.update(project=project, budget=None, running=False)
    assert (ask(project, "ann"), status()) == (NoWork.STOPPED, "stopped")
    projects.update(project=project, running=True)
    work(project, "ann")
    run_jobs(project)
    assert (ask(project, "bo"), status()) == (NoWork.FINISHED, "finished")


def test_a_task_that_everyone_has_seen_waits_for_another_worker():
    project = new_project(size=1, wait_minutes=None)
    work(project, "ann")
    run_jobs(project)
    assert (progress.of(fresh(project)).status, progress.of(fresh(project)).stuck) == (
        "needs more workers",
        1,
    )
    assert ask(project, "bo").task.key == "0"


def test_gold_is_mixed_in_past_the_cap_but_never_keeps_a_project_going():
    project = new_project(size=3, max_labels=1, gold_share=1)
    set_gold(project.tasks.get(key="0"), "no")
    assert [work(project, name).task.key for name in ("ann", "bo")] == ["0", "0"]
    assert {work(project, "ann").task.key for _ in range(2)} == {"1", "2"}
    assert ask(project, "cy") == NoWork.WAITING


def test_fixed_overlap_buys_exactly_the_maximum_whatever_the_confidence():
    project = new_project(size=5, routing="fixed", max_labels=4, confidence=0.5)
    for name in "abcdef":
        while isinstance(lease := ask(project, name), Assignment):
            answer(lease, "yes")
            run_jobs(project)
    assert list(project.consensuses.values_list("labels", "closed").distinct()) == [
        (4, "max_labels")
    ]


def test_a_proven_worker_gets_the_contested_task_before_the_nearly_sure():
    project = new_project(size=62, confidence=0.98, gold_share=0)
    add_labels(project, [(q, p, ["no", "yes"][q % 2]) for q in range(60) for p in "abcdefg"])
    add_labels(project, [(60, "b", "no"), (61, "b", "no"), (61, "c", "yes")])
    run_jobs(project)
    assert ask(project, "a").task.key == "61"
    assert ask(project, "newcomer").task.key == "60"


def test_requests_follow_the_plan_until_a_label_outdates_it():
    project = new_project(size=50)
    for name in ("ann", "bo"):
        work(project, name)
    run_jobs(project)
    ann, bo = (
        [entry[0] for entry in Queue.objects.get(worker__name=name).entries]
        for name in ("ann", "bo")
    )
    assert len({*ann, *bo}) == 20
    assert work(project, "ann").task_id == ann[0]
    add_labels(project, [(project.tasks.get(pk=ann[1]).key, "cy", "no")])
    assert ask(project, "ann").task_id == ann[2]


def test_selectivity_makes_a_weak_worker_wait_only_while_better_ones_are_active():
    project = new_project(size=300, selectivity=0.6, auto_pause=False, max_labels=12, confidence=1)
    crowd = SimulatedCrowd.draw(tasks=150, workers=6, ability=(1.5, 0.1), spammers=1)
    add_simulated(project, crowd, 6)
    run_jobs(project)
    Worker.objects.exclude(name="0").update(offer=1.0, last_seen=timezone.now())
    assert ask(project, "0") == NoWork.WAITING
    Worker.objects.update(last_seen=timezone.now() - timedelta(minutes=5))
    assert isinstance(ask(project, "0"), Assignment)


def test_excluding_a_worker_frees_their_places_but_not_the_money():
    project = new_project(size=1, max_labels=1)
    ann = work(project, "ann").worker
    run_jobs(project)
    moderation.exclude(workers=ann.alone())
    run_jobs(project)
    work(project, "bo")
    assert fresh(project).ledger.spent == 2


def test_query_counts_do_not_grow_with_the_project(api, owner):
    counts = []
    for size in (100, 2000):
        project = new_project(f"p{size}", size, requester=owner, gold_share=0, confidence=1)
        add_simulated(project, SimulatedCrowd.draw(tasks=size, workers=20), 2)
        run_jobs(project)
        with CaptureQueriesContext(connection) as queries:
            lease = api.post(f"/projects/p{size}/assignments", {"worker": "3"}).json()
            api.put(f"/assignments/{lease['id']}/label", {"label": "no"})
        counts.append(len(queries))
    assert counts[0] == counts[1] < 30


def test_a_label_imported_between_offer_and_lease_is_not_bought_again(monkeypatch):
    project = new_project(size=1)
    monkeypatch.setattr(
        hidden_gold, "draw", lambda **_: add_labels(project, [(0, "ann", "no")]) and []
    )
    assert ask(project, "ann") == NoWork.WAITING
    assert fresh(project).ledger.spent == 0


def test_money_stays_owed_when_its_task_is_deleted(api, owner):
    project = new_project(price="0.25", requester=owner)
    api.delete(f"/projects/p/tasks/{work(project, 'ann').task.key}")
    work(project, "ann")
    assert api.get("/projects/p/workers").json()["results"][0]["owed"] == 0.5
    assert progress.of(fresh(project)).cost == Decimal("0.5")


def test_resuming_an_active_worker_does_not_exempt_them_from_pausing(project):
    moderation.resume(workers=work(project, "ann").worker.alone())
    assert not project.workers.get().trusted
