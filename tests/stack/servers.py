"""Throwaway PostgreSQL, Redis and S3."""

import os
import shutil
import signal
import subprocess
import tempfile
from itertools import count
from pathlib import Path
from typing import Any

import psycopg
import redis

from .processes import Process, free_port, listening


class MissingProgramError(Exception):
    pass


def find(program: str, package: str, installer: str = "apt install") -> str:
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))),
    ]
    if path := shutil.which(program, path=os.pathsep.join(folders)):
        return path
    raise MissingProgramError(f"{program} is not installed: `{installer} {package}` brings it.")


class Postgres:
    def __init__(self, port: int | None = None, *, durable: bool = False) -> None:
        initdb = Path(find("initdb", "postgresql")).resolve()
        self.port = port or free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="crowdqa-postgres-"))
        self._databases = count()
        owner: dict[str, Any] = {"cwd": self._folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self._folder, "nobody")
            owner["user"] = "nobody"
        data = str(self._folder / "data")
        setup = [
            str(initdb),
            data,
            "-U",
            "crowdqa",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        ]
        subprocess.run(setup, check=True, capture_output=True, **owner)
        options = [
            "-D",
            data,
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
            *([] if durable else ["-F"]),
        ]
        self.process = Process(
            [str(initdb.with_name("postgres")), *options], self._folder / "log", **owner
        )
        self.start()

    def url(self, database: str = "postgres") -> str:
        return f"postgres://crowdqa@127.0.0.1:{self.port}/{database}"

    def start(self) -> None:
        self.process.start()
        self.process.wait_until(self._answers)

    def crash(self) -> None:
        self.process.stop(signal.SIGQUIT)

    def new_database(self) -> str:
        name = f"site{next(self._databases)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def close(self) -> None:
        self.crash()
        shutil.rmtree(self._folder)

    def _answers(self) -> bool:
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True


class Redis:
    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = Process(
            [find("redis-server", "redis-server"), *options], folder / "redis.log", cwd=folder
        )

    def start(self) -> None:
        self.process.start()
        self.process.wait_until(lambda: listening(self.port))

    def flush(self) -> None:
        with redis.Redis.from_url(self.url) as client:
            client.flushall()


class Bucket:
    """rclone's S3 server, which checks signatures, and keeps each object as a file."""

    def __init__(self, folder: Path) -> None:
        install = "micromamba install -c conda-forge"
        program = find("rclone", "rclone", install)
        servers = subprocess.run([program, "serve", "--help"], capture_output=True, text=True)
        if " s3 " not in servers.stdout:
            raise MissingProgramError(f"rclone is older than 1.65: `{install} rclone` is newer.")
        self.port, self._objects = free_port(), folder / "buckets" / "crowd"
        self._objects.mkdir(parents=True)
        options = ["--addr", f"127.0.0.1:{self.port}", "--auth-key", "tests,for-tests"]
        self.process = Process(
            [program, "serve", "s3", "--config", "", *options, str(self._objects.parent)],
            folder / "s3.log",
        )
        self.variables = {
            "CROWDQA_S3_BUCKET": "crowd/site",
            "CROWDQA_S3_ENDPOINT": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "tests",
            "AWS_SECRET_ACCESS_KEY": "for-tests",
            # So that boto3 looks nowhere else for credentials or settings.
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    def start(self) -> None:
        self.process.start()
        self.process.wait_until(lambda: listening(self.port))

    def put(self, key: str, content: bytes) -> None:
        """Add an object. Do that before the start, since the server keeps its listings."""
        (path := self._objects / key).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)

    def objects(self) -> list[Path]:
        # Not `rglob`, which fails if a folder is deleted under it.
        return [Path(folder, name) for folder, _, names in os.walk(self._objects) for name in names]
