"""Each arm against the arm that it builds on."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self, TypeVar

import numpy as np

from workbench.evaluation.decision import DecisionRule
from workbench.evaluation.precision import Estimate, cautious_interval
from workbench.evaluation.scoring import Measured
from workbench.evaluation.statistics import SCALE, Whole, bootstrap_intervals, holm, permutation_p, quantise
from workbench.store.analysis import Difference

K = TypeVar("K")
T = TypeVar("T")
#: Fixed, so that a lenient protocol does not weaken the gate.
_GATE_ALPHA = 0.05


class Change(NamedTuple):
    """An arm's values less another's, as whole numbers."""

    measured: Measured
    by_question: Whole
    #: The greatest value that either arm has, and so about the most that one question can change.
    greatest: float

    @classmethod
    def of(cls, measured: Measured, arm: str, parent: str) -> Self:
        own, theirs = quantise(measured.by_arm[arm]), quantise(measured.by_arm[parent])
        return cls(measured, own - theirs, int(max(own.max(initial=0), theirs.max(initial=0))) / SCALE or 1.0)

    @property
    def difference(self) -> float:
        """Between the two means."""
        return int(self.by_question.sum()) / (len(self.by_question) * SCALE) * self.measured.scale

    @property
    def by_group(self) -> Whole:
        numbers = self.measured.group_numbers
        sums = np.zeros(numbers.max() + 1, np.int64)
        np.add.at(sums, numbers, self.by_question)
        return sums

    @property
    def estimate(self) -> Estimate:
        found = Estimate.of(self.by_question / SCALE * self.measured.scale, self.measured.group_numbers)
        # Summed in whole numbers, gains and losses that cancel give exactly 0.
        return found._replace(mean=self.difference)

    @property
    def cautious_interval(self) -> tuple[float, float]:
        """For grouped questions, and for the gate."""
        low, high = cautious_interval(self.by_question / SCALE, self.measured.group_numbers, self.greatest)
        return low * self.measured.scale, high * self.measured.scale


def paired_differences(
    values: Mapping[str, Measured], parents: Mapping[str, str], judged: Mapping[str, str], rule: DecisionRule
) -> dict[str, list[Difference]]:
    """For each arm in `parents`, its difference from its parent in each measure that applies to any question.

    `judged` has the measures to compare, each with the `Judged@k` that stands beside it. The comparisons of one
    measure are one family for Holm's correction.
    """
    measures = [measure for measure in judged if values[measure].question_ids]
    changes = {(measure, arm): Change.of(values[measure], arm, parents[arm]) for measure in measures for arm in parents}
    p_values, intervals = permutation_tests(changes, rule), _intervals(changes, rule.seed)
    found: dict[str, list[Difference]] = {arm: [] for arm in parents}
    for measure in measures:
        beside = values[judged[measure]]
        for arm, corrected in zip(parents, holm([p_values[measure, arm] for arm in parents]), strict=True):
            change = changes[measure, arm].by_question
            low, high = intervals[measure, arm]
            difference = Difference(
                measure=measure,
                difference=changes[measure, arm].difference,
                low=low,
                high=high,
                p=p_values[measure, arm],
                p_corrected=corrected,
                wins=int((change > 0).sum()),
                ties=int((change == 0).sum()),
                losses=int((change < 0).sum()),
                judged=judged[measure],
                judged_share=beside.mean(arm) or 0.0,
                parent_judged_share=beside.mean(parents[arm]) or 0.0,
            )
            found[arm].append(difference)
    return found


def gained_and_lost(measured: Measured, arm: str, parent: str) -> tuple[list[str], list[str]]:
    """The questions on which the arm beats its parent, and the reverse: by size of change, then in their order."""
    change = Change.of(measured, arm, parent).by_question
    order = np.argsort(-np.abs(change), kind="stable")
    gained, lost = order[change[order] > 0], order[change[order] < 0]
    return [measured.question_ids[row] for row in gained], [measured.question_ids[row] for row in lost]


def permutation_tests(changes: Mapping[K, Change], rule: DecisionRule) -> dict[K, float]:
    """The p-value of each change. The questions of a group change their signs together."""
    columns = {key: change.by_group for key, change in changes.items()}
    return _in_matrices(columns, lambda matrix: permutation_p(matrix, rule.permutations, rule.seed))


def shown_no_worse(changes: Mapping[K, Change], max_loss: float, rule: DecisionRule) -> dict[K, bool]:
    """Whether each change's cautious interval lies above the margin, or else it is a significant gain."""
    gains = permutation_tests({key: change for key, change in changes.items() if change.difference > 0}, rule)
    return {
        key: change.cautious_interval[0] >= -max_loss or gains.get(key, 1) < _GATE_ALPHA
        for key, change in changes.items()
    }


def _intervals(changes: Mapping[K, Change], seed: int) -> dict[K, tuple[float | None, float | None]]:
    """By the bootstrap, except for grouped questions: resampling a few groups gives too narrow an interval."""
    alone = {key: change.by_question for key, change in changes.items() if change.measured.groups is None}
    found: dict[K, tuple[float | None, float | None]] = {}
    for key, (low, high) in _in_matrices(alone, lambda matrix: bootstrap_intervals(matrix, seed)).items():
        scale = changes[key].measured.scale
        found[key] = (low and low * scale, high and high * scale)
    for key in changes.keys() - alone.keys():
        found[key] = changes[key].cautious_interval if len(changes[key].by_group) > 1 else (None, None)
    return found


def _in_matrices(columns: Mapping[K, Whole], work: Callable[[Whole], Sequence[T]]) -> dict[K, T]:
    """One matrix for each length of column, so that the random draws are made once for all its comparisons."""
    found: dict[K, T] = {}
    for length in set(map(len, columns.values())):
        keys = [key for key, column in columns.items() if len(column) == length]
        found.update(zip(keys, work(np.column_stack([columns[key] for key in keys])), strict=True))
    return found
