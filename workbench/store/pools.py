"""The records of blind judging: pools, labels, undos and closed batches. docs/spec/judging.md specifies them."""

from typing import Literal

from pydantic import AwareDatetime

from workbench.store.digests import Digest
from workbench.store.records import Extended, Model, Record

AssessorKind = Literal["person", "model"]


class PooledQuestion(Model):
    question_id: str
    text: str
    #: In the blind order.
    unit_ids: list[str]


class PoolRequest(Extended):
    added = (
        "decisive",
        "changed",
    )

    #: The seal of the run whose rankings are pooled.
    run: Digest
    depth: int
    seed: int
    #: Question ids; empty for all.
    only: tuple[str, ...] = ()
    #: Whether pairs that have a judgment are pooled too.
    rejudge: bool = False
    #: Whether only the pairs that could change a verdict are pooled.
    decisive: bool = False
    #: Whether the pairs are those whose labels were not carried to the run's text, since their words had changed.
    changed: bool = False


class Pool(Record):
    """What is to be judged. It holds no arm, rank, score or card, and no time, so two clones draw the same pool."""

    folder = "pools"

    request: PoolRequest
    #: The run's frozen protocol and snapshot.
    protocol: Digest
    snapshot: Digest
    #: Grades run from 0 to this.
    top_grade: int
    questions: list[PooledQuestion]


class QuotedSpan(Model):
    """A span of a quotation, in the columns of a manifest of judgments. It holds none of the sources' words."""

    document_id: str
    page: int
    start: int
    end: int
    page_digest: str


class Label(Record, Extended):
    """One assessor's judgment of one pair. The unit need not have been drawn, and may be `NO_ANSWER`."""

    folder = "labels"
    added = ("quoted",)

    pool: Digest
    question_id: str
    unit_id: str
    #: `None` is "not sure".
    grade: int | None
    role: str
    note: str
    assessor: str
    assessor_kind: AssessorKind
    labelled_at: AwareDatetime
    #: This assessor's earlier labels on the pair.
    replaces: list[Digest]
    #: The labels that this one rules on. Only a settlement has any.
    settles: list[Digest]
    #: The words of the unit that are relevant; empty for all of it.
    quoted: tuple[QuotedSpan, ...] = ()


class Undo(Record):
    """Withdraws a label, so that whatever it replaced counts again."""

    folder = "undos"

    label: Digest
    undone_at: AwareDatetime


class Batch(Record):
    """The labels from which one version of a manifest of judgments was made."""

    folder = "batches"

    pool: Digest
    labels: list[Digest]
    manifest: Digest
    #: The earlier batches of every pool that closes into the same judgments.
    parents: list[Digest]
