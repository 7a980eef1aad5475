"""How sure each verdict is: what more questions would add, and what the unjudged units could change."""

import math
from collections.abc import Callable, Mapping, Sequence

from workbench.evaluation.comparison import Change, permutation_tests
from workbench.evaluation.decision import DecisionRule
from workbench.evaluation.scoring import Measured, Output, Scorer
from workbench.evaluation.statistics import holm
from workbench.evaluation.unjudged import Pair, Unjudged
from workbench.store.analysis import Certainty, Comparison, Difference, Outcome, Verdict
from workbench.store.questions import Judgment

#: Gives each arm's verdict for some comparisons.
Decide = Callable[[Sequence[Comparison]], Mapping[str, Verdict]]


def with_certainty(
    comparisons: Sequence[Comparison],
    deciding: Measured,
    scorer: Scorer,
    outputs: Mapping[str, Output],
    rule: DecisionRule,
    decide: Decide,
) -> list[Comparison]:
    """The comparisons, each with its `certainty` if the deciding measure applies to any question."""
    observed = {each.arm: found for each in comparisons if (found := each.difference_in(rule.measure))}
    if not observed:
        return list(comparisons)
    unjudged, name = Unjudged(scorer, rule.measure), rule.measure
    on_judged = scorer.measure([name], list(map(unjudged.left_out, outputs.values())))[name]
    changes, counts = {}, dict.fromkeys(observed, 0)
    for each in comparisons:
        changes[each.arm, "judged_only"] = Change.of(on_judged, each.arm, each.parent)
        sides = [outputs[each.arm], outputs[each.parent]]
        for case, (favoured, other) in (("favouring_arm", sides), ("favouring_parent", sides[::-1])):
            pairs = unjudged.favouring(favoured, other)
            supposed = scorer.supposing(_relevant(pairs, scorer, name)).measure([name], sides)[name]
            changes[each.arm, case] = Change.of(supposed, each.arm, each.parent)
            counts[each.arm] += len(pairs)
    p_values = permutation_tests(changes, rule)

    def outcome(arm: str, case: str, affected: Sequence[str]) -> Outcome:
        figures = {one: (changes[one, case].difference, p_values[one, case]) for one in affected}
        verdict = decide(_retested(comparisons, observed, figures))[arm]
        return Outcome(difference=changes[arm, case].difference, verdict=verdict)

    # Holm's correction divides alpha among the comparisons that are not yet significant.
    still_open = [arm for arm, found in observed.items() if found.p_corrected >= rule.alpha]
    verdicts, completed = decide(comparisons), []
    for each in comparisons:
        detectable, more = math.inf, None
        if each.arm in still_open and verdicts[each.arm] == "undecided":
            estimate, alpha = Change.of(deciding, each.arm, each.parent).estimate, rule.alpha / len(still_open)
            detectable, more = estimate.detectable(alpha, rule.min_gain), estimate.more_questions(alpha, rule.min_gain)
        certainty = Certainty(
            detectable_gain=detectable if math.isfinite(detectable) and (each.gained or each.lost) else None,
            more_questions=more,
            judged_only=outcome(each.arm, "judged_only", list(observed)),
            unjudged=counts[each.arm],
            favouring_arm=outcome(each.arm, "favouring_arm", [each.arm]),
            favouring_parent=outcome(each.arm, "favouring_parent", [each.arm]),
        )
        completed.append(each.model_copy(update={"certainty": certainty}))
    return completed


def _relevant(pairs: Sequence[Pair], scorer: Scorer, measure: str) -> list[Judgment]:
    """Judgments with the highest grade in use, and the role that the measure counts."""
    top = max([1, *(grade for key in scorer.scored for grade in scorer.grades(key).values())])
    role = "requires" if measure == "qualifications_retained" else "answers"
    return [Judgment(*pair, top, role) for pair in pairs]


def _retested(
    comparisons: Sequence[Comparison], observed: Mapping[str, Difference], figures: Mapping[str, tuple[float, float]]
) -> list[Comparison]:
    """The comparisons as they would be if the arms in `figures` had that difference and p-value."""
    tests = {arm: (found.difference, found.p) for arm, found in observed.items()} | dict(figures)
    corrected = dict(zip(tests, holm([p for _, p in tests.values()]), strict=True))
    supposed = {
        arm: observed[arm].model_copy(update={"difference": difference, "p": p, "p_corrected": corrected[arm]})
        for arm, (difference, p) in tests.items()
    }
    return [each.model_copy(update={"differences": [supposed[each.arm]]}) for each in comparisons]
