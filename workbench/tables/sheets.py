"""Writing a workbook in which text stays text: `=1+1` is no formula, `007` no number and an address no link."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

from workbench.errors import InputError

#: Excel's limits.
MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767
_MAX_LIST_LENGTH = 255
_MAX_ROW_POINTS = 409
_LINE_POINTS = 15
#: The share of a line that wrapped words can be relied on to fill.
_FILL = 0.85
#: In characters: a column is as wide as its cells up to this, and then wraps.
_WIDEST = 90
#: Rows from which a column's width is judged.
_MEASURED_ROWS = 200


@dataclass(frozen=True)
class Sheet:
    """Rows that share their keys. A cell is text, a number, a truth value or `None`."""

    name: str
    rows: Sequence[Mapping[str, object]]
    widths: Mapping[str, int] = field(default_factory=dict)
    #: For a column to be filled in, the values that its list offers.
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)


def workbook_bytes(sheets: Iterable[Sheet]) -> bytes:
    """An XLSX file with each sheet that has rows."""
    import xlsxwriter

    file = BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for sheet in sheets:
            if len(sheet.rows) >= MAX_ROWS:
                raise InputError(f'"{sheet.name}" has {len(sheet.rows):,} rows, and a sheet holds {MAX_ROWS - 1:,}.')
            if sheet.rows:
                _write_sheet(book, sheet)
    return file.getvalue()


def _write_sheet(book: Any, sheet: Sheet) -> None:
    page = book.add_worksheet(sheet.name)
    head = {"bold": True, "bottom": 1, "text_wrap": True, "num_format": "@"}
    over_text, over_figures = book.add_format(head), book.add_format(head | {"align": "right"})
    plain = book.add_format({"valign": "top", "text_wrap": True})
    fraction = book.add_format({"valign": "top", "num_format": "0.0000"})
    # The text format keeps a spreadsheet from taking what is typed into the cell for a formula or a date.
    typed = book.add_format({"valign": "top", "text_wrap": True, "num_format": "@"})
    page.freeze_panes(1, 0)
    page.set_landscape()
    page.fit_to_pages(1, 0)
    lines = [1] * (1 + len(sheet.rows))
    for column, name in enumerate(dict.fromkeys(name for row in sheet.rows for name in row)):
        values = [row.get(name) for row in sheet.rows]
        longest = max(len(text) for text in (name, *values[:_MEASURED_ROWS]) if isinstance(text, str))
        width = sheet.widths.get(name, min(max(math.ceil(longest / _FILL) + 1, 10), _WIDEST))
        page.set_column(column, column, width)
        _write_text(page, 0, column, name, over_text if any(isinstance(v, str) for v in values) else over_figures)
        for row, value in enumerate(values, 1):
            if isinstance(value, str):
                _write_text(page, row, column, value, plain if value else typed)
                lines[row] = max(lines[row], _wrapped_lines(value, width))
            elif value is not None:
                page.write(row, column, value, fraction if isinstance(value, float) else plain)
        if 0 < len(",".join(sheet.choices.get(name, ()))) <= _MAX_LIST_LENGTH:
            page.data_validation(1, column, len(values), column, {"validate": "list", "source": [*sheet.choices[name]]})
    # Excel fits a row to its wrapped text on opening, and LibreOffice does not.
    for row, count in enumerate(lines):
        if count > 1:
            page.set_row(row, min(count * _LINE_POINTS, _MAX_ROW_POINTS))


def _wrapped_lines(text: str, width: int) -> int:
    return sum(math.ceil(len(line) / (_FILL * width)) or 1 for line in text.split("\n"))


def _write_text(page: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) > MAX_CELL_LENGTH:
        text = text[: MAX_CELL_LENGTH - 6] + " [cut]"
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as XML, but it escapes the pieces of a rich string.
        page.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    elif text:
        page.write_string(row, column, text, style)
    else:
        page.write_blank(row, column, None, style)
