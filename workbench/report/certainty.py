"""How sure a verdict is, in words."""

from collections.abc import Iterator

from workbench.display import plural, signed
from workbench.store.analysis import Analysis, Certainty, Comparison, Difference, Verdict

_WOULD = {"advances": "advance", "fails": "fail", "undecided": "be undecided"}


def certainty_lines(analysis: Analysis, arm: str) -> list[str]:
    """Sentences to follow an arm's verdict; none for a reference, and for an older analysis."""
    comparison, verdict = analysis.comparison(arm), analysis.decision(arm).verdict
    change = comparison.difference_in(analysis.deciding_measure) if comparison else None
    if comparison is None or comparison.certainty is None or change is None:
        return []
    is_open = verdict == "undecided" and change.p_corrected >= analysis.alpha and (change.wins or change.losses)
    return [
        *(_on_questions(comparison.certainty, change, analysis.grouping is not None) if is_open else ()),
        *_on_judgments(comparison, comparison.certainty, change, verdict),
    ]


def grouping_lines(analysis: Analysis) -> list[str]:
    if (grouping := analysis.grouping) is None:
        return []
    return [
        f'Questions are grouped by "{grouping.column}": the tests and intervals rest on '
        f"{plural(grouping.groups, 'independent group')}, and the intervals come from the jackknife."
    ]


def _on_questions(certainty: Certainty, change: Difference, grouped: bool) -> Iterator[str]:
    if certainty.detectable_gain is None:
        yield f"So few {'groups of ' if grouped else ''}questions could not have shown a gain of any size."
    else:
        yield f"The smallest gain that these questions would show, 4 times in 5, is {certainty.detectable_gain:.3f}."
    if more := certainty.more_questions:
        yield (
            f"If the observed {'gain' if change.difference > 0 else 'loss'} is real, about "
            f"{plural(int(float(f'{more:.2g}')), 'more question')}{' in new groups' if grouped else ''} would show it."
        )


def _on_judgments(comparison: Comparison, certainty: Certainty, change: Difference, verdict: Verdict) -> Iterator[str]:
    alone = certainty.judged_only
    outcome = "the verdict stands" if alone.verdict == verdict else f"it would {_WOULD[alone.verdict]}"
    yield f"On judged units alone {outcome} ({signed(alone.difference)})."
    if not certainty.unjudged:
        yield f"It differs from {comparison.parent} in no unjudged unit."
        return
    reached = [change.difference, certainty.favouring_arm.difference, certainty.favouring_parent.difference]
    yield (
        f"The {plural(certainty.unjudged, 'unjudged unit')} in which the two arms differ could move the difference to "
        f"between {signed(min(reached))} and {signed(max(reached))}, "
        f"{'and change the verdict' if certainty.could_change(verdict) else 'without changing the verdict'}."
    )
