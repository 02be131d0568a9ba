import numpy as np
import pytest
from scipy.optimize import approx_fprime

from inference.fitting import QuestionModel
from inference.kinds.choice import Choice
from inference.kinds.protocol import Task
from inference.kinds.scales import Prediction, Scale
from inference.routing.snapshot import CorruptError
from inference.sources import model, storage
from inference.sources.checks import Support
from inference.sources.gains import expected_gain
from inference.sources.panel import Panel
from inference.sources.predictions import HeldPredictions
from inference.sources.table import Table
from tests.inference.kinds.crowds import KINDS, alike, fitted, simulate

SIZE = 400
TRUTH = np.random.default_rng(0).integers(2, size=SIZE)
TWO = Scale([0, 1])


def noisy(accuracy, seed):
    return np.where(np.random.default_rng(seed).random(SIZE) < accuracy, TRUTH, 1 - TRUTH)


def people(accuracy, count):
    return [noisy(accuracy, 100 + worker) for worker in range(count)]


def said_by(models):
    return {t: {m: Prediction(own[t]) for m, own in enumerate(models)} for t in range(SIZE)}


def labelled(labels, *, assisted=False):
    marked = range(len(labels)) if assisted else ()
    return {
        t: Task(dict(enumerate(own[t] for own in labels)), assisted=marked) for t in range(SIZE)
    }


def learned_from(said, tasks):
    question = QuestionModel(Choice([0, 1]), predictions=HeldPredictions(said))
    question.fit(tasks)
    return question


def with_predictions(estimator, tasks, said):
    """Return each task's finding, and the report on the sources."""
    blended = QuestionModel(estimator, predictions=HeldPredictions(said))
    blended.fit(tasks)
    return dict(zip(tasks, blended.findings(list(tasks)), strict=True)), blended.report()


def combined(models, labels, gold=0):
    """Each task's answer and confidence, and the report."""
    tasks = {
        task: Task(
            dict(enumerate(own[task] for own in labels)), TRUTH[task] if task < gold else None
        )
        for task in range(SIZE)
    }
    found, learned = with_predictions(Choice([0, 1]), tasks, said_by(models))
    label, confidence = np.array([one.estimate[:2] for one in found.values()]).T
    return label, confidence, learned


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_the_slopes_are_those_of_the_likelihood(kind):
    truth, tasks = simulate(kind, tasks=25, labels=3)
    rng, estimator = np.random.default_rng(1), fitted(kind.new(), tasks)
    said = {
        key: {m: Prediction(kind.answer(rng, truth[key]), rng.uniform(0.5, 1)) for m in range(2)}
        for key in tasks
    }
    given = [
        Task(task.answers, truth[key] if key % 5 == 0 else None, assisted=list(task.answers)[:1])
        for key, task in tasks.items()
    ]
    table = HeldPredictions(said).table(list(said), [0, 1], estimator).with_answers(given)
    panel, workers = Panel.of(table, np.ones(25, bool)), np.unique(table.labels.worker)
    problem, mean = (
        model._Problem(table, panel, workers),
        model._prior(table, panel, len(workers))[0],
    )
    at = mean.flat() + rng.normal(0, 0.2, len(mean.flat()))
    numeric = approx_fprime(at, lambda flat: problem.likelihood(mean.refilled(flat))[0], 1e-6)
    assert problem.likelihood(mean.refilled(at))[1].flat() == pytest.approx(numeric, abs=2e-3)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_models_help_on_every_kind_and_answer_where_nobody_has(kind):
    truth, tasks = simulate(kind, tasks=300, labels=2)
    tasks |= {key: Task({}) for key in list(tasks)[200:]}
    rng, estimator = np.random.default_rng(1), fitted(kind.new(), tasks)
    said = {
        key: {0: Prediction(kind.draw(rng))}
        | {m: Prediction(kind.answer(rng, true)) for m in (1, 2, 3) if rng.random() < 0.95}
        for key, true in truth.items()
    }
    found, learned = with_predictions(kind.new(), tasks, said)
    aided = {key: one.estimate for key, one in found.items() if one.aided}
    alone = dict(zip(tasks, estimator.results(list(tasks)), strict=True))

    def right(results, keys):
        return np.mean([key in results and alike(results[key].label, truth[key]) for key in keys])

    labelled, rest = list(tasks)[:200], list(tasks)[200:]
    assert right(aided, labelled) > right(alone, labelled) + 0.08
    # A list of spans must be exact in every edge, which one of these models is half of the time.
    assert right(aided, rest) > (0.65 if kind is KINDS["spans"] else 0.75)
    assert abs(np.mean([one.confidence for one in aided.values()]) - right(aided, tasks)) < 0.1
    assert [one.useful for one in learned.sources.values()] == [False, True, True, True]


def test_five_copies_count_as_about_one():
    one, other, labels = noisy(0.8, 1), noisy(0.85, 2), people(0.8, 2)
    once, five = combined([other, one], labels), combined([other, *[one] * 5], labels)
    assert np.abs(once[1] - five[1]).max() < 0.03
    assert five[2].sources[0].weight == pytest.approx(once[2].sources[0].weight, abs=0.03)
    assert five[2].sources[1].copies == pytest.approx(5, abs=0.3)


@pytest.mark.parametrize("bad", [noisy(0.5, 1), noisy(0.1, 1), 0 * TRUTH])
def test_a_useless_or_reversed_model_changes_nothing(bad):
    labels, good = people(0.75, 3), noisy(0.85, 2)
    assert np.array_equal(combined([bad], labels)[:2], combined([], labels)[:2])
    assert combined([good, bad], labels)[1] == pytest.approx(combined([good], labels)[1], abs=0.01)


def test_a_fair_model_does_not_outvote_good_people():
    labels = people(0.8, 5)
    alone, aided = (combined(models, labels) for models in ([], [noisy(0.85, 1)]))
    assert (aided[0] == TRUTH).mean() > (alone[0] == TRUTH).mean() - 0.01
    assert not aided[2].disagree
    rated = aided[2].sources[0].performance
    assert rated.low < (noisy(0.85, 1) == TRUTH).mean() < rated.high
    assert aided[2].people.accuracy == pytest.approx(0.8, abs=0.04)


def test_people_who_share_a_bias_are_not_followed_and_gold_is_asked_for():
    rng = np.random.default_rng(3)
    misleading = (rng.random(SIZE) < 0.3) & (TRUTH == 1)
    labels = [np.where(misleading & (rng.random(SIZE) < 0.75), 0, own) for own in people(0.88, 7)]
    models = [noisy(0.93, seed) for seed in range(1, 4)]
    alone, (label, _, learned) = combined([], labels)[0], combined(models, labels)
    assert (alone == TRUTH).mean() < 0.9 < 0.96 < (label == TRUTH).mean()
    assert (learned.disagree, learned.leaning) == (True, "0")
    assert learned.people.confusions[0][:2] == ("1", "0")
    assert not combined(models, labels, gold=40)[2].disagree


def test_a_stated_confidence_counts_as_far_as_it_has_proved_true():
    rng = np.random.default_rng(4)
    sure = rng.choice([0.6, 0.98], SIZE)
    pick, labels = np.where(rng.random(SIZE) < sure, TRUTH, 1 - TRUTH), people(0.9, 3)

    def gap(stated):
        said = {t: {0: Prediction(pick[t], stated[t])} for t in range(SIZE)}
        joint = learned_from(said, labelled(labels)).blend.joint
        prior = joint.read(Table.of(TWO, [0], said))[0].max(axis=1)
        return prior[stated > 0.9].mean() - prior[stated < 0.9].mean()

    assert gap(sure) > 0.25
    assert gap(rng.permutation(sure)) < 0.08


def test_labels_that_repeat_a_suggestion_do_not_vouch_for_it():
    shown, rng = noisy(0.8, 1), np.random.default_rng(5)
    labels = [np.where(rng.random(SIZE) < 0.9, shown, own) for own in people(0.9, 2)]
    blind, marked = (
        learned_from(said_by([shown]), labelled(labels, assisted=flag)) for flag in (False, True)
    )
    assert [one.batch.support for one in blind.verdicts] == [Support.SUPPORTED]
    assert [(one.answered, one.checked) for one in marked.verdicts] == [(0, False)]
    assert marked.posteriors(range(SIZE))[0].max(axis=2).mean() < 0.95


def test_with_no_labels_models_answer_but_have_no_accuracy():
    question = learned_from(said_by([noisy(0.9, 1)]), labelled([]))
    assert all(one.aided and not one.closure for one in question.findings(range(SIZE)))
    assert question.report().sources[0].performance.accuracy is None


def test_a_stored_blend_gives_the_same_results_and_refuses_other_choices():
    question = learned_from(said_by([noisy(0.9, 1), noisy(0.8, 2)]), labelled(people(0.8, 2)))
    before = question.findings(range(SIZE), np.random.default_rng(0))
    question.blend = storage.restore(blob := storage.pack(question.blend), TWO)
    assert question.findings(range(SIZE), np.random.default_rng(0)) == before
    for damaged, scale in ((blob[:-1], TWO), (blob, Scale("abc"))):
        with pytest.raises(CorruptError):
            storage.restore(damaged, scale)


def test_gains_follow_doubt_and_accuracy():
    assert expected_gain(TWO, np.array([[0.5, 0.5]]), 1.0) == pytest.approx(np.log(2))
    assert expected_gain(TWO, np.array([[0.5, 0.5]]), 0.5) == pytest.approx(0)
    assert expected_gain(TWO, np.array([[1.0, 0.0]]), 0.9) == pytest.approx(0)
