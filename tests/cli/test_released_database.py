"""What users stored with a release must open, whole, after every later migration.

Each dump was made with its release, from the projects of tests/site/furnished.py. Never make one
again: add another beside it. For PostgreSQL, its rows are copied into that release's tables.
"""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.stack.servers import Postgres
from tests.stack.site import program

HERE = Path(__file__).parent
LAST_MIGRATION = {1: "0001_initial", 2: "0015_eight_decimals"}
# A migration may empty these, since the job rebuilds them or they hold nothing for long.
REBUILT = {
    *("consensus", "skill", "queue", "change", "modelstate", "summary", "question", "hint"),
    *("training", "counter", "itemanalysis", "estimate", "questionskill", "questionsummary"),
    *("sourceskill", "sourcesummary", "claim", "stagedbatch"),
}
# These columns have moved or changed their shape. The test checks what became of them.
MOVED = {
    "label": {"choice", "other_answers"},
    "formerlabel": {"choice", "other_answers"},
    "practiceanswer": {"choice"},
    "task": {"gold", "gold_source", "choices"},
    "worker": {"carried"},
    "certification": {"question", "size", "created_at"},
    "guidelines": {"choice_descriptions", "choice_examples"},
    "project": {
        *("questions", "choices", "retired_choices"),
        *("choice_descriptions", "choice_examples", "text_model"),
    },
}
RENAMED_TABLES = {"crowdqa_audit": "crowdqa_sample", "crowdqa_audititem": "crowdqa_sampleitem"}
RENAMED_COLUMNS = {"audititem": {"audit_id": "sample_id", "auditor": "reviewer"}}
# `migrate` would take an empty database through the squashed migration, and past the release.
CREATE_TABLES = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor, MigrationLoader
executor = MigrationExecutor(connection)
executor.loader = MigrationLoader(connection, replace_migrations=False)
executor.migrate([*executor.loader.graph.leaf_nodes("auth"), ("crowdqa", "{}")])
"""
# Ann is given the first task, and has not answered it when the site is upgraded.
HOLD_A_TASK = """
    INSERT INTO crowdqa_assignment (task_id, worker_id, state, leased_at, expires_at)
    VALUES (1, 3, 'leased', '2026-12-29 12:00:00', '2999-01-01 00:00:00');
    UPDATE crowdqa_task SET taken = taken + 1 WHERE id = 1;
"""
# In the certification that is under way, one task's gold came from Review, and a worker has
# checked a task that they labelled. Neither counts as a check any more.
CHECK_WITHOUT_INDEPENDENCE = """
    UPDATE crowdqa_task SET gold_source = 'review' WHERE id = 1;
    UPDATE crowdqa_frozenresult SET answered = 1, answer = 'yes', auditor = 'owner' WHERE id = 4;
    UPDATE crowdqa_frozenresult SET answered = 1, answer = 'yes', auditor = (
        SELECT name FROM crowdqa_worker JOIN crowdqa_label ON worker_id = crowdqa_worker.id
        WHERE task_id = 3
    ) WHERE id = 2;
"""
FROZEN = """
    SELECT question, {size}, created_at, task_id, "key", label, confidence, item.edited,
        item.gold, answered, answer, {reviewer}, answered_at
    FROM {items} ORDER BY item.id
"""
FROZEN_BEFORE = FROZEN.format(
    size="size",
    reviewer="auditor",
    items="crowdqa_frozenresult item JOIN crowdqa_certification c ON c.id = certification_id",
)
FROZEN_AFTER = FROZEN.format(
    size="population",
    reviewer="reviewer",
    items="crowdqa_sampleitem item JOIN crowdqa_sample s ON s.id = item.sample_id "
    "JOIN crowdqa_certification c ON c.sample_id = s.id",
)


@pytest.fixture(scope="module")
def postgres(needs_programs):
    with needs_programs():
        server = Postgres()
    yield server
    server.close()


def tables_of(dump):
    names = dump.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    return {
        name: [row[1] for row in dump.execute(f"PRAGMA table_info({name})")]
        for (name,) in names
        if name.startswith("crowdqa_") or name == "auth_user"
    }


def copy_rows(dump, database):
    with database.transaction(), database.cursor() as cursor:
        for table, columns in tables_of(dump).items():
            listed = ", ".join(f'"{name}"' for name in columns)
            with cursor.copy(f"COPY {table} ({listed}) FROM STDIN") as stream:
                for row in dump.execute(f"SELECT {listed} FROM {table}"):
                    stream.write_row(row)
            if "id" in columns:
                cursor.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), 10000)")


def lasting_rows(database, tables, *, migrated=False):
    found = {}
    for table, columns in tables.items():
        name = table.removeprefix("crowdqa_")
        if name not in REBUILT and name not in ("gold", "frozenresult"):
            kept = [one for one in columns if one not in MOVED.get(name, ())]
            if migrated:
                table = RENAMED_TABLES.get(table, table)
                kept = [RENAMED_COLUMNS.get(name, {}).get(one, one) for one in kept]
            listed = ", ".join(f'"{one}"' for one in kept)
            found[name] = database.execute(f"SELECT {listed} FROM {table} ORDER BY 1").fetchall()
    return found


def moved_rows(dump, version):
    """Return the labels, gold and closed tasks of a dump, in the shapes that they should get."""
    others = "other_answers" if version > 1 else "NULL"
    labels = {
        str(pk): json.loads(rest or "{}") | ({"0": main} if main else {})
        for pk, main, rest in dump.execute(f"SELECT id, choice, {others} FROM crowdqa_label")
    }
    gold = "SELECT id, 0, gold, gold_source FROM crowdqa_task WHERE gold <> ''"
    gold += " UNION SELECT task_id, question, cell, source FROM crowdqa_gold" * (version > 1)
    closed = dump.execute("SELECT task_id, closed FROM crowdqa_consensus WHERE closed <> ''")
    return labels, sorted(map(list, dump.execute(gold))), {str(pk): why for pk, why in closed}


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
@pytest.mark.parametrize(("version", "rule"), [(1, ("confidence", None)), (2, ("balanced", 30))])
def test_it_migrates_with_every_row_and_goes_on_working(version, rule, engine, tmp_path, request):
    url = request.getfixturevalue("postgres").new_database() if engine == "postgresql" else ""

    def crowdqa(*arguments):
        environment = {
            **os.environ,
            "DJANGO_SETTINGS_MODULE": "crowdqa.standalone.settings",
            "CROWDQA_DATA_DIR": str(tmp_path),
            "DATABASE_URL": url,
        }
        done = subprocess.run(
            [program("crowdqa"), *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    dump = sqlite3.connect(tmp_path / ("dump.sqlite3" if url else "crowdqa.sqlite3"))
    dump.executescript((HERE / f"database-{version}.sql").read_text("utf-8") + HOLD_A_TASK)
    dump.executescript(CHECK_WITHOUT_INDEPENDENCE * (version > 1))
    tables, (labels, gold, closed) = tables_of(dump), moved_rows(dump, version)
    [(deliveries,)] = dump.execute("SELECT count(*) FROM crowdqa_delivery")
    with closing(dump), closing(psycopg.connect(url, autocommit=True) if url else dump) as database:
        if url:
            create = CREATE_TABLES.format(LAST_MIGRATION[version])
            crowdqa("shell", "--no-imports", "--command", create)
            copy_rows(dump, database)
        before = lasting_rows(database, tables)
        assert all(before.values())
        frozen = list(map(list, database.execute(FROZEN_BEFORE))) if version > 1 else []
        crowdqa("migrate")
        if frozen:
            frozen[0][8], frozen[1][9:12] = False, [False, "", ""]
        assert list(map(list, database.execute(FROZEN_AFTER))) == frozen
        after = lasting_rows(database, tables, migrated=True)
        # The text model becomes a source, and certifications get samples. Those rows come last.
        for name in after.keys() & {"source", "prediction", "audit", "audititem"}:
            del after[name][len(before[name]) :]
        assert after == before
        rules = database.execute("SELECT DISTINCT stopping, wait_minutes FROM crowdqa_project")
        assert rules.fetchall() == [rule]
        still_agreed = database.execute(
            "SELECT DISTINCT consented_at >= consent_since FROM crowdqa_worker "
            "JOIN crowdqa_project project ON project.id = project_id WHERE consented_at IS NOT NULL"
        )
        assert still_agreed.fetchall() == [(True,)]

    script = f"import runpy; runpy.run_path({str(HERE / 'use_upgraded_site.py')!r})"
    found = json.loads(crowdqa("shell", "--no-imports", "--command", script))
    assert (found["labels"], found["gold"]) == (labels, gold)
    assert found["choices"]["p"] == ["no", "yes"]
    for state in (found["migrated"], found["refitted"]):
        assert state["closed"] == closed != {}
        assert state["deliveries"] == deliveries
        results = {row["task"]: row for row in state["results"]["p"]}
        answers = {task: row["label"] for task, row in results.items()}
        assert answers == {"0": "no", "1": None, "2": "yes", "=own\n": "b", "cat": "yes"}
        assert list(results["=own\n"]["posterior"]) == ["a", "b", "c"]
        if version > 1:
            [row] = (row for row in state["results"]["f"] if row["task"] == "3")
            names = ("spam", "topics", "stars", "better")
            assert [row[f"{name}.label"] for name in names] == ["yes", "price", "2", "left"]
    assert found["verified"] == [True] * (version > 1)
    assert found["completed"] == [True] * (version > 1)
    assert [(row["worker"], row["score"], row["passed"]) for row in found["scores"]] == [
        ("cy", 3, True)
    ]
    assert found["answered"] == {"0": "no"}
