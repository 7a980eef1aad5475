"""The words of a PDF page, and the rows that they form.

Lengths are in points, measured along and down the text. An em is the size of the type.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

#: Ems by which the baselines of one line may differ.
SAME_LINE = 0.5
#: Ems of white that part two cells of a table. A space is about a quarter.
WIDE = 1.2

CAPTION = re.compile(r"(?:table|figure|fig\.|diagram|notes?|example)\b(?:\s+[A-Z]?\d|\s*:|$)", re.IGNORECASE)


class Word(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    #: Its place in the order in which the page is drawn, which is mostly the order in which it was written.
    drawn: int = 0


Row = list[Word]


class Line(NamedTuple):
    words: Sequence[Word]
    #: Where the line's column begins, counted from where the page's text begins.
    shift: float = 0.0
    #: Its words may belong to two texts that stand side by side.
    doubtful: bool = False
    footnote: bool = False

    @property
    def main(self) -> Word:
        """The word whose type and baseline stand for the line's."""
        return max(self.words, key=lambda word: len(word.text))

    @property
    def text(self) -> str:
        return text_of(self.words)


class Page(NamedTuple):
    #: The lines of each direction of text, the upright ones first.
    directions: Sequence[Sequence[Line]]
    top: float
    bottom: float


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def is_wide(before: Word, word: Word) -> bool:
    return word.left - before.right > WIDE * max(before.size, word.size)


def cells(row: Sequence[Word]) -> list[Row]:
    """The parts of a row between its wide gaps."""
    found = [[row[0]]]
    for before, word in pairwise(row):
        if is_wide(before, word):
            found.append([])
        found[-1].append(word)
    return found


def has_cells(row: Sequence[Word]) -> bool:
    """A wide gap parts the cells of a table, unless it only follows a number or a bullet."""
    numbered = len(row[0].text) <= 2 or not row[0].text.isalpha()
    return any(is_wide(before, word) for before, word in pairwise(row[numbered:]))


def rows_of(words: Sequence[Word]) -> list[Row]:
    """Top to bottom, and each from left to right."""
    rows: list[Row] = []
    anchor = None
    for word in sorted(words, key=lambda word: (word.baseline, word.left)):
        if anchor is None or _is_below(word, anchor) or _is_under(word, rows[-1]):
            rows.append([])
            anchor = word
        elif word.size > anchor.size:
            anchor = word
        rows[-1].append(word)
    return [_without_overprints(sorted(row, key=lambda word: word.left)) for row in rows]


def _is_below(word: Word, anchor: Word) -> bool:
    """Whether a word is on a lower line. The tolerance is capped, so that a drop cap does not merge nearby lines."""
    smaller, larger = sorted((word.size, anchor.size))
    return word.baseline - anchor.baseline > SAME_LINE * min(larger, 1.6 * smaller)


def _is_under(word: Word, row: Row) -> bool:
    """Whether a word is a full line below the row's first, so that large type between two lines cannot merge them."""
    return word.baseline - row[0].baseline > 0.9 * word.size and word.size <= 1.1 * row[0].size


def _without_overprints(row: Row) -> Row:
    """Some programs make bold type by printing a word twice."""
    return row[:1] + [b for a, b in pairwise(row) if a.text != b.text or b.left - a.left > 0.1 * b.size]
