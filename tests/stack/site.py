"""A standalone site, started as its users start it."""

import csv
import io
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any, Self

import httpx
import psycopg

from crowdqa.cli import aggregate

from . import compose
from .migrated import migrated_sqlite
from .processes import Process, free_port, listening, wait_for
from .servers import Postgres, Redis


def program(name: str) -> str:
    return str(Path(sys.executable).with_name(name))


class Site:
    """On SQLite and a thread, or given PostgreSQL, on that with Redis, Celery and beat.

    With `gunicorn`, the web server too is the compose file's. With `apart`, each process has its
    own data, working and temporary folders, as it would on a machine of its own.

    A site on SQLite starts from a copy of a migrated database, unless its data folder exists.
    """

    def __init__(
        self,
        folder: Path,
        postgres: Postgres | None = None,
        *,
        gunicorn: bool = False,
        apart: bool = False,
        lease: int = 3,
        **variables: str,
    ) -> None:
        self.folder, self.port, self.postgres = folder, free_port(), postgres
        self.url = f"http://127.0.0.1:{self.port}"
        self.redis = Redis(folder) if postgres else None
        self.environment = {
            **os.environ,
            **(compose.environment() if gunicorn else {}),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "DJANGO_SETTINGS_MODULE": "crowdqa.standalone.settings",
            "CROWDQA_DATA_DIR": str(folder / "data"),
            "CROWDQA_JOB_LEASE_SECONDS": str(lease),
            "DATABASE_URL": postgres.new_database() if postgres else "",
            "XDG_RUNTIME_DIR": str(folder),  # for gunicorn's control socket
            "CROWDQA_ALLOW_PRIVATE_WEBHOOKS": "true",
            "CROWDQA_ALLOW_PRIVATE_MODELS": "true",
            "REDIS_URL": self.redis.url if self.redis else "",
            "CROWDQA_S3_BUCKET": "",
            "CROWDQA_S3_ENDPOINT": "",
            **variables,
        }
        self._gunicorn, self._apart, self._processes = gunicorn, apart, list[Process]()
        serve = f"crowdqa serve --port {self.port}"
        self.web = self.process("web", compose.command("web", self.port) if gunicorn else serve)
        self.worker = self.process("worker", compose.command("worker", self.port))
        self.beat = self.process("beat", compose.command("beat", self.port))

    def __enter__(self) -> Self:
        if not self.postgres and not (data := self.folder / "data").exists():
            data.mkdir(mode=0o700)
            shutil.copy(migrated_sqlite(), data / "crowdqa.sqlite3")
        try:
            self.start_web()
            if self._gunicorn:
                self.command("createsuperuser", "--no-input", "--username=admin", "--email=")
            if self.redis:
                self.redis.start()
                self.worker.start()
                self.beat.start()
            self.token = self.command("token", "admin").strip()
            self.api = self.client()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for process in [*self._processes, *([self.redis.process] if self.redis else [])]:
            process.stop()

    def process(self, name: str, command: str | list[str]) -> Process:
        """Not yet started. It is stopped with the site."""
        folder, environment = self.folder, self.environment
        if self._apart:
            (folder := self.folder / name).mkdir()
            environment = environment | {
                "CROWDQA_DATA_DIR": f"{folder}/data",
                "TMPDIR": str(folder),
            }
        process = Process(
            command.split() if isinstance(command, str) else command,
            self.folder / f"{name}.log",
            env=environment,
            cwd=folder,
        )
        self._processes.append(process)
        return process

    def start_web(self) -> None:
        # The children of a killed server hold its port for a moment longer.
        wait_for(lambda: not listening(self.port), "the port to be free")
        self.web.start()
        self.web.wait_until(
            lambda: listening(self.port) and httpx.get(f"{self.url}/healthz", timeout=60).is_success
        )

    def client(self) -> httpx.Client:
        return httpx.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=300,
            # Under gunicorn's 2 seconds, or it may close a connection just as it is used again.
            limits=httpx.Limits(keepalive_expiry=1),
        )

    def command(self, *arguments: str) -> str:
        done = subprocess.run(
            [program("crowdqa"), *arguments],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def cold_fit(self, labels: Path) -> list[dict[str, str]]:
        """Return what `crowdqa aggregate` makes of a file, without starting a process for it."""
        aggregate.main([str(labels), "--output", str(path := self.folder / "cold.csv")])
        with path.open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    @property
    def password(self) -> str:
        return str(re.findall(r"password (\S+) \(shown", self.web.log.read_text())[0])

    def connect(self) -> Any:
        if self.postgres:
            # The address may be a pooler's, where a prepared statement would get lost.
            url = self.environment["DATABASE_URL"]
            return psycopg.connect(url, autocommit=True, prepare_threshold=None)
        path = self.folder / "data" / "crowdqa.sqlite3"
        return sqlite3.connect(path, timeout=60, isolation_level=None)

    def sql(self, statement: str) -> list[Any]:
        with closing(self.connect()) as database:
            cursor = database.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def post(self, path: str, body: Any) -> Any:
        response = self.api.post(path, json=body)
        if not response.is_success:
            raise RuntimeError(f"{response.status_code}: {response.text[:1000]}")
        return response.json() if response.content else None

    def progress(self, slug: str) -> Any:
        return self.api.get(f"/projects/{slug}/progress").raise_for_status().json()

    def table(self, slug: str, name: str = "consensus") -> list[dict[str, str]]:
        return list(
            csv.DictReader(
                io.StringIO(self.api.get(f"/projects/{slug}/{name}.csv").raise_for_status().text)
            )
        )

    def wait_for_model(self, slug: str, seconds: float = 90) -> None:
        """Wait until the model has seen every change and has been refitted."""
        query = (
            "SELECT 1 FROM crowdqa_modelstate s JOIN crowdqa_project p ON p.id = s.project_id "
            f"WHERE slug = '{slug}' AND consistent AND refit_at IS NULL "
            "AND NOT EXISTS (SELECT 1 FROM crowdqa_change c WHERE c.project_id = p.id)"
        )
        self.wait_for_row(query, f"{slug} to be refitted", seconds)

    def wait_for_row(self, query: str, what: str, seconds: float = 120) -> None:
        # A new connection for each try would keep PostgreSQL busy.
        with closing(self.connect()) as database:
            wait_for(lambda: database.execute(query).fetchall(), what, seconds)
