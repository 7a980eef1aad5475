"""What a run keeps of a package: every decision, and no source text. One record is a line of `packages.jsonl`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from workbench.errors import CheckError
from workbench.store.snapshot import Span

Status = Literal["sufficient", "insufficient", "conflicting"]
GapKind = Literal[
    "no-evidence",
    "partial-unit",
    "no-edition",
    "ambiguous-term",
    "unknown-topic",
    "unknown-words",
    "missing-benefit",
    "assumed-benefit",
    "missing-scope",
    "assumed-scope",
    "several-scopes",
    "unstated-context",
    "several-benefits",
    "absent-definition",
    "no-profile",
    "required-missing",
    "required-outside",
    "open-obligation",
    "qualification-missing",
    "conflict",
    "newer-version",
    "later-edition",
    "scope-mismatch",
    "outside-reference",
    "ambiguous-reference",
    "unresolved-boundary",
    "doubtful-order",
    "undated-rate",
    "closure-limit",
]
Reason = Literal["too-large", "budget", "unjustified", "empty", "not-placed", "depth-limit", "count-limit"]

#: While a package has a gap of one of these kinds, it is not sufficient.
INSUFFICIENT = frozenset(
    {
        "no-evidence",
        "no-profile",
        "required-missing",
        "required-outside",
        "open-obligation",
        "ambiguous-term",
        "unknown-topic",
        "newer-version",
    }
)
NOT_ASSESSED = "completeness not assessed"

#: The kinds of control question that pass by a gap, and the gaps of which each needs one.
CONTROL_GAPS: Mapping[str, tuple[GapKind, ...]] = {
    "ambiguous-term": ("ambiguous-term",),
    "missing-benefit": ("missing-benefit", "missing-scope"),
    "unknown-topic": ("unknown-words",),
    "absent-definition": ("absent-definition",),
}

#: Fields of a record whose key in `packages.jsonl` is another word.
_STORED_AS = {"matched": "grounds"}
_FIELD_OF = {key: name for name, key in _STORED_AS.items()}


class Gap(NamedTuple):
    """Something that a package lacks or leaves open. The kind says what `subject` and `items` are."""

    kind: GapKind
    subject: str = ""
    items: tuple[str, ...] = ()


class Omission(NamedTuple):
    unit_id: str
    reason: Reason
    #: The unit that links to this one. Empty for a hit that no link reached.
    needed_by: str = ""


class Superseded(NamedTuple):
    unit_id: str
    superseded_by: str
    rule: str


class Step(NamedTuple):
    """The link by which closure reached a unit. Its kind is that of a link, or `neighbour`."""

    source: str
    kind: str
    #: `reviewed` or `machine-found`.
    origin: str


class Line(NamedTuple):
    """A rationale."""

    text: str
    #: `model`, `people` or `unstated` for a supplied one. Empty for one that is built from what matched.
    written_by: str


class PackageRecord(NamedTuple):
    """Every candidate is in exactly one of `unit_ids`, `omissions` and `superseded`."""

    arm: str
    question_id: str
    status: Status
    #: Of the package as delivered, and of the units' text within it. The rest is metadata.
    bytes: int
    source_bytes: int
    #: In delivered order.
    unit_ids: Sequence[str]
    #: All of them, where the package lists only what it has room for.
    gaps: Sequence[Gap]
    omissions: Sequence[Omission]
    digest: str
    superseded: Sequence[Superseded] = ()
    #: For each delivered unit, its one-based rank, or 0 where it is only a dependency.
    ranks: Sequence[int] = ()
    #: By delivered unit id.
    steps: Mapping[str, Step] = {}
    #: Units that the question's profiles require, also outside the corpus: the same for every arm.
    required: int = 0
    required_delivered: int = 0
    #: Phrases of the question that have several meanings in the vocabulary.
    ambiguous: Sequence[str] = ()
    #: What the rationales are built from: the question's terms, and for each delivered unit those that matched.
    terms: Sequence[str] = ()
    matched: Sequence[Sequence[int]] = ()
    #: Supplied rationales by unit id: those that passed the validator, and why the others did not.
    supplied: Mapping[str, Line] = {}
    rejected: Mapping[str, str] = {}
    #: By id, the span of each of `unit_ids` that is delivered only in part.
    parts: Mapping[str, Span] = {}

    @property
    def whole_unit_ids(self) -> list[str]:
        """The units delivered whole. An excerpt earns no credit, since it may lack the labelled words."""
        return [unit_id for unit_id in self.unit_ids if unit_id not in self.parts]

    @property
    def metadata_bytes(self) -> int:
        return self.bytes - self.source_bytes

    @property
    def shown_status(self) -> str:
        """The status for a reader. A package that is insufficient only for want of a profile has no known fault."""
        causes = INSUFFICIENT.intersection(gap.kind for gap in self.gaps)
        return NOT_ASSESSED if self.status == "insufficient" and causes == {"no-profile"} else self.status

    @property
    def stale(self) -> list[str]:
        """Delivered units that a unit of the corpus supersedes, which the package does not hold."""
        return [gap.subject for gap in self.gaps if gap.kind == "newer-version"]

    @property
    def undated_rates(self) -> list[str]:
        """Delivered units that state a rate which neither they nor their document date."""
        return [gap.subject for gap in self.gaps if gap.kind == "undated-rate"]

    def to_json(self) -> dict[str, Any]:
        """A field that has a default is left out where it is empty."""
        optional = self._field_defaults
        fields = zip(self._fields, self, strict=True)
        line: dict[str, Any] = {
            _STORED_AS.get(name, name): field for name, field in fields if field or name not in optional
        }
        line["gaps"] = [{"kind": kind, "subject": subject, "items": items} for kind, subject, items in self.gaps]
        line["omissions"] = [{"unit_id": unit, "reason": why, "needed_by": by} for unit, why, by in self.omissions]
        if self.superseded:
            line["superseded"] = [hit._asdict() for hit in self.superseded]
        if self.steps:
            line["steps"] = dict(zip(self.steps, map(tuple, self.steps.values()), strict=True))
        if self.supplied:
            line["supplied"] = {unit_id: supplied._asdict() for unit_id, supplied in self.supplied.items()}
        if self.parts:
            line["parts"] = {unit_id: tuple(span) for unit_id, span in self.parts.items()}
        return line

    @classmethod
    def from_json(cls, line: Mapping[str, Any]) -> PackageRecord:
        try:
            parts: dict[str, Any] = {
                "gaps": [Gap(**{**gap, "items": tuple(gap.get("items", ()))}) for gap in line["gaps"]],
                "omissions": [Omission(**omission) for omission in line["omissions"]],
                "superseded": [Superseded(**hit) for hit in line.get("superseded", ())],
                "steps": {unit_id: Step(*step) for unit_id, step in line.get("steps", {}).items()},
                "parts": {unit_id: Span(*span) for unit_id, span in line.get("parts", {}).items()},
                "supplied": {unit_id: Line(**supplied) for unit_id, supplied in line.get("supplied", {}).items()},
            }
            return cls(**{_FIELD_OF.get(key, key): value for key, value in line.items()} | parts)
        except (AttributeError, KeyError, TypeError) as error:
            raise CheckError(f"A line of packages.jsonl is damaged: {error}.") from error
