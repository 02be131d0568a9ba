"""Runs in the peers' own environment: cleanlab's CROWDLAB with ActiveLab, or its label issues.

Reads a JSON list of problems, and prints a list with the answer to each.
"""

import json
import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.multiannotator import get_active_learning_scores, get_label_quality_multiannotator
from cleanlab.rank import get_label_quality_scores

_ROUNDS = 10


def _frame(labels: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(labels).dropna(axis=0, how="all").dropna(axis=1, how="all")


def crowdlab(given: dict[str, Any]) -> dict[str, list[Any]]:
    """Run CROWDLAB. Each round buys a random label for the tasks that ActiveLab puts first."""
    chances, rng = np.array(given["chances"]), np.random.default_rng(given["seed"])
    recorded = rng.permutation(given["labels"]).tolist()
    left: list[list[tuple[int, int]]] = [[] for _ in chances]
    for task, worker, choice in recorded:
        left[task].append((worker, choice))
    labels = np.full((len(chances), max(row[1] for row in recorded) + 1), np.nan)
    budget = min(given["budget"], len(recorded))
    for size in map(len, np.array_split(range(budget), _ROUNDS)):
        seen = ~np.isnan(labels).all(axis=1)
        scores = rng.random(len(chances)) * 1e-9
        if seen.any() and budget < len(recorded):
            rest = chances[~seen] if (~seen).any() else None
            known, unknown = get_active_learning_scores(_frame(labels), chances[seen], rest)
            scores[seen] += known
            scores[~seen] += unknown
        while size:
            for task in [task for task in np.argsort(scores) if left[task]][:size]:
                worker, labels[task, worker] = left[task].pop()
                size -= 1
    seen = ~np.isnan(labels).all(axis=1)
    found = get_label_quality_multiannotator(
        _frame(labels),
        chances[seen],
        return_detailed_quality=False,
        return_annotator_stats=False,
        verbose=False,
    )["label_quality"]
    answer, confidence = chances.argmax(axis=1), chances.max(axis=1)
    answer[seen], confidence[seen] = found["consensus_label"], found["consensus_quality_score"]
    return {"answer": answer.tolist(), "confidence": confidence.tolist()}


def issues(given: dict[str, Any]) -> dict[str, list[Any]]:
    labels, chances = np.array(given["labels"]), np.array(given["chances"])
    return {
        "flagged": find_label_issues(labels, chances, n_jobs=1).tolist(),
        "quality": get_label_quality_scores(labels, chances).tolist(),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    solve = {"crowdlab": crowdlab, "issues": issues}[sys.argv[1]]
    print(json.dumps([solve(problem) for problem in json.load(sys.stdin)]))
