from types import SimpleNamespace

import pytest
from django.db import IntegrityError, connection
from django.utils import timezone

from crowdqa.db import transactions
from crowdqa.db.bulk import insert
from crowdqa.db.transactions import writing_at_once
from crowdqa.models import Counter


def add(name):
    insert(Counter, ("name", "count"), [(name, 1)])


def add_then(first, action):
    with writing_at_once():
        add(first)
        action()


def test_what_is_written_at_once_is_stored_whole_or_not_at_all(transactional_db):
    add_then("a", lambda: add("b"))
    with pytest.raises(IntegrityError):
        add_then("c", lambda: add("a"))
    with pytest.raises(ZeroDivisionError):
        add_then("d", lambda: 1 / 0)
    add_then("e", lambda: None)
    assert sorted(Counter.objects.values_list("name", flat=True)) == ["a", "b", "e"]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has one writer at a time.")
@pytest.mark.parametrize(
    ("busy", "is_working", "pauses"),
    [(0.1, True, 0), (0.5, True, 1), (0.5, False, 0), (2, False, 1)],
)
def test_turns_pause_sooner_while_people_work(
    transactional_db, project, monkeypatch, busy, is_working, pauses
):
    project.workers.create(name="ann", last_seen=timezone.now() if is_working else None)
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: 0.0)
    for name, value in {"time": clock, "_busy": busy, "_last_turn_ended": 0.0}.items():
        monkeypatch.setattr(transactions, name, value)
    with transactions.turn():
        add("a")
    assert len(slept) == pauses
