"""A document as a reader hands it over: page texts, and what its format says of its structure."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

#: "note" is an editor's text, such as a source credit. "quoted" is text that a provision puts into another law. Both
#: stay with the unit above them, open no provision and make no links. "front matter" is a title page or metadata.
MarkKind = Literal["heading", "table", "contents", "verbatim", "running", "footnote", "note", "quoted", "front matter"]
#: "division" is anything above a section: a title, a part, a chapter. "schedule" is also an annex or an appendix.
ProvisionKind = Literal["division", "schedule", "section", "subsection", "recital"]


class Mark(NamedTuple):
    """Whole lines of a one-based page. Offsets count characters, end excluded."""

    kind: MarkKind
    page: int
    start: int
    end: int
    #: Of a heading: 1 is the highest. Only the order of the levels has meaning.
    level: int = 0
    #: Of a heading: its words and number, without markup.
    text: str = ""


class Provision(NamedTuple):
    """Where the markup opens a provision. It runs to the next one, and items below a subsection need no mark.

    Where no subsection of a section is given, as in the CFR, its subsections are found from its text.
    """

    kind: ProvisionKind
    page: int
    #: In characters, the start of its first line. A first subsection may start where its section does.
    #: A line that holds only a number or a heading, or both, also has a "heading" `Mark`.
    start: int
    #: Its own number, bare or as printed: `5`, `Art. 5`, `§ 1081.113`, `(2)`, `PART II`. Empty where it has none.
    number: str
    #: Its title, without the number.
    heading: str = ""
    #: Of a division: 1 is the highest. Only the order of the levels has meaning.
    level: int = 0


class Reference(NamedTuple):
    """Words that the markup links to something. References that are not marked are found from the text."""

    page: int
    #: In characters, end excluded.
    start: int
    end: int
    #: The provision that is meant, to any depth: `6(1)(a)`. Empty for a whole document.
    citation: str = ""
    #: The name or address of the other document that is meant. Empty for this one.
    document: str = ""


class Stretch(NamedTuple):
    """A part of a one-based page. Offsets count characters, end excluded."""

    page: int
    start: int
    end: int


class OutlineEntry(NamedTuple):
    """A bookmark of a PDF. Its title need not be printed on the page."""

    level: int
    title: str
    page: int


class Notice(NamedTuple):
    """Something that a reader could not turn into text, and that the structure report must show."""

    page: int
    text: str


@dataclass(frozen=True)
class Content:
    """What a reader finds in a file. Marks, provisions and references are in reading order."""

    pages: Sequence[str]
    marks: Sequence[Mark] = ()
    outline: Sequence[OutlineEntry] = ()
    notices: Sequence[Notice] = ()
    title: str = ""
    url: str = ""
    #: Where the file states none, its name serves.
    document_id: str = ""
    #: Where there are any, no other sections are looked for in the text.
    provisions: Sequence[Provision] = ()
    references: Sequence[Reference] = ()
    #: Text whose reading order the reader could not settle. Each unit that overlaps it is flagged `doubtful-order`.
    doubtful_order: Sequence[Stretch] = ()
    #: The day from which this text is in force, as 2024-03-31, where the file states one.
    effective: str = ""


@dataclass(frozen=True)
class Source(Content):
    """Content, and the file that it came from."""

    file_name: str = ""
    file_digest: str = ""


def id_from_name(path: Path) -> str:
    """Accents are composed, as macOS would otherwise give the same file another id."""
    return unicodedata.normalize("NFC", path.stem)
