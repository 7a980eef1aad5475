"""Finding known phrases in a text: leftmost, then longest, and never overlapping."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.corpus.phrases import PhraseTrie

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
    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._phrases = list(phrases)
        self._words = [phrase_words(phrase.text) for phrase in self._phrases]
        self._trie = PhraseTrie([word.casefold() for word in words] for words in self._words)

    def find(self, texts: Iterable[str]) -> Iterator[Found]:
        """Every match, by text and then by place."""
        for index, text in enumerate(texts if self._phrases else ()):
            spaced = _spaced(text)
            matches = list(self._trie.matches(spaced.casefold().split()))
            written, longest = spaced.split() if matches else [], {}
            for start, end, alike in matches:
                if meanings := self._meanings(alike, written[start:end]):
                    longest[start] = Found(index, written[start:end], meanings)
            free = 0
            for start, found in longest.items():
                if start >= free:
                    free = start + len(found.words)
                    yield found

    def find_in(self, text: str) -> Iterator[Found]:
        return self.find([text])

    def _meanings(self, alike: Iterable[int], written: list[str]) -> list[int]:
        fitting = (n for n in alike if not self._phrases[n].case_sensitive or self._words[n] == written)
        return sorted({self._phrases[n].meaning for n in fitting})


def _spaced(text: str) -> str:
    # Translating bytes is several times as quick as a pattern, and nearly all of a corpus is ASCII.
    if not text.isascii():
        text = _WIDE_NON_WORD.sub(" ", unicodedata.normalize("NFKC", text))
    return text.encode().translate(_ASCII).replace(b".", b" . ").decode()
