"""How often a certificate is false, and what the count of checks left gives away.

The labels are made up, and the reviewers are simulated.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inference.certification.attempts import risk_after
from inference.certification.run import Outcome, Run, allowance_of

from .report import table

ACCURACY, RISK, TASKS, ATTEMPTS, RUNS = 0.95, 0.05, 200, 11, 300
SITE_RUNS = 10


class Issuer(NamedTuple):
    name: str
    errors: int
    gives_up_at: int  # An attempt is abandoned once it has found this many errors.
    keeps_answers: bool  # An abandoned attempt's answers stay as gold, unless they are removed.


ISSUERS = (
    Issuer("94% right, never restarts", 12, TASKS, True),
    Issuer("90% right, restarts at each error", 20, 1, True),
    Issuer("94% right, restarts at each error", 12, 1, True),
    Issuer("94.5% right, restarts at each error and removes the answers", 11, 1, False),
)


def ends_false(issuer: Issuer, risk_of: Callable[[int], float], seed: int) -> bool:
    """Return whether the issuer gets a false certificate. Every label claims to be 99% sure."""
    wrong = np.arange(TASKS) < issuer.errors
    for restarts in range(ATTEMPTS):
        size = len(wrong)
        run = Run(
            "a" * size,
            np.full(size, 0.99),
            gold=TASKS - size,
            accuracy=ACCURACY,
            risk=risk_of(restarts),
            seed=seed * ATTEMPTS + restarts,
        )
        while (task := run.first_wanted) is not None and wrong[run.used].sum() < issuer.gives_up_at:
            run.tell(task, Outcome.CORRECTED if wrong[task] else Outcome.RIGHT)
        unchecked = np.delete(wrong, run.used)
        if task is None:
            return bool(unchecked.sum() > allowance_of(ACCURACY, TASKS))
        if issuer.keeps_answers:
            wrong = unchecked
    return False


def count_rises() -> tuple[float, float]:
    """Return how often the count of checks left fails to fall, after an agreement and an error."""
    random = np.random.default_rng(0)
    rises: dict[bool, list[bool]] = {False: [], True: []}
    for seed in range(20):
        wrong = random.random(1000) < 0.08
        run = Run("a" * 1000, np.full(1000, 0.95), accuracy=ACCURACY, risk=RISK, seed=seed)
        left = run.expected_left
        while (task := run.first_wanted) is not None:
            run.tell(task, Outcome.CORRECTED if wrong[task] else Outcome.RIGHT)
            before, left = left, run.expected_left
            rises[bool(wrong[task])].append(left >= before)
    return float(np.mean(rises[False])), float(np.mean(rises[True]))


def on_the_site() -> dict[str, list[str]]:
    """Return each case's certificates, false certificates and mean checks."""
    program = Path(__file__).with_name("simulated_issuers.py")
    environment = os.environ | {
        "PYTHONPATH": str(Path(__file__).parents[1]),
        "DJANGO_SETTINGS_MODULE": "tests.settings",
    }
    command = [sys.executable, "-P", str(program), str(SITE_RUNS)]
    found = {}
    for case, ends in json.loads(subprocess.check_output(command, env=environment)).items():
        issued, false, checks = np.sum(ends, axis=0)
        found[case] = [str(issued), str(false), f"{checks / SITE_RUNS:.0f}"]
    return found


def report_site() -> None:
    rows = ([case, *figures] for case, figures in on_the_site().items())
    table([f"{SITE_RUNS} runs", "issued", "false", "checks"], rows)


def run(data: Path) -> None:
    def false(issuer: Issuer, risk_of: Callable[[int], float]) -> str:
        return f"{100 * np.mean([ends_false(issuer, risk_of, seed) for seed in range(RUNS)]):.1f}"

    table(
        ["false certificates, in %", "the whole risk each time", "the risk shared"],
        (
            [one.name, false(one, lambda _: RISK), false(one, lambda n: risk_after(n, RISK))]
            for one in ISSUERS
        ),
    )
    table(
        ["", "after an answer that agreed", "after one that did not"],
        [["the count left did not fall, in %", *(f"{100 * x:.1f}" for x in count_rises())]],
    )
    report_site()
