"""The printed lines of a document, with their places and without what only decorates them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.corpus.segmentation.wording import POINTER
from workbench.corpus.source import Content, Mark

_BLANK = r"\s\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff"
#: A line's indent, its words, and the line ends and blank lines after them.
_LINE = re.compile(rf"([{_BLANK}]*)([^{_BLANK}][^\r\n]*)([{_BLANK}]*(?:\Z|[\r\n]))")
_VISIBLE = re.compile(f"[^{_BLANK}]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_EMPHASIS = re.compile(r"^(\*\*|__)(\S.{0,300}?)\1")
_POINTERS_FIRST = re.compile(rf"^(?:{POINTER.pattern})+\s*(?=[A-Z]?\d[.\d]* [A-Z])")
#: A schedule's number, with the article that introduces it set at the right margin.
_MARGINAL_NOTE = re.compile(r"(SCHEDULE \w+)(?:\t| {3})\s*[A-Z][a-z]+ \d")


@dataclass(slots=True)
class Printed:
    """Whole lines of one page, with the blank lines below them. Offsets are bytes."""

    page: int
    start: int
    end: int
    #: For reading only: a unit keeps the bytes. Empty only on a page that holds nothing but white space.
    text: str
    indent: int
    #: Blank lines above it.
    gap: int


@dataclass(slots=True)
class Line(Printed):
    """A page's lines tile it."""

    mark: Mark | None
    running: bool


def read_lines(content: Content) -> list[list[Line]]:
    """The lines of each page that has any."""
    marks: dict[int, list[Mark]] = defaultdict(list)
    for mark in content.marks:
        marks[mark.page].append(mark)
    return [_page_lines(page, text, marks[page]) for page, text in enumerate(content.pages, 1) if text]


def _page_lines(page: int, text: str, marks: Sequence[Mark]) -> list[Line]:
    if not _VISIBLE.search(text):
        return [Line(page, 0, len(text.encode()), "", 0, 0, None, running=True)]
    lines: list[Line] = []
    ahead = sorted(marks, key=lambda mark: mark.start, reverse=True)
    start = gap = 0
    for found in _LINE.finditer(text):
        indent, words, blanks = found.groups()
        while ahead and ahead[-1].end <= found.start(2):
            ahead.pop()
        mark = ahead[-1] if ahead and ahead[-1].start < found.end(2) else None
        end = start + len(found[0].encode())
        words = _undecorated(words)
        if lines and not mark and len(words) >= 3 and not words.strip("-=_*~"):
            # A line that is drawn belongs to the one above it, and parts it from the next as white space would.
            lines[-1].end, gap = end, 2
        else:
            width = len(indent.rpartition("\n")[2].expandtabs(4)) if indent else 0
            lines.append(Line(page, start, end, words, width, gap, mark, mark is not None and mark.kind == "running"))
            gap = (blanks.count("\n") or blanks.count("\r")) - 1
        start = end
    return lines


def _undecorated(words: str) -> str:
    """With composed accents, and without invisible characters or what would hide a number at the start."""
    if not words.isascii():
        words = unicodedata.normalize("NFC", _INVISIBLE.sub("", words).replace("\u00a0", " "))
    if words[0] in "*_[":
        words = _POINTERS_FIRST.sub("", _EMPHASIS.sub(r"\2", words))
    elif words[0] == "S" and (noted := _MARGINAL_NOTE.match(words)):
        words = noted[1]
    return words.rstrip()
