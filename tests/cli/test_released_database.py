"""What users stored with a release must open, whole, after every later migration.

Each dump was made with its release, from the projects of tests/site/furnished.py. Never make one
again: add another beside it.
"""

import csv
import io
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.stack.site import program

# Caches that a migration may empty, since the job rebuilds them.
REBUILT = {
    "consensus",
    "skill",
    "queue",
    "change",
    "modelstate",
    "summary",
    "question",
    "hint",
    "training",
    "counter",
    "itemanalysis",
    "estimate",
    "questionskill",
    "questionsummary",
    "sourceskill",
    "sourcesummary",
    # These hold nothing for long.
    "claim",
    "stagedbatch",
}


def columns(database, table):
    return ", ".join(f"[{row[1]}]" for row in database.execute(f"PRAGMA table_info({table})"))


@pytest.mark.parametrize(("version", "rule"), [(1, ("confidence", None)), (2, ("balanced", 30))])
def test_it_migrates_with_every_row_and_gives_the_same_results(version, rule, tmp_path):
    dump = Path(__file__).with_name(f"database-{version}.sql")

    def crowdqa(*arguments):
        environment = {
            **os.environ,
            "DJANGO_SETTINGS_MODULE": "crowdqa.standalone.settings",
            "CROWDQA_DATA_DIR": str(tmp_path),
            "DATABASE_URL": "",
        }
        done = subprocess.run(
            [program("crowdqa"), *arguments], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return list(csv.DictReader(io.StringIO(done.stdout)))

    with closing(sqlite3.connect(tmp_path / "crowdqa.sqlite3")) as database:
        database.executescript(dump.read_text("utf-8"))
        names = database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'crowdqa_%'"
        ).fetchall()
        queries = [
            f"SELECT {columns(database, name)} FROM {name} ORDER BY 1"
            for (name,) in names
            if name.removeprefix("crowdqa_") not in REBUILT
        ]
        before = [database.execute(query).fetchall() for query in queries]
        assert all(before)
        crowdqa("migrate")
        assert [database.execute(query).fetchall() for query in queries] == before
        rules = database.execute("SELECT DISTINCT stopping, wait_minutes FROM crowdqa_project")
        assert rules.fetchall() == [rule]
        still_agreed = database.execute(
            "SELECT DISTINCT consented_at >= consent_since FROM crowdqa_worker "
            "JOIN crowdqa_project project ON project.id = project_id WHERE consented_at NOT NULL"
        )
        assert still_agreed.fetchall() == [(True,)]

        closed = "SELECT task_id, label, closed FROM crowdqa_consensus WHERE closed <> ''"
        sent, was_closed = "SELECT body FROM crowdqa_delivery", database.execute(closed).fetchall()
        announced = database.execute(sent).fetchall()
        crowdqa("refit", "p")
        assert database.execute(closed).fetchall() == was_closed != []
        assert database.execute(sent).fetchall() == announced
    labels = {row["task"]: row["label"] for row in crowdqa("export", "p")}
    assert labels == {"0": "no", "1": "", "2": "yes", "'=own\n": "b", "cat": "yes"}
    assert [
        (row["worker"], row["score"], row["passed"]) for row in crowdqa("export", "t", "scores")
    ] == [("cy", "3", "true")]
    if version > 1:
        names = ("spam", "topics", "stars", "better")
        [row] = (row for row in crowdqa("export", "f") if row["task"] == "3")
        assert [row[f"{name}.label"] for name in names] == ["yes", "price", "2", "left"]
