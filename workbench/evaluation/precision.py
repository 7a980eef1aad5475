"""How precisely a mean difference is known, and how many questions a decision would need.

Questions come in groups, of which only whole ones are independent. Without grouping, each is a group of its own.
"""

import math
from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

#: The chance of a verdict for which a number of questions is given.
POWER = 0.8
#: Past this many groups, no number is given.
_MOST_GROUPS = 10**7


def group_numbers(groups: Sequence[Hashable]) -> NDArray[np.int64]:
    """Each question's group, numbered from 0 in the order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups], np.int64)


def groups_of(keys: Sequence[str], groups: Mapping[str, str]) -> NDArray[np.int64]:
    """The `group_numbers` of these questions. One that `groups` lacks is a group by itself."""
    return group_numbers([groups.get(key, (key,)) for key in keys])


class Estimate(NamedTuple):
    """A mean difference over some questions. Its standard error is infinite for a single group."""

    mean: float
    error: float
    groups: int
    questions: int

    @classmethod
    def of(cls, differences: ArrayLike, numbers: NDArray[np.int64]) -> Self:
        """The error is the jackknife's, leaving out one group at a time, which holds up where groups are unequal."""
        sums, sizes = np.bincount(numbers, np.asarray(differences, np.float64)), np.bincount(numbers)
        mean, count = float(sums.sum()) / len(numbers), len(sizes)
        if count == 1:
            return cls(mean, math.inf, 1, len(numbers))
        without = (sums.sum() - sums) / (len(numbers) - sizes)
        return cls(mean, math.sqrt((count - 1) / count * float(((without - mean) ** 2).sum())), count, len(numbers))

    def detectable(self, alpha: float, min_gain: float = 0.0, groups: int | None = None) -> float:
        """The least true gain that is significant and above `min_gain` with the chance `POWER`, given so many groups.

        It is infinite where no permutation test of so few groups can be significant.
        """
        groups = groups or self.groups
        if self.groups == 1 or 2.0 ** (1 - groups) >= alpha:
            return math.inf
        error = self.error * math.sqrt(self.groups / groups)
        return max(t_quantile(1 - alpha / 2, groups) * error, min_gain) + t_quantile(POWER, groups) * error

    def more_questions(self, alpha: float, min_gain: float = 0.0) -> int | None:
        """How many more, in new groups of the same sizes, would give the observed difference a verdict."""
        least = min_gain if self.mean > 0 else 0.0
        counts = range(self.groups + 1, _MOST_GROUPS)
        found = bisect_left(counts, True, key=lambda groups: self.detectable(alpha, least, groups) < abs(self.mean))
        return math.ceil((found + 1) * self.questions / self.groups) if found < len(counts) else None


def cautious_interval(differences: ArrayLike, numbers: NDArray[np.int64], extreme: float) -> tuple[float, float]:
    """A 95% interval. Each end is Student's, once one imagined question has lost or gained `extreme`.

    A few questions often miss a rare, large change altogether, and their own spread then shows no sign of it.
    """
    groups = np.append(numbers, numbers.max() + 1)
    losing, gaining = (Estimate.of(np.append(differences, change), groups) for change in (-extreme, extreme))
    reach = t_quantile(0.975, losing.groups)
    return losing.mean - reach * losing.error, gaining.mean + reach * gaining.error


def t_quantile(probability: float, groups: int) -> float:
    """A quantile of Student's t. Rounding hides the differences between releases of SciPy."""
    from scipy.special import stdtrit

    return round(float(stdtrit(groups - 1, probability)), 4)
