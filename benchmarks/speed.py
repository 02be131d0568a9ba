"""Processor time on one core, with compiled code cached."""

import csv
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from inference import DARE
from inference.engine.ep import Engine, warm_up
from inference.engine.model import CROWD
from inference.replay.simulation import SimulatedCrowd

from .peers import run_peer
from .report import table

_PACKAGES = ("crowd-kit==1.4.2", "potato-annotation==2.12.1")
_METHODS = ("GLAD", "MACE", "Potato", "DawidSkene")
# GLAD takes minutes on the large sets, so there it is left out.
_SETS = {
    "rte": _METHODS,
    "web": _METHODS,
    "senti_1k": _METHODS,
    "trec": _METHODS[1:],
    "fact": _METHODS[2:],
}


def run(data: Path) -> None:
    warm_up()
    with TemporaryDirectory() as folder:
        files = [(data / "crowd" / name / "labels.csv", methods) for name, methods in _SETS.items()]
        files.append((_simulated_file(Path(folder)), _METHODS[2:]))
        table(["set", "labels", "crowdqa", *_METHODS], (_side_by_side(*file) for file in files))
    results = []
    for labels, classes in ((10_000, 5), (100_000, 5), (1_000_000, 5), (100_000, 100)):
        # Each run has a process of its own, so that its peak memory can be measured.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            results.append(pool.submit(_simulated, labels, classes).result())
    table(
        [
            "simulated labels",
            "classes",
            "cold fit",
            "sweeps",
            "peak memory",
            "one more label, mean",
            "p99",
        ],
        results,
    )


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _simulated_file(folder: Path) -> Path:
    path = folder / "simulated, 5 classes" / "labels.csv"
    path.parent.mkdir()
    rows = np.array(SimulatedCrowd.draw(tasks=30_000, workers=150, classes=5).labels(5)).T
    np.savetxt(path, rows, "%d", ",", header="task,worker,label", comments="")
    return path


def _side_by_side(path: Path, methods: tuple[str, ...]) -> list[str]:
    with path.open(newline="", encoding="utf-8") as file:
        columns = tuple(zip(*list(csv.reader(file))[1:], strict=True))
    ours = float(np.median([_seconds(lambda: DARE().fit_predict(columns)) for _ in range(3)]))
    theirs = {m: float(run_peer("peer_fit.py", _PACKAGES, m, path)) for m in methods}
    cells = [
        f"{theirs[m]:.2f} s ({theirs[m] / ours:,.1f}×)" if m in theirs else "" for m in _METHODS
    ]
    return [path.parent.name, f"{len(columns[0]):,}", f"{ours:.3f} s", *cells]


def _simulated(labels: int, classes: int) -> list[object]:
    warm_up()
    tasks = labels // 5
    crowd = SimulatedCrowd.draw(tasks=tasks, workers=max(labels // 1000, 50), classes=classes)
    columns, model = crowd.labels(5), DARE()
    fit = _seconds(lambda: model.fit_predict(columns))
    peak = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in line
    )
    fit = min(fit, _seconds(lambda: DARE().fit_predict(columns)))

    engine = Engine.from_labels(CROWD, *columns, classes=classes)
    engine.fit()
    task, worker = (crowd.rng.integers(size, size=3000) for size in (tasks, len(crowd.ability)))
    times = []
    for label in zip(
        task.tolist(), worker.tolist(), crowd.respond(task, worker).tolist(), strict=True
    ):
        start = time.perf_counter()
        engine.set_label(*label)
        engine.absorb()
        times.append(1000 * (time.perf_counter() - start))
    memory = f"{int(peak.split()[1]) / 1024:.0f} MB"
    return [
        f"{labels:,}",
        classes,
        f"{fit:.3f} s",
        model.n_iter_,
        memory,
        f"{np.mean(times):.2f} ms",
        f"{np.percentile(times, 99):.2f} ms",
    ]
