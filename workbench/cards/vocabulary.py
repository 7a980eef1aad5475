"""The governed vocabulary: concepts, the phrases that name them, and the concepts of each unit."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.cards.abbreviations import find_abbreviations
from workbench.cards.citations import without_citations
from workbench.cards.concepts import Concept, phrases_of, read_concepts, with_abbreviations
from workbench.cards.phrases import PhraseFinder
from workbench.progress import track
from workbench.store.digests import Digest
from workbench.store.records import Stored
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store

_INT = np.dtype("<i4")


class Mention(NamedTuple):
    phrase: str
    concept: Concept


class Ambiguity(NamedTuple):
    """A phrase with several meanings. It resolves to none of them."""

    phrase: str
    meanings: Sequence[Concept]


class Resolution(NamedTuple):
    """What a text names, in order of first appearance and without repeats."""

    mentions: Sequence[Mention]
    ambiguous: Sequence[Ambiguity]

    @property
    def concepts(self) -> list[Concept]:
        return list({mention.concept.concept_id: mention.concept for mention in self.mentions}.values())


class VocabularyIndex(Stored):
    """The stored record of a vocabulary. Its digest identifies the vocabulary."""

    concepts: Digest
    unit_concepts: Digest


class Vocabulary:
    """A frozen vocabulary. A concept's *number* is its index in `concepts`."""

    def __init__(self, store: Store, digest: str) -> None:
        self.store = store
        self.digest = digest
        self._index = VocabularyIndex.from_bytes(store.get(digest, "vocabulary"), "The vocabulary")

    @cached_property
    def concepts(self) -> Sequence[Concept]:
        return [Concept.model_validate(row) for row in self.store.get_json(self._index.concepts, "concepts")]

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each concept's number by its id."""
        return {concept.concept_id: number for number, concept in enumerate(self.concepts)}

    @cached_property
    def unit_concepts(self) -> NDArray[np.int32]:
        """A row for each concept in each unit's text, citations apart: position, concept number, mentions. Sorted."""
        return np.frombuffer(self.store.get(self._index.unit_concepts, "concepts of units"), _INT).reshape(-1, 3)

    def concepts_of(self, position: int) -> list[Concept]:
        first, last = np.searchsorted(self._positions, np.array([position, position + 1], _INT))
        return [self.concepts[number] for number in self.unit_concepts[first:last, 1].tolist()]

    def resolve(self, text: str) -> Resolution:
        """The concepts that a text names, by longest match, and the phrases in it that are ambiguous."""
        found = dict.fromkeys((" ".join(words), tuple(meanings)) for _, words, meanings in self._finder.find_in(text))
        named = [(phrase, [self.concepts[number] for number in meanings]) for phrase, meanings in found]
        return Resolution(
            [Mention(phrase, meanings[0]) for phrase, meanings in named if len(meanings) == 1],
            [Ambiguity(phrase, meanings) for phrase, meanings in named if len(meanings) > 1],
        )

    def count(self, texts: Iterable[str]) -> NDArray[np.int32]:
        """Rows like those of `unit_concepts` for any texts, such as a field of the cards."""
        return _count(self._finder, texts)

    @cached_property
    def _finder(self) -> PhraseFinder:
        return PhraseFinder(phrases_of(self.concepts))

    @cached_property
    def _positions(self) -> NDArray[np.int32]:
        return np.ascontiguousarray(self.unit_concepts[:, 0])


def write_vocabulary(
    store: Store, path: Path | None, snapshot: Snapshot, positions: NDArray[np.int64] | None = None
) -> str:
    """Freezes a vocabulary table, if there is one, with the abbreviations that the corpus defines.

    Where the snapshot is a part of another, `positions` are those that its units are stored under.
    """
    concepts = with_abbreviations(read_concepts(path) if path else [], find_abbreviations(snapshot.text_bytes))
    texts = (without_citations(text.decode()) for text in snapshot.search_texts())
    counts = _count(PhraseFinder(phrases_of(concepts)), track(texts, "Finding concepts", len(snapshot)))
    if positions is not None:
        counts[:, 0] = positions[counts[:, 0]]
    index = VocabularyIndex(
        # The long form of an abbreviation is a few words of the source.
        concepts=store.put_json([concept.model_dump() for concept in concepts], "concepts", holds_source_text=True),
        unit_concepts=store.put(counts.tobytes(), "concepts of units"),
    )
    return store.put(index.to_bytes(), "vocabulary")


def _count(finder: PhraseFinder, texts: Iterable[str]) -> NDArray[np.int32]:
    named = ((text, meanings[0]) for text, _, meanings in finder.find(texts) if len(meanings) == 1)
    # One number for a text and a concept, since sorting numbers is far quicker than sorting rows.
    keys, mentions = np.unique(
        np.fromiter((text << 32 | number for text, number in named), np.int64), return_counts=True
    )
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF, mentions]).astype(_INT)
