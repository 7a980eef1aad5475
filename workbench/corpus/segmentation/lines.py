"""The printed lines of a document, with their places and without what only decorates them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from workbench.corpus.segmentation.wording import POINTER, is_sentence
from workbench.corpus.source import Content, Mark

_BLANK = r"\s\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff"
#: A line's indent, its words, and the line ends and blank lines after them.
_LINE = re.compile(rf"([{_BLANK}]*)([^{_BLANK}][^\r\n]*)([{_BLANK}]*(?:\Z|[\r\n]))")
_VISIBLE = re.compile(f"[^{_BLANK}]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_HASHES = re.compile(r"^#{1,6} +(?=\S)")
#: "[F12" opens amended text on legislation.gov.uk.
_AMENDED = re.compile(r"^\[F\d+(?=[(\s])\s*")
_DECORATION = re.compile(rf"^[-*•>]\s+|\*\*|\b__|__\b|{_AMENDED.pattern}")
_LINK = re.compile(r"\[([^][]{1,200})\]\([^\s]{1,300}\)")
_EMPHASIS = re.compile(r"^(\*\*|__)(\S.{0,300}?)\1")
_POINTERS_FIRST = re.compile(rf"^(?:{POINTER.pattern})+\s*(?=[A-Z]?\d[.\d]* [A-Z])")
#: A schedule's number, with the article that introduces it set at the right margin.
_MARGINAL_NOTE = re.compile(r"(SCHEDULE \w+)(?:\t| {3})\s*[A-Z][a-z]+ \d")


@dataclass(frozen=True, eq=False)
class Address:
    """A place in a law's hierarchy. The lines of one unit share one such object."""

    kind: Literal["schedule", "division", "section", "recital"]
    #: What the law calls it: "article", "chapter".
    noun: str
    #: What its number counts within, as ids have it: "schedule-2". Empty in the body of a law.
    scope: str
    citation: str
    #: Of a section or a subsection, its citation within that scope: "5(1)".
    label: str = ""
    #: Its numbers, as `Numerals.key` spells them.
    section: str = ""
    subsection: str = ""
    #: Sorts in reading order. That of a subsection extends that of its section.
    order: tuple[int, ...] = ()
    #: Of a division, as ids have it: "chapter-2".
    name: str = ""
    #: A heading that is printed within the first line of the text.
    title: str = ""
    repealed: bool = False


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
    """A line with what is known of its role. Together, the lines of a page cover every byte of it once."""

    mark: Mark | None
    running: bool
    provision: Address | None = None
    #: Of a sentence that was styled as a heading. It still ends the headings of that level.
    level: int = 0

    @property
    def kind(self) -> str:
        return self.mark.kind if self.mark else ""

    @property
    def words(self) -> str:
        """Without the markup of a heading, a bullet, emphasis or an editor's bracket."""
        if self.mark and self.mark.text:
            return _AMENDED.sub("", " ".join(self.mark.text.split()))
        if self.text[:1] in "-*•>[_" or "**" in self.text[:24]:
            return _DECORATION.sub("", _LINK.sub(r"\1", self.text[:400])) + self.text[400:] or self.text
        return self.text


def byte_offsets(pages: Sequence[str], places: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Pages and offsets in characters, as pages and offsets in bytes."""
    places = list(places)
    found = {}
    last = done = size = 0
    for page, offset in sorted(set(places)):
        if page != last:
            last, done, size = page, 0, 0
        done, size = offset, size + len(pages[page - 1][done:offset].encode())
        found[page, offset] = page, size
    return [found[place] for place in places]


def read_lines(content: Content) -> list[list[Line]]:
    """The lines of each page that has any."""
    marks: dict[int, list[Mark]] = defaultdict(list)
    for mark in content.marks:
        marks[mark.page].append(mark)
    pages = [_page_lines(page, text, marks[page]) for page, text in enumerate(content.pages, 1) if text]
    # A sentence is no heading, whatever its style. A law's own markup is taken at its word.
    for line in (line for page in pages for line in page) if content.marks and not content.provisions else ():
        if line.mark and line.mark.kind == "heading" and is_sentence(line.words):
            line.level, line.mark = line.mark.level, None
            line.text = _undecorated(_HASHES.sub("", line.text))
    return pages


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
