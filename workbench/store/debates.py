"""The records of discussion: proposals, comments, debates and their turns. docs/spec/debates.md specifies them."""

from typing import Literal, get_args

from pydantic import AwareDatetime

from workbench.store.digests import Digest
from workbench.store.records import Model, Record

ArtifactType = Literal["hypothesis", "analysis", "analysis_proposal"]
Label = Literal["refutation", "support", "question", "proposal", "action"]
CitationKind = Literal["pmid", "doi", "artifact", "unit", "digest"]
Seat = Literal["Theorist", "Skeptic", "Expert", "Synthesizer"]
Verdict = Literal["upheld", "refuted", "corrected", "unresolved"]

LABELS: tuple[Label, ...] = get_args(Label)
#: In the order of speaking.
SEATS: tuple[Seat, ...] = get_args(Seat)
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Proposal(Record):
    """A working file that someone commented on. It holds no time, so that every clone gives it the same digest."""

    folder = "proposals"

    kind: Literal["draft protocol", "proposed correction"]
    name: str
    claim: str
    #: Of a table's bytes, or of a draft's stated settings and inputs.
    content: Digest


class Comment(Record):
    folder = "comments"

    #: The digest of the frozen protocol, seal, reanalysis or proposal.
    host: Digest
    host_type: ArtifactType
    author: str
    text: str
    #: As the author gave it. A suggestion is kept apart, because it does not count.
    label: Label | None
    suggested_label: Label | None
    reply_to: Digest | None
    created_at: AwareDatetime


class ConfirmedLabel(Record):
    """The label that a comment's author gave it afterwards."""

    folder = "comment-labels"

    comment: Digest
    label: Label
    #: The earlier confirmations that this one replaces.
    parents: list[Digest]
    confirmed_at: AwareDatetime


class CitedUnit(Model):
    snapshot: Digest
    unit_id: str


class Citation(Model):
    kind: CitationKind
    value: str
    #: It names nothing in this study, so the workbench could not check it.
    flagged: bool
    #: Where it names a unit, by id or by digest.
    unit: CitedUnit | None = None


class Opening(Record):
    """A debate's first record. It is also its provenance and its link, so no crash can leave one without the others.

    A debate's id follows from `comment` alone: the openings that two clones wrote for one comment are one debate.
    """

    folder = "debates"

    action: Literal["spawn_debate"] = "spawn_debate"
    actor: Literal["refutation_emitter"] = "refutation_emitter"
    comment: Digest
    host: Digest
    topic: str
    position_a: str
    position_b: str
    evidence: list[Citation]
    qualified_by: list[Literal["citation", "quorum"]]
    refuters: list[str]
    threshold: int
    rounds: int
    commented_at: AwareDatetime
    opened_at: AwareDatetime


class Facts(Model):
    """What the workbench had supplied when the Expert spoke."""

    #: The run or reanalysis whose gained and lost questions were shown.
    analysis: Digest | None
    reviews: list[Digest]
    units: list[CitedUnit]


class LinkedCorrection(Model):
    #: The digests of the replacement manifests.
    manifests: list[Digest]
    reanalysis: Digest


class Turn(Record):
    folder = "turns"

    #: The comment that opened the debate.
    comment: Digest
    #: The turn before this one: none for the first, and several where it resolves a fork.
    parents: list[Digest]
    round: int
    seat: Seat
    #: A person, or the name of the model.
    author: str
    written_by: Literal["person", "model"]
    #: The stored call that gave a model's words.
    model_call: Digest | None = None
    text: str
    citations: list[Citation]
    facts: Facts | None = None
    #: A turn with a verdict closes the debate.
    verdict: Verdict | None = None
    correction: LinkedCorrection | None = None
    spoken_at: AwareDatetime


class EmitterPass(Record):
    """The log of one call of `run_once` that was not a dry run."""

    folder = "emitter-passes"

    started_at: AwareDatetime
    threshold: int
    candidates: int
    #: The comments whose debates it opened.
    emitted: list[Digest]
