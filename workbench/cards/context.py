"""What a card may rest on: its unit, the unit's checked place in the document, and its neighbours."""

from typing import NamedTuple

from workbench.cards.grounding import Source
from workbench.cards.structural import StructuralCards


class Context(NamedTuple):
    """All that the maker of a card sees. It comes from the corpus alone, so no test question can leak into a card."""

    document: str
    scope: str
    headings: list[str]
    before: str
    after: str
    #: A model is shown these in order, and attends most to the last.
    label: str
    passage: str

    def source(self) -> Source:
        return Source([self.document, self.scope, *self.headings, self.label, self.before, self.passage, self.after])


def context_of(structural: StructuralCards, position: int) -> Context:
    snapshot, near = structural.snapshot, structural.neighbours(position)
    headings = (structural.field("section")[position], structural.field("heading")[position])
    return Context(
        document=structural.field("title")[position],
        scope=structural.field("scope")[position],
        headings=[heading for heading in headings if heading],
        label=structural.field("label")[position],
        before=snapshot.text(position - 1) if position - 1 in near else "",
        passage=snapshot.text(position),
        after=snapshot.text(position + 1) if position + 1 in near else "",
    )
