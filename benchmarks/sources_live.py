"""Predictions and half a label a task through a default project's API, beside its replay."""

from pathlib import Path

import numpy as np

from inference.replay.buyer import Recording
from tests.stack.site import Site

from .report import table
from .sources import HALF, ModelSet
from .stack import Client, running_site

_SET, _SEEDS = "reading", range(3)


def _through_api(site: Site, one: ModelSet, seed: int) -> float:
    data, client, slug = one.people.encoded, Client(site), f"{_SET}-{seed}"
    recording, left = Recording(one.people.recorded, seed), HALF * len(data.tasks)
    choices = list(map(str, range(len(data.classes))))
    site.post("/projects", {"slug": slug, "choices": choices, "budget": round(left)})
    site.post(f"/projects/{slug}/tasks", [{"id": str(task)} for task in range(len(data.tasks))])
    predictions = [
        {"task": str(task), "model": one.models[model], "label": str(pick)}
        for (task, model), pick in np.ndenumerate(one.picks())
    ]
    site.post(f"/projects/{slug}/predictions", predictions)
    site.wait_for_model(slug)
    for worker in recording.arrivals.tolist():
        among = list(map(str, recording.offered(worker).tolist()))
        if left and (lease := client.ask(slug, worker, among=among)):
            client.answer(
                lease, data.classes.index(recording.answer(worker, int(lease["task"]["id"])))
            )
            left -= 1
    site.wait_for_model(slug)
    said = np.array([int(row["label"] or -1) for row in site.table(slug)])
    return 100 * float((said == one.people.answers).mean())


def run(data: Path) -> None:
    one = ModelSet.load(data, _SET)
    with running_site(embedded=True) as site:
        results = {"SQLite and a thread": [_through_api(site, one, seed) for seed in _SEEDS]}
    replayed = (
        one.people.consensus(one.replayed(seed, HALF, project=True).estimates())[0]
        for seed in _SEEDS
    )
    results["`crowdqa replay --policy project`"] = [
        100 * float((said == one.people.answers).mean()) for said in replayed
    ]
    table(
        [_SET, *(f"seed {seed}" for seed in _SEEDS), "mean"],
        ([name, *(f"{x:.1f}" for x in [*runs, np.mean(runs)])] for name, runs in results.items()),
    )
