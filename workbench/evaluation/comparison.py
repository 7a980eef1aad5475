"""Each arm against the arm that it builds on."""

from collections.abc import Mapping

import numpy as np

from workbench.evaluation.decision import DecisionRule
from workbench.evaluation.scoring import Measured
from workbench.evaluation.statistics import SCALE, Whole, bootstrap_intervals, holm, permutation_p, quantise
from workbench.store.analysis import Difference


def paired_differences(
    values: Mapping[str, Measured], parents: Mapping[str, str], judged: Mapping[str, str], rule: DecisionRule
) -> dict[str, list[Difference]]:
    """For each arm in `parents`, its difference from its parent in each measure that applies to any question.

    `judged` has the measures to compare, each with the `Judged@k` that stands beside it. The comparisons of one
    measure are one family for Holm's correction.
    """
    measures = [measure for measure in judged if values[measure].question_ids]
    changes = {(measure, arm): _change(values[measure], arm, parents[arm]) for measure in measures for arm in parents}
    p_values: dict[tuple[str, str], float] = {}
    intervals: dict[tuple[str, str], tuple[float | None, float | None]] = {}
    # One matrix for each number of questions, so that the random draws are made once for all its comparisons.
    for count in set(map(len, changes.values())):
        keys = [key for key, change in changes.items() if len(change) == count]
        matrix = np.column_stack([changes[key] for key in keys])
        p_values.update(zip(keys, permutation_p(matrix, rule.permutations, rule.seed), strict=True))
        intervals.update(zip(keys, bootstrap_intervals(matrix, rule.seed), strict=True))
    found: dict[str, list[Difference]] = {arm: [] for arm in parents}
    for measure in measures:
        scale, beside = values[measure].scale, values[judged[measure]]
        for arm, corrected in zip(parents, holm([p_values[measure, arm] for arm in parents]), strict=True):
            change = changes[measure, arm]
            low, high = (None if end is None else end * scale for end in intervals[measure, arm])
            difference = Difference(
                measure=measure,
                difference=int(change.sum()) / (len(change) * SCALE) * scale,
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
    change = _change(measured, arm, parent)
    order = np.argsort(-np.abs(change), kind="stable")
    gained, lost = order[change[order] > 0], order[change[order] < 0]
    return [measured.question_ids[row] for row in gained], [measured.question_ids[row] for row in lost]


def _change(measured: Measured, arm: str, parent: str) -> Whole:
    return quantise(measured.by_arm[arm]) - quantise(measured.by_arm[parent])
