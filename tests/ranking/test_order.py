import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.ranking.order import best


@given(st.integers(0, 2**32), st.integers(1, 3000), st.integers(1, 40), st.integers(1, 200))
def test_the_best_are_those_of_a_full_sort_by_rounded_score_and_then_position(seed, units, depth, levels):
    random = np.random.default_rng(seed)
    scores = random.integers(0, levels, units) * (1 + random.uniform(-2e-9, 2e-9, units) / levels)
    expected = sorted((unit for unit in range(units) if scores[unit] > 0), key=lambda u: (-round(scores[u] * 1e9), u))
    assert best(scores, depth).chunks.tolist() == expected[:depth]


def test_rounding_error_does_not_break_a_tie():
    assert best(np.array([0.3, 0.1 + 0.2, 0.0]), 1).chunks.tolist() == [0]
