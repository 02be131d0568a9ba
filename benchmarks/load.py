"""A bounded load on loopback: 200 active workers on a large project, beside a small one."""

import signal
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from threading import local

import numpy as np

from inference.replay.simulation import SimulatedCrowd
from tests.stack.site import Site

from .report import table
from .stack import Client, running_site, worst_lag

_WORKERS, _OVERLAP, _RATE, _SECONDS, _CONNECTIONS = 200, 10, 50, 30, 8


class _Load:
    def __init__(self, site: Site, tasks: int) -> None:
        self.site, self.slug = site, f"load-{tasks}"
        # The crowd is so weak that most tasks are still open after ten labels.
        self._crowd = SimulatedCrowd.draw(tasks=tasks, workers=_WORKERS, ability=(-0.3, 0.4))
        self._idle: SimpleQueue[int] = SimpleQueue()
        self._thread = local()
        for worker in range(_WORKERS):
            self._idle.put(worker)
        site.post(
            "/projects",
            {"slug": self.slug, "choices": ["0", "1"], "max_labels": 30, "auto_pause": False},
        )
        site.post(
            f"/projects/{self.slug}/tasks",
            [{"id": str(task), "text": "…"} for task in range(tasks)],
        )
        for part in np.array_split(np.array(self._crowd.labels(_OVERLAP)).T, max(tasks // 5000, 1)):
            site.post(
                f"/projects/{self.slug}/labels",
                [{"task": q, "worker": p, "label": r} for q, p, r in part.tolist()],
            )
        site.wait_for_model(self.slug, 600)

    def label(self, due: float | None = None) -> tuple[float, float]:
        """Get and answer one task, and return the milliseconds that each step took.

        The first step is timed from when it was due.
        """
        client = self._thread.client = getattr(self._thread, "client", None) or Client(self.site)
        worker, start = self._idle.get(), due or time.perf_counter()
        lease = client.ask(self.slug, worker)
        leased = time.perf_counter()
        client.answer(lease, self._crowd.answer(worker, int(lease["task"]["id"])))
        self._idle.put(worker)
        return 1000 * (leased - start), 1000 * (time.perf_counter() - leased)

    def steady(
        self, rate: float, seconds: float, pool: ThreadPoolExecutor
    ) -> list[Future[tuple[float, float]]]:
        """Start labels at a steady rate, which does not drop if the site is slow."""
        start, jobs = time.perf_counter(), []
        for number in range(int(rate * seconds)):
            due = start + number / rate
            time.sleep(max(due - time.perf_counter(), 0))
            jobs.append(pool.submit(self.label, due))
        return jobs

    def measure(self) -> list[str]:
        """Return the 95th percentile times to get a task and to answer it, and the worst lag."""
        with ThreadPoolExecutor(2 * _CONNECTIONS) as pool:
            self.steady(_RATE / 2, 1.5 * _WORKERS / (_RATE / 2), pool)[-1].result()
            lag = pool.submit(worst_lag, self.site, self.slug, _SECONDS)
            times = [job.result() for job in self.steady(_RATE, _SECONDS, pool)]
        return [
            *(f"{p95:.0f} ms" for p95 in np.percentile(times, 95, axis=0)),
            f"{lag.result():.1f} s",
        ]


def run(data: Path) -> None:
    header = [
        "site",
        "labels",
        "get a task, p95",
        "answer, p95",
        "worst lag",
    ]
    rows, notes = [], []
    with running_site() as site:
        for tasks in (10_000, 100_000):
            load = _Load(site, tasks)
            # Otherwise the clean-up after the bulk import would be measured as well.
            site.sql("VACUUM ANALYZE")
            site.sql("CHECKPOINT")
            rows.append(
                [
                    "PostgreSQL, Redis, Celery",
                    f"{tasks * _OVERLAP:,}",
                    *load.measure(),
                ]
            )
            if tasks == 10_000:
                site.wait_for_model(load.slug)
        notes.append(_beside_a_refit(load))
        assert site.redis
        site.redis.process.signal(signal.SIGSTOP)
        rows.append(["the same, Redis frozen", f"{tasks * _OVERLAP:,}", *load.measure()[:2], ""])
    with running_site(embedded=True) as site:
        load = _Load(site, 10_000)
        rows.append(
            [
                "SQLite and a thread",
                f"{10_000 * _OVERLAP:,}",
                *load.measure(),
            ]
        )
    table(header, rows)
    print("", *notes, sep="\n")


def _beside_a_refit(large: _Load) -> str:
    small = _Load(large.site, 1000)
    start = time.perf_counter()
    large.site.api.patch(f"/projects/{large.slug}", json={"confidence": 0.96}).raise_for_status()
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        lag = pool.submit(worst_lag, small.site, small.slug, 10)
        small.steady(10, 10, pool)
    large.site.wait_for_model(large.slug, 600)
    seconds = time.perf_counter() - start
    return f"During a {seconds:.0f} s refit, a small project's worst lag was {lag.result():.1f} s."
