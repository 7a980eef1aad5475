"""Finding known phrases among the words of a text, in a time that does not grow with the number of phrases."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import AnyStr, Generic

#: Keeps the letters of English, in lower case. Digits go too: a footnote's number clings to the word before it.
_LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in bytes(range(256)).lower())


class PhraseTrie(Generic[AnyStr]):
    """Phrases, each given as its words and known by its index."""

    def __init__(self, phrases: Iterable[Sequence[AnyStr]] = ()) -> None:
        self._following: dict[AnyStr, PhraseTrie[AnyStr]] = {}
        self._ending: list[int] = []
        for index, words in enumerate(phrases):
            node = self
            for word in words:
                node = node._following.setdefault(word, PhraseTrie())
            node._ending.append(index)

    def matches(self, words: Sequence[AnyStr]) -> Iterator[tuple[int, int, list[int]]]:
        """The start and end of each run of words that is a phrase, in order, with the phrases that have those words."""
        openings = self._following
        for start in [place for place, word in enumerate(words) if word in openings]:
            node, end = self, start
            while end < len(words) and words[end] in node._following:
                node, end = node._following[words[end]], end + 1
                if node._ending:
                    yield start, end, node._ending


def words_of(text: bytes) -> list[bytes]:
    return text.translate(_LETTERS).split()


def find_phrases(
    phrases: Sequence[bytes], texts: Sequence[bytes], counts: Callable[[int, int], bool]
) -> Iterator[tuple[int, int]]:
    """The index of each phrase and of each text that has its words in a row, if `counts` accepts the two.

    A phrase hides those of fewer words that it overlaps: "qualifying young person" is no "young person".
    Of phrases with the same words, only the first is found.
    """
    trie = PhraseTrie(map(words_of, phrases))
    for index, text in enumerate(texts):
        by_length = defaultdict(list)
        for start, end, alike in trie.matches(words_of(text)):
            by_length[end - start].append((range(start, end), alike[0]))
        hidden: set[int] = set()
        for length in sorted(by_length, reverse=True):
            visible = [(places, phrase) for places, phrase in by_length[length] if hidden.isdisjoint(places)]
            found = {phrase for phrase in {phrase for _, phrase in visible} if counts(phrase, index)}
            hidden.update(place for places, phrase in visible if phrase in found for place in places)
            yield from ((phrase, index) for phrase in sorted(found))
