"""Part of the benchmark `text`: how often the screen flags honest texts, and gamed ones."""

from pathlib import Path

import numpy as np

from inference.text.heartbeat import no_heartbeat
from inference.text.screen import Screen
from inference.text.tokens import batches

from .data import rows
from .report import table


def run(data: Path) -> None:
    rng, essays = np.random.default_rng(0), data / "essays" / "ellipse"
    sets = {"essays": (_texts(essays / "train.csv"), _texts(essays / "test.csv"))}
    for name in ("rte", "product"):
        texts = rng.permutation(_texts(data / "crowd" / name / "tasks.csv")).tolist()
        sets[name] = texts[len(texts) // 4 :], texts[: len(texts) // 4]
    results = []
    for name, (train, test) in sets.items():
        # The other sets' words, cut to each test text's length so that length gives nothing away.
        others = [" ".join(texts).split() for other, (texts, _) in sets.items() if other != name]
        foreign = []
        for at, text in enumerate(test):
            words, size = others[at % 2], len(text.split())
            start = rng.integers(len(words) - size)
            foreign.append(" ".join(words[start : start + size]))
        cases = (
            test,
            [f"{text} {text}" for text in test],
            [" ".join(rng.permutation(text.split())) for text in test],
            [text[: len(text) // 20] for text in test],
            foreign,
        )
        for size in (60, len(train)):
            screen = Screen.learn(train[:size], no_heartbeat)
            results.append([f"{name}, {size:,}", *(_flagged(screen, case) for case in cases)])
    kinds = ["honest", "pasted twice", "shuffled", "cut to a twentieth", "from another set"]
    table(["flagged, after learning from", *kinds], results)


def _texts(path: Path) -> list[str]:
    return [row["text"] for row in rows(path)]


def _flagged(screen: Screen, texts: list[str]) -> str:
    oddities = np.concatenate([screen.oddities(batch) for batch in batches(texts, no_heartbeat)])
    return f"{(oddities > 0).mean():.1%}"
