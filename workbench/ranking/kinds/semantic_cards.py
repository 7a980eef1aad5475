"""`semantic-cards`: `cards` with the fields of the semantic cards."""

from workbench.ranking.card_scores import CardSettings, Weight
from workbench.ranking.kind import Freezing
from workbench.ranking.kinds.cards import Cards, CardsSettings, CardsSettingsV1, CardsV1, card_settings_of
from workbench.store.arms import FrozenArm
from workbench.store.store import Store

#: `uncertainty` is not searched: it says what the card does not know.
SEARCHED = ("subject", "scheme", "circumstance", "distinctions", "depends_on")


class SemanticWeights(CardSettings):
    #: These two are in the words of the people who ask.
    subject_weight: Weight = 3.0
    circumstance_weight: Weight = 2.0
    #: As the document's scope.
    scheme_weight: Weight = 1.0
    #: These two often name another rule's subject, to tell this one from it or to point to it.
    distinctions_weight: Weight = 0.5
    depends_on_weight: Weight = 0.5


class SemanticCardsSettings(SemanticWeights, CardsSettings):
    pass


class SemanticCards(Cards):
    kind = "semantic-cards"
    title = "BM25 keyword search of each unit's text, its headings and a short description of it (a semantic card)"
    settings_type = SemanticCardsSettings
    cards = ("structural", "semantic")
    card_settings = card_settings_of(SemanticCardsSettings)
    waits_for = Cards.kind

    def stated_weights(self) -> dict[str, float]:
        """Extractive cards only repeat the text, and searching them makes a ranking worse."""
        return super().stated_weights() | (_semantic_weights(self.settings) if self._has_written_cards else {})

    def derive(self, freezing: Freezing) -> None:
        super().derive(freezing)
        if not self._has_written_cards:
            self.keep_json("written_cards", 0)

    @classmethod
    def notices(cls, frozen: FrozenArm, store: Store) -> list[str]:
        lacking = (
            f'The arm "{frozen.name}" has no written cards to search, and so ranks as the kind "cards" does. '
            "Name a table of them under [cards]; `workbench cards generate` has a model write one."
        )
        return super().notices(frozen, store) + ([lacking] if "written_cards" in frozen.derived else [])

    @property
    def _has_written_cards(self) -> bool:
        return self.collection.semantic is not None and self.collection.semantic.report.written_by != ["extractive"]


class SemanticCardsSettingsV1(SemanticWeights, CardsSettingsV1):
    pass


class SemanticCardsV1(CardsV1):
    kind = SemanticCards.kind
    title = SemanticCards.title
    settings_type = SemanticCardsSettingsV1
    cards = SemanticCards.cards
    card_settings = card_settings_of(SemanticCardsSettingsV1)
    waits_for = Cards.kind

    def stated_weights(self) -> dict[str, float]:
        return super().stated_weights() | _semantic_weights(self.settings)


def _semantic_weights(settings: CardSettings) -> dict[str, float]:
    return {name: getattr(settings, f"{name}_weight") for name in SEARCHED}
