"""Who labelled and wrote what, and the digests and commands by which a reader can check a brief."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from statistics import fmean

from workbench.display import plural
from workbench.evaluation.agreement import agreements, standing
from workbench.lineage.ledger import Ledger
from workbench.protocol.editions import edition_notices
from workbench.protocol.opened import OpenProtocol
from workbench.report.findings import Findings
from workbench.store.pools import Batch, Label, Pool, Undo
from workbench.store.questions import MODEL_WRITTEN, WORDING_CAVEAT, review_of
from workbench.store.store import Store

_SHARE = re.compile(r"[01](?:\.\d+)?")


def authorship(findings: Findings) -> Iterator[tuple[str, str]]:
    """Each input, and what is known of where it came from."""
    opened, frozen = findings.opened, findings.opened.frozen
    snapshot, questions = opened.snapshot, frozen.questions
    yield "Corpus", f"{plural(len(snapshot), 'unit')} in {plural(len(snapshot.documents), 'document')}."
    if opened.editions:
        yield "Editions", " ".join(edition_notices(opened.editions, snapshot, opened.questions, opened.judgments))
    writer = f"Written by: {questions.written_by.rstrip('.')}." if questions.written_by else ""
    writer = " ".join(filter(None, [writer, model_questions(opened)])) or "No author is stated."
    method = f" Method: {questions.method}" if questions.method else ""
    yield "Questions", f"{plural(len(opened.questions), 'question')}. {writer}{method}"
    yield "Judgments", " ".join([labellers(findings), *opened.judgment_report.notices(), *_pools(findings)])
    if opened.leads:
        yield "Leads", f"{plural(len(opened.leads), 'place')} suggested for review. A lead is not a judgment."
    if cards := opened.retriever.collection.semantic:
        yield "Semantic cards", cards.report.summary()
    yield "Rationales", "Built by rule from what matched, unless marked otherwise."


def generated_lines(findings: Findings) -> list[str]:
    """A note for figures that are shown apart from the brief."""
    count = sum(question.kind == MODEL_WRITTEN for question in findings.opened.questions)
    return [f"A model wrote {count:,} of the questions."] if count else []


def model_questions(opened: OpenProtocol) -> str:
    """What is known of the questions that `questions generate` wrote, or nothing where there are none."""
    own = [(key, text) for key, text, kind in opened.questions if kind == MODEL_WRITTEN]
    if not own:
        return ""
    rows = [(text, opened.question_columns.get(key, {})) for key, text in own]
    reviews = Counter(review_of(text, cells) for text, cells in rows)
    models = ", ".join(sorted({cells["model"] for _, cells in rows if "model" in cells}))
    said = (
        f"{len(own):,} written by a model{f' ({models})' if models else ''}, each from the passage that answers it: "
        f"people accepted {reviews['accepted']:,} and edited {reviews['edited']:,}, and {reviews['unreviewed']:,} "
        "had no review."
    )
    cells = (cells.get("shared_wording", "").replace(",", ".") for _, cells in rows)
    if shares := [float(cell) for cell in cells if _SHARE.fullmatch(cell)]:
        said += f" On average {fmean(shares):.0%} of a question's terms are in its answer. {WORDING_CAVEAT}"
    return said


def digests(findings: Findings) -> dict[str, str]:
    """The seal is among them only in an export: the run's own brief is sealed with it."""
    record = findings.run.record
    found = {
        "Results": record.results_digest,
        "Reanalysed results": findings.reanalysis_results,
        "Seal": findings.run.seal_digest,
        "Protocol": record.protocol_digest,
        "Snapshot": record.protocol.corpus.snapshot,
        "Semantic cards": record.protocol.corpus.semantic_cards,
        "Git commit": record.git_commit,
    }
    return {name: digest for name, digest in found.items() if digest}


def commands(findings: Findings) -> list[str]:
    """What to type in the study to get these results again, and to check them."""
    run = shlex.quote(findings.run.run_id) if findings.run.seal_digest else "RUN"
    lines = [f"workbench run {findings.run.record.protocol_digest}"]
    if findings.reanalysis_id:
        lines.append(f"workbench reanalyse {run} --corrected-as-of {findings.analysis.bindings[0].cutoff.isoformat()}")
    return [*lines, f"workbench verify {run}", f"workbench recompute {run}"]


def labellers(findings: Findings) -> str:
    """How many labels are by a model. A label's own `labelled_by` overrides the protocol's."""
    report = findings.opened.judgment_report
    if not report.labels:
        return "None yet."
    by_model = report.by_model + (0 if findings.opened.labelled_by == "people" else report.by_unstated)
    if by_model == report.labels:
        return f"{plural(report.labels, 'label')}, all model-labelled."
    if not by_model:
        return f"{plural(report.labels, 'label')}, all stated to be by people."
    return f"{plural(report.labels, 'label')}: {by_model:,} model-labelled, and the rest stated to be by people."


def _pools(findings: Findings) -> Iterator[str]:
    """Who judged each pool that was closed into these judgments, and how deep it went."""
    store, (_, *judgments) = findings.run.store, findings.analysis.bindings
    damage: list[str] = []
    batches = store.records(Batch, damage).values()
    if judgments and damage:
        yield f"Assessors may be missing here: {plural(len(damage), 'record')} of closed pools cannot be read."
    if not (judgments and batches):
        return
    lineage, version = Ledger(store, past_damage=True).bound(judgments[0])
    counted = {each.digest for each in lineage.history(version)}
    closed: defaultdict[str, list[Label]] = defaultdict(list)
    for batch in batches:
        if batch.manifest in counted:
            for label in (store.record(Label, digest) for digest in batch.labels):
                closed[label.pool].append(label)
    for digest, labels in sorted(closed.items()):
        pool = store.record(Pool, digest)
        pairs = len({(label.question_id, label.unit_id) for label in labels})
        size = sum(len(question.unit_ids) for question in pool.questions)
        names = sorted({label.assessor + " (model)" * (label.assessor_kind == "model") for label in labels})
        drawn = (
            "changed labels, each shown with its old grade"
            if pool.request.changed
            else f"each arm's top {pool.request.depth}"
        )
        yield (f"Judged blind by {', '.join(names)}: {pairs:,} of the {plural(size, 'pair')} in a pool of {drawn}.")
        yield from _agreement(store, digest, judgments[0].cutoff)


def _agreement(store: Store, pool: str, cutoff: datetime) -> Iterator[str]:
    """Agreement over all labels in force at the cutoff. A batch's deciding labels alone would overstate it."""
    labels = {key: one for key, one in store.readable(Label).items() if one.pool == pool and one.labelled_at <= cutoff}
    undone = {undo.label for undo in store.readable(Undo).values() if undo.undone_at <= cutoff}
    found = list(agreements(standing(labels, undone)))
    if not found:
        yield "No pair was graded twice, so the assessors' agreement is unknown."
    for one in found:
        kappa = "" if one.kappa is None else f" (kappa {one.kappa:.2f}, where 0 is chance and 1 is full agreement)"
        yield f"{one.first} and {one.second} agreed on {one.same_grade:,} of {plural(one.pairs, 'grade')}{kappa}."
