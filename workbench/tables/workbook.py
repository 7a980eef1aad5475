"""Excel and OpenDocument workbooks. The table is on the visible sheet that has its header."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from functools import reduce
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from workbench.errors import InputError, at
from workbench.tables.columns import ColumnSpec, locate
from workbench.tables.files import check_archive, check_file, damaged
from workbench.tables.grid import HEADER_WITHIN, Header, Line, filled, likeliest_header, no_header, rows_under
from workbench.tables.rows import Row

#: A sheet is read as a whole rectangle, so one stray cell in its far corner would exhaust the memory.
MAX_CELLS = 20_000_000
_XLSX = (".xlsx", ".xlsm")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ />]")
_PLACE = re.compile(rb"([A-Z]{1,3})(\d{1,7})")
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')


def workbook_rows(path: Path, columns: Sequence[ColumnSpec]) -> Iterator[Row]:
    sheets = _sheets(path)
    headers = {name: likeliest_header(islice(filled(lines), HEADER_WITHIN), columns) for name, lines in sheets.items()}
    best = max(headers.values(), default=likeliest_header([], columns))
    if not best.complete:
        raise no_header(path, best, columns)
    names = [name for name, header in headers.items() if header.complete and header.named == best.named]
    if len(names) > 1:
        raise InputError(
            f'{at(path)}: the sheets "{names[0]}" and "{names[1]}" both hold such a table. '
            "Join them, or hide the one that is not meant."
        )
    if path.suffix.lower() in _XLSX:
        _check_formulas(path, names[0], best, columns)
    return rows_under(path, best, sheets[names[0]], columns)


def _sheets(path: Path) -> dict[str, list[Line]]:
    (check_file if path.suffix.lower() == ".xls" else check_archive)(path)
    try:
        if path.suffix.lower() in _XLSX:
            _check_extent(path)
        with CalamineWorkbook.from_path(path) as book:
            visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            return {name: _lines(book.get_sheet_by_name(name)) for name in visible}
    except (CalamineError, OSError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise damaged(path, error) from None


def _check_extent(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            rows = columns = 0
            for cell in _FILLED_CELL.finditer(archive.read(name)) if "worksheets/" in name else ():
                rows, columns = max(rows, int(cell[2])), max(columns, _column_number(cell[1]))
            if rows * columns > MAX_CELLS:
                raise InputError(
                    f"{at(path)}: a sheet spans {rows:,} rows and {columns:,} columns, and the limit is "
                    f"{MAX_CELLS:,} cells. Clear any stray cell far from the table, or save it as CSV."
                )


def _check_formulas(path: Path, sheet: str, header: Header, columns: Sequence[ColumnSpec]) -> None:
    """Refuses a formula that has no value in a wanted column, since it would be read as an empty cell.

    A program that writes a workbook does not calculate it. `#N/A` is a lookup that found nothing, and counts as empty.
    """
    wanted = {index + 1: name for name, index in locate(header.cells, columns).items()}
    with zipfile.ZipFile(path) as archive:
        if not any(_FORMULA.search(archive.read(name)) for name in archive.namelist() if "worksheets/" in name):
            return
        try:
            cells = ElementTree.fromstring(archive.read(_part_of(archive, sheet))).iterfind(".//{*}c[{*}f]")
        except (KeyError, ElementTree.ParseError) as error:
            raise damaged(path, error) from None
    for cell in cells:
        place, value = _PLACE.fullmatch(cell.get("r", "").encode()), cell.findtext("{*}v")
        failed = cell.get("t") == "e" and value != "#N/A"
        uncalculated = value is None or (not value and cell.get("t") != "str")
        if place and (failed or uncalculated) and int(place[2]) > header.number and _column_number(place[1]) in wanted:
            cause = (
                f"that gives {value}. Correct it"
                if value
                else "that was saved without a value. Open the file in Excel or LibreOffice and save it again"
            )
            raise InputError(
                f'{at(path, int(place[2]))}: "{wanted[_column_number(place[1])]}" holds a formula {cause}, or type the '
                "value in its place."
            )


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    """The name in the archive of a sheet's XML."""
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}")) for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    entry = next(one for one in book.iterfind(".//{*}sheet") if one.get("name") == sheet)
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)


def _lines(sheet: CalamineSheet) -> list[Line]:
    grid = [[_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged down several rows shows its value in each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = grid[top][left]
    return list(enumerate(grid, 1))


def _text(value: object) -> str:
    """A cell as it would be typed: the number 7 is `7`, never `7.0`."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return value.isoformat() if isinstance(value, date) else str(value)
