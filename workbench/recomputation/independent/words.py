"""Text to terms."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

import Stemmer

_PATTERNS = {"plain": re.compile(r"[^\W_]{2,}"), "english": re.compile(r"[0-9]+(?:\.[0-9]+)+|[^\W_]{2,}")}


class Tokeniser:
    def __init__(self, name: str, stop_list: Iterable[str]) -> None:
        self._pattern = _PATTERNS[name]
        self._english = name == "english"
        self._stem = cache(Stemmer.Stemmer("english").stemWord) if self._english else str
        self._stopped = {word for entry in stop_list for word in self._words(entry)}

    def question(self, text: str) -> list[str]:
        """In order, with repeats."""
        return [self._stem(word) for word in self._words(text) if word not in self._stopped]

    def unit(self, text: str) -> list[str]:
        return self.question(text) if self._english else self._words(text)

    def _words(self, text: str) -> list[str]:
        bare = unicodedata.normalize("NFKD", text)
        for mark in [each for each in set(bare) if unicodedata.category(each).startswith("M")]:
            bare = bare.replace(mark, "")
        return [word.lower() for word in self._pattern.findall(bare)]
