"""The one total order: `rint(score * 1e9)`, descending, then snapshot order."""

import numpy as np
from numpy.typing import NDArray

from workbench.pipeline.hits import Ranked

#: Scores that differ by less than the inverse of this are taken as equal, so that rounding cannot decide a rank.
RESOLUTION = 1e9
#: `_threshold` splits the scores into this many groups per hit wanted. More groups leave fewer chunks to sort.
_GROUPS_PER_HIT = 16


def best(scores: NDArray[np.float64], depth: int) -> Ranked:
    """The first `depth` of the chunks that have a positive score.

    A partition alone would keep arbitrary chunks at a tie. So all chunks that reach a threshold are sorted, stably.
    """
    threshold = _threshold(scores, depth) - 2 / RESOLUTION
    positions = np.flatnonzero(scores > max(threshold, 0.0))
    return in_order(positions, scores[positions], depth)


def in_order(positions: NDArray[np.int64], scores: NDArray[np.float64], depth: int) -> Ranked:
    """The first `depth` of some chunks, which are given in snapshot order."""
    first = np.argsort(-np.rint(scores * RESOLUTION), kind="stable")[:depth]
    return Ranked(positions[first], scores[first])


def _threshold(scores: NDArray[np.float64], depth: int) -> float:
    """A score that at least `depth` chunks reach: the best scores of different groups belong to different chunks."""
    groups = min(depth * _GROUPS_PER_HIT, len(scores))
    if groups <= depth:
        return 0.0
    maxima = scores[: len(scores) // groups * groups].reshape(-1, groups).max(axis=0)
    return float(np.partition(maxima, -depth)[-depth])
