"""What is particular to each kind, on simulated crowds."""

from itertools import product

import numpy as np
import pytest

from benchmarks import kinds_simulated
from inference import DARE
from inference.kinds.multi import Multi
from inference.kinds.pair import Pair
from inference.kinds.picks import Picks
from inference.kinds.protocol import Task
from inference.kinds.rating import Rating
from inference.kinds.slider import Slider
from tests.inference.kinds.crowds import IDS, KINDS, NAMES, fitted, simulate


def test_choice_gives_the_engines_own_results():
    truth, tasks = simulate(KINDS["choice"], tasks=80)
    tasks[1] = tasks[1]._replace(gold=truth[1])
    rows = [(key, *answer) for key, task in tasks.items() for answer in task.answers.items()]
    dare = DARE().fit(tuple(zip(*rows, strict=True)), gold={1: truth[1]})
    results = fitted(KINDS["choice"].new(), tasks).results(list(tasks))
    for theirs, ours in zip(dare.tasks_.values(), results, strict=True):
        assert (ours.label, ours.confidence) == (theirs.label, pytest.approx(theirs.confidence))
        assert ours.details["posterior"] == theirs.posterior
        assert ours.details["difficulty"] == theirs.difficulty


def test_ticking_too_much_or_too_little_is_learned():
    truth, tasks = simulate(KINDS["multi"])
    rng = np.random.default_rng(1)
    for key, true in truth.items():
        eager = [name for name in NAMES if name in true or rng.random() < 0.5]
        tasks[key].answers.update({1: eager, 2: [name for name in true if rng.random() < 0.4]})
    tasks[0] = Task({1: ["a", "b"], 2: ["a"]})
    tasks[2] = Task({1: ["a"], 2: ["a", "b"]})
    estimator = fitted(Multi(NAMES), tasks)
    skills = estimator.skills()
    assert (skills[1].bias, skills[2].bias) == pytest.approx((1.75, -0.9), abs=0.25)
    by_eager, by_shy = (one.details["posterior"]["b"] for one in estimator.results([0, 2]))
    assert by_eager < 0.5
    assert by_eager < by_shy


def test_none_apply_differs_from_no_answer():
    none, unanswered = fitted(Multi(NAMES), {0: Task({1: [], 2: []}), 1: Task({})}).results([0, 1])
    assert (none.label, none.labels, unanswered.label) == ([], 2, None)


@pytest.mark.parametrize(("least", "most"), [(1, 1), (2, 3), (0, 2), (4, None), (0, 0)])
def test_limits_on_picks_are_exact_conditioning(least, most):
    free = np.random.default_rng(0).random((6, 5))
    sets = np.array(
        [s for s in product((0, 1), repeat=5) if least <= sum(s) <= (5 if most is None else most)]
    )
    weight = np.where(sets, free[:, None], 1 - free[:, None]).prod(axis=2)
    estimator = Multi(NAMES, least=least, most=most)
    chance, allowed = Picks(NAMES, least, most).within_limits(free)
    assert allowed == pytest.approx(weight.sum(axis=1))
    assert chance == pytest.approx(weight @ sets / allowed[:, None])
    tasks = simulate(KINDS["multi"], tasks=30)[1]
    estimator.fit(tasks)
    assert {len(one.label) for one in estimator.results(list(tasks))} <= set(sets.sum(axis=1))


def test_near_misses_count_as_near():
    tasks = simulate(KINDS["rating"])[1] | {0: Task({IDS[1]: "b", IDS[2]: "d"})}
    [result] = fitted(Rating(NAMES, [0, 10, 20, 30, 40]), tasks).results([0])
    assert result.label == "c"
    assert result.details["low"] < result.details["score"] < result.details["high"]
    assert result.details["score"] == pytest.approx(20, abs=3)


def test_a_harsh_rater_is_learned_and_allowed_for():
    truth, tasks = simulate(KINDS["rating"])
    for key, true in truth.items():
        tasks[key].answers[1] = NAMES[max(NAMES.index(true) - 1, 0)]
    estimator = fitted(Rating(NAMES), tasks | {0: Task({1: "c"})})
    assert estimator.skills()[1].bias < -0.5
    [result] = estimator.results([0])
    assert result.details["score"] > 3.5
    assert (result.label, result.confidence) == ("c", result.details["posterior"]["c"])


def rated(top, seed):
    truth, said = kinds_simulated.ratings(seed, tasks=600, labels=5)
    tasks = {key: Task({}) for key in range(len(truth))}
    for task, worker, rating in said:
        tasks[task].answers[worker] = round(top * rating)
    return top * truth, tasks


@pytest.mark.parametrize(
    ("estimator", "top"), [(Slider(0, 100), 100), (Rating(range(5), range(5)), 4)]
)
def test_scores_beat_the_mean_and_intervals_cover_the_truth(estimator, top):
    covered = []
    for seed in range(20, 26):
        truth, tasks = rated(top, seed)
        details = [one.details for one in fitted(estimator, tasks).results(list(tasks))]
        score, low, high = ([one[name] for one in details] for name in ("score", "low", "high"))
        mean = [np.mean(list(task.answers.values())) for task in tasks.values()]
        assert np.mean((score - truth) ** 2) < np.mean((mean - truth) ** 2)
        covered.append((low <= truth) & (truth <= high))
    assert 0.87 <= np.mean(covered) <= 0.93


def test_a_sliders_label_is_on_its_steps():
    tasks = {0: Task({1: 0.3, 2: 0.3, 3: 0.3}), 1: Task({}, gold=0.37)}
    assert [one.label for one in fitted(Slider(0, 1, 0.1), tasks).results([0, 1])] == [0.3, 0.37]


def test_a_liking_for_one_side_of_the_screen_is_learned():
    rng = np.random.default_rng(0)
    truth, tasks = simulate(KINDS["pair"])
    for key, task in tasks.items():
        swapped = {worker for worker in (*task.answers, 1) if rng.random() < 0.5}
        pressed_left = "right" if 1 in swapped else "left"
        answer = pressed_left if rng.random() < 0.6 else truth[key]
        tasks[key] = Task({**task.answers, 1: answer}, swapped=swapped)
    # The same answer, once with the worker's habit and once against it.
    tasks |= {0: Task({1: "left"}), 2: Task({1: "left"}, swapped={1})}
    estimator = fitted(Pair(), tasks)
    assert estimator.skills()[1].bias == pytest.approx(-0.6, abs=0.15)
    assert abs(estimator.skills()[IDS[3]].bias) < 0.15
    with_habit, against = estimator.results([0, 2])
    assert with_habit.confidence < 0.6 < 0.75 < against.confidence


@pytest.mark.parametrize(
    "build",
    [
        lambda: Multi([]),
        lambda: Multi(NAMES, least=3, most=2),
        lambda: Rating(["a"]),
        lambda: Rating(["a", "a"]),
        lambda: Rating(["a", "b"], [2, 1]),
        lambda: Slider(1, 1),
        lambda: Slider(0, float("inf")),
        lambda: Pair(("left", "right")).fit({0: Task({1: "tie"})}),
        lambda: Slider(0, 1).fit({0: Task({1: True})}),
        lambda: Slider(0, 1).fit({0: Task({1: float("nan")})}),
    ],
)
def test_impossible_settings_and_answers_are_refused(build):
    with pytest.raises(ValueError, match=r"choice|options|slider|number"):
        build()


def test_answers_over_a_multis_limit_do_not_spoil_the_other_tasks():
    options = list("abcdef")
    picks = {task: (options * 2)[task % 6 :][: 1 + task % 3] for task in range(60)}
    estimator = Multi(options, most=2)
    estimator.fit({task: Task(dict.fromkeys(range(4), said)) for task, said in picks.items()})
    within = [task for task in picks if len(picks[task]) <= 2]
    assert [result.label for result in estimator.results(within)] == [
        sorted(picks[t]) for t in within
    ]
