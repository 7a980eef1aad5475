"""The test that an arm is no worse than another by more than a margin."""

from typing import NamedTuple

import numpy as np

from workbench.evaluation.comparison import Change
from workbench.evaluation.precision import Estimate
from workbench.evaluation.scoring import Measured


class MarginTest(NamedTuple):
    difference: float
    #: The true difference is at least this, with a confidence of about 95% or more.
    bound: float
    passed: bool


def margin_test(measured: Measured, arm: str, other: str, max_loss: float) -> MarginTest:
    """The bound is the lower end of the 95% interval once one imagined question has been added, which loses everything.

    A few questions often miss a rare, large loss altogether, and their own spread then shows no sign of it.
    """
    own, theirs = (np.asarray(measured.by_arm[name], np.float64) for name in (arm, other))
    everything, numbers = max(own.max(), theirs.max()) or 1.0, measured.group_numbers
    differences = np.append(own - theirs, -everything) * measured.scale
    bound, _ = Estimate.of(differences, np.append(numbers, numbers.max() + 1)).interval()
    assert bound is not None
    return MarginTest(Change.of(measured, arm, other).difference, bound, bound >= -max_loss)
