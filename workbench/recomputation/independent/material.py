"""What the arms of a frozen protocol search, as plain lists."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from workbench.cards.semantic import SemanticCards
from workbench.cards.structural import StructuralCards
from workbench.cards.vocabulary import Vocabulary
from workbench.recomputation.independent.pieces import Pieces
from workbench.recomputation.independent.words import Tokeniser
from workbench.store.protocols import FrozenProtocol
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store

Scores = NDArray[np.float64]
STRUCTURAL_FIELDS = ("heading", "section", "title", "scope")


@dataclass(frozen=True)
class Scored:
    """One question under one arm."""

    #: By term, or whatever else adds to a score: its share for every unit.
    parts: dict[str, Scores]
    #: The positions that may be returned. Where `in_order`, they are the ranking itself.
    returned: NDArray[np.intp]
    in_order: bool = False
    #: What the positions count, where that is not the units.
    pieces: Pieces | None = None

    @cached_property
    def scores(self) -> Scores:
        return np.asarray(sum(self.parts.values()))

    def top(self, depth: int | None) -> list[int]:
        if self.in_order or not len(self.returned):
            return cast(list[int], self.returned[:depth].tolist())
        order = np.lexsort((self.returned, -np.rint(self.scores[self.returned] * 1e9)))
        return cast(list[int], self.returned[order[:depth]].tolist())


def positive(parts: dict[str, Scores]) -> Scored:
    """Returns the units that score above 0."""
    return Scored(parts, np.flatnonzero(np.asarray(sum(parts.values())) > 0))


class Material:
    def __init__(self, store: Store, frozen: FrozenProtocol) -> None:
        self.store, self.frozen = store, frozen
        self.snapshot = Snapshot(store, frozen.corpus.snapshot)
        self.size = len(self.snapshot)
        #: The material of the units, and the chunks that stand in their place here.
        self.whole = self
        self.pieces: Pieces | None = None
        #: Of a corpus with editions on some date: the frozen editions, the documents that are searched, and those
        #: that have no edition yet.
        self.editions: Any = None
        self.in_force: NDArray[np.bool_] = np.ones(len(self.snapshot.documents), bool)
        self.awaited: list[str] = []
        self.vocabulary = Vocabulary(store, frozen.corpus.vocabulary)
        self.tokeniser: Callable[[str], Tokeniser] = cache(self._tokeniser)
        self.field: Callable[[str], Sequence[str]] = cache(self._field)
        self.terms: Callable[[str, str], list[list[str]]] = cache(self._terms)
        self.cut: Callable[[str], Pieces] = cache(self._cut)

    @cached_property
    def units(self) -> Pieces:
        return Pieces.of_rows(self.snapshot, self.snapshot.span_table.tolist())

    @cached_property
    def documents(self) -> NDArray[np.int64]:
        return self.snapshot.unit_documents

    @cached_property
    def alone(self) -> NDArray[np.bool_]:
        """For each unit, whether its document is a set of separate passages rather than continuous text."""
        return np.asarray(np.array([not document.continuous for document in self.snapshot.documents])[self.documents])

    @cached_property
    def sections(self) -> NDArray[np.int64]:
        places = list(zip(self.documents.tolist(), self.field("section"), self.field("heading"), strict=True))
        return np.cumsum(self.alone | np.array([True, *(before != here for before, here in pairwise(places))]))

    @property
    def has_written_cards(self) -> bool:
        digest = self.frozen.corpus.semantic_cards
        return digest is not None and SemanticCards(self.store, digest, self.snapshot).report.written_by != [
            "extractive"
        ]

    def mentions(self, field: str) -> NDArray[np.int32]:
        """A row for each concept that a unit's field names: the unit, the concept, and how often."""
        return self.vocabulary.unit_concepts if field == "text" else self.vocabulary.count(self.field(field))

    def owners(self, pieces: Pieces, number: int) -> list[int]:
        """The units whose cards a chunk has."""
        units = self.units.under(pieces.spans[number])
        return [unit for unit in units if self.passages[unit]] or units

    def card(self, name: str, owners: Sequence[int]) -> str:
        return "\n".join(text for text in dict.fromkeys(self.field(name)[unit] for unit in owners) if text)

    def context(self, names: Sequence[str], owners: Sequence[int]) -> list[str]:
        fields = [name for name in ("title", "scope") if name in names]
        fields += ["section", "heading"] if "headings" in names else []
        return [text for name in fields if (text := self.card(name, owners))]

    def _cut(self, digest: str) -> Pieces:
        rows = np.frombuffer(self.store.get(digest, "spans of chunks"), "<i4").reshape(-1, 4)
        return Pieces.of_rows(self.snapshot, rows.tolist())

    @cached_property
    def signposts(self) -> NDArray[np.bool_]:
        return np.array([role in ("heading", "contents", "reserved") for role in self.snapshot.column("role")])

    @cached_property
    def passages(self) -> NDArray[np.bool_]:
        ready_cut = np.array([document.ready_cut for document in self.snapshot.documents], bool)
        return np.asarray(ready_cut[self.snapshot.unit_documents] | ~self.signposts)

    @cached_property
    def scopes(self) -> set[str]:
        return set(self.field("scope")) - {""}

    def concepts(self, text: str) -> list[int]:
        return [self.vocabulary.numbers[concept.concept_id] for concept in self.vocabulary.resolve(text).concepts]

    def _tokeniser(self, name: str) -> Tokeniser:
        lists = self.store.get_json(self.frozen.corpus.stopwords, "stop words")
        return Tokeniser(name, lists[name] if isinstance(lists, dict) else lists, self.frozen.stages["analyzer"])

    def _field(self, name: Any) -> Sequence[str]:
        corpus = self.frozen.corpus
        if name == "text":
            return self._texts()
        if name in STRUCTURAL_FIELDS:
            return StructuralCards(self.store, corpus.structural_cards, self.snapshot).field(name)
        assert corpus.semantic_cards is not None
        return SemanticCards(self.store, corpus.semantic_cards, self.snapshot).field(name)

    def _texts(self) -> list[str]:
        text, page_starts = self.snapshot.text_bytes, self.snapshot.pages[:, 2].tolist()
        spans: list[list[str]] = [[] for _ in range(self.size)]
        for unit, page, start, end in self.snapshot.span_table.tolist():
            spans[unit].append(text[page_starts[page] + start : page_starts[page] + end].decode())
        flags = self.snapshot.column("flags")
        return ["" if "running" in own else "\n".join(parts) for parts, own in zip(spans, flags, strict=True)]

    def _terms(self, field: str, analyzer: str) -> list[list[str]]:
        return list(map(cache(self.tokeniser(analyzer).unit), self.field(field)))


class Chunked(Material):
    """The same, with chunks in place of units. Without `pieces` they are the units, each after its context."""

    def __init__(self, whole: Material, pieces: Pieces | None, context: Sequence[str]) -> None:
        super().__init__(whole.store, whole.frozen)
        self.whole, self.pieces, self._context = whole, pieces, context
        self.snapshot, self.vocabulary, self.in_force = whole.snapshot, whole.vocabulary, whole.in_force
        self.size = len(pieces.spans) if pieces else whole.size
        self._owners = [whole.owners(pieces, number) if pieces else [number] for number in range(self.size)]
        firsts = [own[0] for own in self._owners]
        self.documents, self.sections = whole.documents[firsts], whole.sections[firsts]
        self.passages = whole.passages[firsts]
        self.signposts = np.array([whole.signposts[own].all() for own in self._owners])

    def mentions(self, field: str) -> NDArray[np.int32]:
        if field == "text" and self.pieces:
            return self.vocabulary.count(map(self.pieces.text, range(self.size)))
        return super().mentions(field)

    def _field(self, name: Any) -> Sequence[str]:
        if name != "text":
            return [self.whole.card(name, own) for own in self._owners]
        texts = map(self.pieces.text, range(self.size)) if self.pieces else self.whole.field("text")
        return [
            "\n".join([*self.whole.context(self._context, own), text])
            if text and self.in_force[self.whole.documents[own[0]]]
            else ""
            for text, own in zip(texts, self._owners, strict=True)
        ]
