"""Races and crashes, with real processes. No acknowledged label is lost or counted twice."""

import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from inference.replay.simulation import SimulatedCrowd
from tests.stack.processes import wait_for


def make_project(site, slug, tasks, **settings):
    site.post("/projects", {"slug": slug, "choices": ["0", "1"], "auto_pause": False, **settings})
    site.post(f"/projects/{slug}/tasks", [{"id": str(task)} for task in range(tasks)])


def ask(site, slug, worker):
    return site.post(f"/projects/{slug}/assignments", {"worker": worker})


def answer(site, lease, label="1"):
    return site.api.put(f"/assignments/{lease['id']}/label", json={"label": label})


def at_once(function, arguments):
    with ThreadPoolExecutor(30) as pool:
        return list(pool.map(function, arguments))


def label_some(site, slug, count, start=0):
    """Returns the acknowledged labels."""
    given = {}
    for number in range(start, start + count):
        worker = f"simulated {number % 9}"
        lease = ask(site, slug, worker)
        label = str((int(lease["task"]["id"]) + (random.Random(number).random() < 0.1)) % 2)
        answer(site, lease, label).raise_for_status()
        given[lease["task"]["id"], worker] = label
    return given


def post_simulated(site, slug, tasks):
    columns = SimulatedCrowd.draw(tasks=tasks, workers=40).labels(3)
    rows = [
        {"task": str(q), "worker": str(p), "label": str(r)}
        for q, p, r in zip(*columns, strict=True)
    ]
    site.post(f"/projects/{slug}/labels", rows)
    return {(row["task"], row["worker"]): row["label"] for row in rows}


def assert_ends_as_a_cold_fit(site, slug, acknowledged):
    site.wait_for_model(slug)
    stored = site.table(slug, "labels")
    assert len(stored) == len(acknowledged)
    assert {(row["task"], row["worker"]): row["label"] for row in stored} == acknowledged
    path = site.folder / "labels.csv"
    path.write_text(
        "task,worker,label\n" + "".join(f"{q},{p},{r}\n" for (q, p), r in acknowledged.items())
    )
    cold = {row["task"]: row for row in site.cold_fit(path)}
    live = {row["task"]: row for row in site.table(slug) if row["label"]}
    assert {key: row["labels"] for key, row in live.items()} == {
        key: row["labels"] for key, row in cold.items()
    }
    for key, row in cold.items():
        assert float(live[key]["confidence"]) == pytest.approx(float(row["confidence"]), abs=0.03)
        assert live[key]["label"] == row["label"] or float(row["confidence"]) < 0.53


def test_parallel_requests_never_pass_the_cap_on_a_task(site, slug):
    make_project(site, slug, tasks=4, min_labels=3, max_labels=3)

    def work(worker):
        taken = []
        while lease := ask(site, slug, f"simulated {worker}"):
            taken.append((lease["task"]["id"], worker))
            if worker % 2:
                break
            answer(site, lease).raise_for_status()
        return taken

    pairs = [pair for taken in at_once(work, range(30)) for pair in taken]
    assert len(set(pairs)) == len(pairs)
    assert Counter(task for task, _ in pairs) == dict.fromkeys("0123", 3)
    progress = site.progress(slug)
    assert progress["labels"] + progress["leased"] == 12


def test_parallel_requests_never_pass_the_budget_or_a_workers_cap(site, slug):
    make_project(site, slug, tasks=60, budget=25, worker_cap=3)

    def work(thread):
        while lease := ask(site, slug, f"simulated {thread % 10}"):
            answer(site, lease).raise_for_status()

    at_once(work, range(30))
    bought = Counter(row["worker"] for row in site.table(slug, "labels"))
    assert bought.total() == 25
    assert max(bought.values()) == 3
    assert site.progress(slug)["status"] == "budget spent"


def batch(site, slug, worker, count, held=()):
    said = [{"id": lease["id"], "label": str(int(lease["task"]["id"]) % 2)} for lease in held]
    body = {"worker": worker, "count": count, "answers": said}
    return site.post(f"/projects/{slug}/assignments/batch", body)


def test_parallel_batches_and_their_copies_spend_the_budget_exactly(site, slug):
    make_project(site, slug, tasks=100, min_labels=2, max_labels=2, budget=173, worker_cap=25)

    def work(thread):
        held = []
        while held := batch(site, slug, f"simulated {thread % 10}", 7, held)["assignments"]:
            assert len(held) <= 7

    at_once(work, range(30))
    labels = site.table(slug, "labels")
    assert len(labels) == site.progress(slug)["bought"] == 173
    assert max(Counter(row["worker"] for row in labels).values()) <= 25
    assert max(Counter(row["task"] for row in labels).values()) == 2


def test_batches_that_are_resent_after_a_crash_lose_and_double_nothing(site, slug):
    make_project(site, slug, tasks=600, min_labels=3, max_labels=3, price="1")
    acknowledged = {}

    def work(worker):
        held = []
        for _ in range(12):
            while True:
                with suppress(httpx.TransportError):
                    done = batch(site, slug, worker, 10, held)
                    break
                time.sleep(0.2)
            for lease, result in zip(held, done["results"], strict=True):
                acknowledged[lease["task"]["id"], worker] = result["label"]
            held = done["assignments"]

    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(work, f"simulated {number}") for number in range(4)]
        wait_for(lambda: len(acknowledged) > 60, "some batches")
        site.web.stop()
        site.start_web()
    assert [job.result() for job in jobs] == [None] * 4
    assert_ends_as_a_cold_fit(site, slug, acknowledged)
    progress = site.progress(slug)
    assert (float(progress["cost"]), progress["leased"]) == (440, 40)


def test_racing_copies_of_one_request_give_one_lease_and_one_label(site, slug):
    make_project(site, slug, tasks=20, price="0.5")
    leases = at_once(lambda _: ask(site, slug, "simulated"), range(20))
    assert len({lease["id"] for lease in leases}) == 1
    assert {
        r.status_code for r in at_once(lambda n: answer(site, leases[0], str(n % 2)), range(20))
    } == {200}
    answer(site, leases[0], "0")
    assert [row["label"] for row in site.table(slug, "labels")] == ["0"]
    assert float(site.progress(slug)["cost"]) == 0.5


def test_an_abandoned_lease_returns_and_a_late_answer_breaks_no_cap(site, slug):
    make_project(site, slug, tasks=1, max_labels=1, lease_seconds=2)
    abandoned = ask(site, slug, "gone")
    wait_for(lambda: site.progress(slug)["leased"] == 0, "the sweep to take the lease back")
    answer(site, ask(site, slug, "next")).raise_for_status()
    late = answer(site, abandoned)
    assert late.status_code == 409
    assert "has since got all its labels" in late.json()["detail"]
    assert [row["worker"] for row in site.table(slug, "labels")] == ["next"]


@pytest.mark.parametrize("fault", ["redis killed", "redis frozen", "redis flushed", "no worker"])
def test_labelling_goes_on_without_the_broker_and_all_catches_up(celery_site, slug, fault):
    site, redis = celery_site, celery_site.redis
    begin, end = {
        "redis killed": (redis.process.stop, redis.start),
        "redis frozen": (
            lambda: redis.process.signal(signal.SIGSTOP),
            lambda: redis.process.signal(signal.SIGCONT),
        ),
        "redis flushed": (redis.flush, redis.flush),
        "no worker": (site.worker.stop, site.worker.start),
    }[fault]
    make_project(site, slug, tasks=60)
    given = label_some(site, slug, 20)
    site.wait_for_model(slug)
    begin()
    try:
        given |= label_some(site, slug, 60, start=20)
        if fault != "redis flushed":
            site.sql("UPDATE crowdqa_change SET created_at = created_at - interval '1 minute'")
            assert site.progress(slug)["stale"]
    finally:
        end()
    assert_ends_as_a_cold_fit(site, slug, given)
    assert not site.progress(slug)["stale"]


def wait_for_first_write(site, slug):
    site.wait_for_row(
        "SELECT 1 FROM crowdqa_consensus c JOIN crowdqa_project p ON p.id = c.project_id "
        f"WHERE slug = '{slug}' AND labels > 0 LIMIT 1",
        "the job to begin writing",
    )


def assert_half_written(site, slug):
    assert site.sql(
        f"SELECT consistent FROM crowdqa_modelstate JOIN crowdqa_project ON id = project_id "
        f"WHERE slug = '{slug}'"
    ) == [(False,)]


def test_a_job_killed_half_way_is_done_again(site, slug):
    make_project(site, slug, tasks=6000)
    site.wait_for_model(slug)  # so that the next refit is the one with all the labels
    given = post_simulated(site, slug, 6000)
    wait_for_first_write(site, slug)
    (site.worker if site.postgres else site.web).stop()
    assert_half_written(site, slug)
    (site.worker.start if site.postgres else site.start_web)()
    assert_ends_as_a_cold_fit(site, slug, given)


def test_a_stalled_job_is_overtaken_and_cannot_undo_its_successor(celery_site, slug):
    site = celery_site
    make_project(site, slug, tasks=6000)
    site.wait_for_model(slug)  # so that the next refit is the one with all the labels
    given = post_simulated(site, slug, 6000)
    wait_for_first_write(site, slug)
    site.worker.signal(signal.SIGSTOP)
    rival = site.process("rival", "celery -A tasks worker --concurrency 1 --hostname rival")
    try:
        assert_half_written(site, slug)
        rival.start()
        flipped = {
            pair: str(1 - int(label)) for pair, label in given.items() if int(pair[0]) % 4 == 0
        }
        site.post(
            f"/projects/{slug}/labels",
            [{"task": q, "worker": p, "label": r} for (q, p), r in flipped.items()],
        )
        site.wait_for_model(slug)
    finally:
        site.worker.signal(signal.SIGCONT)
        rival.stop()
    wait_for(
        lambda: any(
            sign in site.worker.log.read_text()
            for sign in ("was overtaken", "idle-in-transaction", "closed the connection")
        ),
        "the stalled job to give up",
    )
    assert_ends_as_a_cold_fit(site, slug, given | flipped)


def test_postgres_crashing_loses_nothing_acknowledged(celery_site, slug):
    site = celery_site
    make_project(site, slug, tasks=60)
    given = label_some(site, slug, 40)
    held = ask(site, slug, "interrupted")
    site.postgres.crash()
    try:
        assert httpx.get(f"{site.url}/healthz").status_code == 503
        assert answer(site, held).is_server_error
    finally:
        site.postgres.start()
    answer(site, held).raise_for_status()
    given |= {(held["task"]["id"], "interrupted"): "1"} | label_some(site, slug, 40, start=40)
    assert_ends_as_a_cold_fit(site, slug, given)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE crowdqa_estimate SET state = substr(state, 1, 20) WHERE project_id = {0};"
        "UPDATE crowdqa_consensus SET beliefs = substr(beliefs, 1, 9) WHERE project_id = {0}",
        "DELETE FROM crowdqa_modelstate WHERE project_id = {}",
    ],
)
def test_damaged_model_state_is_rebuilt(site, slug, damage):
    make_project(site, slug, tasks=400)
    given = post_simulated(site, slug, 400)
    site.wait_for_model(slug)
    [(project,)] = site.sql(f"SELECT id FROM crowdqa_project WHERE slug = '{slug}'")
    for statement in damage.format(project).split(";"):
        site.sql(statement)
    assert_ends_as_a_cold_fit(site, slug, given | label_some(site, slug, 10))
