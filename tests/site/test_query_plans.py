"""PostgreSQL has no statistics on a new project, and must not read rows in pairs because of it."""

import io

import pytest
from django.db import connection

from crowdqa.formats import read
from crowdqa.services import imports
from tests.site.helpers import add_labels, ask, new_project

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="PostgreSQL's planner")

# Enough that no table is only a few pages, which PostgreSQL rightly reads whole.
TASKS = 5000


def rows_read():
    """By this transaction so far."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables")
        return cursor.fetchone()[0]


@pytest.mark.parametrize("among", [None, [str(n) for n in range(0, TASKS, 10)]])
def test_finding_a_task_in_a_new_project_reads_few_rows(among):
    project = new_project(size=TASKS)
    add_labels(project, [(task, "ann", "no") for task in range(TASKS // 2)])
    before = rows_read()
    assert int(ask(project, "ann", among=among).task.key) >= TASKS // 2
    assert 0 < rows_read() - before < 4 * TASKS


def test_an_import_does_not_read_the_project_again_for_each_batch():
    project, size = new_project(size=0), 3 * TASKS
    text = "task,worker,label\n" + "".join(f"{task},ann,no\n" for task in range(size))
    before = rows_read()
    summary = imports.store(project=project, study=read(io.BytesIO(text.encode()), name="a.csv"))
    assert summary == (size, 0, size, 0)
    assert 0 < rows_read() - before < 20 * size
