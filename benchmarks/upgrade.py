"""Upgrading a site that the last release filled with 1,000,000 labels of simulated workers."""

import json
import time
from pathlib import Path

from inference.replay.simulation import SimulatedCrowd
from tests.stack.site import Site

from . import release
from .report import table
from .stack import running_site
from .throughput import WORKERS, create, upload_labels

_TASKS, _OVERLAP = 100_000, 10
_DELIVERIES = "SELECT count(*) FROM crowdqa_delivery"
# These read the labels, the results and the deliveries, before the upgrade and after it.
_BEFORE = (
    "SELECT count(*), sum(task_id * CAST(choice AS integer)) FROM crowdqa_label",
    "SELECT task_id, label, closed FROM crowdqa_consensus ORDER BY task_id",
    _DELIVERIES,
)
_AFTER = (
    "SELECT count(*), sum(task_id * CAST(answers ->> '$KEY' AS integer)) FROM crowdqa_label",
    "SELECT task_id, label, task.closed FROM crowdqa_consensus task "
    "JOIN crowdqa_estimate USING (task_id) ORDER BY task_id",
    _DELIVERIES,
)


def _measure(site: Site, key: str) -> list[str]:
    create(site, "p", _TASKS)
    # The crowd is good enough that many tasks close, and so could be announced again.
    upload_labels(site, "p", SimulatedCrowd.draw(tasks=_TASKS, workers=WORKERS), _OVERLAP)
    site.post("/projects/p/webhooks", {"url": f"{site.url}/nowhere"})
    for process in (site.web, site.worker, site.beat):
        process.stop()
    before = list(map(site.sql, _BEFORE))
    state = [query.replace("$KEY", key) for query in _AFTER]
    del site.environment["PYTHONPATH"]
    start = time.perf_counter()
    site.command("migrate")
    seconds, after = time.perf_counter() - start, list(map(site.sql, state))
    site.command("refit", "p")
    was = {pk: label for pk, label, closed in before[1] if closed}
    now = {pk: label for pk, label, closed in site.sql(state[1]) if closed}
    sent = [body for (body,) in site.sql("SELECT body FROM crowdqa_delivery")]
    keys = {task["task"] for body in sent for task in json.loads(body)["data"].get("tasks", ())}
    ids = dict(site.sql("SELECT key, id FROM crowdqa_task"))
    again = sum(was.get(ids[key]) == now[ids[key]] for key in keys)
    return [
        f"{seconds:.0f} s",
        "yes" if before == after else "NO",
        f"{len(was):,}",
        f"{len(was.keys() - now.keys()):,}",
        f"{again:,}",
        f"{len(keys) - again:,}",
    ]


def run(data: Path) -> None:
    rows = []
    with release.checked_out() as source:
        for name, embedded in (("PostgreSQL", False), ("SQLite", True)):
            with running_site(embedded=embedded, PYTHONPATH=str(source)) as site:
                rows.append([name, *_measure(site, '$."0"' if embedded else "0")])
    header = ["", "migrate", "labels, results and deliveries unchanged", "closed before"]
    table([*header, "reopened", "announced again", "announced as newly closed or changed"], rows)
