"""Ratings and multi-selects, whose two forms are weighed by the answers that were left out."""

from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks import kinds_simulated
from inference.kinds import multi
from inference.kinds.multi import Multi
from inference.kinds.pair import Pair
from inference.kinds.protocol import Task
from inference.kinds.rating import Rating
from inference.kinds.slider import Slider
from inference.replay.buyer import replay
from inference.routing.policy import DEFAULTS, Closure
from inference.routing.snapshot import CorruptError
from tests.inference.kinds.crowds import IDS, KINDS, fitted, restored, simulate

PICKS = SimpleNamespace(new=lambda: Multi(range(5)))
ABLE, WEAK = 0, 23


def as_tasks(rows):
    tasks = {}
    for task, worker, answer in rows:
        tasks.setdefault(task, Task({})).answers[worker] = answer
    return tasks


def share_right(results, truth):
    return np.mean([np.isin(range(5), one.label) for one in results] == truth)


@pytest.fixture(scope="module")
def outnumbered():
    truth, said = kinds_simulated.picks(0, tasks=200, labels=10, workers=24)
    tasks = as_tasks(said)
    early = {key: tasks[key] for key in range(150)}
    return truth, tasks, fitted(PICKS.new(), early).pack(list(early))


def test_opinions_follow_the_mean_and_right_levels_follow_those_who_know():
    rng = np.random.default_rng(0)
    truth, knows = rng.integers(5, size=300), rng.uniform(0.2, 0.9, 12)
    opinions, levels = [], []
    for task, true in enumerate(truth):
        for worker in rng.permutation(12)[:6].tolist():
            felt = 0.7 * true + task % 7 / 5 + rng.normal(0, 0.7)
            opinions.append((task, worker, round(np.clip(felt, 0, 4))))
            levels.append((task, worker, true if rng.random() < knows[worker] else rng.integers(5)))
    assert fitted(Rating(range(5)), as_tasks(opinions)).weight < 0.5
    assert fitted(Rating(range(5)), as_tasks(levels)).weight > 0.99


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("rating", "abcde"),
        ("slider", [0, 3, 50, 100]),
        ("pair", ["left", "tie", "right"]),
        ("multi", [[], ["a"], ["b", "c", "d", "e"]]),
    ],
)
def test_a_single_answer_stands_whoever_gave_it(name, answers):
    kind = KINDS[name]
    given = [(worker, answer) for worker in (*IDS, 1) for answer in answers]
    lone = {-n: Task({worker: answer}) for n, (worker, answer) in enumerate(given)}
    estimator = fitted(kind.new(), simulate(kind, tasks=150)[1] | lone)
    later = restored(kind, estimator.pack([]))
    later.absorb(lone)
    for own in (estimator, later):
        assert [one.label for one in own.results(list(lone))] == [answer for _, answer in given]


@pytest.mark.parametrize(
    ("estimator", "low", "high"),
    [(Rating(range(5)), 0, 4), (Slider(0, 4, 1), 0, 4), (Pair(), "left", "right")],
)
def test_a_label_is_never_beyond_all_of_its_answers(estimator, low, high):
    tasks = {key: Task(dict.fromkeys(range(4), low)) for key in range(200)}
    tasks[0] = Task({8: high, 9: high})
    assert fitted(estimator, tasks).results([0])[0].label == high


def test_picks_are_likelier_than_not_when_every_task_has_one_answer():
    tasks = as_tasks(kinds_simulated.picks(0, tasks=300, labels=1, workers=24)[1])
    results = fitted(Multi(range(8)), tasks).results(list(tasks))
    assert min(one.details["posterior"][str(pick)] for one in results for pick in one.label) > 0.5


def test_a_default_project_does_not_learn_from_its_first_answers_that_nothing_applies():
    truth, said = kinds_simulated.picks(1, tasks=50, labels=16, workers=16)
    results = replay(PICKS.new(), as_tasks(said), DEFAULTS).estimates()
    assert share_right(results, truth) > 0.8


def test_able_workers_still_prevail_in_updates_from_stored_state(outnumbered):
    truth, tasks, state = outnumbered
    state, results = state._replace(tasks={**state.tasks}, workers={**state.workers}), []
    for key in range(150, 200):
        for count in (4, 10):
            estimator = restored(PICKS, state)
            estimator.absorb({key: Task(dict(list(tasks[key].answers.items())[:count]))})
            changed = estimator.pack([key])
            state.tasks.update(changed.tasks)
            state.workers.update(changed.workers)
        results += estimator.results([key])
    cold = fitted(PICKS.new(), tasks)
    expected = share_right(cold.results(range(150, 200)), truth[150:])
    assert share_right(results, truth[150:]) == pytest.approx(expected, abs=0.02)
    assert expected > 0.9
    assert all(one.labels == cold.skills()[key].labels for key, one in estimator.skills().items())


def test_routing_and_closing_follow_the_able_workers(outnumbered):
    state = outnumbered[2]
    estimator = restored(PICKS, state)
    able, weak = (dict.fromkeys(workers, (0, 1)) for workers in ((0, 1, 2), (WEAK, 20, 21)))
    estimator.absorb({-1: Task(able), -2: Task(weak)})
    assert [one == Closure.OPEN for one in estimator.closures([-1, -2], DEFAULTS)] == [False, True]
    beliefs = [*estimator.pack([-1, -2]).beliefs.values(), b"damaged"]
    gains = PICKS.new().gains(state.crowd, [state.workers[ABLE], state.workers[WEAK]], beliefs)
    assert gains[0, 0] < gains[0, 1] < gains[0, 2]
    assert gains[0, 2] > 3 * gains[1, 2]


def test_a_models_posterior_reaches_the_result_and_the_routing(outnumbered):
    state = outnumbered[2]
    estimator = restored(PICKS, state)
    estimator.absorb({-1: Task({WEAK: [0]})})
    applies = np.array([0.01, 0.01, 0.99, 0.99, 0.01])
    [result], beliefs = estimator.restate([-1], np.column_stack([1 - applies, applies])[None])
    assert (result.label, result.confidence) == ([2, 3], pytest.approx(0.99**5))
    aided, own = estimator.gains(state.crowd, [b""], [*beliefs, estimator.pack([-1]).beliefs[-1]])[
        0
    ]
    assert aided < own / 5


def test_a_rating_keeps_its_score_beside_a_model_that_adds_nothing():
    tasks = simulate(KINDS["rating"])[1]
    estimator, ids = fitted(KINDS["rating"].new(), tasks), list(tasks)
    restated = estimator.restate(ids, estimator.posteriors(ids))[0]
    for own, aided in zip(estimator.results(ids), restated, strict=True):
        assert (aided.label, aided.details["score"]) == (own.label, own.details["score"])
    [moved], _ = estimator.restate(ids[:1], np.array([[[0.01, 0.01, 0.01, 0.01, 0.96]]]))
    assert (moved.label, round(moved.details["score"])) in {("e", 4), ("e", 5)}
    assert moved.details["low"] <= moved.details["score"] <= moved.details["high"]


def test_state_without_the_leading_form_is_refused(outnumbered):
    _, tasks, state = outnumbered
    plain = fitted(PICKS.new(), {0: Task({ABLE: [1]})}).pack([0])
    with pytest.raises(CorruptError):
        restored(PICKS, state._replace(tasks=plain.tasks)).absorb({0: tasks[0]})


def test_a_large_project_compares_the_forms_on_its_latest_tasks(outnumbered, monkeypatch):
    truth, tasks, _ = outnumbered
    monkeypatch.setattr(multi, "_MOST_COMPARED", 3000)
    assert share_right(fitted(PICKS.new(), tasks).results(list(tasks)), truth) > 0.9
