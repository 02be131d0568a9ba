"""The learner on a site with PostgreSQL and Celery: a labelled set, and ten times the tasks.

The workers are simulated.
"""

import csv
import os
import time
from collections import defaultdict
from contextlib import closing, suppress
from heapq import nlargest
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from crowdqa_client import Client as ProjectClient
from tests.stack.site import Site

from .report import table
from .stack import Client, running_site

_SET, _BUDGET = "banking", 0.3
_PACE = 3  # The simulated workers together give this many labels a second.
_SIZES, _WORDS, _ONE_IN = (10_000, 100_000), 3, 10  # One task in `_ONE_IN` has a label.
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


def label_a_set(site: Site, folder: Path, budget: float | None) -> list[str]:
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
        time.sleep(max(1 / _PACE - (time.perf_counter() - started), 0))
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


def _labelling_times(client: Client, truth: list[Any], seconds: float) -> list[float]:
    """Label twice a second, and return how long each lease and its answer took together."""
    times, end = list[float](), time.perf_counter() + seconds
    while (started := time.perf_counter()) < end:
        lease = client.ask("size", len(times) % 5)
        client.answer(lease, truth[int(lease["task"]["id"])])
        times.append(1000 * (time.perf_counter() - started))
        time.sleep(0.5)
    return times


def at_size(site: Site, folder: Path, size: int) -> list[str]:
    """Time the encoder's job, and then the first training with the refits around it.

    Each text is a number and the longest words of one of the set's. With such short texts, the
    encoder hides less of the job's own time.
    """
    known = {row["task"]: row["label"] for row in _rows(folder / "truth.csv")}
    rows, client = list(islice(cycle(_rows(folder / "tasks.csv")), size)), Client(site)
    words = (nlargest(_WORDS, row["text"].split(), key=len) for row in rows)
    tasks = [{"id": n, "text": " ".join([str(n), *own])} for n, own in enumerate(words)]
    truth = [known[row["task"]] for row in rows]
    site.post("/projects", {"slug": "size", "choices": sorted(set(truth))})
    for start in range(0, size, _AT_ONCE):
        site.post("/projects/size/tasks", tasks[start : start + _AT_ONCE])
    _wait(site, "size")
    started = _usage(site)[0]
    site.api.patch("/projects/size", json={"text_model": "classifier"}).raise_for_status()
    _wait(site, "size")
    before, during = _labelling_times(client, truth, 20), list[float]()
    encoded = _usage(site)[0]
    labelled = range(0, size, _ONE_IN)
    site.post(
        "/projects/size/labels",
        [{"task": n, "worker": f"w{n % 7}", "label": truth[n]} for n in labelled],
    )
    with closing(site.connect()) as database:
        while not database.execute("SELECT 1 FROM crowdqa_sourcesummary").fetchall():
            during += _labelling_times(client, truth, 2)
    trained, peak = _usage(site)
    [(stored,)] = site.sql("SELECT pg_total_relation_size('crowdqa_vector') / 1e6")
    figures = encoded - started, trained - encoded, peak, stored
    waits = (
        ", ".join(f"{ms:.0f}" for ms in np.quantile(one, (0.5, 0.95, 1)))
        for one in (before, during)
    )
    return [f"{size:,}", *(f"{figure:.0f}" for figure in figures), *waits]


def run(data: Path) -> None:
    folder = data.parent / "more-data" / "texts" / _SET
    with running_site() as site:
        row = label_a_set(site, folder, _BUDGET)
    table(["simulated workers", "labels a task", "percent right", "closed", "with no label"], [row])
    rows = []
    for size in _SIZES:
        with running_site() as site:
            rows.append(at_size(site, folder, size))
    usage = "processor seconds to encode", "to train and refit", "peak MB", "MB of vectors"
    waits = "a label's ms before (median, 95th centile, most)", "and during"
    table(["texts", *usage, *waits], rows)
