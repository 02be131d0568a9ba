import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr

from inference.learner import logistic, quality, storage, tap
from inference.learner.classifier import Classifier
from inference.learner.examples import CannotLearnError
from inference.learner.goals import Preference, Rivalry
from inference.learner.inputs import Inputs
from inference.learner.ranker import Ranker
from inference.learner.simulation import simulated_vectors
from inference.text.screen import Oddity
from inference.text.simulation import simulated_texts


@pytest.fixture(scope="module")
def essays():
    grades = np.random.default_rng(0).integers(5, size=300)
    texts = simulated_texts(grades, phrases=40, signal=0.5, ordered=True)
    return (
        Ranker.learn(Inputs(texts[:200]), 10.0 * grades[:200])[0],
        texts[200:],
        10.0 * grades[200:],
    )


def test_the_ranker_grades_unseen_texts_on_the_whole_scale_as_well_as_it_says(essays):
    ranker, texts, grades = essays
    said = ranker.decide(ranker.scorer.read(Inputs(texts)).scores)
    assert set(said) == {0, 10, 20, 30, 40}
    assert (
        0.85
        < quality.quadratic_kappa(said, grades)
        == pytest.approx(ranker.quality.kappa, abs=0.06)
    )


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.1, 0.9), (0.5, 0.3, 0.2)])
def test_the_classifier_finds_every_class_and_its_probabilities_hold(shares):
    answers = np.random.default_rng(0).choice(len(shares), 1500, p=shares)
    texts = simulated_texts(answers, signal=0.25)
    model = Classifier.learn(Inputs(texts[:500]), 3 * answers[:500])[0]
    scores = model.scorer.read(Inputs(texts[500:])).scores
    assert quality.balanced_accuracy(3 * answers[500:], model.decide(scores)) > 0.75
    chances = model.probabilities(scores)
    right = chances.argmax(axis=1) == answers[500:]
    assert chances.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.04)


def test_an_example_pushes_down_only_the_rivals_that_come_close():
    scores = np.array([[3, 0, 1.9], [1, 0.5, 2], [0, 0.5, 1]], np.float32)
    [loss], pulls = Rivalry(np.array([0, 0, 2]), 3, np.array([1.0, 2, 1])).violations(scores)
    assert loss == 0.75
    assert_allclose(4 * pulls, [[0, 0, 0], [2, -1, -1], [0, -1, 1]])


def test_tap_keeps_up_with_logistic_regression_on_many_classes_that_come_in_families():
    answers = np.arange(300) % 30
    families = 2 * np.eye(3)[answers % 3]
    vectors = np.hstack([families, simulated_vectors(answers, signal=1.2)])
    tried = Classifier.learn(Inputs(vectors=vectors), answers)[0].quality.tried
    assert tried["TAP"] > tried["logistic regression"] - 0.03 > 0.5


def test_the_ring_of_pairs_gives_what_listing_every_pair_would():
    rng = np.random.default_rng(0)
    grades, scores = rng.integers(4, size=31) * 1.0, rng.normal(0, 3, 31)
    goal = Preference(grades, rng)
    [loss], pull = goal.violations(scores[:, None])
    above = grades[:, None] > grades
    violated = above & (scores[:, None] - scores < 2)
    assert loss == pytest.approx(violated.sum() / above.sum())
    assert_array_equal(pull[:, 0], violated.sum(axis=1) - violated.sum(axis=0))


def test_timing_falls_only_when_the_loss_rises_and_by_half_at_most():
    def following(timing, step, loss, last_loss, balance):
        return tap.next_timing(np.array([timing]), step, np.array([loss]), last_loss, balance)[0]

    assert following(0.8, 5, 0.2, 0.3, 1.0) == 0.8
    assert following(0.8, 5, 0.3, 0.2, 0.2) == pytest.approx(0.7)
    assert following(0.8, 50, 0.3, 0.2, 1.0) == 0.4
    assert following(0.015, 50, 0.3, 0.2, 1.0) == following(1, 2, 0, 0.2, 1) == 0


def test_logistic_regression_finds_what_scikit_learn_does():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    answers = rng.integers(4, size=200)
    matrix = (0.3 * (np.eye(8)[answers] + rng.normal(size=(200, 8)))).astype(np.float32)
    targets = np.eye(4, dtype=np.float32)[answers]
    ours = logistic.train(matrix, targets, np.ones(200), lambda: None, exclusive=True)
    theirs = LogisticRegression(C=logistic._FOR_RIVALS * 4**logistic._POWER).fit(matrix, answers)
    assert_allclose(ours.weights, theirs.coef_.T, atol=0.15)


def test_agreement_measures():
    first, second = np.random.default_rng(0).integers(4, size=(2, 50)) * 1.0
    assert quality.spearman(first, second) == pytest.approx(spearmanr(first, second)[0])
    by_chance = ((first[:, None] - second) ** 2).mean()
    expected = 1 - ((first - second) ** 2).mean() / by_chance
    assert quality.quadratic_kappa(first, second) == pytest.approx(expected)


@pytest.mark.parametrize("kind", [Classifier, Ranker])
@pytest.mark.parametrize(
    ("answers", "copies", "reason"),
    [
        ([], 1, "there are 0"),
        ([0, 1] * 5, 9, "at least 20 different texts"),
        ([1] * 40, 1, "Every text has the same answer"),
        ([1] * 40 + [0], 1, "Nearly every text"),
    ],
)
def test_refusals_say_why(kind, answers, copies, reason):
    texts = simulated_texts(np.array(answers, int))
    with pytest.raises(CannotLearnError, match=reason):
        kind.learn(Inputs(texts * copies), np.array(answers * copies))


@pytest.mark.parametrize("kind", [Classifier, Ranker])
def test_texts_with_no_words_or_no_spaces_are_read(kind):
    answers = np.arange(60) % 2
    marks = [
        chr(0x4E00 + at) + "很好" * good + "太差" * (1 - good) for at, good in enumerate(answers)
    ]
    model = kind.learn(Inputs(marks), answers)[0]
    scores = model.scorer.read(Inputs(["天很好", "天太差", "", "\ud800\0", "?" * 99_999])).scores
    assert model.decide(scores)[:2].tolist() == [1, 0]
    assert np.isfinite(scores).all()
    assert not kind.learn(Inputs(["!" * (9 + at) for at in range(60)]), answers)[0].quality.worth


def test_each_way_of_gaming_gets_its_own_flag_and_honest_texts_get_none(essays):
    ranker, texts, _ = essays
    rng = np.random.default_rng(0)
    for flag, change in {
        0: str,
        Oddity.REPEATED: lambda text: f"{text} {text}",
        Oddity.SHUFFLED: lambda text: " ".join(rng.permutation(text.split())),
        Oddity.NEARLY_EMPTY: lambda text: text[:30],
        Oddity.UNFAMILIAR: lambda text: text[::-1],
    }.items():
        assert (
            ranker.scorer.read(Inputs([change(text) for text in texts])).oddities == flag
        ).mean() >= 0.95


def test_a_model_is_plain_arrays_and_damage_is_named(essays):
    ranker, texts, _ = essays
    content = storage.dumps(storage.Saved(ranker, list("EDCBA")))
    arrays, restored = dict(np.load(io.BytesIO(content))), storage.loads(content).model

    def load_with(changes):
        np.savez(file := io.BytesIO(), **arrays | changes)
        return storage.loads(file.getvalue())

    assert {array.dtype.kind for array in arrays.values()} <= set("fiuU")
    assert restored.quality == ranker.quality
    assert_allclose(*(one.scorer.read(Inputs(texts)).scores for one in (restored, ranker)))
    for key in (
        "names",
        *(f"ranker.scorer.{k}" for k in ("weights", "features.idf", "screen.table")),
    ):
        with pytest.raises(ValueError, match="damaged"):
            load_with({key: arrays[key][1:]})
    with pytest.raises(ValueError, match="another version"):
        load_with({"version": np.array(storage.VERSION + 1)})
