"""How long the requester's pages take on a large project."""

import re
import time
from pathlib import Path
from statistics import median

import httpx
import numpy as np

from inference.replay.simulation import SimulatedCrowd
from tests.stack.site import Site

from .report import table
from .stack import running_site

_TASKS, _OVERLAP = 100_000, 3
_PAGES = {
    "overview": "project/1/overview/",
    "review": "project/1/review/",
    "workers": "worker/?project__id__exact=1",
}


def run(data: Path) -> None:
    rows = []
    for name, embedded in (("PostgreSQL", False), ("SQLite", True)):
        with running_site(embedded=embedded) as site:
            _fill(site)
            with logged_in(site) as client:
                # In a small crowd the overview must also count stuck tasks, its slow case.
                for worker in range(_OVERLAP):
                    site.post("/projects/large/assignments", {"worker": str(worker)})
                rows.append([name, *(_milliseconds(client, path) for path in _PAGES.values())])
    table([f"{_TASKS:,} tasks, {_TASKS * _OVERLAP:,} labels", *_PAGES], rows)


def _fill(site: Site) -> None:
    site.post("/projects", {"slug": "large", "choices": ["0", "1"], "auto_pause": False})
    site.post("/projects/large/tasks", [{"id": str(task), "text": "…"} for task in range(_TASKS)])
    labels = np.array(SimulatedCrowd.draw(tasks=_TASKS, workers=_OVERLAP + 1).labels(_OVERLAP)).T
    for part in np.array_split(labels, _OVERLAP):
        site.post(
            "/projects/large/labels",
            [{"task": q, "worker": p, "label": r} for q, p, r in part.tolist()],
        )
    site.wait_for_model("large", 600)
    if site.postgres:
        site.sql("VACUUM ANALYZE")  # as it would soon do by itself


def logged_in(site: Site) -> httpx.Client:
    script = (
        "from django.test import Client; client = Client(); "
        "client.force_login(User.objects.get()); print(client.cookies)"
    )
    session = re.findall(r"sessionid=(\w+)", site.command("shell", "-c", script))[0]
    return httpx.Client(
        base_url=f"{site.url}/admin/crowdqa/", cookies={"sessionid": session}, timeout=60
    )


def _milliseconds(client: httpx.Client, path: str) -> str:
    times = []
    for _ in range(9):
        start = time.perf_counter()
        client.get(path).raise_for_status()
        times.append(1000 * (time.perf_counter() - start))
    return f"{median(times):.0f} ms"
