"""Paired tests and intervals, in whole numbers, so that any implementation gets the same figures.

Randomness is SHAKE-128 of a label, which no library's release can change. docs/spec/measures.md is the specification.
"""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

#: Measures are compared as `rint(x * SCALE)`, so that rounding in a sum is never a win or a loss.
SCALE = 10**9
#: With 1,999 resamples, the 50th from each end bounds a 95% interval without interpolation.
RESAMPLES = 1999
TAIL = 50
#: Random bytes held at once.
_BLOCK_BYTES = 1 << 22
#: Row `b` has the bits of the byte `b`, lowest first.
_BITS = (np.arange(256)[:, None] >> np.arange(8)) & 1

Whole = NDArray[np.int64]


def quantise(values: ArrayLike) -> Whole:
    return np.rint(np.asarray(values, np.float64) * SCALE).astype(np.int64)


def permutation_p(differences: Whole, permutations: int, seed: int) -> list[float]:
    """The two-sided p-value of each column of paired differences (a row per question), by changing signs.

    Where there are no more sign patterns than `permutations`, all are tried and the value is exact.
    """
    count = len(differences)
    width = -(-count // 8)
    if 2**count <= permutations:
        patterns = np.arange(2**count, dtype="<u8").view(np.uint8).reshape(-1, 8)[:, :width]
        return [extreme / 2**count for extreme in _as_extreme(differences, patterns).tolist()]
    blocks = _random_rows(f"permutation:{seed}", permutations, width)
    extremes = np.sum([_as_extreme(differences, block) for block in blocks], axis=0)
    return [(extreme + 1) / (permutations + 1) for extreme in extremes.tolist()]


def bootstrap_intervals(differences: Whole, seed: int) -> list[tuple[float, float] | tuple[None, None]]:
    """The 95% percentile interval of each column's mean, on the scale of the measure.

    One question gives none: its resamples are all alike, and an interval without width would claim certainty.
    """
    count = len(differences)
    if count == 1:
        return [(None, None)] * differences.shape[1]
    columns = np.ascontiguousarray(differences.T)
    sums = [
        columns @ np.bincount(words % count, minlength=count)
        for block in _random_rows(f"bootstrap:{seed}", RESAMPLES, 4 * count)
        for words in block.view("<u4")
    ]
    low, high = np.sort(sums, axis=0)[[TAIL - 1, -TAIL]].tolist()
    return [(a / (count * SCALE), b / (count * SCALE)) for a, b in zip(low, high, strict=True)]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction of one family of tests, in the order given."""
    corrected = [1.0] * len(p_values)
    highest = 0.0
    for step, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - step) * p_values[index])
        corrected[index] = min(1.0, highest)
    return corrected


def _random_rows(label: str, rows: int, width: int) -> Iterator[NDArray[np.uint8]]:
    """Blocks of rows of `width` bytes. Row `r` is the start of SHAKE-128 of `<label>:<r>`."""
    step = max(1, _BLOCK_BYTES // width)
    for first in range(0, rows, step):
        streams = (hashlib.shake_128(f"{label}:{row}".encode()) for row in range(first, min(first + step, rows)))
        yield np.frombuffer(b"".join([stream.digest(width) for stream in streams]), np.uint8).reshape(-1, width)


def _as_extreme(differences: Whole, patterns: NDArray[np.uint8]) -> Whole:
    """For each column, how many sign patterns give a sum at least as far from zero as the observed one."""
    observed = differences.sum(axis=0)
    flipped = np.zeros((len(patterns), differences.shape[1]), np.int64)
    # Eight questions have only 256 subsets, so one look-up for each byte replaces eight products.
    for position, choices in enumerate(patterns.T):
        eight = differences[8 * position : 8 * position + 8]
        flipped += (_BITS[:, : len(eight)] @ eight).take(choices, axis=0)
    return np.asarray((np.abs(observed - 2 * flipped) >= np.abs(observed)).sum(axis=0))
