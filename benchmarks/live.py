"""A recorded crowd through the HTTP API of a default project, beside its replay."""

from pathlib import Path

import numpy as np

from inference.replay.buyer import Recording
from tests.stack.site import Site

from .data import DataSet
from .defaults import bought
from .report import table
from .stack import Client, running_site

_SET, _SEEDS = "rte", range(3)


def _through_api(site: Site, folder: Path, seed: int) -> tuple[float, float]:
    one, client, slug = DataSet.load(folder), Client(site), f"{folder.name}-{seed}"
    data = one.encoded
    recording, labels = Recording(one.recorded, seed), 0
    site.post("/projects", {"slug": slug, "choices": list(map(str, range(len(data.classes))))})
    site.post(f"/projects/{slug}/tasks", [{"id": str(task)} for task in range(len(data.tasks))])
    for worker in recording.arrivals.tolist():
        among = list(map(str, recording.offered(worker).tolist()))
        if lease := client.ask(slug, worker, among=among):
            client.answer(
                lease, data.classes.index(recording.answer(worker, int(lease["task"]["id"])))
            )
            labels += 1
    site.wait_for_model(slug)
    said = np.array([int(row["label"] or -1) for row in site.table(slug)])
    return labels / len(said), 100 * float((said == one.answers)[one.scored].mean())


def run(data: Path) -> None:
    folder = data / "crowd" / _SET
    results = {"`crowdqa replay`": [bought(folder, seed) for seed in _SEEDS]}
    for name, embedded in (("PostgreSQL, Redis, Celery", False), ("SQLite and a thread", True)):
        with running_site(embedded=embedded) as site:
            results[name] = [_through_api(site, folder, seed) for seed in _SEEDS]
    table(
        [_SET, *(f"seed {seed}" for seed in _SEEDS), "mean"],
        (
            [name, *(f"{labels:.2f}, {right:.1f}" for labels, right in [*runs, np.mean(runs, 0)])]
            for name, runs in results.items()
        ),
    )
