"""An audit of a model's labels, and the estimate that is sealed from it. docs/spec/audits.md specifies them."""

from typing import Literal, NamedTuple

from workbench.store.analysis import Decision, Grouping
from workbench.store.digests import Digest
from workbench.store.records import Model, Record, Stored
from workbench.store.store import Store

#: The kind of an estimate's seal, and its files.
KIND = "audit"
ESTIMATE_FILE = "estimate.json"
LABELS_FILE = "labels.jsonl"


class EarlierJudgment(Model):
    """A pair that the pool left out, as it had a judgment already."""

    question_id: str
    unit_id: str
    grade: int
    role: str
    labelled_by: Literal["people", "model"]


class Audit(Record):
    """The questions of a pool that people judge. It holds no time, so two clones draw the same audit."""

    folder = "audits"

    pool: Digest
    seed: int
    #: In the order drawn. An enlarged audit begins with the questions of the one before.
    question_ids: list[str]
    enlarges: Digest | None
    #: Those that a person had labelled before they were drawn: in another pool, or before an enlargement.
    judged_before: list[str]
    #: As they stood when the first sample was drawn.
    earlier: list[EarlierJudgment]


def audit_of(store: Store, pool: str) -> tuple[str, Audit] | None:
    """The pool's largest audit, with its digest."""
    own = [(digest, audit) for digest, audit in store.records(Audit).items() if audit.pool == pool]
    return max(own, key=lambda found: (len(found[1].question_ids), found[0]), default=None)


class AuditedPair(NamedTuple):
    """A line of `labels.jsonl`."""

    question_id: str
    unit_id: str
    #: `None` where the model was not sure, or did not see the pair.
    model: int | None
    model_role: str
    #: `None` outside the audit.
    people: int | None
    people_role: str
    #: `earlier`: a judgment by people from before the pool, which stands on both sides. `added`: found by searching.
    source: Literal["pool", "earlier", "added"]


class Interval(Model):
    difference: float
    low: float
    high: float


class CorrectedComparison(Model):
    arm: str
    against: str
    measure: str
    corrected: Interval
    people_only: Interval
    model_only: Interval
    #: How far the model is trusted, from 0 to 1.
    weight: float
    #: Of the corrected difference, before and after Holm's method.
    p: float
    p_corrected: float


class ModelAgreement(Model):
    """The model against the people, over the audited pairs that both graded."""

    pairs: int
    same_grade: int
    kappa: float | None
    #: Pairs with a grade above 0.
    relevant_to_both: int
    relevant_to_model_only: int
    relevant_to_people_only: int


class AuditFigures(Model):
    """All that follows from the run, the sample and the labels."""

    questions: int
    audited: int
    #: The groups that were drawn, where the protocol has `group_by`.
    grouping: Grouping | None
    deciding_measure: str
    comparisons: list[CorrectedComparison]
    agreement: ModelAgreement
    decisions: list[Decision]
    provisional: list[str]


class EstimateRecord(Stored):
    """`estimate.json`."""

    run_id: str
    run_seal: Digest
    pool: Digest
    audit: Digest
    models: list[str]
    people: list[str]
    figures: AuditFigures
    #: The sizes at which the audit gave a result before it was enlarged.
    seen_at: list[int]
    #: Whole sentences on what weakens the result.
    warnings: list[str]
