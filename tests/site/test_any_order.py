"""Whatever happens, in whatever order, the counters are true and no cap is passed."""

from collections import Counter
from datetime import timedelta
from functools import wraps
from pathlib import Path
from tempfile import NamedTemporaryFile

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from crowdqa.models import Assignment
from crowdqa.services import projects
from crowdqa.services.errors import ConflictError
from crowdqa.services.people import merging, moderation, workers
from crowdqa.services.review import decisions
from crowdqa.services.tasks import selections, tasks
from crowdqa.services.transfer import archives
from crowdqa.services.work import assignments
from tests.site.furnished import unpacked
from tests.site.helpers import (
    FIRST_CELL,
    answer,
    ask,
    choices_of,
    fresh,
    new_project,
    results,
    run_jobs,
)

NAMES, CHOICES = st.sampled_from("abcd"), st.sampled_from(["no", "yes"])
RECENT = st.integers(0, 9)
SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "max_labels": st.integers(2, 3),
        "min_labels": st.integers(1, 2),
        "budget": st.none() | st.integers(2, 9),
        "worker_cap": st.none() | st.integers(1, 3),
        "confidence": st.sampled_from([0.6, 0.99]),
        "routing": st.sampled_from(["entropy", "fixed"]),
    },
)


def has_leases(step):
    """Not a precondition, which must be the same in every run: routing draws at random."""

    @wraps(step)
    def guarded(self, *arguments, **named):
        if self.leases:
            step(self, *arguments, **named)

    return guarded


class Labelling(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.project = new_project(
            size=3,
            choices=["no", "yes", "maybe"],
            max_labels=2,
            budget=5,
            worker_cap=2,
            auto_pause=False,
        )
        self.names = {
            choice: choice for choice in choices_of(self.project)
        }  # from first to present
        self.paid_for_deleted = Counter()
        self.leases, self.acknowledged, self.skipped, self.excluded = [], {}, set(), set()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def lease(self, back):
        return Assignment.objects.get(pk=self.leases[-1 - back % len(self.leases)])

    def worker(self, name):
        return workers.named(project=self.project, name=name)

    def took_a_place(self, lease):
        """Caps are checked here, since lowering one, or resuming a worker, takes nothing back."""
        project, lease = fresh(self.project), Assignment.objects.get(pk=lease.pk)
        assert lease.task.taken <= project.max_labels
        assert project.budget is None or project.ledger.spent <= project.budget
        assert project.worker_cap is None or lease.worker.spent <= project.worker_cap
        assert lease.worker.name not in self.excluded
        assert lease.pk not in self.skipped
        assert (lease.task_id, lease.worker_id) not in self.acknowledged

    @rule(name=NAMES, then=st.sampled_from(["hold", "walk away", "no", "yes"]))
    def assign(self, name, then):
        held = Assignment.objects.filter(worker=self.worker(name), state="leased").first()
        lease = ask(self.project, name)
        if held:
            assert lease == held
        elif isinstance(lease, Assignment):
            self.took_a_place(lease)
            self.leases.append(lease.pk)
            if then == "walk away":
                self.expire(0)
            elif then != "hold":
                self.answer(0, then)

    @rule(then=st.sampled_from(["hold", "walk away", "yes"]))
    def everybody_asks(self, then):
        """Single steps seldom reach a cap."""
        for name in "abcd":
            self.assign(name, then)

    @rule(back=RECENT, choice=CHOICES)
    @has_leases
    def answer(self, back, choice):
        """In time, late, again, or changed, which is what undo does."""
        lease = self.lease(back)
        try:
            choice = answer(lease, self.names[choice])[0]
        except ConflictError:
            assert lease.state in ("expired", "skipped")
            return
        self.skipped.discard(lease.pk)
        if lease.state in ("expired", "skipped"):
            self.took_a_place(lease)
        self.acknowledged[lease.task_id, lease.worker_id] = choice

    @rule(back=RECENT)
    @has_leases
    def skip(self, back):
        lease = self.lease(back)
        try:
            assignments.skip(assignment=lease)
        except ConflictError:
            assert (lease.task_id, lease.worker_id) in self.acknowledged
        else:
            self.skipped.add(lease.pk)

    @rule(back=RECENT)
    @has_leases
    def expire(self, back):
        lease, past = self.lease(back), timezone.now() - timedelta(seconds=1)
        Assignment.objects.filter(pk=lease.pk).update(expires_at=past)
        assert assignments.expire(project_id=self.project.pk) == (lease.state == "leased")

    @rule(name=NAMES)
    def exclude_or_resume(self, name):
        name = self.worker(name).name
        (moderation.resume if name in self.excluded else moderation.exclude)(
            workers=self.worker(name).alone()
        )
        self.excluded ^= {name}

    @rule(old=st.sampled_from(["no", "yes", "maybe"]), merge=st.booleans())
    def rename_or_merge(self, old, merge):
        others = [name for name in choices_of(fresh(self.project)) if name != self.names[old]]
        renames = {
            self.names[old]: others[0]
            if merge and len(others) > 1
            else f"{self.names[old]}{len(fresh(self.project).choice_edits)}"
        }
        projects.update(project=self.project, retired_choices=[])
        projects.update(project=self.project, rename_choices=renames)
        for table in (self.names, self.acknowledged):
            table.update({key: renames.get(name, name) for key, name in table.items()})

    @precondition(lambda self: self.project.tasks.count() > 1)
    @rule()
    def delete_a_task(self):
        task = self.project.tasks.first()
        selections.delete(tasks=self.project.tasks.filter(pk=task.pk))
        self.set_aside([pair for pair in self.acknowledged if pair[0] == task.pk])

    def set_aside(self, pairs):
        for pair in pairs:
            del self.acknowledged[pair]
            self.paid_for_deleted[pair[1]] += 1
        self.leases = list(
            Assignment.objects.filter(pk__in=self.leases).values_list("pk", flat=True)
        )

    @rule(edit=st.booleans())
    def label_a_task_again(self, edit):
        task = self.project.tasks.last()
        if edit:
            tasks.update(task=task, text=f"{task.text}!", on_edit="relabel")
        else:
            selections.relabel(tasks=self.project.tasks.filter(pk=task.pk))
        self.set_aside([pair for pair in self.acknowledged if pair[0] == task.pk])
        assert not task.labels.exists()

    @rule(name=NAMES, into=NAMES)
    def merge_workers(self, name, into):
        worker, into = self.worker(name), self.worker(into)
        if worker == into or worker.excluded != into.excluded:
            return
        theirs = [pair for pair in self.acknowledged if pair[1] == worker.pk]
        twice = [pair for pair in theirs if (pair[0], into.pk) in self.acknowledged]
        assert merging.merge(worker=worker, into=into) == len(twice)
        self.set_aside(twice)
        for pair in set(theirs) - set(twice):
            self.acknowledged[pair[0], into.pk] = self.acknowledged.pop(pair)
        self.paid_for_deleted[into.pk] += self.paid_for_deleted.pop(worker.pk, 0)

    @rule(priority=st.integers(-1, 1), name=NAMES)
    def prioritise_and_undo_skips(self, priority, name):
        first = self.project.tasks.filter(pk=self.project.tasks.first().pk)
        selections.set_priority(tasks=first, priority=priority)
        skips = self.worker(name).assignments.all()
        assignments.undo_skips(project=self.project, skips=skips)
        self.skipped -= {lease.pk for lease in skips}

    @rule(choice=CHOICES, undo=st.booleans())
    def review_then_undo(self, choice, undo):
        """Gold has no maximum, so it never stays for long."""
        task, user = self.project.tasks.first(), User(username="reviewer")
        decisions.decide(task=task, answers={0: self.names[choice]}, user=user)
        self.the_archive_restores_to_the_same_project()
        if undo:
            assert decisions.undo(decision=task.decisions.latest("pk"))
        else:
            selections.clear_gold(tasks=self.project.tasks.all())
        assert not self.project.gold.exists()
        assert not self.project.tasks.exclude(gold_count=0).exists()

    @rule(slug=st.sampled_from("pq"), retire=st.booleans())
    def change_the_slug_and_retire(self, slug, retire):
        unused = {*choices_of(fresh(self.project))} - {self.names["no"], self.names["yes"]}
        retired = sorted(unused) if retire and self.names["no"] != self.names["yes"] else []
        projects.update(project=self.project, slug=slug, retired_choices=retired)

    @rule(changes=SETTINGS)
    def change_settings(self, changes):
        projects.update(project=self.project, **changes)

    @rule()
    @has_leases
    def run_the_job(self):
        run_jobs(self.project)
        project, rows = fresh(self.project), results(self.project).values()
        for row in rows:
            assert row.labels == row.task.labels.filter(worker__excluded=False).count()
            assert (
                row.labels >= project.min_labels if row.closed else row.labels < project.max_labels
            )
        assert project.model_state.closed_tasks == sum(bool(row.closed) for row in rows)

    @invariant()
    def counters_equal_rows(self):
        labels = list(self.project.labels.values_list("task", "worker", FIRST_CELL))
        assert sorted(labels) == sorted((*pair, c) for pair, c in self.acknowledged.items())
        leased = Assignment.objects.filter(state="leased").values_list("task", "worker")
        places = [*self.acknowledged, *leased]
        assert (
            fresh(self.project).ledger.spent - self.paid_for_deleted.total()
            == len(places)
            == len(set(places))
        )
        names = {}
        for pk, name, spent in self.project.workers.values_list("pk", "name", "spent"):
            assert spent - self.paid_for_deleted[pk] == sum(worker == pk for _, worker in places)
            names[pk] = name
        for pk, taken in self.project.tasks.values_list("pk", "taken"):
            assert taken == sum(task == pk and names[w] not in self.excluded for task, w in places)

    @invariant()
    def the_archive_restores_to_the_same_project(self):
        packed = b"".join(archives.chunks(fresh(self.project)))
        with transaction.atomic(), NamedTemporaryFile() as file:
            Path(file.name).write_bytes(packed)
            copy = archives.restore(path=Path(file.name), slug="copy")
            assert unpacked(b"".join(archives.chunks(fresh(copy)))) == unpacked(packed)
            transaction.set_rollback(True)


@pytest.mark.slow
def test_any_order_of_events():
    runs = 12 if connection.vendor == "sqlite" else 3  # the same logic, and slower there
    run_state_machine_as_test(
        Labelling, settings=settings(max_examples=runs, stateful_step_count=25)
    )
