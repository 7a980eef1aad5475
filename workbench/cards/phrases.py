"""Finding known phrases in a text: leftmost, then longest, and never overlapping."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

#: A phrase does not run across these: "a pension. Credit is due" does not name Pension Credit.
_STOPS = ".,;:?!"
_ASCII = bytes(c if c > 127 or chr(c).isalnum() else ord("." if chr(c) in _STOPS else " ") for c in range(256))
_WIDE_NON_WORD = re.compile(r"[^\x00-\x7f\w]")
#: Texts searched at once, which bounds the memory that a corpus of any size needs.
_BATCH = 500
_SIEVE_BITS = 18
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
#: 2**64 over the golden ratio, which spreads a word's bytes over the top bits of a product.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Phrase(NamedTuple):
    text: str
    case_sensitive: bool
    #: Whatever the caller numbers its meanings by.
    meaning: int


class Found(NamedTuple):
    #: The index of the text.
    text: int
    #: The words as the text has them, without their punctuation.
    words: list[str]
    #: More than one where the phrase is ambiguous.
    meanings: list[int]


def phrase_words(text: str) -> list[str]:
    """The words by which a phrase is matched. Spacing, hyphens, brackets and the style of apostrophe do not count."""
    return _spaced(text).strip(" .").split()


class PhraseFinder:
    """The time that `find` takes grows with the texts, and not with the number of phrases."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._entries: dict[tuple[str, ...], list[tuple[list[str] | None, int]]] = {}
        self._prefixes: set[tuple[str, ...]] = set()
        for phrase in phrases:
            words = phrase_words(phrase.text)
            key = tuple(word.casefold() for word in words)
            self._entries.setdefault(key, []).append((words if phrase.case_sensitive else None, phrase.meaning))
            self._prefixes.update(key[:length] for length in range(1, len(key) + 1))
        self._most_words = max(map(len, self._entries), default=0)
        # A phrase can start only where its first two words stand, or its only word. Arrays sift out the rest of a
        # corpus; a collision of hashes costs one needless look-up.
        self._sieve = np.zeros(1 << _SIEVE_BITS, bool)
        self._sieve[_Words(" ".join(key[0] for key in self._entries if len(key) == 1)).slots()[0]] = True
        self._sieve[_Words(" ".join(" ".join(key[:2]) for key in self._entries if len(key) > 1)).slots()[1][::2]] = True

    def find(self, texts: Iterable[str]) -> Iterator[Found]:
        """Every match, by text and then by place."""
        remaining, done = iter(texts), 0
        while self._entries and (batch := [_spaced(text) for text in islice(remaining, _BATCH)]):
            yield from self._find_in_batch(" | ".join(batch), done)
            done += len(batch)

    def find_in(self, text: str) -> Iterator[Found]:
        """The same for one short text, such as a question, where arrays would cost more than they save."""
        words, free = _spaced(text).split(), 0
        for start, word in enumerate(words):
            may_open = start >= free and (word.casefold(),) in self._prefixes
            if may_open and (found := self._longest(0, words[start : start + self._most_words])):
                free = start + len(found.words)
                yield found

    def _find_in_batch(self, spaced: str, done: int) -> Iterator[Found]:
        written, folded = _Words(spaced), _Words(spaced.casefold())
        singles, pairs = folded.slots()
        starts = np.flatnonzero(self._sieve[singles] | self._sieve[pairs])
        texts = done + np.searchsorted(folded.places_of("|"), starts)
        free = 0
        for start, text in zip(starts.tolist(), texts.tolist(), strict=True):
            if start >= free and (found := self._longest(text, written.take(start, self._most_words))):
                free = start + len(found.words)
                yield found

    def _longest(self, text: int, words: list[str]) -> Found | None:
        longest = None
        key: tuple[str, ...] = ()
        for word in words:
            key += (word.casefold(),)
            if key not in self._prefixes:
                break
            if key in self._entries:
                written = words[: len(key)]
                if meanings := {meaning for exact, meaning in self._entries[key] if exact in (None, written)}:
                    longest = Found(text, written, sorted(meanings))
        return longest


class _Words:
    """The words of a text that has only spaces between them, as offsets and not as objects."""

    def __init__(self, spaced: str) -> None:
        self._data = f" {spaced}{' ' * 8}".encode()
        self._bytes = np.frombuffer(self._data, np.uint8)
        filled = self._bytes != ord(" ")
        edges = np.flatnonzero(filled[1:] != filled[:-1]) + 1
        self._starts, self._ends = edges[::2], edges[1::2]

    def take(self, first: int, count: int) -> list[str]:
        return self._data[self._starts[first] : self._ends[min(first + count, len(self._ends)) - 1]].decode().split()

    def places_of(self, mark: str) -> NDArray[np.int64]:
        return np.flatnonzero(self._bytes[self._starts] == ord(mark))

    def slots(self) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        """A place in the sieve for each word, by its first eight bytes, and one for it with the next word."""
        eights = np.ndarray((len(self._data) - 7,), "<u8", self._data, strides=(1,))[self._starts]
        singles = (eights & _MASKS[np.minimum(self._ends - self._starts, 8)]) * _MIXER
        pairs = (singles + np.roll(singles, -1) // np.uint64(3)) * _MIXER
        return singles >> np.uint64(64 - _SIEVE_BITS), pairs >> np.uint64(64 - _SIEVE_BITS)


def _spaced(text: str) -> str:
    # Translating bytes is several times as quick as a pattern, and nearly all of a corpus is ASCII.
    if not text.isascii():
        text = _WIDE_NON_WORD.sub(" ", unicodedata.normalize("NFKC", text))
    return text.encode().translate(_ASCII).replace(b".", b" . ").decode()
