"""For each unit of an edition, the first later edition that changes it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from workbench.corpus.quotes import fold
from workbench.store.editions import Editions, LaterChange
from workbench.store.snapshot import Snapshot


def later_changes(snapshot: Snapshot, editions: Editions) -> dict[str, LaterChange]:
    """By unit id. A unit whose words stand in every later edition has none."""
    ids, units = snapshot.unit_ids, defaultdict(list)
    for position, document in enumerate(snapshot.unit_documents.tolist()):
        units[snapshot.documents[document].document_id].append(position)
    changes: dict[str, LaterChange] = {}
    for own in editions.documents.values():
        for later, earlier in pairwise(reversed(own)):
            for old, is_same, new in _compared(snapshot, units[earlier.document_id], units[later.document_id]):
                if new is None:
                    changes[ids[old]] = LaterChange(state="gone", effective=later.effective)
                elif not is_same:
                    changes[ids[old]] = LaterChange(state="changed", effective=later.effective, unit_id=ids[new])
                elif ids[new] in changes:
                    changes[ids[old]] = changes[ids[new]]
    return changes


def _compared(snapshot: Snapshot, old: Sequence[int], new: Sequence[int]) -> Iterator[tuple[int, bool, int | None]]:
    citations = snapshot.column("citation")
    by_words = {fold(snapshot.text(position)): position for position in new}
    by_citation = {citations[position]: position for position in new if citations[position]}
    for position in old:
        same = by_words.get(fold(snapshot.text(position)))
        yield position, same is not None, by_citation.get(citations[position]) if same is None else same
