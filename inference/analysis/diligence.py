"""Telling, from a few labels, whether someone was trying.

Someone who doesn't look at the tasks would do as well if their labels were dealt out to the same
tasks in another order. That holds whether they guess evenly, favour the common answers, or always
give the same one. So a person's labels are scored by their likeness to gold and to others' answers,
and the score is compared with those of many shuffles, which is a permutation test. The only thing
that it needs from a kind of question is how alike two answers are.

Failing that test shows nothing by itself. Someone looks random only if guessing explains their
score far better than honest work does, going by how well others did on the same tasks.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import log, sqrt
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import logsumexp

from ..arrays import Floats, Ints

Verdict = Literal["honest", "random", "not enough evidence"]
Similarity = Callable[[str, str], float]

# At most this share of those who ignore the tasks get the verdict "honest".
LEVEL = 0.05
# How much better guessing must explain all the answers, or those to one question of several.
_ODDS, _ODDS_ON_ONE_QUESTION = 3, 50
# An honest person's expected score, as a multiple of the usual one. Each is equally likely.
_HONEST = np.array([0.6, 0.8, 1.0, 1.25, 1.5])
# What one other answer counts for where gold counts 1. A task's answers never outweigh gold.
_OTHERS_WEIGHT = 0.5
# Until others show how hard the gold is, people are taken to get this far from chance towards a
# perfect score. That guess, and the one for agreement with others, count as this many answers.
_USUAL_ON_GOLD, _PRIOR_ANSWERS = 0.6, 20
# A question on which others agree less than this still counts as if they agreed this much.
_LEAST_AGREEMENT = 0.1
_SHUFFLES = 1999
# Labels are shuffled in blocks of at most this many, so that the cost of a long visit is linear.
_BLOCK = 50
_TINY = 1e-9
_MOST_CHECKS = 10


class Answer(NamedTuple):
    """A person's answer to one question of one task, and what it can be checked against."""

    given: str | None  # None if they left the question out
    gold: str | None = None
    others: Sequence[str] = ()  # of other people, and of models


class Response(NamedTuple):
    """A person's label on one task. It is shuffled only with those of the same `layout`."""

    answers: Mapping[int, Answer]  # by question
    layout: Hashable = None


class Judgement(NamedTuple):
    verdict: Verdict
    chance: float  # the probability of so good a score for someone who ignores the tasks
    neglected: int | None = None  # the question that looks random, where the whole does not


class _Evidence(NamedTuple):
    """What one question shows in one block. Scores are centred, so that chance scores 0."""

    scores: Floats  # what the answer of each row would score on the task of each column
    variance: float  # of the total score of someone who guesses by the base rate
    # The rest have an entry for gold, and one for others' answers.
    perfect: Floats  # the total score of someone who always matches them
    reached: Floats  # how alike others' answers are to them
    possible: Floats  # how alike they could have been
    pairs: Floats  # how many comparisons that rests on


def judge(responses: Sequence[Response], similarity: Mapping[int, Similarity]) -> Judgement:
    """Judge one person's labels. `similarity` compares two answers, for each question."""
    blocks = list(_blocks(responses))
    scores = [np.zeros((len(block), len(block))) for block in blocks]
    # By question, in standard deviations of a guesser's score: the person's, and the usual one.
    found: dict[int, tuple[float, float, float]] = {}
    for question, alike in similarity.items():
        parts = [
            _evidence([one.answers.get(question, Answer(None)) for one in block], alike)
            for block in blocks
        ]
        if (spread := sqrt(sum(part.variance for part in parts))) < _TINY:
            continue
        perfect, usual = sum(part.perfect for part in parts) / spread, _usual_agreement(parts)
        # A question counts for as much as it can tell honest work from guessing.
        weight = float(np.dot(perfect, np.maximum(usual, _LEAST_AGREEMENT)))
        for total, part in zip(scores, parts, strict=True):
            total += weight / spread * part.scores
        own = sum(float(part.scores.trace()) for part in parts) / spread
        found[question] = own, float(np.dot(perfect, usual)), weight
    if not found:
        return Judgement("not enough evidence", 1.0)

    chance, table = _chance(scores), np.array(list(found.values()))
    weights = table[:, 2] / max(float(np.linalg.norm(table[:, 2])), _TINY)
    if _log_odds_of_guessing(*(weights @ table[:, :2])) >= log(_ODDS):
        return Judgement("random", chance)
    for question, (own, expected, _) in found.items():
        if _log_odds_of_guessing(own, expected) >= log(_ODDS_ON_ONE_QUESTION):
            return Judgement("random", chance, question)
    return Judgement("honest" if chance <= LEVEL else "not enough evidence", chance)


def _blocks(responses: Sequence[Response]) -> Iterator[list[Response]]:
    by_layout = defaultdict(list)
    for response in responses:
        by_layout[response.layout].append(response)
    for alike in by_layout.values():
        count = -(-len(alike) // _BLOCK)
        for number in range(count):
            yield alike[number * len(alike) // count : (number + 1) * len(alike) // count]


def _evidence(answers: Sequence[Answer], similarity: Similarity) -> _Evidence:
    named = {cell for one in answers for cell in (one.given, one.gold, *one.others)}
    cells = sorted(cell for cell in named if cell is not None)
    place = {cell: number for number, cell in enumerate(cells)}
    given, gold, others = np.zeros((3, len(answers), len(cells)))
    for row, answer in enumerate(answers):
        for counts, own in (
            (given, [answer.given]),
            (gold, [answer.gold]),
            (others, answer.others),
        ):
            for cell in own:
                if cell is not None:
                    counts[row, place[cell]] += 1
    # Weigh the answers that each task is checked against. Where there is gold, it stands alone.
    has_gold, voters = gold.sum(axis=1), others.sum(axis=1)
    votes = others * ((1 - has_gold) / np.maximum(voters, 1 / _OTHERS_WEIGHT))[:, None]
    checks, answered = gold + votes, given.sum(axis=1)
    if not (checks.any() and answered.any()):
        return _Evidence(np.zeros((len(answers), len(answers))), 0.0, *np.zeros((4, 2)))

    # How much more alike two answers are than each is to an answer drawn by the base rate.
    base_rate = checks.sum(axis=0) / checks.sum()
    likeness = np.array([[similarity(one, other) for other in cells] for one in cells], float)
    likeness -= (likeness @ base_rate)[:, None]
    likeness -= base_rate @ likeness
    by_answer, itself = likeness @ checks.T, likeness.diagonal()
    scores = given @ by_answer
    scores -= np.outer(answered, scores.sum(axis=0) / answered.sum())
    between_others = ((others @ likeness) * others).sum() - (others @ itself).sum()
    partners = np.maximum(voters - 1, 0)
    return _Evidence(
        scores,
        variance=float(base_rate @ by_answer**2 @ answered),
        perfect=np.array([answered @ gold @ itself, answered @ votes @ itself]),
        reached=np.array([((others @ likeness) * gold).sum(), between_others]),
        possible=np.array([voters @ gold @ itself, partners @ others @ itself]),
        pairs=np.array([voters @ has_gold, voters @ partners / 2]),
    )


def _usual_agreement(parts: Sequence[_Evidence]) -> Floats:
    """Estimate how far others get from chance towards a perfect score, on gold and on others."""
    reached, possible, pairs = np.sum([(p.reached, p.possible, p.pairs) for p in parts], axis=0)
    seen = reached / np.maximum(possible, _TINY)
    usual = (pairs * seen + _PRIOR_ANSWERS * np.array([_USUAL_ON_GOLD, 0])) / (
        pairs + _PRIOR_ANSWERS
    )
    return np.asarray(usual.clip(0, 1))


def _chance(scores: Sequence[Floats]) -> float:
    """Return the share of orders that score as well as the true one, which is counted too."""
    gain = np.zeros(_SHUFFLES)
    for number, block in enumerate(scores):
        orders = _shuffles(len(block), number)
        gain += block[orders, np.arange(len(block))].sum(axis=1) - block.trace()
    return (1 + int((gain > -_TINY).sum())) / (1 + _SHUFFLES)


@lru_cache(maxsize=32)
def _shuffles(size: int, seed: int) -> Ints:
    """Return seeded orders, so that the same labels always get the same verdict."""
    return np.random.default_rng(seed).permuted(np.tile(np.arange(size), (_SHUFFLES, 1)), axis=1)


def _log_odds_of_guessing(score: float, usual: float) -> float:
    """Compare guessing with honest work, taking a score to be Normal with a variance of 1."""
    means = usual * _HONEST
    return float(log(len(means)) - logsumexp(means * score - means**2 / 2))


def checks_wanted(quota: int) -> int:
    """Return how many gold tasks a visit of so many labels should have."""
    return min(-(-quota // 3), _MOST_CHECKS) if quota > 2 else 0


def early_check_chance(*, quota: int, done: int, checked: int) -> float:
    """Return the chance of gold that spreads the checks at random over a visit's first part."""
    wanted = checks_wanted(quota)
    return (wanted - checked) / max(min(2 * wanted, quota) - done, 1)
