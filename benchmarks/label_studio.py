"""Everyday operations on the same 10,000 tasks, in crowdqa and in Label Studio.

Each runs as its own quickstart starts it, on SQLite and on loopback, and one client drives both.
"""

import csv
import io
import json
import os
import random
import secrets
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import httpx

from tests.stack.processes import Process, free_port, listening
from tests.stack.site import Site

from .peers import program
from .report import table
from .stack import running_site

PACKAGE = "label-studio~=1.23.0"
TASKS, LABELS, ROUNDS = 10_000, 60, 3
CHOICES = ("Good", "Bad")
_FORM = (
    '<View><Text name="text" value="$text"/><Choices name="label" toName="text">'
    + "".join(f'<Choice value="{choice}"/>' for choice in CHOICES)
    + "</Choices></View>"
)
# These keep Label Studio from calling any server.
_OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}


class _Server:
    """A server's process, with one kept-alive connection to it."""

    def __init__(self, process: Process, port: int, authorization: str, health: str) -> None:
        self.process, self._port, self._health = process, port, health
        self._connection = HTTPConnection("127.0.0.1", port, timeout=600)
        self._authorization = authorization

    def send(self, method: str, path: str, body: object = None) -> bytes:
        content = b"" if body is None else json.dumps(body).encode()
        return self._request(method, path, content, "application/json")

    def upload(self, path: str, file: bytes) -> Any:
        form = httpx.Request("POST", path, files={"file": ("tasks.csv", file)})
        return json.loads(self._request("POST", path, form.read(), form.headers["Content-Type"]))

    def _request(self, method: str, path: str, body: bytes, content_type: str) -> bytes:
        headers = {"Authorization": self._authorization, "Content-Type": content_type}
        self._connection.request(method, path, body, headers)
        response = self._connection.getresponse()
        content = response.read()
        if response.status >= 400:
            raise RuntimeError(f"{method} {path}: {response.status} {content[:300]!r}")
        return content

    def restart(self) -> None:
        self._connection.close()
        self.process.stop()
        self.process.start()
        self.process.wait_until(lambda: listening(self._port), seconds=900)
        self.send("GET", self._health)


class _Tool(Protocol):
    server: _Server

    def new_project(self) -> None: ...
    def import_file(self, file: bytes) -> None: ...
    def label_one(self) -> None: ...
    def export(self) -> bytes: ...


class _Crowdqa:
    def __init__(self, site: Site) -> None:
        self.server = _Server(site.web, site.port, f"Bearer {site.token}", "/healthz")

    def new_project(self) -> None:
        slug = secrets.token_hex(4)
        self.server.send("POST", "/api/v1/projects", {"slug": slug, "choices": CHOICES})
        self._path = f"/api/v1/projects/{slug}"

    def import_file(self, file: bytes) -> None:
        upload = self.server.upload(f"{self._path}/imports", file)
        while upload["state"] == "queued":
            time.sleep(0.02)
            upload = json.loads(self.server.send("GET", f"{self._path}/imports/{upload['id']}"))
        if upload["state"] != "done":
            raise RuntimeError(upload["message"])

    def label_one(self) -> None:
        lease = json.loads(self.server.send("POST", f"{self._path}/assignments", {"worker": "a"}))
        answer = {"label": random.choice(CHOICES)}
        self.server.send("PUT", f"/api/v1/assignments/{lease['id']}/label", answer)

    def export(self) -> bytes:
        return self.server.send("GET", f"{self._path}/consensus.csv?content=true")


class _LabelStudio:
    def __init__(self, server: _Server) -> None:
        self.server = server

    def new_project(self) -> None:
        body = {"title": secrets.token_hex(4), "label_config": _FORM}
        made = json.loads(self.server.send("POST", "/api/projects/", body))
        self._path = f"/api/projects/{made['id']}"

    def import_file(self, file: bytes) -> None:
        self.server.upload(f"{self._path}/import", file)

    def label_one(self) -> None:
        task = json.loads(self.server.send("GET", f"{self._path}/next/"))
        value = {"choices": [random.choice(CHOICES)]}
        result = {"from_name": "label", "to_name": "text", "type": "choices", "value": value}
        self.server.send("POST", f"/api/tasks/{task['id']}/annotations/", {"result": [result]})

    def export(self) -> bytes:
        query = "exportType=CSV&download_all_tasks=true"
        return self.server.send("GET", f"{self._path}/export?{query}")


@contextmanager
def _label_studio() -> Iterator[_Server]:
    port, token = free_port(), secrets.token_hex(20)
    with TemporaryDirectory() as folder:
        command = [
            *(str(program("label-studio", PACKAGE)), "start", "--no-browser"),
            *("--internal-host", "127.0.0.1", "--port", str(port), "--data-dir", folder),
            *("--username", "admin@example.com", "--password", secrets.token_hex(8)),
            *("--user-token", token, "--enable-legacy-api-token", "--log-level", "ERROR"),
        ]
        # Its own settings must be used, whatever the shell has chosen for crowdqa.
        own = {
            k: v for k, v in os.environ.items() if k not in ("DJANGO_SETTINGS_MODULE", "PYTHONPATH")
        }
        environment = own | _OFFLINE | {"LABEL_STUDIO_BASE_DATA_DIR": folder}
        process = Process(command, Path(folder, "server.log"), env=environment, cwd=folder)
        server = _Server(process, port, f"Token {token}", "/health/")
        try:
            server.restart()
            yield server
        finally:
            process.stop()


def tasks_file() -> bytes:
    """Return a CSV file of made-up texts, each about as long as a support ticket's subject."""
    rng, file = random.Random(0), io.StringIO()
    words = ["".join(rng.choices("abcdefghijklmnop", k=rng.randint(2, 9))) for _ in range(3000)]
    rows = ((f"t{n}", " ".join(rng.choices(words, k=20))) for n in range(TASKS))
    csv.writer(file).writerows([("id", "text"), *rows])
    return file.getvalue().encode()


def _seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def _round(tool: _Tool, file: bytes) -> dict[str, float]:
    def export() -> None:
        if (lines := tool.export().count(b"\n")) != TASKS + 1:
            raise RuntimeError(f"The export has {lines} lines.")

    tool.new_project()
    return {
        f"import {TASKS:,} tasks": _seconds(lambda: tool.import_file(file)),
        "get a task and answer it": statistics.mean(
            _seconds(tool.label_one) for _ in range(LABELS)
        ),
        "export with text": _seconds(export),
        "restart": _seconds(tool.server.restart),
    }


def run(_: Path) -> None:
    file = tasks_file()
    with running_site(embedded=True) as site, _label_studio() as theirs:
        tools = (_Crowdqa(site), _LabelStudio(theirs))
        rounds = [[_round(tool, file) for tool in tools] for _ in range(ROUNDS)]
    rows = []
    for name in rounds[0][0]:
        ours, peers = (statistics.median(one[side][name] for one in rounds) for side in (0, 1))
        rows.append([name, f"{1000 * ours:,.1f}", f"{1000 * peers:,.1f}", f"{peers / ours:.1f}"])
    table(["milliseconds", "crowdqa", "Label Studio", "times as fast"], rows)
