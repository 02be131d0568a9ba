import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from inference.arrays import MESSAGE_FIELDS, NONE
from inference.engine.ep import Engine
from inference.engine.model import CROWD, PAPER, QUIZ
from inference.replay.simulation import SimulatedCrowd
from inference.routing import snapshot
from tests.inference.engines import restarted


def empty(model, tasks, workers, classes):
    engine = Engine(model, classes)
    engine.store.add_tasks(tasks)
    engine.store.add_workers(workers)
    return engine


def remove_task(engine, task):
    for worker in engine.store.labels_of(task)["worker"].tolist():
        engine.remove_label(task, worker)
    engine.set_gold(task, NONE)


def remove_worker(engine, worker):
    tasks, workers, _ = engine.store.unload()
    for task in tasks[workers == worker].tolist():
        engine.remove_label(task, worker)


def assert_refit_is_close_to_a_cold_fit(engine):
    engine.fit()
    cold = restarted(engine)
    cold.fit(tol=1e-5)
    assert np.abs(engine.posterior() - cold.posterior()).mean() < 0.01
    assert (engine.consensus()[0] == cold.consensus()[0]).mean() >= 0.98
    assert_allclose(engine.abilities()[0], cold.abilities()[0], atol=0.15, rtol=0.1)


@pytest.mark.parametrize("model", [PAPER, CROWD])
def test_labels_one_at_a_time_then_edits_of_every_kind_refit_as_from_cold(model):
    crowd = SimulatedCrowd.draw(tasks=400, workers=20, classes=3)
    rows = crowd.rng.permutation(np.array(crowd.labels(5)).T).tolist()
    engine = empty(model, 400, 20, 3)
    for row in rows:
        engine.set_label(*row)
        engine.absorb()
    assert_refit_is_close_to_a_cold_fit(engine)

    edits = [(engine.set_label, q, p, (r + 1) % 3) for q, p, r in rows[:40]]
    edits += [(engine.remove_label, q, p) for q, p, _ in rows[40:80]]
    edits += [(engine.set_gold, q, crowd.truth[q]) for q in range(30)] + [
        (engine.set_gold, 0, NONE)
    ]
    edits += [(remove_worker, engine, 3), *((remove_task, engine, q) for q in range(380, 400))]
    for edit, *arguments in edits:
        edit(*arguments)
        engine.absorb()
    assert_refit_is_close_to_a_cold_fit(engine)


def test_one_label_revisits_only_its_own_task():
    engine = Engine.from_labels(
        CROWD, *SimulatedCrowd.draw(tasks=20_000, workers=50).labels(3), classes=2
    )
    engine.fit()
    before = engine.posterior()
    engine.set_label(777, int(engine.store.add_workers(1)[0]), 0)
    engine.absorb()
    moved = np.flatnonzero((engine.posterior() != before).any(axis=1))
    assert moved.tolist() == [777]


task, worker, choice = st.integers(0, 3), st.integers(0, 4), st.integers(0, 2)
EDITS = st.one_of(
    st.tuples(st.just("set_label"), task, worker, choice),
    st.tuples(st.just("set_label"), task, worker, choice),
    st.tuples(st.just("remove_label"), task, worker),
    st.tuples(st.just("set_gold"), task, st.integers(NONE, 2)),
    st.tuples(st.just("remove_task"), task),
    st.tuples(st.just("remove_worker"), worker),
    st.tuples(st.sampled_from(["absorb", "fit"])),
)


@settings(max_examples=150)
@given(st.sampled_from([PAPER, CROWD, QUIZ]), st.lists(EDITS, max_size=40))
def test_any_edits_keep_totals_equal_to_messages_and_results_sane(model, edits):
    engine = empty(model, 4, 5, 3)
    for name, *arguments in edits:
        {"remove_task": remove_task, "remove_worker": remove_worker}.get(
            name, getattr(Engine, name, None)
        )(engine, *arguments)
    engine.absorb()
    store = engine.store
    labels = np.concatenate([store.labels_of(q) for q in range(4)])
    for field in MESSAGE_FIELDS:
        assert_allclose(
            store.workers[field], np.bincount(labels["worker"], labels[field], 5), atol=1e-9
        )
    assert_allclose(store.habits[:, :-1].sum(axis=1), store.workers["guessed"], atol=1e-9)
    assert_allclose(engine.posterior().sum(axis=1), 1)
    answer, confidence = engine.consensus()
    gold = store.tasks["gold"] != NONE
    assert ((answer == NONE) == ((store.tasks["count"] == 0) & ~gold)).all()
    assert ((confidence == 1) == gold).all()


def test_a_task_restored_from_snapshots_updates_exactly_as_in_the_whole_engine():
    whole = Engine.from_labels(
        CROWD, *SimulatedCrowd.draw(tasks=50, workers=8).labels(3), classes=2
    )
    whole.fit()
    part = empty(CROWD, 1, 8, 2)
    snapshot.restore_crowd(part, snapshot.pack_crowd(whole.crowd))
    for p in range(8):
        snapshot.restore_worker(part, p, snapshot.pack_worker(whole, p))
    [blob] = snapshot.pack_tasks(whole, np.array([9]), np.arange(8))
    snapshot.restore_task(part, 0, *snapshot.unpack_task(blob))
    for engine, q in ((whole, 9), (part, 0)):
        engine.set_label(q, 5, 1)
        engine.absorb()
    assert (part.posterior()[0] == whole.posterior()[9]).all()
    assert (part.abilities()[0] == whole.abilities()[0]).all()
    for damaged in (b"", blob[:-1], blob[:30] + bytes([blob[30] ^ 1]) + blob[31:]):
        with pytest.raises(snapshot.CorruptError):
            snapshot.unpack_task(damaged)


@pytest.mark.parametrize("label", [(4, 0, 0), (0, 5, 0), (0, 0, 3), (0, 0, -1), (-1, 0, 0)])
def test_numbers_out_of_range_never_reach_a_kernel(label):
    with pytest.raises(ValueError, match="A label"):
        empty(CROWD, 4, 5, 3).set_label(*label)
