"""Labels a second, and what a label and an import cost, beside the last release on this machine.

The load is bounded, and goes to sites that this starts on loopback. All workers are simulated.
"""

import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import Any
from uuid import uuid4

import httpx
import numpy as np
from numpy.typing import ArrayLike

from inference.replay.simulation import SimulatedCrowd
from tests.stack.processes import wait_for
from tests.stack.site import Site

from . import release
from .report import table
from .stack import Client, running_site, worst_lag

WORKERS, CLIENTS, BATCH, SECONDS = 200, 8, 20, 15
Row = list[str]
# A shared machine's speed drifts within seconds, so the two sites take many short turns.
_ROUNDS, _TURN_SECONDS = 8, 4
# A turn of batches must be longer, since it begins with every worker asking and none answering.
_BATCH_ROUNDS = 3
# For the cost of one label, so many workers take turns to give so many in each round.
_TEAM, _LABELS = 40, 80
_ACTION = re.compile(r'id="answer"\s+method="post"\s+action="([^"]+)"')


def crowd_of(tasks: int) -> SimulatedCrowd:
    """Return a simulated crowd so weak that most tasks are still open after ten labels."""
    return SimulatedCrowd.draw(tasks=tasks, workers=WORKERS, ability=(-0.3, 0.4))


def create(site: Site, slug: str, tasks: int) -> None:
    """Create a project with a target confidence, so that both versions buy by the same rule."""
    settings = {"choices": ["0", "1"], "max_labels": 30, "confidence": 0.95, "auto_pause": False}
    site.post("/projects", {"slug": slug, **settings})
    upload(site, slug, "id,text\n" + "".join(f"{n},Task {n}\n" for n in range(tasks)))


def upload(site: Site, slug: str, text: str) -> float:
    """Import a file, and return the seconds from the start of the upload until it is done."""
    start, path = time.perf_counter(), f"/projects/{slug}/imports"
    made = site.api.post(path, files={"file": ("file.csv", text)}).raise_for_status().json()

    def is_done() -> bool:
        time.sleep(0.2)
        return bool(site.api.get(f"{path}/{made['id']}").json()["state"] == "done")

    wait_for(is_done, "the import", 900)
    seconds = time.perf_counter() - start
    site.wait_for_model(slug, 900)
    return seconds


def upload_labels(site: Site, slug: str, crowd: SimulatedCrowd, overlap: int) -> float:
    rows = np.array(crowd.labels(overlap)).T.tolist()
    return upload(site, slug, "task,worker,label\n" + "".join(f"{q},{p},{r}\n" for q, p, r in rows))


def flat_out(
    site: Site, slug: str, crowd: SimulatedCrowd, batch: int, seconds: float = SECONDS
) -> tuple[float, float]:
    """Return the labels a second at full speed, and the longest that any waited for the model."""
    idle: SimpleQueue[tuple[int, list[Any]]] = SimpleQueue()
    for worker in range(WORKERS if batch == 1 else WORKERS // 4):
        idle.put((worker, []))
    end = time.perf_counter() + seconds

    def answers_of(worker: int, held: list[Any]) -> list[tuple[Any, int]]:
        return [(lease, crowd.answer(worker, int(lease["task"]["id"]))) for lease in held]

    def work(_: int) -> int:
        client, done = Client(site), 0
        while time.perf_counter() < end:
            worker, held = idle.get()
            held = [client.ask(slug, worker)] if batch == 1 else held
            answers = answers_of(worker, held)
            if batch == 1:
                client.answer(*answers[0])
            else:
                held = client.batch(slug, worker, batch, answers)
            idle.put((worker, held))
            done += len(answers)
        return done

    with ThreadPoolExecutor(CLIENTS + 1) as pool:
        lag = pool.submit(worst_lag, site, slug, seconds)
        rate = sum(pool.map(work, range(CLIENTS))) / seconds
    # A batch that stayed in hand would slow that worker's single requests in the next round.
    while batch > 1 and not idle.empty():
        worker, held = idle.get()
        Client(site).batch(slug, worker, 0, answers_of(worker, held))
    return rate, lag.result()


def _processor_seconds(site: Site) -> float:
    """Return the processor time that the web server's processes have used so far.

    In an embedded site, those processes also run the jobs.
    """
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # it has just ended
            fields = path.read_text().rpartition(")")[2].split()
            if int(fields[2]) == site.web.pid:  # its process group
                ticks += int(fields[11]) + int(fields[12])
    return ticks / os.sysconf("SC_CLK_TCK")


class _Browser:
    """The requests of the workers' script."""

    def __init__(self, site: Site, slug: str, code: str) -> None:
        self._http = httpx.Client(base_url=site.url, follow_redirects=True, timeout=60)
        self._http.get(f"/join/{code}/")
        self._http.headers["X-CSRFToken"] = self._http.cookies["csrftoken"]
        self._http.post(f"/join/{code}/", data={"name": f"simulated {uuid4()}"})
        self._http.headers["Crowdqa-Fragment"] = "1"
        self._html = self._http.get(f"/work/{slug}/").text
        self._action = _ACTION.findall(self._html)[0]

    def answer(self, label: int) -> None:
        ahead = self._html.partition("<template>")[2]
        showing = {"Crowdqa-Showing": "".join(re.findall(r'data-edition="(\w+)"', ahead)[:1])}
        response = self._http.post(self._action, data={"label": str(label)}, headers=showing)
        self._html = response.raise_for_status().text
        self._action = _ACTION.findall(self._html.partition("<template>")[0] + ahead)[0]


def _browsers(site: Site, slug: str) -> list[_Browser]:
    site.command(
        "shell", "-c", "import crowdqa.models as m; m.Project.objects.get().invitations.create()"
    )
    [(code,)] = site.sql("SELECT code FROM crowdqa_invitation")
    return [_Browser(site, slug, code) for _ in range(_TEAM)]


def _on_postgres(old: Site, new: Site) -> Iterator[Row]:
    crowd = crowd_of(100_000)
    for site in (old, new):
        create(site, "p", 100_000)
    imports = [[upload_labels(site, "p", crowd, 10)] for site in (old, new)]
    yield _row("importing 1,000,000 labels into PostgreSQL, s", *imports)
    for site in (old, new):
        # Otherwise the clean-up after the import would be measured as well.
        site.sql("VACUUM ANALYZE")
        site.sql("CHECKPOINT")
    yield from _rates("PostgreSQL", old, new, crowd)
    yield from _costs(old, new)


def _embedded(old: Site, new: Site) -> Iterator[Row]:
    for site in (old, new):
        create(site, "p", 30_000)
    yield from _rates("embedded", old, new, crowd_of(30_000))


def _rates(name: str, old: Site, new: Site, crowd: SimulatedCrowd) -> Iterator[Row]:
    """Yield rows for the labels a second, singly and in batches, and for the worst lag."""

    def turn(site: Site, size: int) -> tuple[float, float]:
        found = flat_out(site, "p", crowd, size, _TURN_SECONDS if size == 1 else SECONDS)
        # Otherwise this site's job would take processor time from the other site's turn.
        wait_for(lambda: not site.sql("SELECT 1 FROM crowdqa_change LIMIT 1"), "the job", 900)
        return found

    worst = np.zeros(2)
    for site in (old, new):  # This turn creates the workers and warms the caches.
        turn(site, 1)
    for way, size, rounds in (("one at a time", 1, _ROUNDS), ("batches", BATCH, _BATCH_ROUNDS)):
        rates, lags = np.transpose([[turn(old, size), turn(new, size)] for _ in range(rounds)])
        worst = np.maximum(worst, lags.max(axis=1))
        yield _row(f"{name}, {way}, labels/s", *rates)
    yield [f"{name}, the worst lag of those, s", *(f"{lag:.1f}" for lag in worst), ""]


def _quiet(old: Site, new: Site) -> Iterator[Row]:
    def one_label(site: Site) -> float:
        create(site, "p", 100_000)
        upload_labels(site, "p", crowd_of(100_000), 3)
        client, before = Client(site), _processor_seconds(site)
        client.answer(client.ask("p", 0), 1)
        time.sleep(35)  # longer than either waits for a lull
        site.wait_for_model("p", 900)
        return _processor_seconds(site) - before

    yield _row("one label and then quiet, processor s", [one_label(old)], [one_label(new)])


def _costs(old: Site, new: Site) -> Iterator[Row]:
    def by_api(site: Site) -> Callable[[int], None]:
        client = Client(site)
        return lambda number: client.answer(client.ask("p", number % _TEAM), number % 2)

    def by_browser(site: Site) -> Callable[[int], None]:
        browsers = _browsers(site, "p")
        return lambda number: browsers[number % _TEAM].answer(number % 2)

    def milliseconds(site: Site, label: Callable[[int], None]) -> float:
        before = _processor_seconds(site)
        for number in range(_LABELS):
            label(number)
        return 1000 * (_processor_seconds(site) - before) / _LABELS

    ways = [(site, way(site)) for way in (by_api, by_browser) for site in (old, new)]
    costs = np.transpose([[milliseconds(*way) for way in ways] for _ in range(_ROUNDS)])
    yield _row("a label by API, processor ms", costs[0], costs[1])
    yield _row("a label from a browser, processor ms", costs[2], costs[3])


def _row(name: str, old: ArrayLike, new: ArrayLike) -> Row:
    """Return a row with the medians of the rounds, and the median of their ratios."""
    ratios = np.divide(new, old) if name.endswith("/s") else np.divide(old, new)
    spread = f" ({ratios.min():.2f}–{ratios.max():.2f})" if len(ratios) > 1 else ""
    medians = (f"{np.median(np.asarray(own)):.3g}" for own in (old, new))
    return [name, *medians, f"{np.median(ratios):.2f}×{spread}"]


def side_by_side(measure: Callable[[Site, Site], Iterator[Row]]) -> Iterator[Row]:
    """Start the last release and today's code, and yield what `measure` finds of them."""
    embedded = measure is not _on_postgres
    with (
        release.checked_out() as source,
        running_site(embedded=embedded, PYTHONPATH=str(source)) as old,
        running_site(embedded=embedded) as new,
    ):
        yield from measure(old, new)


def run(data: Path) -> None:
    rows = chain.from_iterable(map(side_by_side, (_on_postgres, _embedded, _quiet)))
    table(["", "last release", "today", "better by"], rows)
