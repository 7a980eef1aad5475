"""The page around a unit, divided wherever an arm's chunks or a question's labelled text begin or end."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from workbench.corpus.cuts.streams import character_start
from workbench.store.arms import Place
from workbench.store.snapshot import Snapshot, Unit

#: Bytes shown before and after the unit, and at most of one page.
_AROUND, _MOST = 600, 8_000


class Stretch(NamedTuple):
    text: str
    #: The ranks of the hits that hold it, and of those among them that begin with it.
    hits: list[int]
    opens: list[int]
    #: Whether any of the arm's chunks begins with it, hit or not.
    opens_chunk: bool
    is_labelled: bool


def stretches_around(
    snapshot: Snapshot, unit: Unit, hits: Sequence[Sequence[Place]], chunks: Iterable[Place], labelled: Iterable[Place]
) -> dict[int, list[Stretch]]:
    """The text around a unit, in stretches, by page number. `chunks` holds the first span of each chunk."""
    extents = defaultdict[int, list[int]](list)
    for page, start, end in unit.spans:
        extents[page] += [start, end]
    chunks, labelled, shown = list(chunks), list(labelled), {}
    for page, offsets in extents.items():
        text, key = snapshot.page_bytes(unit.document_id, page) or b"", (unit.document_id, page)
        first = max(0, min(offsets) - _AROUND)
        if first and (space := text.find(b" ", first, min(offsets))) >= 0:
            first = space + 1
        last = min(len(text), max(offsets) + _AROUND, first + _MOST)
        ranked = [(rank, *span[2:]) for rank, hit in enumerate(hits, 1) for span in hit if span[:2] == key]
        starts = {start for *where, start, _ in chunks if tuple(where) == key}
        marked = [span[2:] for span in labelled if span[:2] == key]
        edges = {first, last, *starts, *(edge for span in (*ranked, *marked) for edge in span[-2:])}
        shown[page] = [
            Stretch(
                text[start:end].decode(),
                [rank for rank, low, high in ranked if low <= start < high],
                [rank for rank, low, high in ranked if low == start or (start <= first and low < start < high)],
                start in starts,
                any(low <= start < high for low, high in marked),
            )
            for start, end in pairwise(sorted({character_start(text, edge) for edge in edges if first <= edge <= last}))
        ]
    return shown
