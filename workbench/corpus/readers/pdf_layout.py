"""From the words of a PDF page to its lines in reading order: column by column, and top to bottom in each.

Lengths are in points, measured along and down the text. An em is the size of the type.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

#: Ems by which the baselines of one line may differ. A footnote's number is raised by about a third.
SAME_LINE = 0.5
#: Ems of white that can part two columns. A space is about a quarter.
GUTTER = 0.8
#: Columns are told from a table by their text: each has this many lines of running words that fill it.
PROSE_LINES, PROSE_WORDS, PROSE_FILL = 4, 4, 0.55
#: The narrower of two columns is at least this share of the wider, which may be two columns itself.
BALANCE = 0.4
#: Ems between baselines. Paragraphs are closer than this.
APART = 2.5


class Word(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool


class Line(NamedTuple):
    words: Sequence[Word]
    #: Where the line's column begins, counted from where the page's text begins.
    shift: float = 0.0

    @property
    def main(self) -> Word:
        """The word whose type and baseline stand for the line's."""
        return max(self.words, key=lambda word: len(word.text))


class Page(NamedTuple):
    #: The lines of each direction of text, the upright ones first.
    directions: Sequence[Sequence[Line]]
    top: float
    bottom: float


def lay_out(words: Sequence[Word]) -> list[Line]:
    return list(_in_reading_order(_rows(words), 0.0))


def _rows(words: Sequence[Word]) -> list[list[Word]]:
    rows: list[list[Word]] = []
    anchor = None
    for word in sorted(words, key=lambda word: (word.baseline, word.left)):
        if anchor is None or _is_below(word, anchor):
            rows.append([])
            anchor = word
        elif word.size > anchor.size:
            anchor = word
        rows[-1].append(word)
    return [_without_overprints(sorted(row, key=lambda word: word.left)) for row in rows]


def _is_below(word: Word, anchor: Word) -> bool:
    """The larger type sets the em, but only so far: a dropped capital does not gather the lines beside it."""
    smaller, larger = sorted((word.size, anchor.size))
    return word.baseline - anchor.baseline > SAME_LINE * min(larger, 1.6 * smaller)


def _without_overprints(row: list[Word]) -> list[Word]:
    """Some programs make bold type by printing a word twice."""
    return row[:1] + [b for a, b in pairwise(row) if a.text != b.text or b.left - a.left > 0.1 * b.size]


def _in_reading_order(rows: list[list[Word]], shift: float) -> Iterator[Line]:
    found = _columns(rows)
    if found is None:
        yield from (Line(row, shift) for row in rows)
        return
    start, stop, gutter = found
    left = [word for row in rows[start:stop] for word in row if word.left < gutter]
    right = [word for row in rows[start:stop] for word in row if word.left >= gutter]
    yield from _in_reading_order(rows[:start], shift)
    yield from _in_reading_order(_rows(left), shift)
    yield from _in_reading_order(_rows(right), shift + min(w.left for w in right) - min(w.left for w in left))
    yield from _in_reading_order(rows[stop:], shift)


def _columns(rows: list[list[Word]]) -> tuple[int, int, float] | None:
    """The longest run of rows that a gutter parts into columns of prose, and where the gutter lies."""
    if len(rows) < PROSE_LINES:
        return None
    em = median(word.size for row in rows for word in row)
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    pieces = [_pieces(row, GUTTER * em) for row in rows]
    starts = {round(start) for row in pieces for start, _ in row if 0.25 < (start - left) / (right - left + 1) < 0.75}
    best = None
    for gutter in sorted(start - GUTTER * em / 2 for start in starts):
        crossing = [i for i, row in enumerate(pieces) if any(a < gutter < b + 0.4 * GUTTER * em for a, b in row)]
        for before, stop in pairwise([-1, *crossing, len(rows)]):
            start, stop = _without_outliers(rows, before + 1, stop, em)
            longer = stop - start >= PROSE_LINES and (best is None or stop - start > best[1] - best[0])
            if longer and _is_two_columns(rows[start:stop], gutter):
                best = start, stop, gutter
    return best


def _without_outliers(rows: list[list[Word]], start: int, stop: int, em: float) -> tuple[int, int]:
    """The few rows set well apart at either end are headers or footers, and belong to neither column."""
    apart = [i for i in range(start + 1, stop) if rows[i][0].baseline - rows[i - 1][0].baseline > APART * em]
    first = max((index for index in apart if index - start <= 3), default=start)
    return first, min((index for index in apart if stop - index <= 3 and index > first), default=stop)


def _pieces(row: Sequence[Word], gap: float) -> list[tuple[float, float]]:
    """The stretches of a row that no gap of this width interrupts."""
    pieces = [(row[0].left, row[0].right)]
    for word in row[1:]:
        if word.left - pieces[-1][1] >= gap:
            pieces.append((word.left, word.right))
        else:
            pieces[-1] = pieces[-1][0], max(pieces[-1][1], word.right)
    return pieces


def _is_two_columns(rows: Sequence[Sequence[Word]], gutter: float) -> bool:
    widths = []
    for is_left in (True, False):
        lines = [line for row in rows if (line := [word for word in row if (word.left < gutter) == is_left])]
        if not lines:
            return False
        width = max(line[-1].right for line in lines) - min(line[0].left for line in lines)
        prose = sum(
            len(line) >= PROSE_WORDS and sum(word.right - word.left for word in line) >= PROSE_FILL * width
            for line in lines
        )
        if prose < max(PROSE_LINES, len(lines) / 2):
            return False
        widths.append(width)
    return min(widths) >= BALANCE * max(widths)
