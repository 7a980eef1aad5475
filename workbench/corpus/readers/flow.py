"""Writing the paragraphs of a document that has no fixed layout as page texts, with their marks."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

from workbench.corpus.readers.sentences import is_sentence
from workbench.corpus.source import Mark, MarkKind

INDENT = "    "
_ROMAN = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)
#: A heading that only numbers a division. Its name follows as a paragraph of its own.
_DIVISION = re.compile(
    r"\s*((?:part|chapter|schedule|appendix|annex|title)\s+(?:\d+\w?|[IVXL]+|[A-Z]))\s*(?:\t|$)", re.I
)
#: A paragraph's number or an item's, alone in a cell.
_NUMBER = re.compile(r"[A-Z]{0,3}\d{1,6}(?:\.\d{1,3})*[.)]?|\(\w{1,4}\)")


class Flow:
    """A blank line follows each block, and no page is empty."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self._pages: list[list[str]] = [[]]
        self._length = 0
        self._break_due = False
        self._after_division = False

    @property
    def pages(self) -> list[str]:
        return ["".join(blocks) for blocks in self._pages]

    def page_break(self) -> None:
        self._break_due = self._length > 0

    def add(self, text: str, kind: MarkKind | None = None, *, depth: int = 0) -> None:
        """A block, indented by its depth in a list. One without text is left out."""
        if not text.strip():
            return
        if self._break_due:
            self._pages.append([])
            self._length, self._break_due = 0, False
        block = "".join(f"{INDENT * depth}{line.rstrip()}\n" for line in text.strip("\n").split("\n"))
        if kind:
            self.marks.append(Mark(kind, len(self._pages), self._length, self._length + len(block)))
        self._pages[-1].append(block + "\n")
        self._length += len(block) + 1
        self._after_division = False

    def heading(self, text: str, level: int) -> None:
        """A division's number and the heading after it make one heading: PART 1 PRELIMINARY. A sentence makes none."""
        if not text.strip() or is_sentence(text):
            self.add(text.strip())
            return
        division = _DIVISION.match(text)
        words = " ".join((division[1] if division else text).split())
        joins = self._after_division and not self._break_due and not division and not words[0].isdigit()
        self.add(text.strip(), "heading")
        mark = self.marks.pop()._replace(level=level, text=words)
        if joins:
            first = self.marks.pop()
            mark = first._replace(end=mark.end, text=f"{first.text} {words}")
        self.marks.append(mark)
        self._after_division = division is not None

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        """A line for each row, with a bar between cells. One that only sets numbers beside paragraphs is no table."""
        cells = [[" ".join(cell.split()) for cell in row] for row in rows if "".join(row).strip()]
        if _lays_out_paragraphs(cells):
            for row in cells:
                self.add(" ".join(filter(None, row)))
        else:
            self.add("\n".join(map(" | ".join, cells)), "table")


def _lays_out_paragraphs(rows: Sequence[Sequence[str]]) -> bool:
    """Every row has one cell of words at most, and in most a number stands beside a sentence."""
    filled = [list(filter(None, row)) for row in rows]
    numbered = [row for row in filled if len(row) == 2 and _NUMBER.fullmatch(row[0])]
    sentences = sum(row[1][-1] in ".:;" and " " in row[1] for row in numbered)
    return len(numbered) == sum(len(row) > 1 for row in filled) and 2 * sentences > len(rows)


def numeral(number: int, style: str) -> str:
    """A list item's number. `style` is the first number of its kind: "1", "01", "a", "A", "i" or "I"."""
    if style in ("a", "A") and 0 < number < 1000:
        text = ascii_lowercase[(number - 1) % 26] * ((number - 1) // 26 + 1)
    elif style in ("i", "I") and 0 < number < 4000:
        text = ""
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            text += letters * count
    else:
        return str(number).zfill(len(style))
    return text.upper() if style.isupper() else text
