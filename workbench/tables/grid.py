"""Finding the table in a grid of cells, which may have a title above it and gaps within."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.errors import InputError, at
from workbench.tables.columns import ColumnSpec, describe_missing, fold, locate, missing
from workbench.tables.rows import Layout, Row, clean

#: Filled rows in which the header is looked for. Titles and notes above one take a handful.
HEADER_WITHIN = 30

FENCE = re.compile(r"```\w*\s*")

#: A row's number and its cells.
Line = tuple[int, list[str]]


class Header(NamedTuple):
    """A row that may be the header. The fields are ordered so that `max` picks the likeliest."""

    complete: bool
    named: int
    earliness: int
    cells: list[str]

    @property
    def number(self) -> int:
        return -self.earliness


def filled(lines: Iterable[Line]) -> Iterator[Line]:
    """Less the empty rows, and the fences around a table that was copied from a page or a chat."""
    return (line for line in lines if any(map(clean, line[1])) and not FENCE.fullmatch(line[1][0]))


def likeliest_header(lines: Iterable[Line], columns: Sequence[ColumnSpec]) -> Header:
    headers = []
    for number, cells in lines:
        named = len(locate(cells, columns))
        headers.append(Header(named > 0 and not missing(cells, columns), named, -number, cells))
    return max(headers, default=Header(False, -1, 0, []))


def no_header(path: Path, nearest: Header, columns: Sequence[ColumnSpec]) -> InputError:
    if not nearest.cells:
        names = ", ".join(column.name for column in columns if column.required)
        return InputError(f"{at(path)}: it is empty. It needs rows with the columns {names}.")
    return InputError(f"{at(path, nearest.number)}: {describe_missing(nearest.cells, columns)}")


def rows_under(path: Path, header: Header, lines: Iterable[Line], columns: Sequence[ColumnSpec]) -> Iterator[Row]:
    """The filled rows after the header, less its repeats, which joined files and printed pages have."""
    layout = Layout(path, header.cells, columns)
    names = [clean(cell).casefold() for cell in header.cells]
    for index in layout.indices.values():
        if index is not None and sum(_same_name(name, names[index]) for name in names) > 1:
            raise InputError(f'{at(path, header.number)}: two columns are named "{names[index]}". Rename one.')
    width = len(names)
    for number, cells in filled(lines):
        if number <= header.number or all(clean(a).casefold() == b for a, b in zip(cells, names, strict=False) if b):
            continue
        if any(map(clean, cells[width:])):
            raise InputError(
                f"{at(path, number)}: it has {len(cells)} cells, and the header has {width}. "
                "Put double quotes around a cell that holds the separator."
            )
        if cells[0].strip().lower() in ("total", "totals", "grand total") and "" in cells:
            raise InputError(f"{at(path, number)}: it is a row of totals. Remove it.")
        yield Row(layout, number, cells + [""] * (width - len(cells)))


def _same_name(one: str, other: str) -> bool:
    return fold(one) == fold(other) and one.startswith("_") == other.startswith("_")
