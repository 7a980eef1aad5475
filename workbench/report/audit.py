"""An audit's estimate in words and tables, and its brief."""

import math
from collections.abc import Iterator, Sequence

from workbench.cards.bounds import clip
from workbench.display import Block, Table, plural, printable, signed
from workbench.evaluation.decision import DecisionRule, p_text
from workbench.evaluation.precision import Estimate, t_quantile
from workbench.ranking.arms import describe_arm
from workbench.report.pages import render
from workbench.report.privacy import withhold
from workbench.report.summary import verdict_line
from workbench.store.audits import AuditFigures, CorrectedComparison, EstimateRecord, Interval
from workbench.store.runs import RunFiles

#: The most comparisons, and characters of any one text, that the brief shows.
_ROWS, _CHARACTERS = 200, 1500
METHOD = (
    "The model's figure is over all the questions, and has any bias of its labels. The people's is over the audited "
    "questions alone. The corrected one removes the model's bias as the audit measures it (prediction-powered "
    "inference, PPI++), and decides the verdict. Each has its 95% interval. Every question counts, and scores 0 where "
    "nothing is relevant."
)


def estimate_blocks(record: EstimateRecord, run: RunFiles) -> Iterator[Block]:
    sure = how_sure(record.figures, _rule(run))
    yield sample_line(record)
    yield from record.warnings
    yield differences_table(record.figures.comparisons)
    yield METHOD
    yield agreement_line(record)
    for decision in record.figures.decisions:
        if decision.verdict != "reference":
            yield f"{verdict_line(decision)}. {' '.join(decision.reasons)}"
        if decision.arm in sure:
            yield f"How sure: {sure[decision.arm]}"
    yield from provisional_lines(record)


def render_audit_brief(record: EstimateRecord, run: RunFiles) -> str:
    figures = record.figures
    deciding_first = sorted(figures.comparisons, key=lambda each: each.measure != figures.deciding_measure)
    html = render(
        "audit.html",
        record=record,
        run=run.record,
        caveats=[*record.warnings, *provisional_lines(record)],
        described={arm.name: describe_arm(arm) for arm in run.record.protocol.arms},
        sure=how_sure(figures, _rule(run)),
        sample=sample_line(record),
        comparisons=deciding_first[:_ROWS],
        signed=signed,
        p_text=p_text,
        method=METHOD,
        agreement=agreement_line(record),
        text=lambda words, limit=_CHARACTERS: clip(printable(str(words)), limit),
    )
    return withhold(html, run)


def how_sure(figures: AuditFigures, rule: DecisionRule) -> dict[str, str]:
    """By undecided arm: what an audit of this size could have shown, from the width of its corrected interval."""
    deciding = (each for each in figures.comparisons if each.measure == figures.deciding_measure)
    still_open = {each.arm: each.corrected for each in deciding if each.p_corrected >= rule.alpha}
    groups, said = figures.grouping.groups if figures.grouping else figures.audited, {}
    for arm in (each.arm for each in figures.decisions if each.verdict == "undecided" and each.arm in still_open):
        found, alpha = still_open[arm], rule.alpha / len(still_open)
        error = (found.high - found.difference) / t_quantile(0.975, groups)
        estimate = Estimate(found.difference, error, groups, figures.audited)
        if not math.isfinite(gain := estimate.detectable(alpha, rule.min_gain)):
            said[arm] = "This audit is too small to say what a larger one would show."
            continue
        said[arm] = f"The smallest gain that this audit would show, 4 times in 5, is about {gain:.2f}."
        if more := estimate.more_questions(alpha, rule.min_gain):
            count = plural(int(float(f"{more:.2g}")), "more audited question")
            said[arm] += (
                f" If the corrected difference is real, about {count} would show it, from a pool that is larger in "
                "proportion."
            )
    return said


def _rule(run: RunFiles) -> DecisionRule:
    return DecisionRule.from_stored(run.record.protocol.decision, "The frozen [decision]")


def sample_line(record: EstimateRecord) -> str:
    figures, groups = record.figures, record.figures.grouping
    drawn = f', as {plural(groups.groups, "whole group")} by "{groups.column}"' if groups else ""
    return (
        f"The pool's {plural(figures.questions, 'question')} are model-labelled, by {', '.join(record.models)}. "
        f"{figures.audited:,} of them were drawn at random{drawn}, and judged by people: "
        f"{', '.join(record.people) or 'in earlier judgments'}."
    )


def differences_table(comparisons: Sequence[CorrectedComparison]) -> Table:
    rows = [
        {
            "arm": each.arm,
            "against": each.against,
            "measure": each.measure,
            "model only": _with_interval(each.model_only),
            "people only": _with_interval(each.people_only),
            "corrected": _with_interval(each.corrected),
            "p (Holm)": p_text(each.p_corrected),
        }
        for each in comparisons
    ]
    return Table("Differences", rows)


def agreement_line(record: EstimateRecord) -> str:
    found = record.figures.agreement
    if not found.pairs:
        return "The model graded none of the audited pairs, so its agreement with the people is unknown."
    kappa = "" if found.kappa is None else f" (Cohen's kappa {found.kappa:.2f})"
    return (
        f"Model and people gave the same grade to {found.same_grade:,} of {plural(found.pairs, 'pair')}{kappa}. "
        f"Relevant to both: {found.relevant_to_both:,}; to the model only: {found.relevant_to_model_only:,}; to the "
        f"people only: {found.relevant_to_people_only:,}."
    )


def provisional_lines(record: EstimateRecord) -> list[str]:
    reasons = record.figures.provisional
    return [f"The verdicts are provisional, though not for their labels: {', and '.join(reasons)}."] if reasons else []


def _with_interval(found: Interval) -> str:
    return f"{signed(found.difference)} ({signed(found.low)} to {signed(found.high)})"
