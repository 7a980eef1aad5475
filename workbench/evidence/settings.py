"""The protocol's `[evidence]` table."""

from pydantic import Field, field_validator

from workbench.evidence.policies.guidance import GUIDANCE
from workbench.evidence.policies.registry import POLICIES, unknown_policy
from workbench.evidence.policies.schema import Policy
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

    @field_validator("policy", mode="before")
    @classmethod
    def _by_name(cls, stated: object) -> object:
        if isinstance(stated, str) and stated not in POLICIES:
            raise ValueError(unknown_policy(stated))
        return POLICIES[stated] if isinstance(stated, str) else stated
