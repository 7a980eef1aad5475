"""Span measures by their definition, with a set that has a member for each byte."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from workbench.store.arms import Place, Ranking
from workbench.store.snapshot import Snapshot

SPAN_MEASURE = re.compile(r"\s*Span([RP])\s*@\s*(\d+)\s*")


def span_value(name: str, ranking: Ranking | None, marked: Iterable[str | Place], snapshot: Snapshot) -> float:
    """`marked` has the question's positively labelled units and spans."""
    spelt = SPAN_MEASURE.fullmatch(name)
    assert spelt is not None
    budget, wanted = int(spelt[2]), set(_bytes(marked, snapshot))
    if ranking is None or not wanted:
        return 0.0
    hits = ranking.unit_ids if ranking.spans is None else chain.from_iterable(ranking.spans)
    found = wanted.intersection(islice(_bytes(hits, snapshot), budget))
    return len(found) / (len(wanted) if spelt[1] == "R" else budget)


def _bytes(texts: Iterable[str | Place], snapshot: Snapshot) -> Iterator[tuple[str, int, int]]:
    """The document, page and offset of each byte of some units and spans, in order."""
    for text in texts:
        for document, page, start, end in unit_spans(text, snapshot) if isinstance(text, str) else [text]:
            yield from ((document, page, offset) for offset in range(start, end))


def unit_spans(unit_id: str, snapshot: Snapshot) -> list[Place]:
    if unit_id not in snapshot.positions:
        return []
    position = snapshot.positions[unit_id]
    document = snapshot.documents[snapshot.unit_documents[position]].document_id
    return [(document, page, start, end) for page, start, end in snapshot.spans(position)]
