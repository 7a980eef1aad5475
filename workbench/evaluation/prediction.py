"""A mean difference from a model's labels of all the questions and people's labels of a random sample.

This is PPI++ (Angelopoulos, Duchi and Zrnic, arXiv:2311.01453). docs/spec/audits.md is the specification.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.evaluation.precision import Estimate, t_quantile

Values = NDArray[np.float64]
Numbers = NDArray[np.int64]
#: Student's t says nothing believable about a chance below this.
_LEAST_P = 1e-6


class Inferred(NamedTuple):
    difference: float
    #: The 95% interval.
    low: float
    high: float
    p: float


class Sample(NamedTuple):
    """Each question's difference between two arms. The groups of each part are numbered from 0."""

    #: On the audited questions, which come from at least two groups.
    people: Values
    model: Values
    groups: Numbers
    #: On the other questions.
    rest: Values
    rest_groups: Numbers
    #: About the most that one question can change.
    extreme: float = 1.0

    @property
    def weight(self) -> float:
        """How far the model is trusted: 0 where its differences say nothing of the people's, and at most 1."""
        spread = float(np.concatenate([self.model, self.rest]).var(ddof=1))
        if not self.rest_groups.any() or spread < 1e-18:
            return 0.0
        together = float(np.mean((self.people - self.people.mean()) * (self.model - self.model.mean())))
        return min(max(together / (spread * (1 + len(self.people) / len(self.rest))), 0.0), 1.0)

    def infer(self, weight: float) -> Inferred:
        """The model's weighted mean on the other questions, corrected by its mean error on the audited ones.

        A weight of 0 gives the people's figure alone.
        """
        parts = [Estimate.of(self.people - weight * self.model, self.groups)]
        parts += [Estimate.of(weight * self.rest, self.rest_groups)] if weight else []
        return inferred(parts, self.extreme)


def inferred(parts: Sequence[Estimate], extreme: float) -> Inferred:
    """The sum of independent means, of which the first is the least sure.

    A few questions often miss a rare, large change, and their spread then shows no sign of it. So the error also
    allows for one of them changing by `extreme`.
    """
    from scipy.special import stdtr

    first, difference = parts[0], round(sum(part.mean for part in parts), 12)
    error = math.hypot(*(part.error for part in parts), extreme / first.questions)
    reach = t_quantile(0.975, first.groups) * error
    p = 2 * float(stdtr(first.groups - 1, -abs(difference) / error))
    return Inferred(difference, difference - reach, difference + reach, max(p, _LEAST_P))
