"""What a supersession policy states."""

from typing import Annotated, TypeAlias

from pydantic import BeforeValidator, Field

from workbench.store.records import Model

#: Metadata fields and the values that each may have. A hit matches if all its fields do; `{}` matches every hit.
Match: TypeAlias = dict[str, Annotated[list[str], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]]


class Policy(Model):
    """Fields are those of a hit's metadata. Case and outer spaces do not matter in classes and matches."""

    name: str = Field(min_length=1)
    #: A released version keeps its behaviour.
    version: int = Field(1, ge=1, lt=2**53, strict=True)
    #: Hits compete if they agree in the first of these that they have.
    group_by: list[str] = Field(min_length=1)
    #: A hit that has this field takes part if it names one of `classes`.
    class_field: str = "epistemic_class"
    classes: list[str] = Field(default_factory=list)
    #: Any other hit takes part if it matches one of `takes_part` and none of `exempt`.
    takes_part: list[Match] = Field([{}])
    exempt: list[Match] = Field(default_factory=list)
    #: Highest first. A hit is in the first tier that it matches; the rest are in the empty tier, or else come last.
    tiers: list[list[Match]] = Field(default_factory=list)
    #: A lower hit stays if it is more relevant than the best tier by more than this. `None`: it never does.
    margin: float | None = Field(None, ge=0, strict=True)
    relevance_fields: list[str] = Field(default_factory=list)
    date_fields: list[str] = Field(default_factory=list)
    #: Compare two dates only if they come from one field, and spare a lower hit that is newer than the best tier.
    dates_by_role: bool = Field(False, strict=True)

    @property
    def versioned_name(self) -> str:
        return f"{self.name}/{self.version}"
