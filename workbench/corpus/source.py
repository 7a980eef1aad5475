"""A document as a reader hands it over: page texts, and what its format says of its structure."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

MarkKind = Literal["heading", "table", "contents", "verbatim", "running", "footnote"]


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
    """What a reader finds in a file. Marks are in reading order."""

    pages: Sequence[str]
    marks: Sequence[Mark] = ()
    outline: Sequence[OutlineEntry] = ()
    notices: Sequence[Notice] = ()
    title: str = ""
    url: str = ""
    #: Where the file states none, its name serves.
    document_id: str = ""


@dataclass(frozen=True)
class Source(Content):
    """Content, and the file that it came from."""

    file_name: str = ""
    file_digest: str = ""


def id_from_name(path: Path) -> str:
    """Accents are composed, as macOS would otherwise give the same file another id."""
    return unicodedata.normalize("NFC", path.stem)
