import contextlib
from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction
from django.db.models import Count
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crowdqa.models import Assignment, Consensus, Label, Project
from crowdqa.services import answers, assignments, projects, workers
from crowdqa.services.errors import ConflictError
from tests.site.helpers import ask, fresh, new_project, results, run_jobs, work

NOW = {"leased_at": timezone.now(), "expires_at": timezone.now()}


@pytest.mark.parametrize(
    "violation",
    [
        lambda p, a: Label.objects.create(project=p, task=a.task, worker=a.worker, choice="no"),
        lambda p, a: Assignment.objects.create(
            task=a.task, worker=a.worker, state="skipped", **NOW
        ),
        lambda p, a: [
            Assignment.objects.create(task=t, worker=a.worker, **NOW)
            for t in p.tasks.exclude(pk=a.task_id)
        ],
        lambda p, a: p.tasks.create(key="0"),
        lambda p, a: p.workers.create(name="ann"),
        lambda p, a: p.workers.update(excluded=True),
        lambda p, a: Project.objects.update(min_labels=9),
        lambda p, a: Project.objects.update(confidence=1.5),
        lambda p, a: Consensus.objects.update(label="yes", confidence=0.5),
        lambda p, a: Consensus.objects.update(label="yes", labels=1),
        lambda p, a: Consensus.objects.update(closed="confident"),
    ],
)
def test_the_database_itself_refuses(project, violation):
    answered = work(project, "ann")
    with pytest.raises(IntegrityError), transaction.atomic():
        violation(project, answered)


STEPS = st.tuples(
    st.sampled_from(
        ["ask", "ask", "yes", "no", "skip", "expire", "pause", "resume", "job", "settings"]
    ),
    st.integers(0, 4),
)


def take_step(project, action, number, leases):
    if action == "ask":
        if isinstance(lease := ask(project, str(number)), Assignment):
            leases.append(lease.pk)
    elif action == "job":
        run_jobs(project)
    elif action == "settings":
        projects.update(project=project, confidence=0.5 + number / 10, min_labels=1 + number % 2)
    elif action in ("pause", "resume"):
        getattr(workers, action)(worker=workers.named(project=project, name=str(number)))
    elif leases:
        lease = Assignment.objects.get(pk=leases[-1 - number % len(leases)])
        if action == "expire":
            Assignment.objects.filter(pk=lease.pk).update(
                expires_at=timezone.now() - timedelta(seconds=1)
            )
            assignments.expire(project_id=project.pk)
        elif action == "skip":
            assignments.skip(assignment=lease)
        else:
            answers.store(assignment=lease, choice=action)
            return {(lease.task_id, lease.worker_id): action}
    return {}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=20, max_size=40))
def test_any_order_of_events_keeps_counters_true_and_caps_unbroken(steps):
    with transaction.atomic():
        project, leases, acknowledged = (
            new_project(size=3, max_labels=2, budget=5, worker_cap=2),
            [],
            {},
        )
        for action, number in steps:
            with contextlib.suppress(ConflictError):
                acknowledged |= take_step(project, action, number, leases)
            held = Assignment.objects.filter(state__in=["leased", "answered"])
            assert fresh(project).ledger.spent == held.count() <= 5
            assert all(
                task.taken == held.filter(task=task).count() <= 2 for task in project.tasks.all()
            )
            assert all(w.spent == held.filter(worker=w).count() <= 2 for w in project.workers.all())
        assert {
            (row.task_id, row.worker_id): row.choice for row in project.labels.all()
        } == acknowledged
        run_jobs(project)
        counts = dict(project.tasks.values_list("key").annotate(Count("labels")))
        assert {key: row.labels for key, row in results(project).items()} == counts
        transaction.set_rollback(True)
