"""An analysis as small tables, which the terminal, the notebook, the brief and the exports all show."""

from collections.abc import Iterator, Mapping, Sequence

from workbench.display import Block, Table, cell_text, plural
from workbench.display import signed as signed
from workbench.evaluation.decision import p_text
from workbench.evaluation.delivery import CONTROL_KINDS, SIZES, TALLIES
from workbench.ranking.arms import describe_arm
from workbench.report.certainty import certainty_lines, grouping_lines
from workbench.report.pairs import Contrast
from workbench.store.analysis import Analysis, ArmCost, Comparison, Decision, Difference, Tally
from workbench.store.arms import FrozenArm
from workbench.store.digests import short
from workbench.store.views import Binding


def analysis_blocks(analysis: Analysis, arms: Sequence[FrozenArm] = ()) -> Iterator[Block]:
    """The comparison at a glance. Its first table has the means, with their counts."""
    yield means_table(analysis)
    yield from filter(None, [delivery_means_line(analysis), *analysis.warnings])
    yield Table("The arms", [{"arm": arm.name, "what it is": describe_arm(arm)} for arm in arms], whole=True)
    yield differences_table(analysis)
    yield from grouping_lines(analysis)
    changes = [{"arm": each.arm, "settings": settings_line(each)} for each in analysis.comparisons]
    yield Table("What each arm changes", changes, whole=True)
    yield delivery_table(analysis)
    yield controls_table(analysis)
    for decision in analysis.decisions:
        if decision.verdict != "reference":
            yield f"{verdict_line(decision)}. {' '.join(decision.reasons)}"
            if lines := certainty_lines(analysis, decision.arm):
                yield f"How sure: {' '.join(lines)}"
    yield from provisional_lines(analysis)


def verdict_line(decision: Decision) -> str:
    """`cards advances (provisional)`."""
    verb = {"reference": "is a reference", "undecided": "is undecided"}.get(decision.verdict, decision.verdict)
    return f"{decision.arm} {verb}{' (provisional)' if decision.provisional else ''}"


def provisional_lines(analysis: Analysis) -> list[str]:
    """A sentence on why the verdicts are provisional, if any is."""
    marked = any(decision.provisional for decision in analysis.decisions)
    return [f"The verdicts are provisional: {', and '.join(analysis.provisional)}."] if marked else []


def denominator_line(analysis: Analysis) -> str:
    counts = analysis.arms[0].counts
    if not counts.scored:
        return f"None of the {plural(counts.asked, 'question')} has a positive judgment, so there are no means yet."
    return (
        f"Means are over the {plural(counts.scored, 'question')} with a positive judgment, of {counts.asked:,} asked. "
        f"A question without results scores zero. {delivery_means_line(analysis)}"
    ).rstrip()


def delivery_means_line(analysis: Analysis) -> str:
    """What a compared delivery measure is a share of, since that is not the scored questions."""
    tallies, nouns = (
        analysis.arms[0].tallies,
        {"answer_delivered": "question", "qualifications_retained": "qualification"},
    )
    return " ".join(
        f"{name} is a share of the {plural(tallies[name].of, noun)} that it applies to."
        for name, noun in nouns.items()
        if name in analysis.measures and name in tallies
    )


def significance(analysis: Analysis, arm: str, measure: str) -> int:
    """1 for a significant gain on the arm's parent, -1 for a significant loss, else 0."""
    comparison = analysis.comparison(arm)
    for change in comparison.differences if comparison else ():
        if change.measure == measure and change.p_corrected < analysis.alpha:
            return 1 if change.difference > 0 else -1
    return 0


def stated_contrasts(analysis: Analysis, measure: str) -> list[Contrast]:
    """Each arm against its parent, as the analysis has it."""
    return [
        Contrast.of(comparison.arm, comparison.parent, change, analysis.alpha, exploratory=False)
        for comparison in analysis.comparisons
        if (change := comparison.difference_in(measure))
    ]


def judged_measures(analysis: Analysis) -> list[str]:
    """The measures of how much was judged, which stand beside the compared ones."""
    return sorted((name for name in analysis.arms[0].means if name not in analysis.measures), key=lambda n: (len(n), n))


def means_table(analysis: Analysis) -> Table:
    names = [*analysis.measures, *judged_measures(analysis)]
    rows = [
        {"arm": arm.name}
        | {name: arm.means[name] for name in names}
        | {name.replace("_", " "): count for name, count in arm.counts}
        for arm in analysis.arms
    ]
    return Table("Means over the scored questions", rows, whole=True)


def marked_means_table(analysis: Analysis) -> Table:
    """With a mark beside each mean that differs significantly from the parent's."""
    table, marks = means_table(analysis), {1: "▲", -1: "▼", 0: ""}
    rows = [
        {**row} | {name: cell_text(row[name]) + marks[significance(analysis, arm.name, name)] for name in arm.means}
        for arm, row in zip(analysis.arms, table.rows, strict=True)
    ]
    return Table(table.title, rows, whole=True)


def differences_table(analysis: Analysis) -> Table:
    rows = [
        {
            "arm": comparison.arm,
            "against": comparison.parent,
            "measure": change.measure,
            "difference": signed(change.difference),
            "95% interval": interval(change),
            "corrected p": p_text(change.p_corrected),
            "wins, ties, losses": f"{change.wins}, {change.ties}, {change.losses}",
            "judged": f"{change.judged_share:.0%}, {change.parent_judged_share:.0%}",
        }
        for comparison in analysis.comparisons
        for change in comparison.differences
    ]
    return Table("Each arm against the arm that it builds on", rows, whole=True)


def delivery_table(analysis: Analysis) -> Table:
    names = [name for name in TALLIES if name in analysis.arms[0].tallies]
    rows = [
        {"arm": arm.name} | {TALLIES[name].title: share(arm.tallies.get(name)) for name in names}
        for arm in analysis.arms
    ]
    return Table("What was delivered", rows if names else [], whole=True)


def controls_table(analysis: Analysis) -> Table:
    rows = [
        {"kind of control": kind} | {arm.name: share(arm.controls[kind]) for arm in analysis.arms}
        for kind in CONTROL_KINDS
        if kind in analysis.arms[0].controls
    ]
    return Table("Controls passed", rows)


def controls_by_arm(analysis: Analysis) -> Table:
    kinds = [kind for kind in CONTROL_KINDS if kind in analysis.arms[0].controls]
    rows = [{"arm": arm.name} | {kind: share(arm.controls[kind]) for kind in kinds} for arm in analysis.arms]
    return Table("Controls passed", rows)


def costs_table(analysis: Analysis, costs: Mapping[str, ArmCost]) -> Table:
    rows = []
    for arm in analysis.arms:
        row: dict[str, object] = {"arm": arm.name}
        row |= {f"median {name.replace('_', ' ')}": round(arm.median_bytes.get(name, 0)) for name in SIZES}
        if cost := costs.get(arm.name):
            times = {"cold ms": cost.cold_ms and round(cost.cold_ms), "warm ms": cost.warm_ms}
            row["card index bytes"] = cost.card_index_bytes
            row |= dict.fromkeys(times, "not measured") if cost.cold_ms is None else times
        rows.append(row)
    return Table("What each arm cost", rows)


def chunks_table(analysis: Analysis, costs: Mapping[str, ArmCost]) -> Table:
    """For the arms that search the text themselves."""
    found = {arm.name: costs[arm.name].chunks for arm in analysis.arms if arm.name in costs}
    rows = [
        {
            "arm": arm,
            "chunks": one.count,
            "least bytes": one.least,
            "median bytes": one.median,
            "most bytes": one.greatest,
        }
        for arm, one in found.items()
        if one
    ]
    return Table("The chunks that each arm searches", rows)


def binding_line(binding: Binding) -> str:
    """Names the exact version of the questions or judgments that a result was scored against."""
    return (
        f"{binding.cohort}: lineage {binding.lineage_id}, version {binding.version} ({short(binding.digest)}), "
        f"{binding.view} at {binding.cutoff:%Y-%m-%d %H:%M:%S} UTC"
    )


def settings_line(comparison: Comparison) -> str:
    """`analyzer plain → english; heading_weight 2`."""
    changes = []
    for change in comparison.settings:
        old, new = _setting(change.parent), _setting(change.arm)
        if change.arm is None:
            changes.append(f"{change.setting} no longer applies")
        else:
            changes.append(f"{change.setting} {new}" if change.parent is None else f"{change.setting} {old} → {new}")
    return "; ".join(changes) or "nothing"


def _setting(value: object) -> str:
    """A cut reads `window (bytes 500)`."""
    if isinstance(value, dict):
        details = ", ".join(f"{key} {_setting(each)}" for key, each in value.items() if key != "kind" and each)
        return " ".join(filter(None, (value.get("kind"), details and f"({details})"))) or "none"
    return ", ".join(map(str, value)) or "none" if isinstance(value, list) else str(value)


def interval(change: Difference) -> str:
    if change.low is None or change.high is None:
        return "unknown"
    return f"{signed(change.low)} to {signed(change.high)}"


def share(tally: Tally | None) -> str | None:
    return f"{tally.count:,} of {tally.of:,}" if tally else None
