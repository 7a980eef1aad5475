"""Finding known phrases in a text: leftmost, then longest, and never overlapping."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import compress, count
from typing import NamedTuple

#: A phrase does not run across these: "a pension. Credit is due" does not name Pension Credit.
_STOPS = ".,;:?!"
_ASCII = bytes(c if c > 127 or chr(c).isalnum() else ord("." if chr(c) in _STOPS else " ") for c in range(256))
_WIDE_NON_WORD = re.compile(r"[^\x00-\x7f\w]")


class Phrase(NamedTuple):
    text: str
    case_sensitive: bool
    #: Whatever the caller numbers its meanings by.
    meaning: int


class Found(NamedTuple):
    #: The words as the text has them, without their punctuation.
    words: list[str]
    #: More than one where the phrase is ambiguous.
    meanings: list[int]


def phrase_words(text: str) -> list[str]:
    """The words by which a phrase is matched. Spacing, hyphens, brackets and the style of apostrophe do not count."""
    return _spaced(text).strip(" .").split()


class PhraseFinder:
    """The time that `find` takes grows with the text, and not with the number of phrases."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._entries: dict[tuple[str, ...], list[tuple[list[str] | None, int]]] = {}
        self._prefixes: set[tuple[str, ...]] = set()
        for phrase in phrases:
            words = phrase_words(phrase.text)
            key = tuple(word.casefold() for word in words)
            self._entries.setdefault(key, []).append((words if phrase.case_sensitive else None, phrase.meaning))
            self._prefixes.update(key[:length] for length in range(1, len(key) + 1))
        self._first_words = {key[0] for key in self._prefixes}

    def find(self, text: str) -> Iterator[Found]:
        spaced = _spaced(text)
        folded = spaced.casefold().split()
        if self._first_words.isdisjoint(folded):
            return
        words, free = spaced.split(), 0
        for start in compress(count(), map(self._first_words.__contains__, folded)):
            if start >= free and (found := self._longest(words, folded, start)):
                free = start + len(found.words)
                yield found

    def _longest(self, words: list[str], folded: list[str], start: int) -> Found | None:
        longest = None
        for end in range(start + 1, len(folded) + 1):
            key = tuple(folded[start:end])
            if key not in self._prefixes:
                break
            if key in self._entries:
                written = words[start:end]
                meanings = {meaning for exact, meaning in self._entries[key] if exact is None or exact == written}
                longest = Found(written, sorted(meanings)) if meanings else longest
        return longest


def _spaced(text: str) -> str:
    # Translating bytes is several times as quick as a pattern, and nearly all of a corpus is ASCII.
    if not text.isascii():
        text = _WIDE_NON_WORD.sub(" ", unicodedata.normalize("NFKC", text))
    return text.encode().translate(_ASCII).replace(b".", b" . ").decode()
