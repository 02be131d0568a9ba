"""`crowdqa aggregate` on a million labels, from CSV file to CSV file, beside the last release.

Each run is a new process on one core, so its time includes starting Python. The programs take
turns, after a warm-up run that fills the caches of numba and Python.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from inference.replay.simulation import SimulatedCrowd

from .peers import installed_python
from .release import checked_out
from .report import table

# Tasks, labels on each, and choices.
_SHAPES = ((100_000, 10, 2), (200_000, 5, 5), (333_333, 3, 2), (333_333, 3, 5))
_WORKERS = 1000
_ROUNDS = 3
_CROWD_KIT = "crowd-kit==1.4.2"
_COMMAND = "from crowdqa.standalone.cli import main; main()"
# A child's peak memory starts at its parent's, so a small parent starts and measures each run.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class _Program(NamedTuple):
    command: Sequence[object]  # to be followed by FILE -o FILE
    source: Path | None = None


class _Cost(NamedTuple):
    seconds: float  # of processor time
    megabytes: float


def run(data: Path) -> None:
    ours = (sys.executable, "-P", "-c", _COMMAND, "aggregate")
    with checked_out() as release, TemporaryDirectory() as name:
        folder = Path(name)
        programs = [_Program(ours, release), _Program(ours, Path(__file__).parents[1])]
        header = ["tasks × labels", "choices", "release", "today", "speed", "memory"]
        if python := installed_python(_CROWD_KIT):
            programs.append(_Program((python, "-P", Path(__file__).with_name("peer_aggregate.py"))))
            header.append("crowd-kit's Dawid-Skene")
        _simulate(folder, 100, 3, 2)
        for program in programs:
            _measure(program, folder)
        table(header, (_side_by_side(programs, folder, *shape) for shape in _SHAPES))


def _simulate(folder: Path, tasks: int, overlap: int, choices: int) -> None:
    columns = SimulatedCrowd.draw(tasks=tasks, workers=_WORKERS, classes=choices).labels(overlap)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    with (folder / "labels.csv").open("w", encoding="utf-8") as file:
        file.write("task,worker,label\n")
        file.writelines(f"t{task},w{worker},class {choice}\n" for task, worker, choice in rows)


def _side_by_side(
    programs: list[_Program], folder: Path, tasks: int, overlap: int, choices: int
) -> list[object]:
    _simulate(folder, tasks, overlap, choices)
    rounds = [[_measure(program, folder) for program in programs] for _ in range(_ROUNDS)]
    costs = [_Cost(*map(median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)]
    cells = [f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" for cost in costs]
    release, today = costs[:2]
    ratios = (
        f"{release.seconds / today.seconds:.1f}×",
        f"{today.megabytes / release.megabytes:.2f}×",
    )
    return [f"{tasks:,} × {overlap}", choices, *cells[:2], *ratios, *cells[2:]]


def _measure(program: _Program, folder: Path) -> _Cost:
    # Compiled code is kept, as it is for an installed package, but outside the source.
    environment = os.environ | {
        "PYTHONPATH": str(program.source or ""),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
    }
    files = (folder / "labels.csv", "-o", folder / "consensus.csv")
    command = [sys.executable, "-c", _MEASURE, *map(str, (*program.command, *files))]
    return _Cost(*map(float, subprocess.check_output(command, env=environment).split()))
