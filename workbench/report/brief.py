"""The brief: one page that needs no network or script, and stays small at any size of run."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from workbench.cards.bounds import clip
from workbench.display import Chart, printable
from workbench.evaluation.scoring import Output
from workbench.evaluation.span_measures import deepest_budget
from workbench.ranking.arms import arm_notices, describe_arm
from workbench.report import exhibits, provenance, summary
from workbench.report.answer import STRONGEST, Answer
from workbench.report.certainty import certainty_lines, grouping_lines
from workbench.report.charts import MAX_LINES, differences_chart, question_changes, questions_chart, recall_chart
from workbench.report.findings import Findings
from workbench.report.pages import render
from workbench.report.privacy import MAX_BRIEF_BYTES, withhold
from workbench.store.analysis import Analysis, Comparison


class Extent(NamedTuple):
    """The most that a brief shows of each thing. It says what it left out."""

    arms: int
    measures: int
    #: Comparisons with a chart of their questions.
    charts: int
    #: Questions whose evidence is shown, and units for each.
    exhibits: int
    units: int
    #: Of any one text, and how many notices.
    characters: int
    notices: int


#: What a reader will go through in a sitting.
FULL = Extent(arms=40, measures=12, charts=12, exhibits=6, units=4, characters=1500, notices=40)
#: For the rare run whose full brief is too large. This fits even if every character needs escaping.
LEAN = Extent(arms=10, measures=4, charts=2, exhibits=2, units=2, characters=300, notices=10)
#: The greatest gains, and the greatest losses, that are named beside a chart.
NAMED_CHANGES = 2
#: The steps in which a line of recall is drawn.
RECALL_STEPS = 32
#: The usual measures, for a reader from outside the field. `{}` stands for the results that a measure looks at.
GLOSSARY = {
    "nDCG": "scores {} from 0 to 1: it is 1 if the most relevant passages come first",
    "R": "is the share of the relevant passages that are among {}",
    "P": "is the share of {} that are relevant",
    "AP": "rewards finding all the relevant passages, and early, in {}",
    "RR": "is 1 over the rank of the first relevant passage in {}",
    "Success": "is the share of questions with a relevant passage among {}",
    "SpanR": "is the share of the labelled text that lies within {}",
    "SpanP": "is the share of {} that is labelled text",
    "answer_delivered": "is the share of questions for which an answering passage reached the reader",
    "qualifications_retained": "is the share of the conditions and exceptions needed that reached the reader",
}


class Movement(NamedTuple):
    """How the questions fared in one comparison."""

    comparison: Comparison
    chart: Chart | None
    #: Change, id and text.
    greatest: list[tuple[float, str, str]]


def render_brief(findings: Findings, notices: Sequence[str] = ()) -> str:
    """The HTML. `notices` are sentences on the reviews, disputes and corrections since the run was sealed."""
    html = withhold(_render(findings, notices, FULL), findings.run)
    return html if len(html.encode()) < MAX_BRIEF_BYTES else withhold(_render(findings, notices, LEAN), findings.run)


def _render(findings: Findings, notices: Sequence[str], extent: Extent) -> str:
    analysis = _within(findings.analysis, extent)
    arm = exhibits.featured_arm(analysis)
    arms = findings.opened.frozen.arms
    records = findings.packages_of(arm)
    return render(
        "brief.html",
        findings=findings,
        record=findings.run.record,
        analysis=analysis,
        notices=notices,
        caveats=[*summary.provisional_lines(analysis), *arm_notices(findings.run.store, arms)][: extent.notices],
        how_sure={arm.name: certainty_lines(findings.analysis, arm.name) for arm in analysis.arms},
        grouping=grouping_lines(analysis),
        extent=extent,
        summary=summary,
        text=partial(_text, extent.characters),
        glossary={measure: _explain(measure) for measure in analysis.measures},
        answer=Answer.of(findings),
        strongest=STRONGEST,
        described={arm.name: describe_arm(arm) for arm in arms},
        differences=differences_chart(analysis),
        recall=_recall(findings, analysis),
        lines=MAX_LINES,
        movements=list(_movements(findings, analysis.comparisons[: extent.charts])),
        featured=arm,
        exhibits=list(exhibits.exhibits(findings, records, extent.exhibits, extent.units)),
        statuses=exhibits.status_counts(records),
        gaps=exhibits.gap_counts(findings, records),
        authorship=list(provenance.authorship(findings)),
        digests=provenance.digests(findings),
        commands=provenance.commands(findings),
    )


def _explain(measure: str) -> str:
    """A sentence, or nothing for a measure that the glossary lacks."""
    stem, cutoff = re.split(r"[@(]", measure)[0], measure.partition("@")[2]
    seen = f"the first {cutoff} {'bytes read' if stem.startswith('Span') else 'results'}" if cutoff else "the results"
    return f"{measure} {GLOSSARY[stem].format(seen)}." if stem in GLOSSARY else ""


def _text(limit: int, words: object, shorter: int | None = None) -> str:
    """Anyone's words on one line, within the limit."""
    return clip(printable(str(words)), min(limit, shorter or limit))


def _within(analysis: Analysis, extent: Extent) -> Analysis:
    """The first arms and measures, and always the deciding measure."""
    measures = list(dict.fromkeys([*analysis.measures[: extent.measures], analysis.deciding_measure]))
    names = {arm.name for arm in analysis.arms[: extent.arms]}
    kept = {*measures, *summary.judged_measures(analysis)[: extent.measures]}
    arms = [
        arm.model_copy(update={"means": {name: mean for name, mean in arm.means.items() if name in kept}})
        for arm in analysis.arms[: extent.arms]
    ]
    comparisons = [
        each.model_copy(update={"differences": [change for change in each.differences if change.measure in measures]})
        for each in analysis.comparisons
        if each.arm in names
    ]
    decisions = [decision for decision in analysis.decisions if decision.arm in names]
    return analysis.model_copy(
        update={"measures": measures, "arms": arms, "comparisons": comparisons, "decisions": decisions}
    )


def _recall(findings: Findings, analysis: Analysis) -> Chart | None:
    """Up to the largest budget of a span measure, since rankings are only known to hold that much text."""
    most = deepest_budget(findings.analysis.measures)
    if not most or not analysis.arms[0].counts.scored:
        return None
    budgets, scorer = [most * step // RECALL_STEPS for step in range(RECALL_STEPS + 1)], findings.opened.scorer
    outputs = [Output(arm.name, findings.run.rankings) for arm in analysis.arms[:MAX_LINES]]
    return recall_chart({output.arm: scorer.recall_curve(output, budgets) for output in outputs}, budgets)


def _movements(findings: Findings, comparisons: Sequence[Comparison]) -> Iterator[Movement]:
    measure = findings.analysis.deciding_measure
    for comparison in comparisons:
        changes = question_changes(findings.rows, comparison, measure)
        named = [*comparison.gained[:NAMED_CHANGES], *reversed(comparison.lost[:NAMED_CHANGES])]
        chart = questions_chart(changes, comparison, measure) if named else None
        yield Movement(comparison, chart, [(changes[key], key, findings.texts[key]) for key in named])
