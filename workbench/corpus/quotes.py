"""Finding quoted text in a snapshot, despite spacing, hyphens at line ends and the style of quotation marks.

Both sides are *folded*: spaces and hyphens go, every quotation mark becomes `'`, and ligatures and accents are spelt
out. Case counts. A place found in the folded text is then carried back to byte offsets on the pages.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate, islice, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.store.snapshot import RUNNING, Snapshot

#: A document's id, a one-based page, and UTF-8 byte offsets into that page, end excluded.
PageSpan = tuple[str, int, int, int]
#: Where a text stands: a span for each stretch of it, in reading order.
Place = list[PageSpan]

_HYPHENS = "-\u00ad\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
_MARKS = '"`‘’‚‛“”„‟«»‹›′″´'
_ASCII_DROPPED = bytes(code for code in range(128) if chr(code).isspace()) + b"-"
_ASCII_MARKS = bytes.maketrans(b'"`', b"''")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
#: Folding drops hyphens, so figures are compared apart: "1-2" is not "12", nor "-5" "5".
_FIGURE = re.compile(rf"([{_HYPHENS}]?)(\d+)")
#: The whole corpus is indexed in blocks of this many folded bytes, each read as one number.
_BLOCK = 8
#: A text that is not found is looked for in runs of this many folded bytes, each in at most so many places.
_RUN, _RUN_PLACES = 10, 50


class Near(NamedTuple):
    """Text that resembles a quotation."""

    place: Place
    text: str


class Quotes:
    """Finds texts in one snapshot. Make it once: the first search folds the corpus, and later ones are quick.

    >>> Quotes(snapshot).find("a “temporary” absence", "manual")
    [[('manual', 3, 120, 142)]]
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def find(self, text: str, document_id: str | None = None, *, most: int = 10) -> list[Place]:
        """Up to `most` places of the text, in the corpus's order: in one document, or in all. None for a blank text.

        A text may run over pages, with or without the running headers between them. A place that begins or ends
        within a word counts only where there is no other.
        """
        if not fold(text):
            return []
        return self._pages.find(text, document_id, most) or self._units.find(text, document_id, most)

    def nearest(self, text: str, document_id: str | None = None, *, most: int = 3) -> list[Near]:
        """The places that share most of the text's wording, best first, for a message about one that was not found."""
        return self._pages.nearest(fold(text), document_id, most)

    @cached_property
    def _pages(self) -> "_Stream":
        pages = enumerate(self._snapshot.pages.tolist())
        return _Stream(self._snapshot, [(row, 0, end - start) for row, (_, _, start, end) in pages])

    @cached_property
    def _units(self) -> "_Stream":
        """The text as the units have it: without running headers, and with each footnote beside its paragraph."""
        flags = self._snapshot.column("flags")
        spans = self._snapshot.span_table.tolist()
        return _Stream(self._snapshot, [(row, a, b) for unit, row, a, b in spans if RUNNING not in flags[unit]])


def fold(text: str) -> bytes:
    """What is compared of a text."""
    spelt = text if text.isascii() else _BEYOND_ASCII.sub(lambda found: _fold_character(found[0]), text)
    return spelt.encode(errors="replace").translate(_ASCII_MARKS, _ASCII_DROPPED)


@cache
def _fold_character(character: str) -> str:
    if character in _MARKS:
        return "'"
    if character in _HYPHENS or character.isspace() or unicodedata.category(character) == "Cf":
        return ""
    return unicodedata.normalize("NFKD", character)


class _Stream:
    """Stretches of pages, folded and put end to end by document. Each is a row of `Snapshot.pages`, start and end."""

    def __init__(self, snapshot: Snapshot, stretches: list[tuple[int, int, int]]) -> None:
        self._snapshot, self._pages = snapshot, snapshot.pages.tolist()
        self._stretches = sorted(stretches, key=lambda stretch: self._pages[stretch[0]][0])
        self._documents = [self._pages[row][0] for row, _, _ in self._stretches]
        self._numbers = {document.document_id: number for number, document in enumerate(snapshot.documents)}
        folded = [fold(self._text(*stretch)) for stretch in self._stretches]
        self._folded, self._starts = b"".join(folded), [0, *accumulate(map(len, folded))]
        self._characters = lru_cache(4096)(self._characters_of)

    def find(self, text: str, document_id: str | None, most: int) -> list[Place]:
        wanted, figures = fold(text), _figures(text)
        whole: list[Place] = []
        within_words: list[Place] = []
        for start in self._occurrences(wanted, document_id):
            if not self._reads_on(start, start + len(wanted)):
                continue
            spans = self._widened(self._spans(start, start + len(wanted)), text)
            if _figures("".join(self._text(*span) for span in spans)) == figures:
                (within_words if self._splits_a_word(spans) else whole).append(self._place(spans))
            if len(whole) == most:
                break
        return whole or within_words[:most]

    def nearest(self, wanted: bytes, document_id: str | None, most: int) -> list[Near]:
        """Each run of the text that occurs votes for the place where the text would then begin."""
        bounds, votes = self._bounds(document_id), Counter[int]()
        for offset in range(0, max(1, len(wanted) - _RUN + 1), max(1, len(wanted) // 100)) if wanted else ():
            found = islice(self._scan(wanted[offset : offset + _RUN], *bounds), _RUN_PLACES)
            votes.update(max(bounds[0], start - offset) for start in found)
        starts: list[int] = []
        for start, _ in votes.most_common():
            if len(starts) < most and all(abs(start - other) >= len(wanted) for other in starts):
                starts.append(start)
        places = [self._spans(start, min(start + len(wanted), bounds[1])) for start in starts]
        return [Near(self._place(spans), " ".join(self._text(*span) for span in spans)) for spans in places]

    def _bounds(self, document_id: str | None) -> tuple[int, int]:
        if document_id is None:
            return 0, len(self._folded)
        number = self._numbers.get(document_id, -1)
        return self._starts[bisect_left(self._documents, number)], self._starts[bisect_right(self._documents, number)]

    def _occurrences(self, wanted: bytes, document_id: str | None) -> Iterator[int]:
        if document_id is not None or len(wanted) < 2 * _BLOCK:
            return self._scan(wanted, *self._bounds(document_id))
        # However the text lies against the blocks, it holds whole ones. For each alignment, the rarest is looked up.
        blocks, order = self._index
        candidates = []
        for shift in range(_BLOCK):
            own = np.frombuffer(wanted, "<u8", (len(wanted) - shift) // _BLOCK, shift)
            first, last = blocks.searchsorted(own, "left"), blocks.searchsorted(own, "right")
            rarest = int((last - first).argmin())
            candidates += ((order[first[rarest] : last[rarest]] - rarest) * _BLOCK - shift).tolist()
        return (start for start in sorted(candidates) if start >= 0 and self._folded.startswith(wanted, start))

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        blocks = np.frombuffer(self._folded, "<u8", len(self._folded) // _BLOCK)
        order = blocks.argsort()
        return blocks[order], order

    def _scan(self, wanted: bytes, start: int, end: int) -> Iterator[int]:
        while (start := self._folded.find(wanted, start, end)) >= 0:
            yield start
            start += 1

    def _stretch_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _reads_on(self, start: int, end: int) -> bool:
        """No text runs into another document, or from one passage to the next where they only share a file."""
        first, last = self._stretch_at(start), self._stretch_at(end - 1)
        if self._documents[first] != self._documents[last]:
            return False
        same_page = self._stretches[first][0] == self._stretches[last][0]
        return same_page or self._snapshot.documents[self._documents[first]].continuous

    def _spans(self, start: int, end: int) -> list[tuple[int, int, int]]:
        """The source of some folded bytes, with neighbouring stretches joined."""
        first, last = self._stretch_at(start), self._stretch_at(end - 1)
        spans: list[tuple[int, int, int]] = []
        for index in range(first, last + 1):
            row, begin, stop = self._stretches[index]
            if index in (first, last):
                folded_ends, offsets = self._characters(index)
                if index == last:
                    stop = int(offsets[folded_ends.searchsorted(end - self._starts[index], "left") + 1])
                if index == first:
                    begin = int(offsets[folded_ends.searchsorted(start - self._starts[index], "right")])
            if spans and spans[-1][0] == row and spans[-1][2] == begin:
                begin = spans.pop()[1]
            if begin < stop:
                spans.append((row, begin, stop))
        return spans

    def _characters_of(self, index: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Where each character of a stretch ends when folded; and where each begins on its page, and then the end."""
        codes = np.frombuffer(self._text(*self._stretches[index]).encode("utf-32-le"), "<u4")
        distinct, which = np.unique(codes, return_inverse=True)
        sizes = np.array([(len(fold(chr(code))), len(chr(code).encode())) for code in distinct.tolist()])[which]
        offsets = np.cumsum(np.append(self._stretches[index][1], sizes[:, 1]), dtype=np.int32)
        return np.cumsum(sizes[:, 0], dtype=np.int32), offsets

    def _widened(self, spans: list[tuple[int, int, int]], text: str) -> list[tuple[int, int, int]]:
        """Takes in what folding dropped at the text's ends, such as a list's dash, as far as the page has it too."""
        opening = "".join(takewhile(lambda character: not fold(character), text))[::-1]
        closing = "".join(takewhile(lambda character: not fold(character), reversed(text)))[::-1]
        before, after = self._around(spans, max(len(opening), len(closing)))
        row, start, end = spans[0]
        spans[0] = (row, start - _shared_bytes(opening, before[::-1]), end)
        row, start, end = spans[-1]
        spans[-1] = (row, start, end + _shared_bytes(closing, after))
        return spans

    def _splits_a_word(self, spans: list[tuple[int, int, int]]) -> bool:
        before, after = self._around(spans, 1)
        pairs = (before[-1:] + self._text(*spans[0])[0], self._text(*spans[-1])[-1] + after[:1])
        # Chinese and Japanese have no spaces, so only letters with case, and digits, can be said to run together.
        return any(len(pair) == 2 and all(c.isdigit() or c.lower() != c.upper() for c in pair) for pair in pairs)

    def _around(self, spans: list[tuple[int, int, int]], characters: int) -> tuple[str, str]:
        """At least so many characters before and after the spans, where their pages have them."""
        (first, start, _), (last, _, end), reach = spans[0], spans[-1], 4 * characters
        return self._text(first, max(0, start - reach), start), self._text(last, end, end + reach)

    def _text(self, row: int, start: int, end: int) -> str:
        _, _, page_start, page_end = self._pages[row]
        return self._snapshot.text_bytes[page_start + start : min(page_start + end, page_end)].decode(errors="ignore")

    def _place(self, spans: list[tuple[int, int, int]]) -> Place:
        documents, pages = self._snapshot.documents, self._pages
        return [(documents[pages[row][0]].document_id, pages[row][1], start, end) for row, start, end in spans]


def _shared_bytes(quoted: str, page: str) -> int:
    """The UTF-8 length on the page of the characters with which both begin. Any hyphen or dash stands for another."""
    pairs = zip(quoted, page, strict=False)
    shared = takewhile(lambda pair: pair[0] == pair[1] or set(pair) <= set(_HYPHENS), pairs)
    return sum(len(character.encode()) for _, character in shared)


def _figures(text: str) -> list[tuple[bool, str]]:
    packed = unicodedata.normalize("NFKD", "".join(text.split()))
    return [(bool(hyphen), digits) for hyphen, digits in _FIGURE.findall(packed)]
