"""Simulated texts, for tests and benchmarks."""

from string import ascii_lowercase

import numpy as np

from ..arrays import Ints

_WORDS, _COMMON, _TELLING = 3000, 1500, 40


def simulated_texts(
    answers: Ints, *, signal: float = 0.3, phrases: int = 10, ordered: bool = False, seed: int = 0
) -> list[str]:
    """Make texts of three-word phrases, of which the share `signal` reveals the text's answer.

    Each answer has phrases of its own. With `ordered` there are good phrases and poor ones instead,
    and a higher answer has more of the good. Every seed uses the same vocabulary.
    """
    language, rng = np.random.default_rng(0), np.random.default_rng([seed, 2])
    letters = language.choice(list(ascii_lowercase), (_WORDS, 7))
    words = np.array(["".join(word[: 3 + at % 5]) for at, word in enumerate(letters)])
    top, shape = int(answers.max(initial=1)), (len(answers), phrases)
    book = [" ".join(language.choice(words, 3)) for _ in range(_COMMON + _TELLING * (top + 2))]
    kind = rng.random(shape) < answers[:, None] / max(top, 1) if ordered else answers[:, None]
    telling = _COMMON + _TELLING * kind + rng.integers(_TELLING, size=shape)
    common = (_COMMON ** rng.random(shape)).astype(np.int64)  # Their frequencies follow Zipf's law.
    drawn = np.where(rng.random(shape) < signal, telling, common)
    return [" ".join(book[phrase] for phrase in text) for text in drawn.tolist()]
