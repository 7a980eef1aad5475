"""Links between the units of a snapshot. Each says: who reads this unit also needs that one."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from workbench.store.digests import Digest
from workbench.store.records import Stored
from workbench.store.store import Store

#: In the order in which a unit lists its links: what changes a rule comes before what explains it.
Kind = Literal["requires", "update", "exception", "references", "definition"]
Status = Literal["resolved", "ambiguous", "outside"]
Origin = Literal["machine-found", "reviewed"]
#: How the link is written. "mention" and "annotation" are written in the target, not in the unit.
Form = Literal[
    "paragraph",
    "range",
    "et seq",
    "chapter",
    "appendix",
    "memo",
    "legislation",
    "term",
    "mention",
    "annotation",
    "table",
]

_INT = np.dtype("<i4")


class Link(NamedTuple):
    kind: Kind
    form: Form
    status: Status
    #: The words that make the link: "DMG 77140", or a defined term.
    cited: str
    #: Positions. Resolved: all that is meant, the likeliest first; of a chapter, only where it opens.
    #: Ambiguous: the candidates. Outside: none.
    targets: tuple[int, ...] = ()
    origin: Origin = "machine-found"
    #: A reviewer found that the target is not about what the unit cites it for.
    scope_mismatch: bool = False
    #: The reviewer's words.
    note: str = ""


class LinksIndex(Stored):
    #: The distinct links, as a JSON array of `Link` arrays.
    links: Digest
    #: Pairs of little-endian int32, by position: a unit, and an index into `links`.
    pairs: Digest


class Links:
    """Read from the store, and checked, when first needed."""

    def __init__(self, store: Store, digest: str) -> None:
        self.store = store
        self.digest = digest

    def of(self, position: int) -> Sequence[Link]:
        """A unit's links, in the order of `Kind`, reviewed ones first within each."""
        if position + 1 >= len(self._offsets):
            return ()
        links = self._links
        return [links[i] for i in self._pairs[self._offsets[position] : self._offsets[position + 1], 1].tolist()]

    def __iter__(self) -> Iterator[tuple[int, Link]]:
        """Every link with the position of its unit, in snapshot order."""
        return ((position, self._links[index]) for position, index in self._pairs.tolist())

    def __len__(self) -> int:
        return len(self._pairs)

    @cached_property
    def _index(self) -> LinksIndex:
        return LinksIndex.from_bytes(self.store.get(self.digest, "links"), "The links")

    @cached_property
    def _links(self) -> list[Link]:
        rows = self.store.get_json(self._index.links, "distinct links")
        return [Link._make([*row[:4], tuple(row[4]), *row[5:]]) for row in rows]

    @cached_property
    def _pairs(self) -> NDArray[np.int32]:
        return np.frombuffer(self.store.get(self._index.pairs, "links of units"), _INT).reshape(-1, 2)

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *np.bincount(self._pairs[:, 0]).cumsum().tolist()]


def store_links(store: Store, links: Iterable[tuple[int, Link]]) -> str:
    """Stores each unit's links once, and returns the digest. Links that rank alike keep the order given."""
    indices: dict[Link, int] = {}
    flat = (number for position, link in links for number in (position, indices.setdefault(link, len(indices))))
    pairs = np.fromiter(flat, _INT).reshape(-1, 2)
    pairs = pairs[np.sort(np.unique(pairs.view("<i8"), return_index=True)[1])]
    ranks = np.array([2 * get_args(Kind).index(link.kind) + (link.origin != "reviewed") for link in indices], _INT)
    pairs = pairs[np.lexsort((ranks[pairs[:, 1]], pairs[:, 0]))]
    index = LinksIndex(
        links=store.put_json([tuple(link) for link in indices], "distinct links", holds_source_text=True),
        pairs=store.put(pairs.tobytes(), "links of units"),
    )
    return store.put(index.to_bytes(), "links")
