"""The protocol's `[evidence]` table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from pydantic import Field, field_validator

from workbench.cards.concepts import Concept
from workbench.evidence.conventions import CONVENTIONS, Conventions, conventions_for
from workbench.evidence.policies.guidance import GUIDANCE
from workbench.evidence.policies.registry import POLICIES, unknown_policy
from workbench.evidence.policies.schema import Policy
from workbench.evidence.stages import Stages
from workbench.ranking.analyzers import AnalyzerName
from workbench.store.arms import FrozenArm
from workbench.store.records import Model

#: The least that holds an empty package: its status, its counts of what it leaves out, and its notice.
MIN_PACKAGE_BYTES = 256


class EvidenceSettings(Model):
    #: Links followed from a hit. Two reach a rule's exception and that exception's own terms; 0 turns closure off.
    closure_depth: int = Field(2, ge=0, le=16, strict=True)
    #: Linked units that closure may offer to one package. More than these rarely fit beside the hits.
    closure_units: int = Field(24, ge=0, le=10_000, strict=True)
    #: Stated by name or in full, and always frozen in full.
    policy: Policy = GUIDANCE
    #: Units that are offered for the room that is left after the links; 0 leaves it empty.
    fill_units: int = Field(24, ge=0, le=10_000, strict=True)
    #: Hits past the candidates that may be among those.
    further_hits: int = Field(8, ge=0, le=1000, strict=True)
    #: Finds a question's words in the units, for rationales and gaps. It is the same for every arm.
    analyzer: AnalyzerName | None = None
    #: Stated by name or as a table, and always frozen in full.
    conventions: Conventions | None = None

    def fills(self, stages: Mapping[str, int]) -> bool:
        return Stages.of(stages).closure.fills and self.closure_depth > 0 and self.fill_units > 0

    def hits_read(self, candidates: int, stages: Mapping[str, int]) -> int:
        """How far down a ranking a package looks."""
        return candidates + self.further_hits if self.fills(stages) else candidates

    def completed(self, arms: Sequence[FrozenArm], concepts: Iterable[Concept], hits_to_spare: int) -> Self:
        """As they are frozen. `hits_to_spare` is how far the rankings go past the candidates."""
        names = (arm.settings.get("analyzer") for arm in arms)
        languages = (name for name in names if name not in (None, "plain", "english"))
        return self.model_copy(
            update={
                "further_hits": min(self.further_hits, hits_to_spare),
                "analyzer": self.analyzer or next(languages, "english"),
                "conventions": self.conventions or conventions_for(concepts),
            }
        )

    @field_validator("conventions", mode="before")
    @classmethod
    def _conventions_by_name(cls, stated: object) -> object:
        if isinstance(stated, str) and stated not in CONVENTIONS:
            raise ValueError(f'there are no conventions "{stated}". Those that ship are {" and ".join(CONVENTIONS)}')
        return CONVENTIONS[stated] if isinstance(stated, str) else stated

    @field_validator("policy", mode="before")
    @classmethod
    def _by_name(cls, stated: object) -> object:
        if isinstance(stated, str) and stated not in POLICIES:
            raise ValueError(unknown_policy(stated))
        return POLICIES[stated] if isinstance(stated, str) else stated
