"""The permutation test, the bootstrap interval and Holm's correction, by their definitions."""

import hashlib
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1999
#: The ends of the 95% bootstrap interval: the indexes of the 50th and 1,950th of the sorted resampled sums.
LOW, HIGH = 49, 1949


def paired_tests(differences: Sequence[Sequence[int]], permutations: int, seed: int) -> list[dict[str, Any]]:
    """For each row of whole-number differences, the figures of a `Difference` but for the corrected p."""
    table = np.array(differences, np.int64)
    count, totals = table.shape[1], table.sum(axis=1)
    exact = 2**count <= permutations
    extreme = np.zeros(len(table), np.int64)
    size = (count + 7) // 8
    for draws in _blocks(2**count if exact else permutations):
        patterns = [d.to_bytes(size, "little") if exact else _bytes(f"permutation:{seed}:{d}", size) for d in draws]
        bits = np.frombuffer(b"".join(patterns), np.uint8).reshape(-1, size)
        negated = np.unpackbits(bits, axis=1, count=count, bitorder="little")
        extreme += (np.abs(totals - 2 * (negated @ table.T)) >= np.abs(totals)).sum(axis=0)
    sums = np.sort([_resampled(table, f"bootstrap:{seed}:{draw}") for draw in range(RESAMPLES)], axis=0)
    return [
        {
            "difference": int(totals[row]) / (count * 10**9),
            "low": int(sums[LOW, row]) / (count * 10**9) if count > 1 else None,
            "high": int(sums[HIGH, row]) / (count * 10**9) if count > 1 else None,
            "p": int(extreme[row]) / 2**count if exact else (int(extreme[row]) + 1) / (permutations + 1),
            "wins": int((table[row] > 0).sum()),
            "ties": int((table[row] == 0).sum()),
            "losses": int((table[row] < 0).sum()),
        }
        for row in range(len(table))
    ]


def grouped_tests(
    differences: Sequence[Sequence[int]],
    groups: Sequence[Hashable],
    greatest: Sequence[int],
    permutations: int,
    seed: int,
) -> list[dict[str, Any]]:
    """As `paired_tests`, where `groups` has each question's group, and `greatest` each row's greatest value."""
    sums = [list(map(sum, _members(row, groups))) for row in differences]
    tests = []
    for row, most, of_sums in zip(differences, greatest, paired_tests(sums, permutations, seed), strict=True):
        several = len(set(groups)) > 1
        tests.append(
            {
                "difference": sum(row) / (len(row) * 10**9),
                "low": _end([*row, -most], [*groups, None], -1) if several else None,
                "high": _end([*row, most], [*groups, None], 1) if several else None,
                "p": of_sums["p"],
                "wins": sum(value > 0 for value in row),
                "ties": sum(value == 0 for value in row),
                "losses": sum(value < 0 for value in row),
            }
        )
    return tests


def jackknife_error(row: Sequence[int], groups: Sequence[Hashable]) -> float:
    """Of the mean, from the means without each of at least two groups."""
    members, total = _members(row, groups), sum(row)
    squares = [((total - sum(own)) / (len(row) - len(own)) - total / len(row)) ** 2 for own in members]
    return math.sqrt(math.fsum(squares) * (len(members) - 1) / len(members))


def t_quantile(probability: float, groups: int) -> float:
    from scipy.stats import t

    return round(float(t.ppf(probability, groups - 1)), 4)


def _end(row: Sequence[int], groups: Sequence[Hashable], side: int) -> float:
    return (sum(row) / len(row) + side * t_quantile(0.975, len(set(groups))) * jackknife_error(row, groups)) / 1e9


def _members(row: Sequence[int], groups: Sequence[Hashable]) -> list[list[int]]:
    members: dict[Hashable, list[int]] = {}
    for value, group in zip(row, groups, strict=True):
        members.setdefault(group, []).append(value)
    return list(members.values())


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    corrected, highest = {}, 0.0
    for place, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - place) * p_values[name])
        corrected[name] = min(1.0, highest)
    return corrected


def _blocks(draws: int) -> list[range]:
    return [range(first, min(first + 100, draws)) for first in range(0, draws, 100)]


def _bytes(label: str, size: int) -> bytes:
    return hashlib.shake_128(label.encode("ascii")).digest(size)


def _resampled(table: NDArray[np.int64], label: str) -> Any:
    count = table.shape[1]
    return table[:, np.frombuffer(_bytes(label, 4 * count), "<u4") % count].sum(axis=1)
