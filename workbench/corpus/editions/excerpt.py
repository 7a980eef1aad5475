"""Some documents of a snapshot, as a snapshot of their own."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from workbench.store.links import Link
from workbench.store.snapshot import Column, Snapshot, write_snapshot
from workbench.store.store import PendingStore


class Excerpt(NamedTuple):
    #: It is not stored. Its units have the ids and the spans that they have in the whole.
    snapshot: Snapshot
    whole: Snapshot
    #: Where each of its units stands in the whole.
    positions: NDArray[np.int64]

    def in_whole(self, links: Iterable[tuple[int, Link]]) -> Iterator[tuple[int, Link]]:
        """Its links, each with its unit, by their positions in the whole."""
        moved = self.positions.tolist()
        return ((moved[at], link._replace(targets=tuple(moved[to] for to in link.targets))) for at, link in links)


def without_documents(whole: Snapshot, left_out: Container[str]) -> Excerpt:
    kept = np.array([document.document_id not in left_out for document in whole.documents], bool)
    kept_pages, kept_units = kept[whole.pages[:, 0]], kept[whole.unit_documents]
    pages, spans = whole.pages[kept_pages], whole.span_table[kept_units[whole.span_table[:, 0]]]
    text = b"".join([whole.text_bytes[start:end] for start, end in pages[:, 2:].tolist()])
    sizes = pages[:, 3] - pages[:, 2]
    pages[:, 0], pages[:, 2], pages[:, 3] = kept.cumsum()[pages[:, 0]] - 1, sizes.cumsum() - sizes, sizes.cumsum()
    spans[:, 0], spans[:, 1] = kept_units.cumsum()[spans[:, 0]] - 1, kept_pages.cumsum()[spans[:, 1]] - 1
    positions = np.flatnonzero(kept_units)
    columns = {name: whole.column(name) for name in get_args(Column)}
    snapshot = write_snapshot(
        PendingStore(),
        documents=[document for document in whole.documents if document.document_id not in left_out],
        text=text,
        pages=pages,
        spans=spans,
        columns={name: [values[position] for position in positions.tolist()] for name, values in columns.items()},
        words=whole.words,
    )
    return Excerpt(snapshot, whole, positions)
