"""Each arm against the arm that it builds on."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from workbench.evaluation.decision import DecisionRule
from workbench.evaluation.measures import judged_beside
from workbench.evaluation.statistics import SCALE, Whole, bootstrap_intervals, holm, permutation_p, quantise
from workbench.store.analysis import Difference

#: By measure and then by arm, a value for each scored question.
Values = Mapping[str, Mapping[str, Sequence[float]]]


def paired_differences(
    values: Values, parents: Mapping[str, str], measures: Sequence[str], rule: DecisionRule
) -> dict[str, list[Difference]]:
    """For each arm in `parents`, its difference from its parent in each measure; none without scored questions.

    The comparisons of one measure are one family for Holm's correction.
    """
    found: dict[str, list[Difference]] = {arm: [] for arm in parents}
    changes = [_change(values[measure], arm, parent) for measure in measures for arm, parent in parents.items()]
    if not changes or not len(changes[0]):
        return found
    # One matrix, so that the random draws are made once for all comparisons.
    matrix = np.column_stack(changes)
    p_values = permutation_p(matrix, rule.permutations, rule.seed)
    intervals = bootstrap_intervals(matrix, rule.seed)
    for family, measure in enumerate(measures):
        judged = judged_beside(measure)
        columns = range(family * len(parents), (family + 1) * len(parents))
        for arm, column, corrected in zip(parents, columns, holm([p_values[c] for c in columns]), strict=True):
            change = changes[column]
            difference = Difference(
                measure=measure,
                difference=int(change.sum()) / (len(change) * SCALE),
                low=intervals[column][0],
                high=intervals[column][1],
                p=p_values[column],
                p_corrected=corrected,
                wins=int((change > 0).sum()),
                ties=int((change == 0).sum()),
                losses=int((change < 0).sum()),
                judged=judged,
                judged_share=fmean(values[judged][arm]),
                parent_judged_share=fmean(values[judged][parents[arm]]),
            )
            found[arm].append(difference)
    return found


def gained_and_lost(
    by_arm: Mapping[str, Sequence[float]], arm: str, parent: str, question_ids: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The questions on which the arm beats its parent, and the reverse: by size of change, then in their order."""
    change = _change(by_arm, arm, parent)
    order = np.argsort(-np.abs(change), kind="stable")
    gained, lost = order[change[order] > 0], order[change[order] < 0]
    return [question_ids[row] for row in gained], [question_ids[row] for row in lost]


def _change(by_arm: Mapping[str, Sequence[float]], arm: str, parent: str) -> Whole:
    return quantise(by_arm[arm]) - quantise(by_arm[parent])
