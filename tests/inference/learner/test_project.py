import numpy as np
import pytest

from inference.arrays import NONE
from inference.fitting import QuestionModel
from inference.kinds.choice import Choice
from inference.kinds.multi import Multi
from inference.kinds.protocol import Task
from inference.kinds.rating import Rating
from inference.kinds.scales import TEXT_MODEL, Prediction
from inference.learner import sample
from inference.learner.inputs import Inputs
from inference.learner.project import learn, retraining_due
from inference.learner.simulation import simulated_vectors
from inference.learner.spread import first_needs
from inference.replay.buyer import replay, spending
from inference.replay.simulation import SimulatedCrowd
from inference.sources.predictions import HeldPredictions
from inference.text.screen import Oddity
from inference.text.simulation import simulated_texts

TRUTH = np.random.default_rng(0).integers(3, size=400)


def fitted(answers, estimator=None):
    """Two workers give each answer that is not NONE."""
    model = QuestionModel(estimator or Choice(range(3)))
    given = answers.tolist() if isinstance(answers, np.ndarray) else answers
    model.fit({key: Task({} if y == NONE else {0: y, 1: y}) for key, y in enumerate(given)})
    return model


def learned(answers, inputs, estimator=None, **options):
    return learn(fitted(answers, estimator), range(len(inputs)), inputs, **options)


def labels(found, size):
    return np.array([getattr(found.predictions.get(key), "label", NONE) for key in range(size)])


def test_predictions_reach_unanswered_tasks_and_never_echo_a_tasks_own_answer():
    texts, answer = simulated_texts(TRUTH, signal=0.5), TRUTH.copy()
    answer[:20], answer[300:] = (TRUTH[:20] + 1) % 3, NONE
    texts[380:], texts[379], texts[378] = texts[:20], f"{texts[379]} {texts[379]}", " "
    found = learned(answer, Inputs(texts))
    right = labels(found, 400) == TRUTH
    assert right[:20].mean() >= 0.85 <= right[300:378].mean()
    assert [found.predictions.get(380 + at) for at in range(20)] == [
        found.predictions.get(at) for at in range(20)
    ]
    assert found.oddities[379] == Oddity.REPEATED
    assert not found.predictions.keys() & {378, 379}
    assert (found.grade == NONE).all()
    assert list(found.quality.tried) == [found.quality.method] == ["TAP"]


def test_it_learns_neither_from_its_checks_nor_from_any_predictions():
    inputs, checks = Inputs(vectors=simulated_vectors(TRUTH)), range(100)
    honest = learned(TRUTH, inputs, checks=checks)
    model = fitted(np.where(np.arange(400) < 100, 0, TRUTH))
    wrong = {
        key: one._replace(label=0, probabilities=None) for key, one in honest.predictions.items()
    }
    model.predictions = HeldPredictions({key: {TEXT_MODEL: one} for key, one in wrong.items()})
    model.fit_sources()
    misled = learn(model, range(400), inputs, checks=checks)
    assert labels(misled, 400).tolist() == labels(honest, 400).tolist()
    assert honest.quality.texts == misled.quality.texts == 300
    assert honest.on_checks[0] > 95 > 50 > misled.on_checks[0]
    assert set(honest.quality.tried) == {"TAP", "logistic regression"}


@pytest.mark.parametrize("is_right", [True, False])
def test_checks_vouch_for_a_learner_whose_own_examples_are_all_hard(is_right):
    truth = np.arange(160) % 2
    inputs = Inputs(vectors=simulated_vectors(truth, signal=2))
    answer = np.where(np.random.default_rng(1).random(160) < 0.62, truth, 1 - truth)
    answer[100:] = truth[100:] if is_right else np.arange(60) // 2 % 2
    assert not learned(answer[:100], inputs.take(np.arange(100))).predictions
    found = learned(answer, inputs, checks=range(100, 160))
    assert len(found.predictions) == 160 * is_right
    assert found.quality.texts == 100


def test_a_weak_learner_starts_at_face_value_and_not_with_a_good_models_trust():
    def confidence(source):
        model = fitted([0, 1, *[NONE] * 40], Choice(range(2)))
        said = (Prediction(y, 0.6, {y: 0.6, 1 - y: 0.4}) for y in [0, 1] * 21)
        model.predictions = HeldPredictions({key: {source: one} for key, one in enumerate(said)})
        model.fit_sources()
        return model.findings([40])[0].estimate.confidence

    assert 0.55 < confidence(TEXT_MODEL) < 0.75 < confidence(0)


def test_among_150_classes_one_label_establishes_a_class_that_it_has_not_met():
    truth = np.arange(1200) % 150
    vectors = simulated_vectors(truth, signal=1.5)
    answer = np.where((truth < 120) & (np.arange(1200) < 750), truth, NONE)
    model = fitted(answer, Choice(range(150)))
    # Users' vectors come on any scale, and with any offset.
    found = learn(model, range(1200), Inputs(vectors=(500 * vectors + 900).astype(np.float16)))
    assert (labels(found, 1200) == truth)[truth < 120].mean() > 0.95
    model.predictions = HeldPredictions({k: {TEXT_MODEL: v} for k, v in found.predictions.items()})
    model.fit_sources()
    unmet = list(range(120, 150))
    model.absorb({key: Task({0: key}) for key in unmet})
    assert [one.estimate.label for one in model.findings(unmet)] == unmet


def test_it_learns_multi_selects_and_ratings():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(400, 6))
    picks = [["abc"[at] for at in np.flatnonzero(own > 0)] for own in vectors[:, :3]]
    found = learned([*picks[:300], *[NONE] * 100], Inputs(vectors=vectors), Multi("abcd"))
    assert np.mean([found.predictions[key].label == picks[key] for key in range(300, 400)]) > 0.7
    assert found.predictions[399].probabilities["d"] < 0.02
    levels = np.digitize(vectors[:, 0], [-0.8, -0.25, 0.25, 0.8])
    found = learned(
        [*levels[:300].tolist(), *[NONE] * 100], Inputs(vectors=vectors), Rating(range(5))
    )
    missed = np.abs(labels(found, 400) - levels)[300:]
    assert (missed == 0).mean() > 0.65
    assert missed.max() == 1
    assert found.gap is None  # It is no second marker unless it is asked to be.


@pytest.mark.parametrize("ranker", [False, True])
@pytest.mark.parametrize("copies", [1, 8])
def test_a_useless_model_counts_for_nothing_however_often_its_texts_recur(ranker, copies):
    answer = TRUTH[: 400 // copies]
    texts = simulated_texts(answer, signal=0.0) * copies
    vectors = np.tile(simulated_vectors(answer, signal=0.0), (copies, 1))
    for inputs in (Inputs(texts), Inputs(vectors=vectors)):
        found = learned(np.tile(answer, copies), inputs, ranker=ranker)
        assert (found.quality.worth, found.predictions, found.gap) == (0, {}, None)


def test_the_second_marker_ranks_grades_and_objects_to_large_errors():
    truth = 1 + np.random.default_rng(0).integers(5, size=300)
    texts = simulated_texts(truth - 1, phrases=30, signal=0.7, ordered=True)
    answer, wrong = truth.copy(), np.flatnonzero(truth == 5)[:4]
    answer[wrong], answer[-20:] = 1, NONE
    found = learned(answer, Inputs(texts), Choice(range(6)), ranker=True)
    large = (np.abs(found.grade - answer) >= found.gap) & (answer != NONE)
    assert np.flatnonzero(large).tolist() == wrong.tolist()
    assert (found.grade == truth).mean() > 0.6 < (labels(found, 300) == truth).mean()
    assert truth[found.rank == 1] == 5
    assert truth[found.rank == 300] == 1


@pytest.mark.parametrize("answer", [[NONE] * 50, [0] * 50, [0] * 48 + [1, 2], []])
@pytest.mark.parametrize("ranker", [False, True])
def test_with_nothing_to_learn_from_it_says_why(answer, ranker):
    truth = TRUTH[: len(answer)]
    for inputs in (Inputs(simulated_texts(truth)), Inputs(vectors=simulated_vectors(truth))):
        found = learned(answer, inputs, ranker=ranker)
        assert found.refusal
        assert (found.quality, found.predictions) == (None, {})


@pytest.mark.parametrize(
    ("limit", "value"), [("MOST_EXAMPLES", 210), ("MOST_READ_BY_ALL", 120_000)]
)
def test_training_is_bounded_yet_every_task_is_judged(monkeypatch, limit, value):
    monkeypatch.setattr(sample, limit, value)
    pulses, inputs = [], Inputs(simulated_texts(TRUTH, signal=0.5))
    found = learned(TRUTH, inputs, heartbeat=lambda: pulses.append(1))
    assert 200 <= found.quality.texts < 250
    assert (labels(found, 400) == TRUTH).mean() > 0.85
    assert len(pulses) > 20


def test_retraining_waits_for_growth():
    trained = [0]
    for labels in range(100_000):
        if retraining_due(labels=labels, then=trained[-1]):
            trained.append(labels)
    assert trained[1] == 20
    assert sum(trained) < 12 * trained[-1] > 12 * 80_000
    assert retraining_due(labels=500, then=1000)
    assert retraining_due(labels=1000, then=1000, tasks=900, new_tasks=400)
    assert not retraining_due(labels=1000, then=1000, tasks=900, new_tasks=4)


def test_the_first_tasks_find_the_rare_classes():
    truth = np.repeat(np.arange(10), [900, *[10] * 9])
    inputs = Inputs(vectors=simulated_vectors(truth, signal=2))
    first = first_needs(inputs, classes=10)
    assert len(set(truth[list(first)])) >= 9  # A random 30 would find about 3 of them.
    assert 1 < min(first.values()) < max(first.values()) <= 2
    recorded = {key: Task(dict.fromkeys(range(3), y)) for key, y in enumerate(truth.tolist())}
    bought = replay(Choice(range(10)), recorded, *spending(recorded, 0.018), inputs=inputs)
    assert {key for key, task in enumerate(bought.tasks) if task.answers} <= first.keys()


def test_in_replay_good_vectors_add_accuracy_and_useless_ones_are_not_used():
    crowd = SimulatedCrowd.draw(tasks=400, workers=10, ability=(1.2, 0.3), seed=0)
    data = crowd.recorded(3)
    useless, aided = (
        replay(Choice(range(2)), data, *spending(data, 0.4), inputs=Inputs(vectors=vectors))
        for vectors in (simulated_vectors(crowd.truth, signal=signal) for signal in (0, 1))
    )
    assert not useless.learned.predictions
    assert crowd.share_right(useless.estimates()) < 0.4 < 0.9 < crowd.share_right(aided.estimates())
