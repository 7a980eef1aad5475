"""Excel and OpenDocument workbooks. The table is on the visible sheet that has its header."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from workbench.errors import InputError, at
from workbench.tables.columns import ColumnSpec
from workbench.tables.files import check_archive, check_file, damaged
from workbench.tables.grid import HEADER_WITHIN, Line, filled, likeliest_header, no_header, rows_under
from workbench.tables.rows import Row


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
        with CalamineWorkbook.from_path(path) as book:
            visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            return {name: _lines(book.get_sheet_by_name(name)) for name in visible}
    except (CalamineError, OSError) as error:
        raise damaged(path, error) from None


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
