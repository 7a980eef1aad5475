"""Memos: which paragraphs of a memo update a rule that points to it, or that it lists as annotated."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.corpus.directory import Directory, number_key
from workbench.corpus.languages import manuals
from workbench.store.links import Link

#: Where a memo does not say which of its paragraphs concern a rule, this many of the most alike are taken,
#: if they are at least this alike, as a share of the best. A whole memo would fill a package.
MAX_PARAGRAPHS, MIN_LIKENESS = 3, 0.5

_ANNOTATES = re.compile(rf"\b(?:{manuals.ANNOTATES})\b", re.IGNORECASE)
_ANNOTATIONS = re.compile(rf"{manuals.ANNOTATIONS_HEADING}\b", re.IGNORECASE)
_OWN_PARAGRAPHS = re.compile(rf"\s*\({manuals.OWN_PARAGRAPHS}\s*([^()]+)\)", re.IGNORECASE)
_NUMBER_OR_RANGE = re.compile(r"(\d+(?:\.\d+)*)(?:\s*(?:[-–]|to)\s*(\d+(?:\.\d+)*))?")


class Pointer(NamedTuple):
    """A rule says "[See Memo 09-25]"."""

    rule: int
    memo: int
    cited: str


class Mention(NamedTuple):
    """A citation of rules in a memo. One outside the list of annotations is no update, but helps to locate one."""

    position: int
    link: Link
    #: It stands in the list of annotations, and so is an update.
    annotated: bool
    #: The text after it, which in that list may name the memo's paragraphs: "(Para 15-17)".
    after: str


def annotations_start(text: str, headings: Sequence[str]) -> int:
    """Where a unit of a memo begins to list the paragraphs that the memo annotates. Its end, if it does not."""
    if match := _ANNOTATES.search(text):
        return match.start()
    return 0 if any(map(_ANNOTATIONS.match, headings)) else len(text)


class Updates:
    """Gathers what rules and memos say of each other, and then gives one link for each rule and memo."""

    def __init__(self, directory: Directory, text_of: Callable[[int], str]) -> None:
        self._directory = directory
        self._text_of = text_of
        self._links: dict[tuple[int, int], Link] = {}
        self._stated: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._lists: set[int] = set()
        self._weights: dict[int, dict[int, dict[str, float]]] = {}

    def add(self, pointers: Iterable[Pointer], mentions: Iterable[Mention]) -> None:
        for rule, memo, cited in pointers:
            self._links[rule, memo] = Link("update", "memo", "resolved", cited)
        for mention in mentions:
            self._add_mention(*mention)

    def _add_mention(self, position: int, link: Link, annotated: bool, after: str) -> None:
        directory, memo = self._directory, self._directory.documents[position]
        if annotated:
            self._lists.add(position)
        if link.status != "resolved" or link.form not in ("paragraph", "range", "et seq"):
            return
        paragraphs = self._named(memo, after) if annotated else [position]
        for rule in link.targets:
            if directory.documents[rule] != memo:
                self._stated[rule, memo] += paragraphs
                if annotated:
                    self._links.setdefault((rule, memo), Link("update", "annotation", "resolved", link.cited))

    def _named(self, memo: int, after: str) -> list[int]:
        match = _OWN_PARAGRAPHS.match(after)
        return [
            position
            for first, last in _NUMBER_OR_RANGE.findall(match[1] if match else "")
            for opening in self._directory.holders(number_key(first)).get(memo, ())[:1]
            for position in self._directory.between(opening, number_key(last or first))
        ]

    def links(self) -> Iterator[tuple[int, Link]]:
        for (rule, memo), link in self._links.items():
            targets = self._stated.get((rule, memo)) or self._most_alike(rule, memo) or self._directory.units[memo][:1]
            yield rule, link._replace(targets=tuple(dict.fromkeys(targets)))

    def _most_alike(self, rule: int, memo: int) -> list[int]:
        if memo not in self._weights:
            self._weights[memo] = self._weigh(memo)
        words = self._words(rule)
        likeness = {
            position: round(math.fsum(weights.get(word, 0) * math.log1p(count) for word, count in words.items()), 9)
            for position, weights in self._weights[memo].items()
        }
        best = sorted(likeness, key=lambda position: -likeness[position])[:MAX_PARAGRAPHS]
        return [position for position in best if likeness[position] >= MIN_LIKENESS * likeness[best[0]]]

    def _weigh(self, memo: int) -> dict[int, dict[str, float]]:
        """A tf-idf vector of length 1 for each numbered paragraph, or for each unit where there are none."""
        units = [p for p in self._directory.readable(self._directory.units[memo]) if p not in self._lists]
        counts = {p: self._words(p) for p in [p for p in units if self._directory.labels[p]] or units}
        spread = Counter(word for words in counts.values() for word in words)
        vectors = {}
        for position, words in counts.items():
            vector = {word: math.log1p(n) * math.log((1 + len(counts)) / spread[word]) for word, n in words.items()}
            length = math.hypot(*vector.values())
            vectors[position] = {word: weight / length for word, weight in vector.items()}
        return vectors

    def _words(self, position: int) -> Counter[str]:
        """Six letters of each longer word stand in for its stem."""
        text = " ".join([*self._directory.paths[position], self._text_of(position)])
        return Counter(word[:6] for word in re.findall(r"[^\W\d_]{4,}", text.lower()))
