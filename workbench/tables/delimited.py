"""CSV and TSV. The separator is the one under which a header appears."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from workbench.errors import InputError, at
from workbench.tables.columns import ColumnSpec
from workbench.tables.files import MAX_FILE_BYTES
from workbench.tables.grid import HEADER_WITHIN, Header, Line, filled, likeliest_header, rows_under
from workbench.tables.rows import Row

SEPARATORS = ",\t;|"


def find_header(head: Sequence[str], columns: Sequence[ColumnSpec]) -> tuple[Header, str]:
    """The likeliest header among a file's first lines, and its separator."""
    csv.field_size_limit(MAX_FILE_BYTES)
    found = []
    for separator in SEPARATORS:
        # Line by line, so that a stray quote in a title cannot hide the header.
        split = (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in head)
        found.append((likeliest_header(islice(filled(enumerate(split, 1)), HEADER_WITHIN), columns), separator))
    return max(found, key=lambda pair: (*pair[0][:3], len(pair[0].cells)))


def delimited_rows(
    path: Path, file: TextIO, header: Header, separator: str, columns: Sequence[ColumnSpec]
) -> Iterator[Row]:
    # Spreadsheets quote the cells of a TSV file, and data sets do not: there a quote is text.
    if separator == "\t" and not _is_quoted(path, file, header):
        file.seek(0)
        lines: Iterator[Line] = enumerate((line.rstrip("\n").split("\t") for line in file), 1)
    else:
        lines = _lines(path, file, header, separator)
    return rows_under(path, header, lines, columns)


def _is_quoted(path: Path, file: TextIO, header: Header) -> bool:
    try:
        return not any("\n" in cell and "\t" in cell for _, cells in _lines(path, file, header, "\t") for cell in cells)
    except InputError:
        return False


def _lines(path: Path, file: TextIO, header: Header, separator: str) -> Iterator[Line]:
    file.seek(0)
    reader = csv.reader(islice(file, header.number, None), delimiter=separator, skipinitialspace=True, strict=True)
    number = header.number
    try:
        for number, cells in enumerate(reader, header.number + 1):
            yield number, cells
    except csv.Error:
        raise InputError(
            f"{at(path, number + 1)}: a double quote is not closed at the end of its cell. "
            "Put double quotes around the whole cell, and write those inside it twice."
        ) from None
