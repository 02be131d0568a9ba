"""Find by replay how many chosen comparisons rank as well as a number of random ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from inference.kinds.pairing import choose_pairs
from inference.kinds.ranking import Comparison, Ranking, rank

_SEEDS, _BATCH = 3, 100
RANDOM_COUNTS = (1000, 2000, 4000)


def in_order(scores: Mapping[str, float], truth: Mapping[str, float]) -> float:
    """Return the percent of unequal pairs that the scores put in order. A tie counts half."""
    ours, true = np.array([(scores.get(item, 0.0), truth[item]) for item in truth]).T
    return float(50 + 50 * np.sign(ours[:, None] - ours)[true[:, None] > true].mean())


def share_of_wins(comparisons: Iterable[Comparison]) -> dict[str, float]:
    """Return the share of its comparisons that each item won. A tie counts as half a win."""
    won: dict[str, float] = defaultdict(float)
    played: Counter[str] = Counter()
    for one in comparisons:
        to_left = {"left": 1.0, "tie": 0.5, "right": 0.0}[one.answer]
        won[one.left] += to_left
        won[one.right] += 1 - to_left
        played.update((one.left, one.right))
    return {item: won[item] / count for item, count in played.items()}


def savings(recorded: list[Comparison], truth: Mapping[str, float] | None) -> list[str]:
    """Return a cell for each of RANDOM_COUNTS. Without a truth, the full ranking serves as one."""
    truth = truth or _scores(rank(recorded))
    random, chosen = [], []
    for seed in range(_SEEDS):
        shuffled = [recorded[at] for at in np.random.default_rng(seed).permutation(len(recorded))]
        random.append([in_order(_scores(rank(shuffled[:n])), truth) for n in RANDOM_COUNTS])
        chosen.append(
            [in_order(_scores(one), truth) for one in _buy(shuffled, sorted(truth), seed)]
        )
    curve, cells = np.mean(chosen, axis=0), []
    for level in np.mean(random, axis=0):
        enough = np.flatnonzero(curve >= level)
        needed = f"{_BATCH * (enough[0] + 1):,}" if len(enough) else f"over {RANDOM_COUNTS[-1]:,}"
        cells.append(f"{needed} ({level:.1f}%)")
    return cells


def _buy(recorded: list[Comparison], items: list[str], seed: int) -> Iterator[Ranking]:
    """Yield the ranking after each batch. No answer is seen before it is bought."""
    left: dict[tuple[str, str], list[Comparison]] = defaultdict(list)
    for one in recorded:
        left[one.left, one.right].append(one)
    bought: list[Comparison] = []
    ranking = rank(bought, items)
    while len(bought) < RANDOM_COUNTS[-1]:
        among = [pair for pair, answers in left.items() for _ in answers]
        bought += [
            left[pair].pop() for pair in choose_pairs(ranking, _BATCH, among=among, seed=seed)
        ]
        ranking = rank(bought, items)
        yield ranking


def _scores(ranking: Ranking) -> dict[str, float]:
    return dict(zip(ranking.items, ranking.scores.tolist(), strict=True))
