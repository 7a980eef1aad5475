"""What arms search: a snapshot with its cards and vocabulary, analysed and indexed when first needed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from workbench.ranking.analyzers import Analyzer, AnalyzerName
from workbench.ranking.index import Field
from workbench.ranking.postings import Postings, postings_of
from workbench.ranking.tokens import Tokens
from workbench.store.cuts import Cut
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store

if TYPE_CHECKING:
    from workbench.cards.semantic import SemanticCards
    from workbench.cards.structural import StructuralCards
    from workbench.cards.vocabulary import Vocabulary

STRUCTURAL_FIELDS = ("heading", "section", "title", "scope")
#: These point at rules or hold a place for one, and state none.
SIGNPOST_ROLES = frozenset({"contents", "heading", "reserved"})


class Collection:
    """Every arm over one collection shares its analysis and its indexes."""

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        structural: StructuralCards,
        semantic: SemanticCards | None,
        vocabulary: Vocabulary,
        stopwords: Sequence[str],
    ) -> None:
        self.store = store
        self.snapshot = snapshot
        self.cut = Cut(snapshot)
        self.structural = structural
        self.semantic = semantic
        self.vocabulary = vocabulary
        self.stopwords = stopwords
        self._analyzers: dict[AnalyzerName, Analyzer] = {}
        self._tokens: dict[str, Tokens] = {}
        self._fields: dict[tuple[str, AnalyzerName], Field] = {}
        self._concepts: dict[str, Postings] = {}

    def __len__(self) -> int:
        return len(self.snapshot)

    def analyzer(self, name: AnalyzerName) -> Analyzer:
        if name not in self._analyzers:
            self._analyzers[name] = Analyzer(name, self.stopwords)
        return self._analyzers[name]

    def field(self, name: str, analyzer: AnalyzerName) -> Field:
        """The index of `text`, or of a field of the cards."""
        if name not in self._tokens:
            self._tokens[name] = Tokens(self._texts(name), len(self))
        if (name, analyzer) not in self._fields:
            self._fields[name, analyzer] = Field(self._tokens[name], self.analyzer(analyzer))
        return self._fields[name, analyzer]

    def card_field(self, name: str) -> Sequence[str]:
        """One string for each unit, which is empty where the unit has no such card."""
        if name in STRUCTURAL_FIELDS:
            return self.structural.field(cast(Any, name))
        return self.semantic.field(cast(Any, name)) if self.semantic else [""] * len(self)

    def concepts(self, name: str) -> Postings:
        """How often a field of each unit names each concept, by the concept's number."""
        if name not in self._concepts:
            if name == "text":
                self._concepts[name] = self._by_concept(self.vocabulary.unit_concepts, len(self))
            else:
                # Many units share a heading or a title, which is then searched once.
                texts: dict[str, int] = {}
                owners = [texts.setdefault(text, len(texts)) for text in self.card_field(name)]
                counts = self._by_concept(self.vocabulary.count(texts), len(texts))
                self._concepts[name] = counts[:, owners].sorted_indices()
        return self._concepts[name]

    @cached_property
    def signposts(self) -> NDArray[np.int64]:
        """The positions of the units whose role is one of `SIGNPOST_ROLES`."""
        return np.flatnonzero([role in SIGNPOST_ROLES for role in self.snapshot.column("role")])

    @cached_property
    def is_passage(self) -> NDArray[np.bool_]:
        """False for the signposts that the segmenter set apart. Whatever came ready-cut is a passage."""
        ready_cut = np.array([document.ready_cut for document in self.snapshot.documents], bool)
        passages = ready_cut[self.snapshot.unit_documents]
        if not ready_cut.all():
            passages[np.setdiff1d(np.arange(len(self)), self.signposts)] = True
        return passages

    def _texts(self, name: str) -> Iterable[bytes]:
        return self.snapshot.search_texts() if name == "text" else map(str.encode, self.card_field(name))

    def _by_concept(self, mentions: NDArray[np.int32], columns: int) -> Postings:
        holders, numbers, counts = mentions.T
        return postings_of((counts, (numbers, holders)), shape=(len(self.vocabulary.concepts), columns))
