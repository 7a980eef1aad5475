"""The one total order: `rint(score * 1e9)`, descending, then snapshot order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

#: Scores that differ by less than the inverse of this are taken as equal, so that rounding cannot decide a rank.
RESOLUTION = 1e9
#: How many more groups than hits the threshold is taken over. With more, fewer units are left to sort.
_GROUPS_PER_HIT = 16


class Hits(NamedTuple):
    """Best first."""

    positions: NDArray[np.int64]
    scores: NDArray[np.float64]


def best(scores: NDArray[np.float64], depth: int) -> Hits:
    """The first `depth` of the units that have a positive score.

    A partition alone would keep arbitrary units at a tie. So all units that reach a threshold are sorted, stably.
    """
    threshold = _threshold(scores, depth) - 2 / RESOLUTION
    positions = np.flatnonzero(scores > max(threshold, 0.0))
    return in_order(positions, scores[positions], depth)


def in_order(positions: NDArray[np.int64], scores: NDArray[np.float64], depth: int) -> Hits:
    """The first `depth` of some units, which are given in snapshot order."""
    first = np.argsort(-np.rint(scores * RESOLUTION), kind="stable")[:depth]
    return Hits(positions[first], scores[first])


def _threshold(scores: NDArray[np.float64], depth: int) -> float:
    """A score that at least `depth` units reach: the best scores of different groups belong to different units."""
    groups = min(depth * _GROUPS_PER_HIT, len(scores))
    if groups <= depth:
        return 0.0
    maxima = scores[: len(scores) // groups * groups].reshape(-1, groups).max(axis=0)
    return float(np.partition(maxima, -depth)[-depth])
