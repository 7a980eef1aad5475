"""The sealed estimate of an audit: scoring it, showing it, and checking it against its own labels."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from workbench.display import Block, Heading, Result
from workbench.errors import CheckError, InputError
from workbench.evaluation.audit import AuditScoring
from workbench.evaluation.decision import Decider, provisional_reasons
from workbench.evaluation.scoring import Output
from workbench.evaluation.stages import REGISTRY
from workbench.protocol.opened import OpenProtocol
from workbench.report.audit import estimate_blocks
from workbench.store.audits import ESTIMATE_FILE, LABELS_FILE, Audit, AuditedPair, AuditFigures, EstimateRecord
from workbench.store.pools import Pool
from workbench.store.runs import RunFiles, find_run


class AuditEstimate(RunFiles, Result):
    """`verify`, `recompute`, `bundle` and `export` take this, its folder or its id."""

    @cached_property
    def estimate(self) -> EstimateRecord:
        return self.stored(EstimateRecord, ESTIMATE_FILE)

    @property
    def analysis_id(self) -> str:
        return self.run_id

    def to_json(self) -> dict[str, Any]:
        own = {"analysis_id": self.analysis_id, "folder": str(self.folder), "seal": self.seal_digest}
        return {
            **own,
            **self.estimate.model_dump(mode="json", exclude={"format", "figures"}),
            "enlarged_after_result": bool(self.estimate.seen_at),
            **self.estimate.figures.model_dump(mode="json"),
        }

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"The run {self.estimate.run_id}, corrected by an audit")
        yield from estimate_blocks(self.estimate, find_run(self.estimate.run_seal, self.study))
        folder = "/".join(self.folder.parts[-3:])
        yield f"Analysis: {folder}"
        yield f"Brief: {folder}/data/brief.html"


def audit_figures(run: RunFiles, audit: Audit, pairs: Sequence[AuditedPair]) -> AuditFigures:
    opened, recorded = OpenProtocol(run.store, run.record.protocol_digest), run.record.analysis
    frozen, only = opened.frozen, run.store.record(Pool, audit.pool).request.only
    scoring = AuditScoring(
        questions=[question for question in opened.questions if question.question_id in only or not only],
        audited=audit.question_ids,
        groups=opened.groups or {},
        pairs=pairs,
        outputs={arm.name: Output(arm.name, run.rankings, run.packages) for arm in frozen.arms},
        snapshot=opened.snapshot,
        candidates=frozen.candidates,
        recorded=recorded,
    )
    rule = opened.rule.model_copy(update={"measure": recorded.deciding_measure})
    decider: type[Decider] = REGISTRY.get("decision", frozen.stages["decision"])
    return scoring.figures(
        decider(frozen.arms, rule, semantic_cards=frozen.corpus.semantic_cards is not None),
        provisional_reasons(held_out=run.record.exposure.held_out, model_labelled=False),
    )


def inconsistencies(sealed: RunFiles) -> Iterator[str]:
    """For `verify`: whether the figures are those of the run, the sample and the labels that were sealed."""
    record = sealed.stored(EstimateRecord, ESTIMATE_FILE)
    try:
        run, audit = find_run(record.run_seal, sealed.study), sealed.store.record(Audit, record.audit)
        again = audit_figures(run, audit, [AuditedPair(**line) for line in sealed.lines(LABELS_FILE)])
    except (InputError, CheckError, TypeError) as error:
        yield f"it cannot be scored again: {error}"
        return
    if not all(map(sealed.binds, (record.run_seal, record.pool, record.audit))) or audit.pool != record.pool:
        yield "its run, pool and audit are not those that the seal binds"
    elif not _close(_findings(again), _findings(record.figures)):
        yield "its figures are not those of its run under its labels"


def _findings(figures: AuditFigures) -> list[object]:
    """The figures to compare. The reasons are left out, since a later release may word them differently."""
    return [
        figures.model_dump(exclude={"decisions", "provisional"}),
        [[decision.arm, decision.verdict, decision.provisional] for decision in figures.decisions],
    ]


def _close(first: object, second: object) -> bool:
    """Equal but for the last bits of a float, which differ between machines."""
    if isinstance(first, dict) and isinstance(second, dict):
        return _close([*first.values()], [*second.values()])
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_close, first, second))
    return abs(first - second) < 1e-9 if isinstance(first, float) and isinstance(second, float) else first == second
