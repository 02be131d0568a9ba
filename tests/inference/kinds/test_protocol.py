"""What every kind's estimator must do, on simulated crowds."""

import json
from dataclasses import replace

import numpy as np
import pytest

from inference.kinds.protocol import Task, TaskEstimate
from inference.kinds.two_forms import TwoForms
from inference.routing.policy import DEFAULTS, Closure
from inference.routing.snapshot import CorruptError
from tests.inference.kinds.crowds import IDS, KINDS, alike, fitted, restored, simulate


@pytest.fixture(params=KINDS, scope="module")
def kind(request):
    return KINDS[request.param]


@pytest.fixture(scope="module")
def crowd(kind):
    truth, tasks = simulate(kind)
    estimator = fitted(kind.new(), tasks)
    return truth, tasks, estimator, estimator.pack(list(tasks))


def test_answers_are_right_about_as_often_as_claimed(crowd):
    truth, tasks, estimator, _ = crowd
    results = estimator.results(list(tasks))
    right = np.mean(
        [alike(true, one.label) for true, one in zip(truth.values(), results, strict=True)]
    )
    assert right > 0.8
    assert np.mean([one.confidence for one in results]) == pytest.approx(right, abs=0.1)
    assert json.loads(json.dumps(results)) == list(map(list, results))


def test_only_the_careless_worker_adds_nothing(crowd):
    skills = crowd[2].skills()
    assert [worker for worker, skill in skills.items() if skill.adds_nothing] == IDS[:1]
    assert min(skills, key=lambda worker: skills[worker].accuracy) == IDS[0]
    assert sum(skill.labels for skill in skills.values()) == 1500


def test_a_worker_who_always_gives_one_answer_adds_nothing(kind, crowd):
    tasks = {key: Task({**task.answers, 1: kind.unlike[0]}) for key, task in crowd[1].items()}
    assert fitted(kind.new(), tasks).skills()[1].adds_nothing


def test_order_changes_no_result(kind, crowd):
    _, tasks, estimator, _ = crowd
    turned = {key: Task(dict(reversed(tasks[key].answers.items()))) for key in reversed(tasks)}
    assert fitted(kind.new(), turned).results(list(tasks)) == estimator.results(list(tasks))


def test_absorbing_from_stored_state_stays_close_to_a_cold_fit(kind, crowd):
    _, tasks, cold, _ = crowd
    early, late = list(tasks)[:240], list(tasks)[220:]
    first = {key: tasks[key] for key in early}
    first |= {key: Task(dict(list(tasks[key].answers.items())[:2])) for key in late[:20]}
    state, results = fitted(kind.new(), first).pack(early), []
    for start in range(0, len(late), 4):
        batch, read = late[start : start + 4], set()
        estimator = restored(kind, state, read)
        estimator.absorb({key: tasks[key] for key in batch})
        assert read == {*batch, *(worker for key in batch for worker in tasks[key].answers)}
        results += estimator.results(batch)
        changed = estimator.pack(batch)
        state.tasks.update(changed.tasks)
        state.workers.update(changed.workers)
    pairs = list(zip(results, cold.results(late), strict=True))
    assert np.mean([alike(one.label, other.label) for one, other in pairs]) >= 0.95
    # A kind with two forms keeps the weights of its last fit, which the cold fit learns anew.
    allowed = 0.03 if isinstance(cold, TwoForms) else 0.02
    assert np.mean([abs(one.confidence - other.confidence) for one, other in pairs]) < allowed
    for worker, skill in estimator.skills().items():
        assert skill.labels == cold.skills()[worker].labels
        assert skill.accuracy == pytest.approx(cold.skills()[worker].accuracy, abs=0.04)


def test_withdrawing_answers_takes_back_what_they_taught(kind, crowd):
    _, tasks, _, state = crowd
    estimator = restored(kind, state)
    moved = estimator.absorb({key: Task({}) for key in tasks})
    assert IDS[0] in moved
    assert set(map(str, estimator.results(list(tasks)))) == {str(TaskEstimate(None, None, 0, {}))}
    skills = estimator.skills().values()
    assert [(skill.labels, round(skill.merit, 6)) for skill in skills] == [(0, 0)] * len(IDS)
    assert np.ptp([skill.accuracy for skill in skills]) < 1e-6


def test_gold_overrules_the_crowd_and_counts_against_it(kind, crowd):
    said, gold = kind.unlike
    estimator = restored(kind, crowd[3])
    estimator.absorb(
        {0: Task({1: said, 2: said}, gold), 2: Task({}, gold), 3: Task({3: gold}, gold)}
    )
    assert [one[:3] for one in estimator.results([0, 2])] == [(gold, 1.0, 2), (gold, 1.0, 0)]
    skills = estimator.skills()
    assert skills[1].merit < 0 < skills[3].merit


def test_gains_favour_doubtful_tasks_and_able_workers(kind, crowd):
    state, (one, other) = crowd[3], kind.unlike
    estimator = restored(kind, state)
    estimator.absorb({0: Task(dict.fromkeys(IDS[1:7], one)), 2: Task({IDS[1]: other})})
    sure, doubtful = estimator.pack([0, 2]).beliefs.values()
    workers = [state.workers[IDS[0]], state.workers[IDS[8]], b""]
    gains = kind.new().gains(state.crowd, workers, [sure, doubtful, b""])
    careless, able, newcomer = gains
    assert 0 <= able[0] < able[1] < able[2]
    assert careless[2] < newcomer[2] / 2
    assert 0.3 < able[2] < 2.5  # in nats, whatever the kind
    assert kind.new().gains(b"", [], []).shape == (0, 0)


def test_tasks_close_as_the_policy_says(kind, crowd):
    estimator, (one, other) = restored(kind, crowd[3]), kind.unlike
    split = {worker: (one, other)[at % 2] for at, worker in enumerate(range(8))}
    tasks = [{}, {IDS[1]: one}, dict.fromkeys(IDS[1:7], one), {1: one, 2: other}, split]
    ids = [-1, -2, -3, -4, -5]
    estimator.absorb(dict(zip(ids, map(Task, tasks), strict=True)))

    def closures(**settings):
        return estimator.closures(ids, replace(DEFAULTS, **settings))

    assert closures(confidence=0.85)[:4] == [Closure.OPEN] * 2 + [Closure.CONFIDENT, Closure.OPEN]
    assert closures(confidence=1.0)[2:] == [Closure.STABLE, Closure.OPEN, Closure.MAX_LABELS]
    assert closures(confidence=1.0, min_labels=1, price=0.001)[1] == Closure.OPEN
    assert closures(confidence=1.0, min_labels=1, price=0.4)[1] == Closure.STABLE
    assert closures(fixed=True) == [Closure.OPEN] * 4 + [Closure.MAX_LABELS]


@pytest.mark.parametrize("part", ["crowd", "tasks", "workers"])
@pytest.mark.parametrize(
    "damage",
    [lambda blob: b"", lambda blob: blob[:-8], lambda blob: blob[:-1] + bytes([blob[-1] ^ 1])],
    ids=["empty", "cut", "flipped"],
)
def test_damaged_state_is_refused(kind, crowd, part, damage):
    _, tasks, _, state = crowd
    blobs = getattr(state, part)
    broken = damage(blobs) if part == "crowd" else {k: damage(v) for k, v in blobs.items()}
    with pytest.raises(CorruptError):
        restored(kind, state._replace(**{part: broken})).absorb({1: tasks[1]})


def test_missing_workers_and_another_kinds_state_are_refused(kind, crowd):
    _, tasks, _, state = crowd
    with pytest.raises(CorruptError):
        restored(kind, state._replace(workers={})).absorb({1: tasks[1]})
    for other in KINDS.values():
        if other is not kind:
            with pytest.raises(CorruptError):
                restored(other, state)


def test_routing_goes_on_with_damaged_state(kind):
    gains = kind.new().gains(b"damaged", [b"damaged"], [b"damaged"])
    assert gains == kind.new().gains(b"", [b""], [b""])
    assert gains > 0


def test_an_invalid_answer_is_named_and_changes_nothing(kind, crowd):
    estimator = restored(kind, crowd[3])
    estimator.absorb({1: crowd[1][1]})
    before = estimator.pack([1])
    with pytest.raises(ValueError, match=str(kind.invalid).strip("[]")):
        estimator.absorb({1: Task({}), 4: Task({IDS[0]: kind.invalid})})
    assert estimator.pack([1]) == before


def test_no_tasks_or_no_labels(kind):
    estimator = fitted(kind.new(), {})
    assert estimator.results([]) == estimator.closures([], DEFAULTS) == estimator.absorb({}) == []
    assert estimator.skills() == estimator.pack([]).tasks == {}
    estimator = fitted(kind.new(), {5: Task({})})
    assert estimator.results([5]) == [TaskEstimate(None, None, 0, {})]
    assert estimator.closures([5], DEFAULTS) == [Closure.OPEN]


@pytest.mark.parametrize("tasks", [1, 40])
def test_a_lone_worker_is_followed_but_not_judged(kind, tasks):
    given = {key: Task({7: kind.unlike[key % 2]}) for key in range(tasks)}
    estimator = fitted(kind.new(), given)
    for task, result in zip(given.values(), estimator.results(list(given)), strict=True):
        assert alike(task.answers[7], result.label)
        assert 0 < result.confidence < 0.99
    assert estimator.skills()[7].merit == 0


def test_everyone_always_says_the_same(kind):
    said = kind.unlike[0]
    estimator = fitted(kind.new(), {key: Task(dict.fromkeys(range(4), said)) for key in range(50)})
    assert all(alike(said, one.label) for one in estimator.results(range(50)))
    assert not any(skill.adds_nothing for skill in estimator.skills().values())
