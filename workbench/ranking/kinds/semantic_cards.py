"""`semantic-cards`: `cards` with the fields of the semantic cards."""

from workbench.ranking.kinds.cards import Cards, CardsSettings, Weight

#: `uncertainty` is not searched: it says what the card does not know.
SEARCHED = ("subject", "scheme", "circumstance", "distinctions", "depends_on")


class SemanticCardsSettings(CardsSettings):
    #: These two are in the words of the people who ask.
    subject_weight: Weight = 3.0
    circumstance_weight: Weight = 2.0
    #: As the document's scope.
    scheme_weight: Weight = 1.0
    #: These two often name another rule's subject, to tell this one from it or to point to it.
    distinctions_weight: Weight = 0.5
    depends_on_weight: Weight = 0.5


class SemanticCards(Cards):
    kind = "semantic-cards"
    settings_type = SemanticCardsSettings
    cards = ("structural", "semantic")
    waits_for = Cards.kind
    card_settings = Cards.card_settings | {f"{name}_weight" for name in SEARCHED}
    card_fields = (*Cards.card_fields, *SEARCHED)
