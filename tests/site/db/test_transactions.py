import pytest
from django.db import IntegrityError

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
