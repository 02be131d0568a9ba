"""The learner on a site with PostgreSQL and Celery: labelled sets, and ten times the tasks.

The workers are simulated.
"""

import csv
import os
import time
from collections import defaultdict
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from crowdqa_client import Client as ProjectClient
from tests.stack.site import Site

from .report import table
from .stack import Client, running_site

# Each run has a set, a budget in labels a task, and the labels a second that its workers give.
_RUNS = (("news", None, 8), ("banking", 0.3, 3))
_SIZES, _DIMENSIONS, _CLASSES, _LABELLED = (10_000, 100_000), 384, 77, 0.1
_AT_ONCE, _MOST_WAIT = 10_000, 3600


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _wait(site: Site, slug: str) -> None:
    """Wait until the learner has nothing to do, and the results have caught up."""
    with ProjectClient(site.url, site.token) as client:
        client.project(slug).wait(_MOST_WAIT)
        site.wait_for_model(slug, _MOST_WAIT)
        client.project(slug).wait(_MOST_WAIT)


def label_a_set(site: Site, folder: Path, budget: float | None, pace: float) -> list[str]:
    """Let the set's workers, who each answered every task, label a project at its defaults."""
    truth = {row["task"]: row["label"] for row in _rows(folder / "truth.csv")}
    by_worker: dict[str, dict[str, Any]] = defaultdict(dict)
    for row in _rows(folder / "labels.csv"):
        by_worker[row["worker"]][row["task"]] = row["label"]
    slug, choices, client = folder.name, sorted(set(truth.values())), Client(site)
    most = budget and round(budget * len(truth))
    site.post(
        "/projects", {"slug": slug, "choices": choices, "budget": most, "text_model": "classifier"}
    )
    texts = [{"id": row["task"], "text": row["text"]} for row in _rows(folder / "tasks.csv")]
    site.post(f"/projects/{slug}/tasks", texts)
    _wait(site, slug)
    answers, rng, bought, refused = list(by_worker.values()), np.random.default_rng(0), 0, 0
    while bought != most and refused < 8 * len(answers):
        worker, started = int(rng.integers(len(answers))), time.perf_counter()
        if lease := client.ask(slug, worker):
            client.answer(lease, answers[worker][lease["task"]["id"]])
            bought, refused = bought + 1, 0
        elif (refused := refused + 1) == 4 * len(answers):
            _wait(site, slug)  # The last training may open some tasks again.
        time.sleep(max(1 / pace - (time.perf_counter() - started), 0))
    _wait(site, slug)
    found = site.table(slug)
    right = np.mean([row["label"] == truth[row["task"]] for row in found])
    closed = [row["closed"] for row in found if row["closed"]]
    counts = f"{len(closed):,}", f"{closed.count('models'):,}"
    return [slug, f"{bought / len(truth):.2f}", f"{100 * right:.1f}", *counts]


def _usage(site: Site) -> tuple[float, float]:
    """Return the processor seconds of all Celery's processes, and the peak MB of the largest."""
    ticks, peak = 0, 0
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getpgid(int(folder.name)) == site.worker.pid:
                ticks += sum(map(int, (folder / "stat").read_text().split(")")[-1].split()[11:13]))
                peak = max(peak, int((folder / "status").read_text().split("VmHWM:")[1].split()[0]))
    return ticks / os.sysconf("SC_CLK_TCK"), peak / 1024


def _labelling_times(client: Client, truth: Any, seconds: float) -> list[float]:
    """Label five times a second, and return how long each lease and its answer took together."""
    times, end = list[float](), time.perf_counter() + seconds
    while (started := time.perf_counter()) < end:
        lease = client.ask("size", len(times) % 5)
        client.answer(lease, int(truth[int(lease["task"]["id"])]))
        times.append(1000 * (time.perf_counter() - started))
        time.sleep(0.2)
    return times


def training(site: Site, size: int) -> list[str]:
    """Time all that follows from switching the learner on, until the results rest on it.

    The vectors are made up, since only their size matters.
    """
    rng, client = np.random.default_rng(0), Client(site)
    truth = rng.integers(_CLASSES, size=size)
    site.post("/projects", {"slug": "size", "choices": list(map(str, range(_CLASSES)))})
    centres = rng.standard_normal((_CLASSES, _DIMENSIONS), np.float32)
    for part in np.array_split(np.arange(size), size // _AT_ONCE):
        site.post("/projects/size/tasks", [{"id": n, "text": f"Text {n}"} for n in part.tolist()])
    noise = rng.standard_normal((size, _DIMENSIONS), np.float32)
    np.save(file := BytesIO(), (centres[truth] + 3 * noise).astype(np.float16))
    site.api.post("/projects/size/vectors/file", files={"file": file.getvalue()}).raise_for_status()
    labelled = truth[: round(_LABELLED * size)]
    said = np.where(rng.random(len(labelled)) < 0.9, labelled, rng.permutation(labelled)).tolist()
    labels = [{"task": n, "worker": str(n % 20), "label": y} for n, y in enumerate(said)]
    site.post("/projects/size/labels", labels)
    _wait(site, "size")
    before, during, start = _labelling_times(client, truth, 10), list[float](), _usage(site)[0]
    site.api.patch("/projects/size", json={"text_model": "classifier"}).raise_for_status()
    with closing(site.connect()) as database:
        while not database.execute("SELECT 1 FROM crowdqa_sourcesummary").fetchall():
            during += _labelling_times(client, truth, 1)
    seconds, peak = _usage(site)
    waits = (
        ", ".join(f"{ms:.0f}" for ms in np.quantile(one, (0.5, 0.95, 1)))
        for one in (before, during)
    )
    return [f"{size:,}", f"{seconds - start:.0f}", f"{peak:.0f}", *waits]


def run(data: Path) -> None:
    rows = []
    for name, budget, pace in _RUNS:
        with running_site() as site:
            rows.append(label_a_set(site, data.parent / "more-data" / "texts" / name, budget, pace))
    table(["simulated workers", "labels a task", "percent right", "closed", "with no label"], rows)
    rows = []
    for size in _SIZES:
        with running_site() as site:
            rows.append(training(site, size))
    waits = "a label's ms before (median, 95th centile, most)", "and during"
    table(["tasks", "processor seconds", "peak MB", *waits], rows)
