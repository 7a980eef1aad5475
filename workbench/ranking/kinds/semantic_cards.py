"""`semantic-cards`: `cards` with the fields of the semantic cards."""

from collections.abc import Sequence

from workbench.ranking.collection import SEMANTIC_FIELDS
from workbench.ranking.kinds.cards import Cards


class SemanticCards(Cards):
    kind = "semantic-cards"
    cards = ("structural", "semantic")

    @property
    def fields(self) -> Sequence[str]:
        return (*super().fields, *SEMANTIC_FIELDS)
