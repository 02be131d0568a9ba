import numpy as np
import pytest

from inference.analysis.neighbours import near_duplicates


@pytest.mark.parametrize("size", [200, 7000])  # The second is compared in blocks.
def test_planted_near_duplicates_are_found_and_nothing_else_even_in_a_narrow_cone(size):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(size, 64))
    vectors[-50:] = vectors[:50] + 0.15 * rng.normal(size=(50, 64))
    pairs = near_duplicates((vectors + 5).astype(np.float16))
    assert pairs.tolist() == [[row, size - 50 + row] for row in range(50)]


def test_many_copies_make_few_pairs_that_leave_none_out():
    pairs = near_duplicates(np.ones((300, 8), np.float16))
    assert len(pairs) <= 3 * 300
    assert len(np.unique(pairs)) == 300
    assert not len(near_duplicates(np.zeros((0, 0), np.float16)))
