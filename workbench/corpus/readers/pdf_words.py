"""The words that a PDF page draws, without those that a line or an annotation strikes through."""

import ctypes
import math
import re
from bisect import bisect
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from workbench.corpus.readers.pdf_bidi import RIGHT_TO_LEFT
from workbench.corpus.readers.pdf_lines import Word, is_wide
from workbench.corpus.readers.pdf_rules import Rule, striking

#: PDFium gives a hyphen at the end of a line as U+0002.
_WORD = re.compile(r"[^\s\x02]+\x02?|\x02")
_CHARACTERS = str.maketrans(
    dict.fromkeys([*map(chr, range(32)), "\ufffe"], "")
    | {"\x02": "-", "\u00ad": "-", "\uf0b7": "•", "\uf0a7": "•"}
    | {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|medi\b|[-.]bd?$", re.IGNORECASE)
_DIGIT = re.compile(r"\d")


class Drawn(NamedTuple):
    #: By the quarter turns at which they run, in the order of drawing. A raised or lowered part is a word of its own,
    #: and so is each character of a word in a script that runs from right to left.
    words: dict[int, list[Word]]
    struck: bool


def turned(x: float, y: float, turn: int) -> tuple[float, float]:
    """A point along and down the text, for text that runs at so many quarter turns."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turn]


def drawn_words(text_page: pdfium.PdfTextPage, rules: Sequence[Rule]) -> Drawn:
    page = _Characters(text_page)
    spans = [span for match in _WORD.finditer(page.text) for span in page.runs(*match.span())]
    placed = [(span, *page.word(*span)) for span in spans]
    strikes = striking(rules, [word for _, turn, word in placed if turn == 0])
    heights = [rule.height for rule in strikes]
    found: dict[int, list[Word]] = {}
    # The word after struck words is widened over their space, as a gap would look like an indent or a cell's edge.
    room: Word | None = None
    for span, turn, word in placed:
        near = strikes[bisect(heights, word.baseline - word.size) : bisect(heights, word.baseline)]
        own = [rule for rule in near if turn == 0 and rule.crosses(word)]
        if room and abs(room.baseline - word.baseline) < 1 and room.left < word.left and not is_wide(room, word):
            word = word._replace(left=room.left)
        text = page.unstruck(*span, own) if own else word.text
        room = word if own and not text else None
        if text:
            found.setdefault(turn, []).append(word._replace(text=text))
    return Drawn(found, bool(strikes))


class _Characters:
    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._handle = text_page.raw
        codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(text_page.count_chars()))
        self.text = "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])
        self._matrix, self._box = raw.FS_MATRIX(), raw.FS_RECTF()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._font = ctypes.create_string_buffer(256)

    def runs(self, start: int, end: int) -> list[tuple[int, int]]:
        """The parts of a word that each lie on one baseline."""
        if RIGHT_TO_LEFT.search(self.text, start, end):
            return list(pairwise(range(start, end + 1)))
        if end - start == 1 or (not _DIGIT.search(self.text, start, end) and self._level(start, end - 1)):
            return [(start, end)]
        cuts = [index for index in range(start + 1, end) if not self._level(index - 1, index)]
        return list(pairwise([start, *cuts, end]))

    def word(self, start: int, end: int) -> tuple[int, Word]:
        """With the quarter turns at which it runs."""
        handle, matrix, box, font = self._handle, self._matrix, self._box, self._font
        # Characters beyond the basic plane come as two halves.
        text = self.text[start:end].translate(_CHARACTERS).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        raw.FPDFText_GetMatrix(handle, start, matrix)
        raw.FPDFText_GetLooseCharBox(handle, end - 1, box)
        named = 0 < raw.FPDFText_GetFontInfo(handle, start, font, len(font), None) <= len(font)
        turn = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        left, baseline = turned(*self._origin(start), turn)
        right = max(left, turned(box.left, box.bottom, turn)[0], turned(box.right, box.top, turn)[0])
        size = max(1.0, abs(raw.FPDFText_GetFontSize(handle, start)) * math.hypot(matrix.c, matrix.d))
        return turn, Word(text, left, right, baseline, size, named and _BOLD.search(font.value) is not None)

    def unstruck(self, start: int, end: int, rules: Sequence[Rule]) -> str:
        """What is left of a word."""

        def is_struck(index: int) -> bool:
            character = self.word(index, index + 1)[1]
            return any(rule.left <= (character.left + character.right) / 2 <= rule.right for rule in rules)

        runs = [list(run) for struck, run in groupby(range(start, end), is_struck) if not struck]
        return "".join(self.word(run[0], run[-1] + 1)[1].text for run in runs)

    def _origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._x.value, self._y.value

    def _level(self, one: int, other: int) -> bool:
        """Whether two characters are on one baseline, whichever way it runs."""
        (x, y), (other_x, other_y) = self._origin(one), self._origin(other)
        return min(abs(x - other_x), abs(y - other_y)) < 0.8
