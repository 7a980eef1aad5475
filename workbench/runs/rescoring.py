"""Scoring a run's rankings under other versions of its manifests. Nothing here ranks again, or writes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from workbench.display import plural
from workbench.errors import CheckError, InputError
from workbench.evaluation.judgments import questions_of
from workbench.lineage.history import net_changes
from workbench.lineage.ledger import Ledger
from workbench.lineage.references import pool_cohort
from workbench.lineage.times import iso, parse_cutoff
from workbench.lineage.views import View, corrected_view, entries_of
from workbench.protocol.cohorts import newest_pinning
from workbench.protocol.opened import OpenProtocol
from workbench.runs.analyses import Moved, Preview, Reanalysis, ReanalysisRecord
from workbench.store.analysis import Analysis
from workbench.store.carries import Carry, carries_to
from workbench.store.protocols import FrozenProtocol
from workbench.store.questions import Question
from workbench.store.runs import RunFiles, RunLike, find_run, results_digest
from workbench.store.study import StudyLike
from workbench.store.views import Binding, Correction, Extent, JudgmentReport

Row = dict[str, Any]


class Scores(NamedTuple):
    analysis: Analysis
    rows: list[Row]
    report: JudgmentReport
    results_digest: str


def preview(
    run: RunLike, *, corrected_as_of: datetime | str, judgments: str | None = None, study: StudyLike = None
) -> Preview:
    """What `reanalyse` would give, without keeping it."""
    return Preview(rescore(find_run(run, study), corrected_as_of, judgments)[0])


def rescore(
    run: RunFiles, corrected_as_of: datetime | str, judgments: str | None
) -> tuple[ReanalysisRecord, list[Row]]:
    """The record of a reanalysis, and the lines of its `measures.jsonl`."""
    recorded, ledger = run.record, Ledger.settled(run.store)
    cutoff = parse_cutoff(corrected_as_of, ledger.present)
    views = [_corrected(ledger, binding, cutoff) for binding in recorded.manifests]
    corrections = [
        correction
        for binding, view in zip(recorded.manifests, views, strict=True)
        for correction in net_changes(run.store, *ledger.bound(binding), view.version)
    ]
    if recorded.protocol.judgments is None:
        views += _later_judgments(ledger, recorded.protocol, judgments, cutoff)
    elif judgments is not None and ledger.find(judgments).lineage_id != recorded.manifests[1].lineage_id:
        raise InputError(
            f"The run bound {recorded.manifests[1]}. Other judgments need a protocol and a run of their own."
        )
    bindings = [view.binding for view in views]
    labelled_by, extent = _as_stated(run, bindings)
    scores = _score(run, bindings, labelled_by, extent)
    moved = list(_moved(run.measures, scores.rows, scores.analysis.measures))
    causes = _causes(run, corrections, bindings)
    notices = [notice for view in views for notice in view.notices]
    asked, corrected = (questions_of(run.store, each[0]) for each in (recorded.manifests, bindings))
    notices += [*_unranked(asked, corrected), *scores.report.notices()]
    if len(bindings) == 1:
        notices.append("The study has no judgments of these questions yet. Judge a pool, or freeze with [judgments].")
    elif len(recorded.manifests) == 1:
        notices.insert(0, f"The run was made without judgments. Its measures come from {bindings[1]}.")
    record = ReanalysisRecord(
        run_id=run.run_id,
        run_seal=run.seal_digest or "",
        cutoff=cutoff,
        manifests=bindings,
        labelled_by=labelled_by,
        extent=extent,
        results_digest=scores.results_digest,
        analysis=scores.analysis,
        as_recorded=recorded.analysis,
        judgment_report=scores.report,
        corrections=corrections,
        moved=moved,
        moved_by={one.question_id: causes[one.question_id] for one in moved},
        notices=notices,
    )
    return record, scores.rows


def bindings_now(run: RunFiles) -> list[Binding]:
    """The manifest versions that a reanalysis would bind now. It scores nothing."""
    recorded, ledger = run.record, Ledger.settled(run.store)
    views = [_corrected(ledger, binding, ledger.present) for binding in recorded.manifests]
    if recorded.protocol.judgments is None:
        views += _later_judgments(ledger, recorded.protocol, None, ledger.present)
    return [view.binding for view in views]


def inconsistencies(sealed: RunFiles) -> Iterator[str]:
    """For `verify`: how a sealed reanalysis differs from scoring its run again under the versions that it bound."""
    again = Reanalysis(sealed.folder, sealed.study)
    record = again.record
    try:
        run = find_run(record.run_seal, sealed.study)
        scores = _score(run, record.manifests, record.labelled_by, record.extent)
    except (InputError, CheckError) as error:
        yield f"its run {record.run_id} cannot be read: {error}"
        return
    stored = _digest(run, sealed.measures)
    if not record.results_digest == stored == scores.results_digest or _verdicts(record.analysis) != _verdicts(
        scores.analysis
    ):
        yield "its results are not those of its run under the manifests that it names"
    if record.as_recorded != run.record.analysis:
        yield "its as-recorded figures are not those of its run"


def _as_stated(run: RunFiles, bindings: Sequence[Binding]) -> tuple[str | None, Extent]:
    """Who made the judgments, and their extent: as the run's protocol says, or else the last that pinned them."""
    stating: FrozenProtocol | None = run.record.protocol
    if len(bindings) > len(run.record.manifests):
        stating = newest_pinning(run.store, bindings[1].lineage_id)
    return (stating.judgments.labelled_by, stating.extent) if stating and stating.judgments else (None, "start")


def _score(run: RunFiles, bindings: Sequence[Binding], labelled_by: str | None, extent: Extent) -> Scores:
    opened = OpenProtocol(run.store, run.record.protocol_digest, bindings, labelled_by, extent)
    analysis, rows = opened.analyse(run.rankings, run.packages, held_out=run.record.exposure.held_out)
    return Scores(analysis, rows, opened.judgment_report, _digest(run, rows))


def _digest(run: RunFiles, rows: Sequence[Row]) -> str:
    """The results digest of the questions that were both ranked and kept. Without corrections it equals the run's."""
    kept = {(row["arm"], row["question_id"]): row for row in rows}
    pairs = [pair for pair in zip(run.rankings, run.packages, strict=True) if pair[0][:2] in kept]
    return results_digest(
        run.record.protocol.measures,
        [ranking for ranking, _ in pairs],
        [package.digest for _, package in pairs],
        [kept[ranking[:2]] for ranking, _ in pairs],
    )


def _verdicts(analysis: Analysis) -> list[object]:
    """What a reader takes from an analysis, without the last bits of a float, which differ between machines."""
    means = [None if mean is None else round(mean, 9) for arm in analysis.means.values() for mean in arm.values()]
    counts = [arm.counts for arm in analysis.arms]
    return [analysis.bindings, means, counts, [decision.verdict for decision in analysis.decisions]]


def _corrected(ledger: Ledger, binding: Binding, cutoff: datetime) -> View:
    lineage, bound = ledger.bound(binding)
    view = corrected_view(ledger, binding.lineage_id, binding.regime, cutoff)
    if bound not in lineage.history(view.version):
        raise InputError(
            f"The run bound {binding}, which counts from {iso(bound.counts_from)}. "
            f"The cutoff {iso(cutoff)} is earlier than that, so it holds no corrections. Give a later time."
        )
    return view


def _later_judgments(ledger: Ledger, frozen: FrozenProtocol, named: str | None, cutoff: datetime) -> list[View]:
    """Judgments for a run that had none.

    They are those `named`, else those of a later version of its protocol, else the only set for its questions.
    """
    asked = frozen.questions.binding
    protocols = sorted(ledger.store.records(FrozenProtocol).values(), key=lambda other: other.frozen_at)
    pins = [
        (other.name, other.judgments.binding)
        for other in protocols
        if other.judgments and other.questions.binding.lineage_id == asked.lineage_id and other.frozen_at <= cutoff
    ]
    ledger.require_complete(pool_cohort(asked))
    pools = [pool for pool in ledger.of_cohort(pool_cohort(asked)) if pool.first.counts_from <= cutoff]
    # Labels that were carried to another text say nothing of this one.
    carried = {each.regime: each for each in ledger.store.records(Carry).values()}

    def on_this_text(cohort: str, regime: str) -> str:
        own = next((each.regime for each in carries_to(ledger.store, frozen, cohort)), None)
        while not own and regime in carried:
            regime = carried[regime].old_regime
        return own or regime

    found = [*((pool.cohort, pool.regimes[0]) for pool in pools), *((pin.cohort, pin.regime) for _, pin in pins)]
    regimes = dict(_under(ledger, cohort, on_this_text(cohort, regime)) for cohort, regime in found)
    if named is not None:
        lineage = ledger.find(named)
        if lineage.kind != "judgments":
            raise InputError(f'--judgments: the cohort "{lineage.cohort}" does not hold judgments.')
        regimes = {lineage.lineage_id: regimes.get(lineage.lineage_id, lineage.regimes[0])}
    elif own := [pin for name, pin in pins if name == frozen.name]:
        regimes = dict([_under(ledger, own[-1].cohort, on_this_text(own[-1].cohort, own[-1].regime))])
    if len(regimes) > 1:
        choices = ", ".join(f'{key} ("{ledger.lineages[key].cohort}")' for key in regimes)
        raise InputError(
            f"The run has no judgments, and the study has several sets. Name one with --judgments: {choices}."
        )
    return [corrected_view(ledger, lineage_id, regime, cutoff) for lineage_id, regime in regimes.items()]


def _under(ledger: Ledger, cohort: str, regime: str) -> tuple[str, str]:
    return ledger.of_cohort(cohort, regime)[0].lineage_id, regime


def _moved(before: Sequence[Row], after: Sequence[Row], measures: Sequence[str]) -> Iterator[Moved]:
    old, new = ({(row["question_id"], row["arm"]): row for row in rows} for rows in (before, after))
    for question_id, arm in sorted(old | new, key=lambda pair: pair[0]):
        for measure in measures:
            was, value = (side.get((question_id, arm), {}).get(measure) for side in (old, new))
            if was != value and (was is None or value is None or round(was * 1e9) != round(value * 1e9)):
                yield Moved(question_id=question_id, arm=arm, measure=measure, before=was, after=value)


def _causes(run: RunFiles, corrections: Sequence[Correction], bindings: Sequence[Binding]) -> dict[str, list[str]]:
    """By question id, the corrections that can have changed its scores: those of the question or of its labels."""
    labels = [entries_of(run.store, binding) for binding in [*run.record.manifests[1:], *bindings[1:]]]
    question_of = {row["occurrence_id"]: row["question_id"] for entries in labels for row in entries.rows()}
    causes = defaultdict(list)
    for correction in corrections:
        key = correction.occurrence_id
        causes[key if correction.cohort == bindings[0].cohort else question_of[key]].append(key)
    return causes


def _unranked(asked: Sequence[Question], corrected: Sequence[Question]) -> Iterator[str]:
    texts = {question.question_id: question.text for question in asked}
    kinds = {
        "Added since the run, and so scored as without results": [q for q in corrected if q.question_id not in texts],
        "Reworded since the run, and scored on the rankings of the old words": [
            question for question in corrected if texts.get(question.question_id, question.text) != question.text
        ],
    }
    for what, found in kinds.items():
        if found:
            first = found[0].question_id
            yield f'{what}: {plural(len(found), "question")}, such as "{first}". Freeze and run again to rank them.'
