"""PostgreSQL's statistics may predate a project, and rows must not be read in pairs for that."""

import io

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from crowdqa.formats import TaskRecord, read
from crowdqa.services.tasks import tasks
from crowdqa.services.transfer import archives, imports
from tests.site.helpers import add_labels, ask, content, new_project

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="PostgreSQL's planner")

# Enough that no table is only a few pages, which PostgreSQL rightly reads whole.
TASKS = 5000


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def rows_read():
    """By this transaction so far."""
    return sql("SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables")


def rows_known(table):
    return sql(f"SELECT reltuples FROM pg_class WHERE relname = 'crowdqa_{table}'")


def half_labelled(slug, size, **settings):
    project = new_project(slug, size, **settings)
    add_labels(project, [(task, "ann", "no") for task in range(size // 2)])
    return project


def never_analysed():
    """Undo what autovacuum made of earlier tests. The locks keep it out of this one."""
    connection.check_constraints()
    sql("TRUNCATE crowdqa_project CASCADE")
    sql("DELETE FROM pg_statistic WHERE starelid::regclass::text ~ '^crowdqa_'")


def analysed_after_a_failed_import():
    never_analysed()
    with transaction.atomic():
        half_labelled("earlier", TASKS)
        transaction.set_rollback(True)
    sql("ANALYZE")


def analysed_with_another_project():
    never_analysed()
    half_labelled("earlier", 2 * TASKS)
    sql("ANALYZE")


HISTORIES = [never_analysed, analysed_after_a_failed_import, analysed_with_another_project]


@pytest.mark.parametrize("history", HISTORIES)
def test_finding_a_task_in_a_new_project_reads_few_rows(history):
    history()
    project = half_labelled("p", TASKS)
    for among in (None, [str(n) for n in range(0, TASKS, 10)]):
        with transaction.atomic():
            before = rows_read()
            assert int(ask(project, "ann", among=among).task.key) >= TASKS // 2
            # For a tenth of the tasks, each end of the shortlist may rightly read three tables.
            assert 0 < rows_read() - before < (6 if among else 2) * TASKS
            transaction.set_rollback(True)


@pytest.mark.parametrize("history", HISTORIES[:2])
def test_an_import_does_not_read_the_project_again_for_each_batch(history):
    history()
    project, size = new_project(size=0), 3 * TASKS
    text = "task,worker,label\n" + "".join(f"{task},ann,no\n" for task in range(size))
    before = rows_read()
    summary = imports.store(project=project, dataset=read(io.BytesIO(text.encode()), name="a.csv"))
    assert summary[:4] == (size, 0, size, 0)
    assert 0 < rows_read() - before < 20 * size


def test_a_restored_project_is_known_to_the_planner(api, owner, tmp_path):
    half_labelled("p", 1000, requester=owner)
    (tmp_path / "p.zip").write_bytes(content(api.get("/projects/p/archive.zip")))
    never_analysed()
    archives.restore(path=tmp_path / "p.zip")
    assert [rows_known(table) for table in ("task", "consensus", "label")] == [1000, 1000, 500]


def test_an_import_does_not_wait_for_one_that_is_analysing():
    other = connection.copy()
    try:
        other.cursor().execute("BEGIN; ANALYZE crowdqa_task, crowdqa_consensus")
        sql("SET LOCAL lock_timeout = '5s'")
        with CaptureQueriesContext(connection) as queries:
            assert new_project(size=300).ledger.tasks == 300
    finally:
        other.close()
    assert any(query["sql"].startswith("ANALYZE") for query in queries)


def test_small_batches_add_up_to_an_analysis():
    never_analysed()
    project = new_project(size=0)
    for start in range(0, 2000, 50):
        tasks.add(project=project, records=[TaskRecord(str(n)) for n in range(start, start + 50)])
    assert rows_known("task") >= 1000


def test_a_table_that_grew_little_is_not_analysed():
    never_analysed()
    sql("UPDATE pg_class SET reltuples = 1e6 WHERE relname = 'crowdqa_task'")
    new_project(size=300)
    assert (rows_known("task"), rows_known("consensus")) == (1e6, 300)
