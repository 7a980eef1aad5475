"""A cut: one way of dividing a snapshot's pages into chunks for search. It holds offsets, and never text."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.store.arms import Place
from workbench.store.snapshot import Snapshot

#: In place of a row of pages, for a text that a user's retriever gave and the sources lack. Its span gives its size.
NOWHERE = -1
_INT = np.dtype("<i4")


class Cut:
    """Chunks are numbered from 0, and may overlap. `spans` has a row for each span: chunk, row of pages, start, end.

    Without `spans`, the chunks are the snapshot's units.
    """

    def __init__(self, snapshot: Snapshot, spans: ArrayLike | None = None) -> None:
        self.snapshot = snapshot
        self.is_units = spans is None
        self.spans = snapshot.span_table if spans is None else np.asarray(spans, np.int64).reshape(-1, 4)

    @classmethod
    def load(cls, snapshot: Snapshot, digest: str) -> "Cut":
        return cls(snapshot, np.frombuffer(snapshot.store.get(digest, "spans of chunks"), _INT))

    def save(self) -> str:
        return self.snapshot.store.put(self.spans.astype(_INT).tobytes(), "spans of chunks")

    def __len__(self) -> int:
        return int(self.spans[-1, 0]) + 1 if len(self.spans) else 0

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """The bytes of each chunk."""
        return np.bincount(self.spans[:, 0], self.spans[:, 3] - self.spans[:, 2]).astype(np.int64)

    @cached_property
    def ranges(self) -> NDArray[np.int64]:
        """Each span's start and end in the text of all pages. A span not found in the sources is empty."""
        pages = self.spans[:, 1]
        return np.where((pages == NOWHERE)[:, None], 0, self.spans[:, 2:] + self.snapshot.pages[pages, 2:3])

    def is_placed(self, chunk: int) -> bool:
        return bool(self.spans[self._offsets[chunk], 1] != NOWHERE)

    def places(self, chunk: int) -> list[Place]:
        """A chunk's spans, with the ids and page numbers that leave a snapshot."""
        documents, pages, places = self.snapshot.documents, self.snapshot.pages, []
        for _, row, start, end in self.spans[self._offsets[chunk] : self._offsets[chunk + 1]].tolist():
            document_id = "" if row == NOWHERE else documents[pages[row, 0]].document_id
            places.append((document_id, 0 if row == NOWHERE else int(pages[row, 1]), start, end))
        return places

    def in_document(self, document_id: str) -> list[int]:
        number = [document.document_id for document in self.snapshot.documents].index(document_id)
        return list(np.unique(self.spans[self.snapshot.pages[self.spans[:, 1], 0] == number, 0]).tolist())

    def text(self, chunk: int) -> bytes:
        """A line break joins its spans, so that words never run together."""
        ranges = self.ranges[self._offsets[chunk] : self._offsets[chunk + 1]].tolist()
        return b"\n".join([self.snapshot.text_bytes[start:end] for start, end in ranges])

    def texts(self) -> Iterator[bytes]:
        """What is indexed of each chunk."""
        return self.snapshot.search_texts() if self.is_units else map(self.text, range(len(self)))

    def overlaps(self, other: "Cut") -> list[list[int]]:
        """For each chunk, the chunks of `other` that share a byte with it, in order. Those of `other` lie apart."""
        order = np.flatnonzero(other.ranges[:, 0] < other.ranges[:, 1])
        order = order[np.argsort(other.ranges[order, 0])]
        firsts = other.ranges[order, 1].searchsorted(self.ranges[:, 0], "right").tolist()
        ends = other.ranges[order, 0].searchsorted(self.ranges[:, 1], "left").tolist()
        owners = other.spans[order, 0].tolist()
        found: list[list[int]] = [[] for _ in range(len(self))]
        for chunk, first, end in zip(self.spans[:, 0].tolist(), firsts, ends, strict=True):
            found[chunk] += owners[first:end]
        return [list(dict.fromkeys(chunks)) for chunks in found]

    @cached_property
    def units(self) -> list[list[int]]:
        """For each chunk, the positions of the units that it overlaps."""
        return [[unit] for unit in range(len(self))] if self.is_units else self.overlaps(Cut(self.snapshot))

    @cached_property
    def _offsets(self) -> list[int]:
        return list(np.searchsorted(self.spans[:, 0], np.arange(len(self) + 1)).tolist())
