"""From rankings and packages to measures, comparisons and decisions. A run and a reanalysis both come through here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median
from typing import Any, TypeVar

from workbench.evaluation.comparison import Values, gained_and_lost, paired_differences
from workbench.evaluation.decision import DecisionRule, decide
from workbench.evaluation.delivery import CONTROL_KINDS, GATES, SIZES, TALLIES, Delivery, Share, what_is_known
from workbench.evaluation.measures import judged_beside, score_each, spelling_among
from workbench.ranking.arms import differences
from workbench.store.analysis import Analysis, ArmSummary, Comparison, Counts, SettingChange, Tally
from workbench.store.arms import FrozenArm, Ranking
from workbench.store.packages import PackageRecord
from workbench.store.questions import Judgment, Lead, Question
from workbench.store.snapshot import Snapshot
from workbench.store.views import Binding

T = TypeVar("T", Judgment, Lead)
#: One line of `measures.jsonl`.
Row = dict[str, Any]


def analyse(
    *,
    questions: Sequence[Question],
    judgments: Iterable[Judgment],
    leads: Iterable[Lead],
    bindings: Sequence[Binding],
    arms: Sequence[FrozenArm],
    rankings: Iterable[Ranking],
    packages: Iterable[PackageRecord],
    snapshot: Snapshot,
    candidates: int,
    measures: Sequence[str],
    rule: DecisionRule,
    provisional: Sequence[str],
) -> tuple[Analysis, list[Row]]:
    """The analysis, and a row for each arm and question, in their orders.

    `questions` is the denominator: rankings and judgments of any other question are not looked at, and a question
    that an arm never ranked counts as one without results.
    """
    if not bindings:
        raise ValueError("An analysis must name the manifests of its denominator.")
    rule = rule.model_copy(update={"measure": spelling_among(rule.measure, measures)})
    compared = list(dict.fromkeys([*measures, rule.measure]))
    judged, led = _by_question(judgments), _by_question(leads)
    ids = [question.question_id for question in questions]
    scored = [key for key in ids if any(judgment.grade > 0 for judgment in judged[key])]
    hits = defaultdict(tuple, {(ranking.arm, ranking.question_id): tuple(ranking.unit_ids) for ranking in rankings})

    grades = [{judgment.unit_id: judgment.grade for judgment in judged[key]} for key in scored]
    ranked = [[hits[arm.name, key] for key in scored] for arm in arms]
    scores = score_each(dict.fromkeys([*compared, *map(judged_beside, compared)]), grades, ranked)
    values = {name: dict(zip((arm.name for arm in arms), found, strict=True)) for name, found in scores.items()}

    known = [what_is_known(q.kind, judged[q.question_id], led[q.question_id]) for q in questions]
    packed = {(package.arm, package.question_id): package for package in packages}
    sizes = _unit_sizes(snapshot, {unit for units in hits.values() for unit in units[:candidates]})
    summaries, rows = {}, []
    for arm in arms:
        deliveries = []
        for key, facts in zip(ids, known, strict=True):
            offered = hits[arm.name, key][:candidates]
            package = packed.get((arm.name, key)) or PackageRecord(arm.name, key, "insufficient", 0, 0, (), (), (), "")
            deliveries.append(Delivery(facts, offered, sum(map(sizes.__getitem__, offered)), package))
        own = {name: dict(zip(scored, by_arm[arm.name], strict=True)) for name, by_arm in values.items()}
        summaries[arm.name], arm_rows = _measure_arm(arm, deliveries, own, len(scored))
        rows += arm_rows

    comparisons = _compare(arms, summaries, values, scored, compared, rule)
    analysis = Analysis(
        bindings=list(bindings),
        measures=compared,
        deciding_measure=rule.measure,
        alpha=rule.alpha,
        arms=list(summaries.values()),
        comparisons=comparisons,
        decisions=decide(list(summaries.values()), comparisons, rule, provisional=bool(provisional)),
        provisional=list(provisional),
    )
    return analysis, rows


def _by_question(items: Iterable[T]) -> defaultdict[str, list[T]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[item.question_id].append(item)
    return grouped


def _unit_sizes(snapshot: Snapshot, unit_ids: Iterable[str]) -> dict[str, int]:
    """An external run can name a unit that the corpus lacks, which has no bytes."""
    positions = snapshot.positions
    return {unit: int(snapshot.unit_sizes[positions[unit]]) if unit in positions else 0 for unit in unit_ids}


def _measure_arm(
    arm: FrozenArm, deliveries: Sequence[Delivery], values: Mapping[str, Mapping[str, float]], scored: int
) -> tuple[ArmSummary, list[Row]]:
    ids = [delivery.package.question_id for delivery in deliveries]
    shares = {name: list(map(counted.measure, deliveries)) for name, counted in TALLIES.items()}
    sizes = {name: list(map(size, deliveries)) for name, size in SIZES.items()}
    columns: dict[str, Sequence[object]] = {"arm": [arm.name] * len(ids), "question_id": ids}
    columns |= {name: list(map(by_question.get, ids)) for name, by_question in values.items()}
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
        means={name: fmean(found.values()) if scored else None for name, found in values.items()},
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


def _compare(
    arms: Sequence[FrozenArm],
    summaries: Mapping[str, ArmSummary],
    values: Values,
    scored: Sequence[str],
    measures: Sequence[str],
    rule: DecisionRule,
) -> list[Comparison]:
    by_name = {arm.name: arm for arm in arms}
    parents = {arm.name: arm.builds_on for arm in arms if arm.builds_on is not None}
    tested = paired_differences(values, parents, measures, rule)
    none = Tally(count=0, of=0)
    retained = {name: summary.tallies.get("qualifications_retained", none).count for name, summary in summaries.items()}
    comparisons = []
    for arm, parent in parents.items():
        gained, lost = gained_and_lost(values[rule.measure], arm, parent, scored)
        changed = differences(by_name[arm], by_name[parent])
        comparisons.append(
            Comparison(
                arm=arm,
                parent=parent,
                differences=tested[arm],
                gained=gained,
                lost=lost,
                settings=[
                    SettingChange(setting=key, parent=old, arm=new) for key, (old, new) in changed.settings.items()
                ],
                confounded=changed.confounded,
                qualifications_lost=retained[parent] - retained[arm],
            )
        )
    return comparisons
