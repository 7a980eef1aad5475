"""The stages that make a package, by version. A frozen protocol's versions choose the code."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from workbench.evidence.builder import PackageBuilder
from workbench.evidence.closure import Closure
from workbench.evidence.copies import Copies
from workbench.evidence.rationales import ArmRationale
from workbench.pipeline.registry import Registry

REGISTRY: Registry[Any] = Registry(
    "stage",
    {
        "closure": {1: Closure},
        "supersession": {1: Copies},
        "rationale": {1: ArmRationale},
        "packing": {1: PackageBuilder},
    },
)
#: The versions that a new protocol is frozen with.
STAGES = REGISTRY.newest()


class Stages(NamedTuple):
    closure: type[Closure]
    supersession: type[Copies]
    rationale: type[ArmRationale]
    packing: type[PackageBuilder]

    @classmethod
    def of(cls, versions: Mapping[str, int]) -> "Stages":
        """Raises `CheckError` for a version from a later release."""
        return cls(*(REGISTRY.get(name, versions[name]) for name in cls._fields))
