"""The first release could store a label just as its choice was removed."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from tests.stack.site import program


def test_an_upgrade_brings_the_choice_back_retired(tmp_path):
    dump = Path(__file__).with_name("database-1.sql").read_text("utf-8")
    environment = {
        **os.environ,
        "DJANGO_SETTINGS_MODULE": "crowdqa.standalone.settings",
        "CROWDQA_DATA_DIR": str(tmp_path),
        "DATABASE_URL": "",
    }
    with closing(sqlite3.connect(tmp_path / "crowdqa.sqlite3")) as database:
        database.executescript(dump + "UPDATE crowdqa_label SET choice = 'gone' WHERE id = 1;")
        # The later migrations are slow, and test_released_database.py covers them.
        migrate = [program("crowdqa"), "migrate", "crowdqa", "0005_refit_and_stray_labels"]
        subprocess.run(migrate, env=environment, check=True)
        [(choice, choices, retired)] = database.execute(
            "SELECT choice, project.choices, retired_choices FROM crowdqa_label label "
            "JOIN crowdqa_project project ON project.id = project_id WHERE label.id = 1"
        )
    assert (choice, json.loads(choices)[-1], json.loads(retired)) == ("gone", "gone", ["gone"])
