"""What the documents of a corpus apply to, such as products, regions or benefits, and which a question names."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from workbench.cards.concepts import Concept
from workbench.cards.phrases import Phrase, PhraseFinder, phrase_words
from workbench.cards.vocabulary import Vocabulary
from workbench.evidence.conventions import Conventions, has_type
from workbench.store.catalogue import Catalogue
from workbench.store.packages import Gap, GapKind
from workbench.store.snapshot import Snapshot


class ScopeGaps(NamedTuple):
    missing: GapKind
    assumed: GapKind
    several: GapKind


_GAPS = {
    "scope": ScopeGaps("missing-scope", "assumed-scope", "several-scopes"),
    "benefit": ScopeGaps("missing-benefit", "assumed-benefit", "several-benefits"),
}


class Scopes:
    """Those of the catalogue, and the vocabulary's concepts of the types that the conventions name."""

    def __init__(
        self, snapshot: Snapshot, vocabulary: Vocabulary, catalogue: Catalogue, conventions: Conventions
    ) -> None:
        self.kinds = _GAPS[conventions.scope_noun]
        self._snapshot = snapshot
        self._vocabulary = vocabulary
        self._catalogue = catalogue
        scopes = sorted({scope for entry in catalogue.entries.values() for scope in entry.scope})
        self._labels = {scope: self._label(scope) for scope in scopes}
        typed = (concept.label for concept in vocabulary.concepts if has_type(concept, conventions.scope_types))
        self._all = {*self._labels.values(), *typed}
        self._of_units: dict[int, Sequence[str]] = {}

    def named(self, text: str, concepts: Iterable[Concept]) -> list[str]:
        """Those that a question names: as a concept, or in the catalogue's own words."""
        named = {concept.label for concept in concepts if concept.label in self._all}
        if self._labels:
            labels = list(self._labels.values())
            named.update(labels[found.meanings[0]] for found in self._finder.find_in(text))
        return sorted(named)

    def gap(self, hits: Sequence[int]) -> Gap | None:
        """The gap for a question that names no scope, listing the scopes of its hits. `None` if it cannot matter."""
        if len(self._all) < 2:
            return None
        spanned = tuple(dict.fromkeys(label for hit in hits for label in self._of_unit(hit)))
        return Gap(self.kinds.missing if len(spanned) > 1 else self.kinds.assumed, "", spanned) if spanned else None

    def covers(self, position: int, named: Sequence[str]) -> bool:
        """False only where the catalogue gives a unit's document a scope that has none of them."""
        scope = self._scope(position)
        return not (scope and named) or not set(scope).isdisjoint(named)

    def _scope(self, position: int) -> list[str]:
        document = self._snapshot.documents[self._snapshot.unit_documents[position]]
        return [self._labels[scope] for scope in self._catalogue.of(document.document_id).scope]

    def _of_unit(self, position: int) -> Sequence[str]:
        if position not in self._of_units:
            self._of_units[position] = self._scope(position) or self.named("", self._vocabulary.concepts_of(position))
        return self._of_units[position]

    def _label(self, scope: str) -> str:
        concepts = self._vocabulary.resolve(scope).concepts
        return concepts[0].label if len(concepts) == 1 else scope

    @cached_property
    def _finder(self) -> PhraseFinder:
        # An abbreviation counts only in capitals: "IS" may be a scope, "is" is not.
        numbered = enumerate(self._labels)
        return PhraseFinder(Phrase(scope, scope.isupper(), n) for n, scope in numbered if phrase_words(scope))
