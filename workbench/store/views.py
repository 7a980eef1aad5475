"""What a result says about its denominator. docs/lineage.md defines the views."""

from typing import Literal, NamedTuple

from pydantic import AwareDatetime, Field

from workbench.store.digests import Digest, short
from workbench.store.records import Model

ViewName = Literal["as-recorded", "corrected-as-of"]
#: What a judgment's span labels: the whole unit that holds its start, or exactly its bytes.
Extent = Literal["start", "span"]


class Binding(Model):
    """One exact version of a manifest, and the view and cutoff that chose it. No field has a default."""

    lineage_id: str
    cohort: str
    regime: str
    version: int
    digest: Digest
    view: ViewName
    cutoff: AwareDatetime
    entry_count: int
    #: The object that lists the entries, so that a result can be checked without the rest of its lineage.
    entries: Digest

    def __str__(self) -> str:
        return f'"{self.cohort}" version {self.version} ({short(self.digest)})'


class Correction(Model):
    """One occurrence that a replacement added, removed or changed, in words."""

    cohort: str
    version: int
    occurrence_id: str
    change: str
    before: str | None
    after: str | None
    reason: str
    by: str


class LabelProblem(NamedTuple):
    question_id: str
    #: The unit's id, or the document, page and offsets.
    place: str
    detail: str


class JudgmentReport(Model):
    """What became of each label when it was laid on a snapshot and a set of questions."""

    labels: int = 0
    #: Counts of labels marked as a model's, and of unmarked ones, to which the protocol's `labelled_by` applies.
    by_model: int = 0
    by_unstated: int = 0
    #: Not scored.
    unknown_questions: list[LabelProblem] = Field(default_factory=list)
    #: These two kinds match no unit. They still count as relevant, so every arm misses them.
    unknown_units: list[LabelProblem] = Field(default_factory=list)
    stale_spans: list[LabelProblem] = Field(default_factory=list)
    #: Each shares its unit with another label, which counts in its place.
    merged_spans: list[LabelProblem] = Field(default_factory=list)
    #: Under the extent `start`, each runs on into a unit that it does not credit.
    crossing_spans: list[LabelProblem] = Field(default_factory=list)
    #: A misspelt role would otherwise drop out of the counts of answers and qualifications unseen.
    unknown_roles: list[LabelProblem] = Field(default_factory=list)

    def model_labelled(self, stated: str | None) -> bool:
        """Whether any label may be a model's, given the protocol's `labelled_by`."""
        return bool(self.by_model or (self.by_unstated and stated != "people"))

    def notices(self) -> list[str]:
        """A sentence for each kind of trouble, with its count and first case."""
        kinds = {
            "name an unknown question, and are not scored": self.unknown_questions,
            "name no unit of this corpus, and stay in the ideal ranking": self.unknown_units,
            "are stale, as their page has been edited since, and stay in the ideal ranking": self.stale_spans,
            "share a unit with another label, where the higher grade counts": self.merged_spans,
            "cross into another unit, and credit only the one in which they start": self.crossing_spans,
            "have a role other than answers, helps, requires or trap, which does nothing": self.unknown_roles,
        }
        return [
            f"{len(found):,} of {self.labels:,} judgments {what}. "
            f'The first: question "{found[0].question_id}", {found[0].place}. {found[0].detail}'.rstrip()
            for what, found in kinds.items()
            if found
        ]
