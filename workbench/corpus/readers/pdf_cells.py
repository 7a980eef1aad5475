"""Text that stands side by side and is not in columns: the wrapped cells of a table, and headings in the margin."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from workbench.corpus.readers.pdf_lines import Line, Row, cells, has_cells, text_of

#: Ems between baselines, at most, of two lines of one cell.
LEADING = 1.7
#: Rows that may lie between two lines of one cell, where its neighbours are centred beside it.
_BETWEEN = 2
_ITEM = re.compile(r"\(?\w{1,3}\)|\w\.|\d+\.|[•–]")


def unwrapped(rows: Sequence[Row], shift: float) -> Iterator[Line]:
    """A cell's further lines join its first, so that no other cell's words come into its sentence.

    That needs the page to draw them one after the other. Where it does not, the lines are left, and are in doubt.
    """
    table = [cells(row) for row in rows]
    #: By the place of each cell that has been moved, the cell that now holds its words.
    homes: dict[tuple[int, int], Row] = {}
    doubtful: set[int] = set()
    kept = [[list(cell) for cell in row] for row in table]
    for index, row in enumerate(table):
        for place, cell in enumerate(row):
            if (found := _cell_above(table, index, cell)) is None:
                continue
            above, column = found
            parted = column + 1 < len(table[above]) or place > 0 or above + 1 < index
            if not (parted or found in homes):
                continue
            start = table[above][column]
            if cell[0].drawn == start[-1].drawn + 1 and _goes_on(start, cell, found in homes):
                home = homes[index, place] = homes.get(found, kept[above][column])
                home[-1] = home[-1]._replace(text=f"{home[-1].text}\n{text_of(cell)}")
                kept[index][place] = []
            elif len(start) >= 3 and start[-1].text[-1] not in ".:;" and _is_lower_case(cell):
                doubtful |= {above, index}
    lines = [Line(words, shift, index in doubtful) for index, row in enumerate(kept) if (words := list(chain(*row)))]
    return _with_side_headings(lines)


def _cell_above(table: Sequence[Sequence[Row]], index: int, cell: Row) -> tuple[int, int] | None:
    for above in range(index - 1, max(-1, index - 2 - _BETWEEN), -1):
        for column, other in enumerate(table[above]):
            if other[0].left < cell[-1].right and cell[0].left < other[-1].right:
                near = cell[0].baseline - other[0].baseline <= LEADING * cell[0].size
                # A line that runs on under a hanging number is below the words, and not below the number.
                last = column + 1 == len(table[above]) or table[above][column + 1][0].left >= cell[-1].right
                return (above, column) if near and last else None
    return None


def _is_lower_case(cell: Row) -> bool:
    return cell[0].text[0].islower() and not _ITEM.fullmatch(cell[0].text)


def _goes_on(start: Row, cell: Row, has_wrapped: bool) -> bool:
    """A table may be drawn a column at a time, so the cell that is drawn next can also be the next row's."""
    last = start[-1].text
    if _ITEM.fullmatch(cell[0].text):
        return False
    open_ended = last[-1] in ",-" or (len(start) > 1 and last.islower() and last.isalpha() and 1 < len(last) <= 3)
    lower_case = (len(start) > 1 or last.istitle()) and _is_lower_case(cell)
    return open_ended or lower_case or (has_wrapped and last[-1] not in ".:;")


def _with_side_headings(lines: Sequence[Line]) -> Iterator[Line]:
    """Words in another type, to the left of all the text, get a line of their own above the paragraph beside them."""
    beside = {index: parts for index, line in enumerate(lines) if (parts := _side_heading(line))}
    edge = min((rest[0].left for _, rest in beside.values()), default=0.0) - 1
    outside = sum(line.words[0].left < edge for index, line in enumerate(lines) if index not in beside)
    wraps = any(a in beside and b not in beside for a, b in pairwise(range(len(lines))))
    for index, line in enumerate(lines):
        if not wraps or 4 * outside > len(lines):
            yield line
        elif index in beside:
            heading, rest = beside[index]
            yield line._replace(words=heading)
            yield line._replace(words=rest, shift=line.shift + edge + 1 - heading[0].left)
        else:
            margin = min(heading[0].left for heading, _ in beside.values())
            yield line._replace(shift=line.shift + (edge + 1 - margin) * (line.words[0].left >= edge))


def _side_heading(line: Line) -> tuple[Row, Row] | None:
    heading = cells(line.words)[0]
    rest = list(line.words[len(heading) :])
    if len(rest) < 5 or has_cells(rest) or not heading[0].text[0].isupper() or any(map(str.isdigit, heading[0].text)):
        return None
    differs = all(word.bold for word in heading) != rest[-1].bold or abs(heading[0].size - rest[-1].size) > 0.9
    return (heading, rest) if differs and len(heading[0].text) > 2 else None
