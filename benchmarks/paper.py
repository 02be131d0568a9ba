"""The findings of the DARE paper (arXiv:1206.6386), redone on the data that we have."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import pearsonr

from inference import MajorityVote
from inference.arrays import NONE, Floats
from inference.engine.model import CROWD, PAPER, PARTICIPANT, QUESTION, Model

from .data import DataSet, load_all, score
from .report import save, table

_MODELS = {"DARE": PAPER, "participant model": PARTICIPANT, "question model": QUESTION}
_CROWDS, _GOLD_SHARES, _DRAWS = (1, 3, 5, 10, 20), (0, 0.1, 0.25, 0.5), 60


def run(data: Path) -> None:
    quizzes, figure = load_all(data, "quiz"), Figure(figsize=(13, 4), layout="constrained")
    by_size, by_gold, scores = figure.subplots(1, 3)

    curves = {
        name: [_accuracy(quizzes, model, size, 0) for size in _CROWDS]
        for name, model in _MODELS.items()
    }
    table(
        ["people in the crowd", *_CROWDS],
        ([name, *np.round(curve, 1)] for name, curve in curves.items()),
    )
    for name, curve in curves.items():
        by_size.plot(_CROWDS, curve, "o-", label=name)
    by_size.set(xlabel="People in the crowd", ylabel="Accuracy (%)", xticks=_CROWDS)
    by_size.legend()

    curve = [_accuracy(quizzes, PAPER, _CROWDS[-1], share) for share in _GOLD_SHARES]
    table(
        ["share of questions given as gold", *_GOLD_SHARES],
        [["DARE, on the others", *np.round(curve, 1)]],
    )
    by_gold.plot(_GOLD_SHARES, curve, "o-")
    by_gold.set(xlabel="Share of questions given as gold", ylabel="Accuracy on the others (%)")

    table(
        ["", *(quiz.name for quiz in quizzes)],
        [["R² of scores", *(f"{_scores(quiz, scores):.2f}" for quiz in quizzes)]],
    )
    scores.set(xlabel="Share right by the true key", ylabel="Share right by the inferred key")
    scores.legend(fontsize=7, markerscale=2)
    save(figure, "paper")

    table(
        ["right answers", "of", "majority vote", "DARE", "crowd model"],
        (_trec(data / "crowd" / name) for name in ("trec2011_task1", "trec")),
    )


def _accuracy(quizzes: list[DataSet], model: Model, people: int, gold_share: float) -> float:
    """Return the mean accuracy over quizzes and random crowds.

    One half of the questions may be gold, and the other half is scored.
    """
    results = []
    for quiz in quizzes:
        data = quiz.encoded
        for draw in range(_DRAWS):
            rng = np.random.default_rng(draw)
            order = rng.permutation(len(data.tasks))
            kept = np.isin(data.worker, rng.permutation(len(data.workers))[:people])
            gold, given = np.full(len(order), NONE), order[: int(gold_share * len(order))]
            gold[given] = quiz.answers[given]
            engine = replace(
                data,
                task=data.task[kept],
                worker=data.worker[kept],
                choice=data.choice[kept],
                gold=gold,
            ).engine(model)
            engine.fit()
            others = order[len(order) // 2 :]
            # Round them, so that the question model's ties count as ties.
            results.append(score(engine.posterior(others).round(4), quiz.answers[others]).accuracy)
    return float(np.mean(results))


def _scores(quiz: DataSet, axes: Axes) -> float:
    data = quiz.encoded
    shares: list[Floats] = [
        np.bincount(data.worker, data.choice == key[data.task]) / len(key)
        for key in (quiz.answers, quiz.fit(PAPER).consensus()[0])
    ]
    axes.plot(*shares, ".", markersize=4, alpha=0.5, label=quiz.name)
    return float(pearsonr(*shares).statistic ** 2)


def _trec(folder: Path) -> list[object]:
    one = DataSet.load(folder)
    votes = np.array(
        [list(row.values()) for row in MajorityVote().fit_predict_proba(one.columns).values()]
    )
    posteriors = [votes, one.fit(PAPER).posterior(), one.fit(CROWD).posterior()]
    shares = [
        score(posterior[one.scored], one.answers[one.scored]).accuracy / 100
        for posterior in posteriors
    ]
    return [one.name, len(one.scored), *(round(share * len(one.scored)) for share in shares)]
