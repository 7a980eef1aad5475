"""The kinds of arm, by the name that a protocol gives them."""

from typing import Any

from workbench.pipeline.registry import Registry
from workbench.ranking.kind import Arm
from workbench.ranking.kinds.aliases import Aliases
from workbench.ranking.kinds.baseline import Baseline
from workbench.ranking.kinds.cards import Cards, CardsV1
from workbench.ranking.kinds.embedding import Embedding
from workbench.ranking.kinds.embedding_1 import Embedding1
from workbench.ranking.kinds.external import External, ExternalInDoubles
from workbench.ranking.kinds.fusion import Fusion, FusionV1
from workbench.ranking.kinds.length_aware import LengthAware
from workbench.ranking.kinds.python import Python
from workbench.ranking.kinds.rerank import Rerank
from workbench.ranking.kinds.semantic_cards import SemanticCards, SemanticCardsV1
from workbench.store.arms import FrozenArm

_KINDS: list[type[Arm[Any]]] = [
    Baseline,
    Aliases,
    LengthAware,
    CardsV1,
    Cards,
    SemanticCardsV1,
    SemanticCards,
    Embedding1,
    Embedding,
    FusionV1,
    Fusion,
    External,
    ExternalInDoubles,
    Python,
    Rerank,
]
KINDS = Registry(
    "kind of arm", {kind.kind: {each.version: each for each in _KINDS if each.kind == kind.kind} for kind in _KINDS}
)


def kind_of(arm: FrozenArm) -> type[Arm[Any]]:
    """Raises `CheckError` if the arm was frozen by a later release."""
    return KINDS.get(arm.kind, arm.version)
