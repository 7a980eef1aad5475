"""Chunks as plain lists of spans, and how those of one list overlap those of another."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from workbench.store.snapshot import Snapshot

#: A row of the snapshot's pages, a start and an end. The row is -1 for a text that lies nowhere.
Span = Sequence[int]


class Pieces:
    def __init__(self, snapshot: Snapshot, spans: Sequence[Sequence[Span]]) -> None:
        self._snapshot, self.spans = snapshot, spans

    @classmethod
    def of_rows(cls, snapshot: Snapshot, rows: Iterable[Sequence[int]]) -> "Pieces":
        """Each row is a chunk's number and one of its spans."""
        spans = defaultdict(list)
        for number, *span in rows:
            spans[number].append(span)
        return cls(snapshot, list(spans.values()))

    def size(self, number: int) -> int:
        return sum(end - start for _, start, end in self.spans[number])

    def is_placed(self, number: int) -> bool:
        return self.spans[number][0][0] >= 0

    def text(self, number: int) -> str:
        text, pages = self._snapshot.text_bytes, self._snapshot.pages
        return "\n".join(text[pages[row, 2] + a : pages[row, 2] + b].decode() for row, a, b in self.spans[number])

    def places(self, number: int) -> list[tuple[str, int, int, int]]:
        documents, pages = self._snapshot.documents, self._snapshot.pages
        return [
            (documents[pages[row, 0]].document_id, int(pages[row, 1]), a, b) if row >= 0 else ("", 0, a, b)
            for row, a, b in self.spans[number]
        ]

    def under(self, spans: Iterable[Span]) -> list[int]:
        """The chunks that share a byte with some spans, in reading order. These chunks must not overlap each other."""
        found: list[int] = []
        for row, start, end in spans:
            on_page = self._by_page.get(row, [])
            index = bisect_left(on_page, (start + 1,))
            while index < len(on_page) and on_page[index][1] < end:
                found.append(on_page[index][2])
                index += 1
        return list(dict.fromkeys(found))

    @cached_property
    def _by_page(self) -> dict[int, list[tuple[int, int, int]]]:
        """The end, start and chunk of each span, sorted."""
        pages = defaultdict(list)
        for number, spans in enumerate(self.spans):
            for row, start, end in spans:
                if start < end:
                    pages[row].append((end, start, number))
        return {row: sorted(spans) for row, spans in pages.items()}
