"""Excel and OpenDocument workbooks. The table is on the visible sheet that has its header."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from functools import reduce
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from workbench.errors import InputError, at
from workbench.tables.columns import ColumnSpec
from workbench.tables.files import check_archive, check_file, damaged
from workbench.tables.grid import HEADER_WITHIN, Line, filled, likeliest_header, no_header, rows_under
from workbench.tables.rows import Row

#: A sheet is read as a whole rectangle, so one stray cell in its far corner would exhaust the memory.
MAX_CELLS = 20_000_000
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
    return rows_under(path, best, sheets[names[0]], columns)


def _sheets(path: Path) -> dict[str, list[Line]]:
    (check_file if path.suffix.lower() == ".xls" else check_archive)(path)
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm"):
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
                column = reduce(lambda number, letter: 26 * number + letter - 64, cell[1], 0)
                rows, columns = max(rows, int(cell[2])), max(columns, column)
            if rows * columns > MAX_CELLS:
                raise InputError(
                    f"{at(path)}: a sheet spans {rows:,} rows and {columns:,} columns, and the limit is "
                    f"{MAX_CELLS:,} cells. Clear any stray cell far from the table, or save it as CSV."
                )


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
