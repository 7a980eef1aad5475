"""From the rows of a PDF page to its lines in reading order: column by column, and top to bottom in each."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

from workbench.corpus.readers.pdf_cells import unwrapped
from workbench.corpus.readers.pdf_lines import CAPTION, Line, Row, has_cells, rows_of, text_of

#: Ems of white that can part two columns. A space is about a quarter.
GUTTER = 0.8
#: Columns are told from a table by their text: each has this many lines of running words that fill it.
PROSE_LINES, PROSE_WORDS, PROSE_FILL = 4, 4, 0.55
#: The narrower of two columns is at least this share of the wider, which may be two columns itself.
BALANCE = 0.4
#: Ems between baselines. Paragraphs are closer than this.
APART = 2.5
#: Lines. A cell of a table seldom has so many, and a column of the page seldom fewer.
TALL = 8


class _Columns(NamedTuple):
    """A run of rows, and where a gutter parts them."""

    start: int
    stop: int
    gutter: float


def lay_out(rows: list[Row], shift: float = 0.0) -> Iterator[Line]:
    found = max(_columns(rows), key=lambda columns: columns.stop - columns.start, default=None)
    if found is None:
        yield from unwrapped(rows, shift)
        return
    left, right = (
        [word for row in side for word in row] for side in _sides(rows[found.start : found.stop], found.gutter)
    )
    yield from lay_out(rows[: found.start], shift)
    yield from lay_out(rows_of(left), shift)
    yield from lay_out(rows_of(right), shift + min(w.left for w in right) - min(w.left for w in left))
    yield from lay_out(rows[found.stop :], shift)


def _columns(rows: list[Row]) -> Iterator[_Columns]:
    """Each run of rows that a gutter parts into columns."""
    if len(rows) < PROSE_LINES:
        return
    em = median(word.size for row in rows for word in row)
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    pieces = [_pieces(row, em) for row in rows]
    starts = {round(start) for row in pieces for start, _ in row if 0.25 < (start - left) / (right - left + 1) < 0.75}
    for gutter in sorted(start - em / 4 for start in starts):
        crossing = [index for index, row in enumerate(pieces) if any(a < gutter < b for a, b in row)]
        for before, after in pairwise([-1, *crossing, len(rows)]):
            if after - before > PROSE_LINES:
                first, last = _without_outliers(rows, before + 1, after, em)
                beside = (index for index in range(before + 1, last - 2) if _has_caption(rows[index], gutter, em))
                yield from (_Columns(start, last, gutter) for start in beside)
                for start, stop in pairwise(first + cut for cut in _bands(rows[first:last], gutter, em)):
                    if _is_two_columns(*_sides(rows[start:stop], gutter)):
                        yield _Columns(start, stop, gutter)


def _has_caption(row: Row, gutter: float, em: float) -> bool:
    """Whether the caption of a table or a figure stands beside other text, which makes that a column of its own."""
    right = [word for word in row if word.left >= gutter]
    stands_out = 0 < len(right) < len(row) and (right[0].size > 1.1 * em or right[0].bold) and not has_cells(right)
    differs = stands_out and (right[0].size, right[0].bold) != (row[0].size, row[0].bold)
    return differs and len(right) > 2 and CAPTION.match(text_of(right)) is not None


def _without_outliers(rows: list[Row], start: int, stop: int, em: float) -> tuple[int, int]:
    """The few rows set well apart at either end are headers or footers, and belong to neither column."""
    apart = [i for i in range(start + 1, stop) if rows[i][0].baseline - rows[i - 1][0].baseline > APART * em]
    first = max((index for index in apart if index - start <= 3), default=start)
    return first, min((index for index in apart if stop - index <= 3 and index > first), default=stop)


def _bands(rows: Sequence[Row], gutter: float, em: float) -> list[int]:
    """Where both columns end and two new ones begin, with the first row and the end.

    That is where the page, having drawn both columns so far, goes back to the left. A page that is drawn row by row
    does so everywhere, and there only white space across both columns, with a change of type, ends them.
    """
    above = list(accumulate((max(word.drawn for word in row) for row in rows), max))
    below = list(accumulate((min(word.drawn for word in row) for row in reversed(rows)), min))[::-1]
    cuts = [0]
    for index in range(1, len(rows)):
        has_right = any(row[-1].left >= gutter for row in rows[cuts[-1] : index])
        if above[index - 1] < below[index] and has_right and rows[index][0].left < gutter:
            cuts.append(index)
    if 4 * len(cuts) >= 3 * sum(row[0].left < gutter <= row[-1].left for row in rows):
        pairs = enumerate(pairwise(row[0] for row in rows), 1)
        cuts = [0, *(i for i, (a, b) in pairs if b.baseline - a.baseline > APART * em and abs(a.size - b.size) > 0.5)]
    return [*cuts, len(rows)]


def _pieces(row: Row, em: float) -> list[tuple[float, float]]:
    """The stretches of a row that no gutter interrupts. One between words that are not drawn together can be narrow."""
    pieces = [(row[0].left, row[0].right)]
    for before, word in pairwise(row):
        if word.left - pieces[-1][1] >= em * (GUTTER if abs(word.drawn - before.drawn) < 2 * PROSE_WORDS else 0.3):
            pieces.append((word.left, word.right))
        else:
            pieces[-1] = pieces[-1][0], max(pieces[-1][1], word.right)
    return pieces


def _sides(rows: Sequence[Row], gutter: float) -> tuple[list[Row], list[Row]]:
    left = [line for row in rows if (line := [word for word in row if word.left < gutter])]
    return left, [line for row in rows if (line := [word for word in row if word.left >= gutter])]


def _is_two_columns(left: list[Row], right: list[Row]) -> bool:
    """Both sides are prose, or they are drawn one after the other and their lines are not those of one table."""
    if min(len(left), len(right)) < 2 or min(_width(left), _width(right)) < BALANCE * max(_width(left), _width(right)):
        return False
    if _is_prose(left) and _is_prose(right):
        return True
    if not _are_drawn_apart(left, right):
        return False
    baselines = {round(row[0].baseline) for row in left}
    level = sum(round(row[0].baseline) in baselines for row in right)
    if 2 * level < min(len(left), len(right)) and min(len(left), len(right)) >= TALL:
        return True
    if all(_is_text(side) for side in (left, right)):
        return True
    return any(
        _is_prose(prose) and _runs_on(prose) and (len(prose) >= TALL or all(has_cells(row) for row in other[-2:]))
        for prose, other in ((left, right), (right, left))
    )


def _are_drawn_apart(*sides: list[Row]) -> bool:
    """One after the other, but for a few words: a running header may be drawn at any time."""
    first, second = sorted((sorted(word.drawn for row in side for word in row) for side in sides), key=median)
    return first[-1 - len(first) // 30] < second[len(second) // 30]


def _width(lines: Sequence[Row]) -> float:
    return max(line[-1].right for line in lines) - min(line[0].left for line in lines)


def _is_prose(lines: Sequence[Row]) -> bool:
    full = PROSE_FILL * _width(lines)
    prose = sum(len(line) >= PROSE_WORDS and sum(word.right - word.left for word in line) >= full for line in lines)
    return prose >= max(PROSE_LINES, len(lines) / 2)


def _is_text(lines: Sequence[Row]) -> bool:
    """Sentences, though not all lines are full. A tall side may be two columns itself."""
    return len(lines) >= 3 and _runs_on(lines) and (len(lines) >= 2 * TALL or not any(map(has_cells, lines)))


def _runs_on(lines: Sequence[Row]) -> bool:
    return 3 * sum(line[0].text[0].islower() for line in lines) >= len(lines)
