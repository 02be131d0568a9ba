"""One project of 1,000,000 tasks and 10,000,000 labels from simulated workers, on PostgreSQL."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np

from tests.stack.site import Site, program

from .report import table
from .stack import Client, running_site
from .throughput import BATCH, WORKERS, crowd_of, flat_out

TASKS, OVERLAP = 1_000_000, 10


def _fill(site: Site) -> None:
    """Write labels straight into the tables, since imports are measured elsewhere."""
    settings = {"choices": ["0", "1"], "max_labels": 30, "confidence": 0.95, "auto_pause": False}
    site.post("/projects", {"slug": "p", **settings})
    for number in range(WORKERS):
        site.post("/projects/p/assignments", {"worker": str(number)})
    task, worker, choice = crowd_of(TASKS).labels(OVERLAP)
    rows = np.column_stack([task + 1, worker + 1, choice])[np.argsort(task, kind="stable")]
    with site.connect() as database:
        database.execute("SET session_replication_role = replica")  # no checks of foreign keys
        database.execute(
            "INSERT INTO crowdqa_task (project_id, key, text, image, audio, video, file, choices, "
            "gold_count, extra, priority, practice, explanation, taken) "
            f"SELECT 1, n, 'Task ' || n, '', '', '', '', '{{}}', 0, '{{}}', 0, false, '', "
            f"{OVERLAP} FROM generate_series(0, {TASKS - 1}) n"
        )
        database.execute(f"UPDATE crowdqa_ledger SET tasks = {TASKS}")
        columns = "project_id, task_id, worker_id, answers, updated_at"
        with database.cursor().copy(f"COPY crowdqa_label ({columns}) FROM STDIN") as stream:
            for part in np.array_split(rows, 100):
                lines = (f'1\t{q}\t{p}\t{{"0": "{r}"}}\tepoch\n' for q, p, r in part.tolist())
                stream.write("".join(lines))
        database.execute("VACUUM ANALYZE")


def _refit(site: Site) -> str:
    start, before = time.perf_counter(), os.times()
    child = subprocess.Popen([program("crowdqa"), "refit", "p"], env=site.environment)
    peak = 0
    while child.poll() is None:
        status = Path(f"/proc/{child.pid}/status").read_text().splitlines()
        peak = next((int(line.split()[1]) for line in status if "VmHWM" in line), peak)
        time.sleep(1)
    if child.returncode:
        raise RuntimeError("The refit failed.")
    used = sum(os.times()[2:4]) - sum(before[2:4])
    return f"{time.perf_counter() - start:.0f} s, {used:.0f} processor s, {peak / 2**20:.1f} GB"


def _latency(site: Site) -> str:
    client, times = Client(site), []
    for number in range(1000):
        start = time.perf_counter()
        lease = client.ask("p", number % WORKERS)
        leased = time.perf_counter()
        client.answer(lease, number % 2)
        times.append((leased - start, time.perf_counter() - leased))
    return "{:.0f} ms, {:.0f} ms".format(*1000 * np.percentile(times, 95, axis=0))


def run(data: Path) -> None:
    with running_site() as site:
        site.worker.stop()
        _fill(site)
        print("| the first fit, which writes every result |", _refit(site), "|", flush=True)
        site.sql("VACUUM ANALYZE crowdqa_consensus, crowdqa_estimate")
        site.sql("CHECKPOINT")
        site.worker.start()
        rows = [["p95 to get a task and to answer, one client", _latency(site)]]
        rate, lag = flat_out(site, "p", crowd_of(TASKS), BATCH, 30)
        rows.append(
            [f"batches of {BATCH}, saturated", f"{rate:.0f} labels a second, worst lag {lag:.1f} s"]
        )
        site.worker.stop()
        table(["", ""], [*rows, ["a refit, and its peak memory", _refit(site)]])
