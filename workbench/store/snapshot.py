"""A snapshot: the page texts and units of a corpus, in columns, under one digest.

A unit's *position* is its index in snapshot order. Positions stay inside one snapshot; ids leave it.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.store.digests import Digest
from workbench.store.records import Stored
from workbench.store.store import Store

Role = Literal["rule", "heading", "contents", "table", "reserved", "front matter", "unresolved"]
HeadingStatus = Literal["checked", "detected", "unresolved"]
#: One value for each unit. `section_path` and `flags` hold lists of strings, `provision` a `Provision` or nothing,
#: `markup` a list of `Marked`, and the others strings.
Column = Literal[
    "unit_id",
    "label",
    "role",
    "heading",
    "detected_heading",
    "heading_status",
    "section_path",
    "flags",
    "citation",
    "provision",
    "markup",
]
#: Only links need these two, and a `Unit` lacks them.
_LINK_COLUMNS = ("provision", "markup")

#: Flag of the unit that gathers a document's running headers and footers. It is indexed as empty text.
RUNNING = "running"
#: Flag of a unit whose start or end the segmenter could not settle.
DOUBTFUL_BOUNDARY = "doubtful-boundary"
#: Flag of a unit whose words may not be in the order in which they are meant to be read.
DOUBTFUL_ORDER = "doubtful-order"
#: Flag of each part of a unit that was too large for a package.
DIVIDED = "divided"

_QUOTING_COLUMNS = {"heading", "detected_heading", "section_path"}
_INT = np.dtype("<i8")


class Document(NamedTuple):
    document_id: str
    file_name: str
    file_digest: str
    #: As the document gives it; a catalogue's title takes precedence.
    title: str = ""
    url: str = ""
    #: False where the passages only share a file, so that being neighbours means nothing.
    continuous: bool = True
    #: True where the units came as passages, and not from the segmenter.
    ready_cut: bool = False
    #: The day from which the text is in force, as 2024-03-31, where the file states one.
    effective: str = ""

    def stored(self) -> dict[str, Any]:
        """Without an empty date, so that a snapshot of undated documents keeps the digest that it had in format 1."""
        return {name: value for name, value in self._asdict().items() if value or name != "effective"}


class Span(NamedTuple):
    """A one-based page, and UTF-8 byte offsets into its text, end excluded."""

    page: int
    start: int
    end: int


class Provision(NamedTuple):
    """Where a unit of a law stands, in the spelling by which references find it."""

    #: "schedule" and "division" are headings, and "text" is what lies outside any section or recital.
    kind: str
    #: What the law calls it: "article", "chapter"; "number" where it prints no word.
    noun: str
    #: What its number counts within: "schedule-2". Empty in the body of a law.
    scope: str
    number: str
    subsection: str = ""


class Marked(NamedTuple):
    """Words that a unit's source marks. Offsets are bytes of what is indexed of the unit."""

    #: An "aside" is an editor's note, a footnote or a quoted amendment. "doubtful order" is stored as a flag instead.
    kind: Literal["reference", "aside", "doubtful order"]
    start: int
    end: int
    #: Of a reference, the provision that is meant, and the document if that is another.
    citation: str = ""
    document: str = ""


@dataclass(frozen=True)
class Unit:
    """One row of a snapshot. `text` is its spans' bytes in order, and `digest` is the digest of that."""

    unit_id: str
    document_id: str
    label: str
    role: Role
    heading: str
    detected_heading: str
    heading_status: HeadingStatus
    section_path: Sequence[str]
    flags: Sequence[str]
    spans: Sequence[Span]
    digest: str
    text: str
    citation: str = ""


class SnapshotIndex(Stored):
    """The digest of each part of a snapshot. Its own digest is the snapshot's."""

    unit_count: int
    parts: dict[str, Digest]


class Snapshot:
    """Parts are read from the store, and checked, when first needed."""

    def __init__(self, store: Store, digest: str) -> None:
        self.store = store
        self.digest = digest
        self.index = SnapshotIndex.from_bytes(store.get(digest, "snapshot"), "The snapshot")
        self._columns: dict[str, list[Any]] = {}

    def __len__(self) -> int:
        return self.index.unit_count

    def column(self, name: Column) -> Sequence[Any]:
        if name not in self.index.parts:
            return self.column("label") if name == "citation" else self._nothing
        if name not in self._columns:
            self._columns[name] = self.store.get_json(self.index.parts[name], f"snapshot {name}")
        return self._columns[name]

    @cached_property
    def words(self) -> Mapping[str, Any]:
        """The study's own words for provisions, with which the documents were cut."""
        return self.store.get_json(self.index.parts["words"], "snapshot words") if "words" in self.index.parts else {}

    @cached_property
    def _nothing(self) -> Sequence[tuple[()]]:
        return [()] * len(self)

    @property
    def unit_ids(self) -> Sequence[str]:
        return self.column("unit_id")

    @cached_property
    def positions(self) -> Mapping[str, int]:
        return dict(zip(self.unit_ids, range(len(self)), strict=True))

    @cached_property
    def documents(self) -> Sequence[Document]:
        return [Document(**row) for row in self.store.get_json(self.index.parts["documents"], "documents")]

    @cached_property
    def text_bytes(self) -> bytes:
        """Every page's text, end to end."""
        return self._part("text")

    @cached_property
    def pages(self) -> NDArray[np.int64]:
        """A row per page: index into `documents`, page number, and its start and end in `text_bytes`."""
        return np.frombuffer(self._part("pages"), _INT).reshape(-1, 4)

    @cached_property
    def span_table(self) -> NDArray[np.int64]:
        """A row per span, by unit and then in reading order: position, row of `pages`, start, end."""
        return np.frombuffer(self._part("spans"), _INT).reshape(-1, 4)

    @cached_property
    def span_offsets(self) -> NDArray[np.int64]:
        """Unit `i` owns the rows from `span_offsets[i]` to `span_offsets[i + 1]`, at least one."""
        return np.searchsorted(self.span_table[:, 0], np.arange(len(self) + 1))

    @cached_property
    def unit_documents(self) -> NDArray[np.int64]:
        """For each unit, its index into `documents`."""
        return np.asarray(self.pages[:, 0].take(self.span_table[self.span_offsets[:-1], 1]))

    @cached_property
    def unit_sizes(self) -> NDArray[np.int64]:
        """For each unit, the bytes of its text."""
        lengths = self.span_table[:, 3] - self.span_table[:, 2]
        return np.asarray(np.add.reduceat(lengths, self.span_offsets[:-1]))

    def spans(self, position: int) -> list[Span]:
        rows = self.span_table[self.span_offsets[position] : self.span_offsets[position + 1]]
        return [Span(int(self.pages[page, 1]), start, end) for _, page, start, end in rows.tolist()]

    def unit_digest(self, position: int) -> str:
        return "sha256:" + self._unit_digests[32 * position : 32 * position + 32].hex()

    def text(self, position: int) -> str:
        ranges = self._ranges[self.span_offsets[position] : self.span_offsets[position + 1]]
        return b"".join([self.text_bytes[start:end] for start, end in ranges.tolist()]).decode()

    def search_texts(self) -> Iterator[bytes]:
        """What is indexed of each unit, as UTF-8: a line break joins its spans, so words never run together."""
        texts = _join_spans(self.text_bytes, self._ranges, self.span_offsets, b"\n")
        for text, flags in zip(texts, self.column("flags"), strict=True):
            yield b"" if RUNNING in flags else text

    def unit(self, position: int) -> Unit:
        return Unit(
            **{name: self.column(name)[position] for name in get_args(Column) if name not in _LINK_COLUMNS},
            document_id=self.documents[self.unit_documents[position]].document_id,
            spans=self.spans(position),
            digest=self.unit_digest(position),
            text=self.text(position),
        )

    def page_bytes(self, document_id: str, page: int) -> bytes | None:
        """A page's UTF-8 text, or `None` where the snapshot has no such page."""
        row = self._page_rows.get((document_id, page))
        return None if row is None else self.text_bytes[self.pages[row, 2] : self.pages[row, 3]]

    def page_spans(self, document_id: str, page: int) -> list[tuple[int, int, int]]:
        """The start, end and unit position of each span on a page, in reading order."""
        row = self._page_rows.get((document_id, page))
        if row is None:
            return []
        order, bounds = self._spans_by_page
        rows = self.span_table[order[bounds[row] : bounds[row + 1]]]
        return sorted((start, end, position) for position, _, start, end in rows.tolist())

    def position_at(self, document_id: str, page: int, offset: int) -> int | None:
        """The unit that holds one byte of a page, if there is that byte."""
        return next((unit for start, end, unit in self.page_spans(document_id, page) if start <= offset < end), None)

    def _part(self, name: str) -> bytes:
        return self.store.get(self.index.parts[name], f"snapshot {name}")

    @cached_property
    def _unit_digests(self) -> bytes:
        return self._part("digests")

    @cached_property
    def _ranges(self) -> NDArray[np.int64]:
        return _absolute(self.pages, self.span_table)

    @cached_property
    def _page_rows(self) -> dict[tuple[str, int], int]:
        ids = [document.document_id for document in self.documents]
        return {(ids[document], page): row for row, (document, page) in enumerate(self.pages[:, :2].tolist())}

    @cached_property
    def _spans_by_page(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        order = np.argsort(self.span_table[:, 1], kind="stable")
        return order, np.searchsorted(self.span_table[order, 1], np.arange(len(self.pages) + 1))


def write_snapshot(
    store: Store,
    *,
    documents: Sequence[Document],
    text: bytes,
    pages: ArrayLike,
    spans: ArrayLike,
    columns: Mapping[Column, Sequence[Any]],
    words: Mapping[str, Any] | None = None,
) -> Snapshot:
    """Stores a corpus. `text`, `pages` and `spans` are as `Snapshot.text_bytes`, `.pages` and `.span_table`."""
    page_table, span_table = (np.asarray(rows, _INT).reshape(-1, 4) for rows in (pages, spans))
    count = len(columns["unit_id"])
    offsets = np.searchsorted(span_table[:, 0], np.arange(count + 1))
    texts = _join_spans(text, _absolute(page_table, span_table), offsets, b"")
    parts = {
        "documents": store.put_json([document.stored() for document in documents], "snapshot documents"),
        "text": store.put(text, "snapshot text", holds_source_text=True),
        "pages": store.put(page_table.tobytes(), "snapshot pages"),
        "spans": store.put(span_table.tobytes(), "snapshot spans"),
        "digests": store.put(b"".join([hashlib.sha256(unit).digest() for unit in texts]), "snapshot digests"),
    }
    if words:
        parts["words"] = store.put_json(words, "snapshot words")
    for name in get_args(Column):
        # A corpus without laws is stored as it was before there were these columns, and keeps its digest.
        if name == "citation" and list(columns.get(name, columns["label"])) == list(columns["label"]):
            continue
        if name in _LINK_COLUMNS and not any(columns.get(name, ())):
            continue
        values = columns[name]
        if name in _LINK_COLUMNS:
            values = [[tuple(each) for each in row] if name == "markup" else tuple(row) for row in values]
        parts[name] = store.put_json(values, f"snapshot {name}", holds_source_text=name in _QUOTING_COLUMNS)
    return Snapshot(store, store.put(SnapshotIndex(unit_count=count, parts=parts).to_bytes(), "snapshot"))


def _absolute(pages: NDArray[np.int64], spans: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each span's start and end in the text of all pages."""
    return spans[:, 2:] + pages[spans[:, 1], 2:3]


def _join_spans(text: bytes, ranges: NDArray[np.int64], offsets: NDArray[np.int64], joint: bytes) -> Iterator[bytes]:
    starts, ends = ranges[:, 0].tolist(), ranges[:, 1].tolist()
    for first, last in pairwise(offsets.tolist()):
        if last == first + 1:
            yield text[starts[first] : ends[first]]
        else:
            yield joint.join([text[starts[row] : ends[row]] for row in range(first, last)])
