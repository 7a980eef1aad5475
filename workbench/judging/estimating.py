"""Sealing the corrected estimate of a finished audit."""

from collections.abc import Iterator, Sequence

import orjson

from workbench.display import plural
from workbench.errors import CheckError, InputError
from workbench.evaluation.judgments import questions_of
from workbench.evaluation.measures import deepest_cutoff
from workbench.judging.assessing import Judging
from workbench.judging.audit_labels import audit_progress, audited_pairs
from workbench.judging.pools import PoolLike, open_pool
from workbench.report.audit import render_audit_brief
from workbench.runs.analyses import estimates_in
from workbench.runs.estimates import AuditEstimate, audit_figures
from workbench.runs.sealing import staged
from workbench.runs.verify import intact_seal, verify_folder
from workbench.store.audits import (
    ESTIMATE_FILE,
    KIND,
    LABELS_FILE,
    Audit,
    AuditedPair,
    AuditFigures,
    EstimateRecord,
    audit_of,
)
from workbench.store.digests import digest_bytes
from workbench.store.pools import Pool
from workbench.store.questions import MODEL_WRITTEN
from workbench.store.records import now
from workbench.store.references import JUDGING, store_faults
from workbench.store.runs import FOLDERS, RunFiles, find_run
from workbench.store.seals import Seal, record_input
from workbench.store.study import Study, StudyLike

#: The intervals have been simulated from this many audited questions, or groups of them.
FEW = 30


def estimate_pool(pool: PoolLike = None, study: StudyLike = None) -> AuditEstimate:
    """Estimates each difference between arms from a model's labels, corrected by people's audit, and seals the result.

    It refuses an unfinished audit. While nothing has changed, it gives the same analysis again.

    Args:
        pool: A pool or its id. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> pool = workbench.open_pool(workbench.make_pool(depth=1))
    >>> _ = workbench.model_judges(pool, endpoint)
    >>> _ = workbench.audit_pool(5, pool=pool)
    >>> ada = workbench.Assessor("Ada")
    >>> for pair in pool.pairs_for(ada):
    ...     _ = pool.label(ada, pair, grade=1)
    >>> estimate = workbench.estimate_pool(pool).estimate
    >>> estimate.people, estimate.figures.audited
    (['Ada'], 5)
    """
    judging = open_pool(pool, study)
    store = judging.store
    run = find_run(judging.pool.request.run, Study(store.root.parent))
    run_seal, seal = intact_seal(run, "not estimated")
    with store.lock():
        judging.refresh()
        for fault in store_faults(store, JUDGING):
            raise CheckError(f"Nothing was estimated, as a label may be missing. {fault}")
        if (found := audit_of(store, judging.digest)) is None:
            raise InputError("This pool has no audit. `workbench pool audit --size N` draws one.")
        (digest, audit), progress = found, audit_progress(judging)
        if left := list(progress.what_is_left()):
            raise InputError(" ".join(["The audit is unfinished, so nothing was estimated.", *left]))
        pairs, chain = audited_pairs(judging, audit, progress), _with_earlier(judging, digest)
        labels = b"".join(orjson.dumps(pair._asdict(), option=orjson.OPT_APPEND_NEWLINE) for pair in pairs)
        figures, results = audit_figures(run, audit, pairs), _results(judging, chain)
        seen_at = sorted({size for size, _ in results if size < figures.audited})
        relabelled = any(size == figures.audited and other != digest_bytes(labels) for size, other in results)
        audited = (label for pair in pairs if pair.people is not None for label in judging.labels(pair[:2]).values())
        record = EstimateRecord(
            run_id=run.run_id,
            run_seal=run_seal,
            pool=judging.digest,
            audit=digest,
            models=progress.models,
            people=sorted({label.assessor for label in audited if label.assessor_kind == "person"}),
            figures=figures,
            seen_at=seen_at,
            warnings=[
                *_on_choices(judging, chain, seen_at, relabelled),
                *_on_limits(judging.pool, figures, pairs),
                *_on_questions(judging, run),
            ],
        )
        files = {ESTIMATE_FILE: record.to_bytes(), LABELS_FILE: labels}
        if same := _sealed_before(run.study, files):
            return AuditEstimate(same.folder, run.study)
        inputs = [
            record_input(Seal, run_seal, "the run's seal"),
            *seal.inputs,
            record_input(Pool, judging.digest, "the pool"),
            *(record_input(Audit, each, "the audit") for each in chain),
        ]
        with staged(run.study) as staging:
            for name, data in (files | {"brief.html": render_audit_brief(record, run).encode()}).items():
                staging.write(name, data)
            parent = run.study.root / FOLDERS[KIND] / seal.name
            return AuditEstimate(
                staging.seal(parent, kind=KIND, name=seal.name, started_at=now(), inputs=inputs), run.study
            )


def _with_earlier(judging: Judging, digest: str) -> dict[str, Audit]:
    """An audit and then each that it enlarges, by digest."""
    audit = judging.store.record(Audit, digest)
    return {digest: audit} | (_with_earlier(judging, audit.enlarges) if audit.enlarges else {})


def _results(judging: Judging, chain: dict[str, Audit]) -> list[tuple[int, str]]:
    """The size, and the digest of the labels, of each estimate so far. A seal's record outlives its folder."""
    found = []
    for seal in judging.store.records(Seal).values():
        if sizes := [len(chain[item.digest].question_ids) for item in seal.inputs if item.digest in chain]:
            found.append((max(sizes), seal.files[f"data/{LABELS_FILE}"]))
    return found


def _sealed_before(study: Study, files: dict[str, bytes]) -> RunFiles | None:
    digests = {f"data/{name}": digest_bytes(data) for name, data in files.items()}
    seals = {digest for digest, seal in study.store.records(Seal).items() if digests.items() <= seal.files.items()}
    return next((one for one in estimates_in(study) if one.seal_digest in seals and verify_folder(one).ok), None)


def _on_choices(judging: Judging, chain: dict[str, Audit], seen_at: Sequence[int], relabelled: bool) -> Iterator[str]:
    """A warning for each way in which someone could have steered the result, such as by enlarging the audit."""
    audit, store = next(iter(chain.values())), judging.store
    if seen_at:
        yield (
            f"The audit was enlarged after its result was seen, at {' and at '.join(map(str, seen_at))} questions. "
            "Stopping when a result looks good makes intervals too narrow and p-values too small."
        )
    if relabelled:
        yield "Labels were changed after this audit's result was seen, so they may no longer be blind."
    if audit.judged_before:
        yield f"People had judged {plural(len(audit.judged_before), 'audited question')} before the draw."
    others = [
        other
        for digest, other in store.records(Audit).items()
        if digest not in chain and other.enlarges is None and other.pool in judging.related
    ]
    if others:
        yield f"The study has {plural(len(others), 'other audit')} of these questions. Report them all."


def _on_limits(pool: Pool, figures: AuditFigures, pairs: Sequence[AuditedPair]) -> Iterator[str]:
    count, noun = (figures.grouping.groups, "group") if figures.grouping else (figures.audited, "question")
    if count < FEW:
        yield f"The audit has only {plural(count, noun)}. With fewer than {FEW}, an interval may be too narrow."
    if pool.request.only:
        yield "The pool was drawn for chosen questions, so the figures hold for those alone."
    if pool.request.depth < deepest_cutoff(each.measure for each in figures.comparisons):
        yield (
            f"The pool has each arm's top {pool.request.depth}, and a measure looks deeper. Units outside the pool "
            "count as not relevant on both sides."
        )
    if unsure := sum(pair.model is None and pair.source == "pool" for pair in pairs):
        yield f"The model was not sure of {plural(unsure, 'pair')}, which count as not relevant in its figure."


def _on_questions(judging: Judging, run: RunFiles) -> Iterator[str]:
    asked = questions_of(run.store, run.record.manifests[0])
    if written := sum(kind == MODEL_WRITTEN and key in judging.questions for key, _, kind in asked):
        yield f"A model wrote {written:,} of the questions. An audit corrects their labels, and not their wording."
