"""How often the web process waits for PostgreSQL during one label, counted on the wire."""

import socket
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from select import select

from tests.stack import compose
from tests.stack.processes import free_port

from .report import table
from .stack import Client, running_site

TASKS, LABELS, BATCH = 3000, 200, 20
_REQUESTER = """
from django.contrib.auth.models import User
from crowdqa.models import Project
Project.objects.get().requesters.add(User.objects.create_user("requester", is_staff=True))
"""


class _Relay:
    """Passes connections on to a port, and counts the replies that their clients wait for."""

    # Replies are held back this long, as on a network, so a client that need not wait sends on.
    _DELAY = 0.005

    def __init__(self, target: int) -> None:
        self.port, self.trips, self._target = free_port(), 0, target
        self._listener = socket.create_server(("127.0.0.1", self.port))
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                threading.Thread(target=self._pass_on, args=[client], daemon=True).start()

    def _pass_on(self, client: socket.socket) -> None:
        with suppress(OSError), client, socket.create_connection(("127.0.0.1", self._target)) as db:
            asked = False
            for one in (client, db):
                one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while ready := select([client, db], [], [])[0]:
                source = client if client in ready else db
                if source is db and asked and select([client], [], [], self._DELAY)[0]:
                    continue
                if not (data := source.recv(1 << 20)):
                    return
                self.trips += source is db and asked
                asked = source is client
                (db if asked else client).sendall(data)


def _per_label(relay: _Relay, client: Client, worker: int, pause: float) -> float:
    def label() -> None:
        client.answer(client.ask("p", worker), 0)
        time.sleep(pause)

    for _ in range(20):  # The connection is opened, and its statements are prepared.
        label()
    before = relay.trips
    for _ in range(LABELS):
        label()
    return (relay.trips - before) / LABELS


def _per_label_in_batches(relay: _Relay, client: Client, worker: int) -> float:
    held = client.batch("p", worker, BATCH, [])
    before = relay.trips
    for _ in range(LABELS // BATCH):
        held = client.batch("p", worker, BATCH, [(lease, 0) for lease in held])
    return (relay.trips - before) / LABELS


def run(_: Path) -> None:
    with running_site() as site:
        assert site.postgres
        site.post("/projects", {"slug": "p", "choices": ["0", "1"]})
        site.post("/projects/p/tasks", [{"id": str(n), "text": f"Task {n}"} for n in range(TASKS)])
        site.command("shell", "--command", _REQUESTER)
        site.token = site.command("token", "requester").strip()
        with closing(_Relay(site.postgres.port)) as relay:
            # Only the web process goes through the relay, since Celery's have started already.
            direct, relayed = f":{site.postgres.port}/", f":{relay.port}/"
            url = site.environment["DATABASE_URL"].replace(direct, relayed)
            site.environment = site.environment | {"DATABASE_URL": url, "WEB_CONCURRENCY": "1"}
            site.web.stop()
            site.web = site.process("relayed", compose.command("web", site.port))
            site.start_web()
            client = Client(site)
            rows = {
                "one at a time, without a pause": _per_label(relay, client, 1, pause=0.0),
                "one at a time, on a quiet site": _per_label(relay, client, 2, pause=0.15),
                f"in batches of {BATCH}": _per_label_in_batches(relay, client, 3),
            }
            assigned = {"workers": ["4"], "filter": "search=Task 2"}
            site.post("/projects/p/allocations", assigned)
            rows["of assigned tasks, without a pause"] = _per_label(relay, client, 4, pause=0.0)
    table(["a label", "round trips"], ([name, f"{trips:.1f}"] for name, trips in rows.items()))
