"""The text of an XML document as it is written out, with the places of its marks, provisions and references."""

import re

from lxml import etree

from workbench.corpus.readers.flow import INDENT
from workbench.corpus.readers.notation import SOFT_HYPHEN
from workbench.corpus.source import Mark, MarkKind, Provision

_WHITE = re.compile(r"\s+")
#: White space that only a program's indentation of the file put before a comma or a full stop.
_LAID_OUT = re.compile(r"\s*,|[ \t]*\n\s*\.(?! \.)")


class Page:
    """Words are gathered, with single spaces between them, until a paragraph ends. A blank line follows each."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self.provisions: list[Provision] = []
        #: Each element that is a reference, with its start and end.
        self.links: list[tuple[etree._Element, int, int]] = []
        #: What the paragraphs now written are, and how deep in a list they lie.
        self.kind: MarkKind | None = None
        self.depth = 0
        #: The characters written so far.
        self.length = 0
        self._parts: list[str] = []
        #: Where the open paragraph starts, and whether it has more than numbers in it.
        self._start = 0
        self._has_words = False
        self._gap = ""

    @property
    def text(self) -> str:
        return "".join(self._parts)

    @property
    def last_words(self) -> str:
        return "".join(self._parts[-3:])[-24:] + self._gap

    @property
    def paragraph_start(self) -> int:
        return self._start

    def write(self, text: str | None) -> None:
        if text and _LAID_OUT.match(text):
            text, self._gap = text.lstrip(), ""
        text = _WHITE.sub(" ", (text or "").replace(SOFT_HYPHEN, ""))
        if text.startswith(" "):
            self.gap(" ")
        if words := text.strip():
            lead = INDENT * self.depth if self.length == self._start else self._gap
            self._append(lead + words)
            self._has_words, self._gap = True, " " * text.endswith(" ")

    def gap(self, gap: str) -> None:
        """Written only if more words follow in the paragraph. A line break counts for more than a space."""
        if gap != " " or not self._gap:
            self._gap = gap

    def label(self, number: str, heading: str = "") -> None:
        """The number and heading of an item, which wait for its first paragraph."""
        self.write(f"{number} {heading}")
        self.gap("\n" + INDENT * self.depth if heading else " ")
        self._has_words = False

    def heading(self, words: str, level: int) -> None:
        start = self._start
        self.write(words)
        self.end(numbers_too=True)
        if words:
            self.marks.append(Mark("heading", 1, start, self.length - 1, level, words))

    def end(self, *, numbers_too: bool = False) -> None:
        """Ends the paragraph. One that has only numbers so far goes on, unless `numbers_too`."""
        if self.length > self._start and (self._has_words or numbers_too):
            self._append("\n\n")
            if self.kind:
                self.marks.append(Mark(self.kind, 1, self._start, self.length - 1))
            self._start, self._has_words, self._gap = self.length, False, ""

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self.length += len(text)
