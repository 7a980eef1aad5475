"""`aliases`: the baseline with the question widened by the vocabulary. A shortcut, kept as a control."""

from workbench.ranking.kinds.baseline import Baseline

#: The original study's bound on the tokens that are added.
FURTHER_TOKENS = 12


class Aliases(Baseline):
    kind = "aliases"
    title = "plain word matching, with the vocabulary's synonyms added to the question"

    def query(self, text: str) -> list[str]:
        own = super().query(text)
        concepts = self.collection.vocabulary.resolve(text).concepts
        names = [name for concept in concepts for name in (concept.label, *(alias.text for alias in concept.aliases))]
        further = sorted(set(super().query(" ".join(names))) - set(own))
        return [*own, *own, *further[:FURTHER_TOKENS]]
