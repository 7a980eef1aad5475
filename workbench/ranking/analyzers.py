"""From text to terms."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal

import Stemmer

AnalyzerName = Literal["plain", "english"]

#: The version of each analyzer. A released version keeps its behaviour.
STAGES = {"analyzer": 1}

_WORD = re.compile(r"[^\W_]{2,}")
_NUMBER_OR_WORD = re.compile(r"[0-9]+(?:\.[0-9]+)+|[^\W_]{2,}")


def fold(text: str) -> str:
    """NFKD, without marks."""
    if text.isascii():
        return text
    return "".join([char for char in unicodedata.normalize("NFKD", text) if unicodedata.category(char)[0] != "M"])


class Analyzer:
    """`plain` keeps a unit's words as they are; `english` drops stop words, stems, and keeps 4.2.1 whole."""

    def __init__(self, name: AnalyzerName, stopwords: Iterable[str]) -> None:
        self._pattern = _NUMBER_OR_WORD if name == "english" else _WORD
        # No cache: the index analyses each distinct word once.
        self._stemmer = Stemmer.Stemmer("english", 0) if name == "english" else None
        self._stopwords = frozenset(self.words(" ".join(stopwords)))
        self._questions: dict[str, list[tuple[str, str]]] = {}

    def words(self, text: str) -> list[str]:
        return [word.lower() for word in self._pattern.findall(fold(text))]

    def unit_terms(self, text: str) -> list[str]:
        return self.words(text) if self._stemmer is None else [term for term, _ in self._without_stopwords(text)]

    def question_terms(self, text: str) -> Sequence[tuple[str, str]]:
        """Each word that is not a stop word, in order and with repeats, as its term and the word itself."""
        # Every arm ranks a question and then says what matched, so it is asked for many times.
        if text not in self._questions:
            self._questions[text] = self._without_stopwords(text)
        return self._questions[text]

    def _without_stopwords(self, text: str) -> list[tuple[str, str]]:
        words = [word for word in self.words(text) if word not in self._stopwords]
        return list(zip(self._stemmer.stemWords(words) if self._stemmer else words, words, strict=True))
