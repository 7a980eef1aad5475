"""Where the text of one snapshot stands in another: after a new way of cutting, a better reader, or an edit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from workbench.corpus.quotes import PageSpan, Place, Quotes, fold
from workbench.store.snapshot import Snapshot

#: A text that a document has more often than this is not followed.
_MOST_PLACES = 100


class Move(NamedTuple):
    """An old unit whose id no longer names its text."""

    old_unit_id: str
    #: The new units that hold the text. There are none where its words have changed or are gone.
    unit_ids: list[str]

    def __str__(self) -> str:
        more = f" and {len(self.unit_ids) - 4:,} more" if len(self.unit_ids) > 4 else ""
        return (
            f"{self.old_unit_id} -> {', '.join(self.unit_ids[:4]) or '(not found word for word in its document)'}{more}"
        )


class Counterparts:
    """Texts are compared within a document, as quotations are: spacing, hyphens and quotation marks do not count."""

    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self.old, self.new = old, new
        self._old_quotes, self._new_quotes = Quotes(old), Quotes(new)

    def moves(self) -> Iterator[Move]:
        return (Move(unit_id, self.holders(unit_id)) for unit_id in self.old.unit_ids if not self.keeps(unit_id))

    def keeps(self, unit_id: str) -> bool:
        """Whether an old unit's id names the same text in the new snapshot."""
        was, now = self.old.positions[unit_id], self.new.positions.get(unit_id)
        if now is None:
            return False
        return self.old.unit_digest(was) == self.new.unit_digest(now) or fold(self.old.text(was)) == fold(
            self.new.text(now)
        )

    def holders(self, unit_id: str) -> list[str]:
        """The new units that hold an old unit's text; without headings, where others hold some of it."""
        if self.keeps(unit_id):
            return [unit_id]
        position = self.old.positions[unit_id]
        document_id = self.old.documents[self.old.unit_documents[position]].document_id
        found = self._positions(self.place([(document_id, *span) for span in self.old.spans(position)]))
        roles = self.new.column("role")
        return [self.new.unit_ids[each] for each in [each for each in found if roles[each] != "heading"] or found]

    def place(self, old: Place) -> Place:
        """Where a text stands now. It is empty if the words differ, or if they recur and their number has changed."""
        if all(span[:2] in self._same_pages for span in old):
            return old
        text, document_id = "\n".join(_text(self.old, span) for span in old), old[0][0]
        now = self._new_quotes.find(text, document_id, most=_MOST_PLACES)
        before = self._old_quotes.find(text, document_id, most=_MOST_PLACES) if now else []
        # The third place of a recurring text stays the third.
        ranks = [rank for rank, place in enumerate(before) if any(_overlap(place[0], span) for span in old)]
        return now[ranks[0]] if ranks and len(now) == len(before) else []

    def is_unedited(self, document_id: str) -> bool:
        """Whether both snapshots were made from the same file of this document."""
        digests = self._files[document_id]
        return len(digests) == 2 and digests[0] == digests[1]

    def _positions(self, place: Iterable[PageSpan]) -> list[int]:
        sharing = (
            position
            for document_id, page, start, end in place
            for first, last, position in self._page_spans(document_id, page)
            if first < end and start < last
            if fold(_text(self.new, (document_id, page, max(first, start), min(last, end))))
        )
        return list(dict.fromkeys(sharing))

    @cached_property
    def _page_spans(self) -> Callable[[str, int], list[tuple[int, int, int]]]:
        return cache(self.new.page_spans)

    @cached_property
    def _same_pages(self) -> set[tuple[str, int]]:
        pages = ((self.old.documents[document].document_id, page) for document, page in self.old.pages[:, :2].tolist())
        return {page for page in pages if self.old.page_bytes(*page) == self.new.page_bytes(*page)}

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for document in (*self.old.documents, *self.new.documents):
            files[document.document_id].append(document.file_digest)
        return files


def _text(snapshot: Snapshot, span: PageSpan) -> str:
    document_id, page, start, end = span
    return (snapshot.page_bytes(document_id, page) or b"")[start:end].decode(errors="ignore")


def _overlap(one: PageSpan, other: PageSpan) -> bool:
    return one[:2] == other[:2] and max(one[2], other[2]) < min(one[3], other[3])
