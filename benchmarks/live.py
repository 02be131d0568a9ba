"""The routing benchmark's replay, through the HTTP API of a site on PostgreSQL and Celery."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from inference.replay import Recording
from tests.stack.site import Site

from .data import DataSet
from .report import table
from .routing import SEEDS, SETS, replayed
from .stack import Client, running_site

_BUDGET = 3
# Projects replayed at once, which also has them share the Celery workers.
_AT_ONCE = 4


def _through_api(site: Site, folder: Path, seed: int) -> float:
    one, client, slug = DataSet.load(folder), Client(site), f"{folder.name}-{seed}"
    data = one.encoded
    recording, budget = (
        Recording(data.task, data.worker, data.choice, seed),
        _BUDGET * len(data.tasks),
    )
    settings = {
        "choices": [str(choice) for choice in range(len(data.classes))],
        "min_labels": 1,
        "max_labels": len(data.workers),
        "confidence": 1,
        "budget": budget,
        "selectivity": recording.selectivity_for(budget),
    }
    site.post("/projects", {"slug": slug, **settings})
    site.post(f"/projects/{slug}/tasks", [{"id": str(task)} for task in range(len(data.tasks))])
    for worker in recording.arrivals.tolist():
        if lease := client.ask(
            slug,
            worker,
            among=list(map(str, recording.offered(worker, np.zeros(0, np.int64)).tolist())),
        ):
            client.answer(lease, recording.answer(worker, int(lease["task"]["id"])))
            if not (budget := budget - 1):
                break
    site.settle(slug)
    said = np.array([int(row["label"] or -1) for row in site.table(slug)])
    return 100 * float((said == one.answers)[one.scored].mean())


def run(data: Path) -> None:
    folders = [data / "crowd" / name for name in SETS]
    # Small sets vary most by seed, and large ones take minutes each.
    seeds = {
        folder: SEEDS[: max(1000 // len(DataSet.load(folder).answers), 1)] for folder in folders
    }
    cases = [(folder, seed) for folder in folders for seed in seeds[folder]]
    with running_site() as site, ThreadPoolExecutor(_AT_ONCE) as pool:
        live = list(pool.map(lambda case: _through_api(site, *case), cases))
    offline = [replayed(folder, _BUDGET, seed)[0] for folder, seed in cases]
    rows = [["seeds", *map(len, seeds.values()), ""]]
    for name, results in (("`crowdqa replay`", offline), ("through the API", live)):
        means = [
            np.mean([r for r, case in zip(results, cases, strict=True) if case[0] == folder])
            for folder in folders
        ]
        rows.append([name, *(f"{mean:.1f}" for mean in [*means, np.mean(means)])])
    table([f"{_BUDGET} labels a task", *SETS, "mean"], rows)
