"""From rankings and packages to measures, comparisons and decisions. A run and a reanalysis both come through here."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import median
from typing import Any

from workbench.evaluation.certainty import with_certainty
from workbench.evaluation.comparison import gained_and_lost
from workbench.evaluation.decision import Decider, DecisionRule
from workbench.evaluation.delivery import CONTROL_KINDS, GATES, SIZES, TALLIES, Delivery, Share
from workbench.evaluation.measures import judged_beside, spelling_among
from workbench.evaluation.scoring import Measured, Output, Scorer
from workbench.evaluation.stages import REGISTRY, STAGES
from workbench.evaluation.usability import unscored_questions, unscored_warnings
from workbench.ranking.arms import differences
from workbench.store.analysis import (
    Analysis,
    ArmSummary,
    Comparison,
    Counts,
    Difference,
    Grouping,
    SettingChange,
    Tally,
)
from workbench.store.arms import FrozenArm, Ranking
from workbench.store.packages import PackageRecord
from workbench.store.views import Binding

#: One line of `measures.jsonl`.
Row = dict[str, Any]


def analyse(
    scorer: Scorer,
    *,
    bindings: Sequence[Binding],
    arms: Sequence[FrozenArm],
    rankings: Sequence[Ranking],
    packages: Sequence[PackageRecord],
    measures: Sequence[str],
    rule: DecisionRule,
    provisional: Sequence[str],
    warnings: Sequence[str] = (),
    semantic_cards: bool = False,
    stages: Mapping[str, int] = STAGES,
) -> tuple[Analysis, list[Row]]:
    """The analysis, and a row for each arm and for each of the scorer's questions, in their orders."""
    if not bindings:
        raise ValueError("An analysis must name the manifests of its denominator.")
    rule = rule.model_copy(update={"measure": spelling_among(rule.measure, measures)})
    judged = {name: judged_beside(name, scorer.candidates) for name in [*measures, rule.measure]}
    outputs = [Output(arm.name, rankings, packages) for arm in arms]
    values = scorer.measure(list(dict.fromkeys([*judged, *judged.values()])), outputs)

    summaries, rows, retained = {}, [], {}
    for arm, output in zip(arms, outputs, strict=True):
        deliveries = [scorer.delivery(output, question.question_id) for question in scorer.questions]
        summaries[arm.name], arm_rows = _measure_arm(arm, deliveries, values, len(scorer.scored))
        rows += arm_rows
        retained[arm.name] = _qualifications(deliveries)

    parents = {arm.name: arm.builds_on for arm in arms if arm.builds_on is not None}
    tested = REGISTRY.get("statistics", stages["statistics"])(values, parents, judged, rule)
    decider: Decider = REGISTRY.get("decision", stages["decision"])(arms, rule, semantic_cards=semantic_cards)
    comparisons = [
        _compare(decider, arm, parent, tested[arm], values[rule.measure], retained) for arm, parent in parents.items()
    ]
    decide = partial(decider.decide, list(summaries.values()), provisional=bool(provisional))
    by_name, deciding = {output.arm: output for output in outputs}, values[rule.measure]
    comparisons = with_certainty(
        comparisons, deciding, scorer, by_name, rule, lambda some: {one.arm: one.verdict for one in decide(some)}
    )
    unscored = unscored_questions(scorer.questions, scorer.judgments)
    analysis = Analysis(
        bindings=list(bindings),
        measures=list(judged),
        deciding_measure=rule.measure,
        alpha=rule.alpha,
        arms=list(summaries.values()),
        comparisons=comparisons,
        decisions=decide(comparisons),
        provisional=list(provisional),
        warnings=[*warnings, *unscored_warnings(unscored, len(scorer.questions))],
        unscored=unscored,
        grouping=Grouping(column=rule.group_by, groups=len(set(deciding.group_numbers))) if rule.group_by else None,
    )
    return analysis, rows


def _measure_arm(
    arm: FrozenArm, deliveries: Sequence[Delivery], values: Mapping[str, Measured], scored: int
) -> tuple[ArmSummary, list[Row]]:
    ids = [delivery.package.question_id for delivery in deliveries]
    shares = {name: list(map(counted.measure, deliveries)) for name, counted in TALLIES.items()}
    sizes = {name: list(map(size, deliveries)) for name, size in SIZES.items()}
    columns: dict[str, Sequence[object]] = {"arm": [arm.name] * len(ids), "question_id": ids}
    for name, measured in values.items():
        by_question = dict(zip(measured.question_ids, measured.by_arm[arm.name], strict=True))
        columns[name] = list(map(by_question.get, ids))
    columns |= {name: [count if of else None for count, of in found] for name, found in shares.items()}
    columns |= sizes

    controls: dict[str, list[Share]] = {kind: [] for kind in CONTROL_KINDS}
    for delivery, share in zip(deliveries, shares["control_passed"], strict=True):
        controls.setdefault(delivery.known.control, []).append(share)
    breaches = {name: [d.package.question_id for d in deliveries if gate.broken(d)] for name, gate in GATES.items()}
    summary = ArmSummary(
        name=arm.name,
        kind=arm.kind,
        builds_on=arm.builds_on,
        counts=Counts(
            asked=len(ids),
            scored=scored,
            without_results=sum(not delivery.candidates for delivery in deliveries),
            without_judgments=len(ids) - scored,
        ),
        means={name: measured.mean(arm.name) for name, measured in values.items()},
        tallies=_tallies(shares),
        median_bytes={name: median(found) for name, found in sizes.items() if found},
        controls=_tallies(controls),
        breaches={name: found for name, found in breaches.items() if found},
    )
    return summary, [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _tallies(shares: Mapping[str, Sequence[Share]]) -> dict[str, Tally]:
    """The totals of the measures that apply to any question."""
    totals = {name: [sum(side) for side in zip(*found, strict=True)] for name, found in shares.items() if found}
    return {name: Tally(count=count, of=of) for name, (count, of) in totals.items() if of}


def _qualifications(deliveries: Sequence[Delivery]) -> list[tuple[str, str]]:
    """The question id and unit id of each qualification that a package delivered whole."""
    return [
        (delivery.package.question_id, unit_id)
        for delivery in deliveries
        for unit_id in sorted(delivery.known.qualifications.intersection(delivery.package.whole_unit_ids))
    ]


def _compare(
    decider: Decider,
    arm: str,
    parent: str,
    tested: list[Difference],
    deciding: Measured,
    retained: Mapping[str, Sequence[tuple[str, str]]],
) -> Comparison:
    gained, lost = gained_and_lost(deciding, arm, parent)
    changed, kept = differences(decider.arms[arm], decider.arms[parent]), set(retained[arm])
    return Comparison(
        arm=arm,
        parent=parent,
        differences=tested,
        gained=gained,
        lost=lost,
        settings=[SettingChange(setting=key, parent=old, arm=new) for key, (old, new) in changed.settings.items()],
        confounded=changed.confounded and decider.has_cards(decider.arms[arm]),
        qualifications_lost=len(retained[parent]) - len(kept),
        qualifications_dropped=[pair for pair in retained[parent] if pair not in kept],
    )
