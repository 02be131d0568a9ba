import numpy as np
import pytest

from inference.arrays import NONE
from inference.kinds.choice import Choice
from inference.replay.buyer import replay, spending
from inference.replay.simulation import SimulatedCrowd
from inference.text import sample
from inference.text.hints import MOST_WEIGHT, make_hints, retraining_due
from inference.text.screen import Oddity
from inference.text.simulation import simulated_texts

TRUTH = np.random.default_rng(0).integers(3, size=400)
SURE = np.ones(400)


def test_hints_reach_unanswered_tasks_and_never_echo_a_tasks_own_verdict():
    texts, answer = simulated_texts(TRUTH, signal=0.5), TRUTH.copy()
    answer[:20], answer[300:] = (TRUTH[:20] + 1) % 3, NONE
    texts[380:], texts[379] = texts[:20], f"{texts[379]} {texts[379]}"
    hints = make_hints(texts, answer, SURE)
    assert (hints.choice == TRUTH)[:20].mean() >= 0.85
    assert (hints.choice == TRUTH)[300:379].mean() >= 0.85
    assert hints.weight[380:].tolist() == hints.weight[:20].tolist()
    assert 1 < hints.weight.mean() < hints.weight.max() <= MOST_WEIGHT
    assert (hints.oddities[379], hints.choice[379]) == (Oddity.REPEATED, NONE)
    assert (hints.grade == NONE).all()


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("copies", [1, 8])
def test_a_useless_model_counts_for_nothing_however_often_its_texts_recur(ordered, copies):
    answer = TRUTH[: 400 // copies]
    texts = simulated_texts(answer, signal=0.0) * copies
    hints = make_hints(texts, np.tile(answer, copies), SURE, ordered=ordered)
    assert hints.quality.worth == hints.weight.max() == 0
    assert hints.gap is None
    assert (hints.choice == NONE).all()


def test_the_second_marker_ranks_grades_and_objects_to_large_errors():
    truth = 1 + np.random.default_rng(0).integers(5, size=300)
    texts = simulated_texts(truth - 1, phrases=30, signal=0.7, ordered=True)
    answer, wrong = truth.copy(), np.flatnonzero(truth == 5)[:4]
    answer[wrong], answer[-20:] = 1, NONE
    hints = make_hints(texts, answer, SURE[:300], ordered=True)
    large = (np.abs(hints.grade - answer) >= hints.gap) & (answer != NONE)
    assert np.flatnonzero(large).tolist() == wrong.tolist()
    assert (hints.grade == truth).mean() > 0.6 < (hints.choice == truth).mean()
    assert truth[hints.rank == 1] == 5
    assert truth[hints.rank == 300] == 1


@pytest.mark.parametrize("answer", [[NONE] * 50, [0] * 50, [0] * 48 + [1, 2], []])
@pytest.mark.parametrize("ordered", [False, True])
def test_with_nothing_to_learn_from_it_says_why(answer, ordered):
    size = len(answer)
    hints = make_hints(
        simulated_texts(TRUTH[:size]), np.array(answer, int), SURE[:size], ordered=ordered
    )
    assert hints.refusal
    assert hints.quality is None
    assert hints.choice.tolist() == [NONE] * size


@pytest.mark.parametrize(("limit", "value"), [("MOST_TEXTS", 210), ("MOST_READ", 120_000)])
def test_training_is_bounded_yet_every_task_is_judged(monkeypatch, limit, value):
    monkeypatch.setattr(sample, limit, value)
    pulses = []
    hints = make_hints(
        simulated_texts(TRUTH, signal=0.5), TRUTH, SURE, heartbeat=lambda: pulses.append(1)
    )
    assert 200 <= hints.quality.texts < 250
    assert (hints.choice == TRUTH).mean() > 0.85
    assert len(pulses) > 20


def test_retraining_waits_for_growth():
    trained = [0]
    for labels in range(100_000):
        if retraining_due(labels=labels, then=trained[-1]):
            trained.append(labels)
    assert trained[1] == 20
    assert sum(trained) < 5 * trained[-1] > 350_000
    assert retraining_due(labels=500, then=1000)
    assert retraining_due(labels=1000, then=1000, tasks=900, new_tasks=400)
    assert not retraining_due(labels=1000, then=1000, tasks=900, new_tasks=4)


def test_in_replay_learnable_text_adds_accuracy_and_useless_text_changes_nothing():
    gains = []
    for seed in range(3):
        crowd = SimulatedCrowd.draw(tasks=400, workers=10, ability=(0.3, 0.3), seed=seed)
        data = crowd.recorded(2)
        plain, useless, aided = (
            replay(Choice(range(2)), data, *spending(data, 1), texts=texts).estimates()
            for texts in (
                None,
                *(simulated_texts(crowd.truth, signal=s, phrases=6) for s in (0, 0.9)),
            )
        )
        assert [one.label for one in useless] == [one.label for one in plain]
        gains.append(crowd.share_right(aided) - crowd.share_right(plain))
    assert np.mean(gains) > 0.03
