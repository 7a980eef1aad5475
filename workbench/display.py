"""How a result shows itself: as JSON, as a DataFrame, in a notebook and in a terminal."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame
    from rich.console import RenderableType

#: Rows that a table shows; `to_frame` and `to_json` have them all.
SHOWN_ROWS = 40
#: Jupyter typesets `$5 and $6` as maths, except inside these classes.
NO_MATHS = "tex2jax_ignore mathjax_ignore"
#: Control characters in a source could drive the reader's terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ALERT = "border-left:4px solid #d32f2f;padding:.4em .8em;background:#d32f2f1a"

Rows = Sequence[Mapping[str, object]]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Passage:
    """Text whose line breaks and indents matter, such as a unit's."""

    text: str


@dataclass(frozen=True)
class Table:
    """Rows that share their keys. A table without rows shows nothing."""

    title: str
    rows: Rows
    #: A comparison is shown whole. Any other table stops at `SHOWN_ROWS`, and says so.
    whole: bool = False


@dataclass(frozen=True)
class Chart:
    """SVG that the workbench drew and escaped itself, with words for where it cannot be shown."""

    svg: str
    description: str


@dataclass(frozen=True)
class Failure:
    """Why a check failed. `Result.all_blocks` puts it first."""

    text: str


#: A plain string is a paragraph. No block is ever read as markup.
Block = str | Heading | Passage | Table | Chart


class Result(ABC):
    """What a public function returns. A dataclass that derives from this sets `repr=False`."""

    @abstractmethod
    def to_json(self) -> Any:
        """The value that `--json` prints."""

    @abstractmethod
    def blocks(self) -> Iterable[Block]:
        """What a person sees."""

    def why_failed(self) -> str | None:
        """A sentence where a check failed. It leads the text and the frame, and through `_ok_keys` the JSON."""
        return None

    @property
    def ok(self) -> bool:
        """False where a check failed; the command then exits with 1."""
        return self.why_failed() is None

    def _ok_keys(self) -> dict[str, Any]:
        """The first keys of `to_json`, for a result that can fail."""
        why = self.why_failed()
        return {"ok": True} if why is None else {"ok": False, "failure": why}

    def all_blocks(self) -> list[Block | Failure]:
        why = self.why_failed()
        return [*([] if why is None else [Failure(why)]), *self.blocks()]

    def to_frame(self) -> DataFrame:
        """The main table, whole. A result without one gives its JSON as a row.

        Where a check failed, the columns `ok` and `failure` come first, and there is at least one row.
        """
        from pandas import json_normalize

        from workbench.dataframe import TextFrame

        rows = self._main_rows()
        if rows is None:
            return TextFrame(json_normalize(self.to_json()))
        if self.ok:
            return TextFrame([dict(row) for row in rows])
        failed = self._ok_keys()
        return TextFrame([{**failed, **row} for row in rows or [{}]])

    def _main_rows(self) -> Rows | None:
        """Unless a result says otherwise, those of its first table."""
        return next((block.rows for block in self.blocks() if isinstance(block, Table)), None)

    def _repr_html_(self) -> str:
        return to_html(self.all_blocks())

    def __rich_console__(self, *_: object) -> Iterable[RenderableType]:
        return (_renderable(block) for block in _visible(self.all_blocks()))

    def __repr__(self) -> str:
        return to_text(self, width=110)


def cell_text(value: object) -> str:
    """One value as a table shows it."""
    match value:
        case None:
            return "–"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
        case list() | tuple():
            return ", ".join(map(cell_text, value))
        case _:
            return str(value)


def page_range(first: int, last: int) -> str:
    return f"page {first}" if first == last else f"pages {first}–{last}"


def signed(value: float) -> str:
    return f"{value:+.3f}".replace("-", "−") if value else "0"


def plural(count: int, noun: str) -> str:
    """`1 unit`, `1,204 units`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """The text without the characters that would control a terminal."""
    return _CONTROLS.sub(" ", text)


def to_text(result: Result, width: int) -> str:
    from rich.console import Console

    console = Console(width=width, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(result)
    return "\n".join(line.rstrip() for line in captured.get().split("\n")).strip("\n")


def to_html(blocks: Iterable[Block | Failure]) -> str:
    return f'<div class="workbench {NO_MATHS}">{"".join(map(_html, _visible(blocks)))}</div>'


def _visible(blocks: Iterable[Block | Failure]) -> Iterable[Block | Failure]:
    for block in blocks:
        if not isinstance(block, Table) or (block.whole and block.rows):
            yield block
        elif block.rows:
            yield Table(block.title, block.rows[:SHOWN_ROWS])
            if len(block.rows) > SHOWN_ROWS:
                yield f"The first {SHOWN_ROWS} of {len(block.rows):,} rows; --json or to_json() has them all."


def _columns(table: Table) -> dict[str, str]:
    """Each column's name and alignment: numbers stand to the right."""
    names = dict.fromkeys(name for row in table.rows for name in row)
    numeric = {name for row in table.rows for name, value in row.items() if type(value) in (int, float)}
    return {name: "right" if name in numeric else "left" for name in names}


def _html(block: Block | Failure) -> str:
    match block:
        case Failure(text):
            return f'<p role="alert" style="{_ALERT}"><strong>FAILED:</strong> {escape(text)}</p>'
        case Heading(text):
            return f"<h4>{escape(text)}</h4>"
        case Passage(text):
            return f'<pre style="white-space:pre-wrap;word-break:break-word;margin:.5em 1em">{escape(text)}</pre>'
        case Chart(svg, description):
            return f"<figure>{svg}<figcaption>{escape(description)}</figcaption></figure>"
        case Table():
            return _html_table(block)
        case _:
            return f"<p>{escape(block)}</p>"


def _html_table(table: Table) -> str:
    columns = _columns(table)

    def line(tag: str, row: Mapping[str, object]) -> str:
        cells = (
            f'<{tag} style="text-align:{side}">{escape(cell_text(row.get(name)))}</{tag}>'
            for name, side in columns.items()
        )
        return f"<tr>{''.join(cells)}</tr>"

    return (
        '<table style="margin:.5em 0;table-layout:auto">'
        f'<caption style="text-align:left;font-weight:600">{escape(table.title)}</caption>'
        f"<thead>{line('th', {name: name for name in columns})}</thead>"
        f"<tbody>{''.join(line('td', row) for row in table.rows)}</tbody></table>"
    )


def _renderable(block: Block | Failure) -> RenderableType:
    from rich import box
    from rich.padding import Padding
    from rich.table import Table as Grid
    from rich.text import Text

    match block:
        case Failure(text):
            return Text(f"FAILED: {printable(text)}", style="bold red")
        case Heading(text):
            return Text("\n" + printable(text), style="bold")
        case Passage(text):
            return Padding(Text(printable(text)), (0, 2))
        case Chart(_, description):
            return Text(printable(description))
        case Table(title, rows):
            columns = _columns(block)
            grid = Grid(title=Text(printable(title), style="bold"), title_justify="left", box=box.SIMPLE_HEAD)
            grid.min_width = len(title)
            for name, side in columns.items():
                grid.add_column(Text(printable(name)), justify="right" if side == "right" else "left", overflow="fold")
            for row in rows:
                grid.add_row(*(Text(printable(cell_text(row.get(name)))) for name in columns))
            return grid
        case _:
            return Text(printable(block))
