"""Stretches of pages that are read one after another, and so can be cut as one text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby

import numpy as np
from numpy.typing import NDArray

from workbench.store.snapshot import RUNNING, Snapshot

#: A row of `Snapshot.pages`, and byte offsets into that page.
Stretch = tuple[int, int, int]
#: Start and end, as byte offsets into a stream's text.
Range = tuple[int, int]


class Stream:
    """In `text`, a line feed stands between two stretches that do not touch, so that their words stay apart."""

    def __init__(self, snapshot: Snapshot, stretches: Iterable[Stretch]) -> None:
        self._stretches: list[Stretch] = []
        for row, start, end in stretches:
            if self._stretches and self._stretches[-1][0] == row and self._stretches[-1][2] == start:
                start = self._stretches.pop()[1]
            self._stretches.append((row, start, end))
        text, pages = snapshot.text_bytes, snapshot.pages
        parts = [text[pages[row, 2] + start : pages[row, 2] + end] for row, start, end in self._stretches]
        self.text = b"\n".join(parts)
        self.document_id = snapshot.documents[pages[self._stretches[0][0], 0]].document_id
        self._offsets = [0, *accumulate(len(part) + 1 for part in parts)]

    def stretches(self, start: int, end: int) -> Iterator[Stretch]:
        """Where a range of the text lies on the pages."""
        for index in range(bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, end)):
            row, first, last = self._stretches[index]
            shift = first - self._offsets[index]
            if max(first, start + shift) < min(last, end + shift):
                yield row, max(first, start + shift), min(last, end + shift)


def documents(snapshot: Snapshot) -> Iterator[Stream]:
    """Each document in the order of its pages, without running headers. Passages that only share a file go alone."""
    spans = snapshot.span_table[_has_text(snapshot)[snapshot.span_table[:, 0]]]
    owners = snapshot.unit_documents[spans[:, 0]]
    continuous = np.array([document.continuous for document in snapshot.documents], bool)[owners]
    groups = np.where(continuous, owners, len(snapshot.documents) + spans[:, 0])
    order = np.lexsort((spans[:, 2], spans[:, 1], owners))
    return _grouped(snapshot, spans[order], groups[order])


def sections(snapshot: Snapshot, unit_sections: NDArray[np.int64], kept: NDArray[np.bool_]) -> Iterator[Stream]:
    """The `kept` units of each section, in their order, without running headers."""
    spans = snapshot.span_table[(kept & _has_text(snapshot))[snapshot.span_table[:, 0]]]
    return _grouped(snapshot, spans, unit_sections[spans[:, 0]])


def character_start(text: bytes, offset: int) -> int:
    """The offset, moved back to the first byte of its character."""
    while 0 < offset < len(text) and text[offset] & 0xC0 == 0x80:
        offset -= 1
    return offset


def _has_text(snapshot: Snapshot) -> NDArray[np.bool_]:
    return np.array([RUNNING not in flags for flags in snapshot.column("flags")], bool)


def _grouped(snapshot: Snapshot, spans: NDArray[np.int64], groups: NDArray[np.int64]) -> Iterator[Stream]:
    for _, rows in groupby(zip(groups.tolist(), spans.tolist(), strict=True), lambda pair: pair[0]):
        yield Stream(snapshot, ((row, start, end) for _, (_, row, start, end) in rows))
