"""The text models on essays: quality beside two rivals, cost, and the screen for gaming."""

from collections.abc import Iterator
from pathlib import Path
from time import process_time

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from inference.arrays import Floats
from inference.learner.classifier import Classifier
from inference.learner.examples import FOLDS, Examples
from inference.learner.inputs import Inputs
from inference.learner.quality import balanced_accuracy, quadratic_kappa, spearman
from inference.learner.ranker import Ranker
from inference.text.features import Features
from inference.text.heartbeat import no_heartbeat
from inference.text.tokens import batches

from . import text_scaling, text_screen
from .data import rows
from .report import table

Essays = tuple[list[str], Floats]
_SVM_PAIRS = 5000


def run(data: Path) -> None:
    train, test = (_essays(data / "essays" / "ellipse" / f"{n}.csv") for n in ("train", "test"))
    Ranker.learn(Inputs(train[0][:50]), train[1][:50])  # imports and tables, outside the timings
    table(["ranker", "Spearman", "kappa", "seconds to train"], _rankers(train, test))
    table(
        ["pass mark", "passes", "balanced accuracy", "out of fold", "fails caught"],
        (_pass_or_fail(train, test, mark) for mark in (3.0, 2.5)),
    )
    text_scaling.run(*train)
    text_screen.run(data)


def _essays(path: Path) -> Essays:
    essays = rows(path)
    return [row["text"] for row in essays], np.array([float(row["grade"]) for row in essays])


def _rankers(train: Essays, test: Essays) -> Iterator[list[str]]:
    def row(name: str, scores: Floats, seconds: float) -> list[str]:
        kappa = quadratic_kappa(ranker.decide(scores[:, None]), test[1])
        return [name, f"{spearman(scores, test[1]):.3f}", f"{kappa:.3f}", f"{seconds:.1f}"]

    (texts, grades), start = train, process_time()
    ranker = Ranker.learn(Inputs(texts), grades)[0]
    seconds = process_time() - start
    yield row("TAP", ranker.scorer.read(Inputs(test[0])).scores[:, 0], seconds)

    start = process_time()
    features, matrix = Features.learn(texts, no_heartbeat)
    reading = process_time() - start
    unseen = sparse.vstack([features.of(batch) for batch in batches(test[0], no_heartbeat)])
    fold = Examples.of(Inputs(texts), np.unique(grades, return_inverse=True)[1], None).fold
    # The rivals get TAP's folds, averaging and grade mapping, and their best setting out of fold.
    for name, fit, settings in (("rank SVM", _svm, (0.1, 1, 10)), ("ridge", _ridge, (0.3, 1, 3))):
        tried = []
        for setting in settings:
            start, held_out, scores = process_time(), np.empty(len(fold)), np.zeros(len(test[1]))
            for seen in (fold != k for k in range(FOLDS)):
                weights = fit(matrix[seen], grades[seen], setting)
                centre = (matrix[seen] @ weights).mean()
                held_out[~seen] = matrix[~seen] @ weights - centre
                scores += (unseen @ weights - centre) / FOLDS
            scores = (scores - held_out.mean()) / held_out.std() * grades.std() + grades.mean()
            cells = row(f"{name} ({setting})", scores, reading + process_time() - start)
            tried.append((spearman(held_out, grades), cells))
        yield max(tried)[1]


def _ridge(matrix: sparse.csr_array, grades: Floats, alpha: float) -> Floats:
    return np.asarray(Ridge(alpha).fit(matrix, grades).coef_)


def _svm(matrix: sparse.csr_array, grades: Floats, cost: float) -> Floats:
    pairs = np.random.default_rng(0).integers(len(grades), size=(3 * _SVM_PAIRS, 2))
    first, second = pairs[grades[pairs[:, 0]] != grades[pairs[:, 1]]][:_SVM_PAIRS].T
    svm = LinearSVC(C=cost, fit_intercept=False, random_state=0)
    return np.asarray(
        svm.fit(matrix[first] - matrix[second], grades[first] > grades[second]).coef_[0]
    )


def _pass_or_fail(train: Essays, test: Essays, mark: float) -> list[object]:
    model = Classifier.learn(Inputs(train[0]), (train[1] >= mark).astype(np.int64))[0]
    said, passes = (
        model.decide(model.scorer.read(Inputs(test[0])).scores),
        (test[1] >= mark).astype(int),
    )
    balanced = balanced_accuracy(passes, said), model.quality.balanced_accuracy
    caught = f"{(said[passes == 0] == 0).sum()} of {(passes == 0).sum()}"
    return [mark, f"{(train[1] >= mark).mean():.0%}", *(f"{b:.3f}" for b in balanced), caught]
