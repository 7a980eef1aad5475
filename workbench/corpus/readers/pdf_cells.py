"""Text that stands side by side and is not in columns: the wrapped cells of a table, and headings in the margin."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise

from workbench.corpus.readers.pdf_lines import Line, Row, cells, has_cells, text_of

#: Ems between baselines, at most, of two lines of one cell.
LEADING = 1.7
#: Rows that may lie between two lines of one cell, where its neighbours are centred beside it.
_BETWEEN = 2
_ITEM = re.compile(r"\(?\w{1,3}\)|\w\.|\d+\.|[•–]")

#: A cell's row, and its place in the row.
Place = tuple[int, int]


def unwrapped(rows: Sequence[Row], shift: float) -> Iterator[Line]:
    """A cell's further lines join its first, so that no other cell's words come into its sentence.

    That needs the page to draw them one after the other. Where it does not, the lines are left, and are in doubt.
    """
    table = [cells(_unjustified(row)) for row in rows]
    places = [(index, column) for index, row in enumerate(table) for column in range(len(row))]
    above = {place: found for place in places if (found := _cell_above(table, *place))}
    wrapped = _wrapped(table, above)
    #: By the place of each cell that has been moved, the cell that now holds its words.
    homes: dict[Place, Row] = {}
    doubtful = {index for index, row in enumerate(table) if any(map(_is_spliced, row))}
    kept = [[list(cell) for cell in row] for row in table]
    for (index, column), (up, over) in above.items():
        start, cell = table[up][over], table[index][column]
        parted = over + 1 < len(table[up]) or column > 0 or up + 1 < index or (up, over) in homes
        if parted and (index, column) in wrapped:
            home = homes[index, column] = homes.get((up, over), kept[up][over])
            home[-1] = home[-1]._replace(text=f"{home[-1].text}\n{text_of(cell)}")
            kept[index][column] = []
        elif parted and len(start) >= 3 and start[-1].text[-1] not in ".:;" and _is_lower_case(cell):
            doubtful |= {up, index}
    lines = [Line(words, shift, index in doubtful) for index, row in enumerate(kept) if (words := list(chain(*row)))]
    return _with_side_headings(lines)


def _unjustified(row: Row) -> Row:
    """The wide, even spaces of a justified line are closed, as they part no cells."""
    gaps = [word.left - before.right for before, word in pairwise(row)]
    em, lower_case = row[0].size, sum(word.text[0].islower() for word in row)
    if len(gaps) < 2 or max(gaps) - min(gaps) > 0.15 * em or 2 * lower_case < len(row):
        return row
    return [before._replace(right=word.left - em / 4) for before, word in pairwise(row)] + row[-1:]


def _is_spliced(cell: Row) -> bool:
    """Two runs of words that are drawn far apart, and meet with no more than a space between them."""
    jumps = [at for at, (before, word) in enumerate(pairwise(cell), 1) if abs(word.drawn - before.drawn) > 10]
    return len(jumps) == 1 and 3 <= jumps[0] <= len(cell) - 3


def _cell_above(table: Sequence[Sequence[Row]], index: int, place: int) -> Place | None:
    cell = table[index][place]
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


def _wrapped(table: Sequence[Sequence[Row]], above: Mapping[Place, Place]) -> set[Place]:
    """The further lines of cells. Each is drawn right after the line above it, and is no new item.

    So are the cells of a table that is drawn a column at a time, but there few lines read on from the one above.
    """
    firsts: dict[Place, Place] = {}
    chains: dict[Place, dict[Place, bool]] = {}
    for (index, column), (up, over) in above.items():
        start, cell = table[up][over], table[index][column]
        if cell[0].drawn == start[-1].drawn + 1 and not _opens_item(start, cell):
            first = firsts[index, column] = firsts.get((up, over), (up, over))
            chains.setdefault(first, {})[index, column] = _reads_on(start, cell)
    return {place for lines in chains.values() if 3 * sum(lines.values()) >= len(lines) for place in lines}


def _opens_item(start: Row, cell: Row) -> bool:
    after_sentence = start[-1].text[-1] in ".:;" and cell[0].text[0].isdigit()
    return after_sentence or (len(cell) > 1 and _ITEM.fullmatch(cell[0].text) is not None)


def _reads_on(start: Row, cell: Row) -> bool:
    last = start[-1].text
    open_ended = last[-1] in ",-" or (len(start) > 1 and last.islower() and last.isalpha() and 1 < len(last) <= 3)
    return open_ended or ((len(start) > 1 or last.istitle()) and _is_lower_case(cell))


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
