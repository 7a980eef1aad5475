"""What arms search: a snapshot with its cards and vocabulary, analysed and indexed when first needed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from workbench.corpus.cuts.kinds import Outline, SectionCut, SentenceCut, UnitCut, WindowCut
from workbench.ranking.analyzers import STAGES, Analyzer, AnalyzerName, make_analyzer, mend
from workbench.ranking.index import Field
from workbench.ranking.languages import RESPELT_BEFORE_CUTTING, WITHOUT_MARKS, respell
from workbench.ranking.postings import Postings, postings_of
from workbench.ranking.stopwords import StopLists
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

#: What is indexed before each chunk's own text.
Context = list[Literal["title", "scope", "headings"]]
_CONTEXT_FIELDS = {"title": ("title",), "scope": ("scope",), "headings": ("section", "heading")}
_BREAK = re.compile(rb"-[\r\n]").search


class Collection:
    """Its chunks are the snapshot's units; `over` gives others. Every arm over it shares its analysis and indexes."""

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        structural: StructuralCards,
        semantic: SemanticCards | None,
        vocabulary: Vocabulary,
        stopwords: StopLists,
        analyzer_version: int = STAGES["analyzer"],
    ) -> None:
        self.store = store
        self.snapshot = snapshot
        self.cut = Cut(snapshot)
        self.structural = structural
        self.semantic = semantic
        self.vocabulary = vocabulary
        self.stopwords, self.analyzer_version = stopwords, analyzer_version
        #: For each document, whether it is searched. Only `within` leaves any out.
        self.in_force: NDArray[np.bool_] = np.ones(len(snapshot.documents), bool)
        self.is_whole = True
        self._analyzers: dict[AnalyzerName, Analyzer] = {}
        self._tokens: dict[tuple[str, str], Tokens] = {}
        self._fields: dict[tuple[str, AnalyzerName], Field] = {}
        self._concepts: dict[str, Postings] = {}
        self._cuts: dict[object, Cut] = {UnitCut(): self.cut}
        self._others: dict[tuple[Cut, tuple[str, ...]], Collection] = {(self.cut, ()): self}

    def __len__(self) -> int:
        return len(self.cut)

    def over(self, cut: Cut, context: Context) -> Collection:
        """The same text in other chunks, or with a context before each."""
        fields = context_fields(context)
        if (cut, fields) not in self._others:
            self._others[cut, fields] = _Chunks(self, cut, fields)
        return self._others[cut, fields]

    def within(self, in_force: NDArray[np.bool_], vocabulary: Vocabulary) -> Collection:
        """As if the corpus held only some documents, with the vocabulary that was found in those."""
        return _Within(self, in_force, vocabulary)

    @property
    def every_edition(self) -> Collection:
        """With the documents that `within` left out."""
        return self

    def owners(self, cut: Cut, chunk: int) -> list[int]:
        """The units whose cards describe a chunk: the passages that it overlaps, or else all that it overlaps."""
        return [unit for unit in cut.units[chunk] if self.is_passage[unit]] or cut.units[chunk]

    def card_of(self, name: str, owners: Sequence[int]) -> str:
        """The distinct values that some units have in a field, a line each."""
        values = self.card_field(name)
        return "\n".join(filter(None, dict.fromkeys(values[unit] for unit in owners)))

    def text_in_context(self, cut: Cut, chunk: int, context: Context) -> str:
        lines = (self.card_of(name, self.owners(cut, chunk)) for name in context_fields(context))
        return "\n".join([*filter(None, lines), cut.text(chunk).decode()])

    def cut_by(self, settings: UnitCut | SectionCut | WindowCut | SentenceCut) -> Cut:
        if settings not in self._cuts:
            self._cuts[settings] = settings.apply(self.outline)
        return self._cuts[settings]

    def save_cut(self, cut: Cut) -> str:
        digest = cut.save()
        self._cuts.setdefault(digest, cut)
        return digest

    def stored_cut(self, digest: str) -> Cut:
        """Arms with equal cuts get one object, which is how a fusion knows that their chunks are the same."""
        if digest not in self._cuts:
            self._cuts[digest] = Cut.load(self.snapshot, digest)
        return self._cuts[digest]

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.snapshot, self.structural.unit_sections, self.is_passage)

    @property
    def documents(self) -> NDArray[np.int64]:
        """For each chunk, its index into the snapshot's documents."""
        return self.snapshot.unit_documents

    @property
    def sections(self) -> NDArray[np.int64]:
        """For each chunk, the number of its section."""
        return self.structural.unit_sections

    def texts(self) -> Iterable[bytes]:
        """What is indexed of each chunk."""
        return self.cut.texts()

    def analyzer(self, name: AnalyzerName) -> Analyzer:
        if name not in self._analyzers:
            stopwords = self.stopwords[name] if isinstance(self.stopwords, Mapping) else self.stopwords
            self._analyzers[name] = make_analyzer(name, stopwords, self.analyzer_version)
        return self._analyzers[name]

    def asks_something(self, question: str) -> bool:
        """Whether it has more than stop words: in a language that the protocol names, or else under `plain`."""
        names = self.stopwords if isinstance(self.stopwords, Mapping) else ()
        languages = [name for name in names if name not in WITHOUT_MARKS] or ["plain"]
        return any(self.analyzer(cast(AnalyzerName, name)).question_terms(question) for name in languages)

    def field(self, name: str, analyzer: AnalyzerName) -> Field:
        """The index of `text`, or of a field of the cards."""
        spelling = analyzer if analyzer in RESPELT_BEFORE_CUTTING else ""
        if (name, spelling) not in self._tokens:
            texts = self._texts(name)
            if self.analyzer_version > 1:
                # The analyzer sees one token at a time, so it cannot mend what spans a line's end or is respelt.
                texts = (mend(text.decode()).encode() if spelling or _BREAK(text) else text for text in texts)
            texts = (respell(text.decode(), spelling).encode() if spelling else text for text in texts)
            self._tokens[name, spelling] = Tokens(texts, len(self))
        if (name, analyzer) not in self._fields:
            self._fields[name, analyzer] = Field(self._tokens[name, spelling], self.analyzer(analyzer))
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
                self._concepts[name] = self._by_concept(self._text_concepts(), len(self))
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
        """For each unit, False if its role is in `SIGNPOST_ROLES`. A row of a table of passages is always True."""
        ready_cut = np.array([document.ready_cut for document in self.snapshot.documents], bool)
        passages = ready_cut[self.snapshot.unit_documents]
        if not ready_cut.all():
            passages[np.setdiff1d(np.arange(len(self)), self.signposts)] = True
        return passages

    def _texts(self, name: str) -> Iterable[bytes]:
        return self.texts() if name == "text" else map(str.encode, self.card_field(name))

    def _text_concepts(self) -> NDArray[np.int32]:
        return self.vocabulary.unit_concepts

    def _by_concept(self, mentions: NDArray[np.int32], columns: int) -> Postings:
        holders, numbers, counts = mentions.T
        return postings_of((counts, (numbers, holders)), shape=(len(self.vocabulary.concepts), columns))


class _Within(Collection):
    """The units of the other documents keep their positions, as blank signposts, which count in no statistic."""

    def __init__(self, whole: Collection, in_force: NDArray[np.bool_], vocabulary: Vocabulary) -> None:
        super().__init__(
            whole.store,
            whole.snapshot,
            whole.structural,
            whole.semantic,
            vocabulary,
            whole.stopwords,
            whole.analyzer_version,
        )
        self.cut, self.in_force, self.is_whole = whole.cut, in_force, False
        self._cuts, self._analyzers, self._others = whole._cuts, whole._analyzers, {(self.cut, ()): self}
        self._whole, self._kept = whole, in_force[whole.documents]
        self._cards: dict[str, Sequence[str]] = {}

    @property
    def every_edition(self) -> Collection:
        return self._whole

    @cached_property
    def outline(self) -> Outline:
        return self._whole.outline

    def texts(self) -> Iterable[bytes]:
        return (text if kept else b"" for text, kept in zip(self._whole.texts(), self._kept, strict=True))

    def card_field(self, name: str) -> Sequence[str]:
        if name not in self._cards:
            cards = zip(self._whole.card_field(name), self._kept, strict=True)
            self._cards[name] = [card if kept else "" for card, kept in cards]
        return self._cards[name]

    @cached_property
    def signposts(self) -> NDArray[np.int64]:
        return np.union1d(self._whole.signposts, np.flatnonzero(~self._kept))

    @cached_property
    def is_passage(self) -> NDArray[np.bool_]:
        return self._whole.is_passage & self._kept


class _Chunks(Collection):
    def __init__(self, units: Collection, cut: Cut, context: Sequence[str]) -> None:
        super().__init__(
            units.store,
            units.snapshot,
            units.structural,
            units.semantic,
            units.vocabulary,
            units.stopwords,
            units.analyzer_version,
        )
        self.cut, self._units, self._context, self._analyzers = cut, units, context, units._analyzers
        self.in_force, self.is_whole = units.in_force, units.is_whole
        self._owners = [units.owners(cut, chunk) for chunk in range(len(cut))]
        self._firsts = np.array([own[0] for own in self._owners], np.int64)
        self._cards: dict[str, Sequence[str]] = {}

    @cached_property
    def documents(self) -> NDArray[np.int64]:
        return self._units.documents[self._firsts]

    @cached_property
    def sections(self) -> NDArray[np.int64]:
        return self._units.sections[self._firsts]

    def texts(self) -> Iterable[bytes]:
        for text, *context in zip(self._own_texts(), *map(self.card_field, self._context), strict=True):
            yield b"\n".join([*(each.encode() for each in context if each), text]) if text else b""

    def card_field(self, name: str) -> Sequence[str]:
        if name not in self._cards:
            self._cards[name] = [self._units.card_of(name, own) for own in self._owners]
        return self._cards[name]

    @cached_property
    def signposts(self) -> NDArray[np.int64]:
        signposts = set(self._units.signposts.tolist())
        return np.flatnonzero([signposts.issuperset(own) for own in self._owners])

    @cached_property
    def is_passage(self) -> NDArray[np.bool_]:
        return self._units.is_passage[self._firsts]

    def _text_concepts(self) -> NDArray[np.int32]:
        return (
            self.vocabulary.unit_concepts
            if self.cut.is_units
            else self.vocabulary.count(map(bytes.decode, self._own_texts()))
        )

    def _own_texts(self) -> Iterable[bytes]:
        kept = self.in_force[self.documents].tolist()
        return (text if counts else b"" for text, counts in zip(self.cut.texts(), kept, strict=True))


def context_fields(context: Context) -> tuple[str, ...]:
    return tuple(field for name, own in _CONTEXT_FIELDS.items() if name in context for field in own)


def context_in_words(context: Context) -> list[str]:
    """A phrase of an arm's description, or none."""
    if not context:
        return []
    *others, last = context
    return [f"with the {', '.join(others)}{' and ' if others else ''}{last} put before each"]
