"""The learner on a live site: a labelled set through the API, and ten times the tasks.

The workers are simulated. The second part's vectors are made up, since only their size matters.
"""

import csv
import time
from collections import defaultdict
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from tests.stack.processes import wait_for
from tests.stack.site import Site

from .report import table
from .stack import Client, running_site

_SET, _BUDGET = "news", 0.3
# The simulated workers together give this many labels a second, which leaves the jobs time to run.
_PACE = 8
_SIZES, _DIMENSIONS, _CLASSES, _LABELLED = (10_000, 100_000), 384, 20, 0.1


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _wait_for_vectors(site: Site, slug: str) -> None:
    state = f"/projects/{slug}/learner"
    wait_for(lambda: time.sleep(1) or not site.api.get(state).json()["vectors"]["busy"], slug, 900)


def _settle(site: Site, slug: str) -> None:
    """Wait until the results have caught up, and the learner has had its chance to train."""
    for _ in range(2):
        site.wait_for_model(slug, 900)
        while site.sql(_TRAINING.format(now=_now(site))):
            time.sleep(0.5)
        time.sleep(3)
    site.wait_for_model(slug, 900)


_TRAINING = "SELECT 1 FROM crowdqa_training WHERE locked_until > {now}"


def _now(site: Site) -> str:
    return "now()" if site.postgres else "strftime('%Y-%m-%d %H:%M:%f', 'now')"


def label_a_set(site: Site, folder: Path, budget: float | None, pace: float = _PACE) -> list[str]:
    """Let the set's simulated workers label a default project that has the learner on."""
    truth = {row["task"]: row["label"] for row in _rows(folder / "truth.csv")}
    answers: dict[str, dict[str, str]] = defaultdict(dict)
    for row in _rows(folder / "labels.csv"):
        answers[row["worker"]][row["task"]] = row["label"]
    slug, choices, client = folder.name, sorted(set(truth.values())), Client(site)
    most = budget and round(budget * len(truth))
    site.post(
        "/projects", {"slug": slug, "choices": choices, "budget": most, "text_model": "classifier"}
    )
    texts = [{"id": row["task"], "text": row["text"]} for row in _rows(folder / "tasks.csv")]
    site.post(f"/projects/{slug}/tasks", texts)
    _wait_for_vectors(site, slug)
    workers, rng, bought, refused = list(answers), np.random.default_rng(0), 0, 0
    # Each worker comes as often as they labelled in the recording.
    shares = np.array([len(answers[worker]) for worker in workers])
    while bought != most and refused < 4 * len(workers):
        number = int(rng.choice(len(workers), p=shares / shares.sum()))
        own, started = answers[workers[number]], time.perf_counter()
        if lease := client.ask(slug, number, among=list(own)):
            client.answer(lease, own.pop(lease["task"]["id"]))
            bought, refused = bought + 1, 0
        elif (refused := refused + 1) % (2 * len(workers)) == 0:
            _settle(site, slug)
        time.sleep(max(1 / pace - (time.perf_counter() - started), 0))
    _settle(site, slug)
    found = site.table(slug)
    right = np.mean([row["label"] == truth[row["task"]] for row in found])
    alone = sum(row["closed"] == "models" for row in found)
    return [slug, f"{bought / len(truth):.2f}", f"{100 * right:.1f}", f"{alone:,}"]


def _usage(site: Site) -> tuple[float, float]:
    """Return the processor seconds of the site's one process, and its peak memory in MB."""
    folder = Path("/proc", str(site.web.pid))
    ticks = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
    peak = (folder / "status").read_text().partition("VmHWM:")[2].split()[0]
    return sum(map(int, ticks)) / 100, int(peak) / 1024


def _labelling_times(client: Client, truth: Any, seconds: float) -> list[float]:
    """Label twice a second, and return how long each lease and its answer took together."""
    times, end = list[float](), time.perf_counter() + seconds
    while (started := time.perf_counter()) < end:
        if lease := client.ask("size", len(times) % 20):
            client.answer(lease, int(truth[int(lease["task"]["id"])]))
        times.append(1000 * (time.perf_counter() - started))
        time.sleep(0.5)
    return times


def at_size(site: Site, size: int) -> list[str]:
    """Time the learner's first training on a project of this many tasks, with its refit."""
    rng, client = np.random.default_rng(0), Client(site)
    truth = rng.integers(_CLASSES, size=size)
    site.post("/projects", {"slug": "size", "choices": list(map(str, range(_CLASSES)))})
    centres = rng.standard_normal((_CLASSES, _DIMENSIONS), np.float32)
    for part in np.array_split(np.arange(size), size // 10_000):
        site.post("/projects/size/tasks", [{"id": n, "text": f"Text {n}"} for n in part.tolist()])
        noise = rng.standard_normal((len(part), _DIMENSIONS), np.float32)
        np.savez(file := BytesIO(), task=part, vector=centres[truth[part]] + 4 * noise)
        sent = site.api.post("/projects/size/vectors/file", files={"file": file.getvalue()})
        sent.raise_for_status()
    labelled = truth[: round(_LABELLED * size)]
    said = np.where(rng.random(len(labelled)) < 0.9, labelled, rng.permutation(labelled)).tolist()
    labels = [{"task": n, "worker": str(n % 20), "label": y} for n, y in enumerate(said)]
    site.post("/projects/size/labels", labels)
    _wait_for_vectors(site, "size")
    site.wait_for_model("size", 900)
    before, during, start = _labelling_times(client, truth, 10), list[float](), _usage(site)[0]
    site.api.patch("/projects/size", json={"text_model": "classifier"}).raise_for_status()
    with closing(site.connect()) as database:
        while not database.execute("SELECT 1 FROM crowdqa_sourcesummary").fetchall():
            during += _labelling_times(client, truth, 1)
    seconds, peak = _usage(site)
    waits = (f"{np.median(one):.0f}, {np.quantile(one, 0.95):.0f}" for one in (before, during))
    return [f"{size:,}", f"{seconds - start:.1f}", f"{peak:.0f}", *waits]


def run(data: Path) -> None:
    with running_site(embedded=True) as site:
        row = label_a_set(site, data.parent / "more-data" / "texts" / _SET, _BUDGET)
    table(["simulated workers", "labels a task", "percent right", "closed with no label"], [row])
    rows = []
    for size in _SIZES:
        with running_site(embedded=True) as site:
            rows.append(at_size(site, size))
    waits = "a label's ms before (median, 95th centile)", "and during"
    table(["tasks", "processor seconds", "the site's peak MB", *waits], rows)
