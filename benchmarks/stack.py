"""A production-like site for the benchmarks, and a client that costs little beside it."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests.stack.servers import Postgres
from tests.stack.site import Site


@contextmanager
def running_site(*, embedded: bool = False, **variables: Any) -> Iterator[Site]:
    with TemporaryDirectory() as folder:
        if embedded:
            # The site then makes its own tables. The last release can't start from today's.
            Path(folder, "data").mkdir(mode=0o700)
            with Site(Path(folder), lease=30, **variables) as site:
                yield site
        else:
            with (
                closing(Postgres(durable=True)) as postgres,
                Site(Path(folder), postgres, gunicorn=True, lease=30, **variables) as site,
            ):
                yield site


def worst_lag(site: Site, slug: str, seconds: float) -> float:
    """Return the longest that any label waited for the model, sampled five times a second."""
    age = (
        "extract(epoch FROM now() - min(c.created_at))"
        if site.postgres
        else "86400 * (julianday('now') - julianday(min(c.created_at)))"
    )
    query = f"SELECT {age} FROM crowdqa_change c "
    query += f"JOIN crowdqa_project p ON p.id = project_id WHERE slug = '{slug}'"
    end, worst = time.perf_counter() + seconds, 0.0
    with closing(site.connect()) as database:
        while time.perf_counter() < end:
            worst = max(worst, float(database.execute(query).fetchall()[0][0] or 0))
            time.sleep(0.2)
    return worst


class Client:
    """One kept-alive connection. The load comes from the same cores that serve it."""

    def __init__(self, site: Site) -> None:
        self._connection = HTTPConnection("127.0.0.1", site.port, timeout=60)
        self._headers = {
            "Authorization": f"Bearer {site.token}",
            "Content-Type": "application/json",
        }

    def ask(self, slug: str, worker: int, **more: object) -> Any:
        return self._send("POST", f"/projects/{slug}/assignments", {"worker": str(worker), **more})

    def answer(self, lease: Any, label: int) -> None:
        self._send("PUT", f"/assignments/{lease['id']}/label", {"label": str(label)})

    def batch(self, slug: str, worker: int, count: int, answers: list[tuple[Any, int]]) -> Any:
        """Answer these leases, and return the next."""
        said = [{"id": lease["id"], "label": str(label)} for lease, label in answers]
        body = {"worker": str(worker), "count": count, "answers": said}
        done = self._send("POST", f"/projects/{slug}/assignments/batch", body)
        if refused := [row for row in done["results"] if row["status"] != 200]:
            raise RuntimeError(refused[0])
        return done["assignments"]

    def _send(self, method: str, path: str, body: object, *, again: bool = True) -> Any:
        try:
            self._connection.request(
                method, f"/api/v1{path}", json.dumps(body).encode(), self._headers
            )
            response = self._connection.getresponse()
        except ConnectionError:
            # The server closes idle connections, and both requests are safe to repeat.
            self._connection.close()
            if not again:
                raise
            return self._send(method, path, body, again=False)
        content = response.read()
        if response.status >= 400:
            raise RuntimeError(f"{method} {path}: {response.status} {content[:300]!r}")
        return json.loads(content) if content else None
