"""The stages that make a package, and how their versions differ. docs/spec/packages.md specifies each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from workbench.cards.grounding import Source
from workbench.evidence.conventions import VERSION_1, Conventions
from workbench.evidence.copies import relevance_by_rank, relevance_by_score
from workbench.pipeline.registry import Registry
from workbench.store.packages import Reason


class ClosureStage(NamedTuple):
    #: Whether the room that is left after the links goes to further hits, and to what stands near the hits.
    fills: bool


class SupersessionStage(NamedTuple):
    #: From the scores of the candidates, and the number that a package is offered, to their relevance.
    relevance: Callable[[Sequence[float], int], list[float]]


class RationaleStage(NamedTuple):
    #: Whether the arm says what matched. If not, every arm's hits are searched in the same way.
    reads_arm: bool
    #: For a hit in which nothing matched. Without a line it is left out.
    unmatched: str
    #: The figures of a supplied line that its unit lacks.
    lacking: Callable[[Source, str], list[str]]


class PackingStage(NamedTuple):
    #: Where these are given, they and the English analyzer take the place of the protocol's.
    conventions: Conventions | None
    #: Why a unit without text is left out.
    empty: Reason
    #: Whether a unit shows its citation, and any doubt about its reading order.
    cites: bool
    #: Whether a candidate that is too large is delivered in part.
    excerpts: bool


REGISTRY: Registry[Any] = Registry(
    "stage",
    {
        "closure": {1: ClosureStage(fills=False), 2: ClosureStage(fills=True)},
        "supersession": {1: SupersessionStage(relevance_by_score), 2: SupersessionStage(relevance_by_rank)},
        "rationale": {
            1: RationaleStage(reads_arm=True, unmatched="", lacking=Source.lacks_figures),
            2: RationaleStage(
                reads_arm=False, unmatched="Retrieved without any word of the question", lacking=Source.lacks_quantities
            ),
        },
        "packing": {
            1: PackingStage(conventions=VERSION_1, empty="unjustified", cites=False, excerpts=False),
            2: PackingStage(conventions=None, empty="empty", cites=True, excerpts=True),
        },
    },
)
#: The versions that a new protocol is frozen with.
STAGES = REGISTRY.newest()


class Stages(NamedTuple):
    closure: ClosureStage
    supersession: SupersessionStage
    rationale: RationaleStage
    packing: PackingStage

    @classmethod
    def of(cls, versions: Mapping[str, int]) -> "Stages":
        """Raises `CheckError` for a version from a later release."""
        return cls(*(REGISTRY.get(name, versions[name]) for name in cls._fields))
