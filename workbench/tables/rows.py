"""A row of a table: every cell is text, and a wrong one is refused with its file and row."""

import json
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from workbench.errors import InputError, at
from workbench.tables.columns import ColumnSpec, locate
from workbench.tables.dates import parse_date

_TRUTH = dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "x", "✓"), True) | dict.fromkeys(
    ("false", "no", "n", "f", "0", "0.0"), False
)
#: What spreadsheets, R and pandas write for a missing number or date. In a cell of text they are text.
NO_VALUE = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none"}
#: `2`, `2.0`, `2,00` and `1,234`, but not `1.000`, which is one or a thousand.
_WHOLE_NUMBER = re.compile(r"([+-]?(?:\d{1,18}|[1-9]\d{0,2}(?:[, '’\u00a0\u202f]\d{3}){1,5}))(?:[.,]00?)?")
_FRACTION = re.compile(r"[+-]?\d*[.,](?:\d\d?|\d{4,})")
_SCIENTIFIC = re.compile(r"-?\d(?:\.\d+)?[eE]\+?0?\d")
#: Spaces, and the invisible characters that come along with text pasted from a page.
_PADDING = " \t\n\r\f\v\u00a0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\u2060\ufeff"


def clean(cell: str) -> str:
    """Text as it is compared: without outer or no-break spaces, and with composed accents."""
    text = cell.strip(_PADDING)
    return text if text.isascii() else unicodedata.normalize("NFC", text.replace("\u00a0", " "))


def as_written(text: str) -> Any:
    """JSON with its numbers as text, so that the id 1.10 does not become 1.1."""
    return json.loads(text, parse_float=str, parse_int=str)


class Layout:
    """Where the wanted columns lie in the rows that share one header."""

    def __init__(self, path: Path, header: Sequence[str], columns: Sequence[ColumnSpec]) -> None:
        self.path = path
        self.header = header
        found = locate(header, columns)
        self.indices = {column.name: found.get(column.name) for column in columns}


class Row:
    """`row["grade"]` is a cell's clean text, and is empty where the table lacks that optional column."""

    __slots__ = ("_cells", "_layout", "number")

    def __init__(self, layout: Layout, number: int, cells: Sequence[str]) -> None:
        self._layout = layout
        self._cells = cells
        #: As an editor or a spreadsheet counts, from 1.
        self.number = number

    def __getitem__(self, name: str) -> str:
        index = self._layout.indices[name]
        return "" if index is None else clean(self._cells[index])

    def verbatim(self, name: str) -> str:
        index = self._layout.indices[name]
        return "" if index is None else self._cells[index]

    def has(self, name: str) -> bool:
        """Whether the column is there, filled or not."""
        return self._layout.indices[name] is not None

    @property
    def extra(self) -> dict[str, str]:
        """The cells of the columns that were not asked for, by their names as written."""
        taken = set(self._layout.indices.values())
        names = [(index, clean(name)) for index, name in enumerate(self._layout.header) if index not in taken]
        return {name: clean(self._cells[index]) for index, name in names if name}

    @property
    def where(self) -> str:
        return at(self._layout.path, self.number)

    def error(self, message: str) -> InputError:
        """To be raised. `message` gives the cause and the way out; the file and the row are put before it."""
        return InputError(f"{self.where}: {message}")

    def text(self, name: str) -> str:
        """A cell that must be filled."""
        if value := self[name]:
            return value
        raise self.error(f'"{name}" is empty. Fill it in, or remove the row.')

    def keyword(self, name: str) -> str:
        """A word from a fixed set, however it was typed: " Answers." is `answers`."""
        return unicodedata.normalize("NFKC", self[name]).lower().rstrip(".")

    def integer(self, name: str) -> int:
        value = self.text(name)
        if match := _WHOLE_NUMBER.fullmatch(value.replace("−", "-")):
            return int(re.sub(r"[^\d-]", "", match[1]))
        if _SCIENTIFIC.fullmatch(value) and (number := Decimal(value)) == int(number):
            return int(number)
        advice = (
            "Round it, or use a scale of whole numbers" if _FRACTION.fullmatch(value) else "Write it in digits alone"
        )
        raise self.error(f'{name} "{value}" is not a whole number. {advice}.')

    def optional_integer(self, name: str) -> int | None:
        return None if self[name].lower() in NO_VALUE else self.integer(name)

    def boolean(self, name: str, default: bool = False) -> bool:
        value = self.keyword(name)
        if value and value not in _TRUTH:
            raise self.error(f'{name} "{self[name]}" is neither true nor false. Write "true" or "false".')
        return _TRUTH.get(value, default)

    def date(self, name: str) -> str:
        """ISO 8601 at the precision given (`2025`, `2025-04`, `2025-04-30`), or empty."""
        value = self[name]
        try:
            return "" if value.lower() in NO_VALUE else parse_date(value)
        except ValueError as error:
            raise self.error(f'{name} "{value}" {error}. Write it as year-month-day, such as 2025-04-30.') from None

    def several(self, name: str) -> list[str]:
        """The values of a cell that lists them: with semicolons, on lines of their own, or as a JSON array."""
        value = self[name]
        parts = re.split(r"[;\n]", value)
        if value.startswith("["):
            with suppress(ValueError, RecursionError):
                parts = as_written(value)
        return [text for part in parts if part is not None and (text := clean(str(part)))]
